//! The words of a graph's nodes in a snapshot. In a graph whose file has changed, nodes and states go by their names, and
//! a node whose name has gone hands its words to a new one of its kind. With neither, it starts afresh.

use super::clip::wrap_of;
use super::program::{Program, Spot};
use super::words::{Blend, FROZEN, Follower, Live, Machine, Player, record_mut};
use crate::Result;
use crate::core::snapshot::Archive;
use bytemuck::{Zeroable, cast_mut};
use std::collections::BTreeSet;
use throng_formats::bank::MAX_DURATION_US;
use throng_formats::bank::graphs::{Kind, MAX_LIVE, MAX_NODES, NO_NODE, Node};

/// The kinds of node that have words.
const KINDS: [(&str, Kind); 15] = [
    ("clip", Kind::Clip),
    ("still", Kind::Still),
    ("machine", Kind::Machine),
    ("blend_1d", Kind::Blend1d),
    ("blend_2d", Kind::Blend2d),
    ("weighted", Kind::Weighted),
    ("crossfade", Kind::Crossfade),
    ("layers", Kind::Layers),
    ("select", Kind::Select),
    ("select_first", Kind::SelectFirst),
    ("select_random", Kind::SelectRandom),
    ("reach", Kind::Reach),
    ("look", Kind::Look),
    ("feet", Kind::Feet),
    ("ragdoll", Kind::Ragdoll),
];

/// The node at `index` if it fits, and otherwise the first that does.
pub(super) fn find_node(p: &Program, index: u16, fits: impl Fn(u16, &Node) -> bool) -> Option<u16> {
    let fits = |&index: &u16| p.nodes.get(usize::from(index)).is_some_and(|node| fits(index, node));
    std::iter::once(index).chain(0..p.nodes.len() as u16).find(fits)
}

/// One node, apart from the graph that it was in.
struct Stored<'a> {
    name: Option<&'a str>,
    index: u16,
    kind: Kind,
    inputs: u16,
    /// Whether every state that it lies in is current.
    is_current: bool,
    words: Vec<u64>,
    /// A machine's live states, of which a frozen pose has no name.
    states: [Option<&'a str>; MAX_LIVE],
}

/// Without `has_frozen`, machines go on without their frozen poses.
pub(super) fn transfer_nodes(a: &mut Archive, p: &Program, words: &mut [u64], has_frozen: bool) -> Result<()> {
    let (t, mut started) = (a.t, Vec::new());
    p.visit_words(words, p.root(), true, &mut |spot, own, is_current| {
        if own.iter().any(|&word| word != 0) {
            started.push((spot, own.to_vec(), is_current));
        }
    });
    let (count, mut started, mut read) = (started.len(), started.into_iter(), Vec::new());
    a.repeat("nodes", count, MAX_NODES, |a, _| {
        let (Spot { node, index, .. }, own, is_current) = started.next().unwrap_or((p.root(), Vec::new(), false));
        let (name, kind, inputs) = (Some(t.name(node.name)), node.kind(), node.inputs.len as u16);
        let mut stored = Stored { name, index, kind, inputs, is_current, words: own, states: [None; MAX_LIVE] };
        if kind == Kind::Machine && !a.is_reading() {
            let (states, machine) = (node.list.of(t.graphs.states), record_mut::<Machine>(&mut stored.words, 0));
            stored.states = machine.live.map(|live| states.get(usize::from(live.state)).map(|own| t.name(own.name)));
        }
        stored.transfer(a)?;
        read.extend(a.is_reading().then_some(stored));
        Ok(())
    })?;
    let (names, mut is_filled) =
        (BTreeSet::from_iter(read.iter().flat_map(|own| own.name)), vec![false; p.nodes.len()]);
    for mut stored in read {
        // A parent comes first, and says where its inputs' words are. One that came later could move them.
        let is_free = |index: u16, node: &Node| {
            !is_filled[index.into()..node.end.into()].contains(&true) && p.locate_started(words, index).is_some()
        };
        let found = stored.find(a, p, &names, is_free)?;
        a.ensure(a.is_patched || found == Some(stored.index), "the graph has no such node")?;
        if let Some(spot) = found.and_then(|index| p.locate_started(words, index)) {
            stored.refit(a, p, spot.node, has_frozen)?;
            words[spot.at..][..stored.words.len()].copy_from_slice(&stored.words);
            is_filled[usize::from(spot.index)] = true;
        }
    }
    Ok(())
}

