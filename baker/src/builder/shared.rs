//! The runs that each table already has, so that equal ones are stored once.

pub use throng_formats::bank::Runs;

#[derive(Default)]
pub struct Shared {
    pub ranges: Runs,
    pub timelines: Runs,
    pub keys: Runs,
    pub curve_keys: Runs,
    pub skin_joints: Runs,
    pub skins: Runs,
    pub points: Runs,
}
