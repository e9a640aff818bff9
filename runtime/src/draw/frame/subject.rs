//! One actor at one time, and the way from its layers and corrections to what the kernels take.

use super::Visible;
use super::ground::Footholds;
use super::hook::PoseHook;
use super::ragdoll::Bodies;
use crate::core::layer::Layer;
use crate::core::model::{Model, NO_MODEL, layers_of, wearer_of};
use crate::core::seat::ModelKey;
use crate::core::state::memory;
use crate::pose::correction::Shape;
use crate::pose::correction::{Entry, FootSettings, Kind, LookSettings, MAX_PARTS, RagdollSettings};
use crate::pose::kernel::{Batches, FinishedPlace, Signs};
use crate::span::{MAX_AIMS, Side, View};
use crate::{ActorId, Backend, Result, Span, Stage, Transform};
use throng_formats::bank::{KeyPlace, NO_PARENT};
use ultraviolet::Vec3;

/// A target farther than this from its model is brought nearer in a straight line, so that its square is finite.
const FARTHEST: f32 = 1e12;

/// What the host has told a frame of its world.
#[derive(Debug, Default)]
pub(crate) struct Host {
    pub footholds: Footholds,
    pub bodies: Bodies,
}

memory!(Host: footholds, bodies);

/// What has been asked of the kernels.
#[derive(Default)]
pub(crate) struct Posing {
    pub batches: Batches,
    /// The actor and the model of each pose that goes to the game's hook.
    pub(super) hooked: Vec<(ActorId, u16)>,
}

memory!(Posing: batches, hooked);

impl Posing {
    pub fn clear(&mut self) {
        self.batches.clear();
        self.hooked.clear();
    }
}

/// The actor in hand.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub span: &'a Span,
    /// The crowd's, which corrections go by; and the actor's own, which layers and aims do.
    pub time: i64,
    pub own_time: i64,
    pub actor: ActorId,
    /// Its number for `Span::view`.
    pub look: u32,
    pub view: View<'a>,
    pub world: &'a Transform,
    pub layers: &'a [Layer],
    pub models: &'a [Model],
    pub corrections: &'a [Entry],
    /// Whether its poses go to the game's hook.
    pub is_hooked: bool,
}

impl<'a> Subject<'a> {
    #[inline(always)]
    pub fn new(span: &'a Span, time: i64, actor: ActorId, world: &'a Transform, look: u32) -> Self {
        let (view, corrections) = (span.view(look, time, Side::After), span.corrections.of(actor.index));
        let (own_time, layers, models) = (view.own_time(time), view.layers(), view.models());
        Self { span, time, own_time, actor, look, view, world, layers, models, corrections, is_hooked: false }
    }

    /// None if the actor does not exist at that time.
    #[inline(always)]
    pub fn find(span: &'a Span, time: i64, seen: &'a Visible) -> Result<Option<Self>> {
        if !seen.world.is_finite() {
            return Err(super::items::refusal(seen, 1));
        }
        Ok(span
            .find_look(seen.actor, time, Side::After)?
            .map(|look| Self::new(span, time, seen.actor, &seen.world, look)))
    }

    #[inline]
    fn layers_of(&self, model: &Model) -> &[Layer] {
        if self.models.len() == 1 { self.layers } else { layers_of(self.layers, model.pose.into()) }
    }

    /// The first of its models that has a rig.
    #[inline]
    pub fn place_of_rig(&self, rig: u32) -> Option<usize> {
        self.models.iter().position(|model| model.rig(self.span.bank.tables()) == rig)
    }

    /// The model that a correction is on, if the actor has it at present.
    #[inline]
    pub fn place_of(&self, entry: &Entry) -> Option<usize> {
        let (t, rig) = (self.span.bank.tables(), self.span.corrections.shapes[entry.shape].rig);
        if entry.model == ModelKey::NOTHING {
            return self.place_of_rig(rig);
        }
        entry.model.find(t, self.models).filter(|&place| self.models[place].rig(t) == rig)
    }

    /// The corrections that have weight on a model's pose.
    #[inline(always)]
    fn corrections_of(&self, model: &Model) -> impl Iterator<Item = &Entry> {
        self.corrections.iter().filter(|entry| {
            self.place_of(entry)
                .is_some_and(|place| wearer_of(self.models, place) == wearer_of(self.models, model.pose.into()))
                && entry.weight(self.time) > 0.0
        })
    }

