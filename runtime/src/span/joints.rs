//! Many joints of many actors in one call, to the same bits on every CPU.

use super::{Side, Span, places_to_search};
use crate::core::model::{Model, layers_of};
use crate::pose::correction::JointId;
use crate::pose::kernel::{ExactJoints, Signs};
use crate::{ActorId, Backend, Error, ErrorKind, Result, Time, Transform};
use throng_formats::bank::Tables;

/// So many poses fill the kernel's batches, and their samples stay in the first-level cache.
const POSES_AT_ONCE: usize = 256;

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
#[derive(Default)]
pub struct Joints {
    found: Vec<Transform>,
    question: ExactJoints,
    /// For each model that is not in its actor's own space, the place of its first joint in `found`, and its transform.
    seats: Vec<(usize, Transform)>,
    /// None for the best.
    backend: Option<Backend>,
}

impl Joints {
    /// No joints.
    pub fn new() -> Self {
        Self::default()
    }

    /// For tests, which show that every back end gives the same answer. Panics later if this one is not available.
    #[doc(hidden)]
    pub fn with_backend(backend: Backend) -> Self {
        Self { backend: Some(backend), ..Self::default() }
    }
}

impl Clone for Joints {
    fn clone(&self) -> Self {
        Self { found: self.found.clone(), backend: self.backend, ..Self::default() }
    }
}

impl std::fmt::Debug for Joints {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Joints").field(&self.found).finish()
    }
}

impl std::ops::Deref for Joints {
    type Target = [Transform];

    fn deref(&self) -> &[Transform] {
        &self.found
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
        self.read_joints(time, (actors, None), joints, space, answer)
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
        self.read_joints(time, (&[actor], Some(model)), joints, space, answer)
    }

    /// `model` is the number of each actor's model, if the game has said.
    fn read_joints(
        &self,
        time: Time,
        (actors, model): (&[ActorId], Option<u16>),
        joints: &[JointId],
        space: JointSpace,
        answer: &mut Joints,
    ) -> Result<()> {
        let outcome = self.fill_joints(time, (actors, model), joints, space, answer);
        outcome.inspect_err(|_| answer.found.clear())
    }

    fn fill_joints(
        &self,
        time: Time,
        (actors, model): (&[ActorId], Option<u16>),
        joints: &[JointId],
        space: JointSpace,
        Joints { found, question, seats, backend }: &mut Joints,
    ) -> Result<()> {
        let (t, backend) = (self.bank.tables(), backend.unwrap_or_else(Backend::best));
        joints.iter().try_for_each(|joint| joint.checked(&self.bank).map(drop))?;
        if joints.is_empty() {
            actors.iter().try_for_each(|&actor| self.look_at(actor, time, Side::After).map(drop))?;
        }
        found.resize(actors.len() * joints.len(), Transform::IDENTITY);
        let mut column = 0;
        for of_rig in joints.chunk_by(|a, b| a.rig == b.rig) {
            let (rig, matrices) = (of_rig[0].rig.index, bytemuck::cast_slice_mut(found));
            question.ask(
                self.bank.data(),
                rig,
                of_rig.iter().map(|joint| joint.joint.into()),
                space == JointSpace::Local,
            );
            seats.clear();
            for (row, &actor) in actors.iter().enumerate() {
                let look = self.look_at(actor, time, Side::After)?;
                let (pose, first) = (self.exact_pose(look, time.0), row * joints.len() + column);
                let place = place_with_rig(t, look.models(), actor, model, rig)?;
                if !look.aims().is_empty() {
                    pose.with_model(place, |model| question.answer_alone(&model, &mut matrices[first..]));
                } else {
                    let (model, add) =
                        (&look.models()[place], |sample, signs: Signs| question.add_sample(sample, signs));
                    self.sample(look, model, layers_of(look.layers(), model.pose.into()), look.own_time(time.0), add);
                    if question.end_pose(self.bank.data(), first) == POSES_AT_ONCE {
                        question.answer(backend, self.bank.data(), &self.masks.rows, matrices);
                    }
                }
                if space == JointSpace::Actor && (place > 0 || look.has_extras()) {
                    seats.push((first, self.carried((actor, look), time.0, Side::After, pose.place_model(place))?));
                }
            }
            question.answer(backend, self.bank.data(), &self.masks.rows, matrices);
            for &(first, seat) in &*seats {
                found[first..][..of_rig.len()].iter_mut().for_each(|joint| *joint = seat * *joint);
            }
            column += of_rig.len();
        }
        Ok(())
    }
}
