//! Lends one pose of a batch to the game's own code, between the corrections and the walk.

use super::geometry::normalise;
use super::lanes::Vector;
use super::locals::Locals;
use throng_formats::bank::{CHANNELS, Joint};

/// Takes a pose's ticket, its rig, and the rotation, translation and scale of each of its joints.
pub(crate) type Hook<'a> = &'a dyn Fn(u32, u32, &mut [[f32; CHANNELS]]);

/// Calls `edit` on the pose in one lane. All parts of all joints must be posed. A joint that it leaves with a number that
/// is not finite, or with no rotation, stays as it was.
pub(super) fn lend<V: Vector>(
    locals: &mut Locals<V>,
    joints: &[Joint],
    lane: usize,
    pose: &mut Vec<[f32; CHANNELS]>,
    edit: impl FnOnce(&mut [[f32; CHANNELS]]),
) {
    pose.clear();
    for joint in joints {
        let floats: &[f32] = bytemuck::cast_slice(locals.slot_mut(joint.slot.into()));
        let mut parts: [f32; CHANNELS] = std::array::from_fn(|channel| floats[channel * V::N + lane]);
        let rotation = normalise([parts[0], parts[1], parts[2], parts[3]]);
        parts[..4].copy_from_slice(&rotation);
        pose.push(parts);
    }
    edit(pose);
    for (joint, parts) in joints.iter().zip(pose.iter()) {
        let size = |parts: &[f32]| parts.iter().map(|part| part * part).sum::<f32>();
        if size(parts) < 1e30 && size(&parts[..4]) > 1e-12 {
            let floats: &mut [f32] = bytemuck::cast_slice_mut(locals.slot_mut(joint.slot.into()));
            parts.iter().enumerate().for_each(|(channel, &part)| floats[channel * V::N + lane] = part);
        }
    }
}
