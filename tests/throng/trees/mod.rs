//! Anim trees at run time.

mod attacks;
mod calls;
mod controllers;
mod cost;
mod examples;
pub mod puppet;
mod random;
