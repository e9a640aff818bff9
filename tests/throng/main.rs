//! Tests of the whole product, through the public API and the program.

mod attacks;
mod blending;
mod check;
mod detail;
mod drawing;
mod fixtures;
mod manual;
mod markers;
mod program;
mod random_play;
mod refusals;
mod root_motion;
mod samples;
mod scenarios;
mod time;
mod units;
mod whole_game;
