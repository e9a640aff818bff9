//! The records of smart objects. Lengths are in the bank's units, and angles in radians.

mod checks;
mod validate;

pub use checks::{Check, Checks, Rule};
pub(super) use validate::validate;

use super::Run;
use super::tables::tables;
use bytemuck::{Pod, Zeroable};

/// The most actor classes in a bank.
pub const MAX_CLASSES: usize = 256;
/// The most tags that one fragment can be asked for with: its local ones and the global ones together.
pub const MAX_TAGS: usize = 2048;

tables! {
    ObjectTables, ObjectTablesBuf;
    /// One record if there are any classes.
    settings: Settings = b"OCFG", true;
    /// Actor classes.
    classes: Class = b"OCLS", true;
    /// The global tags of all databases, and the local tags of all fragments.
    tags: Tag = b"OTAG", true;
    /// The fragments of all databases.
    fragments: Fragment = b"OFRG", true;
    /// The entries of all fragments, each a run of `choices`.
    entries: Run = b"OENT", true;
    /// The tags of all entries, as bits.
    bits: u64 = b"OBIT", true;
    /// The options of all entries.
    choices: Choice = b"OOPT", true;
    /// What alignment needs to know of each clip.
    motions: Motion = b"OMOT", true;
    /// Helper sets.
    sets: Set = b"OSET", true;
    /// The leads of all sets.
    leads: Lead = b"OLED", true;
    /// Places among a set's leads.
    alternatives: u32 = b"OALT", true;
    /// What the trees of all leads allow.
    combinations: Combination = b"OCMB", true;
    /// Lists of `names`: tags in lower case, and categories.
    lists: u32 = b"OLST", true;
}

/// A rotation and then a translation.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Rigid {
    /// Where the origin goes.
    pub position: [f64; 3],
    /// A unit quaternion: x, y, z, w.
    pub rotation: [f64; 4],
}

/// The tolerances of the checks.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Settings {
    /// How far beside the navmesh a clip that is not aligned may end, and how far above or below it any may.
    pub navigation: [f64; 2],
    /// The bottom and the top of an actor's box.
    pub heights: [f64; 2],
    /// How far from the helper the align bone may end, and at what angle.
    pub alignment: [f64; 2],
    /// A clip that ends so near its start is IDENT.
    pub identity: f64,
}

/// A kind of actor. Classes with one database share its runs.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Class {
    /// The game's number for it.
    pub id: i64,
    /// Its navigation radius, and half the width of its box.
    pub radius: f64,
    /// Into `names`.
    pub name: u32,
    /// Zero.
    pub spare: u32,
    /// Of `lists`: its standing global tags.
    pub standing: Run,
    /// Of `tags`: the global ones, in order of [`Tag::name`].
    pub tags: Run,
    /// Of `fragments`, in order of [`Fragment::name`].
    pub fragments: Run,
}

/// A global or a local tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Tag {
    /// Into `names`, in lower case.
    pub name: u32,
    /// Into `names`, as it is declared.
    pub spelling: u32,
    /// The place in its run of the first tag of its group, or its own if it is in none.
    pub group: u32,
}

/// An action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Fragment {
    /// Into `names`, in lower case.
    pub name: u32,
    /// Into `names`, as it is declared.
    pub spelling: u32,
    /// Of `tags`: the local ones, in order of [`Tag::name`].
    pub tags: Run,
    /// Of `entries`, in falling order of their tags' priorities.
    pub entries: Run,
    /// Into `bits`, which has [`words`] for each entry: a bit for each global tag, and then one for each local tag.
    pub bits: u32,
}

/// The words of an entry's bit set.
pub fn words(globals: Run, locals: Run) -> usize {
    (u64::from(globals.len) + u64::from(locals.len)).div_ceil(64) as usize
}

/// One option of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Choice {
    /// Into `names`: its clip as the database calls it, or [`NONE`](super::NONE).
    pub name: u32,
    /// Into `motions`, or [`NONE`](super::NONE) if there is no such clip.
    pub motion: u32,
    /// [`Choice::ALIGNS`] and the like.
    pub flags: u32,
    /// In millionths, above 0.
    pub rate: i32,
    /// How long it takes to fade in, and out.
    pub fades_us: [u32; 2],
    /// When its warp starts, and how long that takes.
    pub window_us: [u32; 2],
}

impl Choice {
    /// It has the alignment proclip.
    pub const ALIGNS: u32 = 1;
    /// Its warp leaves an error of height.
    pub const KEEPS_HEIGHT: u32 = 2;
    /// It plays until it is stopped.
    pub const LOOPS: u32 = 4;
}

/// How a clip moves an actor relative to its align bone.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Motion {
    /// The actor on the first frame, relative to the align bone. Without a bone it changes nothing.
    pub start: Rigid,
    /// The root motion from start to end.
    pub travel: Rigid,
    /// How far the align bone ends from where it starts in the world, and at what angle.
    pub drift: [f64; 2],
    /// Into `clips`, or [`NONE`](super::NONE) if there is only a summary.
    pub clip: u32,
    /// 1 if it has an align bone, or else 0.
    pub has_bone: u32,
}

/// A helper set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Set {
    /// Into `names`.
    pub name: u32,
    /// Of `leads`, in the file's order.
    pub leads: Run,
}

/// A lead helper.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Lead {
    /// In the object's frame.
    pub place: Rigid,
    /// Into `names`.
    pub name: u32,
    /// Zero.
    pub spare: u32,
    /// Of `alternatives`.
    pub alternatives: Run,
    /// Of `combinations`, in the order of enumeration. No two leads share any.
    pub combinations: Run,
}

/// The statements on one way down a lead's tree, merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Combination {
    /// A bit for each class that it names. None is set if it names none.
    pub classes: [u64; MAX_CLASSES / 64],
    /// Into `names`: the helper with the last of the statements.
    pub helper: u32,
    /// Into `names`, in lower case; [`NONE`](super::NONE) if only a query that names a fragment gets it.
    pub fragment: u32,
    /// Into `names`: the fragment as some class declares it, or else as it is first written.
    pub spelling: u32,
    /// What it forces and omits.
    pub checks: Checks,
    /// 1 if it is only for a request that names one of `categories`, or else 0.
    pub is_reserved: u16,
    /// Of `lists`.
    pub categories: Run,
    /// Of `lists`.
    pub tags: Run,
    /// Of `lists`: the tags that are written with a `!`.
    pub forbidden: Run,
}
