//! One clip as the shaders read it: every joint of its rig in model space, at evenly spaced steps.
//!
//! The shaders go in a straight line from one step to the next, so a strip has as many steps as keep that within a bound.

use super::Texel;
use crate::core::state::memory;
use crate::draw::grid::{add_pose_at, phase_of_step};
use crate::pose::kernel::{Batches, Output};
use crate::{Backend, Bank, Precision, Transform};
use throng_formats::bank::{Clip, KeyPlace, NONE, SHELL};
use wide::f32x4;

/// The rate that the search for enough steps starts from, and the one at which it ends, in steps a second. A clip that
/// misses its bound even then has a jump, which is then spread over 4 ms.
const RATES: [f64; 2] = [4.0, 240.0];
/// The rate at which most clips are keyed. Steps that lie on the keys need not cut their corners.
const KEYED_RATE: f64 = 30.0;
/// How many places in each step are measured.
const CHECKS: u32 = 3;
/// How many poses the kernels are given at once.
const POSED_AT_ONCE: usize = 64;
/// The shaders count steps in 16 bits.
const MOST_STEPS: u32 = u16::MAX as u32;

/// What is known of a strip besides its poses.
#[derive(Clone, Debug, Default)]
pub(super) struct Strip {
    pub steps: u32,
    /// What an integer of a matrix's first three columns is multiplied by, and one of the last.
    pub scales: [f32; 2],
    /// For each joint, the most by which it scales what sits on it.
    pub joint_scales: Vec<f32>,
    /// Whether it has had to do with fewer steps than its bound calls for.
    pub is_coarse: bool,
}

impl Strip {
    /// The texels from one pose to the next.
    pub fn stride(&self) -> usize {
        3 * self.joint_scales.len()
    }

    pub fn texels(&self) -> usize {
        (self.steps as usize + 1) * self.stride()
    }
}

/// Working memory for making strips.
#[derive(Default)]
pub(super) struct StripMaker {
    batches: Batches,
    phases: Vec<u32>,
    joints: Vec<Transform>,
    /// The poses of the strip that was made last: for each joint, three rows of four integers.
    pub poses: Vec<Texel>,
}

memory!(StripMaker: batches, phases, joints, poses);

impl StripMaker {
    /// Finds a strip with few steps whose error is within `bound`, which is a share of the rig's size. It has at most
    /// `room` texels, unless one step takes more.
    pub fn make(&mut self, bank: &Bank, clip: u32, bound: f32, room: usize) -> Strip {
        let record = &bank.tables().clips[clip as usize];
        let rig = &bank.tables().rigs[record.rig as usize];
        // The keys have used part of the bound, and nothing can be gained by following them much more closely than that.
        let allowed = (bound * rig.size - record.error).max(record.error / 2.0).max(1e-4 * rig.size);
        let at_rate = |rate: f64| (f64::from(record.duration_us) / 1e6 * rate).round().max(1.0) as u32;
        let [first, enough] = RATES.map(|rate| if record.frame_bytes == 0 { 1 } else { at_rate(rate) });
        let fitting = (room / (3 * rig.joints.len as usize)).saturating_sub(1).clamp(1, MOST_STEPS as usize) as u32;
        let keyed = if record.timeline == NONE { record.frames - 1 } else { at_rate(KEYED_RATE) };
        let mut steps = first.min(fitting);
        loop {
            let strip = self.pose(bank, clip, steps);
            let error = self.measure(bank, clip, &strip);
            if error <= allowed || steps == enough.min(fitting) {
                return Strip { is_coarse: error > allowed && steps < enough, ..strip };
            }
            // The error of a straight line falls with the square of its length.
            let guess = (steps as f32 * (error / allowed).sqrt().max(1.1)).ceil() as u32;
            steps = guess.min((steps + 1).next_multiple_of(keyed)).min(enough).min(fitting);
        }
    }

    /// Leaves the joints of a clip at some phases in `joints`, after those that are there.
    fn add_joints(batches: &mut Batches, bank: &Bank, clip: u32, phases: &[u32], joints: &mut Vec<Transform>) {
        let t = bank.tables();
        let count = t.rigs[t.clips[clip as usize].rig as usize].joints.len;
        for phases in phases.chunks(POSED_AT_ONCE) {
            batches.clear();
            for &phase in phases {
                let pose = add_pose_at(t, clip, phase, batches);
                (0..count).for_each(|joint| _ = batches.add_joint(pose, joint));
            }
            let no_palettes = Output::new::<f32>(&mut [], Precision::Single, false);
            batches.run(Backend::best(), bank.data(), &[], &[], None, no_palettes);
            joints.extend((0..count * phases.len() as u32).map(|ticket| Transform(*batches.joint(ticket))));
        }
    }

