//! Clip nodes: their clocks, their attack timing, and what they report.

use super::program::Spot;
use super::step::{Flow, Lead, Step};
use super::terms::Term;
use super::values::phase_of;
use super::words::{Player, exchange, record, record_mut};
use crate::core::clock::{Clock, Wrap, micros_at};
use crate::core::time::{MILLION, rounded};
use crate::drivers::ReportingClip;
use throng_formats::bank::graphs::{NO_NODE, Node};
use throng_formats::bank::{Marker, PHASE_ONE};

/// A clip that reports in this step.
#[derive(Clone, Copy)]
pub(super) struct Reporter {
    clock: Clock,
    clip: u32,
    has_attack: bool,
    /// Whether it has attack timing, or had until a cancel.
    is_attacker: bool,
    /// Where it keeps a copy of its clock, unless its state has been left or it feeds a blend.
    player: Option<u16>,
}

/// The clock that a node starts with or comes back to.
pub(super) struct OwnClock {
    pub period: u32,
    pub rate: i32,
    pub wrap: Wrap,
}

pub(super) fn wrap_of(node: &Node) -> Wrap {
    if node.is(Node::ONCE) { Wrap::Once } else { Wrap::Loop }
}

impl OwnClock {
    pub fn at(&self, now: i64, phase: u32) -> Clock {
        Clock::new(now, micros_at(phase, self.period), self.period, self.rate, self.wrap)
    }

    /// Goes on from the clock that a node had in its last step.
    #[inline]
    pub fn after(&self, last: &Clock, mode: u32, now: i64) -> Clock {
        match mode {
            Player::FREE if last.rate() == self.rate => *last,
            Player::FREE => last.with_rate(now, self.rate),
            _ => self.after_leader(last, now),
        }
    }

    /// The leader has reported what lies here. But one that played once has stopped short of the seam, so a loop that
    /// takes over at its end has the start of the next cycle still to report.
    fn after_leader(&self, leader: &Clock, now: i64) -> Clock {
        let (phase, [start, end]) =
            (phase_of(leader, now), if self.rate < 0 { [PHASE_ONE, 0] } else { [0, PHASE_ONE] });
        if (leader.wrap(), self.wrap, phase) == (Wrap::Once, Wrap::Loop, end) {
            return self.at(now, start);
        }
        self.at(now, phase).settled()
    }
}

