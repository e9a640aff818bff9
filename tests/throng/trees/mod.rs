//! Anim trees at run time.

mod attacks;
mod calls;
mod controllers;
mod examples;
pub mod puppet;
mod random;
