//! Plays one humanoid's takes on another, whatever their proportions, rest poses, joint axes and units.
//!
//! Each bone of the target turns in model space as the source's has turned from rest. For that to look the same, the
//! target's limbs are first pointed the way that the source's rest. Limbs that hang loose in the target, as Rigify's do,
//! are posed as if they hung from the body.

use super::convert_space::{convert_root_motion, squared};
use super::rekey::Rekeyer;
use crate::anatomy::Anatomy;
use crate::humanoid::Humanoid;
use crate::humanoid::bones::{FINGERS, KNUCKLES, SIDES};
use glam::{DAffine3, DMat3, DQuat};
use std::borrow::Cow;
use std::collections::HashMap;
use throng_formats::source::scene::{Scene, Take, Transform};

/// In radians. Between keys no pose is more right than another, so this only keeps wide turns from cutting corners.
const TOLERANCE: f64 = 4e-3;
/// An ankle that is higher than the other by this share of the hips' height is off the ground.
const LIFTED: f64 = 0.02;
/// Each limb bone, and the bone that it points at.
const LIMBS: [(&str, &str); 4] =
    [("UpperArm", "LowerArm"), ("LowerArm", "Hand"), ("UpperLeg", "LowerLeg"), ("LowerLeg", "Foot")];

/// A humanoid at rest.
struct Body<'a> {
    scene: Cow<'a, Scene>,
    bones: &'a Humanoid,
    rest: Vec<DAffine3>,
    /// Its left, up and forward, in model space.
    facing: DMat3,
    /// Of the hips, above the ground or the lowest joint of a leg.
    height: f64,
}

impl<'a> Body<'a> {
    fn new(scene: Cow<'a, Scene>, bones: &'a Humanoid) -> Result<Self, String> {
        let rest = scene.pose(None);
        let place = |bone: &str| rest[bones.node(bone)].translation;
        let up = scene.space.up.direction();
        let legs = SIDES
            .iter()
            .flat_map(|(side, _)| ["UpperLeg", "LowerLeg", "Foot", "Toes"].map(|bone| format!("{side}{bone}")));
        let lowest =
            legs.filter_map(|bone| bones.get(&bone)).map(|node| rest[node].translation.dot(up)).fold(0.0, f64::min);
        let height = place("Hips").dot(up) - lowest;
        let back = place("Head") - place("LeftFoot").midpoint(place("RightFoot"));
        let left = (place("LeftUpperLeg") - place("RightUpperLeg")).reject_from_normalized(up).try_normalize();
        match left {
            Some(left) if height > 0.0 && back.dot(up) > 0.5 * back.length() => {
                let left = squared(left);
                let mut body = Self { scene, bones, facing: DMat3::from_cols(left, up, left.cross(up)), height, rest };
                body.level_feet();
                Ok(body)
            }
            Some(_) => Err(format!("{} does not stand upright at rest; say which of its axes is `up`", scene.file)),
            None => Err(format!("the upper legs of {} are in one place, so it has no left and right", scene.file)),
        }
    }

    /// A file may rest in mid-stride, with a heel in the air. Then the other foot shows what flat is.
    fn level_feet(&mut self) {
        let (scene, [left, up]) = (&*self.scene, [self.facing.x_axis, self.facing.y_axis]);
        let mut feet = ["LeftFoot", "RightFoot"].map(|foot| self.bones.node(foot));
        let height = |foot: usize| self.rest[foot].translation.dot(up);
        feet.sort_by(|&a, &b| height(a).total_cmp(&height(b)));
        let lifted = height(feet[1]) - height(feet[0]) > LIFTED * self.height;
        let along = feet.map(|foot| {
            let toes = scene.joints.iter().find(|&&joint| scene.nodes[joint].parent == Some(foot))?;
            (self.rest[*toes].translation - self.rest[foot].translation).try_normalize()
        });
        let (true, [Some(flat), Some(tilted)]) = (lifted, along) else { return };
        let turn = DMat3::from_quat(DQuat::from_rotation_arc(tilted, flat.reflect(left)));
        for (node, rest) in self.rest.iter_mut().enumerate() {
            if scene.is_within(node, feet[1]) {
                rest.matrix3 = turn * rest.matrix3;
            }
        }
    }

