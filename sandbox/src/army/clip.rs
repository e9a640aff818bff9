//! A clip: its poses, which go into a glTF take, and what the actor XML says of it.

use std::fmt::Display;

use glam::{DQuat, DVec3};

use super::motion::{FRAMES_PER_SECOND, Gait};
use super::rig::{Joint, Pose, Rig};
use crate::gltf_writer::{Channel, Document, Interpolation, Keys, Mesh, Node, Take};

pub struct Clip {
    take: String,
    /// The state that it serves.
    state: &'static str,
    /// The variant that brings it, or none if it is always there.
    pub variant: Option<&'static str>,
    poses: Vec<Pose>,
    attributes: String,
    notes: String,
}

impl Clip {
    /// Samples a pose for each phase. A death plays once; any other clip ends on the very pose that it began with.
    pub fn new(take: &str, state: &'static str, frames: usize, pose: impl Fn(f64) -> Pose) -> Self {
        let period = if state == "death" { frames + 1 } else { frames };
        Self {
            take: take.to_owned(),
            state,
            variant: (!["idle", "walk", "run"].contains(&state)).then_some(state),
            poses: (0..=frames).map(|frame| pose((frame % period) as f64 / frames as f64)).collect(),
            attributes: String::new(),
            notes: String::new(),
        }
    }

    /// A take that ends on another pose than it began with, and serves no state of a unit's.
    pub fn once(take: &str, frames: usize, pose: impl Fn(f64) -> Pose) -> Self {
        Self::new(take, "death", frames, pose)
    }

    pub fn of_gait(state: &'static str, gait: &Gait, pose: impl Fn(f64) -> Pose) -> Self {
        Self::new(gait.take, state, gait.frames, pose).with("speed", gait.speed)
    }

    /// Adds an attribute to its `<animation>`.
    pub fn with(mut self, name: &str, value: impl Display) -> Self {
        self.attributes += &format!(r#" {name}="{value}""#);
        self
    }

    pub fn with_note(mut self, name: &str, at: f64) -> Self {
        self.notes += &format!("      <marker name=\"{name}\" at=\"{at}\"/>\n");
        self
    }

    pub fn named(self, take: &str) -> Self {
        Self { take: take.into(), ..self }
    }

    /// Makes it stand in for the usual clip while a variant is selected.
    pub fn only_for(self, variant: &'static str, prefix: &str) -> Self {
        Self { variant: Some(variant), take: format!("{prefix}{}", self.take), ..self }
    }

    /// Its `<animation>` element, as a take of the named model's file.
    pub fn xml(&self, model: &str) -> String {
        let Self { take, state, attributes, notes, .. } = self;
        let end = if notes.is_empty() { "/>".to_owned() } else { format!(">\n{notes}    </animation>") };
        format!("    <animation name=\"{state}\" file=\"{model}.glb#{take}\"{attributes}{end}\n")
    }

    fn to_take(&self, nodes: &[Node]) -> Take {
        let times: Vec<f32> = (0..self.poses.len()).map(|frame| (frame as f64 / FRAMES_PER_SECOND) as f32).collect();
        let mut channels = Vec::new();
        for (node, rest) in nodes.iter().enumerate() {
            let mut add = |keys| {
                channels.push(Channel { node, interpolation: Interpolation::Linear, times: times.clone(), keys })
            };
            let places = || self.poses.iter().map(|pose| pose.local(node));
            let upright = |rotation: DQuat| (rotation * rotation.w.signum()).normalize().as_quat();
            add(Keys::Rotation(places().map(|place| upright(place.rotation)).collect()));
            if places().any(|place| !place.position.abs_diff_eq(rest.translation.into(), 1e-6)) {
                add(Keys::Translation(places().map(|place| place.position.as_vec3()).collect()));
            }
        }
        Take { name: self.take.clone(), channels }
    }
}

/// The file of a skinned model.
pub fn document(rig: &Rig, meshes: Vec<Mesh>, clips: &[Clip]) -> Document {
    let node = |&(name, parent, rest): &Joint| {
        let origin = parent.map_or(DVec3::ZERO, |parent| rig.rest(parent));
        Node::new(name, parent, (DVec3::from(rest) - origin).as_vec3())
    };
    let mut nodes: Vec<Node> = rig.joints.iter().map(node).collect();
    let takes = clips.iter().map(|clip| clip.to_take(&nodes)).collect();
    nodes.extend(rig.points.iter().map(node));
    Document { nodes, skin: (0..rig.joints.len()).collect(), meshes, takes }
}
