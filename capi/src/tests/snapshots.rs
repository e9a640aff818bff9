use super::*;

/// An archer in mid-swing at 400 ms, whose next hit is at 1 s.
fn shooting() -> (Twins, ThrongActor) {
    let mut twins = Twins::new(&ARMY);
    let ((own, actor), ranged) =
        (twins.spawn(twins.bank.unit("units/archer").unwrap()), twins.bank.name("attack_ranged").unwrap());
    c!(throng_unit_attack(twins.c, &actor, 1, ranged.bits(), HITS, null()));
    twins.rust.unit(own).unwrap().attack(ranged, hits()).unwrap();
    twins.turns(2);
    (twins, actor)
}

#[test]
fn a_restored_crowd_goes_on_as_one_that_was_never_saved() {
    let (mut twins, _) = shooting();
    let mut saved = all!(throng_crowd_snapshot(twins.c));
    assert_eq!(raw!(throng_crowd_destroy(twins.c)), THRONG_OK);
    twins.c = one!(throng_crowd_restore(twins.c_bank, saved.as_ptr(), saved.len()));
    assert_eq!(hit_times(&twins.turns(4)), [1_000_000]);

    saved[60] ^= 1;
    refused!(THRONG_BAD_SNAPSHOT, "", throng_crowd_restore(twins.c_bank, saved.as_ptr(), saved.len(), &mut null_mut()));
}

#[test]
fn a_rollback_takes_back_a_wrong_guess_that_a_difference_names() {
    let (mut twins, actor) = shooting();
    let confirmed = one!(throng_crowd_clone(twins.c));
    c!(throng_unit_die(twins.c, &actor, 1, null()));
    one!(throng_crowd_advance(twins.c, 0));
    let [guess, truth] = [twins.c, confirmed].map(|crowd| all!(throng_crowd_snapshot(crowd)));
    let difference =
        |other: &[u8]| all!(throng_snapshot_difference(truth.as_ptr(), truth.len(), other.as_ptr(), other.len()));
    let sentence = String::from_iter(difference(&guess).into_iter().map(|byte| char::from(byte.to_ne_bytes()[0])));
    assert_eq!(sentence, throng::first_difference(&truth, &guess).unwrap().unwrap().to_string());
    assert!(difference(&truth).is_empty());

    assert!(one!(throng_crowd_advance(twins.c, 5_000_000)) > 0);
    refused!(THRONG_BUSY, "", throng_crowd_copy(twins.c, twins.c));
    c!(throng_crowd_copy(twins.c, confirmed));
    assert!(all!(throng_crowd_events(twins.c)).is_empty());
    assert_eq!(hit_times(&twins.turns(4)), [1_000_000]);
    assert_eq!(raw!(throng_crowd_destroy(confirmed)), THRONG_OK);
}

#[test]
fn a_reload_keeps_hit_times_and_refuses_old_handles() {
    let ((mut twins, actor), patched) = (shooting(), Twins::new(&PATCHED_ARMY));
    let old_name = twins.find(ThrongKind::Name, "attack_ranged");
    let with_rider = one!(throng_crowd_clone(twins.c));
    let rider = twins.find(ThrongKind::Unit, "units/rider");
    one!(throng_crowd_spawn(with_rider, rider, null()), 1);
    refused!(THRONG_UNKNOWN_NAME, "units/rider", throng_crowd_move_to(with_rider, patched.c_bank));
    assert_eq!(info!(ThrongCrowdInfo, throng_crowd_info(with_rider)).actor_count, 2);
    assert_eq!(raw!(throng_crowd_destroy(with_rider)), THRONG_OK);

    c!(throng_crowd_move_to(twins.c, patched.c_bank));
    twins.rust.move_to(patched.bank.clone()).unwrap();
    drop(patched);
    refused!(THRONG_FOREIGN_HANDLE, "another bank's", throng_unit_play(twins.c, &actor, 1, old_name, 1.0, null()));
    assert_eq!(hit_times(&twins.turns(4)), [1_000_000]);
}

#[test]
fn a_unit_that_has_gone_is_replaced_or_dropped_as_the_options_say() {
    let (twins, patched) = (Twins::new(&ARMY), Twins::new(&PATCHED_ARMY));
    let unit = twins.find(ThrongKind::Unit, "units/rider");
    let rider = one!(throng_crowd_spawn(twins.c, unit, null()), 1);
    let saved = all!(throng_crowd_snapshot(twins.c));
    let replacement = ThrongReplacement { missing: text("units/rider"), replacement: text("units/archer") };
    let replacing = options!(ThrongRestoreOptions { replacements: &replacement, replacement_count: 1 });
    let restored = one!(throng_crowd_restore_with(patched.c_bank, saved.as_ptr(), saved.len(), &replacing));
    assert!(one!(throng_crowd_contains(restored, @any rider)));
    assert_eq!(raw!(throng_crowd_destroy(restored)), THRONG_OK);

    let dropping = options!(ThrongRestoreOptions { flags: THRONG_RESTORE_DROP_ACTORS });
    c!(throng_crowd_move_to_with(twins.c, patched.c_bank, &dropping));
    assert!(!one!(throng_crowd_contains(twins.c, @any rider)));
}
