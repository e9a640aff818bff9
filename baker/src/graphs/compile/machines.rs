//! States and transitions.

use super::compiler::{Compiler, Result, easing};
use crate::steps::time::duration_us;
use throng_formats::bank::Run;
use throng_formats::bank::graphs::{Node, State, Transition};
use throng_formats::source::graph::{Machine, Sync};

impl Compiler<'_, '_> {
    /// Fills in a machine's node.
    pub(super) fn machine(&mut self, machine: &Machine, node: &mut Node) -> Result<()> {
        let mut states = Vec::new();
        for &place in &machine.states {
            let state = &self.graph.states[place];
            let [enter, exit] = ["Enter", "Exit"].map(|gate| self.graph.nodes[state.output].wire(gate));
            states.push(State {
                name: self.builder.name(&state.name),
                transitions: self.transitions(machine, Some(place)),
                enter: self.value(enter, state.enter.into())?,
                exit: self.value(exit, state.exit.into())?,
                enter_triggers: self.triggers(enter),
                exit_triggers: self.triggers(exit),
            });
        }
        node.link = place_of(machine, machine.default).into();
        (node.list, node.any) = (Run::append(&mut self.tables().states, states), self.transitions(machine, None));
        Ok(())
    }

    fn transitions(&mut self, machine: &Machine, from: Option<usize>) -> Run {
        let transitions = machine.transitions.iter().filter(|transition| transition.from == from).map(|transition| {
            let flags = [
                (transition.sync != Sync::Frozen, Transition::MATCH_SOURCE),
                (transition.sync == Sync::Synchronized, Transition::KEEP_PACE),
                (transition.clamp_to_source, Transition::CLAMP_TO_SOURCE),
                (transition.can_interrupt, Transition::CAN_INTERRUPT),
            ];
            Transition {
                duration_us: duration_us(transition.duration),
                to: place_of(machine, Some(transition.to)),
                easing: easing(transition.easing),
                flags: flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).sum(),
            }
        });
        Run::append(&mut self.tables().transitions, transitions)
    }
}

fn place_of(machine: &Machine, state: Option<usize>) -> u16 {
    machine.states.iter().position(|&own| Some(own) == state).unwrap_or(0) as u16
}
