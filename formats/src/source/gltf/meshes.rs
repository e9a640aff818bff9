//! Reads a mesh for each node that has one, with its primitives joined.

use super::{Accessors, Document, Fault, Read, element, fault, name_or_index};
use crate::source::scene::{Binding, Mesh, Scene, StillPose, Vertex, Weigher, to_srgb};
use glam::DVec3;
use gltf::json::accessor::Type;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;

/// What a vertex or a prop point takes in memory, counted in the numbers that a file may unpack to.
const VERTEX_COST: u64 = 4;
const POINT_COST: u64 = 16;

pub fn read_meshes(
    document: &Document,
    accessors: &mut Accessors,
    scene: &mut Scene,
    notes: &mut Vec<Fault>,
) -> Read<()> {
    let points = scene.prop_points();
    let mut nodes = Vec::new();
    for (index, node) in document.nodes.iter().enumerate() {
        let Some(number) = node.mesh.map(|mesh| mesh.value()) else { continue };
        let node_part = format!("nodes[{index}]");
        let source = element(&document.meshes, "meshes", number, &node_part)?;
        let skin = node.skin.map(|skin| element(&scene.skins, "skins", skin.value(), &node_part)).transpose()?;
        let weighted =
            source.primitives.iter().any(|part| part.attributes.contains_key(&Checked::Valid(Semantic::Joints(0))));
        let palette = skin.filter(|_| weighted).map(|skin| skin.joints.len());
        let binding = match node.skin.filter(|_| weighted) {
            Some(skin) => Binding::Skinned { skin: skin.value(), still: StillPose::Rest },
            None => Binding::Rigid { node: Some(index) },
        };
        accessors.spend(POINT_COST * (points.len() + source.primitives.len()) as u64, &node_part)?;
        let name = name_or_index(node.name.as_ref().filter(|name| !name.is_empty()).or(source.name.as_ref()), index);
        let mut mesh = Mesh { name, binding, vertices: Vec::new(), triangles: Vec::new(), points: points.clone() };
        for (place, primitive) in source.primitives.iter().enumerate() {
            let part = format!("meshes[{number}].primitives[{place}]");
            Reader { document, accessors, primitive, part: &part, notes }.append_to(&mut mesh, palette)?;
        }
        scene.meshes.push(mesh);
        nodes.push(index);
    }
    scene.tell_meshes_apart(|place| nodes[place]);
    Ok(())
}

struct Reader<'a, 'b> {
    document: &'a Document,
    accessors: &'a mut Accessors<'b>,
    primitive: &'a Primitive,
    part: &'a str,
    notes: &'a mut Vec<Fault>,
}

