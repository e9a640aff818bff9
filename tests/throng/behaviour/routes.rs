//! The way between poses and movements.

use super::*;
use crate::fixtures::assert_near;
use throng::ErrorKind;
use throng::tree::{OrientMode, Set};

const STATES: [&str; 9] = ["Ss", "Sw", "Sr", "Cs", "Cw", "Cr", "Ps", "Pw", "Pr"];

/// From each state to each, the next state and the clip that leads there. `~` is a blend.
#[rustfmt::skip]
const TABLE: [&str; 9] = [
    "-  Sw:start_walk  Sr:~  Cs:kneel_down  Sw:start_walk  Sr:~  Ps:drop_from_stand  Ps:drop_from_stand  Ps:drop_from_stand",
    "Ss:halt  -  Sr:~  Ss:halt  Cw:~  Cr:~  Ps:drop_from_stand  Ps:dive  Ps:dive",
    "Ss:halt  Sw:~  -  Ss:halt  Cw:~  Cr:~  Ps:dive  Ps:dive  Ps:dive",
    "Ss:kneel_up  Cw:start_crouch_walk  Cr:start_crouch_run  -  Cw:start_crouch_walk  Cr:start_crouch_run  Ps:drop_from_crouch  Ps:drop_from_crouch  Ps:drop_from_crouch",
    "Cs:halt_crouch  Sw:~  Sr:~  Cs:halt_crouch  -  Cr:~  Ps:drop_from_crouch  Ps:dive  Ps:dive",
    "Cs:halt_crouch  Sw:~  Sr:~  Cs:halt_crouch  Cw:~  -  Ps:dive  Ps:dive  Ps:dive",
    "Cs:rise_to_crouch  Cs:rise_to_crouch  Cr:rise_to_run  Cs:rise_to_crouch  Cr:rise_to_run  Cr:rise_to_run  -  Pw:crawl_start  Pr:crawl_start",
    "Cs:rise_to_crouch  Cs:rise_to_crouch  Cr:rise_to_run  Cs:rise_to_crouch  Cr:rise_to_run  Cr:rise_to_run  Ps:crawl_halt  -  -",
    "Cs:rise_to_crouch  Cs:rise_to_crouch  Cr:rise_to_run  Cs:rise_to_crouch  Cr:rise_to_run  Cr:rise_to_run  Ps:crawl_halt  -  -",
];

/// Each moving state's leaf, and the milliseconds of a blend into it.
const GAITS: [(&str, &str, u64); 6] = [
    ("Sw", "walk_stand", 1600),
    ("Sr", "run_stand_fwd", 1000),
    ("Cw", "walk_crouch", 800),
    ("Cr", "run_crouch_fwd", 600),
    ("Pw", "crawl", 0),
    ("Pr", "crawl", 0),
];

fn place(state: &str) -> usize {
    STATES.iter().position(|own| *own == state).unwrap()
}

fn parse(state: &str) -> (Pose, Movement) {
    (Pose::ALL[place(state) / 3], Movement::ALL[place(state) % 3])
}

impl Private {
    fn head_for(&mut self, state: &str) {
        let (pose, movement) = parse(state);
        self.calls().set_pose_movement(pose, movement).unwrap();
    }

    fn at(state: &str) -> Self {
        let mut private = Self::new();
        private.head_for(state);
        private.turns(30, 100);
        private
    }

    fn code(&mut self) -> &'static str {
        let Variables { pose, movement, .. } = self.variables();
        STATES.into_iter().find(|state| parse(state) == (pose, movement)).unwrap()
    }

    /// The leaves that have a goal, as all their ancestors do.
    fn playing(&self) -> String {
        let is_aimed = |leaf: &throng::tree::NodeInfo| {
            std::iter::successors(Some(*leaf), |node| node.parent()).all(|node| self.goal(node.name()) > 0.0)
        };
        let leaves =
            self.state().live_nodes().map(|live| BANK.node_info(live.node).unwrap()).filter(|node| node.is_leaf());
        leaves.filter(is_aimed).map(|leaf| leaf.name()).collect::<Vec<_>>().join(" ")
    }
}

