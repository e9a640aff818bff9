//! State machines. The live states play, then one transition may fire, and then all are weighed together.

use super::measure::Mean;
use super::mixer::{Part, even_ramp};
use super::program::Spot;
use super::step::{Flow, Lead, Step};
use super::terms::Term;
use super::values::phase_of;
use super::words::{FROZEN, Live, Machine, fraction_until, later, record, record_mut};
use crate::EventKind;
use crate::core::clock::Clock;
use crate::drivers::ReportingClip;
use bytemuck::Zeroable;
use throng_formats::bank::graphs::{MAX_LIVE, State, Transition};
use throng_formats::bank::{PHASE_ONE, Run};

/// The most terms of a frozen pose. More push out the lightest.
const MAX_FROZEN: usize = 24;

/// Turns how much each state covers those before it into weights that sum to 1.
pub(super) fn weigh(covers: &mut [f32]) {
    let mut left = 1.0;
    for (place, cover) in covers.iter_mut().enumerate().rev() {
        *cover = if place == 0 { left } else { left * *cover };
        left -= *cover;
    }
}

/// The states that show in a step, oldest first, each with its cover at the step's start and end.
struct Shown {
    covers: [[f32; MAX_LIVE + 1]; 2],
    /// For each, the fraction of the step for which its cover changes.
    fractions: [f32; MAX_LIVE + 1],
    count: usize,
    /// Whether the first is a still pose, which has no share of root motion.
    starts_frozen: bool,
}

impl Shown {
    fn push(&mut self, before: &Live, after: &Live) {
        (self.covers[0][self.count], self.covers[1][self.count]) = (before.cover(), after.cover());
        self.fractions[self.count] = fraction_until(before.elapsed, after.elapsed, after.fade_us);
        self.count += 1;
    }

    fn assign(&self, parts: &mut [Part]) {
        let (mut pose, mut motion) = (self.covers, self.covers);
        for place in 1..self.count {
            motion[0][place] = even_ramp(pose.map(|covers| covers[place]), self.fractions[place])[0];
        }
        if self.starts_frozen {
            (motion[0][1], motion[1][1]) = (1.0, 1.0);
        }
        pose.iter_mut().chain(&mut motion).for_each(|covers| weigh(&mut covers[..self.count]));
        for (place, part) in parts.iter_mut().enumerate() {
            (part.weights, part.motion) = (pose.map(|weights| weights[place]), motion.map(|shares| shares[place]));
        }
    }
}

impl Machine {
    /// Drops the states that a finished fade covers.
    fn retire(&mut self) {
        if let Some(first) = self.live().iter().rposition(Live::has_faded_in).filter(|&first| first > 0) {
            self.drop_oldest(first);
        }
    }

    pub fn drop_oldest(&mut self, count: usize) {
        self.live.copy_within(count.., 0);
        self.count -= count as u8;
        self.live[self.count.into()..].fill(Live::zeroed());
        (self.live[0].fade_us, self.live[0].bits) = (0, self.live[0].bits & !Live::KEEPS_PACE);
    }

    pub fn clear(&mut self) {
        (self.count, self.live) = (0, Zeroable::zeroed());
    }

    pub fn push(&mut self, live: Live) {
        self.live[usize::from(self.count)] = live;
        self.count += 1;
    }
}

