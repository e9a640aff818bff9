//! Read-only views of a bank's graphs, and the handles that they find.

use super::program::Program;
use crate::core::bank::{handles, optional};
use crate::{Bank, Error, ErrorKind, GraphId, Result, RigId};
use std::time::Duration;
use throng_formats::bank::graphs::{Kind, Node, Parameter, State};
use throng_formats::bank::{Run, Tables};
use throng_formats::suggest;

handles! {
    /// A parameter of a graph.
    ParameterId in graphs.parameters, "parameter";
    /// A state of one of a graph's machines.
    StateId in graphs.states, "state";
    /// A clip node of a graph, which can take attack timing.
    ClipNodeId in graphs.nodes, "node";
}

/// What a parameter holds. A graph file calls a Float `Number`, a Bool `Flag` and an Int `Integer`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParameterKind {
    /// A float.
    Float,
    /// True or false.
    Bool,
    /// A Bool that turns false when a transition fires on it.
    Trigger,
    /// A whole number.
    Int,
    /// One of the bank's names, or none.
    Id,
    /// Three floats.
    Vector,
    /// A place in the world, or none.
    Target,
}

impl ParameterKind {
    #[inline]
    pub(super) fn of(parameter: &Parameter) -> Self {
        [Self::Float, Self::Bool, Self::Trigger, Self::Int, Self::Id, Self::Vector, Self::Target]
            [usize::from(parameter.kind)]
    }
}

/// A parameter of a graph.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParameterInfo<'a> {
    /// Its handle.
    pub id: ParameterId,
    /// Its name.
    pub name: &'a str,
    /// What it holds.
    pub kind: ParameterKind,
}

/// A transition of a machine.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TransitionInfo<'a> {
    /// None for Any State.
    pub from: Option<StateInfo<'a>>,
    /// Its target.
    pub to: StateInfo<'a>,
    /// Its fade; zero for a cut.
    pub duration: Duration,
}

/// An animation graph of a bank.
#[derive(Clone, Copy, Debug)]
pub struct GraphInfo<'a> {
    pub(super) bank: &'a Bank,
    pub(super) index: u32,
}

/// A state machine of a graph.
#[derive(Clone, Copy, Debug)]
pub struct MachineInfo<'a> {
    pub(super) graph: GraphInfo<'a>,
    pub(super) node: u16,
}

/// A state of a machine.
#[derive(Clone, Copy, Debug)]
pub struct StateInfo<'a> {
    pub(super) machine: MachineInfo<'a>,
    pub(super) place: u16,
}

impl Bank {
    /// Describes one of the bank's graphs.
    ///
    /// # Errors
    /// If the handle is another bank's.
    pub fn graph_info(&self, id: GraphId) -> Result<GraphInfo<'_>> {
        Ok(GraphInfo { bank: self, index: id.checked(self)? })
    }

    /// Lists the bank's graphs.
    pub fn graphs(&self) -> impl Iterator<Item = GraphInfo<'_>> + Clone {
        (0..self.tables().graphs.graphs.len() as u32).map(|index| GraphInfo { bank: self, index })
    }
}

