//! Read-only views of what a bank holds.

use super::{Bank, ClipId, MeshId, Name, RigId, UnitId, optional};
use crate::core::root_track::Track;
use crate::{Attack, Bounds, EventKind, Result, RootMotion, Transform};
use std::time::Duration;
use throng_formats::bank::{self as records, Clip, NONE, PHASE_ONE};

macro_rules! views {
    ($($(#[$doc:meta])* $view:ident($handle:ident, $record:ident in $table:ident), $one:ident, $all:ident, $listed:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $view<'a> {
            pub(super) bank: &'a Bank,
            pub(super) index: u32,
            record: &'a records::$record,
        }

        impl<'a> $view<'a> {
            fn new(bank: &'a Bank, index: u32) -> Self {
                Self { bank, index, record: &bank.tables().$table[index as usize] }
            }

            /// Its handle.
            pub fn id(&self) -> $handle {
                $handle::new(self.bank.tag(), self.index)
            }

            /// Its full name.
            pub fn name(&self) -> &'a str {
                self.bank.tables().name(self.record.name)
            }
        }

        impl Bank {
            #[doc = concat!("Describes one of the bank's ", stringify!($table), ".")]
            ///
            /// # Errors
            /// If the handle is another bank's.
            pub fn $one(&self, id: $handle) -> Result<$view<'_>> {
                Ok($view::new(self, id.checked(self)?))
            }

            #[doc = concat!("Lists the bank's ", stringify!($table), ".")]
            pub fn $all(&self) -> impl Iterator<Item = $view<'_>> + Clone {
                let listed: fn(&records::$record) -> bool = $listed;
                let all = (0..self.tables().$table.len() as u32).map(|index| $view::new(self, index));
                all.filter(move |view| listed(view.record))
            }
        }
    )*};
}

views! {
    /// A rig of a bank.
    RigInfo(RigId, Rig in rigs), rig_info, rigs, |_| true;
    /// A clip of a bank.
    ClipInfo(ClipId, Clip in clips), clip_info, clips, |clip| clip.flags & Clip::HIDDEN == 0;
    /// A mesh of a bank.
    MeshInfo(MeshId, Mesh in meshes), mesh_info, meshes, |_| true;
    /// A unit of a bank.
    UnitInfo(UnitId, Unit in units), unit_info, units, |_| true;
}

/// One matrix of a mesh's palette.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointInfo<'a> {
    /// The joint's name.
    pub name: &'a str,
    /// The place in the palette of its nearest ancestor that has one.
    pub parent: Option<usize>,
    /// From the mesh's space to the joint's.
    pub inverse_bind: Transform,
}

/// A marker of a clip.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MarkerInfo<'a> {
    /// What passing it reports.
    pub kind: EventKind,
    /// A note's name, or else the kind's.
    pub name: &'a str,
    /// From 0 at the clip's start to 1 at its end.
    pub phase: f64,
}

impl<'a> RigInfo<'a> {
    /// A mesh without geometry whose palette is the joints themselves, in model space and in the source's order.
    pub fn skeleton(&self) -> MeshInfo<'a> {
        MeshInfo::new(self.bank, self.record.skeleton)
    }

    /// What an actor spawned from this rig draws.
    pub fn meshes(&self) -> impl Iterator<Item = MeshInfo<'a>> + use<'a> {
        let bank = self.bank;
        self.record.meshes.of(bank.tables().indices).iter().map(move |&mesh| MeshInfo::new(bank, mesh))
    }

    /// The size that its clips' error bound is in proportion to: the diagonal of the rest pose's box.
    pub fn size(&self) -> f32 {
        self.record.size
    }
}

