//! When each clip plays on a page of the timeline, and so when each of its phases is passed.

use crate::Outcome;
use crate::act::{Act, Run, TURN};
use crate::parts::Entry;
use crate::stage::seconds;
use std::ops::Range;
use throng::tuning::{AnimationId, Playing};
use throng::{ActorId, Bank, ClipId, EventKind, MarkerInfo, Span, Time};

/// In seconds: a marker this near to a pass's start or end is in it.
const SLACK: f64 = 1e-4;

#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    pub kind: EventKind,
    pub name: String,
    pub phase: f64,
}

impl From<MarkerInfo<'_>> for Marker {
    fn from(MarkerInfo { kind, name, phase, .. }: MarkerInfo) -> Self {
        Self { kind, name: name.into(), phase }
    }
}

/// An animation of a unit, with all that is needed to change it.
#[derive(Clone)]
pub struct Animation {
    /// The bank in which `id` and `clip` hold.
    pub bank: Bank,
    pub id: AnimationId,
    pub clip: ClipId,
    pub state: String,
    pub markers: Vec<Marker>,
    pub entry: Option<Entry>,
}

impl Animation {
    pub fn new(span: &Span, actor: ActorId, time: Time, playing: &Playing) -> Outcome<Self> {
        let model = span.models(actor, time)?.nth(playing.model.into()).and_then(|model| model.id);
        let model = model.map(|model| span.bank().model_name(model)).transpose()?;
        Ok(Self {
            bank: span.bank().clone(),
            id: playing.id,
            clip: playing.clip,
            state: playing.state.into(),
            markers: playing.markers.iter().copied().map(Marker::from).collect(),
            entry: model.zip(playing.origin).map(|(model, origin)| Entry::new(model, origin)),
        })
    }
}

/// Leaves out the models that play just what an earlier one does, such as a cape.
pub fn distinct(all: Vec<Playing>) -> Vec<Playing> {
    let is_alike = |a: &Playing, b: &Playing| (a.clip, a.speed, &a.markers) == (b.clip, b.speed, &b.markers);
    let firsts = all.iter().enumerate().filter(|&(place, own)| !all[..place].iter().any(|other| is_alike(own, other)));
    firsts.map(|(_, playing)| playing.clone()).collect()
}

#[derive(Clone, Copy)]
struct Sample {
    seconds: f64,
    phase: f64,
    cycles_per_second: f64,
}

impl Sample {
    /// When the clip is at a phase if it keeps its rate.
    fn reaches(&self, phase: f64) -> f64 {
        self.seconds + (phase - self.phase) / self.cycles_per_second
    }

    /// When the cycle starts and ends if it keeps its rate.
    fn cycle(&self) -> Range<f64> {
        let [first, last] = [0.0, 1.0].map(|phase| self.reaches(phase));
        if self.cycles_per_second == 0.0 { f64::MIN..f64::MAX } else { first.min(last)..first.max(last) }
    }

    fn has_passed(&self, phase: f64) -> bool {
        (self.phase - phase) * self.cycles_per_second > 0.0
    }
}

/// One cycle of a clip, or as much of it as is played on the page.
#[derive(Clone)]
pub struct Pass {
    pub clip: ClipId,
    pub markers: Vec<Marker>,
    /// None unless a unit plays it.
    pub animation: Option<Animation>,
    pub seconds: Range<f64>,
    /// One for each turn. An attack's rate may change at its hit, so one would not do.
    samples: Vec<Sample>,
}

impl Pass {
    fn sample_before(&self, phase: f64) -> &Sample {
        &self.samples[self.samples.partition_point(|sample| !sample.has_passed(phase)).saturating_sub(1)]
    }

    /// When a phase is passed, if it is in this pass.
    pub fn time_of(&self, phase: f64) -> Option<f64> {
        let time = self.sample_before(phase).reaches(phase);
        (self.seconds.start - SLACK..=self.seconds.end + SLACK).contains(&time).then_some(time)
    }

