//! Questions about an actor's pose. The answers are the same on every machine.

use super::ThrongCrowd;
use super::world::World;
use crate::convert::{actor_id, duration, to_godot};
use crate::refusal::Answer;
use godot::prelude::*;
use throng::{ActorId, Aim, EventKind, Time, Transform};

impl World {
    /// Takes a transform from an actor's own space to the crowd's, at a time in the last turn.
    pub fn in_crowd_space(&self, actor: ActorId, time: Time, own: Transform) -> Answer<Transform3D> {
        let span = self.crowd.span();
        let fraction =
            if time < span.end() { (time - span.start()).div_duration_f32(span.end() - span.start()) } else { 1.0 };
        Ok(to_godot(self.carrier_place(actor, time)?.at(fraction) * own))
    }

    pub fn socket(&self, actor: ActorId, name: &str, time: Time) -> Answer<Transform3D> {
        self.in_crowd_space(actor, time, self.crowd.span().socket(actor, self.crowd.bank().name(name)?, time)?)
    }
}

#[godot_api(secondary)]
impl ThrongCrowd {
    /// Returns where a joint or socket of an actor is at the end of the last turn. To have a node follow one, use
    /// ThrongSocket.
    #[func]
    fn get_socket(&mut self, actor: i64, socket: String) -> Answer<Transform3D> {
        let world = self.world()?;
        world.socket(actor_id(actor)?, &socket, world.crowd.now())
    }

    /// Returns where an actor's missile starts, at a time in the last turn. Give it the arguments of `hit`.
    #[func]
    fn get_launch_point(&mut self, actor: i64, time: f64) -> Answer<Transform3D> {
        let (actor, time) = (actor_id(actor)?, Time::ZERO + duration(time, "time")?);
        // A hit knows whether it came before or after the commands of its instant, and a bare time does not.
        let events = &self.report.events;
        let later = &events[events.partition_point(|event| event.time < time)..];
        let mut same_time = later.iter().take_while(|event| event.time == time);
        let hit = same_time.find(|event| event.actor == actor && event.kind == EventKind::Event).copied();
        let world = self.world()?;
        let span = world.crowd.span();
        let own = hit.map_or_else(|| span.launch_point_at(actor, time), |hit| span.launch_point(&hit))?;
        world.in_crowd_space(actor, time, own)
    }

    /// Returns how an actor's clips moved it in the last turn, in its own space. Multiply its transform by this, or give
    /// it to a character controller. `set_root_motion_enabled` does the former for you.
    #[func]
    fn get_root_motion(&mut self, actor: i64) -> Answer<Transform3D> {
        let span = self.world()?.crowd.span();
        Ok(to_godot(span.root_motion(actor_id(actor)?, span.start(), span.end())?.into()))
    }

    /// Returns the yaw and the pitch, in degrees, by which `aim` has turned a joint so far.
    #[func]
    fn get_aim(&mut self, actor: i64, joint: String) -> Answer<Vector2> {
        let span = self.world()?.crowd.span();
        Ok(Vector2::from_array(span.aim(actor_id(actor)?, Aim::joint(span.bank().name(&joint)?), span.end())?))
    }

    /// Returns the value of a named curve that an actor's clips carry.
    #[func]
    fn get_curve(&mut self, actor: i64, curve: String) -> Answer<f32> {
        let span = self.world()?.crowd.span();
        Ok(span.curve(actor_id(actor)?, span.bank().name(&curve)?, span.end())?)
    }

    /// Returns the clips that an actor plays. Each has its `clip`, its `phase` from 0 to 1, its `weight` and its `model`.
    #[func]
    fn get_clips(&mut self, actor: i64) -> Answer<Array<VarDictionary>> {
        let span = self.world()?.crowd.span();
        let describe = |layer: throng::LayerInfo| {
            let clip = span.bank().clip_info(layer.clip)?.name();
            Ok(vdict! { "clip" => clip, "phase" => layer.phase, "weight" => layer.weight, "model" => layer.model })
        };
        span.layers(actor_id(actor)?, span.end())?.map(describe).collect()
    }

    /// Returns the mesh of each of an actor's models, in the order of their numbers. A hidden one has an empty name.
    #[func]
    fn get_meshes(&mut self, actor: i64) -> Answer<PackedStringArray> {
        let span = self.world()?.crowd.span();
        let name = |model: throng::ModelInfo| match model.mesh.filter(|_| model.is_shown) {
            Some(mesh) => Ok(GString::from(span.bank().mesh_info(mesh)?.name())),
            None => Ok(GString::new()),
        };
        span.models(actor_id(actor)?, span.end())?.map(name).collect()
    }
}
