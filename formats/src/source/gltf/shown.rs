//! Which nodes the file shows. It may also hold other scenes, hidden nodes and lower levels of detail.

use super::{Document, Read, element};
use crate::source::scene::Scene;

pub struct Shown {
    /// For each node, whether it is in the file's scene, or in a skeleton that a mesh there follows.
    pub in_scene: Vec<bool>,
    /// For each node, whether its mesh is drawn.
    pub drawn: Vec<bool>,
}

impl Shown {
    /// `scene` has the file's nodes.
    pub fn find(document: &Document, scene: &Scene) -> Read<Self> {
        let count = scene.nodes.len();
        let listed = match document.scene {
            Some(index) if !document.scenes.is_empty() => Some(element(&document.scenes, "scenes", index, "scene")?),
            _ => document.scenes.first(),
        };
        // A file without a scene is a library, all of which is wanted.
        let roots = listed.map_or(&[][..], |listed| &listed.nodes);
        let mut in_scene = vec![roots.is_empty(); count];
        mark(&mut in_scene, roots, "its scene")?;
        scene.mark_descendants(&mut in_scene);

        let mut hidden =
            Vec::from_iter(document.nodes.iter().map(|node| node.extensions.visibility.visible == Some(false)));
        for (index, node) in document.nodes.iter().enumerate() {
            mark(&mut hidden, &node.extensions.lod.ids, &format!("nodes[{index}]"))?;
        }
        scene.mark_descendants(&mut hidden);
        let drawn = Vec::from_iter((0..count).map(|node| in_scene[node] && !hidden[node]));

        // Some exporters list a skinned mesh in the scene, and not its skeleton.
        let mut is_used = vec![false; document.skins.len()];
        for (node, _) in document.nodes.iter().zip(&in_scene).filter(|(_, in_scene)| **in_scene) {
            node.skin.and_then(|skin| is_used.get_mut(skin)).into_iter().for_each(|is_used| *is_used = true);
        }
        for (skin, _) in document.skins.iter().zip(is_used).filter(|(_, is_used)| *is_used) {
            for joint in skin.joints.iter().map(|joint| joint.value()).filter(|&joint| joint < count) {
                for node in std::iter::once(joint).chain(scene.ancestors(joint)) {
                    if std::mem::replace(&mut in_scene[node], true) {
                        break;
                    }
                }
            }
        }
        scene.mark_descendants(&mut in_scene);
        Ok(Self { in_scene, drawn })
    }
}

fn mark(flags: &mut [bool], nodes: &[usize], part: &str) -> Read<()> {
    for &node in nodes {
        element(flags, "nodes", node, part)?;
        flags[node] = true;
    }
    Ok(())
}
