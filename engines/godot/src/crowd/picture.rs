//! What the crowd shows in a frame, and the nodes that stand for its actors.

use super::ThrongCrowd;
use crate::arguments::Builder;
use crate::convert::{actor_id, to_godot, to_throng};
use crate::draw::{Scene, Setting};
use crate::places::Place;
use crate::refusal::Answer;
use godot::classes::{Camera3D, Engine};
use godot::prelude::*;
use throng::ultraviolet::Mat4;
use throng::{Camera, Tier, Transform};

impl ThrongCrowd {
    /// Has a node place an actor and get its signals, or with `None`, no longer.
    pub fn set_node(&mut self, actor: i64, node: Option<InstanceId>) {
        let Ok(actor) = actor_id(actor) else { return };
        match node {
            Some(node) => self.nodes.insert(actor, node),
            None => self.nodes.remove(&actor),
        };
    }

    /// Gives each actor that has a node the transform that `read` finds for it.
    pub(super) fn follow_nodes(
        &mut self,
        read: impl Fn(&mut Node3D) -> Transform3D,
        put: impl Fn(&mut Place, Transform),
    ) {
        if self.nodes.is_empty() || !self.base().is_inside_tree() {
            return;
        }
        let Some(to_crowd) = to_throng(self.base().get_global_transform()).inverse() else { return };
        for (&actor, &node) in &self.nodes {
            if let Ok(mut node) = Gd::<Node3D>::try_from_instance_id(node)
                && let Some(place) = self.world.as_mut().and_then(|world| world.places.get_mut(actor))
            {
                put(place, to_crowd * to_throng(read(&mut node)));
                place.is_visible = node.is_visible_in_tree();
            }
        }
    }

    /// Where a socket is in this frame's picture, in the world. None if the actor is not in that picture.
    pub fn drawn_socket(&self, actor: i64, socket: &str) -> Answer<Option<Transform3D>> {
        let (Ok(actor), Some(world)) = (actor_id(actor), &self.world) else { return Ok(None) };
        let span = world.crowd.span();
        let (time, _) = self.draw_time(span);
        if !self.base().is_inside_tree() || span.time_scale(actor, time).is_err() {
            return Ok(None);
        }
        let node = self.nodes.get(&span.carrier(actor, time)?);
        Ok(Some(match node.and_then(|&node| Gd::<Node3D>::try_from_instance_id(node).ok()) {
            Some(mut node) => {
                let own = span.socket(actor, span.bank().name(socket)?, time)?;
                node.get_global_transform_interpolated() * to_godot(own)
            }
            None => self.base().get_global_transform() * world.socket(actor, socket, time)?,
        }))
    }

    /// None if it is to be culled and there is no camera. The editor has many, and so may a split screen whose own viewport has
    /// none; those get everything in full.
    fn view(&self) -> Option<Camera> {
        let own = self.get_camera().filter(|camera| camera.is_inside_tree());
        let camera: Option<Gd<Camera3D>> = own.or_else(|| self.base().get_viewport()?.get_camera_3d());
        if Engine::singleton().is_editor_hint() || camera.is_none() && !self.culling {
            return Some(Camera::new(Mat4::identity(), 1e6).without_culling().at_level(0));
        }
        let camera = camera?;
        let height = camera.get_viewport()?.get("size").try_to::<Vector2i>().ok()?.y.max(1);
        let to_camera =
            to_throng(camera.get_camera_transform()).inverse()? * to_throng(self.base().get_global_transform());
        let projection = Mat4::from(camera.get_camera_projection().cols.map(|column| column.to_array()));
        let view = Camera::new(projection * Mat4::from(to_camera), height as f32);
        Some(
            view.error_within(self.mesh_error)
                .with_margin(self.cull_margin)
                .when(!self.culling, Camera::without_culling),
        )
    }

    fn draw(&mut self) -> Answer {
        let is_shown = self.base().is_inside_tree() && self.base().is_visible_in_tree() && self.art().is_some();
        let seen = is_shown.then(|| self.view().zip(self.base().get_world_3d())).flatten();
        let Some((camera, world_3d)) = seen else {
            self.painter.hide();
            return Ok(());
        };
        self.world()?;
        self.follow_nodes(Node3D::get_global_transform_interpolated, |place, transform| {
            place.drawn_at = Some(transform)
        });
        let Some(world) = &self.world else { return Ok(()) };
        let (time, fraction) = self.draw_time(world.crowd.span());
        let rate = self.pose_table_rate.clamp(1, 1000) as u16;
        let setting = Setting {
            scenario: world_3d.get_scenario(),
            transform: self.base().get_global_transform(),
            layers: self.layers,
            casts_shadows: self.cast_shadows,
        };
        self.painter.draw(Scene {
            span: world.crowd.span(),
            places: &world.places,
            time,
            fraction,
            camera,
            far_tier: (self.pose_table_below > 0.0)
                .then(|| Tier::FULL.snapped(rate).below_pixels(self.pose_table_below)),
            material: self.material.as_ref(),
            team_tint: self.team_tint,
            setting,
        })
    }
}

#[godot_api(secondary)]
impl ThrongCrowd {
    /// Culls and poses the actors, and hands them to the renderer. The crowd calls this by itself just before each
    /// picture, so a game needs it only to measure that work.
    #[func]
    fn draw_now(&mut self) {
        let drawn = self.draw().inspect_err(|_| self.painter.hide());
        self.draw_refusal.note(drawn);
    }

    /// Returns what the last picture had: its `actors`, `models`, `draw_calls` and `triangles`, and the
    /// `pose_table_bytes`. Shadows are not counted.
    #[func]
    fn get_draw_stats(&self) -> VarDictionary {
        self.painter.stats()
    }
}
