//! Grows the bounds of rigs that have been given clips or meshes, until they hold every vertex again.
//!
//! A clip's box holds the [`Envelope`] of each joint wherever the clip takes it. So if the envelopes grow by some
//! distance, it is enough for the box to grow by the same, and no pose has to be worked out.

use super::fit::Fit;
use super::pose::{self, Lane, Vector};
use super::rigs::{Lender, clips_by_rig};
use super::{Budget, Joiner, Result};
use crate::bank::{Bounds, Clip, Envelope, IDENTITY, Joint, Matrix, NONE, Tables};
use std::array::from_fn;
use std::collections::{BTreeMap, BTreeSet};

/// For a joint of a bank that has no envelopes.
pub(super) const UNKNOWN: Envelope = Envelope { bounds: Bounds { min: [0.0; 3], max: [0.0; 3] }, radius: -1.0 };
/// The factor by which bounds are widened, for the rounding of `f32` here and in the runtime.
const MARGIN: f32 = 1.0001;

/// What a rig of one of the banks has brought to a rig of the joined bank.
pub(super) struct Arrival {
    bank: Lender,
    rig: u32,
    fit: Fit,
    /// In the joined bank.
    pub clips: Vec<u32>,
    pub has_meshes: bool,
}

impl Arrival {
    pub fn of(bank: Lender, rig: u32, fit: &Fit) -> Self {
        Self { bank, rig, fit: fit.clone(), clips: Vec::new(), has_meshes: false }
    }
}

fn union(one: Bounds, other: Bounds) -> Bounds {
    Bounds {
        min: from_fn(|axis| one.min[axis].min(other.min[axis])),
        max: from_fn(|axis| one.max[axis].max(other.max[axis])),
    }
}

fn transformed(bounds: Bounds, matrix: &Matrix) -> Bounds {
    let corner = |corner: usize| from_fn(|axis| [bounds.min, bounds.max][corner >> axis & 1][axis]);
    let corners = (0..8).map(|at| pose::transform_point(matrix, corner(at)));
    corners.map(|point: Vector| Bounds { min: point, max: point }).reduce(union).unwrap_or(bounds)
}

fn widen(envelope: &mut Envelope, other: Envelope) {
    *envelope = Envelope { bounds: union(envelope.bounds, other.bounds), radius: envelope.radius.max(other.radius) };
}

/// The farthest that a point of `outer` lies from `inner`.
fn overhang(outer: Bounds, inner: Bounds) -> f32 {
    pose::length(from_fn(|axis| (inner.min[axis] - outer.min[axis]).max(outer.max[axis] - inner.max[axis]).max(0.0)))
}

/// What a rig's clips are known to hold of each joint. Where the envelope is unknown, that is the joint alone.
fn held(t: &Tables, rig: u32) -> Vec<Envelope> {
    let joints = t.rigs[rig as usize].joints.indices();
    joints.map(|joint| t.envelopes.get(joint as usize).copied().unwrap_or(UNKNOWN)).collect()
}

/// The rigid meshes that a rig draws: each one's joint or `NONE`, and its box in that joint's space.
fn mounted<'a>(t: &Tables<'a>, rig: u32) -> impl Iterator<Item = (u32, Bounds)> + use<'a> {
    let (meshes, points) = (t.meshes, t.points);
    let drawn = t.rigs[rig as usize].meshes.of(t.indices).iter().map(move |&mesh| &meshes[mesh as usize]);
    drawn.filter(|mesh| mesh.skin == NONE).map(move |mesh| {
        let (joint, offset) = points.get(mesh.mount as usize).map_or((NONE, IDENTITY), |it| (it.joint, it.offset));
        (joint, transformed(mesh.bounds, &offset))
    })
}

/// What surely holds the vertices of each joint. Where the envelope is unknown, any vertex may follow any joint.
fn needed(t: &Tables, rig: u32, budget: &Budget) -> Result<Vec<Envelope>> {
    let mut envelopes = held(t, rig);
    if envelopes.iter().all(|envelope| envelope.radius >= 0.0) {
        return Ok(envelopes);
    }
    envelopes.fill(Envelope::default());
    let mut include = |joint: u32, bounds: Bounds| {
        let radius = overhang(bounds, Bounds::default());
        envelopes.get_mut(joint as usize).into_iter().for_each(|envelope| widen(envelope, Envelope { bounds, radius }));
    };
    budget.spend(t.meshes.len())?;
    for mesh in t.meshes.iter().filter(|mesh| t.rig_of(mesh) == rig && mesh.bounds != Bounds::default()) {
        for entry in budget.read(t.skins[mesh.skin as usize].joints, t.skin_joints)? {
            include(entry.joint, transformed(mesh.bounds, &entry.inverse_bind));
        }
    }
    mounted(t, rig).for_each(|(joint, bounds)| include(joint, bounds));
    Ok(envelopes)
}

/// The most that a joint does in some clips. No blend of those clips goes beyond it.
#[derive(Clone, Copy, Default)]
struct Extreme {
    translation: f32,
    scale: f32,
}

