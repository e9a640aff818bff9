//! Worked examples of what blending, layering and scale mean.

use super::builder::{Builder, Key, NO_CHANGE};
use super::exact_joint;
use super::{backends, sample};
use crate::Precision;
use crate::pose::kernel::Op::{Add, Blend, Override};
use crate::pose::kernel::{Batches, Output, Sample, Sources};
use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};
use throng_formats::bank::*;

const Z: usize = 2;

/// A chain of joints, and one mask.
struct Chain {
    builder: Builder,
    joints: usize,
    mask: RowValues,
}

impl Chain {
    fn new(rest: &[Key]) -> Self {
        let slots: Vec<u16> = (0..rest.len() as u16).collect();
        let parents: Vec<u16> = slots.iter().map(|slot| slot.checked_sub(1).unwrap_or(NO_PARENT)).collect();
        let mut builder = Builder::new();
        builder.rig(&parents, &slots, rest);
        Self { builder, joints: rest.len(), mask: RowValues::default() }
    }

    fn still(&mut self, keys: &[Key]) -> u32 {
        self.builder.clip(0, &[keys.to_vec(), keys.to_vec()], 0, || 16)
    }

    fn additive(&mut self, mut delta: Key) -> u32 {
        delta[7..].iter_mut().for_each(|scale| *scale -= 1.0);
        self.builder.clip(0, &[vec![delta], vec![delta]], Clip::ADDITIVE, || 16)
    }

    /// The last joint must be `expected` on every back end and on the exact path.
    #[track_caller]
    fn expect(&self, samples: &[Sample], expected: Matrix) {
        let (bank, masks, last) = (self.builder.finish(), [self.mask], self.joints - 1);
        let mut results = vec![exact_joint(Sources::new(&bank, &masks, 0), samples, last as u32)];
        for backend in backends() {
            let (mut batches, mut out) = (Batches::default(), [0.0; 64]);
            samples.iter().for_each(|&sample| batches.add_sample(sample, crate::pose::kernel::Signs::NONE));
            let pose = batches.end_pose(0);
            batches.add_palette(pose, 0, 0);
            batches.run(backend, &bank, &masks, &[], None, Output::new(&mut out, Precision::Single, false));
            results.push(out.as_chunks().0[last]);
        }
        for got in results {
            assert!(got.iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-5), "{got:?} is not {expected:?}");
        }
    }
}

fn turn(axis: usize, degrees: f32) -> Key {
    let mut key = NO_CHANGE;
    (key[axis], key[3]) = (degrees / 2.0).to_radians().sin_cos();
    key
}

fn negated(key: Key) -> Key {
    std::array::from_fn(|channel| if channel < 4 { -key[channel] } else { key[channel] })
}

fn along_x(mut key: Key, x: f32) -> Key {
    key[4] = x;
    key
}

fn scaled(mut key: Key, scale: [f32; 3]) -> Key {
    key[7..].copy_from_slice(&scale);
    key
}

/// A turn about Z, at a place on the X axis.
fn turned(degrees: f32, x: f32) -> Matrix {
    let (sin, cos) = degrees.to_radians().sin_cos();
    [cos, -sin, 0., x, sin, cos, 0., 0., 0., 0., 1., 0.]
}

fn diagonal([x, y, z]: [f32; 3]) -> Matrix {
    [x, 0., 0., 0., 0., y, 0., 0., 0., 0., z, 0.]
}

fn masked(sample: Sample) -> Sample {
    Sample { mask: 0, ..sample }
}

#[test]
fn opposite_signs_of_one_rotation_blend_to_that_rotation() {
    let mut chain = Chain::new(&[NO_CHANGE]);
    let (plus, minus) = (chain.still(&[turn(Z, 50.)]), chain.still(&[negated(turn(Z, 50.))]));
    chain.expect(&[sample(Blend, plus, 0.5), sample(Blend, minus, 0.5)], turned(50., 0.));
    chain.expect(&[sample(Blend, plus, 1.0), sample(Override, minus, 0.5)], turned(50., 0.));
}

