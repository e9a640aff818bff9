//! The cost of graphs.

fn main() {}
