//! What a scenario can ask of any actor, and the answers.

use super::any_actor::aim_at;
use super::odometers::Odometers;
use super::report::Line;
use crate::Outcome;
use crate::output::short;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use throng::{ActorId, Crowd, JointSpace, Joints, LayerSource, RigInfo, Span, Stage, Time, Transform};

pub const NO_RIG: &str = "the actor has no such model with a rig; `report` lists its models";

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Topic {
    Report {},
    Socket { name: String, model: Option<u16> },
    LaunchPoint {},
    RootMotion {},
    Joints { names: Option<Vec<String>>, space: Option<Space>, model: Option<u16> },
    AimAngles { joint: Option<String>, model: Option<u16> },
    Curve { name: String, model: Option<u16> },
    MorphWeights { model: Option<u16> },
    HasState { name: String },
    HasVariant { name: String },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    Local,
    Model,
    Actor,
}

/// Something to print about an actor once a span has its time.
pub struct Question<'a> {
    pub place: &'a str,
    pub actor: ActorId,
    pub time: Time,
    topic: &'a Topic,
    /// The answer to `has_state` or `has_variant`. Only the crowd knows it, and the actor may be gone by the turn's end.
    has: bool,
}

impl<'a> Question<'a> {
    pub fn new(crowd: &Crowd, place: &'a str, actor: ActorId, time: Time, topic: &'a Topic) -> Outcome<Self> {
        // No actor has what the whole bank lacks.
        let find = |name: &str| crowd.bank().name(&name.to_lowercase());
        let has = match topic {
            Topic::HasState { name } => find(name).map_or(Ok(false), |state| crowd.has_state(actor, state))?,
            Topic::HasVariant { name } => find(name).map_or(Ok(false), |variant| crowd.has_variant(actor, variant))?,
            _ => false,
        };
        Ok(Self { place, actor, time, topic, has })
    }

    pub fn answer(&self, span: &Span, names: &BTreeMap<ActorId, String>, odometers: &mut Odometers) -> Outcome<Line> {
        let (bank, &Self { actor, time, .. }) = (span.bank(), self);
        Ok(match self.topic {
            Topic::Report {} => Line("report", self.report(span, names)?),
            Topic::Socket { name, model } => {
                let place = match (bank.name(name)?, *model) {
                    (socket, Some(model)) => span.model_socket(actor, model, socket, time)?,
                    (socket, None) => span.socket(actor, socket, time)?,
                };
                Line("socket", describe_place(name, place))
            }
            Topic::LaunchPoint {} => {
                Line("launch_point", json!({"position": position(span.launch_point_at(actor, time)?)}))
            }
            Topic::RootMotion {} => {
                let motion = odometers.take(span, actor, time)?;
                let (translation, turn) =
                    (motion.translation().as_array().map(short), short(motion.turn().to_degrees()));
                Line("root_motion", json!({"translation": translation, "turn_degrees": turn}))
            }
            Topic::Joints { names, space, model } => Line("joints", self.joints(span, names, *space, *model)?),
            Topic::AimAngles { joint, model } => {
                let [yaw, pitch] = span.aim(actor, aim_at(bank, joint, *model)?, time)?.map(short);
                Line("aim_angles", json!({"yaw_degrees": yaw, "pitch_degrees": pitch}))
            }
            Topic::Curve { name, model } => {
                let value = match (bank.name(name)?, *model) {
                    (curve, Some(model)) => span.model_curve(actor, model, curve, time)?,
                    (curve, None) => span.curve(actor, curve, time)?,
                };
                Line("curve", json!({"name": name, "value": short(value)}))
            }
            Topic::MorphWeights { model } => Line("morph_weights", self.morph_weights(span, *model)?),
            Topic::HasState { name } => Line("has_state", json!({"name": name, "value": self.has})),
            Topic::HasVariant { name } => Line("has_variant", json!({"name": name, "value": self.has})),
        })
    }

