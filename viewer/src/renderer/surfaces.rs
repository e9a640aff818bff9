//! How a part of a mesh looks: its material, with what actor XML lays over it, as one bind group.

use super::images::Images;
use crate::Gpu;
use bytemuck::{Pod, Zeroable};
use std::collections::HashMap;
use throng::{Bank, Batch, SurfaceAlpha, TextureInfo, TextureSlot, Wrap};
use wgpu::{AddressMode, BindingResource, FilterMode};

/// Stand in for actor XML's missing textures, so that a prop can be told from its holder.
const CLAYS: [[u8; 3]; 6] =
    [[226, 204, 172], [168, 184, 206], [206, 156, 120], [176, 132, 100], [218, 216, 208], [214, 180, 124]];

/// The number that `scene.wgsl` has for what the base colour's alpha means.
fn alpha_number(alpha: SurfaceAlpha) -> u32 {
    match alpha {
        SurfaceAlpha::Opaque => 0,
        SurfaceAlpha::Mask => 1,
        SurfaceAlpha::Blend => 2,
        SurfaceAlpha::TeamColour => 3,
        SurfaceAlpha::OwnColour => 4,
    }
}

/// `Material` of `scene.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniform {
    base_colour_rows: [[f32; 4]; 2],
    normal_rows: [[f32; 4]; 2],
    colour: [f32; 3],
    alpha: u32,
    cutoff: f32,
    normal_scale: f32,
    is_double_sided: u32,
    is_unlit: u32,
}

/// The rows of a texture's transform, each with the number of its set of coordinates at the end.
fn rows(texture: Option<&TextureInfo>) -> [[f32; 4]; 2] {
    let (rows, set) = texture.map_or(([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], 0), |own| (own.transform, own.uv_set));
    rows.map(|[u, v, one]| [u, v, one, set.into()])
}

#[derive(Clone)]
pub struct Surface {
    pub group: wgpu::BindGroup,
    pub is_blended: bool,
}

pub struct Surfaces {
    pub images: Images,
    /// By how they wrap, and whether they take the nearest pixel.
    samplers: HashMap<([Wrap; 2], bool), wgpu::Sampler>,
}

impl Surfaces {
    pub fn new(gpu: &Gpu) -> Self {
        Self { images: Images::new(gpu), samplers: HashMap::new() }
    }

    pub fn of(
        &mut self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        bank: &Bank,
        batch: &Batch,
    ) -> throng::Result<Surface> {
        let paint = bank.surface(batch.material, batch.appearance)?;
        let material = paint.material.map(|material| bank.material_info(material)).transpose()?;
        let [base, normal] = [TextureSlot::BaseColour, TextureSlot::Normal].map(|slot| material?.texture(slot));
        let skin = paint.skin.map(|image| bank.image_info(image)).transpose()?;
        let skin = skin.and_then(|image| self.images.view(gpu, &image));
        let (base, mut colour) = (base.filter(|_| skin.is_none()), paint.colour);
        let look = batch.appearance.map(|look| bank.appearance_info(look)).transpose()?;
        let skin_file = look.and_then(|look| look.textures().find(|&(sampler, _)| sampler == "baseTex"));
        let [own, normal_view] = [&base, &normal].map(|texture| self.images.view(gpu, &texture.as_ref()?.image));
        let base_view = skin.or(own);
        if let (None, Some((_, file))) = (&base_view, skin_file) {
            colour = CLAYS[file.bytes().map(usize::from).sum::<usize>() % CLAYS.len()];
        }
        let uniform = Uniform {
            base_colour_rows: rows(base.as_ref()),
            normal_rows: rows(normal.as_ref()),
            colour: colour.map(|channel| f32::from(channel) / 255.0),
            alpha: alpha_number(paint.alpha),
            cutoff: paint.cutoff(),
            normal_scale: material.filter(|_| normal_view.is_some()).map_or(0.0, |material| material.normal_scale()),
            is_double_sided: paint.is_double_sided.into(),
            is_unlit: material.is_some_and(|material| material.is_unlit()).into(),
        };
        let uniform = gpu.filled(&[uniform], wgpu::BufferUsages::UNIFORM);
        let [base, normal] = [&base, &normal].map(|texture| self.sampler(gpu, texture.as_ref()));
        let [base_view, normal_view] = [base_view, normal_view].map(|view| view.unwrap_or(self.images.white.clone()));
        let resources = [
            uniform.as_entire_binding(),
            BindingResource::TextureView(&base_view),
            BindingResource::Sampler(&base),
            BindingResource::TextureView(&normal_view),
            BindingResource::Sampler(&normal),
        ];
        Ok(Surface { group: gpu.bind(layout, resources), is_blended: paint.alpha == SurfaceAlpha::Blend })
    }

    fn sampler(&mut self, gpu: &Gpu, texture: Option<&TextureInfo>) -> wgpu::Sampler {
        let create = |&(wrap, is_nearest): &([Wrap; 2], bool)| {
            let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
                Wrap::Repeat => AddressMode::Repeat,
                Wrap::Clamp => AddressMode::ClampToEdge,
                Wrap::Mirror => AddressMode::MirrorRepeat,
            });
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u,
                address_mode_v,
                mag_filter: if is_nearest { FilterMode::Nearest } else { FilterMode::Linear },
                min_filter: FilterMode::Linear,
                mipmap_filter: FilterMode::Linear,
                ..Default::default()
            })
        };
        let key = texture.map_or_else(Default::default, |texture| (texture.wrap, texture.is_nearest));
        self.samplers.entry(key).or_insert_with_key(create).clone()
    }
}
