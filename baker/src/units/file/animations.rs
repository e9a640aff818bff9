//! Finds the clips of a unit file's states in the bank, and works out the rates that it does not give.

use super::description::{Clip, Description, Outfit, is_gait};
use super::model_files::{Contents, ModelFiles};
use crate::builder::Builder;
use crate::problem::Rule;
use throng_formats::bank::{self, NONE, Tables};
use throng_formats::source::scene::split_full_name;
use throng_formats::source::zero_ad::{Animation, Reference};
use throng_formats::source::{Files, SourceError, suggest};

/// A rate is a whole percentage. If rounding changes it by more than this share, the feet are seen to slide.
const MOST_ROUNDING: f64 = 0.05;

/// An animation, and what the unit's template needs to know of its clip.
pub struct Played {
    pub animation: Animation,
    /// Into the bank's clips, or `NONE` for an animation that only displaces.
    pub clip: u32,
    /// For a walk or a run, the speed over the ground at which it plays at its own rate, if that is known.
    pub stride: Option<f64>,
}

/// Where a unit's clips are looked for.
pub struct Finder<'a> {
    pub files: &'a Files,
    pub model_files: &'a ModelFiles,
    pub unit: &'a Description,
    pub model: &'a Contents,
}

/// A clip of the bank, by the names that a unit file may call it.
pub struct NamedClip<'t> {
    pub index: u32,
    pub rig: u32,
    pub file: &'t str,
    pub take: &'t str,
    /// The name that it goes by if its take's says nothing.
    nickname: &'t str,
}

