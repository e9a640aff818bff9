//! Drivers: what decides the layers of an actor. None of them knows another.

pub mod clips;
mod corrections;
pub mod graph;
pub mod smart_object;
pub mod tree;
pub mod unit;
