//! Reads materials and their textures. `ufbx` has put each program's shaders into the same terms.

use super::transform::vector_property;
use super::{name_of, property};
use crate::source::scene::{AlphaMode, Image, Images, Material, Texture, TextureSlot, Unplaced, Wrap, file_name};
use glam::{DAffine2, DVec2, DVec3, DVec4};
use std::collections::HashMap;
use std::sync::Arc;
use ufbx::{MaterialMap, ShaderType, WrapMode};

/// The materials that meshes have asked for so far.
pub struct Materials<'a, 'b> {
    pub images: &'a mut Images<'b>,
    /// By their ids, with the name of each texture's set of coordinates.
    known: HashMap<u32, Unplaced<String>>,
    /// By the ids of their textures.
    shown: HashMap<u32, Option<Arc<Image>>>,
    /// By where `ufbx` keeps their bytes, which textures of one file name share.
    embedded: HashMap<*const u8, Arc<Image>>,
}

/// A material's base colour, in linear light. A texture takes the place of that colour, which is then often black.
pub fn tint(material: &ufbx::Material) -> DVec4 {
    let base = &material.pbr.base_color;
    colour(base).filter(|_| base.texture.is_none()).unwrap_or(DVec3::ONE).extend(1.0)
}

fn colour(map: &MaterialMap) -> Option<DVec3> {
    map.has_value.then_some(DVec3::new(map.value_vec4.x, map.value_vec4.y, map.value_vec4.z))
}

fn number(map: &MaterialMap) -> Option<f64> {
    map.has_value.then_some(map.value_vec4.x)
}

/// Whether it is one of FBX's own two shaders, which know no metalness or roughness.
fn is_classic(material: &ufbx::Material) -> bool {
    matches!(material.shader_type, ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong)
}

/// From 0 to 1. Exporters disagree on what a classic shader's transparency means, but most write `Opacity` as well.
fn opacity(material: &ufbx::Material) -> f64 {
    if !is_classic(material) {
        return number(&material.pbr.opacity).unwrap_or(1.0);
    }
    let through = colour(&material.fbx.transparency_color).unwrap_or_default().element_sum() / 3.0;
    let worked_out = 1.0 - through * material.fbx.transparency_factor.value_vec4.x;
    property(&material.element, "Opacity").map_or(worked_out, |opacity| opacity.value_vec4.x)
}

/// The texture of the first of `maps` that has one in use. Of layered textures it is the lowest.
fn file_texture<'a>(maps: &[&'a MaterialMap]) -> Option<&'a ufbx::Texture> {
    let mut textures = maps.iter().filter(|map| map.texture_enabled).filter_map(|map| map.texture.as_deref());
    textures.find_map(|texture| texture.file_textures.iter().next().map(|file| &**file))
}

impl<'a, 'b> Materials<'a, 'b> {
    pub fn new(images: &'a mut Images<'b>) -> Self {
        Self { images, known: HashMap::new(), shown: HashMap::new(), embedded: HashMap::new() }
    }

    /// The material as it lies on `shape`. A texture whose set of coordinates the mesh lacks uses the first.
    pub fn on(&mut self, source: &ufbx::Material, shape: &ufbx::Mesh) -> Arc<Material> {
        let id = source.element.element_id;
        let mut material = self.known.remove(&id).unwrap_or_else(|| self.read(source));
        let set = |name: &String| shape.uv_sets.iter().take(8).position(|set| *set.name == **name).unwrap_or(0);
        let placed = material.place(set, self.images);
        self.known.insert(id, material);
        placed
    }

