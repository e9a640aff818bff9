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

/// A skin, and its run of [`Pruned::skin_joints`].
type MadeSkin = (u32, Run);

#[derive(Default)]
pub(super) struct Pruned {
    /// In depth-first order, like any rig's.
    joints: Vec<Joint>,
    /// For each joint of the whole rig.
    places: Vec<Place>,
    is_kept: Vec<bool>,
    /// The skins that have been asked for.
    skins: Vec<MadeSkin>,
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

    /// The indices in the whole rig of the joints that are kept.
    pub fn kept(&self) -> impl Iterator<Item = u16> {
        (0..).zip(&self.is_kept).filter_map(|(joint, &is_kept)| is_kept.then_some(joint))
    }

    /// The joints that are kept, and the way to them from the whole rig's skins and joints.
    pub fn parts(&mut self) -> (&[Joint], Skins<'_>) {
        (&self.joints, Skins { places: &self.places, made: Some((&mut self.skins, &mut self.skin_joints)) })
    }
}

/// Puts a rig's skins and joints in terms of those joints that are kept.
pub(super) struct Skins<'a> {
    /// Empty if all are kept.
    places: &'a [Place],
    made: Option<(&'a mut Vec<MadeSkin>, &'a mut Vec<SkinJoint>)>,
}

impl<'a> Skins<'a> {
    /// For a rig that keeps all its joints.
    pub const WHOLE: Self = Self { places: &[], made: None };

    /// From a kept joint's index in the whole rig to its index among those that are kept.
    #[inline(always)]
    pub fn joint_finder(&self) -> impl Fn(u32) -> usize + Copy + use<'a> {
        let places = self.places;
        move |joint| places.get(joint as usize).map_or(joint as usize, |place| place.kept.into())
    }

    /// A skin's palette, given that of the whole rig.
    #[inline]
    pub fn get<'s>(&'s mut self, skin: u32, whole: &'s [SkinJoint]) -> &'s [SkinJoint] {
        let Some((skins, skin_joints)) = &mut self.made else { return whole };
        let known = skins.iter().find(|&&(known, _)| known == skin).map(|&(_, run)| run);
        let run = known.unwrap_or_else(|| {
            let hang = |&SkinJoint { inverse_bind, joint }: &SkinJoint| {
                let Place { kept, offset } = self.places[joint as usize];
                SkinJoint {
                    inverse_bind: offset.map_or(inverse_bind, |offset| product(&offset, &inverse_bind)),
                    joint: kept.into(),
                }
            };
            let run = Run::append(skin_joints, whole.iter().map(hang));
            // Where the bind pose is the rest pose, a dropped joint's matrix is its ancestor's.
            let mut last = skin_joints[run.start as usize];
            for entry in &mut skin_joints[run.start as usize + 1..] {
                let scale = last.inverse_bind.iter().fold(0.0, |scale: f32, number| scale.max(number.abs()));
                let mut pairs = entry.inverse_bind.iter().zip(last.inverse_bind);
                if entry.joint == last.joint && pairs.all(|(a, b)| (a - b).abs() <= 1e-4 * scale) {
                    entry.joint = REPEAT;
                } else {
                    last = *entry;
                }
            }
            skins.push((skin, run));
            run
        });
        run.of(skin_joints)
    }
}
