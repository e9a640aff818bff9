//! A bank's images, decoded and put on the GPU when each is first drawn.

use super::pipelines::COLOUR;
use crate::{Gpu, Outcome};
use image::RgbaImage;
use std::collections::HashMap;
use throng::ImageInfo;
use wgpu::{TextureUsages, TextureView};

pub struct Images {
    /// Stands in for a texture that a material lacks.
    pub white: TextureView,
    /// By the images' places in the bank.
    views: HashMap<usize, Option<TextureView>>,
    /// About images that the bank has, and that cannot be decoded.
    pub warnings: Vec<String>,
}

impl Images {
    pub fn new(gpu: &Gpu) -> Self {
        let white = upload(gpu, RgbaImage::from_pixel(1, 1, [255; 4].into()));
        Self { white, views: HashMap::new(), warnings: Vec::new() }
    }

    /// None if the bank has only the image's name, or if it cannot be decoded.
    pub fn view(&mut self, gpu: &Gpu, image: &ImageInfo) -> Option<TextureView> {
        let load = || {
            let warn = |fault| self.warnings.push(format!("{}: the texture cannot be shown: {fault}", image.name()));
            decode(image.bytes()?).map_err(warn).ok().map(|pixels| upload(gpu, pixels))
        };
        self.views.entry(image.id().index()).or_insert_with(load).clone()
    }
}

fn upload(gpu: &Gpu, mut level: RgbaImage) -> TextureView {
    while level.width().max(level.height()) > gpu.device.limits().max_texture_dimension_2d {
        level = halved(&level);
    }
    let (levels, usage) = (level.width().max(level.height()).ilog2() + 1, TextureUsages::TEXTURE_BINDING);
    let texture = gpu.texture(level.dimensions().into(), COLOUR, [levels, 1], usage | TextureUsages::COPY_DST);
    for mip_level in 0..levels {
        let rows = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * level.width()), ..Default::default() };
        let size = texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
        let target = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
        gpu.queue.write_texture(target, &level, rows, size);
        level = halved(&level);
    }
    texture.create_view(&Default::default())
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

/// PNG, JPEG, or DDS as DXT1, DXT3, DXT5 or plain bytes.
fn decode(bytes: &[u8]) -> Outcome<RgbaImage> {
    let image = plain_dds(bytes).map_or_else(|| image::load_from_memory(bytes).map(|image| image.into_rgba8()), Ok)?;
    if image.is_empty() { Err("it has no pixels".into()) } else { Ok(image) }
}

/// A DDS file whose pixels are three or four bytes, which `image` does not read.
fn plain_dds(bytes: &[u8]) -> Option<RgbaImage> {
    const HAS_RGB: u32 = 0x40;
    let (header, pixels) = bytes.split_at_checked(128).filter(|_| bytes.starts_with(b"DDS "))?;
    let word = |place: usize| u32::from_le_bytes(header.as_chunks().0[place]);
    let (height, width, size) = (word(3), word(4), word(22) as usize / 8);
    let pixels = pixels.chunks_exact(Some(size).filter(|size| word(20) & HAS_RGB != 0 && (3..=4).contains(size))?);
    let places = [23, 24, 25, 26].map(|mask| word(mask).trailing_zeros() as usize / 8);
    let pixels = pixels.take((width as usize).checked_mul(height as usize)?);
    RgbaImage::from_raw(
        width,
        height,
        pixels.flat_map(|pixel| places.map(|at| *pixel.get(at).unwrap_or(&255))).collect(),
    )
}
