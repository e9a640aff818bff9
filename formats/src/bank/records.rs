//! The records of rigs, clips and meshes. A field named after a table holds an index into it.

use bytemuck::{Pod, Zeroable};
use std::ops::Range;

/// In an index field: nothing.
pub const NONE: u32 = u32::MAX;
/// In [`Joint::parent`]: the joint is a root.
pub const NO_PARENT: u16 = u16::MAX;
/// Joints in a row of keys, whatever the instruction set.
pub const BLOCK: usize = 16;
/// Rows for each block: rotation x, y, z, w, then translation x, y, z, then scale x, y, z.
pub const CHANNELS: usize = 10;
/// The channels of the rotation, the translation and the scale.
pub const PARTS: [Range<usize>; 3] = [0..4, 4..7, 7..10];
/// The most joints in a rig, helpers included, and in a skin.
pub const MAX_JOINTS: usize = 1024;
/// The most bytes that the kernels read at the place of a row's first lane.
pub const ROW_READ: usize = 32;
/// The phase at a clip's end. Phases count billionths, so that decimal fractions are exact.
pub const PHASE_ONE: u32 = 1_000_000_000;
/// The longest clip and the longest repeat time: one hour.
pub const MAX_DURATION_US: u32 = 3_600_000_000;
/// The size in metres that error bounds are stated for, and that a rig with no extent is taken to have.
pub const NOMINAL_SIZE: f64 = 2.0;
/// How far from each joint the error is measured, as a share of the rig's size: 3 cm in 2 m.
pub const SHELL: f64 = 0.015;

/// An affine transform: three rows of four, with the translation in the last column.
pub type Matrix = [f32; 12];
/// The matrix that changes nothing.
pub const IDENTITY: Matrix = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0.];

/// Consecutive records of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Run {
    /// The first record.
    pub start: u32,
    /// How many there are.
    pub len: u32,
}

impl Run {
    /// Appends `records` to `table` and tells where they went.
    pub fn append<T>(table: &mut Vec<T>, records: impl IntoIterator<Item = T>) -> Self {
        let start = table.len();
        table.extend(records);
        Self { start: start as u32, len: (table.len() - start) as u32 }
    }

    /// The indices of the records.
    #[inline]
    pub fn indices(self) -> Range<u32> {
        self.start..self.start + self.len
    }

    /// The records, in the table that the run was validated against.
    #[inline]
    pub fn of<T>(self, table: &[T]) -> &[T] {
        &table[self.start as usize..][..self.len as usize]
    }
}

/// The axes and units of everything in the bank.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Space {
    /// The length of one unit, or 0 if the sources differ or do not say.
    pub metres_per_unit: f32,
    /// 1 for +Y, 2 for +Z, 0 if the sources differ.
    pub up: u16,
    /// 1 for right-handed, 2 for left-handed, 0 if the sources differ.
    pub handedness: u8,
    /// 1 if +Z is up and models face +X. With 0 they face the axis that the default space turns to +Z.
    pub forward: u8,
}

impl Space {
    /// Right-handed, +Y up, metres.
    pub const GLTF: Self = Self { metres_per_unit: 1.0, up: 1, handedness: 1, forward: 0 };
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    /// The lowest corner.
    pub min: [f32; 3],
    /// The highest corner.
    pub max: [f32; 3],
}

/// A hierarchy of joints.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Rig {
    /// Into `names`.
    pub name: u32,
    /// Of `joints`, in depth-first order; at least one.
    pub joints: Run,
    /// How many blocks of [`BLOCK`] slots its clips have.
    pub blocks: u32,
    /// Into `clips`: the rest pose, as a hidden clip whose rows are all still.
    pub rest: u32,
    /// Into `meshes`: a mesh without geometry whose skin lists the source's joints in the source's order, with identity
    /// for inverse bind matrices. Its palette is therefore the joints in model space.
    pub skeleton: u32,
    /// Of `indices`, into `meshes`: what an actor spawned from this rig draws. Each is skinned to the rig, or is rigid.
    pub meshes: Run,
    /// The size that the error bound is in proportion to.
    pub size: f32,
    /// How far from the origin a joint or a vertex can get, in any blend of the rig's ordinary clips.
    pub reach: f32,
    /// The most by which a joint's model-space matrix lengthens anything, in such a blend. Props grow with it.
    pub stretch: f32,
}

