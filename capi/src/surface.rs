//! What a renderer needs to draw a mesh from the bank alone: levels of detail, parts, materials and images.

use crate::*;
use throng::{AlphaMode, LevelInfo, MaterialInfo, TextureSlot, Wrap};

/// A mesh at one level of detail. Every level uses the mesh's palette.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongLevel {
    /// How many vertices its indices choose from.
    pub vertex_count: usize,
    /// Three for each triangle.
    pub index_count: usize,
    /// How far its surface is from the whole mesh's, in the bank's units. It never falls from one level to the next.
    pub error: f32,
    /// Whether its vertices are those of level 0, so that it needs only an index buffer and morph targets apply to it.
    pub shares_vertices: bool,
    /// 0, and room for later versions.
    pub reserved: [u32; 4],
}

/// What a vertex has besides the fields of `ThrongVertex`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongVertexExtras {
    /// As in glTF: a unit vector along u, and then 1 or -1, by which `normal x tangent` is multiplied to give the
    /// bitangent. Zeros unless the source has tangents or the material a normal map.
    pub tangent: [f32; 4],
    /// The second set of texture coordinates, or zeros.
    pub uv1: [f32; 2],
    /// The source's vertex colour alone, for an engine that applies the material's base colour itself.
    pub own_colour: [u8; 4],
}

/// Consecutive triangles of a level that have one material.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongPart {
    /// 0 if the source gives it none.
    pub material: ThrongHandle,
    /// Among its level's indices.
    pub first_index: usize,
    /// 0 if the bank was baked without geometry.
    pub index_count: usize,
    /// The node that shows it in the source file.
    pub node: ThrongText,
    /// From the positions in the source file to those of the bank's vertices.
    pub transform: ThrongTransform,
    /// Which of that node's glTF primitives, FBX material slots or COLLADA lists of polygons it is.
    pub primitive: u32,
    /// 0, and room for later versions.
    pub reserved: [u32; 3],
}

/// What the base colour's alpha means.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThrongAlphaMode {
    /// Nothing.
    Opaque,
    /// The surface is cut away where alpha is below the cutoff.
    Mask,
    /// The surface is blended with what lies behind it.
    Blend,
}

/// A metallic-roughness material, with the meanings that glTF gives. Each factor multiplies its texture, if it has one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongMaterialInfo {
    /// Its name in the source file.
    pub name: ThrongText,
    /// Linear, with alpha. A vertex's `colour` already has it, so multiply only its `own_colour` by this.
    pub base_colour: [f32; 4],
    /// The light that it gives off: linear, and perhaps above 1.
    pub emissive: [f32; 3],
    /// From 0 for a dielectric to 1 for a metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1 for a matt surface.
    pub roughness: f32,
    /// Multiplies the x and y of the normal map.
    pub normal_scale: f32,
    /// How much of the occlusion map applies.
    pub occlusion_strength: f32,
    /// What alpha means.
    pub alpha_mode: ThrongAlphaMode,
    /// The least alpha that a mask draws.
    pub alpha_cutoff: f32,
    /// Whether its back faces are drawn too.
    pub is_double_sided: bool,
    /// Whether it shows its base colour whatever the light.
    pub is_unlit: bool,
}

/// What a material uses a texture for.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongTextureSlot {
    /// The colour in sRGB, and alpha.
    BaseColour,
    /// Roughness in green and metalness in blue.
    MetallicRoughness,
    /// A normal map in tangent space.
    Normal,
    /// Ambient occlusion, in red.
    Occlusion,
    /// The light that the surface gives off, in sRGB.
    Emissive,
    /// Metalness in an image of its own.
    Metallic,
    /// Roughness in an image of its own.
    Roughness,
    /// The specular colour of an older kind of material.
    Specular,
    /// Opacity in an image of its own.
    Opacity,
}

/// What a texture shows beyond its edge.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongWrap {
    /// The image again.
    Repeat,
    /// The pixel at the edge.
    Clamp,
    /// The image again, mirrored each time.
    Mirror,
}

/// A material's use of an image.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongMaterialTexture {
    /// What it shows.
    pub image: ThrongHandle,
    /// A `ThrongTextureSlot`. Pass over one that you do not know.
    pub slot: u32,
    /// 0 for a vertex's `uv`, and 1 for its `uv1`.
    pub uv_set: u32,
    /// Two rows of three, which multiply (u, v, 1) to give the place in the image.
    pub transform: [f32; 6],
    /// A `ThrongWrap` along u, and one along v.
    pub wrap: [u32; 2],
    /// Whether its pixels are shown as squares and not interpolated.
    pub is_nearest: bool,
    /// 0, and room for later versions.
    pub reserved: [u32; 3],
}

/// An image file, as its source had it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongImageInfo {
    /// Its path in its input folder, or `FILE#...` if a model file embeds it.
    pub name: ThrongText,
    /// Such as `image/png`; empty if it is not known.
    pub media_type: ThrongText,
    /// The file, undecoded, which lives as long as the bank. Null if the bank does not carry it.
    pub bytes: *const u8,
    /// How many bytes there are.
    pub byte_count: usize,
}

unsafe fn level_of<'a>(bank: *const ThrongBank, mesh: ThrongHandle, level: u32) -> Result<LevelInfo<'a>> {
    let mut levels = mesh_of(bank, mesh)?.levels();
    let count = levels.len();
    levels.nth(level as usize).map_or_else(|| no_choice("the level", level, count), Ok)
}

