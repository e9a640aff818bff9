//! Keeps each layer's [flips](crate::pose::kernel::Flips) from one look to the next, so that no joint changes its way round in a fade.
//!
//! A look has flips from the start of a fade until its poses are down to one clip each. Whatever drives the actor only
//! sets layers: a new layer continues an old one if it shows the same clip at the same phase.

use super::sampling::{Sampled, sample, sample_layered};
use super::{Masks, Span, View};
use crate::core::layer::Layer;
use crate::core::model::{Model, layer_places};
use crate::core::pool::MAX_LIST;
use crate::core::state::state;
use crate::core::time_scale::Moment;
use crate::pose::kernel::{Blocks, Flips, Sample, Signs, Sources, Standing, doubtful_blocks, settle};
use crate::{Backend, Bank, Stage};
use throng_formats::bank::{BLOCK, MAX_JOINTS, PHASE_ONE, Tables};

/// The most words of flips that a layer has.
pub(crate) const MAX_FLIP_WORDS: usize = MAX_JOINTS / 64;
/// Phases this near are one place. A clock that is given another period moves by up to a microsecond of a millisecond.
const SAME_PHASE: u32 = PHASE_ONE / 500;
/// Weights this near are one, but for rounding.
const SAME_WEIGHT: f32 = 1e-4;
/// A stage whose weights come to this may be applied in full.
const NEARLY_FULL: f32 = 0.999;
/// With more layers than this, looking at each pair of them takes longer than it saves.
const MOST_PAIRED_LAYERS: usize = 4;

/// The layers of one pose, and `words` flips for each or else none.
#[derive(Clone, Copy, Default)]
pub(super) struct Signed<'a> {
    pub layers: &'a [Layer],
    pub flips: &'a [Flips],
    pub words: usize,
}

impl<'a> Signed<'a> {
    /// The pose of one of a look's models.
    #[inline]
    pub fn of(look: View<'a>, model: u16) -> Self {
        let (places, words) = (layer_places(look.layers(), model.into()), usize::from(look.flip_words));
        let flips = look.flips().get(places.start * words..places.end * words).unwrap_or_default();
        Self { layers: &look.layers()[places], flips, words }
    }

    #[inline]
    fn flips_of(&self, place: usize) -> &'a [Flips] {
        self.flips.get(place * self.words..(place + 1) * self.words).unwrap_or_default()
    }

    /// The layer that a new one continues at `now`, and whether its flips count from the other side of the clip's seam.
    /// One that has no weight yet continues only a layer that it is exactly in step with.
    fn find(&self, t: &Tables, masks: &Masks, new: &Layer, now: i64) -> Option<(usize, bool)> {
        let (weight, role) =
            (new.fade.weight(now), |own: &Layer| [own.stage.is_reference(), own.stage.is_difference()]);
        let shown = (0..).zip(self.layers).filter(|(_, old)| old.clip == new.clip && old.fade.weight(now) > 0.0);
        let mut alike = shown.filter(|(_, old)| role(old) == role(new)).filter_map(|(place, old)| {
            let [before, after] = [old, new].map(|layer| layer.clock.unwrapped(now));
            let apart = before.phase.abs_diff(after.phase);
            let crosses = ((before.laps ^ after.laps) & 1 != 0) != (apart > PHASE_ONE / 2);
            let is_in_step = if weight > 0.0 { apart.min(PHASE_ONE - apart) <= SAME_PHASE } else { apart == 0 };
            is_in_step.then_some((place, crosses))
        });
        let first = alike.next()?;
        let Some(second) = alike.next() else { return Some(first) };
        // One clip can be in a pose twice at one phase, as when a graph has frozen a copy of it. The most alike is taken.
        [first, second].into_iter().chain(alike).min_by_key(|&(place, _)| {
            let (old, is_hidden) = (&self.layers[place], self.is_hidden(t, masks, place, now));
            let jumps = (old.fade.weight(now) - weight).abs() > SAME_WEIGHT;
            let has_other_clock = old.clock.settled() != new.clock.settled();
            (is_hidden, old.mask() != new.mask(), jumps, has_other_clock, old.stage != new.stage)
        })
    }

    /// Whether a later stage covers a layer on every joint, so that its flips have meant nothing.
    fn is_hidden(&self, t: &Tables, masks: &Masks, place: usize, now: i64) -> bool {
        let own = &self.layers[place];
        let joints = t.rigs[t.clips[own.clip as usize].rig as usize].joints.of(t.joints);
        let covers = |stage: &[Layer], slot: usize| {
            stage.iter().map(|layer| layer.fade.weight(now) * masks.weight(layer.mask(), slot)).sum::<f32>()
                >= NEARLY_FULL
        };
        let mut later = self.layers[place..].chunk_by(|a, b| a.stage == b.stage).skip(1);
        later.any(|stage| stage[0].stage.is_over() && joints.iter().all(|joint| covers(stage, joint.slot.into())))
    }

    /// The flips of the layers that are left at `now`.
    fn lasting_flips(self, now: i64) -> impl Iterator<Item = &'a [Flips]> {
        let lasting = (0..self.layers.len()).filter(move |&place| !self.layers[place].has_faded_out(now));
        lasting.map(move |place| self.flips_of(place))
    }

    /// Hands on the samples that have weight, each with the flips of its present lap.
    #[inline(always)]
    pub fn sample(&self, t: &Tables, masks: &Masks, time: i64, add: &mut impl FnMut(Sample, Signs)) {
        sample(
            t,
            masks,
            self.layers,
            time,
            #[inline(always)]
            |place, sample| {
                let flips = self.flips_of(place);
                add(sample, Signs { flips, crosses: changes_sign_by_seam(flips, &self.layers[place], time) });
            },
        );
    }
}

