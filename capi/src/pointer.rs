//! From a caller's pointers to references, refusing all that can be seen to be wrong.

use crate::*;
use std::ffi::c_void;
use std::mem::MaybeUninit;

/// Far more than any struct will need, and little enough to refuse a size that was never set.
const MAX_STRUCT_BYTES: usize = 1024;

fn name_of<T>() -> &'static str {
    std::any::type_name::<T>().rsplit(':').next().unwrap_or_default()
}

/// Refuses a size that no version of the struct can have.
///
/// So a later field must not raise its struct's alignment. Nor may it lie in the padding at the end, which an older
/// program or library leaves undefined.
fn struct_size<T>(size: usize) -> Result<usize> {
    if !(1..=MAX_STRUCT_BYTES).contains(&size) || !size.is_multiple_of(align_of::<T>()) {
        return refuse(THRONG_BAD_ARGUMENT, format_args!("the size is {size}; set it to sizeof({})", name_of::<T>()));
    }
    Ok(size)
}

fn checked<T>(pointer: *const T, count: usize) -> Result<*mut T> {
    let fault = match pointer {
        _ if count == 0 => return Ok(std::ptr::dangling_mut()),
        _ if pointer.is_null() => "is null",
        _ if !pointer.is_aligned() => "is misaligned",
        _ if count > isize::MAX as usize / size_of::<T>() => "has an impossible size beside it",
        _ => return Ok(pointer.cast_mut()),
    };
    refuse(THRONG_BAD_POINTER, format_args!("a pointer to {} {fault}", name_of::<T>()))
}

pub(crate) unsafe fn get<'a, T>(pointer: *const T) -> Result<&'a T> {
    Ok(&*checked(pointer, 1)?)
}

pub(crate) unsafe fn items<'a, T>(pointer: *const T, count: usize) -> Result<&'a [T]> {
    Ok(std::slice::from_raw_parts(checked(pointer, count)?, count))
}

pub(crate) unsafe fn items_mut<'a, T>(pointer: *mut T, count: usize) -> Result<&'a mut [T]> {
    Ok(std::slice::from_raw_parts_mut(checked(pointer, count)?, count))
}

/// A buffer that is only written.
pub(crate) unsafe fn room<'a, T>(pointer: *mut T, count: usize) -> Result<&'a mut [MaybeUninit<T>]> {
    Ok(std::slice::from_raw_parts_mut(checked(pointer, count)?.cast(), count))
}

/// As [`call`], for work that has one result. Nothing is done unless there is somewhere to put that.
pub(crate) unsafe fn answer<T>(result: *mut T, work: impl FnOnce() -> Result<T>) -> ThrongStatus {
    call(|| Ok(room(result, 1)?[0].write(work()?)))
}

/// As [`answer`], for a description that later versions may lengthen. An older program gets the fields that it has room
/// for, and a newer one zeros in those that this version lacks.
pub(crate) unsafe fn describe<T>(result: *mut T, size: usize, work: impl FnOnce() -> Result<T>) -> ThrongStatus {
    call(|| {
        let bytes = room(checked(result, 1)?.cast::<u8>(), struct_size::<T>(size)?)?;
        let whole = work()?;
        bytes.fill(MaybeUninit::new(0));
        bytes.as_mut_ptr().copy_from_nonoverlapping((&raw const whole).cast(), size.min(size_of::<T>()));
        Ok(())
    })
}

/// As [`answer`], for a new object.
pub(crate) unsafe fn create<T>(object: *mut *mut T, make: impl FnOnce() -> Result<T>) -> ThrongStatus {
    call(|| {
        let object = room(object, 1)?[0].write(std::ptr::null_mut());
        make().map(|made| *object = Box::into_raw(Box::new(made)))
    })
}

/// Frees what [`create`] made, if that is not null and `may_go` agrees.
pub(crate) unsafe fn destroy<T>(object: *mut T, may_go: impl FnOnce(&T) -> Result<()>) -> ThrongStatus {
    call(|| if object.is_null() { Ok(()) } else { may_go(get(object)?).map(|()| drop(Box::from_raw(object))) })
}

