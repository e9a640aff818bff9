//! A stand-in game on the public API of Throng.

/// These pages' examples run with the doctests, on this game's art.
#[cfg(doctest)]
#[doc = include_str!("../../docs/root-motion.md")]
#[doc = include_str!("../../docs/trees.md")]
#[doc = include_str!("../../docs/behaviours.md")]
#[doc = include_str!("../../docs/graphs.md")]
#[doc = include_str!("../../docs/corrections.md")]
#[doc = include_str!("../../docs/smart-objects.md")]
struct Manual;

pub mod army;
pub mod battle;
pub mod bench;
pub mod film;
pub mod gltf_writer;
pub mod hills;
pub mod level;
pub mod picture;
pub mod skirmish;
pub mod squad;
pub mod watch;
pub mod xml;