/// A layer's flips are those of its clock's even laps.
#[inline]
fn is_on_odd_lap(layer: &Layer, time: i64) -> bool {
    layer.clock.unwrapped(time).laps & 1 != 0
}

/// Whether its clip's seam has negated any of a layer's joints by `time`. Few clips do, so the laps are seldom counted.
#[inline(always)]
fn changes_sign_by_seam(flips: &[Flips], layer: &Layer, time: i64) -> bool {
    flips.iter().any(|flips| flips.at_seam != 0) && is_on_odd_lap(layer, time)
}

/// Whether a pose is made of more than one rotation for a joint at `now` or later. A stage blends with the rest pose.
#[inline]
fn blends(layers: &[Layer], now: i64) -> bool {
    let mut lasting = layers.iter().filter(|layer| !layer.has_faded_out(now));
    lasting.next().is_some_and(|first| first.stage != Stage::BASE || lasting.next().is_some())
}

/// Whether a stage that is applied in full starts to fade at `now`, which is the moment to choose its way out.
fn starts_to_lift(layers: &[Layer], now: i64) -> bool {
    let lifts = |layers: &[Layer]| {
        let (weight, target) =
            layers.iter().fold((0.0, 0.0), |(sum, end), own| (sum + own.fade.weight(now), end + own.fade.target()));
        weight >= NEARLY_FULL && target < weight && layers.iter().any(|own| own.fade.start() >= now)
    };
    let mut stages = layers.chunk_by(|a, b| a.stage == b.stage).filter(|stage| stage[0].stage != Stage::BASE);
    stages.any(|stage| lifts(stage) || stage[0].stage.is_additive() && stage.chunks(1).any(lifts))
}

/// Whether the look's flips suit new layers as they are, because only weights and rates change. That is the usual change.
#[inline]
fn keeps_flips(look: View, layers: &[Layer], now: i64) -> bool {
    let goes_on = |(old, new): (&Layer, &Layer)| {
        let is_in_step = || {
            old.clock == new.clock
                || old.clock.phase(now) == new.clock.phase(now) && look.flips().iter().all(|flips| flips.at_seam == 0)
        };
        (old.clip, old.model, old.stage, old.mask()) == (new.clip, new.model, new.stage, new.mask())
            && old.fade.weight(now).min(new.fade.weight(now)) > 0.0
            && is_in_step()
    };
    look.layers().len() == layers.len() && look.layers().iter().zip(layers).all(goes_on) && !starts_to_lift(layers, now)
}

/// How many words of flips a layer's rig takes. A rigid model's layer has none.
pub(super) fn words_for(t: &Tables, layer: &Layer) -> usize {
    t.clips.get(layer.clip as usize).map_or(0, |clip| (t.rigs[clip.rig as usize].blocks as usize * BLOCK).div_ceil(64))
}

/// Working memory for settling poses.
#[derive(Default)]
pub(super) struct Settler {
    /// The flips that have been settled.
    pub settled: Vec<Flips>,
    /// For each layer of the pose in hand.
    standings: Vec<Standing>,
    /// What the kernel takes: for each sample, its standing, its flips and the place of its layer.
    samples: Vec<Sample>,
    sample_standings: Vec<Standing>,
    sample_flips: Vec<Flips>,
    places: Vec<usize>,
}

state!(Settler: settled, standings, samples, sample_standings, sample_flips, places);

