//! Which joints a correction moves, and how. Actors whose corrections have one shape are solved together.

use crate::core::axes::Axes;
use crate::core::root_motion::Up;
use crate::pose::kernel::{ExactModel, Sources, into_parts};
use crate::{Bank, Error, Result, Transform};
use throng_formats::bank::{NO_PARENT, NONE};
use ultraviolet::Vec3;

/// The most joints of one correction.
pub(crate) const MAX_PARTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// The upper, middle and end joints. The axis is what the limb bends about at rest.
    Reach,
    /// So many joints of the spine, the head, and the eyes. The axes are the ways that the head and the eyes face.
    LookAt {
        spine: u8,
    },
    /// The hips and two limbs, with their axes and then the heights of their ends at rest. The host answers probes.
    Footing,
    FootingOnGivenGround,
    /// One joint.
    Override {
        in_model_space: bool,
        rotation_only: bool,
    },
    /// The parts, parents first.
    Ragdoll,
    /// One joint. It is no correction of the game's, but is solved as one.
    Aim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Shape {
    pub rig: u32,
    pub kind: Kind,
    count: u8,
    joints: [u16; MAX_PARTS],
    /// The bits of directions, each in the space of its joint; a limb's is in that of its upper joint.
    axes: [[u32; 3]; 3],
}

/// What every humanoid has.
#[derive(Clone, Copy)]
pub(crate) enum Humanoid {
    Gaze,
    Legs,
    LegsOnGivenGround,
    Body,
    BodyWithHandsAndFeet,
}

fn at_rest(bank: &Bank, rig: u32, joint: u32) -> Transform {
    Transform(ExactModel::new(Sources::new(bank.data(), &[], rig), &[], &[]).joint(joint as u16))
}

/// A direction of the model at rest, in a joint's space.
fn seen_from(bank: &Bank, rig: u32, joint: u32, direction: Vec3) -> [u32; 3] {
    let inverse = at_rest(bank, rig, joint).inverse().unwrap_or_default();
    let own = inverse.transform_vector(direction).normalized();
    bytemuck::cast(<[f32; 3]>::from(if own.mag_sq().is_normal() { own } else { Vec3::unit_x() }))
}

/// The way that a rig faces at rest, as its legs tell if it is a humanoid, and otherwise as the bank's space has it.
fn forward(bank: &Bank, rig: u32) -> Vec3 {
    let (t, axes, mut up) = (bank.tables(), Axes::of(bank.tables()), Vec3::zero());
    up[axes.up.axis()] = if axes.is_left_handed { -1.0 } else { 1.0 };
    let place = |name| t.find_joint(rig, name).map(|joint| at_rest(bank, rig, joint).translation());
    let own = place("@LeftUpperLeg").zip(place("@RightUpperLeg")).map(|(left, right)| (left - right).cross(up));
    own.filter(|own| own.mag_sq().is_normal())
        .map_or(axes.forward.map(|part| part as f32).into(), |own| own.normalized())
}

impl Shape {
    /// In the number of a shape: it is an aim's, and the rest of the number is the joint.
    pub const AIM: u32 = 1 << 31;

    /// One of a span's shapes, or an aim's.
    #[inline]
    pub fn numbered(shapes: &[Self], number: u32) -> Self {
        number
            .checked_sub(Self::AIM)
            .map_or_else(|| shapes[number as usize], |joint| Self::new(NONE, Kind::Aim, &[joint]))
    }
    pub fn new(rig: u32, kind: Kind, list: &[u32]) -> Self {
        let joints = std::array::from_fn(|at| list.get(at).map_or(NO_PARENT, |&joint| joint as u16));
        Self { rig, kind, count: list.len() as u8, joints, axes: [[0; 3]; 3] }
    }

    #[inline]
    pub fn joints(&self) -> &[u16] {
        &self.joints[..self.count.into()]
    }

    #[inline]
    pub fn limb_from(&self, first: usize) -> [u16; 3] {
        [self.joints[first], self.joints[first + 1], self.joints[first + 2]]
    }

    #[inline]
    pub fn axis(&self, number: usize) -> [f32; 3] {
        bytemuck::cast(self.axes[number])
    }