impl Finder<'_> {
    /// An outfit's animations. Those whose clips are not found are added to `faults`.
    pub fn play(&self, builder: &mut Builder, outfit: &Outfit, faults: &mut Vec<SourceError>) -> Vec<Played> {
        // The runtime has a fast unit run, and a unit with no such state would glide along in its idle.
        let has_run = self.unit.states().any(|(name, state)| name == "run" && !state.clips.is_empty());
        let mut played = Vec::new();
        for (name, state) in &outfit.states {
            let names = if name == "walk" && !has_run { vec!["walk", "run"] } else { vec![name.as_str()] };
            for name in names {
                if state.clips.is_empty() {
                    played.push(Played { animation: displacing(name), clip: NONE, stride: None });
                }
                for clip in &state.clips {
                    match self.find(&builder.tables.view(), clip) {
                        Ok(index) => played.push(self.animation(builder, name, clip, index)),
                        Err(cause) => faults.push(clip.origin.error(cause)),
                    }
                }
            }
        }
        played
    }

    fn animation(&self, builder: &mut Builder, state: &str, clip: &Clip, index: u32) -> Played {
        let name = builder.tables.view().name(builder.tables.clips[index as usize].name).to_owned();
        let stride =
            clip.stride.or(clip.speed.map(f64::recip)).or(builder.strides.of(index)).filter(|_| is_gait(state));
        let mut rate = clip.speed.or(stride.map(f64::recip)).unwrap_or(1.0);
        if is_gait(state) && stride.is_none() {
            let speed = self.unit.run_speed.filter(|_| state == "run").or(self.unit.walk_speed);
            rate = speed.filter(|&speed| speed > 0.0).map_or(1.0, |speed| f64::from(speed).recip());
            let message = format!(
                "{name} has no root motion and no planted feet to measure, so it plays at its own rate when the unit moves \
                 at {:.2}; give it a `stride`, the distance that it covers in a second",
                rate.recip()
            );
            builder.warn(clip.origin.error(message));
        }
        let percent = (rate * 100.0).round().clamp(1.0, 100_000.0);
        if is_gait(state) && (percent / (rate * 100.0) - 1.0).abs() > MOST_ROUNDING {
            let message = format!(
                "the feet slide in {name}: it covers {:.3} a second, and its rate can only be set to the nearest \
                 hundredth; bring the model to metres with the setting `scale`",
                rate.recip()
            );
            builder.warn_as(Rule::SlidingFeet, clip.origin.error(message));
        }
        let animation = Animation {
            clip: Some(Reference { name, origin: clip.origin.clone() }),
            frequency: clip.frequency,
            speed: percent as u32,
            markers: clip.markers.clone(),
            ..displacing(state)
        };
        Played { animation, clip: index, stride }
    }

    /// Into the bank's clips: the one on the model's rig that `wanted` names.
    fn find(&self, t: &Tables, wanted: &Clip) -> Result<u32, String> {
        let model = &self.model.name;
        if self.model.rig == NONE {
            return Err(format!("{model} has no joints, so it cannot play a clip"));
        }
        let in_bank = |path| self.model_files.get(&self.files.display(path)).map_or(path, |file| file.name.as_str());
        let file = wanted.file.as_deref().map(in_bank);
        let mut pool = named_clips(t);
        pool.retain(|clip| file.is_none_or(|file| clip.file == file));
        // A unit file's names lose the spaces around them, which a take's may have.
        let is_spelled = |file: &str, take: &str| pool.iter().any(|clip| clip.file == file && clip.take == take);
        let is_named = |clip: &&NamedClip| {
            let is_padded = |take: &str| clip.take.trim() == take.trim() && !is_spelled(clip.file, take);
            wanted.take.as_ref().is_none_or(|take| clip.take == take || clip.nickname == take || is_padded(take))
        };
        let (fitting, foreign): (Vec<_>, Vec<_>) =
            pool.iter().filter(is_named).partition(|clip| clip.rig == self.model.rig);
        let own = fitting.iter().find(|clip| file.is_none() && clip.file == model);
        let rig_name = |rig: u32| t.name(t.rigs[rig as usize].name);
        match (own, &fitting[..], foreign.first(), &wanted.take) {
            (Some(clip), ..) | (None, [clip], ..) => Ok(clip.index),
            (None, [one, other, ..], ..) => Err(format!(
                "that could mean `{}#{}` or `{}#{}`; name both the file and the take",
                one.file, one.take, other.file, other.take
            )),
            (None, [], Some(NamedClip { file, take, rig, .. }), _) => {
                let (its, own) = (rig_name(*rig), rig_name(self.model.rig));
                Err(format!(
                    "`{file}#{take}` is on the rig of {its}, and the unit on that of {own}; give {file} the setting \
                     rig = [\"{its}\", \"{own}\"], and if their skeletons differ, give both the `rigType` \"humanoid\""
                ))
            }
            (None, [], None, Some(take)) => {
                let takes =
                    pool.iter().filter(|clip| file.is_some() || clip.rig == self.model.rig).map(|clip| clip.nickname);
                // `Walk` more likely means `Walking_A` than `Idle`, though that takes fewer edits.
                let (longer, others): (Vec<_>, Vec<_>) =
                    takes.partition(|own| own.to_lowercase().contains(&take.to_lowercase()));
                let nearest = suggest(take, if longer.is_empty() { others } else { longer });
                Err(format!("{} has no take `{take}`{nearest}", file.unwrap_or(model)))
            }
            (None, [], None, None) => Err(format!("{} has no take", file.unwrap_or(model))),
        }
    }
}

fn displacing(state: &str) -> Animation {
    Animation { name: state.into(), id: String::new(), clip: None, frequency: 0, speed: 100, markers: Vec::new() }
}

/// All that a unit can play.
pub fn named_clips<'t>(t: &Tables<'t>) -> Vec<NamedClip<'t>> {
    let listed = (0..).zip(t.clips).filter(|(_, clip)| clip.flags & bank::Clip::HIDDEN == 0);
    let named = listed.map(|(index, clip)| {
        // A clip that went to several rigs has `@` and the rig's name added on all but the first.
        let rig = t.name(t.rigs[clip.rig as usize].name);
        let plain = |name: u32| {
            t.name(name).strip_suffix(rig).and_then(|front| front.strip_suffix('@')).unwrap_or(t.name(name))
        };
        let (file, take) = split_full_name(plain(clip.name)).unwrap_or((plain(clip.name), ""));
        NamedClip {
            index,
            rig: clip.rig,
            file,
            take,
            nickname: if clip.take == NONE { take } else { plain(clip.take) },
        }
    });
    named.collect()
}
