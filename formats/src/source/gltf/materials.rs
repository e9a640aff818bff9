//! Reads materials, and what they mean for vertices: their colour, and where textures lie on them.
//!
//! What vertices do not depend on is taken from plain JSON, so that a fault in it gives only the default.

use super::textures::Textures;
use super::{Accessors, Document};
use crate::source::scene::{self, AlphaMode, Images, TextureSlot};
use glam::{DAffine2, DVec2, DVec4};
use gltf::json::Value;
use serde::Deserialize;
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Material {
    pbr_metallic_roughness: Surface,
    normal_texture: Option<Texture>,
    occlusion_texture: Option<Texture>,
    emissive_texture: Option<Texture>,
    name: Value,
    emissive_factor: Value,
    alpha_mode: Value,
    alpha_cutoff: Value,
    double_sided: Value,
    extensions: Extensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Extensions {
    #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
    specular_glossiness: Option<Surface>,
    #[serde(rename = "KHR_materials_emissive_strength")]
    emissive_strength: Value,
    #[serde(rename = "KHR_materials_unlit")]
    unlit: Value,
}

/// The two shading models have the same parts under different names.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Surface {
    #[serde(alias = "diffuseFactor")]
    base_color_factor: Option<[f32; 4]>,
    #[serde(alias = "diffuseTexture")]
    base_color_texture: Option<Texture>,
    #[serde(alias = "specularGlossinessTexture")]
    metallic_roughness_texture: Option<Texture>,
    metallic_factor: Value,
    roughness_factor: Value,
    glossiness_factor: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Texture {
    index: Value,
    /// Of a normal map.
    scale: Value,
    /// Of an occlusion texture.
    strength: Value,
    tex_coord: u32,
    extensions: TextureExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TextureExtensions {
    #[serde(rename = "KHR_texture_transform")]
    transform: TextureTransform,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: [f64; 2],
    /// In radians, anticlockwise.
    rotation: f64,
    scale: Option<[f64; 2]>,
    tex_coord: Option<u32>,
}

/// Where a vertex lies on a texture.
#[derive(Default, PartialEq)]
pub struct Mapping {
    /// Which of its sets of texture coordinates is used.
    pub set: u32,
    pub transform: DAffine2,
}

impl Material {
    /// A file that has both shading models means the core one only for programs that lack the extension.
    fn surface(&self) -> &Surface {
        self.extensions.specular_glossiness.as_ref().unwrap_or(&self.pbr_metallic_roughness)
    }

    /// In linear light, with alpha.
    pub fn colour(&self) -> DVec4 {
        self.surface().base_color_factor.map_or(DVec4::ONE, |factor| factor.map(f64::from).into())
    }

    /// That of its base colour texture. Without one it is that of another texture on the first set, since gltfpack
    /// undoes its rounding of texture coordinates in each texture's transform.
    pub fn mapping(&self) -> Mapping {
        let Surface { base_color_texture, metallic_roughness_texture, .. } = self.surface();
        let others =
            [&self.normal_texture, metallic_roughness_texture, &self.emissive_texture, &self.occlusion_texture];
        let other = || others.into_iter().flatten().map(Texture::mapping).find(|mapping| mapping.set == 0);
        base_color_texture.as_ref().map(Texture::mapping).or_else(other).unwrap_or_default()
    }

    /// The set that becomes a vertex's second: the lowest that a texture needs besides [`Self::mapping`]. If none does,
    /// it is whichever of the first two that leaves over.
    pub fn second_set(&self) -> u32 {
        let first = self.mapping();
        let others = self.textures().map(|(_, texture)| texture.mapping()).filter(|it| it.after(&first).is_none());
        others.map(|mapping| mapping.set).min().unwrap_or(u32::from(first.set == 0))
    }

    fn textures(&self) -> impl Iterator<Item = (TextureSlot, &Texture)> {
        let is_metallic = self.extensions.specular_glossiness.is_none();
        let textures = [
            (TextureSlot::BaseColour, &self.surface().base_color_texture),
            (
                if is_metallic { TextureSlot::MetallicRoughness } else { TextureSlot::Specular },
                &self.surface().metallic_roughness_texture,
            ),
            (TextureSlot::Normal, &self.normal_texture),
            (TextureSlot::Occlusion, &self.occlusion_texture),
            (TextureSlot::Emissive, &self.emissive_texture),
        ];
        textures.into_iter().filter_map(|(slot, texture)| Some((slot, texture.as_ref()?)))
    }

    /// All but its textures. `index` is its place in the file.
    fn factors(&self, index: usize) -> scene::Material {
        let number = |value: &Value, default: f32| value.as_f64().map_or(default, |number| number as f32);
        let surface = self.surface();
        let (metallic, roughness) = match self.extensions.specular_glossiness {
            None => (number(&surface.metallic_factor, 1.0), number(&surface.roughness_factor, 1.0)),
            // Glossiness that is in a texture has no slot, and its factor alone would make the surface a mirror.
            Some(_) if surface.metallic_roughness_texture.is_some() => {
                (0.0, 1.0 - 0.5 * number(&surface.glossiness_factor, 1.0))
            }
            Some(_) => (0.0, 1.0 - number(&surface.glossiness_factor, 1.0)),
        };
        let strength = number(&self.extensions.emissive_strength["emissiveStrength"], 1.0);
        scene::Material {
            name: self.name.as_str().filter(|name| !name.is_empty()).map_or_else(|| format!("#{index}"), String::from),
            base_colour: self.colour().as_vec4().into(),
            emissive: [0, 1, 2].map(|channel| number(&self.emissive_factor[channel], 0.0) * strength),
            metallic,
            roughness,
            normal_scale: self.normal_texture.as_ref().map_or(1.0, |texture| number(&texture.scale, 1.0)),
            occlusion_strength: self.occlusion_texture.as_ref().map_or(1.0, |texture| number(&texture.strength, 1.0)),
            alpha: match self.alpha_mode.as_str() {
                Some("MASK") => AlphaMode::Mask { cutoff: number(&self.alpha_cutoff, 0.5) },
                Some("BLEND") => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            is_double_sided: self.double_sided == true,
            is_unlit: self.extensions.unlit.is_object(),
            textures: Vec::new(),
        }
    }
}

impl Mapping {
    /// What is left of it for coordinates that have been through `first`, if it can be had from those.
    fn after(&self, first: &Self) -> Option<DAffine2> {
        if self == first {
            return Some(DAffine2::IDENTITY);
        }
        (self.set == first.set).then(|| self.transform * first.transform.inverse()).filter(DAffine2::is_finite)
    }
}

/// The materials that primitives have asked for so far.
pub struct Materials<'a, 'b> {
    sources: &'a [Material],
    textures: Textures<'a, 'b>,
    known: HashMap<usize, Arc<scene::Material>>,
}

impl<'a, 'b> Materials<'a, 'b> {
    pub fn new(document: &'a Document, images: &'a mut Images<'b>) -> Self {
        Self { sources: &document.materials, textures: Textures::new(document, images), known: HashMap::new() }
    }

    /// Notes what is lost of the surface of a `part` of the file.
    pub fn note(&mut self, part: &str, message: String) {
        self.textures.images.note(part, message);
    }

    /// The file has a material at `index`.
    pub fn read(&mut self, index: usize, accessors: &mut Accessors) -> Arc<scene::Material> {
        if let Some(known) = self.known.get(&index) {
            return known.clone();
        }
        let (source, part) = (&self.sources[index], format!("materials[{index}]"));
        let (mut material, first, second) = (source.factors(index), source.mapping(), source.second_set());
        for (slot, texture) in source.textures() {
            let own = texture.mapping();
            let (uv_set, transform) = match own.after(&first) {
                Some(transform) => (0, transform),
                None if own.set == second => (1, own.transform),
                None => {
                    self.note(&part, scene::Texture::THIRD_SET.into());
                    continue;
                }
            };
            match self.textures.read(slot, &texture.index, accessors) {
                Some(texture) => material.textures.push(scene::Texture { uv_set, ..texture.through(transform) }),
                None => self.note(&part, "a texture is left out, since it has no image".into()),
            }
        }
        self.known.entry(index).or_insert(Arc::new(material.mended())).clone()
    }
}

impl Texture {
    fn mapping(&self) -> Mapping {
        let TextureTransform { offset, rotation, scale, tex_coord } = self.extensions.transform;
        // v points down, so an anticlockwise turn is one from v towards u.
        let transform =
            DAffine2::from_scale_angle_translation(scale.map_or(DVec2::ONE, Into::into), -rotation, offset.into());
        Mapping { set: tex_coord.unwrap_or(self.tex_coord), transform }
    }
}
