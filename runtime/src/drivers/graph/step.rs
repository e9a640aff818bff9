//! One actor through one step. Each live node moves its clocks and leaves its pose as terms; these become layers, and
//! then the clips that speak report.

use super::Instance;
use super::clip::Reporter;
use super::mixer::Mixer;
use super::program::{Program, Spot};
use super::terms::Term;
use super::values::Reader;
use crate::core::clock::Clock;
use crate::core::pool::Pool;
use crate::core::state::state;
use crate::core::time::{MILLION, NEVER, rounded};
use crate::drivers::Turn;
use bytemuck::Zeroable;
use std::cell::Cell;
use throng_formats::bank::graphs::{Kind, NO_NODE, Node};

/// What a step works in. Between steps only the mixer's masks mean anything.
#[derive(Default)]
pub(super) struct Scratch {
    pub mixer: Mixer,
    pub reporters: Vec<Reporter>,
    /// The eased values that change in this step: the half of a word that has each, and for what fraction of the step.
    pub moving_eases: Vec<(u32, f32)>,
}

state!(Scratch: mixer, reporters, moving_eases);

/// What a node's ancestors ask of it.
#[derive(Clone, Copy)]
pub(super) struct Flow<'c> {
    /// How fast time runs.
    pub rate: f64,
    /// A further factor on the clocks that make up a state's phase, while it keeps pace with another.
    pub stretch: f64,
    /// The clock that takes the place of its own.
    pub leader: Option<&'c Clock>,
    /// Whether every state that it lies in is current, so that its machines choose.
    pub is_current: bool,
    /// Whether it reports its markers.
    pub speaks: bool,
    /// Whether something else reports for the leader's clock in this step.
    pub is_hushed: bool,
}

impl Flow<'_> {
    /// For an input that shows only because the step began with it. Its clocks stop, and stay so until it runs again.
    pub const PAUSED: Self =
        Self { rate: 0.0, stretch: 1.0, leader: None, is_current: false, speaks: false, is_hushed: false };

    #[inline]
    pub fn faster(self, factor: f64) -> Self {
        Self { rate: (self.rate * factor).clamp(-1000.0, 1000.0), ..self }
    }

    /// How fast its fades and timers run, in millionths.
    #[inline]
    pub fn timer_rate(&self) -> i32 {
        rounded(self.rate.abs() * f64::from(MILLION))
    }
}

/// What gives a node its phase.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    pub clock: Clock,
    /// Whether it has attack timing.
    pub is_held: bool,
}

impl Lead {
    #[inline]
    pub fn free(clock: Clock) -> Self {
        Self { clock, is_held: false }
    }
}

pub(super) struct Step<'a, 'b> {
    pub p: Program<'a>,
    pub turn: &'b mut Turn<'a>,
    pub from: i64,
    pub to: i64,
    pub seed: u64,
    pub instance: &'b mut Instance,
    pub attack_clock: &'b mut Clock,
    pub words: &'b mut [u64],
    pub frozen: &'b mut Pool<Term>,
    pub mixer: &'b mut Mixer,
    pub reporters: &'b mut Vec<Reporter>,
    pub moving_eases: &'b mut Vec<(u32, f32)>,
    pub due: Cell<i64>,
}

