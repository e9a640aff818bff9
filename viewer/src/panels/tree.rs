//! An anim tree's live weights, and its soldier's script state.

use super::{GREEN, heading};
use crate::act::{Order, Run};
use crate::stage::seconds;
use crate::{Outcome, Viewer};
use eframe::egui::{self, DragValue, RichText, Ui};
use throng::tree::behaviour::{EffectKind, Movement, Pose};

/// The variables that notes and poses change. A tree with a `body` can also be sent from pose to pose.
fn script(ui: &mut Ui, run: &mut Run) -> Outcome<Option<Order>> {
    heading(ui, "Script state");
    let state = run.crowd.tree_state(run.actor)?;
    let (has_body, mode) = (run.crowd.bank().tree_info(state.tree())?.node("body").is_ok(), state.anim_mode());
    let own = *run.soldiers.variables(run.actor)?;
    let heading_for = run.soldiers.command(&mut run.crowd, run.actor)?.heading_for();
    let goal @ (mut pose, mut movement) = heading_for.unwrap_or((own.pose, own.movement));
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

impl Viewer {
    pub(super) fn tree_details(&mut self, ui: &mut Ui) -> Outcome {
        let Some(stage) = &mut self.stage else { return Ok(()) };
        let (state, mut order) = (stage.run.crowd.tree_state(stage.run.actor)?, None);
        let tree = stage.bank().tree_info(state.tree())?;
        ui.weak("Click a node to play it alone, or drag its goal");
        let (height, rows) = (ui.spacing().interact_size.y, tree.nodes().len() - 1);
        let list = egui::ScrollArea::vertical().id_salt("nodes").auto_shrink([false, true]).max_height(340.0);
        list.show_rows(ui, height, rows, |ui, rows| -> Outcome {
            for (place, node) in tree.nodes().enumerate().skip(1 + rows.start).take(rows.len()) {
                let (live, depth) =
                    (state.node(node.id())?, std::iter::successors(node.parent(), |node| node.parent()).count());
                ui.horizontal(|ui| {
                    let mut goal = live.goal;
                    if ui.add(DragValue::new(&mut goal).range(0.0..=1000.0).speed(0.01).fixed_decimals(2)).changed() {
                        order = Some(Order::Weigh(place, node.name().into(), goal));
                    }
                    ui.add_space(10.0 * (depth - 1) as f32);
                    let name = RichText::new(node.name());
                    if ui.selectable_label(false, if live.is_visible { name.color(GREEN) } else { name }).clicked() {
                        order = Some(Order::Solo(place, node.name().into()));
                    }
                    if live.weight > 0.0 {
                        let phase = state.time(node.id()).map_or(String::new(), |phase| format!(" at {phase:.2}"));
                        ui.weak(format!("weight {:.2}{phase}", live.weight));
                    }
                });
            }
            Ok(())
        })
        .inner?;
        script(ui, &mut stage.run)?.or(order).map_or(Ok(()), |order| stage.order(order))
    }
}
