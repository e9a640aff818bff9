//! Finds which node of one file is which joint of another, by their names or else by the joints around them.

use super::node_names::{Key, NodeNames, Spelling};
use super::skeleton::Skeleton;
use std::collections::{HashMap, HashSet};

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

/// For each of the host's nodes that the guest has too, the guest's node.
///
/// An exporter spells a whole file in one way, so the way that pairs most of `joints`, which are the host's, goes first.
/// Otherwise `spine.001` could be taken for the second joint of a spine in a file that has `.001` after every name.
pub fn pair(guest: &NodeNames, host: &NodeNames, joints: &[usize]) -> HashMap<usize, usize> {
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
                && host.scene.is_below(other, its) == guest.scene.is_below(like, own)
                && host.scene.is_below(its, other) == guest.scene.is_below(own, like)
        };
        if can_be_one_joint(guest, host, [own, its]) && pairs.iter().all(agrees) {
            pairs.insert(its, own);
        }
    }
}

fn can_be_one_joint(guest: &Skeleton, host: &Skeleton, [own, its]: [usize; 2]) -> bool {
    let is_a_root = |rig: &Skeleton, node: usize| rig.anatomy.hips.is_some_and(|hips| rig.scene.is_below(hips, node));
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
