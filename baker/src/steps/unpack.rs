//! Reads a clip back from the tables that are being built, as the runtime will play it.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use throng_formats::bank::{BLOCK, CHANNELS, Clip, KeyPlace, Tables};

/// A baked clip's joints in model space.
pub fn pose(t: &Tables, clip: &Clip, phase: u32) -> Vec<DAffine3> {
    let (KeyPlace { frame, alpha }, rows) = (clip.locate(t.timelines, phase), t.rows_of(clip));
    let mut pose: Vec<DAffine3> = Vec::new();
    for joint in t.rigs[clip.rig as usize].joints.of(t.joints) {
        let (block, lane) = (usize::from(joint.slot) / BLOCK, usize::from(joint.slot) % BLOCK);
        let [x, y, z, w, tx, ty, tz, sx, sy, sz] = std::array::from_fn(|channel| {
            let row = rows[block * CHANNELS + channel];
            let range = |which: usize| f64::from(t.ranges[row.ranges as usize + which].0[lane]);
            // A lane that stands still has no keys, and the padding that lets the kernels read past it is not yet there.
            if row.bits == 0 || range(1) == 0.0 {
                return range(0);
            }
            let [from, to] = [frame, frame + 1].map(|frame| {
                let within = i32::from(row.offset) + (lane * usize::from(row.bits / 8)) as i32;
                let at = (clip.keys + frame * clip.frame_bytes).wrapping_add_signed(within) as usize;
                let key = if row.bits == 8 {
                    (t.keys[at] as i8).into()
                } else {
                    i16::from_le_bytes([t.keys[at], t.keys[at + 1]])
                };
                f64::from(key)
            });
            range(0) + (from + (to - from) * f64::from(alpha)) * range(1)
        });
        let rotation = DQuat::from_xyzw(x, y, z, w).normalize();
        let local = DAffine3::from_scale_rotation_translation(DVec3::new(sx, sy, sz), rotation, DVec3::new(tx, ty, tz));
        pose.push(pose.get(usize::from(joint.parent)).map_or(local, |parent| *parent * local));
    }
    pose
}

/// A matrix from its three rows, as the bank has them.
pub fn affine(m: [f64; 12]) -> DAffine3 {
    let [x, y, z, translation] = [0, 1, 2, 3].map(|column| DVec3::new(m[column], m[4 + column], m[8 + column]));
    DAffine3 { matrix3: DMat3::from_cols(x, y, z), translation }
}
