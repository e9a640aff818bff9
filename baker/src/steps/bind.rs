//! Binds one file's takes and meshes to another's rig, by the names of their joints.

use super::build_rig::spread;
use super::follow::{Following, Pair, axes_between};
use super::rekey::turn_between;
use glam::{DAffine3, DMat3, DQuat, DVec3};
use std::collections::{HashMap, HashSet};
use throng_formats::source::scene::{Binding, Mesh, Scene, Skin, SkinJoint, Take, Transform};

/// Bones that differ by no more than this share of their length, taken together, are the same bones.
const SAME_BONES: f64 = 0.02;
/// Bones that differ by more than this share belong to another kind of body.
const LIKE_BONES: f64 = 0.25;

/// A scene, with what binding asks of it again and again.
pub struct Skeleton<'a> {
    pub scene: &'a Scene,
    rest: Vec<DAffine3>,
    /// A joint comes before any other node of its name. A node that has only a number for a name is left out.
    named: HashMap<&'a str, usize>,
}

impl<'a> Skeleton<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let nodes = (0..scene.nodes.len()).rev().chain(scene.joints.iter().rev().copied());
        let named = nodes.map(|node| (scene.nodes[node].name.as_str(), node));
        Self { scene, rest: scene.pose(None), named: named.filter(|(name, _)| !name.starts_with('#')).collect() }
    }

    /// The node that has the name of one of `other`'s.
    fn like(&self, other: &Self, node: usize) -> Option<usize> {
        self.named.get(other.scene.nodes[node].name.as_str()).copied()
    }

    /// From a node to one below it, along the upper one's axes and in the model's units.
    fn bone(&self, from: usize, to: usize) -> DVec3 {
        let offset = self.rest[to].translation - self.rest[from].translation;
        Transform::from_matrix(&self.rest[from]).rotation.inverse() * offset
    }
}

/// How a host's nodes follow a guest's.
pub struct Bond {
    following: Following,
    /// How far the two rigs' bones differ, as a share of their length.
    misfit: f64,
    /// The guest's joints whose movement is lost.
    pub strays: Vec<usize>,
}

impl Bond {
    /// The error says why the two cannot be bound.
    pub fn new(guest: &Skeleton, host: &Skeleton) -> Result<Self, String> {
        let joints = host.scene.joints.iter().filter_map(|&joint| Some((guest.like(host, joint)?, joint)));
        let mut nodes: Vec<(usize, usize)> = joints.collect();
        if nodes.is_empty() {
            return Err("they have no joint of the same name".into());
        }
        let (mut axes, misfit) = joint_axes(guest, host, &nodes);
        // A sword that moves in the hand is a node with a mesh, and no joint.
        let moving: HashSet<usize> = guest.scene.takes.iter().flat_map(|take| &take.tracks).map(|at| at.node).collect();
        for mesh in &host.scene.meshes {
            if let Binding::Rigid { node: Some(mount) } = mesh.binding
                && let Some(leader) = guest.like(host, mount).filter(|leader| moving.contains(leader))
                && let Some(parent) = nodes.iter().position(|&(_, node)| host.scene.nodes[mount].parent == Some(node))
                && guest.scene.nodes[leader].parent == Some(nodes[parent].0)
                && nodes.iter().all(|&(_, node)| node != mount)
            {
                nodes.push((leader, mount));
                axes.push(axes[parent]);
            }
        }
        let pairs: Vec<Pair> =
            nodes.iter().zip(axes).map(|(&(leader, follower), axes)| Pair { follower, leader, axes }).collect();
        let following = Following::new(guest.scene, host.scene, &pairs, DAffine3::IDENTITY).map_err(|nodes| {
            let [below, above] = nodes.map(|node| &host.scene.nodes[node].name);
            format!("`{below}` lies below `{above}` in only one of them")
        })?;
        let strays = guest.scene.joints.iter().copied().filter(|&joint| !following.reads(joint)).collect();
        Ok(Self { following, misfit, strays })
    }

    /// The bond, if the two are plainly one skeleton and the guest's takes will pose on the host as they do at home.
    pub fn if_safe(guest: &Skeleton, host: &Skeleton) -> Option<Self> {
        let (own, its) = (&guest.scene.joints, &host.scene.joints);
        let (a, b) = (guest.scene.space, host.scene.space);
        if (a.up, a.handedness, a.metres_per_unit) != (b.up, b.handedness, b.metres_per_unit) {
            return None;
        }
        let shared = its.iter().filter(|&&joint| guest.like(host, joint).is_some()).count();
        // A file of clips alone may leave out joints that never move, or call only the moving ones joints.
        let may_lack = guest.scene.meshes.is_empty() && !host.scene.meshes.is_empty();
        if shared < 2 || if may_lack { 2 * shared <= its.len() } else { shared < its.len() } {
            return None;
        }
        let bond = Self::new(guest, host).ok()?;
        let alike = own.len() == its.len() || guest.scene.skins.is_empty();
        (alike && bond.strays.is_empty() && bond.misfit <= LIKE_BONES && bond.is_exact(guest, host)).then_some(bond)
    }

    /// Shear, which a joint's transform cannot hold, is the one thing that could put a joint elsewhere.
    fn is_exact(&self, guest: &Skeleton, host: &Skeleton) -> bool {
        let tolerance = 2e-5 * spread(host.scene, &host.rest) + 1e-9;
        guest.scene.takes.iter().all(|take| {
            [0.0, 0.23, 0.5, 0.81, 1.0].into_iter().all(|phase| {
                let (own, mut its) = (guest.scene.locals(Some((take, phase * take.duration))), host.scene.locals(None));
                self.following.pairs().zip(self.following.locals(&own)).for_each(|(at, new)| its[at.follower] = new);
                let (own, its) = (guest.scene.model_space(&own), host.scene.model_space(&its));
                self.following
                    .pairs()
                    .all(|at| own[at.leader].translation.distance(its[at.follower].translation) <= tolerance)
            })
        })
    }

