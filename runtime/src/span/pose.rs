//! An actor's pose as lockstep queries see it: one joint at a time, with its aims, and to the same bits on every CPU.

use super::flips::MAX_FLIP_WORDS;
use super::{MAX_AIMS, Span, View};
use crate::Transform;
use crate::core::layer::MAX_POSE_LAYERS;
use crate::core::model::{Model, NO_MODEL, layers_of, wearer_of};
use crate::core::seat::Mount;
use crate::pose::kernel::{ExactModel, Op, Sample, Sources, from_parts, turn_within};
use throng_formats::bank::{KeyPlace, NO_PARENT, NONE};

/// Most poses have at most this many layers, and room for them is quick to clear.
const FEW_LAYERS: usize = 8;

/// One look at one time.
#[derive(Clone, Copy)]
pub(crate) struct ExactPose<'a> {
    span: &'a Span,
    look: View<'a>,
    /// The actor's own.
    time: i64,
    /// Whether the look has aims, and they count.
    is_aimed: bool,
}

impl Span {
    #[inline]
    pub(crate) fn exact_pose<'a>(&'a self, look: View<'a>, time: i64) -> ExactPose<'a> {
        ExactPose { span: self, look, time: look.own_time(time), is_aimed: !look.aims().is_empty() }
    }
}

impl ExactPose<'_> {
    /// Where a model is, in the actor's own space.
    pub fn place_model(self, place: usize) -> Transform {
        let model = &self.look.models()[place];
        if model.parent == NO_MODEL {
            return Transform::IDENTITY;
        }
        let seat = self.place_mount(model.parent.into(), model.mount());
        self.on_seat(place).map_or(seat, |own| seat * own)
    }

    /// Where a joint or prop point of a model is, in the actor's own space.
    pub fn place_mount(self, place: usize, mount: Mount) -> Transform {
        let mut own = mount.offset(self.span.bank.tables());
        if mount.joint != NO_PARENT {
            own = Transform(self.with_model(place, |model| model.joint(mount.joint))) * own;
        }
        self.place_model(place) * own
    }

    /// From a prop's space to that of the socket that it sits on: its offset and its aim. None if it has neither.
    #[inline]
    pub fn on_seat(self, place: usize) -> Option<Transform> {
        if !self.look.has_extras() {
            return None;
        }
        let t = self.span.bank.tables();
        let offsets = if self.look.models()[place].has(Model::OFFSET) { self.look.offsets() } else { &[] };
        let offset = offsets.iter().find(|offset| offset.model == place as u64).map(|offset| offset.transform);
        let aim = self.look.model_aim(t, place).filter(|_| self.is_aimed);
        let Some(rotation) = aim.and_then(|aim| aim.rotation(t, self.time)) else { return offset };
        let [x, y, z, w] = self.in_model_space(place, rotation);
        Some(offset.unwrap_or_default() * Transform(from_parts([x, y, z, w, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0])))
    }

    /// A rotation of the actor's space as a model sees it before anything is aimed. That is what makes an aim below
    /// another add to it, as a barrel's pitch does to its turret's yaw.
    fn in_model_space(self, place: usize, rotation: [f32; 4]) -> [f32; 4] {
        if place == 0 {
            rotation
        } else {
            turn_within(&Self { is_aimed: false, ..self }.place_model(place).0, rotation)
        }
    }

    /// The aimed joints of a model, from the last to the first, each with its rotation in model space.
    pub fn turns(self, place: usize, turns: &mut [(u16, [f32; 4]); MAX_AIMS]) -> usize {
        let (t, mut count) = (self.span.bank.tables(), 0);
        // A worn part turns about its wearer's axes, whether or not the two share a pose at present.
        let wearer = wearer_of(self.look.models(), place);
        for (joint, aim) in self.look.joint_aims(t, place).take(MAX_AIMS) {
            if let Some(rotation) = aim.rotation(t, self.time) {
                let at = turns[..count].partition_point(|&(other, _)| other >= joint);
                turns[count] = (joint, self.in_model_space(wearer, rotation));
                turns[at..=count].rotate_right(1);
                count += 1;
            }
        }
        count
    }

    /// Lends the pose of a skinned model.
    #[inline]
    pub fn with_model<T>(self, place: usize, read: impl FnOnce(ExactModel) -> T) -> T {
        match layers_of(self.look.layers(), self.look.models()[place].pose.into()).len() {
            ..=FEW_LAYERS => self.sampled::<FEW_LAYERS, T>(place, read),
            _ => self.sampled::<MAX_POSE_LAYERS, T>(place, read),
        }
    }

    fn sampled<const MOST: usize, T>(self, place: usize, read: impl FnOnce(ExactModel) -> T) -> T {
        let (span, model) = (self.span, &self.look.models()[place]);
        let unused =
            Sample { clip: NONE, place: KeyPlace::default(), weight: 0.0, mask: NONE, flips: NONE, op: Op::Blend };
        let (mut samples, mut count) = ([unused; MOST], 0);
        // Few poses have flips or aims, so the room for them is cleared only when one does.
        let (mut all_flips, mut all_turns) = (None, None);
        span.sample(
            self.look,
            model,
            layers_of(self.look.layers(), model.pose.into()),
            self.time,
            |mut sample, signs| {
                if !signs.flips.is_empty() {
                    sample.flips = (count * MAX_FLIP_WORDS) as u32;
                    let words = &mut all_flips.get_or_insert([[0; MAX_FLIP_WORDS]; MOST])[count];
                    words.iter_mut().zip(signs.words()).for_each(|(own, word)| *own = word);
                }
                samples[count] = sample;
                count += 1;
            },
        );
        let aimed =
            if self.is_aimed { self.turns(model.pose.into(), all_turns.insert([(0, [0.0; 4]); MAX_AIMS])) } else { 0 };
        let turns = all_turns.as_ref().map_or(&[][..], |all| &all[..aimed]);
        let flips = all_flips.as_ref().map_or(&[][..], |all| all.as_flattened());
        let sources =
            Sources { bank: span.bank.data(), masks: &span.masks.rows, flips, rig: model.rig(span.bank.tables()) };
        read(ExactModel::new(sources, &samples[..count], turns))
    }
}
