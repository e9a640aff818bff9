//! Time: the transport, the ruler with its events, and the log.

use super::{AMBER, BLUE, GREEN, RED, Taken, fitted, heading, short};
use crate::stage::{Stage, seconds};
use crate::{Outcome, Viewer};
use eframe::egui::{
    self, Align2, Color32, FontId, Painter, Rangef, Rect, Sense, Stroke, Ui, lerp, pos2, remap_clamp, vec2,
};
use std::ops::Range;
use throng::{Event, EventKind, Time};

const FRAME_MICROS: i64 = 1_000_000 / 60;
/// From the start of a row's name to the start of its time.
pub const MARGIN: f32 = 188.0;
/// The room at each end of a row's time, for the ruler's numbers.
const PADDING: f32 = 18.0;
pub const ROW: f32 = 34.0;
const LOG_LINES: usize = 12;

/// Where the page's times are on the screen.
#[derive(Clone)]
pub struct Ruler {
    points: Rangef,
    seconds: Range<f64>,
}

impl Ruler {
    pub fn points_per_second(&self) -> f64 {
        f64::from(self.points.span()) / (self.seconds.end - self.seconds.start)
    }

    pub fn x(&self, seconds: f64) -> f32 {
        self.points.min + ((seconds - self.seconds.start) * self.points_per_second()) as f32
    }
}

pub fn colour(kind: EventKind) -> Color32 {
    match kind {
        EventKind::Event => RED,
        EventKind::Load => GREEN,
        EventKind::Sound => BLUE,
        _ => AMBER,
    }
}

fn label(stage: &Stage, event: &Event) -> &'static str {
    if event.kind == EventKind::Event && stage.act.timing(stage.bank()).is_some() { "hit" } else { event.kind.as_str() }
}

/// Makes room for a row, and gives the part of it beside its name. That is as wide as `ruler`, if there is one yet.
pub fn row(ui: &mut Ui, name: &str, height: f32, ruler: Option<&Ruler>) -> (Rect, Painter) {
    let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    let (name, font) = (fitted(ui, name, MARGIN - PADDING), egui::TextStyle::Body.resolve(ui.style()));
    ui.painter().text(whole.left_center(), Align2::LEFT_CENTER, name, font, ui.visuals().text_color());
    let points = ruler.map_or(Rangef::new(whole.left() + MARGIN, whole.right() - PADDING), |ruler| ruler.points);
    let track = Rect::from_x_y_ranges(points, whole.y_range());
    ui.painter().rect_filled(track, 2.0, ui.visuals().extreme_bg_color);
    (track, ui.painter_at(whole))
}

/// Draws a mark, with its name if there is room, and gives the room that they take. A sound or an end often lies on
/// another mark, so it goes below.
pub fn mark(painter: &Painter, taken: &mut Taken, x: f32, rows: Rangef, kind: EventKind, name: &str) -> Rect {
    let rows = if matches!(kind, EventKind::Sound | EventKind::End) {
        Rangef::new(rows.center(), rows.max)
    } else {
        Rangef::new(rows.min, rows.center())
    };
    painter.vline(x, rows, Stroke::new(3.0, colour(kind)));
    let name = painter.layout_no_wrap(name.into(), FontId::proportional(11.0), colour(kind));
    let (room, line) = (Align2::LEFT_CENTER.anchor_size(pos2(x + 4.0, rows.center()), name.size()), x - 5.0..=x + 5.0);
    // Of two marks at one time, the second has its name after the first's, and is gripped by that name alone.
    let behind = taken.0.iter().rfind(|other| other.left_center().distance(room.left_center()) < 2.0);
    let start = behind.map_or(*line.start(), |other| other.right() + 4.0);
    let room = room.translate(vec2((start - room.left()).max(0.0), 0.0));
    if !taken.take(room) {
        return Rect::from_x_y_ranges(line, rows);
    }
    painter.galley(room.min, name, colour(kind));
    Rect::from_x_y_ranges(start..=room.right(), rows)
}

