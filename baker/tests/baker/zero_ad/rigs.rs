//! Families of meshes and clips, and their hierarchies.

use super::made_up::{Mod, Pmd, Pose, at, drift, psa};
use crate::decoder::{Decoder, assert_near};
use throng_baker::Space;
use throng_formats::bank::{IDENTITY, NO_PARENT, NONE};

const CHAIN: &str = "<bone name='hip'><bone name='knee'><bone name='foot'/></bone></bone>";
const FORK: &str = "<bone name='trunk'><bone name='left'/><bone name='right'/></bone>";

/// A mesh of three bones with a clip of ten frames, and these skeleton files.
fn three_bones(frame: impl Fn(f32) -> [Pose; 3], skeletons: &[&str]) -> Mod {
    let frames: Vec<_> = (0..10).map(|step| frame(step as f32 * 0.2).to_vec()).collect();
    let files = Mod::new().mesh("body", &Pmd::with_bones(3)).clip("idle", psa(&frames));
    let files = files.animations("<animation name='idle' file='idle.dae'/>");
    skeletons.iter().enumerate().fold(files, |files, (place, bones)| {
        let other = "<skeleton><bone name='x'/></skeleton>";
        let xml = format!("<skeletons>{other}<standard_skeleton>{bones}</standard_skeleton></skeletons>");
        files.with(&format!("art/skeletons/{place}.xml"), xml)
    })
}

/// The first bone slides, the second keeps its distance and turns about Z, and the third swings from it.
fn kick(angle: f32) -> [Pose; 3] {
    let turned = |x, y| [x, y, 0., 0., 0., (angle / 2.).sin(), (angle / 2.).cos()];
    [at(angle, 2., 0.), turned(angle, 1.), turned(angle + angle.cos(), 1. + angle.sin())]
}

#[test]
fn the_tree_that_keeps_bones_at_their_length_is_chosen() {
    for skeletons in [[FORK, CHAIN], [CHAIN, FORK]] {
        assert_eq!(
            three_bones(kick, &skeletons).bake().bones("body.dae"),
            [("hip", "-"), ("knee", "hip"), ("foot", "knee")]
        );
    }
    let only_fit = three_bones(kick, &["<bone name='lone'/>", FORK]).bake();
    assert_eq!(only_fit.bones("body.dae"), [("trunk", "-"), ("left", "trunk"), ("right", "trunk")]);
}

#[test]
fn bones_are_all_roots_when_no_skeleton_explains_them() {
    let apart = |time| [at(time, 1., 0.), at(0., 1. + time, 0.), at(0., 1., time)];
    let still = |_| kick(1.);
    let broken = three_bones(kick, &["<bone"]).bake();
    broken.assert_warns(&[&["art/skeletons/0.xml:1"]]);
    let unexplained = [three_bones(kick, &[]), three_bones(apart, &[CHAIN, FORK]), three_bones(still, &[CHAIN, FORK])];
    for baked in unexplained.iter().map(Mod::bake).chain([broken]) {
        assert_eq!(baked.bones("body.dae"), [("#0", "-"), ("#1", "-"), ("#2", "-")]);
    }
}

#[test]
fn a_dead_bone_becomes_a_root_and_the_order_of_bones_is_kept() {
    let dead_knee = |time| [at(time, 2., 0.), [0., 0., 0., 0., 0., 0., -1.], at(time, 1., 0.)];
    let baked = three_bones(dead_knee, &[CHAIN]).bake();
    assert_eq!(baked.bones("body.dae"), [("hip", "-"), ("knee", "-"), ("foot", "hip")]);
    let t = baked.tables();
    let palette = t.skins[baked.mesh("body.dae").skin as usize].joints.of(t.skin_joints);
    let entries = palette.iter().map(|entry| (baked.name(t.joints[entry.joint as usize].name), entry.inverse_bind[7]));
    assert!(entries.eq([("hip", -1.), ("knee", -2.), ("foot", -3.)]));
}

