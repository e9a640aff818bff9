//! For tools that tune units: which `<animation>` each model plays, and copies of a bank with its numbers changed.

use crate::core::bank::handles;
use crate::core::layer::Band;
use crate::core::model::{Model, chosen_variants};
use crate::span::Side;
use crate::{ActorId, Bank, ClipId, Error, EventKind, MarkerInfo, ModelId, Result, Span, Time, UnitId};
use std::collections::BTreeSet;
use throng_formats::bank::{Animation, Marker, NONE, PHASE_ONE, Run, Tables, Variant};

handles! {
    /// One `<animation>` of an actor file.
    AnimationId in animations, "animation";
}

/// An animation as one of a unit's models plays it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playing<'a> {
    /// Which animation.
    pub id: AnimationId,
    /// The model, as [`Span::models`] counts them.
    pub model: u16,
    /// The state that the animation is for.
    pub state: &'a str,
    /// Its clip.
    pub clip: ClipId,
    /// Its `speed`, in per cent.
    pub speed: u32,
    /// Its own markers and its clip's, in order.
    pub markers: Vec<MarkerInfo<'a>>,
    /// From 0 at the clip's start to 1 at its end.
    pub phase: f64,
    /// Where it is written in its model. Its place is among the variant's clips for the same state.
    pub origin: Option<Origin<'a>>,
}

/// Where an animation or a prop is written in an actor file or a unit file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin<'a> {
    /// Which of the model's groups, from 0. A unit file's own keys are group 0, and its `variants` follow.
    pub group: usize,
    /// The name of that group's variant.
    pub variant: &'a str,
    /// How many of the variant's entries for the same state, or for the same prop point, come before it.
    pub place: usize,
}

/// Finds the record `index` in the `run` of one of a model's variants. `counts` picks the earlier records that give its place.
fn origin<'a>(
    t: &Tables<'a>,
    model: &Model,
    index: u32,
    run: fn(&Variant) -> Run,
    counts: impl Fn(usize) -> bool,
) -> Option<Origin<'a>> {
    let variants = chosen_variants(t, model.definition, model.choices).enumerate();
    // Variants that say the same share a run, and the later displaces the earlier.
    let (group, variant) = variants.filter(|(_, variant)| run(variant).indices().contains(&index)).last()?;
    let place = (run(variant).start..index).filter(|&earlier| counts(earlier as usize)).count();
    Some(Origin { group, variant: t.name(variant.name), place })
}

impl Span {
    /// What each of a unit's models plays, without what fades out. Other actors, and one that does not exist at that
    /// time, have none.
    ///
    /// # Errors
    /// If the id is stale, or the time is outside the span.
    pub fn animations(&self, actor: ActorId, time: Time) -> Result<Vec<Playing<'_>>> {
        let (t, tag, time) = (self.bank.tables(), self.bank.tag(), self.check_time(time)?);
        let look = self.find_view(actor, time, Side::After)?;
        let time = look.map_or(time, |look| look.own_time(time));
        let layers =
            look.iter().flat_map(|look| look.layers()).filter(|layer| layer.is_live() && layer.is_from(Band::DRIVER));
        let fraction = |phase: u32| f64::from(phase) / f64::from(PHASE_ONE);
        let describe = |marker: &Marker| MarkerInfo {
            kind: EventKind::of(marker),
            name: t.name(marker.name),
            phase: fraction(marker.phase),
        };
        let playing = layers.filter_map(|layer| {
            let record = t.animations.get(layer.animation() as usize)?;
            let model = look?.models().get(usize::from(layer.model))?;
            let is_alike = |other: usize| t.animations[other].state == record.state && t.animations[other].clip != NONE;
            Some(Playing {
                origin: origin(t, model, layer.animation(), |variant| variant.animations, is_alike),
                id: AnimationId::new(tag, layer.animation()),
                model: layer.model,
                state: t.name(record.state),
                clip: ClipId::new(tag, record.clip),
                speed: record.speed,
                markers: record.markers.of(t.markers).iter().map(describe).collect(),
                phase: fraction(layer.clock.phase(time)),
            })
        });
        Ok(playing.collect())
    }

    /// Where the prop that is one of an actor's [models](Span::models) is written in its parent. There is none for the
    /// first model, for one that the game has added, and for one that does not exist at that time.
    ///
    /// # Errors
    /// If the id is stale, or the time is outside the span.
    pub fn prop_origin(&self, actor: ActorId, model: u16, time: Time) -> Result<Option<Origin<'_>>> {
        let (t, look) = (self.bank.tables(), self.find_view(actor, self.check_time(time)?, Side::After)?);
        Ok(look.and_then(|look| {
            let own = look.models().get(usize::from(model))?;
            let (parent, rank) = (look.models().get(usize::from(own.parent))?, t.props.get(own.prop as usize)?.rank);
            origin(t, parent, own.prop, |variant| variant.props, |other| t.props[other].rank == rank)
        }))
    }
}