    #[inline]
    pub fn is_footing(&self) -> bool {
        matches!(self.kind, Kind::Footing | Kind::FootingOnGivenGround)
    }

    /// The least by which the first joint scales anything at rest, from its parent or in model space.
    pub fn scale_at_rest(&self, bank: &Bank, in_model_space: bool) -> f32 {
        let (t, joint) = (bank.tables(), self.joints[0]);
        let (parent, mut own) = (
            t.rigs[self.rig as usize].joints.of(t.joints)[usize::from(joint)].parent,
            at_rest(bank, self.rig, joint.into()),
        );
        if !in_model_space && parent != NO_PARENT {
            own = at_rest(bank, self.rig, parent.into()).inverse().map_or(Transform([0.0; 12]), |back| back * own);
        }
        into_parts(&own.0)[7..].iter().fold(f32::MAX, |least, scale| least.min(scale.abs()))
    }

    /// Refuses joints unless each hangs from the one before it.
    fn check_descent(bank: &Bank, rig: u32, line: &[u32]) -> Result<()> {
        let t = bank.tables();
        let joints = t.rigs.get(rig as usize).map_or(&[][..], |rig| rig.joints.of(t.joints));
        if line.iter().any(|&joint| joint as usize >= joints.len()) {
            return Err(Error::argument("the rig has no such joint"));
        }
        match line.windows(2).find(|pair| t.ancestors(rig, pair[1]).all(|up| up != pair[0])) {
            None => Ok(()),
            Some(pair) => {
                let [above, below] = [pair[0], pair[1]].map(|joint| t.name(joints[joint as usize].name));
                Err(Error::argument(format_args!(
                    "`{below}` does not hang from `{above}`; name joints from the top down"
                )))
            }
        }
    }

    pub fn limb(bank: &Bank, rig: u32, joints: [u32; 3]) -> Result<Self> {
        Self::check_descent(bank, rig, &joints)?;
        let [upper, middle, end] = joints.map(|joint| at_rest(bank, rig, joint).translation());
        let (first, second) = ((middle - upper).normalized(), (end - middle).normalized());
        // A limb that is straight even at rest bends as a knee if it hangs, and otherwise as an elbow.
        let out = forward(bank, rig) * if first[Up::of(bank.tables()).axis()].abs() > 0.7 { 1.0 } else { -1.0 };
        let axes = [first.cross(second), out.cross(first), first.cross(Vec3::unit_x()), first.cross(Vec3::unit_y())];
        let axis = axes.into_iter().find(|axis| axis.mag_sq() > 1e-6).unwrap_or(Vec3::unit_x());
        Ok(Self {
            axes: [seen_from(bank, rig, joints[0], axis), [0; 3], [0; 3]],
            ..Self::new(rig, Kind::Reach, &joints)
        })
    }

    /// `facing` is in model space at rest.
    pub fn gaze(bank: &Bank, rig: u32, spine: &[u32], head: u32, eyes: &[u32], facing: Vec3) -> Result<Self> {
        if eyes.len() > 2 || spine.len() > MAX_PARTS - 3 || !facing.mag_sq().is_normal() {
            return Err(Error::argument("a look takes at most 13 joints of the spine and 2 eyes, and a way to face"));
        }
        Self::check_descent(bank, rig, &[spine, &[head]].concat())?;
        eyes.iter().try_for_each(|&eye| Self::check_descent(bank, rig, &[head, eye]))?;
        let joints = [spine, &[head], eyes].concat();
        let mut shape = Self::new(rig, Kind::LookAt { spine: spine.len() as u8 }, &joints);
        for (axis, &joint) in shape.axes.iter_mut().zip(&joints[spine.len()..]) {
            *axis = seen_from(bank, rig, joint, facing);
        }
        Ok(shape)
    }

