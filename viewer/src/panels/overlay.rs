//! Lines and names over the actor: its skeleton, prop points and bounds.

use super::{AMBER, BLUE, GREEN, RED, Taken};
use crate::camera::{Camera, matrix};
use crate::parts::split_point;
use crate::stage::{Stage, upright};
use crate::{Outcome, Overlays};
use eframe::egui::{Align2, Color32, FontId, Painter, Pos2, vec2};
use glam::Vec3;

/// In points: how near the pointer must be to a prop point to name it.
const REACH: f32 = 8.0;

pub fn draw(painter: &Painter, stage: &Stage, camera: &Camera, overlays: Overlays, pointer: Option<Pos2>) -> Outcome {
    let (view, bank, span) = (painter.clip_rect(), stage.bank(), stage.run.crowd.span());
    let (to_clip, upright, actor) = (camera.to_clip(view), matrix(&upright(bank)), stage.run.actor);
    let project = |point: Vec3| Camera::project(&to_clip, view, point);
    let line = |from: Vec3, to: Vec3, colour: Color32| {
        project(from).zip(project(to)).map(|ends| painter.line_segment(ends.into(), (1.5, colour)));
    };
    for draw in stage.frame.draws().iter().filter(|_| overlays.skeleton || !stage.has_geometry()) {
        let joints = stage.joints(draw);
        for &(place, parent) in &joints {
            line(place, parent.map_or(place, |parent| joints[parent].0), AMBER);
            project(place).map(|place| painter.circle_filled(place, 2.0, Color32::WHITE));
        }
    }
    let (models, mut points) = (Vec::from_iter(span.models(actor, stage.time)?), Vec::new());
    for (place, model) in (0..).zip(&models).filter(|(_, model)| overlays.points && model.is_shown) {
        let Some(mesh) = model.mesh.map(|mesh| bank.mesh_info(mesh)).transpose()? else { continue };
        // Every joint and every origin can take a prop, so of those only the ones that have one are shown.
        let joints = Vec::from_iter(mesh.rig().iter().flat_map(|rig| rig.skeleton().joints()).map(|joint| joint.name));
        for text in mesh.points() {
            let name = bank.name(text)?;
            let is_taken = models.iter().any(|prop| prop.parent == Some(place) && prop.point == Some(name));
            if text != "root" && !text.starts_with('#') && (is_taken || !joints.contains(&text)) {
                let point =
                    stage.shift_of(place) * upright * matrix(&span.model_socket(actor, place, name, stage.time)?);
                points.extend(project(point.w_axis.truncate()).map(|at| (at, point, split_point(text).0, is_taken)));
            }
        }
    }
    // A soldier has dozens, so only those in use and those under the pointer get their axes and names.
    let is_near = |at: Pos2| pointer.is_some_and(|pointer| pointer.distance(at) < REACH);
    points.sort_by_key(|&(at, _, text, is_taken)| (!is_near(at), text, !is_taken));
    points.dedup_by_key(|&mut (at, _, text, _)| (text, at.round()));
    points.iter().for_each(|&(at, ..)| _ = painter.circle(at, 2.5, GREEN, (1.0, Color32::BLACK)));
    let mut taken = Taken::default();
    for (at, point, text, _) in points.into_iter().filter(|&(at, .., is_taken)| is_taken || is_near(at)) {
        let origin = point.w_axis.truncate();
        for (axis, colour) in [(point.x_axis, RED), (point.y_axis, GREEN), (point.z_axis, BLUE)] {
            line(origin, origin + axis.truncate().normalize_or_zero() * camera.distance * 0.015, colour);
        }
        let name = painter.layout_no_wrap(text.into(), FontId::proportional(11.0), Color32::WHITE);
        let sides = [(1.0, Align2::LEFT_CENTER), (-1.0, Align2::RIGHT_CENTER)];
        let mut rooms = [0.0, 16.0, -16.0, 32.0, -32.0].into_iter().flat_map(|down| {
            sides.map(|(side, anchor)| anchor.anchor_size(at + vec2(40.0 * side, down), name.size()).expand(1.0))
        });
        if let Some(room) = rooms.find(|&room| taken.take(room)) {
            painter.line_segment([at, room.clamp(at)], (1.0, Color32::from_white_alpha(110)));
            painter.rect_filled(room, 2.0, Color32::from_black_alpha(170));
            painter.galley(room.shrink(1.0).min, name, Color32::WHITE);
        }
    }
    if overlays.bounds {
        let corners = stage.bounds()?;
        for (from, bit) in
            (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, bit))).filter(|(from, bit)| from & bit == 0)
        {
            line(corners[from], corners[from | bit], BLUE);
        }
    }
    Ok(())
}
