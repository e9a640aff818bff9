//! Swaps left and right in a take.
//!
//! Each joint goes where its twin's reflection is. How the two joints' axes differ is read from a symmetrical pose, so
//! they need not be reflections of each other.

use super::build_rig::{inverse, spread};
use super::convert_space::{convert_root_motion, seen_through, squared};
use super::follow::{Following, Pair, axes_between};
use super::joint_axes::quarter_turns;
use super::rekey::turn_between;
use crate::joint_name::{JointName, Side};
use glam::{DAffine3, DMat3, DQuat, DVec3};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use throng_formats::source::scene::{Curve, Scene, Take, Transform};

/// How far a joint may lie from its twin's reflection, as a share of the rig's size.
const ASYMMETRY: f64 = 0.06;
/// How far a joint's bones may differ from its twin's, as a share of their length.
const UNLIKE: f64 = 0.15;
/// Reflects a space in its own x.
const FLIP: DAffine3 = DAffine3 { matrix3: DMat3::from_diagonal(DVec3::new(-1.0, 1.0, 1.0)), translation: DVec3::ZERO };

pub struct Mirror<'a> {
    scene: &'a Scene,
    following: Following,
    reflection: DMat3,
}

/// A pose, and the plane that it is most nearly symmetrical in.
struct Symmetry {
    pose: Vec<DAffine3>,
    normal: DVec3,
    middle: DVec3,
    /// The left joint that is furthest from its twin's reflection, and how far.
    worst: (usize, f64),
}

impl<'a> Mirror<'a> {
    /// The error says why the rig cannot be mirrored.
    pub fn new(scene: &'a Scene) -> Result<Self, String> {
        let (twins, pairs) = twins(scene);
        if pairs.is_empty() {
            return Err("its rig has no pair of joints named for left and right, such as `hand.L` and `hand.R`".into());
        }
        let rest = scene.pose(None);
        let size = spread(scene, &rest);
        // A file may rest in mid-stride, but its skin was bound standing still.
        let poses = [bind_pose(scene, &rest), Some(rest)].into_iter().flatten();
        let best = poses.filter_map(|pose| Symmetry::new(pose, &pairs)).min_by(|a, b| a.worst.1.total_cmp(&b.worst.1));
        let Some(Symmetry { pose, normal, middle, worst: (left, distance) }) = best else {
            return Err(
                "its rig has no plane of symmetry, since its left and right joints are in the same places".into()
            );
        };
        let lopsided = || {
            let [left, right] = [left, twins[left].unwrap_or(left)].map(|node| &scene.nodes[node].name);
            format!(
                "its rig has no plane of symmetry, since `{left}` does not rest opposite `{right}`; export it in a \
                 T-pose or an A-pose"
            )
        };
        let striding = distance > ASYMMETRY * size;
        // Limbs swing, but where they join the trunk stays symmetrical.
        let joins_trunk = |&[left, right]: &[usize; 2]| scene.nodes[left].parent == scene.nodes[right].parent;
        let roots: Vec<[usize; 2]> = pairs.iter().copied().filter(joins_trunk).collect();
        let trunk = Symmetry::new(pose.clone(), &roots).filter(|_| striding);
        let (normal, middle) = trunk.map_or((normal, middle), |trunk| (trunk.normal, trunk.middle));
        let own = reflection(normal, middle);
        let axis = squared(normal);
        let placement =
            reflection(axis, if middle.dot(axis).abs() < ASYMMETRY / 2.0 * size { DVec3::ZERO } else { middle });

        // A lone joint on one side, such as a scabbard's, stays on that side and moves as it did.
        let central = |node: usize| 2.0 * (pose[node].translation - middle).dot(normal).abs() <= ASYMMETRY * size;
        let mut holds_a_pair = vec![false; scene.nodes.len()];
        pairs.iter().flat_map(|&[left, _]| scene.ancestors(left)).for_each(|node| holds_a_pair[node] = true);
        let mut lone = vec![false; scene.nodes.len()];
        let mut links = Vec::new();
        for follower in scene.depth_first() {
            lone[follower] = scene.nodes[follower].parent.is_some_and(|parent| lone[parent]);
            match twins[follower].filter(|_| !lone[follower]) {
                Some(twin) if twin == follower && !holds_a_pair[twin] && !central(twin) => lone[follower] = true,
                Some(leader) => {
                    let axes = axes_between(own * pose[leader] * FLIP, pose[follower]);
                    links.push(Pair { follower, leader, axes });
                }
                None => {}
            }
        }
        if striding && !square_axes(scene, &pose, &mut links) {
            return Err(lopsided());
        }
        let following = Following::new(scene, scene, &links, placement * FLIP)
            .map_err(|[node, _]| format!("`{}` and its twin hang from unlike joints", scene.nodes[node].name))?;
        Ok(Self { scene, following, reflection: placement.matrix3 })
    }

