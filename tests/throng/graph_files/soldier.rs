//! The sample graph on real art.

use super::SOLDIER;
use crate::fixtures::{Solo, sample_path};
use crate::program::Workshop;
use glam::{Mat4, Quat, Vec3};
use throng::{Bank, ms};

const SETTINGS: &str = r#"rigType = "humanoid"
[clips]
Walking_A.name = "Walk"
Running_A.name = "Run"
Blocking.name = "Ready"
1H_Melee_Attack_Chop = { name = "Attack", loop = false }
Hit_A = { name = "Hit", loop = false }
Death_A = { name = "Death", loop = false }
"#;

fn knight(more: &str) -> Bank {
    let shop = Workshop(tempfile::tempdir().unwrap());
    shop.write("art/Knight.glb", std::fs::read(sample_path("clips/gltf/Knight.glb")).unwrap());
    shop.write("art/soldier.animgraph.json", SOLDIER);
    shop.write("knight.toml", format!("{more}\n{SETTINGS}"));
    let problems = shop.json("check art --settings knight.toml")["problems"].take();
    // The Knight's other one-shots are left looping, which is not the graph's doing.
    assert!(problems.as_array().unwrap().iter().all(|problem| problem["rule"] == "loop-jumps"), "{problems}");
    assert_eq!(shop.json("bake art --settings knight.toml -o knight.throng")["warnings"], serde_json::json!([]));
    Bank::from_bytes(&shop.read("knight.throng")).unwrap()
}

fn set(solo: &mut Solo, name: &str, value: f32) {
    let mut animator = solo.crowd.graph(solo.actor).unwrap();
    let id = animator.state().graph().parameter(name).unwrap();
    let is_number = animator.state().float(id).is_ok();
    if is_number { animator.set_float(id, value) } else { animator.set_bool(id, true) }.unwrap();
}

/// Each joint must lie on its parent as in a blend of Walk and Ready, with that share of Ready.
fn assert_mask(bank: &Bank, shares: &[(&str, &str, f32)]) {
    let mut graph = Solo::new(bank, bank.graph("soldier").unwrap());
    set(&mut graph, "Speed", 1.5);
    set(&mut graph, "Combat", 1.0);
    let [walk, ready] = ["Walk", "Ready"].map(|clip| {
        let mut solo = Solo::new(bank, bank.rig("Knight.glb").unwrap());
        solo.plain().play(bank.clip(clip).unwrap()).unwrap();
        solo
    });
    let mut actors = [graph, walk, ready];
    actors.iter_mut().for_each(|solo| _ = solo.step(ms(200)));
    for &(parent, joint, share) in shares {
        let [found, walk, ready] = actors.each_ref().map(|solo| {
            let [parent, joint] = [parent, joint].map(|name| {
                let rows = solo.crowd.span().socket(solo.actor, solo.name(name), solo.crowd.now()).unwrap().to_array();
                Mat4::from_cols_slice(&[&rows[..], &[0.0, 0.0, 0.0, 1.0]].concat()).transpose()
            });
            let (_, rotation, translation) = (parent.inverse() * joint).to_scale_rotation_translation();
            (rotation, translation)
        });
        let apart = |(a, p): (Quat, Vec3), (b, q): (Quat, Vec3)| (a - b).length().min((a + b).length()) + p.distance(q);
        assert!(apart(walk, ready) > 0.01, "{joint} is alike in both clips: {}", apart(walk, ready));
        assert!(apart(found, (walk.0.lerp(ready.0, share), walk.1.lerp(ready.1, share))) < 0.001, "{joint}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_soldier_lints_clean_and_runs_on_the_knight_with_its_layer_above_the_hips() {
    let bank = knight("");
    let lower = [("root", "hips", 0.0), ("hips", "upperleg.l", 0.0), ("upperleg.r", "lowerleg.r", 0.0)];
    let upper = [("hips", "spine", 1.0), ("spine", "chest", 1.0), ("chest", "upperarm.l", 1.0), ("chest", "head", 1.0)];
    assert_mask(&bank, &[&lower[..], &upper].concat());

    let (mut solo, mut entered) = (Solo::new(&bank, bank.graph("soldier").unwrap()), Vec::new());
    for order in ["Speed", "Combat", "Attack", "Hit", "Dead", "Hit"] {
        set(&mut solo, order, 1.0);
        for _ in 0..15 {
            solo.step(ms(100));
            entered.extend(
                solo.events.iter().filter(|event| event.kind == throng::EventKind::State).map(|event| event.name),
            );
        }
    }
    let entered = Vec::from_iter(entered.iter().map(|name| bank.text(name.unwrap()).unwrap()));
    assert_eq!(entered, ["Alive", "Ready", "Attack", "Ready", "Flinch", "Alive", "Ready", "Death"]);
    assert!(solo.joint_at("head", solo.crowd.now()).y < 0.6, "he lies");
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_soldiers_layer_counts_by_half_from_the_neck_up() {
    // The Knight has no neck, so his chest stands in for one.
    let bank = knight(r#"boneMap = { Neck = "chest" }"#);
    assert_mask(
        &bank,
        &[("root", "hips", 0.0), ("hips", "spine", 1.0), ("spine", "chest", 0.5), ("chest", "head", 0.5)],
    );
}
