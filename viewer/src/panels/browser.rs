//! The list of what can be shown.

use super::fitted;
use crate::act::{Kind, Subject};
use crate::field::Field;
use crate::{Outcome, Viewer};
use eframe::egui::{self, RichText, Ui};
use throng::Time;

const SOLDIERS: usize = 4000;
const INDENT: f32 = 8.0;

enum Row<'a> {
    /// What the rows below it share.
    Place(Kind, &'a str),
    Subject(&'a Subject),
}

/// Into a file or a folder, and the name in it. The folder `units` goes without saying.
fn split(name: &str) -> (&str, &str) {
    let (place, own) = name.split_once('#').or(name.rsplit_once('/')).unwrap_or(("", name));
    (if place == "units" { "" } else { place }, own)
}

fn rows<'a>(subjects: &'a [Subject], search: &str) -> Vec<Row<'a>> {
    let search = search.to_lowercase();
    let mut found = Vec::from_iter(subjects.iter().filter(|subject| {
        let text = format!("{:?} {}", subject.kind, subject.name).to_lowercase();
        search.split_whitespace().all(|word| text.contains(word))
    }));
    let place = |subject: &'a Subject| (subject.kind, split(&subject.name).0);
    found.sort_by_key(|subject| place(subject));
    let groups = found.chunk_by(|a, b| place(a) == place(b)).flat_map(|group| {
        let (kind, name) = place(group[0]);
        [Row::Place(kind, name)].into_iter().chain(group.iter().copied().map(Row::Subject))
    });
    groups.collect()
}

impl Viewer {
    pub(super) fn browser(&mut self, ui: &mut Ui) -> Outcome {
        ui.add_space(6.0);
        ui.add(egui::TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY));
        let Some(open) = &self.open else { return Ok(()) };
        let battle = egui::Button::new("Battle").selected(self.field.is_some());
        let fights = open.bank.units().next().is_some() && ui.add_sized([ui.available_width(), 20.0], battle).clicked();
        ui.separator();
        let (shown, mut picked) =
            (self.stage.as_ref().filter(|_| self.field.is_none()).map(|stage| &stage.act.subject), None);
        let (rows, height) = (rows(&open.subjects, &self.search), ui.spacing().interact_size.y);
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, height, rows.len(), |ui, range| {
            for row in &rows[range] {
                ui.horizontal(|ui| match *row {
                    Row::Place(kind, name) => {
                        ui.strong(format!("{kind:?}{}", if kind == Kind::Mesh { "es" } else { "s" }));
                        ui.label(RichText::new(fitted(ui, name, ui.available_width())).weak());
                    }
                    Row::Subject(subject) => {
                        ui.add_space(INDENT);
                        let text = fitted(ui, split(&subject.name).1, ui.available_width() - 2.0 * INDENT);
                        if ui.selectable_label(shown == Some(subject), text).on_hover_text(&subject.name).clicked() {
                            picked = Some(subject.clone());
                        }
                    }
                });
            }
        });
        if fights {
            self.field = Some(Field::new(&open.bank, SOLDIERS, Time::ZERO, false)?);
            self.frame_all();
        }
        picked.map_or(Ok(()), |subject| self.pick(subject))
    }
}
