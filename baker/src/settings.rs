//! What the caller can say about one clip.

use crate::steps::extract_root_motion::RootParts;
use std::time::Duration;

/// How to bake one clip. Whatever is not set keeps its default.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct ClipSettings {
    pub(crate) playback: Option<Playback>,
    pub(crate) markers: Vec<(MarkerKind, Position)>,
    pub(crate) additive: Option<Reference>,
    pub(crate) root: RootParts,
    pub(crate) error_mm: Option<f64>,
}

impl ClipSettings {
    /// The defaults: an ordinary clip that loops, with no markers and the baker's error bound.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether the clip loops when the game does not say. Asking for [`Playback::Loop`] also has the baker warn if the
    /// clip's last pose is visibly not its first.
    pub fn playback(mut self, playback: Playback) -> Self {
        self.playback = Some(playback);
        self
    }

    /// Adds a marker. A clip may have any number, in any order.
    pub fn marker(mut self, kind: MarkerKind, at: Position) -> Self {
        self.markers.push((kind, at));
        self
    }

    /// Stores the clip as its difference from a reference pose, for an additive layer.
    pub fn additive(mut self, reference: Reference) -> Self {
        self.additive = Some(reference);
        self
    }

    /// Whether the body's level movement leaves the pose and becomes root motion, so that a walk plays on the spot. If
    /// this is not set, it does when the body ends more than 5 cm from where it began, for a rig 2 m across.
    pub fn root_travel(mut self, extract: bool) -> Self {
        self.root.travel = Some(extract);
        self
    }

    /// Whether the body's net turn about the up axis becomes root motion, at an even pace. If this is not set, it does
    /// when the body ends facing more than 5° from where it began.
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

    /// Lets what `later` sets take the place of what this does, and adds its markers.
    pub(crate) fn overlay(&mut self, later: &Self) {
        self.playback = later.playback.or(self.playback);
        self.markers.extend_from_slice(&later.markers);
        self.additive = later.additive.clone().or(self.additive.take());
        self.root = later.root.or(self.root);
        self.error_mm = later.error_mm.or(self.error_mm);
    }
}

/// What a clip does at its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Playback {
    /// It starts again.
    Loop,
    /// It holds its last pose.
    Once,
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
