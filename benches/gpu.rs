//! What `prepare_instances` costs beside posing on the CPU, as ratios within one run, on one thread.
//!
//!     cargo bench --bench gpu -- MODEL...

use throng::gpu::Instances;
use throng::{ActorId, Bank, Crowd, Events, Frame, Spawn};
use throng_baker::Baker;
use throng_sandbox::army;
use throng_sandbox::bench::{FRAME, Flock, Subject, Timings, time};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const POSED: usize = 50_000;
const PREPARED: usize = 1_000_000;
const ROUNDS: usize = 40;

fn bake(baker: Baker) -> Outcome<Bank> {
    Ok(Bank::from_bytes(baker.bake()?.bytes())?)
}

fn marching(bank: &Bank, count: usize) -> Outcome<Flock> {
    let (mut crowd, mut actors) = (Crowd::new(bank.clone()), Vec::new());
    for (seed, name) in (0..count as u64).zip(army::UNITS.iter().cycle()) {
        actors.push(crowd.spawn(Spawn::from(bank.unit(name)?).seed(seed))?);
        crowd.unit(actors[actors.len() - 1])?.walk(1.4)?;
    }
    crowd.advance(FRAME, &mut Events::new())?;
    Ok(Flock::of(crowd, &actors))
}

fn compare(title: &str, mut posed: Flock, mut prepared: Flock) -> Outcome {
    let actors: Vec<ActorId> = prepared.visible.drain(..).map(|visible| visible.actor()).collect();
    let (mut frame, mut instances, mut events) = (Frame::new(), Instances::new(), Events::new());
    let [mut full, mut cheap] = [(); 2].map(|()| Timings::default());
    for _ in 0..ROUNDS {
        posed.crowd.advance(FRAME, &mut events)?;
        prepared.crowd.advance(FRAME, &mut events)?;
        let (drawn, duration) = time(|| posed.draw(&mut frame));
        full.add(drawn.map(|()| duration)?, posed.visible.len());
        let span = prepared.crowd.span();
        let (listed, duration) = time(|| span.prepare_instances(span.end(), &actors, &mut instances));
        cheap.add(listed.map(|()| duration)?, actors.len());
    }
    if !instances.left_out().is_empty() {
        return Err("some actors are left out, so the figures would mean nothing".into());
    }
    let (full, cheap, bytes) = (full.median(), cheap.median(), instances.as_bytes().len() / actors.len());
    let ratio = cheap * PREPARED as f64 / (full * POSED as f64);
    println!("| {title} | {full:.0} ns | {cheap:.1} ns, {bytes} bytes | {ratio:.2} |");
    Ok(())
}

fn run() -> Outcome {
    let army = bake(Baker::new().input_files("built-in army", army::files()))?;
    let models: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let bank = if models.is_empty() { army.clone() } else { bake(models.iter().fold(Baker::new(), Baker::input))? };
    let subject = Subject::largest(&bank).ok_or("the models have no clips")?;
    println!("| Actors | `plan` and `evaluate` | `prepare_instances` | {PREPARED} prepared against {POSED} posed |");
    for (layers, title) in [(1, "one clip"), (2, "two clips")] {
        let title = format!("{} joints, {title}", subject.joints);
        compare(&title, Flock::new(&subject, POSED, layers)?, Flock::new(&subject, PREPARED, layers)?)?;
    }
    compare("the built-in army's units, with props", marching(&army, POSED)?, marching(&army, PREPARED)?)
}

fn main() -> Outcome {
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(run)
}
