//! Clips that the game picks: as an actor's driver, or as overlays on any actor.

use super::ThrongCrowd;
use crate::arguments::{Builder, Options, one};
use crate::convert::duration;
use crate::refusal::Answer;
use godot::prelude::*;
use throng::{ActorId, Crowd, DEFAULT_FADE, PlainCommands, Playback, Stage, Time};

/// Which of an actor's clips a call is about.
#[derive(Clone, Copy)]
struct Target {
    is_overlay: bool,
    stage: Option<Stage>,
    model: Option<u16>,
}

impl Target {
    const KEYS: [&str; 3] = ["level", "additive", "model"];

    fn read(is_overlay: bool, options: &Options) -> Answer<Self> {
        let stage = match (options.whole("level")?, options.is_on("additive")?) {
            (level, true) => Some(Stage::additive(level.unwrap_or(0))),
            (level, false) => level.map(Stage::over),
        };
        Ok(Self { is_overlay, stage, model: options.whole("model")? })
    }

    fn commands(self, crowd: &mut Crowd, actor: ActorId, time: Time) -> throng::Result<PlainCommands<'_>> {
        let commands = if self.is_overlay { crowd.overlay(actor)? } else { crowd.plain(actor)? };
        Ok(commands.at(time).maybe(self.stage, PlainCommands::stage).maybe(self.model, PlainCommands::model))
    }
}

const PLAYBACK_KEYS: [&str; 10] =
    ["fade", "blend", "rate", "weight", "loop", "start", "restart", "in_phase", "mask", "fade_out"];

/// The `mask` option: a joint's name, or a dictionary of joints and their weights.
fn mask_weights(mask: &Variant) -> Answer<Vec<(String, f32)>> {
    let Ok(weights) = mask.try_to::<AnyDictionary>() else { return Ok(vec![(one(mask, "mask")?, 1.0)]) };
    weights
        .iter_shared()
        .map(|(joint, weight)| Ok((one(&joint, "mask")?, one::<f64>(&weight, "mask")? as f32)))
        .collect()
}

fn playback(crowd: &mut Crowd, clip: &str, options: &Options) -> Answer<Playback> {
    let clip = crowd.bank().clip(clip)?;
    let mut playback = Playback::new(clip)
        .maybe(options.float("rate")?, Playback::rate)
        .maybe(options.float("weight")?, Playback::weight)
        .maybe(options.get("loop")?, |playback, loops| if loops { playback.looping() } else { playback.once() })
        .maybe(options.duration("start")?, Playback::starting_at)
        .maybe(options.duration("fade_out")?, Playback::then_fade_out)
        .when(options.is_on("restart")?, Playback::restart)
        .when(options.is_on("in_phase")?, Playback::in_phase);
    if let Some(mask) = options.variant("mask") {
        let (rig, weights) = (crowd.bank().clip_info(clip)?.rig().id(), mask_weights(&mask)?);
        let weights = Vec::from_iter(weights.iter().map(|(joint, weight)| (joint.as_str(), *weight)));
        playback = playback.mask(crowd.add_mask(rig, &weights)?);
    }
    Ok(playback)
}

impl ThrongCrowd {
    fn start_clip(&mut self, actors: &Variant, clip: &str, is_overlay: bool, options: &Options) -> Answer {
        let mut call = self.call(actors)?;
        options.allow(&[&PLAYBACK_KEYS[..], &Target::KEYS].concat())?;
        let target = Target::read(is_overlay, options)?;
        let (fade, blends) = (options.duration("fade")?.unwrap_or(DEFAULT_FADE), options.is_on("blend")?);
        let playback = playback(call.crowd(), clip, options)?;
        call.command(|crowd, actor, time| {
            let mut clips = target.commands(crowd, actor, time)?;
            if blends { clips.blend(playback, fade).map(drop) } else { clips.cross_fade(playback, fade).map(drop) }
        })
    }

    fn stop(&mut self, actors: &Variant, is_overlay: bool, options: &Options) -> Answer {
        let call = self.call(actors)?;
        options.allow(&[&["fade", "clip"][..], &Target::KEYS].concat())?;
        let target = Target::read(is_overlay, options)?;
        let fade = options.duration("fade")?.unwrap_or(DEFAULT_FADE);
        let only = options.get::<String>("clip")?.map(|clip| call.bank.clip(&clip)).transpose()?;
        call.command(|crowd, actor, time| {
            target.commands(crowd, actor, time)?.maybe(only, PlainCommands::only).stop(fade).map(drop)
        })
    }
}

#[godot_api(secondary)]
impl ThrongCrowd {
    /// Fades a clip in and the others out, on actors that play the clips you pick: those that were spawned from a model
    /// file, or were given the driver `clips`. The options are:
    ///
    /// - `fade`: in seconds, and otherwise 0.15.
    /// - `rate`, `weight`: both are otherwise 1.
    /// - `loop`: `true` or `false`, in place of what the clip says.
    /// - `start`: the time of the clip to start at.
    /// - `restart`: starts it afresh if it is playing already.
    /// - `in_phase`: keeps it in step with the clip before, as from a walk to a run.
    /// - `blend`: leaves the other clips playing.
    /// - `fade_out`: plays it once, and then fades it out in so many seconds.
    /// - `mask`: a joint, to move only that and all that hangs from it; or a dictionary of joints and weights.
    /// - `level`, `additive`: lays it over the clips of lower levels, or adds it to them.
    #[func]
    fn play_clip(
        &mut self,
        actors: Variant,
        clip: String,
        #[opt(default = &Options::default())] options: Options,
    ) -> Answer {
        self.start_clip(&actors, &clip, false, &options)
    }

    /// Lays a clip over whatever drives the actors, such as a flinch on a walking unit. The options are those of
    /// `play_clip`, and `model`, the number of the model to play it on, such as a rider.
    #[func]
    pub fn play_overlay(
        &mut self,
        actors: Variant,
        clip: String,
        #[opt(default = &Options::default())] options: Options,
    ) -> Answer {
        self.start_clip(&actors, &clip, true, &options)
    }

    /// Fades out what `play_clip` started. The options are `fade`, `level`, `additive`, and `clip`, to stop only that one.
    #[func]
    fn stop_clips(&mut self, actors: Variant, #[opt(default = &Options::default())] options: Options) -> Answer {
        self.stop(&actors, false, &options)
    }

    /// Fades out what `play_overlay` started. The options are those of `stop_clips`, and `model`.
    #[func]
    fn stop_overlays(&mut self, actors: Variant, #[opt(default = &Options::default())] options: Options) -> Answer {
        self.stop(&actors, true, &options)
    }

    /// Changes the speed of what `play_clip` started. 0 pauses it, and a negative rate plays it backwards.
    #[func]
    fn set_clip_rate(&mut self, actors: Variant, rate: f32) -> Answer {
        self.call(&actors)?.command(|crowd, actor, time| crowd.plain(actor)?.at(time).set_rate(rate).map(drop))
    }

    /// Jumps to a time of what `play_clip` started, or each actor to its own from an array. No marker is reported.
    #[func]
    fn seek_clip(&mut self, actors: Variant, seconds: Variant) -> Answer {
        let call = self.call(&actors)?;
        let (times, now) = (call.values(&seconds, "seconds")?, call.time);
        call.each(|world, actor, place| {
            Ok(world.crowd.plain(actor)?.at(now).seek(duration(times.at(place), "seconds")?).map(drop)?)
        })
    }
}
