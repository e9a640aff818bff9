//! A bank's meshes on the GPU. Each level is uploaded when it is first drawn.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{MeshVertexAttribute, PrimitiveTopology, VertexBufferLayout};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{Buffer, BufferInitDescriptor, BufferUsages, VertexFormat, VertexStepMode};
use bevy::render::renderer::RenderDevice;
use bytemuck::{Pod, Zeroable};
use throng::{Bank, LevelInfo, MeshId};

/// `Vertex` of `vertex.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: [f32; 3],
    normal: [i16; 4],
    tangent: [i16; 4],
    uv: [f32; 2],
    uv_b: [f32; 2],
    colour: [u8; 4],
    joints: [u16; 4],
    weights: [u16; 4],
}

pub(super) fn vertex_layout() -> VertexBufferLayout {
    use VertexFormat::{Float32x2, Float32x3, Snorm16x4, Uint16x4, Unorm8x4, Unorm16x4};
    let formats = [Float32x3, Snorm16x4, Snorm16x4, Float32x2, Float32x2, Unorm8x4, Uint16x4, Unorm16x4];
    VertexBufferLayout::from_vertex_formats(VertexStepMode::Vertex, formats)
}

/// Marks the stand-in of a crowd on the GPU path. Its pipelines differ, and this way no material has to know of that.
pub(super) const ON_GPU: MeshVertexAttribute =
    MeshVertexAttribute::new("Throng_OnGpu", 0x7468_726f_6e67, VertexFormat::Float32);

/// The mesh of a surface's entity. It is never drawn, and only tells Bevy's shaders which attributes to expect.
pub(super) fn stand_in_mesh(is_on_gpu: bool) -> Mesh {
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::ZERO; 3])
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; 3])
        .with_inserted_attribute(Mesh::ATTRIBUTE_TANGENT, vec![Vec4::X; 3])
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, vec![Vec2::ZERO; 3])
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, vec![Vec2::ZERO; 3])
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, vec![Vec4::ONE; 3]);
    if is_on_gpu { mesh.with_inserted_attribute(ON_GPU, vec![0.0; 3]) } else { mesh }
}

/// One level of a mesh.
#[derive(Clone)]
pub(super) struct Level {
    pub vertices: Buffer,
    pub indices: Buffer,
}

/// The levels of one bank that have been drawn.
#[derive(Default)]
pub(super) struct Geometry(HashMap<(MeshId, usize), Option<Level>>);

impl Geometry {
    /// It is `None` for a level with no triangles, as in a bank that was baked without geometry.
    pub fn level(&mut self, device: &RenderDevice, bank: &Bank, mesh: MeshId, index: usize) -> Option<Level> {
        if let Some(known) = self.0.get(&(mesh, index)) {
            return known.clone();
        }
        let info = bank.mesh_info(mesh).ok()?.levels().nth(index)?;
        let level = (info.vertices().len() > 0 && !info.triangles().is_empty()).then(|| {
            let filled = |contents, usage| {
                device.create_buffer_with_data(&BufferInitDescriptor { label: Some("throng_mesh"), contents, usage })
            };
            let whole = (index > 0 && info.shares_vertices()).then(|| self.level(device, bank, mesh, 0)).flatten();
            let own = if whole.is_none() { vertices(&info) } else { Vec::new() };
            Level {
                vertices: whole
                    .map_or_else(|| filled(bytemuck::cast_slice(&own), BufferUsages::VERTEX), |it| it.vertices),
                indices: filled(bytemuck::cast_slice(info.triangles()), BufferUsages::INDEX),
            }
        });
        self.0.insert((mesh, index), level.clone());
        level
    }
}

fn vertices(level: &LevelInfo) -> Vec<Vertex> {
    let source: Vec<_> = level.vertices().collect();
    // A source may have no normals. Then a vertex takes those of its triangles.
    let mut face_normals = vec![Vec3::ZERO; source.len()];
    for corners in level.triangles() {
        let positions = corners.map(|corner| source.get(corner as usize).map(|vertex| Vec3::from(vertex.position)));
        if let [Some(a), Some(b), Some(c)] = positions {
            corners.iter().for_each(|&corner| face_normals[corner as usize] += (b - a).cross(c - a));
        }
    }
    let signed = |vector: Vec4| vector.to_array().map(|number| (number * f32::from(i16::MAX)).round() as i16);
    let pack = |(vertex, face_normal): (&throng::Vertex, Vec3)| Vertex {
        position: vertex.position,
        normal: signed(Vec3::from(vertex.normal).normalize_or(face_normal.normalize_or(Vec3::Y)).extend(0.0)),
        tangent: signed(vertex.tangent.into()),
        uv: vertex.uv,
        uv_b: vertex.uv1,
        colour: vertex.own_colour,
        joints: vertex.joints,
        weights: vertex.weights.map(|weight| (weight * f32::from(u16::MAX)).round() as u16),
    };
    source.iter().zip(face_normals).map(pack).collect()
}
