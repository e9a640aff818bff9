//! From weights to layers.
//!
//! Weights are normalised for each joint at each group. Joints that the same leaves cover form a class and have the same
//! shares. The kernels normalise each joint once more, so a class's shares may all be scaled; scaled to agree with the
//! other classes, nearly every leaf needs one layer, with its clip's cover as its mask.

use super::live::Live;
use super::masks::MaskCache;
use super::update::Row;
use crate::Stage;
use crate::core::clock::Fade;
use crate::core::layer::{Layer, Timing};
use crate::core::state::state;
use crate::drivers::Turn;
use std::ops::Range;
use throng_formats::bank::NONE;
use throng_formats::bank::trees::Node;
use wide::f32x4;

/// A leaf with a clip, and a weight at the start or the end of the turn.
#[derive(Clone, Copy)]
struct Leaf {
    place: usize,
    clip: u32,
    cover: u32,
    /// Its first part, or `NONE`.
    first: u32,
    /// Whether it takes part in the root motion, and its share of that at the start and the end of the turn.
    moves: bool,
    motion: [f32; 2],
}

/// One layer: a leaf on those joints where it has these weights at the start and the end of the turn.
#[derive(Clone, Copy)]
struct Part {
    weights: [f32; 2],
    /// The same leaf's next part, or `NONE`.
    next: u32,
}

/// For the pose at the start and the end of the turn, and then the same for root motion.
type Lanes = f32x4;

#[derive(Default)]
pub(super) struct Mixer {
    leaves: Vec<Leaf>,
    /// Sets of joints as bits, one after another: the classes, and the joints of each part.
    classes: Vec<u64>,
    joints: Vec<u64>,
    parts: Vec<Part>,
    /// For each row: the weight of its children that cover the class in hand, and its share of that class.
    sums: Vec<Lanes>,
    shares: Vec<Lanes>,
    pub masks: MaskCache,
}

state!(Mixer: leaves, classes, joints, parts, sums, shares, masks);

fn nth(set: usize, words: usize) -> Range<usize> {
    set * words..(set + 1) * words
}

impl Mixer {
    /// For how many seconds the shares of root motion change: until the last clip that fades out has gone, or else for as
    /// long as any blends. Only clips that have root motion count, so that no other blend draws the change out.
    fn motion_blends_for(&self, rows: &[Row]) -> f32 {
        let movers = || self.leaves.iter().filter(|leaf| leaf.moves).map(|leaf| &rows[leaf.place]);
        let fades = movers().map(|row| row.fades_out_in).filter(|&seconds| seconds > 0.0 && seconds.is_finite());
        fades.reduce(f32::max).unwrap_or_else(|| movers().fold(0.0, |longest, row| row.blends_for.max(longest)))
    }

    /// Commits the actor's layers, whose weights change between the two instants.
    pub fn mix(&mut self, live: &Live, rows: &[Row], [from, to]: [i64; 2], turn: &mut Turn) {
        let t = live.t;
        self.leaves.clear();
        for (place, own) in live.nodes.iter().enumerate().filter(|(_, own)| own.weight + own.earlier_weight > 0.0) {
            let &Node { clip, cover, .. } = live.node(own.node);
            if let Some(record) = t.clips.get(clip as usize) {
                let moves = record.root_track != 0 && !rows[place].is_additive;
                self.leaves.push(Leaf { place, clip, cover, first: NONE, moves, motion: [0.0; 2] });
            }
        }
        let count = t.rigs.get(live.record.rig as usize).map_or(1, |rig| rig.joints.len as usize);
        let words = count.div_ceil(64);
        let all = |word: usize| u64::MAX >> ((word + 1) * 64).saturating_sub(count);
        let cover = |leaf: &Leaf, word: usize| {
            all(word) & if leaf.cover == NONE { u64::MAX } else { t.trees.covers[leaf.cover as usize + word] }
        };
        self.find_classes(words, all, cover);
        self.parts.clear();
        self.joints.clear();
        for class in 0..self.classes.len() / words {
            let set = &self.classes[nth(class, words)];
            let word = set.iter().position(|&bits| bits != 0).unwrap_or(0);
            let bits = set[word];
            self.share(live, rows, |leaf| cover(leaf, word) & bits != 0);
            self.add_parts(rows, nth(class, words));
        }

        let until = to.min(from + (f64::from(self.motion_blends_for(rows)) * 1e6 + 0.5) as i64);
        for stage in [Stage::BASE, Stage::additive(0)] {
            for leaf in self.leaves.iter().filter(|leaf| rows[leaf.place].is_additive == (stage != Stage::BASE)) {
                let (mut next, clock) = (leaf.first as usize, rows[leaf.place].clock);
                let [earlier_motion, mut motion] = leaf.motion;
                if earlier_motion != motion && from < until {
                    let change = earlier_motion - motion;
                    turn.draft.push(Layer::waning(leaf.clip, clock, [from, until], change, Timing::STEPPED));
                }
                if leaf.first == NONE && motion > 0.0 {
                    turn.draft.push(Layer::stepped(leaf.clip, clock, Fade::level(0.0), motion));
                }
                while let Some(&Part { weights: [start, end], next: after }) = self.parts.get(next) {
                    let joints = &self.joints[nth(next, words)];
                    let is_whole = joints.iter().enumerate().all(|(word, &bits)| bits == all(word));
                    let mask = if is_whole { 0 } else { self.masks.get(live.record.rig, joints, turn) };
                    let fade = if start == end { Fade::level(end) } else { Fade::across(from, to, start, end) };
                    let layer = Layer::stepped(leaf.clip, clock, fade, std::mem::take(&mut motion));
                    turn.draft.push(Layer { stage, ..layer.with_mask(mask) });
                    next = after as usize;
                }
            }
        }
        turn.commit_mix();
    }