impl<'a> Stored<'a> {
    fn transfer(&mut self, a: &mut Archive<'a>) -> Result<()> {
        self.name = a.text("name", self.name)?;
        a.integer("index", &mut self.index, 0..=NO_NODE)?;
        a.choice("kind", &mut self.kind, &KINDS)?;
        a.integer("inputs", &mut self.inputs, 0..=MAX_NODES as u16)?;
        self.words.resize(self.kind.words(self.inputs.into()), 0);
        let words = &mut self.words[..];
        match self.kind {
            Kind::Clip => record_mut::<Player>(words, 0).transfer(a),
            Kind::Machine => {
                a.flag("is_current", &mut self.is_current)?;
                record_mut::<Machine>(words, 0).transfer(a, &mut self.states)
            }
            Kind::Blend1d | Kind::Blend2d => record_mut::<Blend>(words, 0).transfer(a, self.inputs),
            Kind::Crossfade => record_mut::<Follower>(words, 0).transfer(a, 0.0..=1.0),
            Kind::Select | Kind::SelectFirst | Kind::SelectRandom => {
                a.integer("chosen", &mut words[0], 0..=self.inputs.into())
            }
            Kind::Rest | Kind::Difference | Kind::Speed | Kind::Stride | Kind::Filter => Ok(()),
            // Each word of these has the weight or the phase of the last step.
            Kind::Still | Kind::Weighted | Kind::Layers | Kind::Reach | Kind::Look | Kind::Feet | Kind::Ragdoll => {
                words.iter_mut().try_for_each(|word| {
                    let [number, is_set] = cast_mut::<_, [u32; 2]>(word);
                    a.integer("is_set", is_set, 0..=1)?;
                    a.number("last", cast_mut(number), 0.0..=*is_set as f32)
                })
            }
        }
    }

    /// The node that takes these words. A machine is known by its current state, even if it has been renamed. `names` are
    /// those of all the nodes that were stored.
    fn find(
        &mut self,
        a: &Archive<'a>,
        p: &Program,
        names: &BTreeSet<&str>,
        is_free: impl Fn(u16, &Node) -> bool,
    ) -> Result<Option<u16>> {
        let own_name =
            self.name.map(|name| a.present_name(name, |name| p.nodes.iter().any(|own| p.t.name(own.name) == name)));
        let is_named = |node: &Node| Some(p.t.name(node.name)) == own_name;
        if self.kind != Kind::Machine {
            let is_alike = |node: &Node| {
                (node.kind(), node.inputs.len) == (self.kind, self.inputs.into())
                    && p.own_words(node) == self.words.len()
            };
            // An editor may give a node another id, and a corpse's clip must not start again for that.
            let is_new = |node: &Node| a.is_patched && !names.contains(p.t.name(node.name));
            let find = |is_it: &dyn Fn(&Node) -> bool| {
                find_node(p, self.index, |at, node| is_alike(node) && is_it(node) && is_free(at, node))
            };
            return Ok(find(&is_named).or_else(|| find(&is_new)));
        }
        let exists = |name: &str| p.nodes.iter().flat_map(|node| state_names(p, node)).any(|own| own == name);
        self.states = self.states.map(|name| name.map(|name| a.present_name(name, exists)));
        let current = self.states[record_mut::<Machine>(&mut self.words, 0).live().len() - 1].unwrap_or_default();
        let fits = |at, node: &Node| state_names(p, node).any(|name| name == current) && is_free(at, node);
        let found = find_node(p, self.index, |at, node| is_named(node) && fits(at, node));
        match found.or_else(|| find_node(p, self.index, fits)) {
            None if self.is_current && a.is_patched => {
                Err(a.missing("state", current, p.nodes.iter().flat_map(|node| state_names(p, node))))
            }
            found => Ok(found),
        }
    }

