//! The game's own drivers. Each is code that picks an actor's clips, at the exact instants at which it has a reason to.

use super::{resume, step};
use crate::core::clock::SHORTEST_CYCLE_US;
use crate::core::pool::Slab;
use crate::core::snapshot::{Archive, Lockstep};
use crate::core::state::state;
use crate::core::time::{NEVER, short_micros};
use crate::drivers::{ActorParts, DriverStates, Turn};
use crate::{ActorId, Bank, Error, ErrorKind, Event, EventKind, Name, Result, Span};
use bytemuck::{Pod, Zeroable};
use std::hash::Hasher;
use std::marker::PhantomData;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

/// A driver of the game's own; see [`Crowd::add_driver`](crate::Crowd::add_driver).
///
/// The crowd keeps a [`State`](Self::State) for each actor, and copies, hashes and saves it with all else. For lockstep to
/// hold, [`step`](Self::step) must depend on nothing but its arguments and the driver's own constants.
pub trait Driver: Send + Sync + 'static {
    /// What it remembers of one actor, in 128 bytes at most. It starts as zeros. Snapshots store its bytes, so after a
    /// change to its layout or to the bank, it is for the game to see that they still make sense.
    type State: Pod;
    /// What the game [tells](crate::ActorCommands::tell) an actor, in 64 bytes at most.
    type Command: Pod;

    /// What snapshots know it by.
    fn name(&self) -> &str;

    /// Reacts to a cue, through [`Turn::clips`] and the turn's other calls.
    ///
    /// # Errors
    /// The turn goes on for all actors, and then [`advance`](crate::Crowd::advance) returns the first error.
    fn step(&self, state: &mut Self::State, cue: Cue<Self::Command>, turn: &mut Turn) -> Result<()>;
}

/// Why a [`Driver`] is called.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cue<C> {
    /// It has taken over the actor, which plays nothing yet.
    Start,
    /// The game has told the actor something.
    Command(C),
    /// The time that was given to [`Turn::wake_in`] has passed.
    Alarm,
    /// One of its clips has reported this, which the game hears too.
    Event(Event),
}

/// One of the game's drivers in a crowd and its clones, from [`Crowd::add_driver`](crate::Crowd::add_driver).
pub struct DriverHandle<D> {
    pub(crate) number: u32,
    driver: PhantomData<fn() -> D>,
}

impl<D> DriverHandle<D> {
    /// For the C interface, and not promised to stay.
    #[doc(hidden)]
    pub fn from_number(number: u32) -> Self {
        Self { number, driver: PhantomData }
    }
}

impl<D> Clone for DriverHandle<D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D> Copy for DriverHandle<D> {}

impl<D> std::fmt::Debug for DriverHandle<D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "DriverHandle({})", self.number)
    }
}

type State = [u64; 16];
/// The bytes of a [`Driver::Command`].
pub(crate) type Message = [u64; 8];

/// The most drivers of the game's that a crowd has.
const MAX_DRIVERS: usize = 1024;
/// A driver that answers an event with a clip that reports at once is called again, but only so often in one instant.
const MAX_ROUNDS: usize = 8;

fn read<T: Pod>(words: &[u64]) -> T {
    bytemuck::pod_read_unaligned(&bytemuck::cast_slice(words)[..size_of::<T>()])
}

fn write<T: Pod>(words: &mut [u64], value: &T) {
    bytemuck::cast_slice_mut(words)[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(value));
}

pub(crate) fn message_of<D: Driver>(command: &D::Command) -> Message {
    const { assert!(size_of::<D::Command>() <= size_of::<Message>(), "a driver's command has 64 bytes at most") };
    let mut message = Message::default();
    write(&mut message, command);
    message
}

/// A driver's code, with its types as bytes.
type Code = dyn Fn(&mut State, Cue<Message>, &mut Turn) -> Result<()> + Send + Sync;

struct Known {
    name: Arc<str>,
    /// None from a restore until the game adds the driver again.
    code: Option<AssertUnwindSafe<Arc<Code>>>,
    /// How many actors it drives.
    actors: usize,
}