unsafe fn material_of<'a>(bank: *const ThrongBank, material: ThrongHandle) -> Result<MaterialInfo<'a>> {
    Ok(bank_at(bank)?.material_info(Id::of(material)?)?)
}

/// Lists up to `capacity` of a mesh's levels of detail, from the whole mesh to the coarsest. There is always level 0.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_levels(
    bank: *const ThrongBank,
    mesh: ThrongHandle,
    levels: *mut ThrongLevel,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let copy = |own: LevelInfo| ThrongLevel {
        vertex_count: own.vertices().len(),
        index_count: own.triangles().len() * 3,
        error: own.error(),
        shares_vertices: own.shares_vertices(),
        reserved: [0; 4],
    };
    call(|| list((levels, capacity, count), mesh_of(bank, mesh)?.levels().map(copy)))
}

/// As `throng_mesh_vertices`, for one level.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_level_vertices(
    bank: *const ThrongBank,
    mesh: ThrongHandle,
    level: u32,
    vertices: *mut ThrongVertex,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let copy = |throng::Vertex { position, normal, uv, joints, weights, colour, .. }| ThrongVertex {
        position,
        normal,
        uv,
        joints,
        weights,
        colour,
    };
    call(|| list((vertices, capacity, count), level_of(bank, mesh, level)?.vertices().map(copy)))
}

/// Lists up to `capacity` of the further fields of a level's vertices, in the same order.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_level_vertex_extras(
    bank: *const ThrongBank,
    mesh: ThrongHandle,
    level: u32,
    extras: *mut ThrongVertexExtras,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let copy = |throng::Vertex { tangent, uv1, own_colour, .. }| ThrongVertexExtras { tangent, uv1, own_colour };
    call(|| list((extras, capacity, count), level_of(bank, mesh, level)?.vertices().map(copy)))
}

/// As `throng_mesh_indices`, for one level.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_level_indices(
    bank: *const ThrongBank,
    mesh: ThrongHandle,
    level: u32,
    indices: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| list((indices, capacity, count), level_of(bank, mesh, level)?.triangles().as_flattened().iter().copied()))
}

/// Lists up to `capacity` of a level's parts, in the order of their indices.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_level_parts(
    bank: *const ThrongBank,
    mesh: ThrongHandle,
    level: u32,
    parts: *mut ThrongPart,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| {
        let all = level_of(bank, mesh, level)?.parts().map(|own| ThrongPart {
            material: bits(own.material().map(|material| material.id())),
            first_index: own.triangles().start * 3,
            index_count: own.triangles().len() * 3,
            node: own.node().into(),
            transform: own.transform().into(),
            primitive: own.primitive(),
            reserved: [0; 3],
        });
        list((parts, capacity, count), all)
    })
}

/// Describes a material.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_material_info(
    bank: *const ThrongBank,
    material: ThrongHandle,
    info: *mut ThrongMaterialInfo,
    size: usize,
) -> ThrongStatus {
    describe(info, size, || {
        let own = material_of(bank, material)?;
        let (alpha_mode, alpha_cutoff) = match own.alpha_mode() {
            AlphaMode::Opaque => (ThrongAlphaMode::Opaque, 0.0),
            AlphaMode::Mask { cutoff } => (ThrongAlphaMode::Mask, cutoff),
            AlphaMode::Blend => (ThrongAlphaMode::Blend, 0.0),
        };
        Ok(ThrongMaterialInfo {
            name: own.name().into(),
            base_colour: own.base_colour(),
            emissive: own.emissive(),
            metallic: own.metallic(),
            roughness: own.roughness(),
            normal_scale: own.normal_scale(),
            occlusion_strength: own.occlusion_strength(),
            alpha_mode,
            alpha_cutoff,
            is_double_sided: own.is_double_sided(),
            is_unlit: own.is_unlit(),
        })
    })
}

/// Lists up to `capacity` of a material's textures, of which each slot has one at most.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_material_textures(
    bank: *const ThrongBank,
    material: ThrongHandle,
    textures: *mut ThrongMaterialTexture,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| {
        let all = material_of(bank, material)?.textures().map(|own| ThrongMaterialTexture {
            image: own.image.id().bits(),
            slot: number(own.slot, &TextureSlot::ALL),
            uv_set: own.uv_set.into(),
            transform: std::array::from_fn(|at| own.transform[at / 3][at % 3]),
            wrap: own.wrap.map(|wrap| number(wrap, &Wrap::ALL)),
            is_nearest: own.is_nearest,
            reserved: [0; 3],
        });
        list((textures, capacity, count), all)
    })
}

/// Describes an image.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_image_info(
    bank: *const ThrongBank,
    image: ThrongHandle,
    info: *mut ThrongImageInfo,
    size: usize,
) -> ThrongStatus {
    describe(info, size, || {
        let own = bank_at(bank)?.image_info(Id::of(image)?)?;
        let (bytes, byte_count) = own.bytes().map_or((std::ptr::null(), 0), |bytes| (bytes.as_ptr(), bytes.len()));
        Ok(ThrongImageInfo { name: own.name().into(), media_type: own.media_type().into(), bytes, byte_count })
    })
}

/// Gives the image of an appearance's texture for a sampler, such as `baseTex`; 0 if it has none.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_appearance_image(
    bank: *const ThrongBank,
    appearance: ThrongAppearance,
    sampler: ThrongText,
    image: *mut ThrongHandle,
) -> ThrongStatus {
    answer(image, || Ok(bits(looks_of(bank, appearance)?.image(sampler.get()?).map(|own| own.id()))))
}
