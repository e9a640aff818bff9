//! Graphs at run time.
