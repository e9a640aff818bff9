//! The tree of an actor's models, the offset of the prop that is picked in it, and a unit file's meshes.

use super::{fitted, heading, last_name, short};
use crate::edit::{Change, Owner};
use crate::parts::Part;
use crate::tuning::owner;
use crate::{Outcome, Viewer};
use eframe::egui::{self, DragValue, RichText, Ui};
use throng_formats::source::zero_ad::Offset;

const INDENT: f32 = 12.0;

fn triple(ui: &mut Ui, name: &str, numbers: &mut [f32; 3], most: f32, speed: f32) {
    ui.horizontal(|ui| {
        ui.add_sized([52.0, 18.0], egui::Label::new(name));
        for (number, axis) in numbers.iter_mut().zip(["x ", "y ", "z "]) {
            let field = DragValue::new(number).range(-most..=most).speed(speed).max_decimals(4);
            ui.add(field.update_while_editing(false).prefix(axis));
        }
    });
}

impl Viewer {
    pub(super) fn models(&mut self, ui: &mut Ui) -> Outcome {
        let Some(stage) = &self.stage else { return Ok(()) };
        let parts = stage.parts()?;
        self.mesh_detail(ui);
        self.model_tree(ui, &parts)?;
        let picked = parts.iter().position(|part| Some(&part.key) == self.picked.as_ref()).unwrap_or(0);
        let Some(part) = parts.get(picked) else { return Ok(()) };
        self.prop_offset(ui, part)?;
        // A body's further mesh is listed in the unit file of the model that carries it.
        let body = part.info.parent.filter(|_| part.seat.is_none()).map_or(picked, usize::from);
        self.meshes(ui, body, &parts[body])
    }

    fn model_tree(&mut self, ui: &mut Ui, parts: &[Part]) -> Outcome {
        let (Some(open), Some(stage)) = (&self.open, &mut self.stage) else { return Ok(()) };
        let before = stage.act.hidden.clone();
        for part in parts {
            ui.horizontal(|ui| {
                ui.add_space(INDENT * part.depth as f32);
                let mut is_drawn = !stage.act.hidden.contains(&part.mesh);
                let switch = ui.add_enabled(!part.mesh.is_empty(), egui::Checkbox::without_text(&mut is_drawn));
                if switch.on_hover_text("Hides its mesh in the viewer alone").changed() {
                    _ = stage.act.hidden.remove(&part.mesh) || stage.act.hidden.insert(part.mesh.clone());
                }
                let name = RichText::new(fitted(ui, last_name(&part.name), ui.available_width() - 70.0));
                let is_picked = self.picked.as_ref() == Some(&part.key);
                let label = ui.selectable_label(is_picked, if part.info.is_shown { name } else { name.weak() });
                if label.on_hover_text(format!("{}\n{}", part.name, part.mesh)).clicked() {
                    self.picked = (!is_picked).then(|| part.key.clone());
                }
                let remark = match &part.seat {
                    Some(seat) if part.info.is_ammunition => format!("loaded on {}", seat.at),
                    Some(seat) => format!("on {}", seat.at),
                    None if part.name != part.mesh => last_name(&part.mesh).into(),
                    None => return,
                };
                ui.add(egui::Label::new(RichText::new(remark).weak()).truncate());
            });
        }
        if stage.act.hidden == before { Ok(()) } else { stage.restage(&open.bank) }
    }

    fn prop_offset(&mut self, ui: &mut Ui, part: &Part) -> Outcome {
        let Some(old) = self.stage.as_ref().and_then(|stage| stage.offset_of(part)) else { return Ok(()) };
        heading(ui, &format!("Where {} sits", short(&part.name)));
        let mut offset = old;
        triple(ui, "Offset", &mut offset.translation, Offset::MAX_LENGTH, self.square * 0.002);
        triple(ui, "Rotation", &mut offset.degrees, Offset::MAX_DEGREES, 1.0);
        if offset == old { Ok(()) } else { self.move_prop(part, offset) }
    }

    /// Which of its model file's meshes a unit file lists: for the unit, or for one of the variants on show.
    fn meshes(&mut self, ui: &mut Ui, model: usize, part: &Part) -> Outcome {
        let (Some(open), Some(stage)) = (&self.open, &self.stage) else { return Ok(()) };
        let Some(report) = open.unit_file(&part.name) else { return Ok(()) };
        let draw = stage.frame.draws().iter().find(|draw| usize::from(draw.model()) == model);
        let Some(look) = draw.and_then(|draw| draw.appearance()) else { return Ok(()) };
        let variants = Vec::from_iter(stage.bank().appearance_info(look)?.variants().map(String::from));
        heading(ui, &format!("Meshes in {}", short(&report.model)));
        self.mesh_group = self.mesh_group.min(variants.len() - 1);
        ui.horizontal_wrapped(|ui| {
            for (group, variant) in variants.iter().enumerate() {
                let label = if group == 0 { "always".into() } else { format!("with {variant}") };
                ui.selectable_value(&mut self.mesh_group, group, label);
            }
        });
        let (unit, variant) = (self.library.drafts.open(report)?, &variants[self.mesh_group]);
        let (owner, mut change) = (owner(report, self.mesh_group, variant), None);
        for mesh in &report.meshes {
            let is_free = owner != Owner::Unit || !unit.is_optional(mesh);
            let mut is_listed = is_free && unit.lists(&owner, mesh);
            let switch = ui.add_enabled(is_free, egui::Checkbox::new(&mut is_listed, mesh));
            if switch.on_disabled_hover_text("A variant has it").changed() {
                change = Some(Change::Mesh(mesh.clone(), is_listed));
            }
        }
        change.map_or(Ok(()), |change| self.change_unit_file(&part.name, self.mesh_group, variant, &change))
    }
}