    /// Splits the joints by each leaf's cover.
    fn find_classes(&mut self, words: usize, all: impl Fn(usize) -> u64, cover: impl Fn(&Leaf, usize) -> u64) {
        self.classes.clear();
        self.classes.extend((0..words).map(all));
        for leaf in self.leaves.iter().filter(|leaf| leaf.cover != NONE) {
            for class in 0..self.classes.len() / words {
                let set = &self.classes[nth(class, words)];
                let has = |flip: u64| set.iter().enumerate().any(|(word, bits)| bits & (cover(leaf, word) ^ flip) != 0);
                if has(0) && has(u64::MAX) {
                    for (word, place) in nth(class, words).enumerate() {
                        self.classes.push(self.classes[place] & cover(leaf, word));
                        self.classes[place] &= !cover(leaf, word);
                    }
                }
            }
        }
    }

    /// Finds every node's shares of one class, and of the root motion, which is mixed like one more joint.
    fn share(&mut self, live: &Live, rows: &[Row], covers: impl Fn(&Leaf) -> bool) {
        let count = live.nodes.len();
        self.sums.clear();
        self.sums.resize(count + 1, Lanes::ZERO);
        self.shares.resize(count + 1, Lanes::ZERO);
        let (sums, shares, rows) = (&mut self.sums[..=count], &mut self.shares[..=count], &rows[..=count]);
        for leaf in &self.leaves {
            let (covers, moves) = (f32::from(covers(leaf)), f32::from(leaf.moves));
            sums[leaf.place] = [covers, covers, moves, moves].into();
        }
        let is_added = |place: usize| rows[place].is_additive && !rows[usize::from(rows[place].above)].is_additive;
        for (place, own) in live.nodes.iter().enumerate().rev() {
            let weights = Lanes::from([own.earlier_weight, own.weight, own.earlier_weight, own.weight]);
            shares[place] = weights & sums[place].simd_gt(Lanes::ZERO);
            if !is_added(place) {
                sums[usize::from(rows[place].above)] += shares[place];
            }
        }
        shares[count] = Lanes::ONE;
        for (place, row) in rows[..count].iter().enumerate() {
            let above = usize::from(row.above);
            let sum = if is_added(place) { Lanes::ONE } else { sums[above].fast_max(Lanes::splat(f32::MIN_POSITIVE)) };
            shares[place] = shares[above] * (shares[place] / sum);
        }
    }

    /// Gives the class in hand to each leaf that has a share of it.
    fn add_parts(&mut self, rows: &[Row], class: Range<usize>) {
        // The leaf that is heaviest so far keeps its weight. The bounds keep the sum well above what the kernels ignore.
        let scale = [0, 1].map(|lane| {
            let known = self.leaves.iter().filter(|leaf| leaf.first != NONE && !rows[leaf.place].is_additive);
            let pairs = known
                .map(|leaf| (self.parts[leaf.first as usize].weights[lane], self.shares[leaf.place].to_array()[lane]));
            let heaviest = pairs.filter(|&(_, share)| share > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
            heaviest.map(|(weight, share)| weight / share).filter(|scale| (1e-3..1e4).contains(scale)).unwrap_or(1.0)
        });
        // Scales that differ between the ends would make the shares change unevenly in between.
        let scale = if (0.9..1.1).contains(&(scale[0] / scale[1])) { scale } else { [1.0; 2] };
        for leaf in &mut self.leaves {
            let shares = self.shares[leaf.place].to_array();
            leaf.motion = [shares[2], shares[3]];
            let weights =
                [0, 1].map(|lane| shares[lane] * if rows[leaf.place].is_additive { 1.0 } else { scale[lane] });
            if weights == [0.0; 2] {
                continue;
            }
            let is_alike =
                |part: &Part| (0..2).all(|lane| (part.weights[lane] - weights[lane]).abs() <= 1e-5 * weights[lane]);
            let (mut last, mut next) = (NONE, leaf.first);
            while let Some(part) = self.parts.get(next as usize).filter(|part| !is_alike(part)) {
                (last, next) = (next, part.next);
            }
            if next == NONE {
                let new = self.parts.len() as u32;
                *self.parts.get_mut(last as usize).map_or(&mut leaf.first, |last| &mut last.next) = new;
                self.parts.push(Part { weights, next: NONE });
                self.joints.extend_from_slice(&self.classes[class.clone()]);
            } else {
                let joints = self.joints[nth(next as usize, class.len())].iter_mut();
                joints.zip(&self.classes[class.clone()]).for_each(|(own, more)| *own |= more);
            }
        }
    }
}
