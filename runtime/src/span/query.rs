//! Questions about one actor at one time. The answers are bit-identical on every CPU, so a game may act on them.

use super::flips::MAX_FLIP_WORDS;
use super::{MAX_OVERLAYS, Side, Span, View};
use crate::core::bank::optional;
use crate::core::event::Cause;
use crate::core::layer::MAX_LAYERS;
use crate::core::model::{Model, NO_MODEL, Shown, Visibility, layers_of};
use crate::pose::kernel::{Op, Sample, Sources, exact_joint};
use crate::{ActorId, ClipId, Error, ErrorKind, Event, MeshId, ModelId, Name, Result, Stage, Time, Transform};
use throng_formats::bank::{Clip, KeyPlace, NONE, PHASE_ONE, Point};

/// One of an actor's models at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelInfo {
    /// Its parent's place among the actor's models; none for the root.
    pub parent: Option<u16>,
    /// The prop point of its parent that it sits on.
    pub point: Option<Name>,
    /// Its actor file; none for a plain actor's mesh.
    pub id: Option<ModelId>,
    /// None for a decal or an emitter.
    pub mesh: Option<MeshId>,
    /// Whether it is its parent's ammunition.
    pub is_ammunition: bool,
    /// Whether it is drawn at that time.
    pub is_shown: bool,
}

/// One of an actor's layers at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayerInfo {
    /// The model that it drives.
    pub model: u16,
    /// The sum that it is part of.
    pub stage: Stage,
    /// The clip whose clock it runs.
    pub clip: ClipId,
    /// From 0 at the clip's start to 1 at its end.
    pub phase: f64,
    /// Before any normalising or mask.
    pub weight: f32,
    /// How many cycles it plays in a second; negative in reverse.
    pub cycles_per_second: f64,
}

