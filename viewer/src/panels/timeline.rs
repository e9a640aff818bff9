//! Time: the transport, the ruler with its events, each clip's markers, and the log.

use super::{AMBER, BLUE, GREEN, RED, Taken, fitted, heading, short};
use crate::stage::{Stage, seconds};
use crate::{Outcome, Viewer};
use eframe::egui::{
    self, Align2, Color32, FontId, Painter, Rangef, Rect, Sense, Stroke, Ui, lerp, pos2, remap_clamp, vec2,
};
use std::time::Duration;
use throng::tuning::{AnimationId, Playing};
use throng::{Bank, Event, EventKind, MarkerInfo, Time};

const FRAME_MICROS: i64 = 1_000_000 / 60;
/// The room for a row's name.
const MARGIN: f32 = 170.0;
const ROW: f32 = 34.0;
const LOG_LINES: usize = 12;

/// A marker that is being dragged. Each move starts again from the bank as it was gripped, where the handles hold.
pub struct Grip {
    bank: Bank,
    id: AnimationId,
    animation: String,
    marker: usize,
    kind: EventKind,
    name: String,
    /// Where the pointer is at phases 0 and 1.
    track: Rangef,
    phase: f64,
}

/// Leaves out the models that play just what an earlier one does, such as a cape.
pub fn distinct(all: Vec<Playing>) -> Vec<Playing> {
    let is_alike = |a: &Playing, b: &Playing| (a.clip, a.speed, &a.markers) == (b.clip, b.speed, &b.markers);
    let firsts = all.iter().enumerate().filter(|&(place, own)| !all[..place].iter().any(|other| is_alike(own, other)));
    firsts.map(|(_, playing)| playing.clone()).collect()
}

/// What finds an animation's line in the XML.
pub fn describe(bank: &Bank, playing: &Playing) -> Outcome<String> {
    Ok(format!("name=\"{}\" file=\"{}\"", playing.state, bank.clip_info(playing.clip)?.name()))
}

fn colour(kind: EventKind) -> Color32 {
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

/// Makes room for a row, and gives the part of it beside its name.
fn row(ui: &mut Ui, name: &str, height: f32) -> (Rect, Painter) {
    let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    let (left, track) = whole.split_left_right_at_x(whole.left() + MARGIN);
    let (name, font) = (fitted(ui, name, left.width()), egui::TextStyle::Body.resolve(ui.style()));
    ui.painter().text(left.left_center(), Align2::LEFT_CENTER, name, font, ui.visuals().text_color());
    let track = track.shrink2(vec2(18.0, 0.0));
    ui.painter().rect_filled(track, 2.0, ui.visuals().extreme_bg_color);
    (track, ui.painter_at(whole))
}

/// Draws a mark, with its name if there is room, and gives the room that they take. A sound or an end often lies on
/// another mark, so it goes below.
fn mark(painter: &Painter, taken: &mut Taken, x: f32, rows: Rangef, kind: EventKind, name: &str) -> Rect {
    let rows = if matches!(kind, EventKind::Sound | EventKind::End) {
        Rangef::new(rows.center(), rows.max)
    } else {
        Rangef::new(rows.min, rows.center())
    };
    painter.vline(x, rows, Stroke::new(3.0, colour(kind)));
    let name = painter.layout_no_wrap(name.into(), FontId::proportional(11.0), colour(kind));
    let room = Align2::LEFT_CENTER.anchor_size(pos2(x + 4.0, rows.center()), name.size());
    if !taken.take(room) {
        return Rect::from_x_y_ranges(x - 5.0..=x + 5.0, rows);
    }
    painter.galley(room.min, name, colour(kind));
    Rect::from_x_y_ranges(x - 5.0..=room.right(), rows)
}

/// The page of time, which scrubs. Tells whether it is being scrubbed.
fn ruler(ui: &mut Ui, stage: &mut Stage) -> bool {
    let ((track, painter), page) = (row(ui, "Events", ROW + 18.0), stage.page());
    let (start, end) = (seconds(page.start), seconds(page.end));
    let x = |seconds: f64| lerp(track.x_range(), ((seconds - start) / (end - start)) as f32);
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
        stage.time = Time::from_millis((millis / grain as f64).round() as u64 * grain)
            .clamp(page.start, Time::from_micros(page.end.as_micros() - 1));
    }
    let head = pos2(x(seconds(stage.time)), track.top() + 14.0);
    painter.vline(head.x, head.y..=track.bottom(), Stroke::new(1.0, Color32::WHITE));
    let arrow = [vec2(-4.0, -1.0), vec2(4.0, -1.0), vec2(0.0, 5.0)].map(|corner| head + corner);
    painter.add(egui::Shape::convex_polygon(arrow.into(), Color32::WHITE, Stroke::NONE));
    pointer.is_some()
}