impl Bank {
    /// The states for which any variant of a unit or of its props has a clip.
    ///
    /// # Errors
    /// If the handle is another bank's.
    pub fn states_of(&self, unit: UnitId) -> Result<BTreeSet<&str>> {
        let t = self.tables();
        let animations =
            self.variants_of_unit(unit)?.into_iter().flat_map(|variant| variant.animations.of(t.animations));
        Ok(animations.filter(|animation| animation.clip != NONE).map(|animation| t.name(animation.state)).collect())
    }

    /// The names of the variants of a unit and of its props.
    ///
    /// # Errors
    /// If the handle is another bank's.
    pub fn variants_of(&self, unit: UnitId) -> Result<BTreeSet<&str>> {
        let names = self.variants_of_unit(unit)?.into_iter().map(|variant| self.tables().name(variant.name));
        Ok(names.filter(|name| !name.is_empty()).collect())
    }

    /// Every group of variants that a unit or its props can have: its model, its number there, and its variants' names.
    ///
    /// # Errors
    /// If the handle is another bank's.
    pub fn groups_of(&self, unit: UnitId) -> Result<Vec<(ModelId, usize, Vec<&str>)>> {
        let t = self.tables();
        let roots = t.units[unit.checked(self)? as usize].models.of(t.indices);
        let props = self.variants_of_unit(unit)?.into_iter().flat_map(|variant| variant.props.of(t.props));
        let mut seen = BTreeSet::from([NONE]);
        let models = roots.iter().copied().chain(props.map(|prop| prop.model)).filter(|&model| seen.insert(model));
        let groups = models.flat_map(|model| {
            t.models[model as usize].groups.of(t.groups).iter().enumerate().map(move |(place, group)| {
                let names = group.of(t.variants).iter().map(|variant| t.name(variant.name));
                (ModelId::new(self.tag(), model), place, names.collect())
            })
        });
        Ok(groups.collect())
    }

    fn variants_of_unit(&self, unit: UnitId) -> Result<Vec<&Variant>> {
        let t = self.tables();
        Ok(self.variants_under(t.units[unit.checked(self)? as usize].models.of(t.indices).to_vec()))
    }

    /// All variants of some actor files, and of every prop that those can have.
    pub(crate) fn variants_under(&self, mut waiting: Vec<u32>) -> Vec<&Variant> {
        let t = self.tables();
        let (mut seen, mut variants) = (BTreeSet::from([NONE]), Vec::new());
        while let Some(model) = waiting.pop() {
            if seen.insert(model) {
                for variant in t.models[model as usize].groups.of(t.groups).iter().flat_map(|run| run.of(t.variants)) {
                    waiting.extend(variant.props.of(t.props).iter().map(|prop| prop.model));
                    variants.push(variant);
                }
            }
        }
        variants
    }

    /// A copy in which an animation has another `speed`, as have all that are just like it. It is another bank, with
    /// handles of its own, but everything in it keeps its `index`.
    ///
    /// # Errors
    /// If the handle is another bank's, or the speed is 0.
    pub fn with_speed(&self, animation: AnimationId, speed: u32) -> Result<Self> {
        if speed == 0 {
            return Err(Error::argument("the speed is 0; it must be a percentage of at least 1"));
        }
        self.with_animation(animation, |record, _| record.speed = speed)
    }

    /// The same for one of an animation's [markers](Playing::markers), by its place among them. A sound that lies on
    /// the event moves with it, as it does when actor XML gives no `sound`.
    ///
    /// # Errors
    /// If the handle is another bank's, there is no such marker, or the phase is not from 0 to 1.
    pub fn with_marker(&self, animation: AnimationId, marker: usize, phase: f64) -> Result<Self> {
        let t = self.tables();
        let mut markers = t.animations[animation.checked(self)? as usize].markers.of(t.markers).to_vec();
        let Some(&old) = markers.get(marker).filter(|_| (0.0..=1.0).contains(&phase)) else {
            return Err(Error::argument(format_args!(
                "marker {marker} of {} cannot move to {phase}; it must exist, and the phase be from 0 to 1",
                markers.len()
            )));
        };
        for (place, other) in markers.iter_mut().enumerate() {
            if place == marker || (old.kind, other.kind, other.phase) == (Marker::EVENT, Marker::SOUND, old.phase) {
                other.phase = (phase * f64::from(PHASE_ONE)).round() as u32;
            }
        }
        markers.sort_by_key(|marker| (marker.phase, marker.kind));
        self.with_animation(animation, |record, table| record.markers = Run::append(table, markers))
    }

    fn with_animation(&self, id: AnimationId, change: impl FnOnce(&mut Animation, &mut Vec<Marker>)) -> Result<Self> {
        let old = self.tables().animations[id.checked(self)? as usize];
        let (mut tables, mut new) = (self.tables().to_buf(), old);
        change(&mut new, &mut tables.markers);
        // Each actor that includes a variant's file has its own copy of the one line.
        tables.animations.iter_mut().filter(|other| **other == old).for_each(|other| *other = new);
        Self::from_bytes(&tables.to_bytes())
    }
}
