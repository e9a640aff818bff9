//! The speed and the markers of each clip that a unit plays.

use super::clip_rows::frame;
use super::timeline::colour;
use super::{AMBER, heading, short};
use crate::tracks::{Animation, Marker, distinct};
use crate::viewer::Open;
use crate::{Outcome, Viewer};
use eframe::egui::{self, DragValue, RichText, Ui};
use throng::EventKind;
use throng::tuning::Playing;

/// In per cent: the most that a unit file's `speed` can be, and actor XML's.
const MOST_SPEEDS: [u32; 2] = [2000, 100_000];

enum Request {
    Speed(u32),
    /// A marker by its place, and its new phase.
    Move(usize, f64),
    Add(Marker),
    Remove(Marker),
}

/// The number of the `speed="N"` that ends a message about sliding feet.
fn cure(message: &str) -> Option<u32> {
    message.rsplit_once("speed=\"")?.1.strip_suffix('"')?.parse().ok()
}

/// Says so if the feet slide, and gives the speed that cures it once the user asks for that.
fn pace(ui: &mut Ui, open: &Open, clip: &str, speed: u32) -> Option<u32> {
    let Some(problems) = &open.loaded.problems else {
        ui.weak("Open the sources to measure the feet");
        return None;
    };
    let mut slides =
        problems.iter().filter(|own| own.rule() == "sliding-feet" && own.message().contains(&format!(" {clip}:")));
    let cure = slides.find_map(|problem| cure(problem.message())).filter(|&cure| cure != speed)?;
    let offer = ui.horizontal(|ui| {
        ui.colored_label(AMBER, format!("The feet keep pace at speed=\"{cure}\""));
        ui.button("Try it").clicked()
    });
    offer.inner.then_some(cure)
}

fn markers(ui: &mut Ui, animation: &Animation, is_in_unit_file: bool, frame_rate: u32) -> Outcome<Option<Request>> {
    let (clip, mut request) = (animation.bank.clip_info(animation.clip)?, None);
    // They are not listed by phase, or a line would change its marker while its number is dragged.
    let mut markers = Vec::from_iter(animation.markers.iter().enumerate());
    markers.sort_by_key(|(_, marker)| (marker.kind == EventKind::Note, &marker.name));
    for (place, marker) in markers {
        let is_fixed = is_in_unit_file && animation.is_of_clip(marker);
        let line = |ui: &mut Ui| {
            let (mut phase, name) = (marker.phase, RichText::new(&marker.name).color(colour(marker.kind)));
            ui.add_sized([64.0, 18.0], egui::Label::new(name).truncate());
            let field = DragValue::new(&mut phase).range(0.0..=1.0).speed(0.002).min_decimals(2).max_decimals(3);
            if ui.add(field.update_while_editing(false)).changed() && phase != marker.phase {
                request = Some(Request::Move(place, (phase * 1e3).round() / 1e3));
            }
            ui.weak(format!("frame {:.1}", frame(&clip, marker.phase, frame_rate)));
            if is_in_unit_file && ui.small_button("Remove").clicked() {
                request = Some(Request::Remove(marker.clone()));
            }
        };
        let line = ui.add_enabled_ui(!is_fixed, |ui| ui.horizontal(line));
        line.response.on_disabled_hover_text("It comes from the clip's settings");
    }
    Ok(request)
}

/// The buttons that add a marker at the phase that is shown. `note` is the name for a new note.
fn new_marker(ui: &mut Ui, playing: &Playing, note: &mut String) -> Option<Marker> {
    let phase_of = |kind| playing.markers.iter().find(|marker| marker.kind == kind).map(|marker| marker.phase);
    let (phase, mut added) = ((playing.phase * 1e3).round() / 1e3, None);
    ui.horizontal(|ui| {
        for kind in [EventKind::Event, EventKind::Load, EventKind::Sound] {
            if phase_of(kind).is_none() && ui.small_button(format!("+ {}", kind.as_str())).clicked() {
                added = Some(Marker { kind, name: kind.as_str().into(), phase });
            }
        }
        if ui.add_enabled(!note.trim().is_empty(), egui::Button::new("+ note").small()).clicked() {
            added = Some(Marker { kind: EventKind::Note, name: std::mem::take(note).trim().into(), phase });
        }
        ui.add(egui::TextEdit::singleline(note).hint_text("its name").desired_width(ui.available_width() - 8.0));
    });
    added
}

impl Viewer {
    pub(super) fn clips(&mut self, ui: &mut Ui) -> Outcome {
        let (Some(open), Some(stage)) = (&self.open, &self.stage) else { return Ok(()) };
        heading(ui, "Clips");
        let (span, is_attack, mut asked) = (stage.run.crowd.span(), stage.act.timing(&open.bank).is_some(), None);
        for playing in distinct(span.animations(stage.run.actor, stage.time)?) {
            let animation = Animation::new(span, stage.run.actor, stage.time, &playing)?;
            let (clip, is_in_unit_file) = (open.bank.clip_info(playing.clip)?.name(), open.is_in_unit_file(&animation));
            let is_timed = is_attack && playing.markers.iter().any(|marker| marker.kind == EventKind::Event);
            let mut speed = playing.speed;
            ui.horizontal(|ui| {
                let field = DragValue::new(&mut speed).range(1..=MOST_SPEEDS[usize::from(!is_in_unit_file)]);
                let field = field.clamp_existing_to_range(false).update_while_editing(false).prefix("speed ");
                ui.add_enabled(!is_timed, field).on_disabled_hover_text("The hits set its pace");
                ui.add(egui::Label::new(short(clip)).truncate());
            });
            if playing.model == 0 && stage.act.ground_speed(&open.bank).is_some() {
                speed = pace(ui, open, clip, playing.speed).unwrap_or(speed);
            }
            let mut request = markers(ui, &animation, is_in_unit_file, self.frame_rate)?;
            if is_in_unit_file {
                request = new_marker(ui, &playing, &mut self.note).map(Request::Add).or(request);
            }
            let request = request.or((speed != playing.speed).then_some(Request::Speed(speed)));
            asked = request.map(|request| (animation, request)).or(asked);
        }
        match asked {
            None => Ok(()),
            Some((animation, Request::Speed(speed))) => self.set_speed(&animation, speed),
            Some((animation, Request::Move(at, to))) => {
                self.move_marker(&animation, at, animation.markers[at].phase, to)
            }
            Some((animation, Request::Add(marker))) => self.set_marker(&animation, marker, true),
            Some((animation, Request::Remove(marker))) => self.set_marker(&animation, marker, false),
        }
    }
}
