//! Pose corrections.

mod commands;
mod figure;
mod ground;
mod oracle;
mod ragdolls;
mod scenarios;
mod solving;
mod units;
