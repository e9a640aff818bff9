//! The archives of ozz-animation.

mod made_up;
mod real;
mod writer;
