//! The crowd node. This file has its properties, signals and life; the others add its methods, a topic each.

mod bodies;
mod clips;
mod controllers;
mod events;
mod picture;
mod placing;
mod queries;
mod saving;
mod spawning;
mod turn;
mod units;
mod world;

use crate::bank::ThrongBank;
use crate::convert::unless_freed;
use crate::draw::Painter;
use crate::refusal::LastRefusal;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Camera3D, Engine, INode3D, RenderingServer, ShaderMaterial};
use godot::prelude::*;
use std::collections::HashMap;
use throng::ActorId;

/// Animates and draws thousands of actors of one bank.
///
/// `spawn` gives an actor's id. A call whose first argument is `actors` takes one id, or a `PackedInt64Array` or an
/// `Array` of them. Where a value may differ from actor to actor, it takes one for all, or an array with one for each.
/// Times are in seconds, and places are in this node's space.
///
/// The crowd plays a turn at the end of each physics step. Commands show after the next turn, which also emits the
/// signals. A wrong id, name or length prints an error, and the call still acts on the other actors of its array.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct ThrongCrowd {
    /// The art. With another bank, actors keep their ids, states and hit times, and those whose art it lacks are despawned.
    #[export]
    #[var(pub)]
    bank: Option<Gd<ThrongBank>>,

    /// How many physics steps make one turn. With 0, the crowd plays a turn only when you call `advance`.
    #[export_group(name = "Turns")]
    #[export(range = (0.0, 60.0, or_greater))]
    #[init(val = 1)]
    steps_per_turn: i32,
    /// If `true`, actors move smoothly through the last turn until the next. If `false`, they are drawn at its end.
    #[export]
    #[init(val = true)]
    interpolate: bool,

    /// Replaces the bank's materials. Its shader must include `res://addons/throng/throng.gdshaderinc`.
    #[export_group(name = "Drawing")]
    #[export]
    material: Option<Gd<ShaderMaterial>>,
    /// How much the team's color tints the whole actor, for art that marks no place for it.
    #[export(range = (0.0, 1.0, 0.01))]
    team_tint: f32,
    /// Whether the actors cast shadows.
    #[export]
    #[init(val = true)]
    cast_shadows: bool,
    /// The render layers that the actors are on.
    #[export(flags_3d_render)]
    #[init(val = 1)]
    layers: u32,

    /// The camera by which actors are culled and given their detail. Without one, it is the viewport's.
    #[export_group(name = "Detail")]
    #[export]
    #[var(get)]
    camera: Option<Gd<Camera3D>>,
    /// If `false`, actors out of the camera's view are drawn too. Turn it off if several cameras show the crowd.
    #[export]
    #[init(val = true)]
    culling: bool,
    /// Actors this far out of view are still drawn, so that their shadows fall into the picture.
    #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = 8.0)]
    cull_margin: f32,
    /// A mesh is drawn at its coarsest level whose error covers at most this many pixels.
    #[export(range = (0.0, 16.0, 0.1, or_greater, suffix = "px"))]
    #[init(val = 1.0)]
    mesh_error: f32,
    /// Actors that are smaller than this on the screen share their poses, from a table. With 0, none do.
    #[export(range = (0.0, 1000.0, 1.0, or_greater, suffix = "px"))]
    #[init(val = 120.0)]
    pose_table_below: f32,
    /// How many poses that table has for each second of a clip.
    #[export(range = (1.0, 240.0, 1.0, suffix = "Hz"))]
    #[init(val = 60)]
    pose_table_rate: i32,

    /// None until a bank has been used.
    world: Option<world::World>,
    /// What `after` has said about the next command, in seconds.
    delay: Option<f64>,
    clock: turn::Clock,
    report: events::Report,
    /// The `ThrongActor` of each actor that has one.
    nodes: HashMap<ActorId, InstanceId>,
    painter: Painter,
    draw_refusal: LastRefusal,
    base: Base<Node3D>,
}

#[godot_api]
impl ThrongCrowd {
    #[func]
    fn get_camera(&self) -> Option<Gd<Camera3D>> {
        unless_freed(&self.camera)
    }

    /// An attack's blow lands or its missile leaves, or a clip passes its event marker. `name` is the missile, or empty.
    #[signal]
    fn hit(actor: i64, name: StringName, time: f64);

    /// Ammunition appears in an actor's hand. `name` is empty.
    #[signal]
    fn loaded(actor: i64, name: StringName, time: f64);

    /// A sound marker is passed. `name` is what the unit's file gives that state under `sounds`.
    #[signal]
    fn sound(actor: i64, name: StringName, time: f64);

    /// A named marker is passed.
    #[signal]
    fn note(actor: i64, name: StringName, time: f64);

    /// Something that plays once has ended. `name` is the unit's state, or the clip.
    #[signal]
    fn ended(actor: i64, name: StringName, time: f64);

    /// An actor's graph has entered the state `name`.
    #[signal]
    fn state_entered(actor: i64, name: StringName, time: f64);

    /// A turn has been played, and its other signals have been emitted. `get_event_actors` now lists its events.
    #[signal]
    fn turn_ended();

    /// For `get_event_actors`: events of every kind.
    #[constant]
    const EVENT_ANY: i32 = -1;
    /// The events of the signal `hit`.
    #[constant]
    const EVENT_HIT: i32 = 0;
    /// The events of the signal `loaded`.
    #[constant]
    const EVENT_LOAD: i32 = 1;
    /// The events of the signal `sound`.
    #[constant]
    const EVENT_SOUND: i32 = 2;
    /// The events of the signal `note`.
    #[constant]
    const EVENT_NOTE: i32 = 3;
    /// The events of the signal `ended`.
    #[constant]
    const EVENT_END: i32 = 4;
    /// The events of the signal `state_entered`.
    #[constant]
    const EVENT_STATE: i32 = 5;
}

// A script on this node would replace `_physics_process` and the like, so all is done in notifications.
#[godot_api]
impl INode3D for ThrongCrowd {
    fn on_notification(&mut self, what: Node3DNotification) {
        // Drawing waits until every script has had its frame, since any of them may move the camera. A headless server
        // never gets that signal.
        let draw = |this: &Self| this.base().callable("draw_now");
        match what {
            Node3DNotification::ENTER_TREE => {
                self.base_mut().set_physics_process_internal(!Engine::singleton().is_editor_hint());
                RenderingServer::singleton().connect("frame_pre_draw", &draw(self));
            }
            Node3DNotification::EXIT_TREE => {
                RenderingServer::singleton().disconnect("frame_pre_draw", &draw(self));
                self.painter = Painter::default();
            }
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => self.step(),
            _ => {}
        }
    }
}