    /// Makes the words those of the node as this bank has it.
    fn refit(&mut self, a: &Archive, p: &Program, node: &Node, has_frozen: bool) -> Result<()> {
        let wrap = wrap_of(node);
        // A clock that was led is made anew from its phase.
        let remake = |mode: &mut u32, is_changed: bool| {
            if a.is_patched && is_changed && *mode == Player::FREE {
                *mode = Player::LED;
            }
        };
        match node.kind() {
            Kind::Clip => {
                let Player { clock, mode, .. } = record_mut(&mut self.words, 0);
                remake(mode, (clock.period(), clock.wrap()) != (p.t.clips[node.link as usize].duration_us, wrap));
            }
            Kind::Blend1d | Kind::Blend2d => {
                let Blend { clock, mode, .. } = record_mut(&mut self.words, 0);
                remake(mode, clock.wrap() != wrap);
            }
            Kind::Machine => {
                let machine = record_mut::<Machine>(&mut self.words, 0);
                let stored = *machine;
                machine.clear();
                for (&live, name) in stored.live().iter().zip(self.states) {
                    let place = state_names(p, node).position(|own| Some(own) == name).map(|place| place as u16);
                    if let Some(state) = place.or((name.is_none() && has_frozen).then_some(FROZEN)) {
                        // Two that shared their words would each misread the other's.
                        let clashes =
                            |own: &Live| own.state == state || own.state != FROZEN && own.slot() == live.slot();
                        a.ensure(!machine.live().iter().any(clashes), "two live states have one place")?;
                        machine.push(Live { state, ..live });
                    }
                }
                if machine.count < stored.count {
                    machine.drop_oldest(0);
                }
            }
            // These hold nothing that depends on the bank.
            Kind::Rest
            | Kind::Still
            | Kind::Weighted
            | Kind::Crossfade
            | Kind::Layers
            | Kind::Difference
            | Kind::Speed
            | Kind::Stride
            | Kind::Select
            | Kind::SelectFirst
            | Kind::SelectRandom
            | Kind::Filter
            | Kind::Reach
            | Kind::Look
            | Kind::Feet
            | Kind::Ragdoll => {}
        }
        Ok(())
    }
}

fn state_names<'a>(p: &Program<'a>, node: &Node) -> impl Iterator<Item = &'a str> + use<'a> {
    let (t, states) = (p.t, if node.kind() == Kind::Machine { node.list.of(p.g.states) } else { &[] });
    states.iter().map(|state| t.name(state.name))
}

impl Player {
    fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        self.clock.transfer(a)?;
        a.integer("mode", &mut self.mode, Self::FREE..=Self::LED)?;
        a.integer("was_restarting", &mut self.was_restarting, 0..=1)
    }
}

impl Blend {
    fn transfer(&mut self, a: &mut Archive, inputs: u16) -> Result<()> {
        self.clock.transfer(a)?;
        a.integer("mode", &mut self.mode, Player::FREE..=Player::LED)?;
        for (input, weight) in self.inputs.iter_mut().zip(&mut self.weights) {
            a.integer("input", input, 0..=inputs.saturating_sub(1))?;
            a.number("weight", weight, 0.0..=1.001)?;
        }
        a.integer("speaker", &mut self.speaker, 0..=inputs.saturating_sub(1))
    }
}

impl Machine {
    /// In reading, the live states have only their names so far.
    fn transfer<'a>(&mut self, a: &mut Archive<'a>, names: &mut [Option<&'a str>; MAX_LIVE]) -> Result<()> {
        let mut states: Vec<_> = self.live().iter().copied().zip(*names).collect();
        a.list("states", &mut states, (MAX_LIVE, (Live::zeroed(), None)), |a, (live, name)| {
            *name = a.text("name", *name)?;
            a.integer("elapsed", &mut live.elapsed, 0..=i64::MAX)?;
            a.integer("fade", &mut live.fade_us, 0..=MAX_DURATION_US)?;
            a.integer("easing", &mut live.easing.0, 0..=u8::MAX)?;
            let (mut slot, keeps_pace) = (live.slot() as u8, a.has("keeps_pace", live.bits & Live::KEEPS_PACE != 0)?);
            a.integer("slot", &mut slot, 0..=MAX_LIVE as u8 - 1)?;
            live.bits = slot | if keeps_pace { Live::KEEPS_PACE } else { 0 };
            Ok(())
        })?;
        let is_frozen = |place: usize| states.get(place).is_some_and(|(_, name)| name.is_none());
        let follows_frozen = states.get(1).is_some_and(|(live, _)| live.bits & Live::KEEPS_PACE == 0);
        let is_sound = !states.is_empty() && !(1..MAX_LIVE).any(is_frozen) && (!is_frozen(0) || follows_frozen);
        a.ensure(is_sound, "the live states do not go together")?;
        self.clear();
        for (place, (live, name)) in states.into_iter().enumerate() {
            names[place] = name;
            self.push(live);
        }
        self.lead.transfer(a)?;
        a.integer("anchor", &mut self.anchor, 0..=a.now)?;
        a.integer("rate", &mut self.rate, 0..=i32::MAX)?;
        a.integer("is_announced", &mut self.is_announced, 0..=1)?;
        a.integer("is_held", &mut self.is_held, 0..=1)
    }
}
