//! The list of a bank's tables, from which both the reader's view and the baker's buffers are made.

use super::{BankError, GraphTables, GraphTablesBuf, ObjectTables, ObjectTablesBuf, TreeTables, TreeTablesBuf};
use super::{CurveTables, CurveTablesBuf, SurfaceTables, SurfaceTablesBuf};
use super::{container, records::*, root_records::*, unit_records::*};

/// Makes a reader's view and a baker's buffers from a list of sections, and of the groups of them that follow `with`.
macro_rules! tables {
    (
        $view:ident, $buffers:ident $(with $($group:ident: $group_view:ident $group_buffers:ident),*)?;
        $($(#[$doc:meta])* $field:ident: $record:ty = $tag:literal, $required:literal;)*
    ) => {
        /// Tables of a bank, in place. An absent section is an empty table.
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $view<'a> {
            $($(#[$doc])* pub $field: &'a [$record],)*
            $($(#[doc = concat!("The tables of ", stringify!($group), ".")] pub $group: $group_view<'a>,)*)?
        }

        /// Tables of a bank that is being baked.
        #[derive(Clone, Debug, Default)]
        pub struct $buffers {
            $($(#[$doc])* pub $field: Vec<$record>,)*
            $($(#[doc = concat!("The tables of ", stringify!($group), ".")] pub $group: $group_buffers,)*)?
        }

        impl<'a> $view<'a> {
            pub(in crate::bank) fn knows(tag: [u8; 4]) -> bool {
                [$(*$tag),*].contains(&tag) $($(|| $group_view::knows(tag))*)?
            }

            pub(in crate::bank) fn read(
                container: &$crate::bank::container::Container<'a>,
            ) -> Result<Self, $crate::bank::BankError> {
                Ok(Self { $($field: container.section(*$tag)?,)* $($($group: $group_view::read(container)?,)*)? })
            }

            pub(in crate::bank) fn bytes(&self) -> u64 {
                0 $(+ size_of_val(self.$field) as u64)* $($(+ self.$group.bytes())*)?
            }

            /// Each section's tag, and the size of its record.
            #[cfg(test)]
            pub(in crate::bank) fn record_sizes() -> Vec<([u8; 4], usize)> {
                [vec![$((*$tag, size_of::<$record>()),)*] $($(, $group_view::record_sizes())*)?].concat()
            }

            /// A copy that can be changed.
            pub fn to_buf(&self) -> $buffers {
                $buffers { $($field: self.$field.to_vec(),)* $($($group: self.$group.to_buf(),)*)? }
            }
        }

        impl $buffers {
            /// The tables as a reader would see them.
            pub fn view(&self) -> $view<'_> {
                $view { $($field: &self.$field,)* $($($group: self.$group.view(),)*)? }
            }

            pub(in crate::bank) fn check_counts(&self) -> Result<(), $crate::bank::BankError> {
                $($crate::bank::container::check_count(*$tag, Some(&self.$field[..]))?;)*
                $($(self.$group.check_counts()?;)*)?
                Ok(())
            }

            pub(in crate::bank) fn sections(&self) -> Vec<([u8; 4], bool, &[u8])> {
                [vec![$((*$tag, $required, bytemuck::cast_slice(&self.$field)),)*] $($(, self.$group.sections())*)?].concat()
            }
        }
    };
}
pub(super) use tables;

tables! {
    Tables, TablesBuf with
        trees: TreeTables TreeTablesBuf,
        graphs: GraphTables GraphTablesBuf,
        objects: ObjectTables ObjectTablesBuf,
        curves: CurveTables CurveTablesBuf,
        surfaces: SurfaceTables SurfaceTablesBuf;
    /// One record: the bank's axes and units.
    space: Space = b"SPAC", true;
    /// The UTF-8 of all names.
    text: u8 = b"TEXT", true;
    /// Runs of `text`. No two are equal, so names compare by index.
    names: Run = b"NAME", true;
    /// Every index of `names`, in byte order of the text.
    name_order: u32 = b"NORD", true;
    /// Lists of indices into other tables.
    indices: u32 = b"INDX", true;
    /// Rigs.
    rigs: Rig = b"RIGS", true;
    /// The joints of all rigs.
    joints: Joint = b"JOIN", true;
    /// Empty, or for each joint what follows it. Only joining banks reads them.
    envelopes: Envelope = b"JENV", false;
    /// The bones of all humanoid rigs, in order of rig.
    bones: Bone = b"BONE", true;
    /// Clips.
    clips: Clip = b"CLIP", true;
    /// For each clip up to the last that has any, its run of `sweeps`.
    sweep_runs: Run = b"SRUN", false;
    /// Where clips take the joints that props sit on. A clip's are in order of joint.
    sweeps: Sweep = b"SWEP", false;
    /// The rows of all clips.
    rows: Row = b"ROWS", true;
    /// The phases of frames that are not evenly spaced.
    timelines: u32 = b"TIME", true;
    /// The markers of all clips and animations.
    markers: Marker = b"MARK", true;
    /// The root motion of those clips that have any.
    root_tracks: RootTrack = b"ROOT", true;
    /// The keys of all root tracks.
    root_keys: RootKey = b"RKEY", true;
    /// Skins.
    skins: Skin = b"SKIN", true;
    /// The joints of all skins.
    skin_joints: SkinJoint = b"SJNT", true;
    /// Meshes.
    meshes: Mesh = b"MESH", true;
    /// The prop points of all meshes.
    points: Point = b"PNTS", true;
    /// Entity templates.
    units: Unit = b"UNIT", true;
    /// The trees and graphs of the units that have one.
    unit_drivers: UnitDriver = b"UDRV", false;
    /// The attacks of all units.
    attacks: Attack = b"ATTK", true;
    /// Sound groups and textures.
    pairs: Pair = b"PAIR", true;
    /// Actor files.
    models: Model = b"MODL", true;
    /// Runs of `variants`.
    groups: Run = b"GRPS", true;
    /// The variants of all groups.
    variants: Variant = b"VARS", true;
    /// The decals of all variants.
    decals: Decal = b"DECL", true;
    /// The props of all variants.
    props: Prop = b"PROP", true;
    /// The animations of all variants.
    animations: Animation = b"ANIM", true;
    /// The values of still rows, and the centres and steps of moving ones. Equal entries are shared.
    ranges: RowValues = b"RANG", true;
    /// The frames of all clips, with room for [`ROW_READ`] bytes at every row.
    keys: u8 = b"KEYS", true;
    /// Empty, or for each clip its run of `finished`.
    finished_runs: Run = b"FRUN", false;
    /// Clips as finished palettes.
    finished: FinishedClip = b"FINI", false;
    /// The frames of all of those.
    finished_lines: FinishedLine = b"FPAL", false;
    /// For each mesh, its vertices and triangles.
    geometry: Geometry = b"GEOM", false;
    /// The vertices of all meshes.
    vertices: Vertex = b"VERT", false;
    /// The triangles of all meshes.
    triangles: [u32; 3] = b"TRIS", false;
}

impl TablesBuf {
    /// Checks the tables as opening their bank would.
    pub fn validate(&self) -> Result<(), BankError> {
        self.check_counts()?;
        super::validate::validate(&self.view())
    }

    /// The bytes of the bank.
    pub fn to_bytes(&self) -> Vec<u8> {
        container::write(&self.sections())
    }
}

impl<'a> Tables<'a> {
    /// The text of a name.
    pub fn name(&self, name: u32) -> &'a str {
        std::str::from_utf8(self.names[name as usize].of(self.text)).unwrap_or_default()
    }

    /// The name with exactly this text.
    pub fn find_name(&self, text: &str) -> Option<u32> {
        let place =
            self.name_order.binary_search_by(|&name| self.names[name as usize].of(self.text).cmp(text.as_bytes()));
        place.ok().map(|place| self.name_order[place])
    }

    /// The tree or graph of a unit, if it has one.
    #[inline]
    pub fn driver_of(&self, unit: &Unit) -> Option<&'a UnitDriver> {
        self.unit_drivers.iter().find(|driver| driver.unit == unit.name)
    }

    /// The bones of a humanoid rig; none for any other.
    pub fn bones_of(&self, rig: u32) -> &'a [Bone] {
        let rest = &self.bones[self.bones.partition_point(|bone| bone.rig < rig)..];
        &rest[..rest.partition_point(|bone| bone.rig == rig)]
    }

    /// A humanoid rig's joint by the name of its bone, such as `LeftHand`.
    pub fn find_bone(&self, rig: u32, name: &str) -> Option<u32> {
        self.bones_of(rig).iter().find(|bone| self.name(bone.name) == name).map(|bone| bone.joint)
    }

    /// A rig's joint by its own name, or by a humanoid bone's after an `@`, as in `@LeftHand`.
    pub fn find_joint(&self, rig: u32, name: &str) -> Option<u32> {
        let joints = self.rigs[rig as usize].joints.of(self.joints);
        let own = || joints.iter().position(|joint| self.name(joint.name) == name).map(|joint| joint as u32);
        name.strip_prefix('@').and_then(|bone| self.find_bone(rig, bone)).or_else(own)
    }

    /// The joints that one of a rig's hangs from, its parent first.
    pub fn ancestors(&self, rig: u32, joint: u32) -> impl Iterator<Item = u32> + use<'a> {
        let joints = self.rigs[rig as usize].joints.of(self.joints);
        let parent = |&joint: &u32| Some(joints[joint as usize].parent).filter(|&up| up != NO_PARENT).map(u32::from);
        std::iter::successors(parent(&joint), parent)
    }

    /// The rig that a mesh is skinned to, or [`NONE`] for a rigid mesh.
    #[inline]
    pub fn rig_of(&self, mesh: &Mesh) -> u32 {
        self.skins.get(mesh.skin as usize).map_or(NONE, |skin| skin.rig)
    }

    /// The rows of a clip, block by block.
    #[inline]
    pub fn rows_of(&self, clip: &Clip) -> &'a [Row] {
        &self.rows[clip.rows as usize..][..self.rigs[clip.rig as usize].blocks as usize * CHANNELS]
    }

    /// The sweeps of a clip. An additive clip has none.
    #[inline]
    pub fn sweeps_of(&self, clip: u32) -> &'a [Sweep] {
        self.sweep_runs.get(clip as usize).map_or(&[], |run| run.of(self.sweeps))
    }

    /// The root motion of a clip, if it has any.
    #[inline]
    pub fn root_track_of(&self, clip: &Clip) -> Option<&'a RootTrack> {
        self.root_tracks.get(clip.root_track.checked_sub(1)? as usize)
    }

    /// The index in `finished` of a clip's palettes for a skin.
    #[inline]
    pub fn find_finished(&self, clip: u32, skin: u32) -> Option<u32> {
        self.finished_runs.get(clip as usize)?.indices().find(|&index| self.finished[index as usize].skin == skin)
    }

    /// The index in `points` of a mesh's prop point.
    #[inline]
    pub fn find_point(&self, mesh: &Mesh, name: u32) -> Option<u32> {
        let place = mesh.points.of(self.points).binary_search_by_key(&name, |point| point.name);
        place.ok().map(|place| mesh.points.start + place as u32)
    }
}