    fn read(&mut self, source: &ufbx::Material) -> Unplaced<String> {
        let (pbr, fbx, features) = (&source.pbr, &source.fbx, &source.features);
        // A classic shader's map of shininess is no map of roughness.
        let modern = |map| if is_classic(source) { Vec::new() } else { vec![map] };
        let maps = [
            (TextureSlot::BaseColour, vec![&pbr.base_color]),
            (TextureSlot::Normal, vec![&pbr.normal_map, &fbx.normal_map]),
            (TextureSlot::Occlusion, vec![&pbr.ambient_occlusion]),
            (TextureSlot::Emissive, vec![&pbr.emission_color]),
            (TextureSlot::Metallic, modern(&pbr.metalness)),
            (TextureSlot::Roughness, modern(&pbr.roughness)),
            (TextureSlot::Specular, vec![&pbr.specular_color, &fbx.specular_color, &fbx.specular_factor]),
            (TextureSlot::Opacity, vec![&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor]),
        ];
        let textures =
            Vec::from_iter(maps.into_iter().filter_map(|(slot, maps)| self.texture(slot, file_texture(&maps)?)));
        // A texture takes the place of its value, where glTF's would multiply it.
        let has = |slot| textures.iter().any(|(texture, _)| texture.slot == slot);
        let factor = |slot, value: f64| if has(slot) { 1.0 } else { value as f32 };
        let glow = if has(TextureSlot::Emissive) { Some(DVec3::ONE) } else { colour(&pbr.emission_color) };
        let alpha = factor(TextureSlot::Opacity, opacity(source));
        let normal_scale = number(&fbx.bump_factor).filter(|_| source.shader_type == ShaderType::BlenderPhong);
        // `ufbx` works roughness out from glossiness without marking it as given.
        let roughness = (pbr.roughness.has_value || pbr.glossiness.has_value).then_some(pbr.roughness.value_vec4.x);
        let material = Material {
            base_colour: tint(source).as_vec4().with_w(alpha).into(),
            emissive: (glow.unwrap_or_default() * number(&pbr.emission_factor).unwrap_or(1.0)).as_vec3().into(),
            metallic: factor(TextureSlot::Metallic, number(&pbr.metalness).unwrap_or(0.0)),
            roughness: factor(TextureSlot::Roughness, roughness.unwrap_or(1.0)),
            normal_scale: normal_scale.filter(|_| has(TextureSlot::Normal)).unwrap_or(1.0) as f32,
            alpha: if alpha < 1.0 || has(TextureSlot::Opacity) { AlphaMode::Blend } else { AlphaMode::Opaque },
            is_double_sided: features.double_sided.enabled,
            is_unlit: features.unlit.enabled,
            ..Material::new(name_of(&source.element, source.element.typed_id as usize))
        };
        Unplaced::new(material, textures)
    }

    fn texture(&mut self, slot: TextureSlot, source: &ufbx::Texture) -> Option<(Texture, String)> {
        let id = source.element.element_id;
        let image = self.shown.remove(&id).unwrap_or_else(|| self.image(source));
        self.shown.insert(id, image.clone());
        let wrap =
            [source.wrap_u, source.wrap_v].map(|it| if it == WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
        let [scale, angles, offset] = [("Scaling", 1.0), ("Rotation", 0.0), ("Translation", 0.0)]
            .map(|(name, default)| vector_property(&source.element, name, default));
        let own = DAffine2::from_scale_angle_translation(scale.truncate(), angles.z.to_radians(), offset.truncate());
        // The file counts v from the bottom, both on the mesh and on the image.
        let flip = DAffine2::from_scale_angle_translation(DVec2::new(1.0, -1.0), 0.0, DVec2::Y);
        let texture = Texture { wrap, ..Texture::new(slot, image?) };
        Some((texture.through(flip * own * flip), source.uv_set.to_string()))
    }

    /// `None` if the texture neither holds an image nor names one.
    fn image(&mut self, source: &ufbx::Texture) -> Option<Arc<Image>> {
        let videos = source.video.iter().flat_map(|video| [&video.relative_filename, &video.absolute_filename]);
        let paths = [&source.relative_filename, &source.absolute_filename].into_iter().chain(videos);
        let paths = Vec::from_iter(paths.map(|path| &**path).filter(|path| !file_name(path).is_empty()));
        if source.content.is_empty() {
            return (!paths.is_empty()).then(|| self.images.external(&paths, ""));
        }
        let name = paths.first().map_or(&*source.element.name, |path| file_name(path));
        let read = || self.images.embedded(name, "", Ok(&source.content));
        Some(self.embedded.entry(source.content.as_ptr()).or_insert_with(read).clone())
    }
}
