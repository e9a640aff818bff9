//! The list of a bank's tables, from which both the reader's view and the baker's buffers are made.

use super::container::{self, Container};
use super::{BankError, records::*, root_records::*, unit_records::*};

macro_rules! tables {
    ($($(#[$doc:meta])* $field:ident: $record:ty = $tag:literal, $required:literal;)*) => {
        /// The tables of a bank, in place. An absent section is an empty table.
        #[derive(Clone, Copy, Debug, Default)]
        pub struct Tables<'a> {
            $($(#[$doc])* pub $field: &'a [$record],)*
        }

        /// The tables of a bank that is being baked.
        #[derive(Clone, Debug, Default)]
        pub struct TablesBuf {
            $($(#[$doc])* pub $field: Vec<$record>,)*
        }

        pub(super) const TAGS: &[[u8; 4]] = &[$(*$tag),*];

        impl<'a> Tables<'a> {
            pub(super) fn read(container: &Container<'a>) -> Result<Self, BankError> {
                Ok(Self { $($field: container.section(*$tag)?,)* })
            }

            /// A copy that can be changed.
            pub fn to_buf(&self) -> TablesBuf {
                TablesBuf { $($field: self.$field.to_vec(),)* }
            }
        }

        impl TablesBuf {
            /// The tables as a reader would see them.
            pub fn view(&self) -> Tables<'_> {
                Tables { $($field: &self.$field,)* }
            }

            /// Checks the tables as opening their bank would.
            pub fn validate(&self) -> Result<(), BankError> {
                $(container::check_count(*$tag, Some(&self.$field[..]))?;)*
                super::validate::validate(&self.view())
            }

            /// The bytes of the bank.
            pub fn to_bytes(&self) -> Vec<u8> {
                container::write(&[$((*$tag, $required, bytemuck::cast_slice(&self.$field)),)*])
            }
        }
    };
}

tables! {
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
    /// Clips.
    clips: Clip = b"CLIP", true;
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