impl<'a> Step<'a, '_> {
    /// A clip node's speed, which is negative in reverse.
    #[inline]
    fn clip_speed(&self, node: &Node) -> f64 {
        f64::from(if self.pin(node, 2) == 0.0 { self.pin(node, 0) } else { -self.pin(node, 0) })
    }

    pub fn clip(&mut self, spot: Spot<'a>, flow: Flow) -> Lead {
        let (node, last) = (spot.node, *record::<Player>(self.words, spot.at));
        let (restarts, attack) = (self.pin(node, 3) != 0.0, self.clock_of_attack(spot, &flow));
        let led = attack.or_else(|| flow.leader.map(|leader| self.following(node, leader)));
        let clock = led.unwrap_or_else(|| {
            let (speed, period) = (self.clip_speed(node), self.p.t.clips[node.link as usize].duration_us);
            let rate = rounded(flow.faster(speed * flow.stretch).rate * f64::from(MILLION));
            let own = OwnClock { period, rate, wrap: wrap_of(node) };
            if last.mode != Player::UNSTARTED && (!restarts || last.was_restarting != 0) {
                return own.after(&last.clock, last.mode, self.from);
            }
            self.forget_cancelled(spot);
            let start = match self.pin(node, 1) {
                _ if node.is(Node::RANDOM_START) => self.read().chance(spot, 0),
                0.0 if rate < 0 || rate == 0 && speed < 0.0 => 1.0,
                // A phase is a decimal, so it is taken to the nearest millionth.
                start => f64::from(rounded(f64::from(start.clamp(0.0, 1.0)) * 1e6)) / 1e6,
            };
            own.at(self.from, rounded(start * f64::from(PHASE_ONE)) as u32)
        });
        let mode = if led.is_some() { Player::LED } else { Player::FREE };
        *record_mut(self.words, spot.at) = Player { clock: clock.settled(), mode, was_restarting: restarts.into() };
        self.mixer.terms.push(Term::new(node, node.link, clock));
        if attack.is_some() {
            self.reporters.push(Reporter {
                clock,
                clip: node.link,
                has_attack: true,
                is_attacker: true,
                player: Some(spot.at as u16),
            });
        } else if flow.speaks && !flow.is_hushed {
            self.reporter(spot, clock);
        }
        Lead { clock: clock.settled(), is_held: attack.is_some() }
    }

    /// The term of a clip that feeds a blend, and so has no words. Tells whether it has attack timing.
    #[inline]
    pub fn blended_clip(&mut self, spot: Spot<'a>, blend: &Clock, flow: &Flow) -> bool {
        let attack = self.clock_of_attack(spot, flow);
        let clock = attack.unwrap_or_else(|| self.following(spot.node, blend));
        self.mixer.terms.push(Term::new(spot.node, spot.node.link, clock));
        if attack.is_some() {
            self.reporters.push(Reporter {
                clock,
                clip: spot.node.link,
                has_attack: true,
                is_attacker: true,
                player: None,
            });
        }
        attack.is_some()
    }

    #[inline]
    pub fn following(&self, node: &Node, leader: &Clock) -> Clock {
        if self.clip_speed(node) < 0.0 { leader.mirrored() } else { *leader }
    }

    #[inline]
    pub fn reporter(&mut self, Spot { node, index, .. }: Spot, clock: Clock) {
        if clock.wrap() == Wrap::Once || self.p.t.clips[node.link as usize].markers.len > 0 {
            let is_attacker = self.instance.head.attacker == index;
            self.reporters.push(Reporter { clock, clip: node.link, has_attack: false, is_attacker, player: None });
        }
    }

    /// For a node that starts, with all below it.
    pub fn forget_cancelled(&mut self, spot: Spot) {
        let head = &mut self.instance.head;
        if (spot.index..spot.node.end).contains(&head.attacker) && !self.turn.attack.is_on() {
            head.attacker = NO_NODE;
        }
    }

    /// Keeps an attack from writing its clock to words that may be about to serve another node.
    pub fn release_voices(&mut self, first: usize) {
        self.reporters[first..].iter_mut().for_each(|reporter| reporter.player = None);
    }

    #[inline]
    fn clock_of_attack(&self, spot: Spot, flow: &Flow) -> Option<Clock> {
        let (head, swing) = (&self.instance.head, &self.turn.attack);
        (head.attacker == spot.index && flow.is_current && swing.is_on())
            .then(|| if head.is_swinging != 0 { *self.attack_clock } else { swing.join(self.from, swing.hit_phase) })
    }

    /// A new phase fades in across the step, since it need not lie on the way from the last.
    pub fn still(&mut self, spot: Spot<'a>) -> Lead {
        let phase = self.pin(spot.node, 0).clamp(0.0, 1.0);
        let last = exchange(&mut self.words[spot.at], phase);
        let own = OwnClock { period: super::blend::PERIOD_US, rate: 0, wrap: Wrap::Once };
        let clock = |phase: f32| own.at(self.from, rounded(f64::from(phase) * f64::from(PHASE_ONE)) as u32).settled();
        let term = |phase, weights| Term { weights, ..Term::new(spot.node, spot.node.link, clock(phase)).unmoving() };
        if last == phase {
            self.mixer.terms.push(term(phase, [1.0; 2]));
        } else {
            self.mixer.terms.extend([term(last, [1.0, 0.0]), term(phase, [0.0, 1.0])]);
        }
        Lead::free(clock(phase))
    }

    /// Reports for every reporter. While an attack plays, its hits take the place of all event markers.
    pub fn speak(&mut self) {
        let attacks = self.reporters.iter().any(|reporter| reporter.has_attack);
        for place in 0..self.reporters.len() {
            let (t, Reporter { mut clock, clip, has_attack, is_attacker, player }) = (self.p.t, self.reporters[place]);
            let clip = &t.clips[clip as usize];
            let end = Some(clip.name).filter(|_| clock.wrap() == Wrap::Once);
            let source = ReportingClip { markers: clip.markers.of(t.markers), end, ..ReportingClip::SILENT };
            let due = if has_attack {
                let due = self.turn.play_attack(&mut clock, &source);
                *self.attack_clock = clock.settled_by(self.to);
                if let Some(at) = player {
                    record_mut::<Player>(self.words, at.into()).clock = *self.attack_clock;
                }
                due
            } else {
                self.turn.play_between(
                    [self.from, self.to],
                    &clock,
                    &source,
                    (attacks || is_attacker).then_some(Marker::EVENT),
                )
            };
            self.wake_by(due);
        }
        if self.instance.head.attacker != NO_NODE {
            self.instance.head.is_swinging = attacks.into();
            self.turn.attack.skip_to(self.to + 1);
            self.wake_by(self.turn.attack.next_hit);
        }
    }
}