/// A joint of a rig: one of the source's, or a helper such as an ancestor that is not a joint.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Joint {
    /// Into `names`; unique in the rig.
    pub name: u32,
    /// An earlier joint of the rig, or [`NO_PARENT`].
    pub parent: u16,
    /// Where its keys lie: block `slot / 16`, lane `slot % 16`. Joints that move together share a block.
    pub slot: u16,
    /// How far from it lies the farthest thing that it moves. Level of detail drops the joints where this is small.
    pub extent: f32,
}

/// A box and a ball in a joint's space, which both hold the joint and the vertices that follow it. The box of each of the
/// rig's clips holds this box wherever the clip takes the joint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Envelope {
    /// The box.
    pub bounds: Bounds,
    /// Of the ball around the joint. It is negative if the envelope is not known.
    pub radius: f32,
}

/// Where one clip takes one joint, in model space. That bounds whatever sits on the joint, with no pose computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sweep {
    /// Counted from the rig's first joint.
    pub joint: u32,
    /// For each column of the joint's matrix, a box that holds it throughout the clip: three axes, and then the origin.
    pub columns: [Bounds; 4],
}

/// Which joint of a humanoid rig is one of the body's bones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Bone {
    /// Into `rigs`.
    pub rig: u32,
    /// Into `names`: `Hips`, `LeftHand` and so on.
    pub name: u32,
    /// Counted from the rig's first joint.
    pub joint: u32,
}

/// Keys for every joint of one rig.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Clip {
    /// For each of [`PARTS`], one bit for each block: clear if the part's rows are those of the rig's rest clip. All
    /// bits are set in an additive clip.
    pub posed: [u64; 3],
    /// Into `rigs`.
    pub rig: u32,
    /// The first of `blocks × CHANNELS` records of `rows`, block by block.
    pub rows: u32,
    /// The offset in `keys` of frame 0.
    pub keys: u32,
    /// From one frame to the next in `keys`; 0 if nothing moves.
    pub frame_bytes: u32,
    /// At least 2: the first is at phase 0 and the last at [`PHASE_ONE`].
    pub frames: u32,
    /// [`NONE`] if the frames are evenly spaced. Otherwise the first of `2 × frames` entries of `timelines`: the phase
    /// of each frame, where two equal phases make a jump, and then what [`Clip::timeline_shortcuts`] gives.
    pub timeline: u32,
    /// The phase at which a clip that plays once stops changing. It is below [`PHASE_ONE`] when the last interval only
    /// serves to close a loop.
    pub hold: u32,
    /// Its length, which may be 0.
    pub duration_us: u32,
    /// [`Clip::ADDITIVE`] and the like.
    pub flags: u32,
    /// Of `markers`, in order of phase.
    pub markers: Run,
    /// Into `names`: the full name.
    pub name: u32,
    /// Into `names`: the take's own name, or [`NONE`].
    pub take: u32,
    /// Holds every joint and every vertex of the rig's meshes, in every pose of an ordinary clip.
    pub bounds: Bounds,
    /// What an additive clip at full weight can add to the rig's reach; otherwise 0.
    pub added_reach: f32,
    /// The largest error that the baker measured, in the bank's units.
    pub error: f32,
    /// The error that it was allowed.
    pub error_bound: f32,
    /// The size of its keys, rows, timeline, root track and curves, and of the ranges that no earlier clip has.
    pub bytes: u32,
    /// 0 if it has no root motion, or else one more than an index into `root_tracks`.
    pub root_track: u32,
}

impl Clip {
    /// The keys are differences from a reference pose: `q_ref⁻¹·q`, `t − t_ref` and `s − s_ref`.
    pub const ADDITIVE: u32 = 1;
    /// It loops unless the caller says otherwise.
    pub const LOOPS: u32 = 2;
    /// A rest or bind pose, which is not listed or found by name.
    pub const HIDDEN: u32 = 4;
}

