//! A scenario's actors by name: their spawns, their drivers, and what the runner remembers of each.

use super::command::{self, Command};
use super::file::{Call, Entry};
use super::own_time::OwnTime;
use super::{clips, states};
use crate::Outcome;
use std::collections::{BTreeMap, BTreeSet};
use throng::{ActorId, Bank, ClipId, Crowd, DEFAULT_FADE, DriverId, Events, Name, Spawn, Time, UnitId};

pub struct Member {
    pub id: ActorId,
    /// Whether its body is a unit's, whatever drives it.
    pub is_unit: bool,
    pub template: Option<UnitId>,
    /// Whether `over` and `additive` mean overlays even while it is a plain actor; see [`clips`].
    pub has_overlays: bool,
    /// What it was last told to attach to. That actor may have gone since.
    pub host: Option<ActorId>,
    pub has_added_props: bool,
    /// The time of the last command that may change its models, until the crowd has carried that out.
    pub reshaped_at: Option<Time>,
    /// The time of the last command that changes how it looks without its graph or tree having a say.
    pub touched_at: Option<Time>,
    pub own_time: OwnTime,
    /// The states and variants that it has been checked for.
    pub checked: BTreeSet<(states::Ability, Name)>,
}

impl Member {
    /// Notes a command that may change its models.
    pub fn reshape(&mut self, time: Time) {
        (self.reshaped_at, self.touched_at) = (Some(time), Some(time));
    }
}

pub struct Cast {
    pub crowd: Crowd,
    /// Of every actor that there has been.
    pub names: BTreeMap<ActorId, String>,
    /// The actors that exist at the time of the command in hand.
    present: BTreeMap<String, Member>,
    /// The names of the actors that the scenario will give a `set_driver`, or an overlay on a `model`.
    with_overlays: BTreeSet<String>,
    selections: states::Selections,
}

impl Cast {
    pub fn new(bank: Bank, commands: &[Entry]) -> Self {
        let needs_overlays = |entry: &&Entry| match &entry.call {
            Call::Playing(command) => matches!(command, Command::SetDriver { .. }) || command.layers().model.is_some(),
            _ => false,
        };
        Self {
            crowd: Crowd::new(bank),
            names: BTreeMap::new(),
            present: BTreeMap::new(),
            with_overlays: commands.iter().filter(needs_overlays).map(|entry| entry.actor.clone()).collect(),
            selections: Default::default(),
        }
    }

    pub fn find(&self, name: &str) -> Option<&Member> {
        self.present.get(name)
    }

    /// The actor that has a name at the time of the command in hand, with the crowd to command it through.
    pub fn member(&mut self, name: &str, time: Time) -> Outcome<(&mut Member, &mut Crowd)> {
        Ok((self.present.get_mut(name).ok_or_else(|| absent(name, time))?, &mut self.crowd))
    }

    /// Plays a turn.
    pub fn advance_to(&mut self, end: Time, events: &mut Events) -> Outcome {
        let start = self.crowd.now();
        self.crowd.advance_to(end, events)?;
        // A command for a turn's very end is left to the next, unless the turn has no length.
        for member in self.present.values_mut() {
            member.reshaped_at.take_if(|time| *time < end || *time == start);
        }
        Ok(())
    }

    /// Whether a command at `time` has touched an actor, or one that carries it.
    pub fn is_touched(&self, name: &str, time: Time) -> bool {
        let host_of = |member: &&Member| {
            let host = member.host?;
            self.find(&self.names[&host]).filter(|found| found.id == host)
        };
        // A cycle is refused, but not if it is for a time after the scenario's end.
        let mut chain = std::iter::successors(self.find(name), host_of).take(self.present.len());
        chain.any(|member| member.touched_at == Some(time))
    }

    /// Commands must be given in order of time.
    pub fn give(&mut self, entry: &Entry, command: &Command, warn: &mut dyn FnMut(String)) -> Outcome {
        let (name, time, crowd) = (&entry.actor, entry.time, &mut self.crowd);
        let member = match (self.present.get_mut(name), command) {
            (None, Command::Spawn(spawn)) => return self.spawn(name, time, spawn, warn),
            (member, _) => member.ok_or_else(|| absent(name, time))?,
        };
        let is_for_states = command.layers().is_base() && crowd.driver(member.id)? == DriverId::States;
        match command {
            Command::Spawn(_) => return Err(format!("there is already an actor `{name}` at {time}").into()),
            Command::Despawn {} => {
                crowd.despawn_at(member.id, time)?;
                self.present.remove(name);
            }
            Command::SetDriver { graph, tree, clip, fade_ms } => {
                let (driver, clip) = driver(crowd.bank(), graph, tree, clip)?;
                let usual = if member.is_unit { DriverId::States } else { DriverId::Clips };
                let fade = fade_ms.map_or(DEFAULT_FADE, |fade| fade.0);
                member.reshape(time);
                crowd.actor(member.id)?.at(time).set_driver(driver.unwrap_or(usual), fade)?;
                if let Some(clip) = clip {
                    crowd.plain(member.id)?.at(time).play(clip)?;
                }
            }
            Command::Idle { .. } | Command::Walk { .. } | Command::Die { .. } | Command::Select { .. } => {
                states::give(crowd, member, time, command, &mut self.selections, warn)?;
            }
            _ if is_for_states => states::give(crowd, member, time, command, &mut self.selections, warn)?,
            _ => clips::give(crowd, member, time, command)?,
        }
        Ok(())
    }

