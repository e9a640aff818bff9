//! The calls that a game makes to an actor that a graph drives.

use super::{Address, CommandBuffer, CommandSink, Request};
use crate::core::clock::repeat_micros;
use crate::core::time::millionths;
use crate::crowd::drivers::DriverKind;
use crate::crowd::queue::Bulky;
use crate::drivers::graph::{ClipNodeId, GraphCall, GraphCommand, GraphState, ParameterId, ParameterKind};
use crate::{ActorId, Attack, Crowd, DriverId, Error, GraphId, Name, Result, Time};
use std::time::Duration;
use ultraviolet::Vec3;

/// Calls for one actor that a graph drives, from [`Crowd::graph`] or [`CommandBuffer::graph`]. They change its parameters
/// at once, unless [`at`](Self::at) says otherwise, and the next [`advance`](Crowd::advance) decides by them. A call that
/// changes nothing costs that turn nothing.
///
/// Each setter fails if the parameter is of another kind or is not of the actor's graph, or if a number is not finite.
#[derive(Debug)]
pub struct Animator<'a, S = Crowd>(pub(super) Address<'a, S>);

impl CommandBuffer {
    /// Calls for an actor that a graph drives.
    pub fn graph(&mut self, actor: ActorId) -> Animator<'_, Self> {
        Animator(Address::new(self, actor))
    }
}

impl Crowd {
    /// Calls for an actor that a graph drives.
    ///
    /// # Errors
    /// If the id is stale, or the actor has no graph.
    #[inline]
    pub fn graph(&mut self, actor: ActorId) -> Result<Animator<'_>> {
        self.state_of(actor, DriverKind::Graph)?;
        Ok(Animator(Address::new(self, actor)))
    }

    /// The parameters and live states of an actor that a graph drives, as the last turn and the calls since left them.
    ///
    /// # Errors
    /// If the id is stale, or the actor has no graph.
    #[inline]
    pub fn graph_state(&self, actor: ActorId) -> Result<GraphState<'_>> {
        Ok(self.view_graph(actor, self.state_of(actor, DriverKind::Graph)?))
    }

    #[inline]
    fn view_graph(&self, actor: ActorId, state: u32) -> GraphState<'_> {
        GraphState::new(&self.bank, &self.drivers.graphs, state, self.own_now(actor.index))
    }

    /// Gives an actor a graph, which starts afresh at the present time, in place of any other driver. With none, an actor
    /// that had one becomes a [plain](Self::plain) actor at rest, or an idle unit. To fade from one to the other, use
    /// [`ActorCommands::set_driver`](crate::ActorCommands::set_driver).
    ///
    /// # Errors
    /// If the id is stale, or the graph is another bank's or another rig's.
    pub fn set_graph(&mut self, actor: ActorId, graph: impl Into<Option<GraphId>>) -> Result<()> {
        let driver = match graph.into() {
            Some(graph) => DriverId::Graph(graph),
            None if self.roster.get(actor)?.driver == DriverKind::Graph => self.usual_driver(actor.index),
            None => return Ok(()),
        };
        self.actor(actor)?.set_driver(driver, Duration::ZERO).map(drop)
    }

    #[inline(always)]
    pub(super) fn take_graph_call(&mut self, actor: ActorId, time: Option<i64>, call: GraphCall) -> Result<()> {
        let state = self.state_of(actor, DriverKind::Graph)?;
        // Checking reads no clock, so any time will do.
        let command = GraphState::new(&self.bank, &self.drivers.graphs, state, 0).check(call)?;
        if time.is_some() {
            self.enqueue_bulky(time, actor, Bulky::Graph(command));
        } else {
            self.carry_out_graph_command(actor.index, state, &command, self.span.end);
        }
        Ok(())
    }

    #[inline(always)]
    pub(in crate::crowd) fn carry_out_graph_command(
        &mut self,
        index: u32,
        state: u32,
        command: &GraphCommand,
        now: i64,
    ) {
        let (own, attack) = (self.span.moment(index, now).own, &mut self.timers[index as usize].attack);
        if self.drivers.graphs.carry_out(self.bank.tables(), state, command, attack, own) {
            self.wake(index, now);
        }
    }
}

#[inline]
fn finite<const N: usize>(numbers: [f32; N]) -> Result<[f32; N]> {
    match numbers.iter().find(|number| !number.is_finite()) {
        None => Ok(numbers),
        Some(number) => Err(Error::argument(format_args!("a parameter cannot hold {number}; it must be finite"))),
    }
}

impl Animator<'_> {
    /// Its parameters and live states.
    #[inline]
    pub fn state(&self) -> GraphState<'_> {
        let (crowd, actor) = (&*self.0.sink, self.0.actor);
        crowd.view_graph(actor, crowd.roster.slots[actor.index()].state)
    }
}

