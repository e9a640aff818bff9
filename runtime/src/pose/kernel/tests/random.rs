//! Seeded random rigs, clips, skins and layers, against the oracle.

use super::builder::{Builder, Key, NO_CHANGE};
use super::exact_joint;
use super::oracle::{self, Matrix64};
use super::{backends, sample};
use crate::Precision;
use crate::core::state::Memory;
use crate::pose::kernel::{
    Backend, Batches, Blocks, Flips, Op, Output, Sample, Sources, Standing, doubtful_blocks, settle,
};
use std::array::from_fn;
use throng_formats::bank::*;
use xxhash_rust::xxh3::xxh3_64;

const GUARD: f32 = -7.5e33;

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 += 1;
        (xxh3_64(&self.0.to_le_bytes()) % limit as u64) as usize
    }

    fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// From 0 to 1, on the grid that the kernels round a place between frames to.
    fn fraction(&mut self) -> f32 {
        self.below(32769) as f32 / 32768.0
    }

    fn within(&mut self, limit: f32) -> f32 {
        (self.fraction() * 2.0 - 1.0) * limit
    }

    fn shuffled(&mut self, count: usize) -> Vec<u16> {
        let mut order: Vec<u16> = (0..count as u16).collect();
        (1..count).for_each(|last| order.swap(last, self.below(last + 1)));
        order
    }

    /// `key` with one part changed. Scales stay at most 1, so that a long chain keeps to the rig's size.
    fn vary(&mut self, mut key: Key, part: usize, amount: f32) -> Key {
        for value in &mut key[PARTS[part].clone()] {
            *value = (*value + self.within(amount)).clamp(-1.0, 1.0);
        }
        let length = key[..4].iter().map(|value| value * value).sum::<f32>().sqrt();
        from_fn(|channel| if part == 0 && channel < 4 { key[channel] / length } else { key[channel] })
    }
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Chain,
    Tree,
    Forest,
}

/// What was made for one rig.
struct Made {
    joints: usize,
    /// The most joints from a root to a leaf. No bone is much longer than 1, so this is also the rig's size.
    depth: usize,
    clips: Vec<u32>,
    additive: u32,
    skins: Vec<u32>,
    mask: u32,
}

struct Pose {
    rig: u32,
    samples: Vec<Sample>,
    /// Skins, and their first lines.
    palettes: Vec<(u32, u32)>,
    joints: Vec<u32>,
}

/// What the poses of a job are like.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Unmasked sums, with one skin that is in the rig's order.
    Plain,
    Anything,
    /// As [`Self::Anything`], and also with sums that are added, and a second mask that leaves out whole blocks.
    Differences,
}

struct Job {
    bank: BankData,
    masks: Vec<RowValues>,
    rigs: Vec<Made>,
    poses: Vec<Pose>,
    lines: u32,
}

fn frames(random: &mut Random, base: &[Key], slots: &[u16]) -> Vec<Vec<Key>> {
    let mut frames = vec![base.to_vec(); 2 + random.below(4)];
    // For each block and part: at rest, still or moving.
    let kinds: Vec<[usize; 3]> = (0..64).map(|_| [random.below(3), random.below(3), random.below(6) % 4 % 3]).collect();
    for (joint, &slot) in slots.iter().enumerate() {
        for (part, kind) in kinds[usize::from(slot) / BLOCK].into_iter().enumerate().filter(|&(_, kind)| kind > 0) {
            let mut still = random.vary(frames[0][joint], part, 0.3);
            if part == 0 && random.one_in(2) {
                still[..4].iter_mut().for_each(|value| *value = -*value);
            }
            let moves = kind == 2 && !random.one_in(3);
            let channels = PARTS[part].clone();
            for frame in &mut frames {
                let mut key = if moves { random.vary(still, part, 0.2) } else { still };
                if part > 0 && (usize::from(slot) / BLOCK).is_multiple_of(2) {
                    // A still row among moving ones.
                    key[channels.start] = still[channels.start];
                }
                frame[joint][channels.clone()].copy_from_slice(&key[channels.clone()]);
            }
        }
    }
    frames
}

