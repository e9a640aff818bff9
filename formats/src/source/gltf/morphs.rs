//! Names a mesh's morph targets, and pairs them with the curves of their weights.

use super::document::{Mesh, Node};
use super::{Accessors, Document, Read, name_or_index};
use crate::source::scene::{Control, Curve, MorphTarget, Scene, make_unique};
use std::collections::BTreeMap;

/// What a morph target takes in memory, counted in the numbers that a file may unpack to.
const TARGET_COST: u64 = 32;

/// The curves of morph weights: by node, then by the target's place in the node's mesh, then by take.
pub type Weights = BTreeMap<usize, BTreeMap<usize, BTreeMap<usize, Curve<f64>>>>;

impl Mesh {
    /// How many morph targets it has. Its primitives should all have as many.
    pub fn target_count(&self) -> usize {
        self.primitives.iter().filter_map(|primitive| primitive.targets.as_ref()).map(Vec::len).max().unwrap_or(0)
    }

    /// The names in `extras.targetNames`, which some exporters put on the first primitive.
    fn target_names(&self) -> &[gltf::json::Value] {
        let places = [&self.extras].into_iter().chain(self.primitives.first().map(|first| &first.extras));
        places.filter_map(|extras| extras.get("targetNames")?.as_array()).next().map_or(&[], Vec::as_slice)
    }
}

/// What the mesh of `nodes[index]` is called.
pub fn mesh_name(node: &Node, index: usize, mesh: &Mesh) -> String {
    name_or_index(node.name.as_ref().filter(|name| !name.is_empty()).or(mesh.name.as_ref()), index)
}

/// The targets of the mesh of `nodes[index]`, without their deltas. One with no name is `MESH#PLACE`.
pub fn targets(node: &Node, index: usize, mesh: &Mesh, accessors: &mut Accessors) -> Read<Vec<MorphTarget>> {
    let (owner, written, part) = (mesh_name(node, index, mesh), mesh.target_names(), format!("nodes[{index}]"));
    let mut names = Vec::new();
    for place in 0..mesh.target_count() {
        let name = written.get(place).and_then(|name| name.as_str()).filter(|name| !name.is_empty());
        let name = name.map_or_else(|| format!("{owner}#{place}"), String::from);
        accessors.spend(TARGET_COST + (name.len() + owner.len()) as u64, &part)?;
        names.push(name);
    }
    make_unique(&mut names, |place| place);
    let weights = node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
    let target = |(place, name)| MorphTarget {
        name,
        default_weight: weights.get(place).copied().unwrap_or(0.0),
        deltas: Vec::new(),
    };
    Ok(names.into_iter().enumerate().map(target).collect())
}

/// A control for each target of each mesh that is drawn or animated. `nodes` has the node of each of the scene's meshes.
pub fn controls(
    document: &Document,
    nodes: &[usize],
    mut weights: Weights,
    accessors: &mut Accessors,
    scene: &Scene,
) -> Read<Vec<Control>> {
    let mut controls = Vec::new();
    for (index, node) in document.nodes.iter().enumerate() {
        let Some(source) = node.mesh.and_then(|mesh| document.meshes.get(mesh)) else { continue };
        let (mesh, mut curves) = (nodes.binary_search(&index).ok(), weights.remove(&index).unwrap_or_default());
        if mesh.is_none() && curves.is_empty() {
            continue;
        }
        let owner = mesh.map_or_else(|| mesh_name(node, index, source), |mesh| scene.meshes[mesh].name.clone());
        for (place, target) in targets(node, index, source, accessors)?.into_iter().enumerate() {
            let curves = curves.remove(&place).unwrap_or_default();
            accessors.spend((curves.len() * target.name.len()) as u64, &format!("nodes[{index}]"))?;
            controls.push(Control {
                name: target.name,
                owner: owner.clone(),
                node: index,
                target: mesh.map(|mesh| (mesh, place)),
                default: target.default_weight,
                curves,
            });
        }
    }
    Ok(controls)
}
