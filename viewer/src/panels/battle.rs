//! The battle's settings and timings.

use super::heading;
use crate::field::{Field, Gauge, MOST_SOLDIERS, TIERS};
use crate::{Outcome, Viewer};
use eframe::egui::{self, Slider, Ui};
use throng::Time;

impl Viewer {
    pub(super) fn battle_details(&mut self, ui: &mut Ui) -> Outcome {
        let (Some(field), Some(open)) = (&mut self.field, &self.open) else { return Ok(()) };
        heading(ui, "The armies");
        let (mut soldiers, mut is_on_gpu) = (field.soldiers, field.scene.is_some());
        let slider = Slider::new(&mut soldiers, 2..=MOST_SOLDIERS[usize::from(is_on_gpu)]);
        if ui.add(slider.logarithmic(true).text("soldiers")).changed() {
            *field = field.again(&open.bank, soldiers, Time::ZERO)?;
        }
        if ui.checkbox(&mut is_on_gpu, "On the GPU").changed() {
            *field = Field::new(&open.bank, soldiers, field.time, is_on_gpu)?;
        }
        ui.checkbox(&mut field.culls, "Culling");
        let mut has_budget = field.budget.is_some();
        if !is_on_gpu && ui.checkbox(&mut has_budget, "Level of detail").changed() {
            field.budget = has_budget.then_some(40.0);
        }
        if let Some(budget) = field.budget.as_mut().filter(|_| !is_on_gpu) {
            ui.add(Slider::new(budget, 1.0..=4000.0).logarithmic(true).integer().text("thousand matrices"));
        }
        let tally = field.battle.tally();
        ui.label(format!(
            "{} blows, {} missiles, {} and {} dead",
            tally.blows, tally.missiles, tally.dead[0], tally.dead[1]
        ));

        heading(ui, "This frame");
        if let Some(scene) = &field.scene {
            let (list, megabytes) = (scene.list(), |bytes: usize| bytes as f64 / 1e6);
            ui.label(format!("{} actors posed by the CPU, {} draws", list.posed().len(), list.batches(0).count()));
            ui.weak(format!("{:.2} MB uploaded", megabytes(list.uploads().map(|(.., bytes)| bytes.len()).sum())));
            ui.weak(format!("{:.2} MB in the pose table", megabytes(scene.table_bytes())));
        } else {
            let list = field.frame.draw_list();
            ui.label(format!("{} actors in view, {} models", list.shown().len(), list.draws().len()));
            for (tier, (name, _)) in (0..).zip(TIERS) {
                ui.weak(format!("{} at {name}", list.shown().iter().filter(|entry| entry.tier() == tier).count()));
            }
        }
        heading(ui, "Milliseconds");
        egui::Grid::new("timings").show(ui, |ui| {
            for (what, Gauge(milliseconds), part) in [
                ("Animation", field.posing, "culling, poses and batches"),
                ("", field.turn, "advance, once in 200 ms"),
                ("Drawing", field.drawing, "upload and the GPU"),
            ] {
                ui.label(what);
                ui.monospace(milliseconds.map_or(String::new(), |milliseconds| format!("{milliseconds:7.2}")));
                ui.weak(part);
                ui.end_row();
            }
        });
        heading(ui, "Meshes");
        self.mesh_detail(ui);
        Ok(())
    }
}
