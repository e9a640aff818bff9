//! Actors that sit on other actors.
//!
//! An attachment is part of the attached actor's look alone. It lapses when its host is no longer there, so no actor has
//! to change another.

use super::{Side, Span, View};
use crate::core::seat::{Mount, Seat};
use crate::{ActorId, Error, Result, Time, Transform};

/// The most actors that one can be carried by, each attached to the next.
pub(crate) const MAX_HOSTS: usize = 8;

/// An attached actor's place on its host at one time.
#[derive(Clone, Copy)]
pub(crate) struct Perch<'a> {
    pub host: ActorId,
    /// The host's look, and its number.
    pub look: View<'a>,
    pub number: u32,
    /// The place of the host's model that it sits on.
    pub model: usize,
    pub mount: Mount,
    pub offset: Transform,
}

impl Seat {
    /// While the host lacks the model or the socket, what is attached sits at its origin.
    pub(super) fn find_on_host(&self, span: &Span, host: View) -> (usize, Mount) {
        self.find(span.bank.tables(), host.models()).unwrap_or((0, Mount::ORIGIN))
    }
}

#[cold]
pub(super) fn too_deep(actor: ActorId) -> Error {
    Error::argument(format_args!("{actor} is attached through more than {MAX_HOSTS} hosts; detach one of them"))
}

impl Span {
    /// Where an actor with this look sits. None unless it is attached to an actor that exists at that time.
    #[inline]
    pub(crate) fn perch(&self, look: View, time: i64, side: Side) -> Option<Perch<'_>> {
        let (header, host) = (look.header(), look.header().host()?);
        let number = self.find_look(host, time, side).ok()??;
        let look = self.view(number, time, side);
        let (model, mount) = header.seat.find_on_host(self, look);
        Some(Perch { host, look, number, model, mount, offset: header.seat.offset })
    }

    /// Visits an actor's perch, then its host's, and so on outwards.
    pub(crate) fn visit_perches<'a>(
        &'a self,
        (actor, look): (ActorId, View),
        time: i64,
        side: Side,
        mut visit: impl FnMut(Perch<'a>),
    ) -> Result<()> {
        let mut perches = std::iter::successors(self.perch(look, time, side), |last| self.perch(last.look, time, side));
        perches.by_ref().take(MAX_HOSTS).for_each(&mut visit);
        perches.next().map_or(Ok(()), |_| Err(too_deep(actor)))
    }

    /// Takes a transform from an actor's own space to its [carrier's](Self::carrier).
    #[inline]
    pub(super) fn carried(
        &self,
        (actor, look): (ActorId, View),
        time: i64,
        side: Side,
        mut own: Transform,
    ) -> Result<Transform> {
        if look.has_extras() {
            self.visit_perches((actor, look), time, side, |perch| {
                own = self.exact_pose(perch.look, time).place_mount(perch.model, perch.mount) * perch.offset * own;
            })?;
        }
        Ok(own)
    }

    /// The actor that this one is attached to at a time, if there is one.
    ///
    /// # Errors
    /// As for [`Span::models`].
    pub fn host(&self, actor: ActorId, time: Time) -> Result<Option<ActorId>> {
        Ok(self.perch(self.look_at(actor, time, Side::After)?, time.0, Side::After).map(|perch| perch.host))
    }

    /// The actor whose world transform places this one: its outermost host, or itself if it is not attached. An attached
    /// actor's sockets, joints and bounds are in its carrier's space.
    ///
    /// # Errors
    /// As for [`Span::models`].
    pub fn carrier(&self, actor: ActorId, time: Time) -> Result<ActorId> {
        let (look, mut carrier) = (self.look_at(actor, time, Side::After)?, actor);
        self.visit_perches((actor, look), time.0, Side::After, |perch| carrier = perch.host)?;
        Ok(carrier)
    }
}
