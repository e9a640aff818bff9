//! Finds the actors that some camera sees, and the tier that each one's size calls for.

use super::items::LISTED_AT_ONCE;
use super::{Camera, Tier, Visible};
use crate::core::pool::grow;
use crate::core::state::memory;
use crate::core::workers::Threads;
use crate::span::{Side, TurnId};
use crate::{ActorId, Span, Time};
use throng_formats::bank::NONE;

/// How the cameras see one entry of the game's list.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sighting {
    /// In that list.
    pub place: u32,
    /// The place of the entry whose world transform it takes: its own, or its carrier's.
    placed_by: u32,
    /// Half its size, in the game's units.
    pub radius: f32,
    /// Its size in its own units.
    diagonal: f32,
    /// Its size in the camera in which it is largest.
    pixels: f32,
    /// One bit for each that sees it.
    pub cameras: u8,
    /// The finest that it may be in.
    pub tier: u8,
    is_faulty: bool,
}

#[derive(Debug, Default)]
pub(super) struct Culler {
    /// The actors that are seen, each in its tier, and with its area on the screen in its significance.
    pub shown: Vec<Visible>,
    /// One for each of those.
    pub sightings: Vec<Sighting>,
    /// The places of the entries that are at fault.
    pub skipped: Vec<usize>,
    /// By actor index, the generation of its id and the least diagonal that its box has had. A box swells for every
    /// fade, and the actor's tier and level must not follow that.
    sizes: Vec<(u32, f32)>,
    /// The turn that was culled last. In a span that does not go on from it, an id may be another actor's.
    turn: TurnId,
    /// By actor index, a place in the game's list that may be that actor's.
    places: Vec<u32>,
}

memory!(Culler: shown, sightings, skipped, sizes, places);

impl Culler {
    pub fn cull(
        &mut self,
        (span, time): (&Span, Time),
        actors: &[Visible],
        cameras: &[Camera],
        tiers: &[Tier],
        threads: &Threads,
    ) {
        if !span.timeline.follows(std::mem::replace(&mut self.turn, span.timeline.present())) {
            self.sizes.clear();
        }
        if span.has_attachments {
            grow(&mut self.places, span.looks.len(), NONE);
            for (place, entry) in (0..).zip(actors).filter(|(_, entry)| span.contains(entry.actor)) {
                self.places[entry.actor.index()] = place;
            }
        }
        let mut sightings = std::mem::take(&mut self.sightings);
        sightings.resize(actors.len(), Sighting::default());
        threads.for_each(sightings.chunks_mut(LISTED_AT_ONCE).enumerate(), |(job, sightings)| {
            for (place, sighting) in (job * LISTED_AT_ONCE..).zip(sightings) {
                let fault = Sighting { place: place as u32, is_faulty: true, ..Sighting::default() };
                *sighting = self.sight((span, time), actors, place as u32, cameras).unwrap_or(fault);
            }
        });
        if span.has_attachments {
            self.show_hosts((span, time), actors, &mut sightings);
        }
        self.shown.clear();
        self.skipped.clear();
        grow(&mut self.sizes, span.looks.len(), (0, 0.0));
        sightings.retain_mut(|sighting| {
            let Sighting { place, placed_by, diagonal, pixels, cameras, is_faulty, .. } = *sighting;
            if cameras == 0 {
                self.skipped.extend(is_faulty.then_some(place as usize));
                return false;
            }
            let entry = &actors[place as usize];
            self.sizes[entry.actor.index()] = (entry.actor.generation(), diagonal);
            let by_size = tiers.iter().rposition(|tier| pixels < tier.below_pixels).unwrap_or(0) as u8;
            sighting.tier = by_size.max(entry.tier);
            // One bad number must not cost the game its frame, and `max` turns a NaN into 0.
            let significance = (entry.significance * pixels * pixels).max(0.0);
            self.shown.push(Visible {
                world: actors[placed_by as usize].world,
                tier: sighting.tier,
                significance,
                ..*entry
            });
            true
        });
        self.sightings = sightings;
    }

    /// Counts the hosts of an actor that is seen as seen too. Its seat follows their hooks and grounded feet only if they are.
    fn show_hosts(&self, (span, time): (&Span, Time), actors: &[Visible], sightings: &mut [Sighting]) {
        for (place, entry) in actors.iter().enumerate() {
            let Sighting { cameras: cameras @ 1.., pixels, .. } = sightings[place] else { continue };
            let Ok(Some(look)) = span.find_view(entry.actor, time.0, Side::After) else { continue };
            // The plan reports a chain of hosts that is too long.
            _ = span.visit_perches((entry.actor, look), time.0, Side::After, |perch| {
                let host = self.place_of(perch.host, actors).map(|host| &mut sightings[host as usize]);
                if let Some(host) = host.filter(|host| host.cameras == 0 && !host.is_faulty) {
                    (host.cameras, host.pixels) = (cameras, pixels);
                }
            });
        }
    }

    /// None if the entry is at fault.
    #[inline]
    fn sight(
        &self,
        (span, time): (&Span, Time),
        actors: &[Visible],
        place: u32,
        cameras: &[Camera],
    ) -> Option<Sighting> {
        /// An actor that reaches the camera counts as this large, which still has a finite square.
        const MOST_PIXELS: f32 = 1e6;
        let actor = Some(&actors[place as usize]).filter(|entry| entry.world.is_finite())?.actor;
        let Some(look) = span.latest(actor).ok()? else { return Some(Sighting::default()) };
        let may_be_attached = span.has_attachments && (look.has_extras() || look.since >= span.start);
        let carrier = may_be_attached.then(|| span.carrier(actor, time).ok()).flatten();
        let placed_by = carrier.and_then(|carrier| self.place_of(carrier, actors)).unwrap_or(place);
        let world = Some(&actors[placed_by as usize].world).filter(|world| world.is_finite())?;
        let bounds = span.bounds(actor).ok()?;
        let known = self.sizes.get(actor.index()).filter(|known| known.0 == actor.generation());
        let diagonal = (bounds.max() - bounds.min()).mag().min(known.map_or(f32::MAX, |known| known.1));
        let (bounds, radius) = (bounds.transformed(world), diagonal * world.largest_scale() / 2.0);
        let mut sighting = Sighting { place, placed_by, radius, diagonal, ..Sighting::default() };
        for (number, camera) in cameras.iter().enumerate().filter(|(_, camera)| camera.sees(&bounds)) {
            let pixels = (2.0 * radius / camera.pixel_at(world.translation(), radius)).min(MOST_PIXELS);
            (sighting.cameras, sighting.pixels) = (sighting.cameras | 1 << number, sighting.pixels.max(pixels));
        }
        Some(sighting)
    }

    fn place_of(&self, actor: ActorId, actors: &[Visible]) -> Option<u32> {
        let place = *self.places.get(actor.index())?;
        (actors.get(place as usize)?.actor == actor).then_some(place)
    }
}
