//! Commands for a unit's states and selections.

use super::{Address, CommandBuffer, CommandSink, Request};
use crate::core::clock::{CheckedAttack, Wrap, repeat_micros};
use crate::core::time::{MILLION, millionths, short_micros};
use crate::crowd::drivers::{DriverKind, wrong_driver};
use crate::crowd::queue::Queued;
use crate::drivers::unit::{Action, UnitCommand};
use crate::{ActorId, Attack, Crowd, DEFAULT_FADE, Error, Name, Result, Selection, Time};
use std::time::Duration;
use throng_formats::bank::NONE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct UnitRequest {
    what: What,
    fade: u32,
    restart: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum What {
    /// With the ground speed, as it was given and in millionths.
    Move(f32, i32),
    Die,
    /// With the gameplay factor, in millionths.
    Play(Name, i32, Wrap),
    Attack(Name, CheckedAttack),
    Repeat(u32),
    Select(Selection, Option<Name>),
}

impl CommandBuffer {
    /// Commands for a unit.
    pub fn unit(&mut self, actor: ActorId) -> UnitCommands<'_, Self> {
        UnitCommands::new(Address::new(self, actor))
    }
}

impl Crowd {
    /// Commands for an actor that was spawned from a unit or a model. If it has been given another driver than its states,
    /// it takes only [`select`](UnitCommands::select).
    ///
    /// # Errors
    /// If the id is stale, or the actor is not a unit.
    #[inline]
    pub fn unit(&mut self, actor: ActorId) -> Result<UnitCommands<'_>> {
        self.check_unit(actor).map(|()| UnitCommands::new(Address::new(self, actor)))
    }

    #[inline]
    fn check_unit(&self, actor: ActorId) -> Result<()> {
        let slot = self.roster.get(actor)?;
        if slot.driver == DriverKind::Unit || self.is_unit_body(slot.body) {
            Ok(())
        } else {
            Err(wrong_driver(actor, slot.driver))
        }
    }

    #[inline(always)]
    pub(super) fn take_unit_request(&mut self, actor: ActorId, time: Option<i64>, request: UnitRequest) -> Result<()> {
        let (UnitRequest { what, fade, restart }, states) = (request, self.drivers.units.states);
        if let What::Select(..) = what {
            self.check_unit(actor)
        } else {
            self.state_of(actor, DriverKind::Unit).map(drop)
        }?;
        let action = match what {
            What::Move(_, 0) => Action::Free { state: states.idle, pace: MILLION, wrap: Wrap::Loop },
            What::Move(speed, pace) => {
                let kind = &self.span.kinds[self.roster.slots[actor.index()].kind as usize];
                let template = self.bank.tables().units.get(kind.unit as usize);
                let runs = template
                    .is_some_and(|unit| unit.walk_speed > 0.0 && speed > (unit.walk_speed + unit.run_speed) / 2.0);
                Action::Free { state: if runs { states.run } else { states.walk }, pace, wrap: Wrap::Loop }
            }
            What::Die => Action::Free { state: states.death, pace: MILLION, wrap: Wrap::Once },
            What::Play(state, pace, wrap) => Action::Free { state: state.checked(&self.bank)?, pace, wrap },
            What::Attack(state, swing) => Action::Attack { state: state.checked(&self.bank)?, swing },
            What::Select(selection, name) => {
                Action::Select { selection, variant: name.map_or(Ok(NONE), |name| name.checked(&self.bank))? }
            }
            What::Repeat(repeat) => {
                self.enqueue(time, actor, Queued::Repeat(repeat));
                return Ok(());
            }
        };
        if let Action::Free { state: NONE, .. } = action {
            return Err(Error::argument("the bank lacks the names of the usual states; bake it again"));
        }
        self.enqueue(time, actor, Queued::Unit(UnitCommand { action, fade, restart }));
        Ok(())
    }
}

/// Commands for one unit, from [`Crowd::unit`] or [`CommandBuffer::unit`]. They act at the present time with [`DEFAULT_FADE`], unless
/// [`at`](Self::at) or [`fade`](Self::fade) says otherwise.
///
/// Asking for the present state again keeps its clips and clocks, so a game can repeat a command every turn. The
/// exception is [`attack`](Self::attack), whose first hit counts from each call. A model with no animation for a state
/// plays its `idle`.
///
/// Every command fails if its time has passed, if a number is out of range, or if a name is another bank's. Durations
/// are an hour at most.
#[derive(Debug)]
pub struct UnitCommands<'a, S = Crowd> {
    address: Address<'a, S>,
    fade: Duration,
    restart: bool,
}

impl<'a, S: CommandSink> UnitCommands<'a, S> {
    #[inline]
    pub(super) fn new(address: Address<'a, S>) -> Self {
        Self { address, fade: DEFAULT_FADE, restart: false }
    }

    /// Makes the commands act at a later time, which may be in the middle of a turn.
    #[must_use]
    pub fn at(self, time: Time) -> Self {
        Self { address: self.address.at(time), ..self }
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
        self.give(What::Move(0.0, 0))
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
        self.give(What::Move(speed, millionths("the speed", speed, 0.0)?))
    }

    /// Loops in a state such as `gather_tree` or `build`, at each animation's `speed` times a gameplay factor from 0 to
    /// 1,000. Its sound is reported at the marker.
    ///
    /// # Errors
    /// As for every command.
    pub fn play(&mut self, state: Name, factor: f32) -> Result<&mut Self> {
        self.give(What::Play(state, millionths("the factor", factor, 0.0)?, Wrap::Loop))
    }

    /// As [`play`](Self::play), but each model stops on its last frame, and
    /// [`EventKind::End`](crate::EventKind::End) is reported when the first model with a clip does.
    ///
    /// # Errors
    /// As for every command.
    pub fn play_once(&mut self, state: Name, factor: f32) -> Result<&mut Self> {
        self.give(What::Play(state, millionths("the factor", factor, 0.0)?, Wrap::Once))
    }

    /// Plays `death` once and holds it.
    ///
    /// # Errors
    /// As for every command.
    pub fn die(&mut self) -> Result<&mut Self> {
        self.give(What::Die)
    }

    /// Attacks in a state such as `attack_ranged`, until another state is asked for. Each model whose animation has an
    /// event point is stretched and offset to the hits; the others play freely.
    ///
    /// Given again with the same next hit, it only changes the repeat time.
    ///
    /// # Errors
    /// If the repeat time is under 1 ms.
    pub fn attack(&mut self, state: Name, attack: Attack) -> Result<&mut Self> {
        self.give(What::Attack(state, attack.checked()?))
    }

    /// Changes the attack's repeat time. The next hit stays where it is, and those after it follow at the new interval.
    ///
    /// # Errors
    /// If the time is under 1 ms.
    pub fn set_repeat(&mut self, repeat: Duration) -> Result<&mut Self> {
        self.give(What::Repeat(repeat_micros(repeat)?))
    }

    /// Sets a selection to a variant's name, or clears it. Clips that the new variants also have carry on, and an attack
    /// keeps its hits.
    ///
    /// # Errors
    /// As for every command.
    pub fn select(&mut self, selection: Selection, variant: impl Into<Option<Name>>) -> Result<&mut Self> {
        self.give(What::Select(selection, variant.into()))
    }

    #[inline(always)]
    fn give(&mut self, what: What) -> Result<&mut Self> {
        let request = UnitRequest { what, fade: short_micros("the fade", self.fade)?, restart: self.restart };
        self.address.send(Request::Unit(request)).map(|()| self)
    }
}
