//! An anim tree's live weights.

use super::GREEN;
use crate::act::Order;
use crate::{Outcome, Viewer};
use eframe::egui::{self, DragValue, RichText, Ui};

impl Viewer {
    pub(super) fn tree_details(&mut self, ui: &mut Ui) -> Outcome {
        let Some(stage) = &mut self.stage else { return Ok(()) };
        let (state, mut order) = (stage.run.crowd.tree_state(stage.run.actor)?, None);
        let tree = stage.bank().tree_info(state.tree())?;
        ui.weak("Click a node to play it alone, or drag its goal");
        let (height, rows) = (ui.spacing().interact_size.y, tree.nodes().len() - 1);
        let list = egui::ScrollArea::vertical().id_salt("nodes").auto_shrink([false, true]).max_height(380.0);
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
        order.map_or(Ok(()), |order| stage.order(order))
    }
}
