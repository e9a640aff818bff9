//! Ragdolls.

fn main() {}