/// One clip from its start to its end. Gives the room that each marker takes, and the clip's.
fn clip_row(ui: &mut Ui, name: &str, phase: f64, markers: &[MarkerInfo]) -> (Vec<Rect>, Rangef) {
    let (track, painter) = row(ui, short(name), ROW);
    let x = |phase: f64| lerp(track.x_range(), phase as f32);
    painter.rect_filled(track.with_max_x(x(phase)), 2.0, Color32::from_gray(48));
    painter.vline(x(phase), track.y_range(), Stroke::new(1.0, Color32::WHITE));
    let mut taken = Taken::default();
    let marks = markers
        .iter()
        .map(|marker| mark(&painter, &mut taken, x(marker.phase), track.y_range(), marker.kind, marker.name));
    (marks.collect(), track.x_range())
}

fn clip_rows(ui: &mut Ui, stage: &Stage) -> Outcome<Option<Grip>> {
    let (bank, span, mut grip) = (stage.bank(), stage.run.crowd.span(), None);
    let animations = distinct(span.animations(stage.run.actor, stage.time)?);
    for playing in &animations {
        let (marks, track) = clip_row(ui, bank.clip_info(playing.clip)?.name(), playing.phase, &playing.markers);
        for (marker, (room, &MarkerInfo { kind, name, phase, .. })) in
            marks.into_iter().zip(&playing.markers).enumerate()
        {
            let handle = ui.interact(room, ui.id().with((playing.model, marker)), Sense::drag());
            let handle =
                handle.on_hover_cursor(egui::CursorIcon::ResizeHorizontal).on_hover_text(format!("{name} at {phase}"));
            if let Some(pointer) = handle.interact_pointer_pos().filter(|_| handle.drag_started()) {
                let (offset, animation) = (pointer.x - lerp(track, phase as f32), describe(bank, playing)?);
                let track = Rangef::new(track.min + offset, track.max + offset);
                grip = Some(Grip {
                    bank: bank.clone(),
                    id: playing.id,
                    animation,
                    marker,
                    kind,
                    name: name.into(),
                    track,
                    phase,
                });
            }
        }
    }
    for layer in span.layers(stage.run.actor, stage.time)?.filter(|layer| animations.is_empty() && layer.weight > 0.0) {
        let clip = bank.clip_info(layer.clip)?;
        clip_row(ui, clip.name(), layer.phase, &Vec::from_iter(clip.markers()));
    }
    Ok(grip)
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
        });
        let Some(stage) = self.stage.as_mut().filter(|_| self.field.is_none()) else { return Ok(()) };
        self.playing &= !ruler(ui, stage);
        stage.pose()?;
        // The panel keeps its height as clips come and go, or the scene would jump.
        let height = 3.0 * (ROW + ui.spacing().item_spacing.y);
        let rows = egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(height).max_height(height);
        let gripped = rows.show(ui, |ui| clip_rows(ui, stage)).inner?;
        self.grip = self.grip.take().or(gripped).filter(|_| ui.input(|input| input.pointer.any_down()));
        ui.input(|input| input.pointer.latest_pos()).map_or(Ok(()), |pointer| self.drag(pointer.x))
    }

    /// Moves the gripped marker, and goes to the nearest instant at which it is passed, to show the pose there.
    fn drag(&mut self, x: f32) -> Outcome {
        let Some(grip) = &mut self.grip else { return Ok(()) };
        let phase = f64::from(remap_clamp(x, grip.track, 0.0..=1.0));
        if (phase - grip.phase).abs() < 0.005 {
            return Ok(());
        }
        grip.phase = (phase * 100.0).round() / 100.0;
        let (Grip { kind, name, phase, marker, .. }, animation) = (&*grip, grip.animation.clone());
        let (attribute, xml) = match kind {
            EventKind::Note => {
                let name = throng_sandbox::xml::escaped(name);
                (format!("{name} {marker}"), format!("<marker name=\"{name}\" at=\"{phase}\"/>"))
            }
            _ => (name.clone(), format!("{name}=\"{phase}\"")),
        };
        let (bank, kind, name) = (grip.bank.with_marker(grip.id, *marker, *phase)?, *kind, name.clone());
        self.tune(bank, animation, attribute, xml)?;
        let Some(stage) = &mut self.stage else { return Ok(()) };
        let is_named = |event: &Event| kind != EventKind::Note || event.name == stage.bank().name(&name).ok();
        let passes = stage.events_of_page().iter().filter(|event| event.kind == kind && is_named(event));
        let nearest = passes
            .map(|event| event.time)
            .min_by_key(|&time| -> Duration { (time - stage.time).max(stage.time - time) });
        (stage.time, self.playing) = (nearest.unwrap_or(stage.time), false);
        Ok(())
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
