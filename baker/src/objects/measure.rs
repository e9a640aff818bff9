//! A baked clip's root motion and align bone, as the runtime will play them.

use crate::steps::unpack::pose;
use glam::{DQuat, DVec3, Vec3};
use throng_formats::bank::{Clip, NO_PARENT, Tables};
use throng_formats::source::objects::{ClipSummary, Rigid};
use throng_formats::source::scene::Transform;

pub fn summary(t: &Tables, clip: &Clip) -> ClipSummary {
    let (joints, track) = (t.rigs[clip.rig as usize].joints.of(t.joints), t.root_track_of(clip));
    let motion = track.and_then(|track| {
        let (key, up) = (track.keys.of(t.root_keys).last()?, if track.up == 1 { DVec3::Y } else { DVec3::Z });
        Some(Rigid {
            position: Vec3::from(key.translation).into(),
            rotation: DQuat::from_axis_angle(up, key.turn.into()),
        })
    });
    let motion = motion.unwrap_or_default();
    // Exporters put a namespace in front, as in `villager:Align`.
    let is_bone = |name: &str| name.rsplit([':', '|']).next().is_some_and(|name| name.eq_ignore_ascii_case("align"));
    let align = joints.iter().position(|joint| is_bone(t.name(joint.name))).map(|bone| {
        let parent = |&joint: &usize| Some(joints[joint].parent).filter(|&parent| parent != NO_PARENT).map(usize::from);
        let chain = || std::iter::successors(Some(bone), parent);
        let [first, last] = [0, clip.hold].map(|phase| {
            let Transform { translation, rotation, .. } = Transform::from_matrix(&pose(t, clip, phase)[bone]);
            Rigid { position: translation, rotation }
        });
        // Root motion is taken out of the joints that move. A bone beside them that stands still in the source, as the
        // object does, is still in the pose too, although the actor leaves it behind.
        let is_left_behind =
            first == last && track.is_some_and(|track| chain().all(|joint| joint != track.joint as usize));
        [first, if is_left_behind { motion.inverse() * first } else { last }]
    });
    ClipSummary { motion, align }
}
