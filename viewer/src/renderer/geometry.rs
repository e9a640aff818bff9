//! One level of a mesh on the GPU.

use super::pipelines::Vertex;
use crate::Gpu;
use glam::Vec3;
use throng::{LevelInfo, MeshInfo};
use wgpu::BufferUsages;

#[derive(Clone)]
pub struct Geometry {
    pub vertices: wgpu::Buffer,
    pub corners: wgpu::Buffer,
}

fn vertices(level: &LevelInfo) -> Vec<Vertex> {
    let vertices = level.vertices().map(
        |throng::Vertex { position, normal, uv, joints, weights, colour, tangent, uv1, .. }| Vertex {
            position,
            normal,
            uv,
            joints,
            weights,
            colour,
            tangent,
            uv1,
        },
    );
    vertices.collect()
}

impl Geometry {
    pub fn new(gpu: &Gpu, level: &LevelInfo) -> Self {
        let vertices = gpu.filled(&vertices(level), BufferUsages::VERTEX);
        Self { vertices, corners: gpu.filled(level.triangles(), BufferUsages::INDEX) }
    }

    /// Writes the vertices of `level`, which is the mesh's first, with its morph targets at these weights.
    pub fn morph(&self, gpu: &Gpu, mesh: &MeshInfo, level: &LevelInfo, weights: &[f32]) {
        let mut vertices = vertices(level);
        for (target, weight) in mesh.morph_targets().zip(weights) {
            let amount = weight - target.default_weight();
            let add =
                |own: &mut [f32; 3], delta: [f32; 3]| *own = (Vec3::from(*own) + Vec3::from(delta) * amount).into();
            for delta in target.deltas() {
                let Some(vertex) = vertices.get_mut(delta.vertex as usize) else { continue };
                add(&mut vertex.position, delta.position);
                add(&mut vertex.normal, delta.normal);
            }
        }
        gpu.queue.write_buffer(&self.vertices, 0, bytemuck::cast_slice(&vertices));
    }
}