    pub fn cycles_per_second(&self, phase: f64) -> f64 {
        self.sample_before(phase).cycles_per_second
    }

    pub fn phase_at(&self, seconds: f64) -> f64 {
        let sample = &self.samples[self.samples.partition_point(|sample| sample.seconds <= seconds).saturating_sub(1)];
        (sample.phase + (seconds - sample.seconds) * sample.cycles_per_second).clamp(0.0, 1.0)
    }
}

/// One row of the timeline: what one of a unit's models plays, or one clip of any other actor.
#[derive(Clone)]
pub struct Track {
    /// The model; and for an actor that is no unit, the clip and which of its layers.
    key: (u16, Option<(ClipId, usize)>),
    /// In order of time, and never empty.
    pub passes: Vec<Pass>,
}

impl Track {
    /// The pass that plays at a time, or else the one before it, or else the first.
    pub fn pass_at(&self, seconds: f64) -> &Pass {
        &self.passes[self.passes.partition_point(|pass| pass.seconds.start <= seconds).saturating_sub(1)]
    }
}

/// Plays `run` to the end of the page, and notes its clips at each turn.
pub fn record(run: &mut Run, act: &Act, page: &Range<Time>) -> Outcome<Vec<Track>> {
    let (mut tracks, turn) = (Vec::<Track>::new(), TURN.as_secs_f64());
    for time in (0..).map(|count| page.start + TURN * count).take_while(|&time| time < page.end) {
        run.play_to(act, time)?;
        let (span, now) = (run.crowd.span(), seconds(time));
        let animations = distinct(span.animations(run.actor, time)?);
        let layers = Vec::from_iter(span.layers(run.actor, time)?);
        for (place, layer) in layers.iter().enumerate() {
            let is_layer = |own: &&Playing| (own.model, own.clip, own.phase) == (layer.model, layer.clip, layer.phase);
            let playing = animations.iter().find(is_layer);
            if playing.is_none() && (!animations.is_empty() || layer.weight <= 0.0) {
                continue;
            }
            let twins = layers[..place].iter().filter(|other| (other.model, other.clip) == (layer.model, layer.clip));
            let key = (layer.model, playing.is_none().then(|| (layer.clip, twins.count())));
            let found = tracks.iter().position(|track| track.key == key).unwrap_or_else(|| {
                tracks.push(Track { key, passes: Vec::new() });
                tracks.len() - 1
            });
            let passes = &mut tracks[found].passes;
            let sample = Sample { seconds: now, phase: layer.phase, cycles_per_second: layer.cycles_per_second };
            let end = sample.cycle().end.min(now + turn).min(seconds(page.end));
            let goes_on = |pass: &&mut Pass| {
                let is_same =
                    (pass.clip, pass.animation.as_ref().map(|own| own.id)) == (layer.clip, playing.map(|own| own.id));
                is_same
                    && pass
                        .samples
                        .last()
                        .is_some_and(|last| now - last.seconds < 1.5 * turn && !last.has_passed(layer.phase))
            };
            if let Some(pass) = passes.last_mut().filter(goes_on) {
                pass.seconds.end = end.max(now);
                pass.samples.push(sample);
                continue;
            }
            let animation = playing.map(|playing| Animation::new(span, run.actor, time, playing)).transpose()?;
            let markers = match &animation {
                Some(animation) => animation.markers.clone(),
                None => span.bank().clip_info(layer.clip)?.markers().map(Marker::from).collect(),
            };
            // A clip that starts part of the way through was set by a command, and those come at a turn's start.
            let start = Some(sample.cycle().start).filter(|&start| start > now - turn - SLACK).unwrap_or(now);
            let seconds = start.max(seconds(page.start))..end;
            passes.push(Pass { clip: layer.clip, markers, animation, seconds, samples: vec![sample] });
        }
    }
    Ok(tracks)
}
