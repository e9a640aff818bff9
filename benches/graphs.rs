//! What the soldier graph costs against plain actors with the same layers, as ratios within one run.
//!
//!     cargo bench --bench graphs -- FOLDER
//!
//! The folder holds `gltf/Knight.glb`, from the KayKit Adventurers pack.

use std::time::Duration;
use throng::correction::Ground;
use throng::graph::ParameterId;
use throng::{ActorId, Bank, ClipId, Crowd, Events, Frame, MaskId, Playback, Stage, ms};
use throng_baker::{Baker, ClipSettings, MarkerKind, ModelFileSettings, Position, RigType};
use throng_sandbox::bench::{FRAME, Flock, Timings, time};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const ACTORS: usize = 10_000;
const ROUNDS: usize = 60;
/// In each round, after one that warms the caches.
const FRAMES: usize = 4;
/// Each actor attacks once in so many frames.
const ATTACK_EVERY: usize = 120;
const SOLDIER: &str = include_str!("../tests/data/graphs/soldier.animgraph.json");
/// Takes the place of the graph's closing bracket.
const GROUNDING: &str = r#", {"op": "add", "type": "motion.footGrounding", "as": "feet"},
    {"op": "connect", "from": "$body", "to": "$feet"}, {"op": "root", "node": "$feet"}]"#;
const TAKES: [(&str, &str); 7] = [
    ("Idle", "Idle"),
    ("Walking_A", "Walk"),
    ("Running_A", "Run"),
    ("2H_Melee_Idle", "Ready"),
    ("1H_Melee_Attack_Chop", "Attack"),
    ("Hit_A", "Hit"),
    ("Death_A", "Death"),
];

fn bake(folder: &str) -> Outcome<Bank> {
    let grounded = SOLDIER.trim_end().trim_end_matches(']').to_owned() + GROUNDING;
    let graphs = [("soldier.animgraph.json", SOLDIER), ("grounded.animgraph.json", &grounded)];
    let baker = Baker::new().input(format!("{folder}/gltf/Knight.glb")).input_files("graphs", graphs);
    let mut baker = baker.model_file("Knight.glb", ModelFileSettings::new().rig_type(RigType::Humanoid));
    for (take, name) in TAKES {
        let (settings, step) = (ClipSettings::new().name(name), || MarkerKind::Note("step".into()));
        let settings = match name {
            "Walk" | "Run" => settings.marker(step(), Position::Phase(0.25)).marker(step(), Position::Phase(0.75)),
            "Attack" => settings.marker(MarkerKind::Event, Position::Phase(0.5)),
            _ => settings,
        };
        baker = baker.clip(take, settings);
    }
    Ok(Bank::from_bytes(baker.bake()?.bytes())?)
}

/// Between the first and last thresholds, so that two clips blend. It wanders a little in every frame.
fn speed(actor: usize, frame: usize) -> f32 {
    let wave = (actor as f64 * 0.618_033_988_75 + frame as f64 / 600.0).fract() as f32;
    0.1 + 8.6 * (wave - 0.5).abs()
}

#[derive(Clone, Copy, PartialEq)]
struct Role {
    /// Without one, plain actors.
    graph: Option<&'static str>,
    /// Whether the upper body has its layer.
    fights: bool,
    /// Whether every actor gets a new speed in every frame, and attacks.
    is_busy: bool,
    /// Whether a plain actor's upper body is a masked stage, as a graph's is, or only one more clip in the blend.
    is_masked: bool,
}

struct Squad {
    role: Role,
    flock: Flock,
    actors: Vec<ActorId>,
    /// Speed, Combat and Attack.
    parameters: [ParameterId; 3],
    /// Idle, Walk, Run and Ready.
    clips: [ClipId; 4],
    frame: Frame,
    frames: usize,
    events: Events,
    ground: Vec<Ground>,
    /// Of the calls, of `advance`, and of that with drawing.
    timings: [Timings; 3],
}

impl Squad {
    fn new(bank: &Bank, role: Role) -> Outcome<Self> {
        let (mut crowd, graph) =
            (Crowd::new(bank.clone()), bank.graph_info(bank.graph(role.graph.unwrap_or("soldier"))?)?);
        let rig = bank.rig_info(graph.rig().ok_or("the graph has no clips")?)?;
        let mesh = rig.meshes().find(|mesh| mesh.rig().is_some()).ok_or("there is no skin")?;
        let actors = (0..ACTORS).map(|_| crowd.spawn(mesh.id())).collect::<Result<Vec<_>, _>>()?;
        let mask = crowd.add_mask(rig.id(), &[("@Spine", 1.0)])?;
        let mut squad = Self {
            role,
            flock: Flock::of(crowd, &actors),
            actors,
            parameters: [graph.parameter("Speed")?, graph.parameter("Combat")?, graph.parameter("Attack")?],
            clips: [bank.clip("Idle")?, bank.clip("Walk")?, bank.clip("Run")?, bank.clip("Ready")?],
            frame: Frame::new(),
            frames: 0,
            events: Events::new(),
            ground: Vec::new(),
            timings: Default::default(),
        };
        // Starting a few at a time scatters the phases.
        for index in 0..ACTORS {
            squad.start(index, graph.id(), mask)?;
            if index % 100 == 99 {
                squad.flock.crowd.advance(ms(37), &mut squad.events)?;
            }
        }
        Ok(squad)
    }

