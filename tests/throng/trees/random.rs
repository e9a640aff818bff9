//! Random calls, beside a plain model of the rules that keeps every node, in `f64`, and never sleeps.

use super::puppet::*;
use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::sync::LazyLock;
use throng::tree::{Flag, Set};
use throng::{Bank, ms};

/// Each node's name and parent. A name that is no clip's is a group.
const NODES: [(&str, usize); 16] = [
    ("root", 0),
    ("body", 0),
    ("idle", 1),
    ("wave", 1),
    ("move", 1),
    ("walk", 4),
    ("fast", 4),
    ("run", 6),
    ("limp", 6),
    ("act", 1),
    ("reload", 9),
    ("throw", 9),
    ("lean", 9),
    ("lean_left", 12),
    ("blink", 0),
    ("squint", 0),
];
const SYNC: usize = 4;
const ADDITIVE: usize = 12;

static NESTED: LazyLock<Bank> = LazyLock::new(|| {
    let text = "body { idle \n wave \n move : loopsync { walk \n fast { run \n limp } }
        act { reload \n throw \n lean : additive { lean_left } } } \n blink \n squint";
    bake(&[("nested", text)])
});

fn clip(node: usize) -> Option<&'static Clip> {
    CLIPS.iter().find(|clip| clip.name == NODES[node].0)
}

fn children(node: usize) -> impl Iterator<Item = usize> {
    (1..NODES.len()).filter(move |&child| NODES[child].1 == node)
}

/// The node and its ancestors, without the root.
fn line(node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(node), |&node| Some(NODES[node].1)).take_while(|&node| node != 0)
}

fn owner(node: usize) -> Option<usize> {
    line(node).find(|&above| above == SYNC).or(clip(node).map(|_| node))
}

#[derive(Clone, Copy, Default)]
struct State {
    weight: f64,
    goal: f64,
    left: f64,
    rate: f64,
    time: f64,
    /// Cycles a second in the last update.
    pace: f64,
    is_flagged: bool,
    has_ended: bool,
}

#[derive(Clone, Debug)]
enum Call {
    Set { node: usize, weight: f64, blend: f64, rate: f64, options: [bool; 5] },
    Clear(usize, f64),
    Update(u64),
}

struct Model([State; NODES.len()]);

impl Model {
    fn is_visible(&self, node: usize) -> bool {
        line(node).all(|node| self.0[node].weight > 0.0)
            && (clip(node).is_some() || children(node).any(|child| self.is_visible(child)))
    }

    fn aim(&mut self, node: usize, goal: f64, blend: f64, rate: f64, is_flagged: bool) {
        let own = &mut self.0[node];
        own.left = (goal - own.weight).abs() * blend;
        if own.left < 0.001 {
            (own.weight, own.left) = (goal, 0.0);
        } else if own.weight == 0.0 {
            own.weight = 0.001 * goal;
        }
        *own = State { goal, rate, is_flagged, has_ended: own.has_ended && !is_flagged, ..*own };
    }

    fn fade(&mut self, node: usize, time: f64) {
        let (cuts, own) = (!self.is_visible(node) || time < 0.001, &mut self.0[node]);
        let left = if own.goal > 0.0 { time } else { own.left.min(time) };
        (own.weight, own.left) = if cuts { (0.0, 0.0) } else { (own.weight, left) };
        (own.goal, own.is_flagged) = (0.0, false);
    }

    fn knob(&mut self, node: usize, goal: f64, blend: f64) {
        let siblings = || children(NODES[node].1).filter(move |&other| other != node);
        let most = siblings().map(|other| self.0[other].weight).fold((goal - self.0[node].weight).abs(), f64::max);
        siblings().for_each(|other| self.fade(other, most * blend));
    }

    fn rewind(&mut self, node: usize) {
        (self.0[node].time, self.0[node].pace, self.0[node].has_ended) = (0.0, 0.0, false);
    }

    fn frequency(&self, node: usize) -> f64 {
        if let Some(clip) = clip(node) {
            return if clip.seconds > 0.0 { 1e3 / f64::from(clip.seconds * 1e3) } else { 0.0 };
        }
        let moving = || {
            children(node).map(|child| (self.0[child], self.frequency(child))).filter(|(own, f)| own.weight * f > 0.0)
        };
        moving().map(|(own, f)| own.weight * own.rate * f).sum::<f64>()
            / moving().map(|(own, _)| own.weight).sum::<f64>().max(1e-300)
    }