impl Clone for Known {
    fn clone(&self) -> Self {
        let code = self.code.as_ref().map(|code| AssertUnwindSafe(code.0.clone()));
        Self { name: self.name.clone(), code, actors: self.actors }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Instance {
    state: State,
    /// When it is to be woken, or `NEVER`.
    alarm: i64,
    driver: u64,
}

/// The game's drivers, and their states for all actors.
#[derive(Default)]
pub(crate) struct CustomDrivers {
    known: Vec<Known>,
    instances: Slab<Instance>,
    /// The first error of the turn, if there is one.
    errors: Vec<Error>,
}

state!(CustomDrivers: known, instances, errors);

impl CustomDrivers {
    fn number_of(&mut self, name: &str) -> Result<u32> {
        let place = self.known.iter().position(|known| *known.name == *name).unwrap_or(self.known.len());
        if place == MAX_DRIVERS {
            return Err(Error::argument(format_args!("a crowd has {MAX_DRIVERS} of the game's drivers at most")));
        }
        if place == self.known.len() {
            self.known.push(Known { name: name.into(), code: None, actors: 0 });
        }
        Ok(place as u32)
    }

    pub fn add<D: Driver>(&mut self, driver: D) -> Result<DriverHandle<D>> {
        const { assert!(size_of::<D::State>() <= size_of::<State>(), "a driver's state has 128 bytes at most") };
        const { assert!(size_of::<D::Command>() <= size_of::<Message>(), "a driver's command has 64 bytes at most") };
        let number = self.number_of(driver.name())?;
        let code = move |words: &mut State, cue: Cue<Message>, turn: &mut Turn| {
            let cue = match cue {
                Cue::Start => Cue::Start,
                Cue::Command(message) => Cue::Command(read(&message)),
                Cue::Alarm => Cue::Alarm,
                Cue::Event(event) => Cue::Event(event),
            };
            let mut state = read(words);
            let outcome = driver.step(&mut state, cue, turn);
            write(words, &state);
            outcome
        };
        self.known[number as usize].code = Some(AssertUnwindSafe(Arc::new(code)));
        Ok(DriverHandle::from_number(number))
    }

    /// Takes over the code of the drivers that another crowd knows by the same names.
    pub fn adopt_code(&mut self, other: &Self) {
        for known in &mut self.known {
            known.code = other.known.iter().find(|own| own.name == known.name).and_then(|own| own.clone().code);
        }
    }

    pub fn check(&self, number: u32) -> Result<()> {
        let foreign = || Error::new(ErrorKind::ForeignHandle, "the driver is another crowd's; add it to this one");
        self.known.get(number as usize).map(drop).ok_or_else(foreign)
    }

    /// Refuses to play while a driver lacks its code, if it has actors or `is_awaited` says so of its number.
    pub fn check_code(&self, is_awaited: impl Fn(u32) -> bool) -> Result<()> {
        let is_missed =
            |&(number, known): &(u32, &Known)| known.code.is_none() && (known.actors > 0 || is_awaited(number));
        (0..).zip(&self.known).find(is_missed).map_or(Ok(()), |(_, known)| Err(known.missing()))
    }

    pub fn create(&mut self, number: u32) -> u32 {
        self.known[number as usize].actors += 1;
        self.instances.insert(Instance { alarm: NEVER, driver: number.into(), ..Instance::zeroed() })
    }

    pub fn driver_of(&self, state: u32) -> u32 {
        self.instances[state].driver as u32
    }

    pub fn state_of<D: Driver>(&self, state: u32) -> D::State {
        const { assert!(size_of::<D::State>() <= size_of::<State>(), "a driver's state has 128 bytes at most") };
        read(&self.instances[state].state)
    }

    pub fn take_error(&mut self) -> Result<()> {
        self.errors.pop().map_or(Ok(()), Err)
    }

    /// Calls an actor's driver.
    pub fn cue(&mut self, state: u32, cue: Cue<Message>, turn: &mut Turn) {
        let instance = &mut self.instances[state];
        let known = &self.known[instance.driver as usize];
        turn.alarm = instance.alarm;
        let outcome =
            known.code.as_ref().map_or_else(|| Err(known.missing()), |code| (code.0)(&mut instance.state, cue, turn));
        instance.alarm = turn.alarm;
        if let (Err(error), []) = (outcome, &self.errors[..]) {
            self.errors
                .push(Error::new(error.kind(), format_args!("driver `{}` of {}: {error}", known.name, turn.actor)));
        }
    }

    /// The drivers' names, in the order of their numbers.
    pub fn transfer_names(&mut self, a: &mut Archive) -> Result<()> {
        a.repeat("drivers", self.known.len(), MAX_DRIVERS, |a, place| {
            let name = a.owned_text("name", self.known.get(place).map_or("", |known| &known.name))?;
            let number = self.number_of(&name)?;
            a.ensure(number as usize == place, "two drivers have one name")
        })
    }

    /// The number of one of them.
    pub fn transfer_number(&self, a: &mut Archive, number: &mut u32) -> Result<()> {
        a.integer("driver", number, 0..=u32::MAX)?;
        a.ensure(self.check(*number).is_ok(), "there is no such driver")
    }
}

impl Known {
    fn missing(&self) -> Error {
        let message = format_args!("the game's driver `{}` is needed; add it again after a restore", self.name);
        Error::new(ErrorKind::MissingDriver, message)
    }
}

impl DriverStates for CustomDrivers {
    fn start(&mut self, state: u32, turn: &mut Turn) {
        // Each of an instant's changes of driver starts the last that was given.
        let instance = &mut self.instances[state];
        (instance.state, instance.alarm) = (State::default(), NEVER);
        self.cue(state, Cue::Start, turn);
    }

    fn step(&mut self, state: u32, turn: &mut Turn) -> i64 {
        for round in 1.. {
            let first = turn.events.pushed().len();
            step(turn);
            turn.settle();
            let (events, is_alarm) = (first..turn.events.pushed().len(), self.instances[state].alarm <= turn.now);
            if events.is_empty() && !is_alarm || round > MAX_ROUNDS {
                break;
            }
            for event in events {
                self.cue(state, Cue::Event(turn.events.pushed()[event]), turn);
            }
            if self.instances[state].alarm <= turn.now {
                self.instances[state].alarm = NEVER;
                self.cue(state, Cue::Alarm, turn);
            }
            turn.follows_commands = true;
        }
        turn.next_due().min(self.instances[state].alarm)
    }

    fn resume(&mut self, state: u32, is_patched: bool, turn: &mut Turn) -> Result<i64, &'static str> {
        Ok(resume(is_patched, turn)?.min(self.instances[state].alarm))
    }

    fn destroy(&mut self, state: u32) {
        self.known[self.instances.remove(state).driver as usize].actors -= 1;
    }

    fn hash(&self, state: u32, _: &Span, hasher: &mut Lockstep) {
        hasher.write(bytemuck::bytes_of(&self.instances[state]));
    }

    fn transfer(&mut self, a: &mut Archive, state: &mut u32, _: ActorParts) -> Result<()> {
        a.group("custom", |a| {
            let mut number = if a.is_reading() { 0 } else { self.driver_of(*state) };
            self.transfer_number(a, &mut number)?;
            if a.is_reading() {
                *state = self.create(number);
            }
            let Instance { state, alarm, driver: _ } = &mut self.instances[*state];
            a.integer("alarm", alarm, a.now + 1..=NEVER)?;
            state.iter_mut().try_for_each(|word| a.integer("state", word, 0..=u64::MAX))
        })
    }
}

impl Turn<'_> {
    /// The actor in hand.
    pub fn actor(&self) -> ActorId {
        self.actor
    }

    /// The bank that it comes from.
    pub fn bank(&self) -> &Bank {
        self.bank
    }

    /// The actor's own time, since the crowd was made. It stands still while the actor is frozen.
    pub fn time(&self) -> Duration {
        Duration::from_micros(self.now as u64)
    }

    /// Asks for a [`Cue::Alarm`] after so much of the actor's own time, in place of any that was asked for before.
    /// `None` cancels that.
    ///
    /// # Errors
    /// Unless the time is from 1 ms to an hour.
    pub fn wake_in(&mut self, wait: impl Into<Option<Duration>>) -> Result<()> {
        self.alarm = match wait.into().map(|wait| short_micros("the wait", wait)).transpose()? {
            None => NEVER,
            Some(..SHORTEST_CYCLE_US) => return Err(Error::argument("the wait must be 1 ms at least")),
            Some(micros) => self.now + i64::from(micros),
        };
        Ok(())
    }

    /// Tells the game something, as an [`EventKind::Note`] of this instant.
    ///
    /// # Errors
    /// If the name is another bank's.
    pub fn note(&mut self, name: Name) -> Result<()> {
        name.checked(self.bank).map(|name| self.report_now(0, EventKind::Note, name))
    }
}
