//! Opening a bank, and finding things in it.

mod curves;
mod geometry;
mod handles;
mod info;
mod join;
mod materials;
mod memos;

pub use curves::{MorphDelta, MorphTargetInfo};
pub(crate) use geometry::level_within;
pub use geometry::{LevelInfo, PartInfo, Vertex};
pub use handles::{ClipId, GraphId, ImageId, MaterialId, MeshId, ModelId, Name, RigId, TreeId, UnitId};
pub(crate) use handles::{Tag, handles, optional};
pub(crate) use info::sound_group;
pub use info::{ClipInfo, JointInfo, MarkerInfo, MeshInfo, RigInfo, UnitInfo};
pub use materials::{ImageInfo, MaterialInfo, TextureInfo};
pub(crate) use memos::{CandidatesKey, CandidatesTraits, KnownCandidates, Memos, NameFilter};

use crate::{Error, ErrorKind, Result};
use std::{fmt, path::Path, sync::Arc};
use throng_formats::bank::{BankData, BankError, Clip, NONE, Tables};
use throng_formats::{nearest_name, suggest};

/// Baked rigs, clips, meshes and units, used in place. Clones share the memory.
#[derive(Clone)]
pub struct Bank {
    data: Arc<BankData>,
    pub(crate) memos: Arc<Memos>,
    tag: Tag,
}

/// Embeds a bank in the program, aligned as it must be, and gives a `Result<Bank>`. The path is as for
/// [`include_bytes!`].
#[macro_export]
macro_rules! include_bank {
    ($path:expr) => {{
        #[repr(C, align(64))]
        struct Aligned<T: ?Sized>(T);
        static BANK: &Aligned<[u8]> = &Aligned(*::core::include_bytes!($path));
        $crate::Bank::from_static(&BANK.0)
    }};
}

fn refusal(what: impl fmt::Display, error: &BankError) -> Error {
    let kind = match error {
        BankError::Io(_) => ErrorKind::Io,
        BankError::Newer(_) | BankError::UnknownSection(_) => ErrorKind::NewerBank,
        _ => ErrorKind::BadBank,
    };
    Error::new(kind, format_args!("{what} {error}"))
}

