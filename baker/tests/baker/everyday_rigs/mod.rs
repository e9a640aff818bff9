//! What the baker decides by itself about everyday characters: what travels, which files share a rig, which joint is
//! which bone, where a loop starts and how a prop sits.

mod garments;
mod humanoids;
mod loops;
mod props;
mod sharing;
mod strays;
mod travel;

use crate::decoder::Decoder;
use crate::everyday_files::sample_path;
use crate::figure::{Figure, Joint};
use crate::gltf_file::Gltf;
use glam::{DQuat, DVec3, Vec3};
use serde_json::json;
use throng_baker::Baker;

/// A bake of a folder of `tests/data/art`.
fn case(name: &str) -> Baker {
    Baker::new().input(sample_path(name))
}

/// Where a clip takes its actor, and by how many degrees it turns it.
pub fn root_motion(bank: &Decoder, clip: &str) -> Option<(DVec3, f64)> {
    let track = bank.tables().root_tracks[bank.clip(clip).root_track.checked_sub(1)? as usize];
    let end = track.keys.of(bank.tables().root_keys).last()?;
    Some((Vec3::from(end.translation).as_dvec3(), f64::from(end.turn).to_degrees()))
}

fn rig_names(bank: &Decoder) -> Vec<&str> {
    bank.tables().rigs.iter().map(|rig| bank.tables().name(rig.name)).collect()
}

/// The distance between two joints at a time in a clip.
fn bone_length(bank: &Decoder, clip: &str, seconds: f64, [from, to]: [&str; 2]) -> f64 {
    bank.joint(clip, seconds, from).translation.distance(bank.joint(clip, seconds, to).translation)
}

impl Figure {
    fn node(&self, name: &str) -> usize {
        self.joints.iter().position(|joint| joint.name == name).unwrap()
    }

    fn with_joint(mut self, name: &str, parent: Option<&str>, place: [f64; 3]) -> Self {
        let parent = parent.map(|parent| self.node(parent));
        self.joints.push(Joint { name: name.into(), parent, place: place.into(), axes: DQuat::IDENTITY });
        self
    }

    /// Its file, with a mesh called `Cloth` on these joints alone.
    fn file_with_skin_on(&self, joints: &[&str], takes: &[(&str, u64)]) -> Gltf {
        let (mut file, nodes) = (self.file(takes), joints.iter().flat_map(|name| [self.node(name); 3]));
        file.json["nodes"][self.joints.len() + 1] = json!({});
        let places = Vec::from_iter(nodes.clone().map(|node| self.joints[node].place.to_array()));
        file.mesh(json!({"name": "Cloth", "skin": 0}), &places, &Vec::from_iter(nodes.map(|node| node as u8)));
        file
    }

    /// Its arms and legs hang from nothing, as in Rigify's export of the joints that deform.
    fn with_loose_limbs(self) -> Self {
        let is_limb = |joint: &Joint| joint.name.starts_with("arm") || joint.name.starts_with("thigh");
        self.each(|joint| joint.parent = joint.parent.filter(|_| !is_limb(joint)))
    }

    /// The same joints, as those of a beast whose arms are its front legs.
    fn on_all_fours(self) -> Self {
        self.each(|joint| {
            let DVec3 { x, y, z } = joint.place;
            if x.abs() > 0.15 {
                joint.place = DVec3::new(0.1 * x.signum(), 0.95 - 1.5 * (x.abs() - 0.2), 0.6);
            } else if y > 1.0 {
                joint.place = DVec3::new(x, 1.0 + z, 1.3 * (y - 1.0));
            }
        })
    }

    /// Its legs are so many times as long.
    fn with_legs(self, factor: f64) -> Self {
        self.each(|joint| joint.place.y += (factor - 1.0) * joint.place.y.min(1.0))
    }
}
