//! What has been changed and not saved.

use super::{AMBER, short};
use crate::{Outcome, Viewer};
use eframe::egui::{self, Ui};

impl Viewer {
    pub(super) fn has_changes(&self) -> bool {
        !self.library.drafts.steps().is_empty() || self.open.as_ref().is_some_and(|open| !open.changes.is_empty())
    }

    pub(super) fn save(&mut self) -> Outcome {
        self.library.drafts.save()?;
        self.conflict = None;
        Ok(())
    }

    pub(super) fn undo(&mut self) {
        self.library.drafts.undo();
        self.followed = None;
    }

    pub(super) fn changes(&mut self, ui: &mut Ui) {
        ui.add_space(4.0);
        if !self.library.drafts.steps().is_empty() {
            ui.horizontal(|ui| {
                ui.strong("Not saved");
                if ui.button("Save").on_hover_text("Writes the unit files (Ctrl+S)").clicked() {
                    self.attempt(Self::save);
                }
                if ui.button("Undo").on_hover_text("Takes the last change back (Ctrl+Z)").clicked() {
                    self.undo();
                }
            });
            self.conflict.iter().for_each(|conflict| drop(ui.colored_label(AMBER, conflict)));
        }
        let list = egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(96.0).max_height(96.0);
        list.stick_to_bottom(true).show(ui, |ui| {
            for steps in self.library.drafts.steps().chunk_by(|a, b| a.file == b.file) {
                ui.weak(short(&steps[0].file)).on_hover_text(&steps[0].file);
                steps.iter().for_each(|step| drop(ui.label(format!("{}: {}", step.subject, step.result))));
            }
            let Some(open) = self.open.as_ref().filter(|open| !open.changes.is_empty()) else { return };
            ui.strong("Not saved: copy these into the XML");
            for ((element, _), xml) in &open.changes {
                ui.weak(element);
                ui.horizontal(|ui| {
                    if ui.button("Copy").clicked() {
                        ui.ctx().copy_text(xml.clone());
                    }
                    ui.add(egui::Label::new(egui::RichText::new(xml).monospace()).wrap());
                });
            }
        });
    }
}
