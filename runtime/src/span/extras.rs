//! The parts of a look that few actors have: a time scale, a host, aims, and offsets of props.

use super::{Span, View};
use crate::core::clock::Fade;
use crate::core::seat::{ModelKey, Seat};
use crate::core::state::state;
use crate::core::time_scale::{Moment, TimeScale};
use crate::{ActorId, Transform};
use bytemuck::{Pod, Zeroable, cast_slice};

/// What a look's extras start with. Its aims and then its offsets follow, in the same list of words.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    pub time: TimeScale,
    /// The bits of the id of the actor that it is attached to, which may have gone since; or 0.
    pub host: u64,
    /// Where it sits on its host.
    pub seat: Seat,
    aims: u32,
}

impl Header {
    pub const NONE: Self = Self { time: TimeScale::NORMAL, host: 0, seat: Seat::ORIGIN, aims: 0 };

    pub fn host(&self) -> Option<ActorId> {
        ActorId::from_bits(self.host)
    }
}

/// How far a joint, or a whole prop, is turned from where it is animated.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(8))]
pub(crate) struct AimState {
    pub model: ModelKey,
    /// The joint's name, or `NONE` for the whole model.
    pub joint: u32,
    /// In degrees, each on its way to the last that was asked for.
    pub yaw: Fade,
    pub pitch: Fade,
    /// Which way it points before it is aimed, which decides the axis of the pitch.
    pub resting_yaw: f32,
}

/// From the space of a prop that the game has added to that of its socket.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Offset {
    pub model: u64,
    pub transform: Transform,
}

/// A look's extras while they are being changed.
#[derive(Debug)]
pub(crate) struct Extras {
    pub header: Header,
    pub aims: Vec<AimState>,
    pub offsets: Vec<Offset>,
    words: Vec<u64>,
}

state!(Extras: aims, offsets, words; inline: header);

impl Default for Extras {
    fn default() -> Self {
        Self { header: Header::NONE, aims: Vec::new(), offsets: Vec::new(), words: Vec::new() }
    }
}

const HEADER_WORDS: usize = size_of::<Header>() / 8;
const AIM_WORDS: usize = size_of::<AimState>() / 8;

impl<'a> View<'a> {
    #[inline]
    pub fn header(self) -> &'a Header {
        self.extras().get(..HEADER_WORDS).map_or(&Header::NONE, |words| &cast_slice(words)[0])
    }

    /// The actor's own time, which its layers and aims go by, at one of the crowd's that this look covers.
    #[inline]
    pub fn own_time(self, time: i64) -> i64 {
        if self.has_extras() { self.header().time.own_time(time) } else { time }
    }

    #[inline]
    pub fn aims(self) -> &'a [AimState] {
        if !self.has_extras() {
            return &[];
        }
        cast_slice(&self.extras()[HEADER_WORDS..][..self.header().aims as usize * AIM_WORDS])
    }

    pub fn offsets(self) -> &'a [Offset] {
        cast_slice(self.extras().get(HEADER_WORDS + self.aims().len() * AIM_WORDS..).unwrap_or_default())
    }
}

impl Span {
    /// Whether the actor's own time may differ from the crowd's. One that is still to appear has the crowd's.
    #[inline]
    pub(crate) fn may_be_scaled(&self, actor: u32) -> bool {
        self.extras.is_in_use() && self.looks.get(actor as usize).is_some_and(|look| look.has_extras())
    }

    /// How the actor's own time runs from its latest look on.
    #[inline(never)]
    pub(crate) fn time_scale_of(&self, actor: u32) -> TimeScale {
        if self.may_be_scaled(actor) { self.latest_view(actor).header().time } else { TimeScale::NORMAL }
    }

    /// The first of the crowd's instants at which the actor's own time has reached `own`, or `NEVER`.
    #[inline]
    pub(crate) fn crowd_time(&self, actor: u32, own: i64) -> i64 {
        if self.may_be_scaled(actor) { self.time_scale_of(actor).crowd_time(own) } else { own }
    }

    /// One of the crowd's instants that the actor's latest look covers.
    #[inline]
    pub(crate) fn moment(&self, actor: u32, time: i64) -> Moment {
        Moment {
            crowd: time,
            own: if self.may_be_scaled(actor) { self.time_scale_of(actor).own_time(time) } else { time },
        }
    }

    /// Changes the actor's extras from `now` on.
    pub(crate) fn edit_extras<T>(&mut self, actor: u32, now: i64, edit: impl FnOnce(&mut Extras) -> T) -> T {
        let (mut extras, look) = (std::mem::take(&mut self.edited_extras), self.latest_view(actor));
        extras.header = *look.header();
        look.aims().clone_into(&mut extras.aims);
        look.offsets().clone_into(&mut extras.offsets);
        let result = edit(&mut extras);

        let Extras { header, aims, offsets, words } = &mut extras;
        header.aims = aims.len() as u32;
        words.clear();
        if *header != Header::NONE || !offsets.is_empty() {
            for part in [cast_slice(std::slice::from_ref(header)), cast_slice(aims), cast_slice(offsets)] {
                words.extend_from_slice(part);
            }
        }
        if words != look.extras() {
            self.has_attachments |= header.host != 0;
            self.set_extras(actor, now, words);
        }
        self.edited_extras = extras;
        result
    }
}
