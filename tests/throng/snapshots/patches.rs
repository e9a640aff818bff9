//! A crowd that moves to a bank whose art has changed.

use super::menagerie::*;
use crate::fixtures::*;
use crate::trees::puppet::{self, Puppet, flagged};
use throng::*;
use throng_baker::{Baker, ClipSettings, MarkerKind, Position};

fn opened(baker: Baker) -> Bank {
    Bank::from_bytes(baker.bake().unwrap().bytes()).unwrap()
}

#[test]
fn art_that_is_added_moves_every_index_and_changes_no_event() {
    let extra = [("a_first.glb", stick()), ("a_first.atr", b"slide".to_vec())];
    let patched = opened(baker().input_files("added", extra));
    let mut original = Menagerie::new(24, 7);
    for round in 0..12 {
        original.play(2);
        if round % 2 == 0 {
            original.command();
        }
        let (mut kept, mut moved) = (original.clone(), original.clone());
        moved.crowd.move_to(patched.clone()).unwrap();
        assert_eq!(moved.play(6), kept.play(6));
        assert!(moved.pictures().concat().iter().all(|number| number.is_finite()));
    }
    assert_ne!(patched.name("release").unwrap().index(), BANK.name("release").unwrap().index());
}

fn archer(attack: &str, walk: &str, props: &str) -> Bank {
    let groups = format!(
        "<group><variant>STICK<animations><animation name='attack_ranged' {attack}/><animation name='walk' {walk}/>
         <animation name='death' file='@Long' speed='100'/></animations><props>{props}</props></variant></group>"
    );
    bake_mod(&[("u", &groups), ("hat", "<group><variant>RIGID</variant></group>")])
}

const SHOOT: &str = "file='@Slide' event='0.4' speed='100'";
const WALK: &str = "file='@Slide' speed='50'";

#[test]
fn a_unit_in_mid_swing_keeps_its_hits_when_its_event_point_clip_and_props_change() {
    let bank = archer(SHOOT, WALK, "");
    let patched = archer("file='@Other' event='0.7' speed='100'", WALK, "<prop actor='hat.xml' attachpoint='hand'/>");
    let mut solo = Solo::new(&bank, bank.unit("units/u").unwrap());
    solo.unit().attack(bank.name("attack_ranged").unwrap(), Attack::every(ms(1000)).first_hit_in(ms(600))).unwrap();
    solo.step(ms(1500));
    solo.crowd.move_to(patched).unwrap();
    assert_eq!(solo.crowd.span().models(solo.actor, at(1500)).unwrap().count(), 2);
    assert_eq!(solo.trace(1200), "event@1600 sound@1600 event@2600 sound@2600");
    assert_near(solo.joint_at("root", at(1600)).x, 10.7, 1e-3);
    let stale = solo.unit().attack(bank.name("attack_ranged").unwrap(), Attack::every(ms(1000))).unwrap_err();
    assert_eq!(stale.kind(), ErrorKind::ForeignHandle);
}

#[test]
fn a_walker_keeps_its_phase_and_takes_its_new_speed_and_a_corpse_stays_down() {
    let (bank, patched) = (archer(SHOOT, WALK, ""), archer(SHOOT, "file='@Slide' speed='25'", ""));
    let mut solo = Solo::new(&bank, bank.unit("units/u").unwrap());
    solo.unit().walk(1.0).unwrap();
    solo.step(ms(600));
    solo.crowd.move_to(patched).unwrap();
    assert_near(solo.x(), 0.3, 1e-3);
    solo.step(ms(800));
    assert_near(solo.x(), 0.5, 1e-3);
    solo.unit().die().unwrap();
    assert_eq!(solo.trace(3000), "end@3400");
    solo.crowd.move_to(bank).unwrap();
    assert_eq!(solo.trace(3000), "");
    assert_near(solo.x(), 21.0, 1e-3);
}

/// The stick, whose take `long` is the clip `Loop`, and whose `Swing` has its event at `event`.
fn sticks(looped: &str, event: f64) -> Bank {
    let swing = ClipSettings::new().marker(MarkerKind::Event, Position::Phase(event));
    let baker = Baker::new().input_files("art", [("stick.glb", stick())]).root_motion(false).error_mm(0.01);
    opened(baker.clip("Swing", swing).clip(looped, ClipSettings::new().name("Loop")))
}

#[test]
fn a_plain_actor_takes_its_clips_new_lengths_and_event_points() {
    let (bank, patched) = (sticks("Slide", 0.4), sticks("Long", 0.9));
    let [mut looper, mut striker] = [(); 2].map(|()| Solo::new(&bank, bank.rig("stick.glb").unwrap()));
    looper.plain().play(bank.clip("Loop").unwrap()).unwrap();
    striker.plain().play(Playback::new(bank.clip("Swing").unwrap()).attack(Attack::every(ms(500)))).unwrap();
    for solo in [&mut looper, &mut striker] {
        solo.step(ms(250));
        solo.crowd = Crowd::restore(patched.clone(), &solo.crowd.snapshot()).unwrap();
    }
    looper.step(ms(500));
    assert_near(looper.x(), 20.5, 1e-3);
    assert_eq!(striker.trace(750), "event@500 event@1000");
    assert_near(striker.x(), 0.9, 1e-3);
}

