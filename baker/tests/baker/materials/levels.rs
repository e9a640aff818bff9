//! The lower levels of `MSFT_lod` and of FBX's LOD groups.

use super::*;
use crate::everyday_files::sample;
use crate::fbx::file::Fbx;
use crate::model_file::read;
use glam::{DMat4, DVec3};

const HALF: [[f64; 3]; 3] = [[0.0; 3], [0.5, 0.0, 0.0], [0.0, 0.5, 0.0]];

fn positions(mesh: &Mesh) -> Vec<[f32; 3]> {
    mesh.vertices.iter().map(|vertex| vertex.position).collect()
}

fn first_joints(mesh: &Mesh) -> Vec<u16> {
    mesh.vertices.iter().map(|vertex| vertex.joints[0]).collect()
}

fn lower(ids: &[usize]) -> Value {
    json!({"MSFT_lod": {"ids": ids}})
}

#[test]
fn a_lower_level_is_a_level_of_its_mesh_and_no_mesh_of_its_own() {
    let scene = read("a.glb", sample("blender/msft_lod.glb")).unwrap();
    let ([mesh], [level]) = (&scene.meshes[..], &scene.meshes[0].levels[..]) else { panic!("{:#?}", scene.meshes) };
    assert_eq!((&level.vertices, level.binding, &*level.parts[0].node), (&mesh.vertices, mesh.binding, "Body_LOD1"));
}

#[test]
fn a_rigid_level_takes_the_finest_ones_place_under_its_parent() {
    let mut file = Gltf::new(json!([]));
    let far = file.mesh(json!({"translation": [1, 0, 4]}), &HALF, &[]);
    let near =
        file.mesh(json!({"translation": [1, 0, 0], "scale": [2, 2, 2], "extensions": lower(&[far])}), &TRIANGLE, &[]);
    file.push("nodes", json!({"children": [near], "translation": [0, 100, 0]}));
    let level = &file.scene().meshes[0].levels[0];
    assert_eq!(positions(level), [[0.0, 0.0, 2.0], [0.25, 0.0, 2.0], [0.0, 0.25, 2.0]]);
    assert_eq!(level.parts[0].transform.transform_point3(HALF[1].into()), DVec3::new(0.25, 0.0, 2.0));
}

#[test]
fn the_meshes_of_a_level_find_theirs_by_name_or_else_by_order() {
    for (names, expected) in [
        (&["gun_LOD1", "Hull.lod1"][..], [Some("Hull.lod1"), Some("gun_LOD1")]),
        (&["gun_LOD1"], [None, Some("gun_LOD1")]),
        (&["one", "two"], [Some("one"), Some("two")]),
        (&["all"], [None, None]),
    ] {
        let mut file = Gltf::new(json!([]));
        let mut branch = |names: &[&str]| {
            let children = Vec::from_iter(names.iter().map(|name| file.mesh(json!({"name": name}), &TRIANGLE, &[])));
            file.push("nodes", json!({"children": children}))
        };
        let (near, far) = (branch(&["hull_LOD0", "gun"]), branch(names));
        file.json["nodes"][near]["extensions"] = lower(&[far]);
        let scene = file.scene();
        let found = scene.meshes.iter().map(|mesh| mesh.levels.first().map(|level| &*level.parts[0].node));
        assert_eq!(Vec::from_iter(found), expected);
        assert_eq!(scene.surface_notes.len(), usize::from(names == ["all"]));
    }
}

/// The finest level follows `a` and `b`. The lower one has a skin of `c`, `b` and `a`, each bound with an offset along +Z.
fn arm_with_a_level(offsets: [f64; 3]) -> Gltf {
    let mut file = Gltf::arm();
    file.json["skins"][0]["joints"] = json!([0, 1]);
    let binds = file.floats(&offsets.map(|offset| DMat4::from_translation(offset * DVec3::Z).to_cols_array()));
    let skin = file.push("skins", json!({"joints": [2, 1, 0], "inverseBindMatrices": binds}));
    let far = file.mesh(json!({"skin": skin}), &HALF, &[0, 1, 2]);
    file.mesh(json!({"skin": 0, "extensions": lower(&[far])}), &TRIANGLE, &[0, 1, 1]);
    file
}

#[test]
fn a_level_with_a_skin_of_its_own_moves_to_its_meshs() {
    let mesh = &arm_with_a_level([3.0; 3]).scene().meshes[0];
    let level = &mesh.levels[0];
    assert_eq!((first_joints(level), level.binding), (vec![1, 1, 0], mesh.binding));
    assert_eq!(positions(level), [[0.0, 0.0, 3.0], [0.5, 0.0, 3.0], [0.0, 0.5, 3.0]]);
}

#[test]
fn a_level_that_cannot_be_used_is_left_out_and_its_mesh_is_baked() {
    let (mut rigid, mut broken) = (arm_with_a_level([0.0; 3]), arm_with_a_level([0.0; 3]));
    rigid.json["nodes"][3]["skin"].take();
    broken.json["nodes"][3]["mesh"] = 9.into();
    for (file, words) in
        [(arm_with_a_level([0.0, 0.0, 1.0]), "another pose"), (rigid, "has a skin"), (broken, "meshes[9]")]
    {
        let scene = file.scene();
        assert_eq!((scene.meshes.len(), scene.meshes[0].levels.len()), (1, 0));
        assert_notes_only(&scene, words);
    }
}

#[test]
fn an_fbx_lod_group_gives_its_hidden_children_as_levels_and_no_further_skin() {
    let mut file = Fbx::new(&[]);
    let a = file.bone("a", 0, &[]);
    let (b, group) = (file.bone("b", a, &[]), file.node("levels", 0, &[]));
    let attribute = file.object("NodeAttribute", "", "LodGroup", "");
    file.connect(attribute, group);
    for (name, visibility, corners, [first, second]) in [("near", 1.0, TRIANGLE, [a, b]), ("far", 0.0, HALF, [b, a])] {
        let node = file.node(name, group, &[("Visibility", &[visibility])]);
        let shape = file.polygon(node, &corners, "");
        file.skin(shape, &[(first, [0.0; 3], &[1.0]), (second, [0.0; 3], &[0.0, 1.0, 1.0])]);
    }
    let scene = file.scene();
    let level = &scene.meshes[0].levels[0];
    assert_eq!((scene.meshes.len(), scene.skins.len(), first_joints(level)), (1, 1, vec![1, 0, 0]));
    assert_eq!((level.vertices[1].position, level.binding), ([0.5, 0.0, 0.0], scene.meshes[0].binding));
}

#[test]
fn joined_meshes_join_their_levels_and_one_with_fewer_repeats_its_coarsest() {
    let mut file = triangle_with(json!({"normalTexture": {"index": 0}}));
    let far = file.mesh(json!({"name": "far"}), &HALF, &[]);
    file.mesh(json!({"name": "near", "extensions": lower(&[far])}), &TRIANGLE, &[]);
    let [mut whole, other] = file.scene().meshes.try_into().unwrap();
    whole.join(other);
    let [level] = &whole.levels[..] else { panic!("{whole:#?}") };
    assert_eq!(Vec::from_iter(level.parts.iter().map(|part| &*part.node)), ["body", "far"]);
    assert_eq!((&level.triangles[..], level.vertices[4].position), (&[[0, 1, 2], [3, 4, 5]][..], [0.5, 0.0, 0.0]));
    assert_eq!(Vec::from_iter(level.extras.iter().map(|it| it.tangent[0])), [1.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
}
