//! The timeline's rows of clips. They run by the ruler's time, so a marker stands under the event that it makes.

use super::timeline::{MARGIN, ROW, Ruler, mark, row};
use super::{Taken, short};
use crate::stage::{Stage, seconds};
use crate::tracks::{Animation, Pass, Track};
use crate::{Outcome, Viewer};
use eframe::egui::{self, Align2, Color32, FontId, Painter, Rangef, Rect, Sense, Stroke, Ui, pos2};
use throng::{ClipInfo, Time};

/// In points: the least room between two frames' ticks, and between two frames' numbers.
const FRAME_GAPS: [f32; 2] = [4.0, 34.0];
/// In points: the strip at the foot of a row that has the frames.
const FRAME_STRIP: f32 = 12.0;

/// A marker that is being dragged. The rows stay as they were until it is let go, since moving an attack's `event` shifts
/// the clip under a hit that stays put.
pub struct MarkerGrip {
    tracks: Vec<Track>,
    ruler: Ruler,
    animation: Animation,
    marker: usize,
    /// Where the pointer was when it was gripped.
    x: f32,
    /// When the gripped cycle passed it.
    seconds: f64,
    phase_per_point: f64,
    phase: f64,
}

/// The frame at a phase of a clip, counted from 0.
pub fn frame(clip: &ClipInfo, phase: f64, frame_rate: u32) -> f64 {
    phase * clip.duration().as_secs_f64() * f64::from(frame_rate)
}

fn draw_pass(painter: &Painter, ruler: &Ruler, rows: Rangef, pass: &Pass, frames: f64) {
    let span = Rangef::new(ruler.x(pass.seconds.start) + 1.0, ruler.x(pass.seconds.end));
    painter.rect_filled(Rect::from_x_y_ranges(span, rows), 3.0, Color32::from_gray(46));
    let frame_width = ruler.points_per_second() / (pass.cycles_per_second(0.5).abs() * frames);
    let steps = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000];
    let every = |gap: f32| steps.into_iter().find(|&step| step as f64 * frame_width >= gap.into());
    let [Some(ticks), Some(numbers)] = FRAME_GAPS.map(every) else { return };
    let (top, colour) = (rows.max - FRAME_STRIP, Color32::from_gray(150));
    for frame in (0..frames.ceil() as usize).filter(|frame| frame % ticks == 0 || frame % numbers == 0) {
        let Some(x) = pass.time_of(frame as f64 / frames).map(|time| ruler.x(time)) else { continue };
        let is_numbered = frame % numbers == 0 && x + 14.0 < span.max;
        painter.vline(
            x,
            if is_numbered { top } else { rows.max - 2.0 }..=rows.max,
            Stroke::new(1.0, Color32::from_gray(96)),
        );
        if is_numbered {
            painter.text(pos2(x + 2.0, top), Align2::LEFT_TOP, frame, FontId::proportional(9.0), colour);
        }
    }
}