    fn report(&self, span: &Span, names: &BTreeMap<ActorId, String>) -> Outcome<Value> {
        let (bank, &Self { actor, time, .. }) = (span.bank(), self);
        let models = (0..).zip(span.models(actor, time)?).map(|(place, model)| {
            Ok(json!({
                "parent": model.parent,
                "point": model.point.map(|point| bank.text(point)).transpose()?,
                "name": model.id.map(|model| bank.model_name(model)).transpose()?,
                "mesh": model.mesh.map(|mesh| bank.mesh_info(mesh)).transpose()?.map(|mesh| mesh.name()),
                "ammunition": model.is_ammunition,
                "shown": model.is_shown,
                "position": position(span.model_transform(actor, place, time)?),
            }))
        });
        let layers = span.layers(actor, time)?.map(|layer| {
            let level = |stage: fn(u8) -> Stage| (0..=u8::MAX).find(|&level| stage(level) == layer.stage);
            Ok(json!({
                "model": layer.model,
                "source": match layer.source {
                    LayerSource::Driver => "driver",
                    LayerSource::LastDriver => "last_driver",
                    LayerSource::Object => "object",
                    _ => "overlay",
                },
                "over": level(Stage::over),
                "additive": level(Stage::additive),
                "clip": bank.clip_info(layer.clip)?.name(),
                "phase": layer.phase,
                "weight": short(layer.weight),
                "cycles_per_second": layer.cycles_per_second,
            }))
        });
        Ok(json!({
            "models": models.collect::<Outcome<Value>>()?,
            "layers": layers.collect::<Outcome<Value>>()?,
            "time_scale": short(span.time_scale(actor, time)?),
            "host": span.host(actor, time)?.map(|host| &names[&host]),
        }))
    }

    /// With no `model`, it is the first that has all of the joints. With no `names`, they are all of its rig's.
    fn joints(
        &self,
        span: &Span,
        names: &Option<Vec<String>>,
        space: Option<Space>,
        model: Option<u16>,
    ) -> Outcome<Value> {
        let (bank, mut rigs) = (span.bank(), rigged_models(span, self.actor, self.time)?);
        rigs.retain(|&(place, _)| model.is_none_or(|model| model == place));
        let has_all = |rig: &RigInfo| names.iter().flatten().all(|name| bank.joint(rig.id(), name).is_ok());
        let (model, rig) = rigs.iter().find(|(_, rig)| has_all(rig)).or(rigs.first()).ok_or(NO_RIG)?;
        let names: Vec<&str> = match names {
            Some(names) => names.iter().map(String::as_str).collect(),
            None => rig.skeleton().joints().map(|joint| joint.name).collect(),
        };
        let joints = names.iter().map(|name| bank.joint(rig.id(), name)).collect::<throng::Result<Vec<_>>>()?;
        let space = match space.unwrap_or(Space::Actor) {
            Space::Local => JointSpace::Local,
            Space::Model => JointSpace::Model,
            Space::Actor => JointSpace::Actor,
        };
        let mut places = Joints::new();
        span.model_joints(self.time, self.actor, *model, &joints, space, &mut places)?;
        let joints = names.iter().zip(places.iter()).map(|(name, &place)| describe_place(name, place));
        Ok(json!({"model": model, "joints": joints.collect::<Value>()}))
    }

    /// Of one model, or of all.
    fn morph_weights(&self, span: &Span, model: Option<u16>) -> Outcome<Value> {
        let meshes: Vec<_> = span.models(self.actor, self.time)?.map(|model| model.mesh).collect();
        let mut all = Vec::new();
        for model in model.map_or_else(|| Vec::from_iter(0..meshes.len() as u16), |model| vec![model]) {
            let weights = span.morph_weights(self.actor, model, self.time)?;
            let mesh = meshes[usize::from(model)].map(|mesh| span.bank().mesh_info(mesh)).transpose()?;
            let targets = mesh.iter().flat_map(|mesh| mesh.morph_targets()).zip(weights);
            all.extend(
                targets.map(|(target, weight)| json!({"model": model, "name": target.name(), "weight": short(weight)})),
            );
        }
        Ok(json!({"weights": all}))
    }
}

/// The number and the rig of each of an actor's models that has one.
pub fn rigged_models(span: &Span, actor: ActorId, time: Time) -> Outcome<Vec<(u16, RigInfo<'_>)>> {
    let models = (0..).zip(span.models(actor, time)?);
    Ok(models.filter_map(|(place, model)| Some((place, span.bank().mesh_info(model.mesh?).ok()?.rig()?))).collect())
}

fn position(place: Transform) -> [f64; 3] {
    place.translation().as_array().map(short)
}

fn describe_place(name: &str, place: Transform) -> Value {
    json!({"name": name, "position": position(place), "matrix": place.to_array().map(short)})
}
