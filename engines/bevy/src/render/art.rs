//! A bank's materials and images as Bevy's.

use bevy::asset::{LoadContext, RenderAssetUsages};
use bevy::image::{CompressedImageFormats, ImageAddressMode, ImageSampler, ImageSamplerDescriptor, ImageType};
use bevy::math::Affine2;
use bevy::mesh::UvChannel;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::Face;
use throng::{Bank, ImageId, ImageInfo, MaterialInfo, Surface, SurfaceAlpha, TextureInfo, TextureSlot, Wrap};

/// One use of an image. Bevy keeps the colour space and the sampler with the image, so each use is an image of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct ImageUse {
    image: ImageId,
    is_srgb: bool,
    wrap: [Wrap; 2],
    is_nearest: bool,
}

/// What has been made of one bank's materials and images.
#[derive(Clone, Debug)]
pub(crate) struct Art {
    formats: CompressedImageFormats,
    /// By material index. It is empty unless the asset server has loaded the bank.
    pub materials: Vec<Handle<StandardMaterial>>,
    /// An image that cannot be decoded is `None`.
    images: HashMap<ImageUse, Option<Handle<Image>>>,
}

/// Makes an asset of an image, given a label for it.
type AddImage<'a> = dyn FnMut(String, Image) -> Handle<Image> + 'a;

impl Art {
    pub fn new(formats: CompressedImageFormats) -> Self {
        Self { formats, materials: Vec::new(), images: HashMap::new() }
    }

    /// Makes every material and its images, as labelled assets.
    pub fn load(bank: &Bank, formats: CompressedImageFormats, context: &mut LoadContext) -> Self {
        let mut art = Self::new(formats);
        for (index, info) in bank.materials().enumerate() {
            let material = art.material(info, &mut |label, image| context.add_labeled_asset(label, image));
            art.materials.push(context.add_labeled_asset(format!("Material{index}"), material));
        }
        art
    }

    /// The surface's material, with what actor XML lays over it.
    pub fn paint(
        &mut self,
        (bank, surface): (&Bank, &Surface),
        materials: &Assets<StandardMaterial>,
        images: &mut Assets<Image>,
    ) -> throng::Result<StandardMaterial> {
        let add = &mut |_, image| images.add(image);
        let loaded = surface.material.and_then(|id| materials.get(self.materials.get(id.index())?));
        let mut material = match (loaded, surface.material) {
            (Some(loaded), _) => loaded.clone(),
            (None, Some(id)) => self.material(bank.material_info(id)?, add),
            (None, None) => StandardMaterial { perceptual_roughness: 0.9, ..default() },
        };
        if let Some(image) = surface.skin {
            let usage = ImageUse { image, is_srgb: true, wrap: default(), is_nearest: false };
            material.base_color_texture = self.image(bank.image_info(image)?, usage, add);
            (material.base_color_channel, material.uv_transform) = (UvChannel::Uv0, Affine2::IDENTITY);
        }
        if surface.alpha != SurfaceAlpha::OwnColour {
            let product = material.base_color.to_linear().to_vec4() * own_colour(surface).to_vec4();
            material.base_color = LinearRgba::from_vec4(product).into();
        }
        material.alpha_mode = match surface.alpha {
            SurfaceAlpha::Mask => AlphaMode::Mask(surface.cutoff()),
            SurfaceAlpha::Blend => AlphaMode::Blend,
            SurfaceAlpha::Opaque | SurfaceAlpha::TeamColour | SurfaceAlpha::OwnColour => AlphaMode::Opaque,
        };
        set_sides(&mut material, surface.is_double_sided);
        Ok(material)
    }

    fn material(&mut self, info: MaterialInfo, add: &mut AddImage) -> StandardMaterial {
        let mut texture = |slot, is_srgb| {
            let Some(TextureInfo { image, uv_set, wrap, is_nearest, .. }) = info.texture(slot) else {
                return (None, UvChannel::Uv0);
            };
            let handle = self.image(image, ImageUse { image: image.id(), is_srgb, wrap, is_nearest }, add);
            (handle, if uv_set == 0 { UvChannel::Uv0 } else { UvChannel::Uv1 })
        };
        let mut material = StandardMaterial {
            base_color: LinearRgba::from_f32_array(info.base_colour()).into(),
            emissive: LinearRgba::from_f32_array_no_alpha(info.emissive()),
            metallic: info.metallic(),
            perceptual_roughness: info.roughness(),
            unlit: info.is_unlit(),
            alpha_mode: match info.alpha_mode() {
                throng::AlphaMode::Mask { cutoff } => AlphaMode::Mask(cutoff),
                throng::AlphaMode::Blend => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            ..default()
        };
        (material.base_color_texture, material.base_color_channel) = texture(TextureSlot::BaseColour, true);
        (material.emissive_texture, material.emissive_channel) = texture(TextureSlot::Emissive, true);
        (material.normal_map_texture, material.normal_map_channel) = texture(TextureSlot::Normal, false);
        (material.occlusion_texture, material.occlusion_channel) = texture(TextureSlot::Occlusion, false);
        (material.metallic_roughness_texture, material.metallic_roughness_channel) =
            texture(TextureSlot::MetallicRoughness, false);
        // Bevy has one transform for all of a material's textures.
        if let Some(TextureInfo { transform: [u, v], .. }) = info.texture(TextureSlot::BaseColour) {
            material.uv_transform = Affine2::from_cols_array(&[u[0], v[0], u[1], v[1], u[2], v[2]]);
        }
        set_sides(&mut material, info.is_double_sided());
        material
    }

    fn image(&mut self, info: ImageInfo, usage: ImageUse, add: &mut AddImage) -> Option<Handle<Image>> {
        let decode = || {
            let [address_mode_u, address_mode_v] = usage.wrap.map(|wrap| match wrap {
                Wrap::Repeat => ImageAddressMode::Repeat,
                Wrap::Clamp => ImageAddressMode::ClampToEdge,
                Wrap::Mirror => ImageAddressMode::MirrorRepeat,
            });
            let filter =
                if usage.is_nearest { ImageSamplerDescriptor::nearest() } else { ImageSamplerDescriptor::linear() };
            let sampler = ImageSampler::Descriptor(ImageSamplerDescriptor { address_mode_u, address_mode_v, ..filter });
            let (kind, usages) = (ImageType::MimeType(info.media_type()), RenderAssetUsages::RENDER_WORLD);
            let image = Image::from_buffer(info.bytes()?, kind, self.formats, usage.is_srgb, sampler, usages)
                .inspect_err(|error| warn!("{}: {error}; is Bevy's feature for this format on?", info.name()))
                .ok()?;
            let ImageUse { is_srgb, wrap: [u, v], is_nearest, .. } = usage;
            Some(add(format!("Image{}/{is_srgb}-{u:?}-{v:?}-{is_nearest}", info.id().index()), image))
        };
        self.images.entry(usage).or_insert_with(decode).clone()
    }
}

/// Actor XML's object colour, or white.
pub(super) fn own_colour(surface: &Surface) -> LinearRgba {
    Srgba::from_u8_array_no_alpha(surface.colour).into()
}

fn set_sides(material: &mut StandardMaterial, is_double_sided: bool) {
    material.double_sided = is_double_sided;
    material.cull_mode = (!is_double_sided).then_some(Face::Back);
}
