//! Finds which node of one file is which joint of another, by their names.

use super::anatomy::skeleton_nodes;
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
