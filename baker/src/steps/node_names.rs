//! Indexes a scene's nodes by name, in each of the ways that exporters spell a name.

use crate::anatomy::skeleton_nodes;
use crate::joint_name::{Affixes, JointName, Side};
use std::collections::{HashMap, HashSet};
use throng_formats::source::scene::Scene;

#[derive(Clone, Copy)]
pub enum Spelling {
    /// As it is written.
    Exact,
    /// Without a namespace, a prefix, capitals or punctuation: `mixamorig1:LeftHand` is `hand.L`.
    Plain,
    /// The same without one number at the end, as in `Hips_01` or `Hips.001`.
    Unnumbered,
}

/// A node's side, and the rest of its name in one spelling.
pub type Key = (Option<Side>, String);

/// The names of a scene's nodes.
pub struct NodeNames {
    /// For each node.
    pub parsed: Vec<JointName>,
    /// For each spelling, the node of each name. A joint comes before any other node, and a name that fits two is left out.
    pub nodes: [HashMap<Key, usize>; 3],
}

impl NodeNames {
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