    fn knuckles(&self, finger: &str) -> usize {
        KNUCKLES.iter().filter(|knuckle| self.bones.get(&format!("{finger}{knuckle}")).is_some()).count()
    }
}

/// A bone that both rigs have.
#[derive(Clone, Copy)]
struct Shared {
    source: usize,
    /// Undoes the source's rest, and turns from the target's model space to the source's.
    from_rest: DMat3,
    /// The target's axes when it stands as the source rests.
    matched: DMat3,
}

pub struct Retargeter<'a> {
    source: Body<'a>,
    target: Body<'a>,
    /// From the source's model space to the target's.
    turn: DMat3,
    /// The target's nodes, parents first.
    nodes: Vec<(usize, Option<Shared>)>,
    /// For each of the target's nodes that hangs loose, the parent that its file gives it.
    loose: HashMap<usize, Option<usize>>,
    rekeyer: Rekeyer,
}

impl<'a> Retargeter<'a> {
    pub fn new(source: (&'a Scene, &'a Humanoid), target: (&'a Scene, &'a Humanoid)) -> Result<Self, String> {
        let (as_exported, tied) = (target.0, tie_together(target.0, target.1));
        let (source, target) = (Body::new(Cow::Borrowed(source.0), source.1)?, Body::new(tied, target.1)?);
        let parents = as_exported.nodes.iter().map(|node| node.parent).enumerate();
        let loose = HashMap::from_iter(parents.filter(|&(node, parent)| target.scene.nodes[node].parent != parent));
        let turn = target.facing * source.facing.transpose();
        let matched = match_rest(&source, &target, turn);
        // Motion capture gives a hand a stub or two for fingers, whose movement is mostly noise.
        let fingers = SIDES.iter().flat_map(|(side, _)| FINGERS.map(|finger| format!("{side}{finger}")));
        let stubs: Vec<String> = fingers.filter(|finger| source.knuckles(finger) < target.knuckles(finger)).collect();
        let mut shared = vec![None; target.rest.len()];
        for (bone, node) in target.bones.bones().filter(|(bone, _)| !stubs.iter().any(|stub| bone.starts_with(stub))) {
            shared[node] = source.bones.get(bone).map(|own| Shared {
                source: own,
                from_rest: source.rest[own].matrix3.inverse() * turn.transpose(),
                matched: matched[node],
            });
        }
        let nodes: Vec<_> = target.scene.depth_first().into_iter().map(|node| (node, shared[node])).collect();
        let keyed = nodes.iter().filter(|(node, shared)| shared.is_some() || loose.contains_key(node));
        let rekeyer = Rekeyer::new(as_exported, keyed.map(|&(node, _)| node), TOLERANCE);
        Ok(Self { rekeyer, source, target, turn, nodes, loose })
    }

    /// One of the source's takes, for the target.
    pub fn take(&self, take: &Take) -> Result<Take, String> {
        let covers = Some(self.covers(&take.covered()));
        let mut take = self.rekeyer.take(take, |time| self.locals(&self.source.scene.pose(Some((take, time)))))?;
        convert_root_motion(&mut take, self.turn, self.target.height / self.source.height);
        Ok(Take { covers, ..take })
    }

    /// A bone takes on the movement of its like, and of the joints above that which the target has no bone for.
    fn covers(&self, animated: &[usize]) -> Vec<usize> {
        let bones = || self.nodes.iter().filter_map(|&(node, shared)| Some((node, shared?.source)));
        let is_led = |&(_, own): &(usize, usize)| {
            let above = self.source.scene.ancestors(own).take_while(|&above| bones().all(|(_, other)| other != above));
            above.chain([own]).any(|node| animated.contains(&node))
        };
        let led = Vec::from_iter(bones().filter(is_led).map(|(node, _)| node));
        let is_carried =
            |node| self.loose.contains_key(&node) && self.target.scene.line(node).any(|at| led.contains(&at));
        self.nodes.iter().map(|&(node, _)| node).filter(|&node| led.contains(&node) || is_carried(node)).collect()
    }

