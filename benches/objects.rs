//! The cost of objects.

fn main() {}
