//! Drawing, on the CPU or the GPU. It reads a span, and knows nothing of drivers or commands.

pub mod frame;
pub mod gpu;
mod grid;
