//! Keeps a long turn from filling the span with the clips that units pick by themselves.

use super::Crowd;
use super::drivers::DriverKind;
use crate::{Events, Span};
use throng_formats::bank::NONE;

/// So many of a unit's changes are kept between two commands, which is all that it has in an ordinary turn.
const KEPT_CHANGES: usize = 8;
/// After those, the span keeps one look of each run of this many. A question about the others plays its run again.
const RUN_CHANGES: usize = 128;

impl Crowd {
    /// Takes a unit through its due instants up to and including its own time `until`.
    #[inline]
    pub(super) fn drive_unit(&mut self, index: u32, until: i64, events: &mut Events) {
        self.play_changes(index, until, KEPT_CHANGES, events);
        while self.timers[index as usize].due <= until {
            self.play_abridged(index, until, events);
        }
    }

    /// With no commands, what a unit does follows from its state, its timer and its look, so those are all that is kept.
    #[cold]
    fn play_abridged(&mut self, index: u32, until: i64, events: &mut Events) {
        let place = index as usize;
        let (unit, timer) = (self.drivers.units.units[self.roster.slots[place].state], self.timers[place]);
        self.span.begin_abridging(index);
        self.play_changes(index, until, RUN_CHANGES, events);
        let last_instant = self.span.moment(index, self.span.looks[place].since - 1).own;
        let replay = move |span: Span| {
            let mut alone = Crowd::new(span.bank.clone());
            alone.roster.enrol(0, NONE);
            let slot = &mut alone.roster.slots[0];
            (slot.driver, slot.state) = (DriverKind::Unit, alone.drivers.units.units.insert(unit));
            (alone.span, alone.timers) = (span, vec![timer]);
            alone.play_changes(0, last_instant, usize::MAX, &mut Events::new());
            alone.span
        };
        self.span.end_abridging(index, Box::new(replay));
    }
}
