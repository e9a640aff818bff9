//! Compresses a scene's clips in parallel, and writes them in order.

use super::keying::{Deferred, Finished, Keyer, Surveyed};
use super::{Builder, finite};
use crate::MarkerKind;
use crate::check::{ClipMetrics, planted_speed};
use crate::problem::Rule;
use crate::steps::bounds::{self, Extent, MARGIN, Swept};
use crate::steps::build_rig::Rig;
use crate::steps::compress::Compressed;
use crate::steps::morph_bounds;
use crate::steps::motion::{self, Channels};
use crate::steps::plan_clips::ClipPlan;
use crate::steps::quantise::{Packed, Slots};
use crate::steps::root_motion::RootMotion;
use crate::steps::survey::Extreme;
use crate::steps::time::microseconds;
use crate::steps::travel::Travel;
use bytemuck::Zeroable;
use rayon::prelude::*;
use std::collections::HashMap;
use throng_formats::bank::curves::record_run;
use throng_formats::bank::{
    CHANNELS, Clip, Marker, NOMINAL_SIZE, NONE, PARTS, PHASE_ONE, RootKey, RootTrack, Row, RowValues, Run,
};
use throng_formats::source::scene::{Binding, Scene, StillPose};
use throng_formats::source::{Place, SourceError};

/// A loop whose ends are further apart than this share of the rig's size is seen to jump: 1 cm in 2 m.
const VISIBLE_JUMP: f64 = 0.005;

/// A rig whose clips are in the bank.
pub struct Keyed {
    pub rig: u32,
    pub slots: Slots,
    pub rest: u32,
    /// For each of the scene's skins that a mesh stands in the bind pose of, the clip of that pose.
    pub binds: HashMap<usize, u32>,
    /// For each plan.
    pub clips: Vec<u32>,
    pub reach: f64,
    pub stretch: f64,
    pub extents: Vec<f64>,
}

/// What every clip of a rig is written against.
struct Setting<'a> {
    scene: &'a Scene,
    rig: &'a Rig,
    index: u32,
    slots: Slots,
    rest: Packed,
    /// The rigid meshes that no joint moves.
    fixed: Extent,
}

