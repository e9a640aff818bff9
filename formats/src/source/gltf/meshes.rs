//! Reads a mesh for each node that shows one, with its primitives and instances joined.

use super::document::Attributes;
use super::nodes::unit;
use super::primitive::Reader;
use super::{Accessors, Document, Fault, Read, Shown, element, fault, morphs};
use crate::source::scene::{Binding, Mesh, Part, Scene, StillPose};
use glam::{DAffine3, DQuat, DVec3};

/// What a vertex or a prop point takes in memory, counted in the numbers that a file may unpack to.
pub const VERTEX_COST: u64 = 4;
const POINT_COST: u64 = 16;

/// `skins` has the place among the scene's skins of each of the file's. Gives the node of each mesh.
pub fn read_meshes(
    document: &Document,
    shown: &Shown,
    skins: &[Option<usize>],
    accessors: &mut Accessors,
    scene: &mut Scene,
    notes: &mut Vec<Fault>,
) -> Read<Vec<usize>> {
    let mut points = scene.prop_points();
    points.retain(|point| point.node.is_none_or(|node| shown.in_scene[node]));
    let mut nodes = Vec::new();
    for (index, node) in document.nodes.iter().enumerate().filter(|&(index, _)| shown.drawn[index]) {
        let Some(number) = node.mesh else { continue };
        let node_part = format!("nodes[{index}]");
        let source = element(&document.meshes, "meshes", number, &node_part)?;
        let skin = node.skin.map(|skin| element(skins, "skins", skin, &node_part)).transpose()?;
        let weighted = source.primitives.iter().any(|part| part.attributes.contains_key("JOINTS_0"));
        let skin = skin.copied().flatten().filter(|_| weighted);
        let binding = match skin {
            Some(skin) => Binding::Skinned { skin, still: StillPose::Rest },
            None => Binding::Rigid { node: Some(index) },
        };
        accessors.spend(POINT_COST * (points.len() + source.primitives.len()) as u64, &node_part)?;
        let targets = morphs::targets(node, index, source, accessors)?;
        let morph_weights = Vec::from_iter(targets.iter().map(|target| target.default_weight));
        let name = morphs::mesh_name(node, index, source);
        let mut mesh = Mesh { points: points.clone(), targets, ..Mesh::new(name, binding) };
        for (place, primitive) in source.primitives.iter().enumerate() {
            let part = format!("meshes[{number}].primitives[{place}]");
            match Reader::new(document, accessors, primitive, &morph_weights, &part)? {
                Some(reader) => reader.append_to(
                    &mut mesh,
                    Part::new(&scene.nodes[index].name, place, None),
                    skin.map(|skin| scene.skins[skin].joints.len()),
                    notes,
                )?,
                None => notes.push(fault(part, "it has no triangles, and is skipped")),
            }
        }
        if skin.is_none() {
            repeat_for_instances(&mut mesh, &node.extensions.instancing.attributes, accessors, &node_part)?;
        }
        scene.meshes.push(mesh);
        nodes.push(index);
    }
    if scene.meshes.is_empty() && document.nodes.iter().any(|node| node.mesh.is_some()) {
        notes.push(fault("nodes", "no mesh is baked, since all are hidden or outside the scene that the file shows"));
    }
    scene.tell_meshes_apart(|place| nodes[place]);
    Ok(nodes)
}

/// Makes the mesh a copy of itself at each transform of `EXT_mesh_gpu_instancing`, if the node has any.
fn repeat_for_instances(mesh: &mut Mesh, attributes: &Attributes, accessors: &mut Accessors, part: &str) -> Read<()> {
    let mut vectors = |name| attributes.get(name).map_or(Ok(Vec::new()), |&index| accessors.read::<3>(index, part));
    let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
    let rotations = attributes.get("ROTATION").map_or(Ok(Vec::new()), |&index| accessors.read::<4>(index, part))?;
    let count = translations.len().max(scales.len()).max(rotations.len());
    if count == 0 {
        return Ok(());
    }
    let deltas: usize = mesh.targets.iter().map(|target| 1 + target.name.len() + target.deltas.len()).sum();
    let cost = VERTEX_COST * (mesh.vertices.len() + mesh.triangles.len() + deltas) as u64;
    accessors.spend(cost.saturating_mul(count as u64), part)?;
    let empty =
        Mesh { points: std::mem::take(&mut mesh.points), ..Mesh::new(std::mem::take(&mut mesh.name), mesh.binding) };
    let original = std::mem::replace(mesh, empty);
    for at in 0..count {
        let mut copy = original.clone();
        copy.transform(DAffine3::from_scale_rotation_translation(
            scales.get(at).map_or(DVec3::ONE, |&scale| scale.into()),
            rotations.get(at).and_then(|&rotation| unit(DQuat::from_array(rotation))).unwrap_or_default(),
            translations.get(at).map_or(DVec3::ZERO, |&translation| translation.into()),
        ));
        mesh.join(copy);
    }
    Ok(())
}
