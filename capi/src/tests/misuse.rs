//! What a careless program does, beyond the bad arguments that every call of these tests is given.

use super::*;
use std::ffi::c_void;

#[test]
fn every_function_of_the_header_is_called_by_a_test() {
    let sources = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tests")).unwrap();
    let sources = String::from_iter(sources.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()));
    let declared = include_str!("../../include/throng.h").lines().filter_map(|line| line.strip_prefix("ThrongStatus "));
    let names = Vec::from_iter(declared.map(|line| line.split('(').next().unwrap()));
    let described = sources.split("info!(").filter_map(|call| Some(call.split_once(", ")?.1.split_once('(')?.0));
    let (described, ways) = (Vec::from_iter(described), ["c!(", "one!(", "all!("]);
    // Those that take null, or a pointer that is only handed on, have tests of their own below.
    let is_called = |name: &str| match name.ends_with("_destroy") || name.ends_with("_advance_with") {
        true => include_str!("misuse.rs").contains(&format!("{name}(")),
        false => described.contains(&name) || ways.iter().any(|way| sources.contains(&format!("{way}{name}("))),
    };
    let untested = Vec::from_iter(names.iter().filter(|name| !is_called(name)));
    assert!(names.len() > 100 && untested.is_empty(), "{untested:?}");
}

#[test]
fn destroying_null_does_nothing_and_a_misaligned_pointer_is_refused() {
    for (address, expected) in [(0, THRONG_OK), (1, THRONG_BAD_POINTER)] {
        let object = std::ptr::without_provenance_mut::<u8>(address);
        let statuses = raw!([
            throng_bank_destroy(object.cast()),
            throng_crowd_destroy(object.cast()),
            throng_command_buffer_destroy(object.cast()),
            throng_span_destroy(object.cast()),
            throng_frame_destroy(object.cast()),
            throng_scene_destroy(object.cast()),
            throng_instances_destroy(object.cast()),
            throng_correction_destroy(object.cast()),
            throng_query_destroy(object.cast()),
            throng_validator_destroy(object.cast()),
            throng_variant_destroy(object.cast()),
        ]);
        assert_eq!(statuses, [expected; 11]);
    }
}

#[test]
fn a_batch_stops_at_a_despawned_actor_whose_index_is_in_use_again() -> throng::Result<()> {
    let mut twins = Twins::new(&ARMY);
    let unit = twins.bank.unit("units/archer")?;
    let [(first, a), (gone, b), (_, c)] = [(); 3].map(|()| twins.spawn(unit));
    c!(throng_crowd_despawn(twins.c, &b, 1, 0));
    twins.rust.despawn(gone)?;
    twins.turns(3);
    assert!([(); 2].map(|()| twins.spawn(unit).0.index()).contains(&gone.index()) && b >> 32 > 1);
    refused!(THRONG_STALE_ACTOR, "item 1: ", throng_unit_die(twins.c, [a, b, c].as_ptr(), 3, null()));
    twins.rust.unit(first)?.die()?;
    twins.turns(1);

    for forged in [a + (1000 << 32), a | 0xffff_ffff, u64::MAX] {
        refused!(THRONG_STALE_ACTOR, "", throng_unit_die(twins.c, &forged, 1, null()));
        assert_ne!(
            raw!(throng_span_launch_points_at(twins.span, twins.now(), &forged, &mut zeroed(), 1)),
            THRONG_PANIC
        );
    }
    assert_eq!(raw!(throng_crowd_despawn(twins.c, &c, 1, u64::MAX)), THRONG_OK);
    let saved = all!(throng_crowd_snapshot(twins.c));
    assert!(throng::Crowd::restore(twins.bank.clone(), &saved)?.contains(Id::of(c).unwrap()));
    assert_eq!(raw!(throng_unit_die(twins.c, null(), 0, null())), THRONG_OK);
    refused!(THRONG_BAD_POINTER, "impossible size", throng_unit_die(twins.c, &a, usize::MAX, null()));
    refused!(THRONG_FOREIGN_HANDLE, "is not a name", throng_unit_play(twins.c, &a, 1, unit.bits(), 1.0, null()));
    Ok(())
}

#[test]
fn a_callback_may_command_and_query_but_not_advance_replace_or_destroy() -> throng::Result<()> {
    struct Listener(*mut ThrongCrowd, *const ThrongBank, Vec<(u64, [ThrongStatus; 5])>);

    unsafe extern "C" fn hear(user: *mut c_void, event: *const ThrongEvent) {
        let Listener(crowd, bank, heard) = &mut *user.cast();
        let statuses = [
            throng_crowd_hash(*crowd, &mut 0),
            throng_unit_idle(*crowd, &(*event).actor, 1, null()),
            throng_crowd_advance(*crowd, 1, &mut 0),
            throng_crowd_move_to(*crowd, *bank),
            throng_crowd_destroy(*crowd),
        ];
        heard.push(((*event).time_us, statuses));
    }

    let mut twins = Twins::new(&ARMY);
    let ((own, actor), ranged) = (twins.spawn(twins.bank.unit("units/archer")?), twins.bank.name("attack_ranged")?);
    c!(throng_unit_attack(twins.c, &actor, 1, ranged.bits(), HITS, null()));
    let mut listener = Listener(twins.c, twins.c_bank, Vec::new());
    let user = (&raw mut listener).cast();
    refused!(THRONG_BAD_POINTER, "callback is null", throng_crowd_advance_with(twins.c, 1, None, user));
    refused!(THRONG_BAD_POINTER, "ThrongCrowd is null", throng_crowd_advance_with(null_mut(), 1, Some(hear), user));
    assert_eq!(raw!(throng_crowd_advance_with(twins.c, 1_200_000, Some(hear), user)), THRONG_OK);

    let (mut expected, statuses) = (Vec::new(), [THRONG_OK, THRONG_OK, THRONG_BUSY, THRONG_BUSY, THRONG_BUSY]);
    twins.rust.unit(own)?.attack(ranged, hits())?;
    twins.rust.advance_with(ms(1200), |crowd, event| {
        crowd.unit(event.actor).unwrap().idle().unwrap();
        expected.push((event.time.as_micros(), statuses));
    })?;
    assert!(expected.len() >= 2 && listener.2 == expected, "{:?}", listener.2);
    assert!(hit_times(&twins.turns(4)).is_empty());
    Ok(())
}

