//! Bakes source art into Throng animation banks, as a rule from a `build.rs`.
//!
//! Set up a [`Baker`] with inputs and settings, [`bake`](Baker::bake) it, and [`write`](Baked::write) the result.
//!
//! ```
//! use throng_baker::{Baker, ClipSettings, MarkerKind, Position};
//!
//! # let folder = tempfile::tempdir()?;
//! # let (art, out) = (folder.path(), folder.path());
//! # std::fs::write(art.join("chop.bvh"), "HIERARCHY ROOT arm { OFFSET 0 0 0 CHANNELS 1 Zrotation }
//! #     MOTION Frames: 2 Frame Time: 1\n0\n90")?;
//! // The blow lands 45% of the way through the first take of chop.bvh.
//! let chop = ClipSettings::new().name("Chop").loops(false).marker(MarkerKind::Event, Position::Phase(0.45));
//! let baked = Baker::new().input(art).clip("chop.bvh##0", chop).bake()?;
//! for warning in baked.warnings() {
//!     println!("cargo::warning={warning}");
//! }
//! baked.write(out.join("army.throng"))?;
//! # assert_eq!((baked.warnings(), &*baked.clips()[0].name), (&[][..], "chop.bvh#Chop"));
//! # assert_eq!(std::fs::read(out.join("army.throng"))?, baked.bytes());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod anatomy;
mod baked;
mod baker;
mod builder;
mod cache;
mod check;
mod definition;
mod graphs;
mod humanoid;
mod inputs;
mod joint_name;
mod levels;
mod objects;
mod options;
mod problem;
mod propose;
mod settings;
mod steps;
mod trees;
mod units;

pub use baked::Baked;
pub use baker::Baker;
pub use options::{Geometry, Images, Space};
pub use problem::{BakeError, Problem, Severity};
pub use propose::{Proposal, ProposedUnit};
pub use settings::{Axis, ClipSettings, MarkerKind, ModelFileSettings, Position, Reference, RigChoice, RigType};
pub use trees::tree_constants;

// For the program and the viewer, and not promised to stay.
#[doc(hidden)]
pub use {
    baked::ClipReport, baked::UnitFileReport, options::Progress, settings::fits as fits_pattern,
    steps::rigid_hierarchy::joints_of, steps::write::replace as replace_file,
};

#[cfg(doctest)]
#[doc = include_str!("../../docs/baking.md")]
struct BakingPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/settings.md")]
struct SettingsPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/tree-files.md")]
struct TreeFilesPage;
