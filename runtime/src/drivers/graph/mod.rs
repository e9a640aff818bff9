//! The driver of animation graphs: parameters in, a pose and events out.

mod blend;
mod calls;
mod clip;
mod ease;
mod info;
mod machine;
mod masks;
mod measure;
mod mixer;
mod motion;
mod program;
mod query;
mod rig;
mod stack;
mod step;
mod stored;
mod stored_nodes;
mod terms;
mod values;
mod words;

pub(crate) use calls::{GraphCall, GraphCommand};
pub use info::{
    ClipNodeId, GraphInfo, MachineInfo, ParameterId, ParameterInfo, ParameterKind, StateId, StateInfo, TransitionInfo,
};
pub use query::{Gates, GraphState, LiveState};

use crate::core::clock::Clock;
use crate::core::pool::{Block, Pool, Slab};
use crate::core::snapshot::{Archive, Lockstep};
use crate::core::state::state;
use crate::core::time::MILLION;
use crate::core::time::NEVER;
use crate::drivers::{ActorParts, DriverStates, Turn};
use crate::{Result, Span};

use bytemuck::{Pod, Zeroable};
use program::Program;
use std::hash::Hasher;
use step::{Scratch, Step};
use terms::Term;
use throng_formats::bank::Tables;
use throng_formats::bank::graphs::{Graph, NO_NODE};

/// The first of an actor's words.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    /// What random choices are drawn from, if `is_seeded`. Otherwise the actor's id serves.
    seed: u64,
    /// In millionths.
    speed: i32,
    /// The clip node that has attack timing, or `NO_NODE`. After a cancel it stays until that node starts again, so that
    /// the rest of the swing reports no hit.
    attacker: u16,
    is_seeded: u8,
    /// Whether the attack's clock was playing in the last step.
    is_swinging: u8,
}

#[derive(Clone, Copy)]
struct Instance {
    head: Head,
    graph: u32,
    words: Block,
    /// The still poses of interrupted fades.
    frozen: Block,
}

/// The parameters and live state of every actor that a graph drives.
#[derive(Default)]
pub(crate) struct Graphs {
    instances: Slab<Instance>,
    /// For each instance, the clock that its hits set. They lie apart because few steps read them.
    attack_clocks: Slab<Clock>,
    words: Pool<u64>,
    frozen: Pool<Term>,
    scratch: Scratch,
    /// A copy of one actor's words.
    rehearsal: Vec<u64>,
}

state!(Graphs: instances, attack_clocks, words, frozen, scratch, rehearsal);

impl Graphs {
    /// Gives the index that the other calls take.
    pub fn create(&mut self, t: &Tables, graph: u32, seed: Option<u64>) -> u32 {
        let record: &Graph = &t.graphs.graphs[graph as usize];
        let root = &t.graphs.nodes[record.nodes.start as usize];
        self.rehearsal.clear();
        self.rehearsal.resize(record.fixed_words as usize + usize::from(root.words), 0);
        for parameter in record.parameters.of(t.graphs.parameters) {
            let (start, count): ([u64; 2], _) = (bytemuck::cast(parameter.start), parameter.words());
            self.rehearsal[parameter.word.into()..][..count].copy_from_slice(&start[..count]);
        }
        let (is_seeded, seed) = (seed.is_some().into(), seed.unwrap_or(0));
        let head = Head { seed, speed: MILLION, attacker: NO_NODE, is_seeded, is_swinging: 0 };
        let mut instance = Instance { head, graph, words: Block::default(), frozen: Block::default() };
        self.words.set(&mut instance.words, &self.rehearsal);
        self.attack_clocks.insert(Clock::zeroed());
        self.instances.insert(instance)
    }

    /// Into the bank's graphs.
    #[inline]
    pub fn graph_of(&self, state: u32) -> u32 {
        self.instances[state].graph
    }

    /// What the actor's random choices are drawn from, if the game has said.
    pub fn seed_of(&self, state: u32) -> Option<u64> {
        Some(self.instances[state].head).filter(|head| head.is_seeded != 0).map(|head| head.seed)
    }

    /// For when the span's masks have been numbered anew.
    pub fn forget_masks(&mut self) {
        self.scratch.mixer.masks = Default::default();
    }
}

impl DriverStates for Graphs {
    fn step(&mut self, state: u32, turn: &mut Turn) -> i64 {
        let (instance, attack_clock) = (&mut self.instances[state], &mut self.attack_clocks[state]);
        let (words, scratch) = (self.words.get_mut(instance.words), &mut self.scratch);
        if turn.now < turn.until {
            return Step::take(turn, instance, attack_clock, words, &mut self.frozen, scratch);
        }
        // A step of no length must leave no trace, so it is taken on a copy.
        self.rehearsal.clear();
        self.rehearsal.extend_from_slice(words);
        let attack = *turn.attack;
        Step::take(turn, &mut { *instance }, &mut { *attack_clock }, &mut self.rehearsal, &mut self.frozen, scratch);
        *turn.attack = attack;
        turn.now
    }

    fn resume(&mut self, state: u32, is_patched: bool, turn: &mut Turn) -> Result<i64, &'static str> {
        Ok(if is_patched { self.step(state, turn) } else { NEVER })
    }

    fn destroy(&mut self, state: u32) {
        let instance = self.instances.remove(state);
        self.attack_clocks.remove(state);
        self.words.free(instance.words);
        self.frozen.free(instance.frozen);
    }

    fn hash(&self, state: u32, span: &Span, hasher: &mut Lockstep) {
        let instance = &self.instances[state];
        hasher.write_u32(instance.graph);
        hasher.write(bytemuck::bytes_of(&instance.head));
        hasher.write(bytemuck::bytes_of(&self.attack_clocks[state]));
        let (p, words) = (Program::new(span.bank.tables(), instance.graph), self.words.get(instance.words));
        hasher.write(bytemuck::cast_slice(&words[..p.root().at]));
        p.visit_words(words, p.root(), true, &mut |_, own, _| hasher.write(bytemuck::cast_slice(own)));
        for term in self.frozen.get(instance.frozen) {
            hasher.write(bytemuck::bytes_of(&Term { mask: 0, cover_mask: 0, ..*term }));
            [term.mask, term.cover_mask].into_iter().for_each(|mask| hasher.write_u64(span.masks.identity(mask)));
        }
    }

    fn transfer(&mut self, a: &mut Archive, state: &mut u32, actor: ActorParts) -> Result<()> {
        a.group("graph", |a| self.transfer_state(a, state, actor))
    }

    fn renumber_masks(&mut self, state: u32, renumber: &mut dyn FnMut(u32) -> u32) {
        for term in self.frozen.get_mut(self.instances[state].frozen) {
            (term.mask, term.cover_mask) = (renumber(term.mask), renumber(term.cover_mask));
        }
    }
}
