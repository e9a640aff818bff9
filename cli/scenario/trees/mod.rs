//! A scenario's commands for anim trees and the behaviour layer. `docs/behaviours.md` is the reference.

mod command;
mod questions;
mod soldiers;
mod words;

pub use command::Command;

use super::command::{Millis, late_attack, one_hit_point};
use super::report::Line;
use crate::{Failure, Outcome};
use command::Aim;
use soldiers::Company;
use std::collections::BTreeMap;
use std::time::Duration;
use throng::tree::{Flag, NodeId, OrientMode, Scripted, Set};
use throng::{ActorId, Bank, Crowd, ErrorKind, Event, Time, ms};
use words::{ANIM_MODES, Flags, ORIENT_MODES, SCRIPTED_MODES, TRAVERSE_MODES, choose};

#[derive(Default)]
pub struct Director {
    flags: Flags,
    /// From the first command for a soldier on.
    company: Option<Company>,
}

impl Director {
    /// Carries out, between two turns, a command that has waited for as long as `late`. Gives its answer if it is a question.
    pub fn give(
        &mut self,
        crowd: &mut Crowd,
        names: &BTreeMap<ActorId, String>,
        actor: ActorId,
        late: Duration,
        command: &Command,
    ) -> Outcome<Option<Line>> {
        let answer = questions::answer(crowd, actor, command, &self.flags)?;
        if answer.is_some() || self.call(crowd, actor, late, command)? {
            return Ok(answer);
        }
        let company = self.company.get_or_insert_with(|| Company::new(crowd.bank()));
        company.give(crowd, names, actor, command, &mut self.flags)
    }

    /// Sees each turn's events once it has been played.
    pub fn react(&mut self, crowd: &mut Crowd, events: &[Event]) -> Outcome<Vec<(ActorId, Time, Line)>> {
        self.company.as_mut().map_or(Ok(Vec::new()), |company| company.react(crowd, events))
    }

    /// The text that a flag was given as.
    pub fn flag_text(&self, flag: Flag) -> Option<&str> {
        self.flags.text(flag)
    }

    /// Tells whether the command is one of the tree's own.
    fn call(&mut self, crowd: &mut Crowd, actor: ActorId, late: Duration, command: &Command) -> Outcome<bool> {
        let (bank, own) = (&crowd.bank().clone(), crowd.tree_state(actor).map(|state| state.tree()));
        let node = |name: &str| bank.tree_info(own.clone()?)?.node(name);
        let tree = &mut crowd.tree(actor)?;
        if let Some((name, aim)) = command.as_set() {
            return Ok(tree.set(self.set(bank, name, aim, late, node)?).map(|_| true)?);
        }
        match command {
            Command::SetThreeKnobs { flag, nodes: [left, middle, right], weight, blend_ms, rate } => {
                let middle = aimed(node(middle)?, *weight, *blend_ms, *rate).flagged(self.flags.named(flag)?);
                tree.set_three_knobs(node(left)?, middle, node(right)?)
            }
            Command::ClearAnim { node: name, blend_ms } => tree.clear(node(name)?, blend_ms.0),
            Command::SetAnimRepeat { repeat_ms } => tree.set_repeat(repeat_ms.0),
            Command::UseAnimTree { tree: name } => tree.use_tree(bank.tree(name)?),
            Command::StopUseAnimTree {} => Ok(tree.stop_using_tree()),
            Command::AcquireTree { tree: name } => tree.acquire_tree(bank.tree(name)?),
            Command::ReleaseTree {} => tree.release_tree(),
            Command::SetPlacement(placement) => tree.set_placement(placement.transform(bank)),
            Command::AnimMode { mode } => tree.set_anim_mode(choose(mode, &ANIM_MODES)?.1),
            Command::TraverseMode { mode } => tree.set_traverse_mode(choose(mode, &TRAVERSE_MODES)?.1),
            Command::OrientMode { mode, angle, direction, point } => {
                match (choose(mode, &ORIENT_MODES)?, *angle, *direction, *point) {
                    (("face angle", _), Some(angle), None, None) => tree.set_orient_mode(OrientMode::Angle(angle)),
                    (("face direction", _), None, Some(direction), None) => tree.face_direction(direction),
                    (("face point", _), None, None, Some(point)) => tree.face_point(point),
                    ((word, OrientMode::Angle(_)), ..) => {
                        return Err(
                            format!("`{word}` needs the key `{}` alone", word.trim_start_matches("face ")).into()
                        );
                    }
                    ((_, mode), None, None, None) => tree.set_orient_mode(mode),
                    ((word, _), ..) => return Err(format!("`{word}` takes no angle, direction or point").into()),
                }
            }
            Command::SetLookAtAnimNodes { straight, left, right } => {
                tree.set_look_at_nodes(node(straight)?, node(left)?, node(right)?)
            }
            Command::SetLookAt { position, speed } => tree.look_at(*position, *speed),
            Command::StopLookAt { speed } => tree.stop_look_at(*speed),
            Command::SetLookAtYawLimits { max, limit, blend_ms } => {
                tree.set_look_at_limits(*max, *limit, blend_ms.map_or(Duration::ZERO, |blend| blend.0))
            }
            Command::SetProneAnimNodes { min, max, down, straight, up } => {
                tree.set_prone_nodes(*min, *max, node(down)?, node(straight)?, node(up)?)
            }
            Command::EnterProne { time_ms } => tree.enter_prone(time_ms.0),
            Command::ExitProne { time_ms } => tree.exit_prone(time_ms.0),
            Command::SetGroundBend { bend } => tree.set_ground_bend(*bend),
            Command::UpdateProne { up, down, weight, blend_ms, rate } => {
                tree.update_prone(node(up)?, node(down)?, weight.unwrap_or(1.0), blend(*blend_ms), rate.unwrap_or(1.0))
            }
            Command::SetTurretAnim { node: name, step } => tree.set_turret(node(name)?, step.unwrap_or(15.0)),
            Command::AimTurret { yaw, pitch } => tree.aim_turret(*yaw, *pitch),
            Command::StopTurretAnim {} => tree.stop_turret(),
            Command::StartScriptedAnim { flag, node: leaf, top, anchor, from, mode } => {
                let (flag, top) = (self.flags.named(flag)?, node(top.as_deref().unwrap_or("body"))?);
                let [anchor, from] = [*anchor, from.or(*anchor)].map(|at| at.unwrap_or_default().transform(bank));
                let (_, mode) = choose(mode.as_deref().unwrap_or("normal"), &SCRIPTED_MODES)?;
                tree.start_scripted(Scripted::new(flag, node(leaf)?, top, anchor).mode(mode), from)
            }
            _ => return Ok(false),
        }
        .map_err(|error| explain(command, error))?;
        Ok(true)
    }

