//! The layer: what every driver boils down to, and all that drawing knows of them.

use crate::core::clock::{AttackTimer, Clock, Fade, Wrap};

use crate::core::time::{MILLION, NEVER, rounded};
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::{Clip, Marker, NONE, PHASE_ONE, Tables};

/// The most layers that a driver gives one pose, and the most overlays of an actor. One more pushes out the lightest.
pub(crate) const MAX_LAYERS: usize = 64;
/// The most layers in one pose, of all bands together.
pub(crate) const MAX_POSE_LAYERS: usize = 2 * MAX_LAYERS + 1 + MAX_FADING;
/// How many layers fade out of one sum in their own time. Any more are hurried, the lightest first.
const UNHURRIED: usize = 4;
/// The most layers that fade out of one of a unit's models, or among a smart object's. Those play one clip at a time, so this many
/// gather only in a burst of commands, which leaves the newer ones next to no weight. The lightest is then dropped.
pub(crate) const MAX_FADING: usize = 7;

/// One of the sums that make a pose. Stages apply in rising order, starting from [`Stage::BASE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Stage(pub(crate) u16);

impl Stage {
    /// The pose that the others change. Its weights are normalised for each joint.
    pub const BASE: Self = Self(0);

    /// The stages of one level.
    const LEVEL: u16 = 8;

    /// Covers the pose so far, on each joint by as much as its layers' weights sum to, up to 1.
    pub const fn over(level: u8) -> Self {
        Self(level as u16 * Self::LEVEL + 1)
    }

    /// Adds its additive clips to the pose so far, after [`Stage::over`] of the same level.
    pub const fn additive(level: u8) -> Self {
        Self(level as u16 * Self::LEVEL + 2)
    }

    /// Blends its additive clips and adds the blend as one, on each joint by as much as its layers' weights sum to, up
    /// to 1. It follows [`Stage::additive`] of the same level.
    pub(crate) const fn additive_sum(level: u8) -> Self {
        Self(level as u16 * Self::LEVEL + 3)
    }

    /// Ordinary clips whose blend [`Stage::difference`] of the same level subtracts. Only the ratios of its weights
    /// count, and with no weight it is the rest pose.
    pub(crate) const fn reference(level: u8) -> Self {
        Self(level as u16 * Self::LEVEL + 4)
    }

    /// Blends its ordinary clips and adds the blend's difference from the reference, on each joint by as much as its
    /// layers' weights sum to, up to 1. It is the last of its level.
    pub(crate) const fn difference(level: u8) -> Self {
        Self(level as u16 * Self::LEVEL + 5)
    }

    /// The stages of one [`Band`].
    const BAND: u16 = 256 * Self::LEVEL;

    /// The same stage of another band.
    pub(crate) const fn in_band(self, band: Band) -> Self {
        Self(self.0 % Self::BAND + band.0 * Self::BAND)
    }

    #[inline]
    pub(crate) const fn band(self) -> Band {
        Band(self.0 / Self::BAND)
    }

    /// Whether its clips are additive ones.
    pub(crate) fn is_additive(self) -> bool {
        [Self::additive(0), Self::additive_sum(0)].contains(&self.at_first_level())
    }

    pub(crate) fn is_over(self) -> bool {
        self.at_first_level() == Self::over(0)
    }

    pub(crate) fn is_reference(self) -> bool {
        self.at_first_level() == Self::reference(0)
    }

    pub(crate) fn is_difference(self) -> bool {
        self.at_first_level() == Self::difference(0)
    }

    pub(crate) fn at_first_level(self) -> Self {
        Self(self.0 % Self::LEVEL)
    }
}

/// Where a layer comes from. Each band has all the stages, and applies to the pose that the bands before it have made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Band(pub u16);

