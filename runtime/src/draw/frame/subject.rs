//! One actor at one time, and the way from its layers and corrections to what the kernels take.

use super::Visible;
use super::ground::Footholds;
use super::ragdoll::Bodies;
use crate::core::layer::Layer;
use crate::core::model::{Model, NO_MODEL, is_posed_with, layers_of};
use crate::core::pool::{Room, lists};
use crate::pose::correction::{Entry, FootSettings, Kind, LookSettings, MAX_PARTS, RagdollSettings};
use crate::pose::kernel::{Batches, FinishedPlace, Signs};
use crate::span::{Side, View};
use crate::{ActorId, Backend, Result, Span, Stage, Time, Transform};
use throng_formats::bank::{KeyPlace, NONE};
use ultraviolet::Vec3;

/// A target farther than this from its model is brought nearer in a straight line, so that its square is finite.
const FARTHEST: f32 = 1e12;

/// What the host has told a frame of its world.
#[derive(Debug, Default)]
pub(crate) struct Host {
    pub footholds: Footholds,
    pub bodies: Bodies,
}

lists!(Host: footholds, bodies);

/// The actor in hand.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub span: &'a Span,
    pub time: i64,
    pub actor: ActorId,
    /// Its number for `Span::view`.
    pub look: u32,
    pub view: View<'a>,
    pub world: &'a Transform,
    pub layers: &'a [Layer],
    pub models: &'a [Model],
    pub corrections: &'a [Entry],
}

impl<'a> Subject<'a> {
    #[inline(always)]
    pub fn new(span: &'a Span, time: i64, actor: ActorId, world: &'a Transform, look: u32) -> Self {
        let (view, corrections) = (span.view(look, time, Side::After), span.corrections.of(actor.index));
        Self { span, time, actor, look, view, world, layers: view.layers(), models: view.models(), corrections }
    }

    /// None if the actor does not exist at that time.
    #[inline(always)]
    pub fn find(span: &'a Span, time: i64, seen: &'a Visible) -> Result<Option<Self>> {
        if !seen.world.is_finite() {
            return Err(super::plan::refusal(seen, 1));
        }
        Ok(span
            .find_look(seen.actor, time, Side::After)?
            .map(|look| Self::new(span, time, seen.actor, &seen.world, look)))
    }

    #[inline]
    fn layers_of(&self, model: &Model) -> &[Layer] {
        if self.models.len() == 1 { self.layers } else { layers_of(self.layers, model.pose.into()) }
    }

    /// The first of its models that has a rig, which is the one that takes that rig's corrections.
    #[inline]
    pub fn place_of_rig(&self, rig: u32) -> Option<usize> {
        self.models.iter().position(|model| model.rig(self.span.bank.tables()) == rig)
    }

    /// The corrections that have weight on a model's pose.
    #[inline(always)]
    fn corrections_of(&self, model: &Model) -> impl Iterator<Item = &Entry> {
        self.corrections.iter().filter(|entry| {
            let first = self.place_of_rig(self.span.corrections.shapes[entry.shape].rig);
            first.is_some_and(|first| is_posed_with(self.span.bank.tables(), self.models, model, first))
                && entry.weight(self.time) > 0.0
        })
    }

    #[inline(always)]
    pub fn is_corrected(&self, model: &Model) -> bool {
        !self.corrections.is_empty() && self.corrections_of(model).next().is_some()
    }

    /// Hands the kernels a model's pose as it is animated.
    #[inline(always)]
    pub fn add_pose(&self, model: &Model, batches: &mut Batches) -> u32 {
        let add = |sample, signs: Signs| batches.add_sample(sample, signs);
        self.span.sample((self.actor.index, self.view), model, self.layers_of(model), self.time, add);
        batches.end_pose(model.rig(self.span.bank.tables()))
    }

