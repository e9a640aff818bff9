//! A unit's state, variants and speeds, and what has been tuned.

use super::timeline::{describe, distinct};
use super::{AMBER, heading, short};
use crate::act::Act;
use crate::{Outcome, Viewer};
use eframe::egui::{self, DragValue, Ui};
use std::collections::BTreeSet;
use std::time::Duration;
use throng::{Attack, Bank, Time, UnitInfo, ms};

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

fn choose(ui: &mut Ui, bank: &Bank, act: &mut Act) -> Outcome {
    let Some(unit) = act.unit(bank) else { return Ok(()) };
    let (states, variants) = (states(bank, &unit)?, bank.variants_of(unit.id())?);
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
        let label = |variant: &str| if variant.is_empty() { "no selection".to_owned() } else { variant.to_owned() };
        egui::ComboBox::from_id_salt("variant").width(150.0).selected_text(label(&act.variant)).show_ui(ui, |ui| {
            for variant in [""].into_iter().chain(variants) {
                ui.selectable_value(&mut act.variant, variant.into(), label(variant));
            }
        });
    });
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
    if (act.speed.is_some() || act.attack.is_some()) && ui.button("Back to the template's").clicked() {
        (act.speed, act.attack) = (None, None);
    }
    Ok(())
}

/// The number of the `speed="N"` that ends a message about sliding feet.
fn cure(message: &str) -> Option<u32> {
    message.rsplit_once("speed=\"")?.1.strip_suffix('"')?.parse().ok()
}

impl Viewer {
    pub(super) fn unit_details(&mut self, ui: &mut Ui) -> Outcome {
        let (Some(open), Some(stage)) = (&self.open, &mut self.stage) else { return Ok(()) };
        let before = stage.act.clone();
        choose(ui, &open.bank, &mut stage.act)?;
        if stage.act != before {
            stage.time = if stage.act.state == before.state { stage.time } else { Time::ZERO };
            stage.restage(&open.bank)?;
            // The camera only draws back, so that going from state to state does not shake it.
            self.framed
                .iter_mut()
                .filter(|_| stage.act.state != before.state)
                .for_each(|points| points.extend(stage.outline()));
        }
        let (span, mut tuned) = (stage.run.crowd.span(), None);
        for model in span.models(stage.run.actor, stage.time)?.filter(|model| model.is_ammunition) {
            let name = model.id.map_or(Ok(""), |model| open.bank.model_name(model))?;
            ui.label(format!("Ammunition {} is {}", short(name), if model.is_shown { "shown" } else { "hidden" }));
        }

        heading(ui, "Clips");
        let is_attack = stage.act.timing(&open.bank).is_some();
        for playing in distinct(span.animations(stage.run.actor, stage.time)?) {
            let (clip, mut speed) = (open.bank.clip_info(playing.clip)?.name(), playing.speed);
            let is_timed = is_attack && playing.markers.iter().any(|marker| marker.kind == throng::EventKind::Event);
            ui.horizontal(|ui| {
                let field =
                    DragValue::new(&mut speed).range(1..=100_000).clamp_existing_to_range(false).prefix("speed ");
                ui.add_enabled(!is_timed, field).on_disabled_hover_text("The hits set its pace");
                ui.add(egui::Label::new(short(clip)).truncate());
            });
            let problems = open.loaded.problems.iter().flatten().filter(|problem| problem.rule() == "sliding-feet");
            let mut cures = problems.filter(|problem| problem.message().contains(&format!(" {clip}:")));
            let is_gait = playing.model == 0 && stage.act.ground_speed(&open.bank).is_some();
            match cures.find_map(|problem| cure(problem.message())).filter(|_| is_gait) {
                Some(cure) if cure != playing.speed => drop(ui.horizontal(|ui| {
                    ui.colored_label(AMBER, format!("The feet keep pace at speed=\"{cure}\""));
                    speed = if ui.button("Try it").clicked() { cure } else { speed };
                })),
                None if is_gait && open.loaded.problems.is_none() => {
                    drop(ui.weak("Open the sources to measure the feet"))
                }
                _ => {}
            }
            if speed != playing.speed {
                tuned = Some((open.bank.with_speed(playing.id, speed)?, describe(&open.bank, &playing)?, speed));
            }
        }

        if !open.changes.is_empty() {
            heading(ui, "Not saved: copy these into the XML");
        }
        for ((animation, _), xml) in &open.changes {
            ui.weak(animation);
            ui.horizontal(|ui| {
                if ui.button("Copy").clicked() {
                    ui.ctx().copy_text(xml.clone());
                }
                ui.monospace(xml);
            });
        }
        tuned.map_or(Ok(()), |(bank, animation, speed)| {
            self.tune(bank, animation, "speed".into(), format!("speed=\"{speed}\""))
        })
    }
}