impl<'a> Step<'a, '_> {
    #[inline]
    fn own(&mut self, spot: Spot) -> &mut Machine {
        record_mut(self.words, spot.at)
    }

    pub fn machine(&mut self, spot: Spot<'a>, flow: Flow) -> Lead {
        let (node, decides) = (spot.node, flow.is_current && self.has_length());
        let states = node.list.of(self.p.g.states);
        let (from, to, rate) = (self.from, self.to, flow.timer_rate());
        let machine = self.own(spot);
        if machine.count == 0 {
            machine.push(Live { state: node.link as u16, ..Live::zeroed() });
        }
        let (count, starts_frozen) = (usize::from(machine.count), machine.live[0].state == FROZEN);
        let mut shown =
            Shown { covers: [[1.0; MAX_LIVE + 1]; 2], fractions: [1.0; MAX_LIVE + 1], count: 0, starts_frozen };
        for place in 0..count {
            let before = machine.at(&machine.live[place], from);
            machine.live[place].elapsed = later(before.elapsed, to - from, rate);
            if place > 0 { shown.push(&before, &machine.live[place]) } else { shown.count = 1 }
        }
        (machine.anchor, machine.rate, machine.is_busy) = (to, rate, 1);
        let current = machine.live[count - 1];
        if decides && std::mem::replace(&mut machine.is_announced, 1) == 0 {
            self.announce(&states[usize::from(current.state)]);
        }

        let (mix, first_voice) = (self.mixer.begin(), self.reporters.len());
        let stretch = if count > 1 { self.play_sources(spot, flow) } else { flow.stretch };
        let mut lead = self.run(self.p.state(spot, current.state, current.slot()), Flow { stretch, ..flow });
        self.mixer.add(Part::WHOLE);
        self.rest(spot, lead);

        if let Some((transition, exit_triggers)) = decides.then(|| self.choose(spot, states)).flatten() {
            self.release_voices(first_voice);
            let target = &states[usize::from(transition.to)];
            let fade_us = self.fade_of(spot, transition, &lead.clock);
            if fade_us == 0 {
                self.mixer.cancel(mix);
                shown.count = 0;
                self.own(spot).clear();
            } else if self.own(spot).live().iter().any(|live| live.state == transition.to) {
                shown.assign(self.mixer.parts_of(mix));
                self.mixer.finish(mix, node, self.turn);
                self.freeze(spot, mix.start);
                self.mixer.add(Part::WHOLE);
                (shown.count, shown.starts_frozen) = (1, true);
            } else if self.own(spot).live().len() == MAX_LIVE {
                self.own(spot).drop_oldest(1);
                shown.covers[1][shown.count + 1 - MAX_LIVE] = 1.0;
            }
            self.announce(target);
            let entered;
            (entered, lead) = self.enter(spot, transition, fade_us, &lead.clock, flow);
            shown.push(&Live { elapsed: 0, ..entered }, &entered);
            for triggers in [exit_triggers, target.enter_triggers] {
                triggers.of(self.p.t.indices).iter().for_each(|&word| self.words[word as usize] = 0);
            }
            self.stay_awake();
        }
        if shown.count > 1 {
            shown.assign(self.mixer.parts_of(mix));
            self.mixer.finish(mix, node, self.turn);
            if rate != 0 {
                self.stay_awake();
            }
        } else {
            self.mixer.keep(mix);
        }
        lead
    }

    fn announce(&mut self, state: &State) {
        self.turn.report(self.from, EventKind::State, state.name, &ReportingClip::SILENT);
    }

    /// Leaves a machine whose states have played ready to be read.
    #[inline]
    fn rest(&mut self, spot: Spot, lead: Lead) {
        let machine = self.own(spot);
        (machine.lead, machine.is_held, machine.is_busy) = (lead.clock, lead.is_held.into(), 0);
        if machine.count > 1 {
            machine.retire();
        }
    }

    /// Plays the states that are fading out, and gives the current one's stretch.
    fn play_sources(&mut self, spot: Spot<'a>, flow: Flow) -> f64 {
        let machine = *record::<Machine>(self.words, spot.at);
        let (live, stretches) = (machine.live(), self.stretches(spot, machine.live()));
        for (source, stretch) in live[..live.len() - 1].iter().zip(stretches) {
            if source.state == FROZEN {
                let frozen = self.frozen.get(self.instance.frozen).iter();
                self.mixer.terms.extend(frozen.filter(|term| term.machine == spot.index));
            } else {
                let flow = Flow { is_current: false, speaks: false, stretch: flow.stretch * stretch, ..flow };
                self.run(self.p.state(spot, source.state, source.slot()), flow);
            }
            self.mixer.add(Part::WHOLE);
        }
        flow.stretch * stretches[live.len() - 1]
    }

    /// States that synchronised fades join have one phase, and each is stretched to the weighted mean of their lengths.
    fn stretches(&self, spot: Spot<'a>, live: &[Live]) -> [f64; MAX_LIVE] {
        let (mut stretches, mut first) = ([1.0; MAX_LIVE], 0);
        for joined in live.chunk_by(|_, next| next.bits & Live::KEEPS_PACE != 0) {
            if joined.len() > 1 {
                let (mut weights, mut lengths, mut mean) = ([0.0; MAX_LIVE], [0.0; MAX_LIVE], Mean::default());
                for (place, live) in joined.iter().enumerate() {
                    let length = self.read().lap(self.p.state(spot, live.state, live.slot())).micros;
                    (weights[place], lengths[place]) = (live.cover(), length);
                }
                weigh(&mut weights[..joined.len()]);
                (0..joined.len()).for_each(|place| mean.add(lengths[place], weights[place]));
                for place in (0..joined.len()).filter(|&place| lengths[place] > 0.0 && mean.get() > 0.0) {
                    stretches[first + place] = (lengths[place] / mean.get()).min(1000.0);
                }
            }
            first += joined.len();
        }
        stretches
    }

    /// The transition that fires, and the triggers of the Exit that it passes.
    #[inline]
    fn choose(&self, spot: Spot, states: &[State]) -> Option<(&'a Transition, Run)> {
        let (read, (current, sources)) = (self.read(), record::<Machine>(self.words, spot.at).live().split_last()?);
        let first_open = |transitions: Run| {
            transitions.of(self.p.g.transitions).iter().find(|transition| {
                let may_leave = |source: &Live| source.state != transition.to;
                transition.to != current.state
                    && (transition.flags & Transition::CAN_INTERRUPT != 0 || sources.iter().all(may_leave))
                    && read.is_true(states[usize::from(transition.to)].enter)
            })
        };
        let state = &states[usize::from(current.state)];
        match first_open(spot.node.any) {
            Some(transition) => Some((transition, Run::default())),
            None if state.transitions.len == 0 || !read.is_true(state.exit) => None,
            None => Some((first_open(state.transitions)?, state.exit_triggers)),
        }
    }

    fn fade_of(&self, spot: Spot<'a>, transition: &Transition, source: &Clock) -> u32 {
        if transition.flags & Transition::CLAMP_TO_SOURCE == 0 {
            return transition.duration_us;
        }
        let phase = f64::from(phase_of(source, self.to)) / f64::from(PHASE_ONE);
        let left = self.read().lap(spot).micros * if source.rate() < 0 { phase } else { 1.0 - phase };
        transition.duration_us.min((left + 0.5) as u32)
    }

    /// Keeps the terms from `start` on, as they end this step, in place of the machine's live states.
    fn freeze(&mut self, spot: Spot, start: usize) {
        let (to, machine, mixer) = (self.to, spot.index, &mut *self.mixer);
        let still = |term: &Term| {
            let (clock, weights, cover) = (term.clock.with_rate(to, 0), [term.weights[1]; 2], [term.cover[1]; 2]);
            Term { clock, weights, cover, machine, ..term.unmoving() }
        };
        mixer.spare.clear();
        mixer.spare.extend(mixer.terms[start..].iter().map(still).filter(|term| term.opens() || term.weights[1] > 0.0));
        mixer.thin_out_spare(MAX_FROZEN, self.turn);
        // The poses of machines that have since thawed are dropped here.
        let read = super::values::Reader { p: &self.p, words: self.words, now: to, seed: self.seed, due: &self.due };
        let is_frozen = |spot: Spot| record::<Machine>(read.words, spot.at).live[0].state == FROZEN;
        let is_kept = |term: &&Term| term.machine != machine && read.locate(term.machine).is_some_and(is_frozen);
        mixer.spare.extend(self.frozen.get(self.instance.frozen).iter().filter(is_kept).take(1 << 14));
        self.frozen.set(&mut self.instance.frozen, &mixer.spare);
        self.own(spot).clear();
        self.own(spot).push(Live { state: FROZEN, ..Live::zeroed() });
    }

    /// Starts a transition's target and takes it through the step. One that takes the source's phase follows the source's
    /// clock until the step's end, and leaves the reporting to it.
    fn enter(
        &mut self,
        spot: Spot<'a>,
        transition: &Transition,
        fade_us: u32,
        source: &Clock,
        flow: Flow,
    ) -> (Live, Lead) {
        let (micros, machine) = (self.to - self.from, self.own(spot));
        let after_frozen = machine.live().last().is_some_and(|live| live.state == FROZEN);
        let matches = transition.flags & Transition::MATCH_SOURCE != 0 && !after_frozen && source.period() > 0;
        let keeps_pace = matches && fade_us > 0 && transition.flags & Transition::KEEP_PACE != 0;
        let is_free = |slot: &usize| machine.live().iter().all(|live| live.state == FROZEN || live.slot() != *slot);
        let slot = (0..MAX_LIVE).find(is_free).unwrap_or(0);
        let bits = slot as u8 | if keeps_pace { Live::KEEPS_PACE } else { 0 };
        let (elapsed, state, easing) = (later(0, micros, machine.rate), transition.to, transition.easing);
        let live = Live { elapsed, fade_us, state, easing, bits };
        machine.push(live);
        machine.is_busy = 1;
        // Until it has run, the target is at its start.
        machine.lead = Clock::new(0, 0, 1, 0, crate::core::clock::Wrap::Once);

        let target = self.p.state(spot, state, slot);
        self.reset(target);
        let follows = matches && flow.leader.is_none();
        let lead =
            self.run(target, if follows { Flow { leader: Some(source), is_hushed: true, ..flow } } else { flow });
        self.mixer.add(Part::WHOLE);
        self.rest(spot, lead);
        (live, lead)
    }
}
