//! Which driver an actor has, and drivers that the game writes in C.

use crate::*;
use std::ffi::c_void;
use std::ptr::null;
use throng::{Cue, Driver, DriverHandle, DriverId, Turn};

/// As a driver's handle: the clips that the game picks with the `throng_plain_` commands.
pub const THRONG_DRIVER_CLIPS: ThrongHandle = 1;
/// As a driver's handle: the animations of a unit's states, which only a unit's body has.
pub const THRONG_DRIVER_STATES: ThrongHandle = 2;

/// How many bytes one of the game's drivers can remember of an actor.
pub const THRONG_DRIVER_STATE_BYTES: usize = 128;
/// How many bytes `throng_actor_tell` can carry.
pub const THRONG_DRIVER_COMMAND_BYTES: usize = 64;

/// They are words, so that a callback gets them aligned to 8.
type State = [u64; THRONG_DRIVER_STATE_BYTES / 8];
type Message = [u64; THRONG_DRIVER_COMMAND_BYTES / 8];

/// One actor at one instant, as a driver's callback gets it. It lasts until the callback returns.
///
/// As a `ThrongSink` it takes the `throng_plain_` commands for that actor's own clips, which act at once.
pub type ThrongTurn = ThrongCrowd;

/// Why a driver is called. Later versions may add kinds.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongCueKind {
    /// None of the others.
    Other = 0,
    /// It has taken over the actor, which plays nothing yet.
    Start,
    /// The game has called `throng_actor_tell`.
    Command,
    /// The time that was given to `throng_turn_wake_in` has passed.
    Alarm,
    /// One of its clips has reported an event, which the game hears too.
    Event,
}

/// What a driver is to react to. Later versions may add fields at the end.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongCue {
    /// The actor in hand.
    pub actor: ThrongActor,
    /// The actor's own time, which stands still while it is frozen.
    pub own_time_us: u64,
    /// For a command, the bytes that the game gave, aligned to 8 and followed by zeros up to
    /// `THRONG_DRIVER_COMMAND_BYTES`; or null.
    pub command: *const c_void,
    /// For an event, which; or null.
    pub event: *const ThrongEvent,
    /// A `ThrongCueKind`.
    pub kind: u32,
}

/// A driver's code. It must return: an exception or a `longjmp` may not leave it.
///
/// `state` is the actor's `THRONG_DRIVER_STATE_BYTES`, aligned to 8, which start as zeros. The crowd copies, hashes and
/// saves every one of them, so they must hold no pointer and no undefined padding. For lockstep to hold, the callback must
/// depend on nothing but the cue, the state and constants.
pub type ThrongDriverCallback =
    Option<unsafe extern "C" fn(user: *mut c_void, turn: *mut ThrongTurn, cue: *const ThrongCue, state: *mut c_void)>;

struct CDriver {
    name: String,
    callback: unsafe extern "C" fn(*mut c_void, *mut ThrongTurn, *const ThrongCue, *mut c_void),
    user: UserPointer,
}

impl Driver for CDriver {
    type State = State;
    type Command = Message;

    fn name(&self) -> &str {
        &self.name
    }

    fn step(&self, state: &mut State, cue: Cue<Message>, turn: &mut Turn) -> throng::Result<()> {
        let (kind, command, event) = match &cue {
            Cue::Start => (ThrongCueKind::Start, null(), None),
            Cue::Command(message) => (ThrongCueKind::Command, message.as_ptr().cast(), None),
            Cue::Alarm => (ThrongCueKind::Alarm, null(), None),
            Cue::Event(event) => (ThrongCueKind::Event, null(), Some(ThrongEvent::from(event))),
            _ => (ThrongCueKind::Other, null(), None),
        };
        let c_cue = ThrongCue {
            actor: turn.actor().bits(),
            own_time_us: micros(turn.time()),
            command,
            event: event.as_ref().map_or(null(), std::ptr::from_ref),
            kind: kind as u32,
        };
        let mut c_turn = ThrongCrowd(Role::Turn(Lock::new(std::ptr::from_mut(turn).cast())));
        // SAFETY: all that it is given outlives the call, and the game vouches for the callback and its pointer.
        unsafe { (self.callback)(self.user.get(), &mut c_turn, &c_cue, state.as_mut_ptr().cast()) };
        // A panic inside one of the callback's calls has spoilt only the turn's lock, and must spoil the crowd's too.
        let is_sound = matches!(&c_turn.0, Role::Turn(lock) if lock.read().is_ok());
        assert!(is_sound, "a driver's call on its turn has panicked");
        Ok(())
    }
}

pub(crate) unsafe fn with_turn(turn: *mut ThrongTurn, work: impl FnOnce(&mut Turn) -> Result<()>) -> Result<()> {
    match &get(turn)?.0 {
        Role::Turn(lock) => {
            let mut held = lock.write()?;
            // SAFETY: `CDriver::step` lends the turn for as long as this lock exists, and the lock is held.
            work(unsafe { &mut **held })
        }
        other => other.refuse_as("a driver's turn"),
    }
}

impl Id for DriverHandle<CDriver> {
    fn bits(self) -> u64 {
        DriverId::from(self).bits()
    }

    fn of(bits: u64) -> Result<Self> {
        split(ThrongKind::Driver, "a driver", bits, |[tag, number]| (tag == 0).then(|| Self::from_number(number)))
    }
}

