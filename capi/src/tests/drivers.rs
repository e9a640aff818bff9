//! Any body with any driver, and drivers that are written in C.

use super::*;
use std::ffi::c_void;
use std::sync::LazyLock;
use throng::{DriverId, Selection, Spawn};
use throng_baker::Baker;

const STROLL: &str = r#"[
  {"op": "add", "type": "motion.stateMachine", "name": "Body", "as": "body"},
  {"op": "state", "machine": "$body", "name": "March", "as": "march"},
  {"op": "add", "type": "motion.clip", "as": "walk"},
  {"op": "set", "node": "$walk", "key": "Clip", "value": "woodcutter.glb#Walk"},
  {"op": "connect", "from": "$walk", "to": "$march.output", "pin": "Pose"}
]"#;

/// A woodcutter, and the graph `stroll` for its rig.
static CAMP: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let baker = Baker::new().input_files("army", throng_sandbox::army::files()).unit("units/woodcutter");
    baker.input_files("graphs", [("stroll.animgraph.json", STROLL)]).bake().unwrap().bytes().to_vec()
});

#[test]
fn a_unit_on_a_graph_takes_selections_and_fades_to_another_driver() -> throng::Result<()> {
    let mut twins = Twins::new(&CAMP);
    let (unit, graph, crowd) = (twins.bank.unit("units/woodcutter")?, twins.bank.graph("stroll")?, twins.c);
    let (wood, logs) = (twins.bank.name("carry_wood")?, twins.find(ThrongKind::Model, "props/logs.xml"));
    let actor = one!(throng_crowd_spawn(crowd, unit.bits(), &options!(ThrongSpawnOptions { driver: graph.bits() })), 1);
    assert_eq!(one!(throng_crowd_driver(crowd, actor)), graph.bits());
    c!(throng_unit_select(crowd, &actor, 1, ThrongSelection::Variant as u32, wood.bits(), null()));
    refused!(THRONG_WRONG_CONTROLLER, "has a graph", throng_unit_die(crowd, &actor, 1, null()));
    let own = twins.rust.spawn(Spawn::from(unit).driver(graph))?;
    twins.rust.unit(own)?.select(Selection::VARIANT, wood)?;
    twins.turns(1);
    assert!(all!(throng_span_models(twins.span, actor, twins.now())).iter().any(|model| model.model == logs));

    c!(throng_actor_set_driver(crowd, &actor, 1, @any THRONG_DRIVER_STATES, 400_000, 0));
    assert_eq!(one!(throng_crowd_driver(crowd, actor)), THRONG_DRIVER_STATES);
    c!(throng_actor_set_driver(crowd, &actor, 1, @any THRONG_DRIVER_CLIPS, 0, @any 700_000));
    twins.rust.actor(own)?.set_driver(DriverId::States, ms(400))?;
    twins.rust.actor(own)?.at(instant(700_000)).set_driver(DriverId::Clips, ms(0))?;
    twins.turns(1);
    let layers = all!(throng_span_layers(twins.span, actor, twins.now()));
    let leaving = layers.iter().filter(|layer| layer.source == ThrongLayerSource::LastDriver as u8);
    assert_eq!(Vec::from_iter(leaving.map(|layer| layer.clip)), [twins.find(ThrongKind::Clip, "woodcutter.glb#Walk")]);
    twins.turns(2);
    assert_eq!(one!(throng_crowd_driver(crowd, actor)), THRONG_DRIVER_CLIPS);

    c!(throng_actor_set_driver(crowd, &actor, 1, graph.bits(), 0, 0));
    for handle in [0, 3, unit.bits(), join(ThrongKind::Driver, [0, 0])] {
        refused!(THRONG_FOREIGN_HANDLE, "driver", throng_actor_set_driver(crowd, &actor, 1, handle, 0, 0));
    }
    Ok(())
}

#[test]
fn a_trees_handle_is_a_drivers() -> throng::Result<()> {
    let mut twins = Twins::new(&SQUAD);
    let tree = twins.bank.tree("soldier")?;
    let (own, actor) = twins.spawn(tree);
    assert_eq!(one!(throng_crowd_driver(twins.c, actor)), tree.bits());
    refused!(
        THRONG_WRONG_CONTROLLER,
        "unit's body",
        throng_actor_set_driver(twins.c, &actor, 1, THRONG_DRIVER_STATES, 0, 0)
    );
    c!(throng_actor_set_driver(twins.c, &actor, 1, tree.bits(), 100_000, 0));
    twins.rust.actor(own)?.set_driver(tree, ms(100))?;
    twins.turns(1);
    Ok(())
}