/// Writes a list and its length. A null buffer with no capacity asks for the length alone.
pub(crate) unsafe fn list<T>(
    (buffer, capacity, count): (*mut T, usize, *mut usize),
    mut all: impl Iterator<Item = T>,
) -> Result<()> {
    let (places, count) = (room(buffer, capacity)?, &mut room(count, 1)?[0]);
    let written = places.iter_mut().zip(&mut all).map(|(place, item)| _ = place.write(item)).count();
    let needed = *count.write(written + all.count());
    if needed > capacity && !buffer.is_null() {
        return refuse(THRONG_SHORT_BUFFER, format_args!("there are {needed}, and the buffer holds {capacity}"));
    }
    Ok(())
}

/// Works through a batch, up to the first item that is refused.
pub(crate) fn each<I, T>(batch: impl IntoIterator<Item = I>, mut work: impl FnMut(I) -> Result<T>) -> Result<()> {
    batch.into_iter().enumerate().try_for_each(|(place, item)| {
        work(item).map(drop).map_err(|Refusal(status, message)| Refusal(status, format!("item {place}: {message}")))
    })
}

/// A batch with a result for each item.
pub(crate) unsafe fn map<I, T>(
    (batch, results, count): (*const I, *mut T, usize),
    mut work: impl FnMut(&I) -> Result<T>,
) -> Result<()> {
    each(items(batch, count)?.iter().zip(room(results, count)?), |(item, result)| Ok(result.write(work(item)?)))
}

/// Reads options that start with their size in a `u32`, and whose fields may all be zero. What an older program lacks is
/// zero, and what a newer one adds must be.
pub(crate) unsafe fn options<T: Copy>(pointer: *const T) -> Result<T> {
    let mut options = MaybeUninit::<T>::zeroed();
    if !pointer.is_null() {
        let size = struct_size::<T>(checked(pointer, 1)?.cast::<u32>().read() as usize)?;
        let (known, unknown) = items(pointer.cast::<u8>(), size)?.split_at(size.min(size_of::<T>()));
        if unknown.iter().any(|&byte| byte != 0) {
            return refuse(THRONG_BAD_ARGUMENT, "the options set a field that needs a newer Throng");
        }
        options.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(known.as_ptr(), known.len());
    }
    Ok(options.assume_init())
}

/// The same for a struct that cannot be left out.
pub(crate) unsafe fn needed_options<T: Copy>(pointer: *const T) -> Result<T> {
    options(checked(pointer, 1)?)
}

/// Which of the `known` flags are set. Any other is refused, so that it can be given a meaning later. With none known,
/// this checks a reserved field.
pub(crate) fn flags<const N: usize>(flags: u32, known: [u32; N]) -> Result<[bool; N]> {
    match known.iter().fold(flags, |rest, flag| rest & !flag) {
        0 => Ok(known.map(|flag| flags & flag != 0)),
        _ if N == 0 => refuse(THRONG_BAD_ARGUMENT, "a reserved field is not 0; zero the struct before filling it"),
        unknown => refuse(THRONG_BAD_ARGUMENT, format_args!("the flags {unknown:#x} have no meaning here")),
    }
}

/// The choice that a number stands for. Inputs are never Rust enums, which a stray number would make undefined.
pub(crate) fn choice<T: Copy>(what: &str, number: u32, choices: &[T]) -> Result<T> {
    choices.get(number as usize).copied().map_or_else(|| no_choice(what, number, choices.len()), Ok)
}

pub(crate) fn no_choice<T>(what: &str, number: u32, count: usize) -> Result<T> {
    refuse(THRONG_BAD_ARGUMENT, format_args!("{what} is {number}; it must be below {count}"))
}

/// The number that stands for a choice.
pub(crate) fn number<T: PartialEq>(choice: T, choices: &[T]) -> u32 {
    choices.iter().take_while(|&other| *other != choice).count() as u32
}

/// A pointer of the game's that is kept for its callback, on whichever thread that runs. Throng never reads through it.
#[derive(Clone, Copy)]
pub(crate) struct UserPointer(usize);

impl UserPointer {
    pub fn new(pointer: *mut c_void) -> Self {
        Self(pointer.expose_provenance())
    }

    pub fn get(self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

/// Applies one of a builder's settings if it was given.
pub(crate) trait With: Sized {
    fn with<V>(self, value: Option<V>, set: impl FnOnce(Self, V) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }

    fn when(self, is_asked: bool, set: impl FnOnce(Self) -> Self) -> Self {
        if is_asked { set(self) } else { self }
    }
}

impl<T> With for T {}
