//! A rig without its small joints, for distant actors.
//!
//! The stages are given a shorter list of joints, and skins in which each dropped joint hangs from the nearest ancestor
//! that is left, as it does at rest. They need to know no more of it.

use super::exact::rest_matrix;
use super::layers::Sources;
use super::matrix::product;
use super::palette::REPEAT;
use crate::core::state::memory;
use throng_formats::bank::{Joint, Matrix, NO_PARENT, Run, SkinJoint};

/// Where a joint of the whole rig is among those that are kept.
#[derive(Clone, Copy)]
struct Place {
    /// Itself, or its nearest ancestor that is kept.
    kept: u16,
    /// For a dropped joint: from its space to that ancestor's, at rest.
    offset: Option<Matrix>,
}

#[derive(Default)]
pub(super) struct Pruned {
    /// In depth-first order, like any rig's.
    pub joints: Vec<Joint>,
    /// For each joint of the whole rig.
    places: Vec<Place>,
    is_kept: Vec<bool>,
    /// The skins that have been asked for, each with its run of `skin_joints`.
    skins: Vec<(u32, Run)>,
    skin_joints: Vec<SkinJoint>,
}

memory!(Pruned: joints, places, is_kept, skins, skin_joints);

impl Pruned {
    /// Keeps the roots, the joints that move at least `smallest` of the rig's size, and those that are asked for.
    /// If `smallest` is infinite, only the joints are of use and not the skins.
    pub fn prepare(&mut self, sources: &Sources, smallest: f32, sockets: impl Iterator<Item = u32>) {
        let tables = sources.bank.tables();
        let rig = &tables.rigs[sources.rig as usize];
        let all = rig.joints.of(tables.joints);
        self.is_kept.clear();
        self.is_kept.extend(all.iter().map(|joint| joint.parent == NO_PARENT || joint.extent >= smallest * rig.size));
        sockets.for_each(|joint| self.is_kept[joint as usize] = true);
        for (index, joint) in all.iter().enumerate().rev().filter(|(_, joint)| joint.parent != NO_PARENT) {
            self.is_kept[usize::from(joint.parent)] |= self.is_kept[index];
        }
        self.joints.clear();
        self.places.clear();
        self.skins.clear();
        self.skin_joints.clear();
        for (joint, &is_kept) in all.iter().zip(&self.is_kept) {
            let above = self.places.get(usize::from(joint.parent)).copied();
            self.places.push(match above.filter(|_| !is_kept) {
                Some(above) if smallest.is_infinite() => above,
                Some(above) => {
                    let rest = rest_matrix(sources, joint.slot.into());
                    Place { offset: Some(above.offset.map_or(rest, |offset| product(&offset, &rest))), ..above }
                }
                None => {
                    self.joints.push(Joint { parent: above.map_or(NO_PARENT, |above| above.kept), ..*joint });
                    Place { kept: self.joints.len() as u16 - 1, offset: None }
                }
            });
        }
    }

    /// A kept joint's index among those that are kept.
    #[inline]
    pub fn joint(&self, joint: u32) -> u32 {
        self.places[joint as usize].kept.into()
    }

    /// A skin's palette in terms of the joints that are kept.
    pub fn skin(&mut self, skin: u32, whole: &[SkinJoint]) -> &[SkinJoint] {
        let known = self.skins.iter().find(|&&(known, _)| known == skin).map(|&(_, run)| run);
        let run = known.unwrap_or_else(|| {
            let hang = |&SkinJoint { inverse_bind, joint }: &SkinJoint| {
                let Place { kept, offset } = self.places[joint as usize];
                SkinJoint {
                    inverse_bind: offset.map_or(inverse_bind, |offset| product(&offset, &inverse_bind)),
                    joint: kept.into(),
                }
            };
            let run = Run::append(&mut self.skin_joints, whole.iter().map(hang));
            // Where the bind pose is the rest pose, a dropped joint's matrix is its ancestor's.
            let mut last = self.skin_joints[run.start as usize];
            for entry in &mut self.skin_joints[run.start as usize + 1..] {
                let scale = last.inverse_bind.iter().fold(0.0, |scale: f32, number| scale.max(number.abs()));
                let mut pairs = entry.inverse_bind.iter().zip(last.inverse_bind);
                if entry.joint == last.joint && pairs.all(|(a, b)| (a - b).abs() <= 1e-4 * scale) {
                    entry.joint = REPEAT;
                } else {
                    last = *entry;
                }
            }
            self.skins.push((skin, run));
            run
        });
        run.of(&self.skin_joints)
    }
}