fn rig(random: &mut Random, builder: &mut Builder, masks: &mut Vec<RowValues>, joints: usize, shape: Shape) -> Made {
    let (mut parents, mut path, mut depth) = (Vec::new(), Vec::new(), 0);
    for joint in 0..joints as u16 {
        match shape {
            Shape::Tree if !path.is_empty() && random.one_in(4) => path.truncate(1 + random.below(path.len())),
            Shape::Forest if random.one_in(3) => path.truncate(random.below(path.len() + 1)),
            _ => {}
        }
        parents.push(path.last().copied().unwrap_or(NO_PARENT));
        path.push(joint);
        depth = depth.max(path.len());
    }
    let spare_slots = random.pick(&[0, 0, 40]);
    let slots = &random.shuffled((joints + spare_slots).min(MAX_JOINTS))[..joints];
    let rest: Vec<Key> = (0..joints)
        .map(|_| {
            let turned = random.vary(NO_CHANGE, 0, 3.0);
            let mut key = random.vary(turned, 1, 0.5);
            if random.one_in(30) {
                key[7 + random.below(3)] = random.pick(&[-1.0, 0.0, 0.5]);
            }
            key
        })
        .collect();
    let rig = builder.rig(&parents, slots, &rest);

    let mut clip = |base: &[Key], flags| {
        let frames = frames(random, base, slots);
        builder.clip(rig, &frames, flags, || random.pick(&[8, 16]))
    };
    let clips = vec![clip(&rest, 0), clip(&rest, 0), clip(&rest, 0)];
    let additive = clip(&vec![[0., 0., 0., 1., 0., 0., 0., 0., 0., 0.]; joints], Clip::ADDITIVE);

    let in_order: Vec<u16> = (0..joints as u16).filter(|&joint| joint == 0 || !random.one_in(8)).collect();
    let repeats = (0..1 + random.below(joints)).map(|_| random.below(joints) as u16).collect();
    let skins = [in_order, random.shuffled(joints), repeats].map(|order| {
        let joint = |&joint: &u16| SkinJoint { inverse_bind: from_fn(|_| random.within(0.5)), joint: joint.into() };
        builder.skin(rig, order.iter().map(joint))
    });
    let rows = (0..64).map(|_| RowValues(from_fn(|_| random.pick(&[0.0, 0.0, 0.25, 0.7, 1.0]))));
    let mask = Run::append(masks, rows).start;
    masks.extend((0..64).map(|block| RowValues(from_fn(|lane| f32::from(block % 2 == 1 && lane > 6)))));
    Made { joints, depth, clips, additive, skins: skins.to_vec(), mask }
}

impl Job {
    fn new(seed: u64, rigs: &[(usize, Shape)], poses: usize, style: Style) -> Self {
        let (mut random, mut builder, mut masks) = (Random(seed << 32), Builder::new(), Vec::new());
        let rigs = rigs.iter().map(|&(joints, shape)| rig(&mut random, &mut builder, &mut masks, joints, shape));
        let rigs = rigs.collect();
        let mut job = Self { bank: builder.finish(), masks, rigs, poses: Vec::new(), lines: 0 };
        (0..poses).for_each(|_| job.add_pose(&mut random, style));
        job
    }

