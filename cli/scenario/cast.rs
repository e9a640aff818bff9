//! A scenario's actors by name, and the commands that act at their very time.

use super::command::{self, Command, Millis, Play};
use super::file::Entry;
use super::report::{Question, Topic};
use crate::Outcome;
use std::collections::BTreeMap;
use std::time::Duration;
use throng::{
    ActorId, Attack, Bank, Crowd, DEFAULT_FADE, Name, PlainCommands, Playback, Selection, Spawn, Stage, Time,
};
use throng::{UnitCommands, UnitId};

#[derive(Clone, Copy)]
enum Role {
    /// With its template, if it has one.
    Unit(Option<UnitId>),
    /// A plain actor, which a tree or a graph may drive for a time.
    Other,
}

/// One command's actor and time.
#[derive(Clone, Copy)]
struct Cue {
    actor: ActorId,
    role: Role,
    time: Time,
}

pub struct Cast {
    bank: Bank,
    pub crowd: Crowd,
    pub names: BTreeMap<ActorId, String>,
    pub questions: Vec<Question>,
    /// The actors that exist at the time of the command in hand.
    present: BTreeMap<String, (ActorId, Role)>,
    custom_selections: Vec<String>,
}

impl Cast {
    pub fn new(bank: Bank) -> Self {
        let (crowd, present) = (Crowd::new(bank.clone()), BTreeMap::new());
        Self { bank, crowd, names: BTreeMap::new(), questions: Vec::new(), present, custom_selections: Vec::new() }
    }

    fn cue(&self, Entry { actor: name, time, .. }: &Entry) -> Outcome<Cue> {
        let found =
            self.present.get(name).ok_or_else(|| format!("there is no actor `{name}` at {time}; spawn it first"));
        Ok(found.map(|&(actor, role)| Cue { actor, role, time: *time })?)
    }

    /// The actor of the command in hand.
    pub fn actor(&self, entry: &Entry) -> Outcome<ActorId> {
        Ok(self.cue(entry)?.actor)
    }

    /// Why a command that is for another sort of actor is not for this one. The runtime says so in terms of its Rust calls.
    pub fn misfit(&self, entry: &Entry) -> Outcome<String> {
        let Cue { actor, role, .. } = self.cue(entry)?;
        let what = match role {
            Role::Unit(_) => "is a unit; use `idle`, `walk`, `play` and the like",
            _ if self.crowd.tree_state(actor).is_ok() => {
                "has an anim tree; use `set_anim` and the like, or `stop_use_anim_tree` first"
            }
            _ if self.crowd.graph_state(actor).is_ok() => {
                "has a graph; use `set`, `graph_attack` and the like, or `set_graph` with no graph first"
            }
            _ => "is a plain actor; use `play` and the like, or `use_anim_tree` or `set_graph` first",
        };
        Ok(format!("the command is not for `{}`, which {what}", entry.actor))
    }

    /// Commands must be given in order of time.
    pub fn give(&mut self, entry: &Entry, command: &Command) -> Outcome {
        let (name, time) = (&entry.actor, entry.time);
        if let (None, Command::Spawn(spawn)) = (self.present.get(name), command) {
            return self.spawn(name, time, spawn);
        }
        let cue = self.cue(entry)?;
        let mut ask =
            |topic| self.questions.push(Question { place: entry.place.clone(), actor: cue.actor, time, topic });
        match command {
            Command::Spawn(_) => return Err(format!("there is already an actor `{name}` at {time}").into()),
            Command::Despawn {} => {
                self.present.remove(name);
                self.crowd.despawn_at(cue.actor, time)?;
            }
            Command::Report {} => ask(Topic::Report),
            Command::RootMotion {} => ask(Topic::RootMotion),
            Command::LaunchPoint {} => ask(Topic::LaunchPoint),
            Command::Socket { name, model } => ask(Topic::Socket(self.bank.name(name)?, *model)),
            Command::Idle { fade_ms } => drop(self.unit(cue, *fade_ms)?.idle()?),
            Command::Die { fade_ms } => drop(self.unit(cue, *fade_ms)?.die()?),
            Command::Walk { speed, fade_ms } => {
                let usual = self.template(cue).map(|unit| unit.walk_speed());
                self.unit(cue, *fade_ms)?
                    .walk(speed.or(usual).ok_or("it needs `speed`, since the actor has no template")?)?;
            }
            Command::Select { key, value, fade_ms } => {
                let variant = value
                    .as_deref()
                    .filter(|value| !value.is_empty())
                    .map(|value| self.lower_case_name(value))
                    .transpose()?;
                let selection = self.selection(key)?;
                self.unit(cue, *fade_ms)?.select(selection, variant)?;
            }
            Command::SetRepeat { repeat_ms } => match cue.role {
                Role::Unit(_) => drop(self.unit(cue, None)?.set_repeat(repeat_ms.0)?),
                Role::Other => drop(self.plain(cue, [None; 2], None)?.set_repeat(repeat_ms.0)?),
            },
            Command::Stop { clip, over, additive, fade_ms } => {
                self.plain(cue, [*over, *additive], clip.as_deref())?
                    .stop(fade_ms.map_or(Duration::ZERO, |fade| fade.0))?;
            }
            Command::SetRate { rate, clip, over, additive } => {
                self.plain(cue, [*over, *additive], clip.as_deref())?.set_rate(*rate)?;
            }
            Command::Seek { time_ms, clip, over, additive } => {
                self.plain(cue, [*over, *additive], clip.as_deref())?.seek(time_ms.0)?;
            }
            command @ (Command::Play(play)
            | Command::CrossFade(play)
            | Command::Blend(play)
            | Command::Attack(play)) => {
                play.check(matches!(command, Command::Attack(_)))?;
                match cue.role {
                    Role::Unit(_) => self.start_state(cue, command, play)?,
                    Role::Other => self.start_clip(cue, command, play)?,
                }
            }
        }
        Ok(())
    }

