//! When turns are played, and which time of the last one is drawn.

use super::ThrongCrowd;
use crate::convert::{duration, seconds};
use crate::refusal::{Answer, refuse};
use godot::classes::Engine;
use godot::prelude::*;
use throng::{Span, Time};

#[derive(Default)]
pub struct Clock {
    /// How many physics steps have begun since the last turn. None before the first.
    steps_since_turn: Option<i32>,
    /// How long those have been. `Engine.time_scale` can change that from one to the next.
    seconds_since_turn: f64,
    /// The number of the physics step in which it was played.
    turn_step: u64,
}

impl ThrongCrowd {
    /// Counts a physics step, and has a turn played if one is due.
    pub(super) fn step(&mut self) {
        if self.clock.turn_step != Engine::singleton().get_physics_frames() {
            self.clock.steps_since_turn = self.clock.steps_since_turn.map(|steps| steps.saturating_add(1));
            self.clock.seconds_since_turn += self.base().get_physics_process_delta_time();
        }
        let is_due = self.clock.steps_since_turn.is_none_or(|steps| steps >= self.steps_per_turn);
        if self.steps_per_turn > 0 && is_due && self.art().is_some() {
            // A deferred call comes after every node's `_physics_process`, so the turn has all of this step's commands.
            let length = self.base().get_physics_process_delta_time() * f64::from(self.steps_per_turn);
            self.base_mut().call_deferred("advance", vslice![length]);
        }
    }

    /// Plays a turn, and emits nothing yet.
    pub fn play_turn(&mut self, seconds: f64) -> Answer {
        if self.report.is_emitting {
            refuse!("`advance` cannot be called from the signals of a turn");
        }
        let length = duration(seconds, "seconds")?;
        self.world()?;
        self.follow_nodes(|node| node.get_global_transform(), |place, transform| _ = place.move_to(transform));
        let Some(world) = &mut self.world else { return Ok(()) };
        world.crowd.advance(length, self.report.begin(world.crowd.bank()))?;
        world.places.follow(world.crowd.span());
        self.clock = Clock {
            steps_since_turn: Some(0),
            seconds_since_turn: 0.0,
            turn_step: Engine::singleton().get_physics_frames(),
        };
        Ok(())
    }

    /// The time that this frame shows, and how far through the span that is.
    pub(super) fn draw_time(&self, span: &Span) -> (Time, f32) {
        let length = span.end() - span.start();
        if !self.interpolate || length.is_zero() || !self.base().is_inside_tree() {
            return (span.end(), 1.0);
        }
        // The engine's fraction goes on changing while the game is paused.
        let part =
            if self.base().can_process() { Engine::singleton().get_physics_interpolation_fraction() } else { 1.0 };
        let seconds = self.clock.seconds_since_turn + part * self.base().get_physics_process_delta_time();
        let fraction = (seconds / length.as_secs_f64()).clamp(0.0, 1.0);
        ((span.start() + length.mul_f64(fraction)).min(span.end()), fraction as f32)
    }
}

#[godot_api(secondary)]
impl ThrongCrowd {
    /// Plays one turn of this length, to the nearest microsecond, and emits its signals. The crowd calls this by itself
    /// unless `steps_per_turn` is 0. A turn of no length shows the commands that have been given.
    #[func(gd_self)]
    fn advance(mut this: Gd<Self>, seconds: f64) -> Answer {
        this.bind_mut().play_turn(seconds)?;
        Self::emit_events(this);
        Ok(())
    }

    /// Returns the crowd's time in seconds: the end of the last turn.
    #[func]
    fn get_time(&self) -> f64 {
        self.world.as_ref().map_or(0.0, |world| seconds(world.crowd.now()))
    }

    /// Returns the time within the last turn that this frame shows.
    #[func]
    fn get_draw_time(&self) -> f64 {
        self.world.as_ref().map_or(0.0, |world| seconds(self.draw_time(world.crowd.span()).0))
    }
}
