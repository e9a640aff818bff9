//! The variables, the start and the end of a behaviour, and the hash.

use super::*;
use crate::fixtures::{assert_near, at};
use throng::tree::{AnimMode, Flag, OrientMode, Set};
use throng::{ErrorKind, Time};

#[test]
fn a_behaviour_starts_with_the_body_fading_and_the_gun_in_the_right_hand() {
    let mut private = Private::new();
    let own = private.variables();
    assert_eq!((own.pose, own.movement, own.alertness), (Pose::Stand, Movement::Stop, Alertness::Casual));
    assert_eq!((own.script.as_str(), own.special, own.ground.as_str()), ("init", Label::NONE, "dirt"));
    let mut calls = private.calls();
    calls.tree().unwrap().set(Set::new(node("walk_stand")).blend(ms(0))).unwrap();
    (calls.variables().gun_hand, calls.variables().special) = (Hand::Left, "mg42".into());
    calls.initialize("stop").unwrap();
    assert_eq!(["body", "walk_stand", "shoot"].map(|name| private.goal(name)), [0.2, 0.0, 0.0]);
    private.turns(1, 150);
    assert_near(private.state().node(node("walk_stand")).unwrap().weight, 0.5, 1e-4);
    let own = private.variables();
    assert_eq!((own.script.as_str(), own.special, own.combat_end_time), ("stop", Label::NONE, Time::ZERO));
    assert_eq!(private.effects(), "MoveGun(Right)@0");
}

#[test]
fn combat_is_remembered_for_10_to_16_seconds_by_each_soldiers_own_dice() {
    let memory = |seed, before: &str, has_enemy, after| {
        let mut private = Private::on("soldier", seed);
        let mut calls = private.calls();
        (calls.variables().script, calls.variables().has_enemy) = (before.into(), has_enemy);
        calls.initialize(after).unwrap();
        private.variables().combat_end_time
    };
    let times: Vec<Time> = (0..100).map(|seed| memory(seed, "stop", false, "combat")).collect();
    let (least, most) = (*times.iter().min().unwrap(), *times.iter().max().unwrap());
    assert!((at(10_000)..at(10_500)).contains(&least) && (at(15_500)..=at(16_000)).contains(&most));
    assert_eq!([memory(7, "cover_left", false, "run"), memory(7, "stop", true, "run")], [times[7]; 2]);

    let mut private = Private::new();
    private.calls().variables().combat_end_time = at(60_000);
    private.calls().initialize("combat").unwrap();
    assert_eq!(private.variables().combat_end_time, at(60_000));
}

#[test]
fn a_behaviour_starts_in_the_desired_pose() {
    for (own, desired, behaviour, expected) in [
        (Pose::Crouch, None, "stop", Pose::Crouch),
        (Pose::Stand, Some(Pose::Prone), "stop", Pose::Prone),
        (Pose::Back, None, "stop", Pose::Prone),
        (Pose::Back, None, "pain", Pose::Back),
        (Pose::Back, None, "death", Pose::Back),
    ] {
        let mut private = Private::new();
        let mut calls = private.calls();
        (calls.variables().pose, calls.variables().desired_pose) = (own, desired);
        calls.initialize(behaviour).unwrap();
        private.turns(1, 250);
        assert_eq!((private.variables().pose, private.variables().desired_pose), (expected, None));
        assert_eq!(private.state().prone_fraction(), if expected == Pose::Prone { 0.5 } else { 0.0 });
        private.calls().variables().desired_pose = Some(Pose::Stand);
        private.calls().update_pose().unwrap();
        private.turns(1, 250);
        assert!(!private.state().is_prone());
    }
}

#[test]
fn only_another_behaviour_kills_and_it_leaves_weights_and_flags_alone() {
    let (mut private, flag) = (Private::new(), Flag::named("f"));
    let mut calls = private.calls();
    assert!(calls.pick("walk"));
    calls.set_pose_movement(Pose::Crouch, None).unwrap();
    let mut tree = calls.tree().unwrap();
    tree.set(Set::new(node("arms_reload")).flagged(flag)).unwrap();
    tree.set_anim_mode(AnimMode::Gravity).unwrap().set_orient_mode(OrientMode::Goal).unwrap();
    calls.track_script_state("first", "code");
    calls.track_script_state("second", "tired");
    assert!(!calls.pick("walk") && calls.destination().is_some());
    let ScriptState { label, reason, previous, .. } = calls.script_state();
    assert_eq!([label, reason, previous], ["second", "tired", "first"]);

    assert!(calls.pick("pain"));
    assert_eq!((calls.destination(), calls.script_state()), (None, ScriptState::default()));
    assert_eq!((private.state().anim_mode(), private.state().orient_mode()), (AnimMode::None, OrientMode::Default));
    assert_eq!(
        (private.goal("kneel_down"), private.state().node(node("arms_reload")).unwrap().flag),
        (1.0, Some(flag))
    );
    private.turns(1, 1000);
    assert_eq!((private.variables().pose, &*private.effects()), (Pose::Stand, "Kill(\"walk\")@0"));
}

