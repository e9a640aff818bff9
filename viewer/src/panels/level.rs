//! A level from above, with the smart-object validator's drawing.

use super::{GREEN, RED, Taken, heading};
use crate::survey::Survey;
use crate::{Outcome, Viewer};
use eframe::egui::{self, Align2, Color32, FontId, Rect, RichText, Sense, Ui, vec2};
use glam::DVec2;
use throng_sandbox::level::{Level, PlanOptions, Primitive, Shape};

/// In points. Lower text is left out.
const LEGIBLE: f32 = 5.0;
/// In points to a metre. From farther away than this, each object has its name beside it.
const OVERVIEW: f64 = 60.0;

const KEY: [(&str, &str); 7] = [
    ("Green or red box", "a valid or invalid lead"),
    ("Yellow", "passes for IN"),
    ("Blue", "OUT; in a box, a collision"),
    ("Violet", "passes for both"),
    ("Yellow-green", "off the navmesh"),
    ("Orange", "no animation"),
    ("Red", "out of alignment"),
];

fn objects(ui: &mut Ui, level: &Level, survey: &mut Survey) {
    let invalid = survey.verdicts.iter().filter(|is_valid| !**is_valid).count();
    heading(ui, &format!("{} objects, {invalid} invalid", level.objects.len()));
    egui::ScrollArea::vertical().auto_shrink(false).show_rows(
        ui,
        ui.spacing().interact_size.y,
        survey.verdicts.len().min(level.objects.len()),
        |ui, rows| {
            for (placed, row) in level.objects[rows.clone()].iter().zip(rows) {
                let (word, colour) = if survey.verdicts[row] { ("valid", GREEN) } else { ("invalid", RED) };
                if ui.selectable_label(false, RichText::new(format!("{}: {word}", placed.name)).color(colour)).clicked()
                {
                    survey.go_to(placed);
                }
            }
        },
    );
}

/// Tells whether any has changed.
fn options(ui: &mut Ui, options: &mut PlanOptions) -> bool {
    heading(ui, "Drawing");
    let filter = egui::TextEdit::singleline(&mut options.animations).hint_text("Only these: SitDown:front;Climb");
    let switches = [
        (&mut options.only_valid, "Only valid leads"),
        (&mut options.omit_text, "No lists of animations"),
        (&mut options.helper_positions, "Helpers"),
        (&mut options.tolerances, "Tolerances"),
        (&mut options.all_solutions, "All solutions"),
        (&mut options.intersection_names, "Intersections"),
    ];
    switches
        .into_iter()
        .fold(ui.add(filter).changed(), |changed, (switch, name)| ui.checkbox(switch, name).changed() | changed)
}

fn plan(ui: &mut Ui, level: &Level, Survey { primitives, view, verdicts, .. }: &mut Survey) {
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
    let (room, on_ground) = (response.rect, |points: egui::Vec2| DVec2::new(points.x.into(), (-points.y).into()));
    view.take_if(|_| response.double_clicked());
    let (centre, scale) = view.get_or_insert_with(|| {
        let points = primitives.iter().flat_map(|primitive| primitive.shape.points()).map(|&point| [point; 2]);
        let [low, high] =
            points.reduce(|[low, high], [point, _]| [low.min(point), high.max(point)]).unwrap_or_default();
        (low.midpoint(high), (on_ground(room.size()).abs().max(DVec2::ONE) / (high - low + 2.0)).min_element())
    });
    *centre -= on_ground(response.drag_delta()) / *scale;
    if let Some(pointer) = response.hover_pos().map(|pointer| on_ground(pointer - room.center())) {
        let zoomed =
            (*scale * (f64::from(ui.input(|input| input.smooth_scroll_delta.y)) * 0.003).exp()).clamp(0.01, 1000.0);
        (*centre, *scale) = (*centre + pointer / *scale - pointer / zoomed, zoomed);
    }
    let length = |metres: f64| (metres * *scale) as f32;
    let at = |point: &DVec2| room.center() + vec2(length(point.x - centre.x), length(centre.y - point.y));
    painter.rect_filled(room, 0.0, Color32::from_rgb(0x55, 0x59, 0x5e));
    for Primitive { shape, colour, fill, .. } in primitives.iter() {
        let colour = Color32::from_hex(colour).unwrap_or(Color32::WHITE);
        let (inside, edge) = (colour.gamma_multiply(*fill as f32), (1.0, colour));
        match shape {
            Shape::Polygon(corners) => {
                painter.add(egui::Shape::convex_polygon(corners.iter().map(at).collect(), inside, edge))
            }
            Shape::Disc(middle, radius) => painter.circle(at(middle), length(*radius), inside, edge),
            Shape::Line(ends, width) => {
                painter.line_segment(ends.each_ref().map(at), (length(*width).max(1.0), colour))
            }
            Shape::Label(start, height, text)
                if length(*height) >= LEGIBLE && room.expand(400.0).contains(at(start)) =>
            {
                painter.text(
                    at(start),
                    Align2::LEFT_BOTTOM,
                    text,
                    FontId::proportional(length(*height).round().min(24.0)),
                    colour,
                );
                continue;
            }
            Shape::Label(..) => continue,
        };
    }
    let mut taken = Taken::default();
    for (placed, &is_valid) in level.objects.iter().zip(&*verdicts).filter(|_| *scale < OVERVIEW) {
        let (place, colour) = (at(&placed.place.position.truncate()), if is_valid { GREEN } else { RED });
        if !room.contains(place) {
            continue;
        }
        let name = painter.layout_no_wrap(placed.name.clone(), FontId::proportional(11.0), colour);
        let rooms = [-1.0, 1.0, -1.5, 1.5].map(|side| place + vec2(0.0, side * length(2.0).max(32.0)));
        let mut rooms = rooms.into_iter().map(|middle| Rect::from_center_size(middle, name.size()).expand(2.0));
        if let Some(own) = rooms.find(|&own| taken.take(own)) {
            painter.line_segment([place, own.center()], (1.0, Color32::from_black_alpha(90)));
            painter.rect_filled(own, 2.0, ui.visuals().panel_fill);
            painter.galley(own.shrink(2.0).min, name, colour);
        }
    }
}

impl Viewer {
    /// All but the bar, when a level is open.
    pub(super) fn level(&mut self, context: &egui::Context) -> Outcome {
        let (Some(level), Some(survey)) =
            (self.open.as_ref().and_then(|open| open.loaded.level.as_ref()), &mut self.survey)
        else {
            return Ok(());
        };
        egui::SidePanel::left("objects")
            .default_width(230.0)
            .show_animated(context, !self.bare, |ui| objects(ui, level, survey));
        let changed = egui::SidePanel::right("drawing").default_width(270.0).show_animated(context, !self.bare, |ui| {
            let changed = options(ui, &mut survey.options);
            heading(ui, "Key");
            egui::Grid::new("key").show(ui, |ui| {
                for (colour, meaning) in KEY {
                    ui.label(colour);
                    ui.weak(meaning);
                    ui.end_row();
                }
            });
            egui::ScrollArea::vertical()
                .show(ui, |ui| level.warnings.iter().for_each(|line| drop(ui.colored_label(super::AMBER, line))));
            changed
        });
        egui::CentralPanel::default().frame(egui::Frame::NONE).show(context, |ui| plan(ui, level, survey));
        if changed.is_some_and(|panel| panel.inner) { survey.update(level) } else { Ok(()) }
    }
}
