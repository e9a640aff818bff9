//! Runs behaviours that are written as `async` code.
//!
//! A future cannot borrow the crowd from one turn to the next. So while scripts run, the crowd and the soldiers change
//! places with empty ones in a cell that the scripts share, which needs no `unsafe` and no global state.

use super::{Label, Soldier, Soldiers};
use crate::drivers::tree::Flag;
use crate::{ActorId, Bank, Crowd, Error, ErrorKind, Event, Result, Time};
use std::cell::{Cell, RefCell, RefMut};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// [`Soldiers`], and the `async` behaviours that run on them. Scripts run only inside its calls, on the caller's thread,
/// in the order of the turn's events and then of the actors.
pub struct Scripts {
    soldiers: Soldiers,
    shared: Rc<Shared>,
    /// By the index of the actor.
    tasks: Vec<Vec<Task>>,
}

struct Task {
    future: Pin<Box<dyn Future<Output = Result<()>>>>,
    actor: ActorId,
    kills: u64,
    since: Time,
    /// Whether it is being polled. It stays so if it panics, and is then never polled again.
    is_busy: bool,
}

/// What the scripts share.
pub(super) struct Shared {
    world: RefCell<World>,
    /// That of the last crowd that was lent, which may have moved to another since the scripts began.
    pub bank: RefCell<Bank>,
    pub moment: Cell<Moment>,
}

pub(super) struct World {
    pub crowd: Crowd,
    pub soldiers: Soldiers,
    /// By the index of the actor: the flags that its scripts have set while this turn's notes are handed out.
    pub recent: Vec<Vec<Flag>>,
}

/// Why scripts are being polled.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    /// A wait takes only the moments after that of its first poll.
    pub number: u64,
    /// How far through the last turn they have come, and its end.
    pub time: Time,
    pub now: Time,
    pub note: Option<Event>,
    pub signal: Option<Flag>,
    /// Whether it is the one that follows all the notes of a turn.
    pub ends_turn: bool,
}

impl Moment {
    fn at(time: Time) -> Self {
        Self { time, ..Self::default() }
    }
}

impl Shared {
    pub fn world(&self) -> Result<RefMut<'_, World>> {
        self.world
            .try_borrow_mut()
            .map_err(|_| Error::argument("the soldier is in use; inside `with`, call its argument"))
    }

    /// Polls one actor's scripts, and drops those that have ended or been killed.
    fn poll(&self, tasks: &mut Vec<Task>, moment: Moment) -> Result<()> {
        let (last, mut outcome) = (self.moment.get(), Ok(()));
        self.moment.set(Moment { number: last.number + 1, now: last.now, ..moment });
        tasks.retain_mut(|task| {
            // The notes of a turn are not for a script that began at its end.
            if self.is_alive(task) && (moment.note.is_none() || task.since < last.now) {
                task.is_busy = true;
                let progress = task.future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
                task.is_busy = false;
                let Poll::Ready(own) = progress else { return self.is_alive(task) };
                // An interruption is an everyday end for a script, and the game has had its effect.
                if !own.as_ref().is_err_and(|error| error.kind() == ErrorKind::Interrupted) {
                    outcome = outcome.clone().and(own);
                }
                return false;
            }
            self.is_alive(task)
        });
        outcome
    }

    fn is_alive(&self, task: &Task) -> bool {
        self.world().is_ok_and(|world| world.crowd.contains(task.actor) && task.belongs_to(&world.soldiers))
    }

    fn hand_out(&self, tasks: &mut [Vec<Task>], event: &Event) -> Result<()> {
        let (mut none, index) = (Vec::new(), event.actor.index());
        let tasks = tasks.get_mut(index).unwrap_or(&mut none);
        let passed = self.world()?.with(|crowd, soldiers| soldiers.pass(crowd, event.actor, event.time));
        let outcome = passed.and(self.poll(tasks, Moment::at(event.time)));
        let outcome = outcome.and(self.world()?.with(|crowd, soldiers| soldiers.hear(crowd, event)));
        // Once a flag has gone to another clip, the rest of the old clip's notes would be taken for the new one's.
        let is_stale =
            self.world()?.recent.get(index).zip(event.flag).is_some_and(|(flags, flag)| flags.contains(&flag));
        outcome.and(self.poll(tasks, Moment { note: Some(*event).filter(|_| !is_stale), ..Moment::at(event.time) }))
    }
}

impl World {
    pub fn with<T>(&mut self, work: impl FnOnce(&mut Crowd, &mut Soldiers) -> T) -> T {
        work(&mut self.crowd, &mut self.soldiers)
    }
}

impl Task {
    fn belongs_to(&self, soldiers: &Soldiers) -> bool {
        !self.is_busy && soldiers.record(self.actor).is_some_and(|own| own.kills == self.kills)
    }
}

/// The crowd and the soldiers are with the scripts while this lives. They come back even if a script panics.
struct Loan<'a>(&'a Shared, &'a mut Crowd, &'a mut Soldiers);

impl<'a> Loan<'a> {
    fn new(shared: &'a Shared, crowd: &'a mut Crowd, soldiers: &'a mut Soldiers) -> Result<Self> {
        shared.world()?;
        shared.moment.set(Moment { now: crowd.now(), ..shared.moment.get() });
        shared.bank.borrow_mut().clone_from(crowd.bank());
        let mut loan = Self(shared, crowd, soldiers);
        loan.swap();
        Ok(loan)
    }