#[test]
fn a_gun_keeps_its_tree_until_its_last_gunner_is_killed_or_despawned() {
    let Private { mut crowd, actor: first, mut events, .. } = Private::new();
    let (mut soldiers, tree) = (Soldiers::new(), BANK.tree("turret").unwrap());
    let [second, gun] =
        [crowd.spawn(BANK.tree("soldier").unwrap()), crowd.spawn(BANK.rig("man.glb").unwrap())].map(Result::unwrap);
    for actor in [first, second] {
        soldiers.add(&mut crowd, actor, 0).unwrap();
        (0..2).for_each(|_| soldiers.command(&mut crowd, actor).unwrap().man_turret(gun, tree).unwrap());
    }
    crowd.tree(first).unwrap().set_turret(node("gunner_hold"), 15.0).unwrap();
    assert_eq!(crowd.tree_state(gun).unwrap().users(), 2);
    soldiers.command(&mut crowd, first).unwrap().kill();
    assert_eq!(crowd.tree_state(gun).unwrap().users(), 1);
    crowd.tree(first).unwrap().aim_turret(15.0, 0.0).unwrap();
    crowd.despawn(second).unwrap();
    crowd.advance(ms(100), &mut events).unwrap();
    soldiers.update(&mut crowd, &events).unwrap();
    assert_eq!(crowd.tree_state(first).unwrap().node(node("gunner_hold_flat_mid")).unwrap().goal, 1.0);
    assert_eq!((crowd.tree_state(gun).unwrap_err().kind(), soldiers.contains(second)), (ErrorKind::NoTree, false));
    assert_eq!(soldiers.command(&mut crowd, gun).unwrap_err().kind(), ErrorKind::NotConfigured);
}

#[test]
fn a_copy_taken_on_the_way_goes_on_alike_without_scripts() {
    fn is_plain<T: Clone + Send + Sync>(data: &T) -> T {
        data.clone()
    }
    let mut private = Private::new();
    let idle = private.scripts.soldiers().lockstep_hash();
    private.calls().set_pose_movement(Pose::Crouch, Movement::Run).unwrap();
    assert_ne!(private.scripts.soldiers().lockstep_hash(), idle);
    private.turns(3, 130);
    let (mut crowd, mut soldiers, mut events) =
        (private.crowd.clone(), is_plain(private.scripts.soldiers()), Events::new());
    for _ in 0..15 {
        private.turns(1, 130);
        crowd.advance(ms(130), &mut events).unwrap();
        soldiers.update(&mut crowd, &events).unwrap();
        assert_eq!(soldiers.lockstep_hash(), private.scripts.soldiers().lockstep_hash());
        assert_eq!(crowd.lockstep_hash(), private.crowd.lockstep_hash());
    }
    assert_eq!(soldiers.variables(private.actor).unwrap().pose, Pose::Crouch);
    private.calls().variables().wounded_bias = 0.5;
    assert_ne!(soldiers.lockstep_hash(), private.scripts.soldiers().lockstep_hash());
}

#[test]
fn a_label_keeps_the_whole_letters_that_fit() {
    assert_eq!(Label::new(&format!("a{}", "é".repeat(20))).as_str(), format!("a{}", "é".repeat(15)));
}

#[test]
fn soldiers_that_are_restored_in_every_turn_go_the_same_way() {
    let [mut kept, mut restored] = [(); 2].map(|()| {
        let mut private = Private::new();
        let small = BANK.tree_info(BANK.tree("small").unwrap()).unwrap();
        private.scripts.soldiers().configure(small, &[("body", "torso")]).unwrap();
        private.calls().pick("combat");
        private.calls().variables().ground = "gravel".into();
        private.calls().set_pose_movement(Pose::Prone, Movement::Walk).unwrap();
        private
    });
    for turn in 0..30 {
        let bytes = [restored.crowd.snapshot(), restored.scripts.soldiers().snapshot(&restored.crowd)];
        restored.crowd = Crowd::restore(BANK.clone(), &bytes[0]).unwrap();
        *restored.scripts.soldiers() = Soldiers::restore(&restored.crowd, &bytes[1]).unwrap();
        let [expected, found] = [&mut kept, &mut restored].map(|private| {
            if turn == 14 {
                private.calls().set_pose_movement(Pose::Stand, Movement::Run).unwrap();
            }
            private.turns(1, 90);
            (
                private.variables(),
                private.effects(),
                private.scripts.soldiers().lockstep_hash(),
                private.crowd.lockstep_hash(),
            )
        });
        assert_eq!(found, expected, "in turn {turn}");
        for (crowd, bytes) in [(&Crowd::new(BANK.clone()), &bytes[1]), (&restored.crowd, &bytes[0])] {
            assert_eq!(Soldiers::restore(crowd, bytes).unwrap_err().kind(), throng::ErrorKind::BadSnapshot);
        }
    }
    assert_eq!((restored.variables().pose, restored.variables().movement), (Pose::Stand, Movement::Run));
}
