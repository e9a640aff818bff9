//! A made-up human, which can be exported in many ways and still be the same body doing the same thing.

use crate::decoder::{Decoder, assert_near};
use crate::gltf_file::{Gltf, Random};
use glam::{DAffine3, DMat4, DQuat, DVec3};
use serde_json::json;
use throng_baker::Baker;

/// The name, parent and place in a T-pose of each joint of the middle and the left. `%` is the side.
const JOINTS: [(&str, &str, [f64; 3]); 11] = [
    ("hips", "", [0.0, 1.0, 0.0]),
    ("spine", "hips", [0.0, 1.2, -0.02]),
    ("chest", "spine", [0.0, 1.4, 0.0]),
    ("head", "chest", [0.0, 1.7, 0.03]),
    ("arm_%", "chest", [0.2, 1.5, 0.0]),
    ("forearm_%", "arm_%", [0.5, 1.5, 0.0]),
    ("hand_%", "forearm_%", [0.8, 1.5, 0.0]),
    ("thigh_%", "hips", [0.1, 0.95, 0.0]),
    ("shin_%", "thigh_%", [0.1, 0.5, 0.02]),
    ("foot_%", "shin_%", [0.1, 0.1, 0.0]),
    ("toe_%", "foot_%", [0.1, 0.0, 0.15]),
];
/// Times on and between the keys of a take.
pub const TIMES: [f64; 6] = [0.0, 0.13, 0.25, 0.5, 0.62, 1.0];

#[derive(Clone)]
pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    /// At rest, in model space.
    pub place: DVec3,
    pub axes: DQuat,
}

#[derive(Clone)]
pub struct Figure {
    pub joints: Vec<Joint>,
    /// The turn and scale of a node above the hips, which the joints' own transforms make up for.
    pub armature: (DQuat, f64),
    /// How many times over the mesh has a triangle on each joint. With 0 there is no mesh or skin.
    pub meshes: usize,
    pub interpolation: &'static str,
}

impl Figure {
    pub fn new() -> Self {
        let mut joints: Vec<Joint> = Vec::new();
        for (side, sign) in [("l", 1.0), ("r", -1.0)] {
            for (name, parent, [x, y, z]) in JOINTS.into_iter().filter(|(name, ..)| sign > 0.0 || name.contains('%')) {
                let parent = joints.iter().position(|joint| joint.name == parent.replace('%', side));
                let place = DVec3::new(sign * x, y, z);
                joints.push(Joint { name: name.replace('%', side), parent, place, axes: DQuat::IDENTITY });
            }
        }
        Self { joints, armature: (DQuat::IDENTITY, 1.0), meshes: 1, interpolation: "LINEAR" }
    }

    pub fn bare() -> Self {
        Self { meshes: 0, ..Self::new() }
    }

    pub fn each(mut self, change: impl FnMut(&mut Joint)) -> Self {
        self.joints.iter_mut().for_each(change);
        self
    }

    /// Gives each joint axes of its own, with no likeness between left and right.
    pub fn with_odd_axes(self, seed: u64) -> Self {
        let mut random = Random(seed);
        self.each(|joint| joint.axes = DQuat::from_scaled_axis(random.vector() * 2.0))
    }

