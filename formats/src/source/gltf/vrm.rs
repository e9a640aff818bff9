//! VRM 0.x, whose characters face −Z. Those of VRM 1.0 face +Z, as in any glTF file.

use crate::source::scene::Scene;
use glam::DQuat;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Vrm {
    humanoid: Humanoid,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Humanoid {
    human_bones: Vec<Bone>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Bone {
    bone: String,
    /// Negative if the character lacks the bone.
    node: Option<i64>,
}

impl Vrm {
    /// Turns the character round if its left leg is at −X, which means that it faces −Z.
    pub fn face_forward(&self, scene: &mut Scene) {
        let rest = scene.pose(None);
        let x = |name: &str| {
            let node = self.humanoid.human_bones.iter().find(|bone| bone.bone == name)?.node?;
            Some(rest.get(usize::try_from(node).ok()?)?.translation.x)
        };
        if x("leftUpperLeg").zip(x("rightUpperLeg")).is_some_and(|(left, right)| left < right) {
            scene.add_turned_root("#forward", DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0));
        }
    }
}
