//! What an actor's graph is doing.

use super::info::{GraphInfo, ParameterId, ParameterKind, StateId, StateInfo};
use super::program::Program;
use super::values::{Reader, phase_of};
use super::words::{FROZEN, Live, Machine, record};
use super::{Graphs, Instance, machine::weigh};
use crate::core::bank::optional;
use crate::core::time::{MILLION, NEVER};

use crate::{Bank, Error, Name, Result};
use bytemuck::Zeroable;
use std::cell::Cell;
use std::time::Duration;
use throng_formats::bank::graphs::{MAX_LIVE, Parameter};
use throng_formats::bank::{NONE, PHASE_ONE};
use ultraviolet::Vec3;

/// One actor's parameters and live states, from [`Crowd::graph_state`](crate::Crowd::graph_state).
///
/// Each getter fails if the parameter is of another kind, or is not of the actor's graph.
#[derive(Clone, Copy)]
pub struct GraphState<'a> {
    bank: &'a Bank,
    graphs: &'a Graphs,
    instance: &'a Instance,
    /// The actor's own time.
    now: i64,
}

/// A state that is current or fading out.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LiveState<'a> {
    /// Which state.
    pub state: StateInfo<'a>,
    /// Whether it is its machine's current state.
    pub is_current: bool,
    /// Its share of its machine's pose. The shares fall short of 1 by that of an interrupted fade's still pose.
    pub weight: f32,
    /// How far it has faded in, from 0 to 1, before easing.
    pub fade_progress: f32,
    /// How long it has played, by its machine's time.
    pub elapsed: Duration,
    /// For a current state, from 0 at its start to 1 at its end.
    pub phase: Option<f64>,
}

/// Which of a state's gates are open.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gates {
    /// Whether a transition may lead into it.
    pub enter: bool,
    /// Whether a transition may lead out of it.
    pub exit: bool,
}

#[cold]
fn wrong_kind(name: &str, own: ParameterKind, wanted: ParameterKind) -> Error {
    Error::argument(format_args!("parameter `{name}` is of kind {own:?}, and the call is for kind {wanted:?}"))
}

impl<'a> GraphState<'a> {
    #[inline]
    pub(crate) fn new(bank: &'a Bank, graphs: &'a Graphs, state: u32, now: i64) -> Self {
        Self { bank, graphs, instance: &graphs.instances[state], now }
    }

