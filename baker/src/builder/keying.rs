//! The slow steps from a clip's curves to its keys. Each is kept in the cache under just what it depends on.

use super::too_large;
use crate::cache::{Cache, Key};
use crate::settings::RootParts;
use crate::steps::bounds::{self, Extent, Swept};
use crate::steps::build_rig::Rig;
use crate::steps::choose_slots::{Demand, choose_slots, sample};
use crate::steps::compress::{Compressed, compress};
use crate::steps::extract_root_motion;
use crate::steps::key_times::key_moments;
use crate::steps::motion::{self, Motion};
use crate::steps::plan_clips::ClipPlan;
use crate::steps::quantise::Slots;
use crate::steps::resample::spare_frames;
use crate::steps::root_motion::RootMotion;
use crate::steps::survey::{self, Extreme, Levers};
use crate::steps::time::Moment;
use crate::steps::travel::Travel;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use throng_formats::bank::NOMINAL_SIZE;
use throng_formats::source::SourceError;
use throng_formats::source::scene::{Scene, Take};

/// A take whose curves are made only while they are needed. Its scene holds it without tracks.
pub struct Deferred {
    /// Of all that `make` depends on.
    pub key: Key,
    pub make: Box<dyn Fn() -> Take + Send + Sync>,
}

/// What the clips of one rig share.
pub struct Keyer<'a> {
    scene: &'a Scene,
    rig: &'a Rig,
    travel: &'a Travel<'a>,
    /// The rigid meshes that no joint moves.
    fixed: Extent,
    /// Of the rig, apart from its vertices.
    skeleton: Key,
    /// Of all that a clip's box takes from the meshes.
    envelopes: Key,
}

pub struct Surveyed<'a> {
    pub plan: &'a ClipPlan<'a>,
    pub root: Option<RootMotion>,
    pub bound: f64,
    levers: Levers,
    deferred: Option<&'a Deferred>,
    /// Of its motion, bound and levers.
    key: Key,
}

pub struct Finished {
    pub keys: Compressed,
    pub reach: Reach,
    /// Whether the keys are an earlier bake's.
    pub reused: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Reach {
    pub swept: Swept,
    pub extremes: Vec<Extreme>,
}

impl<'a> Keyer<'a> {
    pub fn new(scene: &'a Scene, rig: &'a Rig, travel: &'a Travel<'a>, fixed: Extent) -> Self {
        let rests: Vec<_> = scene.nodes.iter().map(|node| node.rest).collect();
        let skeleton = Key::of(&(&rig.joints, rig.size, rests));
        let envelopes = Key::of(&(Vec::from_iter(rig.joints.iter().map(|joint| joint.envelope)), fixed));
        Self { scene, rig, travel, fixed, skeleton, envelopes }
    }

    pub fn survey(
        &self,
        cache: &Cache,
        plan: &'a ClipPlan<'a>,
        deferred: Option<&'a Deferred>,
    ) -> Result<Surveyed<'a>, SourceError> {
        let bound = plan.error_mm / 1000.0 * self.rig.size / NOMINAL_SIZE;
        let mut root = None;
        if plan.root != RootParts::NONE {
            root = self.with_source(plan, deferred, None, |motion| {
                let moments = moments_within_limit(plan, motion)?;
                Ok::<_, SourceError>(extract_root_motion::extract(motion, &moments, self.travel, plan, bound))
            })?;
        }
        let take = deferred.map_or_else(|| Key::of_take(plan.take), |deferred| deferred.key);
        let reference = plan.reference.map(|(take, time)| (Key::of_take(take), time));
        let key = Key::of(&(self.skeleton, take, reference, &root, bound));

