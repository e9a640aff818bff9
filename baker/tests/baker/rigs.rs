//! Which nodes become joints, in what order and under what names.

use crate::decoder::{Decoder, assert_near, assert_says};
use crate::gltf_file::{Gltf, turn};
use glam::{DAffine3, DVec3};
use serde_json::json;

fn skeleton(bank: &Decoder) -> Vec<&str> {
    bank.palette_names(&bank.tables().meshes[bank.tables().rigs[0].skeleton as usize])
}

/// `armature`, `hip`, `between`, `knee`, each the child of the one before. Only the hip and the knee are joints.
fn under_an_armature() -> Gltf {
    let mut file = Gltf::new(json!([
        {"name": "armature", "children": [1], "scale": [0.01, 0.01, 0.01], "rotation": turn(DVec3::Z, 90.0)},
        {"name": "hip", "children": [2], "translation": [100, 0, 0]},
        {"name": "between", "children": [3], "translation": [50, 0, 0]},
        {"name": "knee", "translation": [50, 0, 0]},
    ]));
    file.push("skins", json!({"joints": [1, 3], "skeleton": 1}));
    file.take("t").linear(1, "translation", &[0.0, 1.0], &[[100.0, 0.0, 0.0], [200.0, 0.0, 0.0]]);
    file
}

#[test]
fn still_ancestors_are_folded_into_the_joints() {
    let bank = under_an_armature().bake();
    assert_eq!(bank.joint_names(&bank.tables().rigs[0]), ["hip", "knee"]);
    assert_near(bank.joint("t", 0.5, "knee").translation, [0.0, 2.5, 0.0], 5e-4);
    assert_near(bank.joint("t", 0.5, "knee").matrix3.x_axis, [0.0, 0.01, 0.0], 1e-6);
    assert!((bank.clip("t").error_bound - 5e-4).abs() < 1e-8);
}

#[test]
fn ancestors_that_move_or_scale_unevenly_become_helpers() {
    let mut file = under_an_armature();
    file.json["nodes"][0]["scale"] = json!([0.01, 0.02, 0.01]);
    let bank = file.linear(2, "rotation", &[0.0, 1.0], &[turn(DVec3::Z, 0.0), turn(DVec3::Z, 90.0)]).bake();
    assert_eq!(bank.joint_names(&bank.tables().rigs[0]), ["armature", "hip", "between", "knee"]);
    assert_eq!(skeleton(&bank), ["hip", "knee"]);
    assert_near(bank.joint("t", 1.0, "knee").translation, [-1.0, 2.5, 0.0], 5e-4);
}

