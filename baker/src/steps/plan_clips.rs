//! Names a scene's clips and gives each its settings.

use super::extract_root_motion::RootParts;
use crate::baker::{Baker, ClipRule};
use crate::builder::Naming;
use crate::problem::{setting_fault, suggest};
use crate::{ClipSettings, MarkerKind, Playback, Position, Reference};
use throng_formats::bank::{MAX_DURATION_US, PHASE_ONE};
use throng_formats::source::scene::{Scene, Take};
use throng_formats::source::{Place, SourceError};

/// A take that moves nothing.
static AT_REST: Take =
    Take { name: String::new(), duration: 0.0, hold: None, tracks: Vec::new(), additive: false, root_motion: None };

/// One clip to bake.
pub struct ClipPlan<'a> {
    pub take: &'a Take,
    pub name: String,
    /// The take's own name, if the full name is more than that.
    pub take_name: Option<String>,
    pub playback: Option<Playback>,
    /// With their phases.
    pub markers: Vec<(u32, MarkerKind)>,
    /// For an additive clip, the take and the time of its reference pose.
    pub reference: Option<(&'a Take, f64)>,
    pub root: RootParts,
    pub error_mm: f64,
}

/// The caller's settings, and the clips that each has been given to.
pub struct Planner<'a> {
    baker: &'a Baker,
    matches: Vec<Vec<String>>,
}

struct Named<'a> {
    take: &'a Take,
    name: String,
    take_name: Option<String>,
}

impl Named<'_> {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.take_name.iter().chain([&self.name]).map(String::as_str)
    }

    fn is(&self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }
}

impl<'a> Planner<'a> {
    pub fn new(baker: &'a Baker) -> Result<Self, SourceError> {
        let mut bounds = baker.rules.iter().filter_map(|rule| rule.settings.error_mm).chain([baker.error_mm]);
        match bounds.find(|bound| !(*bound > 0.0 && *bound <= 2000.0)) {
            Some(bound) => Err(setting_fault(format!(
                "the error bound is {bound} mm; it must be above 0, and no more than the 2000 mm of the whole rig"
            ))),
            None => Ok(Self { baker, matches: vec![Vec::new(); baker.rules.len()] }),
        }
    }

    /// A clip for each take, in their order, and then the copies.
    pub fn plan<'s>(
        &mut self,
        scene: &'s Scene,
        naming: Naming,
        root_motion: bool,
    ) -> Result<Vec<ClipPlan<'s>>, SourceError> {
        let named = |take, own: &str| {
            let name = naming.full(own);
            // A take is also found by what follows the `#` in a name that the caller has spelled out.
            let take_name = if name == own { own.split_once('#').map(|(_, take)| take) } else { Some(own) };
            Named { take, name, take_name: take_name.map(String::from) }
        };
        let mut clips: Vec<_> = scene.takes.iter().map(|take| (named(take, &take.name), ClipSettings::new())).collect();
        let (copies, plain): (Vec<(&ClipRule, _)>, _) =
            self.baker.rules.iter().zip(&mut self.matches).partition(|(rule, _)| rule.copy_as.is_some());
        for (rule, matches) in copies.into_iter().chain(plain) {
            for index in 0..clips.len() {
                let (clip, settings) = &mut clips[index];
                if clip.is(&rule.name) {
                    matches.push(clip.name.clone());
                    match (&rule.copy_as, clip.take) {
                        (Some(copy), take) => clips.push((named(take, copy), rule.settings.clone())),
                        (None, _) => settings.overlay(&rule.settings),
                    }
                }
            }
        }
        let plan = |(clip, settings): &(Named<'s>, ClipSettings)| {
            let fault = |message| SourceError::new(&scene.file, Place::Part(format!("clip `{}`", clip.name)), message);
            if clip.take.duration * 1e6 > f64::from(MAX_DURATION_US) {
                return Err(fault(format!("it lasts {:.0} s, and the limit is one hour", clip.take.duration)));
            }
            let reference = match &settings.additive {
                None => clip.take.additive.then_some((&AT_REST, 0.0)),
                Some(Reference::FirstFrame) => Some((clip.take, 0.0)),
                Some(Reference::Clip(name, at)) => {
                    let Some((other, _)) = clips.iter().find(|(other, _)| other.is(name)) else {
                        let nearest = suggest(name, clips.iter().flat_map(|(other, _)| other.names()));
                        return Err(fault(format!("its reference `{name}` is not a clip of the same rig{nearest}")));
                    };
                    let phase = phase(*at, other.take).map_err(|why| fault(format!("its reference {why}")))?;
                    // Half a microsecond is within the rounding of a time, and puts the reference past a jump there.
                    Some((other.take, f64::from(phase) / f64::from(PHASE_ONE) * other.take.duration + 5e-7))
                }
            };
            let markers = settings.markers.iter().map(|(kind, at)| match kind {
                MarkerKind::Note(name) if name.is_empty() => Err(fault("a note has no name".into())),
                _ => Ok((phase(*at, clip.take).map_err(|why| fault(format!("a marker {why}")))?, kind.clone())),
            });
            Ok(ClipPlan {
                take: clip.take,
                name: clip.name.clone(),
                take_name: clip.take_name.clone(),
                playback: settings.playback,
                markers: markers.collect::<Result<_, _>>()?,
                reference,
                root: if root_motion && reference.is_none() { settings.root } else { RootParts::NONE },
                error_mm: settings.error_mm.unwrap_or(self.baker.error_mm),
            })
        };
        clips.iter().map(plan).collect()
    }

    /// Checks that each of the settings found exactly one clip. `known` is every name that a clip goes by.
    pub fn finish<'n>(&self, known: impl Iterator<Item = &'n str>) -> Result<(), SourceError> {
        let Some((rule, matches)) = self.baker.rules.iter().zip(&self.matches).find(|(_, found)| found.len() != 1)
        else {
            return Ok(());
        };
        Err(setting_fault(match &matches[..] {
            [one, other, ..] => format!("`{}` could mean `{one}` or `{other}`; give the full name", rule.name),
            _ => format!("there are settings for `{}`, which is not a clip{}", rule.name, suggest(&rule.name, known)),
        }))
    }
}

/// A time in seconds, as the runtime counts it.
pub fn microseconds(seconds: f64) -> u64 {
    (seconds * 1e6).round() as u64
}

/// The phase that the runtime has at a time in a clip.
pub fn phase_at(time_us: u64, duration_us: u64) -> u32 {
    (time_us.min(duration_us) * u64::from(PHASE_ONE)).checked_div(duration_us).unwrap_or(0) as u32
}

fn phase(at: Position, take: &Take) -> Result<u32, String> {
    match at {
        Position::Phase(phase) if (0.0..=1.0).contains(&phase) => Ok((phase * f64::from(PHASE_ONE)).round() as u32),
        Position::Phase(phase) => Err(format!("is at phase {phase}; it must be a fraction from 0 to 1")),
        Position::Time(time) => match (microseconds(time.as_secs_f64()), microseconds(take.duration)) {
            (time, duration) if time <= duration + 1 => Ok(phase_at(time, duration)),
            _ => Err(format!("is at {} s, past the end at {:.6} s", time.as_secs_f64(), take.duration)),
        },
    }
}
