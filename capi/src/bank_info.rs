//! What a renderer and a game need to know of a bank's rigs, clips, meshes, units and appearances.

use crate::*;
use throng::{Appearance, AppearanceInfo, MeshInfo};

/// A rig.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongRigInfo {
    /// A mesh without geometry whose palette is the joints themselves, in model space.
    pub skeleton: ThrongHandle,
    /// The diagonal of the rest pose's box.
    pub size: f32,
}

/// A clip.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongClipInfo {
    /// The rig that it was baked for.
    pub rig: ThrongHandle,
    /// Its length, which may be 0.
    pub duration_us: u64,
    /// Holds the rig's joints and meshes throughout.
    pub bounds: ThrongBounds,
    /// How one whole cycle moves an actor.
    pub root_motion: ThrongRootMotion,
    /// The level distance that its root motion covers in a second.
    pub speed: f32,
    /// Whether it loops unless told otherwise.
    pub loops: bool,
    /// Whether it holds differences, for an additive stage.
    pub is_additive: bool,
}

/// A marker of a clip.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongMarker {
    /// A note's name, or else the kind's.
    pub name: ThrongText,
    /// From 0 at the clip's start to 1 at its end.
    pub phase: f64,
    /// What passing it reports.
    pub kind: ThrongEventKind,
    /// 0, and room for later versions.
    pub reserved: [u32; 3],
}

/// A mesh.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongMeshInfo {
    /// The rig that it is skinned to, or 0 if it is rigid.
    pub rig: ThrongHandle,
    /// The matrices of its palette.
    pub joint_count: usize,
    /// 0 if the bank was baked without geometry.
    pub vertex_count: usize,
    /// Three for each triangle.
    pub index_count: usize,
}

/// One matrix of a mesh's palette.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongJoint {
    /// The joint's name.
    pub name: ThrongText,
    /// From the mesh's space to the joint's.
    pub inverse_bind: ThrongTransform,
    /// The place in the palette of its nearest ancestor that has one, or -1.
    pub parent: i32,
    /// 0, and room for later versions.
    pub reserved: [u32; 3],
}

/// A vertex of a mesh.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongVertex {
    /// In the mesh's space.
    pub position: [f32; 3],
    /// Of unit length, or zero if the source has none.
    pub normal: [f32; 3],
    /// The first set of texture coordinates.
    pub uv: [f32; 2],
    /// Places in the mesh's palette.
    pub joints: [u16; 4],
    /// They sum to 1 in a skinned mesh, and are 0 in a rigid one.
    pub weights: [f32; 4],
    /// sRGB and linear alpha.
    pub colour: [u8; 4],
}

/// A unit's template.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongUnitInfo {
    /// The distance in a second, or 0.
    pub walk_speed: f32,
    /// The distance in a second, or 0.
    pub run_speed: f32,
}

/// One of a template's attacks, or its healing.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongUnitAttack {
    /// The name of its state, such as `attack_ranged`.
    pub state: ThrongHandle,
    /// Its repeat and prepare times.
    pub attack: ThrongAttack,
    /// 0, and room for later versions.
    pub reserved: [u64; 2],
}

/// A model with one variant of each of its groups: a key under which a renderer can keep its material.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongAppearance {
    /// The actor file; 0 for a plain actor's mesh, whose material is its source file's.
    pub model: ThrongHandle,
    /// Which variants.
    pub choices: u64,
}

impl From<Option<Appearance>> for ThrongAppearance {
    fn from(own: Option<Appearance>) -> Self {
        Self { model: bits(own.map(|own| own.model())), choices: own.map_or(0, |own| own.choices()) }
    }
}

/// What actor XML says about the looks of one appearance.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongAppearanceInfo {
    /// The material's file; empty if there is none.
    pub material: ThrongText,
    /// The particle system's file; empty unless it is an emitter.
    pub particles: ThrongText,
    /// Along X and along Z.
    pub decal_size: [f32; 2],
    /// Along X and along Z.
    pub decal_offset: [f32; 2],
    /// About +Y, in radians.
    pub decal_angle: f32,
    /// The object colour: red, green and blue.
    pub colour: [u8; 3],
    /// Whether it has an object colour.
    pub has_colour: bool,
    /// Whether it is a texture laid on the ground.
    pub is_decal: bool,
}

