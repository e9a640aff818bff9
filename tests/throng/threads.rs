//! A turn has the same result on any threads.

use crate::fixtures::{Dice, evaluate};
use crate::properties::extras;
use crate::snapshots::menagerie::{BANK, Menagerie};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use throng::*;

/// Enough actors for a turn to be spread.
const ACTORS: usize = 640;

#[derive(Clone, Copy)]
enum Manner {
    AtOnce,
    InTurn,
    /// As an engine might that is shutting down.
    NotAtAll,
}

struct Engine {
    threads: usize,
    manner: Manner,
    calls: AtomicUsize,
}

impl Engine {
    fn new(threads: usize, manner: Manner) -> Arc<Self> {
        Arc::new(Self { threads, manner, calls: AtomicUsize::new(0) })
    }

    fn take_calls(&self) -> usize {
        self.calls.swap(0, Ordering::Relaxed)
    }
}

impl Workers for Engine {
    fn threads(&self) -> usize {
        self.threads
    }

    fn run(&self, tasks: usize, task: &(dyn Fn() + Sync)) {
        self.calls.fetch_add(1, Ordering::Relaxed);
        match self.manner {
            Manner::AtOnce => std::thread::scope(|scope| (0..tasks).for_each(|_| _ = scope.spawn(task))),
            Manner::InTurn => (0..tasks).for_each(|_| task()),
            Manner::NotAtAll => {}
        }
    }
}

/// All that a turn leaves behind.
struct Record {
    events: Vec<Event>,
    hash: u64,
    snapshot: Vec<u8>,
    /// At the turn's start, within it and at its end.
    pictures: Vec<Vec<[f32; 12]>>,
}

fn play(crowd: &mut Crowd, actors: &[ActorId], step: Duration) -> Record {
    let mut events = Events::new();
    crowd.advance(step, &mut events).unwrap();
    let span = crowd.span();
    let shown = Vec::from_iter(actors.iter().copied().filter(|&actor| span.contains(actor)));
    let picture = |time| {
        let (draws, palettes) = evaluate(span, time, &shown, Backend::best());
        let matrices = draws.iter().flat_map(|draw| std::iter::once(draw.world()).chain(palettes.of(draw)));
        matrices.map(|matrix| matrix.to_array()).collect()
    };
    let pictures = Vec::from([span.start(), span.start() + step / 2, span.end()].map(picture));
    Record { events: events.to_vec(), hash: crowd.lockstep_hash(), snapshot: crowd.snapshot(), pictures }
}

/// Plays a game on one thread, and then on several in each manner. `turn` gives the commands of the turn with a number,
/// and plays it.
fn agrees_on_any_threads<G: Clone>(
    game: &G,
    crowd_of: impl Fn(&mut G) -> &mut Crowd,
    turns: usize,
    turn: impl Fn(&mut G, usize) -> Record,
) {
    let engines = [
        Engine::new(1, Manner::AtOnce),
        Engine::new(2, Manner::InTurn),
        Engine::new(3, Manner::AtOnce),
        Engine::new(usize::MAX, Manner::NotAtAll),
    ];
    let mut games = engines.each_ref().map(|engine| {
        let mut game = game.clone();
        crowd_of(&mut game).set_workers(Some(engine.clone()));
        game
    });
    let mut events = 0;
    for number in 0..turns {
        let [alone, spread @ ..] = games.each_mut().map(|game| turn(game, number));
        events += alone.events.len();
        for (own, engine) in spread.iter().zip(&engines[1..]) {
            let place = format!("in turn {number}, with {} threads", engine.threads);
            assert!(own.snapshot == alone.snapshot, "{place}: {:?}", first_difference(&alone.snapshot, &own.snapshot));
            assert_eq!(own.hash, alone.hash, "{place}");
            assert!(own.events == alone.events, "the events differ {place}");
            assert!(own.pictures == alone.pictures, "the poses differ {place}");
        }
    }
    let [alone, spread @ ..] = engines.map(|engine| engine.take_calls());
    assert!(events > 100 && alone == 0 && spread.iter().all(|&calls| calls >= turns / 2), "{events}, {spread:?}");
}

/// Reports a note every 130 ms.
struct Metronome(Name);

impl Driver for Metronome {
    type State = u32;
    type Command = ();

    fn name(&self) -> &str {
        "metronome"
    }

    fn step(&self, beats: &mut u32, cue: Cue<()>, turn: &mut Turn) -> Result<()> {
        if matches!(cue, Cue::Event(_)) {
            return Ok(());
        }
        *beats += 1;
        turn.note(self.0).and_then(|()| turn.wake_in(ms(130)))
    }
}