    fn start(&mut self, index: usize, graph: throng::GraphId, mask: MaskId) -> Outcome {
        let (crowd, actor, ready) = (&mut self.flock.crowd, self.actors[index], Playback::new(self.clips[3]));
        match self.role {
            Role { graph: Some(_), fights, .. } => {
                crowd.set_graph(actor, graph)?;
                crowd.graph(actor)?.set_float(self.parameters[1], fights.into())?;
            }
            Role { fights: false, .. } => {}
            Role { is_masked: true, .. } => _ = crowd.plain(actor)?.stage(Stage::over(0)).play(ready.mask(mask))?,
            _ => _ = crowd.plain(actor)?.blend(ready, Duration::ZERO)?,
        }
        self.steer(index)
    }

    fn steer(&mut self, index: usize) -> Outcome {
        let (crowd, actor, speed) = (&mut self.flock.crowd, self.actors[index], speed(index, self.frames));
        if self.role.graph.is_some() {
            let attacks = self.role.is_busy && self.role.fights && (index + self.frames).is_multiple_of(ATTACK_EVERY);
            let mut animator = crowd.graph(actor)?;
            animator.set_float(self.parameters[0], speed)?;
            if attacks {
                animator.set_trigger(self.parameters[2])?;
            }
            return Ok(());
        }
        let (low, along) = if speed < 1.5 { (0, speed / 1.5) } else { (1, (speed - 1.5) / 3.0) };
        for (clip, weight) in [(low, 1.0 - along), (low + 1, along)] {
            crowd.plain(actor)?.blend(Playback::new(self.clips[clip]).in_phase().weight(weight), Duration::ZERO)?;
        }
        Ok(())
    }

    /// The game's answers to the probes are timed too.
    fn draw(&mut self) -> Outcome {
        if self.role.graph == Some("grounded") {
            let crowd = &self.flock.crowd;
            let probes = crowd.span().ground_probes(crowd.now(), &self.flock.visible, &mut self.frame)?;
            self.ground.clear();
            self.ground
                .extend(probes.iter().map(|probe| Ground::new(0.2 * (probe.position.x % 1.0 - 0.5), [-0.2, 1.0, 0.0])));
            assert_eq!(self.ground.len(), 2 * ACTORS);
            self.frame.set_ground(&self.ground)?;
        }
        Ok(self.flock.draw(&mut self.frame)?)
    }

    fn take_turn(&mut self) -> Outcome {
        for frame in 0..=FRAMES {
            self.frames += 1;
            let (called, calls) =
                time(|| (0..if self.role.is_busy { ACTORS } else { 0 }).try_for_each(|index| self.steer(index)));
            let (advanced, advance) = time(|| self.flock.crowd.advance(FRAME, &mut self.events));
            let (drawn, drawing) = time(|| self.draw());
            called.and(drawn).and(Ok(advanced?))?;
            for (timings, duration) in
                self.timings.iter_mut().zip([calls, advance, advance + drawing]).filter(|_| frame > 0)
            {
                timings.add(duration, ACTORS);
            }
        }
        Ok(())
    }
}

fn run(bank: &Bank) -> Outcome {
    println!("{ACTORS} actors, one thread, {}; median ns for each actor in a frame", Frame::new().backend());
    for (title, fights) in [("marching, 2 layers", false), ("fighting, 3 layers", true)] {
        let role = |graph, is_busy| Role { graph, fights, is_busy, is_masked: true };
        let mut roles = vec![
            ("plain, left alone", role(None, false)),
            ("graph, left alone", role(Some("soldier"), false)),
            ("graph, busy", role(Some("soldier"), true)),
            ("graph, left alone, feet grounded", role(Some("grounded"), false)),
            ("graph, busy, feet grounded", role(Some("grounded"), true)),
            ("plain, new weights in every frame", role(None, true)),
        ];
        roles.extend(fights.then_some(("plain, left alone, with no mask", Role { is_masked: false, ..roles[0].1 })));
        let mut squads = roles.iter().map(|&(_, role)| Squad::new(bank, role)).collect::<Outcome<Vec<_>>>()?;
        (0..ROUNDS).try_for_each(|_| squads.iter_mut().try_for_each(Squad::take_turn))?;
        println!("\n{title:<36} calls advance +evaluate  ratio  layers  bytes");
        let plain = squads[0].timings[2].median();
        for ((label, _), squad) in roles.iter().zip(&squads) {
            let ([calls, advance, whole], crowd) = (squad.timings.each_ref().map(Timings::median), &squad.flock.crowd);
            let count = |&actor: &ActorId| Ok(crowd.span().layers(actor, crowd.now())?.count());
            let layers = squad.actors.iter().map(count).sum::<Outcome<usize>>()? as f64 / ACTORS as f64;
            let (ratio, bytes) = (whole / plain, crowd.memory() / ACTORS);
            println!("{label:<36} {calls:5.0} {advance:7.0} {whole:9.0} {ratio:5.2}x {layers:7.2} {bytes:6}");
        }
    }
    Ok(())
}

fn main() -> Outcome {
    let Some(folder) = std::env::args().skip(1).find(|argument| argument != "--bench") else {
        println!("This benchmark needs a folder with gltf/Knight.glb: cargo bench --bench graphs -- FOLDER");
        return Ok(());
    };
    let bank = bake(&folder)?;
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| run(&bank))
}