    pub fn take(&self, take: &Take) -> Result<Take, String> {
        let flipped = |time| Vec::from_iter(self.scene.locals(Some((take, time))).into_iter().map(flip));
        let mut mirrored = self.following.take(take, |time| self.following.locals(&flipped(time)))?;
        mirrored.tracks.extend(take.tracks.iter().filter(|track| !self.following.reads(track.node)).cloned());
        let lone = take.covered().into_iter().filter(|&node| !self.following.reads(node));
        mirrored.covers.get_or_insert_default().extend(lone);
        convert_root_motion(&mut mirrored, self.reflection, 1.0);
        mirrored.curves = self.curves(take);
        Ok(mirrored)
    }

    /// Each curve under its twin's name, as `smile.L` under `smile.R`, if a take or a morph target of the rig has that.
    fn curves(&self, take: &Take) -> BTreeMap<String, Curve<f64>> {
        let targets = self.scene.meshes.iter().flat_map(|mesh| &mesh.targets).map(|target| &target.name);
        let names = BTreeSet::from_iter(self.scene.takes.iter().flat_map(|take| take.curves.keys()).chain(targets));
        let mut by_part = HashMap::<String, [Vec<&String>; 2]>::new();
        for name in names {
            let read = JointName::new(name);
            if let Some(side) = read.side {
                by_part.entry(read.part()).or_default()[usize::from(side == Side::Right)].push(name);
            }
        }
        let pairs = by_part.values().filter(|sides| sides.iter().all(|names| names.len() == 1));
        let twins: HashMap<_, _> = pairs.flat_map(|[left, right]| [(left[0], right[0]), (right[0], left[0])]).collect();
        let twin = |name| twins.get(name).copied().unwrap_or(name).clone();
        take.curves.iter().map(|(name, curve)| (twin(name), curve.clone())).collect()
    }
}

impl Symmetry {
    fn new(pose: Vec<DAffine3>, pairs: &[[usize; 2]]) -> Option<Self> {
        let places = || pairs.iter().map(|pair| pair.map(|node| pose[node].translation));
        let normal = places().map(|[left, right]| left - right).sum::<DVec3>().try_normalize()?;
        let middle = places().map(|[left, right]| left.midpoint(right)).sum::<DVec3>() / pairs.len() as f64;
        let reflect = reflection(normal, middle);
        let distances = places().map(|[left, right]| left.distance(reflect.transform_point3(right)));
        let worst = pairs.iter().map(|&[left, _]| left).zip(distances).max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Self { pose, normal, middle, worst })
    }
}