impl Band {
    /// The actor's driver.
    pub const DRIVER: Self = Self(0);
    /// The first and the last for drivers that have been replaced. Each covers its successor's pose as it fades out.
    pub const OUTGOING: [Self; 2] = [Self(1), Self(4)];
    /// A smart object's clip.
    pub const OBJECT: Self = Self(5);
    /// On a worn part, such as a cape: copies of its wearer's overlays.
    pub const WEARERS_OVERLAYS: Self = Self(6);
    /// The game's overlays.
    pub const OVERLAYS: Self = Self(7);
}

/// What sets a layer's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Timing(u8);

impl Timing {
    /// Its own rate.
    pub const FREE: Self = Self(0);
    /// It has the same clock as other layers of its sum.
    pub const IN_PHASE: Self = Self(1);
    /// The actor's hits.
    pub const ATTACK: Self = Self(2);
    /// A tree or a graph, once a step. The layer has a [share](Layer::motion_share) of the actor's root motion.
    pub const STEPPED: Self = Self(3);
    /// As [`Self::STEPPED`], for a layer whose share is of the level part of its clip's motion alone.
    pub const TRAVEL_ONLY: Self = Self(4);
    /// The same for the part along the up axis.
    pub const HEIGHT_ONLY: Self = Self(5);
    /// The same for the turn.
    pub const TURN_ONLY: Self = Self(6);

    /// The span, which has made the layer for a model that its actor's driver leaves alone, or as a copy for a worn part.
    pub const DERIVED: Self = Self(7);
    const WANING: u8 = 8;

    pub fn is_stepped(self) -> bool {
        self.0 >= Self::STEPPED.0 && self != Self::DERIVED
    }

    /// A stepped timing for a layer whose share falls evenly to 0, from the start of its fade to the end.
    pub fn waning(self) -> Self {
        Self(self.0 | Self::WANING)
    }

    pub fn is_waning(self) -> bool {
        self.0 & Self::WANING != 0
    }

    /// Whether a stepped layer has a share of this part of its clip's motion.
    pub fn moves(self, part: Self) -> bool {
        [Self::STEPPED, part].contains(&Self(self.0 & !Self::WANING))
    }
}

/// What a layer makes its actor due for: kinds of marker, and the end of its cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Watch(u8);

impl Watch {
    pub const NOTHING: Self = Self(0);
    pub const MARKERS: Self = Self(0b1111);
    pub const END: Self = Self(0b1_0000);

    pub const fn kind(marker_kind: u32) -> Self {
        Self(1 << marker_kind)
    }

    pub fn any_of(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn with(self, other: Self, on: bool) -> Self {
        Self(if on { self.0 | other.0 } else { self.0 & !other.0 })
    }

    pub fn reports(self, marker: &Marker) -> bool {
        self.any_of(Self::kind(marker.kind))
    }
}

/// A unit's layer plays an animation, and any other may have a mask. No layer has both, so they share a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct AnimationOrMask(u32);

impl AnimationOrMask {
    /// A bank has fewer than 2³¹ animations, so the top bit marks a mask. Mask 0 is all ones, as `NONE` is.
    pub const fn mask(mask: u32) -> Self {
        Self(!mask)
    }

    /// `animation` may be `NONE`.
    pub const fn animation(animation: u32) -> Self {
        Self(animation)
    }

