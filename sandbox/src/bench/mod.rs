//! The parts that benchmarks are made of: a crowd of plain actors to time, the figures, and the plot.

mod flock;
mod plot;
mod timings;

pub use flock::{FRAME, Flock, LayerSetup, Subject};
pub use plot::{Series, plot};
pub use timings::{Timings, time};

use throng::{Draw, Palettes, Precision, Transform};

/// The matrices of a draw's palette, whatever its precision.
pub fn matrices(draw: &Draw, palettes: &Palettes, precision: Precision) -> Vec<Transform> {
    let (Some(range), Precision::Half) = (draw.palette(), precision) else { return palettes.of(draw).to_vec() };
    let matrix = |halves: &[u16; 12]| Transform::from_array(halves.map(|bits| half::f16::from_bits(bits).to_f32()));
    palettes.halves()[range].as_chunks().0.iter().map(matrix).collect()
}
