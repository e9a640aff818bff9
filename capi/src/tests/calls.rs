//! Calling a C function, and on the way showing that it refuses every argument that is wrong, and survives a panic.
//!
//! The refused calls come first, so a test that then agrees with the Rust API also shows that they changed nothing.

use super::*;
use std::any::{Any, type_name};
use std::cell::Cell;
use std::ffi::CStr;

/// Makes the call as it is written.
macro_rules! raw {
    ($work:expr) => {
        // SAFETY: the tests give live pointers with true sizes, or else null or misaligned ones, which are never read.
        unsafe { $work }
    };
}

/// A call that must succeed. An argument after `@any` is one that the function does not judge.
macro_rules! c {
    ($function:ident($($(@$any:ident)? $argument:expr),* $(,)?)) => {
        spoil_then_call(stringify!($function), |trial| {
            raw!($function($(trial.pass($argument, stringify!($($any)?).is_empty())),*))
        })
    };
}

/// The result that a function writes through its last argument, or through the last but `$after`.
macro_rules! one {
    ($function:ident($($arguments:tt)+) $(, $after:expr)?) => {{
        let mut result = std::mem::MaybeUninit::uninit();
        c!($function($($arguments)+, result.as_mut_ptr() $(, $after)?));
        raw!(result.assume_init())
    }};
}

/// The description of a type that a function gives.
macro_rules! info {
    ($type:ty, $function:ident($($arguments:tt)+)) => {{
        let info: $type = one!($function($($arguments)+), size_of::<$type>());
        info
    }};
}

/// The list that a function gives. A buffer that is one short must be refused.
macro_rules! all {
    ($function:ident($($arguments:tt)+)) => {{
        let (mut items, mut count) = (Vec::new(), one!($function($($arguments)+, null_mut(), 0)));
        if count > 0 {
            items.reserve(count);
            refused!(THRONG_SHORT_BUFFER, "the buffer holds", $function($($arguments)+, items.as_mut_ptr(), count - 1, &mut count));
            assert_eq!(one!($function($($arguments)+, items.as_mut_ptr(), count)), count);
            raw!(items.set_len(count));
        }
        items
    }};
}

/// A call that must give that status, and a message with those words.
macro_rules! refused {
    ($status:expr, $words:expr, $call:expr) => {{
        let (status, message) = (raw!($call), last_error());
        assert!(status == $status && message.contains($words), "{status:?}: {message}");
    }};
}

thread_local! {
    static IS_PANIC_ASKED: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn panic_if_asked() {
    if IS_PANIC_ASKED.take() {
        std::panic::resume_unwind(Box::new("a test asked for it"));
    }
}

pub fn last_error() -> String {
    raw!(CStr::from_ptr(throng_last_error())).to_str().unwrap().into()
}

pub fn text(text: &str) -> ThrongText {
    text.into()
}

pub fn string(text: ThrongText) -> String {
    raw!(text.get()).unwrap().into()
}

/// Options as a C program starts them.
macro_rules! options {
    ($type:ident { $($field:ident: $value:expr),* $(,)? }) => {{
        let mut options = $type { size: size_of::<$type>() as u32, ..zeroed() };
        $(options.$field = $value;)*
        options
    }};
}

/// For C structs of numbers and pointers.
pub fn zeroed<T: Copy>() -> T {
    raw!(std::mem::zeroed())
}

/// A wrong value, and the statuses that may refuse it.
type Fault<T> = (T, &'static [ThrongStatus]);

pub trait Argument: Copy {
    fn faults(self) -> Vec<Fault<Self>> {
        Vec::new()
    }
}

impl<T: 'static> Argument for *const T {
    fn faults(self) -> Vec<Fault<Self>> {
        let (mut faults, may_be_null) = (Vec::<Fault<Self>>::new(), ["Options", "World", "Workers"]);
        if !self.is_null() && !may_be_null.iter().any(|end| type_name::<T>().ends_with(end)) {
            faults.push((null(), &[THRONG_BAD_POINTER]));
        }
        if !self.is_null() && align_of::<T>() > 1 {
            faults.push((self.wrapping_byte_add(1), &[THRONG_BAD_POINTER]));
        }
        faults
    }
}

impl<T: 'static> Argument for *mut T {
    fn faults(self) -> Vec<Fault<Self>> {
        Vec::from_iter(self.cast_const().faults().into_iter().map(|(bad, statuses)| (bad.cast_mut(), statuses)))
    }
}

/// A list of actors or handles, of which the first is spoilt.
fn list_faults<T: 'static>(argument: T) -> Vec<Fault<T>> {
    let Some(&list) = (&argument as &dyn Any).downcast_ref::<*const u64>().filter(|list| !list.is_null()) else {
        return Vec::new();
    };
    let spoilt = |(bad, statuses)| (raw!(std::mem::transmute_copy(&vec![bad; LONGEST_LIST].leak().as_ptr())), statuses);
    Vec::from_iter(raw!(*list).faults().into_iter().map(spoilt))
}

