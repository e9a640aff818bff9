//! Only what a file shows is baked.

use super::{TRIANGLE, bake_sample, solid_meshes};
use crate::collada::file::{self as dae, Dae};
use crate::decoder::{Decoder, assert_says};
use crate::fbx::file::{Fbx, properties};
use crate::gltf_file::Gltf;
use crate::model_file::{joint_names, read};
use serde_json::json;
use throng_formats::source::scene::Scene;

fn mesh_names(scene: &Scene) -> Vec<&str> {
    scene.meshes.iter().map(|mesh| mesh.name.as_str()).collect()
}

#[test]
fn another_scenes_floor_a_hit_box_and_a_lower_level_of_detail_are_left_out() {
    for file in ["scenes.glb", "hidden.fbx", "msft_lod.glb"] {
        let baked = bake_sample(&format!("blender/{file}"));
        let bank = Decoder::new(&baked);
        let names = Vec::from_iter(solid_meshes(&bank).iter().map(|mesh| bank.tables().name(mesh.name)));
        assert_eq!((names, baked.warnings()), (vec![&*format!("{file}#Body")], &[][..]));
    }
}

#[test]
fn another_gltf_scene_adds_no_joint_mesh_or_take() {
    let mut file = Gltf::arm();
    let other = file.push("nodes", json!({"name": "other"}));
    file.push("skins", json!({"joints": [other]}));
    let arm = file.mesh(json!({"name": "arm", "skin": 0}), &TRIANGLE, &[0, 1, 2]);
    let stranger = file.mesh(json!({"name": "stranger", "skin": 1}), &TRIANGLE, &[0; 3]);
    file.take("wave").linear(0, "translation", &[0.0], &[[1.0; 3]]);
    file.take("nod").linear(other, "translation", &[0.0], &[[1.0; 3]]);
    // The arm's skeleton is in no scene, as some exporters leave it.
    file.json["scenes"] = json!([{"nodes": [arm]}, {"nodes": [other, stranger]}]);
    let scene = file.scene();
    assert_eq!((mesh_names(&scene), joint_names(&scene), scene.takes.len()), (vec!["arm"], vec!["a", "b", "c"], 1));
    assert_says(&scene.warnings[0], "`nod` is left out, since it moves nothing in the scene that the file shows");
    file.json["scene"] = 1.into();
    let scene = file.scene();
    assert_eq!(
        (mesh_names(&scene), joint_names(&scene), &*scene.takes[0].name),
        (vec!["stranger"], vec!["other"], "nod")
    );
}

#[test]
fn a_hidden_gltf_node_hides_all_below_it() {
    let mut file = Gltf::new(json!([]));
    let inner = file.mesh(json!({"name": "inner"}), &TRIANGLE, &[]);
    file.push("nodes", json!({"children": [inner], "extensions": {"KHR_node_visibility": {"visible": false}}}));
    assert_says(&file.scene().warnings[0], "no mesh is baked, since all are hidden");
    file.mesh(json!({"name": "body", "extensions": {"KHR_node_visibility": {}}}), &TRIANGLE, &[]);
    assert_eq!(mesh_names(&file.scene()), ["body"]);
}

#[test]
fn an_fbx_mesh_is_hidden_by_its_parent_its_layer_or_a_higher_level_of_detail() {
    let mut file = Fbx::new(&[]);
    let (group, levels) = (file.node("group", 0, &[("Visibility", &[0.0])]), file.node("levels", 0, &[]));
    let nodes = [
        file.node("child", group, &[]),
        file.node("independent", group, &[("Visibility Inheritance", &[0.0])]),
        file.node("layered", 0, &[]),
        file.node("near", levels, &[]),
        file.node("far", levels, &[]),
    ];
    for node in nodes {
        file.polygon(node, &TRIANGLE, "");
    }
    let layer = file.object("CollectionExclusive", "guides", "DisplayLayer", &properties(&[("Show", &[0.0])]));
    file.connect(nodes[2], layer);
    let attribute = file.object("NodeAttribute", "", "LodGroup", "");
    file.connect(attribute, levels);
    assert_eq!(mesh_names(&file.scene()), ["independent", "near"]);

    let creator = "FBXVersion: 7500\nCreator: \"Blender (stable FBX IO) - 4.5.4 LTS - 5.13.0\"";
    let from_blender = read("a.fbx", file.text().replace("FBXVersion: 7500", creator)).unwrap();
    assert_eq!(mesh_names(&from_blender), ["child", "independent", "near"]);
}

#[test]
fn a_hidden_collada_node_hides_all_below_it() {
    let mesh = |name: &str| format!("<node name='{name}'><instance_geometry url='#g'/></node>");
    let hidden = "<extra><technique profile='FCOLLADA'><visibility>0</visibility></technique></extra>";
    let file = Dae::new(&format!("<node>{}{hidden}</node>{}", mesh("box"), mesh("body"))).geometry(dae::TRIANGLE);
    assert_eq!(mesh_names(&file.scene()), ["body"]);
}