    fn add_pose(&mut self, random: &mut Random, style: Style) {
        let (rig, tables) = (random.below(self.rigs.len()), self.bank.tables());
        let made = &self.rigs[rig];
        let layered = style != Style::Plain && random.one_in(2);
        let (mut is_additive, mut last_mask) = (false, NONE);
        let samples = (0..random.below(6)).map(|_| {
            let mut op = if layered { random.pick(&[Op::Blend, Op::Blend, Op::Override, Op::Add]) } else { Op::Blend };
            if style == Style::Differences && layered {
                op = random.pick(&[op, op, op, op, Op::AddSum, Op::Reference, Op::Difference, Op::DifferenceFromRest]);
            }
            is_additive = op == Op::AddSum || is_additive && op == Op::Blend;
            let clip = if op == Op::Add || is_additive { made.additive } else { random.pick(&made.clips) };
            let frame = random.below(tables.clips[clip as usize].frames as usize - 1) as u32;
            let alpha = if random.one_in(5) { random.pick(&[0.0, 1.0]) } else { random.fraction() };
            let mut mask = if layered && random.one_in(2) { made.mask } else { NONE };
            if style == Style::Differences && layered {
                mask = random.pick(&[mask, last_mask, last_mask, made.mask + 64]);
            }
            last_mask = mask;
            let weight = random.pick(&[0.0, 0.05, 0.3, 0.5, 0.8, 1.0]);
            Sample { place: KeyPlace { frame, alpha }, mask, ..sample(op, clip, weight) }
        });
        let mut pose = Pose { rig: rig as u32, samples: samples.collect(), palettes: Vec::new(), joints: Vec::new() };
        let mut skins = vec![made.skins[0]];
        if style != Style::Plain {
            skins = (0..random.below(4)).map(|_| random.pick(&made.skins)).collect();
            pose.joints = (0..random.pick(&[0, 0, 1, 10])).map(|_| random.below(made.joints) as u32).collect();
        }
        for skin in skins {
            self.lines += random.pick(&[0, 0, 1]);
            pose.palettes.push((skin, self.lines));
            self.lines += palette_lines(tables.skins[skin as usize].joints.len);
        }
        self.poses.push(pose);
    }

    /// The output with a guard line at each end, and then the joints that were asked for.
    fn run(&self, batches: &mut Batches, backend: Backend, misalignment: usize, stream: bool) -> Vec<f32> {
        batches.clear();
        for (index, pose) in self.poses.iter().enumerate() {
            pose.samples.iter().for_each(|&sample| batches.add_sample(sample, crate::pose::kernel::Signs::NONE));
            assert_eq!(batches.end_pose(pose.rig), index as u32);
        }
        let mut tickets = Vec::new();
        for (index, pose) in (0..).zip(&self.poses) {
            pose.palettes.iter().for_each(|&(skin, line)| batches.add_palette(index, skin, line));
            tickets.extend(pose.joints.iter().map(|&joint| batches.add_joint(index, joint)));
        }
        let mut buffer = vec![RowValues([GUARD; 16]); self.lines as usize + 3];
        let guarded = &mut bytemuck::cast_slice_mut(&mut buffer)[misalignment..][..(self.lines as usize + 2) * 16];
        batches.run(
            backend,
            &self.bank,
            &self.masks,
            &[],
            None,
            Output::new(&mut guarded[16..][..self.lines as usize * 16], Precision::Single, stream),
        );
        guarded.iter().chain(tickets.iter().flat_map(|&ticket| batches.joint(ticket))).copied().collect()
    }

    /// What [`Self::run`] should give, and how far off each number may be. It checks the exact path on the way.
    fn expected(&self) -> Vec<(f64, f64)> {
        let tables = self.bank.tables();
        let mut expected = vec![(f64::from(GUARD), 0.0); (self.lines as usize + 2) * 16];
        for pose in &self.poses {
            let joints = oracle::pose(tables, &self.masks, pose.rig, &pose.samples);
            // Half of what two back ends may differ by.
            let tolerance = 0.5e-5 * self.rigs[pose.rig as usize].depth as f64;
            let near = |matrix: Matrix64| matrix.map(|value| (value, tolerance));
            for &(skin, line) in &pose.palettes {
                let skin = tables.skins[skin as usize].joints.of(tables.skin_joints);
                let palette = &mut expected[(line as usize + 1) * 16..][..(skin.len() * 12).next_multiple_of(16)];
                palette.fill((0.0, 0.0));
                for (matrix, joint) in palette.as_chunks_mut().0.iter_mut().zip(skin) {
                    *matrix = near(oracle::product(&joints[joint.joint as usize], &joint.inverse_bind.map(f64::from)));
                }
            }
            for &joint in &pose.joints {
                let exact = exact_joint(Sources::new(&self.bank, &self.masks, pose.rig), &pose.samples, joint);
                assert_near(&exact, &near(joints[joint as usize]), "the exact path");
                expected.extend(near(joints[joint as usize]));
            }
        }
        expected
    }

