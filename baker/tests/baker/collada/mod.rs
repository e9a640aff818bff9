//! COLLADA files, read into the neutral model and baked.

mod bad;
mod curves;
pub mod file;
mod meshes;
