//! Giving and sharing trees, names, queries, and how turns are drawn.

use super::puppet::*;
use crate::fixtures::{STICK, assert_near, at};
use std::time::Duration;
use throng::tree::{Flag, NodeId, Set};
use throng::{Crowd, ErrorKind, Events, Spawn, ms};

#[test]
fn a_name_that_is_missing_or_repeated_fails_when_it_is_resolved() {
    let tree = BANK.tree_info(BANK.tree("Rifleman").unwrap()).unwrap();
    let missing = tree.node("relaod").unwrap_err();
    assert!(missing.kind() == ErrorKind::UnknownName && missing.to_string().ends_with("nearest is `reload`"));
    assert_eq!(tree.node("twin").unwrap_err().kind(), ErrorKind::AmbiguousName);
    assert_eq!(tree.node("WALK"), tree.node("walk"));
    let children = BANK.node_info(tree.node("grid").unwrap()).unwrap().children();
    assert_eq!(children.map(|child| child.name()).collect::<Vec<_>>(), ["low", "high"]);
}

#[test]
fn a_node_is_refused_by_another_tree_and_fits_its_own_in_any_bank() {
    let (mut p, other) = (Puppet::demo(), Puppet::rifleman().node("idle"));
    assert_eq!(p.calls().set(other).unwrap_err().kind(), ErrorKind::WrongTree);
    let past_the_end = NodeId::from_bits(p.node("idle").to_bits() | 0xffff);
    assert_eq!(p.calls().set(past_the_end).unwrap_err().kind(), ErrorKind::WrongTree);
    let (first, second) = (bake(&[("t", "idle\nwalk")]), bake(&[("a", "run"), ("t", "idle\nwalk")]));
    let walk = Puppet::on(&first, "t").node("walk");
    let mut p = Puppet::on(&second, "t");
    p.calls().set(walk).unwrap();
    p.shares("leg", "walk 1");
}

#[test]
fn leaves_answer_for_their_clips_without_an_actor() {
    let p = Puppet::demo();
    let [run, reload, group] = ["run", "reload", "move"].map(|name| BANK.node_info(p.node(name)).unwrap());
    assert_eq!(run.duration(), Ok(ms(500)));
    assert_eq!(["clip out", "Clip out", "end"].map(|text| reload.has_note(text).unwrap()), [true, false, true]);
    assert_near(run.root_motion(0.25, 0.75).unwrap().translation().z, 30.0, 1e-3);
    assert_eq!(reload.root_motion(0.0, 1.0), Ok(throng::RootMotion::IDENTITY));
    assert_eq!(run.root_motion(0.5, 0.25).unwrap_err().kind(), ErrorKind::BadArgument);
    assert_eq!(group.duration().unwrap_err().kind(), ErrorKind::NotALeaf);
}

#[test]
fn the_same_tree_keeps_its_state_and_stopping_leaves_a_plain_actor_at_rest() {
    let mut p = Puppet::demo();
    let (tree, idle) = (p.tree, p.node("idle"));
    p.cut("idle", 1.0).update(1).calls().use_tree(tree).unwrap();
    p.update(1).times("idle 0.125");
    assert_eq!(p.crowd.plain(p.actor).unwrap_err().kind(), ErrorKind::WrongController);
    assert_eq!(p.calls().stop_using_tree().set(idle).unwrap_err().kind(), ErrorKind::NoTree);
    assert!(p.joint("leg", at(250)).abs_diff_eq(mark("idle"), 1e-4), "the turn being drawn is as it was");
    p.shares("leg", "");
    p.crowd.plain(p.actor).unwrap().play(BANK.clip("walk").unwrap()).unwrap();
    p.update(1).shares("leg", "walk 1");
    p.crowd.plain(p.actor).unwrap().at(at(400)).play(BANK.clip("run").unwrap()).unwrap();
    p.calls().use_tree(tree).unwrap();
    p.weights("idle 0").update(1).shares("leg", "");
}

