//! A scenario's soldiers.

use super::Command;
use super::command::Changes;
use super::words::{Flags, choose};
use crate::Outcome;
use crate::output::{milliseconds, short};
use crate::scenario::report::Line;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use throng::tree::Flag;
use throng::tree::behaviour::*;
use throng::{ActorId, Bank, Crowd, Event, Time};

type Said = (ActorId, Time, Line);

/// The value of a choice that an optional text spells.
macro_rules! spelled {
    ($choice:ty, $text:expr) => {{
        let known: Vec<_> = <$choice>::ALL.iter().map(|&value| (value.as_str(), value)).collect();
        $text.map(|text| choose(text, &known)).transpose()?.map(|(_, value)| value)
    }};
}

pub struct Company {
    scripts: Scripts,
    /// What scripts have to print.
    lines: (Sender<Said>, Receiver<Said>),
}

impl Company {
    pub fn new(bank: &Bank) -> Self {
        Self { scripts: Scripts::new(bank), lines: channel() }
    }

    pub fn give(
        &mut self,
        crowd: &mut Crowd,
        names: &BTreeMap<ActorId, String>,
        actor: ActorId,
        command: &Command,
        flags: &mut Flags,
    ) -> Outcome<Option<Line>> {
        let (bank, soldiers) = (&crowd.bank().clone(), self.scripts.soldiers());
        let tree = crowd.tree_state(actor).and_then(|state| bank.tree_info(state.tree()));
        if let Command::AddSoldier { seed, nodes } = command {
            if !nodes.is_empty() {
                soldiers.configure(tree?, &Vec::from_iter(nodes.iter().map(|(usual, own)| (&**usual, &**own))))?;
            }
            return Ok(soldiers.add(crowd, actor, seed.map_or(0, |seed| seed.0)).map(|()| None)?);
        } else if !soldiers.contains(actor) {
            soldiers.add(crowd, actor, 0)?;
        }
        let mut soldier = soldiers.command(crowd, actor)?;
        match command {
            Command::Variables {} => return Ok(Some(Line("variables", describe(&mut soldier)))),
            Command::PickBehaviour { name } => drop(soldier.pick(label(name)?)),
            Command::Killanimscript {} => soldier.kill(),
            Command::Initialize { name } => soldier.initialize(label(name)?)?,
            Command::UpdateAnimPose {} => soldier.update_pose()?,
            Command::TrackScriptState { label: state, reason } => {
                soldier.track_script_state(label(state)?, label(reason.as_deref().unwrap_or("code"))?);
            }
            Command::SetVariables(changes) => change(soldier.variables(), changes)?,
            Command::PutGun { hand } => {
                spelled!(Hand, Some(&**hand)).into_iter().for_each(|hand| soldier.put_gun(hand))
            }
            Command::ManTurret { gun, tree } => {
                let found = names.iter().find(|&(&id, name)| name == gun && soldier.crowd().contains(id));
                let (&gun, _) = found.ok_or_else(|| format!("there is no actor `{gun}`; spawn it first"))?;
                soldier.man_turret(gun, bank.tree(tree)?)?;
            }
            Command::LeaveTurret {} => soldier.leave_turret(),
            Command::FinishLookAt { eyes } => {
                soldier.finish_look_at(eyes.as_ref().map(|eyes| tree?.node(eyes)).transpose()?)?
            }
            Command::Notify { signal } => self.scripts.notify(crowd, actor, flags.named(signal)?)?,
            Command::DoNoteTracks { flag } => self.listen(crowd, actor, flags.named(flag)?, None)?,
            Command::DoNoteTracksForever { flag, kill } => {
                self.listen(crowd, actor, flags.named(flag)?, Some(flags.named(kill)?))?;
            }
            Command::SetPoseMovement { pose, movement } => {
                let (pose, movement) = (spelled!(Pose, pose.as_deref()), spelled!(Movement, movement.as_deref()));
                let lines = self.lines.0.clone();
                self.scripts.thread(crowd, actor, async move |soldier| {
                    soldier.set_pose_movement(pose, movement).await?;
                    let (own, now) = soldier.with(|soldier| Ok((*soldier.variables(), soldier.crowd().now())))?;
                    let state = json!({"pose": own.pose.as_str(), "movement": own.movement.as_str()});
                    lines.send((actor, now, Line("arrived", state))).ok();
                    Ok(())
                })?;
            }
            _ => return Err("it is no command for a soldier".into()),
        }
        Ok(None)
    }

    fn listen(&mut self, crowd: &mut Crowd, actor: ActorId, flag: Flag, kill: Option<Flag>) -> throng::Result<()> {
        let lines = self.lines.0.clone();
        let print = move |kind, note: &Note| {
            let mut keys = json!({"name": note.text()});
            if let Some(why) = note.interruption() {
                keys["value"] = why.as_str().into();
            }
            lines.send((actor, note.event().time, Line(kind, keys))).ok();
            Ok(())
        };
        self.scripts.thread(crowd, actor, async move |soldier| {
            let custom = |note: &Note| print("custom_note", note);
            match kill {
                Some(kill) => soldier.do_note_tracks_forever(flag, soldier.signal(kill), custom).await,
                None => print("note_tracks_done", &soldier.do_note_tracks_with(flag, custom).await?),
            }
        })
    }

