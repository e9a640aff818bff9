//! Unpacks a primitive that has `KHR_draco_mesh_compression`.

use super::accessors::{Accessors, number};
use super::{Read, fault};
use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointIndex};
use gltf::json::accessor::ComponentType;
use serde::Deserialize;
use std::collections::BTreeMap;

/// What a triangle takes in the decoder's memory, counted in the numbers that a file may unpack to.
const TRIANGLE_COST: u64 = 8;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Compression {
    buffer_view: usize,
    /// The id in the Draco data of each attribute, such as `POSITION`.
    attributes: BTreeMap<String, u32>,
}

/// A primitive's triangles and vertices. Its accessors give only the types of the attributes.
pub struct Unpacked<'a> {
    mesh: draco_core::Mesh,
    ids: &'a BTreeMap<String, u32>,
    part: &'a str,
}

impl Compression {
    /// `part` is the primitive.
    pub fn unpack<'a>(&'a self, accessors: &mut Accessors, part: &'a str) -> Read<Unpacked<'a>> {
        let packed = accessors.view(self.buffer_view, part)?.to_vec();
        let numbers = accessors.allowance() as u64;
        let limits = DecodeLimits::default().with_max_faces(numbers / TRIANGLE_COST).with_max_decoded_bytes(numbers);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new().decode(&mut DecoderBuffer::new(&packed).with_limits(limits), &mut mesh).map_err(
            |error| {
                fault(part, format!("its Draco data cannot be unpacked ({error}); copy or compress the file again"))
            },
        )?;
        accessors.spend(TRIANGLE_COST * mesh.num_faces() as u64 + packed.len() as u64, part)?;
        Ok(Unpacked { mesh, ids: &self.attributes, part })
    }
}

impl Unpacked<'_> {
    /// Three for each triangle.
    pub fn corners(&self) -> impl Iterator<Item = u32> {
        self.mesh.faces().as_flattened().iter().map(|point| point.0)
    }

    /// An attribute's value for each vertex, or `None` if it is not among the compressed ones.
    pub fn attribute<const N: usize>(
        &self,
        name: &str,
        normalised: bool,
        accessors: &mut Accessors,
    ) -> Read<Option<Vec<[f64; N]>>> {
        let Some(&id) = self.ids.get(name) else { return Ok(None) };
        let lacking = || fault(self.part, format!("its Draco data lacks a {name} of {N} numbers for each vertex"));
        let attribute = self.mesh.attribute_by_unique_id(id).ok_or_else(lacking)?;
        let component = match attribute.data_type() {
            _ if usize::from(attribute.num_components()) != N => return Err(lacking()),
            DataType::Int8 => ComponentType::I8,
            DataType::Uint8 => ComponentType::U8,
            DataType::Int16 => ComponentType::I16,
            DataType::Uint16 => ComponentType::U16,
            DataType::Uint32 => ComponentType::U32,
            DataType::Float32 => ComponentType::F32,
            other => return Err(fault(self.part, format!("its Draco {name} is of {other:?}, which glTF lacks"))),
        };
        accessors.spend(self.mesh.num_points() as u64 * N as u64, self.part)?;
        let value = |point: u32| {
            let index = attribute.mapped_index(PointIndex(point)).0 as usize;
            let start = index.checked_mul(usize::try_from(attribute.byte_stride()).ok()?)?;
            let bytes = attribute.buffer().data().get(start..)?.get(..N * component.size())?;
            Some(std::array::from_fn(|at| number(&bytes[at * component.size()..], component, normalised)))
        };
        (0..self.mesh.num_points() as u32).map(value).collect::<Option<_>>().ok_or_else(lacking).map(Some)
    }
}
