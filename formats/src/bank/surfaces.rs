//! What a renderer needs besides vertices and triangles: parts, materials, images and levels of detail.

use super::tables::tables;
use super::validate::{Checked, Inspection, each, ensure, finite, index, optional, run};
use super::{BankError, Matrix, Run, Tables};
use bytemuck::{Pod, Zeroable};

tables! {
    SurfaceTables, SurfaceTablesBuf;
    /// For each mesh, its run of `levels`, finest first. Meshes past the end of this table have none.
    level_runs: Run = b"LRUN", false;
    /// The levels of detail of all meshes.
    levels: Level = b"LEVL", false;
    /// The parts of all levels.
    parts: Part = b"PART", false;
    /// The further fields of those vertices that have any.
    extras: VertexExtras = b"VEXT", false;
    /// Materials.
    materials: Material = b"MATL", false;
    /// The textures of all materials.
    textures: Texture = b"TEXR", false;
    /// Images.
    images: Image = b"IMAG", false;
    /// The files of all images, as their sources had them.
    image_bytes: u8 = b"IDAT", false;
    /// For each model, its run of `model_images`. Models past the end of this table have none.
    model_image_runs: Run = b"IRUN", false;
    /// The images that actor XML names.
    model_images: ModelImage = b"MIMG", false;
    /// The UTF-8 of these tables. It is apart from the bank's names, so that those are the same with or without images.
    text: u8 = b"STXT", false;
}

/// A mesh at one level of detail. The first level of a mesh has the vertices and triangles of its geometry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Level {
    /// Of the bank's `vertices`. A level that the baker made has those of the first level.
    pub vertices: Run,
    /// Of `extras`: none, or one for each vertex.
    pub extras: Run,
    /// Of the bank's `triangles`.
    pub triangles: Run,
    /// Of `parts`.
    pub parts: Run,
    /// How far its surface is from the first level's, in the bank's units. It never falls from one level to the next.
    pub error: f32,
}

/// Consecutive triangles with one material.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Part {
    /// Of its level's triangles. Empty in a bank without geometry.
    pub triangles: Run,
    /// Into `materials`, or `NONE`.
    pub material: u32,
    /// Of `text`: the node of the source file that shows it.
    pub node: Run,
    /// Which of that node's primitives it is.
    pub primitive: u32,
    /// From the positions in the source file to those in the bank.
    pub transform: Matrix,
}

/// A metallic-roughness material, as glTF defines one. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Material {
    /// Of `text`.
    pub name: Run,
    /// Of `textures`.
    pub textures: Run,
    /// [`Material::MASKED`] and the like.
    pub flags: u32,
    /// With alpha.
    pub base_colour: [f32; 4],
    /// The light that it gives off.
    pub emissive: [f32; 3],
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// Multiplies the x and y of the normal map.
    pub normal_scale: f32,
    /// How much of the occlusion map applies.
    pub occlusion_strength: f32,
    /// The least alpha that a masked material draws.
    pub alpha_cutoff: f32,
}

impl Material {
    /// [`AlphaMode::Mask`].
    pub const MASKED: u32 = 1;
    /// [`AlphaMode::Blend`].
    pub const BLENDED: u32 = 2;
    /// Its back faces are drawn too.
    pub const DOUBLE_SIDED: u32 = 4;
    /// Light does not change it.
    pub const UNLIT: u32 = 8;
}

/// A material's use of an image.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Texture {
    /// Into `images`.
    pub image: u32,
    /// Two rows, from a vertex's coordinates to the image's.
    pub transform: [[f32; 3]; 2],
    /// A place in [`TextureSlot::ALL`]. A texture with a slot past those is passed over.
    pub slot: u16,
    /// 0 or 1.
    pub uv_set: u16,
    /// For `u` and `v`, places in [`Wrap::ALL`].
    pub wrap: [u8; 2],
    /// 1 if its pixels are shown as squares and not interpolated.
    pub is_nearest: u16,
}