#[test]
fn a_call_that_would_clash_with_another_threads_is_refused() {
    let twins = Twins::new(&ARMY);
    let reading = raw!(read(twins.c)).unwrap();
    assert_eq!(one!(throng_crowd_hash(twins.c)), twins.rust.lockstep_hash());
    refused!(THRONG_BUSY, "another thread", throng_crowd_advance(twins.c, 1, &mut 0));
    refused!(THRONG_BUSY, "another thread", throng_crowd_destroy(twins.c));
    drop(reading);
    assert_eq!(std::thread::spawn(last_error).join().unwrap(), "");
}

#[test]
fn a_panic_in_mid_change_leaves_an_object_that_can_only_be_destroyed() {
    let twins = Twins::new(&ARMY);
    let status = call(|| raw!(change(twins.c)).map(|_held| std::panic::resume_unwind(Box::new(String::from("oops")))));
    assert_eq!((status, &last_error()[..]), (THRONG_PANIC, "a bug in Throng: oops"));
    refused!(THRONG_PANIC, "destroy it", throng_crowd_hash(twins.c, &mut 0));
    refused!(THRONG_BAD_ARGUMENT, "a crowd's own", throng_span_destroy(twins.span.cast_mut()));
}

#[test]
fn options_of_an_older_or_newer_header_work_unless_they_ask_for_what_is_not_there() -> throng::Result<()> {
    let mut twins = Twins::new(&ARMY);
    let (own, actor) = twins.spawn(twins.bank.unit("units/archer")?);
    let die = |words: [u64; 4]| raw!(throng_unit_die(twins.c, &actor, 1, words.as_ptr().cast()));
    let said =
        |words, status, message| assert!(die(words) == status && last_error().contains(message), "{}", last_error());
    said([0, 0, 0, 0], THRONG_BAD_ARGUMENT, "sizeof(ThrongUnitOptions)");
    said([32, 0, 0, 1], THRONG_BAD_ARGUMENT, "a newer Throng");
    said([24 | 4 << 32, 0, 0, 0], THRONG_BAD_ARGUMENT, "the flags 0x4");
    assert_eq!([die([16, 1000, u64::MAX, u64::MAX]), die([32, 0, 2000, 0])], [THRONG_OK; 2]);
    twins.rust.unit(own)?.at(Time::from_micros(1000)).die()?;
    twins.rust.unit(own)?.fade(ms(2)).die()?;
    twins.turns(1);
    Ok(())
}

#[test]
fn a_description_fills_as_much_as_an_older_or_newer_header_has() {
    let mut twins = Twins::new(&ARMY);
    twins.turns(1);
    let describe = |size| {
        let mut words = [u64::MAX; 5];
        (raw!(throng_span_info(twins.span, words.as_mut_ptr().cast(), size)), [words[1], words[3], words[4]])
    };
    assert_eq!(describe(8), (THRONG_OK, [u64::MAX; 3]));
    assert_eq!(describe(32), (THRONG_OK, [TURN_US, 0, u64::MAX]));
    assert_eq!(describe(0), (THRONG_BAD_ARGUMENT, [u64::MAX; 3]));
}

#[test]
fn the_version_is_the_packages_as_text_and_as_a_number() {
    assert_eq!(raw!(std::ffi::CStr::from_ptr(throng_version())).to_str(), Ok(env!("CARGO_PKG_VERSION")));
    let parts = [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")];
    assert_eq!(throng_version_number(), parts.iter().fold(0, |sum, part| sum * 1000 + part.parse::<u32>().unwrap()));
}

#[test]
fn a_reserved_field_that_is_set_is_refused() -> throng::Result<()> {
    let mut twins = Twins::new(&ARMY);
    let (_, actor) = twins.spawn(twins.bank.unit("units/archer")?);
    twins.turns(1);
    let socket = ThrongSocket { actor, time_us: twins.now(), name: 0, model: 0, reserved: 1 };
    refused!(THRONG_BAD_ARGUMENT, "reserved", throng_span_sockets(twins.span, &socket, &mut zeroed(), 1));
    Ok(())
}

#[test]
fn empty_text_points_at_memory_that_can_be_read() {
    let empty = text(Default::default());
    assert_eq!((raw!(*empty.data), empty.size), (0, 0));
}
