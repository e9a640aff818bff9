//! Crowd animation runtime.

#[allow(dead_code, unused_imports)]
mod kernel;

pub use kernel::Backend;
