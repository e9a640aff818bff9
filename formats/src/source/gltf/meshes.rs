//! Reads a mesh for each node that shows one, with its primitives and instances joined.

use super::document::Attributes;
use super::nodes::unit;
use super::{Accessors, Document, Fault, Materials, Read, Shown, element, fault, morphs, name_or_index, primitive};
use crate::source::SourceError;
use crate::source::scene::{Binding, LevelGroup, LowerMesh, Mesh, Part, Scene, StillPose};
use glam::{DAffine3, DQuat, DVec3};

/// What a vertex, a prop point or a part takes in memory, counted in the numbers that a file may unpack to.
pub const VERTEX_COST: u64 = 4;
const POINT_COST: u64 = 16;
const PART_COST: u64 = 16;

pub struct Reader<'a, 'b, 'c> {
    pub document: &'b Document,
    /// The place among the scene's skins of each of the file's.
    pub skins: &'a [Option<usize>],
    pub accessors: &'a mut Accessors<'b>,
    pub materials: &'a mut Materials<'b, 'c>,
}

impl Reader<'_, '_, '_> {
    /// Gives the node of each mesh.
    pub fn read_shown(mut self, shown: &Shown, scene: &mut Scene, notes: &mut Vec<Fault>) -> Read<Vec<usize>> {
        let mut points = scene.prop_points();
        points.retain(|point| point.node.is_none_or(|node| shown.in_scene[node]));
        let mut nodes = Vec::new();
        for index in (0..self.document.nodes.len()).filter(|&index| shown.drawn[index]) {
            let Some(mesh) = self.mesh(index, scene, notes)? else { continue };
            self.accessors.spend(POINT_COST * points.len() as u64, &format!("nodes[{index}]"))?;
            scene.meshes.push(Mesh { points: points.clone(), ..mesh });
            nodes.push(index);
        }
        if scene.meshes.is_empty() && self.document.nodes.iter().any(|node| node.mesh.is_some()) {
            notes.push(fault(
                "nodes",
                "no mesh is baked, since all are hidden or outside the scene that the file shows",
            ));
        }
        scene.tell_meshes_apart(|place| nodes[place]);
        Ok(nodes)
    }

    /// Gives the meshes the levels of detail of `MSFT_lod`. `nodes` has the node of each.
    pub fn read_levels(mut self, nodes: &[usize], scene: &mut Scene, in_file: impl Fn(Fault) -> SourceError) {
        let lists = self.document.nodes.iter().map(|node| &node.extensions.lod.ids).zip(0..);
        let groups =
            lists.filter(|(ids, _)| !ids.is_empty()).map(|(ids, finest)| LevelGroup { finest, lower: ids.clone() });
        scene.add_levels(&Vec::from_iter(groups), nodes, |scene, node, top| {
            self.accessors.spend(PART_COST, &format!("nodes[{node}]")).map_err(&in_file)?;
            // A file may hide a whole level for programs that lack the extension.
            if node != top && self.document.nodes[node].extensions.visibility.visible == Some(false) {
                return Ok(None);
            }
            Ok(self.mesh(node, scene, &mut Vec::new()).map_err(&in_file)?.map(|mesh| match mesh.binding {
                Binding::Skinned { skin, .. } => LowerMesh { mesh, skin: Some(scene.skins[skin].clone()) },
                Binding::Rigid { .. } => LowerMesh { mesh, skin: None },
            }))
        });
    }

    /// The mesh of a node, if it has one, without prop points.
    fn mesh(&mut self, index: usize, scene: &Scene, notes: &mut Vec<Fault>) -> Read<Option<Mesh>> {
        let Self { document, skins, accessors, materials } = self;
        let (node, node_part) = (&document.nodes[index], format!("nodes[{index}]"));
        let Some(number) = node.mesh else { return Ok(None) };
        let source = element(&document.meshes, "meshes", number, &node_part)?;
        let skin = node.skin.map(|skin| element(skins, "skins", skin, &node_part)).transpose()?;
        let weighted = source.primitives.iter().any(|part| part.attributes.contains_key("JOINTS_0"));
        let skin = skin.copied().flatten().filter(|_| weighted);
        let binding = match skin {
            Some(skin) => Binding::Skinned { skin, still: StillPose::Rest },
            None => Binding::Rigid { node: Some(index) },
        };
        let node_name = name_or_index(node.name.as_ref(), index);
        accessors.spend(part_cost(&node_name) * source.primitives.len() as u64, &node_part)?;
        let targets = morphs::targets(node, index, source, accessors)?;
        let morph_weights = Vec::from_iter(targets.iter().map(|target| target.default_weight));
        let mut mesh = Mesh { targets, ..Mesh::new(morphs::mesh_name(node, index, source), binding) };
        for (place, primitive) in source.primitives.iter().enumerate() {
            let part = format!("meshes[{number}].primitives[{place}]");
            let palette = skin.map(|skin| scene.skins[skin].joints.len());
            match primitive::Reader::new(document, accessors, primitive, &morph_weights, &part)? {
                Some(reader) => {
                    reader.append_to(&mut mesh, Part::new(&node_name, place, None), materials, palette, notes)?
                }
                None => notes.push(fault(part, "it has no triangles, and is skipped")),
            }
        }
        if skin.is_none() {
            repeat_for_instances(&mut mesh, &node.extensions.instancing.attributes, accessors, &node_part)?;
        }
        Ok(Some(mesh))
    }
}

fn part_cost(node: &str) -> u64 {
    PART_COST + node.len() as u64 / 8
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
    let parts: u64 = mesh.parts.iter().map(|part| part_cost(&part.node)).sum();
    let cost = parts + VERTEX_COST * (mesh.vertices.len() + mesh.triangles.len() + deltas) as u64;
    accessors.spend(cost.saturating_mul(count as u64), part)?;
    let empty = Mesh::new(std::mem::take(&mut mesh.name), mesh.binding);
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
