//! Applies each clip's settings: its name, trim, mirror, markers, curves and additive reference.

use super::mirror::Mirror;
use super::name_clips::{Label, Named};
use super::time::{microseconds, phase_at};
use super::trim;
use super::unplace::unplace;
use crate::settings::{Origin, RootParts};
use crate::{ClipSettings, MarkerKind, Position};
use std::{borrow::Cow, ops::Range};
use throng_formats::bank::{MAX_DURATION_US, PHASE_ONE, curves::MAX_CURVE_VALUE};
use throng_formats::source::scene::{Curve, Scene, Take};
use throng_formats::source::{Place, SourceError, suggest};

/// Half a microsecond is within the rounding of a time, and puts a reference past a jump there.
const PAST_A_JUMP: f64 = 5e-7;

/// One clip to bake.
pub struct ClipPlan<'a> {
    pub take: &'a Take,
    /// The take's file, as messages name it.
    pub file: &'a str,
    pub name: String,
    /// The take's own name, if the full name is more than that.
    pub take_name: Option<String>,
    /// `None` if nobody has said, and then it does.
    pub loops: Option<bool>,
    /// With their phases.
    pub markers: Vec<(u32, MarkerKind)>,
    /// For an additive clip, the take and the time of its reference pose.
    pub reference: Option<(&'a Take, f64)>,
    /// The same for the values that its curves are differences from.
    pub curve_reference: Option<(&'a Take, f64)>,
    pub root: RootParts,
    /// Whether a trim has cut some of the take's keys off.
    pub is_excerpt: bool,
    pub error_mm: f64,
}

impl ClipPlan<'_> {
    pub fn fault(&self, message: String) -> SourceError {
        SourceError::new(self.file, Place::Part(format!("clip `{}`", self.name)), message)
    }
}

/// A clip whose take has been trimmed and mirrored.
#[derive(Clone)]
pub struct Draft<'a> {
    named: Named<'a>,
    /// With its new name, if it has one.
    label: Label,
    /// The name of the leaves that play it.
    pub leaf: Option<String>,
    settings: ClipSettings,
    whole: &'a Take,
    /// The seconds of `whole` that are kept.
    slice: Range<f64>,
    take: Cow<'a, Take>,
    pub warning: Option<SourceError>,
}

impl<'a> Draft<'a> {
    pub fn new(scene: &'a Scene, named: Named<'a>) -> Result<Self, SourceError> {
        let mut settings = ClipSettings::new();
        named.rules.iter().for_each(|rule| settings.overlay(&rule.settings));
        let label = settings.name.as_ref().map_or_else(|| named.label.clone(), |name| named.label.renamed(name));
        let whole = &scene.takes[named.take];
        let (slice, take) = (0.0..whole.duration, Cow::Borrowed(whole));
        let leaf = label.short_name().map(str::to_ascii_lowercase);
        let mut draft = Self { named, label, leaf, settings, whole, slice, take, warning: None };

        let end = draft.settings.trim_end.unwrap_or(0.0);
        // A loop would otherwise wait at its seam until its first key.
        let skips_lead_in = draft.settings.loops != Some(false) && trim::slice(whole, whole.first_key, end).is_some();
        let start = draft.settings.trim_start.unwrap_or(if skips_lead_in { whole.first_key } else { 0.0 });
        match trim::slice(whole, start, end) {
            _ if (start, end) == (0.0, 0.0) => {}
            Some(slice) => (draft.take, draft.slice) = (Cow::Owned(trim::trim(whole, &slice)), slice),
            None => {
                let (length, end) = (whole.duration, if end == 0.0 { "the end".into() } else { format!("{end} s") });
                let message =
                    format!("its trim from {start} s to {end} is ignored, since it keeps nothing of {length:.3} s");
                draft.warning = Some(draft.fault(|given| given.trim_start.or(given.trim_end).is_some(), message));
            }
        }
        if draft.take.duration * 1e6 > f64::from(MAX_DURATION_US) {
            return Err(
                draft.fault(|_| false, format!("it lasts {:.0} s, and the limit is one hour", draft.take.duration))
            );
        }
        if draft.settings.mirror == Some(true) {
            let mirrored = Mirror::new(scene).and_then(|mirror| mirror.take(&draft.take));
            let fault = |why| draft.fault(|given| given.mirror.is_some(), format!("it cannot be mirrored: {why}"));
            draft.take = Cow::Owned(mirrored.map_err(fault)?);
        }
        for (name, keys) in &draft.settings.curves {
            let is_to_blame = |given: &ClipSettings| given.curves.contains_key(name);
            let curve = draft.curve(name, keys).map_err(|why| draft.fault(is_to_blame, why))?;
            draft.take.to_mut().curves.insert(name.clone(), curve);
        }
        let fault = |why| draft.fault(|_| false, why);
        if let Some(unplaced) = unplace(scene, &draft.take).map_err(fault)? {
            draft.take = Cow::Owned(unplaced);
        }
        Ok(draft)
    }