impl<S: CommandSink> Animator<'_, S> {
    /// Makes the calls act at a later time, which may be in the middle of a turn. The graph then decides once for the time
    /// up to that, and again for the rest.
    #[must_use]
    pub fn at(self, time: Time) -> Self {
        Self(self.0.at(time))
    }

    #[inline(always)]
    fn give(&mut self, call: GraphCall) -> Result<&mut Self> {
        self.0.send(Request::Graph(call)).map(|()| self)
    }

    #[inline(always)]
    fn set<const N: usize>(
        &mut self,
        parameter: ParameterId,
        kind: ParameterKind,
        words: [u64; N],
    ) -> Result<&mut Self> {
        self.give(GraphCall::Set(parameter, kind, [words[0], words.get(1).copied().unwrap_or(0)]))
    }

    /// Sets a Float.
    #[inline]
    pub fn set_float(&mut self, parameter: ParameterId, number: f32) -> Result<&mut Self> {
        self.set(parameter, ParameterKind::Float, [finite([number])?[0].to_bits().into()])
    }

    /// Sets a Bool or a trigger.
    #[inline]
    pub fn set_bool(&mut self, parameter: ParameterId, value: bool) -> Result<&mut Self> {
        self.set(parameter, ParameterKind::Bool, [f32::from(value).to_bits().into()])
    }

    /// Sets a trigger, which stays set until a transition fires on it or it is reset.
    #[inline]
    pub fn set_trigger(&mut self, parameter: ParameterId) -> Result<&mut Self> {
        self.set_bool(parameter, true)
    }

    /// Clears a trigger that is waiting.
    #[inline]
    pub fn reset_trigger(&mut self, parameter: ParameterId) -> Result<&mut Self> {
        self.set_bool(parameter, false)
    }

    /// Sets an Int.
    #[inline]
    pub fn set_int(&mut self, parameter: ParameterId, number: i32) -> Result<&mut Self> {
        self.set(parameter, ParameterKind::Int, [bytemuck::cast([(number as f32).to_bits(), number as u32])])
    }

    /// Sets an Id.
    pub fn set_id(&mut self, parameter: ParameterId, id: impl Into<Option<Name>>) -> Result<&mut Self> {
        self.give(GraphCall::SetId(parameter, id.into()))
    }

    /// Sets a Vector.
    pub fn set_vector(&mut self, parameter: ParameterId, vector: impl Into<Vec3>) -> Result<&mut Self> {
        let Vec3 { x, y, z } = vector.into();
        self.set::<2>(parameter, ParameterKind::Vector, bytemuck::cast(finite([x, y, z, 1.0])?))
    }

    /// Sets a Target to a place in the world.
    pub fn set_target(&mut self, parameter: ParameterId, place: impl Into<Vec3>) -> Result<&mut Self> {
        let Vec3 { x, y, z } = place.into();
        self.set::<2>(parameter, ParameterKind::Target, bytemuck::cast(finite([x, y, z, 1.0])?))
    }

    /// Unsets a Target, so that the nodes which read it let go over the next turn.
    pub fn clear_target(&mut self, parameter: ParameterId) -> Result<&mut Self> {
        self.set(parameter, ParameterKind::Target, [0; 2])
    }

    /// Scales the graph's time: its clips, fades and timers, but not an attack's hits. At 0 it stands still, and below 0
    /// clips play in reverse.
    ///
    /// # Errors
    /// If the speed is not from −1,000 to 1,000.
    pub fn set_speed(&mut self, speed: f32) -> Result<&mut Self> {
        self.give(GraphCall::Speed(millionths("the speed", speed, -1000.0)?))
    }

    /// Gives a clip node attack timing, in place of any other node. The first hit counts from now.
    ///
    /// While the node plays in a current state, it loops with its event marker on the hits, each hit is one
    /// [`EventKind::Event`](crate::EventKind::Event), and a state whose phase it is does not finish. Hits at other times are
    /// not reported. Entering the state is up to the graph's gates.
    ///
    /// # Errors
    /// If the node is not of the actor's graph, its clip has no event marker, or a time is out of range.
    pub fn attack(&mut self, node: ClipNodeId, attack: Attack) -> Result<&mut Self> {
        self.give(GraphCall::Attack(node, attack.checked()?))
    }

    /// Changes an attack's repeat time. The next hit stays where it is, and those after it follow at the new interval.
    ///
    /// # Errors
    /// If the time is under 1 ms or over an hour.
    pub fn set_repeat(&mut self, repeat: Duration) -> Result<&mut Self> {
        self.give(GraphCall::Repeat(repeat_micros(repeat)?))
    }

    /// [`cancel_attack`](Self::cancel_attack) for the C interface, whose actor has not been checked. Not promised to stay.
    #[doc(hidden)]
    pub fn try_cancel_attack(&mut self) -> Result<&mut Self> {
        self.give(GraphCall::CancelAttack)
    }

    /// Ends attack timing. The clip goes on from where it is at its own pace, and does not report its event marker
    /// until it starts again. A time that has passed counts as the present.
    pub fn cancel_attack(&mut self) -> &mut Self {
        if self.try_cancel_attack().is_err() {
            // The time is all that can be refused, since the actor is known to have a graph.
            _ = Address::new(self.0.sink, self.0.actor).send(Request::Graph(GraphCall::CancelAttack));
        }
        self
    }
}
