//! Opening a bank, and finding things in it.

use crate::*;
use throng::Bank;

/// Baked rigs, clips, meshes, units, trees and graphs. It never changes.
pub struct ThrongBank(pub(crate) Bank);

pub(crate) unsafe fn bank_at<'a>(bank: *const ThrongBank) -> Result<&'a Bank> {
    Ok(&get(bank)?.0)
}

/// A bank as a whole. If it keeps its sources' spaces and they differ or do not say, that part of its space is 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongBankInfo {
    /// For lockstep peers to compare before a game.
    pub content_hash: u64,
    /// Its size.
    pub bytes: u64,
    /// The length of one unit.
    pub metres_per_unit: f32,
    /// The direction away from the ground.
    pub up: ThrongVector,
    /// 1 if it is right-handed, and -1 if left-handed.
    pub handedness: i32,
}

/// Reads a bank into memory and checks its offsets, counts and indices, so an untrusted file is safe. The file is then
/// free to change.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bank_open(path: ThrongText, bank: *mut *mut ThrongBank) -> ThrongStatus {
    create(bank, || Ok(ThrongBank(Bank::open(path.get()?)?)))
}

/// As `throng_bank_open`, but maps the file and plays it in place, which suits a shipped game's read-only data. Nothing
/// may write into the file or truncate it while anything uses the bank. Renaming another file over it is safe.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bank_map(path: ThrongText, bank: *mut *mut ThrongBank) -> ThrongStatus {
    // SAFETY: the caller vouches that the file stays as it is.
    create(bank, || Ok(ThrongBank(unsafe { Bank::map(path.get()?) }?)))
}

/// Another name for `throng_bank_open`.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bank_read(path: ThrongText, bank: *mut *mut ThrongBank) -> ThrongStatus {
    create(bank, || Ok(ThrongBank(Bank::read(path.get()?)?)))
}

/// As `throng_bank_open`, but copies `size` bytes from memory, such as a pak file.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bank_from_bytes(
    bytes: *const u8,
    size: usize,
    bank: *mut *mut ThrongBank,
) -> ThrongStatus {
    create(bank, || Ok(ThrongBank(Bank::from_bytes(items(bytes, size)?)?)))
}

/// Makes a bank with all that `first` has and all that `second` adds, such as a faction or a mod that was baked by itself.
/// The handles of `first` mean the same in it; look the things of `second` up in it afresh. The same two banks give the
/// same bytes on every machine.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bank_join(
    first: *const ThrongBank,
    second: *const ThrongBank,
    joined: *mut *mut ThrongBank,
) -> ThrongStatus {
    create(joined, || Ok(ThrongBank(bank_at(first)?.join(bank_at(second)?)?)))
}

/// Lets go of a bank. Crowds, spans and frames that use it keep it for as long as they need it.
///
/// Threads: any, once no other call is using this pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bank_destroy(bank: *mut ThrongBank) -> ThrongStatus {
    destroy(bank, |_| Ok(()))
}

/// Reads the whole bank, keys included, and compares its checksum.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bank_verify(bank: *const ThrongBank) -> ThrongStatus {
    call(|| Ok(bank_at(bank)?.verify()?))
}

/// Gives the bank's hash, size and space.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bank_info(
    bank: *const ThrongBank,
    info: *mut ThrongBankInfo,
    size: usize,
) -> ThrongStatus {
    describe(info, size, || {
        let bank = bank_at(bank)?;
        let space = bank.space();
        Ok(ThrongBankInfo {
            content_hash: bank.content_hash(),
            bytes: bank.byte_len() as u64,
            metres_per_unit: space.metres_per_unit.unwrap_or_default(),
            up: space.up.unwrap_or_default().into(),
            handedness: space.right_handed.map_or(0, |is_right| if is_right { 1 } else { -1 }),
        })
    })
}

