//! A pose as the GPU can show it: the weighted mean of two clips.

use crate::Stage;
use crate::core::layer::Layer;

/// One of the two clips.
#[derive(Clone, Copy, Default)]
pub(super) struct Term<'a> {
    /// None for the rest pose.
    pub layer: Option<&'a Layer>,
    /// At the start and the end of a stretch of time. Only the ratio to the other term's counts.
    pub weights: [f32; 2],
}

impl Term<'_> {
    #[inline]
    pub fn total(&self) -> f32 {
        self.weights[0] + self.weights[1]
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Blend<'a> {
    /// The heavier first. The second may have no weight.
    pub terms: [Term<'a>; 2],
    /// Whether a third clip has weight, and has been dropped.
    pub has_more: bool,
    /// Whether a masked or additive layer has weight, which this blend lacks.
    pub has_partial_layers: bool,
    /// Whether the base has faded out by the end, and so gives way to the rest pose then.
    pub ends_at_rest: bool,
}

impl<'a> Blend<'a> {
    /// The two layers of a pose that weigh most between two of its actor's times, between which no fade starts or ends.
    #[inline]
    pub fn of(layers: &'a [Layer], times: [i64; 2]) -> Self {
        let weights = |layer: &Layer| times.map(|time| layer.fade.weight(time));
        let is_shown = |layer: &&Layer| weights(layer) != [0.0; 2];
        let sum = |layers: &mut dyn Iterator<Item = &Layer>| {
            layers.map(weights).fold([0.0; 2], |[a, b], [c, d]| [a + c, b + d])
        };
        let (base, above) = layers.split_at(layers.iter().take_while(|layer| layer.stage == Stage::BASE).count());
        let has_partial_layers = layers.iter().filter(is_shown).any(|layer| layer.mask() != 0 || !covers(layer));
        let mut blend = Self { has_partial_layers, ..Self::default() };

        // A base that is all masked, as with one clip for the legs and one for the arms, is still better than the rest pose.
        let has_whole = base.iter().filter(is_shown).any(|layer| layer.mask() == 0);
        let in_base = || base.iter().filter(is_shown).filter(|layer| layer.mask() == 0 || !has_whole);
        let mut totals = sum(&mut in_base());
        // Weights that all start from 0, or all end there, keep their ratios throughout.
        let ends = [usize::from(totals[0] == 0.0), usize::from(totals[1] > 0.0)];
        blend.ends_at_rest = totals[0] > 0.0 && totals[1] == 0.0;
        if totals == [0.0; 2] {
            totals = [1.0; 2];
            blend.add(Term { layer: None, weights: totals });
        }
        for layer in in_base() {
            blend.add(Term { layer: Some(layer), weights: ends.map(|end| weights(layer)[end]) });
        }
        let totals = ends.map(|end| totals[end]);

        for stage in above.chunk_by(|a, b| a.stage == b.stage).filter(|stage| covers(&stage[0])) {
            let whole = || stage.iter().filter(is_shown).filter(|layer| layer.mask() == 0);
            let cover = sum(&mut whole());
            for term in &mut blend.terms {
                term.weights = [0, 1].map(|end| term.weights[end] * (1.0 - cover[end]).max(0.0));
            }
            for layer in whole() {
                let weights = [0, 1].map(|end| weights(layer)[end] * totals[end] / cover[end].max(1.0));
                blend.add(Term { layer: Some(layer), weights });
            }
        }
        blend
    }

    #[inline]
    fn add(&mut self, term: Term<'a>) {
        let [first, second] = self.terms;
        self.has_more |= second.total() > 0.0;
        if term.total() > first.total() {
            self.terms = [term, first];
        } else if term.total() > second.total() {
            self.terms[1] = term;
        }
    }
}

/// Whether a layer's clip takes the place of the pose below it, as opposed to being added to that.
#[inline]
fn covers(layer: &Layer) -> bool {
    !(layer.stage.is_additive() || layer.stage.is_reference() || layer.stage.is_difference())
}
