//! Hilly ground, and generated art for a crowd that crosses it on a graph.
