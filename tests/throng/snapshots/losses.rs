//! Saves that name art which a patch has deleted.

use crate::fixtures::*;
use std::sync::LazyLock;
use throng::*;
use throng_baker::Baker;

fn opened(baker: Baker) -> Bank {
    Bank::from_bytes(baker.bake().unwrap().bytes()).unwrap()
}

/// The stick's bank, without the rig `twin.glb`.
static ONLY_STICK: LazyLock<Bank> =
    LazyLock::new(|| opened(Baker::new().input_files("fixtures", [("stick.glb", stick())]).root_motion(false)));

static ONLY_ARCHERS: LazyLock<Bank> =
    LazyLock::new(|| opened(Baker::new().input_files("army", throng_sandbox::army::files()).unit("units/archer")));

#[test]
fn art_that_only_actors_who_are_gone_have_named_is_not_needed() {
    let (rig, foreign) = (STICK.rig("twin.glb").unwrap(), STICK.clip("Foreign").unwrap());
    for turns_since_despawn in [0, 1, 5] {
        let mut solo = Solo::playing(clip("Slide"));
        let (gone, mask) = (solo.crowd.spawn(rig).unwrap(), solo.crowd.add_mask(rig, &[("b", 1.0)]).unwrap());
        let own = solo.crowd.add_mask(STICK.rig("stick.glb").unwrap(), &[("arm", 1.0)]).unwrap();
        solo.crowd.plain(gone).unwrap().play(Playback::new(foreign).mask(mask)).unwrap();
        solo.crowd.plain(gone).unwrap().at(at(600_000)).play(foreign).unwrap();
        solo.plain().at(at(600_000)).only(foreign).stop(ms(0)).unwrap();
        solo.step(ms(100));
        solo.crowd.despawn(gone).unwrap();
        (0..turns_since_despawn).for_each(|_| drop(solo.step(ms(0))));

        solo.crowd = Crowd::restore(ONLY_STICK.clone(), &solo.crowd.snapshot()).unwrap();
        let up = Playback::new(ONLY_STICK.clip("Up").unwrap());
        assert_eq!(solo.plain().play(up.mask(mask)).unwrap_err().kind(), ErrorKind::WrongRig);
        solo.plain().stage(Stage::over(0)).play(up.mask(own)).unwrap();
        solo.step(ms(100));
        assert_eq!((solo.crowd.len(), solo.angle().round()), (1, 90.0));
        assert_near(solo.x(), 0.2, 2e-3);
    }
}

#[test]
fn the_waiting_commands_of_a_despawned_actor_go_with_it() {
    let mut solo = Solo::stick();
    solo.step(ms(100));
    let before = solo.crowd.memory();
    (0..20_000).for_each(|later| _ = solo.plain().at(at(1_000_000 + later)).play(clip("Slide")).unwrap());
    solo.crowd.despawn(solo.actor).unwrap();
    (0..5).for_each(|_| drop(solo.step(ms(100))));
    assert!(solo.crowd.memory() <= 2 * before && solo.crowd.snapshot().len() < 300, "{} bytes", solo.crowd.memory());
}

/// An archer, and a rider whose next hit is at 1.5 s and who has a command waiting, at 700 ms.
fn skirmish() -> (Crowd, [ActorId; 2]) {
    let mut crowd = Crowd::new(ARMY.clone());
    let actors = ["units/archer", "units/rider"].map(|name| crowd.spawn(ARMY.unit(name).unwrap()).unwrap());
    let attack = Attack::every(ms(1000)).first_hit_in(ms(500));
    crowd.unit(actors[1]).unwrap().attack(ARMY.name("attack_ranged").unwrap(), attack).unwrap();
    crowd.unit(actors[1]).unwrap().at(at(2000)).idle().unwrap();
    crowd.advance(ms(700), &mut Events::new()).unwrap();
    (crowd, actors)
}