/// An image file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Image {
    /// Of `text`: its path in its input, or its place in the model file that embeds it.
    pub name: Run,
    /// Of `text`, such as `image/png`; empty if it is not known.
    pub media_type: Run,
    /// Of `image_bytes`; empty if the bank does not carry it.
    pub bytes: Run,
}

/// The image that one of an actor file's textures names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct ModelImage {
    /// Into the bank's `names`: the file as a variant spells it.
    pub file: u32,
    /// Into `images`.
    pub image: u32,
}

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

impl TextureSlot {
    /// In the order of their numbers.
    pub const ALL: [Self; 9] = [
        Self::BaseColour,
        Self::MetallicRoughness,
        Self::Normal,
        Self::Occlusion,
        Self::Emissive,
        Self::Metallic,
        Self::Roughness,
        Self::Specular,
        Self::Opacity,
    ];
}

impl Wrap {
    /// In the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Repeat, Self::Clamp, Self::Mirror];
}

impl<'a> Tables<'a> {
    /// The levels of a mesh, finest first. None for a mesh with no parts, or in a bank of the first release.
    pub fn levels_of(&self, mesh: u32) -> &'a [Level] {
        self.surfaces.level_runs.get(mesh as usize).map_or(&[], |run| run.of(self.surfaces.levels))
    }

    /// The images of a model's textures.
    pub fn images_of(&self, model: u32) -> &'a [ModelImage] {
        self.surfaces.model_image_runs.get(model as usize).map_or(&[], |run| run.of(self.surfaces.model_images))
    }

    /// A run of the surfaces' text.
    pub fn surface_text(&self, text: Run) -> &'a str {
        std::str::from_utf8(text.of(self.surfaces.text)).unwrap_or_default()
    }
}

pub(super) fn validate(t: &Inspection) -> Result<(), BankError> {
    let own = &t.surfaces;
    if own.level_runs.len() > t.meshes.len() || own.model_image_runs.len() > t.models.len() {
        return Err(BankError::Damaged("it has levels or images for meshes or models that it lacks".into()));
    }
    let text = |text| run(text, own.text).map(drop);
    each("image", own.images, |image| {
        run(image.bytes, own.image_bytes).and(text(image.name)).and(text(image.media_type))
    })?;
    each("model's image", own.model_images, |link| {
        index(link.file, t.names).and(index(link.image, own.images)).map(drop)
    })?;
    each("run of images", own.model_image_runs, |&images| run(images, own.model_images).map(drop))?;
    each("texture", own.textures, |texture| {
        let is_known = texture.uv_set <= 1 && texture.wrap.iter().all(|&wrap| usize::from(wrap) < Wrap::ALL.len());
        ensure(is_known, "the set of coordinates or the wrap is unknown")?;
        index(texture.image, own.images).and(finite(texture.transform.as_flattened()))
    })?;
    each("material", own.materials, |material| {
        run(material.textures, own.textures).and(text(material.name))?;
        finite(bytemuck::cast_slice(&bytemuck::bytes_of(material)[std::mem::offset_of!(Material, base_colour)..]))
    })?;
    each("part", own.parts, |part| {
        optional(part.material, own.materials).and(text(part.node)).and(finite(&part.transform))
    })?;
    each("level", own.levels, |level| check_level(t, level))?;
    each("run of levels", own.level_runs, |&levels| {
        ensure(t.walk(levels, own.levels)?.is_sorted_by_key(|level| level.error), "the errors are out of order")
    })
}

fn check_level(t: &Inspection, level: &Level) -> Checked {
    run(level.vertices, t.vertices).and(run(level.extras, t.surfaces.extras))?;
    ensure([0, level.vertices.len].contains(&level.extras.len), "the vertices and their extras differ in number")?;
    ensure((0.0..=f32::MAX).contains(&level.error), "the error is out of range")?;
    let triangles = run(level.triangles, t.triangles)?;
    t.walk(level.parts, t.surfaces.parts)?.iter().try_for_each(|part| run(part.triangles, triangles).map(drop))
}