#[test]
fn a_blend_takes_the_short_way_round() {
    let mut chain = Chain::new(&[NO_CHANGE]);
    let (from, to) = (chain.still(&[turn(Z, 0.)]), chain.still(&[negated(turn(Z, 20.))]));
    chain.expect(&[sample(Blend, from, 0.5), sample(Blend, to, 0.5)], turned(10., 0.));
}

#[test]
fn the_order_of_blended_layers_does_not_matter() {
    let mut chain = Chain::new(&[NO_CHANGE]);
    let clips = [(-10., 1.), (30., 2.), (70., 6.)].map(|(degrees, x)| chain.still(&[along_x(turn(Z, degrees), x)]));
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        chain.expect(&order.map(|index| sample(Blend, clips[index], 1.0 / 3.0)), turned(30., 3.));
    }
}

#[test]
fn keys_are_interpolated_linearly_to_a_part_in_65536() {
    let mut chain = Chain::new(&[NO_CHANGE]);
    let clip = chain.builder.clip(0, &[vec![NO_CHANGE], vec![along_x(NO_CHANGE, 1.)]], 0, || 8);
    for alpha in [0.0, 1e-9, 0.1, 1.0 / 3.0, 0.7, 0.999_99, 1.0] {
        chain.expect(&[Sample { place: KeyPlace { frame: 0, alpha }, ..sample(Blend, clip, 1.0) }], turned(0., alpha));
    }
}

#[test]
fn a_joint_with_no_weight_takes_the_rest_pose() {
    let mut chain = Chain::new(&[NO_CHANGE, along_x(turn(Z, 30.), 2.)]);
    let clip = chain.still(&[along_x(NO_CHANGE, 5.), turn(Z, 90.)]);
    chain.expect(&[], turned(30., 2.));
    chain.expect(&[sample(Blend, clip, 0.0), sample(Blend, clip, 1e-7)], turned(30., 2.));
    chain.expect(&[sample(Blend, clip, 1e-5)], turned(90., 5.));
    chain.mask.0[0] = 0.25;
    chain.expect(&[masked(sample(Blend, clip, 1.0))], turned(30., 7.));
}

#[test]
fn weights_need_not_sum_to_one() {
    let mut chain = Chain::new(&[NO_CHANGE]);
    let (a, b) = (chain.still(&[along_x(turn(Z, 20.), 1.)]), chain.still(&[along_x(turn(Z, 60.), 3.)]));
    for weight in [0.01, 0.8, 1e20] {
        chain.expect(&[sample(Blend, a, weight), sample(Blend, b, weight)], turned(40., 2.));
    }
}

#[test]
fn a_part_that_one_clip_leaves_alone_blends_with_the_rest_pose() {
    let mut chain = Chain::new(&[along_x(turn(Z, 30.), 2.)]);
    let (turns, moves) = (chain.still(&[along_x(turn(Z, 70.), 2.)]), chain.still(&[along_x(turn(Z, 30.), 4.)]));
    chain.expect(&[sample(Blend, turns, 1.0)], turned(70., 2.));
    chain.expect(&[sample(Blend, moves, 1.0)], turned(30., 4.));
    chain.expect(&[sample(Blend, turns, 1.0), sample(Blend, moves, 1.0)], turned(50., 3.));
}

#[test]
fn an_override_covers_by_its_total_weight_up_to_one() {
    let mut chain = Chain::new(&[along_x(NO_CHANGE, 100.)]);
    let [base, a, b] = [0., 8., 16.].map(|x| chain.still(&[along_x(NO_CHANGE, x)]));
    let base = sample(Blend, base, 0.1);
    chain.expect(&[base, sample(Override, a, 0.25)], turned(0., 2.));
    chain.expect(&[base, sample(Override, a, 0.25), sample(Blend, b, 0.25)], turned(0., 6.));
    chain.expect(&[base, sample(Override, a, 1.0), sample(Blend, b, 1.0)], turned(0., 12.));
    chain.expect(&[base, sample(Override, a, 1.0), sample(Override, b, 0.25)], turned(0., 10.));
    chain.expect(&[base, masked(sample(Override, a, 1.0))], turned(0., 0.));
    chain.expect(&[sample(Override, a, 0.5)], turned(0., 54.));
}