/// The constants of [`faint`].
struct Fainter {
    fall: ThrongHandle,
    cry: ThrongHandle,
}

/// Told a wait, it falls after that, and cries out once it is down. It counts its cues, kind by kind.
unsafe extern "C" fn faint(user: *mut c_void, turn: *mut ThrongTurn, cue: *const ThrongCue, state: *mut c_void) {
    let (fainter, cue, counts) = (&*user.cast::<Fainter>(), &*cue, &mut *state.cast::<[u64; 6]>());
    counts[cue.kind as usize] += 1;
    counts[5] = cue.own_time_us;
    if cue.kind == ThrongCueKind::Command as u32 {
        c!(throng_turn_wake_in(turn, *cue.command.cast::<u64>()));
    } else if cue.kind == ThrongCueKind::Alarm as u32 {
        let once = options!(ThrongPlainOptions { flags: THRONG_PLAY_ONCE });
        assert_eq!(throng_plain_play(turn, &cue.actor, 1, fainter.fall, 3.0, &once), THRONG_OK);
    } else if cue.event.as_ref().is_some_and(|event| event.kind == ThrongEventKind::End as u32) {
        c!(throng_turn_note(turn, fainter.cry));
    }
}

fn fainter(twins: &Twins) -> Fainter {
    Fainter { fall: twins.find(ThrongKind::Clip, "archer.glb#Death"), cry: twins.find(ThrongKind::Name, "death") }
}

fn add<T>(crowd: *mut ThrongCrowd, callback: ThrongDriverCallback, user: *mut T) -> ThrongHandle {
    one!(throng_crowd_add_driver(crowd, text("mine"), callback, @any user.cast::<c_void>()))
}

fn archer(twins: &Twins, driver: ThrongHandle) -> ThrongActor {
    let unit = twins.find(ThrongKind::Unit, "units/archer");
    one!(throng_crowd_spawn(twins.c, unit, &options!(ThrongSpawnOptions { driver: driver })), 1)
}

fn tell(crowd: *mut ThrongCrowd, actor: ThrongActor, driver: ThrongHandle, wait_us: u64, at_us: u64) {
    c!(throng_actor_tell(crowd, &actor, 1, @any driver, (&raw const wait_us).cast::<c_void>(), 8, @any at_us));
}

/// The times and names of the notes of the next second.
fn notes(crowd: *mut ThrongCrowd) -> Vec<(u64, ThrongHandle)> {
    one!(throng_crowd_advance(crowd, 1_000_000));
    let events = all!(throng_crowd_events(crowd));
    let notes = events.iter().filter(|event| event.kind == ThrongEventKind::Note as u32);
    notes.map(|event| (event.time_us, event.name)).collect()
}

#[test]
fn a_driver_in_c_is_cued_at_exact_instants_and_keeps_its_state() {
    let twins = Twins::new(&ARMY);
    let (mut fainter, crowd) = (fainter(&twins), twins.c);
    refused!(
        THRONG_BAD_POINTER,
        "callback is null",
        throng_crowd_add_driver(crowd, text("a"), None, null_mut(), &mut 0)
    );
    let driver = add(crowd, Some(faint), &mut fainter);
    let [actor, spared, other] = [driver, driver, 0].map(|driver| archer(&twins, driver));
    assert_eq!(one!(throng_crowd_driver(crowd, actor)), driver);
    tell(crowd, actor, driver, 123_456, 100_000);
    tell(crowd, spared, driver, 123_456, 0);
    tell(crowd, spared, driver, 0, 100_000);
    // The clip's 1.5 s take 500 ms.
    assert_eq!(notes(crowd), [(723_456, fainter.cry)]);

    let mut state = [u64::MAX; 17];
    let bytes = state.as_mut_ptr().cast::<c_void>();
    refused!(THRONG_BAD_ARGUMENT, "128 bytes at most", throng_crowd_driver_state(crowd, actor, driver, bytes, 129));
    refused!(THRONG_WRONG_CONTROLLER, "is a unit", throng_crowd_driver_state(crowd, other, driver, bytes, 8));
    refused!(THRONG_BAD_ARGUMENT, "64 bytes at most", throng_actor_tell(crowd, &actor, 1, driver, bytes, 65, 0));
    refused!(THRONG_WRONG_CONTROLLER, "another of", throng_actor_tell(crowd, &actor, 1, driver + 1, bytes, 8, 0));
    refused!(
        THRONG_FOREIGN_HANDLE,
        "not a driver",
        throng_actor_tell(crowd, &actor, 1, THRONG_DRIVER_CLIPS, bytes, 8, 0)
    );
    c!(throng_crowd_driver_state(crowd, actor, @any driver, bytes, 56));
    assert_eq!(state[..8], [0, 1, 1, 1, 1, 723_456, 0, u64::MAX]);
}

