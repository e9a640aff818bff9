//! A scenario's commands for pose corrections.

use super::command::{Matrix, Millis};
use super::questions::{NO_RIG, rigged_models};
use super::report::Line;
use crate::Outcome;
use crate::output::short;
use serde::Deserialize;
use serde_json::{Value, json};
use std::time::Duration;
use throng::correction::{Correction, Footing, Ground, LookAt, Ragdoll, Reach};
use throng::{ActorId, Bank, Crowd, Events, Frame, RigId, Transform, Visible};

type Point = [f32; 3];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {
    Reach(WrittenReach),
    LookAt(WrittenLook),
    GroundFeet(WrittenFooting),
    Override(WrittenOverride),
    Ragdoll(WrittenRagdoll),
    StopCorrecting { fade_ms: Option<Millis> },
    SetGround { heights: [Option<f32>; 2], normals: Option<[Point; 2]>, world: Option<Matrix> },
    SetRagdollPose { parts: Vec<Matrix> },
    CorrectedJoint { name: String, model: Option<u16>, world: Option<Matrix> },
    Handover { world: Option<Matrix> },
}

/// Declares a correction's own keys beside those that all have.
macro_rules! written {
    ($($name:ident { $($key:ident: $type:ty),* })*) => {$(
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            weight: Option<f32>,
            fade_ms: Option<Millis>,
            model: Option<u16>,
            $($key: $type),*
        }

        impl $name {
            fn give(&self, crowd: &mut Crowd, actor: ActorId) -> Outcome {
                let (rig, model) = rig_of(crowd, actor, self.model)?;
                let correction = self.make(crowd.bank(), rig)?;
                let correction = model.map_or(correction, |model| correction.on_model(model));
                Ok(crowd.correct(actor, correction, self.weight.unwrap_or(1.0), fade(self.fade_ms))?)
            }
        }
    )*};
}