    /// A leaf's share of something that those clips cover.
    fn share(&self, node: usize, covers: &dyn Fn(&Clip) -> bool) -> f64 {
        fn is_covered(model: &Model, node: usize, covers: &dyn Fn(&Clip) -> bool) -> bool {
            let below = || children(node).any(|child| child != ADDITIVE && is_covered(model, child, covers));
            model.0[node].weight > 0.0 && clip(node).map_or_else(below, covers)
        }
        let part = |node: usize| {
            let rivals = children(NODES[node].1).filter(|&other| other != ADDITIVE && is_covered(self, other, covers));
            let sum = if node == ADDITIVE { 1.0 } else { rivals.map(|other| self.0[other].weight).sum() };
            if is_covered(self, node, covers) { self.0[node].weight / sum } else { 0.0 }
        };
        line(node).map(part).product()
    }

    /// Gives each node's notes, and the travel.
    fn update(&mut self, dt: f64) -> (Vec<Vec<&'static str>>, f64) {
        let earlier = Model(self.0);
        for (node, record) in NODES.iter().enumerate().skip(1) {
            let (is_hidden, own) = (line(record.1).any(|above| self.0[above].weight == 0.0), &mut self.0[node]);
            if is_hidden || own.left < dt + 0.001 {
                (own.weight, own.left) = (own.goal, 0.0);
            } else {
                (own.weight, own.left) = (own.weight + (own.goal - own.weight) * dt / own.left, own.left - dt);
            }
        }
        let left = |node: usize| earlier.0[node].left.min(dt);
        let is_in_use = |node: usize| earlier.0[node].weight + self.0[node].weight > 0.0;
        let moves =
            |node: usize| clip(node).is_some_and(|clip| clip.travel > 0.0) && line(node).all(|up| up != ADDITIVE);
        let movers = || (0..NODES.len()).filter(|&node| is_in_use(node) && moves(node));
        let fades_out_in = |node| line(node).filter(|&up| self.0[up].weight == 0.0).map(left).reduce(f64::min);
        let last_fade = movers().filter_map(fades_out_in).filter(|&seconds| seconds > 0.0).reduce(f64::max);
        let blend_time = last_fade.unwrap_or_else(|| movers().flat_map(line).map(left).fold(0.0, f64::max));
        let (mut notes, mut travel, before) = (vec![Vec::new(); NODES.len()], 0.0, self.0);
        for (node, clip) in (0..NODES.len()).filter_map(|node| Some((node, clip(node)?))) {
            let owner = owner(node).unwrap();
            let (from, frequency) = (before[owner].time, self.frequency(owner));
            let pace = frequency * line(owner).map(|node| self.0[node].rate).product::<f64>();
            let pace = if self.is_visible(owner) || frequency > 0.0 { pace } else { before[owner].pace };
            let to = if clip.loops { from + dt * pace } else { (from + dt * pace).min(1.0) };
            // Its share goes evenly from the old to the new over the blend time.
            let [old, new] = [&earlier, self].map(|model| model.share(node, &|clip| clip.travel > 0.0));
            let blended = if pace > 0.0 { blend_time.min((to - from) / pace) } else { 0.0 };
            let of_old = blended - blended * blended / (2.0 * blend_time.max(1e-9));
            travel += f64::from(clip.travel) * (new * (to - from) + (old - new) * of_old * pace);
            if !self.is_visible(owner) {
                self.rewind(owner);
                continue;
            }
            (self.0[owner].time, self.0[owner].pace) = (if clip.loops { to.fract() } else { to }, pace);
            if !(self.0[node].is_flagged && self.is_visible(node) && line(node).all(|node| self.0[node].goal > 0.0)) {
                continue;
            }
            if !clip.loops && self.0[node].has_ended {
                continue;
            }
            for lap in (0..=if clip.loops { to as usize } else { 0 }).map(|lap| lap as f64) {
                let ends = to >= lap + 1.0 || clip.seconds == 0.0;
                let passed =
                    clip.notes.iter().filter(|(_, at)| from < 1.0 && from <= lap + at && (lap + at < to || ends));
                notes[node].extend(passed.map(|&(text, _)| text).chain(ends.then_some("end")));
                self.0[node].has_ended = ends;
            }
        }
        (notes, travel)
    }
}