/// A pose that changes at an instant.
pub(super) struct Change<'a> {
    pub now: i64,
    /// Empty unless it was settled.
    pub old: Signed<'a>,
    pub new: &'a [Layer],
    /// Where its flips start among the settled ones, and how many each layer has.
    pub first: usize,
    pub words: usize,
    /// Outside these, all its flips are 0.
    pub blocks: Blocks,
}

/// The blocks outside which every flip of a pose is sure to be 0, if it has had none so far. That can be told for one unmasked
/// sum, which is the usual pose.
#[inline]
fn doubtful_blocks_of(bank: &Bank, pose: &[Layer]) -> Blocks {
    let is_plain = |layer: &Layer| layer.stage == Stage::BASE && layer.mask() == 0;
    if pose.len() > MOST_PAIRED_LAYERS || !pose.iter().all(is_plain) {
        return Blocks::ALL;
    }
    let mut doubtful = Blocks::NONE;
    for (place, later) in pose.iter().enumerate() {
        for earlier in &pose[..place] {
            let clips = pair_of(earlier, later);
            doubtful.0 |= bank.memos.clip_pairs.get(clips, || {
                let sources = Sources::new(bank.data(), &[], bank.tables().clips[later.clip as usize].rig);
                doubtful_blocks(Backend::best(), sources, clips).0
            });
        }
    }
    doubtful
}

#[inline]
fn pair_of(one: &Layer, other: &Layer) -> [u32; 2] {
    [one.clip.min(other.clip), one.clip.max(other.clip)]
}

#[inline]
fn has_any(flips: &[Flips]) -> bool {
    flips.iter().fold(0, |bits, own| bits | own.negated | own.at_seam) != 0
}

impl Settler {
    /// Settles a pose whose flips start at `first` among those that are settled, and are 0 so far.
    #[inline(never)]
    fn settle(&mut self, bank: &Bank, masks: &Masks, change: &Change) {
        let &Change { now, old, new, first, words, .. } = change;
        self.standings.clear();
        let mut needs_keys = starts_to_lift(new, now);
        for (layer, flips) in new.iter().zip(self.settled[first..].chunks_exact_mut(words)) {
            let is_shown = layer.fade.weight(now) > 0.0;
            let found = old.find(bank.tables(), masks, layer, now);
            if let Some((place, crosses)) = found {
                flips.iter_mut().zip(old.flips_of(place)).for_each(|(own, old)| *own = old.past_seam(crosses));
            }
            self.standings.push(found.map_or(Standing::New, |_| Standing::Kept));
            needs_keys |= if is_shown { found.is_none() } else { layer.is_live() };
        }
        if needs_keys {
            self.read_keys(bank, masks, change);
        }
    }

    /// Has the kernel settle the pose.
    fn read_keys(&mut self, bank: &Bank, masks: &Masks, &Change { now, new, first, words, blocks, .. }: &Change) {
        let Self { settled, standings, samples, sample_standings, sample_flips, places, .. } = self;
        let t = bank.tables();
        samples.clear();
        sample_standings.clear();
        sample_flips.clear();
        places.clear();
        sample_layered(t, masks, new, now, Sampled::ShownOrComing, &mut |place, sample| {
            let (flips, crosses) = (&settled[first + place * words..][..words], is_on_odd_lap(&new[place], now));
            sample_flips.extend(flips.iter().map(|flips| flips.past_seam(crosses)));
            sample_standings.push(standings[place]);
            samples.push(sample);
            places.push(place);
        });
        let sources = Sources::new(bank.data(), &masks.rows, t.clips[new[0].clip as usize].rig);
        settle(Backend::best(), sources, blocks, samples, sample_standings, sample_flips);
        for (&place, flips) in places.iter().zip(sample_flips.chunks_exact(words)) {
            let crosses = changes_sign_by_seam(flips, &new[place], now);
            let own = &mut settled[first + place * words..][..words];
            own.iter_mut().zip(flips).for_each(|(own, flips)| *own = flips.past_seam(crosses));
        }
    }
}

impl View<'_> {
    /// Whether two models that play alike from `now` on also have their joints go the same ways round.
    pub(super) fn signs_agree(self, now: i64, models: [u16; 2]) -> bool {
        if self.flips.len() == 0 || models[0] == models[1] {
            return true;
        }
        let [own, other] = models.map(|model| Signed::of(self, model));
        !blends(own.layers, now) || own.lasting_flips(now).eq(other.lasting_flips(now))
    }
}

impl Span {
    /// Asks for what settling a fade from one layer to another will read.
    #[inline]
    pub(crate) fn prefetch_fade(&self, from: &Layer, to: &Layer) {
        self.bank.memos.clip_pairs.prefetch(pair_of(from, to));
    }

