//! Throng's armies in Godot 4. `docs/godot.md` is the manual.
//!
//! The doc comments of the classes, and of their methods, properties and signals, are also the editor's help. So they are
//! written for someone who uses GDScript.

mod actor;
mod arguments;
mod baking;
mod bank;
mod convert;
mod crowd;
mod draw;
mod editor;
mod places;
mod refusal;
mod socket;

use godot::init::{ExtensionLibrary, gdextension};

struct Throng;

// SAFETY: No class here keeps a raw pointer into the engine, and what they do on other threads touches nothing of Godot's.
#[gdextension]
unsafe impl ExtensionLibrary for Throng {}
