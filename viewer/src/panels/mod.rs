//! The interface: which panel goes where, the bar above them, and the scene between them.

mod battle;
mod browser;
mod changes;
mod clip_rows;
mod clips;
mod gizmo;
mod graph;
mod leaving;
mod level;
mod mesh_detail;
mod models;
mod overlay;
mod reach;
mod timeline;
mod tree;
mod unit;

pub(crate) use clip_rows::MarkerGrip;
pub(crate) use gizmo::PropGrip;
pub(crate) use leaving::Departure;
pub(crate) use unit::states;

use crate::act::Kind;
use crate::library::Reason;
use crate::{Outcome, Overlays, Viewer};
use eframe::egui::{self, Color32, Context, Key, Modifiers, PointerButton, Rect, Sense, Ui, pos2};
use std::time::Duration;
use throng::ms;

const RED: Color32 = Color32::from_rgb(255, 112, 100);
const AMBER: Color32 = Color32::from_rgb(250, 190, 80);
const GREEN: Color32 = Color32::from_rgb(120, 210, 130);
const BLUE: Color32 = Color32::from_rgb(110, 180, 255);

/// What the panel of details shows of an actor.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tab {
    Timing,
    Models,
}

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(8.0);
    ui.strong(text);
    ui.separator();
}

/// The last part of a path.
fn short(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// A mesh's own name in its file, or else the last part of a path.
fn last_name(name: &str) -> &str {
    name.rsplit(['/', '#']).next().unwrap_or(name)
}

/// Names differ at their ends, so it is the start that is cut to fit a width.
fn fitted(ui: &Ui, name: &str, width: f32) -> String {
    let font = egui::TextStyle::Body.resolve(ui.style());
    let mut cuts = name.char_indices().map(|(at, _)| if at == 0 { name.into() } else { format!("…{}", &name[at..]) });
    cuts.find(|text: &String| ui.painter().layout_no_wrap(text.clone(), font.clone(), RED).size().x <= width)
        .unwrap_or_default()
}

/// The room that names have taken in a drawing, so that none is written over another.
#[derive(Default)]
struct Taken(Vec<Rect>);

impl Taken {
    /// Tells whether it was free.
    fn take(&mut self, room: Rect) -> bool {
        let is_free = !self.0.iter().any(|other| other.intersects(room));
        self.0.extend(is_free.then_some(room));
        is_free
    }
}

impl Viewer {
    /// Lays out one frame, `elapsed` after the last.
    pub fn ui(&mut self, context: &Context, elapsed: Duration) {
        context.set_theme(egui::Theme::Dark);
        context.style_mut(|style| {
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
            style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(205);
            style.visuals.weak_text_alpha = 0.7;
        });
        // A drag holds on to what it gripped in this bank, and makes many changes that one bake can take in.
        if !context.input(|input| input.pointer.any_down()) {
            (self.marker_grip, self.prop_grip) = (None, None);
            self.attempt(Self::take_bake);
        }
        self.take_keys_and_files(context);
        self.ask_before_leaving(context);
        self.attempt(|viewer| viewer.play(elapsed));
        // Even while it is paused, a save or a bake's end has to be noticed.
        context.request_repaint_after(if self.playing && self.stage.is_some() { Duration::ZERO } else { ms(100) });
        if !self.bare || self.error.is_some() {
            egui::TopBottomPanel::top("bar").show(context, |ui| self.bar(ui));
        }
        if self.survey.is_some() {
            return self.attempt(|viewer| viewer.level(context));
        }
        if !self.bare {
            egui::SidePanel::right("details").default_width(300.0).min_width(300.0).show(context, |ui| {
                if self.has_changes() {
                    egui::TopBottomPanel::bottom("changes")
                        .frame(egui::Frame::NONE)
                        .show_inside(ui, |ui| self.changes(ui));
                }
                egui::ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| self.attempt(|viewer| viewer.details(ui)));
            });
            egui::TopBottomPanel::bottom("timeline").show(context, |ui| self.attempt(|viewer| viewer.timeline(ui)));
            egui::SidePanel::left("browser")
                .default_width(230.0)
                .show(context, |ui| self.attempt(|viewer| viewer.browser(ui)));
        }
        egui::CentralPanel::default()
            .frame(egui::Frame::NONE)
            .show(context, |ui| self.attempt(|viewer| viewer.scene(ui)));
    }

    fn take_keys_and_files(&mut self, context: &Context) {
        let dropped: Vec<_> =
            context.input(|input| input.raw.dropped_files.iter().filter_map(|file| file.path.clone()).collect());
        if !dropped.is_empty() {
            self.depart(context, Departure::Open(dropped));
        }
        let pressed = |key| !context.wants_keyboard_input() && context.input(|input| input.key_pressed(key));
        self.playing ^= pressed(Key::Space);
        for (key, frames) in [(Key::ArrowLeft, -1), (Key::ArrowRight, 1)] {
            if pressed(key) {
                self.step(frames);
            }
        }
        if pressed(Key::F) {
            self.frame_all();
        }
        let commanded = |key| context.input_mut(|input| input.consume_key(Modifiers::COMMAND, key));
        if commanded(Key::S) {
            self.attempt(Self::save);
        }
        if !context.wants_keyboard_input() && commanded(Key::Z) {
            self.undo();
        }
    }

    fn bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let hint = "A bank, model file, mod or level; or drop one here";
            let field = ui.add(egui::TextEdit::singleline(&mut self.path).hint_text(hint).desired_width(300.0));
            if ui.button("Open").clicked() || field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                // Windows puts quotes around a path that is copied.
                let path = self.path.trim().trim_matches('"');
                let inputs = Vec::from_iter((!path.is_empty()).then(|| path.into()));
                self.depart(ui.ctx(), Departure::Open(inputs));
            }
            if ui.button("Reload").on_hover_text("Bakes the files as they are, and drops what is not saved").clicked() {
                self.library.load(self.library.source.clone(), Reason::Asked);
            }
            if self.survey.is_none() {
                self.switches(ui);
            }
            match self.open.as_ref().map_or(0, |open| open.reloads) {
                _ if self.is_baking() => drop(ui.label("Baking…")),
                0 => {}
                reloads => drop(ui.weak(format!("Reloads: {reloads}"))),
            }
        });
        if let Some(error) = &self.error {
            ui.colored_label(RED, error);
        }
        if let Some(fault) = self.library.watch_fault() {
            ui.colored_label(AMBER, format!("Saves may go unnoticed, so use Reload: {fault}"));
        }
    }

    fn switches(&mut self, ui: &mut Ui) {
        ui.separator();
        let Overlays { skeleton, points, bounds, trail } = &mut self.overlays;
        for (switch, name) in [(skeleton, "Skeleton"), (points, "Prop points"), (bounds, "Bounds"), (trail, "Trail")] {
            ui.add_enabled(self.field.is_none(), egui::Checkbox::new(switch, name));
        }
        ui.checkbox(&mut self.shows_ground, "Ground").on_hover_text(format!("Its squares are {} across", self.square));
        ui.add_enabled(self.field.is_none(), egui::Checkbox::new(&mut self.moves, "Move"))
            .on_hover_text("Slides the ground at the actor's speed");
    }

    fn details(&mut self, ui: &mut Ui) -> Outcome {
        match self.stage.as_ref().map(|stage| stage.act.subject.clone()).filter(|_| self.field.is_none()) {
            None => self.battle_details(ui)?,
            Some(subject) => {
                heading(ui, &subject.name);
                if subject.kind == Kind::Unit {
                    self.unit_choices(ui)?;
                }
                ui.horizontal(|ui| {
                    ui.selectable_value(&mut self.tab, Tab::Timing, "Timing");
                    ui.selectable_value(&mut self.tab, Tab::Models, "Models");
                });
                match subject.kind {
                    _ if self.tab == Tab::Models => self.models(ui)?,
                    Kind::Unit => self.unit_timing(ui)?,
                    Kind::Tree => self.tree_details(ui)?,
                    Kind::Graph => self.graph_details(ui)?,
                    Kind::Clip | Kind::Mesh => self.clip_details(ui),
                }
                if self.tab == Tab::Timing {
                    self.log(ui)?;
                }
            }
        }
        self.problems(ui);
        Ok(())
    }

    fn clip_details(&self, ui: &mut Ui) {
        let Some(stage) = &self.stage else { return };
        let Ok(clip) = stage.bank().clip(&stage.act.subject.name).and_then(|clip| stage.bank().clip_info(clip)) else {
            return;
        };
        let how = if clip.loops() { "loops" } else { "plays once" };
        ui.label(format!(
            "{:.3} s, {how}{}",
            clip.duration().as_secs_f64(),
            if clip.is_additive() { ", additive" } else { "" }
        ));
        ui.label(format!(
            "{} joints, {} frames, {} bytes",
            clip.rig().skeleton().joints().len(),
            clip.frame_count(),
            clip.byte_len()
        ));
        if clip.root_motion().is_some() {
            ui.label(format!("Its root motion covers {:.2} a second", clip.speed()));
        }
    }

    fn problems(&self, ui: &mut Ui) {
        let Some(open) = &self.open else { return };
        let name = self.stage.as_ref().map_or("", |stage| &stage.act.subject.name);
        let problems = open.loaded.problems.iter().flatten();
        let own = problems.filter(|problem| problem.units().len() == 0 || problem.units().any(|unit| unit == name));
        let lines = Vec::from_iter(self.renderer.warnings().iter().cloned().chain(own.map(ToString::to_string)));
        if !lines.is_empty() {
            ui.add_space(8.0);
            egui::CollapsingHeader::new(format!("Problems: {}", lines.len())).id_salt("problems").show(ui, |ui| {
                lines.iter().for_each(|line| drop(ui.colored_label(AMBER, line)));
            });
        }
    }

    fn scene(&mut self, ui: &mut Ui) -> Outcome {
        let (view, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let before = self.camera;
        let drag = if self.prop_grip.is_some() { egui::Vec2::ZERO } else { response.drag_delta() };
        if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            self.camera.orbit(drag);
        } else {
            self.camera.pan(drag, view);
        }
        if response.hovered() {
            self.camera.zoom(ui.input(|input| input.smooth_scroll_delta.y));
        }
        if self.camera != before {
            self.framed = None;
        }
        if response.double_clicked() {
            self.frame_all();
        }
        self.view = (view, ui.pixels_per_point());
        let painter = ui.painter_at(view);
        painter.image(self.picture, view, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        let Some(stage) = self.stage.as_mut().filter(|_| self.field.is_none()) else { return Ok(()) };
        // The panels may have moved the time since the frame began.
        stage.pose()?;
        let range = self.range.filter(|_| stage.act.timing(stage.bank()).is_some());
        if let Some(points) = &self.framed {
            let bounds = self.overlays.bounds.then(|| stage.bounds()).transpose()?.into_iter().flatten();
            let target = range.into_iter().flat_map(|range| reach::target_ends(range + self.height / 4.0, self.height));
            self.camera.frame(&Vec::from_iter(points.iter().copied().chain(bounds).chain(target)), view);
        }
        if self.overlays.trail || range.is_some() {
            let picked = (0..).zip(stage.parts()?).find(|(_, part)| Some(&part.key) == self.picked.as_ref());
            stage.record_trail(picked.map(|(model, _)| model))?;
        }
        if let Some(trail) = stage.trail().filter(|_| self.overlays.trail) {
            reach::draw_trail(&painter, stage, &self.camera, trail);
        }
        if let Some(range) = range {
            reach::draw_target(&painter, stage, &self.camera, range, self.height);
        }
        overlay::draw(&painter, stage, &self.camera, self.overlays, response.hover_pos())?;
        if self.tab == Tab::Models { self.gizmo(ui, &painter, &response) } else { Ok(()) }
    }
}