#[test]
fn meshes_that_share_a_clip_share_a_rig_and_keep_their_bind_poses() {
    let actor = |mesh: &str, clip: &str| {
        format!("<mesh>{mesh}.dae</mesh><animations><animation file='{clip}.dae'/></animations>")
    };
    let baked = Mod::new()
        .mesh("tall", &Pmd { bind_pose: vec![at(0., 5., 0.), at(0., 9., 0.)], ..Pmd::with_bones(2) })
        .mesh("other", &Pmd::with_bones(2))
        .clip("own", drift(2))
        .simple_actor("a", &actor("body", "idle"))
        .simple_actor("b", &actor("tall", "idle"))
        .simple_actor("c", &actor("other", "own"))
        .unit("units/b", "b.xml")
        .unit("units/c", "c.xml")
        .bake_units(&[])
        .unwrap();
    let (t, [body, tall, other]) = (baked.tables(), ["body.dae", "tall.dae", "other.dae"].map(|name| baked.mesh(name)));
    assert_eq!([body, tall, other].map(|mesh| t.rig_of(mesh)), [0, 0, 1]);
    assert_eq!(t.clips[baked.animations()[0].clip as usize].rig, 0);
    let heights =
        |skin: u32| t.skins[skin as usize].joints.of(t.skin_joints).iter().map(|entry| -entry.inverse_bind[7]);
    assert!(heights(body.skin).eq([1., 2.]) && heights(tall.skin).eq([5., 9.]) && body.still != tall.still);
}

#[test]
fn a_clip_that_does_not_fit_its_mesh_keeps_its_clock_and_is_a_warning() {
    for (bones, cause) in [(2, "it has 5 bones and the mesh has 2"), (0, "it has 5 bones and the mesh has 0")] {
        let files = Mod::new().mesh("body", &Pmd::with_bones(bones)).clip("death", drift(5));
        let baked = files.animations("\n<animation name='death' file='death.dae'/>").bake();
        let (t, clip) = (baked.tables(), baked.tables().clips[baked.animations()[0].clip as usize]);
        assert_eq!((clip.duration_us, t.rigs[clip.rig as usize].joints.len), (200_000, 5));
        assert_ne!(clip.rig, t.rig_of(baked.mesh("body.dae")));
        baked.assert_warns(&[&["a.xml:2: death.dae does not fit body.dae", cause]]);
    }
}

#[test]
fn the_bone_past_the_last_is_fixed_to_the_model() {
    let sail = Pmd { influences: ([2, 255, 255, 255], [1., 0., 0., 0.]), ..Pmd::with_bones(2) };
    let baked = Mod::new().mesh("body", &sail).holding("a", &[("stick.xml", "hand")]).bake();
    let t = baked.tables();
    let palette = t.skins[baked.mesh("body.dae").skin as usize].joints.of(t.skin_joints);
    let joint = t.joints[palette[2].joint as usize];
    assert_eq!((baked.name(joint.name), joint.parent, palette[2].inverse_bind), ("#model", NO_PARENT, IDENTITY));
    assert_eq!((baked.bones("body.dae").len(), baked.mesh("stick.dae").skin), (2, NONE));
}

#[test]
fn any_tree_gives_back_the_model_space_keys_in_either_space() {
    let spaces = [(Space::Source, 1.), (Space::Gltf, -1.)];
    for ((space, mirror), skeletons) in
        spaces.into_iter().flat_map(|one| [&[][..], &[CHAIN], &[FORK]].map(|s| (one, s)))
    {
        let turned = |step: f32| kick(step).map(|[x, y, z, _, _, sin, cos]| [x, y, z + step, 0., sin, 0., cos]);
        let bank = Decoder::bake(three_bones(turned, skeletons).baker().space(space));
        // The key after the last is the first again.
        for frame in 0..=10 {
            let pose = bank.pose(bank.clip("idle.dae"), f64::from(frame) * 0.04);
            for (bone, key) in pose.iter().zip(turned((frame % 10) as f32 * 0.2)) {
                let [x, y, z, _, sin, _, cos] = key.map(f64::from);
                let tip = [x + 0.03 * (cos * cos - sin * sin), y, (z - 0.06 * sin * cos) * mirror];
                assert_near(bone.transform_point3(glam::dvec3(0.03, 0., 0.)), tip, 1.5e-3);
            }
        }
    }
}
