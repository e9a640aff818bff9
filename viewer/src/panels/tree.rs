//! An anim tree's live weights, and its soldier's script state.

use super::{GREEN, heading};
use crate::act::{Order, Run};
use crate::stage::seconds;
use crate::{Outcome, Viewer};
use eframe::egui::{self, DragValue, RichText, Ui};
use throng::tree::behaviour::{EffectKind, Movement, Pose};
use throng::tree::{LiveNode, NodeInfo};

fn indent(node: NodeInfo) -> f32 {
    10.0 * std::iter::successors(node.parent(), |node| node.parent()).skip(1).count() as f32
}

fn name(node: NodeInfo, live: LiveNode) -> RichText {
    let name = RichText::new(node.name());
    if live.is_visible { name.color(GREEN) } else { name }
}

/// The variables that notes and poses change. A tree with a `body` can also be sent from pose to pose.
fn script(ui: &mut Ui, run: &mut Run) -> Outcome<Option<Order>> {
    heading(ui, "Script state");
    let state = run.crowd.tree_state(run.actor)?;
    let (has_body, mode) = (run.crowd.bank().tree_info(state.tree())?.node("body").is_ok(), state.anim_mode());
    let own = *run.soldiers.variables(run.actor)?;
    let destination = run.soldiers.command(&mut run.crowd, run.actor)?.destination();
    let goal @ (mut pose, mut movement) = destination.unwrap_or((own.pose, own.movement));
    if has_body {
        ui.horizontal(|ui| {
            for one in [Pose::Stand, Pose::Crouch, Pose::Prone] {
                ui.selectable_value(&mut pose, one, one.as_str());
            }
            ui.separator();
            for &one in Movement::ALL {
                ui.selectable_value(&mut movement, one, one.as_str());
            }
        });
    }
    egui::Grid::new("variables").min_col_width(58.0).show(ui, |ui| {
        let rows = [
            [("Pose", own.pose.as_str()), ("Movement", own.movement.as_str())],
            [("Alertness", own.alertness.as_str()), ("Gun hand", own.gun_hand.as_str())],
            [("Melee", own.melee_state.as_str()), ("Anim mode", &format!("{mode:?}").to_lowercase())],
        ];
        for row in rows {
            for (name, value) in row {
                ui.weak(name);
                ui.label(value);
            }
            ui.end_row();
        }
    });
    let effect = run.effects.last().map_or("Nothing is asked of the game yet".into(), |effect| {
        let what = match effect.kind {
            EffectKind::Sound(sound) => format!("the sound {sound}"),
            other => format!("{other:?}"),
        };
        format!("At {:.3} s it asked for {what}", seconds(effect.time))
    });
    ui.add(egui::Label::new(RichText::new(effect).weak()).truncate());
    Ok(((pose, movement) != goal).then_some(Order::Route(pose, movement)))
}

/// Only the nodes that have any, which the list of a large tree would scatter.
fn weights(ui: &mut Ui, run: &Run) -> Outcome {
    heading(ui, "Live weights");
    let state = run.crowd.tree_state(run.actor)?;
    for node in run.crowd.bank().tree_info(state.tree())?.nodes().skip(1) {
        let live = state.node(node.id())?;
        if live.weight > 0.0 {
            let phase = state.phase(node.id()).map_or(String::new(), |phase| format!(" at {phase:.2}"));
            ui.horizontal(|ui| {
                ui.add_space(indent(node));
                ui.label(name(node, live));
                ui.add(egui::Label::new(RichText::new(format!("weight {:.2}{phase}", live.weight)).weak()).truncate());
            });
        }
    }
    Ok(())
}

impl Viewer {
    pub(super) fn tree_details(&mut self, ui: &mut Ui) -> Outcome {
        let Some(stage) = &mut self.stage else { return Ok(()) };
        let (state, mut order) = (stage.run.crowd.tree_state(stage.run.actor)?, None);
        let tree = stage.bank().tree_info(state.tree())?;
        ui.weak("Click a node to play it alone, or drag its goal");
        let (height, gap, rows) = (ui.spacing().interact_size.y, ui.spacing().item_spacing.y, tree.nodes().len() - 1);
        let list = egui::ScrollArea::vertical()
            .id_salt("nodes")
            .auto_shrink([false, true])
            .max_height(12.0 * (height + gap) - gap);
        list.show_rows(ui, height, rows, |ui, rows| -> Outcome {
            for (place, node) in tree.nodes().enumerate().skip(1 + rows.start).take(rows.len()) {
                let live = state.node(node.id())?;
                ui.horizontal(|ui| {
                    let mut goal = live.goal;
                    if ui.add(DragValue::new(&mut goal).range(0.0..=1000.0).speed(0.01).fixed_decimals(2)).changed() {
                        order = Some(Order::Weigh(place, node.name().into(), goal));
                    }
                    ui.add_space(indent(node));
                    if ui.selectable_label(false, name(node, live)).clicked() {
                        order = Some(Order::Solo(place, node.name().into()));
                    }
                });
            }
            Ok(())
        })
        .inner?;
        let order = script(ui, &mut stage.run)?.or(order);
        weights(ui, &stage.run)?;
        order.map_or(Ok(()), |order| stage.order(order))
    }
}
