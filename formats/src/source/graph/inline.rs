//! Reads a graph file, with the files that its states play.

use super::{Draft, Graph, MAX_BYTES, MAX_FILE_DEPTH, MAX_NODES, MAX_PARAMETERS, Parameter};
use crate::source::{Files, SourceError};
use std::collections::BTreeMap;

/// The graph at `path`, flat: each state that plays a file has its own copy of that file's nodes, and parameters of one
/// name are one. A file is looked for beside the one that names it, and then from the root of `files`.
///
/// # Errors
/// A file cannot be read, has a wrong op or plays itself; two disagree on a parameter; or a limit is passed.
pub fn read(files: &Files, path: &str) -> Result<Graph, SourceError> {
    Reader { files, chain: Vec::new(), done: BTreeMap::new() }.read(path)
}

struct Reader<'a> {
    files: &'a Files,
    /// The files that are being read, outermost first.
    chain: Vec<String>,
    done: BTreeMap<String, Graph>,
}

impl Reader<'_> {
    fn read(&mut self, path: &str) -> Result<Graph, SourceError> {
        let file = self.files.display(path);
        let mut draft = Draft::new(&file);
        draft.apply(&file, &self.files.read_text(path, MAX_BYTES)?)?;
        let mut graph = draft.graph();
        self.chain.push(path.into());
        for (place, state) in graph.states.clone().into_iter().enumerate() {
            let Some(reference) = &state.graph else { continue };
            let fault = |graph: &Graph, cause: String| {
                graph.fault(state.origin, format!("the state `{}` plays `{reference}`, but {cause}", state.name))
            };
            let played = self.find(path, reference).map_err(|cause| fault(&graph, cause))?;
            if !self.done.contains_key(&played) {
                let inner = self.read(&played)?;
                self.done.insert(played.clone(), inner);
            }
            inline(&mut graph, place, self.done[&played].clone()).map_err(|cause| fault(&graph, cause))?;
        }
        self.chain.pop();
        Ok(graph)
    }

    fn find(&self, path: &str, reference: &str) -> Result<String, String> {
        let beside = self.files.find(&Files::beside(path, reference)).map_err(|fault| fault.message)?;
        let found = beside.or_else(|| self.files.find(reference).ok().flatten());
        let found = found.ok_or("there is no such file; give its path from this file's folder")?;
        if let Some(first) = self.chain.iter().position(|own| *own == found) {
            let circle = self.chain[first..].join(" plays ");
            return Err(format!("that makes a cycle, as {circle} plays {found}; give the state nodes of its own"));
        }
        if self.chain.len() == MAX_FILE_DEPTH {
            return Err(format!("files can play each other {MAX_FILE_DEPTH} deep at most"));
        }
        Ok(found)
    }
}

fn inline(graph: &mut Graph, state: usize, mut inner: Graph) -> Result<(), String> {
    let (nodes, states, files) = (graph.nodes.len(), graph.states.len(), graph.files.len());
    if nodes + inner.nodes.len() > MAX_NODES {
        return Err(format!("with that the graph has more than {MAX_NODES} nodes"));
    }
    inner.renumber(|node| Some(node + nodes), |state| state + states);
    let root = inner.root.ok_or("that graph has no root; add a pose node to it")?;
    let of_nodes = inner.nodes.iter_mut().flat_map(|node| {
        node.machine.transitions.iter_mut().map(|transition| &mut transition.origin).chain([&mut node.origin])
    });
    let origins = of_nodes.chain(inner.states.iter_mut().map(|state| &mut state.origin));
    origins.chain(inner.parameters.iter_mut().map(|own| &mut own.origin)).for_each(|origin| origin.file += files);
    graph.files.append(&mut inner.files);
    for parameter in inner.parameters {
        let kind = |own: &Parameter| if own.is_trigger() { "trigger" } else { own.kind.name() };
        match graph.parameters.iter().find(|own| own.name == parameter.name) {
            Some(own) if kind(own) == kind(&parameter) => {}
            Some(own) => {
                let (name, file, first, second) =
                    (&own.name, &graph.files[own.origin.file], kind(own), kind(&parameter));
                return Err(format!(
                    "`{name}` is of kind {second} there and {first} in {file}; make them agree, or rename one"
                ));
            }
            None if graph.parameters.len() == MAX_PARAMETERS => {
                return Err(format!("with that the graph has more than {MAX_PARAMETERS} parameters"));
            }
            None => graph.parameters.push(parameter),
        }
    }
    graph.nodes[graph.states[state].output].pins[0].wire = Some(root);
    inner.nodes.iter_mut().for_each(|node| _ = node.owner.get_or_insert(state));
    graph.nodes.append(&mut inner.nodes);
    graph.states.append(&mut inner.states);
    Ok(())
}