/// The page of time, which scrubs. Also tells whether it is being scrubbed.
fn ruler(ui: &mut Ui, stage: &mut Stage) -> (Ruler, bool) {
    let ((track, painter), page) = (row(ui, "Events", ROW + 18.0, None), stage.page());
    let (start, end) = (seconds(page.start), seconds(page.end));
    let ruler = Ruler { points: track.x_range(), seconds: start..end };
    let x = |seconds: f64| ruler.x(seconds);
    let gap = [0.1, 0.25, 0.5, 1.0, 2.0, 5.0].into_iter().find(|gap| x(start + gap) - x(start) > 50.0).unwrap_or(10.0);
    for tick in ((start / gap).ceil() as u64..).map(|count| count as f64 * gap).take_while(|&tick| tick < end) {
        painter.vline(x(tick), track.top() + 14.0..=track.bottom(), Stroke::new(1.0, Color32::from_gray(48)));
        let text = format!("{} s", (tick * 100.0).round() / 100.0);
        painter.text(
            pos2(x(tick), track.top() + 1.0),
            Align2::CENTER_TOP,
            text,
            FontId::proportional(10.0),
            ui.visuals().text_color(),
        );
    }
    let (mut taken, rows) = (Taken::default(), Rangef::new(track.top() + 18.0, track.bottom()));
    for event in stage.events_of_page().iter().take(500) {
        let name = event.name.filter(|_| event.kind != EventKind::Sound).and_then(|name| stage.bank().text(name).ok());
        let name = name.filter(|_| event.kind != EventKind::End).unwrap_or(label(stage, event));
        mark(&painter, &mut taken, x(seconds(event.time)), rows, event.kind, name);
    }
    let pointer = ui
        .interact(track.expand2(vec2(12.0, 0.0)), ui.id().with("ruler"), Sense::click_and_drag())
        .interact_pointer_pos();
    if let Some(pointer) = pointer {
        let millis = lerp(start..=end, f64::from(remap_clamp(pointer.x, track.x_range(), 0.0..=1.0))) * 1e3;
        // On a long page a pixel is several milliseconds, and round times would be out of reach.
        let grain = if end - start < 2.0 { 1 } else { 10 };
        stage.scrub(Time::from_millis((millis / grain as f64).round() as u64 * grain));
    }
    let head = pos2(x(seconds(stage.time)), track.top() + 14.0);
    painter.vline(head.x, head.y..=track.bottom(), Stroke::new(1.0, Color32::WHITE));
    let arrow = [vec2(-4.0, -1.0), vec2(4.0, -1.0), vec2(0.0, 5.0)].map(|corner| head + corner);
    painter.add(egui::Shape::convex_polygon(arrow.into(), Color32::WHITE, Stroke::NONE));
    (ruler, pointer.is_some())
}

impl Viewer {
    /// Pauses, and goes so many sixtieths of a second on or back.
    pub(super) fn step(&mut self, frames: i64) {
        self.playing = false;
        if let Some(time) = self.time() {
            *time = Time::from_micros(time.as_micros().saturating_add_signed(frames * FRAME_MICROS));
        }
    }

    pub(super) fn timeline(&mut self, ui: &mut Ui) -> Outcome {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            let toggle = egui::Button::new(if self.playing { "Pause" } else { "Play" }).min_size(vec2(48.0, 0.0));
            self.playing ^= ui.add(toggle).clicked();
            if ui.button("Restart").clicked() {
                self.time().into_iter().for_each(|time| *time = Time::ZERO);
            }
            for (name, frames) in [("Back", -1), ("Step", 1)] {
                if ui.button(name).clicked() {
                    self.step(frames);
                }
            }
            for rate in [0.1, 0.25, 0.5, 1.0, 2.0] {
                ui.selectable_value(&mut self.rate, rate, format!("{rate}×"));
            }
            ui.monospace(format!("Time {:.3} s", self.time().map_or(0.0, |time| seconds(*time))));
            ui.add(egui::DragValue::new(&mut self.frame_rate).range(1..=240).speed(0.2).suffix(" fps"))
                .on_hover_text("The rate at which the art was made, by which a clip's frames are numbered");
        });
        let Some(stage) = self.stage.as_mut().filter(|_| self.field.is_none()) else { return Ok(()) };
        // The details may have moved the time or changed the act since the frame began.
        stage.pose()?;
        let (ruler, is_scrubbed) = ruler(ui, stage);
        self.playing &= !is_scrubbed;
        self.followed.take_if(|_| is_scrubbed);
        stage.pose()?;
        self.clip_rows(ui, &ruler)
    }

    pub(super) fn log(&self, ui: &mut Ui) -> Outcome {
        let Some(stage) = &self.stage else { return Ok(()) };
        if let Some(refusal) = &stage.run.refusal {
            ui.colored_label(AMBER, refusal);
        }
        heading(ui, "Log");
        for event in stage.run.events.iter().rev().filter(|event| event.time <= stage.time).take(LOG_LINES) {
            let name = event
                .name
                .map(|name| stage.bank().text(name))
                .or(event.projectile.map(|model| stage.bank().model_name(model)));
            let line =
                format!("{:7.3} {} {}", seconds(event.time), label(stage, event), short(name.unwrap_or(Ok(""))?));
            ui.add(
                egui::Label::new(egui::RichText::new(line.trim_end()).monospace().color(colour(event.kind))).truncate(),
            );
        }
        Ok(())
    }
}
