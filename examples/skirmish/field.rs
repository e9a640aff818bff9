//! Where the actors are. Throng leaves that to the game, and this one moves them in straight lines.

use std::ops::Range;
use std::time::Duration;
use throng::{ActorId, Time, Transform, Visible};

struct Piece {
    actor: ActorId,
    world: Transform,
    /// In metres a second.
    speed: f32,
    moves_during: Range<Time>,
}

/// The pieces, by their actors' indices, which count up from 0 in a crowd that despawns none.
#[derive(Default)]
pub struct Field(Vec<Piece>);

impl Field {
    /// Stands a new actor on the ground, facing +X.
    pub fn place(&mut self, actor: ActorId, [x, z]: [f32; 2]) {
        assert_eq!(actor.index(), self.0.len());
        let world = throng_sandbox::battle::standing([x, z].into(), [1.0, 0.0].into());
        self.0.push(Piece { actor, world, speed: 0.0, moves_during: Time::ZERO..Time::ZERO });
    }

    /// Has an actor go straight ahead for a while.
    pub fn send(&mut self, actor: ActorId, speed: f32, during: Range<Time>) {
        let piece = &mut self.0[actor.index()];
        (piece.speed, piece.moves_during) = (speed, during);
    }

    /// Moves the pieces through the turn that begins `now`.
    pub fn step(&mut self, now: Time, turn: Duration) {
        for piece in self.0.iter_mut().filter(|piece| piece.moves_during.contains(&now)) {
            piece.world = piece.world * Transform::from_translation([0.0, 0.0, piece.speed * turn.as_secs_f32()]);
        }
    }

    /// From an actor's own space to the world.
    pub fn world(&self, actor: ActorId) -> Transform {
        self.0[actor.index()].world
    }

    /// Every actor. An attached one is drawn on its host, wherever this list has it.
    pub fn visible(&self, hooked: Option<ActorId>) -> Vec<Visible> {
        let visible = self.0.iter().map(|piece| Visible::new(piece.actor, piece.world));
        visible.map(|seen| if Some(seen.actor()) == hooked { seen.hooked() } else { seen }).collect()
    }
}