    pub fn legs(bank: &Bank, rig: u32, hips: u32, [left, right]: [[u32; 3]; 2]) -> Result<Self> {
        let axis = |leg: [u32; 3]| {
            Self::check_descent(bank, rig, &[hips, leg[0]]).and(Self::limb(bank, rig, leg)).map(|limb| limb.axes[0])
        };
        let height = |foot| at_rest(bank, rig, foot).translation()[Up::of(bank.tables()).axis()].to_bits();
        let axes = [axis(left)?, axis(right)?, [height(left[2]), height(right[2]), 0]];
        Ok(Self { axes, ..Self::new(rig, Kind::Footing, &[&[hips][..], &left, &right].concat()) })
    }

    /// The first part is the one that all others hang from.
    pub fn body(bank: &Bank, rig: u32, parts: &[u32]) -> Result<Self> {
        let mut parts = parts.to_vec();
        parts.sort_unstable();
        parts.dedup();
        if !(1..=MAX_PARTS).contains(&parts.len()) {
            return Err(Error::argument(format_args!("a ragdoll has from 1 to {MAX_PARTS} parts")));
        }
        parts[1..].iter().try_for_each(|&part| Self::check_descent(bank, rig, &[parts[0], part]))?;
        Ok(Self::new(rig, Kind::Ragdoll, &parts))
    }

    /// One that was stored, if these joints of the rig make such a shape. Only a look keeps its stored axes.
    pub fn remade(bank: &Bank, rig: u32, kind: Kind, joints: &[u32], axes: [[f32; 3]; 3]) -> Option<Self> {
        match (kind, joints) {
            (Kind::Reach, &[upper, middle, end]) => Self::limb(bank, rig, [upper, middle, end]).ok(),
            (Kind::LookAt { spine }, _) => {
                let (spine, rest) = joints.split_at_checked(spine.into())?;
                let shape = Self::gaze(bank, rig, spine, *rest.first()?, &rest[1..], Vec3::unit_x()).ok()?;
                let are_directions = axes[..rest.len()].iter().all(|&axis| (Vec3::from(axis).mag() - 1.0).abs() < 1e-3);
                are_directions.then_some(Self { axes: bytemuck::cast(axes), ..shape })
            }
            (Kind::Footing | Kind::FootingOnGivenGround, &[hips, a, b, c, d, e, f]) => {
                Some(Self { kind, ..Self::legs(bank, rig, hips, [[a, b, c], [d, e, f]]).ok()? })
            }
            (Kind::Override { .. }, [_]) => Some(Self::new(rig, kind, joints)),
            (Kind::Ragdoll, _) => Self::body(bank, rig, joints).ok(),
            _ => None,
        }
    }

    pub fn humanoid(bank: &Bank, rig: u32, part: Humanoid) -> Result<Self> {
        let bone = |name: &str| bank.find_joint(rig, &format!("@{name}"));
        let present = |names: &[&str]| names.iter().filter_map(|name| bone(name).ok()).collect::<Vec<_>>();
        let hips = bone("Hips")?;
        match part {
            Humanoid::Gaze => {
                let (spine, eyes) = (present(&["Spine", "Chest", "UpperChest"]), present(&["LeftEye", "RightEye"]));
                Self::gaze(bank, rig, &spine, bone("Head")?, &eyes, forward(bank, rig))
            }
            Humanoid::Legs | Humanoid::LegsOnGivenGround => {
                let leg = |side| {
                    let [upper, lower, foot] =
                        ["UpperLeg", "LowerLeg", "Foot"].map(|name| bone(&format!("{side}{name}")));
                    Ok([upper?, lower?, foot?])
                };
                let kind = if matches!(part, Humanoid::Legs) { Kind::Footing } else { Kind::FootingOnGivenGround };
                Ok(Self { kind, ..Self::legs(bank, rig, hips, [leg("Left")?, leg("Right")?])? })
            }
            Humanoid::Body | Humanoid::BodyWithHandsAndFeet => {
                let paired = ["UpperArm", "LowerArm", "UpperLeg", "LowerLeg", "Hand", "Foot"];
                let mut parts = vec![hips, bone("Spine")?, bone("Head")?];
                for name in &paired[..if matches!(part, Humanoid::Body) { 4 } else { 6 }] {
                    parts.extend([bone(&format!("Left{name}"))?, bone(&format!("Right{name}"))?]);
                }
                Self::body(bank, rig, &parts)
            }
        }
    }
}
