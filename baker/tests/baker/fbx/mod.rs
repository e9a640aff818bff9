//! ASCII FBX files that the tests write.

mod animation;
mod bad_input;
pub mod file;
mod meshes;
mod nodes;
