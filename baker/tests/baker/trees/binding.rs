//! Which clip a leaf gets, and which joints that covers.

use super::{cover, node, notes};
use crate::decoder::{Decoder, assert_near, assert_says};
use crate::figure::{Figure, folder};
use crate::gltf_file::Gltf;
use glam::DQuat;
use throng_baker::{Baker, ClipSettings, Position, Reference};
use throng_formats::bank::{Clip, NONE};

/// A figure with two whole takes, `Wave`, which turns one arm, and `Lean`, a pose of the spine.
fn body() -> Gltf {
    let mut file = Figure::new().file(&[("Walk", 1), ("Run", 2)]);
    add_wave(&mut file, "Wave");
    file.take("Lean").linear(1, "rotation", &[0.0], &[DQuat::from_rotation_z(0.5).to_array()]);
    file
}

fn add_wave(file: &mut Gltf, name: &str) {
    let keys = [0.2, 0.7].map(|angle| DQuat::from_rotation_z(angle).to_array());
    file.take(name).linear(4, "rotation", &[0.0, 1.0], &keys).linear(5, "rotation", &[0.0], &[[0.0, 0.0, 0.0, 1.0]]);
}

fn with_tree(baker: Baker, tree: &str) -> Baker {
    baker.input_files("", [("t.atr", tree)])
}

fn baker(tree: &str) -> Baker {
    with_tree(folder(&[("man.glb", &body())]), tree)
}

fn clip<'a>(bank: &'a Decoder, leaf: &str) -> &'a Clip {
    &bank.tables().clips[node(bank, leaf).clip as usize]
}

#[test]
fn a_leaf_plays_the_clip_of_its_name_in_any_case() {
    let baked = baker("WALK\nwave { dash }\nswim\nlean").set("clips.Run.name", "Dash").bake().unwrap();
    let bank = Decoder::new(&baked);
    assert_eq!([clip(&bank, "walk"), clip(&bank, "dash")], [bank.clip("Walk"), bank.clip("Dash")]);
    assert_eq!([node(&bank, "wave").clip, node(&bank, "swim").clip], [NONE; 2]);
    assert_eq!(clip(&bank, "lean").duration_us, 0);
    let [warning] = baked.warnings() else { panic!("{:?}", baked.warnings()) };
    assert_says(warning, "t.atr:3: there is no clip for 1 of its 4 leaves (`swim`)");
    let twice = baker("walk").set("clips.Run.name", "WALK").bake().unwrap_err();
    assert_says(&twice, "t.atr:1: the leaf `walk` could play `man.glb#Walk` or `man.glb#WALK`");
}

#[test]
fn a_tree_takes_the_rig_that_has_most_of_its_clips() {
    let other = Figure::new().each(|joint| joint.name += "2").file(&[("Walk", 3), ("Swim", 4)]);
    let bake = |tree| with_tree(folder(&[("a.glb", &other), ("man.glb", &body())]), tree).bake().unwrap();
    let baked = bake("walk\nrun\nwave\nswim");
    let bank = Decoder::new(&baked);
    assert_eq!((clip(&bank, "walk"), node(&bank, "swim").clip), (bank.clip("man.glb#Walk"), NONE));
    assert_says(&baked.warnings()[0], "t.atr:4: it plays on man.glb, which has no clip for 1 of its 4 leaves (`swim`)");
    assert_says(&bake("walk").warnings()[0], "it plays on a.glb, though man.glb has as many of its clips");
}

#[test]
fn only_a_clip_that_was_set_against_its_sync_group_is_refused() {
    let tree = "a : loopsync { b { walk } }\nc : nonloopsync {\nrun\nlean }";
    baker(tree).bake().unwrap();
    baker(tree).set("clips.Run.loop", "false").set("clips.Lean.loop", "true").bake().unwrap();
    let refusal = |key, value| baker(tree).set(key, value).bake().unwrap_err();
    assert_says(&refusal("clips.Walk.loop", "false"), "t.atr:1: SyncLoopMismatch: `man.glb#Walk` is set to play once");
    assert_says(&refusal("clips.Run.loop", "true"), "t.atr:3: SyncLoopMismatch: `man.glb#Run` is set to loop");
    let problems = baker(tree).check();
    let jumps = |take| problems.iter().any(|own| own.rule() == "loop-jumps" && own.message().contains(take));
    assert!(jumps("#Walk") && !jumps("#Run"), "{problems:?}");
}