impl Bank {
    /// Reads a bank into memory and checks its offsets, counts and indices. The file is then free to change.
    ///
    /// # Errors
    /// If the file cannot be read, is no bank, is truncated or damaged, or needs a newer Throng.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(path.as_ref().display(), BankData::read(path.as_ref()))
    }

    /// Another name for [`Bank::open`].
    ///
    /// # Errors
    /// As for that.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(path)
    }

    /// Maps a bank and checks it as [`Bank::open`] does, without copying it. Keys are read from the file when they are
    /// first played, and processes that map one file share its memory. This suits a shipped game's read-only data.
    ///
    /// # Safety
    /// Nothing may write into the file or truncate it while the bank, or a clone, crowd or span of it, lives. Copying
    /// another file over it does both. Renaming another file over it, as the baker does, is safe.
    ///
    /// # Errors
    /// As for [`Bank::open`].
    #[cfg(feature = "mmap")]
    pub unsafe fn map(path: impl AsRef<Path>) -> Result<Self> {
        // SAFETY: the caller vouches that the file stays as it is.
        Self::new(path.as_ref().display(), unsafe { BankData::map(path.as_ref()) })
    }

    /// Copies a bank from memory, such as a pak file.
    ///
    /// # Errors
    /// As for [`Bank::open`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::new("the bank", BankData::copy(bytes))
    }

    /// Uses a bank where it lies; see [`include_bank!`].
    ///
    /// # Errors
    /// As for [`Bank::open`], and if the bytes are not aligned to 64.
    pub fn from_static(bytes: &'static [u8]) -> Result<Self> {
        Self::new("the bank", BankData::embed(bytes))
    }

    fn new(what: impl fmt::Display, data: Result<BankData, BankError>) -> Result<Self> {
        let data = data.map_err(|error| refusal(what, &error))?;
        Ok(Self::with_tag(Tag::new(data.checksum() as u32).unwrap_or(Tag::MIN), data))
    }

    fn with_tag(tag: Tag, data: BankData) -> Self {
        let memos = Memos::new(data.tables());
        Self { data: Arc::new(data), memos: Arc::new(memos), tag }
    }

    /// Reads the whole bank, keys included, and compares its checksum.
    ///
    /// # Errors
    /// If any byte differs from what the baker wrote.
    pub fn verify(&self) -> Result<()> {
        self.data.verify().map_err(|error| refusal("the bank", &error))
    }

    /// A hash of the bytes that are played, which lockstep peers can compare before a game. The first call reads the
    /// whole bank.
    pub fn content_hash(&self) -> u64 {
        self.data.content_hash()
    }

    /// Its file, which [`Bank::from_bytes`] reads.
    pub fn bytes(&self) -> &[u8] {
        self.data.bytes()
    }

    /// The length of its file.
    pub fn byte_len(&self) -> usize {
        self.data.size()
    }

    /// The axes and units of everything in the bank.
    pub fn space(&self) -> Space {
        let space = self.tables().space[0];
        Space {
            metres_per_unit: Some(space.metres_per_unit).filter(|&length| length > 0.0),
            up: [None, Some([0.0, 1.0, 0.0].into()), Some([0.0, 0.0, 1.0].into())][usize::from(space.up.min(2))],
            right_handed: (space.handedness != 0).then_some(space.handedness == 1),
        }
    }

    /// Finds a clip by its full name (`Fox.glb#Walk`, or its path as actor XML spells it), or by the name of its take
    /// (`Walk`) if no other clip has that.
    ///
    /// # Errors
    /// If no clip has the name, or several do.
    pub fn clip(&self, name: &str) -> Result<ClipId> {
        let t = self.tables();
        let clips = || (0..).zip(t.clips).filter(|(_, clip)| clip.flags & Clip::HIDDEN == 0);
        let full = clips().map(|(index, clip)| (index, clip.name));
        let takes = clips().map(|(index, clip)| (index, clip.take)).filter(|&(_, take)| take != NONE);
        let wanted = t.find_name(name);
        let mut same_take = takes.clone().filter(|&(_, take)| Some(take) == wanted);
        if let (Some((a, _)), Some((b, _))) = (same_take.next(), same_take.next())
            && !full.clone().any(|(_, full)| Some(full) == wanted)
        {
            let [a, b] = [a, b].map(|index| t.name(t.clips[index as usize].name));
            let message = format!("several clips are called `{name}`; give the full name, such as `{a}` or `{b}`");
            return Err(Error::new(ErrorKind::AmbiguousName, message));
        }
        self.find("clip", name, full.chain(takes), ClipId::new)
    }

    /// Finds a rig by its name, which for a model file is the file's.
    ///
    /// # Errors
    /// If there is none of that name. This and the other look-ups suggest the nearest name.
    pub fn rig(&self, name: &str) -> Result<RigId> {
        self.find("rig", name, (0..).zip(self.tables().rigs.iter().map(|rig| rig.name)), RigId::new)
    }

    /// Finds a mesh by its name.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn mesh(&self, name: &str) -> Result<MeshId> {
        self.find("mesh", name, (0..).zip(self.tables().meshes.iter().map(|mesh| mesh.name)), MeshId::new)
    }

    /// Finds a unit by its template's name, such as `units/athen/infantry_spearman_b`.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn unit(&self, name: &str) -> Result<UnitId> {
        self.find("unit", name, (0..).zip(self.tables().units.iter().map(|unit| unit.name)), UnitId::new)
    }

    /// Finds a model by its actor file's name, such as `props/units/weapons/arrow_front.xml`.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn model(&self, name: &str) -> Result<ModelId> {
        self.find("model", name, (0..).zip(self.tables().models.iter().map(|model| model.name)), ModelId::new)
    }

    /// Finds an anim tree by its file's name, without `.atr`.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn tree(&self, name: &str) -> Result<TreeId> {
        let trees = (0..).zip(self.tables().trees.trees.iter().map(|tree| tree.name));
        self.find("tree", &name.to_ascii_lowercase(), trees, TreeId::new)
    }

    /// Finds an animation graph by its file's name, without `.animgraph.json`.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn graph(&self, name: &str) -> Result<GraphId> {
        self.find("graph", name, (0..).zip(self.tables().graphs.graphs.iter().map(|graph| graph.name)), GraphId::new)
    }

    /// Finds a state, variant, marker, joint or prop point. States and variants are in lower case.
    ///
    /// # Errors
    /// If nothing in the bank has that name.
    pub fn name(&self, text: &str) -> Result<Name> {
        match self.tables().find_name(text) {
            Some(name) => Ok(Name::new(self.tag, name)),
            None => self.find("name", text, (0..self.tables().names.len() as u32).map(|name| (name, name)), Name::new),
        }
    }

    /// The text of a name.
    ///
    /// # Errors
    /// If the handle is another bank's, as for every call that takes one.
    pub fn text(&self, name: Name) -> Result<&str> {
        Ok(self.tables().name(name.checked(self)?))
    }

    /// The text of a model's name.
    ///
    /// # Errors
    /// If the handle is another bank's.
    pub fn model_name(&self, model: ModelId) -> Result<&str> {
        Ok(self.tables().name(self.tables().models[model.checked(self)? as usize].name))
    }

    /// A rig's joint by its own name, or by a humanoid bone's after an `@`.
    pub(crate) fn find_joint(&self, rig: u32, name: &str) -> Result<u32> {
        let (t, record) = (self.tables(), &self.tables().rigs[rig as usize]);
        t.find_joint(rig, name).ok_or_else(|| {
            let cure = if name.starts_with('@') && t.bones_of(rig).is_empty() {
                "it was not baked as a humanoid".to_owned()
            } else {
                let own = record.joints.of(t.joints).iter().map(|joint| t.name(joint.name).to_owned());
                let names: Vec<_> =
                    own.chain(t.bones_of(rig).iter().map(|bone| format!("@{}", t.name(bone.name)))).collect();
                format!("the nearest is `{}`", nearest_name(name, names.iter().map(String::as_str)).unwrap_or_default())
            };
            Error::new(
                ErrorKind::UnknownName,
                format_args!("rig `{}` has no joint `{name}`; {cure}", t.name(record.name)),
            )
        })
    }

    /// `named` gives each candidate's index and name.
    pub(crate) fn find<H>(
        &self,
        what: &str,
        text: &str,
        named: impl Iterator<Item = (u32, u32)> + Clone,
        handle: fn(Tag, u32) -> H,
    ) -> Result<H> {
        let (t, wanted) = (self.tables(), self.tables().find_name(text));
        if let Some((index, _)) = named.clone().find(|&(_, name)| Some(name) == wanted) {
            return Ok(handle(self.tag, index));
        }
        let hint = suggest(text, named.map(|(_, name)| t.name(name)));
        Err(Error::new(ErrorKind::UnknownName, format_args!("the bank has no {what} `{text}`{hint}")))
    }

    #[inline]
    pub(crate) fn tables(&self) -> &Tables<'_> {
        self.data.tables()
    }

    #[inline]
    pub(crate) fn data(&self) -> &BankData {
        &self.data
    }

    #[inline]
    pub(crate) fn tag(&self) -> Tag {
        self.tag
    }
}

impl fmt::Debug for Bank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bank({:016x}, {} bytes)", self.content_hash(), self.byte_len())
    }
}

/// The axes and units of a bank. A field is `None` if the bank keeps its sources' spaces and they differ or do not say.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Space {
    /// The length of one unit.
    pub metres_per_unit: Option<f32>,
    /// The direction away from the ground.
    pub up: Option<ultraviolet::Vec3>,
    /// Whether X × Y = Z by the right-hand rule.
    pub right_handed: Option<bool>,
}
