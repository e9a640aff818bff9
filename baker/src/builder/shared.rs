//! The runs that each table already has, so that equal ones are stored once.

use std::collections::HashMap;
use std::sync::Arc;
pub use throng_formats::bank::Runs;
use throng_formats::source::scene::Image;

#[derive(Default)]
pub struct Shared {
    pub ranges: Runs,
    pub timelines: Runs,
    pub keys: Runs,
    pub curve_keys: Runs,
    pub skin_joints: Runs,
    pub skins: Runs,
    pub points: Runs,
    /// The surfaces' text and records.
    pub surfaces: Runs,
    pub image_files: Runs,
    /// Each image's index by its address, which stays its own while it is held here. That saves hashing a large one for
    /// each use.
    pub images: HashMap<usize, (Arc<Image>, u32)>,
}
