//! An actor's tree of models, as drawing sees it.

use crate::Precision;
use crate::core::layer::Layer;
use crate::core::time::MILLION;
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::{Animation, IDENTITY, Marker, NO_PARENT, NONE, Tables, Variant, choice_bits};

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
    /// The game has hidden it, and nothing that is shown sits on it.
    pub const NEVER: Self = Self(3);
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
    /// Into the bank's props: what attached it, or `NONE`. For one that the game has added, [`Model::ADDED`] plus one
    /// more than the name of its socket.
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
    /// [`Model::ANIMATED`] and the like.
    pub flags: u8,
}

impl Model {
    /// In [`Model::prop`]. A bank has fewer props than this.
    pub const ADDED: u32 = 1 << 31;
    /// One of its chosen variants has animations.
    pub const ANIMATED: u8 = 1;
    /// The game has hidden its mesh. It is still posed for what sits on it.
    pub const HIDDEN: u8 = 2;
    /// Its look has an offset for it from its socket.
    pub const OFFSET: u8 = 4;
    /// It is skinned to its parent's rig and sits at its origin, as a cape or a body's further mesh does. It takes its
    /// parent's overlays, aims and corrections, and if it plays nothing of its own, the whole pose.
    pub const WORN: u8 = 8;

    #[inline]
    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// The name of the prop point or joint that it sits on, or `NONE`.
    pub fn seat_name(&self, t: &Tables) -> u32 {
        match t.props.get(self.prop as usize) {
            Some(prop) => prop.point,
            None if self.prop == NONE => t.points.get(self.point as usize).map_or(NONE, |point| point.name),
            None => (self.prop - Self::ADDED).wrapping_sub(1),
        }
    }

    /// Whether it sits at its parent's origin in the bind pose. It may do so on a joint, as a horse's mane does on a point
    /// of the root joint that undoes that joint's own transform.
    fn sits_at_origin(&self, t: &Tables, parent: &Self) -> bool {
        let bound = || {
            t.skins[parent.skin as usize].joints.of(t.skin_joints).iter().find(|own| own.joint == u32::from(self.joint))
        };
        let origin = if self.joint == NO_PARENT { Some(&IDENTITY) } else { bound().map(|joint| &joint.inverse_bind) };
        let offset = t.points.get(self.point as usize).map_or(&IDENTITY, |point| &point.offset);
        let is_near = |(own, other): (&f32, &f32)| (own - other).abs() <= 1e-4 * other.abs().max(1.0);
        !self.has(Self::OFFSET)
            && origin.is_some_and(|origin| offset == origin || offset.iter().zip(origin).all(is_near))
    }

    /// A root that draws one mesh, or nothing if that is `NONE`.
    pub fn of_mesh(t: &Tables, mesh: u32) -> Self {
        let skin = t.meshes.get(mesh as usize).map_or(NONE, |mesh| mesh.skin);
        Self {
            definition: NONE,
            mesh,
            skin,
            prop: NONE,
            point: NONE,
            joint: NO_PARENT,
            parent: NO_MODEL,
            ..Self::zeroed()
        }
    }

    /// The rig that its mesh is skinned to, or `NONE`.
    #[inline]
    pub fn rig(&self, t: &Tables) -> u32 {
        t.skins.get(self.skin as usize).map_or(NONE, |skin| skin.rig)
    }
}

/// Marks the last of some models as [worn](Model::WORN), if it is.
#[inline]
pub(crate) fn mark_if_worn(t: &Tables, models: &mut [Model]) {
    if let [earlier @ .., last] = models
        && let Some(parent) = earlier.get(usize::from(last.parent)).filter(|_| last.skin != NONE)
        && parent.rig(t) == last.rig(t)
        && last.sits_at_origin(t, parent)
    {
        last.flags |= Model::WORN;
    }
}