/// Gives the marker that has just been gripped, if any.
fn clip_rows(
    ui: &mut Ui,
    stage: &Stage,
    ruler: &Ruler,
    grip: Option<&MarkerGrip>,
    frame_rate: u32,
) -> Outcome<Option<MarkerGrip>> {
    let (tracks, now, mut gripped) = (grip.map_or(&stage.tracks, |grip| &grip.tracks), seconds(stage.time), None);
    let (ruler, bank) = grip.map_or((ruler, stage.bank()), |grip| (&grip.ruler, &grip.animation.bank));
    for (place, track) in tracks.iter().enumerate() {
        let current = track.pass_at(now);
        let clip = bank.clip_info(current.clip)?;
        let phase = grip.filter(|grip| grip.holds(current)).map_or(current.phase_at(now), |grip| grip.phase);
        let (area, painter) = row(ui, short(clip.name()), ROW + FRAME_STRIP, Some(ruler));
        if grip.is_some() || (current.seconds.start..=current.seconds.end).contains(&now) {
            let text = format!("frame {:.1} of {:.0}", frame(&clip, phase, frame_rate), frame(&clip, 1.0, frame_rate));
            let corner = pos2(area.left() - MARGIN, area.bottom() - 2.0);
            painter.text(corner, Align2::LEFT_BOTTOM, text, FontId::proportional(11.0), ui.visuals().weak_text_color());
        }
        for pass in &track.passes {
            draw_pass(&painter, ruler, area.y_range(), pass, frame(&bank.clip_info(pass.clip)?, 1.0, frame_rate));
        }
        let (mut taken, rows) = (Taken::default(), Rangef::new(area.top(), area.bottom() - FRAME_STRIP));
        for (cycle, pass) in track.passes.iter().enumerate() {
            for (index, marker) in pass.markers.iter().enumerate() {
                let held = grip.filter(|grip| grip.holds(pass) && grip.marker == index);
                let phase = held.map_or(marker.phase, |grip| grip.phase);
                let Some(time) = pass.time_of(phase) else { continue };
                let room = mark(&painter, &mut taken, ruler.x(time), rows, marker.kind, &marker.name);
                let Some(animation) = &pass.animation else { continue };
                let handle = ui.interact(room, ui.id().with((place, cycle, index)), Sense::drag());
                let handle = handle.on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
                let handle = handle.on_hover_text(format!("{} at {phase}", marker.name));
                if let Some(pointer) = handle.interact_pointer_pos().filter(|_| handle.drag_started()) {
                    gripped = Some(MarkerGrip {
                        tracks: tracks.clone(),
                        ruler: ruler.clone(),
                        animation: animation.clone(),
                        marker: index,
                        x: pointer.x,
                        seconds: time,
                        phase_per_point: pass.cycles_per_second(phase) / ruler.points_per_second(),
                        phase,
                    });
                }
            }
        }
        if grip.is_none() {
            painter.vline(ruler.x(now), area.y_range(), Stroke::new(1.0, Color32::WHITE));
        }
    }
    Ok(gripped)
}

impl MarkerGrip {
    fn holds(&self, pass: &Pass) -> bool {
        pass.animation.as_ref().is_some_and(|animation| animation.id == self.animation.id)
    }
}

impl Viewer {
    pub(super) fn clip_rows(&mut self, ui: &mut Ui, ruler: &Ruler) -> Outcome {
        let Some(stage) = &self.stage else { return Ok(()) };
        // The panel keeps its height as clips come and go, or the scene would jump.
        let height = 2.5 * (ROW + FRAME_STRIP + ui.spacing().item_spacing.y);
        let rows = egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(height).max_height(height);
        let gripped =
            rows.show(ui, |ui| clip_rows(ui, stage, ruler, self.marker_grip.as_ref(), self.frame_rate)).inner?;
        // Another cycle may play another clip, so the pose to show is that of the gripped one.
        if let (Some(grip), Some(stage)) = (&gripped, &mut self.stage) {
            stage.scrub(Time::from_micros((grip.seconds * 1e6).round() as u64));
            self.playing = false;
        }
        let grip = self.marker_grip.take().or(gripped).filter(|_| ui.input(|input| input.pointer.any_down()));
        let (Some(mut grip), Some(pointer)) = (grip, ui.input(|input| input.pointer.latest_pos())) else {
            return Ok(());
        };
        let first = grip.animation.markers[grip.marker].phase;
        let phase = (first + f64::from(pointer.x - grip.x) * grip.phase_per_point).clamp(0.0, 1.0);
        if (phase - grip.phase).abs() >= 0.005 {
            let phase = (phase * 100.0).round() / 100.0;
            self.move_marker(&grip.animation, grip.marker, grip.phase, phase)?;
            grip.phase = phase;
        }
        self.marker_grip = Some(grip);
        Ok(())
    }
}
