//! Keeps a replaced driver's pose for as long as it takes to fade out.
//!
//! A pose of several stages cannot be one term of a sum. So the old pose is laid over the new one: its base covers that
//! wholly at first, its later stages apply as they did, and then all of it fades to nothing.

use super::{Span, Weights};
use crate::Stage;
use crate::core::clock::{Clock, Fade, Wrap};
use crate::core::layer::{Band, Layer, RateOrShare, Timing, Watch};
use crate::core::time_scale::Moment;
use throng_formats::bank::NONE;

/// A joint whose base weighs less than this is at rest.
const LEAST_WEIGHT: f32 = 1e-6;

/// How far the base of a band covers the bands before it. None if the band has no layers.
fn cover_of(layers: &[Layer], band: Band, now: i64) -> Option<f32> {
    let first = layers.iter().find(|layer| layer.stage.band() == band)?;
    let weights = layers.iter().filter(|layer| layer.sum() == first.sum()).map(|layer| layer.fade.weight(now));
    // Masked layers have their shares in their masks, and all have the whole weight.
    Some(if first.mask() == 0 { weights.sum::<f32>().min(1.0) } else { first.fade.weight(now) })
}

/// Puts the driver's layers, and those of earlier drivers after them, into the outgoing bands with none left empty
/// between. If there is one driver too many, the one that shows least is dropped.
fn give_bands(layers: &mut Vec<Layer>, now: i64) {
    const DRIVERS: usize = Band::OUTGOING[1].0 as usize + 1;
    let mut covers: [_; DRIVERS] = std::array::from_fn(|band| cover_of(layers, Band(band as u16), now));
    if covers.iter().all(Option::is_some) {
        let share = |&band: &usize| {
            let uncovered: f32 = covers[band + 1..].iter().flatten().map(|cover| 1.0 - cover).product();
            // The bits of floats that are not negative are in the floats' order.
            covers[band].map(|cover| (cover * uncovered).to_bits())
        };
        let faintest = (0..DRIVERS).min_by_key(share).unwrap_or(0);
        covers[faintest] = None;
    }
    layers.retain_mut(|layer| {
        let band = usize::from(layer.stage.band().0);
        layer.stage = layer.stage.in_band(Band(Band::OUTGOING[0].0 + covers[..band].iter().flatten().count() as u16));
        covers[band].is_some()
    });
}

impl Span {
    /// Takes the driver's layers from the actor. What they showed plays on in silence, and fades out in `fade`
    /// microseconds. `draft` is room to work in.
    pub(crate) fn fade_out_driver(&mut self, actor: u32, now: Moment, fade: u32, draft: &mut Vec<Layer>) {
        let [newest, oldest] = Band::OUTGOING;
        let is_shown = |layer: &&Layer| layer.clip != NONE && layer.fade.weight(now.own) > 0.0;
        draft.clear();
        if fade > 0 {
            let shown = self.layers_of(actor).iter().filter(is_shown);
            draft.extend(shown.filter(|layer| layer.stage.band() == Band::DRIVER));
            let mut first = 0;
            while let Some(model) = draft.get(first).map(|layer| layer.model) {
                self.normalise_base(draft, first, now.own);
                first += draft[first..].iter().take_while(|layer| layer.model == model).count();
            }
            for layer in draft.iter_mut() {
                let fade = layer.fade.towards(now.own, fade, 0.0);
                let (timing, watch, clock) = (Timing::FREE, Watch::NOTHING, layer.clock.settled());
                *layer = Layer {
                    fade,
                    clock,
                    timing,
                    watch,
                    rate_or_share: RateOrShare::rate(0),
                    ending: 0,
                    ..layer.with_mask(layer.mask())
                };
            }
            // Earlier drivers that are still fading out go on covering this one.
            let earlier = self.layers_of(actor).iter().filter(is_shown).filter(|layer| layer.timing != Timing::DERIVED);
            draft.extend(earlier.filter(|layer| (newest..=oldest).contains(&layer.stage.band())));
            give_bands(draft, now.own);
        }
        self.recompose(actor, now, |layer| layer.stage.band() > oldest, draft);
    }

    /// Makes the base of the pose that starts at `first` weigh 1 on every joint, as it must to cover another pose.
    fn normalise_base(&mut self, layers: &mut Vec<Layer>, first: usize, now: i64) {
        let (t, model) = (self.bank.tables(), layers[first].model);
        let end = first + layers[first..].iter().take_while(|layer| layer.sum() == (model, Stage::BASE)).count();
        let base = &mut layers[first..end];
        let total: f32 = base.iter().map(|layer| layer.fade.weight(now)).sum();
        if total >= LEAST_WEIGHT && base.iter().all(|layer| layer.mask() == 0) {
            return base.iter_mut().for_each(|layer| layer.fade = Fade::level(layer.fade.weight(now) / total));
        }

        // Each joint has a total of its own, so the shares go into masks.
        let rig = t.clips[layers[first].clip as usize].rig;
        let joints = t.rigs[rig as usize].joints.of(t.joints);
        let weight = |masks: &super::Masks, layer: &Layer, joint: usize| {
            layer.fade.weight(now) * masks.weight(layer.mask(), joints[joint].slot.into())
        };
        let totals: Vec<f32> = (0..joints.len())
            .map(|joint| layers[first..end].iter().map(|layer| weight(&self.masks, layer, joint)).sum())
            .collect();
        for layer in &mut layers[first..end] {
            let share = |joint: usize| match totals[joint] {
                total if total < LEAST_WEIGHT => 0.0,
                total => (weight(&self.masks, layer, joint) / total).min(1.0),
            };
            let shares = Weights::new(t, rig, share);
            *layer = Layer { fade: Fade::level(1.0), ..layer.with_mask(self.masks.derive(&shares)) };
        }
        if totals.iter().any(|&total| total < LEAST_WEIGHT) {
            let resting = self.masks.derive(&Weights::new(t, rig, |joint| f32::from(totals[joint] < LEAST_WEIGHT)));
            let rest = Layer::new(t.rigs[rig as usize].rest, Clock::new(0, 0, 0, 0, Wrap::Loop), 0);
            layers.insert(end, Layer { model, ..rest.with_mask(resting) });
        }
    }
}
