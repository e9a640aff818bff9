//! Groups a rig's joints into blocks, so that its clips have few rows that move and few that need 16 bits.

use super::motion::Channels;
use super::quantise::Slots;
use super::survey::Sweep;
use throng_formats::bank::{BLOCK, CHANNELS, PARTS, RowValues};
use xxhash_rust::xxh3::xxh3_128;

/// The tolerance that the search for keys usually ends at, as a share of the bound.
const USUAL_TOLERANCE: f64 = 0.3;
/// What the time to sample a row is worth, in bytes for each frame: for a row that moves, and for a part that is posed.
const MOVING_ROW_COST: u64 = 4;
const POSED_PART_COST: u64 = 2;
/// How many times more a byte counts than the preference that breaks ties.
const TIE_BREAK: u64 = 16;
/// How many rows the search may price, which bounds its time whatever the size of the rig.
const WORK: usize = 30_000_000;
/// The most clips that have a say, picked by a hash of their names. New slots mean new keys for all of a rig's clips, so
/// on a rig with hundreds, a change to one should seldom move them.
const SAMPLE: usize = 48;

/// What one clip asks of the joints.
pub struct Demand {
    frames: u64,
    /// For each joint, a bit for each channel: whether it leaves the neutral pose, moves, and needs 16 bits.
    joints: Vec<[u16; 3]>,
}

impl Demand {
    pub fn new(frames: usize, sweeps: &[[Sweep; CHANNELS]], neutral: &[Channels], bound: f64) -> Self {
        let tolerance = USUAL_TOLERANCE * bound;
        let bits =
            |holds: &dyn Fn(usize) -> bool| (0..CHANNELS).map(|channel| u16::from(holds(channel)) << channel).sum();
        let joints = sweeps.iter().zip(neutral).map(|(sweeps, neutral)| {
            [
                bits(&|channel| sweeps[channel].strays_from(neutral[channel], tolerance)),
                bits(&|channel| sweeps[channel].moves(tolerance)),
                bits(&|channel| sweeps[channel].needs_16_bits(tolerance)),
            ]
        });
        Self { frames: frames as u64, joints: joints.collect() }
    }

    /// The bytes, and time counted as bytes, that a block costs this clip.
    fn cost(&self, block: &[Option<usize>; BLOCK]) -> u64 {
        let joints = || block.iter().flatten().map(|&joint| self.joints[joint]);
        let [posed, moving, wide] =
            joints().fold([0; 3], |all, own| [all[0] | own[0], all[1] | own[1], all[2] | own[2]]);
        let key_bytes: u32 = joints().map(|[_, moves, _]| moves.count_ones() + (moves & wide).count_ones()).sum();
        let parts = PARTS.iter().filter(|part| posed & ((1 << part.end) - (1 << part.start)) != 0).count() as u64;
        let frame = u64::from(key_bytes) + MOVING_ROW_COST * u64::from(moving.count_ones()) + POSED_PART_COST * parts;
        let bytes =
            self.frames * frame + size_of::<RowValues>() as u64 * u64::from(posed.count_ones() + moving.count_ones());
        // No single swap frees a block in which several joints move, so ties go to blocks that are all one or the other.
        let movers = joints().filter(|[_, moves, _]| *moves != 0).count();
        TIE_BREAK * bytes + (movers * (BLOCK - movers)) as u64
    }
}

/// Those of a rig's clips that have a say in its slots.
pub fn sample<T>(clips: &[T], name: impl Fn(&T) -> &str) -> Vec<&T> {
    let mut clips: Vec<_> = clips.iter().collect();
    // This hash decides a bank's bytes, so it must not follow the cache's format.
    let hash = |name: &str| xxh3_128(&[&(name.len() as u64).to_le_bytes(), name.as_bytes()].concat());
    clips.sort_by_cached_key(|clip| hash(name(clip)));
    clips.truncate(SAMPLE);
    clips
}

pub fn choose_slots(joints: usize, demands: &[Demand]) -> Slots {
    // How many frames each joint has in which its scale, translation or rotation has a need.
    let need = |joint: usize, level: usize, part: usize| -> u64 {
        let mask = (1 << PARTS[part].end) - (1 << PARTS[part].start);
        demands.iter().map(|clip| clip.frames * u64::from((clip.joints[joint][level] & mask).count_ones())).sum()
    };
    let activity: Vec<[u64; 5]> = (0..joints)
        .map(|at| [need(at, 1, 2), need(at, 1, 1), need(at, 2, 0), need(at, 1, 0), need(at, 0, 0)])
        .collect();
    let mut order: Vec<usize> = (0..joints).collect();
    order.sort_by_key(|&joint| {
        let [scales, shifts, wide, turns, posed] = activity[joint];
        std::cmp::Reverse((4 * (scales + shifts) + wide + turns, posed))
    });
    let mut blocks: Vec<[Option<usize>; BLOCK]> =
        order.chunks(BLOCK).map(|joints| std::array::from_fn(|lane| joints.get(lane).copied())).collect();
    swap_while_cheaper(&mut blocks, demands);
    // Lanes that move next to each other leave no gaps in a frame.
    for block in &mut blocks {
        block.sort_by_key(|joint| {
            std::cmp::Reverse(joint.map(|at| (activity[at][0] + activity[at][1], activity[at][3])))
        });
    }
    Slots(blocks)
}

fn swap_while_cheaper(blocks: &mut [[Option<usize>; BLOCK]], demands: &[Demand]) {
    let cost = |block: &[Option<usize>; BLOCK]| demands.iter().map(|clip| clip.cost(block)).sum::<u64>();
    let mut tries = WORK / (2 * CHANNELS * demands.len().max(1));
    let mut improved = true;
    while std::mem::take(&mut improved) {
        // Neighbours first: the joints are in order of activity, so the best swaps are between them.
        let count = blocks.len();
        for (one, other) in (1..count).flat_map(|apart| (apart..count).map(move |other| (other - apart, other))) {
            let Some(left) = tries.checked_sub(BLOCK * BLOCK) else { return };
            tries = left;
            let mut least = cost(&blocks[one]) + cost(&blocks[other]);
            for (lane, other_lane) in (0..BLOCK * BLOCK).map(|pair| (pair / BLOCK, pair % BLOCK)) {
                let (mut first, mut second) = (blocks[one], blocks[other]);
                std::mem::swap(&mut first[lane], &mut second[other_lane]);
                let swapped = cost(&first) + cost(&second);
                if swapped < least {
                    (blocks[one], blocks[other], least, improved) = (first, second, swapped, true);
                }
            }
        }
    }
}
