//! Whether one rig's clips can play on another, and which joint is which.

use super::pose::{self, Lane, Local, UNMOVED};
use crate::bank::{Clip, Joint, NO_PARENT, PARTS, Rig, Tables};
use std::collections::HashMap;

/// By how much two builds may differ and still be the same: a joint's place as a share of the rig's size, and its scale.
const BUILD_TOLERANCE: f32 = 0.01;

/// How the joints of one rig, the guest, go onto those of another, the host.
#[derive(Clone)]
pub(super) struct Fit {
    /// The host's index in the joined bank.
    pub host: u32,
    /// For each of the guest's joints, the host's. A tip that the host lacks has that of its nearest ancestor.
    pub joints: Vec<u32>,
    /// For each of the host's joints, where its keys come from. None for a joint that stays at rest.
    pub sources: Vec<Option<Source>>,
}

#[derive(Clone, Copy)]
pub(super) struct Source {
    /// The guest's joint.
    pub joint: usize,
    /// The baker folds a node that never moves into its children. If it did so in the guest with nodes that are joints of
    /// the host, this takes them out of the keys again.
    pub unfold: Option<Local>,
}

impl Fit {
    pub fn identity(host: u32, rig: &Rig) -> Self {
        let sources = (0..rig.joints.len as usize).map(|joint| Some(Source { joint, unfold: None }));
        Self { host, joints: (0..rig.joints.len).collect(), sources: sources.collect() }
    }

    /// The host's joint for one of the guest's. A value that is no joint, such as `NONE`, stays as it is.
    pub fn joint(&self, joint: u32) -> u32 {
        super::linked(&self.joints, joint)
    }

    /// How many joints both have.
    pub fn shared(&self) -> usize {
        self.sources.iter().flatten().count()
    }

    /// Whether neither has a joint that the other lacks.
    pub fn is_exact(&self) -> bool {
        self.joints.len() == self.sources.len() && self.shared() == self.joints.len()
    }
}

/// What tells a rig's skeleton from others.
pub(super) struct Skeleton<'a> {
    joints: &'a [Joint],
    names: Vec<&'a str>,
    by_name: HashMap<&'a str, usize>,
    rest: Vec<Local>,
    /// For each joint, whether its translation changes within some clip, and whether its scale does.
    changes: Vec<[bool; 2]>,
    size: f32,
}

impl<'a> Skeleton<'a> {
    /// `clips` are the rig's.
    pub fn of(t: &Tables<'a>, rig: u32, clips: &[u32]) -> Self {
        let record = &t.rigs[rig as usize];
        let joints = record.joints.of(t.joints);
        let names = Vec::from_iter(joints.iter().map(|joint| t.name(joint.name)));
        let clips = clips.iter().map(|&clip| &t.clips[clip as usize]);
        let mut changes = vec![[false; 2]; joints.len()];
        for clip in clips.filter(|clip| clip.flags & Clip::ADDITIVE == 0) {
            for ([shifts, grows], lanes) in changes.iter_mut().zip(Lane::all_of(t, clip)) {
                *shifts |= lanes[PARTS[1].clone()].iter().any(|lane| lane.bits != 0);
                *grows |= lanes[PARTS[2].clone()].iter().any(|lane| lane.bits != 0);
            }
        }
        Self {
            joints,
            by_name: names.iter().copied().zip(0..).collect(),
            names,
            rest: pose::rest_pose(t, rig),
            changes,
            size: record.size,
        }
    }

    /// Whether its joints have names of their own, and not only numbers.
    pub fn is_named(&self) -> bool {
        self.names.iter().any(|name| !name.starts_with('#'))
    }

    fn parent(&self, joint: usize) -> Option<usize> {
        Some(self.joints[joint].parent).filter(|&parent| parent != NO_PARENT).map(usize::from)
    }

    /// None unless the joints that they share hang from each other in the same way, and the host lacks only tips.
    pub fn fit(&self, host: &Skeleton, host_index: u32) -> Option<Fit> {
        host.by_name.get(self.names[0])?;
        let mut fit = Fit { host: host_index, joints: Vec::new(), sources: vec![None; host.joints.len()] };
        let mut places: Vec<Option<usize>> = Vec::new();
        for (joint, name) in self.names.iter().enumerate() {
            places.push(host.by_name.get(name).copied());
            let Some(place) = places[joint] else {
                fit.joints.push(fit.joints[self.parent(joint)?]);
                continue;
            };
            let parent = match self.parent(joint) {
                Some(parent) => Some(places[parent]?),
                None => None,
            };
            let unfold = self.unfold(host, place, parent)?;
            if fit.sources[place].replace(Source { joint, unfold }).is_some() {
                return None;
            }
            fit.joints.push(place as u32);
        }
        Some(fit)
    }

    /// What undoes the host's joints between `joint` and `ancestor`, if they do anything. The outer option is none if
    /// they are not joints that this rig could have had folded away.
    fn unfold(&self, host: &Skeleton, joint: usize, ancestor: Option<usize>) -> Option<Option<Local>> {
        let mut folded = UNMOVED;
        let mut above = host.parent(joint);
        while above != ancestor {
            let between = above.filter(|&between| !self.by_name.contains_key(host.names[between]))?;
            let [x, y, z] = pose::scale(&host.rest[between]);
            if x == 0.0 || pose::largest([x - y, x - z, 0.0]) > 1e-5 * x.abs() {
                return None;
            }
            folded = pose::under(&host.rest[between], &folded);
            above = host.parent(between);
        }
        Some((folded != UNMOVED).then(|| pose::inverse(&folded)))
    }

    /// Whether each joint has the same place and scale in its parent's axes, so that bones have the same lengths and
    /// axes. Rest rotations may differ, as an A-pose does from a T-pose, and so may whatever the clips move.
    pub fn has_build_of(&self, host: &Skeleton, fit: &Fit) -> bool {
        let mut gains: Vec<f32> = Vec::new();
        fit.sources.iter().zip(&host.rest).enumerate().all(|(place, (source, its))| {
            let gain = host.parent(place).map_or(1.0, |parent| gains[parent]);
            gains.push(gain * pose::largest(pose::scale(its)));
            let Some(Source { joint, unfold }) = *source else { return true };
            let own = unfold.map_or(self.rest[joint], |unfold| pose::under(&unfold, &self.rest[joint]));
            let [shifts, grows] = [0, 1].map(|part| self.changes[joint][part] || host.changes[place][part]);
            let shift = gain * pose::distance(pose::translation(&own), pose::translation(its));
            let growth = pose::distance(pose::scale(&own), pose::scale(its));
            (shift <= BUILD_TOLERANCE * host.size || shifts)
                && (growth <= BUILD_TOLERANCE * pose::length(pose::scale(its)) || grows)
        })
    }
}
