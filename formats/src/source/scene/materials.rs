//! The parts of a mesh, and the materials and images that they are drawn with.

use super::{AlphaMode, TextureSlot, Wrap};
use glam::{DAffine2, DAffine3};
use std::sync::Arc;

/// A stretch of a mesh's triangles that has one material.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Above 0.
    pub triangle_count: u32,
    /// `None` if the source gives it none.
    pub material: Option<Arc<Material>>,
    /// The node of the source file that shows it. Empty if the format has no nodes.
    pub node: String,
    /// Which glTF primitive, FBX material slot or COLLADA list of faces it is, counted in that node.
    pub primitive: u32,
    /// From the positions in the source file to those of the mesh's vertices.
    pub transform: DAffine3,
}

impl Part {
    /// A part with no triangles yet, whose vertices are as the file has them.
    pub fn new(node: &str, primitive: usize, material: Option<Arc<Material>>) -> Self {
        let (node, primitive) = (node.into(), primitive as u32);
        Self { triangle_count: 0, material, node, primitive, transform: DAffine3::IDENTITY }
    }
}

/// How a surface looks, in glTF's metallic-roughness model. Each factor multiplies its texture, and all are finite.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Its own name in the file, or `#` and its index.
    pub name: String,
    /// In linear light, with alpha.
    pub base_colour: [f32; 4],
    /// In linear light. It may be above 1.
    pub emissive: [f32; 3],
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// Multiplies the x and y of the normal map.
    pub normal_scale: f32,
    /// How much of the occlusion texture counts, from 0 to 1.
    pub occlusion_strength: f32,
    /// What alpha means.
    pub alpha: AlphaMode,
    /// Whether the backs of its triangles are drawn.
    pub is_double_sided: bool,
    /// Whether it shows its base colour whatever the light.
    pub is_unlit: bool,
    /// At most one for each slot.
    pub textures: Vec<Texture>,
}

impl Material {
    /// White, matt, opaque and no metal.
    pub fn new(name: String) -> Self {
        Self {
            name,
            base_colour: [1.0; 4],
            emissive: [0.0; 3],
            metallic: 0.0,
            roughness: 1.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: AlphaMode::Opaque,
            is_double_sided: false,
            is_unlit: false,
            textures: Vec::new(),
        }
    }

    /// The same with every number finite and within its range.
    pub(in crate::source) fn mended(mut self) -> Self {
        let mend = |number: &mut f32, least: f32, most: f32| {
            *number = if number.is_nan() { least.max(0.0) } else { number.clamp(least, most) };
        };
        let shares = [&mut self.metallic, &mut self.roughness, &mut self.occlusion_strength];
        self.base_colour.iter_mut().chain(shares).for_each(|share| mend(share, 0.0, 1.0));
        self.emissive.iter_mut().for_each(|light| mend(light, 0.0, f32::MAX));
        if let AlphaMode::Mask { cutoff } = &mut self.alpha {
            mend(cutoff, 0.0, f32::MAX);
        }
        let transforms = self.textures.iter_mut().flat_map(|texture| texture.transform.as_flattened_mut());
        transforms.chain([&mut self.normal_scale]).for_each(|number| mend(number, f32::MIN, f32::MAX));
        self
    }

    /// Its texture for one use, if it has one.
    pub fn texture(&self, slot: TextureSlot) -> Option<&Texture> {
        self.textures.iter().find(|texture| texture.slot == slot)
    }
}

/// An image, and how it lies on a surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// What it is for.
    pub slot: TextureSlot,
    /// Textures of one file that show the same image share it.
    pub image: Arc<Image>,
    /// 0 for `Vertex::uv`, and 1 for `VertexExtras::uv1`.
    pub uv_set: u8,
    /// The rows of the matrix from the coordinates as the vertices have them to the image's.
    pub transform: [[f32; 3]; 2],
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// Whether it is magnified without filtering.
    pub is_nearest: bool,
}

impl Texture {
    /// The note for a texture that a vertex has no coordinates for.
    pub(in crate::source) const THIRD_SET: &str =
        "a texture is left out, since it needs a third set of texture coordinates and a bank has two";

    /// The same with this `transform`.
    pub(in crate::source) fn through(self, transform: DAffine2) -> Self {
        // Adding 0 makes −0 equal to it.
        Self {
            transform: [0, 1].map(|row| transform.to_cols_array_2d().map(|column| column[row] as f32 + 0.0)),
            ..self
        }
    }

    /// An image that lies on the first set of coordinates as they are, repeats, and is filtered.
    pub fn new(slot: TextureSlot, image: Arc<Image>) -> Self {
        let transform = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        Self { slot, image, uv_set: 0, transform, wrap: [Wrap::Repeat; 2], is_nearest: false }
    }
}

/// An image file, which is never decoded.
#[derive(Clone, PartialEq)]
pub struct Image {
    /// An external file's path in the input, or `FILE#images[N]` or `FILE#NAME` if it is embedded.
    pub name: String,
    /// Such as `image/png`. Empty if it is not known.
    pub media_type: String,
    /// `None` if the file is missing or cannot be read.
    pub bytes: Option<Arc<[u8]>>,
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let size = self.bytes.as_deref().map(<[u8]>::len);
        f.debug_tuple("Image").field(&self.name).field(&self.media_type).field(&size).finish()
    }
}
