//! Crowd animation runtime.
