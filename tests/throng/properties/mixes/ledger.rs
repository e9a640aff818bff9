//! What the manual says that commands do to hits and hosts, in plain integers and with none of the runtime's code.

use std::collections::BTreeMap;
use throng::ActorId;

const MILLION: u128 = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Clips,
    States,
    Tree,
    Graph,
    Custom,
}

/// Whose attack it is. An actor has one for its driver and one for its overlays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Striker {
    Driver(Kind),
    Overlay,
}

/// What a command means for hits and hosts. Times are microseconds of the actor's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Nothing,
    Spawn,
    Despawn,
    SetDriver(Kind),
    /// In millionths.
    SetTimeScale(u64),
    Attack {
        by: Striker,
        repeat: u64,
        first_hit: u64,
    },
    SetRepeat(Striker, u64),
    StopAttack(Striker),
    Attach(ActorId),
    Detach,
}

impl Effect {
    /// Whether it is for a tree or a graph.
    fn is_call(self) -> bool {
        matches!(self.striker(), Some(Striker::Driver(Kind::Tree | Kind::Graph)))
    }

    fn striker(self) -> Option<Striker> {
        match self {
            Self::Attack { by, .. } | Self::SetRepeat(by, _) | Self::StopAttack(by) => Some(by),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
struct Timer {
    by: Striker,
    next_hit: u128,
    repeat: u64,
}

#[derive(Clone)]
struct Account {
    has_appeared: bool,
    driver: Kind,
    /// The actor's own time, in millionths of a microsecond.
    own_time: u128,
    scale: u64,
    /// The driver's, and the overlays'.
    timers: [Option<Timer>; 2],
    host: Option<ActorId>,
}

impl Account {
    fn take(&mut self, effect: Effect) {
        let timer = match effect.striker() {
            Some(Striker::Overlay) => &mut self.timers[1],
            Some(Striker::Driver(kind)) if kind != self.driver => return,
            _ => &mut self.timers[0],
        };
        match effect {
            Effect::Spawn => self.has_appeared = true,
            Effect::SetDriver(kind) => (self.driver, *timer) = (kind, None),
            Effect::SetTimeScale(scale) => self.scale = scale,
            Effect::Attack { by, repeat, first_hit } => {
                *timer = Some(Timer { by, next_hit: self.own_time / MILLION + u128::from(first_hit), repeat });
            }
            Effect::SetRepeat(_, repeat) => timer.iter_mut().for_each(|timer| timer.repeat = repeat),
            Effect::StopAttack(_) => *timer = None,
            Effect::Attach(host) => self.host = Some(host),
            Effect::Detach => self.host = None,
            Effect::Nothing | Effect::Despawn => {}
        }
    }
}

#[derive(Clone, Default)]
pub struct Ledger {
    now: u64,
    accounts: BTreeMap<ActorId, Account>,
    /// In the order in which they were given, each with its time.
    waiting: Vec<(u64, ActorId, Effect)>,
    /// How many hits each kind of striker has had.
    pub hits: BTreeMap<Striker, usize>,
}

impl Ledger {
    pub fn open(&mut self, actor: ActorId, driver: Kind, appears: u64) {
        let own_time = u128::from(self.now) * MILLION;
        let account =
            Account { has_appeared: false, driver, own_time, scale: 1_000_000, timers: [None; 2], host: None };
        self.accounts.insert(actor, account);
        self.note(appears, actor, Effect::Spawn);
    }

    pub fn note(&mut self, time: u64, actor: ActorId, effect: Effect) {
        // For the present time, a change of driver and a tree's or graph's call act at once, before all that waits.
        let acts_at_once = matches!(effect, Effect::SetDriver(_)) || effect.is_call();
        let Some(account) = self.accounts.get_mut(&actor).filter(|_| acts_at_once && time == self.now) else {
            return self.waiting.push((time, actor, effect));
        };
        account.take(effect);
        if let Effect::SetDriver(_) = effect {
            let is_for_driver = |own: Effect| {
                matches!(own, Effect::SetDriver(_)) || own.striker().is_some_and(|by| by != Striker::Overlay)
            };
            self.waiting.retain(|&(then, own, effect)| (then, own) != (time, actor) || !is_for_driver(effect));
        }
    }

    pub fn has_appeared(&self, actor: ActorId) -> bool {
        self.accounts.get(&actor).is_some_and(|account| account.has_appeared)
    }

    /// A host may be still to appear.
    pub fn host(&self, actor: ActorId) -> Option<ActorId> {
        self.accounts[&actor].host.filter(|host| self.accounts.contains_key(host))
    }

    /// Plays a turn, and gives its hits in order. A command for the turn's very end waits for the next.
    pub fn advance(&mut self, end: u64) -> Vec<(u64, ActorId)> {
        let (mut hits, start) = (Vec::new(), self.now);
        self.waiting.sort_by_key(|&(time, ..)| time);
        let count = self.waiting.partition_point(|&(time, ..)| time < end || time == start);
        for (time, actor, effect) in Vec::from_iter(self.waiting.drain(..count)) {
            if time > self.now {
                self.run_to(time, &mut hits);
            }
            self.carry_out(actor, effect);
        }
        self.run_to(end, &mut hits);
        // But calls act as the turn ends, unless they wait for a new driver.
        let mut changing = Vec::new();
        for (time, actor, effect) in std::mem::take(&mut self.waiting) {
            if time == end && effect.is_call() && self.has_appeared(actor) && !changing.contains(&actor) {
                self.carry_out(actor, effect);
            } else {
                changing.extend(matches!(effect, Effect::SetDriver(_)).then_some(actor));
                self.waiting.push((time, actor, effect));
            }
        }
        hits.sort();
        hits
    }

    /// A hit comes on the first of the crowd's microseconds at which the actor's time has reached it.
    fn run_to(&mut self, time: u64, hits: &mut Vec<(u64, ActorId)>) {
        for (&actor, account) in &mut self.accounts {
            let (from, scale) = (account.own_time, u128::from(account.scale));
            account.own_time += u128::from(time - self.now) * scale;
            for timer in account.timers.iter_mut().flatten() {
                while timer.next_hit * MILLION <= account.own_time {
                    let wait = (timer.next_hit * MILLION).saturating_sub(from).div_ceil(scale.max(1));
                    hits.push((self.now + wait as u64, actor));
                    timer.next_hit += u128::from(timer.repeat);
                    *self.hits.entry(timer.by).or_default() += 1;
                }
            }
        }
        self.now = time;
    }

    fn carry_out(&mut self, actor: ActorId, effect: Effect) {
        let is_refused =
            matches!(effect, Effect::Attach(host) if !self.accounts.contains_key(&host) || self.carries(actor, host));
        match self.accounts.get_mut(&actor) {
            Some(_) if effect == Effect::Despawn => _ = self.accounts.remove(&actor),
            Some(account) if !is_refused && (account.has_appeared || effect == Effect::Spawn) => account.take(effect),
            _ => {}
        }
    }

    fn carries(&self, actor: ActorId, other: ActorId) -> bool {
        std::iter::successors(Some(other), |&own| self.host(own)).any(|host| host == actor)
    }
}
