//! A unit's state and variants, its speed over the ground, and its attack.

use super::{last_name, reach, short};
use crate::act::Act;
use crate::viewer::Open;
use crate::{Outcome, Viewer};
use eframe::egui::{self, DragValue, Ui};
use std::collections::BTreeSet;
use std::time::Duration;
use throng::{Attack, Bank, Time, UnitInfo, ms};

/// A unit with more groups of variants than this has them folded away.
const MOST_GROUPS: usize = 6;

/// Those that it has clips for, and those that it can be in without one.
pub fn states<'a>(bank: &'a Bank, unit: &UnitInfo) -> Outcome<BTreeSet<&'a str>> {
    let attacks = unit.attacks().filter_map(|(state, _)| bank.text(state).ok());
    Ok(bank.states_of(unit.id())?.into_iter().chain(attacks).chain(["idle"]).collect())
}

fn milliseconds(ui: &mut Ui, label: &str, duration: Duration, least: u64) -> Duration {
    let mut number = duration.as_millis() as u64;
    ui.label(label);
    let field = DragValue::new(&mut number).range(least..=60_000).clamp_existing_to_range(false).speed(5).suffix(" ms");
    if ui.add(field).changed() { ms(number) } else { duration }
}

/// The groups in which the game can select, each with a name for it and those of its variants.
fn groups<'a>(open: &'a Open, unit: &UnitInfo) -> Outcome<Vec<(String, Vec<&'a str>)>> {
    let (states, mut groups) = (states(&open.bank, unit)?, Vec::<(String, Vec<&str>)>::new());
    for (model, place, mut variants) in open.bank.groups_of(unit.id())? {
        let has_choice = variants.len() > 1;
        variants.retain(|name| !name.is_empty() && !states.contains(name));
        // A name counts in every group that has it, so a group with no new name needs no box of its own.
        if has_choice
            && !variants.is_empty()
            && !groups.iter().any(|(_, known)| variants.iter().all(|own| known.contains(own)))
        {
            let model = open.bank.model_name(model)?;
            let name = open.unit_file(model).and_then(|report| report.groups.get(place.checked_sub(1)?));
            // Actor XML does not name its groups.
            groups.push((name.cloned().unwrap_or_else(|| format!("group of {}", variants[0])), variants));
        }
    }
    Ok(groups)
}

fn select(ui: &mut Ui, groups: &[(String, Vec<&str>)], selected: &mut Vec<String>) {
    for (place, (group, variants)) in groups.iter().enumerate() {
        let old = variants.iter().copied().find(|variant| selected.iter().any(|name| name == variant));
        let (mut new, text) = (old, format!("{group}: {}", old.unwrap_or("no selection")));
        egui::ComboBox::from_id_salt(place).width(ui.available_width()).truncate().selected_text(text).show_ui(
            ui,
            |ui| {
                for variant in [None].into_iter().chain(variants.iter().copied().map(Some)) {
                    ui.selectable_value(&mut new, variant, variant.unwrap_or("no selection"));
                }
            },
        );
        if new != old {
            selected.retain(|name| !variants.contains(&name.as_str()));
            selected.extend(new.map(String::from));
        }
    }
}

fn choose(ui: &mut Ui, open: &Open, act: &mut Act) -> Outcome {
    let Some(unit) = act.unit(&open.bank) else { return Ok(()) };
    let (states, groups) = (states(&open.bank, &unit)?, groups(open, &unit)?);
    egui::ScrollArea::vertical().id_salt("states").max_height(130.0).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            for state in states {
                if ui.selectable_label(act.state == state, state).clicked() {
                    (act.state, act.speed, act.attack) = (state.into(), None, None);
                }
            }
        })
    });
    ui.separator();
    ui.horizontal(|ui| {
        let (mut is_seeded, mut seed) = (act.seed.is_some(), act.seed.unwrap_or(1));
        ui.checkbox(&mut is_seeded, "Seed");
        ui.add_enabled(is_seeded, DragValue::new(&mut seed).speed(0.1));
        act.seed = is_seeded.then_some(seed);
    });
    if groups.len() > MOST_GROUPS {
        ui.collapsing("Selections", |ui| select(ui, &groups, &mut act.variants));
    } else {
        select(ui, &groups, &mut act.variants);
    }
    ui.separator();
    Ok(())
}

/// The ground speed and the attack's times, which are tried out and never saved.
fn pace(ui: &mut Ui, bank: &Bank, act: &mut Act) {
    ui.horizontal(|ui| {
        if let Some(mut speed) = act.ground_speed(bank) {
            ui.label("Ground speed");
            if ui.add(DragValue::new(&mut speed).range(0.0..=1000.0).speed(0.02).max_decimals(2)).changed() {
                act.speed = Some(speed);
            }
        }
        if let Some(old) = act.timing(bank) {
            let new = Attack::every(milliseconds(ui, "Repeat", old.repeat(), 20));
            let new = new.first_hit_in(milliseconds(ui, "First hit", old.first_hit(), 0));
            act.attack = if new == old { act.attack } else { Some(new) };
        }
    });
    if (act.speed.is_some() || act.attack.is_some()) && ui.button("Back to the unit's own").clicked() {
        (act.speed, act.attack) = (None, None);
    }
}

impl Viewer {
    pub(super) fn unit_choices(&mut self, ui: &mut Ui) -> Outcome {
        let (Some(open), Some(stage)) = (&self.open, &mut self.stage) else { return Ok(()) };
        let before = stage.act.clone();
        choose(ui, open, &mut stage.act)?;
        if stage.act != before {
            stage.time = if stage.act.state == before.state { stage.time } else { Time::ZERO };
            stage.restage(&open.bank)?;
            // The camera only draws back, so that going from state to state does not shake it.
            self.framed
                .iter_mut()
                .filter(|_| stage.act.state != before.state)
                .for_each(|points| points.extend(stage.outline()));
        }
        Ok(())
    }

    pub(super) fn unit_timing(&mut self, ui: &mut Ui) -> Outcome {
        let (Some(open), Some(stage)) = (&self.open, &mut self.stage) else { return Ok(()) };
        let before = stage.act.clone();
        pace(ui, &open.bank, &mut stage.act);
        if stage.act != before {
            stage.restage(&open.bank)?;
        }
        for part in stage.parts()?.iter().filter(|part| part.info.is_ammunition) {
            let how = if part.info.is_shown { "shown" } else { "hidden" };
            ui.label(format!("Ammunition {} is {how}", short(&part.name)));
        }
        self.target(ui);
        self.clips(ui)
    }

    fn target(&mut self, ui: &mut Ui) {
        let Some(stage) = self.stage.as_ref().filter(|stage| stage.act.timing(stage.bank()).is_some()) else { return };
        ui.horizontal(|ui| {
            let mut is_shown = self.range.is_some();
            ui.checkbox(&mut is_shown, "Target");
            self.range = is_shown.then(|| self.range.unwrap_or((self.height / self.square).ceil() * self.square));
            if let Some(range) = &mut self.range {
                ui.add(
                    DragValue::new(range).range(0.0..=10_000.0).speed(self.square * 0.02).max_decimals(2).prefix("at "),
                );
            }
        });
        if let Some(trail) = stage.trail().filter(|_| self.range.is_some() || self.overlays.trail)
            && let Some(tip) = reach::hits(stage).find_map(|hit| trail.tip_at(hit))
        {
            ui.label(format!("At the hit, {} reaches {:.2}", last_name(&trail.mesh), tip.z));
        }
    }
}
