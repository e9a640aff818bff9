//! Wrong arguments, stale ids and bad banks give errors, and change nothing.

use crate::fixtures::*;
use std::time::Duration;
use throng::*;

#[track_caller]
fn refused<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let Err(error) = result else { panic!("the call was accepted") };
    assert!(error.kind() == kind && error.to_string().contains(words), "{:?}: {error}", error.kind());
}

#[test]
fn a_stale_id_is_refused_even_when_its_place_is_taken_again() {
    let mut solo = Solo::playing(clip("Slide"));
    solo.step(ms(10));
    let (crowd, old) = (&mut solo.crowd, solo.actor);
    crowd.despawn(old).unwrap();
    refused(crowd.plain(old), ErrorKind::StaleActor, "despawned");
    refused(crowd.despawn(old), ErrorKind::StaleActor, "despawned");
    crowd.advance(ms(10), &mut solo.events).unwrap();
    let new = crowd.spawn(STICK.rig("stick.glb").unwrap()).unwrap();
    crowd.advance(ms(10), &mut solo.events).unwrap();
    assert_eq!((new.index(), crowd.len()), (old.index(), 1));
    refused(crowd.plain(old), ErrorKind::StaleActor, "despawned");
    refused(crowd.span().bounds(old), ErrorKind::StaleActor, "despawned");
    refused(crowd.span().launch_point_at(old, crowd.now()), ErrorKind::StaleActor, "despawned");
    let visible = [Visible::new(old, Transform::IDENTITY)];
    refused(crowd.span().plan(crowd.now(), &visible, &mut Frame::new()), ErrorKind::StaleActor, "despawned");
    refused(crowd.plain(ActorId::from_bits(1 << 32 | 999).unwrap()), ErrorKind::StaleActor, "another crowd's");
}

#[test]
fn a_timed_command_never_reaches_the_next_actor_in_that_place() {
    let mut solo = Solo::stick();
    solo.plain().at(at(500)).play(clip("Edges")).unwrap();
    solo.crowd.despawn(solo.actor).unwrap();
    solo.step(ms(10));
    solo.actor = solo.crowd.spawn(STICK.rig("stick.glb").unwrap()).unwrap();
    assert_eq!(solo.trace(1000), "");
}

#[test]
fn a_short_buffer_is_refused_and_left_alone() {
    let mut solo = Solo::playing(clip("Slide"));
    solo.step(ms(10));
    let (visible, mut frame, mut buffer) = ([Visible::new(solo.actor, Transform::IDENTITY)], Frame::new(), [7.0; 47]);
    let span = solo.crowd.span();
    refused(span.plan(at(5), &visible, &mut frame).unwrap().evaluate(&mut buffer), ErrorKind::ShortBuffer, "48 floats");
    refused(span.plan(at(5), &visible, &mut frame).unwrap().jobs(&mut buffer), ErrorKind::ShortBuffer, "has 47");
    assert_eq!(buffer, [7.0; 47]);
}

#[test]
fn a_number_that_is_not_finite_is_refused_and_changes_nothing() {
    let (mut plain, mut unit) = (Solo::playing(clip("Slide")), Solo::new(&ARMY, ARMY.unit("units/archer").unwrap()));
    plain.step(ms(1));
    let before = (plain.crowd.lockstep_hash(), unit.crowd.lockstep_hash());
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        refused(plain.plain().play(clip("Slide").rate(bad)), ErrorKind::BadArgument, "the rate is");
        refused(plain.plain().blend(clip("Slide").weight(bad), ms(0)), ErrorKind::BadArgument, "the weight is");
        refused(plain.plain().set_rate(bad), ErrorKind::BadArgument, "the rate is");
        refused(
            plain.crowd.add_mask(STICK.rig("stick.glb").unwrap(), &[("arm", bad)]),
            ErrorKind::BadArgument,
            "`arm`",
        );
        refused(unit.unit().walk(bad), ErrorKind::BadArgument, "the speed is");
        refused(unit.unit().play(ARMY.name("idle").unwrap(), bad), ErrorKind::BadArgument, "the factor is");
        let visible = [Visible::new(plain.actor, Transform::from_translation([0.0, bad, 0.0]))];
        refused(plain.crowd.span().plan(at(1), &visible, &mut Frame::new()), ErrorKind::BadArgument, "not finite");
    }
    assert_eq!((plain.crowd.lockstep_hash(), unit.crowd.lockstep_hash()), before);
}

#[test]
fn times_out_of_range_are_refused() {
    let mut solo = Solo::playing(clip("Slide"));
    solo.step(ms(100));
    solo.step(ms(100));
    refused(solo.plain().at(at(199)).stop(ms(0)), ErrorKind::BadArgument, "already 0.200000 s");
    refused(solo.plain().stop(Duration::MAX), ErrorKind::BadArgument, "an hour at most");
    refused(
        solo.plain().play(clip("Swing").attack(Attack::every(Duration::ZERO))),
        ErrorKind::BadArgument,
        "1 ms at least",
    );
    refused(solo.crowd.advance(Duration::MAX, &mut solo.events), ErrorKind::BadArgument, "cannot advance");
    refused(solo.crowd.advance_to(at(199), &mut solo.events), ErrorKind::BadArgument, "cannot advance");
    for outside in [99, 201] {
        refused(
            solo.crowd.span().plan(at(outside), &[], &mut Frame::new()),
            ErrorKind::OutsideSpan,
            "from 0.100000 s to 0.200000 s",
        );
    }
}

