//! Many joints of many actors in one call, to the same bits on every CPU.

use super::{Side, Span, places_to_search};
use crate::core::model::Model;
use crate::pose::correction::JointId;
use crate::pose::kernel::ExactModel;
use crate::{ActorId, Error, ErrorKind, Result, Time, Transform};
use throng_formats::bank::{Joint, NO_PARENT, Tables};

/// Which space [`Span::joints`] gives a joint in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum JointSpace {
    /// That of the joint's parent.
    Local,
    /// That of the model that it is a joint of.
    Model,
    /// The actor's own, as [`Span::socket`] gives it. It differs from the model's for a rider or an attached actor.
    Actor,
}

/// The answer of [`Span::joints`], which reads as a slice. Keep it and use it again, and a call allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Joints {
    found: Vec<Transform>,
    /// For each joint of the model in hand, where it is in model space, once that has been needed.
    known: Vec<Option<Transform>>,
}

impl Joints {
    /// No joints.
    pub fn new() -> Self {
        Self::default()
    }
}

impl std::ops::Deref for Joints {
    type Target = [Transform];

    fn deref(&self) -> &[Transform] {
        &self.found
    }
}

/// A joint in model space. It and its ancestors are sampled only if they are not `known` yet.
fn in_model_space(model: &ExactModel, hierarchy: &[Joint], known: &mut [Option<Transform>], joint: u16) -> Transform {
    loop {
        if let Some(transform) = known[usize::from(joint)] {
            return transform;
        }
        let (mut highest, mut parent) = (joint, hierarchy[usize::from(joint)].parent);
        while parent != NO_PARENT && known[usize::from(parent)].is_none() {
            (highest, parent) = (parent, hierarchy[usize::from(parent)].parent);
        }
        let (above, local) = (known.get(usize::from(parent)).copied().flatten(), Transform(model.local(highest)));
        known[usize::from(highest)] = Some(above.map_or(local, |above| above * local));
    }
}

/// The place of the model that a rig's joints are read from: the one that the game has named, or else the first with that rig.
#[inline]
pub(crate) fn place_with_rig(
    t: &Tables,
    models: &[Model],
    actor: ActorId,
    model: Option<u16>,
    rig: u32,
) -> Result<usize> {
    let lacking = || match model {
        Some(model) => Error::new(ErrorKind::WrongRig, format_args!("model {model} of {actor} lacks the joint's rig")),
        None => Error::new(ErrorKind::WrongRig, format_args!("no model of {actor} has the joint's rig")),
    };
    places_to_search(models, actor, model)?.find(|&place| models[place].rig(t) == rig).ok_or_else(lacking)
}

impl Span {
    /// Fills `answer` with all of `joints` for the first actor, then for the second, and so on. A joint is that of the
    /// actor's first model with its rig.
    ///
    /// Like a [`socket`](Self::socket), the answer follows aims but no corrections, and is the same on every machine, so
    /// it suits hit boxes. Each ancestor is sampled once for an actor, however many of the joints hang from it.
    ///
    /// # Errors
    /// As for [`Span::models`], and if a joint is another bank's or an actor has no model of its rig. Then `answer` is
    /// empty.
    pub fn joints(
        &self,
        time: Time,
        actors: &[ActorId],
        joints: &[JointId],
        space: JointSpace,
        answer: &mut Joints,
    ) -> Result<()> {
        self.read_joints(time, actors.iter().map(|&actor| (actor, None)), joints, space, answer)
    }

    /// As [`joints`](Self::joints), on one model of one actor, such as the second of two turrets with the same rig.
    ///
    /// # Errors
    /// As for that, and if the actor has no such model at that time, or the model has another rig.
    pub fn model_joints(
        &self,
        time: Time,
        actor: ActorId,
        model: u16,
        joints: &[JointId],
        space: JointSpace,
        answer: &mut Joints,
    ) -> Result<()> {
        self.read_joints(time, std::iter::once((actor, Some(model))), joints, space, answer)
    }

    /// Each actor comes with the number of its model, if the game has said.
    fn read_joints(
        &self,
        time: Time,
        mut actors: impl Iterator<Item = (ActorId, Option<u16>)>,
        joints: &[JointId],
        space: JointSpace,
        answer: &mut Joints,
    ) -> Result<()> {
        answer.found.clear();
        joints.iter().try_for_each(|joint| joint.checked(&self.bank).map(drop))?;
        let outcome = actors.try_for_each(|actor| self.add_joints(time, actor, joints, space, answer));
        outcome.inspect_err(|_| answer.found.clear())
    }

    fn add_joints(
        &self,
        time: Time,
        (actor, model): (ActorId, Option<u16>),
        joints: &[JointId],
        space: JointSpace,
        answer: &mut Joints,
    ) -> Result<()> {
        let (t, look, Joints { found, known }) = (self.bank.tables(), self.look_at(actor, time, Side::After)?, answer);
        let pose = self.exact_pose(look, time.0);
        for joints in joints.chunk_by(|a, b| a.rig == b.rig) {
            let rig = joints[0].rig.index;
            let place = place_with_rig(t, look.models(), actor, model, rig)?;
            let (hierarchy, first) = (t.rigs[rig as usize].joints.of(t.joints), found.len());
            known.clear();
            known.resize(hierarchy.len(), None);
            pose.with_model(place, |model| {
                found.extend(joints.iter().map(|&JointId { joint, .. }| match space {
                    JointSpace::Local => Transform(model.local(joint)),
                    JointSpace::Model | JointSpace::Actor => in_model_space(&model, hierarchy, known, joint),
                }));
            });
            if space == JointSpace::Actor && (place > 0 || look.has_extras()) {
                let model = self.carried((actor, look), time.0, Side::After, pose.place_model(place))?;
                found[first..].iter_mut().for_each(|joint| *joint = model * *joint);
            }
        }
        Ok(())
    }
}
