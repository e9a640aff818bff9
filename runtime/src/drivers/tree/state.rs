//! What a crowd keeps for the actors that use a tree.

use super::controllers::{LookAt, Prone, Turret};
use super::live::{Live, NodeState};
use super::scripted::Scene;
use super::shares::Mixer;
use super::update::Row;
use crate::core::snapshot::{Archive, Lockstep};
use crate::core::time::NEVER;
use crate::drivers::{ActorParts, DriverStates, Turn};
use crate::{Result, Span};
use std::hash::Hasher;

use crate::core::pool::{Block, Pool, Slab};
use crate::core::state::state;
use bytemuck::{Pod, Zeroable};

use throng_formats::bank::trees::NO_NODE;
use throng_formats::bank::{NONE, Tables};

#[derive(Clone, Copy)]
pub(super) struct Actor {
    /// Into the bank's trees.
    pub tree: u32,
    /// Into the extras, or `NONE` until a call needs them.
    pub extras: u32,
    pub nodes: Block,
}

/// What most actors never use.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Extras {
    pub scene: Scene,
    pub look_at: LookAt,
    pub prone: Prone,
    pub turret: Turret,
    /// Where the game last said that the actor is, and its heading in degrees.
    pub position: [f32; 3],
    pub heading: f32,
    /// In degrees, for `OrientMode::Angle`.
    pub orient_angle: f32,
    /// How many have acquired the tree.
    pub users: u32,
    /// The leaf that has the actor's attack.
    pub attacker: u16,
    /// The places of the anim, traverse and orient modes in their lists.
    pub modes: [u16; 3],
}

impl Extras {
    pub const NONE: Self = Self {
        scene: Scene::NONE,
        look_at: LookAt::NONE,
        prone: Prone::NONE,
        turret: Turret::NONE,
        position: [0.0; 3],
        heading: 0.0,
        orient_angle: 0.0,
        users: 0,
        attacker: NO_NODE,
        modes: [0; 3],
    };
}

/// The states of all of a crowd's actors that use a tree.
#[derive(Default)]
pub(crate) struct Trees {
    pub(super) actors: Slab<Actor>,
    pub(super) nodes: Pool<NodeState>,
    pub(super) extras: Slab<Extras>,
    /// A copy of one actor's nodes, which a call that fails can throw away.
    pub(super) draft: Vec<NodeState>,
    pub(super) rows: Vec<Row>,
    pub(super) mixer: Mixer,
}

state!(Trees: actors, nodes, extras, draft, rows, mixer);

impl Trees {
    pub fn create(&mut self, tree: u32) -> u32 {
        self.actors.insert(Actor { tree, extras: NONE, nodes: Block::default() })
    }

    /// Into the bank's trees.
    #[inline]
    pub fn tree_of(&self, state: u32) -> u32 {
        self.actors[state].tree
    }

    /// For when the span's masks have been numbered anew.
    pub fn forget_masks(&mut self) {
        self.mixer.masks = Default::default();
    }

    #[inline]
    pub(super) fn extras_of(&self, state: u32) -> &Extras {
        self.extras.get(self.actors[state].extras).unwrap_or(&Extras::NONE)
    }

    pub(super) fn extras_mut(&mut self, state: u32) -> &mut Extras {
        let actor = &mut self.actors[state];
        if actor.extras == NONE {
            actor.extras = self.extras.insert(Extras::NONE);
        }
        &mut self.extras[actor.extras]
    }

    /// Starts the draft from an actor's nodes.
    #[inline]
    pub(super) fn draft<'a>(&'a mut self, t: &'a Tables<'a>, state: u32, now: i64) -> Live<'a> {
        let actor = &self.actors[state];
        self.draft.clear();
        self.draft.extend_from_slice(self.nodes.get(actor.nodes));
        Live::new(t, actor.tree, &mut self.draft, now)
    }

    /// Makes the draft the actor's nodes.
    #[inline]
    pub(super) fn commit(&mut self, state: u32) {
        self.nodes.set(&mut self.actors[state].nodes, &self.draft);
    }
}

impl DriverStates for Trees {
    fn step(&mut self, state: u32, turn: &mut Turn) -> i64 {
        self.update(state, turn)
    }

    fn resume(&mut self, state: u32, is_patched: bool, turn: &mut Turn) -> Result<i64, &'static str> {
        Ok(if is_patched { self.update(state, turn) } else { NEVER })
    }

    fn destroy(&mut self, state: u32) {
        let actor = self.actors.remove(state);
        self.nodes.free(actor.nodes);
        if actor.extras != NONE {
            self.extras.remove(actor.extras);
        }
    }

    fn hash(&self, state: u32, _: &Span, hasher: &mut Lockstep) {
        let actor = &self.actors[state];
        hasher.write_u32(actor.tree);
        hasher.write(bytemuck::cast_slice(self.nodes.get(actor.nodes)));
        hasher.write(bytemuck::bytes_of(self.extras_of(state)));
    }

    fn transfer(&mut self, a: &mut Archive, state: &mut u32, actor: ActorParts) -> Result<()> {
        a.group("tree", |a| self.transfer_state(a, state, actor))
    }
}
