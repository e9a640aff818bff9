//! How fast the clips that units walk and run with cover the ground. A clip's curves are freed once it is baked, so
//! whoever needs its stride asks beforehand.

use crate::steps::plan_clips::ClipPlan;
use std::collections::{BTreeMap, BTreeSet};
use throng_formats::bank::Tables;

#[derive(Default)]
pub struct Strides {
    wanted: BTreeSet<String>,
    measured: BTreeMap<u32, f64>,
}

impl Strides {
    /// Asks for the stride of every clip that has `text` in one of its names.
    pub fn want(&mut self, text: &str) {
        self.wanted.insert(text.into());
    }

    pub(super) fn is_wanted(&self, plan: &ClipPlan) -> bool {
        let names = || plan.take_name.iter().chain([&plan.name]);
        self.wanted.iter().any(|text| names().any(|name| name.contains(text)))
    }

    /// A clip that travels says how fast by its root motion. For any other, `planted` gives the speed of its feet.
    pub(super) fn note(&mut self, tables: &Tables, clip: u32, planted: impl FnOnce() -> Option<f64>) {
        let record = &tables.clips[clip as usize];
        let travel = tables.root_track_of(record).and_then(|track| {
            let [x, y, z] = track.keys.of(tables.root_keys).last()?.translation.map(f64::from);
            Some(libm::hypot(x, if track.up == 1 { z } else { y }) / (f64::from(record.duration_us) / 1e6))
        });
        let is_a_speed = |speed: &f64| speed.is_normal() && *speed > 0.0;
        if let Some(stride) = travel.filter(is_a_speed).or_else(planted).filter(is_a_speed) {
            self.measured.insert(clip, stride);
        }
    }

    /// The distance that a clip covers in a second, if it was asked for and is a gait.
    pub fn of(&self, clip: u32) -> Option<f64> {
        self.measured.get(&clip).copied()
    }
}