#[test]
fn every_driver_with_timed_commands_spawns_and_despawns() {
    let mut menagerie = Menagerie::new(ACTORS, 3);
    let metronome = menagerie.crowd.add_driver(Metronome(BANK.name("release").unwrap())).unwrap();
    for _ in 0..20 {
        menagerie.crowd.spawn(Spawn::from(BANK.rig("puppet.glb").unwrap()).driver(metronome)).unwrap();
    }
    agrees_on_any_threads(
        &menagerie,
        |game| &mut game.crowd,
        14,
        |game, number| {
            game.command();
            play(&mut game.crowd, &game.actors, ms([200, 0, 70, 130, 900][number % 5]))
        },
    );
}

fn army() -> (Crowd, Vec<ActorId>) {
    let (mut crowd, units) =
        (Crowd::new(BANK.clone()), Vec::from_iter(BANK.units().filter(|unit| unit.name().starts_with("units/"))));
    let spawn = |index: usize| crowd.spawn(Spawn::from(units[index % units.len()].id()).seed(index as u64)).unwrap();
    let actors = (0..ACTORS).map(spawn).collect();
    (crowd, actors)
}

/// Gives a unit up to three orders, of which a new speed is the likeliest. Those for one that has another driver are refused.
fn order(crowd: &mut Crowd, actor: ActorId, dice: &mut Dice) -> Result<()> {
    for _ in 0..dice.below(4) {
        let time = crowd.now() + dice.pick(&[ms(0), ms(0), ms(0), ms(40), ms(200)]);
        let mut unit = crowd.unit(actor)?.at(time);
        match dice.below(10) {
            0 => unit.attack(BANK.name("attack_melee")?, Attack::every(ms(300) + dice.millis(700))),
            1 => unit.select(Selection::VARIANT, BANK.name(dice.pick(&["carry_wood", "idle"]))?),
            2 => unit.idle(),
            _ => unit.walk(dice.pick(&[0.9, 1.0, 1.1])),
        }?;
    }
    Ok(())
}

#[test]
fn units_with_overlays_aims_props_hosts_and_time_scales() {
    agrees_on_any_threads(
        &army(),
        |(crowd, _)| crowd,
        12,
        |(crowd, actors), number| {
            let mut dice = Dice(number as u64);
            for &actor in actors.iter() {
                _ = order(crowd, actor, &mut dice);
                if number > 0 && dice.below(3) == 0 {
                    extras::command(crowd, actor, dice.pick(actors), &mut dice);
                }
            }
            play(crowd, actors, ms(200))
        },
    );
}

#[test]
fn a_turn_so_long_that_looks_are_abridged() {
    agrees_on_any_threads(
        &army(),
        |(crowd, _)| crowd,
        2,
        |(crowd, actors), number| {
            for &actor in actors.iter().step_by(5) {
                let time = crowd.now() + ms(50_000 * (1 + number as u64));
                crowd
                    .unit(actor)
                    .unwrap()
                    .at(time)
                    .attack(BANK.name("attack_melee").unwrap(), Attack::every(ms(900)))
                    .unwrap();
            }
            play(crowd, actors, ms(240_000))
        },
    );
}

#[test]
fn rayon_gives_what_one_thread_does() {
    let [alone, spread] = [1, 4].map(|threads| {
        let ((mut crowd, actors), mut dice) = (army(), Dice(5));
        actors.iter().for_each(|&actor| order(&mut crowd, actor, &mut dice).unwrap());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        (pool.install(|| play(&mut crowd, &actors, ms(1500))), crowd.memory())
    });
    assert!(spread.1 > alone.1, "jobs have had buffers");
    assert!(!alone.0.events.is_empty() && spread.0.events == alone.0.events && spread.0.snapshot == alone.0.snapshot);
}

#[test]
fn workers_outlast_a_rollback_and_a_change_of_bank() -> Result<()> {
    let ((mut crowd, actors), engine, mut events) = (army(), Engine::new(2, Manner::InTurn), Events::new());
    let (saved, mut alone) = (crowd.clone(), crowd.clone());
    alone.set_workers(Some(Engine::new(1, Manner::InTurn)));
    crowd.set_workers(Some(engine.clone()));
    // A rollback past so long a turn makes the crowd afresh.
    crowd.advance(ms(100_000), &mut events)?;
    crowd.clone_from(&saved);

    let army = Bank::from_bytes(throng_sandbox::army::bake().unwrap().bytes())?;
    for step in 0..2 {
        engine.take_calls();
        for crowd in [&mut crowd, &mut alone] {
            if step == 1 {
                crowd.move_to(army.clone())?;
            }
            actors.iter().try_for_each(|&actor| crowd.unit(actor)?.walk(1.0 - step as f32).map(drop))?;
            crowd.advance(ms(200), &mut events)?;
        }
        assert!(engine.take_calls() > 0 && crowd.snapshot() == alone.snapshot());
    }
    Ok(())
}