    fn swap(&mut self) {
        if let Ok(mut world) = self.0.world() {
            std::mem::swap(&mut world.crowd, self.1);
            std::mem::swap(&mut world.soldiers, self.2);
        }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.swap();
    }
}

impl Scripts {
    /// With no soldiers yet, for a crowd of this bank.
    pub fn new(bank: &Bank) -> Self {
        let world =
            RefCell::new(World { crowd: Crowd::new(bank.clone()), soldiers: Soldiers::new(), recent: Vec::new() });
        let shared = Rc::new(Shared { world, bank: bank.clone().into(), moment: Cell::default() });
        Self { soldiers: Soldiers::new(), shared, tasks: Vec::new() }
    }

    /// The soldiers, to add them, command them and take their effects. A kill through them ends scripts too.
    pub fn soldiers(&mut self) -> &mut Soldiers {
        &mut self.soldiers
    }

    /// [Picks](super::SoldierCommands::pick) a behaviour, which drops the scripts of the last, and
    /// [initializes](super::SoldierCommands::initialize) it. Then it runs `script` up to its first wait. If that
    /// behaviour is picked already, it does nothing and gives `false`.
    ///
    /// # Errors
    /// If the actor is no soldier or cannot be initialized, or the script fails before its first wait.
    pub fn start(
        &mut self,
        crowd: &mut Crowd,
        actor: ActorId,
        behaviour: impl Into<Label>,
        script: impl AsyncFnOnce(Soldier) -> Result<()> + 'static,
    ) -> Result<bool> {
        let behaviour = behaviour.into();
        let is_new = self.soldiers.command(crowd, actor)?.pick(behaviour);
        if is_new {
            let initialized = async move |soldier: Soldier| {
                soldier.with(|soldier| soldier.initialize(behaviour))?;
                script(soldier).await
            };
            self.thread(crowd, actor, initialized)?;
        }
        Ok(is_new)
    }

    /// Runs one more script in a soldier's present behaviour, up to its first wait.
    ///
    /// # Errors
    /// If the actor is no soldier, or one of his scripts fails.
    pub fn thread(
        &mut self,
        crowd: &mut Crowd,
        actor: ActorId,
        script: impl AsyncFnOnce(Soldier) -> Result<()> + 'static,
    ) -> Result<()> {
        let (kills, soldier) =
            (self.soldiers.command(crowd, actor)?.own.kills, Soldier::new(self.shared.clone(), actor));
        self.tasks.resize_with(self.tasks.len().max(actor.index() + 1), Vec::new);
        let future = Box::pin(async move { script(soldier).await });
        self.tasks[actor.index()].push(Task { future, actor, kills, since: crowd.now(), is_busy: false });
        self.wake(crowd, actor, None)
    }

    /// Wakes the scripts of a soldier that wait for a [signal](Soldier::signal).
    ///
    /// # Errors
    /// As for [`thread`](Self::thread).
    pub fn notify(&mut self, crowd: &mut Crowd, actor: ActorId, signal: Flag) -> Result<()> {
        self.soldiers.command(crowd, actor)?;
        self.wake(crowd, actor, Some(signal))
    }

    fn wake(&mut self, crowd: &mut Crowd, actor: ActorId, signal: Option<Flag>) -> Result<()> {
        let Some(tasks) = self.tasks.get_mut(actor.index()) else { return Ok(()) };
        let time = self.soldiers.heard;
        let _loan = Loan::new(&self.shared, crowd, &mut self.soldiers)?;
        self.shared.poll(tasks, Moment { signal, ..Moment::at(time) })
    }

    /// Whether a soldier has a script that has neither ended nor been killed.
    pub fn is_running(&self, actor: ActorId) -> bool {
        let tasks = self.tasks.get(actor.index()).into_iter().flatten();
        tasks.filter(|task| task.actor == actor).any(|task| task.belongs_to(&self.soldiers))
    }

    /// Call it after each [`advance`](Crowd::advance), in place of [`Soldiers::update`]. It does the same, and takes every
    /// script through the turn's notes in order.
    ///
    /// # Errors
    /// The first fault of a script or a route, which has ended. The others have gone on.
    pub fn update(&mut self, crowd: &mut Crowd, events: &[Event]) -> Result<()> {
        let (shared, now, news) = (&*self.shared, crowd.now(), self.soldiers.news(crowd, events));
        let _loan = Loan::new(shared, crowd, &mut self.soldiers)?;
        shared.world()?.recent.resize_with(self.tasks.len(), Vec::new);
        shared.world()?.recent.iter_mut().for_each(Vec::clear);
        let outcome = news.map(|event| shared.hand_out(&mut self.tasks, event)).reduce(Result::and).unwrap_or(Ok(()));
        let outcome = outcome.and(shared.world()?.with(|crowd, soldiers| soldiers.end_turn(crowd)));
        let running = self.tasks.iter_mut().filter(|tasks| !tasks.is_empty());
        running.fold(outcome, |outcome, tasks| {
            outcome.and(shared.poll(tasks, Moment { ends_turn: true, ..Moment::at(now) }))
        })
    }
}

impl std::fmt::Debug for Scripts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Scripts({} running)", self.tasks.iter().map(Vec::len).sum::<usize>())
    }
}