#[test]
fn a_leaf_gets_the_kind_of_clip_that_its_place_needs() {
    let tree = "a : additive { b { wave } lean }\nwalk";
    let turn = |bank: &Decoder, leaf, joint: usize| {
        assert_ne!(clip(bank, leaf).flags & Clip::ADDITIVE, 0);
        bank.local(clip(bank, leaf), 1_000_000_000)[joint].rotation.to_scaled_axis()
    };
    let bank = Decoder::bake(baker(tree).set("clips.Walk.additive", "true"));
    assert_near(turn(&bank, "wave", 4), [0.0, 0.0, 0.5], 2e-3);
    assert_near(turn(&bank, "lean", 1), [0.0, 0.0, 0.5], 2e-3);
    assert_eq!([bank.clip("Wave").flags & Clip::ADDITIVE, clip(&bank, "walk").flags & Clip::ADDITIVE], [0, 0]);

    let from_lean = ClipSettings::new().additive(Reference::Clip("Lean".into(), Position::Phase(0.0)));
    let bank = Decoder::bake(baker(tree).clip("Wave", from_lean));
    assert_near(turn(&bank, "wave", 4), [0.0, 0.0, 0.7], 2e-3);
    assert_eq!(clip(&bank, "wave"), bank.clip("Wave"));
}

#[test]
fn a_leaf_covers_the_joints_that_have_channels_and_that_its_settings_leave() {
    let tree = "walk\nrun\nwave\nlean";
    let bank = Decoder::bake(baker(tree).set("clips.Run.cover", r#"["Chest", "!arm_l", "hand_l", "!arm_r"]"#));
    // No take moves the toes.
    assert_eq!(
        [cover(&bank, "walk"), cover(&bank, "wave"), cover(&bank, "lean")],
        ["all", "arm_l, forearm_l", "spine"]
    );
    assert_eq!(cover(&bank, "run"), "chest, head, hand_l");
    let bank = Decoder::bake(baker(tree).set("clips.Wave.cover", "!forearm_l"));
    assert_eq!(cover(&bank, "wave"), "arm_l");
    let refusal = baker(tree).set("clips.Run.cover", "chets").bake().unwrap_err();
    assert_says(&refusal, "in its `cover`, `chets` is not a joint of its rig; the nearest is `chest`");
}

#[test]
fn a_cover_outlasts_binding_mirroring_and_retargeting() {
    let mut guest = Figure::bare().each(|joint| joint.place *= 1.1).file(&[("Jog", 1)]);
    add_wave(&mut guest, "Hail");
    let baker = || with_tree(folder(&[("man.glb", &body()), ("more.glb", &guest)]), "walk\nhail");
    assert_eq!(cover(&Decoder::bake(baker()), "hail"), "arm_l, forearm_l");
    assert_eq!(cover(&Decoder::bake(baker().set("clips.Hail.mirror", "true")), "hail"), "arm_r, forearm_r");
    let retargeted = baker().set("rigType", "humanoid").set("models.more.glb.rig", "man.glb");
    assert_eq!(cover(&Decoder::bake(retargeted), "hail"), "arm_l, forearm_l");
}

#[test]
fn a_note_of_the_settings_may_have_any_text() {
    let markers = r#"[{ name = 'anim_pose = "prone"', at = 0.5 }, { name = " A\\b \"é\" ", at = 0.5 }, { note = "sound", at = 0 }]"#;
    let bank = Decoder::bake(baker("walk").set("clips.Walk.markers", markers));
    assert_eq!(notes(&bank, "Walk"), [(0.0, "sound"), (0.5, "anim_pose = \"prone\""), (0.5, " A\\b \"é\" ")]);
}

#[test]
fn a_trees_identity_follows_its_names_and_shape_alone() {
    let identity = |name: &str, text: &str| {
        Decoder::new(&Baker::new().input_files("", [(name, text)]).bake().unwrap()).tables().trees.trees[0].identity
    };
    let first = identity("t.atr", "a { b }\nc");
    assert_eq!(first, identity("x/T.ATR", "A : loopsync\n{ b } // moved\nc"));
    for (name, text) in [("u.atr", "a { b }\nc"), ("t.atr", "a { b\nc }"), ("t.atr", "a { b }\nd")] {
        assert_ne!(first, identity(name, text));
    }
}

#[test]
fn a_clip_that_a_group_loops_is_warned_of_if_it_jumps() {
    let jumps =
        |tree| baker(tree).bake().unwrap().warnings().iter().any(|own| own.message().contains("jumps at its seam"));
    assert_eq!(["all { wave }", "all : loopsync { wave }"].map(jumps), [false, true]);
}