written! {
    WrittenReach { joints: [String; 3], target: Point }
    WrittenLook {
        target: Point, spine: Option<Vec<String>>, joint: Option<String>, eye_joints: Option<Vec<String>>,
        facing: Option<Point>, clamp: Option<f32>, body: Option<f32>, head: Option<f32>, eyes: Option<f32>
    }
    WrittenFooting {
        hips: Option<String>, legs: Option<[[String; 3]; 2]>, max_step_up: Option<f32>, max_step_down: Option<f32>,
        adjust_hips: Option<bool>, foot_smoothing_ms: Option<Millis>, hips_smoothing_ms: Option<Millis>,
        max_foot_angle: Option<f32>, foot_lift_height: Option<f32>
    }
    WrittenOverride { joint: String, matrix: Matrix, space: Option<Space>, rotation_only: Option<bool> }
    WrittenRagdoll {
        parts: Option<Vec<String>>, hands_and_feet: Option<bool>, active: Option<f32>, muscle_strength: Option<f32>,
        pin_strength: Option<f32>, pins_only_hips: Option<bool>, total_mass: Option<f32>
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Space {
    Local,
    Model,
}

/// Calls the builder method of each key that is given.
macro_rules! with {
    ($made:expr, $written:ident: $($key:ident),*) => {{
        let made = $made;
        $(let made = $written.$key.map_or(made, |value| made.$key(value));)*
        made
    }};
}

fn fade(written: Option<Millis>) -> Duration {
    written.map_or(Duration::ZERO, |fade| fade.0)
}

fn names(written: &Option<Vec<String>>) -> Vec<&str> {
    written.iter().flatten().map(String::as_str).collect()
}

fn limb(joints: &[String; 3]) -> [&str; 3] {
    joints.each_ref().map(String::as_str)
}

impl WrittenReach {
    fn make(&self, bank: &Bank, rig: RigId) -> Outcome<Correction> {
        Ok(Reach::new(bank, rig, limb(&self.joints))?.to(self.target))
    }
}

impl WrittenLook {
    fn make(&self, bank: &Bank, rig: RigId) -> Outcome<Correction> {
        let look = match (&self.joint, self.facing) {
            (Some(head), Some(facing)) => {
                LookAt::new(bank, rig, &names(&self.spine), head, &names(&self.eye_joints), facing)?
            }
            (None, None) if self.spine.is_none() && self.eye_joints.is_none() => LookAt::humanoid(bank, rig)?,
            _ => return Err("to name the joints, give both `joint`, the head, and `facing`".into()),
        };
        Ok(with!(look, self: clamp, body, head, eyes).at(self.target))
    }
}

impl WrittenFooting {
    fn make(&self, bank: &Bank, rig: RigId) -> Outcome<Correction> {
        let footing = match (&self.hips, &self.legs) {
            (Some(hips), Some(legs)) => Footing::new(bank, rig, hips, legs.each_ref().map(limb))?,
            (None, None) => Footing::humanoid(bank, rig)?,
            _ => return Err("to name the joints, give both `hips` and `legs`".into()),
        };
        let footing = self.foot_smoothing_ms.map_or(footing, |time| footing.foot_smoothing(time.0));
        let footing = self.hips_smoothing_ms.map_or(footing, |time| footing.hips_smoothing(time.0));
        Ok(with!(footing, self: max_step_up, max_step_down, adjust_hips, max_foot_angle, foot_lift_height).into())
    }
}

impl WrittenOverride {
    fn make(&self, bank: &Bank, rig: RigId) -> Outcome<Correction> {
        let (joint, transform) = (bank.joint(rig, &self.joint)?, Transform::from_array(self.matrix));
        let whole = match self.space.unwrap_or(Space::Local) {
            Space::Local => Correction::local(joint, transform),
            Space::Model => Correction::model(joint, transform),
        };
        Ok(if self.rotation_only == Some(true) { whole.rotation_only() } else { whole })
    }
}

impl WrittenRagdoll {
    fn make(&self, bank: &Bank, rig: RigId) -> Outcome<Correction> {
        let ragdoll = match (&self.parts, self.hands_and_feet) {
            (Some(_), Some(_)) => {
                return Err("`hands_and_feet` is for a humanoid's own parts; list them in `parts`".into());
            }
            (Some(_), None) => Ragdoll::new(bank, rig, &names(&self.parts))?,
            (None, Some(true)) => Ragdoll::humanoid_with_hands_and_feet(bank, rig)?,
            (None, _) => Ragdoll::humanoid(bank, rig)?,
        };
        Ok(with!(ragdoll, self: active, muscle_strength, pin_strength, pins_only_hips, total_mass).into())
    }
}

/// The rig of one of an actor's models, or of the first that has one. With it comes the model's number, unless that model is
/// the first with its rig, which is where a correction goes anyway.
fn rig_of(crowd: &Crowd, actor: ActorId, model: Option<u16>) -> Outcome<(RigId, Option<u16>)> {
    // An actor has no models until its spawn is carried out.
    let mut ahead = Some(crowd).filter(|crowd| !crowd.span().contains(actor)).cloned();
    ahead.iter_mut().try_for_each(|ahead| ahead.advance(Duration::ZERO, &mut Events::new()))?;
    let rigs = rigged_models(ahead.as_ref().unwrap_or(crowd).span(), actor, crowd.now())?;
    let (place, rig) = rigs.iter().find(|(place, _)| model.is_none_or(|model| model == *place)).ok_or(NO_RIG)?;
    let has_twin = rigs.iter().any(|(earlier, own)| earlier < place && own.id() == rig.id());
    Ok((rig.id(), model.filter(|_| has_twin)))
}

#[derive(Default)]
pub struct Director {
    frame: Frame,
}

impl Director {
    /// Carries out a command between two turns, and gives its answer if it is a question.
    pub fn give(&mut self, crowd: &mut Crowd, actor: ActorId, command: &Command) -> Outcome<Option<Line>> {
        let (now, frame) = (crowd.now(), &mut self.frame);
        let seen =
            |world: &Option<Matrix>| Visible::new(actor, world.map_or(Transform::IDENTITY, Transform::from_array));
        match command {
            Command::Reach(written) => written.give(crowd, actor)?,
            Command::LookAt(written) => written.give(crowd, actor)?,
            Command::GroundFeet(written) => written.give(crowd, actor)?,
            Command::Override(written) => written.give(crowd, actor)?,
            Command::Ragdoll(written) => written.give(crowd, actor)?,
            Command::StopCorrecting { fade_ms } => crowd.stop_correcting(actor, fade(*fade_ms))?,
            Command::SetRagdollPose { parts } => {
                let parts: Vec<_> = parts.iter().copied().map(Transform::from_array).collect();
                crowd.span().set_ragdoll_pose(actor, &parts, frame)?;
            }
            Command::SetGround { heights, normals, world } => {
                let probes = crowd.span().ground_probes(now, &[seen(world)], frame)?;
                let probes: Vec<_> = probes.iter().map(|probe| probe.position.as_array().map(short)).collect();
                if probes.is_empty() {
                    return Err("the actor's feet ask for no ground; they do from the tick after `ground_feet`".into());
                }
                let up = crowd.bank().space().up.map_or([0.0, 1.0, 0.0], Into::into);
                let normals = normals.unwrap_or([up; 2]);
                frame.set_ground(
                    &[0, 1].map(|side| heights[side].map_or(Ground::NONE, |height| Ground::new(height, normals[side]))),
                )?;
                return Ok(Some(Line("ground_probes", json!({"probes": probes}))));
            }
            Command::CorrectedJoint { name, model, world } => {
                let (rig, model) = rig_of(crowd, actor, *model)?;
                let (visible, joints) = ([seen(world)], [crowd.bank().joint(rig, name)?]);
                let place = match model {
                    Some(model) => crowd.span().corrected_model_joints(now, &visible, model, &joints, frame)?[0],
                    None => crowd.span().corrected_joints(now, &visible, &joints, frame)?[0],
                };
                let (position, matrix) = (place.translation().as_array().map(short), place.to_array().map(short));
                return Ok(Some(Line(
                    "corrected_joint",
                    json!({"name": name, "position": position, "matrix": matrix}),
                )));
            }
            Command::Handover { world } => {
                let Some(handover) = crowd.span().ragdoll(now, &seen(world), frame)? else {
                    return Ok(Some(Line("handover", json!({"parts": []}))));
                };
                let parts = handover.parts.iter().map(|part| {
                    Ok(json!({
                        "joint": crowd.bank().joint_name(part.joint)?,
                        "parent": part.parent,
                        "matrix": part.transform.to_array().map(short),
                        "velocity": part.velocity.as_array().map(short),
                        "angular_velocity": part.angular_velocity.as_array().map(short),
                        "pin_strength": short(part.pin_strength),
                    }))
                });
                let answer = json!({
                    "parts": parts.collect::<Outcome<Value>>()?,
                    "since_us": handover.since.as_micros(),
                    "muscle_strength": short(handover.muscle_strength),
                    "total_mass": short(handover.total_mass),
                    "blend": short(handover.blend),
                });
                return Ok(Some(Line("handover", answer)));
            }
        }
        Ok(None)
    }
}
