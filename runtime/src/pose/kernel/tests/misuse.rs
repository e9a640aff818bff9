//! A caller's mistake panics before anything is read or written out of bounds.

use super::builder::{Builder, NO_CHANGE};
use super::exact_joint;
use super::{backends, sample};
use crate::Precision;
use crate::pose::kernel::{Backend, Batches, Op, Output, Sample, Sources};
use std::panic::catch_unwind;
use throng_formats::bank::{BankData, KeyPlace, NO_PARENT};

/// Two rigs of two joints, whose clips and skins have their indices, and a moving clip 2 of rig 0.
fn bank() -> BankData {
    let mut builder = Builder::new();
    for _ in 0..2 {
        builder.rig(&[NO_PARENT, 0], &[0, 1], &[NO_CHANGE; 2]);
    }
    builder.clip(0, &[vec![NO_CHANGE; 2], vec![[0.5; 10]; 2]], 0, || 16);
    builder.finish()
}

/// One pose of rig 0, into a buffer that is a float short of three lines.
fn runs(backend: Backend, sample: Sample, skin: u32, line: u32, joint: u32) -> bool {
    let run = || {
        let mut batches = Batches::default();
        batches.add_sample(sample, crate::pose::kernel::Signs::NONE);
        let pose = batches.end_pose(0);
        batches.add_palette(pose, skin, line);
        batches.add_joint(pose, joint);
        batches.run(backend, &bank(), &[], &[], None, Output::new(&mut [0f32; 47], Precision::Single, false));
    };
    catch_unwind(run).is_ok()
}

#[test]
fn a_sample_that_is_not_the_rigs_panics() {
    for good in [Op::Blend, Op::Override].map(|op| sample(op, 2, 1.0)) {
        let at = |frame| Sample { place: KeyPlace { frame, alpha: 0.0 }, ..good };
        for bad in [Sample { clip: 1, ..good }, Sample { clip: 3, ..good }, Sample { mask: 0, ..good }, at(1), at(!0)] {
            assert!(catch_unwind(|| exact_joint(Sources::new(&bank(), &[], 0), &[good, bad], 1)).is_err());
            assert!(backends().all(|backend| runs(backend, good, 0, 0, 1) && !runs(backend, bad, 0, 0, 1)));
        }
    }
}

#[test]
fn a_skin_line_or_joint_out_of_range_panics() {
    for backend in backends() {
        for (skin, line, joint) in [(1, 0, 0), (2, 0, 0), (0, 1, 0), (0, u32::MAX, 0), (0, 0, 2), (0, 0, u32::MAX)] {
            assert!(!runs(backend, sample(Op::Blend, 2, 1.0), skin, line, joint));
        }
    }
}

#[test]
fn a_back_end_runs_only_if_it_is_available() {
    for &backend in Backend::ALL {
        assert_eq!(
            catch_unwind(|| Output::new(&mut [0f32; 16], Precision::Single, false).fill(backend)).is_ok(),
            backend.is_available()
        );
    }
    assert_eq!(backends().last(), Some(Backend::best()));
}
