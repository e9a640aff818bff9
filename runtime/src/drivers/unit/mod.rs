//! The driver of unit states: each of a unit's models plays an animation for the state that the game asks for.

mod choose;
mod control;
mod report;
mod state;
mod stored;

pub(crate) use control::{Action, UnitCommand};
pub(crate) use state::{Unit, Units};
pub(crate) use stored::transfer_layers;

use super::{ActorParts, DriverStates, Turn};
use crate::core::clock::Wrap;
use crate::core::model::Model;
use crate::core::snapshot::{Archive, Lockstep};
use crate::core::time::MILLION;
use crate::{Result, Span};
use control::Succession;
use std::time::Duration;
use throng_formats::bank::NONE;

/// How long a unit takes to fade from one state or clip to the next, unless a command says otherwise.
pub const DEFAULT_FADE: Duration = Duration::from_micros(DEFAULT_FADE_US as u64);
const DEFAULT_FADE_US: u32 = 150_000;

/// Whether a model gets layers for the unit's states. A worn part with no animations takes its wearer's pose instead.
#[inline]
fn is_driven(model: &Model) -> bool {
    model.has(Model::ANIMATED) || model.skin != NONE && model.definition != NONE && !model.has(Model::WORN)
}

/// Whether any skinned model is left to the span.
pub(crate) fn has_undriven(models: &[Model]) -> bool {
    models.iter().any(|model| model.skin != NONE && !is_driven(model))
}

impl DriverStates for Units {
    fn start(&mut self, state: u32, turn: &mut Turn) {
        self.enter(state, (self.states.idle, MILLION, Wrap::Loop), Succession::Restart, 0, turn);
    }

    fn step(&mut self, state: u32, turn: &mut Turn) -> i64 {
        self.report(state, turn);
        turn.settle()
    }

    fn change_body(&mut self, state: u32, fade: u32, turn: &mut Turn) {
        self.rebuild(state, Succession::Continue, fade, turn);
    }

    fn resume(&mut self, state: u32, is_patched: bool, turn: &mut Turn) -> Result<i64, &'static str> {
        self.resume_state(state, is_patched, turn)
    }

    fn destroy(&mut self, state: u32) {
        self.units.remove(state);
    }

    fn hash(&self, state: u32, _: &Span, hasher: &mut Lockstep) {
        // Its dice are a copy of its body's.
        let Unit { state, pace, desync, wrap, desyncs, just_entered, id, ids_vary, template, projectile, dice: _ } =
            self.units[state];
        let flags = [wrap == Wrap::Once, desyncs, just_entered, ids_vary].map(u8::from);
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let (rates, flags) = (pair(pace as u32, desync as u32), u32::from_le_bytes(flags));
        hasher.write_record(&[pair(state, id), rates, pair(template, projectile), flags.into()]);
    }

    fn transfer(&mut self, a: &mut Archive, state: &mut u32, actor: ActorParts) -> Result<()> {
        a.group("unit", |a| self.transfer_state(a, state, actor))
    }
}