    fn set(
        &mut self,
        bank: &Bank,
        name: &str,
        aim: &Aim,
        late: Duration,
        node: impl Fn(&str) -> throng::Result<NodeId>,
    ) -> Outcome<Set> {
        let mut set = aimed(node(&aim.node)?, aim.weight, aim.blend_ms, aim.rate);
        set = match (name.contains("Flagged"), &aim.flag) {
            (true, Some(flag)) => set.flagged(self.flags.named(flag)?),
            (true, None) => return Err("it needs `flag`".into()),
            (false, Some(_)) => return Err("`flag` is for the commands that start with `set_flagged_anim`".into()),
            (false, None) => set,
        };
        set = match (name.contains("KnobAll"), &aim.top) {
            (true, Some(top)) => set.knob_all(node(top)?),
            (true, None) => return Err("it needs `top`, the ancestor to stop at".into()),
            (false, Some(_)) => return Err("`top` is for the commands with `knob_all`".into()),
            (false, None) => set,
        };
        for (word, option) in [("Knob", Set::knob as fn(_) -> _), ("Limited", Set::limited), ("Restart", Set::restart)]
        {
            set = if name.contains(word) { option(set) } else { set };
        }
        let Some(repeat) = aim.repeat_ms else {
            let is_timed = aim.first_hit_ms.is_some() || aim.marker.is_some() || aim.hit_ms.is_some();
            return if is_timed { Err("first_hit_ms, marker and hit_ms need `repeat_ms`".into()) } else { Ok(set) };
        };
        one_hit_point(&aim.marker, aim.hit_ms)?;
        set = set.attack(late_attack(repeat, aim.first_hit_ms, late));
        set = aim.hit_ms.map_or(set, |hit| set.hit_at(hit.0));
        Ok(aim.marker.as_ref().map(|marker| bank.name(marker)).transpose()?.map_or(set, |note| set.hit_on(note)))
    }
}

/// Where a command needs another before it, the runtime names that by its Rust call.
fn explain(command: &Command, error: throng::Error) -> Failure {
    let first = match (error.kind(), command) {
        (ErrorKind::NotConfigured, Command::SetLookAt { .. }) => "set_look_at_anim_nodes",
        (ErrorKind::NotConfigured, Command::EnterProne { .. }) => "set_prone_anim_nodes",
        _ => return error.into(),
    };
    format!("its nodes are not known yet; give `{first}` first").into()
}

fn blend(given: Option<Millis>) -> Duration {
    given.map_or(ms(200), |blend| blend.0)
}

fn aimed(node: NodeId, weight: Option<f32>, blend_ms: Option<Millis>, rate: Option<f32>) -> Set {
    Set::new(node).weight(weight.unwrap_or(1.0)).blend(blend(blend_ms)).rate(rate.unwrap_or(1.0))
}
