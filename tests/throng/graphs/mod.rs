//! Animation graphs, from op lists to poses and events.

mod allocation;
mod animator;
mod blends;
mod examples;
pub mod figure;
mod machines;
mod manual;
mod markers;
mod nodes;
pub mod ops;
mod poses;
pub mod random;
mod reloading;
mod rig;
mod values;
