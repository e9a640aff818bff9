//! Questions about one actor at one time. The answers are bit-identical on every CPU, so a game may act on them.

use super::{Side, Span, View};
use crate::core::bank::optional;
use crate::core::event::Cause;
use crate::core::layer::{Band, Timing};
use crate::core::model::{Model, NO_MODEL, Shown, Visibility};
use crate::core::seat::Mount;
use crate::core::time::MILLION;
use crate::{ActorId, ClipId, Error, ErrorKind, Event, MeshId, ModelId, Name, Result, Stage, Time, Transform};
use throng_formats::bank::{Clip, PHASE_ONE};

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
    /// Who has set it.
    pub source: LayerSource,
    /// The sum that it is part of, among those of its source.
    pub stage: Stage,
    /// The clip whose clock it runs.
    pub clip: ClipId,
    /// From 0 at the clip's start to 1 at its end.
    pub phase: f64,
    /// Before any normalising or mask.
    pub weight: f32,
    /// How many cycles it plays in a second of the crowd's time; negative in reverse.
    pub cycles_per_second: f64,
}

/// Who has set a layer. Each source's layers apply to the pose that those before it have made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum LayerSource {
    /// The actor's driver.
    Driver,
    /// A driver that has been replaced, and is fading out.
    LastDriver,
    /// A smart object.
    Object,
    /// The game, through [`Crowd::overlay`](crate::Crowd::overlay).
    Overlay,
}

impl LayerSource {
    fn of(band: Band) -> Self {
        match band {
            Band::DRIVER => Self::Driver,
            Band::OBJECT => Self::Object,
            band if band < Band::OBJECT => Self::LastDriver,
            _ => Self::Overlay,
        }
    }
}

