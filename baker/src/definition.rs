//! The input files that are baked after the art, since they refer to its clips.

use std::sync::Arc;
use throng_formats::source::Files;

/// A file that has no art of its own and refers to other files' clips: a tree, a graph or a level.
#[derive(Clone)]
pub(crate) struct Definition {
    pub files: Arc<Files>,
    pub path: String,
}
