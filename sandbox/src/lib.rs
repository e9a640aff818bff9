//! A stand-in game on the public API of Throng.

pub mod gltf_writer;
