//! Actors whose meshes and clips are in glTF files.

use super::made_up::{Baked, Mod};
use serde_json::{Value, json};
use throng_baker::{ClipSettings, MarkerKind, ModelFileSettings, Position, RigType};
use throng_formats::bank::{MISSING, Mesh, NONE};

/// A triangle `Body` on the node `Arm`, a triangle `Shield` 5 m up, and takes of 1 s that move `Arm`.
fn knight(takes: &[&str]) -> Value {
    let accessor = |offset: u32, count: u32, kind: &str| {
        let (min, max) = if kind == "VEC3" { (json!([0, 0, 0]), json!([1, 1, 0])) } else { (json!([0]), json!([1])) };
        json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind, "min": min, "max": max})
    };
    let mesh = |name| json!({"name": name, "primitives": [{"attributes": {"POSITION": 0}}]});
    let take = |name| {
        let channel = json!({"sampler": 0, "target": {"node": 0, "path": "translation"}});
        json!({"name": name, "samplers": [{"input": 1, "output": 2}], "channels": [channel]})
    };
    json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "knight.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [accessor(0, 3, "VEC3"), accessor(8, 2, "SCALAR"), accessor(12, 2, "VEC3")],
        "meshes": [mesh("Body"), mesh("Shield")],
        "nodes": [{"name": "Arm", "children": [1]}, {"name": "Body", "mesh": 0}, {"name": "Shield", "mesh": 1, "translation": [0, 5, 0]}],
        "scenes": [{"nodes": [0, 2]}],
        "animations": takes.iter().map(take).collect::<Vec<_>>(),
    })
}

fn with_knight(files: Mod, folder: &str, takes: &[&str]) -> Mod {
    let corners = [0f32, 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_le_bytes).concat();
    files
        .with(&format!("art/{folder}/knight.gltf"), knight(takes).to_string())
        .with(&format!("art/{folder}/knight.bin"), corners)
}

fn naming(mesh: &str, clip: &str) -> Mod {
    let animation = format!("<animation name='attack_melee' file='{clip}' load='0.75'/>");
    Mod::new().simple_actor("a", &format!("<mesh>{mesh}</mesh><animations>{animation}</animations>"))
}

fn mesh(baked: &Baked) -> &Mesh {
    &baked.tables().meshes[baked.variants("a.xml")[0].mesh as usize]
}

#[test]
fn one_file_in_either_folder_or_both_gives_one_rig() {
    for folders in [&["meshes"][..], &["animation"], &["meshes", "animation"]] {
        let files = naming("Knight.gltf", "knight.gltf#Attack");
        let baked = folders.iter().fold(files, |files, folder| with_knight(files, folder, &["Walk", "Attack"])).bake();
        let (t, clip) = (baked.tables(), baked.tables().clips[baked.animations()[0].clip as usize]);
        assert_eq!((t.rigs.len(), baked.name(clip.name), clip.rig), (1, "knight.gltf#Attack", t.rig_of(mesh(&baked))));
        baked.assert_warns(&[]);
    }
    let differing =
        with_knight(with_knight(naming("knight.gltf", "knight.gltf"), "meshes", &["A"]), "animation", &["B"]);
    differing.bake().assert_warns(&[&["knight.gltf does not fit", "the `rig` setting can bind them"]]);
}

#[test]
fn a_file_name_alone_means_all_of_its_meshes() {
    let bake = |name, takes| with_knight(naming(name, ""), "meshes", takes).bake();
    let corners = |baked: &Baked| {
        let (t, index) = (baked.tables(), baked.variants("a.xml")[0].mesh as usize);
        (t.geometry[index].triangles.of(t.triangles).to_vec(), t.geometry[index].vertices.of(t.vertices).to_vec())
    };
    let (moving, still) = (bake("knight.gltf", &["Walk"]), bake("knight.gltf", &[]));
    let ((triangles, vertices), t) = (corners(&moving), moving.tables());
    let palette = t.skins[mesh(&moving).skin as usize].joints.of(t.skin_joints);
    let follows = |vertex: usize| palette[usize::from(vertices[vertex].joints[0])];
    let summary =
        [0, 3].map(follows).map(|entry| (moving.name(t.joints[entry.joint as usize].name), entry.inverse_bind[7]));
    assert_eq!((triangles, summary), (vec![[0, 1, 2], [3, 4, 5]], [("Arm", 0.), ("#model", 5.)]));
    assert_eq!(t.rigs[0].meshes.of(t.indices), [moving.variants("a.xml")[0].mesh]);
    assert_eq!((mesh(&still).skin, corners(&still).1[5].position), (NONE, [0., 6., 0.]));
    assert_eq!(corners(&bake("knight.gltf#Shield", &[])).1.len(), 3);
}

