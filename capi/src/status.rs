//! Status codes, their messages, and the guard that every function runs inside.

use std::cell::RefCell;
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};
use throng::ErrorKind;

/// What a call returns. Later versions may add codes, so treat any that is not `THRONG_OK` as a refusal.
///
/// cbindgen:rename-all=None
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThrongStatus {
    /// It worked.
    THRONG_OK = 0,
    /// A fault that has no code of its own.
    THRONG_OTHER_ERROR = 1,
    /// A bug in Throng. An object that it was changing refuses all later calls but its destruction.
    THRONG_PANIC = 2,
    /// A pointer is null or misaligned, or the size beside it is impossible.
    THRONG_BAD_POINTER = 3,
    /// A number is not finite or is out of range, or arguments do not go together.
    THRONG_BAD_ARGUMENT = 4,
    /// The buffer cannot hold the output.
    THRONG_SHORT_BUFFER = 5,
    /// Another thread, or the call that is calling back, is using the object.
    THRONG_BUSY = 6,
    /// A frame's calls came in the wrong order, or its span changed between them.
    THRONG_OUT_OF_ORDER = 7,
    /// A file could not be read.
    THRONG_IO = 8,
    /// The bytes are not a bank, or are a truncated or damaged one.
    THRONG_BAD_BANK = 9,
    /// The bank needs a newer Throng.
    THRONG_NEWER_BANK = 10,
    /// The bank has nothing of that name.
    THRONG_UNKNOWN_NAME = 11,
    /// The bank has several things of that name.
    THRONG_AMBIGUOUS_NAME = 12,
    /// The handle is 0, is of another kind, or comes from another bank or crowd.
    THRONG_FOREIGN_HANDLE = 13,
    /// The actor was despawned, or never spawned.
    THRONG_STALE_ACTOR = 14,
    /// The clip or mask was made for another rig.
    THRONG_WRONG_RIG = 15,
    /// The call is for another sort of actor, such as a unit's for a plain actor.
    THRONG_WRONG_CONTROLLER = 16,
    /// The time lies outside the span, or the actor does not exist at that time.
    THRONG_OUTSIDE_SPAN = 17,
    /// This CPU cannot run that back end.
    THRONG_UNAVAILABLE_BACKEND = 18,
    /// The actor has no anim tree.
    THRONG_NO_TREE = 19,
    /// The node is another tree's.
    THRONG_WRONG_TREE = 20,
    /// The node that was given as the top is not above the other.
    THRONG_NOT_AN_ANCESTOR = 21,
    /// The node is a plain group, which has no clock.
    THRONG_NO_CLOCK = 22,
    /// The flagged group has no leaf with a weight to report.
    THRONG_NO_WEIGHTED_LEAF = 23,
    /// The node is a group.
    THRONG_NOT_A_LEAF = 24,
    /// Another tree is held by its users.
    THRONG_TREE_IN_USE = 25,
    /// The tree was released more often than it was acquired.
    THRONG_NOT_ACQUIRED = 26,
    /// A controller's nodes have not been set.
    THRONG_NOT_CONFIGURED = 27,
    /// The actor would hold state for more nodes than it can.
    THRONG_TOO_MANY_LIVE_NODES = 28,
    /// Another actor has claimed the place.
    THRONG_PLACE_TAKEN = 29,
    /// The bytes are not a snapshot, or are a truncated or damaged one.
    THRONG_BAD_SNAPSHOT = 30,
    /// The snapshot needs a newer Throng.
    THRONG_NEWER_SNAPSHOT = 31,
    /// A restored crowd has actors of one of the game's drivers, which has not been added again.
    THRONG_MISSING_DRIVER = 32,
}

pub(crate) use ThrongStatus::*;

/// A refused call.
#[derive(Debug)]
pub(crate) struct Refusal(pub ThrongStatus, pub String);

pub(crate) type Result<T> = std::result::Result<T, Refusal>;

#[cold]
pub(crate) fn refuse<T>(status: ThrongStatus, message: impl ToString) -> Result<T> {
    Err(Refusal(status, message.to_string()))
}