impl Reader<'_, '_> {
    /// `palette` is the length of the mesh's skin, if it has one.
    fn append_to(mut self, mesh: &mut Mesh, palette: Option<usize>) -> Read<()> {
        let (Checked::Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)), Some(&positions)) =
            (self.primitive.mode, self.primitive.attributes.get(&Checked::Valid(Semantic::Positions)))
        else {
            self.notes.push(fault(self.part, "it has no triangles, and is skipped"));
            return Ok(());
        };
        let positions = self.accessors.read::<3>(positions, self.part)?;
        let count = positions.len();
        self.accessors.spend(VERTEX_COST * count as u64, self.part)?;
        let normals = self.attribute::<3>(Semantic::Normals, count)?.unwrap_or_default();
        let uvs = self.attribute::<2>(Semantic::TexCoords(0), count)?.unwrap_or_default();
        let colours = self.colours(count)?;
        let vertex = |at: usize| Vertex {
            position: positions[at].map(|number| number as f32),
            normal: normals
                .get(at)
                .map_or([0.0; 3], |&normal| DVec3::from(normal).normalize_or_zero().as_vec3().into()),
            uv: uvs.get(at).map_or([0.0; 2], |uv| uv.map(|number| number as f32)),
            colour: colours[at % colours.len()],
            ..Vertex::default()
        };
        let first = mesh.vertices.len();
        mesh.vertices.extend((0..count).map(vertex));
        if let Some(palette) = palette {
            self.weigh(&mut mesh.vertices[first..], palette)?;
        }
        let triangles = self.triangles(mode, count)?;
        mesh.triangles.extend(triangles.iter().map(|triangle| triangle.map(|corner| corner + first as u32)));
        Ok(())
    }

    fn attribute<const N: usize>(&mut self, semantic: Semantic, count: usize) -> Read<Option<Vec<[f64; N]>>> {
        let name = semantic.to_string();
        let Some(&accessor) = self.primitive.attributes.get(&Checked::Valid(semantic)) else { return Ok(None) };
        let values = self.accessors.read::<N>(accessor, self.part)?;
        if values.len() != count {
            return Err(fault(self.part, format!("it has {count} positions but {} of {name}", values.len())));
        }
        Ok(Some(values))
    }

    /// One for each vertex, or one for all.
    fn colours(&mut self, count: usize) -> Read<Vec<[u8; 4]>> {
        let material =
            self.primitive.material.map(|at| element(&self.document.materials, "materials", at.value(), self.part));
        let factor =
            material.transpose()?.map_or([1.0; 4], |material| material.pbr_metallic_roughness.base_color_factor.0);
        let accessor = self.primitive.attributes.get(&Checked::Valid(Semantic::Colors(0)));
        let linear = if accessor.is_some_and(|&accessor| self.accessors.kind(accessor) == Some(Type::Vec3)) {
            self.attribute::<3>(Semantic::Colors(0), count)?
                .into_iter()
                .flatten()
                .map(|[r, g, b]| [r, g, b, 1.0])
                .collect()
        } else {
            self.attribute::<4>(Semantic::Colors(0), count)?.unwrap_or_else(|| vec![[1.0; 4]])
        };
        let encode = |channel: usize, value: f64| {
            let value = (value * f64::from(factor[channel])).clamp(0.0, 1.0);
            let encoded = if channel == 3 { value } else { to_srgb(value) };
            (encoded * 255.0).round() as u8
        };
        Ok(linear.iter().map(|colour| std::array::from_fn(|channel| encode(channel, colour[channel]))).collect())
    }

    /// Gives each vertex its four strongest influences, with weights that sum to 1.
    fn weigh(&mut self, vertices: &mut [Vertex], palette: usize) -> Read<()> {
        let mut sets = Vec::new();
        while let Some(joints) = self.attribute::<4>(Semantic::Joints(sets.len() as u32), vertices.len())? {
            let weights = self.attribute::<4>(Semantic::Weights(sets.len() as u32), vertices.len())?;
            sets.push((joints, weights.ok_or_else(|| fault(self.part, "it has JOINTS without their WEIGHTS"))?));
        }
        let (mut weigher, mut influences) = (Weigher::default(), Vec::new());
        for (at, vertex) in vertices.iter_mut().enumerate() {
            influences.clear();
            influences.extend(sets.iter().flat_map(|(joints, weights)| joints[at].into_iter().zip(weights[at])));
            influences.retain(|&(_, weight)| weight > 0.0);
            if let Some((joint, _)) = influences.iter().find(|(joint, _)| !(0.0..palette as f64).contains(joint)) {
                return Err(fault(
                    self.part,
                    format!("vertex {at} follows joint {joint} of a skin that has {palette}"),
                ));
            }
            weigher.weigh(vertex, &mut influences.iter().map(|&(joint, weight)| (joint as u16, weight)).collect());
        }
        self.notes.extend(weigher.warnings().map(|message| fault(self.part, message)));
        Ok(())
    }

    fn triangles(&mut self, mode: Mode, count: usize) -> Read<Vec<[u32; 3]>> {
        let corners: Vec<u32> = match self.primitive.indices {
            None => (0..count as u32).collect(),
            Some(accessor) => {
                let indices = self.accessors.read::<1>(accessor, self.part)?.into_flattened();
                if let Some(index) = indices.iter().find(|index| !(0.0..count as f64).contains(index)) {
                    return Err(fault(self.part, format!("a triangle has vertex {index}, and there are only {count}")));
                }
                indices.into_iter().map(|index| index as u32).collect()
            }
        };
        let runs = corners.windows(3);
        Ok(match mode {
            Mode::TriangleStrip => {
                runs.enumerate().map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]]).collect()
            }
            Mode::TriangleFan => runs.map(|run| [run[1], run[2], corners[0]]).collect(),
            _ => corners.as_chunks().0.to_vec(),
        })
    }
}
