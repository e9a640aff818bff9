//! Where a mesh's vertices lie in model space: standing still, and in test poses that bend every joint.
//!
//! The test poses do not come from the clips, so a skinned mesh has the same levels whichever clips are baked with it or join it
//! later.

use crate::steps::unpack::{affine, pose};
use glam::{DAffine3, DVec3, Vec3};
use serde::Serialize;
use throng_formats::bank::{Clip, Mesh, PHASE_ONE, Tables, Vertex};

/// Each test pose turns every joint by this angle about one of the model's axes.
const BEND: f64 = std::f64::consts::FRAC_PI_4;

/// A palette for each pose, the still one first. A rigid mesh has one pose, of one matrix.
#[derive(Serialize)]
pub struct Poses(Vec<Vec<DAffine3>>);

impl Poses {
    pub fn of(t: &Tables, mesh: &Mesh) -> Self {
        let Some(skin) = t.skins.get(mesh.skin as usize) else { return Self(vec![vec![mount(t, mesh)]]) };
        let still = pose(t, &t.clips[mesh.still as usize], 0);
        let joints = t.rigs[skin.rig as usize].joints.of(t.joints);
        let bent = |axis: DVec3| {
            // For each joint, what moves it from where it stands, and its depth.
            let mut moves: Vec<(DAffine3, u32)> = Vec::new();
            for (joint, at) in joints.iter().zip(&still) {
                let (above, depth) = moves.get(usize::from(joint.parent)).copied().unwrap_or_default();
                // Joints along a limb turn opposite ways, so that it does not curl up into itself.
                let turn = DAffine3::from_axis_angle(axis, if depth % 2 == 0 { BEND } else { -BEND });
                let [there, back] = [at.translation, -at.translation].map(DAffine3::from_translation);
                moves.push((above * there * turn * back, depth + 1));
            }
            Vec::from_iter(moves.iter().zip(&still).map(|((change, _), at)| *change * *at))
        };
        let palette = |pose: Vec<DAffine3>| {
            let entries = skin.joints.of(t.skin_joints).iter();
            entries.map(|entry| pose[entry.joint as usize] * affine(entry.inverse_bind.map(f64::from))).collect()
        };
        Self([still.clone()].into_iter().chain(DVec3::AXES.map(bent)).map(palette).collect())
    }

    /// The vertices' positions in each pose.
    pub fn apply(&self, vertices: &[Vertex]) -> Vec<Vec<Vec3>> {
        let place = |palette: &[DAffine3], vertex: &Vertex| {
            let moved =
                |entry: u16| palette[usize::from(entry)].transform_point3(Vec3::from(vertex.position).as_dvec3());
            if palette.len() == 1 {
                return moved(0).as_vec3();
            }
            let pulls = vertex.joints.into_iter().zip(vertex.weights).filter(|(_, weight)| *weight > 0.0);
            pulls.map(|(entry, weight)| moved(entry) * f64::from(weight)).sum::<DVec3>().as_vec3()
        };
        self.0.iter().map(|palette| vertices.iter().map(|vertex| place(palette, vertex)).collect()).collect()
    }
}

/// Where a rigid mesh sits in the rig that draws it, if one does. That can change its size. A mesh may be hidden by a tiny
/// scale until a clip grows it, so this is the largest that it is at the start, the middle or the end of any clip.
fn mount(t: &Tables, mesh: &Mesh) -> DAffine3 {
    let Some(point) = t.points.get(mesh.mount as usize) else { return DAffine3::IDENTITY };
    let draws_it = |own: &u32| t.meshes[*own as usize].name == mesh.name;
    let rig = t.rigs.iter().position(|rig| rig.meshes.of(t.indices).iter().any(draws_it));
    let clips = t.clips.iter().filter(|clip| Some(clip.rig as usize) == rig && clip.flags & Clip::ADDITIVE == 0);
    let poses = clips.flat_map(|clip| [0, PHASE_ONE / 2, PHASE_ONE].map(|phase| pose(t, clip, phase)));
    let scales = poses.filter_map(|pose| Some(pose.get(point.joint as usize)?.matrix3.x_axis.length()));
    // Only the size matters, and rounding it keeps an edit of a clip from changing the levels.
    let scale = scales.reduce(f64::max).map_or(1.0, |scale| libm::exp2((libm::log2(scale) * 64.0).round() / 64.0));
    DAffine3::from_scale(DVec3::splat(scale)) * affine(point.offset.map(f64::from))
}
