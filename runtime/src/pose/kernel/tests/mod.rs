//! Every back end, and the exact path, against plain f64 maths and worked examples.

mod blending;
mod builder;
mod misuse;
mod oracle;
mod random;

use super::{Backend, Op, Sample};
use throng_formats::bank::{KeyPlace, NONE};

fn backends() -> impl Iterator<Item = Backend> {
    Backend::ALL.iter().copied().filter(|backend| backend.is_available())
}

/// An unmasked sample at a clip's start.
fn sample(op: Op, clip: u32, weight: f32) -> Sample {
    Sample { clip, place: KeyPlace::default(), weight, mask: NONE, flips: NONE, op }
}

fn exact_joint(sources: super::Sources, samples: &[super::Sample], joint: u32) -> throng_formats::bank::Matrix {
    super::ExactModel::new(sources, samples, &[]).joint(joint as u16)
}