impl Extreme {
    /// Of each of a rig's joints.
    fn of_clips<'c>(t: &Tables, rig: u32, clips: impl Iterator<Item = &'c Clip>, budget: &Budget) -> Result<Vec<Self>> {
        let mut extremes = vec![Self::default(); t.rigs[rig as usize].joints.len as usize];
        for clip in clips {
            for (most, lanes) in extremes.iter_mut().zip(Lane::all_of(t, clip)) {
                let [_, _, _, _, changing @ ..] = lanes;
                let frames = if changing.iter().any(|lane| lane.bits != 0) { clip.frames as usize } else { 1 };
                budget.spend(frames)?;
                for frame in 0..frames {
                    let [x, y, z, scale @ ..] = changing.map(|lane| lane.value(frame));
                    most.translation = most.translation.max(pose::length([x, y, z]));
                    most.scale = most.scale.max(pose::largest(scale));
                }
            }
        }
        Ok(extremes)
    }
}

/// A rig with every chain pulled straight, since a blend can turn each joint any way.
struct Chains {
    /// For each joint, the product of the scales down to it.
    gains: Vec<f32>,
    reach: f32,
}

impl Chains {
    fn of(joints: &[Joint], envelopes: &[Envelope], extremes: &[Extreme]) -> Self {
        let mut chains = Self { gains: Vec::new(), reach: 0.0 };
        let mut distances: Vec<f32> = Vec::new();
        for ((joint, envelope), extreme) in joints.iter().zip(envelopes).zip(extremes) {
            let above = chains.gain_above(joint);
            let distance = distances.get(usize::from(joint.parent)).unwrap_or(&0.0) + above * extreme.translation;
            chains.reach = chains.reach.max(MARGIN * (distance + above * extreme.scale * envelope.radius));
            chains.gains.push(above * extreme.scale);
            distances.push(distance);
        }
        chains
    }

    fn gain_above(&self, joint: &Joint) -> f32 {
        self.gains.get(usize::from(joint.parent)).copied().unwrap_or(1.0)
    }
}

/// How the boxes of some clips have to change.
struct Growth {
    distance: f32,
    /// What stays in one place throughout those clips.
    fixed: Option<Bounds>,
}

/// A rig of the joined bank, with all that is now on it.
struct Host {
    joints: Vec<Joint>,
    rest: Vec<pose::Local>,
    envelopes: Vec<Envelope>,
    /// Over its ordinary clips.
    extremes: Vec<Extreme>,
    chains: Chains,
}

impl Host {
    /// `held` has none for a joint that the clips' own rig lacks. That one is at rest, and so moves with its parent.
    fn growth(&self, held: &[Option<Envelope>], mut fixed: Option<Bounds>) -> Growth {
        let mut boxes = Vec::from_iter(self.envelopes.iter().map(|envelope| envelope.bounds));
        let mut distance: f32 = 0.0;
        for (index, joint) in self.joints.iter().enumerate().rev() {
            if let Some(held) = held[index] {
                distance = distance.max(MARGIN * self.chains.gains[index] * overhang(boxes[index], held.bounds));
                continue;
            }
            let own = transformed(boxes[index], &pose::matrix(&self.rest[index]));
            match boxes.get_mut(usize::from(joint.parent)) {
                Some(parent) => *parent = union(*parent, own),
                None => fixed = Some(fixed.map_or(own, |fixed| union(fixed, own))),
            }
        }
        Growth { distance, fixed }
    }

    /// For each joint, how far from it lies the farthest thing that it moves, and how far it strays from its rest place.
    fn extents(&self) -> Vec<f32> {
        let mut below = Vec::from_iter(self.envelopes.iter().map(|envelope| envelope.radius));
        let mut extents = vec![0.0; self.joints.len()];
        for (index, (joint, extreme)) in self.joints.iter().zip(&self.extremes).enumerate().rev() {
            let stray = (extreme.translation - pose::length(pose::translation(&self.rest[index]))).abs();
            extents[index] = self.chains.gains[index] * below[index] + self.chains.gain_above(joint) * stray;
            let from_parent = extreme.translation + extreme.scale * below[index];
            below.get_mut(usize::from(joint.parent)).into_iter().for_each(|most| *most = most.max(from_parent));
        }
        extents
    }

    /// What an additive clip with the extremes `added` can add to the reach.
    fn added_reach(&self, added: &[Extreme]) -> f32 {
        let sum = |(base, added): (&Extreme, &Extreme)| Extreme {
            translation: base.translation + added.translation,
            scale: base.scale + added.scale,
        };
        let sums = Vec::from_iter(self.extremes.iter().zip(added).map(sum));
        Chains::of(&self.joints, &self.envelopes, &sums).reach - self.chains.reach
    }
}

