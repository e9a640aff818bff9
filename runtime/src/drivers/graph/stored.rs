//! An actor's graph in a snapshot. In a graph whose file has changed, parameters go by their names.

use super::calls::{Action, GraphCommand};
use super::program::Program;
use super::stored_nodes::{find_node, transfer_nodes};
use super::terms::{Role, Term};
use super::words::{Follower, record_mut};
use super::{Graphs, Head};
use crate::Result;
use crate::core::clock::{AttackTimer, CheckedAttack, Clock, transfer_hit_phase, transfer_repeat};
use crate::core::snapshot::{ANY_NUMBER, Archive, Need, Table};
use crate::core::time::MILLION;
use crate::drivers::ActorParts;
use crate::span::Masks;
use bytemuck::{Zeroable, cast_mut};
use std::ops::RangeInclusive;
use throng_formats::bank::NONE;
use throng_formats::bank::graphs::{Kind, MAX_NODES, MAX_WORDS, NO_NODE, Parameter};

/// More than a step ever keeps.
const MAX_TERMS: usize = 1 << 15;

const PARAMETER_KINDS: [(&str, u16); 7] = [
    ("float", Parameter::NUMBER),
    ("bool", Parameter::FLAG),
    ("trigger", Parameter::TRIGGER),
    ("int", Parameter::INTEGER),
    ("id", Parameter::ID),
    ("vector", Parameter::VECTOR),
    ("target", Parameter::TARGET),
];

impl Graphs {
    pub(super) fn transfer_state(&mut self, a: &mut Archive, state: &mut u32, actor: ActorParts) -> Result<()> {
        let mut graph = self.instances.get(*state).map_or(NONE, |instance| instance.graph);
        a.refer("graph", Table::GRAPH, &mut graph, Need::Always)?;
        let p = Program::new(a.t, graph);
        a.ensure(
            actor.rig.is_none_or(|rig| [NONE, rig].contains(&p.graph.rig)),
            "the graph is not for the actor's rig",
        )?;
        if a.is_reading() {
            *state = self.create(a.t, graph, None);
        }
        let instance = &mut self.instances[*state];
        let words = self.words.get_mut(instance.words);
        instance.head.transfer(a, &p, actor.attack, &mut self.attack_clocks[*state])?;
        transfer_parameters(a, &p, words)?;
        transfer_eases(a, &p, words)?;
        transfer_draws(a, &p, words)?;

        let (mut frozen, mut are_whole) = (self.frozen.get(instance.frozen).to_vec(), true);
        a.list("frozen", &mut frozen, (MAX_TERMS, Term::zeroed()), |a, term| {
            term.transfer(a, &p, actor.masks).map(|is_whole| are_whole &= is_whole)
        })?;
        self.frozen.set(&mut instance.frozen, if are_whole { &frozen } else { &[] });
        transfer_nodes(a, &p, words, are_whole)
    }
}

/// A node of one of some kinds, or `NO_NODE`. Gives the name that it had, even if a patch has taken it away.
fn transfer_node<'a>(
    a: &mut Archive<'a>,
    key: &'static str,
    p: &Program,
    index: &mut u16,
    kinds: &[Kind],
) -> Result<Option<&'a str>> {
    let t = a.t;
    let Some(name) = a.text(key, p.nodes.get(usize::from(*index)).map(|node| t.name(node.name)))? else {
        *index = NO_NODE;
        return Ok(None);
    };
    a.integer("index", index, 0..=NO_NODE)?;
    let name = a.present_name(name, |name| p.nodes.iter().any(|node| t.name(node.name) == name));
    let found = find_node(p, *index, |_, node| kinds.contains(&node.kind()) && t.name(node.name) == name);
    a.ensure(a.is_patched || found == Some(*index), "the graph has no such node")?;
    *index = found.unwrap_or(NO_NODE);
    Ok(Some(name))
}

