//! Each part alone, on the built-in army: `cargo bench --bench parts`.

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use std::hint::black_box;
use throng::{ActorId, Backend, Bank, Crowd, Events, Frame, Spawn, ms};
use throng_sandbox::army;
use throng_sandbox::bench::{Flock, Subject};

const ACTORS: usize = 10_000;

fn bank() -> Bank {
    Bank::from_bytes(army::bake().unwrap().bytes()).unwrap()
}

fn spawn_all(crowd: &mut Crowd) -> Vec<ActorId> {
    let units = army::UNITS.map(|name| crowd.bank().unit(name).unwrap());
    (0..ACTORS).map(|index| crowd.spawn(Spawn::from(units[index % units.len()]).seed(index as u64)).unwrap()).collect()
}

fn kernels(criterion: &mut Criterion) {
    let (subject, pool) =
        (Subject::largest(&bank()).unwrap(), rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
    let mut group = criterion.benchmark_group("evaluate");
    group.throughput(Throughput::Elements(ACTORS as u64));
    for &backend in Backend::ALL.iter().filter(|backend| backend.is_available()) {
        for layers in [1, 2, 4] {
            let (mut flock, mut frame) =
                (Flock::new(&subject, ACTORS, layers).unwrap(), Frame::with_backend(backend).unwrap());
            group.bench_function(format!("{backend}/{layers}"), |bencher| {
                bencher.iter(|| pool.install(|| flock.draw(&mut frame).unwrap()))
            });
        }
    }
}

fn turns(criterion: &mut Criterion) {
    let (mut crowd, mut events) = (Crowd::new(bank()), Events::new());
    let (actors, states) =
        (spawn_all(&mut crowd), ["attack_melee", "attack_ranged"].map(|state| crowd.bank().name(state).unwrap()));
    let mut group = criterion.benchmark_group("advance");
    group.throughput(Throughput::Elements(ACTORS as u64));
    let mut bench = |name: &str, command: &dyn Fn(&mut throng::UnitCommands, usize)| {
        let mut turn = 0;
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                turn += 1;
                actors.iter().for_each(|&actor| command(&mut crowd.unit(actor).unwrap(), turn));
                crowd.advance(ms(200), &mut events).unwrap();
            });
        });
    };
    bench("idle", &|_, _| {});
    bench("marching", &|unit, turn| _ = unit.walk(1.0 + (turn % 8) as f32 / 16.0).unwrap());
    bench("changing state", &|unit, turn| _ = unit.attack(states[turn % 2], throng::Attack::every(ms(1000))).unwrap());
    bench("fighting", &|_, _| {});
}

fn spawning(criterion: &mut Criterion) {
    let (mut crowd, mut events) = (Crowd::new(bank()), Events::new());
    let mut group = criterion.benchmark_group("roster");
    group.throughput(Throughput::Elements(ACTORS as u64)).bench_function("spawn and despawn", |bencher| {
        bencher.iter(|| {
            let actors = spawn_all(&mut crowd);
            crowd.advance(ms(200), &mut events).unwrap();
            actors.into_iter().for_each(|actor| crowd.despawn(actor).unwrap());
            crowd.advance(ms(200), &mut events).unwrap();
        });
    });
}

fn banks(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let (path, files) = (folder.path().join("army.throng"), army::files());
    army::bake().unwrap().write(&path).unwrap();
    let mut group = criterion.benchmark_group("bank");
    group.bench_function("open", |bencher| bencher.iter(|| Bank::open(black_box(&path)).unwrap()));
    // SAFETY: the file is this benchmark's own, and is not written again.
    group.bench_function("map", |bencher| bencher.iter(|| unsafe { Bank::map(black_box(&path)) }.unwrap()));
    group.sample_size(10).bench_function("bake", |bencher| {
        let bake = |files: Vec<_>| throng_baker::Baker::new().input_files("army", files).bake().unwrap();
        bencher.iter_batched(|| files.clone(), bake, BatchSize::PerIteration);
    });
}

criterion_group!(parts, kernels, turns, spawning, banks);
criterion_main!(parts);
