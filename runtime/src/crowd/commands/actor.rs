//! Commands for any actor, whatever its body and its driver.

use super::{Address, CommandBuffer, CommandSink, Request};
use crate::body::{AddedProp, BodyCommand, Hidden};
use crate::core::time::{MILLION, millionths, short_micros};
use crate::core::time_scale::MAX_TIME_SCALE;
use crate::correction::Correction;
use crate::crowd::queue::{Bulky, Queued};
use crate::crowd::roster::Life;
use crate::drivers::clips::{Message, message_of};
use crate::span::MAX_HOSTS;
use crate::{ActorId, Aim, Crowd, Driver, DriverHandle, DriverId, Error, MeshId, ModelId, Result, Socket, Time};
use std::time::Duration;
use throng_formats::bank::NONE;

/// Something that the game can add to an actor, or hide. Both handles convert to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Prop {
    /// An actor file, with its own variants and props. On a unit it plays its animations for the unit's states.
    Model(ModelId),
    /// One mesh.
    Mesh(MeshId),
}

impl From<ModelId> for Prop {
    fn from(model: ModelId) -> Self {
        Self::Model(model)
    }
}

impl From<MeshId> for Prop {
    fn from(mesh: MeshId) -> Self {
        Self::Mesh(mesh)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ActorRequest {
    Despawn,
    /// With the fade's duration.
    SetDriver(DriverId, u32),
    /// With the number of the game's driver.
    Tell(u32, Message),
    /// In millionths.
    SetTimeScale(i32),
    /// With the host.
    Attach(ActorId, Socket),
    Detach,
    Aim(Aim),
    AddProp(Prop, Socket),
    RemoveProp(Prop, Socket),
    Hide(Prop),
    Show(Prop),
    /// With its weight and its fade. None stops them all.
    Correct(Option<Correction>, f32, Duration),
}

/// Commands for any actor, from [`Crowd::actor`] or [`CommandBuffer::actor`]. They act at the present time, unless
/// [`at`](Self::at) says otherwise.
///
/// Every command fails if its time has passed, if a number is out of range, or if a handle is another bank's. Sockets,
/// joints and the numbers of models are those that the actor has at the present time.
#[derive(Debug)]
pub struct ActorCommands<'a, S = Crowd>(pub(super) Address<'a, S>);

impl<S: CommandSink> ActorCommands<'_, S> {
    /// Makes the commands act at a later time, which may be in the middle of a turn.
    #[must_use]
    pub fn at(self, time: Time) -> Self {
        Self(self.0.at(time))
    }

    /// As [`Crowd::despawn`]. What is attached to the actor is let go.
    ///
    /// # Errors
    /// As for every command.
    pub fn despawn(&mut self) -> Result<()> {
        self.give(ActorRequest::Despawn).map(drop)
    }

    /// Gives the actor another driver, which starts afresh. The last one's clips play on in silence while they fade out,
    /// and its attack ends. Root motion is the new driver's at once. Overlays, props, aims and the time scale stay.
    /// Four drivers can be fading out at once, and a fifth pushes out the one that shows least.
    ///
    /// Without [`at`](Self::at), the new driver takes commands straight away. With it, only once that time has come.
    ///
    /// # Errors
    /// If the driver is for another rig, or is [`DriverId::States`] and the actor is no unit.
    pub fn set_driver(&mut self, driver: impl Into<DriverId>, fade: Duration) -> Result<&mut Self> {
        self.give(ActorRequest::SetDriver(driver.into(), short_micros("the fade", fade)?))
    }

    /// Has one of the game's drivers called with [`Cue::Command`](crate::Cue::Command).
    ///
    /// # Errors
    /// If the actor has another driver.
    pub fn tell<D: Driver>(&mut self, driver: DriverHandle<D>, command: D::Command) -> Result<&mut Self> {
        self.give(ActorRequest::Tell(driver.number, message_of::<D>(&command)))
    }

    /// Sets how fast the actor's own time runs, from 0, which freezes it, to 100. Its clips, fades, hits, timers, overlays,
    /// aims and root motion all follow, exactly: a freeze of 700 ms delays every later hit by 700 ms. Durations in its
    /// commands are in its own time, and [`at`](Self::at) and events in the crowd's.
    ///
    /// # Errors
    /// As for every command.
    pub fn set_time_scale(&mut self, scale: f32) -> Result<&mut Self> {
        let most = MAX_TIME_SCALE / MILLION;
        if !(0.0..=most as f32).contains(&scale) {
            return Err(Error::argument(format_args!(
                "the time scale is {scale}; it must be a number from 0 to {most}"
            )));
        }
        self.give(ActorRequest::SetTimeScale(millionths("the time scale", scale, 0.0)?))
    }

