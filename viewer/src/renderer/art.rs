//! Meshes and textures on the GPU, each uploaded when it is first drawn.

use super::pipelines::{COLOUR, Vertex};
use crate::Gpu;
use image::RgbaImage;
use std::collections::HashMap;
use std::sync::Arc;
use throng::MeshInfo;
use wgpu::{BufferUsages, TextureUsages};

#[derive(Clone)]
pub struct Mesh {
    pub vertices: wgpu::Buffer,
    pub corners: wgpu::Buffer,
}

#[derive(Default)]
pub struct Art {
    meshes: HashMap<usize, Mesh>,
    /// By the image's address, which stays its own for as long as it is held here.
    textures: HashMap<usize, (Option<Arc<RgbaImage>>, wgpu::BindGroup)>,
}

impl Art {
    pub fn mesh(&mut self, gpu: &Gpu, mesh: &MeshInfo) -> Mesh {
        let upload =
            || {
                let vertices =
                    mesh.vertices().map(|throng::Vertex { position, normal, uv, joints, weights, colour, .. }| {
                        Vertex { position, normal, uv, joints, weights, colour }
                    });
                let vertices = gpu.filled(&Vec::from_iter(vertices), BufferUsages::VERTEX);
                Mesh { vertices, corners: gpu.filled(mesh.triangles(), BufferUsages::INDEX) }
            };
        self.meshes.entry(mesh.id().index()).or_insert_with(upload).clone()
    }

    /// With no image it is white.
    pub fn texture(
        &mut self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        image: Option<&Arc<RgbaImage>>,
    ) -> wgpu::BindGroup {
        let upload = || {
            let mut level = image.map_or(RgbaImage::from_pixel(1, 1, [255; 4].into()), |image| (**image).clone());
            while level.width().max(level.height()) > gpu.device.limits().max_texture_dimension_2d {
                level = halved(&level);
            }
            let (levels, usage) = (level.width().max(level.height()).ilog2() + 1, TextureUsages::TEXTURE_BINDING);
            let texture = gpu.texture(level.dimensions().into(), COLOUR, [levels, 1], usage | TextureUsages::COPY_DST);
            for mip_level in 0..levels {
                let rows = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * level.width()), ..Default::default() };
                let size = texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
                gpu.queue.write_texture(
                    wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
                    &level,
                    rows,
                    size,
                );
                level = halved(&level);
            }
            let view = texture.create_view(&Default::default());
            (image.cloned(), gpu.bind(layout, [wgpu::BindingResource::TextureView(&view)]))
        };
        self.textures.entry(image.map_or(0, |image| Arc::as_ptr(image).addr())).or_insert_with(upload).1.clone()
    }
}

fn halved(image: &RgbaImage) -> RgbaImage {
    let ((width, height), bytes) = (image.dimensions(), image.as_raw());
    RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
        let at = |right: u32, down: u32| {
            4 * ((2 * y + down).min(height - 1) * width + (2 * x + right).min(width - 1)) as usize
        };
        let [a, b, c, d] = [at(0, 0), at(1, 0), at(0, 1), at(1, 1)];
        let number = |at: usize| u16::from(bytes[at]);
        image::Rgba(
            [0, 1, 2, 3].map(|k| ((number(a + k) + number(b + k) + number(c + k) + number(d + k) + 2) / 4) as u8),
        )
    })
}