    pub fn react(&mut self, crowd: &mut Crowd, events: &[Event]) -> Outcome<Vec<Said>> {
        self.scripts.update(crowd, events)?;
        let effects = self.scripts.soldiers().drain_effects().map(|effect| {
            let keys = match effect.kind {
                EffectKind::Sound(sound) => json!({"name": "sound", "value": sound.to_string()}),
                EffectKind::MoveGun(hand) => json!({"name": "move_gun", "value": hand.as_str()}),
                EffectKind::DropGun => json!({"name": "drop_gun"}),
                EffectKind::MoveHelmet => json!({"name": "move_helmet"}),
                EffectKind::Refill => json!({"name": "refill"}),
                EffectKind::Kill(behaviour) => json!({"name": "killanimscript", "value": behaviour.as_str()}),
                EffectKind::Interrupted(why) => json!({"name": "interrupted", "value": why.as_str()}),
                other => json!({"name": format!("{other:?}")}),
            };
            (effect.actor, effect.time, Line("effect", keys))
        });
        Ok(effects.chain(self.lines.1.try_iter()).collect())
    }
}

fn label(text: &str) -> Outcome<Label> {
    let label = Some(Label::new(text)).filter(|label| *label == text);
    Ok(label.ok_or_else(|| format!("`{text}` is too long; it may have {} bytes", Label::CAPACITY))?)
}

fn change(own: &mut Variables, changes: &Changes) -> Outcome {
    fn keep<T>(variable: &mut T, value: Option<T>) {
        value.into_iter().for_each(|value| *variable = value);
    }
    keep(&mut own.pose, spelled!(Pose, changes.pose.as_deref()));
    if let Some(pose) = &changes.desired_pose {
        own.desired_pose = spelled!(Pose, pose.as_deref());
    }
    keep(&mut own.movement, spelled!(Movement, changes.movement.as_deref()));
    keep(&mut own.alertness, spelled!(Alertness, changes.alertness.as_deref()));
    keep(&mut own.gun_hand, spelled!(Hand, changes.gun_hand.as_deref()));
    keep(&mut own.melee_state, spelled!(MeleeState, changes.melee_state.as_deref()));
    keep(&mut own.last_wound, spelled!(Wound, changes.last_wound.as_deref()));
    keep(&mut own.idle_set, changes.idle_set.as_deref().map(label).transpose()?);
    keep(&mut own.special, changes.special.as_deref().map(label).transpose()?);
    keep(&mut own.script, changes.script.as_deref().map(label).transpose()?);
    keep(&mut own.ground, changes.ground.as_deref().map(label).transpose()?);
    keep(&mut own.needs_to_rechamber, changes.needs_to_rechamber);
    keep(&mut own.has_enemy, changes.has_enemy);
    keep(&mut own.has_helmet, changes.has_helmet);
    keep(&mut own.wounded_bias, changes.wounded_bias);
    keep(&mut own.wounded_amount, changes.wounded_amount);
    keep(&mut own.combat_end_time, changes.combat_end_ms.map(|time| Time::ZERO + time.0));
    keep(&mut own.wounded_time, changes.wounded_ms.map(|time| Time::ZERO + time.0));
    Ok(())
}

fn describe(soldier: &mut SoldierCommands) -> Value {
    let (own, tracked) = (*soldier.variables(), soldier.script_state());
    json!({
        "behaviour": soldier.behaviour().map(|behaviour| behaviour.to_string()),
        "pose": own.pose.as_str(),
        "desired_pose": own.desired_pose.map(Pose::as_str),
        "movement": own.movement.as_str(),
        "alertness": own.alertness.as_str(),
        "gun_hand": own.gun_hand.as_str(),
        "idle_set": own.idle_set.as_str(),
        "special": own.special.as_str(),
        "script": own.script.as_str(),
        "melee_state": own.melee_state.as_str(),
        "needs_to_rechamber": own.needs_to_rechamber,
        "combat_end_ms": milliseconds(own.combat_end_time - Time::ZERO),
        "wounded_bias": short(own.wounded_bias),
        "wounded_amount": short(own.wounded_amount),
        "wounded_ms": milliseconds(own.wounded_time - Time::ZERO),
        "last_wound": own.last_wound.as_str(),
        "has_enemy": own.has_enemy,
        "has_helmet": own.has_helmet,
        "ground": own.ground.as_str(),
        "tracked": {"label": tracked.label.as_str(), "reason": tracked.reason.as_str(), "previous": tracked.previous.as_str()},
    })
}
