//! The ops for states and transitions.

use super::draft::{Applied, Draft, place};
use super::op::{self, Op};
use super::{Easing, MAX_DEPTH, MAX_TRANSITIONS, NodeKind, State, Sync, Transition, value};
use crate::source::suggest;

const ANY_STATE: &str = "Any State";

impl Draft {
    pub(super) fn is_any(&self, state: usize) -> bool {
        self.graph.states[state].output == self.graph.states[state].machine
    }

    /// A state that is not Any State.
    pub(super) fn real_state(&self, op: &mut Op, key: &str) -> Result<usize, String> {
        let (id, states) = (self.reference(op, key)?, &self.graph.states);
        match place(&id, 's', states.len()) {
            Some(state) if self.removed[states[state].output] => {
                Err(format!("`{key}` is {id}, which has been removed"))
            }
            Some(state) if self.is_any(state) => Err(format!("`{key}` is Any State, which only has transitions")),
            Some(state) => Ok(state),
            None => {
                let output = place(&id, 'n', self.removed.len());
                let is_meant = |state: &&State| state.name == id || Some(state.output) == output;
                let meant = states.iter().filter(|state| !self.removed[state.output]).find(is_meant);
                Err(self.unknown(key, &id, "state", meant.map(|state| format!("s{}", state.id))))
            }
        }
    }

    fn machine(&self, op: &mut Op) -> Result<usize, String> {
        let place = self.node(op, "machine")?;
        match &self.graph.nodes[place] {
            node if node.kind == NodeKind::StateMachine => Ok(place),
            node => Err(format!("`machine` is {}; it must be a motion.stateMachine", node.label())),
        }
    }

    /// With its Any State.
    fn states_of(&self, machine: usize) -> impl Iterator<Item = &State> {
        let machine = &self.graph.nodes[machine].machine;
        let places = machine.states.iter().copied().chain(machine.any.as_ref().map(|(id, _)| id - 1));
        places.map(|state| &self.graph.states[state])
    }

    pub(super) fn add_state(&mut self, op: &mut Op, done: &mut Applied) -> Result<(), String> {
        let (machine, name) = (self.machine(op)?, op.need("name", op::name)?);
        let (label, graph) = (self.graph.nodes[machine].label(), op.get("graph", value::text)?);
        if self.states_of(machine).any(|state| state.name == name) {
            return Err(format!("{label} already has a state `{name}`; give this one another name"));
        }
        done.id = Some(format!("s{}", self.graph.states.len() + 1));
        if op.is_set("any")? {
            if op.is_set("default")? || graph.is_some() {
                return Err("Any State plays nothing, so it takes neither `default` nor `graph`".into());
            }
            if let Some((_, first)) = &self.graph.nodes[machine].machine.any {
                return Err(format!("{label} already has an Any State, `{first}`; use that one"));
            }
            self.push_any(machine, name);
            return Ok(());
        }
        let outer = |&machine: &usize| Some(self.graph.states[self.graph.nodes[machine].owner?].machine);
        if std::iter::successors(Some(machine), outer).count() > MAX_DEPTH {
            return Err(format!("machines can lie {MAX_DEPTH} deep at most"));
        }
        let state = self.graph.states.len();
        let output = self.push_node(NodeKind::StateOutput, Some(state))?;
        self.graph.nodes[output].name.clone_from(&name);
        let (alias, graph) = (op.get("as", op::name)?.unwrap_or_default(), graph.map(Into::into));
        self.graph.states.push(State { alias, output, graph, ..self.new_state(machine, name) });
        let machine = &mut self.graph.nodes[machine].machine;
        machine.states.push(state);
        if op.is_set("default")? || machine.default.is_none() {
            machine.default = Some(state);
        }
        done.output = Some(format!("n{}", output + 1));
        Ok(())
    }

    fn new_state(&self, machine: usize, name: String) -> State {
        let (id, alias, origin) = (self.graph.states.len() + 1, String::new(), self.origin);
        State { id, name, alias, machine, output: machine, enter: false, exit: true, graph: None, origin }
    }

