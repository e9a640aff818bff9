//! What a renderer needs besides vertices and triangles: parts, materials, images and levels of detail.

use bytemuck::{Pod, Zeroable};

/// What a vertex has besides the fields of [`Vertex`](super::Vertex).
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct VertexExtras {
    /// As in glTF: a unit vector along `u`, and then 1 or −1, by which `normal × tangent` is multiplied to give the
    /// bitangent. Zeros if it has none.
    pub tangent: [f32; 4],
    /// The second set of texture coordinates.
    pub uv1: [f32; 2],
    /// The source's vertex colour alone, without its material's: sRGB and linear alpha.
    pub own_colour: [u8; 4],
}

/// What a material uses a texture for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum TextureSlot {
    /// The colour in sRGB, and alpha.
    BaseColour,
    /// Roughness in green and metalness in blue, as glTF packs them.
    MetallicRoughness,
    /// A normal map in tangent space.
    Normal,
    /// Ambient occlusion, in red.
    Occlusion,
    /// The light that the surface gives off, in sRGB.
    Emissive,
    /// Metalness in an image of its own, as FBX has it.
    Metallic,
    /// Roughness in an image of its own.
    Roughness,
    /// The specular colour of an older kind of material.
    Specular,
    /// Opacity in an image of its own.
    Opacity,
}

/// What a texture shows beyond its edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// The pixel at the edge.
    Clamp,
    /// The image again, mirrored each time.
    Mirror,
}

/// What the base colour's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface is cut away where alpha is low.
    Mask {
        /// The least alpha that is drawn.
        cutoff: f32,
    },
    /// The surface is blended with what lies behind it.
    Blend,
}