impl<'a, 'b> Step<'a, 'b> {
    /// Gives the instant by which the actor must take its next.
    pub fn take(
        turn: &'b mut Turn<'a>,
        instance: &'b mut Instance,
        attack_clock: &'b mut Clock,
        words: &'b mut [u64],
        frozen: &'b mut Pool<Term>,
        Scratch { mixer, reporters, moving_eases }: &'b mut Scratch,
    ) -> i64 {
        let (p, from, to, head) = (Program::new(turn.t, instance.graph), turn.now, turn.until, instance.head);
        let (seed, due) = (if head.is_seeded != 0 { head.seed } else { turn.actor.to_bits() }, Cell::new(NEVER));
        let mut step = Self {
            p,
            turn,
            from,
            to,
            seed,
            instance,
            attack_clock,
            words,
            frozen,
            mixer,
            reporters,
            moving_eases,
            due,
        };
        step.mixer.terms.clear();
        step.reporters.clear();
        step.moving_eases.clear();
        if head.attacker != NO_NODE {
            step.turn.attack.skip_to(from);
        }
        p.graph.eases.of(p.g.eases).iter().for_each(|ease| step.ease(ease));
        let rate = f64::from(head.speed) / f64::from(MILLION);
        step.run(p.root(), Flow { rate, is_current: true, speaks: true, ..Flow::PAUSED });
        let corrects = Term::draft(&step.mixer.terms, step.turn);
        // Once the weights are level, the same pose may take fewer layers and stages.
        if step.mixer.terms.iter().any(|term| term.weights[0] != term.weights[1]) {
            step.stay_awake();
        }
        step.turn.commit_mix();
        if corrects {
            step.correct();
        }
        step.turn.commit_corrections();
        if step.has_length() && (head.attacker != NO_NODE || !step.reporters.is_empty()) {
            step.speak();
        }
        step.due.get()
    }

    #[inline]
    pub fn has_length(&self) -> bool {
        self.from < self.to
    }

    /// Values are read at the step's end.
    #[inline]
    pub fn read(&self) -> Reader<'a, '_> {
        Reader { p: &self.p, words: self.words, now: self.to, seed: self.seed, due: &self.due }
    }

    #[inline]
    pub fn pin(&self, node: &Node, pin: usize) -> f32 {
        self.read().pin(node, pin)
    }

    #[inline]
    pub fn wake_by(&self, time: i64) {
        self.due.set(self.due.get().min(time));
    }

    #[inline]
    pub fn stay_awake(&self) {
        self.wake_by(self.to + 1);
    }

    /// Makes a node and all below it start afresh when they next run.
    pub fn reset(&mut self, spot: Spot) {
        self.words[spot.at..][..spot.node.words.into()].fill(0);
        self.restart_eases(spot.index..spot.node.end);
    }

    /// Takes a node through the step, and appends its pose to the mixer's terms.
    pub fn run(&mut self, spot: Spot<'a>, flow: Flow) -> Lead {
        match spot.node.kind() {
            Kind::Clip => self.clip(spot, flow),
            Kind::Still => self.still(spot),
            Kind::Machine => self.machine(spot, flow),
            Kind::Blend1d | Kind::Blend2d => self.blend(spot, flow),
            Kind::Weighted => self.weighted(spot, flow),
            Kind::Crossfade => self.crossfade(spot, flow),
            Kind::Layers => self.layers(spot, flow),
            Kind::Difference => self.difference(spot, flow),
            Kind::Speed => self.run(self.p.input(spot, 0), flow.faster(self.pin(spot.node, 0).into())),
            Kind::Stride => self.run(self.p.input(spot, 0), flow.faster(self.read().stride(spot).0)),
            Kind::Select | Kind::SelectFirst | Kind::SelectRandom => self.select(spot, flow),
            Kind::Filter => self.filter(spot, flow),
            Kind::Reach | Kind::Look | Kind::Feet | Kind::Ragdoll => self.rig_node(spot, flow),
            Kind::Rest => {
                if let Some(rig) =
                    self.p.t.rigs.get(self.p.graph.rig as usize).filter(|_| !spot.node.is(Node::ADDITIVE))
                {
                    self.mixer.terms.push(Term::new(spot.node, rig.rest, Clock::zeroed()).unmoving());
                }
                Lead::free(Clock::zeroed())
            }
        }
    }

    /// A selector's word is one more than the place of the input that runs.
    fn select(&mut self, spot: Spot<'a>, flow: Flow) -> Lead {
        let place = self.read().choice(spot);
        let input = self.p.input(spot, place);
        if std::mem::replace(&mut self.words[spot.at], place as u64 + 1) != place as u64 + 1 {
            self.reset(input);
            if spot.node.kind() == Kind::SelectRandom {
                let starts = &mut self.words[spot.node.link as usize];
                *starts = starts.wrapping_add(1);
            }
        }
        self.run(input, flow)
    }
}
