//! The list of what can be shown.

use crate::field::Field;
use crate::{Outcome, Viewer};
use eframe::egui::{self, Ui};
use throng::Time;

const SOLDIERS: usize = 4000;

/// Names differ at their ends, so it is the start that is cut to fit so many letters.
fn ending(name: &str, letters: usize) -> String {
    match name.char_indices().nth_back(letters) {
        Some((start, _)) if start > 0 => format!("…{}", name[start..].chars().skip(2).collect::<String>()),
        _ => name.into(),
    }
}

impl Viewer {
    pub(super) fn browser(&mut self, ui: &mut Ui) -> Outcome {
        ui.add_space(6.0);
        ui.add(egui::TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY));
        let Some(open) = &self.open else { return Ok(()) };
        let fights =
            open.bank.units().next().is_some() && ui.selectable_label(self.field.is_some(), "Battle").clicked();
        ui.separator();
        let search = self.search.to_lowercase();
        let found = Vec::from_iter(open.subjects.iter().filter(|subject| {
            let text = format!("{:?} {}", subject.kind, subject.name).to_lowercase();
            search.split_whitespace().all(|word| text.contains(word))
        }));
        let (shown, mut picked) =
            (self.stage.as_ref().filter(|_| self.field.is_none()).map(|stage| &stage.act.subject), None);
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            ui.spacing().interact_size.y,
            found.len(),
            |ui, rows| {
                for &subject in &found[rows] {
                    ui.horizontal(|ui| {
                        ui.weak(format!("{:?}", subject.kind).to_lowercase());
                        let text = ending(&subject.name, (ui.available_width() / 6.6) as usize);
                        if ui.selectable_label(shown == Some(subject), text).on_hover_text(&subject.name).clicked() {
                            picked = Some(subject.clone());
                        }
                    });
                }
            },
        );
        if fights {
            self.field = Some(Field::new(&open.bank, SOLDIERS, Time::ZERO)?);
            self.frame_all();
        }
        picked.map_or(Ok(()), |subject| self.pick(subject))
    }
}