impl Head {
    fn transfer(&mut self, a: &mut Archive, p: &Program, attack: &mut AttackTimer, clock: &mut Clock) -> Result<()> {
        let seed = a.seed((self.is_seeded != 0).then_some(self.seed))?;
        (self.seed, self.is_seeded) = (seed.unwrap_or(0), seed.is_some().into());
        a.integer("speed", &mut self.speed, -1000 * MILLION..=1000 * MILLION)?;
        let name = transfer_node(a, "attacker", p, &mut self.attacker, &[Kind::Clip])?;
        let attacker = p.nodes.get(usize::from(self.attacker));
        attack.transfer(a, attacker.map_or(NONE, |node| node.link), 0)?;
        if attack.is_on() && attacker.is_none() {
            a.ensure(name.is_some(), "the attack has no node")?;
            let clips = p.nodes.iter().filter(|node| node.kind() == Kind::Clip).map(|node| p.t.name(node.name));
            return Err(a.missing("clip node", name.unwrap_or_default(), clips));
        }
        a.integer("is_swinging", &mut self.is_swinging, 0..=attack.is_on().into())?;
        clock.transfer(a)?;
        if a.is_patched && self.is_swinging != 0 && attack.next_hit >= a.now {
            *clock = attack.rejoin(*clock, a.now, attack.hit_phase);
        }
        Ok(())
    }
}

/// One that a patch has added, or given another kind, has its starting value.
fn transfer_parameters(a: &mut Archive, p: &Program, words: &mut [u64]) -> Result<()> {
    let parameters = p.graph.parameters.of(p.g.parameters);
    a.repeat("parameters", parameters.len(), MAX_WORDS, |a, place| {
        let own = parameters.get(place).filter(|_| !a.is_reading());
        let mut value = [0u64; 2];
        if let Some(own) = own {
            value[..own.words()].copy_from_slice(&words[own.word.into()..][..own.words()]);
        }
        let found = transfer_parameter(a, p, place, own, &mut value)?.map(|found| &parameters[found]);
        if let Some(own) = found {
            words[own.word.into()..][..own.words()].copy_from_slice(&value[..own.words()]);
        }
        a.ensure(found.is_some() || a.is_patched, "the graph has no such parameter")
    })
}

/// Eased values have no names, so they start afresh if a patch has changed their number.
fn transfer_eases(a: &mut Archive, p: &Program, words: &mut [u64]) -> Result<()> {
    let eases = p.graph.eases.of(p.g.eases);
    let mut followers: Vec<Follower> = eases.iter().map(|ease| *record_mut(words, ease.word.into())).collect();
    a.list("eases", &mut followers, (MAX_WORDS, Follower::zeroed()), |a, own| own.transfer(a, ANY_NUMBER))?;
    if followers.len() == eases.len() {
        eases.iter().zip(followers).for_each(|(ease, follower)| *record_mut(words, ease.word.into()) = follower);
        return Ok(());
    }
    a.ensure(a.is_patched, "the graph has other eased values")
}

/// How often each random selector has started.
fn transfer_draws(a: &mut Archive, p: &Program, words: &mut [u64]) -> Result<()> {
    let selectors = (0..).zip(p.nodes).filter(|(_, node)| node.kind() == Kind::SelectRandom);
    let mut draws: Vec<(u16, u64)> = selectors.map(|(index, node)| (index, words[node.link as usize])).collect();
    a.list("draws", &mut draws, (MAX_NODES, (NO_NODE, 0)), |a, (index, count)| {
        transfer_node(a, "node", p, index, &[Kind::SelectRandom])?;
        a.integer("count", count, 0..=u64::MAX)?;
        if let Some(node) = p.nodes.get(usize::from(*index)) {
            words[node.link as usize] = *count;
        }
        Ok(())
    })
}

impl Follower {
    pub fn transfer(&mut self, a: &mut Archive, range: RangeInclusive<f32>) -> Result<()> {
        a.integer("is_started", &mut self.is_started, 0..=1)?;
        a.number("output", &mut self.output, range.clone())?;
        a.number("from", &mut self.from, range.clone())?;
        a.number("target", &mut self.target, range)?;
        a.integer("elapsed", &mut self.elapsed, 0..=i64::MAX)
    }
}

