//! What the game's calls do to an actor's graph, whether they act at once or have waited for their time.

use super::info::{ClipNodeId, ParameterId, ParameterKind};
use super::{GraphState, Graphs};
use crate::core::clock::{AttackTimer, CheckedAttack, HitPoint};
use crate::{Error, Name, Result};
use throng_formats::bank::Tables;
use throng_formats::bank::graphs::{Kind, Parameter};

/// A call whose numbers have been checked, and whose handles have not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum GraphCall {
    /// With the parameter's words. A target that is unset keeps its place, whatever these say.
    Set(ParameterId, ParameterKind, [u64; 2]),
    SetId(ParameterId, Option<Name>),
    /// In millionths.
    Speed(i32),
    Attack(ClipNodeId, CheckedAttack),
    Repeat(u32),
    CancelAttack,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    /// With the parameter's place among the graph's.
    Set(u32, [u64; 2]),
    Speed(i32),
    /// With the node, and the phase that lands on the hits.
    Attack(u16, CheckedAttack, u32),
    Repeat(u32),
    CancelAttack,
    /// What is left of a call whose parameter a patch has taken away.
    Nothing,
}

/// A call that has been checked against a graph.
#[derive(Clone, Copy)]
pub(crate) struct GraphCommand {
    /// Into the bank's graphs. It does nothing to an actor that has another by then.
    pub(super) graph: u32,
    pub(super) action: Action,
}

impl GraphState<'_> {
    #[inline(always)]
    pub(crate) fn check(&self, call: GraphCall) -> Result<GraphCommand> {
        let (info, bank) = (self.graph(), self.graph().bank);
        let first = bank.tables().graphs.graphs[info.index as usize].parameters.start;
        let action = match call {
            GraphCall::Set(id, kind, words) => Action::Set(self.parameter(id, kind)?.0 - first, words),
            GraphCall::SetId(id, name) => {
                let word = name.map(|name| name.checked(bank)).transpose()?.map_or(0, |name| u64::from(name) + 1);
                Action::Set(self.parameter(id, ParameterKind::Id)?.0 - first, [word, 0])
            }
            GraphCall::Speed(speed) => Action::Speed(speed),
            GraphCall::Attack(node, attack) => self.check_attack(node, attack)?,
            GraphCall::Repeat(repeat) => Action::Repeat(repeat),
            GraphCall::CancelAttack => Action::CancelAttack,
        };
        Ok(GraphCommand { graph: info.index, action })
    }

    fn check_attack(&self, node: ClipNodeId, attack: CheckedAttack) -> Result<Action> {
        let (info, p) = (self.graph(), self.graph().program());
        let place = node.checked(info.bank)?.wrapping_sub(p.graph.nodes.start) as usize;
        let node = p.nodes.get(place).filter(|node| node.kind() == Kind::Clip).ok_or_else(|| info.foreign("node"))?;
        let clip = &p.t.clips[node.link as usize];
        let hit_phase = HitPoint::Event.phase(info.bank, clip).map_err(|error| {
            let name = p.t.name(clip.name);
            Error::new(error.kind(), format_args!("clip `{name}` has no `event` marker to put on the hits; bake one"))
        })?;
        Ok(Action::Attack(place as u16, attack, hit_phase))
    }
}

impl Graphs {
    /// Carries out a command at the actor's own time `now`. Tells whether its next turn has anything new to decide.
    #[inline(always)]
    pub fn carry_out(
        &mut self,
        t: &Tables,
        state: u32,
        command: &GraphCommand,
        attack: &mut AttackTimer,
        now: i64,
    ) -> bool {
        let instance = &mut self.instances[state];
        let head = &mut instance.head;
        match command.action {
            _ if command.graph != instance.graph => false,
            Action::Set(place, mut words) => {
                let first = t.graphs.graphs[command.graph as usize].parameters.start;
                let parameter = &t.graphs.parameters[(first + place) as usize];
                let own = &mut self.words.get_mut(instance.words)[parameter.word.into()..];
                if parameter.words() == 1 {
                    return std::mem::replace(&mut own[0], words[0]) != words[0];
                }
                if parameter.kind == Parameter::TARGET && words[1] >> 32 == 0 {
                    // The nodes that read it let go gradually, so they still need its place.
                    words = [own[0], own[1] & u64::from(u32::MAX)];
                }
                let has_changed = own[..2] != words;
                own[..2].copy_from_slice(&words);
                has_changed
            }
            Action::Speed(speed) => std::mem::replace(&mut head.speed, speed) != speed,
            Action::Attack(node, hits, hit_phase) => {
                let last = std::mem::replace(attack, hits.begin(now, hit_phase));
                // Asking for the hit that is already due leaves the swing as it is.
                head.is_swinging &= u8::from((head.attacker, last.next_hit) == (node, attack.next_hit));
                head.attacker = node;
                true
            }
            Action::Repeat(repeat) => {
                attack.set_repeat(repeat);
                false
            }
            Action::CancelAttack => {
                head.is_swinging = 0;
                std::mem::replace(attack, AttackTimer::NONE).is_on()
            }
            Action::Nothing => false,
        }
    }
}
