//! Takes single joints of single poses out of a batch's lanes, for the props that sit on them.
//!
//! A batch's poses mostly want the same few joints. So each of those is transposed once, which leaves its rows whole.

use super::lanes::Vector;
use super::scratch::carve;
use super::walk::Walk;
use crate::core::state::memory;
use crate::core::transform::Rows;
use bytemuck::{cast, cast_slice};
use throng_formats::bank::{Matrix, RowValues};

/// The memory of [`Sockets`], kept from one rig and one frame to the next.
#[derive(Default)]
pub(super) struct SocketsScratch {
    rows: Vec<RowValues>,
    is_transposed: Vec<bool>,
}

memory!(SocketsScratch: rows, is_transposed);

/// The joints of one batch after another, all of one rig.
pub(super) struct Sockets<'a, V> {
    /// For each joint and each row: lane `4 × q + k` has quad `q` of vector `k`.
    rows: &'a mut [[[V; 4]; 3]],
    is_transposed: &'a mut [bool],
}

impl<'a, V: Vector> Sockets<'a, V> {
    pub fn new(SocketsScratch { rows, is_transposed }: &'a mut SocketsScratch, joints: usize) -> Self {
        is_transposed.resize(joints, false);
        Self { rows: carve(rows, joints), is_transposed }
    }

    #[inline(always)]
    pub fn begin_batch(&mut self) {
        self.is_transposed.fill(false);
    }

    /// A joint of the pose in a lane.
    #[inline(always)]
    pub fn joint(&mut self, walk: &mut Walk<V>, joint: usize, lane: usize) -> Matrix {
        let [x, y, z] = &mut self.rows[joint];
        if !std::mem::replace(&mut self.is_transposed[joint], true) {
            let [a, b, c]: [[V; 4]; 3] = cast(walk.joint(joint));
            (*x, *y, *z) = (V::transpose_lanes(a), V::transpose_lanes(b), V::transpose_lanes(c));
        }
        let quad = lane % 4 * V::QUADS + lane % V::N / 4;
        let rows: Rows = [cast_slice(x)[quad], cast_slice(y)[quad], cast_slice(z)[quad]];
        cast(rows)
    }
}
