//! Tests of the whole product, through the public API and the program.

mod attacks;
mod behaviour;
mod blending;
mod check;
mod corrections;
mod detail;
mod drawing;
mod fixtures;
mod gpu;
mod graph_files;
mod graphs;
mod manual;
mod markers;
mod objects;
mod program;
mod random_play;
mod refusals;
mod root_motion;
mod samples;
mod scenarios;
mod time;
mod tree_files;
mod trees;
mod units;
mod watch;
mod whole_game;
