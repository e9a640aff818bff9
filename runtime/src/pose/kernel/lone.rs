//! The second and third stages for one pose at a time, when there are too few poses to fill a vector's lanes.
//!
//! Local matrices are made with lanes across joints. After that a quad holds one row of one matrix.

use super::lanes::Vector;
use super::locals::Locals;
use super::matrix::local_matrix;
use super::output::Output;
use super::palette::REPEAT;
use super::scratch::carve;
use crate::core::cache::LINE_BYTES;
use crate::core::state::memory;
use crate::core::transform::{Rows, product};
use bytemuck::{cast, cast_slice};
use throng_formats::bank::{IDENTITY, Joint, Matrix, RowValues, SkinJoint, palette_lines};

/// The memory of [`Lone`], kept from one rig and one frame to the next.
#[derive(Default)]
pub(super) struct LoneScratch {
    locals: Vec<RowValues>,
    matrices: Vec<RowValues>,
}

memory!(LoneScratch: locals, matrices);

/// One pose after another, all of one rig.
pub(super) struct Lone<'a, V> {
    joints: &'a [Joint],
    /// For each `V::N` slots and each row: slot `4 × q + k` has quad `q` of vector `k`.
    locals: &'a mut [[[V; 4]; 3]],
    /// The identity, and then each joint in model space.
    matrices: &'a mut [Rows],
}

impl<'a, V: Vector> Lone<'a, V> {
    /// A batch costs about as much as this many poses do one by one.
    pub const MOST_POSES: usize = if V::QUADS < 3 { V::QUADS } else { 3 };

    pub fn new(scratch: &'a mut LoneScratch, joints: &'a [Joint], slots: usize) -> Self {
        let LoneScratch { locals, matrices } = scratch;
        let matrices = carve(matrices, joints.len() + 1);
        matrices[0] = cast(IDENTITY);
        Self { joints, locals: carve(locals, slots / V::N), matrices }
    }

    /// Takes one of the poses that `locals` has blended into model space.
    #[inline(always)]
    pub fn walk(&mut self, locals: &Locals<V>, pose: usize) {
        for &slot in locals.used_slots() {
            let matrix = local_matrix(locals.joints_of(pose, slot.into()));
            for (row, numbers) in self.locals[usize::from(slot) / V::N].iter_mut().zip(matrix.as_chunks().0) {
                *row = V::transpose_lanes(*numbers);
            }
        }
        for (place, joint) in self.joints.iter().enumerate() {
            let (slot, parent) = (usize::from(joint.slot), self.matrices[usize::from(joint.parent.wrapping_add(1))]);
            let ([x, y, z], quad) = (&self.locals[slot / V::N], slot % 4 * V::QUADS + slot % V::N / 4);
            self.matrices[place + 1] = product(parent, [cast_slice(x)[quad], cast_slice(y)[quad], cast_slice(z)[quad]]);
        }
    }

    /// A joint of the pose that was walked last.
    #[inline(always)]
    pub fn joint(&self, joint: usize) -> Matrix {
        cast(self.matrices[joint + 1])
    }

    /// Writes a palette of floats for the pose that was walked last. Panics if it does not fit.
    #[inline(always)]
    pub fn write(&self, output: &mut Output, skin: &[SkinJoint], line: u32) {
        assert!(output.precision == crate::Precision::Single, "a lone pose has no half floats");
        let (target, mut matrix) = (output.palette(line, skin.len()).cast::<Rows>(), cast(IDENTITY));
        for (place, joint) in skin.iter().enumerate() {
            if joint.joint != REPEAT {
                matrix = product(self.matrices[joint.joint as usize + 1], cast(joint.inverse_bind));
            }
            // SAFETY: `Output::palette` has checked that the buffer has the lines for all the skin's matrices.
            unsafe { target.add(place).write_unaligned(matrix) };
        }
        let spare = palette_lines(skin.len() as u32) as usize * LINE_BYTES - skin.len() * size_of::<Rows>();
        // SAFETY: as above, and this is the rest of the last of those lines.
        unsafe { target.add(skin.len()).cast::<u8>().write_bytes(0, spare) };
    }
}
