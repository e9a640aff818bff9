//! A baked clip's root motion and align bone, as the runtime will play them.

use crate::steps::motion::{Channels, between};
use glam::{DAffine3, DQuat, DVec3, Vec3};
use throng_formats::bank::{BLOCK, CHANNELS, Clip, NO_PARENT, Tables};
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
            let place = clip.locate(t.timelines, phase);
            let in_model = chain().fold(DAffine3::IDENTITY, |below, joint| {
                let [from, to] = [0, 1].map(|next| key(t, clip, joints[joint].slot.into(), place.frame + next));
                between(&from, &to, place.alpha.into()).matrix() * below
            });
            let Transform { translation, rotation, .. } = Transform::from_matrix(&in_model);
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

fn key(t: &Tables, clip: &Clip, slot: usize, frame: u32) -> Channels {
    let (rows, lane) = (&t.rows_of(clip)[slot / BLOCK * CHANNELS..], slot % BLOCK);
    std::array::from_fn(|channel| {
        let row = rows[channel];
        let range = |which: u32| f64::from(t.ranges[(row.ranges + which) as usize].0[lane]);
        let start = i64::from(clip.keys) + i64::from(frame) * i64::from(clip.frame_bytes) + i64::from(row.offset);
        let byte = |at: usize| t.keys[start as usize + at];
        match row.bits {
            0 => range(0),
            8 => range(0) + f64::from(byte(lane) as i8) * range(1),
            _ => range(0) + f64::from(i16::from_le_bytes([byte(2 * lane), byte(2 * lane + 1)])) * range(1),
        }
    })
}
