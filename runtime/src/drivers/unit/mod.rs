//! Units: trees of models that a state and a few selections resolve, in three kinds of timing.

mod choose;
mod control;
mod draw;
mod report;
mod resolve;
mod state;
mod stored;

pub(crate) use control::Order;

pub(crate) use state::Units;

use crate::core::clock::{Wrap, repeat_micros};
use crate::core::time::{MILLION, millionths, short_micros};
use crate::{ActorId, Attack, Crowd, Error, Name, Result, Time, crowd};
use control::Action;
use state::SELECTIONS;
use std::time::Duration;
use throng_formats::bank::NONE;

/// How long a unit takes to fade from one state or clip to the next, unless a command says otherwise.
pub const DEFAULT_FADE: Duration = Duration::from_micros(DEFAULT_FADE_US as u64);
const DEFAULT_FADE_US: u32 = 150_000;

/// One of a unit's selections. Each holds one name at a time, and together with the state they pick the variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Selection(u8);

impl Selection {
    /// What the unit carries or how it stands: `carry_wood`, `combat`, a formation's variant.
    pub const VARIANT: Self = Self(0);
    /// Whether it is garrisoned.
    pub const GARRISON: Self = Self(1);
    /// How hurt it is.
    pub const HEALTH: Self = Self(2);

    /// One of five selections, from 0 to 4, that are the game's to use as it likes.
    pub const fn custom(number: u8) -> Option<Self> {
        if number < SELECTIONS as u8 - 3 { Some(Self(3 + number)) } else { None }
    }
}

/// Commands for one unit, from [`Crowd::unit`]. They act at the present time with [`DEFAULT_FADE`], unless
/// [`at`](Self::at) or [`fade`](Self::fade) says otherwise.
///
/// Asking for the present state again keeps its clips and clocks, so a game can repeat a command every turn. The
/// exception is [`attack`](Self::attack), whose first hit counts from each call. A model with no animation for a state
/// plays its `idle`.
///
/// Every command fails if its time has passed, if a number is out of range, or if a name is another bank's. Durations
/// are an hour at most.
#[derive(Debug)]
pub struct UnitCommands<'a> {
    crowd: &'a mut Crowd,
    actor: ActorId,
    kind: u32,
    time: Option<Time>,
    fade: Duration,
    restart: bool,
}

impl<'a> UnitCommands<'a> {
    #[inline]
    pub(crate) fn new(crowd: &'a mut Crowd, actor: ActorId, kind: u32) -> Self {
        Self { crowd, actor, kind, time: None, fade: DEFAULT_FADE, restart: false }
    }

    /// Makes the commands act at a later time, which may be in the middle of a turn.
    #[must_use]
    pub fn at(self, time: Time) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Makes the commands fade for this long. Zero cuts.
    #[must_use]
    pub fn fade(self, fade: Duration) -> Self {
        Self { fade, ..self }
    }

    /// Makes a state start from its beginning even if the unit is in it, such as a one-shot that is to play again.
    #[must_use]
    pub fn restart(self) -> Self {
        Self { restart: true, ..self }
    }

    /// Stands idle.
    ///
    /// # Errors
    /// As for every command.
    pub fn idle(&mut self) -> Result<&mut Self> {
        self.free(self.crowd.units.states.idle, MILLION, Wrap::Loop)
    }

    /// Moves at a ground speed from 0 to 1,000, which multiplies each animation's `speed`.
    ///
    /// The state is `run` above the middle of the template's walking and running speeds, `walk` up to there, and `idle`
    /// at 0. Walk and run take over from each other in phase.
    ///
    /// # Errors
    /// As for every command.
    #[inline]
    pub fn walk(&mut self, speed: f32) -> Result<&mut Self> {
        let (pace, states) = (millionths("the speed", speed, 0.0)?, self.crowd.units.states);
        let template = self.crowd.bank.tables().units.get(self.crowd.span.kinds[self.kind as usize].unit as usize);
        let runs =
            template.is_some_and(|unit| unit.walk_speed > 0.0 && speed > (unit.walk_speed + unit.run_speed) / 2.0);
        if pace == 0 { self.idle() } else { self.free(if runs { states.run } else { states.walk }, pace, Wrap::Loop) }
    }

    /// Loops in a state such as `gather_tree` or `build`, at each animation's `speed` times a gameplay factor from 0 to
    /// 1,000. Its sound is reported at the marker.
    ///
    /// # Errors
    /// As for every command.
    pub fn play(&mut self, state: Name, factor: f32) -> Result<&mut Self> {
        self.free(state.checked(&self.crowd.bank)?, millionths("the factor", factor, 0.0)?, Wrap::Loop)
    }

    /// As [`play`](Self::play), but each model stops on its last frame, and
    /// [`EventKind::End`](crate::EventKind::End) is reported when the first model with a clip does.
    ///
    /// # Errors
    /// As for every command.
    pub fn play_once(&mut self, state: Name, factor: f32) -> Result<&mut Self> {
        self.free(state.checked(&self.crowd.bank)?, millionths("the factor", factor, 0.0)?, Wrap::Once)
    }

    /// Plays `death` once and holds it.
    ///
    /// # Errors
    /// As for every command.
    pub fn die(&mut self) -> Result<&mut Self> {
        self.free(self.crowd.units.states.death, MILLION, Wrap::Once)
    }

    /// Attacks in a state such as `attack_ranged`, until another state is asked for. Each model whose animation has an
    /// event point is stretched and offset to the hits; the others play freely.
    ///
    /// Given again with the same next hit, it only changes the repeat time.
    ///
    /// # Errors
    /// If the repeat time is under 1 ms.
    pub fn attack(&mut self, state: Name, attack: Attack) -> Result<&mut Self> {
        self.give(Action::Attack { state: state.checked(&self.crowd.bank)?, swing: attack.checked()? })
    }

    /// Changes the attack's repeat time. The next hit stays where it is, and those after it follow at the new interval.
    ///
    /// # Errors
    /// If the time is under 1 ms.
    pub fn set_repeat(&mut self, repeat: Duration) -> Result<&mut Self> {
        self.crowd.order(self.actor, self.time, crowd::Order::Repeat(repeat_micros(repeat)?))?;
        Ok(self)
    }

    /// Sets a selection to a variant's name, or clears it. Clips that the new variants also have carry on, and an attack
    /// keeps its hits.
    ///
    /// # Errors
    /// As for every command.
    pub fn select(&mut self, selection: Selection, variant: impl Into<Option<Name>>) -> Result<&mut Self> {
        let variant = variant.into().map_or(Ok(NONE), |name| name.checked(&self.crowd.bank))?;
        self.give(Action::Select { selection, variant })
    }

    #[inline]
    fn free(&mut self, state: u32, pace: i32, wrap: Wrap) -> Result<&mut Self> {
        if state == NONE {
            return Err(Error::argument("the bank lacks the names of the usual states; bake it again"));
        }
        self.give(Action::Free { state, pace, wrap })
    }

    #[inline]
    fn give(&mut self, action: Action) -> Result<&mut Self> {
        let order = Order { action, restart: self.restart, fade: short_micros("the fade", self.fade)? };
        self.crowd.order(self.actor, self.time, crowd::Order::Unit(order))?;
        Ok(self)
    }
}
