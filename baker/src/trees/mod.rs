//! Bakes anim trees.

use crate::builder::Builder;
use crate::inputs::Definition;
use throng_formats::source::SourceError;

pub(crate) fn takes(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".atr")
}

/// Runs once every rig and clip is in the builder.
pub(crate) fn add(_builder: &mut Builder, definitions: &[Definition]) -> Result<(), SourceError> {
    definitions.iter().try_for_each(|definition| definition.files.read(&definition.path).map(drop))
}