fn call() -> impl Strategy<Value = Call> {
    let (node, blend) = (|| 1..NODES.len(), || prop::sample::select(&[0.0, 0.0, 0.11, 0.47, 1.3][..]));
    let (weight, rate) =
        (prop::sample::select(&[0.0, 0.3, 1.0, 1.0, 2.5][..]), prop::sample::select(&[0.0, 0.61, 1.0, 1.0, 2.3][..]));
    let options = [0.3, 0.3, 0.2, 0.2, 0.5].map(prop::bool::weighted);
    prop_oneof![
        5 => (node(), weight, blend(), rate, options).prop_map(|(node, weight, blend, rate, options)| Call::Set { node, weight, blend, rate, options }),
        1 => (node(), blend()).prop_map(|(node, blend)| Call::Clear(node, blend)),
        6 => prop::sample::select(&[17u64, 133, 131, 1709][..]).prop_map(Call::Update),
    ]
}

fn play(calls: &[Call]) {
    let (mut p, mut model) =
        (Puppet::on(&NESTED, "nested"), Model([State { rate: 1.0, ..State::default() }; NODES.len()]));
    let root = p.node("root");
    for call in calls {
        match *call {
            Call::Set { node, weight, blend, rate, options: [knob, all, limited, restart, flag] } => {
                let flag = flag && weight > 0.0 && clip(node).is_some();
                p.set(NODES[node].0, weight as f32, blend, |set| {
                    let named = |set: Set| set.flagged(Flag::named(NODES[node].0));
                    let options: [(bool, &dyn Fn(Set) -> Set); 5] = [
                        (knob, &Set::knob),
                        (all, &|set| set.knob_all(root)),
                        (limited, &Set::limited),
                        (restart, &Set::restart),
                        (flag, &named),
                    ];
                    options.iter().fold(set.rate(rate as f32), |set, (on, option)| if *on { option(set) } else { set })
                });
                if knob || all {
                    model.knob(node, weight, blend);
                }
                model.aim(node, weight, blend, rate, flag);
                for above in line(node).skip(1) {
                    if all {
                        model.knob(above, 1.0, blend);
                    }
                    if all || !limited && model.0[above].goal == 0.0 {
                        model.aim(above, 1.0, blend, 1.0, false);
                    }
                }
                owner(node).filter(|_| restart).into_iter().for_each(|owner| model.rewind(owner));
            }
            Call::Clear(node, blend) => {
                p.clear(NODES[node].0, blend);
                (node..NODES.len())
                    .filter(|&below| line(below).any(|up| up == node))
                    .for_each(|below| model.fade(below, blend));
            }
            Call::Update(millis) => {
                let (notes, travel) = model.update(millis as f64 / 1e3);
                p.step(ms(millis));
                let moved = f64::from(std::mem::take(&mut p.moved).translation().z);
                // A changing share is summed in slices, which is not exact where a one-shot ends within one.
                assert!((moved - travel).abs() < 5e-3 + 2e-4 * travel, "it moved {moved}, not {travel}");
                for (node, expected) in notes.iter().enumerate() {
                    let own = p.notes.iter().filter(|(flag, ..)| *flag == Some(Flag::named(NODES[node].0)));
                    assert_eq!(
                        own.map(|(_, text, _)| text.as_str()).collect::<Vec<_>>(),
                        *expected,
                        "{}",
                        NODES[node].0
                    );
                }
                p.notes.clear();
                for joint in JOINTS {
                    let share = |node| model.share(node, &|clip| clip.covers.contains(&joint)) as f32;
                    let expected: Vec3 =
                        (0..NODES.len()).filter_map(|node| Some(mark(clip(node)?.name) * share(node))).sum();
                    let found = p.joint(joint, p.crowd.now());
                    assert!(found.abs_diff_eq(expected, 5e-4), "{joint} is at {found}, not {expected}");
                }
            }
        }
        for (node, &(name, _)) in NODES.iter().enumerate().skip(1) {
            p.weights(&format!("{name} {}", model.0[node].weight));
            if let Some(owner) = owner(node) {
                p.times(&format!("{name} {}", model.0[owner].time));
            }
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn weights_times_notes_poses_and_travel_follow_the_rules(calls in prop::collection::vec(call(), 60)) {
        play(&calls);
    }
}
