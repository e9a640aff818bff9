//! Animation graphs: parameters in, a pose and events out.
//!
//! Spawn an actor from a [`GraphId`](crate::GraphId), or give it one with [`Crowd::set_graph`](crate::Crowd::set_graph).
//! [`Crowd::graph`](crate::Crowd::graph) is its [`Animator`], which takes the handles that a [`GraphInfo`] finds.

mod animator;
mod blend;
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

pub use animator::Animator;
pub use info::{
    ClipNodeId, GraphInfo, MachineInfo, ParameterId, ParameterInfo, ParameterKind, StateId, StateInfo, TransitionInfo,
};
pub use query::{Gates, GraphState, LiveState};

use crate::core::clock::{Clock, Swing};
use crate::core::pool::{Block, Pool, Room, Slab, copies, lists};
use crate::core::time::MILLION;
use crate::crowd::Tick;
use crate::span::Masks;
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
    /// Whether the attack's clock was playing in the last tick.
    is_swinging: u8,
}

/// The hits of an actor's attack, and the clock that they set.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Assault {
    swing: Swing,
    clock: Clock,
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
    /// One for each instance. They lie apart because few ticks read them.
    assaults: Slab<Assault>,
    words: Pool<u64>,
    frozen: Pool<Term>,
    scratch: Scratch,
    /// A copy of one actor's words.
    rehearsal: Vec<u64>,
}

copies!(Graphs: instances, assaults, words, frozen, scratch, rehearsal);
lists!(Graphs: instances, assaults, words, frozen, scratch, rehearsal);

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
        self.assaults.insert(Assault { swing: Swing::NONE, clock: Clock::zeroed() });
        self.instances.insert(instance)
    }

    pub fn destroy(&mut self, state: u32) {
        let instance = self.instances.remove(state);
        self.assaults.remove(state);
        self.words.free(instance.words);
        self.frozen.free(instance.frozen);
    }

    /// Gives the first instant at which a turn that reaches it has anything to decide or report.
    pub fn tick(&mut self, state: u32, tick: &mut Tick) -> i64 {
        let (instance, assault) = (&mut self.instances[state], &mut self.assaults[state]);
        let (words, scratch) = (self.words.get_mut(instance.words), &mut self.scratch);
        if tick.from < tick.to {
            return Step::take(tick, instance, assault, words, &mut self.frozen, scratch);
        }
        // A tick of no length must leave no trace, so it is taken on a copy.
        self.rehearsal.clear();
        self.rehearsal.extend_from_slice(words);
        Step::take(tick, &mut { *instance }, &mut { *assault }, &mut self.rehearsal, &mut self.frozen, scratch)
    }

    /// Gives each mask of an actor's frozen poses the number that `renumber` makes of it.
    pub fn renumber_masks(&mut self, state: u32, renumber: &mut dyn FnMut(u32) -> u32) {
        for term in self.frozen.get_mut(self.instances[state].frozen) {
            (term.mask, term.cover_mask) = (renumber(term.mask), renumber(term.cover_mask));
        }
    }

    /// For when the span's masks have been numbered anew.
    pub fn forget_masks(&mut self) {
        self.scratch.mixer.masks = Default::default();
    }

    pub fn hash(&self, t: &Tables, masks: &Masks, state: u32, hasher: &mut impl Hasher) {
        let instance = &self.instances[state];
        hasher.write_u32(instance.graph);
        hasher.write(bytemuck::bytes_of(&instance.head));
        hasher.write(bytemuck::bytes_of(&self.assaults[state]));
        let (p, words) = (Program::new(t, instance.graph), self.words.get(instance.words));
        hasher.write(bytemuck::cast_slice(&words[..p.root().at]));
        p.visit_words(words, p.root(), true, &mut |_, own, _| hasher.write(bytemuck::cast_slice(own)));
        for term in self.frozen.get(instance.frozen) {
            hasher.write(bytemuck::bytes_of(&Term { mask: 0, cover_mask: 0, ..*term }));
            [term.mask, term.cover_mask].into_iter().for_each(|mask| hasher.write_u64(masks.identity(mask)));
        }
    }

    pub fn memory(&self) -> usize {
        Room::memory(self)
    }
}