#[test]
fn only_the_last_user_takes_a_shared_tree_away() {
    let mut p = Puppet::demo();
    let (tree, other) = (p.tree, BANK.tree("rifleman").unwrap());
    assert_eq!(p.calls().release_tree().unwrap_err().kind(), ErrorKind::NotAcquired);
    p.calls().acquire_tree(tree).unwrap().acquire_tree(tree).unwrap();
    assert_eq!(p.cut("idle", 1.0).calls().acquire_tree(other).unwrap_err().kind(), ErrorKind::TreeInUse);
    p.calls().release_tree().unwrap();
    assert_eq!(p.weights("idle 1").state().users(), 1);
    assert_eq!(p.calls().release_tree().unwrap().state().unwrap_err().kind(), ErrorKind::NoTree);
    assert_eq!(p.calls().acquire_tree(other).unwrap().state().unwrap().tree(), other);
}

#[test]
fn another_banks_tree_is_refused() {
    let mut crowd = Crowd::new(STICK.clone());
    let actor = crowd.spawn(STICK.rig("stick.glb").unwrap()).unwrap();
    let refusal = crowd.tree(actor).unwrap().use_tree(BANK.tree("demo").unwrap()).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::ForeignHandle);
}

#[test]
fn a_tree_with_no_clips_keeps_weights_and_ends_its_leaves() {
    let mut p = Puppet::on(&BANK, "bare");
    p.set("nothing", 1.0, 0.25, flagged("n")).update(1).weights("nothing 0.5005").heard("n:end");
    let (draws, _) = crate::fixtures::evaluate(p.crowd.span(), at(100), &[p.actor], throng::Backend::best());
    assert!(draws.iter().all(|draw| draw.mesh().is_none()));
}

#[test]
fn three_knobs_leave_the_last_and_flag_the_middle() {
    let mut p = Puppet::rifleman();
    let [walk, run, limp] = ["walk", "run", "limp"].map(|name| p.node(name));
    let (hash, foreign) = (p.crowd.lockstep_hash(), Puppet::demo().node("run"));
    assert!(p.calls().set_three_knobs(walk, run.into(), foreign).is_err() && p.crowd.lockstep_hash() == hash);
    p.calls().set_three_knobs(walk, Set::new(run).weight(0.5).flagged(Flag::named("x")), limp).unwrap();
    assert_eq!([walk, run, limp].map(|node| p.state().node(node).unwrap().goal), [0.0, 0.0, 0.5]);
}

#[test]
fn a_static_leaf_sends_its_notes_and_its_end_again_after_a_rewind() {
    let mut p = Puppet::rifleman();
    p.set("squint", 1.0, 0.0, flagged("s")).update(2).heard("s:wink, s:end");
    p.set("ahead", 0.0, 0.0, |set| set).update(1).cut("ahead", 1.0).update(2).heard("s:wink, s:end");
}

#[test]
fn weights_and_phases_run_smoothly_across_a_long_turn() {
    let mut p = Puppet::demo();
    p.cut("idle", 1.0).update(1).set("wave", 1.0, 0.5, Set::knob).step(ms(250));
    for (millis, wave) in [(125, 0.001), (250, 0.25), (375, 0.5)] {
        assert!(p.joint("arm", at(millis)).abs_diff_eq(mark("idle").lerp(mark("wave"), wave), 2e-3), "at {millis} ms");
    }
    // A blend that is shorter than the turn is not stretched to it.
    p.set("idle", 1.0, 0.1, Set::knob).step(ms(250));
    assert!(p.joint("arm", at(430)).abs_diff_eq(mark("idle"), 1e-4));
}

#[test]
fn a_partial_leaf_in_a_group_of_its_own_takes_one_layer() {
    let mut p = Puppet::demo();
    p.cut("walk", 0.6).cut("run", 0.3).cut("idle", 0.2).cut("reload", 1.0).update(1);
    assert_eq!(p.crowd.span().layers(p.actor, at(125)).unwrap().count(), 4);
}