fn hits(crowd: &mut Crowd) -> Vec<(ActorId, Time)> {
    let mut events = Events::new();
    crowd.advance(ms(5000), &mut events).unwrap();
    events.iter().filter(|event| event.kind == EventKind::Event).map(|event| (event.actor, event.time)).collect()
}

#[test]
fn a_deleted_unit_is_replaced_and_keeps_its_hits() {
    let (mut crowd, [archer, rider]) = skirmish();
    assert_eq!(crowd.move_to(ONLY_ARCHERS.clone()).unwrap_err().kind(), ErrorKind::UnknownName);
    let replacements = Replacements::new()
        .replace("units/rider", "units/lancer")
        .replace("units/lancer", "units/archer")
        .replace("units/archer", "units/rider");
    assert_eq!(crowd.move_to_with(ONLY_ARCHERS.clone(), &replacements), Ok(vec![]));
    let files = [archer, rider].map(|actor| crowd.span().models(actor, crowd.now()).unwrap().next().unwrap().id);
    assert_eq!(files[0], files[1]);
    assert_eq!(hits(&mut crowd), [(rider, at(1500))]);

    let circle = Replacements::new().replace("units/rider", "x").replace("x", "units/rider");
    let error = Crowd::restore_with(ONLY_ARCHERS.clone(), &skirmish().0.snapshot(), &circle).unwrap_err();
    assert!(error.to_string().contains("neither the unit `units/rider`"), "{error}");
}

#[test]
fn the_actors_of_a_deleted_unit_are_dropped_if_the_game_says_so() {
    let (crowd, [archer, rider]) = skirmish();
    let (mut crowd, dropped) =
        Crowd::restore_with(ONLY_ARCHERS.clone(), &crowd.snapshot(), &Replacements::new().drop_actors()).unwrap();
    assert_eq!((dropped, crowd.len(), crowd.contains(archer), crowd.contains(rider)), (vec![rider], 1, true, false));
    assert_eq!(Crowd::restore(ONLY_ARCHERS.clone(), &crowd.snapshot()).unwrap().lockstep_hash(), crowd.lockstep_hash());
    assert_eq!(hits(&mut crowd), []);
    let next = crowd.spawn(ONLY_ARCHERS.unit("units/archer").unwrap()).unwrap();
    assert!(next.index() == rider.index() && next != rider);
}

#[test]
fn any_actors_can_be_dropped_from_any_crowd() {
    let mut menagerie = super::menagerie::Menagerie::new(40, 5);
    for bank in [&*ONLY_ARCHERS, &*ONLY_STICK, &*crate::trees::puppet::BANK, &*crate::objects::sitter::BANK] {
        menagerie.play(7);
        menagerie.command();
        let dropping = Replacements::new().drop_actors();
        let (mut crowd, dropped) = Crowd::restore_with(bank.clone(), &menagerie.crowd.snapshot(), &dropping).unwrap();
        assert!(!dropped.is_empty() && crowd.len() + dropped.len() == menagerie.crowd.len());
        for _ in 0..5 {
            crowd = Crowd::restore(bank.clone(), &crowd.snapshot()).unwrap();
            crowd.advance(ms(200), &mut Events::new()).unwrap();
        }
    }
}

#[test]
fn a_save_of_version_1_loads_without_the_art_of_some_of_its_actors() {
    let saved = include_bytes!("../../data/stored/bank-1-snapshot-1/all.crowd");
    let (mut crowd, dropped) =
        Crowd::restore_with(crate::trees::puppet::BANK.clone(), saved, &Replacements::new().drop_actors()).unwrap();
    assert!(!dropped.is_empty() && !crowd.is_empty());
    crowd.advance(ms(1000), &mut Events::new()).unwrap();
}

#[test]
fn a_misspelt_replacement_is_named_and_drops_nobody() {
    let replacements = Replacements::new().replace("units/rider", "units/archr").drop_actors();
    let error = Crowd::restore_with(ONLY_ARCHERS.clone(), &skirmish().0.snapshot(), &replacements).unwrap_err();
    assert!(error.to_string().contains("`units/archr`; the nearest is `units/archer`"), "{error}");
}