    const fn is_mask(self) -> bool {
        self.0 >> 31 != 0
    }
}

/// A stepped layer has a share of its actor's root motion, and any other has a rate of its own. No layer has both, so they
/// share a word, which counts millionths. Read it with [`Layer::own_rate`] or [`Layer::motion_share`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct RateOrShare(i32);

impl RateOrShare {
    pub const fn rate(rate: i32) -> Self {
        Self(rate)
    }
}

/// A clip, a clock and a weight: one cache line. An actor's layers are in order of model, then stage.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(64))]
pub(crate) struct Layer {
    pub clock: Clock,
    pub fade: Fade,
    /// What is sampled; `NONE` on a rigid model, whose clock runs all the same.
    pub clip: u32,
    pub animation_or_mask: AnimationOrMask,
    pub rate_or_share: RateOrShare,
    pub model: u16,
    pub stage: Stage,
    pub timing: Timing,
    pub watch: Watch,
    /// 0 to hold a one-shot's last frame. Otherwise it fades out at its end, in one millisecond less than this.
    pub ending: u16,
}

// By hand, since deriving them would need `Stage` to be `Pod` in public, and so let a game make up stages.
// SAFETY: `Stage` is a `u16` with no invariant that memory safety rests on, and the other fields are `Pod`.
unsafe impl Zeroable for Layer {}
// SAFETY: as above, and the check below shows that there is no padding.
unsafe impl Pod for Layer {}

const _: () = assert!(size_of::<Layer>() == size_of::<Clock>() + size_of::<Fade>() + 3 * 4 + 3 * 2 + 2);

impl Layer {
    /// A layer at full weight on the first model's base stage, which reports nothing.
    pub fn new(clip: u32, clock: Clock, own_rate: i32) -> Self {
        let rate_or_share = RateOrShare::rate(own_rate);
        Self { clock, fade: Fade::level(1.0), clip, rate_or_share, ..Self::zeroed() }.with_mask(0)
    }

    /// Its rate in millionths, before a unit's gameplay speed or a shared phase has its say. Not for a stepped layer.
    #[inline]
    pub fn own_rate(&self) -> i32 {
        self.rate_or_share.0
    }

    /// Its share of its actor's root motion, in millionths. Only a stepped layer has one.
    #[inline]
    pub fn motion_share(&self) -> i32 {
        if self.timing.is_stepped() { self.rate_or_share.0 } else { 0 }
    }

    /// The unit's animation that it plays, which has the markers. Otherwise `NONE`, and the markers are the clip's.
    #[inline]
    pub fn animation(&self) -> u32 {
        if self.animation_or_mask.is_mask() { NONE } else { self.animation_or_mask.0 }
    }

    #[inline]
    pub fn with_animation(self, animation: u32) -> Self {
        Self { animation_or_mask: AnimationOrMask::animation(animation), ..self }
    }

    /// Its number among the span's masks, or 0.
    #[inline]
    pub fn mask(&self) -> u32 {
        if self.animation_or_mask.is_mask() { !self.animation_or_mask.0 } else { 0 }
    }

    #[inline]
    pub fn with_mask(self, mask: u32) -> Self {
        Self { animation_or_mask: AnimationOrMask::mask(mask), ..self }
    }

    /// A tree's or graph's layer. `motion` is its share of the actor's root motion.
    #[inline]
    pub fn stepped(clip: u32, clock: Clock, fade: Fade, motion: f32) -> Self {
        let rate_or_share = RateOrShare(rounded((motion * MILLION as f32).into()));
        Self { fade, timing: Timing::STEPPED, rate_or_share, ..Self::new(clip, clock, 0) }
    }

    /// A layer that shows nothing. It adds a share of root motion that falls evenly to 0 between two times, which makes
    /// a stepped layer's own share change across them.
    pub fn waning(clip: u32, clock: Clock, [from, to]: [i64; 2], motion: f32, part: Timing) -> Self {
        Self { timing: part.waning(), ..Self::stepped(clip, clock, Fade::across(from, to, 0.0, 0.0), motion) }
    }

    /// The weighted sum that it is part of.
    #[inline]
    pub fn sum(&self) -> (u16, Stage) {
        (self.model, self.stage)
    }

    /// Whether a band's owner has set it, as opposed to another band's or the span.
    #[inline]
    pub fn is_from(&self, band: Band) -> bool {
        self.stage.band() == band && self.timing != Timing::DERIVED
    }

    /// Whether it is staying, as opposed to fading out.
    #[inline]
    pub fn is_live(&self) -> bool {
        self.fade.target() > 0.0
    }

    /// Starts it on its way out, silent from now on.
    pub fn fade_out(&mut self, now: i64, duration: u32) {
        self.fade = self.fade.towards(now, duration, 0.0);
        self.watch = Watch::NOTHING;
        if self.timing == Timing::ATTACK {
            self.timing = Timing::FREE;
        }
    }

