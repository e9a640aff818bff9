//! What the caller can say about one clip.

use std::collections::BTreeMap;
use std::time::Duration;

/// How to bake one clip. Whatever is not set keeps its default.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct ClipSettings {
    pub(crate) name: Option<String>,
    pub(crate) loops: Option<bool>,
    pub(crate) markers: Vec<(MarkerKind, Position)>,
    /// Whether its markers take the place of earlier ones.
    pub(crate) replaces_markers: bool,
    /// The keys of each, by its name.
    pub(crate) curves: BTreeMap<String, Vec<(Position, f64)>>,
    /// Whether its curves take the place of all that earlier settings give.
    pub(crate) replaces_curves: bool,
    /// In seconds.
    pub(crate) trim_start: Option<f64>,
    pub(crate) trim_end: Option<f64>,
    pub(crate) mirror: Option<bool>,
    pub(crate) additive: Option<bool>,
    /// The clip of the reference pose, where the inner `None` is this one.
    pub(crate) reference: Option<Option<String>>,
    pub(crate) reference_at: Option<Position>,
    pub(crate) root: RootParts,
    pub(crate) error_mm: Option<f64>,
    pub(crate) cover: Option<Vec<String>>,
}

impl ClipSettings {
    /// The defaults: an ordinary clip that loops, with no markers and the baker's error bound.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the clip this name in place of its take's. Settings still go by the take's.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Starts the clip at this time of its take. Otherwise a loop starts at its first key, and any other clip at 0. A trim
    /// that keeps 0.1 ms or less is ignored, with a warning.
    pub fn trim_start(mut self, time: Duration) -> Self {
        self.trim_start = Some(time.as_secs_f64());
        self
    }

    /// Ends the clip at this time of its take. Zero means the take's end.
    pub fn trim_end(mut self, time: Duration) -> Self {
        self.trim_end = Some(time.as_secs_f64());
        self
    }

    /// Whether left and right change places. The rig needs joints that are named in pairs, and a symmetrical rest or
    /// bind pose. Markers are kept as they are.
    pub fn mirror(mut self, mirror: bool) -> Self {
        self.mirror = Some(mirror);
        self
    }

    /// Whether the clip starts again or holds its last pose, when the game does not say. With `true`, the baker also warns
    /// if the clip's last pose is visibly not its first.
    pub fn loops(mut self, loops: bool) -> Self {
        self.loops = Some(loops);
        self
    }

    /// Adds a marker. A clip may have any number, in any order. `at` is a point of the whole take, so a marker moves
    /// with a trim, and is dropped if it lies outside.
    pub fn marker(mut self, kind: MarkerKind, at: Position) -> Self {
        self.markers.push((kind, at));
        self
    }

    /// Gives the clip a curve, in place of any of that name. Each key is a point of the whole take and a value, so a curve
    /// moves with a trim. Keys are joined by straight lines, and two at one point are a jump. The first and the last hold
    /// beyond them.
    pub fn curve(mut self, name: impl Into<String>, keys: impl IntoIterator<Item = (Position, f64)>) -> Self {
        self.curves.insert(name.into(), keys.into_iter().collect());
        self
    }

    /// Stores the clip as its difference from a reference pose, for an additive layer.
    pub fn additive(mut self, reference: Reference) -> Self {
        let (clip, at) = match reference {
            Reference::FirstFrame => (None, Position::Phase(0.0)),
            Reference::Clip(name, at) => (Some(name), at),
        };
        (self.additive, self.reference, self.reference_at) = (Some(true), Some(clip), Some(at));
        self
    }

    /// Whether the body's level movement leaves the pose and becomes root motion, so that a walk plays on the spot. If
    /// this is not set, it does when the body ends more than 5 cm from where it began, for a rig 2 m across.
    pub fn root_travel(mut self, extract: bool) -> Self {
        self.root.travel = Some(extract);
        self
    }

    /// Whether the body's net turn about the up axis becomes root motion, at an even pace. If this is not set, it does
    /// when the body ends facing more than 5° from where it began, or 29° if it does not travel.
    pub fn root_turn(mut self, extract: bool) -> Self {
        self.root.turn = Some(extract);
        self
    }

    /// Whether the rise and fall of a humanoid's lower foot, or of another rig's body, becomes root motion, as it
    /// should in a climb. If this is not set, it stays in the pose.
    pub fn root_height(mut self, extract: bool) -> Self {
        self.root.height = Some(extract);
        self
    }

    /// The clip's own error bound, in place of [`Baker::error_mm`](crate::Baker::error_mm).
    pub fn error_mm(mut self, millimetres: f64) -> Self {
        self.error_mm = Some(millimetres);
        self
    }

    /// Narrows the joints that the clip covers in an anim tree to these and all below them. A name after `!` leaves its
    /// branch out. If this is not set, it covers every joint that its take animates.
    pub fn cover(mut self, joints: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.cover = Some(joints.into_iter().map(Into::into).collect());
        self
    }

    pub(crate) fn has_reference(&self) -> bool {
        self.reference.is_some() || self.reference_at.is_some()
    }

    /// Lets what `later` sets take the place of what this does, and adds its markers and curves.
    pub(crate) fn overlay(&mut self, later: &Self) {
        self.loops = later.loops.or(self.loops);
        if later.replaces_markers {
            self.markers.clear();
        }
        self.markers.extend_from_slice(&later.markers);
        if later.replaces_curves {
            self.curves.clear();
        }
        self.curves.extend(later.curves.clone());
        self.name = later.name.clone().or(self.name.take());
        self.trim_start = later.trim_start.or(self.trim_start);
        self.trim_end = later.trim_end.or(self.trim_end);
        self.mirror = later.mirror.or(self.mirror);
        self.additive = later.additive.or(self.additive);
        self.reference = later.reference.clone().or(self.reference.take());
        self.reference_at = later.reference_at.or(self.reference_at);
        self.root = later.root.or(self.root);
        self.error_mm = later.error_mm.or(self.error_mm);
        self.cover = later.cover.clone().or(self.cover.take());
    }
}

/// Which parts of a clip's movement leave its pose. `None` takes a part only if the clip clearly has it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct RootParts {
    pub travel: Option<bool>,
    pub turn: Option<bool>,
    /// Never taken unless it is asked for.
    pub height: Option<bool>,
}

impl RootParts {
    pub const NONE: Self = Self { travel: Some(false), turn: Some(false), height: None };

    pub fn is_asked_for(self) -> bool {
        [self.travel, self.turn, self.height].contains(&Some(true))
    }

    /// These, with `earlier` for whatever they leave open.
    pub fn or(self, earlier: Self) -> Self {
        Self {
            travel: self.travel.or(earlier.travel),
            turn: self.turn.or(earlier.turn),
            height: self.height.or(earlier.height),
        }
    }
}

/// What a marker reports when playback passes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MarkerKind {
    /// The blow lands, or the missile leaves. Attack timing puts this on the game's hit.
    Event,
    /// Ammunition appears.
    Load,
    /// A sound plays.
    Sound,
    /// A note with a name of the game's choosing, such as `footstep`.
    Note(String),
}

/// A point in a clip.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Position {
    /// The time from its start, up to its duration.
    Time(Duration),
    /// A fraction of its duration, from 0 to 1.
    Phase(f64),
}

/// The pose that an additive clip is the difference from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reference {
    /// The clip's own first frame.
    FirstFrame,
    /// A pose of another clip of the same rig, given by its full name or its take's.
    Clip(String, Position),
}
