//! A stand-in game on the public API of Throng.

pub mod army;
pub mod battle;
pub mod bench;
pub mod film;
pub mod gltf_writer;
pub mod hills;
pub mod level;
pub mod picture;
pub mod squad;
pub mod watch;