    /// The graph that drives the actor.
    #[inline]
    pub fn graph(&self) -> GraphInfo<'a> {
        GraphInfo { bank: self.bank, index: self.instance.graph }
    }

    /// A parameter's record and its index, if it is of that kind. A trigger is also a Bool.
    #[inline]
    pub(super) fn parameter(&self, id: ParameterId, wanted: ParameterKind) -> Result<(u32, &'a Parameter)> {
        let (t, index) = (self.bank.tables(), id.checked(self.bank)?);
        if !t.graphs.graphs[self.instance.graph as usize].parameters.indices().contains(&index) {
            return Err(self.graph().foreign("parameter"));
        }
        let parameter: &Parameter = &t.graphs.parameters[index as usize];
        match ParameterKind::of(parameter) {
            own if own == wanted || (own, wanted) == (ParameterKind::Trigger, ParameterKind::Bool) => {
                Ok((index, parameter))
            }
            own => Err(wrong_kind(t.name(parameter.name), own, wanted)),
        }
    }

    fn words(&self) -> &'a [u64] {
        self.graphs.words.get(self.instance.words)
    }

    fn get<T: bytemuck::Pod>(&self, id: ParameterId, kind: ParameterKind) -> Result<T> {
        Ok(*record(self.words(), self.parameter(id, kind)?.1.word.into()))
    }

    /// A Float.
    pub fn float(&self, parameter: ParameterId) -> Result<f32> {
        self.get(parameter, ParameterKind::Float).map(|[number, _]: [f32; 2]| number)
    }

    /// A Bool, or whether a trigger is waiting.
    pub fn bool(&self, parameter: ParameterId) -> Result<bool> {
        self.get(parameter, ParameterKind::Bool).map(|[number, _]: [f32; 2]| number != 0.0)
    }

    /// An Int.
    pub fn int(&self, parameter: ParameterId) -> Result<i32> {
        self.get(parameter, ParameterKind::Int).map(|[_, exact]: [i32; 2]| exact)
    }

    /// An Id.
    pub fn id(&self, parameter: ParameterId) -> Result<Option<Name>> {
        let [name, _]: [u32; 2] = self.get(parameter, ParameterKind::Id)?;
        Ok(optional(self.bank.tag(), name.checked_sub(1).unwrap_or(NONE), Name::new))
    }

    /// A Vector.
    pub fn vector(&self, parameter: ParameterId) -> Result<Vec3> {
        self.get(parameter, ParameterKind::Vector).map(|[x, y, z, _]: [f32; 4]| Vec3::new(x, y, z))
    }

    /// A Target.
    pub fn target(&self, parameter: ParameterId) -> Result<Option<Vec3>> {
        let [x, y, z, is_set]: [f32; 4] = self.get(parameter, ParameterKind::Target)?;
        Ok((is_set != 0.0).then_some(Vec3::new(x, y, z)))
    }

    /// What [`Animator::set_speed`](crate::graph::Animator::set_speed) last set.
    pub fn speed(&self) -> f32 {
        (f64::from(self.instance.head.speed) / f64::from(MILLION)) as f32
    }

    fn read<T>(&self, ask: impl FnOnce(Reader<'a, '_>) -> T) -> T {
        let (p, due): (Program<'a>, _) = (self.graph().program(), Cell::new(NEVER));
        ask(Reader { p: &p, words: self.words(), now: self.now, seed: 0, due: &due })
    }

    /// The states that play, machine by machine, with each machine's current state last. A machine counts while every
    /// state that it lies in is live, even if it is paused; until it first plays, it is in its default state.
    pub fn live_states(&self) -> impl Iterator<Item = LiveState<'a>> + use<'a> {
        let (this, now) = (*self, self.now);
        let spots =
            self.graph().machines().filter_map(move |info| Some((info, this.read(|read| read.locate(info.node))?)));
        spots.flat_map(move |(info, spot)| {
            let mut machine = *record::<Machine>(this.words(), spot.at);
            let phase = if machine.count == 0 { 0 } else { phase_of(&machine.lead, now) };
            if machine.count == 0 {
                machine.push(Live { state: spot.node.link as u16, ..Live::zeroed() });
            }
            let (count, live) = (usize::from(machine.count), machine.live.map(|live| machine.at(&live, now)));
            let mut weights: [f32; MAX_LIVE] = live.map(|live| live.cover());
            weigh(&mut weights[..count]);
            (0..count).filter(move |&place| live[place].state != FROZEN).map(move |place| LiveState {
                state: StateInfo { machine: info, place: live[place].state },
                is_current: place + 1 == count,
                weight: weights[place],
                fade_progress: live[place].progress(),
                elapsed: Duration::from_nanos(live[place].elapsed as u64 / 1000),
                phase: (place + 1 == count).then_some(f64::from(phase) / f64::from(PHASE_ONE)),
            })
        })
    }

    /// What a state's Enter and Exit read now.
    ///
    /// # Errors
    /// If the state is not of the actor's graph.
    pub fn gates(&self, state: StateId) -> Result<Gates> {
        let (t, index) = (self.bank.tables(), state.checked(self.bank)?);
        if !self.graph().machines().any(|machine| machine.record().list.indices().contains(&index)) {
            return Err(self.graph().foreign("state"));
        }
        let state = &t.graphs.states[index as usize];
        Ok(self.read(|read| Gates { enter: read.is_true(state.enter), exit: read.is_true(state.exit) }))
    }
}

impl std::fmt::Debug for GraphState<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "GraphState({})", self.graph().name())
    }
}
