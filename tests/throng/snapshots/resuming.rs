//! A crowd that is restored, or rolled back, with the same bank.

use super::menagerie::*;
use crate::fixtures::Dice;
use crate::graphs::{figure, random};
use crate::program::Workshop;
use throng::*;

#[test]
fn a_restored_crowd_goes_on_with_the_same_ids_events_hash_and_poses() {
    let mut original = Menagerie::new(60, 1);
    for round in 0..25 {
        original.play(1);
        // In every other round there are commands that have yet to be carried out.
        let is_commanded = round % 2 == 0;
        if is_commanded {
            original.command();
        }
        let (mut kept, bytes) = (original.clone(), original.crowd.snapshot());
        let mut restored = Menagerie { crowd: Crowd::restore(BANK.clone(), &bytes).unwrap(), ..original.clone() };
        assert_eq!(first_difference(&bytes, &restored.crowd.snapshot()), Ok(None));
        assert_eq!(restored.crowd.snapshot(), bytes);
        for _ in 0..8 {
            assert_eq!(
                (restored.crowd.lockstep_hash(), restored.crowd.len()),
                (kept.crowd.lockstep_hash(), kept.crowd.len())
            );
            assert_eq!(restored.play(1), kept.play(1));
        }
        let [restored, kept] = [restored, kept].map(|menagerie| menagerie.pictures().concat());
        assert!(restored.len() == kept.len() && restored.iter().zip(kept).all(|(a, b)| (a - b).abs() < 1e-5));
    }
}

#[test]
fn a_restored_crowd_can_be_drawn_at_its_one_instant() {
    let mut original = Menagerie::new(12, 2);
    original.play(9);
    original.actors.retain(|&actor| original.crowd.span().models(actor, original.crowd.now()).is_ok());
    let restored =
        Menagerie { crowd: Crowd::restore(BANK.clone(), &original.crowd.snapshot()).unwrap(), ..original.clone() };
    assert_eq!(restored.crowd.span().start(), original.crowd.now());
    assert_eq!(restored.pictures(), original.pictures());
}

#[test]
fn a_rollback_replays_the_same_turns() {
    let (mut live, mut checkpoint) = (Menagerie::new(30, 3), Crowd::new(crate::fixtures::STICK.clone()));
    for _ in 0..5 {
        live.play(3);
        checkpoint.clone_from(&live.crowd);
        let (actors, turn) = (live.actors.clone(), live.turn);
        let (events, hash) = (live.play(5), live.crowd.lockstep_hash());
        live.crowd.clone_from(&checkpoint);
        (live.actors, live.turn) = (actors, turn);
        assert_eq!((live.play(5), live.crowd.lockstep_hash()), (events, hash));
    }
}

/// Three archers, of whom the last is at `speed`, and `more` besides.
fn archers(speed: f32, more: usize) -> Vec<u8> {
    let mut crowd = Crowd::new(BANK.clone());
    for speed in [1.0, 1.0, speed].into_iter().chain(vec![1.0; more]) {
        let actor = crowd.spawn(BANK.unit("units/archer").unwrap()).unwrap();
        crowd.unit(actor).unwrap().walk(speed).unwrap();
    }
    crowd.advance(ms(200), &mut Events::new()).unwrap();
    crowd.snapshot()
}

#[test]
fn diff_names_the_first_actor_and_field() {
    let shop = Workshop::new();
    [("a", archers(1.0, 0)), ("b", archers(1.25, 0)), ("c", archers(1.0, 1))]
        .iter()
        .for_each(|(name, bytes)| shop.write(name, bytes));
    assert_eq!(shop.json("diff a a")["same"], true);
    let (status, out, _) = shop.run("diff a b");
    assert_eq!(
        (status, out.trim()),
        (Some(1), "in actor 2, `unit.pace` is 1000000 in the first and 1250000 in the second")
    );
    let line: serde_json::Value = serde_json::from_str(&shop.run("diff a c --json").1).unwrap();
    assert_eq!(
        line,
        serde_json::json!({"same": false, "actor": 3, "field": "actors[3]", "values": ["missing", "there"]})
    );
    shop.refuses("diff a army.throng", 1, "army.throng: it is not a snapshot");
}

#[test]
fn a_difference_names_the_part_that_only_one_side_has() -> Result<()> {
    let mut plain = Crowd::new(BANK.clone());
    let archer = BANK.unit("units/archer")?;
    let [host, actor] = [plain.spawn(archer)?, plain.spawn(archer)?];
    let (mut slowed, mut seated) = (plain.clone(), plain.clone());
    slowed.actor(actor)?.set_time_scale(0.5)?;
    seated.actor(actor)?.attach(host, Socket::ORIGIN)?;
    let [plain, slowed, seated] = [plain, slowed, seated].map(|mut crowd| {
        crowd.advance(ms(0), &mut Events::new()).unwrap();
        crowd.snapshot()
    });
    for (other, field) in [(slowed, "time_scale"), (seated, "attachment")] {
        for (pair, values) in [([&plain, &other], ["missing", "there"]), ([&other, &plain], ["there", "missing"])] {
            let found = first_difference(pair[0], pair[1])?.unwrap();
            assert_eq!((found.actor(), found.field(), found.values()), (Some(1), field, values));
        }
    }
    Ok(())
}

#[test]
fn whenever_hashes_differ_the_snapshots_say_where() {
    let mut first = Menagerie::new(9, 4);
    for round in 0..40 {
        first.play(1);
        let (mut a, mut b) = (first.clone(), Menagerie { turn: round << 32, ..first.clone() });
        [&mut a, &mut b]
            .into_iter()
            .for_each(|menagerie| if round % 2 == 0 { menagerie.command() } else { drop(menagerie.play(1)) });
        let difference = first_difference(&a.crowd.snapshot(), &b.crowd.snapshot()).unwrap();
        assert!(
            a.crowd.lockstep_hash() == b.crowd.lockstep_hash()
                || difference.is_some_and(|found| found.values()[0] != found.values()[1])
        );
    }
}

#[test]
fn any_graph_goes_on_from_any_turn() {
    let graphs = random::graphs(60);
    let (bank, mut dice) = (figure::bank(&Vec::from_iter(graphs.iter().map(String::as_str))), Dice(11));
    let (mut crowd, mut events, mut others) = (Crowd::new(bank.clone()), Events::new(), Events::new());
    let actors = Vec::from_iter(bank.graphs().map(|graph| crowd.spawn(graph.id()).unwrap()));
    let (mut restored, mut has_frozen) = (crowd.clone(), false);
    for turn in 0..150 {
        for &actor in &actors {
            random::call_animator(restored.graph(actor).unwrap(), &bank, &mut Dice(dice.0));
            random::call_animator(crowd.graph(actor).unwrap(), &bank, &mut dice);
        }
        let bytes = restored.snapshot();
        has_frozen |= bytes.windows(6).any(|text| text == b"frozen");
        restored = Crowd::restore(bank.clone(), &bytes).unwrap();
        crowd.advance(ms(70), &mut events).unwrap();
        restored.advance(ms(70), &mut others).unwrap();
        assert_eq!(first_difference(&crowd.snapshot(), &restored.snapshot()), Ok(None), "in turn {turn}");
        assert_eq!((&others[..], restored.lockstep_hash()), (&events[..], crowd.lockstep_hash()), "in turn {turn}");
    }
    assert!(has_frozen, "no fade was interrupted");
}