impl<'a> ClipInfo<'a> {
    /// The rig that it was baked for.
    pub fn rig(&self) -> RigInfo<'a> {
        RigInfo::new(self.bank, self.record.rig)
    }

    /// Its length, which may be zero.
    pub fn duration(&self) -> Duration {
        Duration::from_micros(self.record.duration_us.into())
    }

    /// Whether it loops unless told otherwise.
    pub fn loops(&self) -> bool {
        self.record.flags & Clip::LOOPS != 0
    }

    /// Whether it holds differences from a reference pose, for a [`Stage::additive`](crate::Stage::additive).
    pub fn is_additive(&self) -> bool {
        self.record.flags & Clip::ADDITIVE != 0
    }

    /// How one whole cycle moves an actor, if the clip has root motion.
    pub fn root_motion(&self) -> Option<RootMotion> {
        Track::of(self.bank.tables(), self.record).map(|track| track.lap())
    }

    /// The level distance that its root motion covers in a second, at a rate of 1; 0 if it has none.
    pub fn speed(&self) -> f32 {
        let track = Track::of(self.bank.tables(), self.record).filter(|_| self.record.duration_us > 0);
        track.map_or(0.0, |track| (track.distance() / self.duration().as_secs_f64()) as f32)
    }

    /// How many frames of keys it has.
    pub fn frame_count(&self) -> usize {
        self.record.frames as usize
    }

    /// The size of its keys in bytes, with what is needed to decode them.
    pub fn byte_len(&self) -> usize {
        self.record.bytes as usize
    }

    /// The farthest that the baker found it to be from its source, in the bank's units.
    pub fn error(&self) -> f32 {
        self.record.error
    }

    /// The error that the baker was allowed.
    pub fn error_bound(&self) -> f32 {
        self.record.error_bound
    }

    /// Holds the rig's joints and meshes throughout the clip.
    pub fn bounds(&self) -> Bounds {
        Bounds::from_record(&self.record.bounds)
    }

    /// Its own markers, in order. Those of actor XML belong to a unit's animations instead.
    pub fn markers(&self) -> impl Iterator<Item = MarkerInfo<'a>> + use<'a> {
        let t = self.bank.tables();
        self.record.markers.of(t.markers).iter().map(|marker| MarkerInfo {
            kind: EventKind::of(marker),
            name: t.name(marker.name),
            phase: f64::from(marker.phase) / f64::from(PHASE_ONE),
        })
    }
}

impl<'a> MeshInfo<'a> {
    /// The rig that it is skinned to, unless it is rigid.
    pub fn rig(&self) -> Option<RigInfo<'a>> {
        self.skin().map(|skin| RigInfo::new(self.bank, skin.rig))
    }

    fn skin(&self) -> Option<&'a records::Skin> {
        self.bank.tables().skins.get(self.record.skin as usize)
    }

    /// The matrices of its palette, in order; none for a rigid mesh.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = JointInfo<'a>> + use<'a> {
        let t = self.bank.tables();
        let (skin, rig) = self.skin().map_or((&[][..], NONE), |skin| (skin.joints.of(t.skin_joints), skin.rig));
        let joints = self.rig().map_or(&[][..], |rig| rig.record.joints.of(t.joints));
        skin.iter().map(move |entry| {
            let mut ancestors = t.ancestors(rig, entry.joint);
            JointInfo {
                name: t.name(joints[entry.joint as usize].name),
                parent: ancestors.find_map(|above| skin.iter().position(|other| other.joint == above)),
                inverse_bind: Transform(entry.inverse_bind),
            }
        })
    }

    /// The names of its prop points.
    pub fn points(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let t = self.bank.tables();
        self.record.points.of(t.points).iter().map(|point| t.name(point.name))
    }
}

impl<'a> UnitInfo<'a> {
    /// The template's distance in a second when walking, or 0.
    pub fn walk_speed(&self) -> f32 {
        self.record.walk_speed
    }

    /// The template's distance in a second when running, or 0.
    pub fn run_speed(&self) -> f32 {
        self.record.run_speed
    }

    /// The template's attacks and its healing: each one's state, and its repeat and prepare times.
    pub fn attacks(&self) -> impl Iterator<Item = (Name, Attack)> + use<'a> {
        let tag = self.bank.tag();
        self.record.attacks.of(self.bank.tables().attacks).iter().map(move |attack| {
            let [repeat, prepare] =
                [attack.repeat_us, attack.prepare_us].map(|micros| Duration::from_micros(micros.into()));
            (Name::new(tag, attack.state), Attack::every(repeat).first_hit_in(prepare))
        })
    }

    /// The template's sound group for a state, or for another of its keys, such as `select`.
    pub fn sound(&self, key: &str) -> Option<Name> {
        let t = self.bank.tables();
        optional(self.bank.tag(), sound_group(t, self.index, t.find_name(key)?), Name::new)
    }
}

/// The name of a template's sound group for a state, or `NONE`.
pub(crate) fn sound_group(t: &throng_formats::bank::Tables, template: u32, state: u32) -> u32 {
    let sounds = t.units.get(template as usize).map_or(&[][..], |unit| unit.sounds.of(t.pairs));
    sounds.iter().find(|sound| sound.key == state).map_or(NONE, |sound| sound.value)
}