#[test]
fn a_matrix_node_is_column_major() {
    let mut file = Gltf::arm();
    file.json["nodes"][0]["matrix"] = json!([0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 5, 6, 7, 1]);
    assert_near(file.take("t").bake().joint("t", 0.0, "c").translation, [5.0, 10.0, 7.0], 1e-5);

    file.json["nodes"][0]["matrix"] = json!([0, 0, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 5, 6, 7, 1]);
    assert_near(file.bake().joint("t", 0.0, "a").matrix3.y_axis, [-2.0, 0.0, 0.0], 1e-5);

    file.json["nodes"][0]["matrix"] = json!([1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
    assert_says(&file.baker().bake().unwrap().warnings()[0], "nodes[0]: its matrix has shear");
}

#[test]
fn several_skins_give_one_rig_and_keep_their_own_orders() {
    let mut file = Gltf::arm();
    let shift = |x: f64| glam::DMat4::from_translation(DVec3::new(x, 0.0, 0.0)).to_cols_array();
    let (body, armour) = (file.floats(&[shift(-2.0), shift(0.0)]), file.floats(&[shift(-1.0), shift(-3.0)]));
    file.json["skins"] = json!([
        {"joints": [2, 0], "inverseBindMatrices": body},
        {"joints": [1, 2], "inverseBindMatrices": armour},
        {"joints": [2, 0], "inverseBindMatrices": body},
    ]);
    let positions = [[2.0, 0.0, 0.0], [3.0, 0.0, 0.0], [2.0, 1.0, 0.0]];
    for (skin, name) in ["body", "armour", "cloak"].into_iter().enumerate() {
        file.mesh(json!({"name": name, "skin": skin}), &positions, &[0, 1, 1]);
    }
    let bank = file.take("t").linear(1, "translation", &[0.0], &[[1.0, 0.0, 4.0]]).bake();
    let [body, armour, cloak] = ["body", "armour", "cloak"].map(|name| bank.mesh(&format!("a.glb#{name}")));
    assert_eq!((bank.tables().rigs.len(), skeleton(&bank)), (1, vec!["c", "a", "b"]));
    assert_eq!((bank.palette_names(body), bank.palette_names(armour)), (vec!["c", "a"], vec!["b", "c"]));
    assert_eq!(body.skin, cloak.skin);
    assert_eq!(body.still, bank.tables().rigs[0].rest);
    let pose = bank.pose(bank.clip("t"), 0.0);
    assert_eq!(bank.vertices(body, &pose)[..2], [DVec3::new(2.0, 0.0, 4.0), DVec3::new(3.0, 0.0, 0.0)]);
    assert_eq!(bank.vertices(armour, &pose)[..2], [DVec3::new(2.0, 0.0, 4.0), DVec3::new(2.0, 0.0, 4.0)]);
}

#[test]
fn a_skinned_meshs_own_node_moves_nothing_and_is_no_joint() {
    let mut file = Gltf::arm();
    let node = file.mesh(json!({"name": "body", "skin": 0, "translation": [9, 9, 9]}), &[[0.0, 1.0, 0.0]; 3], &[0; 3]);
    let bank = file.take("t").linear(node, "translation", &[0.0], &[[7.0; 3]]).bake();
    assert_eq!(bank.joint_names(&bank.tables().rigs[0]), ["a", "b", "c"]);
    assert_eq!(bank.vertices(bank.mesh("a.glb#body"), &bank.pose(bank.clip("t"), 0.0))[0], DVec3::Y);
}

#[test]
fn repeated_and_missing_names_are_made_unique() {
    let mut file = Gltf::new(
        json!([{}, {"name": "Wheel"}, {"name": "Wheel"}, {"name": "still"}, {"name": "Wheel#2"}, {"name": ""}]),
    );
    file.take("t");
    for node in [5, 4, 2, 1, 0] {
        file.linear(node, "translation", &[0.0], &[[node as f64, 1.0, 0.0]]);
    }
    let bank = file.bake();
    assert_eq!(skeleton(&bank), ["#0", "Wheel", "Wheel#2#2", "Wheel#2", "#5"]);
    for (name, x) in [("#0", 0.0), ("Wheel", 1.0), ("Wheel#2#2", 2.0), ("Wheel#2", 4.0)] {
        assert_near(bank.joint("t", 0.0, name).translation, [x, 1.0, 0.0], 1e-6);
    }
}

#[test]
fn a_helper_never_takes_a_joints_name() {
    let mut file = under_an_armature();
    file.json["nodes"][0]["name"] = "knee".into();
    let bank = file.linear(0, "translation", &[0.0], &[[1.0; 3]]).bake();
    assert_eq!(bank.joint_names(&bank.tables().rigs[0]), ["knee#0", "hip", "knee"]);
}

#[test]
fn a_rig_without_a_skinned_mesh_has_a_palette_that_is_identity_at_rest() {
    let bank = under_an_armature().bake();
    let (tables, rig) = (bank.tables(), &bank.tables().rigs[0]);
    let [mesh] = rig.meshes.of(tables.indices) else { panic!("not one mesh") };
    let pose = bank.pose(&tables.clips[rig.rest as usize], 0.0);
    let palette = tables.skins[tables.meshes[*mesh as usize].skin as usize].joints.of(tables.skin_joints);
    assert_eq!(palette.len(), 2);
    for entry in palette {
        let matrix = pose[entry.joint as usize] * crate::decoder::affine(&entry.inverse_bind);
        assert!(matrix.abs_diff_eq(DAffine3::IDENTITY, 1e-5), "{matrix}");
    }
}

#[test]
fn a_rig_in_one_place_takes_its_size_from_its_mesh_or_else_is_two_metres() {
    let mut file = Gltf::new(json!([{}]));
    file.take("t").linear(0, "translation", &[0.0], &[[1.0; 3]]);
    assert_eq!(file.bake().tables().rigs[0].size, 2.0);
    let mesh = file.mesh(json!({}), &[[0.0; 3], [0.3, 0.0, 0.0], [0.0, 0.4, 0.0]], &[]);
    file.json["nodes"][0]["children"] = json!([mesh]);
    assert_eq!(file.bake().tables().rigs[0].size, 0.5);
}

#[test]
fn the_largest_rig_bakes_and_one_more_joint_is_refused() {
    let chain = |count: usize| {
        let node =
            |at: usize| json!({"translation": [0.001, 0, 0], "children": Vec::from_iter((at + 1..count).take(1))});
        let mut file = Gltf::new((0..count).map(node).collect());
        file.take("t");
        for node in 0..count {
            file.linear(node, "rotation", &[0.0, 1.0], &[turn(DVec3::Z, 0.0), turn(DVec3::Z, 0.01)]);
        }
        file
    };
    let file = chain(1024);
    let scene = file.scene();
    file.bake().assert_follows(&scene, &scene.takes[0], 4);
    assert_says(&chain(1025).refusal(), "1025 are joints, and the limit is 1024");
}

#[test]
fn a_very_deep_hierarchy_does_not_overflow_the_stack() {
    let count = 50_000;
    let node = |at: usize| json!({"translation": [1, 0, 0], "children": Vec::from_iter((at + 1..count).take(1))});
    let bank = Gltf::new((0..count).map(node).collect())
        .take("t")
        .linear(count - 1, "translation", &[0.0], &[[2.0, 0.0, 0.0]])
        .bake();
    assert_near(bank.joint("t", 0.0, "#49999").translation, [50_001.0, 0.0, 0.0], 1e-3);
}

#[test]
fn a_moving_armature_above_the_skeleton_carries_every_joint() {
    let mut file = under_an_armature();
    let bank = file.linear(0, "rotation", &[0.0, 1.0], &[turn(DVec3::Z, 90.0), turn(DVec3::Z, 180.0)]).bake();
    assert_eq!(skeleton(&bank), ["hip", "knee"]);
    assert_near(bank.joint("t", 0.0, "knee").translation, [0.0, 2.0, 0.0], 5e-4);
    assert_near(bank.joint("t", 1.0, "knee").translation, [-3.0, 0.0, 0.0], 5e-4);
}