    /// Fills `poses`.
    fn pose(&mut self, bank: &Bank, clip: u32, steps: u32) -> Strip {
        let Self { batches, phases, joints, poses } = self;
        phases.clear();
        phases.extend((0..=steps).map(|step| phase_of_step(step, steps)));
        joints.clear();
        Self::add_joints(batches, bank, clip, phases, joints);
        let mut joint_scales = vec![0.0f32; joints.len() / phases.len()];
        let mut largest = f32x4::ZERO;
        for (joint, place) in joints.iter().zip((0..joint_scales.len()).cycle()) {
            largest = joint.rows().iter().fold(largest, |largest, row| largest.max(row.abs()));
            joint_scales[place] = joint_scales[place].max(joint.largest_scale());
        }
        let [x, y, z, translation] = largest.to_array();
        let scales = [x.max(y).max(z), translation].map(|most| (most / f32::from(i16::MAX)).max(f32::MIN_POSITIVE));
        let divisors = column_scales(scales);
        let integers = |row: f32x4| (row / divisors).round_int().to_array().map(|number| number as i16);
        poses.clear();
        poses.extend(joints.iter().flat_map(Transform::rows).map(|row| bytemuck::cast::<_, Texel>(integers(row))));
        Strip { steps, scales, joint_scales, is_coarse: false }
    }

    /// The farthest that a point near a joint is from where the keys have it: between the steps, and on the keys themselves.
    fn measure(&mut self, bank: &Bank, clip: u32, strip: &Strip) -> f32 {
        let (Self { batches, phases, joints, poses }, t) = (self, bank.tables());
        let Clip { frames, timeline, rig, .. } = t.clips[clip as usize];
        let key_phase = |frame: u32| match timeline {
            NONE => phase_of_step(frame, frames - 1),
            start => t.timelines[(start + frame) as usize],
        };
        let checks = strip.steps * (CHECKS + 1);
        phases.clear();
        phases.extend((0..checks).filter(|check| check % (CHECKS + 1) != 0).map(|check| phase_of_step(check, checks)));
        phases.extend((0..frames).map(key_phase));
        let (shell, scales) = (SHELL as f32 * t.rigs[rig as usize].size, column_scales(strip.scales));
        let numbers = |texel: Texel| f32x4::from(bytemuck::cast::<_, [i16; 4]>(texel).map(f32::from));
        let mut worst = f32x4::ZERO;
        for phases in phases.chunks(POSED_AT_ONCE) {
            joints.clear();
            Self::add_joints(batches, bank, clip, phases, joints);
            for (&phase, exact) in phases.iter().zip(joints.chunks(strip.joint_scales.len())) {
                let KeyPlace { frame, alpha } = KeyPlace::among_even(strip.steps + 1, phase);
                let (early, late) = poses[frame as usize * strip.stride()..].split_at(strip.stride());
                for (joint, (exact, scale)) in exact.iter().zip(&strip.joint_scales).enumerate() {
                    // Lanes 0 to 2 are for the points on the joint's three axes, on one side of it and on the other.
                    let lever = f32x4::from([1.0, 1.0, 1.0, 0.0]) * (shell / scale.max(1e-12));
                    let [mut ahead, mut behind] = [f32x4::ZERO; 2];
                    for (at, exact) in (3 * joint..).zip(exact.rows()) {
                        let (early, late) = (numbers(early[at]), numbers(late[at]));
                        let off = (early + (late - early) * alpha) * scales - exact;
                        let (turned, moved) = (off * lever, f32x4::splat(off.to_array()[3]));
                        ahead += (moved + turned) * (moved + turned);
                        behind += (moved - turned) * (moved - turned);
                    }
                    worst = worst.max(ahead).max(behind);
                }
            }
        }
        worst.to_array().into_iter().fold(0.0, f32::max).sqrt()
    }
}

fn column_scales([linear, translation]: [f32; 2]) -> f32x4 {
    f32x4::from([linear, linear, linear, translation])
}