    /// At a hit, puts its event point on it with the cycle of the hits to come. Tells whether that moved its clock.
    pub fn follow_through(&mut self, swing: &AttackTimer, now: i64, hit_phase: u32) -> bool {
        let clock = swing.follow_through(now, hit_phase);
        let moves = !self.clock.agrees_with(&clock, now);
        if moves {
            self.clock = clock;
        }
        moves
    }

    #[inline]
    pub fn has_faded_out(&self, now: i64) -> bool {
        !self.is_live() && self.fade.weight(now) == 0.0
    }

    #[inline]
    pub fn markers<'a>(&self, t: &Tables<'a>) -> &'a [Marker] {
        match t.animations.get(self.animation_or_mask.0 as usize) {
            Some(animation) => animation.markers.of(t.markers),
            None => t.clips.get(self.clip as usize).map_or(&[], |clip| clip.markers.of(t.markers)),
        }
    }

    /// The phase of its clip that is drawn at `time`.
    #[inline]
    pub fn shown_phase(&self, clip: &Clip, time: i64) -> u32 {
        self.clock.phase(time).min(if self.clock.wrap() == Wrap::Once { clip.hold } else { PHASE_ONE })
    }

    /// The phase of its first marker of a kind.
    pub fn marker_phase(&self, t: &Tables, kind: u32) -> Option<u32> {
        self.markers(t).iter().find(|marker| marker.kind == kind).map(|marker| marker.phase)
    }

    /// The first instant after `now` at which it has something to report.
    #[inline(always)]
    pub fn next_due(&self, t: &Tables, now: i64) -> i64 {
        if self.watch == Watch::NOTHING { NEVER } else { self.next_watched(t, now) }
    }

    #[inline]
    fn next_watched(&self, t: &Tables, now: i64) -> i64 {
        let markers = if self.watch.any_of(Watch::MARKERS) { self.markers(t) } else { &[] };
        self.clock.next_due(
            now,
            markers.iter().filter(|marker| self.watch.reports(marker)),
            self.watch.any_of(Watch::END),
        )
    }
}

/// Of the layers from `first` on, drops those that have faded out, and hurries the lightest of too many that are fading.
/// Past `most_fading` in one sum, the lightest are dropped.
///
/// A layer that has faded out shows nothing, so it can wait for this until its actor changes anyway.
#[inline]
pub(crate) fn prune(layers: &mut Vec<Layer>, first: usize, now: i64, most_fading: usize) {
    let is_crowded = layers.len() - first > UNHURRIED;
    if layers[first..].iter().any(|layer| !layer.is_live() && (is_crowded || layer.has_faded_out(now))) {
        prune_fading(layers, first, now, most_fading);
    }
}

fn prune_fading(layers: &mut Vec<Layer>, first: usize, now: i64, most_fading: usize) {
    let mut place = first;
    while let Some(&layer) = layers.get(place) {
        let sum = || (first..).zip(&layers[first..]).filter(|(_, own)| own.sum() == layer.sum());
        let weight = layer.fade.weight(now);
        let is_heavier =
            |&(at, other): &(usize, &Layer)| !other.is_live() && (other.fade.weight(now), at) > (weight, place);
        let heavier =
            if layer.is_live() || layers.len() - first <= UNHURRIED { 0 } else { sum().filter(is_heavier).count() };
        if layer.has_faded_out(now) || heavier >= most_fading {
            layers.remove(place);
            continue;
        }
        if heavier >= UNHURRIED {
            // It loses weight at the pace at which a whole fade of the sum does, so the pose moves no faster than in that.
            let total: f32 = sum().map(|(_, own)| own.fade.weight(now)).sum();
            let longest = sum().map(|(_, own)| own.fade.end() - own.fade.start()).max().unwrap_or(0);
            let hurried = (longest as f32 * weight / total) as i64 + 1;
            if hurried < layer.fade.end() - now {
                layers[place].fade = layer.fade.towards(now, hurried as u32, 0.0);
            }
        }
        place += 1;
    }
}
