//! Lines and names over the actor: its skeleton, prop points and bounds.

use super::{AMBER, BLUE, GREEN, RED};
use crate::camera::{Camera, matrix};
use crate::stage::{Stage, upright};
use crate::{Outcome, Overlays};
use eframe::egui::{Align2, Color32, FontId, Painter, vec2};
use glam::{BVec3, Vec3};

pub fn draw(painter: &Painter, stage: &Stage, camera: &Camera, overlays: Overlays) -> Outcome {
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
    let models = Vec::from_iter(span.models(actor, stage.time)?);
    for (place, model) in (0..).zip(&models).filter(|(_, model)| overlays.points && model.is_shown) {
        let Some(mesh) = model.mesh.map(|mesh| bank.mesh_info(mesh)).transpose()? else { continue };
        // Every joint and every origin can take a prop, so of those only the ones that have one are shown.
        let joints = Vec::from_iter(mesh.rig().iter().flat_map(|rig| rig.skeleton().joints()).map(|joint| joint.name));
        for text in mesh.points() {
            let name = bank.name(text)?;
            let is_taken = models.iter().any(|prop| prop.parent == Some(place) && prop.point == Some(name));
            if text != "root" && (is_taken || !joints.contains(&text)) {
                let point = upright * matrix(&span.model_socket(actor, place, name, stage.time)?);
                let origin = point.w_axis.truncate();
                for (axis, colour) in [(point.x_axis, RED), (point.y_axis, GREEN), (point.z_axis, BLUE)] {
                    line(origin, origin + axis.truncate().normalize_or_zero() * camera.distance * 0.015, colour);
                }
                let font = FontId::proportional(11.0);
                project(origin)
                    .map(|at| painter.text(at + vec2(5.0, 3.0), Align2::LEFT_TOP, text, font, Color32::WHITE));
            }
        }
    }
    if overlays.bounds {
        let bounds = span.bounds(actor)?;
        let [low, high] = [bounds.min(), bounds.max()].map(|corner| Vec3::from_array(corner.into()));
        let corner = |bits: u8| {
            upright.transform_point3(Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), high, low))
        };
        for (from, bit) in
            (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, bit))).filter(|(from, bit)| from & bit == 0)
        {
            line(corner(from), corner(from | bit), BLUE);
        }
    }
    Ok(())
}
