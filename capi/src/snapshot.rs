//! Saved games, rollback and hot reload.

use crate::*;
use throng::Crowd;

/// Replaces what a crowd holds, after which it has no events.
unsafe fn replace(crowd: *mut ThrongCrowd, work: impl FnOnce(&mut Crowd) -> Result<()>) -> ThrongStatus {
    call(|| {
        let mut reported = get(crowd)?.events.write()?;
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
    create(crowd, || Ok(ThrongCrowd::new(Crowd::restore(bank_at(bank)?.clone(), items(bytes, size)?)?)))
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
    replace(crowd, |crowd| Ok(crowd.move_to(bank_at(bank)?.clone())?))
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