    /// Puts the actor on a socket of another, in place of any host that it has. It keeps its own driver, time and events.
    /// It is drawn on its host, and its sockets and bounds are in its [carrier's](crate::Span::carrier) space. It is let
    /// go when the host despawns.
    ///
    /// # Errors
    /// If the host's id is stale or it lacks the socket; or if the host is the actor itself, is carried by it, or is
    /// carried by 8 others. A command with a time is checked for those last again when it acts, and then does nothing.
    pub fn attach(&mut self, host: ActorId, socket: impl Into<Socket>) -> Result<&mut Self> {
        self.give(ActorRequest::Attach(host, socket.into()))
    }

    /// Lets the actor go from its host, if it has one.
    ///
    /// # Errors
    /// As for every command.
    pub fn detach(&mut self) -> Result<&mut Self> {
        self.give(ActorRequest::Detach)
    }

    /// Turns a joint or a prop, from the angles that it has to those of the aim. Sockets, launch points, props and attached
    /// actors follow, the same on every machine. It can be given in every turn. An actor has 32 aims at most, and one more
    /// undoes the earliest.
    ///
    /// # Errors
    /// If the actor has no such joint or prop.
    pub fn aim(&mut self, aim: Aim) -> Result<&mut Self> {
        self.give(ActorRequest::Aim(aim))
    }

    /// Adds a prop, unless the actor has that very one there. It is shown whenever the actor has the socket, beside any
    /// prop of its own. A rigid mesh of the actor's own file, on the bone that it hangs from, sits as it does there.
    ///
    /// An actor has 64 added props at most, and one more undoes the earliest.
    ///
    /// # Errors
    /// If the actor lacks the socket.
    pub fn add_prop(&mut self, prop: impl Into<Prop>, socket: impl Into<Socket>) -> Result<&mut Self> {
        self.give(ActorRequest::AddProp(prop.into(), socket.into()))
    }

    /// Undoes [`add_prop`](Self::add_prop) of that prop on that socket, whatever the offset.
    ///
    /// # Errors
    /// If the actor lacks the socket.
    pub fn remove_prop(&mut self, prop: impl Into<Prop>, socket: impl Into<Socket>) -> Result<&mut Self> {
        self.give(ActorRequest::RemoveProp(prop.into(), socket.into()))
    }

    /// Keeps a mesh from being drawn, wherever and whenever the body has it by itself. What sits on it is still drawn, and
    /// so is a copy from [`add_prop`](Self::add_prop). An actor file, such as a mount's rider, is hidden with all that sits
    /// on it. Either way the sockets stay, and clips go on playing and reporting.
    ///
    /// # Errors
    /// As for every command.
    pub fn hide(&mut self, part: impl Into<Prop>) -> Result<&mut Self> {
        self.give(ActorRequest::Hide(part.into()))
    }

    /// Undoes [`hide`](Self::hide).
    ///
    /// # Errors
    /// As for every command.
    pub fn show(&mut self, part: impl Into<Prop>) -> Result<&mut Self> {
        self.give(ActorRequest::Show(part.into()))
    }

    /// As [`Crowd::correct`].
    ///
    /// # Errors
    /// As for that; and with a later time, since corrections change only from one turn to the next.
    pub fn correct(&mut self, correction: impl Into<Correction>, weight: f32, fade: Duration) -> Result<&mut Self> {
        self.give(ActorRequest::Correct(Some(correction.into()), weight, fade))
    }

    /// As [`Crowd::stop_correcting`].
    ///
    /// # Errors
    /// As for [`correct`](Self::correct).
    pub fn stop_correcting(&mut self, fade: Duration) -> Result<&mut Self> {
        self.give(ActorRequest::Correct(None, 0.0, fade))
    }

    fn give(&mut self, request: ActorRequest) -> Result<&mut Self> {
        self.0.send(Request::Actor(request)).map(|()| self)
    }
}

impl CommandBuffer {
    /// Commands for any actor.
    pub fn actor(&mut self, actor: ActorId) -> ActorCommands<'_, Self> {
        ActorCommands(Address::new(self, actor))
    }
}