impl Growth {
    fn apply(&self, bounds: &mut Bounds) {
        *bounds = Bounds { min: bounds.min.map(|it| it - self.distance), max: bounds.max.map(|it| it + self.distance) };
        if let Some(fixed) = self.fixed {
            let margin = (MARGIN - 1.0) * overhang(fixed, Bounds::default());
            *bounds =
                union(*bounds, Bounds { min: fixed.min.map(|it| it - margin), max: fixed.max.map(|it| it + margin) });
        }
    }
}

impl Joiner<'_> {
    pub(super) fn grow_bounds(&mut self) -> Result<()> {
        let mut by_host = BTreeMap::<u32, Vec<Arrival>>::new();
        for (index, arrival) in std::mem::take(&mut self.arrivals).into_iter().enumerate() {
            // The first arrivals are the second bank's rigs on their homes, and a new rig was baked with its own.
            let is_at_home = index < self.second.t.rigs.len() && !self.is_merged(arrival.rig);
            if !is_at_home && (arrival.has_meshes || !arrival.clips.is_empty()) {
                by_host.entry(arrival.fit.host).or_default().push(arrival);
            }
        }
        let clips = clips_by_rig(&self.out.tables.view(), self.out.budget)?;
        by_host.into_iter().try_for_each(|(rig, arrivals)| self.grow_rig(rig, &clips[rig as usize], &arrivals))
    }

    fn grow_rig(&mut self, rig: u32, clips: &[u32], arrivals: &[Arrival]) -> Result<()> {
        let t = self.out.tables.view();
        let bank_of = |arrival: &Arrival| if arrival.bank == Lender::First { &self.first.t } else { &self.second.t };
        let own_bank = if (rig as usize) < self.first.t.rigs.len() { &self.first.t } else { &t };
        let mut envelopes = needed(own_bank, rig, self.out.budget)?;
        // Clips that meet no new mesh are right as they are, however little is known of the envelopes.
        let has_new_meshes = arrivals.iter().any(|arrival| arrival.has_meshes);
        for arrival in arrivals.iter().filter(|arrival| arrival.has_meshes) {
            for (&joint, own) in arrival.fit.joints.iter().zip(needed(bank_of(arrival), arrival.rig, self.out.budget)?)
            {
                widen(&mut envelopes[joint as usize], own);
            }
        }
        let joints = t.rigs[rig as usize].joints;
        let is_additive = |clip: &Clip| clip.flags & Clip::ADDITIVE != 0;
        let ordinary = clips.iter().map(|&clip| &t.clips[clip as usize]).filter(|clip| !is_additive(clip));
        let extremes = Extreme::of_clips(&t, rig, ordinary, self.out.budget)?;
        let chains = Chains::of(joints.of(t.joints), &envelopes, &extremes);
        let host =
            Host { joints: joints.of(t.joints).to_vec(), rest: pose::rest_pose(&t, rig), envelopes, extremes, chains };

        let fixed = mounted(&t, rig).filter(|&(joint, _)| joint == NONE).map(|(_, bounds)| bounds).reduce(union);
        let mut own_clips = BTreeSet::from_iter(clips.iter().copied());
        let mut growths = Vec::new();
        for arrival in arrivals {
            let own = held(bank_of(arrival), arrival.rig);
            let held = Vec::from_iter(arrival.fit.sources.iter().map(|source| source.map(|source| own[source.joint])));
            growths.push((host.growth(&held, fixed), arrival.clips.clone()));
            arrival.clips.iter().for_each(|clip| _ = own_clips.remove(clip));
        }
        if has_new_meshes {
            let held = Vec::from_iter(held(&t, rig).into_iter().map(Some));
            growths.push((host.growth(&held, None), own_clips.into_iter().collect()));
        }
        let additive =
            clips.iter().map(|&index| (index, &t.clips[index as usize])).filter(|(_, clip)| is_additive(clip));
        let mut added_reaches = Vec::new();
        for (index, clip) in additive {
            let added = Extreme::of_clips(&t, rig, [clip].into_iter(), self.out.budget)?;
            added_reaches.push((index, host.added_reach(&added)));
        }

        let t = &mut self.out.tables;
        for (growth, clips) in growths {
            clips.into_iter().for_each(|clip| growth.apply(&mut t.clips[clip as usize].bounds));
        }
        for (clip, added_reach) in added_reaches {
            t.clips[clip as usize].added_reach = t.clips[clip as usize].added_reach.max(added_reach);
        }
        let record = &mut t.rigs[rig as usize];
        record.reach = record.reach.max(host.chains.reach);
        record.stretch = host.chains.gains.iter().fold(record.stretch, |most, gain| most.max(MARGIN * gain));
        for (joint, extent) in joints.indices().zip(host.extents()) {
            t.joints[joint as usize].extent = t.joints[joint as usize].extent.max(extent);
        }
        if has_new_meshes {
            t.envelopes.resize(t.joints.len(), UNKNOWN);
            joints.indices().zip(host.envelopes).for_each(|(joint, envelope)| t.envelopes[joint as usize] = envelope);
        }
        Ok(())
    }
}
