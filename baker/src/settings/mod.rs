//! What the caller can say about models and clips: in Rust, in a TOML file or as dotted keys.

mod clip;
mod entries;
mod given;
mod keys;
mod model_file;
mod rules;

pub(crate) use clip::RootParts;
pub use clip::{ClipSettings, MarkerKind, Position, Reference};
pub(crate) use entries::{Origin, Value, read_table};
pub(crate) use given::Given;
pub use model_file::{Axis, ModelFileSettings, RigChoice, RigType};
pub use rules::fits;
pub(crate) use rules::{ClipRule, ModelFileRule, Pattern, Rules, Source, check_bound};