/// Fills in what drawing needs to know of each model, and returns the cache lines that the palettes take in each
/// precision.
pub(crate) fn lay_out_palettes(t: &Tables, models: &mut [Model]) -> [u32; 2] {
    let mut lines = [0; 2];
    for place in 0..models.len() {
        let Model { pose, skin, .. } = models[place];
        let palette = t.skins.get(skin as usize).filter(|_| !models[place].has(Model::HIDDEN));
        let Some(joints) = palette.map(|skin| skin.joints.len) else {
            (models[place].joints, models[place].palette) = (0, 0);
            continue;
        };
        // Ammunition and what it hides come and go, so their palettes are not for others to count on.
        let is_twin =
            |twin: &usize| (models[*twin].pose, models[*twin].skin) == (pose, skin) && models[*twin].joints > 0;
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
#[inline(always)]
pub(crate) fn layers_of(layers: &[Layer], model: usize) -> &[Layer] {
    &layers[layer_places(layers, model)]
}

/// Where the layers of one model are among its actor's.
#[inline(always)]
pub(crate) fn layer_places(layers: &[Layer], model: usize) -> std::ops::Range<usize> {
    // Lists are short, and a search that halves them would wait for one cache line after another.
    let near = if layers.len() > 32 { layers.partition_point(|layer| usize::from(layer.model) < model) } else { 0 };
    let first = near + layers[near..].iter().take_while(|layer| usize::from(layer.model) < model).count();
    first..first + layers[first..].iter().take_while(|layer| usize::from(layer.model) == model).count()
}

/// Finds the layers of one of an actor's models after another. If they come in order, each layer is looked at only once.
#[derive(Default)]
pub(crate) struct LayerFinder {
    /// Where the last model's layers ended.
    next: usize,
}

impl LayerFinder {
    /// As [`layers_of`]. It must be given the same `layers` every time.
    #[inline(always)]
    pub fn find<'a>(&mut self, layers: &'a [Layer], model: u16) -> &'a [Layer] {
        if model == NO_MODEL {
            return &[];
        }
        if layers.get(self.next.wrapping_sub(1)).is_some_and(|last| last.model >= model) {
            return layers_of(layers, model.into());
        }
        let mut first = self.next;
        while layers.get(first).is_some_and(|layer| layer.model < model) {
            first += 1;
        }
        self.next = first;
        while layers.get(self.next).is_some_and(|layer| layer.model == model) {
            self.next += 1;
        }
        &layers[first..self.next]
    }
}

/// The model that wears the one at `place`, through any others that are [worn](Model::WORN); or else that one itself.
///
/// Aims and corrections act on all models with the same wearer. If they acted on a cape alone, they would move its wearer
/// just while the two happened to share a pose.
pub(crate) fn wearer_of(models: &[Model], mut place: usize) -> usize {
    while models[place].has(Model::WORN) {
        place = models[place].parent.into();
    }
    place
}

/// The layer that decides whether a model holds its ammunition, and the phase of its load: the uppermost that is staying and
/// has one.
#[inline]
pub(crate) fn loading_layer<'a>(t: &Tables, layers: &'a [Layer], holder: u16) -> Option<(&'a Layer, u32)> {
    let mut staying = layers_of(layers, holder.into()).iter().rev().filter(|layer| layer.is_live());
    staying.find_map(|layer| Some((layer, layer.marker_phase(t, Marker::LOAD)?)))
}

/// Whether a model holds its ammunition at `time`. It does not from the event to the load, and never if there is no
/// [`loading_layer`] or the two coincide.
fn is_loaded(t: &Tables, layers: &[Layer], holder: u16, time: i64) -> bool {
    loading_layer(t, layers, holder).is_some_and(|(layer, load)| {
        layer.marker_phase(t, Marker::EVENT).is_none_or(|event| layer.clock.is_between(time, load, event))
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
        let shows = match model.shown {
            Shown::ALWAYS => true,
            Shown::NEVER => false,
            shown => is_loaded(t, layers, model.parent, time) == (shown == Shown::WHEN_LOADED),
        };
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

/// An animation's own rate, in millionths.
#[inline]
pub(crate) fn rate_of(animation: &Animation) -> i32 {
    animation.speed.min(100_000) as i32 * (MILLION / 100)
}
