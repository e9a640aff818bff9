//! Puts a look's layers together from those of its driver, of a smart object and of the game's overlays.
//!
//! Most actors have only their driver's, which are then the look's as they stand. For the others, the span also derives
//! layers: a worn part gets copies of what covers its wearer, and a model that nothing drives idles.

use super::{Offset, Span, View};
use crate::core::clock::{Clock, Wrap};
use crate::core::layer::{Band, Layer, MAX_POSE_LAYERS, Timing, Watch};
use crate::core::model::{LayerFinder, Model, NO_MODEL, chosen_variants, layer_places, layers_of, rate_of};
use crate::core::pool::MAX_LIST;
use crate::core::state::state;
use crate::core::time_scale::Moment;
use throng_formats::bank::{Animation, NONE, Tables};

/// Working memory for changing a look.
#[derive(Default)]
pub(super) struct Composer {
    /// The layers that have been set, of all bands.
    sources: Vec<Layer>,
    /// Those, and the derived ones.
    composed: Vec<Layer>,
    models: Vec<Model>,
    /// For each model, the model of the last look whose pose it showed, or `NO_MODEL`.
    last_poses: Vec<u16>,
}

state!(Composer: sources, composed, models, last_poses);

/// An actor's new models.
pub(crate) struct NewModels<'a> {
    pub models: &'a [Model],
    pub offsets: &'a [Offset],
    /// For each, its place among the last look's, or `NO_MODEL` if it is new.
    pub forebears: &'a [u16],
    /// Whether the driver's layers may leave a skinned model out, or be for another rig than their model's.
    pub has_undriven: bool,
}

/// Whether two models' layers show the same.
fn play_alike<'a>(own: impl Iterator<Item = &'a Layer>, other: impl Iterator<Item = &'a Layer>) -> bool {
    let shown =
        |layer: &Layer| (layer.clip, layer.stage, layer.mask(), layer.clock.settled(), layer.fade, layer.rate_or_share);
    own.map(shown).eq(other.map(shown))
}

fn in_band(layers: &[Layer], band: Band) -> impl Iterator<Item = &Layer> {
    layers.iter().filter(move |layer| layer.stage.band() == band)
}

/// Whether a worn part shows just what its wearer does: in each band it has either nothing or the same.
fn follows_wearer(own: &[Layer], wearer: &[Layer]) -> bool {
    let is_alike = |run: &[Layer]| {
        let band = run[0].stage.band();
        band != Band::OVERLAYS && play_alike(run.iter(), in_band(wearer, band))
    };
    own.chunk_by(|a, b| a.stage.band() == b.stage.band()).all(is_alike)
}

/// Lets each worn part that plays nothing of its own share its wearer's pose; and each that plays just as its wearer does, if
/// `may_share` agrees for its place.
fn share_poses(models: &mut [Model], layers: &[Layer], may_share: impl Fn(usize, &Model) -> bool) {
    let mut finder = LayerFinder::default();
    for place in 1..models.len() {
        let model = models[place];
        if model.skin != NONE {
            let follows = |own: &[Layer]| {
                // A further mesh of a plain actor has no layers of its own.
                own.is_empty()
                    || play_alike(own.iter(), layers_of(layers, model.parent.into()).iter()) && may_share(place, &model)
            };
            let shares = model.has(Model::WORN) && follows(finder.find(layers, place as u16));
            models[place].pose = if shares { models[usize::from(model.parent)].pose } else { place as u16 };
        }
    }
}

impl Composer {
    /// Makes `composed` from `sources`, and decides which models share a pose.
    fn compose(&mut self, t: &Tables, may_share: impl Fn(usize, &Model) -> bool) {
        let Self { sources, composed, models, .. } = self;
        // A selection can give a model another rig than its clips are for. Only a unit's layers are for rigid models.
        sources.retain(|layer| {
            let rig = t.clips.get(layer.clip as usize).map_or(NONE, |clip| clip.rig);
            models.get(usize::from(layer.model)).is_some_and(|model| model.rig(t) == rig)
        });
        insertion_sort(sources);
        composed.clear();
        for place in 0..models.len() {
            let (model, first) = (models[place], composed.len());
            let own = layer_places(sources, place);
            let (own, later) = (&sources[own.clone()], sources.len() - own.end);
            composed.extend_from_slice(own);
            if model.has(Model::WORN) {
                let wearer = models[usize::from(model.parent)].pose;
                let worn_over = layer_places(&composed[..first], wearer.into());
                let shares =
                    follows_wearer(own, &composed[worn_over.clone()]) && (own.is_empty() || may_share(place, &model));
                models[place].pose = if shares { wearer } else { place as u16 };
                for above in worn_over.take_while(|_| !shares) {
                    let band = composed[above].stage.band().min(Band::WEARERS_OVERLAYS);
                    if in_band(own, band).next().is_none() {
                        let stage = composed[above].stage.in_band(band);
                        composed.push(derived(Layer { stage, ..composed[above] }, place));
                    }
                }
            } else if place > 0 && model.skin != NONE && in_band(own, Band::DRIVER).next().is_none() {
                composed.push(derived(idling(t, &model), place));
            }
            insertion_sort(&mut composed[first..]);
            // Past the limits the lightest go, of those that are not the driver's own.
            while composed.len() - first > MAX_POSE_LAYERS || composed.len() + later > MAX_LIST {
                let weight = |&at: &usize| (composed[at].is_from(Band::DRIVER), composed[at].fade.target().to_bits());
                let Some(lightest) = (first..composed.len()).min_by_key(weight) else { break };
                composed.remove(lightest);
            }
        }
    }
}