    fn spawn(&mut self, name: &str, time: Time, written: &command::Spawn) -> Outcome {
        let bank = &self.bank;
        let command::Spawn { unit, model, rig, mesh, tree, graph, clip, .. } = written;
        let (spawn, role) = match (unit, model, rig, mesh, tree, graph, clip) {
            (Some(unit), None, None, None, None, None, None) => {
                bank.unit(unit).map(|unit| (unit.into(), Role::Unit(Some(unit))))?
            }
            (None, Some(model), None, None, None, None, None) => (bank.model(model)?.into(), Role::Unit(None)),
            (None, None, Some(rig), None, None, None, _) => (bank.rig(rig)?.into(), Role::Other),
            (None, None, None, Some(mesh), None, None, _) => (bank.mesh(mesh)?.into(), Role::Other),
            (None, None, None, None, Some(tree), None, None) => (bank.tree(tree)?.into(), Role::Other),
            (None, None, None, None, None, Some(graph), None) => (bank.graph(graph)?.into(), Role::Other),
            (None, None, None, None, None, None, Some(clip)) => {
                (Spawn::from(bank.clip_info(bank.clip(clip)?)?.rig().id()), Role::Other)
            }
            _ => return Err("a spawn needs one of `unit`, `model`, `rig`, `mesh`, `clip`, `tree` and `graph`".into()),
        };
        let variants: Vec<Name> =
            written.variants.iter().map(|name| self.lower_case_name(name)).collect::<Outcome<_>>()?;
        let spawn = written.seed.map_or(spawn, |seed| spawn.seed(seed.0)).variants(&variants).at(time);
        let actor = self.crowd.spawn(if written.desync == Some(false) { spawn.without_desync() } else { spawn })?;
        self.names.insert(actor, name.to_owned());
        self.present.insert(name.to_owned(), (actor, role));
        if let Some(clip) = &written.clip {
            self.crowd.plain(actor)?.at(time).play(self.bank.clip(clip)?)?;
        }
        Ok(())
    }

    fn start_state(&mut self, cue: Cue, command: &Command, play: &Play) -> Outcome {
        let plain_command = match command {
            Command::CrossFade(_) => Some("cross_fade"),
            Command::Blend(_) => Some("blend"),
            _ => None,
        };
        if let Some(key) = plain_command.or(play.plain_key()) {
            return Err(format!("`{key}` is for plain actors, and this is a unit, which plays an `animation`").into());
        }
        let state = play.animation.as_deref().map(|state| self.lower_case_name(state)).transpose()?;
        if !matches!(command, Command::Attack(_)) {
            let (state, rate) = (state.ok_or("it needs `animation`, the state to play")?, play.rate.unwrap_or(1.0));
            let once = play.once.unwrap_or(self.bank.text(state)? == "death");
            let unit = self.unit(cue, play.fade_ms)?;
            let mut unit = if play.restart == Some(true) { unit.restart() } else { unit };
            return Ok(if once { unit.play_once(state, rate) } else { unit.play(state, rate) }.map(drop)?);
        }
        let attacks: Vec<_> = self.template(cue).into_iter().flat_map(|unit| unit.attacks()).collect();
        let usual =
            |wanted: &str| attacks.iter().map(|&(state, _)| state).find(|&state| self.bank.text(state) == Ok(wanted));
        let state =
            state.or_else(|| usual("attack_ranged")).or_else(|| usual("attack_melee")).ok_or("it needs `animation`")?;
        let attack = timing(play, attacks.iter().find(|&&(own, _)| own == state).map(|&(_, attack)| attack))?;
        Ok(self.unit(cue, play.fade_ms)?.attack(state, attack).map(drop)?)
    }

