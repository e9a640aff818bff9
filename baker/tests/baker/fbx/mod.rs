//! ASCII FBX files that the tests write.

mod animation;
mod bad_input;
mod file;
mod meshes;
mod nodes;