impl Crowd {
    /// Commands for any actor: its driver, time scale, host, aims, props and meshes.
    ///
    /// # Errors
    /// If the id is stale.
    pub fn actor(&mut self, actor: ActorId) -> Result<ActorCommands<'_>> {
        self.roster.get(actor)?;
        Ok(ActorCommands(Address::new(self, actor)))
    }

    pub(super) fn take_actor_request(
        &mut self,
        actor: ActorId,
        time: Option<i64>,
        request: &ActorRequest,
    ) -> Result<()> {
        let command = match *request {
            ActorRequest::Despawn => {
                self.take_despawn(actor, time);
                return Ok(());
            }
            ActorRequest::SetDriver(driver, fade) => {
                self.prepare_models(actor.index);
                let is_unit = self.is_unit_body(self.roster.slots[actor.index()].body);
                let choice = self.check_driver(driver, is_unit, self.rig_of(actor.index))?;
                if time.is_none() {
                    self.hand_over(actor, choice, fade);
                    return Ok(());
                }
                Bulky::SetDriver(choice, fade)
            }
            ActorRequest::Tell(number, message) => {
                self.custom_state_of(actor, number).map(|_| Bulky::Tell(number, message))?
            }
            ActorRequest::SetTimeScale(scale) => Bulky::SetTimeScale(scale),
            ActorRequest::Attach(host, socket) => {
                self.roster.get(host)?;
                // By a later time the hosts may be others.
                if time.is_none() || host == actor {
                    self.check_hosts(actor, host)?;
                }
                self.prepare_models(host.index);
                Bulky::Attach(host, socket.checked(&self.span, host, self.present_models(host.index))?)
            }
            ActorRequest::Detach => Bulky::Detach,
            ActorRequest::Aim(aim) => {
                self.prepare_models(actor.index);
                Bulky::Aim(aim.checked(&self.span, actor, self.present_models(actor.index))?)
            }
            ActorRequest::AddProp(prop, socket) => {
                Bulky::Body(BodyCommand::AddProp(self.check_prop(actor, prop, &socket)?))
            }
            ActorRequest::RemoveProp(prop, socket) => {
                Bulky::Body(BodyCommand::RemoveProp(self.check_prop(actor, prop, &socket)?))
            }
            ActorRequest::Hide(part) => Bulky::Body(BodyCommand::Hide(self.check_hidden(part)?)),
            ActorRequest::Show(part) => Bulky::Body(BodyCommand::Show(self.check_hidden(part)?)),
            ActorRequest::Correct(..) if time.is_some() => {
                return Err(Error::argument(
                    "a correction cannot wait for a time; give it before the turn that it starts in",
                ));
            }
            ActorRequest::Correct(Some(correction), weight, fade) => {
                return self.correct(actor, correction, weight, fade);
            }
            ActorRequest::Correct(None, _, fade) => return self.stop_correcting(actor, fade),
        };
        self.enqueue_bulky(time, actor, command);
        Ok(())
    }

    #[inline]
    pub(in crate::crowd) fn take_despawn(&mut self, actor: ActorId, time: Option<i64>) {
        self.enqueue(time, actor, Queued::Despawn);
        if time.is_none() {
            self.roster.dismiss(actor.index);
        }
    }

    fn check_hidden(&self, part: Prop) -> Result<Hidden> {
        match part {
            Prop::Model(model) => model.checked(&self.bank).map(Hidden::Model),
            Prop::Mesh(mesh) => mesh.checked(&self.bank).map(Hidden::Mesh),
        }
    }

    fn check_prop(&mut self, actor: ActorId, prop: Prop, socket: &Socket) -> Result<AddedProp> {
        let (definition, mesh) = match prop {
            Prop::Model(model) => (model.checked(&self.bank)?, NONE),
            Prop::Mesh(mesh) => (NONE, mesh.checked(&self.bank)?),
        };
        self.prepare_models(actor.index);
        Ok(AddedProp { definition, mesh, seat: socket.checked(&self.span, actor, self.present_models(actor.index))? })
    }

    /// Refuses a host that the actor carries, or that too many others do, once the waiting commands have acted.
    pub(in crate::crowd) fn check_hosts(&self, actor: ActorId, host: ActorId) -> Result<()> {
        let host_of = |own: &ActorId| {
            let promised = &self.queue.promised_hosts;
            let host = match promised.binary_search_by_key(&own.index, |&(index, _)| index) {
                Ok(place) => promised[place].1,
                Err(_) if self.roster.slots[own.index()].life == Life::Alive => {
                    self.span.latest_view(own.index).header().host()
                }
                Err(_) => None,
            };
            host.filter(|&host| host.index() < self.roster.slots.len() && self.roster.has(host))
        };
        let mut hosts = std::iter::successors(Some(host), host_of);
        if hosts.by_ref().take(MAX_HOSTS).any(|host| host == actor) {
            return Err(Error::argument(format_args!(
                "{actor} cannot be attached to {host}, which would make it carry itself"
            )));
        }
        let too_deep =
            |_| Err(Error::argument(format_args!("{host} is carried by {MAX_HOSTS} others, which is the most")));
        hosts.next().map_or(Ok(()), too_deep)
    }
}