#[test]
fn what_a_patch_has_taken_away_is_named_and_the_crowd_stays_as_it_was() {
    let (bank, patched) = (sticks("Slide", 0.4), sticks("Long", 0.4));
    let mut solo = Solo::new(&bank, bank.rig("stick.glb").unwrap());
    solo.plain().play(bank.clip("Long").unwrap()).unwrap();
    solo.step(ms(100));
    let (hash, error) = (solo.crowd.lockstep_hash(), solo.crowd.move_to(patched.clone()).unwrap_err());
    assert_eq!((error.kind(), solo.crowd.lockstep_hash()), (ErrorKind::UnknownName, hash));
    assert!(
        error.to_string().starts_with("the bank has no clip `stick.glb#Long`, which `actors[0].layers[0]` needs"),
        "{error}"
    );
    // A clip that is only fading out is not needed.
    solo.plain().cross_fade(bank.clip("Swing").unwrap(), ms(500)).unwrap();
    solo.step(ms(100));
    solo.crowd.move_to(patched).unwrap();
    assert_eq!(solo.layers().len(), 1);
}

#[test]
fn a_tree_that_has_changed_keeps_its_nodes_by_their_names() {
    let mut p = Puppet::on(&puppet::bake(&[("t", "idle \n walk \n wave")]), "t");
    let old = p.node("walk");
    p.set("walk", 1.0, 0.0, flagged("w")).cut("idle", 3.0).update(3).heard("w:left");
    let error = p.crowd.move_to(puppet::bake(&[("t", "walk \n idel")])).unwrap_err();
    assert!(
        error.to_string().contains("no node `idle`") && error.to_string().ends_with("nearest is `idel`"),
        "{error}"
    );
    p.crowd.move_to(puppet::bake(&[("t", "run \n legs { walk } \n idle")])).unwrap();
    p.tree = p.state().tree();
    p.shares("leg", "walk 0.25, idle 0.75").update(5).times("walk 0, idle 0.5").heard("w:right, w:end");
    assert_eq!(p.calls().set(old).unwrap_err().kind(), ErrorKind::WrongTree);
}

/// A body that dies in a second, with these props. `rider.xml` and `horseman.xml` die in two.
fn mounted(props: &str) -> Bank {
    let dying = |clip: &str, props: &str| {
        let death = format!("<animation name='death' file='@{clip}' speed='100'/>");
        format!("<group><variant>STICK<animations>{death}</animations><props>{props}</props></variant></group>")
    };
    bake_mod(&[("u", &dying("Slide", props)), ("rider", &dying("Long", "")), ("horseman", &dying("Long", ""))])
}

#[test]
fn a_prop_that_is_renamed_keeps_its_phase_and_one_that_is_added_to_a_corpse_is_dead() {
    let bank = mounted("<prop actor='rider.xml' attachpoint='hand'/>");
    let mut solo = Solo::new(&bank, bank.unit("units/u").unwrap());
    solo.unit().die().unwrap();
    assert_eq!(solo.trace(1500), "end@1000");
    let props = "<prop actor='horseman.xml' attachpoint='hand'/><prop actor='rider.xml' attachpoint='arm'/>";
    solo.crowd.move_to(mounted(props)).unwrap();
    assert_eq!(Vec::from_iter(solo.layers().iter().map(|layer| layer.phase)), [1.0, 1.0, 0.75]);
    assert_eq!(solo.trace(5000), "");
}

#[test]
fn a_corpse_that_is_given_its_first_death_clip_does_not_die_again() {
    let bank = bake_mod(&[("u", "<group><variant>STICK</variant></group>")]);
    let mut solo = Solo::new(&bank, bank.unit("units/u").unwrap());
    solo.unit().die().unwrap();
    assert_eq!(solo.trace(100), "end@0");
    solo.crowd.move_to(mounted("")).unwrap();
    assert_eq!((solo.layers()[0].phase, solo.trace(5000)), (1.0, String::new()));
}

#[test]
fn leaves_under_a_faded_group_stay_out_wherever_a_patch_moves_them() {
    let changes =
        ["idle \n actions { walk }", "idle \n walk", "idle \n acts { inner { walk } }", "all { idle \n walk }", "idle"];
    for changed in changes {
        let mut p = Puppet::on(&puppet::bake(&[("t", "idle \n acts { walk }")]), "t");
        p.set("walk", 1.0, 0.0, flagged("w")).update(1).set("idle", 1.0, 0.1, |set| set.knob()).update(4).trace();
        p.crowd.move_to(puppet::bake(&[("t", changed)])).unwrap();
        p.tree = p.state().tree();
        p.update(16).heard("").shares("leg", "idle 1");
    }
}

#[test]
fn a_renamed_group_keeps_its_weight_and_its_dormant_leaves() {
    let mut p = Puppet::on(&puppet::bake(&[("t", "idle \n acts { walk } \n spare { run }")]), "t");
    p.cut("idle", 1.0).cut("walk", 1.0).cut("acts", 3.0).cut("run", 1.0).cut("spare", 0.0).update(1);
    p.crowd.move_to(puppet::bake(&[("t", "idle \n actions { walk } \n others { run }")])).unwrap();
    p.tree = p.state().tree();
    p.shares("leg", "idle 0.25, walk 0.75").cut("others", 4.0).shares("leg", "idle 0.125, walk 0.375, run 0.5");
}

#[test]
fn a_renamed_leaf_plays_on_under_its_replacement() {
    let mut p = Puppet::on(&puppet::bake(&[("t", "idle \n walk")]), "t");
    p.cut("walk", 1.0).update(2);
    p.crowd.move_to_with(puppet::bake(&[("t", "limp \n idle")]), &Replacements::new().replace("walk", "limp")).unwrap();
    p.tree = p.state().tree();
    p.shares("leg", "limp 1").times("limp 0.25");
}
