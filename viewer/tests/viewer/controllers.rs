//! The panels of trees, graphs and levels.

use crate::user::*;
use throng_sandbox::{army, squad};
use throng_viewer::Start;

const GRAPH: &str = r#"[
  {"op": "param", "name": "Speed"},
  {"op": "add", "type": "motion.stateMachine", "name": "Legs", "as": "legs"},
  {"op": "add", "type": "motion.parameter", "as": "speed"},
  {"op": "set", "node": "$speed", "key": "Name", "value": "Speed"},
  {"op": "add", "type": "motion.floatRange", "as": "fast"},
  {"op": "set", "node": "$fast", "key": "Min", "value": 1},
  {"op": "set", "node": "$fast", "key": "Max", "value": 9},
  {"op": "connect", "from": "$speed", "to": "$fast", "pin": "Value"},
  {"op": "state", "machine": "$legs", "name": "Rest", "as": "rest"},
  {"op": "add", "type": "motion.clip", "owner": "$rest", "as": "idle"},
  {"op": "set", "node": "$idle", "key": "Clip", "value": "Idle"},
  {"op": "connect", "from": "$idle", "to": "$rest.output", "pin": "Pose"},
  {"op": "state", "machine": "$legs", "name": "March", "as": "march"},
  {"op": "add", "type": "motion.clip", "owner": "$march", "as": "walk"},
  {"op": "set", "node": "$walk", "key": "Clip", "value": "Walk"},
  {"op": "connect", "from": "$walk", "to": "$march.output", "pin": "Pose"},
  {"op": "connect", "from": "$fast", "to": "$march.output", "pin": "Enter"},
  {"op": "transition", "machine": "$legs", "from": "Rest", "to": "March", "duration": 0.3}
]"#;

/// The army's archer, with one more file.
fn archer_with(name: &str, text: &str) -> (tempfile::TempDir, User) {
    let (_, model) = army::files().into_iter().find(|(path, _)| path.ends_with("/archer.glb")).unwrap();
    let folder = folder_of([("archer.glb", model), (name, text.into())]);
    let user = User::new(opening(folder.path()));
    (folder, user)
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_trees_weights_blend_as_they_were_told_and_come_back_when_scrubbed() {
    let (_folder, mut user) = archer_with("legs.atr", "gaits\n{\nidle\nwalk\n}\n");
    user.click("idle");
    user.watch(1000);
    user.click("walk");
    user.watch(100);
    user.sees("idle\nweight 0.50");
    user.sees("walk\nweight 0.50");
    user.click("3 s");
    user.sees("walk\nweight 1.00");
    user.does_not_see("idle\nweight");
    user.click("0.5 s");
    user.sees("idle\nweight 1.00");
    user.does_not_see("walk\nweight");
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_soldiers_script_state_follows_his_way_to_a_pose_and_comes_back_when_scrubbed() {
    let folder = folder_of([("squad.throng", squad::bake().unwrap().bytes())]);
    let (show, state) = (Some("soldier".into()), Some("walk_stand".into()));
    let mut user = User::new(Start { show, state, ..opening(folder.path().join("squad.throng")) });
    user.watch(1000);
    user.sees("walk_stand\nweight 1.00");
    user.sees("it asked for the sound step_run_dirt");
    let standing = user.scene();
    user.click("prone");
    user.sees("Pose\nstand");
    user.click("3.5 s");
    user.sees("Pose\nprone");
    assert!(pixels_that_differ(&standing, &user.scene()) > 1000);
    user.click("0.5 s");
    user.sees("Pose\nstand");
    user.click("run");
    user.click("3.5 s");
    user.sees("Pose\nstand\nMovement\nrun");
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_graphs_parameter_opens_its_gate_and_the_state_follows() {
    let (_folder, mut user) = archer_with("legs.animgraph.json", GRAPH);
    user.sees("Rest 100%");
    user.sees("March\nEnter closed");
    user.enter("0.00", "2");
    user.sees("March\nEnter open");
    user.watch(1000);
    user.sees("March 100%");
    user.sees("state March");
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_level_shows_the_validators_verdicts_and_drawing_and_reloads() {
    let village = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/data/village")).unwrap();
    let folder = folder_of(village.flatten().map(|file| (file.file_name(), std::fs::read(file.path()).unwrap())));
    let level = folder.path().join("village.level.json");
    let mut user = User::new(opening(&level));
    let invalid = std::fs::read_to_string(folder.path().join("expected-results.csv")).unwrap();
    user.sees(&format!("objects, {} invalid", invalid.lines().count() - 1));
    user.find("bench_open");
    user.click("bench_crate: invalid");
    user.sees("Place1: invalid");
    let near = user.scene();
    user.click("Only valid leads");
    assert!(pixels_that_differ(&near, &user.scene()) > 200);
    edit(&level, "bench_field", "bench_meadow");
    user.wait_for("bench_meadow: invalid");
}
