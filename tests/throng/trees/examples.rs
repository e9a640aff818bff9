//! Fourteen worked examples on one small tree, whose values were computed from the rules apart from this code.

use super::puppet::*;
use throng::tree::{Flag, Set};
use throng::{ErrorKind, ms};

#[test]
fn a_lone_clip_shows_in_full_at_once() {
    let mut p = Puppet::demo();
    p.try_set("idle", |set| set).unwrap();
    p.weights("body 0.001, idle 0.001").shares("leg", "idle 1");
    p.update(1).weights("body 0.6254, idle 0.6254").times("idle 0.0625").shares("leg", "idle 1").shares("lid", "");
    p.update(1).weights("body 1, idle 1").times("idle 0.125");
}

#[test]
fn a_knob_reaches_only_siblings_and_can_be_reversed_half_way() {
    let mut p = Puppet::demo();
    let body = p.node("body");
    p.cut("idle", 1.0).set("throw", 1.0, 0.0, Set::knob).shares("leg", "idle 0.5, throw 0.5");
    p.clear("act", 0.0).set("walk", 1.0, 0.5, |set| set.knob_all(body)).update(2);
    p.weights("idle 0.5, move 0.5005, walk 0.5005")
        .times("idle 0.125, walk 0.25")
        .shares("leg", "idle 0.4998, walk 0.5002");
    p.set("idle", 1.0, 0.5, Set::knob).update(1).weights("idle 0.75, move 0.2505, walk 0.7502");
    p.times("idle 0.1875, walk 0.375").shares("leg", "idle 0.7496, walk 0.2504");
    p.update(2).weights("idle 1, move 0, walk 1").times("idle 0.3125, walk 0").shares("leg", "idle 1");
}

#[test]
fn a_blend_is_the_time_for_a_unit_of_weight_except_in_a_clear() {
    let mut p = Puppet::demo();
    p.cut("idle", 1.0).set("wave", 0.25, 1.0, |set| set).update(1).weights("wave 0.1251");
    p.update(1).weights("wave 0.25");
    p.clear("wave", 1.0).update(4).weights("wave 0.125");
    p.clear("wave", 2.0).update(2).weights("wave 0.0625");
}

#[test]
fn weights_are_normalised_for_each_joint_at_each_level() {
    let mut p = Puppet::demo();
    p.cut("idle", 1.0).cut("wave", 3.0).cut("blink", 0.01);
    p.shares("leg", "idle 1").shares("arm", "idle 0.25, wave 0.75").shares("lid", "blink 1");
    p.cut("reload", 0.1).cut("throw", 0.3).shares("leg", "idle 0.5, throw 0.5");
    p.shares("arm", "idle 0.2, wave 0.6, reload 0.05, throw 0.15");
}

#[test]
fn a_sync_group_averages_frequencies_and_mixes_root_motion() {
    let mut p = Puppet::demo();
    p.cut("walk", 0.75).cut("run", 0.25).update(4).times("move 0.625, walk 0.625, run 0.625").has_moved(28.125);
    p.cut("idle", 1.0).set("run", 0.25, 0.0, |set| set.rate(2.0)).update(1).times("move 0.8438");
    p.shares("leg", "idle 0.5, walk 0.375, run 0.125").has_moved(9.844);
}

#[test]
fn a_one_shot_ends_once_for_each_flagged_call() {
    let (mut p, r) = (Puppet::demo(), |set: Set| set.knob().flagged(Flag::named("r")));
    p.set("reload", 1.0, 0.0, r).update(3).times("reload 0.375").heard("r:clip out");
    p.update(5).times("reload 1").heard("r:reload done, r:end");
    p.update(2).times("reload 1").heard("");
    p.set("reload", 1.0, 0.0, r).update(2).times("reload 1").heard("r:end");
    p.set("reload", 1.0, 0.0, |set| r(set).restart()).update(3).times("reload 0.375").heard("r:clip out");
}

#[test]
fn a_loop_reports_on_leaving_a_note_and_in_every_lap() {
    let mut p = Puppet::demo();
    p.set("walk", 1.0, 0.0, flagged("w")).update(4).times("walk 0.5").heard("w:left");
    p.update(4).times("walk 0").heard("w:right, w:end").has_moved(40.0);
    p.step(ms(2250)).times("walk 0.25").has_moved(90.0);
    assert_eq!(p.trace(), "left@1000 right@1500 end@2000 left@2000 right@2500 end@3000 left@3000");
}