    /// Adds the corrections of a model, which is at `world`, to its pose, which must be the kernels' last.
    #[inline(never)]
    pub fn add_corrections(&self, model: &Model, world: &Transform, host: &Host, batches: &mut Batches) {
        let mut inverse = None;
        let mut to_model = || *inverse.get_or_insert_with(|| world.inverse());
        for entry in self.corrections_of(model) {
            let (values, weight) = (entry.values(self.time), entry.weight(self.time));
            let mut add = |weight, numbers: &[f32]| batches.add_correction(entry.shape, weight, numbers);
            match self.span.corrections.shapes[entry.shape].kind {
                kind @ (Kind::Reach | Kind::LookAt { .. }) => {
                    let (target, LookSettings { clamp, body, head, eyes }) = LookSettings::of(&values);
                    let near = |point: Vec3| point * (FARTHEST / point.abs().component_max()).min(1.0);
                    let target = to_model().map(|back| near(back.transform_vector(near(target - world.translation()))));
                    if let Some(Vec3 { x, y, z }) = target.filter(|target| target.mag_sq().is_finite()) {
                        add(
                            weight,
                            &[x, y, z, 1.0 - clamp, body, head, eyes][..if kind == Kind::Reach { 3 } else { 7 }],
                        );
                    }
                }
                Kind::Footing | Kind::FootingOnGivenGround => {
                    let (settings, Some(held)) = (FootSettings::of(&values), host.footholds.of(self.actor)) else {
                        continue;
                    };
                    // The limits may have shrunk since the host's last answer, and the bounds count on them.
                    let step = |offset: f32| offset.min(settings.max_step_up).max(-settings.max_step_down);
                    let [[left, lx, ly, lz], [right, rx, ry, rz]] = held.feet.map(|foot| foot.to_array());
                    let (tilt, lift) = (settings.max_foot_angle / 180.0, settings.foot_lift_height);
                    add(weight, &[step(held.hips), tilt, lift, step(left), lx, ly, lz, step(right), rx, ry, rz]);
                }
                Kind::Override { .. } => add(weight, &values[..10]),
                Kind::Ragdoll => {
                    let (pose, mut parts) = (host.bodies.pose(self.actor, entry), [Transform::IDENTITY; MAX_PARTS]);
                    if let Some(back) = to_model().filter(|_| !pose.is_empty()) {
                        parts.iter_mut().zip(pose).for_each(|(part, &own)| *part = back * own);
                        add(weight * RagdollSettings::of(&values).blend, bytemuck::cast_slice(&parts[..pose.len()]));
                    }
                }
            }
        }
    }

    /// From a model's space to the game's, with its ancestors corrected.
    #[inline]
    pub fn world_of(&self, place: usize, host: &Host, backend: Backend, spare: &mut Batches) -> Transform {
        if self.models[place].parent == NO_MODEL { *self.world } else { self.seat_of(place, host, backend, spare) }
    }

    fn seat_of(&self, place: usize, host: &Host, backend: Backend, spare: &mut Batches) -> Transform {
        let (model, point) =
            (&self.models[place], self.span.bank.tables().points.get(self.models[place].point as usize));
        let parent = |model: &&Model| self.models.get(usize::from(model.parent));
        if std::iter::successors(parent(&model), parent).all(|above| !self.is_corrected(above))
            && let Ok(own) = self.span.model_transform(self.actor, place as u16, Time(self.time.min(self.span.end)))
        {
            return *self.world * own;
        }
        let mut seat = self.world_of(model.parent.into(), host, backend, spare);
        if point.is_some_and(|point| point.joint != NONE) {
            spare.clear();
            self.request(model.parent.into(), &seat, [model.joint], host, spare);
            spare.run_joints(backend, self.span);
            seat = seat * Transform(*spare.joint(0));
        }
        point.map_or(seat, |point| seat * Transform(point.offset))
    }

    /// Asks the kernels for corrected joints of a model that is at `world`. Tickets count up from 0 in order of asking.
    pub fn request(
        &self,
        place: usize,
        world: &Transform,
        joints: impl IntoIterator<Item = u16>,
        host: &Host,
        batches: &mut Batches,
    ) {
        let pose = self.add_pose(&self.models[place], batches);
        self.add_corrections(&self.models[place], world, host, batches);
        joints.into_iter().for_each(|joint| _ = batches.add_joint(pose, joint.into()));
    }

    /// Where a model is in a finished clip, if one clip is all that it shows and the bank has that for its skin.
    #[inline]
    pub fn finished(&self, model: &Model) -> Option<FinishedPlace> {
        let t = self.span.bank.tables();
        let layers =
            self.layers_of(model).iter().chain(self.span.overlays_of(self.actor.index, self.models, model, self.time));
        let mut shown = layers.filter(|layer| layer.fade.weight(self.time) > 0.0);
        let layer =
            shown.next().filter(|layer| shown.next().is_none() && layer.mask() == 0 && layer.stage == Stage::BASE)?;
        let clip = t.find_finished(layer.clip, model.skin).filter(|_| !self.is_corrected(model))?;
        let phase = layer.shown_phase(&t.clips[layer.clip as usize], self.time);
        Some(FinishedPlace { clip, place: KeyPlace::among_even(t.finished[clip as usize].frames, phase) })
    }

    /// One of a model's joints in its own space, from its finished palette.
    pub fn finished_joint(&self, model: &Model, joint: u16) -> Option<Transform> {
        let t = self.span.bank.tables();
        let (finished, skin) = (self.finished(model)?, t.skins[model.skin as usize].joints.of(t.skin_joints));
        let place = skin.iter().position(|entry| entry.joint == u32::from(joint))?;
        Some(Transform(finished.matrix(t, place)) * Transform(skin[place].inverse_bind).inverse()?)
    }
}
