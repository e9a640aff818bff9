//! Recovers the hierarchy of a family's bones. PSA keys are in model space, so any tree reproduces them; the true one
//! also compresses, interpolates and blends well.

use glam::DVec3;
use rayon::prelude::*;
use throng_formats::source::scene::Transform;
use throng_formats::source::zero_ad::{BonePose, Psa, Skeleton};

/// A family whose bones travel less than this without any tree has nothing to judge trees by.
const LEAST_TRAVEL: f64 = 0.001;

/// The bones of a family.
pub(super) struct Hierarchy<'a> {
    /// The skeleton that fits, or `None` if every bone is a root, as in the game.
    pub(super) skeleton: Option<&'a Skeleton>,
    /// Parents come before their children.
    pub(super) parents: Vec<Option<usize>>,
}

impl<'a> Hierarchy<'a> {
    pub(super) fn recover(bones: usize, clips: &[&Psa], skeletons: &'a [Skeleton]) -> Self {
        let is_dead = |bone: usize| clips.iter().flat_map(|clip| clip.frames()).all(|frame| is_unset(&frame[bone]));
        let dead: Vec<_> = (0..bones).map(|bone| !clips.is_empty() && is_dead(bone)).collect();
        let candidates: Vec<_> = skeletons.iter().filter(|skeleton| skeleton.parents.len() == bones).collect();
        let mut trees = candidates.iter().map(|&skeleton| Self::without_dead(skeleton, &dead));
        let flat = Self { skeleton: None, parents: vec![None; bones] };
        if candidates.iter().all(|skeleton| skeleton.parents == candidates[0].parents) {
            return trees.next().unwrap_or(flat);
        }
        let best = trees.map(|tree| (tree.travel(clips), tree)).min_by(|a, b| a.0.total_cmp(&b.0));
        let flat_travel = flat.travel(clips);
        best.filter(|(travel, _)| flat_travel > LEAST_TRAVEL && flat_travel > 2.0 * travel).map_or(flat, |best| best.1)
    }

    /// A dead bone stays at the origin, which under a moving parent would be a large, meaningless motion. So it
    /// becomes a root, and its children go to their nearest live ancestor.
    fn without_dead(skeleton: &'a Skeleton, dead: &[bool]) -> Self {
        let live_parent = |bone: usize| {
            let mut ancestors = std::iter::successors(skeleton.parents[bone], |&above| skeleton.parents[above]);
            ancestors.find(|&above| !dead[above]).filter(|_| !dead[bone])
        };
        Self { skeleton: Some(skeleton), parents: (0..dead.len()).map(live_parent).collect() }
    }

    /// A bone of a model-space pose, relative to its parent.
    pub(super) fn local(&self, pose: &[BonePose], bone: usize) -> Transform {
        let own = pose[bone].transform();
        let Some(parent) = self.parents[bone].map(|parent| pose[parent].transform()) else { return own };
        let back = parent.rotation.conjugate();
        Transform { translation: back * (own.translation - parent.translation), rotation: back * own.rotation, ..own }
    }

    /// The standard deviation of a bone's place relative to its parent, averaged over bones and clips. Real bones keep
    /// their length, so the true tree has the least.
    fn travel(&self, clips: &[&Psa]) -> f64 {
        let deviation = |clip: &Psa, bone| {
            let places: Vec<_> = clip.frames().map(|frame| self.local(frame, bone).translation).collect();
            let mean = places.iter().sum::<DVec3>() / places.len() as f64;
            (places.iter().map(|place| place.distance_squared(mean)).sum::<f64>() / places.len() as f64).sqrt()
        };
        let each: Vec<f64> =
            clips.par_iter().map(|clip| (0..clip.bones).map(|bone| deviation(clip, bone)).sum()).collect();
        each.iter().sum::<f64>() / (self.parents.len() * clips.len().max(1)) as f64
    }
}

/// What the game's converter writes for a bone that the artist's file lacks, give or take its rounding.
fn is_unset(key: &BonePose) -> bool {
    key.translation.iter().chain(&key.rotation[..3]).all(|number| number.abs() < 1e-6)
}
