//! Which level of mesh detail is drawn, and what that comes to.

use crate::Viewer;
use eframe::egui::{Slider, Ui};

impl Viewer {
    pub(super) fn mesh_detail(&mut self, ui: &mut Ui) {
        let Some(open) = &self.open else { return };
        let (count, is_battle) =
            (open.bank.meshes().map(|mesh| mesh.levels().len()).max().unwrap_or(1), self.field.is_some());
        ui.horizontal_wrapped(|ui| {
            if is_battle {
                ui.selectable_value(&mut self.level, None, "By distance");
            }
            let shown = self.level.or((!is_battle).then_some(0)).map(|level| level.min(count.saturating_sub(1)));
            for level in 0..count {
                if ui.selectable_label(shown == Some(level), format!("Level {level}")).clicked() {
                    self.level = Some(level);
                }
            }
        });
        if is_battle && self.level.is_none() {
            ui.add(
                Slider::new(&mut self.pixels_of_error, 0.1..=20.0)
                    .logarithmic(true)
                    .fixed_decimals(1)
                    .text("pixels of error"),
            );
        }
        let tally = self.renderer.tally();
        if self.field.as_ref().is_none_or(|field| field.scene.is_none()) {
            ui.weak(format!("{} triangles, with an error of {:.4}", tally.triangles, tally.error));
        }
    }
}
