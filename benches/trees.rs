//! The cost of trees.

fn main() {}