    fn spawn(&mut self, name: &str, time: Time, written: &command::Spawn, warn: &mut dyn FnMut(String)) -> Outcome {
        let (bank, command::Spawn { unit, model, rig, mesh, tree, graph, clip, .. }) = (self.crowd.bank(), written);
        let (driver, clip) = driver(bank, graph, tree, clip)?;
        let spawn: Spawn = match ((unit, model, rig, mesh), driver, clip) {
            ((Some(unit), None, None, None), ..) => bank.unit(unit)?.into(),
            ((None, Some(model), None, None), ..) => bank.model(model)?.into(),
            ((None, None, Some(rig), None), ..) => bank.rig(rig)?.into(),
            ((None, None, None, Some(mesh)), ..) => bank.mesh(mesh)?.into(),
            ((None, None, None, None), Some(DriverId::Tree(tree)), _) => tree.into(),
            ((None, None, None, None), Some(DriverId::Graph(graph)), _) => graph.into(),
            ((None, None, None, None), _, Some(clip)) => bank.clip_info(clip)?.rig().id().into(),
            _ => {
                return Err("a spawn needs one of `unit`, `model`, `rig` and `mesh`, \
                            or one of `clip`, `tree` and `graph`, or one of each"
                    .into());
            }
        };
        let variants: Vec<Name> =
            written.variants.iter().map(|name| states::lower_case_name(bank, name)).collect::<Outcome<_>>()?;
        let spawn = driver.map_or(spawn, |driver| spawn.driver(driver));
        let spawn = written.seed.map_or(spawn, |seed| spawn.seed(seed.0)).variants(&variants).at(time);
        let is_unit = unit.is_some() || model.is_some();
        let mut member = Member {
            template: unit.as_deref().map(|unit| bank.unit(unit)).transpose()?,
            id: self.crowd.spawn(if written.desync == Some(false) { spawn.without_desync() } else { spawn })?,
            is_unit,
            has_overlays: is_unit || self.with_overlays.contains(name),
            host: None,
            has_added_props: false,
            reshaped_at: None,
            touched_at: None,
            own_time: OwnTime::UNSCALED,
            checked: BTreeSet::new(),
        };
        if let Some(clip) = clip {
            self.crowd.plain(member.id)?.at(time).play(clip)?;
        }
        for &variant in &variants {
            states::warn_if_lacking(&self.crowd, &mut member, states::Ability::Variant, variant, warn)?;
        }
        self.names.insert(member.id, name.to_owned());
        self.present.insert(name.to_owned(), member);
        Ok(())
    }

    /// Why a command that is for another sort of actor is not for this one. The runtime says so in terms of its Rust calls.
    pub fn misfit(&self, entry: &Entry) -> Option<String> {
        let what = match self.crowd.driver(self.find(&entry.actor)?.id).ok()? {
            DriverId::States => "is a unit; use `idle`, `walk`, `play` and the like",
            DriverId::Tree(_) => "has an anim tree; use `set_anim` and the like, or `stop_use_anim_tree` first",
            DriverId::Graph(_) => {
                "has a graph; use `set`, `graph_attack` and the like, or `set_graph` with no graph first"
            }
            _ => "is a plain actor; use `play` and the like, or `use_anim_tree` or `set_graph` first",
        };
        let overlay = match &entry.call {
            Call::Playing(
                Command::Idle { .. } | Command::Walk { .. } | Command::Die { .. } | Command::Select { .. },
            ) => "",
            Call::Playing(_) => "; for an overlay, add `over` or `additive`",
            _ => "",
        };
        Some(format!("the command is not for `{}`, which {what}{overlay}", entry.actor))
    }

    /// A message of the runtime's, with the scenario's names in place of its ids.
    pub fn with_names(&self, message: String) -> String {
        // From the highest down, since the text of one id can be the start of another's.
        self.names
            .iter()
            .rev()
            .fold(message, |message, (id, name)| message.replace(&id.to_string(), &format!("`{name}`")))
    }
}

fn absent(name: &str, time: Time) -> String {
    format!("there is no actor `{name}` at {time}; spawn it first")
}

/// The driver that a command names, if it does, and the clip that this is to play.
fn driver(
    bank: &Bank,
    graph: &Option<String>,
    tree: &Option<String>,
    clip: &Option<String>,
) -> Outcome<(Option<DriverId>, Option<ClipId>)> {
    Ok(match (graph, tree, clip) {
        (None, None, None) => (None, None),
        (Some(graph), None, None) => (Some(bank.graph(graph)?.into()), None),
        (None, Some(tree), None) => (Some(bank.tree(tree)?.into()), None),
        (None, None, Some(clip)) => (Some(DriverId::Clips), Some(bank.clip(clip)?)),
        _ => return Err("an actor has one driver; give one of `clip`, `tree` and `graph`".into()),
    })
}