/// What a skinned model plays while nothing drives it, as a rider does on a mount that a graph drives: its first idle
/// animation, or else its still pose. The clock has run since the start of time, so it needs no state.
fn idling(t: &Tables, model: &Model) -> Layer {
    let idle = model.has(Model::ANIMATED).then(|| t.find_name("idle")).flatten();
    let fits = |own: &&Animation| {
        Some(own.state) == idle && t.clips.get(own.clip as usize).is_some_and(|clip| clip.rig == model.rig(t))
    };
    let variants = chosen_variants(t, model.definition, model.choices);
    let Some(animation) = variants.filter_map(|variant| variant.animations.of(t.animations).iter().find(fits)).last()
    else {
        return Layer::new(t.meshes[model.mesh as usize].still, Clock::new(0, 0, 0, 0, Wrap::Loop), 0);
    };
    let (duration, rate) = (t.clips[animation.clip as usize].duration_us, rate_of(animation));
    Layer::new(animation.clip, Clock::new(0, 0, duration, rate, Wrap::Loop), rate)
}

/// A silent copy of a layer for the model at `place`.
fn derived(layer: Layer, place: usize) -> Layer {
    let clock = layer.clock.settled();
    Layer { model: place as u16, clock, timing: Timing::DERIVED, watch: Watch::NOTHING, ending: 0, ..layer }
}

/// Sorts by model and stage. It keeps the order within a sum, never allocates, and is quick for a list that is nearly in order.
fn insertion_sort(layers: &mut [Layer]) {
    for place in 1..layers.len() {
        let sum = layers[place].sum();
        if layers[place - 1].sum() > sum {
            let target = layers[..place].partition_point(|earlier| earlier.sum() <= sum);
            layers[target..=place].rotate_right(1);
        }
    }
}

impl View<'_> {
    /// Whether a worn part can take its wearer's pose from `now` on with no jump. It cannot if their joints go different
    /// ways round in a blend that is under way.
    fn can_share(self, last_poses: &[u16], now: i64, place: usize, model: &Model) -> bool {
        self.signs_agree(now, [place, model.parent.into()].map(|model| last_poses[model]))
    }
}

impl Span {
    /// Whether the layers of the actor's latest look are its driver's alone.
    #[inline]
    pub(crate) fn is_bare(&self, actor: u32) -> bool {
        !self.looks[actor as usize].is_composed()
    }

    /// Whether the driver's layers can be changed with nothing else changing: the look has no others, and no flips.
    #[inline(always)]
    pub(crate) fn is_edited_in_place(&self, actor: u32) -> bool {
        self.looks[actor as usize].flips.len() == 0 && self.is_bare(actor)
    }

    /// Whether a smart object's clip is in the actor's latest look. That has the say over its warp.
    pub(crate) fn plays_object(&self, actor: u32) -> bool {
        !self.is_bare(actor) && self.layers_of(actor).iter().any(|layer| layer.stage.band() == Band::OBJECT)
    }

    /// Replaces `layers` with those that a band's owner has set for the actor.
    #[inline(always)]
    pub(crate) fn copy_band(&self, actor: u32, band: Band, layers: &mut Vec<Layer>) {
        layers.clear();
        if !self.is_bare(actor) {
            layers.extend(self.layers_of(actor).iter().filter(|layer| layer.is_from(band)));
        } else if band == Band::DRIVER {
            layers.extend_from_slice(self.layers_of(actor));
        }
    }

    /// Gives the actor these layers in one band from `now` on, and leaves the other bands as they are.
    #[inline]
    pub(crate) fn set_band(&mut self, actor: u32, now: Moment, band: Band, layers: &[Layer]) {
        if !self.is_bare(actor) || band != Band::DRIVER && !layers.is_empty() {
            self.recompose(actor, now, |own| own.stage.band() != band, layers);
        } else if band == Band::DRIVER {
            self.set_layers(actor, now, layers, &[]);
        }
    }