    /// Takes of one second, each made from its seed. In all of them the hips go 1.5 of their own heights along +Z.
    pub fn file(&self, takes: &[(&str, u64)]) -> Gltf {
        let ((turn, scale), count) = (self.armature, self.joints.len());
        let mut file = Gltf::new(json!([]));
        let above = |joint: &Joint| {
            joint.parent.map_or((DVec3::ZERO, turn), |at| (self.joints[at].place, self.joints[at].axes))
        };
        let offset =
            |joint: &Joint, place: DVec3| (above(joint).1.inverse() * (place - above(joint).0) / scale).to_array();
        let rotation = |joint: &Joint, bend: DQuat| (above(joint).1.inverse() * bend * joint.axes).to_array();
        for (at, joint) in self.joints.iter().enumerate() {
            let children: Vec<usize> = (0..count).filter(|&child| self.joints[child].parent == Some(at)).collect();
            let (t, r) = (offset(joint, joint.place), rotation(joint, DQuat::IDENTITY));
            file.push("nodes", json!({"name": joint.name, "children": children, "translation": t, "rotation": r}));
        }
        let scales = [scale; 3];
        file.push("nodes", json!({"name": "Armature", "children": [0], "rotation": turn.to_array(), "scale": scales}));
        if self.meshes > 0 {
            let bound = |at: &Joint| DAffine3::from_scale_rotation_translation(scales.into(), at.axes, at.place);
            let inverses = self.joints.iter().map(|joint| DMat4::from(bound(joint).inverse()).to_cols_array());
            let inverses = file.floats(&Vec::from_iter(inverses));
            file.push("skins", json!({"joints": Vec::from_iter(0..count), "inverseBindMatrices": inverses}));
            let corners = || (0..3 * count * self.meshes).map(|at| (at / 3 % count, at % 3));
            let corner =
                |(joint, axis): (usize, usize)| self.joints[joint].place + [DVec3::Y, -DVec3::Y, DVec3::Z][axis] * 0.03;
            let positions = Vec::from_iter(corners().map(|at| corner(at).to_array()));
            file.mesh(json!({"name": "Body", "skin": 0}), &positions, &Vec::from_iter(corners().map(|at| at.0 as u8)));
        }
        let times = [0.0, 0.25, 0.5, 1.0];
        for &(name, seed) in takes {
            let (mut random, hips) = (Random(seed), &self.joints[0]);
            let path = times.map(|time| offset(hips, hips.place + DVec3::new(0.2, 0.0, 1.5) * time * hips.place.y));
            file.take(name).linear(0, "translation", &times, &path);
            for (at, joint) in self.joints.iter().enumerate().filter(|(_, joint)| !joint.name.starts_with("toe")) {
                let keys = times.map(|_| rotation(joint, DQuat::from_scaled_axis(random.vector() * 0.4)));
                match self.interpolation {
                    "CUBICSPLINE" => {
                        let keys = keys.map(|key| [[0.0; 4], key, [0.0; 4]]);
                        file.curve(at, "rotation", "CUBICSPLINE", &times, keys.as_flattened())
                    }
                    mode => file.curve(at, "rotation", mode, &times, &keys),
                };
            }
        }
        file
    }
}

/// A bake of these files in which all movement stays in the pose.
pub fn folder(files: &[(&str, &Gltf)]) -> Baker {
    Baker::new().input_files("", files.iter().map(|(name, file)| (name, file.glb()))).root_motion(false)
}

/// The name of a clip's rig.
pub fn rig_of<'a>(bank: &'a Decoder, clip: &str) -> &'a str {
    bank.tables().name(bank.rig(bank.clip(clip)).name)
}

/// Checks each joint of a clip against `expected`, which is given the first take of `file` and a joint's name.
#[track_caller]
pub fn assert_joints(
    bank: &Decoder,
    clip: &str,
    file: &Gltf,
    expected: impl Fn(&dyn Fn(&str) -> DVec3, &str) -> DVec3,
) {
    let (scene, bound) = (file.scene(), f64::from(bank.clip(clip).error_bound));
    for time in TIMES {
        let pose = scene.pose(Some((&scene.takes[0], time)));
        let source = |name: &str| pose[scene.nodes.iter().position(|node| node.name == name).unwrap()].translation;
        for name in bank.joint_names(bank.rig(bank.clip(clip))) {
            assert_near(bank.joint(clip, time, name).translation, expected(&source, name), bound);
        }
    }
}

/// Checks that two clips put the vertices of two meshes in the same places, which joints' axes decide too.
#[track_caller]
pub fn assert_same_skin([one, other]: [(&Decoder, &str, &str); 2]) {
    for time in TIMES {
        let [found, expected] =
            [one, other].map(|(bank, clip, mesh)| bank.vertices(bank.mesh(mesh), &bank.pose(bank.clip(clip), time)));
        found.into_iter().zip(expected).for_each(|(found, expected)| assert_near(found, expected, 2.5e-3));
    }
}