#[test]
fn every_route_takes_the_steps_of_the_table() {
    for (from, target) in STATES.into_iter().flat_map(|from| STATES.map(|target| (from, target))) {
        let (mut private, mut state, route) = (Private::at(from), from, format!("{from} to {target}"));
        private.head_for(target);
        while let Some((next, clip)) = TABLE[place(state)].split("  ").nth(place(target)).unwrap().split_once(':') {
            let gait = GAITS.iter().find(|gait| gait.0 == next);
            let (leaf, millis) = match clip {
                "~" => (gait.unwrap().1, gait.unwrap().2),
                "halt" if private.state().phase(node("gait")).unwrap() < 0.5 => ("halt_right_foot", 400),
                "halt" => ("halt_left_foot", 400),
                clip => (clip, 400),
            };
            assert_eq!((&*private.playing(), private.calls().destination()), (leaf, Some(parse(target))), "{route}");
            let rises = state.starts_with('P') && !next.starts_with('P');
            private.turns(1, millis / 2 - 1);
            assert_eq!(
                (private.code(), private.state().orient_mode() == OrientMode::Current),
                (state, rises),
                "{route}"
            );
            private.turns(1, 1);
            assert_eq!((private.code(), private.state().orient_mode()), (next, OrientMode::Default), "{route}");
            let is_casual = clip == "~" && next.ends_with('r')
                || ["start_crouch_walk", "rise_to_run", "crawl_start"].contains(&clip);
            assert_eq!(
                private.variables().alertness,
                if is_casual { Alertness::Casual } else { Alertness::Aiming },
                "{route}"
            );
            private.turns(1, millis / 2 - 1);
            assert_eq!(private.playing(), leaf, "{route}");
            private.turns(1, 1);
            if private.calls().destination().is_none() {
                assert_eq!(private.playing(), gait.map_or(leaf, |gait| gait.1), "{route}");
            }
            state = next;
        }
        assert_eq!((private.code(), private.calls().destination()), (target, None), "{route}");
        private.turns(1, 1000);
        assert_eq!(private.state().prone_fraction(), f32::from(target.starts_with('P')), "{route}");
    }
}

#[test]
fn a_halt_is_on_the_foot_that_the_gait_has_reached() {
    for (millis, clip) in [(499, "halt_right_foot"), (500, "halt_left_foot")] {
        let mut private = Private::new();
        private.head_for("Sw");
        private.turns(1, 400);
        assert_eq!(private.state().node(node("walk_stand")).unwrap().weight, 1.0);
        private.turns(1, millis);
        private.head_for("Ss");
        assert_eq!(private.playing(), clip);
    }
}

#[test]
fn a_blend_takes_its_time_and_keeps_the_direction_that_the_game_chose() {
    let mut private = Private::at("Sw");
    private.calls().tree().unwrap().set(Set::new(node("run_stand_left")).limited()).unwrap();
    private.head_for("Sr");
    private.turns(1, 250);
    assert_near(private.state().node(node("walk_stand")).unwrap().weight, 0.75, 2e-3);
    assert_eq!(private.playing(), "run_stand_left");
}

#[test]
fn what_is_left_out_is_kept_but_a_prone_soldier_rises_to_move() {
    for (from, pose, movement, target) in [
        ("Sr", Some(Pose::Crouch), None, "Cr"),
        ("Cs", None, Some(Movement::Walk), "Cw"),
        ("Ps", None, Some(Movement::Run), "Cr"),
        ("Pw", None, Some(Movement::Stop), "Ps"),
        ("Pw", None, None, "Pw"),
    ] {
        let mut private = Private::at(from);
        private.calls().set_pose_movement(pose, movement).unwrap();
        private.turns(30, 100);
        assert_eq!(private.code(), target);
    }
}

#[test]
fn a_new_request_starts_from_the_variables_as_they_are() {
    for (millis, clip) in [(100, "drop_from_stand"), (300, "drop_from_crouch")] {
        let mut private = Private::new();
        private.head_for("Cs");
        private.turns(1, millis);
        private.head_for("Ps");
        assert_eq!(private.playing(), clip);
    }
}

