//! GPU crowds, as far as they need no GPU.
