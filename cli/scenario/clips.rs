//! A scenario's commands that pick clips, for a plain actor and for any actor's overlays.
//!
//! A plain actor has stages above its base that belong to its driver: they share its one attack, and go when a tree or a
//! graph takes over. `over` and `additive` mean those, unless the actor [has overlays](Member::has_overlays).

use super::cast::Member;
use super::command::{Command, Layers, Millis, Play};
use crate::Outcome;
use std::time::Duration;
use throng::{Attack, Crowd, DEFAULT_FADE, DriverId, PlainCommands, Playback, Stage, Time};

pub fn give(crowd: &mut Crowd, member: &mut Member, time: Time, command: &Command) -> Outcome {
    let layers = command.layers();
    let or_cut = |fade: Option<Millis>| fade.map_or(Duration::ZERO, |fade| fade.0);
    match command {
        Command::SetRepeat { repeat_ms, .. } => {
            _ = commands(crowd, member, time, layers, &None)?.set_repeat(repeat_ms.0)?
        }
        Command::Stop { clip, fade_ms, .. } => {
            _ = commands(crowd, member, time, layers, clip)?.stop(or_cut(*fade_ms))?
        }
        Command::SetRate { rate, clip, .. } => _ = commands(crowd, member, time, layers, clip)?.set_rate(*rate)?,
        Command::Seek { time_ms, clip, .. } => _ = commands(crowd, member, time, layers, clip)?.seek(time_ms.0)?,
        Command::Play(play) | Command::CrossFade(play) | Command::Blend(play) | Command::Attack(play) => {
            play.check(matches!(command, Command::Attack(_)))?;
            // That the actor has another driver says more than any fault of the clip.
            commands(crowd, member, time, layers, &None)?;
            let playback = playback(crowd, command, play)?;
            let mut commands = commands(crowd, member, time, layers, &None)?;
            match command {
                Command::Blend(_) => commands.blend(playback, or_cut(play.fade_ms)),
                Command::CrossFade(_) => {
                    commands.cross_fade(playback, play.fade_ms.map_or(DEFAULT_FADE, |fade| fade.0))
                }
                _ => commands.cross_fade(playback, or_cut(play.fade_ms)),
            }?;
        }
        _ => return Err("it is no command for clips".into()),
    }
    Ok(())
}

/// The builder for some of an actor's layers, and if `only` names a clip, for that alone.
fn commands<'a>(
    crowd: &'a mut Crowd,
    member: &mut Member,
    time: Time,
    layers: Layers,
    only: &Option<String>,
) -> Outcome<PlainCommands<'a>> {
    let stage = match (layers.over, layers.additive) {
        (None, None) => Stage::BASE,
        (Some(level), None) => Stage::over(level),
        (None, Some(level)) => Stage::additive(level),
        _ => return Err("a stage is `over` or `additive`, not both".into()),
    };
    let only = only.as_deref().map(|clip| crowd.bank().clip(clip)).transpose()?;
    let is_overlay = !layers.is_base() && (member.has_overlays || crowd.driver(member.id)? != DriverId::Clips);
    if is_overlay {
        (member.has_overlays, member.touched_at) = (true, Some(time));
    }
    let commands = if is_overlay { crowd.overlay(member.id) } else { crowd.plain(member.id) }?.at(time).stage(stage);
    let commands = if let Some(model) = layers.model { commands.model(model) } else { commands };
    Ok(if let Some(clip) = only { commands.only(clip) } else { commands })
}

fn playback(crowd: &mut Crowd, command: &Command, play: &Play) -> Outcome<Playback> {
    let (bank, (Some(clip), None)) = (crowd.bank().clone(), (&play.clip, &play.animation)) else {
        return Err("a plain actor or an overlay needs `clip`; `animation` is for units".into());
    };
    let clip = bank.clip_info(bank.clip(clip)?)?;
    let mut playback = Playback::new(clip.id()).rate(play.rate.unwrap_or(1.0)).weight(play.weight.unwrap_or(1.0));
    playback = play.once.map_or(playback, |once| if once { playback.once() } else { playback.looping() });
    playback = play.fade_out_ms.map_or(playback, |fade| playback.then_fade_out(fade.0));
    playback = play.start_ms.map_or(playback, |start| playback.starting_at(start.0));
    playback = play.hit_ms.map_or(playback, |hit| playback.hit_at(hit.0));
    if play.restart.unwrap_or(matches!(command, Command::Play(_))) {
        playback = playback.restart();
    }
    if play.in_phase == Some(true) {
        playback = playback.in_phase();
    }
    if let Some(marker) = &play.marker {
        playback = playback.hit_on(bank.name(marker)?);
    }
    if let Some(weights) = &play.mask {
        let weights: Vec<_> = weights.iter().map(|(joint, &weight)| (joint.as_str(), weight)).collect();
        playback = playback.mask(crowd.add_mask(clip.rig().id(), &weights)?);
    }
    Ok(if let Command::Attack(_) = command { playback.attack(timing(play, None)?) } else { playback })
}

/// An attack's times: the command's, or else the `usual` ones of a template.
pub fn timing(play: &Play, usual: Option<Attack>) -> Outcome<Attack> {
    let repeat = play.repeat_ms.map(|repeat| repeat.0).or(usual.map(|attack| attack.repeat()));
    let attack = Attack::every(repeat.ok_or("it needs `repeat_ms`, since no template gives this attack's")?);
    let first_hit = play.first_hit_ms.map(|first| first.0).or(usual.map(|attack| attack.first_hit()));
    Ok(first_hit.map_or(attack, |first_hit| attack.first_hit_in(first_hit)))
}
