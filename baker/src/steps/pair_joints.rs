//! Finds which node of one file is which joint of another, by their names or else by the joints around them.

use super::anatomy::skeleton_nodes;
use super::bind::Skeleton;
use crate::joint_name::{Affixes, JointName, Side};
use std::collections::{HashMap, HashSet};
use throng_formats::source::scene::Scene;

/// The ways of reading the names of the two files, from the strictest.
const WAYS: [[Spelling; 2]; 5] = [
    [Spelling::Exact, Spelling::Exact],
    [Spelling::Plain, Spelling::Plain],
    [Spelling::Plain, Spelling::Unnumbered],
    [Spelling::Unnumbered, Spelling::Plain],
    [Spelling::Unnumbered, Spelling::Unnumbered],
];

/// Axes that differ by no more than this share of their length are the same.
const SAME_AXES: f64 = 0.01;

#[derive(Clone, Copy)]
enum Spelling {
    /// As it is written.
    Exact,
    /// Without a namespace, a prefix, capitals or punctuation: `mixamorig1:LeftHand` is `hand.L`.
    Plain,
    /// The same without one number at the end, as in `Hips_01` or `Hips.001`.
    Unnumbered,
}

type Key = (Option<Side>, String);

/// The names of a scene's nodes.
pub struct Names {
    /// For each node.
    pub parsed: Vec<JointName>,
    /// For each spelling, the node of each name. A joint comes before any other node, and a name that fits two is left out.
    nodes: [HashMap<Key, usize>; 3],
}

impl Names {
    pub fn of(scene: &Scene) -> Self {
        let affixes = Affixes::of(skeleton_nodes(scene).into_iter().map(|node| &*scene.nodes[node].name));
        let parsed = Vec::from_iter(scene.nodes.iter().map(|node| affixes.read(&node.name)));
        let joints: HashSet<usize> = scene.joints.iter().copied().collect();
        let index = |spelling: Spelling| {
            let mut owners = HashMap::<Key, Vec<usize>>::new();
            // A node that has only a number for a name cannot be recognised.
            for (index, node) in scene.nodes.iter().enumerate().filter(|(_, node)| !node.name.starts_with('#')) {
                let name = &parsed[index];
                let key = match spelling {
                    Spelling::Exact => (None, node.name.clone()),
                    Spelling::Plain => (name.side, name.part()),
                    Spelling::Unnumbered => (name.side, name.readings().take(2).last().unwrap_or_default()),
                };
                owners.entry(key).or_default().push(index);
            }
            let only = |(key, mut nodes): (Key, Vec<usize>)| {
                if nodes.iter().any(|node| joints.contains(node)) {
                    nodes.retain(|node| joints.contains(node));
                }
                (nodes.len() == 1).then(|| (key, nodes[0]))
            };
            owners.into_iter().filter_map(only).collect()
        };
        Self { nodes: [Spelling::Exact, Spelling::Plain, Spelling::Unnumbered].map(index), parsed }
    }
}

/// For each of the host's nodes that the guest has too, the guest's node.
///
/// An exporter spells a whole file in one way, so the way that pairs most of `joints`, which are the host's, goes first.
/// Otherwise `spine.001` could be taken for the second joint of a spine in a file that has `.001` after every name.
pub fn pair(guest: &Names, host: &Names, joints: &[usize]) -> HashMap<usize, usize> {
    let matches = |[own, its]: [Spelling; 2]| {
        let like = |(key, &node): (&Key, &usize)| Some((node, *guest.nodes[own as usize].get(key)?));
        host.nodes[its as usize].iter().filter_map(like).collect::<HashMap<usize, usize>>()
    };
    let mut ways = WAYS.map(matches);
    let count = |way: &HashMap<usize, usize>| joints.iter().filter(|joint| way.contains_key(joint)).count();
    let best = (0..ways.len()).rev().max_by_key(|&way| count(&ways[way])).unwrap_or(0);
    let mut pairs = std::mem::take(&mut ways[best]);
    // A few names may have been numbered to keep them apart from a mesh's. Two different numbers mean two joints.
    for way in &ways[1..4] {
        let taken: HashSet<usize> = pairs.values().copied().collect();
        for (&node, &like) in way.iter().filter(|(_, like)| !taken.contains(like)) {
            pairs.entry(node).or_insert(like);
        }
    }
    pairs
}

/// Adds to `pairs` the joints of the middle that differ only in name, such as `Pelvis` and `Hips`: those that have the
/// same pairs above and below them. Unpaired, such a joint would stay at rest while the body moved on.
pub fn pair_renamed(guest: &Skeleton, host: &Skeleton, pairs: &mut HashMap<usize, usize>) {
    let named = host.scene.joints.iter().filter(|joint| pairs.contains_key(joint)).count();
    // A man and a dog may share a `Head`, which says nothing of what it hangs from.
    if named == host.scene.joints.len() || 2 * named <= host.scene.joints.len().min(guest.bone_count()) {
        return;
    }
    let mut tried = HashSet::new();
    // From the tips inwards, so that a run of renamed joints is paired one by one.
    for child in host.scene.depth_first().into_iter().rev().filter(|&node| host.is_bone[node]) {
        let Some(&like) = pairs.get(&child) else { continue };
        let (Some(own), Some(its)) = (guest.bone_above(like), host.bone_above(child)) else { continue };
        if pairs.contains_key(&its) || !tried.insert([own, its]) {
            continue;
        }
        let agrees = |(&other, &like): (&usize, &usize)| {
            like != own
                && host.is_below(other, its) == guest.is_below(like, own)
                && host.is_below(its, other) == guest.is_below(own, like)
        };
        if can_be_one_joint(guest, host, [own, its]) && pairs.iter().all(agrees) {
            pairs.insert(its, own);
        }
    }
}

fn can_be_one_joint(guest: &Skeleton, host: &Skeleton, [own, its]: [usize; 2]) -> bool {
    let is_a_root = |rig: &Skeleton, node: usize| rig.anatomy.hips.is_some_and(|hips| rig.is_below(hips, node));
    match (is_a_root(guest, own), is_a_root(host, its)) {
        // A limb under another name is a sign of another skeleton.
        (false, false) => !guest.has_side(own) && !host.has_side(its),
        // The node may be an exporter's armature with axes of its own. The hips take over the movement of such a one.
        (true, true) => {
            let [own_axes, its_axes] = [guest.rest[own].matrix3, host.rest[its].matrix3];
            guest.is_keyed[own] && own_axes.abs_diff_eq(its_axes, SAME_AXES * its_axes.x_axis.length())
        }
        _ => false,
    }
}
