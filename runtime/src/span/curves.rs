//! Curves and morph weights: numbers that clips carry, blended as their joints are.
//!
//! Like a socket, the result has the same bits on every CPU.

use super::{Side, Span, View, checked_model};
use crate::core::layer::{Band, Layer};
use crate::core::model::{Model, layers_of};
use crate::{ActorId, Name, Result, Stage, Time};
use throng_formats::bank::{NONE, Tables};

/// A stage with less weight than this has no say.
const LEAST_WEIGHT: f32 = 1e-6;

/// The layers of one stage, added up for one curve.
#[derive(Clone, Copy, Default)]
struct Sum {
    /// The weight of all its layers.
    total: f32,
    /// How many of those have the curve, and their weight.
    keyed_clips: u32,
    keyed: f32,
    /// Their values, each times its weight.
    weighted: f32,
}

impl Sum {
    /// The weighted mean, in which a clip that lacks the curve has its default.
    fn mean(self, default: f32) -> f32 {
        if self.total < LEAST_WEIGHT {
            return default;
        }
        (self.weighted + (self.total - self.keyed) * default) / self.total
    }
}

/// One curve of one pose, at one time.
#[derive(Clone, Copy)]
struct Reading<'a> {
    span: &'a Span,
    layers: &'a [Layer],
    name: u32,
    /// The actor's own.
    time: i64,
}

impl Reading<'_> {
    fn value_in(self, layer: &Layer) -> Option<f32> {
        let t = self.span.bank.tables();
        t.curve_value(layer.clip, self.name, layer.shown_phase(t.clips.get(layer.clip as usize)?, self.time))
    }

    /// Whether a clip of the pose has the curve.
    fn is_keyed(self) -> bool {
        self.layers.iter().any(|layer| !layer.has_faded_out(self.time) && self.value_in(layer).is_some())
    }

    /// Adds up a stage with the weights that its masks give one joint.
    fn sum_at(self, stage: &[Layer], slot: usize) -> Sum {
        let mut sum = Sum::default();
        for layer in stage {
            let weight = layer.fade.weight(self.time) * self.span.masks.weight(layer.mask(), slot);
            sum.total += weight;
            if let Some(value) = (weight > 0.0).then(|| self.value_in(layer)).flatten() {
                sum.keyed_clips += 1;
                sum.keyed += weight;
                sum.weighted += weight * value;
            }
        }
        sum
    }

    /// Adds up a stage. With masks, a curve takes the weights of one joint: that which the most of its clips move, and of
    /// several such, that on which they count for most.
    fn sum(self, stage: &[Layer], is_normalised: bool) -> Sum {
        let t = self.span.bank.tables();
        let Some(masked) = stage.iter().find(|layer| layer.mask() != 0 && layer.clip != NONE) else {
            return self.sum_at(stage, 0);
        };
        let say =
            |sum: &Sum| (sum.keyed_clips, sum.keyed / if is_normalised { sum.total.max(LEAST_WEIGHT) } else { 1.0 });
        let joints = t.rigs[t.clips[masked.clip as usize].rig as usize].joints.of(t.joints);
        let sums = joints.iter().map(|joint| self.sum_at(stage, joint.slot.into()));
        sums.reduce(|best, sum| if say(&sum) > say(&best) { sum } else { best }).unwrap_or_default()
    }

    fn blend(self, default: f32) -> f32 {
        let (mut value, mut reference) = (default, default);
        for layers in self.layers.chunk_by(|a, b| a.stage == b.stage) {
            let stage = layers[0].stage;
            let is_base = stage.in_band(Band::DRIVER) == Stage::BASE;
            let sum = self.sum(layers, is_base || stage.is_reference());
            let cover = sum.total.min(1.0);
            if stage == Stage::BASE {
                value = sum.mean(default);
            } else if is_base {
                // A replaced driver's whole pose fades out over its successor's.
                value += (sum.mean(default) - value) * cover;
            } else if stage.is_over() {
                value += (sum.weighted - sum.keyed * value) / sum.total.max(1.0);
            } else if stage.is_reference() {
                reference = sum.mean(default);
            } else if stage.is_difference() {
                value += (sum.mean(default) - std::mem::replace(&mut reference, default)) * cover;
            } else if stage.at_first_level() == Stage::additive_sum(0) {
                value += sum.weighted / sum.total.max(1.0);
            } else {
                value += sum.weighted;
            }
        }
        value
    }
}