    fn check(&self, batches: &mut Batches) {
        let expected = self.expected();
        for backend in backends() {
            let streamed = self.run(batches, backend, 0, true);
            assert_near(&streamed, &expected, backend.as_str());
            for (misalignment, stream) in [(0, false), (1, true), (8, true), (7, false)] {
                assert!(self.run(batches, backend, misalignment, stream) == streamed, "{backend} at {misalignment}");
            }
        }
    }
}

fn assert_near(got: &[f32], expected: &[(f64, f64)], what: &str) {
    assert_eq!(got.len(), expected.len());
    for (index, (&got, &(value, tolerance))) in got.iter().zip(expected).enumerate() {
        assert!((f64::from(got) - value).abs() <= tolerance, "{what}: number {index} is {got} and not {value}");
    }
}

#[test]
fn every_size_and_shape_of_rig_agrees_with_the_oracle() {
    let mut batches = Batches::default();
    for (seed, joints) in (0..).zip([1, 2, 3, 4, 15, 16, 17, 67, 1024]) {
        for shape in [Shape::Chain, Shape::Tree, Shape::Forest] {
            for style in [Style::Plain, Style::Anything] {
                Job::new(seed, &[(joints, shape)], 19, style).check(&mut batches);
            }
        }
    }
}

#[test]
fn any_count_of_poses_agrees_with_the_oracle() {
    let mut batches = Batches::default();
    for poses in [0, 1, 3, 4, 5, 8, 9, 15, 16, 17, 33, 100] {
        for style in [Style::Plain, Style::Anything] {
            Job::new(100 + poses as u64, &[(37, Shape::Tree)], poses, style).check(&mut batches);
        }
    }
}

#[test]
fn differences_and_added_sums_agree_with_the_oracle() {
    for (seed, poses) in (600..).zip([1, 15, 17, 400]) {
        Job::new(seed, &[(50, Shape::Tree)], poses, Style::Differences).check(&mut Batches::default());
    }
}

#[test]
fn poses_of_many_rigs_in_any_order_agree_with_the_oracle() {
    let dozen: Vec<_> = (0..12).map(|rig| (2 + 5 * rig, Shape::Tree)).collect();
    Job::new(200, &dozen, 400, Style::Anything).check(&mut Batches::default());
    Job::new(201, &[(2, Shape::Chain); 300], 700, Style::Anything).check(&mut Batches::default());
}

#[test]
fn what_the_scratch_last_held_changes_nothing() {
    let job = Job::new(300, &[(20, Shape::Tree), (41, Shape::Forest)], 50, Style::Anything);
    let other = Job::new(301, &[(90, Shape::Chain)], 70, Style::Anything);
    for backend in backends() {
        let mut used = Batches::default();
        other.run(&mut used, Backend::best(), 0, false);
        assert!(job.run(&mut used, backend, 0, false) == job.run(&mut Batches::default(), backend, 0, false));
    }
}

#[test]
fn the_same_work_again_takes_no_more_memory() {
    let job = Job::new(400, &[(67, Shape::Tree), (5, Shape::Chain)], 100, Style::Anything);
    let mut batches = Batches::default();
    assert_eq!(batches.memory(), 0);
    job.run(&mut batches, Backend::best(), 0, false);
    let memory = batches.memory();
    assert!(memory > 67 * size_of::<Matrix>());
    for _ in 0..3 {
        job.run(&mut batches, Backend::best(), 0, false);
        assert_eq!(batches.memory(), memory);
    }
}

/// The oracle vouches for these joints' values elsewhere. This pins their bits, which lockstep peers must share.
#[test]
fn exact_joints_have_the_same_bits_on_every_machine() {
    let job = Job::new(500, &[(30, Shape::Tree)], 40, Style::Anything);
    let joints = job.poses.iter().flat_map(|pose| (0..30).map(move |joint| (pose, joint)));
    let joints =
        joints.map(|(pose, joint)| exact_joint(Sources::new(&job.bank, &job.masks, pose.rig), &pose.samples, joint));
    assert_eq!(xxh3_64(bytemuck::cast_slice(&joints.collect::<Vec<_>>())), 14_401_950_502_180_069_906);
}