/// One channel of the 16 joints of a block, through a whole clip.
///
/// In a still row, lane `l` is `ranges[self.ranges][l]`. In a moving row it is
/// `ranges[self.ranges][l] + key × ranges[self.ranges + 1][l]`, where `key` is the signed integer at
/// `clip.keys + frame × clip.frame_bytes + self.offset + l × bits / 8`. A lane that does not move has a step of 0, so
/// its key may be any bytes: rows overlap, and only the stretch from the first moving lane to the last takes up room.
///
/// Rotations in neighbouring frames lie in one hemisphere, and need not be of unit length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    /// Into `ranges`.
    pub ranges: u32,
    /// From the frame's start to lane 0; 0 in a still row.
    pub offset: i16,
    /// 0 for a still row, else 8 or 16.
    pub bits: u16,
}

/// One number for each lane of a row: a cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct RowValues(pub [f32; BLOCK]);

/// A point of a clip that is reported when playback passes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Marker {
    /// From 0 to [`PHASE_ONE`].
    pub phase: u32,
    /// [`Marker::EVENT`] and the like. Markers of equal phase are in order of kind.
    pub kind: u32,
    /// Into `names`: a note's name, or else `load`, `event` or `sound`.
    pub name: u32,
}

impl Marker {
    /// Ammunition appears.
    pub const LOAD: u32 = 0;
    /// The blow lands, or the missile leaves.
    pub const EVENT: u32 = 1;
    /// The state's sound plays. A unit's animation with an event and no sound of its own has one at the event.
    pub const SOUND: u32 = 2;
    /// A named marker.
    pub const NOTE: u32 = 3;
}

/// What a palette holds. Meshes with the same joint order and bind pose share a skin.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Skin {
    /// Into `rigs`.
    pub rig: u32,
    /// Of `skin_joints`, in the mesh's own order; at least one.
    pub joints: Run,
}

/// One matrix of a palette.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct SkinJoint {
    /// From the mesh's space to the joint's.
    pub inverse_bind: Matrix,
    /// Counted from the rig's first joint.
    pub joint: u32,
}

/// The cache lines that a palette of floats takes.
pub const fn palette_lines(joints: u32) -> u32 {
    (joints * 12).div_ceil(16)
}

/// The cache lines that a palette of 16-bit numbers takes: as many as two joints at a time would in floats.
pub const fn half_palette_lines(joints: u32) -> u32 {
    palette_lines(joints.div_ceil(2))
}

/// One clip as finished palettes of one skin, at evenly spaced phases, for distant actors.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct FinishedClip {
    /// Into `skins`.
    pub skin: u32,
    /// At least 2: the first is at phase 0 and the last at [`PHASE_ONE`].
    pub frames: u32,
    /// The first of `frames × half_palette_lines(joints)` records of `finished_lines`.
    pub lines: u32,
    /// What an integer of the first three columns is multiplied by, and one of the last.
    pub steps: [f32; 2],
    /// The largest error that the baker measured, the clip's own included.
    pub error: f32,
}

/// A cache line of a finished palette.
pub type FinishedLine = [i16; 32];

/// Something to draw, skinned or rigid.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Mesh {
    /// Into `names`.
    pub name: u32,
    /// Into `skins`, or [`NONE`] for a rigid mesh.
    pub skin: u32,
    /// Into `clips`: the pose that a skinned mesh takes in a unit that has no clip for it. [`NONE`] for a rigid mesh.
    pub still: u32,
    /// Into `points`: where a rigid mesh sits when it is drawn as one of a rig's meshes. Otherwise [`NONE`].
    pub mount: u32,
    /// Of `points`: its prop points, in rising order of [`Point::name`], each name once.
    pub points: Run,
    /// Holds its vertices as they are stored, and as its morph targets move them.
    pub bounds: Bounds,
}

/// A place on a mesh where a prop can sit: `pose[joint] · offset`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Point {
    /// Into `names`.
    pub name: u32,
    /// Counted from the rig's first joint, or [`NONE`] for a point that is fixed to the model.
    pub joint: u32,
    /// From the prop's space to the joint's.
    pub offset: Matrix,
}

/// The triangles of a mesh. The table is empty, or has one record for each mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Geometry {
    /// Of `vertices`, in the source's order.
    pub vertices: Run,
    /// Of `triangles`. Corners count from the mesh's first vertex, and `(b − a) × (c − a)` points outwards.
    pub triangles: Run,
}

/// A vertex. The runtime hands these on and never reads them, so `open` does not check them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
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
    /// The source's vertex colour times its material's base colour: sRGB and linear alpha. White if it has neither.
    pub colour: [u8; 4],
}
