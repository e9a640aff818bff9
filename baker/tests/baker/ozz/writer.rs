//! Writes small archives, in either byte order.

use glam::{DQuat, DVec3};
use throng_formats::source::scene::Transform;

pub struct Writer {
    pub bytes: Vec<u8>,
    big_endian: bool,
}

/// A joint's keys, with their phases. There are at least two, and 16-bit floats can hold their numbers.
pub type Keys = Vec<(f64, Transform)>;

impl Writer {
    pub fn new(big_endian: bool) -> Self {
        Self { bytes: vec![u8::from(!big_endian)], big_endian }
    }

    fn integers(&mut self, size: usize, numbers: impl IntoIterator<Item = usize>) {
        for number in numbers {
            let mut bytes = number.to_le_bytes()[..size].to_vec();
            if self.big_endian {
                bytes.reverse();
            }
            self.bytes.extend(bytes);
        }
    }

    fn floats(&mut self, numbers: impl IntoIterator<Item = f64>) {
        self.integers(4, numbers.into_iter().map(|number| (number as f32).to_bits() as usize));
    }

    pub fn object(mut self, tag: &str, version: usize) -> Self {
        self.bytes.extend(tag.bytes().chain([0]));
        self.integers(4, [version]);
        self
    }

    /// Each joint is a name, a parent and a rest transform.
    pub fn skeleton(self, joints: &[(&str, i16, Transform)]) -> Vec<u8> {
        let mut out = self.object("ozz-skeleton", 2);
        let names: Vec<u8> = joints.iter().flat_map(|joint| joint.0.bytes().chain([0])).collect();
        out.integers(4, [joints.len(), names.len()]);
        out.bytes.extend(names);
        out.integers(2, joints.iter().map(|joint| joint.1 as usize));
        for group in joints.chunks(4) {
            let numbers = [0, 1, 2, 3].map(|lane| {
                let rest = group.get(lane).map_or(Transform::IDENTITY, |joint| joint.2);
                [&rest.translation.to_array()[..], &rest.rotation.to_array(), &rest.scale.to_array()].concat()
            });
            out.floats((0..40).map(|at| numbers[at % 4][at / 4]));
        }
        out.bytes
    }

    pub fn animation(self, seconds: f64, joints: &[Keys]) -> Vec<u8> {
        let mut padded = joints.to_vec();
        padded.resize(joints.len().next_multiple_of(4), vec![(0.0, Transform::IDENTITY), (1.0, Transform::IDENTITY)]);
        // A key is stored when playback first needs it: at the time of the one before it.
        let mut stream = Vec::new();
        for (joint, keys) in padded.iter().enumerate() {
            let needed = |key: usize| key.checked_sub(1).map_or(-1.0, |before| keys[before].0);
            stream.extend(keys.iter().enumerate().map(|(key, &(phase, value))| (needed(key), joint, phase, value)));
        }
        stream.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut phases: Vec<f64> = stream.iter().map(|key| key.2).collect();
        phases.sort_by(f64::total_cmp);
        phases.dedup();

        let mut out = self.object("ozz-animation", 7);
        out.floats([seconds]);
        out.integers(4, [joints.len(), 4, phases.len(), stream.len(), stream.len(), stream.len(), 3, 2, 3, 2, 3, 2]);
        out.bytes.extend(b"take");
        out.floats(phases.iter().copied());
        let parts: [fn(&Transform) -> [usize; 3]; 3] =
            [|key| halves(key.translation), |key| packed(key.rotation), |key| halves(key.scale)];
        for part in parts {
            let index = |phase| phases.partition_point(|&other| other < phase);
            out.integers(if phases.len() < 256 { 1 } else { 2 }, stream.iter().map(|key| index(key.2)));
            let back = |at: usize| (1..=at).find(|back| stream[at - back].1 == stream[at].1).unwrap_or(0);
            out.integers(2, (0..stream.len()).map(back));
            // The tables for seeking, which only ozz itself needs.
            out.bytes.extend([0xee; 3 + 2 * 4 + 4]);
            out.integers(2, stream.iter().flat_map(|key| part(&key.3)));
        }
        out.bytes
    }

    /// At most 8 keys, each a phase and its numbers. `steps` has a bit for each.
    pub fn track<const N: usize>(self, keys: &[(f64, [f64; N])], steps: u8) -> Self {
        let tag = match N {
            1 => "ozz-float_track",
            3 => "ozz-float3_track",
            _ => "ozz-quat_track",
        };
        let mut out = self.object(tag, 1);
        out.integers(4, [keys.len(), 4]);
        out.floats(keys.iter().map(|key| key.0).chain(keys.iter().flat_map(|key| key.1)));
        out.bytes.extend(keys.first().map(|_| steps).iter().chain(b"Hips"));
        out
    }
}

fn halves(vector: DVec3) -> [usize; 3] {
    vector.as_vec3().to_array().map(|number| {
        let bits = number.to_bits() as usize;
        if number == 0.0 { 0 } else { bits >> 16 & 0x8000 | ((bits >> 13 & 0x3ffff) - (112 << 10)) }
    })
}

fn packed(rotation: DQuat) -> [usize; 3] {
    let mut components = rotation.to_array().to_vec();
    let largest = (0..4).max_by(|&a, &b| components[a].abs().total_cmp(&components[b].abs())).unwrap();
    let mut bits = largest as u64 | u64::from(components.remove(largest) < 0.0) << 2;
    for (at, component) in components.iter().enumerate() {
        bits |= (((component / 2f64.sqrt() + 0.5) * 32767.0).round() as u64) << (3 + 15 * at);
    }
    [0, 16, 32].map(|shift| (bits >> shift & 0xffff) as usize)
}