    fn start_clip(&mut self, cue: Cue, command: &Command, play: &Play) -> Outcome {
        self.crowd.plain(cue.actor)?;
        let (Some(clip), None) = (&play.clip, &play.animation) else {
            return Err("a plain actor needs `clip`; `animation` is for units".into());
        };
        let clip = self.bank.clip_info(self.bank.clip(clip)?)?;
        let mut playback = Playback::new(clip.id()).rate(play.rate.unwrap_or(1.0)).weight(play.weight.unwrap_or(1.0));
        playback = play.once.map_or(playback, |once| if once { playback.once() } else { playback.looping() });
        playback = play.start_ms.map_or(playback, |start| playback.starting_at(start.0));
        playback = play.hit_ms.map_or(playback, |hit| playback.hit_at(hit.0));
        if play.restart.unwrap_or(matches!(command, Command::Play(_))) {
            playback = playback.restart();
        }
        if play.in_phase == Some(true) {
            playback = playback.in_phase();
        }
        if let Some(marker) = &play.marker {
            playback = playback.hit_on(self.bank.name(marker)?);
        }
        if let Some(weights) = &play.mask {
            let weights: Vec<_> = weights.iter().map(|(joint, &weight)| (joint.as_str(), weight)).collect();
            playback = playback.mask(self.crowd.add_mask(clip.rig().id(), &weights)?);
        }
        if let Command::Attack(_) = command {
            playback = playback.attack(timing(play, None)?);
        }
        let usual = if matches!(command, Command::CrossFade(_)) { DEFAULT_FADE } else { Duration::ZERO };
        let (mut plain, fade) =
            (self.plain(cue, [play.over, play.additive], None)?, play.fade_ms.map_or(usual, |fade| fade.0));
        Ok(if let Command::Blend(_) = command { plain.blend(playback, fade) } else { plain.cross_fade(playback, fade) }
            .map(drop)?)
    }

    fn unit(&mut self, cue: Cue, fade: Option<Millis>) -> Outcome<UnitCommands<'_>> {
        Ok(self.crowd.unit(cue.actor)?.at(cue.time).fade(fade.map_or(DEFAULT_FADE, |fade| fade.0)))
    }

    fn plain(&mut self, cue: Cue, levels: [Option<u8>; 2], only: Option<&str>) -> Outcome<PlainCommands<'_>> {
        let stage = match levels {
            [None, None] => Stage::BASE,
            [Some(level), None] => Stage::over(level),
            [None, Some(level)] => Stage::additive(level),
            _ => return Err("a stage is `over` or `additive`, not both".into()),
        };
        let (only, plain) = (
            only.map(|clip| self.bank.clip(clip)).transpose()?,
            self.crowd.plain(cue.actor)?.at(cue.time).stage(stage),
        );
        Ok(match only {
            Some(clip) => plain.only(clip),
            None => plain,
        })
    }

    fn template(&self, cue: Cue) -> Option<throng::UnitInfo<'_>> {
        let Role::Unit(unit) = cue.role else { return None };
        self.bank.unit_info(unit?).ok()
    }

    fn lower_case_name(&self, name: &str) -> Outcome<Name> {
        Ok(self.bank.name(&name.to_lowercase())?)
    }

    fn selection(&mut self, key: &str) -> Outcome<Selection> {
        Ok(match key.to_lowercase().as_str() {
            "variant" | "animationvariant" => Selection::VARIANT,
            "garrison" => Selection::GARRISON,
            "health" => Selection::HEALTH,
            key => {
                let known = &mut self.custom_selections;
                let number = known.iter().position(|own| own == key).unwrap_or(known.len());
                known.resize(known.len().max(number + 1), key.to_owned());
                Selection::custom(number as u8).ok_or("there can be five keys besides variant, garrison and health")?
            }
        })
    }
}

/// The command's times, or else the template's.
fn timing(play: &Play, usual: Option<Attack>) -> Outcome<Attack> {
    let repeat = play.repeat_ms.map(|repeat| repeat.0).or(usual.map(|attack| attack.repeat()));
    let attack = Attack::every(repeat.ok_or("it needs `repeat_ms`, since no template gives this attack's")?);
    let first_hit = play.first_hit_ms.map(|first| first.0).or(usual.map(|attack| attack.first_hit()));
    Ok(first_hit.map_or(attack, |first_hit| attack.first_hit_in(first_hit)))
}