impl Span {
    pub(crate) fn look_at(&self, actor: ActorId, time: Time, side: Side) -> Result<View<'_>> {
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
            point: optional(
                tag,
                t.points.get(model.point as usize).map_or(model.seat_name(t), |point| point.name),
                Name::new,
            ),
            id: optional(tag, model.definition, ModelId::new),
            mesh: optional(tag, model.mesh, MeshId::new),
            is_ammunition: model.shown == Shown::WHEN_LOADED,
            is_shown: visibility.shows(t, layers, place, model, look.own_time(time.0)) && !model.has(Model::HIDDEN),
        }))
    }

    /// The clips that the actor plays, in order of model and stage.
    ///
    /// # Errors
    /// As for [`Span::models`].
    pub fn layers(&self, actor: ActorId, time: Time) -> Result<impl Iterator<Item = LayerInfo>> {
        let (t, look) = (self.bank.tables(), self.look_at(actor, time, Side::After)?);
        let (time, scale) = (look.own_time(time.0), f64::from(look.header().time.scale()) / f64::from(MILLION));
        let layers = look.layers().iter().filter(|layer| layer.timing != Timing::DERIVED);
        Ok(layers.filter(move |layer| !layer.has_faded_out(time)).filter_map(move |layer| {
            let clip = t.animations.get(layer.animation() as usize).map_or(layer.clip, |animation| animation.clip);
            (t.clips.get(clip as usize)?.flags & Clip::HIDDEN == 0).then(|| LayerInfo {
                model: layer.model,
                source: LayerSource::of(layer.stage.band()),
                stage: layer.stage.in_band(Band::DRIVER),
                clip: ClipId::new(self.bank.tag(), clip),
                phase: f64::from(layer.clock.phase(time)) / f64::from(PHASE_ONE),
                weight: layer.fade.weight(time),
                cycles_per_second: f64::from(layer.clock.rate()) / f64::from(layer.clock.period().max(1)) * scale,
            })
        }))
    }

    /// How fast the actor's own time runs; see [`ActorCommands::set_time_scale`](crate::ActorCommands::set_time_scale).
    ///
    /// # Errors
    /// As for [`Span::models`].
    pub fn time_scale(&self, actor: ActorId, time: Time) -> Result<f32> {
        Ok((f64::from(self.look_at(actor, time, Side::After)?.header().time.scale()) / f64::from(MILLION)) as f32)
    }

    /// Where one of the actor's models is, whether it is shown or not. Like every place that a query gives, it is in the
    /// actor's own space, or in its [carrier's](Self::carrier) while it is attached.
    ///
    /// # Errors
    /// As for [`Span::models`], and if the actor has no such model at that time.
    pub fn model_transform(&self, actor: ActorId, model: u16, time: Time) -> Result<Transform> {
        let look = self.look_at(actor, time, Side::After)?;
        let own = self.exact_pose(look, time.0).place_model(checked_model(look.models(), actor, model)?);
        self.carried((actor, look), time.0, Side::After, own)
    }

    /// Where a prop point or joint is, in the actor's own space, on the first of its models that has one of that name.
    ///
    /// # Errors
    /// As for [`Span::models`], and if no model has the name.
    pub fn socket(&self, actor: ActorId, name: Name, time: Time) -> Result<Transform> {
        let look = self.look_at(actor, time, Side::After)?;
        self.place_socket((actor, look), None, name, time.0)
    }

    /// Where a prop point or joint of one model is, such as a rider's `head`, in the actor's own space.
    ///
    /// # Errors
    /// As for [`Span::model_transform`], and if the model has nothing of that name.
    pub fn model_socket(&self, actor: ActorId, model: u16, name: Name, time: Time) -> Result<Transform> {
        let look = self.look_at(actor, time, Side::After)?;
        self.place_socket((actor, look), Some(model), name, time.0)
    }

    /// Where an event's missile starts, in the actor's own space: at the first ammunition, shown or not, or else at the
    /// template's launch height. It is the pose that made the hit, even if a command of that instant has replaced it.
    ///
    /// # Errors
    /// If the event is not of this span's turn.
    pub fn launch_point(&self, event: &Event) -> Result<Transform> {
        let side = if event.cause == Cause::Due { Side::Before } else { Side::After };
        self.place_missile(event.actor, event.time, side)
    }

    /// Where a missile would start at any time.
    ///
    /// # Errors
    /// As for [`Span::models`].
    pub fn launch_point_at(&self, actor: ActorId, time: Time) -> Result<Transform> {
        self.place_missile(actor, time, Side::After)
    }

    fn place_missile(&self, actor: ActorId, time: Time, side: Side) -> Result<Transform> {
        let (t, look) = (self.bank.tables(), self.look_at(actor, time, side)?);
        let ammunition = look.models().iter().enumerate().filter(|(_, model)| model.shown == Shown::WHEN_LOADED);
        let own = match ammunition.min_by_key(|(_, model)| model.parent) {
            Some((place, _)) => self.exact_pose(look, time.0).place_model(place),
            None => {
                let template = t.units.get(self.kinds[look.kind as usize].unit as usize);
                let attacks = template.map_or(&[][..], |unit| unit.attacks.of(t.attacks));
                let height = attacks.iter().map(|attack| attack.launch_height).fold(0.0, f32::max);
                Transform::from_translation(self.bank.space().up.unwrap_or(ultraviolet::Vec3::unit_y()) * height)
            }
        };
        self.carried((actor, look), time.0, side, own)
    }

    fn place_socket(
        &self,
        (actor, look): (ActorId, View),
        model: Option<u16>,
        name: Name,
        time: i64,
    ) -> Result<Transform> {
        let (place, mount) = self.find_socket(look.models(), actor, model, name)?;
        self.carried((actor, look), time, Side::After, self.exact_pose(look, time).place_mount(place, mount))
    }

    /// A prop point or joint on one of an actor's models, or else on the first that has it, with that model's place.
    pub(crate) fn find_socket(
        &self,
        models: &[Model],
        actor: ActorId,
        model: Option<u16>,
        name: Name,
    ) -> Result<(usize, Mount)> {
        let (t, name) = (self.bank.tables(), name.checked(&self.bank)?);
        let found = places_to_search(models, actor, model)?
            .find_map(|place| Some((place, Mount::named(t, &models[place], name)?)));
        let unknown = || {
            Error::new(ErrorKind::UnknownName, format_args!("the actor has no prop point or joint `{}`", t.name(name)))
        };
        found.ok_or_else(unknown)
    }
}

/// The place of the model that the game has named, or else all places.
pub(crate) fn places_to_search(models: &[Model], actor: ActorId, model: Option<u16>) -> Result<std::ops::Range<usize>> {
    model.map_or(Ok(0..models.len()), |model| checked_model(models, actor, model).map(|place| place..place + 1))
}

pub(crate) fn checked_model(models: &[Model], actor: ActorId, model: u16) -> Result<usize> {
    if usize::from(model) < models.len() {
        return Ok(model.into());
    }
    let count = models.len();
    Err(Error::argument(format_args!("{actor} has {count} models at that time, so none is number {model}")))
}

pub(crate) fn absent(actor: ActorId, time: Time) -> Error {
    let message = format_args!(
        "{actor} does not exist at {time}; an actor joins the span at the first `advance` after its spawn"
    );
    Error::new(ErrorKind::OutsideSpan, message)
}
