//! An actor's tree of models, as drawing sees it.

use crate::Precision;
use crate::core::layer::Layer;
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::{IDENTITY, Marker, NO_PARENT, NONE, Tables, Variant, choice_bits};

/// In [`Model::parent`]: the root.
pub(crate) const NO_MODEL: u16 = u16::MAX;

/// When a model is drawn, given that its parent is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Shown(u8);

impl Shown {
    pub const ALWAYS: Self = Self(0);
    /// It is its parent's ammunition.
    pub const WHEN_LOADED: Self = Self(1);
    /// It is on the same point as its parent's ammunition.
    pub const UNLESS_LOADED: Self = Self(2);
}

/// A body, rider or prop. An actor's models are in depth-first order.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Model {
    /// The chosen variant of each group, packed from the lowest bit up.
    pub choices: u64,
    /// Into the bank's models, or `NONE` for a plain actor's mesh.
    pub definition: u32,
    /// `NONE` for a decal or an emitter.
    pub mesh: u32,
    /// The mesh's, or `NONE`.
    pub skin: u32,
    /// Into the bank's props: what attached it, or `NONE`.
    pub prop: u32,
    /// Into the bank's points: where it sits on its parent, or `NONE` for the parent's origin.
    pub point: u32,
    /// The joint that the point is on, or `NO_PARENT`.
    pub joint: u16,
    /// The matrices in its palette.
    pub joints: u16,
    pub parent: u16,
    /// The model whose layers give its pose: itself, or an ancestor that plays the same.
    pub pose: u16,
    /// The model whose palette it uses: itself, or an earlier one with the same pose and skin.
    pub palette: u16,
    pub shown: Shown,
    /// 1 if any of its chosen variants has animations.
    pub animated: u8,
}

impl Model {
    /// A root that draws one mesh, or nothing if that is `NONE`.
    pub fn of_mesh(t: &Tables, mesh: u32) -> Self {
        let skin = t.meshes.get(mesh as usize).map_or(NONE, |mesh| mesh.skin);
        Self { definition: NONE, mesh, skin, prop: NONE, point: NONE, parent: NO_MODEL, ..Self::zeroed() }
    }

    /// The rig that its mesh is skinned to, or `NONE`.
    #[inline]
    pub fn rig(&self, t: &Tables) -> u32 {
        t.skins.get(self.skin as usize).map_or(NONE, |skin| skin.rig)
    }
}

/// Fills in what drawing needs to know of each model, and returns the cache lines that the palettes take in each
/// precision.
pub(crate) fn lay_out_palettes(t: &Tables, models: &mut [Model]) -> [u32; 2] {
    let mut lines = [0; 2];
    for place in 0..models.len() {
        let model = &mut models[place];
        model.joint = t.points.get(model.point as usize).map_or(NO_PARENT, |point| point.joint as u16);
        let (pose, skin) = (model.pose, model.skin);
        let Some(joints) = t.skins.get(skin as usize).map(|skin| skin.joints.len) else { continue };
        // Ammunition and what it hides come and go, so their palettes are not for others to count on.
        let is_twin = |twin: &usize| (models[*twin].pose, models[*twin].skin) == (pose, skin);
        let twin = (pose.into()..place).find(|twin| is_twin(twin) && is_shown_with(models, *twin, pose));
        (models[place].joints, models[place].palette) = (joints as u16, twin.unwrap_or(place) as u16);
        for precision in [Precision::Single, Precision::Half].into_iter().filter(|_| twin.is_none()) {
            lines[precision as usize] += precision.lines(joints);
        }
    }
    lines
}

/// Whether a model is drawn whenever its ancestor is.
fn is_shown_with(models: &[Model], mut place: usize, ancestor: u16) -> bool {
    while place > usize::from(ancestor) && models[place].shown == Shown::ALWAYS {
        place = models[place].parent.into();
    }
    place == usize::from(ancestor)
}

/// The layers of one model.
#[inline]
pub(crate) fn layers_of(layers: &[Layer], model: usize) -> &[Layer] {
    &layers[layer_places(layers, model)]
}

/// Where the layers of one model are among its actor's.
#[inline]
pub(crate) fn layer_places(layers: &[Layer], model: usize) -> std::ops::Range<usize> {
    // Lists are short, and a search that halves them would wait for one cache line after another.
    let near = if layers.len() > 32 { layers.partition_point(|layer| usize::from(layer.model) < model) } else { 0 };
    let first = near + layers[near..].iter().take_while(|layer| usize::from(layer.model) < model).count();
    first..first + layers[first..].iter().take_while(|layer| usize::from(layer.model) == model).count()
}

/// Whether a model takes the overlays and corrections of the one at `wearer`. It does if it shares that pose, and also if
/// it is worn by it as a cape is: on the same rig, at the origin, whatever it plays.
pub(crate) fn is_posed_with(t: &Tables, models: &[Model], model: &Model, wearer: usize) -> bool {
    let mut pose = model.pose;
    while pose != models[wearer].pose {
        let own = &models[usize::from(pose)];
        let is_at_origin = t.points.get(own.point as usize).is_none_or(|at| at.joint == NONE && at.offset == IDENTITY);
        match models.get(usize::from(own.parent)) {
            Some(parent) if is_at_origin && parent.rig(t) == own.rig(t) => pose = parent.pose,
            _ => return false,
        }
    }
    true
}

/// Whether a model holds its ammunition at `time`. That is a function of its phase: not from the event to the load, and
/// never if there is no load or the two coincide.
fn is_loaded(t: &Tables, layers: &[Layer], holder: u16, time: i64) -> bool {
    layers_of(layers, holder.into()).last().is_some_and(|layer| {
        let markers = layer.markers(t);
        let phase = |kind| markers.iter().find(|marker| marker.kind == kind).map(|marker| marker.phase);
        match (phase(Marker::LOAD), phase(Marker::EVENT)) {
            (Some(load), Some(event)) => layer.clock.is_between(time, load, event),
            (load, _) => load.is_some(),
        }
    })
}

/// Tells which of an actor's models are drawn, when it is asked about each in order.
#[derive(Clone, Copy, Default)]
pub(crate) struct Visibility {
    /// In depth-first order, a hidden model's descendants follow it, and their parents are at or after it.
    hidden: Option<u16>,
}

impl Visibility {
    #[inline(always)]
    pub fn shows(&mut self, t: &Tables, layers: &[Layer], place: usize, model: &Model, time: i64) -> bool {
        if self.hidden.is_some_and(|hidden| model.parent >= hidden) {
            return false;
        }
        let shows = model.shown == Shown::ALWAYS
            || is_loaded(t, layers, model.parent, time) == (model.shown == Shown::WHEN_LOADED);
        self.hidden = (!shows).then_some(place as u16);
        shows
    }
}

/// The variant that a model has of each of its groups.
#[inline]
pub(crate) fn chosen_variants<'a>(
    t: &Tables<'a>,
    definition: u32,
    choices: u64,
) -> impl Iterator<Item = &'a Variant> + Clone + use<'a> {
    let (groups, variants) =
        (t.models.get(definition as usize).map_or(&[][..], |model| model.groups.of(t.groups)), t.variants);
    groups.iter().scan(choices, move |choices, &group| {
        let choice = *choices & !(u64::MAX << choice_bits(group));
        *choices >>= choice_bits(group);
        group.of(variants).get(choice as usize)
    })
}
