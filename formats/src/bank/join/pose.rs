//! Reads a clip's keys and poses a rig. It is plain `f32` arithmetic in a fixed order, so every machine gets the same bits.

use crate::bank::{BLOCK, CHANNELS, Clip, Matrix, Tables};
use std::array::from_fn;

/// A joint relative to its parent: rotation x, y, z, w, translation x, y, z, and scale x, y, z.
pub(super) type Local = [f32; CHANNELS];
pub(super) type Vector = [f32; 3];

/// What changes nothing, as an ordinary clip holds it and as an additive one does.
pub(super) const UNMOVED: Local = [0., 0., 0., 1., 0., 0., 0., 1., 1., 1.];
pub(super) const NOTHING_ADDED: Local = [0., 0., 0., 1., 0., 0., 0., 0., 0., 0.];

/// One channel of one joint, through a whole clip.
#[derive(Clone, Copy)]
pub(super) struct Lane<'a> {
    pub centre: f32,
    /// 0 if it does not move.
    pub step: f32,
    /// 0 if it does not move, else 8 or 16.
    pub bits: u16,
    /// From its key in frame 0 on.
    pub keys: &'a [u8],
    pub frame_bytes: usize,
}

impl<'a> Lane<'a> {
    pub fn still(centre: f32) -> Self {
        Self { centre, step: 0.0, bits: 0, keys: &[], frame_bytes: 0 }
    }

    /// The lanes of each of a rig's joints in a clip.
    pub fn all_of(t: &Tables<'a>, clip: &Clip) -> Vec<[Self; CHANNELS]> {
        let rows = t.rows_of(clip);
        let of = |slot: usize, channel: usize| {
            let (row, lane) = (rows[slot / BLOCK * CHANNELS + channel], slot % BLOCK);
            let centre = t.ranges[row.ranges as usize].0[lane];
            let step = if row.bits == 0 { 0.0 } else { t.ranges[row.ranges as usize + 1].0[lane] };
            if step == 0.0 {
                return Self::still(centre);
            }
            let first = (clip.keys as usize).wrapping_add_signed(row.offset.into()) + lane * usize::from(row.bits / 8);
            Self { centre, step, bits: row.bits, keys: &t.keys[first..], frame_bytes: clip.frame_bytes as usize }
        };
        let joints = t.rigs[clip.rig as usize].joints.of(t.joints);
        joints.iter().map(|joint| from_fn(|channel| of(joint.slot.into(), channel))).collect()
    }

    #[inline]
    pub fn key(&self, frame: usize) -> i16 {
        let at = frame * self.frame_bytes;
        match self.bits {
            0 => 0,
            8 => (self.keys[at] as i8).into(),
            _ => i16::from_le_bytes([self.keys[at], self.keys[at + 1]]),
        }
    }

    #[inline]
    pub fn value(&self, frame: usize) -> f32 {
        self.centre + f32::from(self.key(frame)) * self.step
    }
}

/// A rig's joints at rest.
pub(super) fn rest_pose(t: &Tables, rig: u32) -> Vec<Local> {
    let lanes = Lane::all_of(t, &t.clips[t.rigs[rig as usize].rest as usize]);
    lanes.iter().map(|lanes| lanes.map(|lane| lane.centre)).collect()
}

pub(super) fn rotation(local: &Local) -> [f32; 4] {
    [local[0], local[1], local[2], local[3]]
}

pub(super) fn translation(local: &Local) -> Vector {
    [local[4], local[5], local[6]]
}

pub(super) fn scale(local: &Local) -> Vector {
    [local[7], local[8], local[9]]
}

pub(super) fn local([x, y, z, w]: [f32; 4], [tx, ty, tz]: Vector, [sx, sy, sz]: Vector) -> Local {
    [x, y, z, w, tx, ty, tz, sx, sy, sz]
}

pub(super) fn length([x, y, z]: Vector) -> f32 {
    (x * x + y * y + z * z).sqrt()
}

pub(super) fn distance(one: Vector, other: Vector) -> f32 {
    length(from_fn(|axis| one[axis] - other[axis]))
}

pub(super) fn largest(vector: Vector) -> f32 {
    vector.into_iter().map(f32::abs).fold(0.0, f32::max)
}

pub(super) fn quaternion_product([ax, ay, az, aw]: [f32; 4], [bx, by, bz, bw]: [f32; 4]) -> [f32; 4] {
    [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
}

/// The rotation need not be of unit length.
#[inline]
pub(super) fn matrix(&[x, y, z, w, tx, ty, tz, sx, sy, sz]: &Local) -> Matrix {
    let two = 2.0 / (x * x + y * y + z * z + w * w);
    let [xx, yy, zz, xy, xz, yz, wx, wy, wz] =
        [x * x, y * y, z * z, x * y, x * z, y * z, w * x, w * y, w * z].map(|product| product * two);
    bytemuck::cast([
        [(1.0 - yy - zz) * sx, (xy - wz) * sy, (xz + wy) * sz, tx],
        [(xy + wz) * sx, (1.0 - xx - zz) * sy, (yz - wx) * sz, ty],
        [(xz - wy) * sx, (yz + wx) * sy, (1.0 - xx - yy) * sz, tz],
    ])
}

#[inline]
pub(super) fn product(above: &Matrix, below: &Matrix) -> Matrix {
    let [x, y, z]: [[f32; 4]; 3] = bytemuck::cast(*below);
    let row = |[a, b, c, shift]: [f32; 4]| -> [f32; 4] {
        from_fn(|column| a * x[column] + b * y[column] + c * z[column] + [0.0, 0.0, 0.0, shift][column])
    };
    bytemuck::cast(bytemuck::cast::<_, [[f32; 4]; 3]>(*above).map(row))
}

#[inline]
pub(super) fn column(matrix: &Matrix, column: usize) -> Vector {
    [matrix[column], matrix[4 + column], matrix[8 + column]]
}

pub(super) fn transform_point(matrix: &Matrix, [x, y, z]: Vector) -> Vector {
    from_fn(|row| matrix[4 * row] * x + matrix[4 * row + 1] * y + matrix[4 * row + 2] * z + matrix[4 * row + 3])
}

/// `own` under `above`, whose scale is even.
pub(super) fn under(above: &Local, own: &Local) -> Local {
    let turned = quaternion_product(rotation(above), rotation(own));
    local(turned, transform_point(&matrix(above), translation(own)), scale(own).map(|part| part * scale(above)[0]))
}

/// What undoes a transform whose scale is even.
pub(super) fn inverse(&[x, y, z, w, tx, ty, tz, scale, ..]: &Local) -> Local {
    let back = local([-x, -y, -z, w], [0.0; 3], [1.0 / scale; 3]);
    under(&back, &local(rotation(&UNMOVED), [-tx, -ty, -tz], [1.0; 3]))
}
