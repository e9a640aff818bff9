//! A scenario's commands for a unit's states and selections.

use super::cast::Member;
use super::clips::{self, timing};
use super::command::{Command, Millis, Play};
use crate::Outcome;
use throng::{Bank, Crowd, DEFAULT_FADE, Name, Selection, Time, UnitCommands};

/// What a unit may have or lack.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ability {
    State,
    Variant,
}

/// The keys of the scenario's own, in the order of their first use.
#[derive(Default)]
pub struct Selections(Vec<String>);

impl Selections {
    fn named(&mut self, key: &str) -> Outcome<Selection> {
        Ok(match key.to_lowercase().as_str() {
            "variant" | "animationvariant" => Selection::VARIANT,
            "garrison" => Selection::GARRISON,
            "health" => Selection::HEALTH,
            key => {
                let known = &mut self.0;
                let number = known.iter().position(|own| own == key).unwrap_or(known.len());
                known.resize(known.len().max(number + 1), key.to_owned());
                Selection::custom(number as u8).ok_or("there can be five keys besides variant, garrison and health")?
            }
        })
    }
}

pub fn give(
    crowd: &mut Crowd,
    member: &mut Member,
    time: Time,
    command: &Command,
    selections: &mut Selections,
    warn: &mut dyn FnMut(String),
) -> Outcome {
    let bank = &crowd.bank().clone();
    let template = member.template.map(|unit| bank.unit_info(unit)).transpose()?;
    let usual_state = |text| bank.name(text).ok().map(|state| (Ability::State, state));
    let asked_for = match command {
        Command::Idle { fade_ms } => commands(crowd, member, time, *fade_ms)?.idle().map(|_| None)?,
        Command::Die { fade_ms } => commands(crowd, member, time, *fade_ms)?.die().map(|_| usual_state("death"))?,
        Command::Walk { speed, fade_ms } => {
            let mut unit = commands(crowd, member, time, *fade_ms)?;
            let speed = speed.or(template.map(|unit| unit.walk_speed()));
            let speed = speed.ok_or("it needs `speed`, since the actor has no template")?;
            unit.walk(speed)?;
            let runs = template
                .is_some_and(|unit| unit.walk_speed() > 0.0 && speed > (unit.walk_speed() + unit.run_speed()) / 2.0);
            usual_state(if runs { "run" } else { "walk" }).filter(|_| speed > 0.0)
        }
        Command::Select { key, value, fade_ms } => {
            let value = value.as_deref().filter(|value| !value.is_empty());
            let variant = value.map(|value| lower_case_name(bank, value)).transpose()?;
            commands(crowd, member, time, *fade_ms)?.select(selections.named(key)?, variant)?;
            variant.map(|variant| (Ability::Variant, variant))
        }
        Command::SetRepeat { repeat_ms, .. } => {
            return Ok(commands(crowd, member, time, None)?.set_repeat(repeat_ms.0).map(drop)?);
        }
        Command::Attack(play) => {
            let attacks: Vec<_> = template.iter().flat_map(|unit| unit.attacks()).collect();
            let usual = |text| attacks.iter().map(|&(state, _)| state).find(|&state| bank.text(state) == Ok(text));
            let state = named_state(bank, command, play)?.or_else(|| usual("attack_ranged"));
            let state = state.or_else(|| usual("attack_melee")).ok_or("it needs `animation`")?;
            let attack = timing(play, attacks.iter().find(|&&(own, _)| own == state).map(|&(_, attack)| attack))?;
            commands(crowd, member, time, play.fade_ms)?.attack(state, attack)?;
            Some((Ability::State, state))
        }
        Command::Play(play) | Command::CrossFade(play) | Command::Blend(play) => {
            let state = named_state(bank, command, play)?.ok_or("it needs `animation`, the state to play")?;
            let (rate, once) = (play.rate.unwrap_or(1.0), play.once.unwrap_or(bank.text(state)? == "death"));
            let unit = commands(crowd, member, time, play.fade_ms)?;
            let mut unit = if play.restart == Some(true) { unit.restart() } else { unit };
            if once { unit.play_once(state, rate) } else { unit.play(state, rate) }?;
            Some((Ability::State, state))
        }
        // The runtime refuses the other commands for clips.
        _ => return clips::give(crowd, member, time, command),
    };
    member.reshape(time);
    asked_for.map_or(Ok(()), |(ability, name)| warn_if_lacking(crowd, member, ability, name, warn))
}

fn commands<'a>(crowd: &'a mut Crowd, member: &Member, time: Time, fade: Option<Millis>) -> Outcome<UnitCommands<'a>> {
    Ok(crowd.unit(member.id)?.at(time).fade(fade.map_or(DEFAULT_FADE, |fade| fade.0)))
}

/// The command's `animation`. Keys that only a clip can have are refused.
fn named_state(bank: &Bank, command: &Command, play: &Play) -> Outcome<Option<Name>> {
    play.check(matches!(command, Command::Attack(_)))?;
    let plain_command = match command {
        Command::CrossFade(_) => Some("cross_fade"),
        Command::Blend(_) => Some("blend"),
        _ => None,
    };
    if let Some(key) = plain_command.or(play.plain_key()) {
        let cure = "a unit plays an `animation`, or with `over` or `additive` a `clip` on top of that";
        return Err(format!("`{key}` is for plain actors and overlays; {cure}").into());
    }
    play.animation.as_deref().map(|state| lower_case_name(bank, state)).transpose()
}

/// States and variants can be written in any case.
pub fn lower_case_name(bank: &Bank, name: &str) -> Outcome<Name> {
    Ok(bank.name(&name.to_lowercase())?)
}

/// Warns once for each actor and name.
pub fn warn_if_lacking(
    crowd: &Crowd,
    member: &mut Member,
    ability: Ability,
    name: Name,
    warn: &mut dyn FnMut(String),
) -> Outcome {
    // A state also shows the variants of its name, so one with no animation may still do something.
    if !member.checked.insert((ability, name)) || crowd.has_variant(member.id, name)? {
        return Ok(());
    }
    let (actor, text) = (member.id, crowd.bank().text(name)?);
    match ability {
        Ability::State if crowd.has_state(actor, name)? => {}
        Ability::State => warn(format!("{actor} has no animation for the state `{text}`, so it plays `idle`")),
        Ability::Variant => warn(format!("{actor} has no variant `{text}`, so nothing changes")),
    }
    Ok(())
}