    /// One of the guest's takes, for the host.
    pub fn take(&self, guest: &Scene, take: &Take) -> Result<Take, String> {
        self.following.take(take, |time| guest.locals(Some((take, time))))
    }

    /// The guest's skins and meshes, for the host. The meshes still index the guest's list of skins.
    pub fn meshes(&self, guest: &Scene) -> (Vec<Skin>, Vec<Mesh>) {
        let mut anchors = vec![None; guest.nodes.len()];
        for pair in self.following.pairs() {
            anchors[pair.leader] = Some((Some(pair.follower), pair.axes.matrix().inverse()));
        }
        let model = (None, DAffine3::IDENTITY);
        for node in guest.depth_first() {
            let (joint, offset) = guest.nodes[node].parent.and_then(|parent| anchors[parent]).unwrap_or(model);
            anchors[node].get_or_insert((joint, offset * guest.nodes[node].rest.matrix()));
        }
        let anchor = |node: Option<usize>| node.and_then(|node| anchors[node]).unwrap_or(model);
        let entry = |entry: &SkinJoint| {
            let (node, offset) = anchor(entry.node);
            SkinJoint { node, inverse_bind: offset * entry.inverse_bind }
        };
        let skins = guest.skins.iter().map(|skin| Skin { joints: skin.joints.iter().map(entry).collect() });
        let mut meshes = guest.meshes.clone();
        for mesh in &mut meshes {
            for point in &mut mesh.points {
                let (node, offset) = anchor(point.node);
                (point.node, point.offset) = (node, offset * point.offset);
            }
            if let Binding::Rigid { node } = mesh.binding {
                let (node, offset) = anchor(node);
                mesh.binding = Binding::Rigid { node };
                mesh.transform(offset);
            }
        }
        (skins.collect(), meshes)
    }
}

/// For each pair of a guest's and a host's node, the host's axes in the guest's space; and how far the bones differ.
///
/// Exporters turn and scale the axes of all joints alike, which shows in the bones whatever pose the files rest in. A
/// tool that has turned each joint in its own way can be followed only if both files rest in one pose.
fn joint_axes(guest: &Skeleton, host: &Skeleton, nodes: &[(usize, usize)]) -> (Vec<Transform>, f64) {
    let leaders: HashMap<usize, usize> = nodes.iter().map(|&(leader, follower)| (follower, leader)).collect();
    let (mut bones, mut in_model_space) = (Vec::new(), Vec::new());
    // A root's child moves freely, so its rest position says little.
    let above = |node| host.scene.ancestors(node).find(|above| leaders.contains_key(above));
    let deep = nodes.iter().any(|&(_, node)| above(node).and_then(above).and_then(above).is_some());
    for &(own, its) in nodes {
        if let Some(parent) = above(its).filter(|&parent| !deep || above(parent).is_some()) {
            bones.push([guest.bone(leaders[&parent], own), host.bone(parent, its)]);
            let offset = |rig: &Skeleton, from: usize, to: usize| rig.rest[to].translation - rig.rest[from].translation;
            in_model_space.push([offset(guest, leaders[&parent], own), offset(host, parent, its)]);
        }
    }
    let length: f64 = bones.iter().map(|[own, its]| own.length().max(its.length())).sum();
    let misfit = |bones: &[[DVec3; 2]], turn: DQuat| {
        bones.iter().map(|&[own, its]| own.distance(turn * its)).sum::<f64>() / length.max(f64::MIN_POSITIVE)
    };
    let at_rest: Vec<Transform> =
        nodes.iter().map(|&(own, its)| axes_between(guest.rest[own], host.rest[its])).collect();

    let turns: Vec<(DQuat, f64)> = quarter_turns().map(|turn| (turn, misfit(&bones, turn))).collect();
    let least = turns.iter().fold(f64::INFINITY, |least, &(_, misfit)| least.min(misfit));
    let posed_alike = misfit(&in_model_space, DQuat::IDENTITY);
    if least > SAME_BONES && posed_alike <= SAME_BONES && at_rest.iter().all(|axes| axes.matrix().is_finite()) {
        return (at_rest, posed_alike);
    }
    let apart = |turn: DQuat| {
        at_rest.iter().map(|axes| turn_between(axes.rotation, turn)).filter(|at| !at.is_nan()).sum::<f64>()
    };
    let fitting = turns.iter().filter(|(_, misfit)| least > LIKE_BONES || *misfit <= least + SAME_BONES);
    let &(rotation, misfit) = fitting.min_by(|a, b| apart(a.0).total_cmp(&apart(b.0))).unwrap_or(&turns[0]);
    let mut scales: Vec<f64> = at_rest.iter().map(|axes| axes.scale.x.abs()).filter(|at| at.is_normal()).collect();
    scales.sort_by(f64::total_cmp);
    let scale = DVec3::splat(scales.get(scales.len() / 2).copied().unwrap_or(1.0));
    (vec![Transform { translation: DVec3::ZERO, rotation, scale }; nodes.len()], misfit)
}

/// The 24 rotations that turn axes onto axes, starting with none.
pub fn quarter_turns() -> impl Iterator<Item = DQuat> {
    let axes = || DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let pairs = axes().flat_map(move |x| axes().filter(move |y| x.dot(*y) == 0.0).map(move |y| (x, y)));
    pairs.map(|(x, y)| DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))))
}