/// No test gives more actors at once.
pub const LONGEST_LIST: usize = 700;

/// The high half tells a time from an actor, whose generation is small, and that from a handle, whose tag is a hash.
impl Argument for u64 {
    fn faults(self) -> Vec<Fault<Self>> {
        match self >> 32 {
            _ if self == 0 => Vec::new(),
            0 => vec![(u64::MAX, &[THRONG_BAD_ARGUMENT, THRONG_OUTSIDE_SPAN])],
            1 => vec![(0, &[THRONG_STALE_ACTOR])],
            2..1000 => vec![(0, &[THRONG_STALE_ACTOR]), (self - (1 << 32), &[THRONG_STALE_ACTOR])],
            _ => {
                // Another bank's, one past the end of its table, and one of no kind.
                let handles = [self ^ 1 << 40, self | 0x7ff_ffff, self | 0xf800_0000];
                Vec::from_iter(handles.map(|handle| (handle, &[THRONG_FOREIGN_HANDLE, THRONG_WRONG_TREE][..])))
            }
        }
    }
}

macro_rules! bad_arguments {
    ($($type:ty: $($bad:expr),*;)*) => {$(
        impl Argument for $type {
            fn faults(self) -> Vec<Fault<Self>> {
                vec![$(($bad, &[THRONG_BAD_ARGUMENT])),*]
            }
        }
    )*};
}

bad_arguments! {
    // A function that takes one takes it for an enum's value.
    u32: 9999;
    f32: f32::NAN, f32::NEG_INFINITY;
    f64: f64::NAN;
    ThrongVector: ThrongVector { x: 0.0, y: f32::NAN, z: 1.0 };
    ThrongAttack: ThrongAttack { repeat_us: 0, first_hit_us: 1 }, ThrongAttack { repeat_us: 1000, first_hit_us: u64::MAX };
}

impl Argument for ThrongText {
    fn faults(self) -> Vec<Fault<Self>> {
        let latin = Self { data: c"caf\xe9".as_ptr(), size: 4 };
        vec![(latin, &[THRONG_BAD_ARGUMENT]), (Self { data: null(), ..self }, &[THRONG_BAD_POINTER])]
    }
}

impl Argument for ThrongAim {
    fn faults(self) -> Vec<Fault<Self>> {
        let nodes = self.node.faults().into_iter().map(|(node, statuses)| (Self { node, ..self }, statuses));
        nodes.chain([(Self { weight: f32::NAN, ..self }, &[THRONG_BAD_ARGUMENT][..])]).collect()
    }
}

impl Argument for ThrongAppearance {
    fn faults(self) -> Vec<Fault<Self>> {
        Vec::from_iter(self.model.faults().into_iter().map(|(model, statuses)| (Self { model, ..self }, statuses)))
    }
}

impl Argument for ThrongDriverCallback {}
impl Argument for ThrongPlace {}
impl Argument for ThrongPoseHook {}
impl Argument for usize {}
impl Argument for i64 {}

/// One call, with one fault of one argument, or with none once all have been tried.
pub struct Trial {
    faults_to_skip: usize,
    arguments: usize,
    spoilt: Option<Fault<usize>>,
}

impl Trial {
    pub fn pass<T: Argument + 'static>(&mut self, argument: T, is_judged: bool) -> T {
        self.arguments += 1;
        if self.spoilt.is_some() || !is_judged {
            return argument;
        }
        let faults = [argument.faults(), list_faults(argument)].concat();
        let Some(&(bad, statuses)) = faults.get(self.faults_to_skip) else {
            self.faults_to_skip -= faults.len();
            return argument;
        };
        self.spoilt = Some((self.arguments, statuses));
        bad
    }
}

#[track_caller]
pub fn spoil_then_call(name: &str, mut call: impl FnMut(&mut Trial) -> ThrongStatus) {
    let trial = |faults_to_skip| Trial { faults_to_skip, arguments: 0, spoilt: None };
    IS_PANIC_ASKED.set(true);
    assert_eq!(
        (call(&mut trial(usize::MAX)), &last_error()[..]),
        (THRONG_PANIC, "a bug in Throng: a test asked for it")
    );
    for mut trial in (0..).map(trial) {
        crate::status::call(|| refuse::<()>(THRONG_OTHER_ERROR, ""));
        let (status, message) = (call(&mut trial), last_error());
        let Some((place, statuses)) = trial.spoilt else { return assert_eq!(status, THRONG_OK, "{name}: {message}") };
        let is_refused = statuses.contains(&status) && !message.is_empty();
        assert!(is_refused, "{name} with a bad argument {place} gave {status:?}, not {statuses:?}: {message}");
    }
}