#[test]
fn a_steps_notes_have_their_effects_and_its_legs_are_ready_to_bend() {
    let mut private = Private::at("Sr");
    private.head_for("Ps");
    assert_eq!([private.goal("legs_raised_pose"), private.goal("legs_lowered_pose")], [1.0; 2]);
    private.turns(1, 500);
    assert_eq!((&*private.effects(), private.state().prone_fraction()), ("bodyfall_dirt_large@3300", 0.5));
}

#[test]
fn a_route_that_cannot_be_taken_is_refused_and_changes_nothing() {
    let mut private = Private::new();
    for (own, target, kind) in [
        (Pose::Wounded, Pose::Stand, ErrorKind::WoundedPose),
        (Pose::Back, Pose::Stand, ErrorKind::BadPose),
        (Pose::Stand, Pose::Back, ErrorKind::BadPose),
        (Pose::Stand, Pose::Wounded, ErrorKind::BadPose),
    ] {
        private.calls().variables().pose = own;
        assert_eq!(private.calls().set_pose_movement(target, None).unwrap_err().kind(), kind);
    }
    assert_eq!(private.state().live_nodes().len(), 0);

    let (mut small, tree) = (Private::on("small", 0), BANK.tree_info(BANK.tree("small").unwrap()).unwrap());
    assert!(small.calls().set_pose_movement(Pose::Crouch, None).unwrap_err().to_string().contains("no node `body`"));
    assert!(
        small
            .scripts
            .soldiers()
            .configure(tree, &[("bdy", "torso")])
            .unwrap_err()
            .to_string()
            .contains("nearest is `body`")
    );
    small.scripts.soldiers().configure(tree, &[("body", "torso")]).unwrap();
    assert_eq!(
        small.calls().set_pose_movement(Pose::Crouch, Movement::Run).unwrap_err().kind(),
        ErrorKind::UnknownName
    );
    assert_eq!(small.state().live_nodes().len(), 0);
    small.head_for("Cs");
    small.turns(1, 400);
    assert_eq!((small.code(), small.calls().destination()), ("Cs", None));
}

#[test]
fn a_request_in_mid_step_ends_with_the_tree_as_the_variables_say() {
    for (from, first) in STATES.into_iter().flat_map(|from| STATES.map(|first| (from, first))) {
        let start = Private::at(from);
        let mut soldiers = start.scripts;
        for (second, millis) in STATES.into_iter().flat_map(|second| [(second, 100), (second, 300)]) {
            let mut private = Private { crowd: start.crowd.clone(), ..Private::new() };
            *private.scripts.soldiers() = soldiers.soldiers().clone();
            private.head_for(first);
            private.turns(1, millis);
            private.head_for(second);
            private.turns(12, 400);
            let (route, playing) = (format!("{from}, {first}, and {second} after {millis} ms"), private.playing());
            let looped = GAITS.iter().map(|gait| gait.1).find(|&leaf| playing.split(' ').any(|own| own == leaf));
            assert_eq!(looped, GAITS.iter().find(|gait| gait.0 == second).map(|gait| gait.1), "{route}");
            let prone = f32::from(second.starts_with('P'));
            assert_eq!((private.code(), private.state().prone_fraction()), (second, prone), "{route}");
        }
    }
}

#[test]
fn asking_again_in_every_turn_does_not_start_a_step_again() {
    let mut private = Private::new();
    for _ in 0..5 {
        private.head_for("Sw");
        private.turns(1, 100);
    }
    assert_eq!((private.code(), &*private.playing()), ("Sw", "walk_stand"));
}

#[test]
fn his_pose_changes_halfway_through_a_step_of_his_own_time() -> Result<()> {
    let mut private = Private::new();
    private.crowd.actor(private.actor)?.set_time_scale(0.25)?;
    private.turns(1, 100);
    private.calls().set_pose_movement(Pose::Crouch, Movement::Stop)?;
    private.turns(1, 799);
    assert_eq!(private.variables().pose, Pose::Stand);
    private.turns(1, 1);
    assert_eq!(private.variables().pose, Pose::Crouch);
    Ok(())
}
