//! Mods of 0 A.D., baked and then read from the bank's tables.

mod actors;
mod binary;
pub mod made_up;
mod odd_input;
mod other_formats;
mod picking;
mod real;
mod rigs;
pub mod sources;
mod templates;
mod writer;