impl Builder<'_> {
    /// `name` is the rig's, which its hidden clips take. `deferred` is empty, or has the take of each plan.
    pub(super) fn add_clips(
        &mut self,
        scene: &Scene,
        rig: &Rig,
        name: u32,
        plans: &[ClipPlan],
        deferred: &[Deferred],
        travel: &Travel,
    ) -> Result<Keyed, SourceError> {
        let fixed = fixed_extent(scene, rig);
        let keyer = Keyer::new(scene, rig, travel, fixed);
        let survey = |index: usize| keyer.survey(&self.cache, &plans[index], deferred.get(index));
        let surveys: Vec<_> = (0..plans.len()).into_par_iter().map(survey).collect();
        let surveys: Vec<Surveyed> = surveys.into_iter().collect::<Result<_, _>>()?;
        let (slots, rest_pose) = (keyer.slots(&self.cache, &surveys), motion::stored_rest(rig));
        let (index, rest) = (self.tables.rigs.len() as u32, Packed::still(&slots, &rest_pose));
        let setting = Setting { scene, rig, index, slots, rest, fixed };
        let finish = |clip: &Surveyed| {
            let finished = keyer.finish(&self.cache, clip, &setting.slots);
            self.report(&clip.plan.name);
            finished
        };
        let finished: Vec<Finished> = surveys.par_iter().with_max_len(1).map(finish).collect();
        self.reused_clips += finished.iter().filter(|clip| clip.reused).count();

        let mut extremes = vec![Extreme::default(); rig.joints.len()];
        let mut include =
            |more: &[Extreme]| extremes.iter_mut().zip(more).for_each(|(most, more)| *most = most.max(*more));
        let mut stills = HashMap::new();
        let mut add_still = |builder: &mut Self, pose: Vec<Channels>| {
            let values: Vec<u32> = pose.as_flattened().iter().map(|&value| (value as f32).to_bits()).collect();
            if let Some(&clip) = stills.get(&values) {
                return Ok(clip);
            }
            let frames = [pose.clone(), pose];
            include(&bounds::extremes(&frames));
            let clip = Clip { name, take: NONE, hold: PHASE_ONE, flags: Clip::HIDDEN, ..Clip::zeroed() };
            let (packed, swept) = (Packed::still(&setting.slots, &frames[0]), Swept::of(rig, &frames, setting.fixed));
            let clip = builder.write_clip(&setting, clip, &packed, &[], &swept)?;
            stills.insert(values, clip);
            Ok::<_, SourceError>(clip)
        };
        let rest = add_still(self, rest_pose.clone())?;
        let mut binds = HashMap::new();
        for mesh in &scene.meshes {
            if let Binding::Skinned { skin, still: StillPose::Bind } = mesh.binding {
                binds.insert(skin, add_still(self, bind_keys(rig, scene, skin, &rest_pose))?);
            }
        }
        finished
            .iter()
            .zip(plans)
            .filter(|(_, plan)| plan.reference.is_none())
            .for_each(|(clip, _)| include(&clip.reach.extremes));

        let mut clips = Vec::new();
        for ((plan, surveyed), finished) in plans.iter().zip(&surveys).zip(&finished) {
            let mut clip = self.describe(plan)?;
            if plan.reference.is_some() {
                clip.added_reach = bounds::added_reach(rig, &extremes, &finished.reach.extremes) as f32;
            }
            if let Some(root) = &surveyed.root {
                self.write_root_track(scene, &mut clip, root)?;
            }
            self.write_curves(scene, plan, &mut clip)?;
            (clip.error, clip.error_bound) = (finished.keys.error as f32, surveyed.bound as f32);
            let Compressed { packed, timeline, .. } = &finished.keys;
            clips.push(self.write_clip(&setting, clip, packed, timeline, &finished.reach.swept)?);
            if self.strides.is_wanted(plan) {
                let planted = || keyer.with_motion(surveyed, |motion| planted_speed(motion, scene.space.up));
                self.strides.note(&self.tables.view(), self.tables.clips.len() as u32 - 1, planted);
            }
            if let Some(findings) = &mut self.findings {
                let metrics = keyer.with_motion(surveyed, |motion| {
                    ClipMetrics::new(plan.file, &plan.name, plan.loops.is_none(), motion, scene.space.up)
                });
                findings.clip_metrics.insert(self.tables.clips.len() as u32 - 1, metrics);
            }
            self.warn_of_shortfalls(&setting, plan, &finished.keys, surveyed.bound);
        }
        let reach = bounds::reach(rig, &extremes).max(setting.fixed.reach() * (1.0 + MARGIN));
        Ok(Keyed {
            rig: index,
            slots: setting.slots,
            rest,
            binds,
            clips,
            reach,
            stretch: bounds::stretch(rig, &extremes),
            extents: bounds::extents(rig, &extremes),
        })
    }

    /// A clip's record, as far as its plan decides it.
    fn describe(&mut self, plan: &ClipPlan) -> Result<Clip, SourceError> {
        let mut markers = Vec::new();
        for (phase, kind) in &plan.markers {
            let (kind, name) = match kind {
                MarkerKind::Load => (Marker::LOAD, "load"),
                MarkerKind::Event => (Marker::EVENT, "event"),
                MarkerKind::Sound => (Marker::SOUND, "sound"),
                MarkerKind::Note(name) => (Marker::NOTE, name.as_str()),
            };
            markers.push(Marker { phase: *phase, kind, name: self.name(name) });
        }
        markers.sort_by_key(|marker| (marker.phase, marker.kind));
        let hold =
            plan.take.hold.filter(|&hold| hold < plan.take.duration).map_or(1.0, |hold| hold / plan.take.duration);
        let loops = if plan.loops == Some(false) { 0 } else { Clip::LOOPS };
        Ok(Clip {
            name: self.claim("clip", &plan.name, plan.file)?,
            take: plan.take_name.as_ref().map_or(NONE, |take| self.name(take)),
            duration_us: microseconds(plan.take.duration) as u32,
            hold: (hold * f64::from(PHASE_ONE)).round() as u32,
            flags: loops | if plan.reference.is_some() { Clip::ADDITIVE } else { 0 },
            markers: Run::append(&mut self.tables.markers, markers),
            ..Clip::zeroed()
        })
    }

    fn write_root_track(&mut self, scene: &Scene, clip: &mut Clip, root: &RootMotion) -> Result<(), SourceError> {
        root.records().try_for_each(|key| finite(scene, &key.translation))?;
        let keys = Run::append(&mut self.tables.root_keys, root.records());
        self.tables.root_tracks.push(root.record(keys));
        clip.root_track = self.tables.root_tracks.len() as u32;
        clip.bytes += (size_of::<RootTrack>() + keys.len as usize * size_of::<RootKey>()) as u32;
        Ok(())
    }

    fn write_clip(
        &mut self,
        setting: &Setting,
        mut clip: Clip,
        packed: &Packed,
        timeline: &[u32],
        swept: &Swept,
    ) -> Result<u32, SourceError> {
        clip.bounds = swept.whole.record(MARGIN);
        finite(setting.scene, bytemuck::cast_slice(&[clip.bounds]))?;
        finite(setting.scene, &[clip.added_reach, clip.error, clip.error_bound])?;
        let (known_ranges, tables) = (self.tables.ranges.len(), &mut self.tables);
        clip.rows = tables.rows.len() as u32;
        for (index, (row, rest)) in packed.rows.iter().zip(&setting.rest.rows).enumerate() {
            let ranges = &[row.centres, row.steps][..if row.bits == 0 { 1 } else { 2 }];
            finite(setting.scene, bytemuck::cast_slice(ranges))?;
            let ranges = self.shared.ranges.share(&mut tables.ranges, ranges).start;
            tables.rows.push(Row { ranges, offset: row.offset, bits: row.bits });
            for (posed, part) in clip.posed.iter_mut().zip(PARTS) {
                *posed |= u64::from(row != rest && part.contains(&(index % CHANNELS))) << (index / CHANNELS);
            }
        }
        if clip.flags & Clip::ADDITIVE != 0 {
            clip.posed = [u64::MAX >> (u64::BITS as usize - setting.slots.0.len()); 3];
        } else {
            record_run(
                &mut tables.sweep_runs,
                tables.clips.len() as u32,
                Run::append(&mut tables.sweeps, swept.sweeps()),
            );
        }
        (clip.rig, clip.frames, clip.frame_bytes) = (setting.index, packed.frames as u32, packed.frame_bytes as u32);
        clip.keys = self.shared.keys.share(&mut tables.keys, &packed.keys).start;
        clip.timeline =
            if timeline.is_empty() { NONE } else { self.shared.timelines.share(&mut tables.timelines, timeline).start };
        let ranges = (tables.ranges.len() - known_ranges) * size_of::<RowValues>();
        clip.bytes +=
            (packed.keys.len() + packed.rows.len() * size_of::<Row>() + size_of_val(timeline) + ranges) as u32;
        if tables.keys.len() >= i32::MAX as usize {
            return Err(SourceError::new(
                &setting.scene.file,
                Place::File,
                "the bank's keys pass 2 GiB here; make two banks",
            ));
        }
        tables.clips.push(clip);
        Ok(tables.clips.len() as u32 - 1)
    }

    fn warn_of_shortfalls(&mut self, setting: &Setting, plan: &ClipPlan, keys: &Compressed, bound: f64) {
        let mut warn = |rule, message| self.warn_as(rule, plan.fault(message));
        let millimetres = |length: f64| length / setting.rig.size * NOMINAL_SIZE * 1000.0;
        if keys.error > bound {
            warn(
                Rule::BakeWarning,
                format!(
                    "its error is {:.3} mm for a rig 2 m across, above the bound of {} mm, because 16-bit keys are too \
                     coarse for how far it moves; shorten the clip or raise the bound",
                    millimetres(keys.error),
                    plan.error_mm
                ),
            );
        }
        if plan.loops == Some(true) && keys.seam > VISIBLE_JUMP * setting.rig.size {
            warn(
                Rule::LoopJumps,
                format!(
                    "it loops, but jumps at its seam by {:.0} mm for a rig 2 m across; end it on its first pose, or play it once",
                    millimetres(keys.seam)
                ),
            );
        }
    }
}

/// The keys of a skin's bind pose. Values that differ from the rest pose's only by rounding are the rest pose's.
fn bind_keys(rig: &Rig, scene: &Scene, skin: usize, rest: &[Channels]) -> Vec<Channels> {
    let pose = rig.bind_pose(&rig.palette(&scene.skins[skin]));
    let keys = pose.iter().zip(rest).map(|(local, rest)| {
        let mut key = motion::channels(local);
        motion::align(&mut key, rest);
        std::array::from_fn(|at| {
            if (key[at] - rest[at]).abs() <= 1e-6 * rest[at].abs().max(1.0) { rest[at] } else { key[at] }
        })
    });
    keys.collect()
}

fn fixed_extent(scene: &Scene, rig: &Rig) -> Extent {
    scene.meshes.iter().fold(Extent::EMPTY, |extent, mesh| match mesh.binding {
        Binding::Rigid { node } if rig.anchor(node).joint.is_none() => {
            let offset = rig.anchor(node).offset;
            let positions = morph_bounds::outline(scene, mesh).map(|(_, position)| position);
            positions.fold(extent, |extent, position| extent.with(offset.transform_point3(position)))
        }
        _ => extent,
    })
}
