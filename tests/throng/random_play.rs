//! Seeded random commands on plain actors and units, and seeded damage to a bank that is then played.

use crate::fixtures::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use throng::*;

const ACTORS: usize = 4;
const LENGTH_MS: u64 = 4000;

/// A time on a coarse grid, so that commands, hits and markers often coincide; an actor; a command; its arguments.
type Step = (u64, usize, u8, [u8; 3]);

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = ((0..LENGTH_MS / 50).prop_map(|time| time * 50), 0..ACTORS, 0..10u8, any::<[u8; 3]>());
    prop::collection::vec(step, 0..40).prop_map(|mut steps| {
        steps.sort_by_key(|step| step.0);
        steps
    })
}

fn config() -> Config {
    Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The hits that the commands ask for, worked out with no clock: each actor's next hit and repeat time.
#[derive(Default)]
struct Ledger {
    attacks: [Option<(u64, u64)>; ACTORS],
    hits: Vec<(u64, usize)>,
}

impl Ledger {
    /// `until` is left out if the attack was ordered on that very instant and may yet be undone.
    fn settle(&mut self, actor: usize, until: u64, ordered_at: u64) {
        while let Some((hit, repeat)) = self.attacks[actor].filter(|&(hit, _)| hit <= until && until > ordered_at) {
            self.hits.push((hit, actor));
            self.attacks[actor] = Some((hit + repeat, repeat));
        }
    }
}

fn command_unit(
    mut unit: UnitCommands,
    bank: &Bank,
    (time, _, command, [a, b, _]): Step,
    attack: &mut Option<(u64, u64)>,
) -> Result<()> {
    let (repeat, first) = (50 + u64::from(a % 20) * 50, u64::from(b % 30) * 50);
    let before = attack.take();
    match command {
        0 => unit.idle()?,
        1 | 2 => unit.walk(f32::from(a) / 32.0)?,
        3 => unit.die()?,
        4..=6 => {
            *attack = Some((time + first, repeat));
            unit.attack(
                bank.name(["attack_melee", "attack_ranged"][usize::from(a % 2)])?,
                Attack::every(ms(repeat)).first_hit_in(ms(first)),
            )?
        }
        7 => {
            *attack = before.map(|(hit, _)| (hit, repeat));
            unit.set_repeat(ms(repeat))?
        }
        _ => {
            *attack = before;
            unit.select(Selection::VARIANT, bank.name("carry_wood").ok().filter(|_| a % 2 == 0))?
        }
    };
    Ok(())
}

fn unit_crowd(bank: &Bank, steps: &[Step]) -> Result<(Crowd, Vec<ActorId>, Ledger)> {
    let (mut crowd, mut ledger, mut ordered_at) = (Crowd::new(bank.clone()), Ledger::default(), [0; ACTORS]);
    let units: Vec<UnitId> = bank.units().map(|unit| unit.id()).cycle().skip(steps.len()).take(ACTORS).collect();
    let actors: Vec<ActorId> =
        (0..).zip(units).map(|(seed, unit)| crowd.spawn(Spawn::from(unit).seed(seed))).collect::<Result<_>>()?;
    for &step @ (time, actor, _, [_, _, fade]) in steps.iter().filter(|step| step.1 < actors.len()) {
        ledger.settle(actor, time, std::mem::replace(&mut ordered_at[actor], time));
        let unit = crowd.unit(actors[actor])?.at(at(time)).fade(ms(u64::from(fade % 4) * 100));
        command_unit(unit, bank, step, &mut ledger.attacks[actor])?;
    }
    (0..ACTORS).for_each(|actor| ledger.settle(actor, LENGTH_MS, 0));
    Ok((crowd, actors, ledger))
}

fn plain_crowd(steps: &[Step]) -> Result<(Crowd, Vec<ActorId>)> {
    let (mut crowd, rig) = (Crowd::new(STICK.clone()), STICK.rig("stick.glb")?);
    let mask = crowd.add_mask(rig, &[("arm", 0.7)])?;
    let actors: Vec<ActorId> = (0..ACTORS).map(|_| crowd.spawn(rig)).collect::<Result<_>>()?;
    for &(time, actor, command, [a, b, c]) in steps {
        let stage = [Stage::BASE, Stage::BASE, Stage::over(0), Stage::additive(0)][usize::from(c % 4)];
        let takes = ["Marked", "Edges", "Walk", "Run", "Pose", "Up", "Grow", "Swing"];
        let mut playback = clip(if stage == Stage::additive(0) { "Nod" } else { takes[usize::from(a % 8)] });
        let (rate, fade) = (f32::from(b % 9) / 2.0 - 2.0, ms(u64::from(c / 4 % 4) * 100));
        for (bit, change) in
            [playback.once(), playback.in_phase(), playback.mask(mask), playback.rate(rate)].into_iter().enumerate()
        {
            playback = if usize::from(a / 8 % 6) == bit { change } else { playback };
        }
        let mut plain = crowd.plain(actors[actor])?.at(at(time)).stage(stage);
        match command {
            0 => plain.play(playback)?,
            1 | 2 => plain.cross_fade(playback, fade)?,
            3 | 4 => plain.blend(playback.weight(f32::from(b % 4) / 2.0), fade)?,
            5 => plain.stop(fade)?,
            6 => plain.set_rate(rate)?,
            7 => plain.seek(ms(u64::from(b % 30) * 50))?,
            8 => plain.set_repeat(ms(u64::from(b) + 1))?,
            _ => plain.cross_fade(
                playback.hit_at(ms(0)).attack(Attack::every(ms(300)).first_hit_in(ms(u64::from(b % 10) * 50))),
                fade,
            )?,
        };
    }
    Ok((crowd, actors))
}

/// All the events, the final hash, and the palettes at a few times, which must be finite.
fn play(mut crowd: Crowd, actors: &[ActorId], tick: u64) -> (Vec<Event>, u64, Vec<Vec<f32>>) {
    let (mut events, mut all, mut pictures) = (Events::new(), Vec::new(), Vec::new());
    while crowd.now() < at(LENGTH_MS) {
        crowd.advance_to(at(LENGTH_MS).min(crowd.now() + ms(tick)), &mut events).unwrap();
        all.extend_from_slice(&events);
        for time in
            (0..LENGTH_MS).step_by(350).map(at).filter(|time| (crowd.span().start()..crowd.now()).contains(time))
        {
            pictures.push(evaluate(crowd.span(), time, actors, Backend::best()).1.to_vec());
        }
    }
    assert!(pictures.iter().flatten().all(|number| number.is_finite()));
    (all, crowd.lockstep_hash(), pictures)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn units_report_each_hit_once_and_the_same_for_any_tick(steps in steps(), tick in 1..700u64) {
        let (crowd, actors, mut ledger) = unit_crowd(&ARMY, &steps).unwrap();
        let whole = play(crowd.clone(), &actors, LENGTH_MS);
        let hits = whole.0.iter().filter(|event| event.kind == EventKind::Event);
        let mut hits: Vec<_> = hits.map(|event| (event.time.as_micros() / 1000, event.actor.index())).collect();
        hits.sort_unstable();
        ledger.hits.sort_unstable();
        prop_assert_eq!(hits, ledger.hits);
        prop_assert!(play(crowd.clone(), &actors, tick) == whole && play(crowd, &actors, 50) == whole);
    }

    #[test]
    fn plain_actors_do_the_same_for_any_tick(steps in steps(), tick in 1..700u64) {
        let (crowd, actors) = plain_crowd(&steps).unwrap();
        let whole = play(crowd.clone(), &actors, LENGTH_MS);
        prop_assert!(play(crowd.clone(), &actors, tick) == whole && play(crowd, &actors, 50) == whole);
    }
}

#[test]
fn whatever_damaged_bank_opens_can_be_listed_played_and_drawn() {
    let baker = throng_baker::Baker::new().input_files("army", throng_sandbox::army::files());
    let bytes = baker.geometry(throng_baker::Geometry::Omit).bake().unwrap().bytes().to_vec();
    let tables = throng_formats::bank::BankData::copy(&bytes)
        .map(|bank| bank.tables().keys.len() + size_of_val(bank.tables().ranges));
    let damage = prop::collection::vec(
        (0..(bytes.len() - tables.unwrap()) / 4, prop_oneof![0..40u32, Just(u32::MAX), any::<u32>()]),
        1..4,
    );
    let opened = std::cell::Cell::new(0);
    proptest!(Config { cases: 1500, ..config() }, |(damage in damage, steps in steps())| {
        let mut bytes = bytes.clone();
        damage.into_iter().for_each(|(word, value)| bytes[word * 4..][..4].copy_from_slice(&value.to_le_bytes()));
        let Ok(bank) = Bank::from_bytes(&bytes) else { return Ok(()) };
        opened.set(opened.get() + 1);
        bank.meshes().for_each(|mesh| drop(mesh.joints().collect::<Vec<_>>()));
        let Ok((mut crowd, mut actors, _)) = unit_crowd(&bank, &steps) else { return Ok(()) };
        for clip in bank.clips().step_by(5) {
            actors.push(crowd.spawn(clip.rig().id()).unwrap());
            drop(crowd.plain(actors[actors.len() - 1]).unwrap().play(clip.id()));
        }
        crowd.advance(ms(LENGTH_MS), &mut Events::new()).unwrap();
        for (backend, time) in backends().zip([100, 2000, 3900]) {
            prop_assert!(evaluate(crowd.span(), at(time), &actors, backend).0.len() >= actors.len());
        }
        for &actor in &actors {
            prop_assert!(crowd.span().bounds(actor).is_ok() && crowd.span().launch_point_at(actor, at(3000)).is_ok());
        }
    });
    assert!(opened.get() > 300, "only {} banks opened", opened.get());
}
