//! Arrows that move the picked prop along its point's axes, and rings that turn it about them.

use super::{BLUE, GREEN, RED};
use crate::camera::Camera;
use crate::parts::{Part, turned};
use crate::{Outcome, Viewer};
use eframe::egui::{Align2, Color32, FontId, Painter, Pos2, Response, Ui, Vec2};
use glam::{Quat, Vec3};
use throng_formats::source::zero_ad::Offset;

/// An arrow's length and a ring's radius, as shares of the camera's distance.
const SIZES: [f32; 2] = [0.075, 0.042];
/// In points: how near the pointer must be to a handle to grip it.
const REACH: f32 = 7.0;
const RING_STEP_DEGREES: f32 = 5.0;

/// A place on an arrow or a ring.
#[derive(Clone, Copy)]
struct Handle {
    axis: usize,
    turns: bool,
    at: Pos2,
    /// How far it goes on the screen as the prop moves by one unit, or turns by one degree.
    way: Vec2,
}

/// A handle that is being dragged.
pub struct PropGrip {
    handle: Handle,
    /// Where the pointer and the prop were when it was gripped.
    pointer: Pos2,
    offset: Offset,
}

impl PropGrip {
    fn offset_at(&self, pointer: Pos2) -> Offset {
        let (Handle { axis, turns, way, .. }, mut offset) = (self.handle, self.offset);
        let amount = (pointer - self.pointer).dot(way) / way.length_sq();
        if turns && amount.round() != 0.0 {
            offset = turned(&offset, axis, amount.round());
        } else if !turns && amount != 0.0 {
            // It keeps the decimal places that a point on the screen can tell apart.
            let scale = 10f64.powi(way.length().log10().ceil() as i32);
            let moved = (f64::from(offset.translation[axis] + amount) * scale).round() / scale;
            offset.translation[axis] = (moved as f32 + 0.0).clamp(-Offset::MAX_LENGTH, Offset::MAX_LENGTH);
        }
        offset
    }
}

/// The places along each arrow and each ring. `project` goes from the prop's position, in its point's axes, to the screen.
fn lines(project: impl Fn(Vec3) -> Option<Pos2>, [length, radius]: [f32; 2]) -> Vec<Vec<Handle>> {
    let mut lines = Vec::new();
    for (axis, direction) in Vec3::AXES.into_iter().enumerate() {
        let spoke = Vec3::AXES[(axis + 1) % 3] * radius;
        let on_ring = |degrees: f32| project(Quat::from_axis_angle(direction, degrees.to_radians()) * spoke);
        let ring = (0..=(360.0 / RING_STEP_DEGREES) as usize).filter_map(|step| {
            let degrees = step as f32 * RING_STEP_DEGREES;
            Some(Handle {
                axis,
                turns: true,
                at: on_ring(degrees)?,
                way: on_ring(degrees + 0.5)? - on_ring(degrees - 0.5)?,
            })
        });
        let mut ring = Vec::from_iter(ring);
        // At the ends of a ring that is seen edge on, the least drag would spin the prop.
        let fastest = ring.iter().map(|handle| handle.way.length()).fold(0.0, f32::max);
        ring.iter_mut().for_each(|handle| handle.way = handle.way.normalized() * fastest);
        let arrow = (4..=20).filter_map(|step| {
            let way = (project(direction * length)? - project(Vec3::ZERO)?) / length;
            Some(Handle { axis, turns: false, at: project(direction * length * step as f32 / 20.0)?, way })
        });
        // An arrow that points at the camera cannot be dragged along.
        lines.extend([ring, arrow.filter(|handle| handle.way.length() * length > 2.0 * REACH).collect()]);
    }
    lines.iter_mut().for_each(|line| line.retain(|handle| handle.way.is_finite() && handle.way != Vec2::ZERO));
    lines
}

fn draw(painter: &Painter, line: &[Handle], active: Option<Handle>) {
    let Some(&Handle { axis, turns, at, .. }) = line.last() else { return };
    let is_active = active.is_some_and(|active| (active.axis, active.turns) == (axis, turns));
    let colour = if is_active { Color32::WHITE } else { [RED, GREEN, BLUE][axis] };
    let points = Vec::from_iter(line.iter().map(|handle| handle.at));
    painter.line(points.clone(), (4.0, Color32::from_black_alpha(110)));
    painter.line(points, (2.0, colour));
    if !turns {
        painter.circle_filled(at, REACH, colour);
        painter.text(at, Align2::CENTER_CENTER, ["X", "Y", "Z"][axis], FontId::proportional(11.0), Color32::BLACK);
    }
}

impl Viewer {
    /// `response` is the scene's.
    pub(super) fn gizmo(&mut self, ui: &Ui, painter: &Painter, response: &Response) -> Outcome {
        let grip = self.prop_grip.take().filter(|_| ui.input(|input| input.pointer.primary_down()));
        let Some(stage) = self.stage.as_ref().filter(|_| self.picked.is_some()) else { return Ok(()) };
        let is_picked = |(_, part): &(u16, Part)| Some(&part.key) == self.picked.as_ref();
        let Some((model, part)) = (0..).zip(stage.parts()?).find(is_picked) else { return Ok(()) };
        let (Some(offset), Some(point)) = (stage.offset_of(&part), stage.point_of(model, &part)?) else {
            return Ok(());
        };
        let (view, origin) = (response.rect, Vec3::from(offset.translation));
        let to_clip = self.camera.to_clip(view) * point;
        let sizes = SIZES.map(|size| size * self.camera.distance / point.x_axis.length().max(1e-9));
        let lines = lines(|place| Camera::project(&to_clip, view, origin + place), sizes);

        let pointer = ui.input(|input| input.pointer.latest_pos());
        let nearest = response.hover_pos().and_then(|pointer| {
            let near = lines.iter().flatten().filter(|handle| handle.at.distance(pointer) <= REACH);
            // Where an arrow crosses a ring, the arrow is meant: a ring has room elsewhere.
            near.min_by_key(|handle| (handle.turns, (handle.at.distance(pointer) * 100.0) as u32)).copied()
        });
        lines.iter().for_each(|line| draw(painter, line, grip.as_ref().map(|grip| grip.handle).or(nearest)));
        let pressed = nearest.zip(pointer).filter(|_| ui.input(|input| input.pointer.primary_pressed()));
        self.prop_grip = grip.or(pressed.map(|(handle, pointer)| PropGrip { handle, pointer, offset }));
        let moved = self.prop_grip.as_ref().zip(pointer).map(|(grip, pointer)| grip.offset_at(pointer));
        moved.filter(|moved| *moved != offset).map_or(Ok(()), |moved| self.move_prop(&part, moved))
    }
}
