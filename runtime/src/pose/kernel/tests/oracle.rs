//! What the kernels should give, in plain f64 maths, from the format's description.

use crate::pose::kernel::{Op, Sample};
use std::array::from_fn;
use throng_formats::bank::{BLOCK, CHANNELS, KeyPlace, NONE, RowValues, Tables};

pub type Matrix64 = [f64; 12];
type Key = [f64; CHANNELS];

fn key(tables: &Tables, clip: u32, place: KeyPlace, slot: usize) -> Key {
    let (clip, lane) = (&tables.clips[clip as usize], slot % BLOCK);
    from_fn(|channel| {
        let row = tables.rows_of(clip)[slot / BLOCK * CHANNELS + channel];
        let range = |index: usize| f64::from(tables.ranges[row.ranges as usize + index].0[lane]);
        let at = |frame: u32| {
            let start = i64::from(clip.keys + frame * clip.frame_bytes) + i64::from(row.offset);
            let bytes = &tables.keys[start as usize + lane * usize::from(row.bits) / 8..];
            match row.bits {
                0 => range(0),
                8 => range(0) + f64::from(bytes[0] as i8) * range(1),
                _ => range(0) + f64::from(i16::from_le_bytes([bytes[0], bytes[1]])) * range(1),
            }
        };
        at(place.frame) + (at(place.frame + 1) - at(place.frame)) * f64::from(place.alpha)
    })
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    (0..4).map(|axis| a[axis] * b[axis]).sum()
}

fn unit(q: [f64; 4]) -> [f64; 4] {
    q.map(|value| value / dot(&q, &q).sqrt())
}

fn hamilton([ax, ay, az, aw]: [f64; 4], [bx, by, bz, bw]: [f64; 4]) -> [f64; 4] {
    [
        aw * bx + bw * ax + ay * bz - az * by,
        aw * by + bw * ay + az * bx - ax * bz,
        aw * bz + bw * az + ax * by - ay * bx,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
}

fn weighted_sum(terms: &[(Key, f64)]) -> Key {
    terms.iter().fold([0.0; CHANNELS], |sum, (key, weight)| {
        let sign = if dot(&sum, key) < 0.0 { -1.0 } else { 1.0 };
        from_fn(|channel| sum[channel] + key[channel] * weight * if channel < 4 { sign } else { 1.0 })
    })
}

fn added(pose: Key, delta: Key, amount: f64) -> Key {
    let towards = |axis: usize| delta[axis] * delta[3].signum() * amount;
    let turn = unit([towards(0), towards(1), towards(2), towards(3) + 1.0 - amount]);
    let turned = hamilton(from_fn(|axis| pose[axis]), turn);
    from_fn(|channel| if channel < 4 { turned[channel] } else { pose[channel] + delta[channel] * amount })
}

fn less(pose: Key, reference: Key) -> Key {
    let turn = unit(hamilton([-reference[0], -reference[1], -reference[2], reference[3]], from_fn(|axis| pose[axis])));
    from_fn(|channel| if channel < 4 { turn[channel] } else { pose[channel] - reference[channel] })
}

fn local(tables: &Tables, masks: &[RowValues], rig: u32, samples: &[Sample], slot: usize) -> Key {
    let term = |sample: &Sample| {
        let mask = if sample.mask == NONE { 1.0 } else { masks[sample.mask as usize + slot / BLOCK].0[slot % BLOCK] };
        (key(tables, sample.clip, sample.place, slot), f64::from(sample.weight) * f64::from(mask))
    };
    let rest = key(tables, tables.rigs[rig as usize].rest, KeyPlace::default(), slot);
    let (mut pose, mut reference) = (rest, rest);
    for (index, group) in samples.chunk_by(|a, b| a.op != Op::Add && b.op == Op::Blend).enumerate() {
        let terms: Vec<_> = group.iter().map(term).collect();
        let total: f64 = terms.iter().map(|(_, weight)| weight).sum();
        let mean = weighted_sum(&terms).map(|sum| sum / total);
        pose = match group[0].op {
            Op::Add => added(pose, terms[0].0, total),
            Op::Reference => {
                reference = if total < 1e-6 { rest } else { mean };
                pose
            }
            _ if total < 1e-6 => pose,
            Op::AddSum => added(pose, less(mean, from_fn(|channel| f64::from(channel == 3))), total.min(1.0)),
            Op::Difference => added(pose, less(mean, reference), total.min(1.0)),
            Op::DifferenceFromRest => added(pose, less(mean, rest), total.min(1.0)),
            Op::Blend if index == 0 => mean,
            _ => weighted_sum(&[(pose, 1.0 - total.min(1.0)), (mean, total.min(1.0))]),
        };
    }
    pose
}

/// Each column is a scaled axis, turned by `q·v·q⁻¹`.
fn matrix(key: Key) -> Matrix64 {
    let q = unit(from_fn(|axis| key[axis]));
    from_fn(|entry| {
        let (row, column) = (entry / 4, entry % 4);
        if column == 3 {
            return key[4 + row];
        }
        let axis = from_fn(|axis| if axis == column { key[7 + column] } else { 0.0 });
        hamilton(hamilton(q, axis), [-q[0], -q[1], -q[2], q[3]])[row]
    })
}

pub fn product(a: &Matrix64, b: &Matrix64) -> Matrix64 {
    from_fn(|entry| {
        let (row, column) = (entry / 4 * 4, entry % 4);
        (0..3).map(|k| a[row + k] * b[k * 4 + column]).sum::<f64>() + if column == 3 { a[entry] } else { 0.0 }
    })
}

/// Every joint of the rig in model space.
pub fn pose(tables: &Tables, masks: &[RowValues], rig: u32, samples: &[Sample]) -> Vec<Matrix64> {
    let mut matrices = Vec::new();
    for joint in tables.rigs[rig as usize].joints.of(tables.joints) {
        let local = matrix(local(tables, masks, rig, samples, joint.slot.into()));
        matrices.push(matrices.get(usize::from(joint.parent)).map_or(local, |parent| product(parent, &local)));
    }
    matrices
}