#[test]
fn a_restored_crowd_refuses_to_play_until_its_driver_is_added_again() {
    let twins = Twins::new(&ARMY);
    let mut fainter = fainter(&twins);
    let driver = add(twins.c, Some(faint), &mut fainter);
    tell(twins.c, archer(&twins, driver), driver, 1_200_000, 0);
    assert_eq!(notes(twins.c), []);
    let saved = all!(throng_crowd_snapshot(twins.c));
    let (restored, copy) =
        (one!(throng_crowd_restore(twins.c_bank, saved.as_ptr(), saved.len())), one!(throng_crowd_clone(twins.c)));
    refused!(THRONG_MISSING_DRIVER, "`mine`", throng_crowd_advance(restored, 1, &mut 0));
    assert_eq!(add(restored, Some(faint), &mut fainter), driver);
    for crowd in [twins.c, restored, copy] {
        assert_eq!(notes(crowd), [(1_700_000, fainter.cry)]);
        assert_eq!(one!(throng_crowd_hash(crowd)), one!(throng_crowd_hash(twins.c)));
    }
    assert_eq!(raw!([throng_crowd_destroy(restored), throng_crowd_destroy(copy)]), [THRONG_OK; 2]);
}

#[test]
fn a_driver_may_command_only_its_own_actors_clips() {
    struct Meddler(*mut ThrongCrowd, ThrongActor, Vec<[[ThrongStatus; 4]; 3]>);

    unsafe extern "C" fn meddle(user: *mut c_void, turn: *mut ThrongTurn, cue: *const ThrongCue, _: *mut c_void) {
        let (Meddler(crowd, other, statuses), actor) = (&mut *user.cast(), &(*cue).actor);
        statuses.push([
            [
                throng_crowd_hash(*crowd, &mut 0),
                throng_unit_idle(*crowd, other, 1, null()),
                throng_crowd_advance(*crowd, 1, &mut 0),
                throng_crowd_destroy(*crowd),
            ],
            [
                throng_plain_stop(turn, other, 1, 0, null()),
                throng_plain_stop(turn, actor, 1, 0, &options!(ThrongPlainOptions { at_us: 5 })),
                throng_plain_stop(turn, actor, 1, 0, &options!(ThrongPlainOptions { flags: THRONG_PLAY_OVERLAY })),
                throng_crowd_despawn(turn, actor, 1, 0),
            ],
            [
                throng_crowd_advance(turn, 1, &mut 0),
                throng_crowd_destroy(turn),
                throng_command_buffer_destroy(turn),
                throng_turn_wake_in(turn, 999),
            ],
        ]);
    }

    let twins = Twins::new(&ARMY);
    let mut meddler = Meddler(twins.c, archer(&twins, 0), Vec::new());
    archer(&twins, add(twins.c, Some(meddle), &mut meddler));
    notes(twins.c);
    assert_eq!(meddler.2, [[[THRONG_BUSY; 4], [THRONG_BAD_ARGUMENT; 4], [THRONG_BAD_ARGUMENT; 4]]]);
}

#[test]
fn a_panic_in_a_drivers_call_spoils_the_crowd() {
    unsafe extern "C" fn fail(_: *mut c_void, turn: *mut ThrongTurn, _: *const ThrongCue, _: *mut c_void) {
        call(|| with_turn(turn, |_| std::panic::resume_unwind(Box::new("oops"))));
    }

    let twins = Twins::new(&ARMY);
    archer(&twins, add(twins.c, Some(fail), null_mut::<()>()));
    refused!(THRONG_PANIC, "a driver's call", throng_crowd_advance(twins.c, 1, &mut 0));
    refused!(THRONG_PANIC, "destroy it", throng_crowd_hash(twins.c, &mut 0));
}
