//! How a graph finds its clips and bones, and the lints that need them.

use super::{assert_only, baker, ops, problems};
use crate::fixtures::stick;
use glam::Vec3;
use throng_baker::Baker;
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Node, Take};

/// A rig of two joints and one clip.
fn other(root: &str, take: &str) -> Vec<u8> {
    let keys = Keys::Translation(vec![Vec3::Y, Vec3::Y * 2.0]);
    let channel = Channel { node: 1, interpolation: Interpolation::Linear, times: vec![0.0, 1.0], keys };
    let nodes = vec![Node::new(root, None, Vec3::ZERO), Node::new("tail", Some(0), Vec3::Y)];
    let takes = vec![Take { name: take.into(), channels: vec![channel] }];
    Document { nodes, skin: vec![0, 1], meshes: vec![], takes }.to_glb()
}

fn on_stick(shorthand: &str) -> Baker {
    baker(&ops(shorthand), &[("stick.glb", stick())])
}

fn on_humanoid(shorthand: &str) -> Baker {
    let (_, model) =
        throng_sandbox::army::files().into_iter().find(|(path, _)| path.ends_with("/spearman.glb")).unwrap();
    baker(&ops(shorthand), &[("man.glb", model)]).set("rigType", "humanoid")
}

fn masked(settings: &str) -> String {
    format!(
        "add layer l; add clip a Clip=Walk; add clip b Clip=Run; add boneMask k {settings}; wire a l; wire b l; wire k l Mask"
    )
}

#[test]
fn a_clip_is_found_by_its_take_and_its_file_breaks_a_tie() {
    let rig_of = |clip: &str| {
        let models = [("stick.glb", stick()), ("animals/dog.glb", other("hip", "Walk"))];
        let baked =
            baker(&ops(&format!("add clip c Clip={clip}")), &models).bake().map_err(|error| error.to_string())?;
        let bank = throng::Bank::from_bytes(baked.bytes()).unwrap();
        let rig = bank.graph_info(bank.graph("g").unwrap()).unwrap().rig().unwrap();
        Ok::<_, String>(if rig == bank.rig("stick.glb").unwrap() { "stick" } else { "dog" })
    };
    for (clip, rig) in
        [("Run", "stick"), ("Old.fbx#Run", "stick"), ("stick.glb#Walk", "stick"), ("Models/Dog.glb#Walk", "dog")]
    {
        assert_eq!(rig_of(clip), Ok(rig));
    }
    assert!(rig_of("Walk").unwrap_err().contains("several clips are called"));
}

#[test]
fn the_other_clips_settle_which_rigs_clip_is_meant() {
    let models = [("dog.glb", other("hip", "Walk")), ("stick.glb", stick())];
    assert_eq!(problems(&baker(&ops(&masked("Bones=arm")), &models)), []);
}

#[test]
fn a_missing_clip_is_an_error_once_there_are_models_and_in_any_bake() {
    assert_only(&on_stick("add clip c Clip=Hero.glb#Wlak"), "missing-clip", &["clip n1", "the nearest is `Walk`"]);
    assert_only(&on_stick("add clip c Clip=Mar"), "missing-clip", &["the nearest is `Marked`"]);
    let alone = baker(&ops("add clip c Clip=Walk"), &[]);
    assert!(alone.check().is_empty() && alone.bake().unwrap_err().message().contains("together with its model"));
}

#[test]
fn a_clip_of_another_rig_is_an_error_or_with_no_joint_in_common_moves_nothing() {
    let graph = ops("add layer m; add clip a Clip=Walk; add clip b Clip=Wag; wire a m; wire b m");
    let with = |root| baker(&graph, &[("stick.glb", stick()), ("dog.glb", other(root, "Wag"))]);
    assert_only(&with("hip"), "clip-moves-nothing", &["`Wag`", "no joint of the graph's rig `stick.glb`"]);
    assert_only(&with("root"), "clip-does-not-fit", &["`Wag`", r#"rig = "stick.glb""#]);
    assert_eq!(problems(&with("root").set(r#"models."dog.glb".rig"#, "stick.glb")), []);
}

#[test]
fn a_clip_loops_as_its_settings_say() {
    let waits = on_stick(
        "add stateMachine m; state m A; add clip c Clip=Walk; wire c A.output;
                          add stateFinished f in A; wire f A.output Exit",
    );
    assert_only(&waits, "finished-on-loop", &["`A`"]);
    assert_eq!(problems(&waits.set("clips.Walk.loop", "false")), []);
}

#[test]
fn a_velocity_blend_needs_clips_that_travel() {
    let blend = on_stick(
        "add velocityBlend v; add constFloat x; add clip a Clip=Walk; add clip b Clip=Run;
                          wire x v; wire a v; wire b v",
    );
    assert_eq!(problems(&blend), []);
    assert_only(&blend.root_motion(false), "samples-coincide", &["no root motion"]);
}

#[test]
fn humanoid_nodes_and_bones_need_a_humanoid() {
    for kind in ["footGrounding", "ragdoll"] {
        let graph = format!("add {kind} f; add clip c Clip=Walk; wire c f");
        assert_only(&on_stick(&graph), "needs-humanoid", &[kind, "`stick.glb` is generic", "rigType"]);
        assert_eq!(problems(&on_humanoid(&graph)), []);
    }
    assert_only(&on_stick(&masked("Bones=@Spine:1")), "needs-humanoid", &["`@Spine`"]);
}

#[test]
fn a_bone_must_be_known_unless_it_is_an_optional_one() {
    assert_only(&on_stick(&masked("Bones=arm:1,hnad:0.5")), "unknown-bone", &["boneMask n4", "the nearest is `hand`"]);
    assert_only(&baker(&ops(&masked("Bones=@Spin")), &[]), "unknown-bone", &["the nearest is `Spine`"]);
    assert_eq!(problems(&on_humanoid(&masked("Bones=@Spine:1,@Jaw:0.5,head:0"))), []);
    let limb = "param T kind=Target; add twoBoneIK k Upper=root Mid=arm End=paw; add clip c Clip=Walk;
                add parameter t Name=T; wire c k; wire t k;";
    assert_only(&on_stick(limb), "unknown-bone", &["twoBoneIK n1", "`paw`"]);
    assert_only(&on_stick(&format!("{limb} set k End=root")), "unknown-bone", &["`root` does not hang from `arm`"]);
    assert_eq!(problems(&on_stick(&format!("{limb} set k End=hand"))), []);
}

#[test]
fn a_mask_must_give_some_bone_a_weight() {
    for empty in ["", "Bones=arm:0", "Bones=root:0 Rest_Weight=1"] {
        assert_only(&on_stick(&masked(empty)), "empty-mask", &["boneMask n4"]);
    }
    assert_only(&baker(&ops(&masked("Bones=arm:0")), &[]), "empty-mask", &[]);
    assert_eq!(problems(&on_stick(&masked("Bones=arm:0 Rest_Weight=0.1"))), []);
}
