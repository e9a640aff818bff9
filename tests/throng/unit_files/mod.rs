//! Unit files, and the offsets of props in actor XML.

mod art;
mod bodies;
mod faults;
mod inputs;
mod knight;
mod program;
mod proposals;
mod states;
mod twins;
