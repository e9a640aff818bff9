//! How props sit on their points, and which way mirrored meshes face.

use super::case;
use crate::decoder::{Decoder, assert_near};
use crate::everyday_files::{sample, sample_path};
use crate::figure::Figure;
use crate::gltf_file::{Gltf, turn};
use crate::zero_ad::made_up::Mod;
use glam::{DAffine3, DQuat, DVec3};
use serde_json::json;
use throng_baker::Baker;
use throng_formats::bank::Mesh;

const TRIANGLE: [[f64; 3]; 3] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// The rest pose of a mesh's rig, or no joints.
fn rest_pose(bank: &Decoder, mesh: &Mesh) -> Vec<DAffine3> {
    let rig = bank.tables().rigs.get(bank.tables().rig_of(mesh) as usize);
    rig.map_or(Vec::new(), |rig| bank.pose(&bank.tables().clips[rig.rest as usize], 0.0))
}

/// A prop point of a mesh at rest, in the mesh's model space.
fn socket(bank: &Decoder, mesh: &str, point: &str) -> DAffine3 {
    let (tables, mesh) = (bank.tables(), bank.mesh(mesh));
    bank.point(tables.find_point(mesh, tables.find_name(point).unwrap()).unwrap(), &rest_pose(bank, mesh))
}

#[track_caller]
fn assert_scale(socket: DAffine3, scale: f64) {
    assert_near(socket.to_scale_rotation_translation().0, [scale; 3], 1e-4 * scale);
}

