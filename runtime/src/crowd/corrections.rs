//! The game's commands, which wait for the next turn.

use crate::core::clock::Fade;
use crate::core::seat::ModelKey;
use crate::core::state::state;
use crate::core::time::short_micros;
use crate::span::checked_model;

use crate::pose::correction::list::{Entry, GIVEN, Values};
use crate::pose::correction::{Correction, Corrections, Kind, Shape};
use crate::{ActorId, Crowd, Error, ErrorKind, Result};
use std::time::Duration;

/// The most corrections that an actor has. It is four for each joint of the largest rig.
pub(super) const MAX_ENTRIES: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct Request {
    /// The whole id, so that the request dies with its actor.
    pub actor: ActorId,
    /// The shape's number and the values; none to stop all.
    pub correction: Option<(u32, Values)>,
    /// As in [`Entry::model`].
    pub model: ModelKey,
    pub weight: f32,
    pub fade: u32,
}

/// What commands have asked for since the last turn.
#[derive(Default)]
pub(crate) struct Requests {
    pub(super) waiting: Vec<Request>,
    /// The actors that have a correction on its way out.
    pub(super) fading: Vec<u32>,
}

state!(Requests: waiting, fading);

/// What tells a correction of the game's from an actor's others on that rig. They apply in the order of these.
pub(super) fn key_of(shape: &Shape) -> u32 {
    let (rank, joint) = match (shape.kind, shape.joints()) {
        (Kind::Override { in_model_space: false, .. }, joints) => (0, joints[0]),
        (Kind::Footing | Kind::FootingOnGivenGround, _) => (1, 0),
        (Kind::LookAt { spine }, joints) => (2, joints[usize::from(spine)]),
        (Kind::Reach, joints) => (3, joints[2]),
        (Kind::Override { .. }, joints) => (4, joints[0]),
        (Kind::Ragdoll | Kind::Aim, _) => (5, 0),
    };
    GIVEN | rank << 16 | u32::from(joint)
}

impl Crowd {
    /// Fades a correction to a weight from 0 to 1, from the start of the next turn. One that reaches 0 is dropped.
    ///
    /// It takes the place of the actor's correction of the same kind and joint, and its target glides from that one's
    /// across the turn. Asking again for the same weight leaves a fade as it is, so this can be called every turn.
    ///
    /// It acts on the first model that has its rig, whenever there is one, unless [`Correction::on_model`] says which.
    ///
    /// # Errors
    /// If the id is stale, the correction is for another bank or rig, a number is not finite or is out of range, or the
    /// fade is longer than an hour.
    pub fn correct(
        &mut self,
        actor: ActorId,
        correction: impl Into<Correction>,
        weight: f32,
        fade: Duration,
    ) -> Result<()> {
        let (correction, slot, fade) = (correction.into(), *self.roster.get(actor)?, short_micros("the fade", fade)?);
        let rig = correction.rig.checked(&self.bank)?;
        let is_unit = self.is_unit_body(slot.body);
        self.prepare_models(actor.index);
        let (t, models) = (self.bank.tables(), self.present_models(actor.index));
        let place = correction.model.map(|model| checked_model(models, actor, model)).transpose()?;
        let model = place.map_or(ModelKey::NOTHING, |place| {
            // A model that stands in for an earlier one has that one's corrections, which this must be able to replace.
            let mut keys = self.span.corrections.of(actor.index).iter().map(|entry| entry.model);
            keys.find(|key| key.find(t, models) == Some(place)).unwrap_or_else(|| ModelKey::of(t, models, place))
        });
        // A unit may come to have a model with the rig.
        let fits = place
            .map_or_else(|| is_unit || models.iter().any(|own| own.rig(t) == rig), |place| models[place].rig(t) == rig);
        if !fits {
            let rig = self.bank.tables().name(self.bank.tables().rigs[rig as usize].name);
            let message = format_args!("the correction was made for rig `{rig}`, which is not that of {actor}");
            return Err(Error::new(ErrorKind::WrongRig, message));
        }
        if !(0.0..=1.0).contains(&weight) {
            return Err(Error::argument(format_args!("the weight is {weight}; it must be from 0 to 1")));
        }
        correction.check()?;
        let correction = Some((self.span.corrections.shapes.intern(&correction.shape), correction.values));
        self.corrections.waiting.push(Request { actor, correction, model, weight, fade });
        Ok(())
    }

    /// Fades out all the corrections that the game has given an actor. Those of its graph stay.
    ///
    /// # Errors
    /// If the id is stale, or the fade is longer than an hour.
    pub fn stop_correcting(&mut self, actor: ActorId, fade: Duration) -> Result<()> {
        self.roster.get(actor)?;
        let fade = short_micros("the fade", fade)?;
        self.corrections.waiting.push(Request { actor, correction: None, model: ModelKey::NOTHING, weight: 0.0, fade });
        Ok(())
    }

    /// Runs once in a turn, after every driver.
    pub(crate) fn apply_corrections(&mut self) {
        let (Requests { waiting, fading }, times) = (&mut self.corrections, [self.span.start, self.span.end]);
        let corrections = &mut self.span.corrections;
        for request in waiting.drain(..).filter(|request| self.roster.id(request.actor.index) == request.actor) {
            corrections.carry_out(&request, times);
            fading.extend(Some(request.actor.index).filter(|_| request.weight == 0.0));
        }
        fading.sort_unstable();
        fading.dedup();
        fading.retain(|&actor| {
            let is_given = |entry: &Entry| entry.key & GIVEN != 0;
            corrections.edit(actor, |list| list.retain(|entry| !is_given(entry) || entry.lasts(times[0])));
            corrections.of(actor).iter().any(|entry| is_given(entry) && entry.weight.target() == 0.0)
        });
    }
}

impl Corrections {
    fn edit(&mut self, actor: u32, change: impl FnOnce(&mut Vec<Entry>)) {
        self.draft.extend_from_slice(self.lists.get(actor));
        change(&mut self.draft);
        self.lists.set(actor, &self.draft);
        self.draft.clear();
    }

    fn carry_out(&mut self, &Request { actor, correction, model, weight, fade }: &Request, times: [i64; 2]) {
        let (actor, now) = (actor.index, times[0]);
        let faded =
            |last: Fade| if last.target() == weight && fade > 0 { last } else { last.towards(now, fade, weight) };
        let Some((number, values)) = correction else {
            let given = self.lists.get_mut(actor).iter_mut().filter(|entry| entry.key & GIVEN != 0);
            return given.for_each(|entry| entry.weight = faded(entry.weight));
        };
        let shape = &self.shapes[number];
        let mut entry = Entry { model, ..Entry::new(key_of(shape), number, values, faded(Fade::level(0.0)), now) };
        let is_same = |last: &&mut Entry| {
            (last.key, last.model) == (entry.key, model) && self.shapes[last.shape].rig == shape.rig
        };
        if let Some(last) = self.lists.get_mut(actor).iter_mut().find(is_same) {
            if last.shape == number && last.lasts(now) {
                entry.follow(last, times);
            }
            let agreement: f32 = (0..4).map(|at| entry.before[at] * entry.after[at]).sum();
            // An override's rotation glides along the shorter arc.
            if matches!(shape.kind, Kind::Override { .. }) && agreement < 0.0 {
                entry.before[..4].iter_mut().for_each(|number| *number = -*number);
            }
            entry.weight = faded(last.weight);
            *last = entry;
        } else if weight > 0.0 && self.of(actor).len() < MAX_ENTRIES {
            self.edit(actor, |list| list.insert(list.partition_point(|other| other.key < entry.key), entry));
        }
    }
}
