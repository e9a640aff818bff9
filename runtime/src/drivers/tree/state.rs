//! What a crowd keeps for the actors that use a tree.

use super::controllers::{LookAt, Prone, Turret};
use super::live::{Live, NodeState};
use super::scripted::Scene;
use super::shares::Mixer;
use super::update::Row;
use crate::core::clock::Swing;
use crate::core::pool::{Block, Pool, Room, Slab, copies, lists};
use bytemuck::{Pod, Zeroable};
use std::hash::Hasher;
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
    pub swing: Swing,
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
    /// The leaf that has the swing.
    pub attacker: u16,
    /// The places of the anim, traverse and orient modes in their lists.
    pub modes: [u16; 3],
}

impl Extras {
    pub const NONE: Self = Self {
        swing: Swing::NONE,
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

    pub fn cancel_attack(&mut self) {
        (self.attacker, self.swing) = (NO_NODE, Swing::NONE);
    }
}

/// The controller of all of a crowd's actors that use a tree.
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

copies!(Trees: actors, nodes, extras, draft, rows, mixer);

lists!(Trees: actors, nodes, extras, draft, rows, mixer);

impl Trees {
    pub fn create(&mut self, tree: u32) -> u32 {
        self.actors.insert(Actor { tree, extras: NONE, nodes: Block::default() })
    }

    pub fn destroy(&mut self, state: u32) {
        let actor = self.actors.remove(state);
        self.nodes.free(actor.nodes);
        if actor.extras != NONE {
            self.extras.remove(actor.extras);
        }
    }

    /// For when the span's masks have been numbered anew.
    pub fn forget_masks(&mut self) {
        self.mixer.masks = Default::default();
    }

    pub fn hash(&self, state: u32, hasher: &mut impl Hasher) {
        let actor = &self.actors[state];
        hasher.write_u32(actor.tree);
        hasher.write(bytemuck::cast_slice(self.nodes.get(actor.nodes)));
        hasher.write(bytemuck::bytes_of(self.extras_of(state)));
    }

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
    pub(super) fn draft<'a>(&'a mut self, t: &'a Tables<'a>, state: u32, now: i64) -> Live<'a> {
        let actor = &self.actors[state];
        self.draft.clear();
        self.draft.extend_from_slice(self.nodes.get(actor.nodes));
        Live::new(t, actor.tree, &mut self.draft, now)
    }

    /// Makes the draft the actor's nodes.
    pub(super) fn commit(&mut self, state: u32) {
        self.nodes.set(&mut self.actors[state].nodes, &self.draft);
    }
}
