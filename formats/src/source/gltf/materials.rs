//! What a material means for vertices: their colour, and where its textures lie on them.

use glam::{DAffine2, DVec2, DVec4};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Material {
    pbr_metallic_roughness: Surface,
    normal_texture: Option<Texture>,
    occlusion_texture: Option<Texture>,
    emissive_texture: Option<Texture>,
    extensions: Extensions,
}

#[derive(Default, Deserialize)]
struct Extensions {
    #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
    specular_glossiness: Option<Surface>,
}

/// The two shading models have the same parts under different names.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Surface {
    #[serde(alias = "diffuseFactor")]
    base_color_factor: Option<[f32; 4]>,
    #[serde(alias = "diffuseTexture")]
    base_color_texture: Option<Texture>,
    #[serde(alias = "specularGlossinessTexture")]
    metallic_roughness_texture: Option<Texture>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Texture {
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
#[derive(Default)]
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