#[test]
fn an_additive_layer_adds_its_share_of_the_difference() {
    let mut chain = Chain::new(&[NO_CHANGE]);
    let base = sample(Blend, chain.still(&[turn(Z, 90.)]), 1.0);
    for delta in [turn(Z, 10.), negated(turn(Z, 10.))] {
        let delta = chain.additive(along_x(delta, 2.));
        for (weight, degrees) in [(1.0, 100.), (0.5, 95.), (0.0, 90.)] {
            chain.expect(&[base, sample(Add, delta, weight)], turned(degrees, 2. * weight));
        }
    }
}

#[test]
fn a_difference_added_to_its_reference_gives_the_source() {
    let mut chain = Chain::new(&[turn(0, 90.)]);
    // The inverse of a quarter turn about X, times a quarter turn about Y.
    let delta = chain.additive([-0.5, 0.5, -0.5, 0.5, 0., 0., 0., 1., 1., 1.]);
    chain.expect(&[sample(Add, delta, 1.0)], [0., 0., 1., 0., 0., 1., 0., 0., -1., 0., 0., 0.]);
}

#[test]
fn an_unchanged_additive_scale_leaves_the_base_scale() {
    let mut chain = Chain::new(&[scaled(NO_CHANGE, [2., 3., 4.])]);
    let (same, wider) = (chain.additive(NO_CHANGE), chain.additive(scaled(NO_CHANGE, [2., 1., 1.])));
    chain.expect(&[sample(Add, same, 1.0)], diagonal([2., 3., 4.]));
    chain.expect(&[sample(Add, wider, 0.5)], diagonal([2.5, 3., 4.]));
}

#[test]
fn non_uniform_scale_above_a_rotation_shears() {
    let chain = Chain::new(&[scaled(NO_CHANGE, [2., 1., 1.]), turn(Z, 45.), along_x(NO_CHANGE, 1.)]);
    let (x, y) = (SQRT_2, FRAC_1_SQRT_2);
    chain.expect(&[], [x, -x, 0., x, y, y, 0., y, 0., 0., 1., 0.]);
}

#[test]
fn a_mirrored_joint_stays_mirrored_in_a_blend() {
    let mirrored = |degrees| [scaled(turn(Z, degrees), [1., -1., 1.])];
    let mut chain = Chain::new(&mirrored(0.));
    let (a, b) = (chain.still(&mirrored(-40.)), chain.still(&mirrored(40.)));
    chain.expect(&[sample(Blend, a, 0.5), sample(Blend, b, 0.5)], diagonal([1., -1., 1.]));
}

#[test]
fn a_joint_scaled_to_zero_comes_back_with_its_rotation_and_children() {
    let mut chain = Chain::new(&[NO_CHANGE, NO_CHANGE]);
    let [hidden, shown] =
        [0., 1.].map(|scale| chain.still(&[scaled(turn(Z, 90.), [scale; 3]), along_x(NO_CHANGE, 2.)]));
    chain.expect(&[sample(Blend, hidden, 1.0)], [0.; 12]);
    let half = [0., -0.5, 0., 0., 0.5, 0., 0., 1., 0., 0., 0.5, 0.];
    chain.expect(&[sample(Blend, hidden, 0.5), sample(Blend, shown, 0.5)], half);
}

#[test]
fn a_scale_key_replaces_the_rest_scale() {
    let mut chain = Chain::new(&[scaled(NO_CHANGE, [2.; 3])]);
    let clip = chain.still(&[scaled(NO_CHANGE, [3.; 3])]);
    chain.expect(&[sample(Blend, clip, 1.0)], diagonal([3.; 3]));
}

#[test]
fn a_rotation_of_zero_length_is_no_rotation() {
    let mut chain = Chain::new(&[turn(Z, 30.)]);
    let clip = chain.still(&[[0., 0., 0., 0., 0., 0., 0., 1., 1., 1.]]);
    chain.expect(&[sample(Blend, clip, 1.0)], IDENTITY);
}
