//! Saved games, rollback and hot reload.

use crate::*;
use throng::{Crowd, Replacements};

/// What to take in place of something that a patch has taken away.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongReplacement {
    /// The full name of a unit, clip, state, node or the like. It is replaced only where the bank lacks it.
    pub missing: ThrongText,
    /// Its replacement's.
    pub replacement: ThrongText,
}

/// In `ThrongRestoreOptions.flags`: despawns each actor that needs something with no replacement, instead of refusing the
/// snapshot. `throng_crowd_contains` tells which are left.
pub const THRONG_RESTORE_DROP_ACTORS: u32 = 1;

/// What to do about names that a snapshot has and its new bank lacks.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongRestoreOptions {
    /// `sizeof(ThrongRestoreOptions)`.
    pub size: u32,
    /// `THRONG_RESTORE_DROP_ACTORS`, or 0.
    pub flags: u32,
    /// May be null if there are none.
    pub replacements: *const ThrongReplacement,
    /// How many there are.
    pub replacement_count: usize,
}

unsafe fn replacements(pointer: *const ThrongRestoreOptions) -> Result<Replacements> {
    let given = options(pointer)?;
    let [drops] = flags(given.flags, [THRONG_RESTORE_DROP_ACTORS])?;
    let mut listed = items(given.replacements, given.replacement_count)?.iter();
    let add = |all: Replacements, own: &ThrongReplacement| Ok(all.replace(own.missing.get()?, own.replacement.get()?));
    listed.try_fold(Replacements::new().when(drops, Replacements::drop_actors), add)
}

/// Replaces what a crowd holds, after which it has no events.
unsafe fn replace(crowd: *mut ThrongCrowd, work: impl FnOnce(&mut Crowd) -> Result<()>) -> ThrongStatus {
    call(|| {
        let mut reported = crowd_at(crowd)?.events.write()?;
        work(&mut *change(crowd)?).map(|()| reported.count = 0)
    })
}

/// Lists up to `capacity` bytes that hold the whole crowd at its present time, with its waiting commands. They are the
/// same on every platform. Each call does all the work, so a buffer that is likely to be large enough saves asking.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_snapshot(
    crowd: *const ThrongCrowd,
    bytes: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| list((bytes, capacity, count), read(crowd)?.snapshot().into_iter()))
}

/// Makes the crowd that a snapshot of `size` bytes was taken of. They are checked, so untrusted ones are safe. With the
/// same bank it goes on with the same ids, events and hash; with patched art, things are found by their names.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_restore(
    bank: *const ThrongBank,
    bytes: *const u8,
    size: usize,
    crowd: *mut *mut ThrongCrowd,
) -> ThrongStatus {
    throng_crowd_restore_with(bank, bytes, size, std::ptr::null(), crowd)
}

/// As `throng_crowd_restore`, for a bank that may lack things which actors need. `options` may be null.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_restore_with(
    bank: *const ThrongBank,
    bytes: *const u8,
    size: usize,
    options: *const ThrongRestoreOptions,
    crowd: *mut *mut ThrongCrowd,
) -> ThrongStatus {
    create(crowd, || {
        let (restored, _) = Crowd::restore_with(bank_at(bank)?.clone(), items(bytes, size)?, &replacements(options)?)?;
        Ok(ThrongCrowd::new(restored))
    })
}

/// Makes a crowd that is the same as another, but has no events.
///
/// Threads: reads the source.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_clone(source: *const ThrongCrowd, crowd: *mut *mut ThrongCrowd) -> ThrongStatus {
    create(crowd, || Ok(ThrongCrowd::new(read(source)?.clone())))
}

/// Makes a crowd the same as another, for rollback, and leaves it no events. Once it has the room, this allocates nothing.
///
/// Threads: changes the crowd, and reads the source.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_copy(crowd: *mut ThrongCrowd, source: *const ThrongCrowd) -> ThrongStatus {
    replace(crowd, |crowd| read(source).map(|source| crowd.clone_from(&source)))
}

/// Moves a crowd to a bank whose art has changed, with its actors' states and hit times, and leaves it no events. Actors
/// and masks stay valid. The old bank's handles are refused from then on, so look them up again. If the bank lacks
/// something that an actor needs, the crowd stays as it was.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_move_to(crowd: *mut ThrongCrowd, bank: *const ThrongBank) -> ThrongStatus {
    throng_crowd_move_to_with(crowd, bank, std::ptr::null())
}

/// As `throng_crowd_move_to`, for a bank that may lack things which actors need. `options` may be null.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_move_to_with(
    crowd: *mut ThrongCrowd,
    bank: *const ThrongBank,
    options: *const ThrongRestoreOptions,
) -> ThrongStatus {
    replace(crowd, |crowd| Ok(crowd.move_to_with(bank_at(bank)?.clone(), &replacements(options)?).map(drop)?))
}

/// Compares snapshots of `first_size` and `second_size` bytes, and lists up to `capacity` bytes of a sentence that names
/// the first actor and field in which they differ. It is UTF-8 with no NUL, and is empty if they hold the same.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_snapshot_difference(
    first: *const u8,
    first_size: usize,
    second: *const u8,
    second_size: usize,
    text: *mut std::ffi::c_char,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| {
        let difference = throng::first_difference(items(first, first_size)?, items(second, second_size)?)?;
        list((text.cast(), capacity, count), difference.map(|own| own.to_string()).unwrap_or_default().bytes())
    })
}