/// The default weight of a model's morph target, if it has one of that name.
fn default_weight(t: &Tables, model: &Model, name: u32) -> Option<f32> {
    t.morph_targets_of(model.mesh).iter().find(|target| target.name == name).map(|target| target.default_weight)
}

impl Span {
    fn read_curve<'a>(&'a self, look: View<'a>, model: &Model, name: u32, time: Time) -> Reading<'a> {
        Reading { span: self, layers: layers_of(look.layers(), model.pose.into()), name, time: look.own_time(time.0) }
    }

    /// A curve as one model shows it: from its own clips, or else from those of the nearest model that it sits on.
    fn curve_of_model(&self, look: View, place: usize, name: u32, default: f32, time: Time) -> f32 {
        let models = look.models();
        std::iter::successors(models.get(place), |model| models.get(usize::from(model.parent)))
            .map(|model| self.read_curve(look, model, name, time))
            .find(|reading| reading.is_keyed())
            .map_or(default, |reading| reading.blend(default))
    }

    /// The value of a curve, on the first of the actor's models whose clips have it. It is the same on every machine.
    ///
    /// It is blended with the clips' weights. On the base stage, a clip that lacks the curve counts with its default,
    /// which is that of the actor's morph target of that name, or else 0. On any other stage such a clip leaves the value
    /// as it is, so a flinch does not wipe off a smile.
    ///
    /// # Errors
    /// As for [`Span::models`], and if the name is another bank's.
    pub fn curve(&self, actor: ActorId, name: Name, time: Time) -> Result<f32> {
        let (look, name) = (self.look_at(actor, time, Side::After)?, name.checked(&self.bank)?);
        let default = look.models().iter().find_map(|model| default_weight(self.bank.tables(), model, name));
        let default = default.unwrap_or(0.0);
        let mut readings = look.models().iter().map(|model| self.read_curve(look, model, name, time));
        Ok(readings.find(|reading| reading.is_keyed()).map_or(default, |reading| reading.blend(default)))
    }

    /// As [`curve`](Self::curve), on one model. If none of its clips has the curve, it has that of the model that it sits
    /// on.
    ///
    /// # Errors
    /// As for [`Span::model_transform`], and if the name is another bank's.
    pub fn model_curve(&self, actor: ActorId, model: u16, name: Name, time: Time) -> Result<f32> {
        let (look, name) = (self.look_at(actor, time, Side::After)?, name.checked(&self.bank)?);
        let place = checked_model(look.models(), actor, model)?;
        let default = default_weight(self.bank.tables(), &look.models()[place], name).unwrap_or(0.0);
        Ok(self.curve_of_model(look, place, name, default, time))
    }

    /// The weights to draw a model with: one for each of its mesh's [`morph_targets`](crate::MeshInfo::morph_targets), in
    /// their order. Each is the [`model_curve`](Self::model_curve) of the target's name. A [`Draw`](crate::Draw) tells its
    /// actor and model.
    ///
    /// # Errors
    /// As for [`Span::model_transform`].
    pub fn morph_weights(&self, actor: ActorId, model: u16, time: Time) -> Result<impl ExactSizeIterator<Item = f32>> {
        let look = self.look_at(actor, time, Side::After)?;
        let place = checked_model(look.models(), actor, model)?;
        let targets = self.bank.tables().morph_targets_of(look.models()[place].mesh);
        Ok(targets.iter().map(move |target| self.curve_of_model(look, place, target.name, target.default_weight, time)))
    }
}