impl Span {
    fn look_at(&self, actor: ActorId, time: Time, side: Side) -> Result<View<'_>> {
        self.find_view(actor, self.check_time(time)?, side)?.ok_or_else(|| absent(actor, time))
    }

    /// The actor's models, parents first. Events and draws name a model by its place in this list.
    ///
    /// # Errors
    /// If the id is stale, the time is outside the span, or the actor does not exist at that time. The other queries
    /// refuse the same.
    pub fn models(&self, actor: ActorId, time: Time) -> Result<impl Iterator<Item = ModelInfo>> {
        let (t, tag, look) = (self.bank.tables(), self.bank.tag(), self.look_at(actor, time, Side::After)?);
        let models = look.models();
        let (mut visibility, layers) = (Visibility::default(), look.layers());
        Ok(models.iter().enumerate().map(move |(place, model)| ModelInfo {
            parent: Some(model.parent).filter(|&parent| parent != NO_MODEL),
            point: t.points.get(model.point as usize).map(|point| Name::new(tag, point.name)),
            id: optional(tag, model.definition, ModelId::new),
            mesh: optional(tag, model.mesh, MeshId::new),
            is_ammunition: model.shown == Shown::WHEN_LOADED,
            is_shown: visibility.shows(t, layers, place, model, time.0),
        }))
    }

    /// The clips that the actor plays, in order of model and stage.
    ///
    /// # Errors
    /// As for [`Span::models`].
    pub fn layers(&self, actor: ActorId, time: Time) -> Result<impl Iterator<Item = LayerInfo>> {
        let (t, look) = (self.bank.tables(), self.look_at(actor, time, Side::After)?);
        let layers = look.layers().iter().chain(self.overlays.layers_at(actor.index, time.0));
        Ok(layers.filter(move |layer| !layer.has_faded_out(time.0)).filter_map(move |layer| {
            let clip = t.animations.get(layer.animation() as usize).map_or(layer.clip, |animation| animation.clip);
            (t.clips.get(clip as usize)?.flags & Clip::HIDDEN == 0).then(|| LayerInfo {
                model: layer.model,
                stage: layer.stage,
                clip: ClipId::new(self.bank.tag(), clip),
                phase: f64::from(layer.clock.phase(time.0)) / f64::from(PHASE_ONE),
                weight: layer.fade.weight(time.0),
                cycles_per_second: f64::from(layer.clock.rate()) / f64::from(layer.clock.period().max(1)),
            })
        }))
    }

    /// Where one of the actor's models is, in the actor's own space, whether it is shown or not.
    ///
    /// # Errors
    /// As for [`Span::models`], and if the actor has no such model at that time.
    pub fn model_transform(&self, actor: ActorId, model: u16, time: Time) -> Result<Transform> {
        let look = self.look_at(actor, time, Side::After)?;
        Ok(self.place_model(actor.index, look, checked_model(look, actor, model)?, time.0))
    }

    /// Where a prop point or joint is, in the actor's own space, on the first of its models that has one of that name.
    ///
    /// # Errors
    /// As for [`Span::models`], and if no model has the name.
    pub fn socket(&self, actor: ActorId, name: Name, time: Time) -> Result<Transform> {
        let look = self.look_at(actor, time, Side::After)?;
        self.find_socket(actor.index, look, 0..look.models.len(), name, time.0)
    }

    /// Where a prop point or joint of one model is, such as a rider's `head`, in the actor's own space.
    ///
    /// # Errors
    /// As for [`Span::model_transform`], and if the model has nothing of that name.
    pub fn model_socket(&self, actor: ActorId, model: u16, name: Name, time: Time) -> Result<Transform> {
        let look = self.look_at(actor, time, Side::After)?;
        let model = checked_model(look, actor, model)?;
        self.find_socket(actor.index, look, model..model + 1, name, time.0)
    }

    /// Where an event's missile starts, in the actor's own space: at the first ammunition, shown or not, or else at the
    /// template's launch height. It is the pose that made the hit, even if a command of that instant has replaced it.
    ///
    /// # Errors
    /// If the event is not of this span's turn.
    pub fn launch_point(&self, event: &Event) -> Result<Transform> {
        let side = if event.cause == Cause::Due { Side::Before } else { Side::After };
        Ok(self.place_missile(event.actor.index, self.look_at(event.actor, event.time, side)?, event.time.0))
    }

    /// Where a missile would start at any time.
    ///
    /// # Errors
    /// As for [`Span::models`].
    pub fn launch_point_at(&self, actor: ActorId, time: Time) -> Result<Transform> {
        Ok(self.place_missile(actor.index, self.look_at(actor, time, Side::After)?, time.0))
    }

    fn place_missile(&self, actor: u32, look: View, time: i64) -> Transform {
        let models = look.models().iter().enumerate();
        if let Some((place, _)) =
            models.filter(|(_, model)| model.shown == Shown::WHEN_LOADED).min_by_key(|(_, model)| model.parent)
        {
            return self.place_model(actor, look, place, time);
        }
        let t = self.bank.tables();
        let attacks = t
            .units
            .get(self.kinds[look.kind as usize].unit as usize)
            .map_or(&[][..], |unit| unit.attacks.of(t.attacks));
        let height = attacks.iter().map(|attack| attack.launch_height).fold(0.0, f32::max);
        Transform::from_translation(self.bank.space().up.unwrap_or(ultraviolet::Vec3::unit_y()) * height)
    }

    fn find_socket(
        &self,
        actor: u32,
        look: View,
        places: std::ops::Range<usize>,
        name: Name,
        time: i64,
    ) -> Result<Transform> {
        let (t, name, models) = (self.bank.tables(), name.checked(&self.bank)?, look.models());
        let point_on = |model: &Model| {
            let point = t.find_point(t.meshes.get(model.mesh as usize)?, name).map(|point| t.points[point as usize]);
            point.or_else(|| {
                let joint = t
                    .rigs
                    .get(model.rig(t) as usize)?
                    .joints
                    .of(t.joints)
                    .iter()
                    .position(|joint| joint.name == name)?;
                Some(Point { name, joint: joint as u32, offset: Transform::IDENTITY.0 })
            })
        };
        match places.into_iter().find_map(|place| Some((place, point_on(&models[place])?))) {
            Some((place, point)) => Ok(self.place_point(actor, look, place, &point, time)),
            None => Err(Error::new(
                ErrorKind::UnknownName,
                format_args!("the actor has no prop point or joint `{}`", t.name(name)),
            )),
        }
    }

    fn place_model(&self, actor: u32, look: View, place: usize, time: i64) -> Transform {
        let model = &look.models()[place];
        match self.bank.tables().points.get(model.point as usize) {
            _ if model.parent == NO_MODEL => Transform::IDENTITY,
            Some(point) => self.place_point(actor, look, model.parent.into(), point, time),
            None => self.place_model(actor, look, model.parent.into(), time),
        }
    }

    fn place_point(&self, actor: u32, look: View, place: usize, point: &Point, time: i64) -> Transform {
        let (t, model) = (self.bank.tables(), &look.models()[place]);
        let mut transform = Transform(point.offset);
        if point.joint != NONE {
            const MOST: usize = MAX_LAYERS + MAX_OVERLAYS;
            let unused =
                Sample { clip: NONE, place: KeyPlace::default(), weight: 0.0, mask: NONE, flips: NONE, op: Op::Blend };
            let (mut samples, mut count) = ([unused; MOST], 0);
            // Few poses have flips, so the room for them is cleared only when one does.
            let mut all_flips = None;
            self.sample(
                (actor, look),
                model,
                layers_of(look.layers(), model.pose.into()),
                time,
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
            let flips = all_flips.as_ref().map_or(&[][..], |all| all.as_flattened());
            let sources = Sources { bank: self.bank.data(), masks: &self.masks.rows, flips, rig: model.rig(t) };
            let joint = exact_joint(sources, &samples[..count], point.joint);
            transform = Transform(joint) * transform;
        }
        self.place_model(actor, look, place, time) * transform
    }
}

fn checked_model(look: View, actor: ActorId, model: u16) -> Result<usize> {
    if usize::from(model) < look.models.len() {
        return Ok(model.into());
    }
    Err(Error::argument(format_args!(
        "{actor} has {} models at that time, so none is number {model}",
        look.models.len()
    )))
}

pub(crate) fn absent(actor: ActorId, time: Time) -> Error {
    let message = format_args!(
        "{actor} does not exist at {time}; an actor joins the span at the first `advance` after its spawn"
    );
    Error::new(ErrorKind::OutsideSpan, message)
}
