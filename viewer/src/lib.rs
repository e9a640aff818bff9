//! Throng's actor viewer and reference renderer.
//!
//! [`Viewer`] is the whole interface, and knows of no window: eframe or an [`Offscreen`] gives it input and shows what
//! it paints. [`renderer`] draws Throng's output with wgpu alone, and is the part for an engine to read. [`edit`] changes
//! unit files.
//!
//! These items serve the program and its tests, and are not promised to stay.

mod act;
mod camera;
mod device;
pub mod edit;
mod field;
mod library;
mod offscreen;
mod panels;
mod parts;
pub mod renderer;
mod source;
mod stage;
mod survey;
mod tracks;
mod trail;
mod tuning;
mod viewer;

pub use device::Gpu;
pub use field::MOST_SOLDIERS;
pub use offscreen::Offscreen;
pub use source::Source;
pub use viewer::{Overlays, Start, Viewer};

/// Why something cannot be done, in words for the user.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;
/// A result whose failure is for the user to read.
pub type Outcome<T = ()> = Result<T, Failure>;
