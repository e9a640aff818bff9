//! The key poses of sitting down on a bench. They are in the seat's frame, so the sitter ends at the origin, facing +Z.

use super::bearing::AXE;
use super::body::{SMOCK, body};
use super::headgear::{LOOKS, head, straw_hat};
use super::*;
use crate::army::clip::{Clip, document};
use crate::army::motion::Keys;
use crate::gltf_writer::{self as gltf, Channel, Document, Interpolation, Node};

/// A way to the seat. Played backwards, it is the way from it.
struct Approach {
    side: &'static str,
    frames: usize,
    /// How far in front of the seat it starts.
    ahead: f64,
    keys: Keys,
}

#[rustfmt::skip]
const FRONT: Approach = Approach { side: "front", frames: 54, ahead: 0.65, keys: &[
    (0.12, &[(HIPS, [-0.02, 0.93, 0.61]), (FOOT_L, [0.15, 0.07, 0.56]), (HEAD, [10.0, 35.0, 0.0])]),
    (0.24, &[(HIPS, [0.0, 0.92, 0.52]), (FOOT_L, [0.15, 0.0, 0.42])]),
    (0.33, &[(HIPS, [0.02, 0.92, 0.45]), (FOOT_R, [-0.15, 0.06, 0.5])]),
    (0.42, &[(HIPS, [0.0, 0.9, 0.38]), (FOOT_R, [-0.15, 0.0, 0.42]), (CHEST, [10.0, 0.0, 0.0])]),
    (0.72, &[(HIPS, [0.0, 0.66, 0.1]), (WAIST, [22.0, 0.0, 0.0]), (CHEST, [38.0, 0.0, 0.0]), (HEAD, [8.0, 0.0, 0.0]),
             (HAND_L, [0.22, -0.48, 0.05]), (HAND_R, [-0.22, -0.48, 0.05])]),
    (1.0, SEATED),
]};

#[rustfmt::skip]
const BACK: Approach = Approach { side: "back", frames: 78, ahead: -0.55, keys: &[
    (0.05, &[(FOOT_R, [-0.15, 0.06, -0.48])]),
    (0.1, &[(HIPS, [-0.04, 0.93, -0.45]), (FOOT_R, [-0.15, 0.0, -0.36]), (HEAD, [25.0, 0.0, 0.0])]),
    (0.2, &[(HIPS, [-0.08, 0.93, -0.38]), (FOOT_L, [0.15, 0.5, -0.36]), (CHEST, [10.0, 0.0, 0.0]),
            (HAND_L, [0.42, -0.45, 0.05]), (HAND_R, [-0.42, -0.45, 0.05])]),
    (0.29, &[(HIPS, [-0.05, 0.92, -0.22]), (FOOT_L, [0.15, 0.5, 0.24])]),
    (0.39, &[(HIPS, [0.0, 0.84, 0.04]), (FOOT_L, [0.15, 0.0, 0.42]), (TOE_R, [30.0, -14.0, 0.0])]),
    (0.5, &[(HIPS, [0.08, 0.93, 0.3]), (FOOT_R, [-0.15, 0.52, -0.32]), (CHEST, [24.0, 0.0, 0.0])]),
    (0.6, &[(HIPS, [0.08, 0.93, 0.38]), (FOOT_R, [-0.15, 0.5, 0.26]), (TOE_R, [0.0, -14.0, 0.0])]),
    (0.69, &[(HIPS, [0.0, 0.9, 0.36]), (FOOT_R, [-0.15, 0.0, 0.42]), (CHEST, [14.0, 0.0, 0.0])]),
    (0.85, &[(HIPS, [0.0, 0.66, 0.1]), (WAIST, [22.0, 0.0, 0.0]), (CHEST, [36.0, 0.0, 0.0]), (HEAD, [8.0, 0.0, 0.0]),
             (HAND_L, [0.22, -0.48, 0.05]), (HAND_R, [-0.22, -0.48, 0.05])]),
    (1.0, SEATED),
]};

#[rustfmt::skip]
const SEATED: crate::army::motion::Changes = &[
    (HIPS, [0.0, 0.55, 0.0]), (WAIST, [0.0; 3]), (CHEST, [8.0, 0.0, 0.0]), (HEAD, [0.0; 3]),
    (HAND_L, [0.17, -0.4, 0.28]), (HAND_R, [-0.17, -0.4, 0.28]),
];

impl Approach {
    /// Sitting down and standing up, each from its own origin, with how far ahead of that the seat lies.
    fn clips(&self) -> [(Clip, f64); 2] {
        let mut standing = AXE.standing();
        [HIPS, FOOT_L, FOOT_R].into_iter().for_each(|control| standing[control].z += self.ahead);
        let posed = |phase| pose(standing.through(self.keys, phase));
        let start = Place { position: DVec3::Z * self.ahead, ..Place::default() };
        [
            (
                Clip::once(&format!("sit_{}", self.side), self.frames, |phase| posed(phase).relative_to(start)),
                -self.ahead,
            ),
            (Clip::once(&format!("stand_{}", self.side), self.frames, |phase| posed(1.0 - phase)), 0.0),
        ]
    }
}

/// A villager with `Idle`, `Walk` and `Run`, and `sit_` and `stand_` for `front` and `back`. Its `Align` bone stands
/// where the seat is.
pub fn villager() -> Document {
    let worn = [(head(LOOKS[0].1), "Head"), (straw_hat(), "Hat")]
        .map(|(mesh, name)| mesh.pinned(name, SKULL, RIG.rest(SKULL).as_vec3()));
    let meshes = [gltf::Mesh { name: "Body".into(), ..body(SMOCK) }].into_iter().chain(worn).collect();
    let (mut clips, seats): (Vec<Clip>, Vec<f64>) = [FRONT, BACK].iter().flat_map(Approach::clips).unzip();
    clips.extend(AXE.clips());
    let mut file = document(&RIG, meshes, &clips);
    let node = file.nodes.len();
    file.nodes.push(Node::new("Align", None, glam::Vec3::ZERO));
    file.skin.push(node);
    for (take, seat) in file.takes.iter_mut().zip(seats) {
        let keys = gltf::Keys::Translation(vec![glam::Vec3::Z * seat as f32]);
        take.channels.push(Channel { node, interpolation: Interpolation::Step, times: vec![0.0], keys });
    }
    file
}
