//! From a model's layers at one time to the samples that the kernels take.

use super::Masks;
use crate::Stage;
use crate::core::layer::Layer;
use crate::pose::kernel::{Op, SURELY_SHOWN, Sample};
use throng_formats::bank::{NONE, Tables};

impl Stage {
    /// What its first layer does, after a layer of `before`.
    fn opening(self, before: Self) -> Op {
        match self.at_first_level() {
            own if own == Self::additive(0) => Op::Add,
            own if own == Self::additive_sum(0) => Op::AddSum,
            own if own == Self::reference(0) => Op::Reference,
            own if own == Self::difference(0) && before.0 == self.0 - 1 => Op::Difference,
            own if own == Self::difference(0) => Op::DifferenceFromRest,
            _ => Op::Override,
        }
    }
}

impl Layer {
    #[inline(always)]
    fn sample(&self, t: &Tables, time: i64, weight: f32, mask: u32, op: Op) -> Sample {
        let clip = &t.clips[self.clip as usize];
        let place = clip.locate(t.timelines, self.shown_phase(clip, time));
        Sample { clip: self.clip, place, weight, mask, flips: NONE, op }
    }
}

/// The clip and the phase that one model's layers show, if they are neither a blend nor in a fade. Equal poses mostly give the same.
#[inline(always)]
pub(crate) fn sole_clip(t: &Tables, layers: &[Layer], time: i64) -> Option<[u32; 2]> {
    let mut sole = None;
    for layer in layers {
        if layer.fade.end() > time || layer.is_live() && sole.replace(layer).is_some() {
            return None;
        }
    }
    let layer = sole.filter(|own| own.stage == Stage::BASE && own.mask() == 0 && own.fade.target() >= SURELY_SHOWN)?;
    let clip = &t.clips[layer.clip as usize];
    Some([layer.clip, if clip.frame_bytes == 0 { 0 } else { layer.shown_phase(clip, time) }])
}

/// Turns those of one model's layers that have weight into what the kernels take, each with its place among the layers.
#[inline(always)]
pub(crate) fn sample(t: &Tables, masks: &Masks, layers: &[Layer], time: i64, mut add: impl FnMut(usize, Sample)) {
    for (place, layer) in layers.iter().enumerate() {
        if layer.stage != Stage::BASE || layer.mask() != 0 {
            return sample_layered(t, masks, &layers[place..], time, Sampled::Shown, &mut |later, sample| {
                add(place + later, sample)
            });
        }
        let weight = layer.fade.weight(time);
        if weight > 0.0 {
            add(place, layer.sample(t, time, weight, NONE, Op::Blend));
        }
    }
}

/// Which layers [`sample_layered`] takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sampled {
    /// Those that have weight.
    Shown,
    /// Also those that are about to.
    ShownOrComing,
}

/// As [`sample`], for any stages and masks. The base's unmasked layers go first, since the kernels sum those faster.
#[inline(never)]
pub(crate) fn sample_layered(
    t: &Tables,
    masks: &Masks,
    layers: &[Layer],
    time: i64,
    sampled: Sampled,
    add: &mut impl FnMut(usize, Sample),
) {
    let base = layers.iter().take_while(|layer| layer.stage == Stage::BASE).count();
    let in_base = |is_masked| (0..base).filter(move |&place| (layers[place].mask() != 0) == is_masked);
    let mut stage = Stage::BASE;
    for place in in_base(false).chain(in_base(true)).chain(base..layers.len()) {
        let layer = &layers[place];
        let weight = layer.fade.weight(time);
        if weight > 0.0 || sampled == Sampled::ShownOrComing && layer.is_live() {
            let op = if layer.stage == stage { Op::Blend } else { layer.stage.opening(stage) };
            // Each additive clip is applied by itself, so no layer joins it.
            stage = if op == Op::Add { Stage::BASE } else { layer.stage };
            add(place, layer.sample(t, time, weight, masks.first_row(layer.mask()), op));
        }
    }
}