    /// The target's shared bones and loose parts relative to their parents, given the source in model space.
    fn locals(&self, source: &[DAffine3]) -> Vec<Transform> {
        let (mut pose, mut locals) = (self.target.rest.clone(), Vec::new());
        for &(index, shared) in &self.nodes {
            let node = &self.target.scene.nodes[index];
            let (above, mut local) = (node.parent.map_or(DAffine3::IDENTITY, |parent| pose[parent]), node.rest);
            if let Some(Shared { source: own, from_rest, matched }) = shared {
                let (undo, turned) = (above.inverse(), rotation(self.turn * source[own].matrix3 * from_rest));
                let unscaled = matched * DMat3::from_diagonal(local.scale.recip());
                local.rotation = rotation(undo.matrix3 * DMat3::from_quat(turned) * unscaled);
                if index == self.target.bones.node("Hips") {
                    let place = self.turn * source[own].translation * (self.target.height / self.source.height);
                    local.translation = undo.transform_point3(place);
                }
            }
            if shared.is_some() || self.loose.contains_key(&index) {
                locals.push((index, local));
            }
            pose[index] = above * local.matrix();
        }
        let as_exported = |(node, local): (usize, Transform)| match self.loose.get(&node) {
            Some(parent) => Transform::from_matrix(&parent.map_or(pose[node], |up| pose[up].inverse() * pose[node])),
            None => local,
        };
        locals.into_iter().map(as_exported).collect()
    }
}

/// The scene's skeleton in its rest pose, with each loose part hung from the body.
fn tie_together<'a>(scene: &'a Scene, bones: &Humanoid) -> Cow<'a, Scene> {
    let mut ties = bones.loose_bones(scene);
    if ties.is_empty() {
        return Cow::Borrowed(scene);
    }
    let others = Anatomy::of(scene, Some(bones.hips_and_feet())).loose_parts(scene).into_iter();
    ties.extend(others.filter(|&(part, _)| bones.bones().all(|(_, node)| node != part)));
    let (file, nodes, joints) = (scene.file.clone(), scene.nodes.clone(), scene.joints.clone());
    let (mut tied, rest) = (Scene { file, space: scene.space, nodes, joints, ..Scene::default() }, scene.pose(None));
    for (part, holder) in ties {
        if !tied.is_within(holder, part) {
            tied.nodes[part].parent = Some(holder);
            tied.nodes[part].rest = Transform::from_matrix(&(rest[holder].inverse() * rest[part]));
        }
    }
    Cow::Owned(tied)
}

fn rotation(axes: DMat3) -> DQuat {
    Transform::from_matrix(&DAffine3::from_mat3(axes)).rotation
}

/// The target's axes in model space, with its limbs pointing as the source's do at rest and its feet still flat.
fn match_rest(source: &Body, target: &Body, turn: DMat3) -> Vec<DMat3> {
    let limbs =
        SIDES.iter().flat_map(|(side, _)| LIMBS.map(|(from, to)| [from, to].map(|bone| format!("{side}{bone}"))));
    let limbs: Vec<[String; 2]> = limbs.collect();
    let along = |body: &Body, limb: &[String; 2]| {
        body.rest[body.bones.node(&limb[1])].translation - body.rest[body.bones.node(&limb[0])].translation
    };
    let mut turns = vec![DQuat::IDENTITY; target.rest.len()];
    let feet = ["LeftFoot", "RightFoot"].map(|foot| target.bones.node(foot));
    for node in target.scene.depth_first().into_iter().filter(|node| !feet.contains(node)) {
        turns[node] = target.scene.nodes[node].parent.map_or(DQuat::IDENTITY, |parent| turns[parent]);
        if let Some(limb) = limbs.iter().find(|limb| target.bones.node(&limb[0]) == node)
            && let Some(from) = (turns[node] * along(target, limb)).try_normalize()
            && let Some(to) = (turn * along(source, limb)).try_normalize()
        {
            turns[node] = DQuat::from_rotation_arc(from, to) * turns[node];
        }
    }
    turns.into_iter().zip(&target.rest).map(|(turn, rest)| DMat3::from_quat(turn) * rest.matrix3).collect()
}
