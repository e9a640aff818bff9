//! A baked rig as a body: its hands, the way that it faces, and where its meshes hang.

use super::vocabulary::{Words, is_in};
use crate::joint_name::{Affixes, Side};
use crate::steps::unpack::{self, affine};
use glam::DVec3;
use throng_formats::bank::{Joint, Matrix, NONE, Rig, Tables};

const HANDS: &str = "hand wrist palm fist";
/// Joints and prop points that are there to hold something.
const SLOTS: &str = "handslot slot weapon wep grip socket prop item hold attach";
const FINGERS: &str = "finger thumb index middle ring pinky little";
const CONTROLS: &str = "ik pole target ctrl control";

/// A place that moves with a joint.
#[derive(Clone, Copy)]
pub struct Spot {
    pub joint: usize,
    /// In the joint's space.
    pub offset: DVec3,
}

pub struct Skeleton<'t> {
    pub tables: &'t Tables<'t>,
    pub rig: &'t Rig,
    pub up: DVec3,
    pub forward: DVec3,
    /// Each joint's place at rest.
    rest: Vec<DVec3>,
    /// For each joint, the hand that it is a part of.
    hands: Vec<Option<Side>>,
}

impl<'t> Skeleton<'t> {
    pub fn new(tables: &'t Tables<'t>, rig: u32, is_z_up: bool) -> Self {
        let rig = &tables.rigs[rig as usize];
        let (up, forward) = if is_z_up { (DVec3::Z, DVec3::NEG_Y) } else { (DVec3::Y, DVec3::Z) };
        let rest = unpack::pose(tables, &tables.clips[rig.rest as usize], 0);
        let rest = Vec::from_iter(rest.iter().map(|joint| joint.translation));
        let mut skeleton = Self { tables, rig, up, forward, rest, hands: Vec::new() };

        let names = || skeleton.joints().iter().map(|joint| tables.name(joint.name));
        let (affixes, mut hands) = (Affixes::of(names()), Vec::<Option<Side>>::new());
        for ((joint, name), place) in skeleton.joints().iter().zip(names()).zip(&skeleton.rest) {
            let (words, read) = (Words::of(name), affixes.read(name));
            let is_hand = is_in(HANDS, &read.stem()) || words.has_any(HANDS) || words.has_any("handslot weapon");
            let by_place = if place.dot(up.cross(forward)) > 0.0 { Side::Left } else { Side::Right };
            let own = (is_hand && !words.has_any("back hip hips belt")).then(|| read.side.unwrap_or(by_place));
            hands.push(hands.get(usize::from(joint.parent)).copied().flatten().or(own));
        }
        skeleton.hands = hands;
        skeleton
    }

    pub fn joints(&self) -> &'t [Joint] {
        self.rig.joints.of(self.tables.joints)
    }

    pub fn joint_name(&self, joint: usize) -> &'t str {
        self.tables.name(self.joints()[joint].name)
    }

    /// How far its joints are spread along an axis, at rest.
    pub fn extent(&self, axis: DVec3) -> f64 {
        crate::anatomy::span(self.rest.iter().map(|place| place.dot(axis)))
    }

    /// The hand that holds whatever hangs on a joint. A finger only wears it.
    pub fn holder(&self, joint: usize) -> Option<Side> {
        self.hands[joint].filter(|_| !Words::of(self.joint_name(joint)).has_any(FINGERS))
    }

    /// The best prop point for a hand to hold things at, and its place. An animal's forepaws, which are often called
    /// hands, have none.
    pub fn grip(&self, side: Side) -> Option<(&'t str, Spot)> {
        let points = self.tables.meshes[self.rig.skeleton as usize].points.of(self.tables.points);
        let held = points.iter().filter(|point| point.joint != NONE && self.holder(point.joint as usize) == Some(side));
        let named = held.map(|point| (self.tables.name(point.name), point)).filter(|(name, _)| name.trim() == *name);
        let (name, point) = named.min_by_key(|&(name, point)| {
            let words = Words::of(name);
            (words.has_any(CONTROLS), !words.has_any(SLOTS), !words.has_any("hand"), point.joint, name)
        })?;
        let is_upright = self.extent(self.up) >= self.extent(self.forward);
        is_upright.then(|| (name, spot(point.joint, &point.offset, [0.0; 3])))
    }

    /// Each vertex of a mesh, on the joint that moves it most. Empty if no joint moves the mesh.
    pub fn spots(&self, mesh: u32) -> Vec<Spot> {
        let t = self.tables;
        let (record, vertices) = (&t.meshes[mesh as usize], t.geometry[mesh as usize].vertices.of(t.vertices).iter());
        if let Some(skin) = t.skins.get(record.skin as usize) {
            let spots = vertices.filter_map(|vertex| {
                let strongest = (0..4).max_by(|&a, &b| vertex.weights[a].total_cmp(&vertex.weights[b]))?;
                let entry = skin.joints.of(t.skin_joints).get(usize::from(vertex.joints[strongest]))?;
                Some(spot(entry.joint, &entry.inverse_bind, vertex.position))
            });
            return spots.collect();
        }
        let Some(mount) = t.points.get(record.mount as usize).filter(|mount| mount.joint != NONE) else {
            return Vec::new();
        };
        vertices.map(|vertex| spot(mount.joint, &mount.offset, vertex.position)).collect()
    }

    /// The joints that are no mere controls, as far as the meshes and the names tell.
    pub fn body_joints(&self) -> Vec<usize> {
        let envelopes = self.rig.joints.of(self.tables.envelopes);
        let loaded = Vec::from_iter((0..envelopes.len()).filter(|&joint| envelopes[joint].radius > 0.0));
        let named = (0..self.rest.len()).filter(|&joint| !Words::of(self.joint_name(joint)).has_any(CONTROLS));
        if loaded.is_empty() { named.collect() } else { loaded }
    }
}

fn spot(joint: u32, matrix: &Matrix, position: [f32; 3]) -> Spot {
    Spot {
        joint: joint as usize,
        offset: affine(matrix.map(f64::from)).transform_point3(position.map(f64::from).into()),
    }
}