    pub fn is_additive(&self) -> bool {
        self.settings.additive.unwrap_or(self.settings.has_reference() || self.take.additive)
    }

    /// The same clip, additive if this one is not and ordinary if it is.
    pub fn twin(&self) -> Self {
        let (mut twin, ending) = (self.clone(), if self.is_additive() { "+ordinary" } else { "+additive" });
        twin.label = self.label.renamed(&(self.label.short_name().unwrap_or_default().to_owned() + ending));
        twin.settings.additive = Some(!self.is_additive());
        twin
    }

    /// What `pick` makes of the setting `cover`, if there is one.
    pub fn narrowing<T>(&self, pick: impl Fn(&[String]) -> Result<T, String>) -> Result<Option<T>, SourceError> {
        let picked = self.settings.cover.as_deref().map(pick).transpose();
        picked.map_err(|why| self.fault(|given| given.cover.is_some(), format!("in its `cover`, {why}")))
    }

    /// Whether its settings name a part of its movement to take out of the pose.
    pub fn asks_for_root_motion(&self) -> bool {
        self.settings.root.is_asked_for()
    }

    /// `all` are the clips of the rig, and `error_mm` is the bank's bound.
    pub fn plan(&'a self, all: &'a [Self], error_mm: f64, root_motion: bool) -> Result<ClipPlan<'a>, SourceError> {
        let (settings, (name, take_name)) = (&self.settings, self.label.names());
        let fault = |why| self.fault(ClipSettings::has_reference, format!("its reference {why}"));
        let reference = self.reference(all).map_err(fault)?;
        // A still pose is a difference from rest, but curves that move beside it start from their own first frame.
        let moves = |curve: &Curve<f64>| curve.values.iter().any(|&value| value != curve.values[0]);
        let is_from_first_frame =
            !settings.has_reference() && !self.take.additive && self.take.curves.values().any(moves);
        let curve_reference = reference.map(|pose| if is_from_first_frame { (&*self.take, PAST_A_JUMP) } else { pose });
        Ok(ClipPlan {
            take: &self.take,
            file: &self.label.file,
            name,
            take_name,
            loops: settings.loops,
            markers: self.markers().map_err(|why| self.fault(|given| !given.markers.is_empty(), why))?,
            reference,
            curve_reference,
            root: if root_motion && reference.is_none() { settings.root } else { RootParts::NONE },
            is_excerpt: self.slice.start > self.whole.first_key || self.slice.end < self.whole.duration,
            error_mm: settings.error_mm.unwrap_or(error_mm) * self.label.precision,
        })
    }

    fn reference(&'a self, all: &'a [Self]) -> Result<Option<(&'a Take, f64)>, String> {
        let ClipSettings { reference, reference_at, .. } = &self.settings;
        if !self.is_additive() {
            return Ok(None);
        }
        // A pose does not differ from its own first frame.
        let is_from_rest = !self.settings.has_reference() && (self.take.additive || self.take.is_still());
        let other = match reference {
            _ if is_from_rest => return Ok(Some((&self.label.rest, 0.0))),
            Some(Some(name)) => self.find(all, name)?,
            _ => self,
        };
        let phase = phase(reference_at.unwrap_or(Position::Phase(0.0)), &other.take)?;
        Ok(Some((&other.take, f64::from(phase) / f64::from(PHASE_ONE) * other.take.duration + PAST_A_JUMP)))
    }

    /// By its take's name or its new one. A take of this clip's own file comes first.
    fn find(&self, all: &'a [Self], name: &str) -> Result<&'a Self, String> {
        let keys = |draft: &'a Self| draft.named.label.keys().chain(draft.label.keys());
        let found: Vec<&Self> = all.iter().filter(|draft| keys(draft).any(|key| key == name)).collect();
        match (found.iter().find(|draft| draft.label.model == self.label.model), &found[..]) {
            (Some(draft), _) | (None, [draft]) => Ok(draft),
            (None, [one, other, ..]) => {
                Err(format!("`{name}` could mean `{}` or `{}`", one.label.names().0, other.label.names().0))
            }
            (None, []) => {
                let known: Vec<String> = all.iter().flat_map(keys).collect();
                Err(format!(
                    "`{name}` is not a clip of the same rig{}",
                    suggest(name, known.iter().map(String::as_str))
                ))
            }
        }
    }

    /// Markers are placed on the whole take, so they keep their poses whatever the trim.
    fn markers(&self) -> Result<Vec<(u32, MarkerKind)>, String> {
        let notes = self.whole.notes.iter().map(|(at, text)| (MarkerKind::Note(text.clone()), Position::Phase(*at)));
        let (mut markers, of_the_file) = (Vec::new(), self.whole.notes.len());
        for (index, (kind, at)) in notes.chain(self.settings.markers.iter().cloned()).enumerate() {
            if matches!(&kind, MarkerKind::Note(name) if name.is_empty()) {
                return Err("a note has no name".into());
            }
            let on_the_take = phase(at, self.whole).map_err(|why| format!("a marker {why}"))?;
            let time = microseconds(seconds(at, self.whole));
            let [start, end] = [self.slice.start, self.slice.end].map(microseconds);
            // The time before a loop's first key shows that key's pose, so a marker there goes to the start.
            let time = if self.settings.trim_start.is_none() { time.max(start) } else { time };
            let marker = if self.slice == (0.0..self.whole.duration) {
                (on_the_take, kind)
            } else if (start..=end.saturating_add(1)).contains(&time) {
                (phase_at(time - start, microseconds(self.take.duration)), kind)
            } else {
                continue;
            };
            // Settings are laid over each other, so they may say one thing twice.
            if index < of_the_file || !markers.contains(&marker) {
                markers.push(marker);
            }
        }
        Ok(markers)
    }

    /// A curve of the settings. Its keys are placed on the whole take, as markers are.
    fn curve(&self, name: &str, keys: &[(Position, f64)]) -> Result<Curve<f64>, String> {
        if name.is_empty() {
            return Err("a curve has no name".into());
        } else if keys.is_empty() {
            return Err(format!("its curve `{name}` has no keys"));
        }
        let mut timed = Vec::new();
        for (number, &(at, value)) in (1..).zip(keys) {
            let fault = |why| format!("key {number} of its curve `{name}` {why}");
            phase(at, self.whole).map_err(fault)?;
            if !(..=MAX_CURVE_VALUE).contains(&(value.abs() as f32)) {
                return Err(fault(format!("is {value:e}; it must be a number within ±{MAX_CURVE_VALUE:e}")));
            }
            timed.push((seconds(at, self.whole) - self.slice.start, value));
        }
        timed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (times, values): (Vec<_>, _) = timed.into_iter().unzip();
        Ok(Curve::linear(times.into(), values))
    }

    /// At the last setting for which `is_to_blame` holds, if that has a place; otherwise in the take's file.
    fn fault(&self, is_to_blame: impl Fn(&ClipSettings) -> bool, message: String) -> SourceError {
        let clip = format!("clip `{}`", self.label.names().0);
        match self.named.rules.iter().rfind(|rule| is_to_blame(&rule.settings)) {
            Some(rule) if rule.origin != Origin::Call => rule.origin.error(format!("{clip}: {message}")),
            _ => SourceError::new(&self.label.file, Place::Part(clip), message),
        }
    }
}

fn seconds(at: Position, take: &Take) -> f64 {
    match at {
        Position::Time(time) => time.as_secs_f64(),
        Position::Phase(phase) => phase * take.duration,
    }
}

fn phase(at: Position, take: &Take) -> Result<u32, String> {
    match at {
        Position::Phase(phase) if (0.0..=1.0).contains(&phase) => Ok((phase * f64::from(PHASE_ONE)).round() as u32),
        Position::Phase(phase) => Err(format!("is at phase {phase}; it must be a fraction from 0 to 1")),
        Position::Time(time) => match (microseconds(time.as_secs_f64()), microseconds(take.duration)) {
            (time, duration) if time.saturating_sub(1) <= duration => Ok(phase_at(time, duration)),
            _ => Err(format!("is at {} s, past the end at {:.6} s", time.as_secs_f64(), take.duration)),
        },
    }
}
