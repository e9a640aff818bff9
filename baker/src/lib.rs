//! Bakes source art into Throng animation banks.
//!
//! ```no_run
//! use throng_baker::{Baker, ClipSettings, MarkerKind, Playback, Position};
//!
//! let chop = ClipSettings::new().marker(MarkerKind::Event, Position::Phase(0.45));
//! let baked = Baker::new()
//!     .input("art/knight.glb")
//!     .clip("Chop", chop)
//!     .clip("Death", ClipSettings::new().playback(Playback::Once))
//!     .bake()?;
//! for warning in baked.warnings() {
//!     println!("cargo::warning={warning}");
//! }
//! baked.write("army.throng")?;
//! # Ok::<(), throng_baker::BakeError>(())
//! ```

mod baked;
mod baker;
mod builder;
mod cache;
mod check;
mod graphs;
mod humanoid;
mod inputs;
mod joint_name;
mod objects;
mod problem;
mod settings;
mod steps;
mod trees;
mod units;

pub use baked::{Baked, ClipReport};
pub use baker::{Baker, Geometry, Progress, Space};
pub use check::{Problem, Severity};
pub use problem::{BakeError, Warning};
pub use settings::{Axis, ClipSettings, MarkerKind, ModelSettings, Playback, Position, Reference, RigChoice, RigType};
// For the other files that the program writes, and not promised to stay.
#[doc(hidden)]
pub use steps::write::replace as replace_file;
pub use trees::tree_constants;

#[cfg(doctest)]
#[doc = include_str!("../../docs/settings.md")]
struct SettingsPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/tree-files.md")]
struct TreeFilesPage;
