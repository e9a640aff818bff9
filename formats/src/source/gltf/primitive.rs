//! Reads the vertices, triangles and morph deltas of one primitive.

use super::accessors::check_finite;
use super::document::Primitive;
use super::draco::Unpacked;
use super::materials::{Material, Materials};
use super::meshes::VERTEX_COST;
use super::{Accessors, Document, Fault, Read, element, fault};
use crate::source::scene::{
    Mender, Mesh, MorphDelta, Part, Vertex, VertexExtras, Weigher, unit_tangent, vertex_colour,
};
use glam::{DVec3, DVec4};
use gltf::json::accessor::Type;
use gltf::json::mesh::Mode;
use gltf::json::validation::Checked;
use std::collections::BTreeMap;

const POSITION: &str = "POSITION";

pub struct Reader<'a, 'b> {
    document: &'a Document,
    accessors: &'a mut Accessors<'b>,
    primitive: &'a Primitive,
    /// How much of each morph target is in the shape that the file shows.
    morph_weights: &'a [f64],
    part: &'a str,
    mode: Mode,
    draco: Option<Unpacked<'a>>,
    mender: Mender,
}

impl<'a, 'b> Reader<'a, 'b> {
    /// `None` if the primitive has no triangles.
    pub fn new(
        document: &'a Document,
        accessors: &'a mut Accessors<'b>,
        primitive: &'a Primitive,
        morph_weights: &'a [f64],
        part: &'a str,
    ) -> Read<Option<Self>> {
        let (Checked::Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)), true) =
            (primitive.mode, primitive.attributes.contains_key(POSITION))
        else {
            return Ok(None);
        };
        let draco = primitive.extensions.draco.as_ref().map(|draco| draco.unpack(accessors, part)).transpose()?;
        // Draco data holds whole triangles, even for a strip.
        let mode = if draco.is_some() { Mode::Triangles } else { mode };
        Ok(Some(Self { document, accessors, primitive, morph_weights, part, mode, draco, mender: Mender::default() }))
    }

    /// `part` gets its material here. `palette` is the length of the mesh's skin, if it has one.
    pub fn append_to(
        mut self,
        mesh: &mut Mesh,
        part: Part,
        materials: &mut Materials,
        palette: Option<usize>,
        notes: &mut Vec<Fault>,
    ) -> Read<()> {
        let positions = self.morphed::<3>(POSITION)?.unwrap_or_default();
        check_finite(&positions, &format!("the {POSITION} of {}", self.part))?;
        let count = positions.len();
        self.accessors.spend(VERTEX_COST * count as u64, self.part)?;
        let plain = Material::default();
        let material = self.primitive.material.map(|at| element(&self.document.materials, "materials", at, self.part));
        let material = material.transpose()?.unwrap_or(&plain);
        let normals = self.attribute::<3>("NORMAL", count)?.unwrap_or_default();
        let uvs = self.uvs(material, count)?;
        let own_colours = self.colours(count)?;
        let tinted = |tint| Vec::from_iter(own_colours.iter().map(|&own| vertex_colour(DVec4::from(own), tint)));
        let (colours, own_colours) = (tinted(material.colour()), tinted(DVec4::ONE));
        let vertex = |at: usize| Vertex {
            position: positions[at].map(|number| number as f32),
            normal: normals
                .get(at)
                .map_or([0.0; 3], |&normal| DVec3::from(normal).normalize_or_zero().as_vec3().into()),
            uv: uvs.get(at).copied().unwrap_or_default(),
            colour: colours[at % colours.len()],
            ..Vertex::default()
        };
        let mut vertices = Vec::from_iter((0..count).map(vertex));
        let mut weigher = Weigher::default();
        if let Some(palette) = palette {
            self.weigh(&mut weigher, &mut vertices, palette)?;
        }
        self.add_deltas(mesh, count, &normals)?;
        let triangles = self.triangles(count)?;
        let tangents = self.optional::<4>("TANGENT", count, materials);
        let second_uvs = self.optional::<2>(&format!("TEXCOORD_{}", material.second_set()), count, materials);
        let extras = (0..count).map(|at| VertexExtras {
            tangent: tangents.get(at).map_or([0.0; 4], |&[x, y, z, side]| unit_tangent(DVec3::new(x, y, z), side)),
            uv1: second_uvs.get(at).map_or([0.0; 2], |uv| uv.map(|number| Mender::default().finite(number) as f32)),
            own_colour: own_colours[at % own_colours.len()],
        });
        let material = self.primitive.material.map(|index| materials.read(index, self.accessors));
        mesh.append(Part { material, ..part }, vertices, extras.collect(), &triangles);
        notes.extend(self.mender.warning().into_iter().chain(weigher.warnings()).map(|text| fault(self.part, text)));
        Ok(())
    }

    /// Adds to the mesh's targets the deltas of the `count` vertices that it is about to get. `normals` are theirs, at the
    /// default weights and not yet of unit length.
    fn add_deltas(&mut self, mesh: &mut Mesh, count: usize, normals: &[[f64; 3]]) -> Read<()> {
        let first = mesh.vertices.len();
        for (place, (source, target)) in self.primitive.targets.iter().flatten().zip(&mut mesh.targets).enumerate() {
            let part = format!("{}.targets[{place}]", self.part);
            self.accessors.spend(VERTEX_COST, &part)?;
            let mut read =
                |name| source.get(name).map_or(Ok(Vec::new()), |&at| self.accessors.non_zero(at, count, &part));
            let (moves, turns) = (read(POSITION)?, read("NORMAL")?);
            let mut deltas = BTreeMap::<usize, MorphDelta>::new();
            for (at, position) in moves {
                if !position.iter().all(|number| number.is_finite()) {
                    return Err(fault(part, format!("the {POSITION} of vertex {at} must be finite numbers")));
                }
                deltas.entry(at).or_default().position = position.map(|number| number as f32);
            }
            for (at, turn) in turns {
                let length = normals.get(at).map_or(0.0, |&normal| DVec3::from(normal).length());
                if length > 0.0 {
                    deltas.entry(at).or_default().normal =
                        turn.map(|number| self.mender.finite(number / length) as f32);
                }
            }
            target
                .deltas
                .extend(deltas.into_iter().map(|(at, delta)| MorphDelta { vertex: (first + at) as u32, ..delta }));
        }
        Ok(())
    }

    /// An attribute as the file holds it, in its accessor or in the Draco data.
    fn stored<const N: usize>(&mut self, name: &str) -> Read<Option<Vec<[f64; N]>>> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(None) };
        let normalised = element(&self.document.accessors, "accessors", index.value(), self.part)?.normalized;
        let unpacked = self.draco.as_ref().map(|draco| draco.attribute(name, normalised, self.accessors));
        unpacked.transpose()?.flatten().map_or_else(|| self.accessors.read_as_stored(index, self.part), Ok).map(Some)
    }

    /// An attribute with its morph targets added, each at its weight.
    fn morphed<const N: usize>(&mut self, name: &str) -> Read<Option<Vec<[f64; N]>>> {
        let Some(mut values) = self.stored::<N>(name)? else { return Ok(None) };
        let targets = self.primitive.targets.iter().flatten().zip(self.morph_weights);
        for (target, weight) in targets.filter(|(_, weight)| **weight != 0.0) {
            let Some(&index) = target.get(name) else { continue };
            let offsets = self.accessors.read_as_stored::<N>(index, self.part)?;
            if offsets.len() != values.len() {
                let message = format!("it has {} of {name} but a morph target has {}", values.len(), offsets.len());
                return Err(fault(self.part, message));
            }
            for (value, offset) in values.as_flattened_mut().iter_mut().zip(offsets.as_flattened()) {
                *value += weight * offset;
            }
        }
        Ok(Some(values))
    }

    /// Any attribute but the positions, of which there are `count`. Its numbers are finite.
    fn attribute<const N: usize>(&mut self, name: &str, count: usize) -> Read<Option<Vec<[f64; N]>>> {
        let Some(mut values) = self.morphed::<N>(name)? else { return Ok(None) };
        if values.len() != count {
            return Err(fault(self.part, format!("it has {count} positions but {} of {name}", values.len())));
        }
        values.as_flattened_mut().iter_mut().for_each(|number| *number = self.mender.finite(*number));
        Ok(Some(values))
    }

    /// An attribute that the mesh is whole without, so that a fault in it is only noted. Its numbers may be NaN.
    fn optional<const N: usize>(&mut self, name: &str, count: usize, materials: &mut Materials) -> Vec<[f64; N]> {
        // A morph target's tangents have three numbers, and are not kept.
        let values = if N == 4 { self.stored::<N>(name) } else { self.morphed::<N>(name) };
        let cause = match values {
            Ok(None) => return Vec::new(),
            Ok(Some(values)) if values.len() == count => return values,
            Ok(Some(values)) => format!("there are {} for {count} positions", values.len()),
            Err(Fault { part, message }) => format!("{part}: {message}"),
        };
        materials.note(self.part, format!("its {name} is left out: {cause}"));
        Vec::new()
    }

    /// Where each vertex lies on the material's texture; none if the primitive lacks those coordinates.
    fn uvs(&mut self, material: &Material, count: usize) -> Read<Vec<[f32; 2]>> {
        let mapping = material.mapping();
        let uvs = self.attribute::<2>(&format!("TEXCOORD_{}", mapping.set), count)?.unwrap_or_default();
        let mapped = uvs.into_iter().map(|uv| mapping.transform.transform_point2(uv.into()));
        Ok(mapped.map(|uv| uv.to_array().map(|number| self.mender.finite(number) as f32)).collect())
    }

    /// The vertices' own colours in linear light: one for each, or one for all.
    fn colours(&mut self, count: usize) -> Read<Vec<[f64; 4]>> {
        const NAME: &str = "COLOR_0";
        let kind = self.primitive.attributes.get(NAME).and_then(|&accessor| self.accessors.kind(accessor));
        Ok(if kind == Some(Type::Vec3) {
            self.attribute::<3>(NAME, count)?.into_iter().flatten().map(|[r, g, b]| [r, g, b, 1.0]).collect()
        } else {
            self.attribute::<4>(NAME, count)?.unwrap_or_else(|| vec![[1.0; 4]])
        })
    }

    /// Gives each vertex its four strongest influences, with weights that sum to 1.
    fn weigh(&mut self, weigher: &mut Weigher, vertices: &mut [Vertex], palette: usize) -> Read<()> {
        let mut sets = Vec::new();
        while let Some(joints) = self.attribute::<4>(&format!("JOINTS_{}", sets.len()), vertices.len())? {
            let weights = self.attribute::<4>(&format!("WEIGHTS_{}", sets.len()), vertices.len())?;
            sets.push((joints, weights.ok_or_else(|| fault(self.part, "it has JOINTS without their WEIGHTS"))?));
        }
        let mut influences = Vec::new();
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
        Ok(())
    }

    fn triangles(&mut self, count: usize) -> Read<Vec<[u32; 3]>> {
        let indices: Vec<f64> = match (&self.draco, self.primitive.indices) {
            (Some(draco), _) => draco.corners().map(f64::from).collect(),
            (None, Some(accessor)) => self.accessors.read::<1>(accessor, self.part)?.into_flattened(),
            (None, None) => (0..count as u32).map(f64::from).collect(),
        };
        if let Some(index) = indices.iter().find(|index| !(0.0..count as f64).contains(index)) {
            return Err(fault(self.part, format!("a triangle has vertex {index}, and there are only {count}")));
        }
        let corners = Vec::from_iter(indices.into_iter().map(|index| index as u32));
        let runs = corners.windows(3);
        Ok(match self.mode {
            Mode::TriangleStrip => {
                runs.enumerate().map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]]).collect()
            }
            Mode::TriangleFan => runs.map(|run| [run[1], run[2], corners[0]]).collect(),
            _ => corners.as_chunks().0.to_vec(),
        })
    }
}