impl Term {
    /// One of a frozen pose. Tells whether the bank has all that it needs.
    fn transfer(&mut self, a: &mut Archive, p: &Program, masks: &Masks) -> Result<bool> {
        let roles = [
            ("pose", Role::POSE),
            ("added", Role::ADDED),
            ("reference", Role::REFERENCE),
            ("difference", Role::DIFFERENCE),
            ("correction", Role::CORRECTION),
        ];
        a.choice("role", &mut self.role, &roles)?;
        transfer_node(a, "machine", p, &mut self.machine, &[Kind::Machine])?;
        let has_source = if self.role == Role::CORRECTION {
            let mut node = self.clip as u16;
            transfer_node(a, "node", p, &mut node, &[Kind::Reach, Kind::Look, Kind::Feet, Kind::Ragdoll])?;
            self.clip = node.into();
            node != NO_NODE
        } else {
            a.clip_or_rest(&mut self.clip, p.graph.rig, Need::Never)?;
            p.t.clips.get(self.clip as usize).is_some_and(|clip| clip.rig == p.graph.rig)
        };
        self.clock.transfer(a)?;
        for (key, ends) in [("weight", &mut self.weights), ("cover", &mut self.cover)] {
            a.number(key, &mut ends[1], -0.001..=1.001)?;
            ends[0] = ends[1];
        }
        a.integer("opens", &mut self.opens, 0..=1)?;
        masks.transfer_number(a, &mut self.mask, p.graph.rig)?;
        masks.transfer_number(a, &mut self.cover_mask, p.graph.rig)?;
        let is_whole = has_source && self.machine != NO_NODE;
        a.ensure(is_whole || a.is_patched, "a frozen pose lacks its clip or node").map(|()| is_whole)
    }
}

/// A parameter's name, kind and value. In writing it is `own`. Gives its place among the graph's, which is most likely
/// `place`, or none if a patch has taken it away.
fn transfer_parameter(
    a: &mut Archive,
    p: &Program,
    place: usize,
    own: Option<&Parameter>,
    value: &mut [u64; 2],
) -> Result<Option<usize>> {
    let (t, parameters, mut kind) = (a.t, p.graph.parameters.of(p.g.parameters), own.map_or(0, |own| own.kind));
    let exists = |name: &str| parameters.iter().any(|own| t.name(own.name) == name);
    let name = a.text("name", own.map(|own| t.name(own.name)))?.map(|name| a.present_name(name, exists));
    a.choice("kind", &mut kind, &PARAMETER_KINDS)?;
    match kind {
        Parameter::ID => {
            let mut id = (value[0] as u32).wrapping_sub(1);
            a.refer("value", Table::NAME, &mut id, Need::Never)?;
            value[0] = id.wrapping_add(1).into();
        }
        Parameter::VECTOR | Parameter::TARGET => a.numbers("value", cast_mut::<_, [f32; 4]>(value))?,
        Parameter::INTEGER => {
            let [number, exact, ..] = cast_mut::<_, [i32; 4]>(value);
            a.integer("value", exact, i32::MIN..=i32::MAX)?;
            *number = bytemuck::cast(*exact as f32);
        }
        _ => a.numbers("value", &mut cast_mut::<_, [f32; 4]>(value)[..1])?,
    }

    let is_it =
        |&place: &usize| parameters.get(place).is_some_and(|own| own.kind == kind && Some(t.name(own.name)) == name);
    Ok(std::iter::once(place).chain(0..parameters.len()).find(is_it))
}

impl GraphCommand {
    pub const BLANK: Self = Self { graph: NONE, action: Action::Nothing };

    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        a.refer("graph", Table::GRAPH, &mut self.graph, Need::Always)?;
        let p = Program::new(a.t, self.graph);
        let blanks = [
            ("set", Action::Set(0, [0; 2])),
            ("speed", Action::Speed(0)),
            ("attack", Action::Attack(NO_NODE, CheckedAttack::BLANK, 0)),
            ("repeat", Action::Repeat(0)),
            ("cancel_attack", Action::CancelAttack),
            ("nothing", Action::Nothing),
        ];
        a.variant("action", &mut self.action, &blanks)?;
        match &mut self.action {
            Action::Set(place, value) => {
                let own = p.graph.parameters.of(p.g.parameters).get(*place as usize).filter(|_| !a.is_reading());
                match transfer_parameter(a, &p, *place as usize, own, value)? {
                    Some(found) => *place = found as u32,
                    None => self.action = Action::Nothing,
                }
                Ok(())
            }
            Action::Speed(speed) => a.integer("speed", speed, -1000 * MILLION..=1000 * MILLION),
            Action::Attack(node, attack, hit_phase) => {
                let name = transfer_node(a, "node", &p, node, &[Kind::Clip])?.unwrap_or_default();
                let clip = p
                    .nodes
                    .get(usize::from(*node))
                    .ok_or_else(|| a.missing("clip node", name, std::iter::empty()))?
                    .link;
                attack.transfer(a)?;
                transfer_hit_phase(a, clip, hit_phase)
            }
            Action::Repeat(repeat) => transfer_repeat(a, repeat),
            Action::CancelAttack | Action::Nothing => Ok(()),
        }
    }
}
