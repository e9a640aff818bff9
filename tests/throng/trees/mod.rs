//! Anim trees at run time.

mod attacks;
mod calls;
mod controllers;
mod examples;
mod puppet;
mod random;
