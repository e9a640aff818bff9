//! How far an attack reaches: the weapon's trail, and a target at the range that the user sets.

use super::{AMBER, RED};
use crate::camera::Camera;
use crate::stage::Stage;
use crate::trail::Trail;
use eframe::egui::{self, Align2, Color32, FontId, Painter, Pos2, vec2};
use glam::{Quat, Vec3};
use std::time::Duration;
use throng::{EventKind, Time, ms};

/// How long the weapon's sweep stays bright, and the target after a hit.
const AFTERGLOW: Duration = ms(200);

pub fn hits(stage: &Stage) -> impl Iterator<Item = Time> {
    stage.events_of_page().iter().filter(|event| event.kind == EventKind::Event).map(|event| event.time)
}

fn projector(painter: &Painter, camera: &Camera) -> impl Fn(Vec3) -> Option<Pos2> {
    let (view, to_clip) = (painter.clip_rect(), camera.to_clip(painter.clip_rect()));
    move |point| Camera::project(&to_clip, view, point)
}

/// The tip's whole way on the page, a dot where it is at each hit, and the sweep of the last moments.
pub fn draw_trail(painter: &Painter, stage: &Stage, camera: &Camera, trail: &Trail) {
    let (project, mut sweep) = (projector(painter, camera), egui::Mesh::default());
    for pair in trail.places.windows(2) {
        let [(_, [hilt, tip]), (time, [next_hilt, next_tip])] = [pair[0], pair[1]];
        let corners = [hilt.lerp(tip, 0.4), tip, next_tip, next_hilt.lerp(next_tip, 0.4)].map(&project);
        let [Some(a), Some(b), Some(c), Some(d)] = corners else { continue };
        painter.line_segment([b, c], (1.0, AMBER.gamma_multiply(0.45)));
        if time <= stage.time && stage.time - time < AFTERGLOW {
            let colour = AMBER.gamma_multiply(0.6 * (1.0 - (stage.time - time).div_duration_f32(AFTERGLOW)));
            let first = sweep.vertices.len() as u32;
            for (corner, colour) in [(a, Color32::TRANSPARENT), (b, colour), (c, colour), (d, Color32::TRANSPARENT)] {
                sweep.colored_vertex(corner, colour);
            }
            sweep.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        }
    }
    painter.add(sweep);
    for place in hits(stage).filter_map(|time| project(trail.tip_at(time)?)) {
        painter.circle(place, 4.0, RED, (1.0, Color32::BLACK));
    }
}

/// The foot of the target's post, and its top. The actor faces +Z, and `height` is its own.
pub fn target_ends(range: f32, height: f32) -> [Vec3; 2] {
    [Vec3::Z * range, Vec3::new(0.0, height, range)]
}

/// A post with rings on it that face the actor, and the circle of the range on the ground.
pub fn draw_target(painter: &Painter, stage: &Stage, camera: &Camera, range: f32, height: f32) {
    let (project, [foot, top]) = (projector(painter, camera), target_ends(range, height));
    let is_hit = hits(stage).any(|hit| hit <= stage.time && stage.time - hit < AFTERGLOW);
    let colour = if is_hit { RED } else { Color32::WHITE };
    let line = |points: &[Vec3], width: f32, colour: Color32| {
        let ends = points.windows(2).filter_map(|pair| project(pair[0]).zip(project(pair[1])));
        ends.for_each(|ends| _ = painter.line_segment(ends.into(), (width, colour)));
    };
    let circle = |centre: Vec3, axis: Vec3, radius: f32| {
        let turns = (0..=72).map(|step| Quat::from_axis_angle(axis, (5.0 * step as f32).to_radians()));
        Vec::from_iter(turns.map(|turn| centre + turn * Vec3::X * radius))
    };
    line(&circle(Vec3::ZERO, Vec3::Y, range), 1.0, Color32::from_white_alpha(50));
    line(&[foot, foot.lerp(top, 0.35)], 2.0, colour);
    for radius in [0.04, 0.12, 0.2] {
        line(&circle(foot.lerp(top, 0.55), Vec3::Z, radius * height), 2.0, colour);
    }
    if let Some(foot) = project(foot) {
        painter.text(
            foot + vec2(0.0, 4.0),
            Align2::CENTER_TOP,
            format!("range {range}"),
            FontId::proportional(11.0),
            colour,
        );
    }
}
