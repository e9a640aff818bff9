//! One way to use an object, and its checks.

use super::location::length;
use super::{Location, Object, Place, Spot, World};
use crate::Name;
use crate::core::axes::Axes;
use crate::core::bank::{Tag, optional};
use throng_formats::bank::Tables;
use throng_formats::bank::objects::{Check, Checks, Choice, Rule};

/// Limits are inclusive, and a value that a file puts exactly on one may come out above it by rounding.
const ROUNDING: f64 = 1e-9;

/// How a variant begins and ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VariantKind {
    /// It starts on the navmesh, and is warped so that it ends exactly on the object.
    In,
    /// It starts on the object, and ends on the navmesh.
    Out,
    /// It ends where it starts.
    Ident,
}

impl VariantKind {
    /// `IN`, `OUT` or `IDENT`.
    pub fn as_str(self) -> &'static str {
        ["IN", "OUT", "IDENT"][self as usize]
    }
}

/// The first check that failed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fault {
    /// The class has no such fragment.
    NoFragment,
    /// These two tags were asked for, and are of one group.
    RivalTags([Name; 2]),
    /// Every entry has a tag that was not asked for.
    NoEntry,
    /// The option's clip does not exist.
    NoClip,
    /// The clip has no align bone.
    NoAlignBone,
    /// The align bone does not end on the helper.
    #[non_exhaustive]
    Drift {
        /// How far off it is, in the bank's units.
        distance: f64,
        /// How far it is turned, in radians.
        angle: f64,
    },
    /// The free end is not on the navmesh.
    OffNavmesh,
    /// There is no room for the actor at the free end.
    Blocked,
}

impl Fault {
    /// `InvalidAnimation`, `InvalidAlignment`, `InvalidMNM` or `InvalidCollisions`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NoFragment | Self::RivalTags(_) | Self::NoEntry | Self::NoClip => "InvalidAnimation",
            Self::NoAlignBone | Self::Drift { .. } => "InvalidAlignment",
            Self::OffNavmesh => "InvalidMNM",
            Self::Blocked => "InvalidCollisions",
        }
    }
}

/// One option of an entry, on one lead of one object. It is plain data, so an actor can keep it while it walks there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variant {
    pub(crate) tag: Tag,
    pub(crate) place: Place,
    /// Into the answer's. The options of one entry share it.
    pub(crate) resolution: u32,
    pub(crate) choice: u32,
    /// Its spelling.
    pub(crate) fragment: u32,
    option: u32,
    clip_name: u32,
    kind: VariantKind,
    is_aligned: bool,
    /// Whether navigation is checked, and whether physics is.
    asks_world: [bool; 2],
    fault: Option<Fault>,
    ends: [Location; 2],
    spot: Spot,
}

/// What the variants of one entry have in common.
pub(crate) struct Origin {
    pub tag: Tag,
    pub place: Place,
    pub resolution: u32,
    pub fragment: u32,
    pub checks: Checks,
    pub helper: Location,
    pub radius: f64,
}

impl Variant {
    /// In the object's frame, and through the checks that do not depend on the world.
    pub(crate) fn new(t: &Tables, origin: &Origin, option: u32, choice: u32) -> Self {
        let Origin { tag, place, resolution, fragment, checks, helper, radius } = *origin;
        let (settings, record) = (&t.objects.settings[0], &t.objects.choices[choice as usize]);
        let motion = t.objects.motions.get(record.motion as usize);
        let is_projected = checks.rule(Check::Alignment) != Rule::Omitted;
        let is_aligned = is_projected && record.flags & Choice::ALIGNS != 0;
        let start = motion.filter(|_| is_projected).map_or(helper, |motion| helper.then(&motion.start));
        let end = motion.map_or(start, |motion| start.then(&motion.travel));
        let exceeds = |drift: [f64; 2]| drift.iter().zip(settings.alignment).any(|(&own, most)| own > most + ROUNDING);
        let fault = match motion {
            None => Some(Fault::NoClip),
            Some(motion) if is_projected && motion.has_bone == 0 => Some(Fault::NoAlignBone),
            Some(motion) if is_aligned && exceeds(motion.drift) => {
                Some(Fault::Drift { distance: motion.drift[0], angle: motion.drift[1] })
            }
            Some(_) => None,
        };
        let stays = match checks.rule(Check::Identity) {
            Rule::Usual => motion.is_some_and(|motion| length(motion.travel.position) <= settings.identity + ROUNDING),
            rule => rule == Rule::Forced,
        };
        let asks_world = [Check::Navigation, Check::Physics]
            .map(|check| checks.rule(check) == Rule::Forced || checks.rule(check) == Rule::Usual && !stays);
        let kind =
            if stays { VariantKind::Ident } else { [VariantKind::Out, VariantKind::In][usize::from(is_aligned)] };
        let ([beside, height_tolerance], [bottom, top]) = (settings.navigation, settings.heights);
        let level_tolerance = if is_aligned { radius } else { beside };
        let spot =
            Spot { object: 0, position: [0.0; 3], turn: 0.0, level_tolerance, height_tolerance, radius, bottom, top };
        let (clip_name, ends) = (record.name, [start, end]);
        Self {
            tag,
            place,
            resolution,
            choice,
            fragment,
            option,
            clip_name,
            kind,
            is_aligned,
            asks_world,
            fault,
            ends,
            spot,
        }
    }

    /// The same in the world, and through the rest of the checks.
    pub(crate) fn placed(mut self, object: &Object, axes: &Axes, world: &mut (impl World + ?Sized)) -> Self {
        self.ends = self.ends.map(|end| object.location.then(&end.0));
        let free = self.ends[usize::from(!self.is_aligned)];
        (self.place.object, self.spot) =
            (object.id, Spot { object: object.id, position: free.position(), turn: free.turn(axes), ..self.spot });
        self.fault = (self.fault)
            .or_else(|| (self.asks_world[0] && !world.is_on_navmesh(&self.spot)).then_some(Fault::OffNavmesh))
            .or_else(|| (self.asks_world[1] && world.is_blocked(&self.spot)).then_some(Fault::Blocked));
        self
    }

    /// What an actor claims in order to play it.
    pub fn place(&self) -> Place {
        self.place
    }

    /// Where the actor is on the first frame.
    pub fn start(&self) -> Location {
        self.ends[0]
    }

    /// Where the actor is on the last frame.
    pub fn end(&self) -> Location {
        self.ends[1]
    }

    /// How it begins and ends.
    pub fn kind(&self) -> VariantKind {
        self.kind
    }

    /// Whether it has the alignment proclip, and its helper does not omit alignment. If so its free end is its start.
    pub fn is_aligned(&self) -> bool {
        self.is_aligned
    }

    /// Its free end, as the world is asked about it.
    pub fn spot(&self) -> &Spot {
        &self.spot
    }

    /// None if it passed every check.
    pub fn fault(&self) -> Option<Fault> {
        self.fault
    }

    /// Which of its entry's options it is, from 0.
    pub fn option(&self) -> usize {
        self.option as usize
    }

    /// Its fragment's name, which is also that of the event at its end.
    pub fn fragment(&self) -> Name {
        Name::new(self.tag, self.fragment)
    }

    /// Its clip, as the database calls it.
    pub fn clip_name(&self) -> Option<Name> {
        optional(self.tag, self.clip_name, Name::new)
    }
}