#[test]
fn notes_fall_on_their_microseconds_for_any_turn_and_after_a_week() {
    let trace = |step: u64| {
        let mut p = Puppet::rifleman();
        p.set("limp", 1.0, 0.0, |set| flagged("l")(set).rate(0.5));
        (0..4200 / step).for_each(|_| _ = p.step(ms(step)));
        p.trace()
    };
    for step in [1, 7, 140, 200, 4200] {
        assert_eq!(trace(step), "odd@560 end@1400 odd@1960 end@2800 odd@3360 end@4200");
    }
    let mut p = Puppet::rifleman();
    p.set("limp", 1.0, 0.0, flagged("l"));
    (0..7 * 24).for_each(|_| p.step(Duration::from_secs(3600)).notes.clear());
    assert_eq!(p.step(ms(700)).trace(), "odd@604800280 end@604800700");
}

#[test]
fn a_spawn_and_a_despawn_in_mid_turn_bound_the_notes() {
    let (mut crowd, mut events, walk) = (Crowd::new(BANK.clone()), Events::new(), Puppet::demo().node("walk"));
    let actor = crowd.spawn(Spawn::from(BANK.tree("demo").unwrap()).at(at(300))).unwrap();
    crowd.tree(actor).unwrap().set(Set::new(walk).flagged(Flag::named("w"))).unwrap();
    crowd.despawn_at(actor, at(1000)).unwrap();
    let mut times = Vec::new();
    for step in [200, 200, 1000, 1000] {
        crowd.advance(ms(step), &mut events).unwrap();
        times.extend(events.iter().map(|event| (event.time, event.node)));
    }
    assert_eq!(times, [(at(300), Some(walk)), (at(800), Some(walk))]);
}

#[test]
fn too_many_live_nodes_are_refused_and_an_actor_holds_only_its_own() {
    let text: String = (0..1100).map(|leaf| format!("leaf{leaf}\n")).collect();
    let mut p = Puppet::on(&bake(&[("wide", &format!("idle\n{text}"))]), "wide");
    let nodes: Vec<_> = p.crowd.bank().tree_info(p.tree).unwrap().nodes().skip(1).map(|node| node.id()).collect();
    assert_eq!(nodes.iter().position(|&node| p.calls().set(node).is_err()), Some(1024));
    assert_eq!(p.calls().set(nodes[1050]).unwrap_err().kind(), ErrorKind::TooManyLiveNodes);
    assert_eq!(p.set("idle", 1.0, 0.0, Set::knob).update(1).state().live_nodes().len(), 1);
}

#[test]
fn the_hash_covers_what_no_layer_shows() {
    let hash = |change: &dyn Fn(&mut Puppet)| {
        let mut p = Puppet::demo();
        change(p.cut("idle", 1.0));
        p.update(1).crowd.lockstep_hash()
    };
    let hashes = [
        hash(&|_| {}),
        hash(&|p| _ = p.set("throw", 1.0, 0.0, Set::limited)),
        hash(&|p| _ = p.set("idle", 1.0, 0.0, flagged("a"))),
        hash(&|p| _ = p.set("idle", 1.0, 0.0, flagged("b"))),
        hash(&|p| _ = p.calls().set_anim_mode(throng::tree::AnimMode::Gravity)),
    ];
    assert_eq!(std::collections::BTreeSet::from(hashes).len(), hashes.len());
    assert_eq!(hash(&|_| {}), hashes[0]);
}

#[test]
fn a_sync_groups_notes_keep_their_times_whatever_played_in_it_first() {
    let mut p = Puppet::rifleman();
    p.cut("run", 1.0).step(ms(500)).set("limp", 1.0, 0.0, |set| flagged("f")(set.knob()));
    assert!(p.step(ms(70_000)).trace().ends_with(" end@69800 odd@70080 end@70500"));
}

#[test]
fn a_walk_that_fades_out_within_a_turn_travels_half_of_its_fade() {
    for millis in [200, 5000] {
        let mut p = Puppet::demo();
        p.cut("walk", 1.0).update(1).has_moved(5.0);
        // A longer blend of a clip with no root motion makes no difference.
        p.set("blink", 1.0, 4.0, |set| set);
        p.set("idle", 1.0, 0.2, |set| set.knob()).step(throng::ms(millis)).has_moved(4.0);
        let span = p.crowd.span();
        let first_half = span.root_motion(p.actor, span.start(), span.start() + throng::ms(100)).unwrap();
        crate::fixtures::assert_near(first_half.translation().z, 3.0, 2e-3);
    }
}
