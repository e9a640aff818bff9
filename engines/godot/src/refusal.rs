//! How a call that is refused reaches the script: as an error in Godot's output, and a result of zero or nothing.

use godot::global::push_error;
use godot::meta::error::{CallOutcome, ErrorToGodot};
use godot::prelude::*;

/// Why a call did nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal(pub String);

pub type Answer<T = ()> = Result<T, Refusal>;

/// Returns a [`Refusal`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::refusal::Refusal(format!($($message)*)))
    };
}
pub(crate) use refuse;

impl<E: std::error::Error> From<E> for Refusal {
    fn from(error: E) -> Self {
        let message = error.to_string();
        // The runtime's cure for a call to the wrong driver names Rust's methods.
        Self(match message.split_once("; command it through") {
            Some((cause, _)) => {
                format!("{cause}, and this call is for another driver; see `set_driver` and `play_overlay`")
            }
            None => message,
        })
    }
}

impl Refusal {
    /// Shows it in Godot's output, where it has the script's backtrace.
    pub fn report(&self) {
        push_error(vslice![format!("Throng: {}", self.0)]);
    }
}

/// For work that has no caller to answer, such as a setter's.
pub fn report(answer: Answer) {
    answer.unwrap_or_else(|refusal| refusal.report());
}

impl<T: ToGodot + Default> ErrorToGodot<T> for Refusal {
    type Mapped = T;

    fn result_to_godot(result: Answer<T>) -> CallOutcome<T> {
        CallOutcome::Return(result.inspect_err(Refusal::report).unwrap_or_default())
    }
}

/// Reports the faults of work that is done in every frame, each only when it first appears.
#[derive(Default)]
pub struct LastRefusal(Option<Refusal>);

impl LastRefusal {
    pub fn note(&mut self, answer: Answer) {
        let refusal = answer.err();
        refusal.iter().filter(|&new| self.0.as_ref() != Some(new)).for_each(Refusal::report);
        self.0 = refusal;
    }
}