/// For a rig that rests in mid-stride: gives each joint the quarter turns that fit its bones to its twin's. Of several
/// that fit, it takes the nearest to what the pose suggests. `false` if none does.
fn square_axes(scene: &Scene, pose: &[DAffine3], links: &mut [Pair]) -> bool {
    let bone = |from: usize, to: usize| pose[from].inverse().transform_point3(pose[to].translation);
    let all = links.to_vec();
    let below = |node: usize| all.iter().filter(move |child| scene.nodes[child.follower].parent == Some(node));
    links.iter_mut().all(|Pair { follower, leader, axes }| {
        let bones = below(*follower).map(|at| [bone(*follower, at.follower), FLIP.matrix3 * bone(*leader, at.leader)]);
        let bones: Vec<[DVec3; 2]> = bones.collect();
        let length: f64 = bones.iter().map(|[own, _]| own.length()).sum();
        let misfit = |turn: DQuat| bones.iter().map(|&[own, its]| (turn * own).distance(its)).sum::<f64>();
        // The trunk is near enough to its own reflection for the pose alone to decide.
        let fitting = quarter_turns().filter(|&turn| follower == leader || misfit(turn) <= UNLIKE * length + 1e-9);
        let apart = |turn: &DQuat| turn_between(*turn, axes.rotation);
        let nearest = fitting.min_by(|a, b| apart(a).total_cmp(&apart(b)));
        nearest.map(|turn| axes.rotation = turn).is_some()
    })
}

fn reflection(normal: DVec3, through: DVec3) -> DAffine3 {
    let [x, y, z] = DVec3::AXES.map(|axis| axis.reflect(normal));
    DAffine3::from_cols(x, y, z, 2.0 * through.dot(normal) * normal)
}

/// The transform between the same two spaces, once each is reflected in its own x.
fn flip(Transform { translation, rotation, scale }: Transform) -> Transform {
    Transform { translation: FLIP.matrix3 * translation, rotation: seen_through(FLIP.matrix3, rotation), scale }
}

/// The pose in which the largest skin was bound, moved so that its topmost joint is at rest.
fn bind_pose(scene: &Scene, rest: &[DAffine3]) -> Option<Vec<DAffine3>> {
    let mut bound = vec![None; rest.len()];
    for entry in &scene.skins.iter().max_by_key(|skin| skin.joints.len())?.joints {
        if let Some(node) = entry.node {
            bound[node] = inverse(entry.inverse_bind);
        }
    }
    let (mut pose, mut placement) = (rest.to_vec(), None);
    for index in scene.depth_first() {
        let node = &scene.nodes[index];
        pose[index] = match bound[index] {
            Some(bound) => *placement.get_or_insert(rest[index] * bound.inverse()) * bound,
            None => node.parent.map_or(DAffine3::IDENTITY, |parent| pose[parent]) * node.rest.matrix(),
        };
    }
    Some(pose)
}

/// Each joint's twin, which is itself on the middle line and `None` below a limb that has no like joint; and the pairs
/// of a left and a right joint. Twins hang from twins.
fn twins(scene: &Scene) -> (Vec<Option<usize>>, Vec<[usize; 2]>) {
    let mut names: Vec<Option<JointName>> = scene.nodes.iter().map(|_| None).collect();
    scene.joints.iter().for_each(|&node| names[node] = Some(JointName::new(&scene.nodes[node].name)));
    let joints = scene.depth_first().into_iter().filter_map(|node| {
        Some((node, names[node].as_ref()?, scene.ancestors(node).find(|&above| names[above].is_some())))
    });
    let joints: Vec<(usize, &JointName, Option<usize>)> = joints.collect();
    let (mut twins, mut pairs) = (vec![None; scene.nodes.len()], Vec::new());
    for &(node, name, parent) in &joints {
        let Some(other_parent) = parent.map_or(Some(None), |parent| twins[parent].map(Some)) else { continue };
        let other_side = name.side.map(|side| if side == Side::Left { Side::Right } else { Side::Left });
        let only = |parent, side, same: &dyn Fn(&JointName) -> bool| {
            let mut found =
                joints.iter().filter(|(_, name, above)| *above == parent && name.side == side && same(name));
            found.next().filter(|_| found.next().is_none()).map(|&(node, ..)| node)
        };
        let tests: [&dyn Fn(&JointName) -> bool; 2] =
            [&|other| other.part() == name.part(), &|other| other.stem() == name.stem()];
        let twin =
            tests.into_iter().find_map(|same| only(parent, name.side, same).and(only(other_parent, other_side, same)));
        twins[node] = twin.or((parent == other_parent).then_some(node));
        pairs.extend(twin.filter(|_| name.side == Some(Side::Left)).map(|right| [node, right]));
    }
    (twins, pairs)
}