/// A texture of an appearance.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongTexture {
    /// Such as `baseTex`.
    pub sampler: ThrongText,
    /// As actor XML spells it.
    pub file: ThrongText,
}

pub(crate) unsafe fn mesh_of<'a>(bank: *const ThrongBank, mesh: ThrongHandle) -> Result<MeshInfo<'a>> {
    Ok(bank_at(bank)?.mesh_info(Id::of(mesh)?)?)
}

pub(crate) unsafe fn looks_of<'a>(bank: *const ThrongBank, appearance: ThrongAppearance) -> Result<AppearanceInfo<'a>> {
    let bank = bank_at(bank)?;
    Ok(bank.appearance_info(Appearance::from_parts(bank, Id::of(appearance.model)?, appearance.choices)?)?)
}

/// Describes a rig.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_rig_info(
    bank: *const ThrongBank,
    rig: ThrongHandle,
    info: *mut ThrongRigInfo,
    size: usize,
) -> ThrongStatus {
    describe(info, size, || {
        let rig = bank_at(bank)?.rig_info(Id::of(rig)?)?;
        Ok(ThrongRigInfo { skeleton: rig.skeleton().id().bits(), size: rig.size() })
    })
}

/// Lists up to `capacity` of the meshes that an actor spawned from the rig draws.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_rig_meshes(
    bank: *const ThrongBank,
    rig: ThrongHandle,
    meshes: *mut ThrongHandle,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| {
        list((meshes, capacity, count), bank_at(bank)?.rig_info(Id::of(rig)?)?.meshes().map(|mesh| mesh.id().bits()))
    })
}

/// Describes a clip.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_clip_info(
    bank: *const ThrongBank,
    clip: ThrongHandle,
    info: *mut ThrongClipInfo,
    size: usize,
) -> ThrongStatus {
    describe(info, size, || {
        let clip = bank_at(bank)?.clip_info(Id::of(clip)?)?;
        Ok(ThrongClipInfo {
            rig: clip.rig().id().bits(),
            duration_us: micros(clip.duration()),
            bounds: clip.bounds().into(),
            root_motion: clip.root_motion().unwrap_or_default().into(),
            speed: clip.speed(),
            loops: clip.loops(),
            is_additive: clip.is_additive(),
        })
    })
}

/// Lists up to `capacity` of a clip's own markers, in order.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_clip_markers(
    bank: *const ThrongBank,
    clip: ThrongHandle,
    markers: *mut ThrongMarker,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| {
        let all = bank_at(bank)?.clip_info(Id::of(clip)?)?.markers();
        let all = all.map(|own| ThrongMarker {
            name: own.name.into(),
            phase: own.phase,
            kind: own.kind.into(),
            reserved: [0; 3],
        });
        list((markers, capacity, count), all)
    })
}

/// Describes a mesh.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_info(
    bank: *const ThrongBank,
    mesh: ThrongHandle,
    info: *mut ThrongMeshInfo,
    size: usize,
) -> ThrongStatus {
    describe(info, size, || {
        let mesh = mesh_of(bank, mesh)?;
        Ok(ThrongMeshInfo {
            rig: bits(mesh.rig().map(|rig| rig.id())),
            joint_count: mesh.joints().len(),
            vertex_count: mesh.vertices().len(),
            index_count: mesh.triangles().len() * 3,
        })
    })
}

/// Lists up to `capacity` of the matrices of a mesh's palette, in order.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_joints(
    bank: *const ThrongBank,
    mesh: ThrongHandle,
    joints: *mut ThrongJoint,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| {
        let all = mesh_of(bank, mesh)?.joints().map(|joint| ThrongJoint {
            name: joint.name.into(),
            inverse_bind: joint.inverse_bind.into(),
            parent: joint.parent.map_or(-1, |parent| parent as i32),
            reserved: [0; 3],
        });
        list((joints, capacity, count), all)
    })
}