/// Finds something of a `ThrongKind` from `THRONG_KIND_RIG` to `THRONG_KIND_HELPER_SET`. If there is none, the
/// message has the nearest name.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bank_find(
    bank: *const ThrongBank,
    kind: u32,
    name: ThrongText,
    handle: *mut ThrongHandle,
) -> ThrongStatus {
    answer(handle, || {
        let (bank, name) = (bank_at(bank)?, name.get()?);
        Ok(match findable(kind) {
            Some(ThrongKind::Rig) => bank.rig(name)?.bits(),
            Some(ThrongKind::Clip) => bank.clip(name)?.bits(),
            Some(ThrongKind::Mesh) => bank.mesh(name)?.bits(),
            Some(ThrongKind::Unit) => bank.unit(name)?.bits(),
            Some(ThrongKind::Model) => bank.model(name)?.bits(),
            Some(ThrongKind::Tree) => bank.tree(name)?.bits(),
            Some(ThrongKind::Graph) => bank.graph(name)?.bits(),
            Some(ThrongKind::Name) => bank.name(name)?.bits(),
            Some(ThrongKind::ActorClass) => bank.actor_class(name)?.bits(),
            Some(ThrongKind::HelperSet) => bank.helper_set(name)?.bits(),
            _ => return refuse(THRONG_BAD_ARGUMENT, format_args!("things of kind {kind} are not found by name alone")),
        })
    })
}

fn findable(number: u32) -> Option<ThrongKind> {
    use ThrongKind::*;
    [Rig, Clip, Mesh, Unit, Model, Tree, Graph, Name, ActorClass, HelperSet, Material, Image]
        .into_iter()
        .find(|&kind| kind as u32 == number)
}

/// Lists up to `capacity` of the bank's rigs, clips, meshes, materials, images, units, trees or graphs, as the
/// `ThrongKind` says.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bank_list(
    bank: *const ThrongBank,
    kind: u32,
    handles: *mut ThrongHandle,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| {
        let (bank, out) = (bank_at(bank)?, (handles, capacity, count));
        match findable(kind) {
            Some(ThrongKind::Rig) => list(out, bank.rigs().map(|info| info.id().bits())),
            Some(ThrongKind::Clip) => list(out, bank.clips().map(|info| info.id().bits())),
            Some(ThrongKind::Mesh) => list(out, bank.meshes().map(|info| info.id().bits())),
            Some(ThrongKind::Material) => list(out, bank.materials().map(|info| info.id().bits())),
            Some(ThrongKind::Image) => list(out, bank.images().map(|info| info.id().bits())),
            Some(ThrongKind::Unit) => list(out, bank.units().map(|info| info.id().bits())),
            Some(ThrongKind::Tree) => list(out, bank.trees().map(|info| info.id().bits())),
            Some(ThrongKind::Graph) => list(out, bank.graphs().map(|info| info.id().bits())),
            _ => refuse(THRONG_BAD_ARGUMENT, format_args!("things of kind {kind} cannot be listed")),
        }
    })
}

/// Gives the full name of something from `THRONG_KIND_RIG` to `THRONG_KIND_NAME`, or of a tree's node.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_bank_text(
    bank: *const ThrongBank,
    handle: ThrongHandle,
    text: *mut ThrongText,
) -> ThrongStatus {
    answer(text, || {
        let bank = bank_at(bank)?;
        Ok(ThrongText::from(match handle {
            _ if is(handle, ThrongKind::Rig) => bank.rig_info(Id::of(handle)?)?.name(),
            _ if is(handle, ThrongKind::Clip) => bank.clip_info(Id::of(handle)?)?.name(),
            _ if is(handle, ThrongKind::Mesh) => bank.mesh_info(Id::of(handle)?)?.name(),
            _ if is(handle, ThrongKind::Unit) => bank.unit_info(Id::of(handle)?)?.name(),
            _ if is(handle, ThrongKind::Model) => bank.model_name(Id::of(handle)?)?,
            _ if is(handle, ThrongKind::Tree) => bank.tree_info(Id::of(handle)?)?.name(),
            _ if is(handle, ThrongKind::Graph) => bank.graph_info(Id::of(handle)?)?.name(),
            _ if is(handle, ThrongKind::Node) => bank.node_info(Id::of(handle)?)?.name(),
            _ => bank.text(Id::of(handle)?)?,
        }))
    })
}