#[test]
fn the_meshes_of_a_file_bring_their_morph_targets_along() {
    let mut file = crate::gltf_file::Gltf::new(json!([]));
    crate::morphs::face(&mut file, json!({"name": "Head"}), ["smile", "blink"]);
    crate::morphs::face(&mut file, json!({"name": "Teeth", "scale": [2, 2, 2]}), ["smile", "bite"]);
    let baked = naming("face.glb", "").with("art/meshes/face.glb", file.glb()).bake();
    let t = baked.tables();
    let targets = t.morph_targets_of(baked.variants("a.xml")[0].mesh).iter().map(|target| {
        let deltas = target.deltas.of(t.curves.deltas).iter().map(|delta| (delta.vertex, delta.position));
        (baked.name(target.name), Vec::from_iter(deltas))
    });
    let expected = [
        ("smile", vec![(0, [0.0, 0.5, 2.0]), (3, [0.0, 1.0, 4.0])]),
        ("blink", vec![(1, [-3.0, 0.0, 0.25])]),
        ("bite", vec![(4, [-6.0, 0.0, 0.5])]),
    ];
    assert_eq!(Vec::from_iter(targets), expected);
}

#[test]
fn a_part_that_is_not_there_is_a_warning_with_the_cure() {
    for (clip, cure) in [("knight.gltf#Atack", "the nearest is `Attack`"), ("knight.gltf", "as in knight.gltf#Walk")] {
        let baked = with_knight(naming("knight.gltf", clip), "meshes", &["Walk", "Attack"]).bake();
        assert!(baked.animations()[0].clip == NONE && baked.variants("a.xml")[0].mesh != MISSING);
        baked.assert_warns(&[&["a.xml:1: the animation is left out", cure]]);
    }
    with_knight(naming("knight.gltf#Bod", ""), "meshes", &[]).assert_refused(&["a.xml:1", "the nearest is `Body`"]);
}

#[test]
fn a_clips_own_markers_join_the_animations() {
    let hit = ClipSettings::new().marker(MarkerKind::Event, Position::Phase(0.5));
    let files = with_knight(naming("knight.gltf", "knight.gltf"), "meshes", &["Attack"]);
    let baked = Baked::new(files.baker().clip("Attack", hit)).unwrap();
    let markers = baked.animations()[0].markers.of(baked.tables().markers).iter();
    let expected = [(500_000_000, "event"), (500_000_000, "sound"), (750_000_000, "load")];
    assert!(markers.map(|marker| (marker.phase, baked.name(marker.name))).eq(expected));
}

#[test]
fn a_take_of_a_file_that_is_given_no_rig_is_left_out() {
    let files = with_knight(naming("knight.gltf", "knight.gltf"), "meshes", &["Attack"]);
    let baked = Baked::new(files.baker().model_file("*", ModelFileSettings::new().rig_type(RigType::None))).unwrap();
    assert_eq!(baked.animations()[0].clip, NONE);
    baked.assert_warns(&[&["a.xml:1: the animation is left out", "`rigType`"]]);
}

#[test]
fn a_tree_plays_the_takes_that_a_mod_brings() {
    let files = with_knight(naming("knight.gltf", "knight.gltf"), "meshes", &["Attack"]);
    let baked = Baked::new(files.baker().input_files("", [("t.atr", "attack")])).unwrap();
    baked.assert_warns(&[]);
    assert_eq!(baked.tables().trees.nodes[1].clip, baked.animations()[0].clip);
}