    /// Gives the actor `added` and the layers of its own that it `keeps`, from `now` on.
    #[inline(never)]
    pub(crate) fn recompose(&mut self, actor: u32, now: Moment, keeps: impl Fn(&Layer) -> bool, added: &[Layer]) {
        let mut composer = self.take_composer(actor, |layer| keeps(layer).then_some(*layer));
        composer.sources.extend_from_slice(added);
        self.finish_look(actor, now, composer, None, None);
    }

    /// As [`Self::set_band`] for a unit's driver, whose new clips may let its models share other poses than before.
    pub(crate) fn set_unit_layers(&mut self, actor: u32, now: Moment, layers: &[Layer]) {
        if self.is_bare(actor) && !self.models_of(actor).iter().any(|model| model.has(Model::WORN)) {
            return self.set_layers(actor, now, layers, &[]);
        }
        self.recompose(actor, now, |own| own.stage.band() != Band::DRIVER, layers);
    }

    /// Gives the actor new models from `now` on, and its driver's layers for them. Other layers stay with their models.
    pub(crate) fn set_body(&mut self, actor: u32, now: Moment, new: &NewModels, layers: &[Layer]) {
        let mut composer = self.take_composer(actor, |layer| {
            let heir = || new.forebears.iter().position(|&forebear| forebear == layer.model);
            Some(Layer { model: (layer.stage.band() != Band::DRIVER).then(heir)?? as u16, ..*layer })
        });
        composer.sources.extend_from_slice(layers);
        self.finish_look(actor, now, composer, Some(new), None);
    }

    /// Gives an actor that is being restored its models, and the layers of all its bands. `shares` tells for each model
    /// whether it shared its wearer's pose, if the snapshot knows.
    pub(crate) fn restore_body(
        &mut self,
        actor: u32,
        now: Moment,
        new: Option<&NewModels>,
        layers: &[Layer],
        shares: &[bool],
    ) {
        let mut composer = self.take_composer(actor, |_| None);
        composer.sources.extend_from_slice(layers);
        self.finish_look(actor, now, composer, new, Some(shares));
    }

    /// Starts a change with what `carry_over` makes of the layers that the actor has been given.
    #[inline]
    fn take_composer(&mut self, actor: u32, carry_over: impl Fn(&Layer) -> Option<Layer>) -> Box<Composer> {
        let mut composer = self.composer.take().unwrap_or_default();
        composer.sources.clear();
        for given in self.layers_of(actor).iter().filter(|layer| layer.timing != Timing::DERIVED) {
            composer.sources.extend(carry_over(given));
        }
        composer
    }

    fn finish_look(
        &mut self,
        actor: u32,
        now: Moment,
        mut composer: Box<Composer>,
        new: Option<&NewModels>,
        shares: Option<&[bool]>,
    ) {
        let (t, look) = (self.bank.tables(), self.latest_view(actor));
        let has_undriven = new.map_or(look.has_undriven, |new| new.has_undriven);
        let has_overlays = composer.sources.iter().any(|layer| layer.stage.band() != Band::DRIVER);
        new.map_or(look.models(), |new| new.models).clone_into(&mut composer.models);

        let mut last_poses = std::mem::take(&mut composer.last_poses);
        let last_pose = |forebear: u16| match look.models().get(usize::from(forebear)) {
            Some(model) if model.skin != NONE => model.pose,
            Some(_) => forebear,
            None => NO_MODEL,
        };
        last_poses.clear();
        match new {
            Some(new) => last_poses.extend(new.forebears.iter().copied().map(last_pose)),
            None => last_poses.extend((0..look.models().len() as u16).map(last_pose)),
        }
        let may_share = |place: usize, model: &Model| match shares {
            Some(shares) => shares.get(place) != Some(&false),
            None => look.can_share(&last_poses, now.own, place, model),
        };
        if has_undriven || has_overlays || look.is_composed() {
            composer.compose(t, may_share);
        } else {
            share_poses(&mut composer.models, &composer.sources, may_share);
            std::mem::swap(&mut composer.sources, &mut composer.composed);
        }

        let changes_models = new.is_some() || composer.models != look.models();
        if let Some(new) = new.filter(|new| new.offsets != look.offsets()) {
            self.edit_extras(actor, now.crowd, |extras| new.offsets.clone_into(&mut extras.offsets));
        }
        if changes_models {
            self.set_models(actor, now.crowd, &mut composer.models);
        }
        self.set_layers(actor, now, &composer.composed, if changes_models { &last_poses } else { &[] });
        let look = &mut self.looks[actor as usize];
        (look.has_undriven, look.has_overlays) = (has_undriven, has_overlays);
        composer.last_poses = last_poses;
        self.composer = Some(composer);
    }
}
