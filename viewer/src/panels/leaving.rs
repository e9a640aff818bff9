//! Asks what is to become of changes that are not saved, before the window closes or something else is opened.

use super::AMBER;
use crate::{Source, Start, Viewer};
use eframe::egui::{Context, Id, Modal, ViewportCommand};
use std::path::PathBuf;

/// A way in which the user leaves what is open.
pub enum Departure {
    Close,
    Open(Vec<PathBuf>),
}

impl Viewer {
    /// Leaves at once if no change to a unit file would be lost, and otherwise once the user has answered.
    pub(super) fn depart(&mut self, context: &Context, departure: Departure) {
        match departure {
            _ if !self.library.drafts.steps().is_empty() => self.departure = Some(departure),
            Departure::Close => context.send_viewport_cmd(ViewportCommand::Close),
            Departure::Open(inputs) => {
                self.path = inputs.first().map(|path| path.display().to_string()).unwrap_or_default();
                self.open(Start { source: Source { inputs, ..Source::default() }, ..Start::default() });
            }
        }
    }

    pub(super) fn ask_before_leaving(&mut self, context: &Context) {
        if context.input(|input| input.viewport().close_requested()) && !self.library.drafts.steps().is_empty() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.departure = Some(Departure::Close);
        }
        let Some(departure) = self.departure.take() else { return };
        let question = Modal::new(Id::new("leaving")).show(context, |ui| {
            ui.strong("The unit files have changes that are not saved.");
            self.conflict.iter().for_each(|conflict| drop(ui.colored_label(AMBER, conflict)));
            ui.horizontal(|ui| ["Save them", "Drop them", "Cancel"].map(|answer| ui.button(answer).clicked())).inner
        });
        let [saves, drops, cancels] = question.inner;
        if saves {
            self.attempt(Self::save);
        } else if drops {
            while !self.library.drafts.steps().is_empty() {
                self.undo();
            }
        }
        if !(cancels || question.should_close()) {
            self.depart(context, departure);
        }
    }
}