impl From<throng::Error> for Refusal {
    #[cold]
    fn from(error: throng::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Io => THRONG_IO,
            ErrorKind::BadBank => THRONG_BAD_BANK,
            ErrorKind::NewerBank => THRONG_NEWER_BANK,
            ErrorKind::UnknownName => THRONG_UNKNOWN_NAME,
            ErrorKind::AmbiguousName => THRONG_AMBIGUOUS_NAME,
            ErrorKind::ForeignHandle => THRONG_FOREIGN_HANDLE,
            ErrorKind::StaleActor => THRONG_STALE_ACTOR,
            ErrorKind::WrongRig => THRONG_WRONG_RIG,
            ErrorKind::WrongController => THRONG_WRONG_CONTROLLER,
            ErrorKind::BadArgument => THRONG_BAD_ARGUMENT,
            ErrorKind::ShortBuffer => THRONG_SHORT_BUFFER,
            ErrorKind::OutsideSpan => THRONG_OUTSIDE_SPAN,
            ErrorKind::UnavailableBackend => THRONG_UNAVAILABLE_BACKEND,
            ErrorKind::NoTree => THRONG_NO_TREE,
            ErrorKind::WrongTree => THRONG_WRONG_TREE,
            ErrorKind::NotAnAncestor => THRONG_NOT_AN_ANCESTOR,
            ErrorKind::NoClock => THRONG_NO_CLOCK,
            ErrorKind::NoWeightedLeaf => THRONG_NO_WEIGHTED_LEAF,
            ErrorKind::NotALeaf => THRONG_NOT_A_LEAF,
            ErrorKind::TreeInUse => THRONG_TREE_IN_USE,
            ErrorKind::NotAcquired => THRONG_NOT_ACQUIRED,
            ErrorKind::NotConfigured => THRONG_NOT_CONFIGURED,
            ErrorKind::TooManyLiveNodes => THRONG_TOO_MANY_LIVE_NODES,
            ErrorKind::PlaceTaken => THRONG_PLACE_TAKEN,
            ErrorKind::BadSnapshot => THRONG_BAD_SNAPSHOT,
            ErrorKind::NewerSnapshot => THRONG_NEWER_SNAPSHOT,
            ErrorKind::MissingDriver => THRONG_MISSING_DRIVER,
            _ => THRONG_OTHER_ERROR,
        };
        Self(status, error.to_string())
    }
}

thread_local! {
    /// It ends in a NUL.
    static MESSAGE: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Does a function's work, and turns a refusal or a panic into a status and a message.
#[inline]
pub(crate) fn call<T>(work: impl FnOnce() -> Result<T>) -> ThrongStatus {
    // A panic poisons the lock of whatever was being changed, so nothing half changed is seen again.
    match catch_unwind(AssertUnwindSafe(|| {
        #[cfg(test)]
        crate::tests::panic_if_asked();
        work()
    })) {
        Ok(Ok(_)) => THRONG_OK,
        Ok(Err(refusal)) => keep(refusal),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            keep(Refusal(THRONG_PANIC, format!("a bug in Throng: {}", text.unwrap_or("it panicked"))))
        }
    }
}

#[cold]
fn keep(Refusal(status, message): Refusal) -> ThrongStatus {
    // A thread that is ending has nowhere to keep it.
    _ = MESSAGE.try_with(|kept| kept.replace(message.replace('\0', "\\0") + "\0"));
    status
}

/// Why this thread's last refused call was refused, in UTF-8 that ends in a NUL. It is never null, and lasts until the
/// thread's next refusal.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn throng_last_error() -> *const c_char {
    let kept = MESSAGE.try_with(|kept| Some(kept.borrow()).filter(|kept| !kept.is_empty()).map(|kept| kept.as_ptr()));
    kept.ok().flatten().map_or(c"".as_ptr(), <*const u8>::cast)
}

/// The library's version, such as `0.1.0`, ending in a NUL.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn throng_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The version of this header, as `major * 1000000 + minor * 1000 + patch`.
pub const THRONG_VERSION_NUMBER: u32 = 1000;

/// The library's `THRONG_VERSION_NUMBER`. One that is at least the header's has all that the header declares.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn throng_version_number() -> u32 {
    THRONG_VERSION_NUMBER
}

/// Drops what a command returns for chaining.
pub(crate) fn done<T>(result: throng::Result<T>) -> Result<()> {
    Ok(result.map(drop)?)
}