/// Sockets depend on flips, so lockstep peers with different CPUs must settle the same ones.
#[test]
fn every_back_end_settles_the_same_flips() {
    let job = Job::new(700, &[(90, Shape::Tree)], 200, Style::Differences);
    let settled = |backend| {
        let poses = job.poses.iter().flat_map(|pose| {
            let (count, sources) = (pose.samples.len(), Sources::new(&job.bank, &job.masks, pose.rig));
            let mut flips = vec![Flips::default(); 3 * count];
            for standing in [Standing::New, Standing::Kept] {
                settle(backend, sources, Blocks::ALL, &pose.samples, &vec![standing; count], &mut flips);
            }
            flips
        });
        Vec::from_iter(poses)
    };
    let portable = settled(Backend::Portable);
    assert!(portable.iter().filter(|flips| flips.negated != 0).count() > 100);
    backends().for_each(|backend| assert!(settled(backend) == portable, "{backend}"));
}

#[test]
fn two_clips_need_no_flips_outside_their_doubtful_blocks() {
    const JOINTS: u16 = 4 * BLOCK as u16;
    let (mut random, mut builder) = (Random(900), Builder::new());
    let parents = Vec::from_iter((0..JOINTS).map(|_| NO_PARENT));
    let rig = builder.rig(&parents, &Vec::from_iter(0..JOINTS), &[NO_CHANGE; JOINTS as usize]);
    // One joint of each block wanders, by steps that are small in some blocks and large in others.
    let clips = [(); 30].map(|()| {
        let mut frames = vec![vec![NO_CHANGE; JOINTS.into()]; 6];
        for joint in (3..usize::from(JOINTS)).step_by(BLOCK) {
            let (mut key, amount) = (NO_CHANGE, random.pick(&[0.1, 0.3, 0.7]));
            for frame in &mut frames {
                key = random.vary(key, 0, amount);
                frame[joint] = key;
            }
        }
        builder.clip(rig, &frames, 0, || random.pick(&[8, 16]))
    });
    let bank = builder.finish();
    let (sources, mut spared, mut flipped) = (Sources::new(&bank, &[], rig), 0, 0);
    for _ in 0..2000 {
        let pair = [random.pick(&clips), random.pick(&clips)];
        let doubtful = doubtful_blocks(Backend::Portable, sources, pair);
        assert!(backends().all(|backend| doubtful_blocks(backend, sources, pair) == doubtful));
        let samples = pair.map(|clip| {
            let place = KeyPlace { frame: random.below(5) as u32, alpha: random.fraction() };
            Sample { clip, place, weight: 0.5, mask: NONE, flips: NONE, op: Op::Blend }
        });
        let [everywhere, in_doubt] = [Blocks::ALL, doubtful].map(|blocks| {
            let mut flips = [Flips::default(); 2];
            settle(Backend::best(), sources, blocks, &samples, &[Standing::New; 2], &mut flips);
            flips
        });
        assert_eq!(everywhere, in_doubt);
        spared += 4 - doubtful.0.count_ones();
        flipped += everywhere[1].negated.count_ones();
    }
    assert!(spared > 2000 && flipped > 100, "{spared} blocks were spared, and {flipped} joints flipped");
}

#[test]
fn filling_writes_every_whole_line_of_the_buffer_and_nothing_else() {
    for backend in backends() {
        for (start, len, stream) in [(16, 0, true), (16, 64, true), (16, 37, true), (3, 50, true), (16, 50, false)] {
            let mut buffer = [RowValues([GUARD; 16]); 6];
            let floats: &mut [f32] = bytemuck::cast_slice_mut(&mut buffer);
            Output::new(&mut floats[start..start + len], Precision::Single, stream).fill(backend);
            for (index, &value) in floats.iter().enumerate() {
                assert_eq!(value, if (start..start + len / 16 * 16).contains(&index) { 1.0 } else { GUARD });
            }
        }
    }
}