#[test]
fn a_clip_of_another_rig_kind_or_bank_is_refused() {
    let mut solo = Solo::stick();
    refused(solo.plain().play(clip("Foreign")), ErrorKind::WrongRig, "`twin.glb`");
    refused(solo.plain().play(clip("Nod")), ErrorKind::BadArgument, "is additive");
    refused(solo.plain().stage(Stage::additive(0)).play(clip("Up")), ErrorKind::BadArgument, "is not additive");
    refused(solo.plain().play(ARMY.clips().next().unwrap().id()), ErrorKind::ForeignHandle, "another bank's");
    refused(solo.plain().play(clip("Slide").attack(Attack::every(ms(5)))), ErrorKind::UnknownName, "no `event` marker");
    refused(solo.crowd.spawn(ARMY.unit("units/archer").unwrap()), ErrorKind::ForeignHandle, "another bank's");
    refused(solo.crowd.unit(solo.actor), ErrorKind::WrongController, "a plain actor");
    let mask = solo.crowd.add_mask(STICK.rig("twin.glb").unwrap(), &[]).unwrap();
    refused(solo.plain().play(clip("Up").mask(mask)), ErrorKind::WrongRig, "mask");
}

#[test]
fn an_unknown_name_comes_with_the_nearest_and_an_ambiguous_one_with_the_choices() {
    refused(STICK.clip("slied"), ErrorKind::UnknownName, "the nearest is `Slide`");
    refused(ARMY.unit("archer"), ErrorKind::UnknownName, "the nearest is `units/archer`");
    refused(ARMY.clip("Walk"), ErrorKind::AmbiguousName, "#Walk`");
}

#[test]
fn a_truncated_foreign_newer_or_damaged_bank_is_refused_by_name() {
    let (folder, baked) = (tempfile::tempdir().unwrap(), throng_sandbox::army::bake().unwrap());
    let (path, bytes) = (folder.path().join("army.throng"), baked.bytes());
    let open = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        Bank::open(&path).and_then(|bank| bank.verify())
    };
    refused(Bank::open(&path), ErrorKind::Io, "army.throng cannot be read");
    refused(Bank::open(folder.path()), ErrorKind::BadBank, "not a Throng bank");
    refused(open(b""), ErrorKind::BadBank, "army.throng is not a Throng bank");
    refused(open(b"glTF\x02\0\0\0"), ErrorKind::BadBank, "army.throng is not a Throng bank");
    for length in [5, 63, 64, 1000, bytes.len() - 1] {
        refused(open(&bytes[..length]), ErrorKind::BadBank, "army.throng is truncated");
    }
    let changed = |at: usize, byte: u8| [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
    refused(open(&changed(8, 200)), ErrorKind::NewerBank, "version 200");
    refused(open(&changed(bytes.len() - 1, 0xA5)), ErrorKind::BadBank, "checksum");
    assert_eq!(open(bytes), Ok(()));
}

#[test]
fn an_embedded_file_is_aligned_and_checked() {
    refused(include_bank!("main.rs"), ErrorKind::BadBank, "not a Throng bank");
    let bytes = throng_sandbox::army::bake().unwrap().bytes().to_vec();
    let room = vec![0u8; bytes.len() + 64].leak();
    let aligned = room.as_ptr().align_offset(64);
    room[aligned..][..bytes.len()].copy_from_slice(&bytes);
    assert_eq!(Bank::from_static(&room[aligned..]).unwrap().content_hash(), ARMY.content_hash());
}

#[test]
fn an_open_bank_plays_on_whatever_happens_to_its_file() {
    let (folder, baked) = (tempfile::tempdir().unwrap(), throng_sandbox::army::bake().unwrap());
    let path = folder.path().join("army.throng");
    std::fs::write(&path, baked.bytes()).unwrap();
    // SAFETY: the mapped bank is dropped before the file is written again.
    assert_eq!(unsafe { Bank::map(&path) }.unwrap().content_hash(), ARMY.content_hash());
    let bank = Bank::open(&path).unwrap();
    std::fs::write(&path, b"").unwrap();
    let pictures = [&bank, &*ARMY].map(|bank| {
        let mut solo = Solo::new(bank, bank.unit("units/rider").unwrap());
        solo.step(ms(300));
        evaluate(solo.crowd.span(), at(300), &[solo.actor], Backend::best()).1.to_vec()
    });
    assert_eq!(pictures[0], pictures[1]);
}

#[test]
fn no_changed_byte_that_is_played_keeps_the_content_hash() {
    let bytes = throng_sandbox::army::bake().unwrap().bytes().to_vec();
    let hash_with = |at: usize, change: fn(u8) -> u8| {
        let mut changed = bytes.clone();
        changed[at] = change(changed[at]);
        Bank::from_bytes(&changed).map(|bank| (bank.content_hash(), Crowd::new(bank).lockstep_hash()))
    };
    let (hash, lockstep) = hash_with(0, |byte| byte).unwrap();
    let opened =
        Vec::from_iter((64..bytes.len()).step_by(bytes.len() / 40).flat_map(|at| hash_with(at, |byte| byte ^ 1)));
    assert!(opened.len() > 20 && opened.iter().all(|other| other.0 != hash && other.1 != lockstep));
    // The header's count of sections, which the checksum leaves out.
    refused(hash_with(12, |count| count - 1), ErrorKind::BadBank, "miscounts");
}