    fn push_any(&mut self, machine: usize, name: String) {
        let state = self.new_state(machine, name.clone());
        self.graph.nodes[machine].machine.any = Some((state.id, name));
        self.graph.states.push(state);
    }

    /// Takes a state out of its machine, with its transitions.
    pub(super) fn unlist(&mut self, state: usize) {
        let machine = &mut self.graph.nodes[self.graph.states[state].machine].machine;
        machine.states.retain(|&own| own != state);
        machine.transitions.retain(|own| own.from != Some(state) && own.to != state);
        machine.default = machine.default.filter(|&own| own != state).or(machine.states.first().copied());
    }

    pub(super) fn gate(&mut self, op: &mut Op) -> Result<(), String> {
        let state = self.real_state(op, "state")?;
        op.update("enter", &mut self.graph.states[state].enter, value::flag)?;
        op.update("exit", &mut self.graph.states[state].exit, value::flag)
    }

    /// An end of a transition, which is None for Any State.
    fn end(&mut self, op: &mut Op, key: &str, machine: usize) -> Result<Option<usize>, String> {
        let is_alias = op.need(key, value::text)?.starts_with('$');
        let given = self.reference(op, key)?;
        let named = self.states_of(machine).find(|state| state.name == given && !is_alias);
        let found = named.or_else(|| self.states_of(machine).find(|state| format!("s{}", state.id) == given));
        if let Some(state) = found {
            // A name comes before an id, and another state may be called `s1`.
            op.respell(key, state.name.clone());
            return Ok(Some(state.id - 1).filter(|&state| !self.is_any(state)));
        }
        if given == ANY_STATE {
            if self.graph.nodes[machine].machine.any.is_none() {
                self.push_any(machine, given);
            }
            return Ok(None);
        }
        let hint = suggest(&given, self.states_of(machine).map(|state| state.name.as_str()).chain([ANY_STATE]));
        let hint = if is_alias { "; a transition stays within one machine" } else { &hint };
        Err(format!("{} has no state `{given}`{hint}", self.graph.nodes[machine].label()))
    }

    pub(super) fn transition(&mut self, op: &mut Op) -> Result<(), String> {
        let machine = self.machine(op)?;
        let from = self.end(op, "from", machine)?;
        let to = self.end(op, "to", machine)?.ok_or("nothing may lead into Any State; it only serves as `from`")?;
        let target = &self.graph.states[to].name;
        if from == Some(to) {
            return Err(format!("`from` and `to` are both `{target}`, and must differ; Restart replays a clip"));
        }
        let transitions = &mut self.graph.nodes[machine].machine.transitions;
        let known = transitions.iter().position(|own| (own.from, own.to) == (from, to));
        if op.is_set("remove")? {
            let source = from.map_or(ANY_STATE, |from| &self.graph.states[from].name);
            transitions.remove(known.ok_or_else(|| format!("no transition leads from `{source}` to `{target}`"))?);
            return Ok(());
        }
        if known.is_none() {
            if transitions.len() == MAX_TRANSITIONS {
                return Err(format!("a machine can have {MAX_TRANSITIONS} transitions at most"));
            }
            transitions.push(Transition {
                from,
                to,
                duration: 0.2,
                easing: Easing::Linear,
                sync: Sync::Frozen,
                clamp_to_source: false,
                can_interrupt: false,
                origin: self.origin,
            });
        }
        let place = known.unwrap_or(transitions.len() - 1);
        let own = &mut transitions[place];
        op.update("duration", &mut own.duration, value::number)?;
        op.update("easing", &mut own.easing, |json| Ok(Easing::ALL[value::choice(json, &Easing::NAMES)?]))?;
        op.update("sync", &mut own.sync, |json| Ok(Sync::ALL[value::choice(json, &Sync::NAMES)?]))?;
        op.update("clampToSource", &mut own.clamp_to_source, value::flag)?;
        op.update("canInterrupt", &mut own.can_interrupt, value::flag)
    }
}
