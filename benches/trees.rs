//! What anim trees cost, as ratios within one run. `docs/performance.md` has the method.
//!
//!     cargo bench --bench trees -- Knight.glb

use std::time::Duration;
use throng::tree::{Flag, NodeId, Set};
use throng::{ActorId, Bank, Crowd, Events, Frame, Playback, ms};
use throng_baker::{Baker, ClipSettings, MarkerKind, Position};
use throng_sandbox::bench::{Flock, Timings, time};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const ACTORS: usize = 10_000;
const ROUNDS: usize = 300;
/// The four live leaves, with the take that each plays. The last covers the upper body alone.
const LEAVES: [(&str, &str); 4] =
    [("stand", "Idle"), ("walk", "Walking_A"), ("run", "Running_A"), ("reload", "1H_Ranged_Reload")];

/// A tree with those leaves and so many nodes in all. The fillers go into the leaves' groups, the first 900 to `body`.
fn tree(nodes: usize) -> String {
    let mut fillers = (0..nodes - 8).map(|filler| format!("filler{filler}\n"));
    let [body, gait, arms] =
        [nodes * 3 / 10, nodes * 3 / 10, nodes].map(|most| fillers.by_ref().take(most).collect::<String>());
    format!("body {{ {body} stand \n gait : loopsync {{ walk \n {gait} run }} \n arms {{ {arms} reload }} }}")
}

fn bake(model: &str) -> Outcome<Bank> {
    let mut baker =
        Baker::new().input(model).input_files("trees", [("small.atr", tree(30)), ("large.atr", tree(3000))]);
    for (leaf, take) in LEAVES {
        let settings = ClipSettings::new().name(leaf).marker(MarkerKind::Note("step".into()), Position::Phase(0.25));
        baker = baker.clip(take, if leaf == "reload" { settings.cover(["spine"]) } else { settings });
    }
    Ok(Bank::from_bytes(baker.bake()?.bytes())?)
}

/// From 0.5 to 1.5, and different for each actor and leaf.
fn spread(actor: usize, leaf: usize) -> f32 {
    0.5 + ((actor * 4 + leaf) as f64 * 0.618_033_988_75).fract() as f32
}

struct Squad {
    flock: Flock,
    actors: Vec<ActorId>,
    leaves: [NodeId; 4],
    body: NodeId,
}

impl Squad {
    /// Without a tree, plain actors that blend the same four clips in full.
    fn new(bank: &Bank, tree: Option<&str>) -> Outcome<Self> {
        let (mut crowd, info) = (Crowd::new(bank.clone()), bank.tree_info(bank.tree(tree.unwrap_or("small"))?)?);
        let leaves = LEAVES.map(|(leaf, _)| info.node(leaf).expect("the tree was made with it"));
        let rig = bank.rig_info(info.rig().ok_or("the tree has no clips")?)?;
        let mesh = rig.meshes().find(|mesh| mesh.rig().is_some()).ok_or("there is no skin")?;
        let actors = (0..ACTORS).map(|_| crowd.spawn(mesh.id())).collect::<Result<Vec<_>, _>>()?;
        for (index, &actor) in actors.iter().enumerate() {
            for (place, leaf) in leaves.into_iter().enumerate() {
                let (weight, rate) = (spread(index + 7, place), spread(index, place));
                if tree.is_some() {
                    let set = Set::new(leaf).weight(weight).rate(rate);
                    crowd.tree(actor)?.use_tree(info.id())?.set(if place == 1 {
                        set.flagged(Flag::named("step"))
                    } else {
                        set
                    })?;
                } else {
                    let clip = bank.node_info(leaf)?.clip().ok_or("a leaf has no clip")?;
                    crowd.plain(actor)?.blend(Playback::new(clip).weight(weight).rate(rate), Duration::ZERO)?;
                }
            }
        }
        // Their own rates scatter the phases.
        crowd.advance(Duration::from_secs(20), &mut Events::new())?;
        Ok(Self { flock: Flock::of(crowd, &actors), actors, leaves, body: info.node("body")? })
    }

    /// Gives each actor's walk a new weight, which it takes a second or so to reach.
    fn reweigh(&mut self, round: usize) -> Outcome {
        for (index, &actor) in self.actors.iter().enumerate() {
            self.flock
                .crowd
                .tree(actor)?
                .set(Set::new(self.leaves[1]).weight(spread(index + round, 0)).blend(ms(2000)))?;
        }
        Ok(())
    }

    /// A knob through the widest group, a clear and a query, for each actor.
    fn call(&mut self, round: usize) -> Outcome {
        for &actor in &self.actors {
            let mut tree = self.flock.crowd.tree(actor)?;
            tree.set(Set::new(self.leaves[round % 4]).knob_all(self.body))?.clear(self.leaves[3], ms(300))?;
            std::hint::black_box(tree.state()?.phase(self.leaves[1])?);
        }
        Ok(())
    }
}

fn run(bank: &Bank) -> Outcome {
    let [mut plain, mut small, mut large, mut busy] = [
        Squad::new(bank, None)?,
        Squad::new(bank, Some("small"))?,
        Squad::new(bank, Some("large"))?,
        Squad::new(bank, Some("large"))?,
    ];
    let (mut frame, mut frames, mut calls) = (Frame::new(), <[Timings; 3]>::default(), <[Timings; 2]>::default());
    for round in 0..ROUNDS {
        if round % 12 == 0 {
            busy.reweigh(round)?;
        }
        for (squad, timings) in [&mut plain, &mut large, &mut busy].into_iter().zip(&mut frames) {
            timings.add(squad.flock.frame(&mut frame)?, ACTORS);
        }
    }
    let [plain, steady, fading] = frames.map(|timings| timings.median());
    println!("{ACTORS} actors, one thread, {}; ns for each actor in a frame", frame.backend());
    println!("plain, four layers                    {plain:6.0}");
    println!("tree, four leaves, steady weights     {steady:6.0}  {:.2}x", steady / plain);
    println!("tree, every actor in mid-blend        {fading:6.0}  {:.2}x", fading / plain);

    let bytes = [&small, &large].map(|squad| squad.flock.crowd.memory() as f64 / ACTORS as f64);
    for round in 0..ROUNDS {
        for (squad, timings) in [&mut small, &mut large].into_iter().zip(&mut calls) {
            let (done, duration) = time(|| squad.call(round));
            timings.add(done.map(|()| duration)?, 3 * ACTORS);
            squad.flock.crowd.advance(ms(50), &mut Events::new())?;
        }
    }
    println!("                     30 nodes  3,000 nodes");
    for (what, [small, large]) in
        [("bytes for each actor", bytes), ("ns for each call", calls.map(|timings| timings.median()))]
    {
        println!("{what:<21}{small:8.0} {large:12.0}  {:.2}x", large / small);
    }
    Ok(())
}

fn main() -> Outcome {
    let Some(model) = std::env::args().skip(1).find(|argument| argument != "--bench") else {
        println!(
            "This benchmark needs the Knight of the KayKit Adventurers pack: cargo bench --bench trees -- Knight.glb"
        );
        return Ok(());
    };
    let bank = bake(&model)?;
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| run(&bank))
}