/// Lists up to `capacity` of the names of a mesh's prop points.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_points(
    bank: *const ThrongBank,
    mesh: ThrongHandle,
    names: *mut ThrongText,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| list((names, capacity, count), mesh_of(bank, mesh)?.points().map(ThrongText::from)))
}

/// Lists up to `capacity` of a mesh's vertices. Opening a bank does not check them, so from an untrusted one their
/// joints may lie outside the palette.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_vertices(
    bank: *const ThrongBank,
    mesh: ThrongHandle,
    vertices: *mut ThrongVertex,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    throng_level_vertices(bank, mesh, 0, vertices, capacity, count)
}

/// Lists up to `capacity` of the corners of a mesh's triangles, wound so that `(b - a) x (c - a)` points outwards.
/// Opening a bank does not check them, so from an untrusted one they may lie outside the vertices.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_mesh_indices(
    bank: *const ThrongBank,
    mesh: ThrongHandle,
    indices: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    throng_level_indices(bank, mesh, 0, indices, capacity, count)
}

/// Describes a unit's template.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_unit_info(
    bank: *const ThrongBank,
    unit: ThrongHandle,
    info: *mut ThrongUnitInfo,
    size: usize,
) -> ThrongStatus {
    describe(info, size, || {
        let unit = bank_at(bank)?.unit_info(Id::of(unit)?)?;
        Ok(ThrongUnitInfo { walk_speed: unit.walk_speed(), run_speed: unit.run_speed() })
    })
}

/// Lists up to `capacity` of a template's attacks.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_unit_attacks(
    bank: *const ThrongBank,
    unit: ThrongHandle,
    attacks: *mut ThrongUnitAttack,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| {
        let all = bank_at(bank)?.unit_info(Id::of(unit)?)?.attacks().map(|(state, attack)| ThrongUnitAttack {
            state: state.bits(),
            attack: ThrongAttack { repeat_us: micros(attack.repeat()), first_hit_us: micros(attack.first_hit()) },
            reserved: [0; 2],
        });
        list((attacks, capacity, count), all)
    })
}

/// Gives the name of a template's sound group for a state, or for another key such as `select`; 0 if it has none.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_unit_sound(
    bank: *const ThrongBank,
    unit: ThrongHandle,
    key: ThrongText,
    name: *mut ThrongHandle,
) -> ThrongStatus {
    answer(name, || Ok(bits(bank_at(bank)?.unit_info(Id::of(unit)?)?.sound(key.get()?))))
}

/// Describes a draw record's appearance.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_appearance_info(
    bank: *const ThrongBank,
    appearance: ThrongAppearance,
    info: *mut ThrongAppearanceInfo,
    size: usize,
) -> ThrongStatus {
    describe(info, size, || {
        let looks = looks_of(bank, appearance)?;
        let decal = looks.decal();
        Ok(ThrongAppearanceInfo {
            material: looks.material().unwrap_or_default().into(),
            particles: looks.particles().unwrap_or_default().into(),
            decal_size: decal.map_or([0.0; 2], |decal| decal.size),
            decal_offset: decal.map_or([0.0; 2], |decal| decal.offset),
            decal_angle: decal.map_or(0.0, |decal| decal.angle),
            colour: looks.colour().unwrap_or_default(),
            has_colour: looks.colour().is_some(),
            is_decal: decal.is_some(),
        })
    })
}

/// Lists up to `capacity` of an appearance's textures.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_appearance_textures(
    bank: *const ThrongBank,
    appearance: ThrongAppearance,
    textures: *mut ThrongTexture,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let texture = |(sampler, file): (&str, &str)| ThrongTexture { sampler: sampler.into(), file: file.into() };
    call(|| list((textures, capacity, count), looks_of(bank, appearance)?.textures().map(texture)))
}

/// Lists up to `capacity` of the names of an appearance's variants, one for each group.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_appearance_variants(
    bank: *const ThrongBank,
    appearance: ThrongAppearance,
    names: *mut ThrongText,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| list((names, capacity, count), looks_of(bank, appearance)?.variants().map(ThrongText::from)))
}