impl Id for DriverId {
    fn bits(self) -> u64 {
        match self {
            Self::Clips => THRONG_DRIVER_CLIPS,
            Self::States => THRONG_DRIVER_STATES,
            Self::Tree(tree) => tree.bits(),
            Self::Graph(graph) => graph.bits(),
            // It is a crowd's and not a bank's, so it has no tag.
            Self::Custom(number) => join(ThrongKind::Driver, [0, number]),
            _ => unreachable!("every sort of driver has a handle"),
        }
    }

    fn of(bits: u64) -> Result<Self> {
        match bits {
            THRONG_DRIVER_CLIPS => Ok(Self::Clips),
            THRONG_DRIVER_STATES => Ok(Self::States),
            _ if is(bits, ThrongKind::Tree) => Id::of(bits).map(Self::Tree),
            _ if is(bits, ThrongKind::Graph) => Id::of(bits).map(Self::Graph),
            _ => DriverHandle::<CDriver>::of(bits).map(Self::from),
        }
    }
}

fn too_many_bytes<T>(what: &str, size: usize, most: usize) -> Result<T> {
    refuse(THRONG_BAD_ARGUMENT, format_args!("the size is {size}, and a driver's {what} has {most} bytes at most"))
}

/// Gives `count` actors another driver, which starts afresh: `THRONG_DRIVER_CLIPS`, `THRONG_DRIVER_STATES`, a tree, a graph
/// or one of the game's. The last one's clips play on in silence while they fade out, and its attack ends. Overlays, props,
/// aims and the time scale stay.
///
/// With an `at_us` of 0 the new driver takes commands straight away, and otherwise only once that time has come.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_actor_set_driver(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    driver: ThrongHandle,
    fade_us: u64,
    at_us: u64,
) -> ThrongStatus {
    call(|| {
        let driver = DriverId::of(driver)?;
        command_all((sink, actors, count), at_us, |to| done(to.actor().set_driver(driver, us(fade_us))))
    })
}

/// Gives the handle of what drives an actor, with the calls since the last turn.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_driver(
    crowd: *const ThrongCrowd,
    actor: ThrongActor,
    driver: *mut ThrongHandle,
) -> ThrongStatus {
    answer(driver, || Ok(read(crowd)?.driver(Id::of(actor)?)?.bits()))
}

/// Makes one of the game's own drivers known, and gives its handle. A driver of the same name is replaced, and its actors
/// keep their states. A restored crowd has the names and states but not the code, so add each again.
///
/// `user` is only handed on, and must last as long as this crowd and its copies do. The callback runs on the thread that
/// advances one of those. A call from it on that crowd gets `THRONG_BUSY`.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_add_driver(
    crowd: *mut ThrongCrowd,
    name: ThrongText,
    callback: ThrongDriverCallback,
    user: *mut c_void,
    driver: *mut ThrongHandle,
) -> ThrongStatus {
    answer(driver, || {
        let Some(callback) = callback else { return refuse(THRONG_BAD_POINTER, "the callback is null") };
        let code = CDriver { name: name.get()?.into(), callback, user: UserPointer::new(user) };
        Ok(change(crowd)?.add_driver(code)?.bits())
    })
}

/// Has one of the game's drivers called with a copy of `size` bytes, for each of `count` actors that it drives.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_actor_tell(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    driver: ThrongHandle,
    command: *const c_void,
    size: usize,
    at_us: u64,
) -> ThrongStatus {
    call(|| {
        let driver = DriverHandle::<CDriver>::of(driver)?;
        let mut message = Message::default();
        let Some(bytes) = bytemuck::bytes_of_mut(&mut message).get_mut(..size) else {
            return too_many_bytes("command", size, THRONG_DRIVER_COMMAND_BYTES);
        };
        bytes.copy_from_slice(items(command.cast(), size)?);
        command_all((sink, actors, count), at_us, |to| done(to.actor().tell(driver, message)))
    })
}

/// Writes the first `size` bytes of what one of the game's drivers remembers of an actor, as the last turn left it.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_driver_state(
    crowd: *const ThrongCrowd,
    actor: ThrongActor,
    driver: ThrongHandle,
    state: *mut c_void,
    size: usize,
) -> ThrongStatus {
    call(|| {
        let whole = read(crowd)?.driver_state::<CDriver>(Id::of(actor)?, Id::of(driver)?)?;
        let Some(bytes) = bytemuck::bytes_of(&whole).get(..size) else {
            return too_many_bytes("state", size, THRONG_DRIVER_STATE_BYTES);
        };
        room(state.cast::<u8>(), size)?.iter_mut().zip(bytes).for_each(|(place, &byte)| _ = place.write(byte));
        Ok(())
    })
}

/// Asks for a `THRONG_CUE_KIND_ALARM` after so much of the actor's own time, from 1 ms to an hour, in place of any that was
/// asked for before. A wait of 0 cancels that.
///
/// Threads: changes the turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_turn_wake_in(turn: *mut ThrongTurn, wait_us: u64) -> ThrongStatus {
    call(|| with_turn(turn, |turn| Ok(turn.wake_in(given(wait_us).map(us))?)))
}

/// Tells the game a name, as a `THRONG_EVENT_KIND_NOTE` of this instant.
///
/// Threads: changes the turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_turn_note(turn: *mut ThrongTurn, name: ThrongHandle) -> ThrongStatus {
    call(|| with_turn(turn, |turn| Ok(turn.note(Id::of(name)?)?)))
}
