//! Writes small PSA and PMD files.

/// A translation and a quaternion.
pub type Pose = [f32; 7];

pub const fn at(x: f32, y: f32, z: f32) -> Pose {
    [x, y, z, 0., 0., 0., 1.]
}

fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn count(count: usize) -> Vec<u8> {
    (count as u32).to_le_bytes().into()
}

fn file(magic: &[u8], version: usize, parts: &[Vec<u8>]) -> Vec<u8> {
    let payload = parts.concat();
    [magic.into(), count(version), count(payload.len()), payload].concat()
}

/// Frames of 40 ms. The frame length is at byte 17, the bone count at 21, the frame count at 25 and the keys from 29.
pub fn psa(frames: &[Vec<Pose>]) -> Vec<u8> {
    let counts = [count(frames.first().map_or(1, Vec::len)), count(frames.len())].concat();
    file(b"PSSA", 1, &[count(1), b"x".into(), floats(&[40.]), counts, floats(frames.concat().as_flattened())])
}

/// A clip of five frames in which all bones drift together.
pub fn drift(bones: usize) -> Vec<u8> {
    let frame = |frame| (0..bones).map(|bone| at(frame as f32 * 0.1, 1. + bone as f32, 0.)).collect();
    psa(&(0..5).map(frame).collect::<Vec<_>>())
}

/// One triangle, whose corners all have the same influences and a normal of +Z.
#[derive(Clone)]
pub struct Pmd {
    pub version: usize,
    pub uv_sets: usize,
    pub influences: ([u8; 4], [f32; 4]),
    pub triangle: [u16; 3],
    pub bind_pose: Vec<Pose>,
    pub points: Vec<(&'static str, Pose, u8)>,
}

impl Pmd {
    pub fn with_bones(bones: usize) -> Self {
        let last = (bones as u8).wrapping_sub(1);
        Self {
            version: 4,
            uv_sets: 1,
            influences: ([last, 255, 255, 255], [1., 0., 0., 0.]),
            triangle: [0, 2, 1],
            bind_pose: (0..bones).map(|bone| at(0., 1. + bone as f32, 0.)).collect(),
            points: vec![("root", at(0., 0., 0.), 255), ("hand", at(0.5, 0., 0.), last)],
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut parts = vec![count(3)];
        parts.extend((self.version >= 4).then(|| count(self.uv_sets)));
        for position in [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.]] {
            parts.extend([floats(&position), floats(&[0., 0., 1.])]);
            parts.extend((0..self.uv_sets).map(|set| floats(&[0.25, set as f32])));
            parts.extend([self.influences.0.into(), floats(&self.influences.1)]);
        }
        parts.extend([count(1), self.triangle.map(u16::to_le_bytes).concat()]);
        parts.extend([count(self.bind_pose.len()), floats(self.bind_pose.as_flattened())]);
        if self.version > 1 {
            parts.push(count(self.points.len()));
            for &(name, offset, bone) in &self.points {
                parts.extend([count(name.len()), name.into(), floats(&offset), vec![bone]]);
            }
        }
        file(b"PSMD", self.version, &parts)
    }
}