        let entry = Key::of(&("extremes", key));
        let survey = |motion: &Motion| {
            let moments = if root.is_some() { key_moments(motion) } else { moments_within_limit(plan, motion)? };
            Ok::<_, SourceError>(cache.keep(entry, survey::extremes(motion, &moments)))
        };
        let extremes: Vec<Extreme> =
            cache.get(entry).map_or_else(|| self.with_source(plan, deferred, root.as_ref(), survey), Ok)?;
        let levers =
            Some(Levers::new(self.rig, &extremes)).filter(Levers::are_finite).ok_or_else(|| too_large(self.scene))?;
        Ok(Surveyed { plan, root, bound, deferred, key: Key::of(&(key, &levers)), levers })
    }

    pub fn slots(&self, cache: &Cache, clips: &[Surveyed]) -> Slots {
        let (joints, clips) = (self.rig.joints.len(), sample(clips, |clip| &clip.plan.name));
        let entry = Key::of(&("slots", joints, Vec::from_iter(clips.iter().map(|clip| clip.key))));
        let demand = |clip: &Surveyed| {
            self.with_motion(clip, |motion| {
                let moments = key_moments(motion);
                let sweeps = clip.levers.sweeps(survey::frames(motion, &moments));
                Demand::new(moments.len(), &sweeps, &motion.neutral, clip.bound)
            })
        };
        cache.get(entry).unwrap_or_else(|| {
            cache.keep(entry, choose_slots(joints, &clips.into_par_iter().map(demand).collect::<Vec<_>>()))
        })
    }

    pub fn finish(&self, cache: &Cache, clip: &Surveyed, slots: &Slots) -> Finished {
        let entry = Key::of(&("keys", clip.key, slots));
        let kept = cache.get(entry);
        let reused = kept.is_some();
        let search = |motion: &Motion| compress(motion, &key_moments(motion), &clip.levers, slots, clip.bound);
        let keys = kept.unwrap_or_else(|| cache.keep(entry, self.with_motion(clip, search)));
        let entry = Key::of(&("reach", entry, self.envelopes));
        let reach = cache.get(entry).unwrap_or_else(|| cache.keep(entry, self.reach(clip, &keys, slots)));
        Finished { keys, reach, reused }
    }

    /// Lends `work` the clip's motion, less its root motion.
    pub fn with_motion<T>(&self, clip: &Surveyed, work: impl FnOnce(&Motion) -> T) -> T {
        self.with_source(clip.plan, clip.deferred, clip.root.as_ref(), work)
    }

    fn with_source<T>(
        &self,
        plan: &ClipPlan,
        deferred: Option<&Deferred>,
        root: Option<&RootMotion>,
        work: impl FnOnce(&Motion) -> T,
    ) -> T {
        let take = deferred.map_or(Cow::Borrowed(plan.take), |deferred| Cow::Owned((deferred.make)()));
        let mut motion = Motion::new(self.scene, self.rig, &take, plan.reference);
        motion.root = root.cloned();
        work(&motion)
    }

    fn reach(&self, clip: &Surveyed, keys: &Compressed, slots: &Slots) -> Reach {
        let decode = keys.packed.decoder(slots);
        let frames = || (0..keys.packed.frames).map(&decode);
        // An additive clip's box is that of the clip on top of its own reference.
        let restored = |motion: &Motion| {
            let restore = |(joint, key)| motion::channels(&motion.restore(joint, motion::parts(&key)));
            let frames = frames().map(|frame| Vec::from_iter(frame.into_iter().enumerate().map(restore)));
            Swept::of(self.rig, frames, self.fixed)
        };
        let swept = match clip.plan.reference {
            Some(_) => self.with_motion(clip, restored),
            None => Swept::of(self.rig, frames(), self.fixed),
        };
        Reach { swept, extremes: bounds::extremes(frames()) }
    }
}

fn moments_within_limit(plan: &ClipPlan, motion: &Motion) -> Result<Vec<Moment>, SourceError> {
    let moments = key_moments(motion);
    spare_frames(moments.len(), motion.rig.joints.len()).map_err(|cause| plan.fault(cause))?;
    Ok(moments)
}