    /// Whether any of its poses can be more than its layers make it.
    #[inline(always)]
    pub fn may_be_corrected(&self) -> bool {
        !self.corrections.is_empty() | self.view.has_extras() | self.is_hooked
    }

    /// Whether a skinned model's pose has corrections, aims or the hook.
    #[inline(always)]
    pub fn is_corrected(&self, model: &Model) -> bool {
        let aims = || self.view.joint_aims(self.span.bank.tables(), model.pose.into()).next().is_some();
        self.may_be_corrected() && (self.is_hooked || self.corrections_of(model).next().is_some() || aims())
    }

    /// Hands the kernels a model's pose as it is animated.
    #[inline(always)]
    pub fn add_pose(&self, model: &Model, batches: &mut Batches) -> u32 {
        self.add_samples(model, self.layers_of(model), batches);
        batches.end_pose(model.rig(self.span.bank.tables()))
    }

    /// The same given the layers of the model's pose, but it leaves the pose open.
    #[inline(always)]
    pub fn add_samples(&self, model: &Model, layers: &[Layer], batches: &mut Batches) {
        let add = |sample, signs: Signs| batches.add_sample(sample, signs);
        self.span.sample(self.view, model, layers, self.own_time, add);
    }

    /// Adds the aims, the corrections and the hook of a model, which is at `world`, to its pose, which must be the kernels' last.
    #[inline(never)]
    pub fn add_corrections(&self, model: &Model, world: &Transform, host: &Host, posing: &mut Posing) {
        let batches = &mut posing.batches;
        if !self.view.aims().is_empty() {
            let mut turns = [(0, [0.0; 4]); MAX_AIMS];
            let count = self.span.exact_pose(self.view, self.time).turns(model.pose.into(), &mut turns);
            turns[..count]
                .iter()
                .for_each(|(joint, turn)| batches.add_correction(Shape::AIM + u32::from(*joint), 1.0, turn));
        }
        if self.is_hooked {
            batches.add_hooked();
            posing.hooked.push((self.actor, model.pose));
        }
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
                Kind::Aim => add(weight, &values[..4]),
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
    pub(super) fn world_of(
        &self,
        place: usize,
        host: &Host,
        kernels: (Backend, PoseHook),
        spare: &mut Posing,
    ) -> Transform {
        if self.models[place].parent == NO_MODEL { *self.world } else { self.seat_of(place, host, kernels, spare) }
    }

    fn seat_of(&self, place: usize, host: &Host, kernels: (Backend, PoseHook), spare: &mut Posing) -> Transform {
        let (model, exact) = (&self.models[place], self.span.exact_pose(self.view, self.time));
        let parent = |model: &&Model| self.models.get(usize::from(model.parent));
        if !self.is_hooked
            && std::iter::successors(parent(&model), parent).all(|above| self.corrections_of(above).next().is_none())
        {
            return *self.world * exact.place_model(place);
        }
        let mut seat = self.world_of(model.parent.into(), host, kernels, spare);
        if model.joint != NO_PARENT {
            spare.clear();
            self.request(model.parent.into(), &seat, [model.joint], host, spare);
            spare.run_joints(kernels.0, self.span, kernels.1);
            seat = seat * Transform(*spare.batches.joint(0));
        }
        seat * model.mount().offset(self.span.bank.tables()) * exact.on_seat(place).unwrap_or_default()
    }

    /// Asks the kernels for corrected joints of a model that is at `world`. Tickets count up from 0 in order of asking.
    pub fn request(
        &self,
        place: usize,
        world: &Transform,
        joints: impl IntoIterator<Item = u16>,
        host: &Host,
        posing: &mut Posing,
    ) {
        let pose = self.add_pose(&self.models[place], &mut posing.batches);
        self.add_corrections(&self.models[place], world, host, posing);
        joints.into_iter().for_each(|joint| _ = posing.batches.add_joint(pose, joint.into()));
    }

    /// Where a model is in a finished clip, if one clip is all that it shows and the bank has that for its skin.
    #[inline]
    pub fn finished(&self, model: &Model) -> Option<FinishedPlace> {
        let t = self.span.bank.tables();
        let mut shown = self.layers_of(model).iter().filter(|layer| layer.fade.weight(self.own_time) > 0.0);
        let layer =
            shown.next().filter(|layer| shown.next().is_none() && layer.mask() == 0 && layer.stage == Stage::BASE)?;
        let clip = t.find_finished(layer.clip, model.skin).filter(|_| !self.is_corrected(model))?;
        let phase = layer.shown_phase(&t.clips[layer.clip as usize], self.own_time);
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
