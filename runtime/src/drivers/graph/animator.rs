//! The calls that a game makes to an actor that a graph drives.

use super::info::{ClipNodeId, ParameterId, ParameterKind};
use super::{GraphState, Head};
use crate::core::clock::{HitPoint, Swing, repeat_micros};
use crate::core::time::millionths;
use crate::crowd::Controller;
use crate::{ActorId, Attack, Crowd, Error, GraphId, Name, Result};
use std::time::Duration;
use throng_formats::bank::NONE;
use throng_formats::bank::graphs::Kind;
use ultraviolet::Vec3;

/// Calls for one actor that a graph drives, from [`Crowd::graph`]. They change its parameters at once, and the next
/// [`advance`](Crowd::advance) decides by them. A call that changes nothing costs that turn nothing.
///
/// Each setter fails if the parameter is of another kind or is not of the actor's graph, or if a number is not finite.
#[derive(Debug)]
pub struct Animator<'a> {
    crowd: &'a mut Crowd,
    actor: ActorId,
    state: u32,
}

impl Crowd {
    /// Calls for an actor that a graph drives.
    ///
    /// # Errors
    /// If the id is stale, or the actor has no graph.
    #[inline]
    pub fn graph(&mut self, actor: ActorId) -> Result<Animator<'_>> {
        Ok(Animator { state: self.graph_index(actor)?, crowd: self, actor })
    }

    /// Gives an actor a graph, which starts afresh at the present time, in place of its clips, tree or graph. With none, an
    /// actor that had one becomes a [plain](Self::plain) actor at rest.
    ///
    /// # Errors
    /// If the id is stale, the actor is a unit, or the graph is another bank's or another rig's.
    pub fn set_graph(&mut self, actor: ActorId, graph: impl Into<Option<GraphId>>) -> Result<()> {
        let graph = graph.into().map(|graph| graph.checked(&self.bank)).transpose()?;
        let slot =
            self.slot_for_rig(actor, graph.map_or(NONE, |graph| self.bank.tables().graphs.graphs[graph as usize].rig))?;
        let last = (slot.controller == Controller::Graph).then(|| self.graphs.instances[slot.state].head);
        match graph {
            Some(graph) => {
                let seed = last.filter(|head| head.is_seeded != 0).map(|head| head.seed);
                let state = self.graphs.create(self.bank.tables(), graph, seed);
                self.hand_over(actor, Controller::Graph, state);
            }
            None if last.is_some() => self.hand_over(actor, Controller::Plain, NONE),
            None => {}
        }
        Ok(())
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
        GraphState::new(self.crowd, self.state)
    }

    #[inline]
    fn set<const N: usize>(
        &mut self,
        parameter: ParameterId,
        kind: ParameterKind,
        words: [u64; N],
    ) -> Result<&mut Self> {
        let (word, graphs) = (self.state().word_of(parameter, kind)?, &mut self.crowd.graphs);
        let own = &mut graphs.words.get_mut(graphs.instances[self.state].words)[word..][..N];
        if *own != words {
            own.copy_from_slice(&words);
            self.crowd.wake(self.actor);
        }
        Ok(self)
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
        let name = id.into().map(|name| name.checked(&self.crowd.bank)).transpose()?;
        self.set(parameter, ParameterKind::Id, [name.map_or(0, |name| u64::from(name) + 1)])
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
        let Vec3 { x, y, z } = self.state().target(parameter)?.unwrap_or_default();
        self.set::<2>(parameter, ParameterKind::Target, bytemuck::cast([x, y, z, 0.0]))
    }

    /// Changes the head, and has the next turn look at the actor.
    fn head(&mut self) -> &mut Head {
        self.crowd.wake(self.actor);
        &mut self.crowd.graphs.instances[self.state].head
    }

    /// Scales the graph's time: its clips, fades and timers, but not an attack's hits. At 0 it stands still, and below 0
    /// clips play in reverse.
    ///
    /// # Errors
    /// If the speed is not from −1,000 to 1,000.
    pub fn set_speed(&mut self, speed: f32) -> Result<&mut Self> {
        let speed = millionths("the speed", speed, -1000.0)?;
        if speed != self.crowd.graphs.instances[self.state].head.speed {
            self.head().speed = speed;
        }
        Ok(self)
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
        let (bank, graph) = (&self.crowd.bank, self.state().graph());
        let (p, index) = (graph.program(), node.checked(bank)?);
        let place = index.wrapping_sub(p.graph.nodes.start) as usize;
        let clip = &p.t.clips[p
            .nodes
            .get(place)
            .filter(|node| node.kind == Kind::CLIP)
            .ok_or_else(|| graph.foreign("node"))?
            .link as usize];
        let hit = HitPoint::Event.phase(bank, clip).map_err(|error| {
            Error::new(
                error.kind(),
                format_args!("clip `{}` has no `event` marker to put on the hits; bake one", p.t.name(clip.name)),
            )
        })?;
        let swing = attack.checked()?.begin(self.crowd.now().0, hit);
        let last = std::mem::replace(&mut self.crowd.graphs.assaults[self.state].swing, swing);
        let head = self.head();
        // Asking for the hit that is already due leaves the swing as it is.
        head.is_swinging &= u8::from((head.attacker, last.next_hit) == (place as u16, swing.next_hit));
        head.attacker = place as u16;
        Ok(self)
    }

    /// Changes an attack's repeat time. The next hit stays where it is, and those after it follow at the new interval.
    ///
    /// # Errors
    /// If the time is under 1 ms or over an hour.
    pub fn set_repeat(&mut self, repeat: Duration) -> Result<&mut Self> {
        let (repeat, swing) = (repeat_micros(repeat)?, &mut self.crowd.graphs.assaults[self.state].swing);
        if swing.is_on() {
            swing.repeat = repeat;
        }
        Ok(self)
    }

    /// Ends attack timing. The clip goes on from where it is at its own pace, and does not report its event marker
    /// until it starts again.
    pub fn cancel_attack(&mut self) -> &mut Self {
        if std::mem::replace(&mut self.crowd.graphs.assaults[self.state].swing, Swing::NONE).is_on() {
            self.head().is_swinging = 0;
        }
        self
    }
}