/// The volume of a closed mesh as it is drawn in a pose, which is negative if it is inside out.
fn volume(bank: &Decoder, mesh: &Mesh, pose: &[DAffine3]) -> f64 {
    let vertices = bank.vertices(mesh, pose);
    let triangles = bank.geometry(mesh).1.iter().map(|corners| corners.map(|corner| vertices[corner as usize]));
    triangles.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

#[test]
fn a_sword_from_blenders_fbx_is_as_long_as_one_from_its_gltf() {
    let bank = Decoder::bake(case("fbx-props").actor_file("man_glb.xml").actor_file("man_fbx.xml"));
    for format in ["glb", "fbx"] {
        let hand = socket(&bank, &format!("man.{format}#Body"), "hand.R");
        let tip = hand * socket(&bank, &format!("sword.{format}#Sword"), "tip");
        assert_near(tip.translation, [-1.5, 1.5, 0.0], 1e-4);
        [hand, tip].into_iter().for_each(|socket| assert_scale(socket, 1.0));
    }
}

#[test]
fn a_socket_loses_the_armatures_scale_and_keeps_its_own() {
    for scale in [0.01, 0.0254, 100.0] {
        let mut file = Figure { armature: (DQuat::IDENTITY, scale), ..Figure::new() }.file(&[]);
        let points = [("prop_big", 2.0), ("prop_undone", 1.0 / scale)];
        let points =
            points.map(|(name, scale)| file.push("nodes", json!({"name": name, "scale": [scale, scale, scale]})));
        file.json["nodes"][6]["children"] = json!(points);
        let bank = file.bake();
        for (point, scale) in [("hand_l", 1.0), ("big", 2.0), ("undone", 1.0)] {
            assert_scale(socket(&bank, "a.glb#Body", point), scale);
            assert_near(socket(&bank, "a.glb#Body", point).translation, [0.8, 1.5, 0.0], 1e-5);
        }
    }
}

#[test]
fn a_mesh_on_a_bone_keeps_its_nodes_transform_as_a_prop() {
    for scale in [1.0, 0.01, 100.0] {
        let mut file = Figure { armature: (DQuat::IDENTITY, scale), ..Figure::new() }.file(&[("Walk", 1)]);
        let (above, own) = ([0.0, 0.24 / scale, 0.0], [0.5 / scale; 3]);
        let cape = json!({"name": "Cape", "translation": above, "rotation": turn(DVec3::Y, 90.0), "scale": own});
        let cape = file.mesh(cape, &TRIANGLE, &[]);
        file.json["nodes"][2]["children"].as_array_mut().unwrap().push(cape.into());
        let files = Mod::new()
            .simple_actor("a", "<mesh>man.glb#Body</mesh><props><prop actor='cape.xml' attachpoint='chest'/></props>")
            .simple_actor("cape", "<mesh>man.glb#Cape</mesh>")
            .with("art/meshes/man.glb", file.glb());
        let bank = Decoder::bake(files.baker().space(throng_baker::Space::Gltf));
        let (cape, pose) = (bank.mesh("man.glb#Cape"), rest_pose(&bank, bank.mesh("man.glb#Body")));
        let stored = glam::Vec3::from(bank.geometry(cape).0[1].position).as_dvec3();
        assert_near(socket(&bank, "man.glb#Body", "chest").transform_point3(stored), [0.0, 1.64, -0.5], 1e-5);
        assert_near(bank.vertices(cape, &pose)[1], [0.0, 1.64, -0.5], 1e-5);
    }
}

#[test]
fn a_mirrored_mesh_on_a_bone_faces_outwards() {
    let bank = Decoder::bake(Baker::new().input(sample_path("fbx-props/art/meshes/mirrored.glb")));
    let pose = bank.pose(bank.clip("Wave"), 0.3);
    let [left, right] = ["L", "R"].map(|side| volume(&bank, bank.mesh(&format!("mirrored.glb#Pad.{side}")), &pose));
    assert!(left > 0.0 && (left - right).abs() < 1e-3 * left, "{left} and {right}");
}

#[test]
fn it_does_so_through_actor_xml_as_a_part_of_the_whole_and_as_a_prop() {
    let files = Mod::new()
        .simple_actor("a", "<mesh>m.glb</mesh><props><prop actor='pad.xml' attachpoint='arm.R'/></props>")
        .simple_actor("pad", "<mesh>m.glb#Pad.R</mesh>")
        .with("art/meshes/m.glb", sample("fbx-props/art/meshes/mirrored.glb"));
    let bank = Decoder::bake(files.baker());
    let pose = rest_pose(&bank, bank.mesh("m.glb#Body"));
    let [whole, body, left, right] =
        ["#whole", "Body", "Pad.L", "Pad.R"].map(|mesh| volume(&bank, bank.mesh(&format!("m.glb#{mesh}")), &pose));
    assert!((whole - body - 2.0 * left).abs() < 1e-3 * left && (right - left).abs() < 1e-3 * left);
    let mount = bank.point(bank.mesh("m.glb#Pad.R").mount, &pose);
    assert!(mount.abs_diff_eq(socket(&bank, "m.glb##whole", "arm.R"), 1e-5), "{mount}");
}

#[test]
fn a_skin_that_is_drawn_through_a_mirror_faces_outwards() {
    let mut file = Gltf::arm();
    file.json["nodes"][0]["scale"] = json!([-1, 1, 1]);
    file.mesh(json!({"name": "body", "skin": 0}), &TRIANGLE, &[0; 3]);
    let bank = file.bake();
    let mesh = bank.mesh("a.glb#body");
    let vertices = bank.vertices(mesh, &rest_pose(&bank, mesh));
    let [a, b, c] = bank.geometry(mesh).1[0].map(|corner| vertices[corner as usize]);
    assert_near(vertices[1], DVec3::NEG_X, 1e-6);
    assert_near((b - a).cross(c - a), DVec3::Z, 1e-6);
}

#[test]
fn a_skin_whose_mirror_is_in_its_vertices_is_wound_as_its_normals_point() {
    for (normal, corners) in [(1.0, [0, 1, 2]), (-1.0, [0, 2, 1])] {
        let mut file = Gltf::arm();
        file.mesh(json!({"name": "glove", "skin": 0}), &TRIANGLE, &[0; 3]);
        file.json["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = file.floats(&[[0.0, 0.0, normal]; 3]).into();
        let bank = file.bake();
        assert_eq!(bank.geometry(bank.mesh("a.glb#glove")).1, [corners]);
    }
}
