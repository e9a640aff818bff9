//! Puts attached actors where their hosts are drawn.

use super::hook::PoseHook;
use super::reader::ACTORS_AT_ONCE;
use super::subject::Subject;
use super::{Frame, Visible};
use crate::core::pool::grow;
use crate::core::seat::Mount;
use crate::core::state::memory;
use crate::span::Side;
use crate::{ActorId, Result, Span, Transform};
use throng_formats::bank::{NO_PARENT, NONE};

/// One link of the chain from a visible actor's carrier down to it.
#[derive(Clone, Copy)]
struct Link {
    /// How many links are nearer to the carrier.
    depth: u32,
    /// The visible actor's place in the list.
    place: u32,
    host: ActorId,
    /// The number of the host's look.
    look: u32,
    model: usize,
    mount: Mount,
    offset: Transform,
}

#[derive(Default)]
pub(super) struct Attached {
    /// A copy of the game's list in which attached actors have been moved. It is empty if none is attached.
    pub placed: Vec<Visible>,
    links: Vec<Link>,
    /// By actor index, a place in the list that may be that actor's.
    places: Vec<u32>,
}

memory!(Attached: placed, links, places);

impl std::fmt::Debug for Attached {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Attached({} links)", self.links.len())
    }
}

impl Attached {
    /// The list to draw.
    pub fn or<'a>(&'a self, visible: &'a [Visible]) -> &'a [Visible] {
        if self.placed.is_empty() { visible } else { &self.placed }
    }
}

impl Span {
    /// Has `work` use the game's list with its attached actors in their places, and leaves that list in the frame.
    pub(super) fn with_attached<T>(
        &self,
        (time, visible): (i64, &[Visible]),
        hook: PoseHook,
        frame: &mut Frame,
        work: impl FnOnce(&[Visible], &mut Frame) -> Result<T>,
    ) -> Result<T> {
        let mut attached = std::mem::take(&mut frame.attached);
        attached.placed.clear();
        let placed =
            if self.has_attachments { self.place_attached(time, visible, hook, &mut attached, frame) } else { Ok(()) };
        let outcome = placed.and_then(|()| work(attached.or(visible), frame));
        frame.attached = attached;
        outcome
    }

    fn place_attached(
        &self,
        time: i64,
        visible: &[Visible],
        hook: PoseHook,
        attached: &mut Attached,
        frame: &mut Frame,
    ) -> Result<()> {
        let Attached { placed, links, places } = attached;
        links.clear();
        grow(places, self.looks.len(), NONE);
        for (place, seen) in (0..).zip(visible) {
            let Some(look) = self.find_view(seen.actor, time, Side::After)? else { continue };
            places[seen.actor.index()] = place;
            let first = links.len();
            self.visit_perches((seen.actor, look), time, Side::After, |perch| {
                let (host, look, model, mount, offset) =
                    (perch.host, perch.number, perch.model, perch.mount, perch.offset);
                links.push(Link { depth: 0, place, host, look, model, mount, offset });
            })?;
            (0..).zip(links[first..].iter_mut().rev()).for_each(|(depth, link)| link.depth = depth);
        }
        if links.is_empty() {
            return Ok(());
        }
        placed.extend_from_slice(visible);
        links.sort_unstable_by_key(|link| (link.depth, link.place));

        frame.reader();
        let listed = |actor: ActorId| visible.get(places[actor.index()] as usize).filter(|seen| seen.actor == actor);
        for links in links.chunk_by(|a, b| a.depth == b.depth).flat_map(|level| level.chunks(ACTORS_AT_ONCE)) {
            // A host's hips sink with its ground, and what sits on it must sink in the same frame.
            for link in links.iter().filter(|link| listed(link.host).is_some()) {
                self.follow_given_ground(time, &[placed[places[link.host.index()] as usize]], frame)?;
            }
            let Frame { backend, scratch, host: given, .. } = frame;
            let gathered = &mut scratch[0].gathered;
            gathered.posing.clear();
            for link in links {
                let (own, seen) = (&mut placed[link.place as usize].world, listed(link.host));
                // A carrier that is not in the list is where the game has put the actor that it carries.
                let world = seen.filter(|_| link.depth == 0).map_or(*own, |carrier| carrier.world);
                let is_hooked = hook.0.is_some() && seen.is_some_and(|seen| seen.is_hooked);
                let subject = Subject { is_hooked, ..Subject::new(self, time, link.host, &world, link.look) };
                *own = subject.world_of(link.model, given, (*backend, hook), &mut gathered.spare);
                if link.mount.joint != NO_PARENT {
                    subject.request(link.model, own, [link.mount.joint], given, &mut gathered.posing);
                }
            }
            gathered.posing.run_joints(*backend, self, hook);
            let mut tickets = 0..;
            for link in links {
                let ticket = (link.mount.joint != NO_PARENT).then(|| tickets.next()).flatten();
                let joint =
                    ticket.map_or(Transform::IDENTITY, |ticket| Transform(*gathered.posing.batches.joint(ticket)));
                let own = &mut placed[link.place as usize].world;
                *own = *own * joint * link.mount.offset(self.bank.tables()) * link.offset;
            }
        }
        Ok(())
    }
}
