//! The input files that are baked after the art, since they refer to its clips.

use std::sync::Arc;
use throng_formats::source::Files;

/// A file that has no art of its own and refers to other files' clips: a tree, a graph or a level.
#[derive(Clone)]
pub(crate) struct Definition {
    pub files: Arc<Files>,
    pub path: String,
}

/// The ending of a unit file, in any letter case.
pub(crate) const UNIT_FILE: &str = ".unit.toml";

pub(crate) fn is_unit_file(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(UNIT_FILE)
}
