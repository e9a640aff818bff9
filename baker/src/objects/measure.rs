//! A baked clip's root motion and align bone, as the runtime will play them.

use crate::joint_name::is_align_bone;
use crate::steps::unpack::pose;
use glam::{DQuat, DVec3, Vec3};
use throng_formats::bank::{Clip, Tables};
use throng_formats::source::objects::{ClipSummary, Rigid};
use throng_formats::source::scene::Transform;

/// As a share of the rig's size: 30 cm in 2 m.
const LEAST_STEP: f64 = 0.15;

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
    let align = joints.iter().position(|joint| is_align_bone(t.name(joint.name))).map(|bone| {
        let chain = || std::iter::once(bone as u32).chain(t.ancestors(clip.rig, bone as u32));
        let [first, last] = [0, clip.hold].map(|phase| {
            let Transform { translation, rotation, .. } = Transform::from_matrix(&pose(t, clip, phase)[bone]);
            Rigid { position: translation, rotation }
        });
        // Root motion is taken out of the joints that move. A bone beside them that stands still in the source, as the
        // object does, is still in the pose too, although the actor leaves it behind.
        let is_left_behind = first == last && track.is_some_and(|track| chain().all(|joint| joint != track.joint));
        [first, if is_left_behind { motion.inverse() * first } else { last }]
    });
    ClipSummary { motion, align }
}

/// The setting that a clip lacks, if its whole body goes somewhere while its actor stays.
pub fn missing_setting(t: &Tables, clip: &Clip, up: DVec3) -> Option<&'static str> {
    let (rig, [first, last]) = (&t.rigs[clip.rig as usize], [0, clip.hold].map(|phase| pose(t, clip, phase)));
    let (joints, size) = (rig.joints.of(t.joints), f64::from(rig.size));
    let step = |joint: usize| (last[joint].translation - first[joint].translation) / size;
    let is_body = |joint: &usize| !is_align_bone(t.name(joints[*joint].name));
    let top = (0..joints.len()).filter(is_body).find(|&joint| step(joint).length() > LEAST_STEP)?;
    let below = (top + 1..joints.len()).take_while(|&joint| (top..joint).contains(&joints[joint].parent.into()));
    let mut steps = std::iter::once(top).chain(below).filter(is_body).map(step);
    if steps.clone().all(|step| step.reject_from_normalized(up).length() > LEAST_STEP) {
        return Some("rootTravel");
    }
    steps.all(|step| step.dot(up).abs() > 2.0 * LEAST_STEP).then_some("rootHeight")
}