    /// Gives the actor these layers from `now` on. If its models change, they must be set first, and `last_poses` has for
    /// each the model whose pose it showed until now. Otherwise that is empty.
    #[inline]
    pub(super) fn set_layers(&mut self, actor: u32, now: Moment, layers: &[Layer], last_poses: &[u16]) {
        let needs_settling = if self.looks[actor as usize].flips.len() > 0 {
            !last_poses.is_empty() || !keeps_flips(self.latest_view(actor), layers, now.own)
        } else {
            layers.iter().any(|layer| layer.fade.changes_after(now.own))
        };
        if needs_settling {
            return self.set_settled_layers(actor, now, layers, last_poses);
        }
        self.revise(actor, now.crowd);
        let look = &mut self.looks[actor as usize];
        self.layers.set(&mut look.layers, layers);
        self.flips.own(&mut look.flips);
    }

    /// The driver's layers, to be changed in place from `now` on. None if others, or flips, would have to change with them.
    #[inline(always)]
    pub(crate) fn layers_to_edit(&mut self, actor: u32, now: i64) -> Option<&mut [Layer]> {
        if !self.is_edited_in_place(actor) {
            return None;
        }
        self.revise(actor, now);
        let block = &mut self.looks[actor as usize].layers;
        self.layers.own(block);
        Some(self.layers.get_mut(*block))
    }

    #[inline(never)]
    fn set_settled_layers(&mut self, actor: u32, at: Moment, layers: &[Layer], last_poses: &[u16]) {
        let mut settler = self.settler.take().unwrap_or_default();
        let (t, look, now) = (self.bank.tables(), self.latest_view(actor), at.own);
        let needs_flips = |pose: &[Layer]| {
            pose.first().is_some_and(|first| (first.clip as usize) < t.clips.len() && blends(pose, now))
        };
        let poses = || layers.chunk_by(|a, b| a.model == b.model);
        let (words, needs_any) = poses().fold((0, false), |(words, any), pose| {
            (words_for(t, &pose[pose.len() - 1]).max(words), any || needs_flips(pose))
        });
        let words = if needs_any && words * layers.len() <= MAX_LIST { words } else { 0 };
        settler.settled.clear();
        settler.settled.resize(words * layers.len(), Flips::default());
        let (had_any, mut next) = (has_any(look.flips()), 0);
        for new in poses().take_while(|_| words > 0) {
            let (model, first) = (new[0].model, next);
            next += new.len() * words;
            // A model that shares another's pose is drawn with that one's flips.
            if look.models().get(usize::from(model)).is_some_and(|own| own.pose != model) || !needs_flips(new) {
                continue;
            }
            let doubtful = doubtful_blocks_of(&self.bank, new);
            if doubtful == Blocks::NONE && !had_any {
                continue;
            }
            let old = Signed::of(look, last_poses.get(usize::from(model)).copied().unwrap_or(model));
            let old = if !old.flips.is_empty() && needs_flips(old.layers) { old } else { Signed::default() };
            let blocks = if has_any(old.flips) { Blocks::ALL } else { doubtful };
            if blocks != Blocks::NONE {
                settler.settle(&self.bank, &self.masks, &Change { now, old, new, first, words, blocks });
            }
        }
        self.revise(actor, at.crowd);
        self.layers.set(&mut self.looks[actor as usize].layers, layers);
        self.set_flips(actor, &settler.settled, words);
        self.settler = Some(settler);
    }

    /// For a look that has just been revised.
    pub(super) fn set_flips(&mut self, actor: u32, flips: &[Flips], words: usize) {
        let look = &mut self.looks[actor as usize];
        look.flip_words = words as u8;
        if flips.is_empty() {
            self.flips.free(std::mem::take(&mut look.flips));
        } else {
            self.flips.set(&mut look.flips, flips);
        }
    }

    /// What the kernels take for the pose of one of a look's models, whose layers are `layers`, at the actor's own `time`:
    /// each sample, with its words of flips if it has any.
    #[inline(always)]
    pub(crate) fn sample(
        &self,
        look: View,
        model: &Model,
        layers: &[Layer],
        time: i64,
        mut add: impl FnMut(Sample, Signs),
    ) {
        if look.flips.len() > 0 && blends(layers, time) {
            return self.sample_settled(look, model, time, &mut add);
        }
        sample(self.bank.tables(), &self.masks, layers, time, |_, sample| add(sample, Signs::NONE));
    }

    #[inline(never)]
    fn sample_settled(&self, look: View, model: &Model, time: i64, add: &mut impl FnMut(Sample, Signs)) {
        Signed::of(look, model.pose).sample(self.bank.tables(), &self.masks, time, add);
    }
}
