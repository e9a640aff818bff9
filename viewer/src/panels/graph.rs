//! A graph's parameters, live states and gates.

use super::{GREEN, RED, heading};
use crate::act::Order;
use crate::{Outcome, Viewer};
use eframe::egui::{self, DragValue, Ui};
use throng::Bank;
use throng::graph::{GraphState, ParameterInfo, ParameterKind};

fn edit(
    ui: &mut Ui,
    bank: &Bank,
    state: &GraphState,
    ParameterInfo { id, name, kind, .. }: ParameterInfo,
) -> Outcome<Option<Order>> {
    let set = |number: f32| Order::Set(name.into(), [number, 0.0, 0.0]);
    let numbers = |ui: &mut Ui, mut numbers: [f32; 3], count: usize, step: f32| {
        let mut changed = false;
        for number in &mut numbers[..count] {
            changed |= ui.add(DragValue::new(number).speed(step)).changed();
        }
        ui.label(name);
        changed.then(|| Order::Set(name.into(), numbers))
    };
    Ok(match kind {
        ParameterKind::Float => numbers(ui, [state.float(id)?; 3], 1, 0.02),
        ParameterKind::Int => numbers(ui, [state.int(id)? as f32; 3], 1, 1.0),
        ParameterKind::Vector => numbers(ui, state.vector(id)?.into(), 3, 0.02),
        ParameterKind::Bool => {
            let mut flag = state.bool(id)?;
            ui.checkbox(&mut flag, name).changed().then(|| set(flag.into()))
        }
        ParameterKind::Trigger => {
            let waits = state.bool(id)?;
            ui.add(egui::Button::new(name).selected(waits)).clicked().then(|| set((!waits).into()))
        }
        ParameterKind::Target => {
            let (target, mut is_set) = state.target(id)?.map_or(([0.0, 1.5, 2.0], false), |place| (place.into(), true));
            let toggled = ui.checkbox(&mut is_set, "").changed();
            let order = if is_set { Order::Set(name.into(), target) } else { Order::Name(name.into(), String::new()) };
            numbers(ui, target, 3, 0.02).or(toggled.then_some(order))
        }
        _ => {
            // What is being typed is not yet a name of the bank's.
            let (key, own) = (ui.id().with(name), state.id(id)?.map_or(Ok(""), |name| bank.text(name))?);
            let mut text = ui.data_mut(|data| data.remove_temp::<String>(key)).unwrap_or(own.into());
            let field = ui.add(egui::TextEdit::singleline(&mut text).desired_width(110.0));
            ui.label(name);
            if field.has_focus() {
                ui.data_mut(|data| data.insert_temp(key, text.clone()));
            }
            field.lost_focus().then(|| Order::Name(name.into(), text))
        }
    })
}

impl Viewer {
    pub(super) fn graph_details(&mut self, ui: &mut Ui) -> Outcome {
        let Some(stage) = &mut self.stage else { return Ok(()) };
        let (state, mut order) = (stage.run.crowd.graph_state(stage.run.actor)?, None);
        for parameter in state.graph().parameters() {
            order = ui.horizontal(|ui| edit(ui, stage.bank(), &state, parameter)).inner?.or(order);
        }
        for (place, machine) in state.graph().machines().enumerate() {
            heading(ui, &format!("Machine {}", machine.name()));
            let grid = egui::Grid::new(("machine", place)).show(ui, |ui| -> Outcome {
                for own in machine.states() {
                    let gates = state.gates(own.id())?;
                    match state.live_states().find(|live| live.state.id() == own.id()) {
                        Some(live) if live.is_current => {
                            ui.colored_label(GREEN, format!("{} {:.0}%", own.name(), live.weight * 100.0))
                        }
                        Some(live) => ui.label(format!("{} {:.0}%", own.name(), live.weight * 100.0)),
                        None => ui.weak(own.name()),
                    };
                    for (gate, is_open) in [("Enter", gates.enter), ("Exit", gates.exit)] {
                        let (colour, word) = if is_open { (GREEN, "open") } else { (RED, "closed") };
                        ui.colored_label(colour, format!("{gate} {word}"));
                    }
                    ui.end_row();
                }
                Ok(())
            });
            grid.inner?;
        }
        order.map_or(Ok(()), |order| stage.order(order))
    }
}