#[test]
fn a_flagged_sync_group_keeps_the_leaf_that_was_chosen_at_the_call() {
    let mut p = Puppet::demo();
    p.cut("walk", 0.25).cut("run", 0.75).set("move", 1.0, 0.0, flagged("m"));
    p.update(5).times("move 0.0938").heard("m:thud, m:end");
    p.set("walk", 1.0, 0.0, Set::knob).update(4).times("move 0.5938").heard("m:thud");
}

#[test]
fn an_interruption_is_silent() {
    let mut p = Puppet::demo();
    let body = p.node("body");
    p.set("throw", 1.0, 0.0, |set| flagged("t")(set).knob_all(body)).update(2);
    p.set("idle", 1.0, 0.5, |set| set.knob_all(body)).update(3);
    p.weights("act 0.25, throw 1, idle 0.7502").times("throw 1").heard("");
    p.update(1).weights("act 0, throw 1").times("throw 0").heard("");
}

#[test]
fn dormant_nodes_come_back_with_their_flags_unless_cleared() {
    let mut p = Puppet::demo();
    p.set("throw", 1.0, 0.0, flagged("t")).update(1).set("idle", 1.0, 0.0, Set::knob).update(1);
    p.weights("act 0, throw 1").times("throw 0").shares("arm", "idle 1");
    p.cut("reload", 1.0).update(4).shares("arm", "idle 0.5, reload 0.25, throw 0.25").heard("t:release, t:end");
    p.clear("act", 0.0).cut("reload", 1.0).weights("throw 0").times("reload 0.5").shares("arm", "idle 0.5, reload 0.5");
}

#[test]
fn rates_multiply_and_a_restart_rewinds_the_whole_sync_group() {
    let mut p = Puppet::demo();
    p.set("body", 1.0, 0.0, |set| set.rate(0.5)).set("idle", 1.0, 0.0, |set| set.rate(3.0)).cut("walk", 1.0);
    p.update(4).times("idle 0.375, walk 0.25");
    p.set("run", 1.0, 0.0, Set::restart).update(1).times("idle 0.4688, walk 0.0938, run 0.0938");
    p.set("body", 1.0, 0.0, |set| set.rate(0.0).restart()).update(4).times("idle 0.4688, walk 0.0938");
}

#[test]
fn a_behaviour_starts_by_clearing_the_body_and_setting_it_low() {
    let mut p = Puppet::demo();
    let body = p.node("body");
    p.cut("idle", 1.0).update(1).clear("body", 0.3).set("body", 0.2, 0.2, |set| set);
    p.set("run", 1.0, 0.25, |set| set.knob_all(body))
        .update(1)
        .weights("body 0.375, idle 0.5, move 0.5005, run 0.5005");
    p.shares("leg", "idle 0.4998, run 0.5002");
    p.update(1).weights("body 0.2, idle 0, move 1, run 1").shares("leg", "run 1");
}

#[test]
fn an_additive_group_adds_by_its_own_weight_and_a_static_clip_ends_at_once() {
    let mut p = Puppet::demo();
    p.cut("idle", 1.0).set("lean_left", 1.0, 0.0, Set::limited).weights("lean 0").shares("arm", "idle 1");
    p.cut("lean", 0.5).cut("wave", 1.0).shares("arm", "idle 0.5, wave 0.5, lean_left 0.5").shares("leg", "idle 1");
    p.set("blink", 1.0, 0.0, flagged("b")).update(3).times("blink 0").heard("b:end");
}

#[test]
fn a_call_that_fails_changes_nothing() {
    let mut p = Puppet::demo();
    p.cut("idle", 1.0).update(1);
    let (hash, body, face) = (p.crowd.lockstep_hash(), p.node("body"), p.node("face"));
    let refusals = [
        (p.try_set("act", flagged("x")), ErrorKind::NoClock),
        (p.state().phase(body).map(drop), ErrorKind::NoClock),
        (p.try_set("move", flagged("x")), ErrorKind::NoWeightedLeaf),
        (p.try_set("walk", |set| set.knob_all(face)), ErrorKind::NotAnAncestor),
        (p.try_set("body", |set| set.knob_all(body)), ErrorKind::NotAnAncestor),
        (p.try_set("idle", |set| flagged("x")(set).weight(0.0)), ErrorKind::BadArgument),
        (p.try_set("idle", |set| set.rate(-1.0)), ErrorKind::BadArgument),
        (p.try_set("idle", |set| set.weight(f32::NAN)), ErrorKind::BadArgument),
        (p.try_set("idle", |set| set.weight(f32::INFINITY)), ErrorKind::BadArgument),
    ];
    for (result, kind) in refusals {
        assert_eq!(result.unwrap_err().kind(), kind);
    }
    assert_eq!(p.crowd.lockstep_hash(), hash);
}