impl<'a> GraphInfo<'a> {
    #[inline]
    pub(super) fn program(&self) -> Program<'a> {
        Program::new(self.bank.tables(), self.index)
    }

    /// Its handle.
    pub fn id(&self) -> GraphId {
        GraphId::new(self.bank.tag(), self.index)
    }

    /// Its file's name, without `.animgraph.json`.
    pub fn name(&self) -> &'a str {
        self.bank.tables().name(self.program().graph.name)
    }

    /// The rig of its clips; none if it has no clips.
    pub fn rig(&self) -> Option<RigId> {
        optional(self.bank.tag(), self.program().graph.rig, RigId::new)
    }

    /// Its parameters, in the order of their declaration.
    pub fn parameters(&self) -> impl Iterator<Item = ParameterInfo<'a>> + Clone + use<'a> {
        let (t, tag) = (self.bank.tables(), self.bank.tag());
        self.program().graph.parameters.indices().map(move |index| {
            let record = &t.graphs.parameters[index as usize];
            ParameterInfo {
                id: ParameterId::new(tag, index),
                name: t.name(record.name),
                kind: ParameterKind::of(record),
            }
        })
    }

    /// Finds a parameter.
    ///
    /// # Errors
    /// If it has none of that name. This and the other look-ups suggest the nearest.
    pub fn parameter(&self, name: &str) -> Result<ParameterId> {
        self.find("parameter", name, self.parameters().map(|parameter| (parameter.name, parameter.id)))
    }

    /// Its machines, each before those inside it.
    pub fn machines(&self) -> impl Iterator<Item = MachineInfo<'a>> + Clone + use<'a> {
        let (graph, nodes) = (*self, (0..).zip(self.program().nodes));
        nodes.filter(|(_, node)| node.kind() == Kind::Machine).map(move |(node, _)| MachineInfo { graph, node })
    }

    /// Finds a machine by its [name](MachineInfo::name).
    ///
    /// # Errors
    /// If none has that name, or several have.
    pub fn machine(&self, name: &str) -> Result<MachineInfo<'a>> {
        self.find("machine", name, self.machines().map(|machine| (machine.name(), machine)))
    }

    /// Finds a clip node by its name, or if it has none by what `as` called it, or by its id, such as `n7`. Failing
    /// those, the name may be that of a state whose pose is the clip.
    ///
    /// # Errors
    /// If none has that name, or several have.
    pub fn clip_node(&self, name: &str) -> Result<ClipNodeId> {
        let (p, tag) = (self.program(), self.bank.tag());
        let clips = p.graph.nodes.indices().zip(p.nodes).filter(|(_, node)| node.kind() == Kind::Clip);
        let named = |name_of: fn(&Tables, &[Node], &Node) -> u32| {
            clips.clone().map(move |(index, node)| (p.t.name(name_of(p.t, p.nodes, node)), ClipNodeId::new(tag, index)))
        };
        let state_of = |t: &Tables, nodes: &[Node], node: &Node| match nodes.get(usize::from(node.parent)) {
            Some(parent) if parent.kind() == Kind::Machine => {
                parent.list.of(t.graphs.states)[usize::from(node.place)].name
            }
            _ => node.name,
        };
        let ways = [named(|_, _, node| node.name), named(|_, _, node| node.id), named(state_of)];
        let way = ways.iter().find(|&way| way.clone().any(|(own, _)| own == name)).unwrap_or(&ways[0]);
        self.find("clip node", name, way.clone())
    }

    fn find<T>(&self, what: &str, name: &str, named: impl Iterator<Item = (&'a str, T)> + Clone) -> Result<T> {
        let (graph, mut found) = (self.name(), named.clone().filter(|&(own, _)| own == name));
        match (found.next(), found.next()) {
            (Some((_, only)), None) => Ok(only),
            (Some(_), Some(_)) => {
                let message = format_args!("graph `{graph}` has more than one {what} `{name}`; rename all but one");
                Err(Error::new(ErrorKind::AmbiguousName, message))
            }
            _ => {
                let hint = suggest(name, named.map(|(own, _)| own));
                Err(Error::new(ErrorKind::UnknownName, format_args!("graph `{graph}` has no {what} `{name}`{hint}")))
            }
        }
    }

    #[cold]
    pub(super) fn foreign(&self, what: &str) -> Error {
        let message =
            format_args!("the {what} is not of graph `{}`, which the actor has; look it up there", self.name());
        Error::new(ErrorKind::ForeignHandle, message)
    }
}

impl<'a> MachineInfo<'a> {
    pub(super) fn record(&self) -> &'a Node {
        &self.graph.program().nodes[usize::from(self.node)]
    }

    /// Its name, or if it has none what `as` called it, or else its id.
    pub fn name(&self) -> &'a str {
        self.graph.bank.tables().name(self.record().name)
    }

    /// The state whose pose it is part of.
    pub fn owner(&self) -> Option<StateInfo<'a>> {
        let nodes = self.graph.program().nodes;
        let mut line = std::iter::successors(Some(self.record()), |node| nodes.get(usize::from(node.parent)));
        let pose =
            line.find(|node| nodes.get(usize::from(node.parent)).is_some_and(|up| up.kind() == Kind::Machine))?;
        Some(StateInfo { machine: Self { node: pose.parent, ..*self }, place: pose.place })
    }

    /// Its states, in the order of their making. Any State is not one.
    pub fn states(&self) -> impl Iterator<Item = StateInfo<'a>> + Clone + use<'a> {
        let machine = *self;
        (0..self.record().list.len as u16).map(move |place| StateInfo { machine, place })
    }

    /// Finds a state.
    ///
    /// # Errors
    /// If it has none of that name.
    pub fn state(&self, name: &str) -> Result<StateInfo<'a>> {
        self.graph.find("state", name, self.states().map(|state| (state.name(), state)))
    }

    /// The state that it starts in.
    pub fn default_state(&self) -> StateInfo<'a> {
        StateInfo { machine: *self, place: self.record().link as u16 }
    }

    /// Its transitions: those from Any State, and then each state's, in the order in which they are tried.
    pub fn transitions(&self) -> impl Iterator<Item = TransitionInfo<'a>> + Clone + use<'a> {
        let (machine, table) = (*self, self.graph.program().g.transitions);
        let own = self.states().map(|state| (Some(state), state.record().transitions));
        [(None, self.record().any)].into_iter().chain(own).flat_map(move |(from, run): (_, Run)| {
            run.of(table).iter().map(move |record| TransitionInfo {
                from,
                to: StateInfo { machine, place: record.to },
                duration: Duration::from_micros(record.duration_us.into()),
            })
        })
    }
}

impl<'a> StateInfo<'a> {
    pub(super) fn record(&self) -> &'a State {
        &self.machine.graph.program().g.states[self.id().index()]
    }

    /// Its handle.
    pub fn id(&self) -> StateId {
        StateId::new(self.machine.graph.bank.tag(), self.machine.record().list.start + u32::from(self.place))
    }

    /// Its name, which no other state of its machine has.
    pub fn name(&self) -> &'a str {
        self.machine.graph.bank.tables().name(self.record().name)
    }

    /// Its machine.
    pub fn machine(&self) -> MachineInfo<'a> {
        self.machine
    }
}
