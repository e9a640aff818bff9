//! How nodes are placed, and which are joints.

use super::file::{Fbx, LINEAR};
use crate::decoder::assert_near;
use crate::model_file::{joint_names, place};
use throng_baker::Space;
use throng_formats::source::scene::{Handedness, UpAxis};

pub const ALONG_X: (&str, &[f64]) = ("Lcl Translation", &[1.0, 0.0, 0.0]);
const STILL: &[(f64, f64)] = &[(0.0, 0.0), (1.0, 0.0)];

#[test]
fn pre_rotation_stays_in_a_clip_and_post_rotation_enters_inverted() {
    let mut file = Fbx::new(&[]);
    let root = file.bone("a", 0, &[("PreRotation", &[90.0, 0.0, 0.0]), ("PostRotation", &[0.0, 0.0, 90.0])]);
    file.bone("b", root, &[ALONG_X]);
    file.take("t", 0.0, 1.0);
    file.animate(root, "Lcl Rotation", LINEAR, [STILL; 3]);
    file.assert_path("b", |_| [0.0, 0.0, -1.0]);
    let scene = file.scene();
    assert_near(scene.pose(None)[scene.joints[1]].translation, [0.0, 0.0, -1.0], 1e-12);
}

#[test]
fn every_rotation_order_is_kept() {
    // A point at (1, 2, 3), turned by 90° about each axis in the order XYZ, XZY, YZX, YXZ, ZXY, ZYX.
    let expected = [[3, 2, -1], [2, 1, -3], [-2, 1, 3], [-1, 3, 2], [1, -3, 2], [3, -2, 1]];
    for (order, expected) in (0..).zip(expected) {
        let mut file = Fbx::new(&[]);
        let root = file.bone("a", 0, &[("RotationOrder", &[order.into()]), ("Lcl Rotation", &[90.0; 3])]);
        file.bone("b", root, &[("Lcl Translation", &[1.0, 2.0, 3.0])]);
        assert_near(place(&file.scene(), "b", 0.0).translation, expected.map(f64::from), 1e-12);
    }
}

#[test]
fn turning_or_scaling_about_a_pivot_moves_the_origin() {
    let mut file = Fbx::new(&[]);
    let turned = file.node("turned", 0, &[("RotationPivot", &[1.0, 0.0, 0.0])]);
    let scaled = file.node("scaled", 0, &[("ScalingPivot", &[1.0, 0.0, 0.0]), ("ScalingOffset", &[0.0, 4.0, 0.0])]);
    file.take("t", 0.0, 1.0);
    file.animate(turned, "Lcl Rotation", LINEAR, [&[], &[], &[(0.0, 0.0), (1.0, 180.0)]]);
    file.animate(scaled, "Lcl Scaling", LINEAR, [&[(0.0, 1.0), (1.0, 3.0)], &[], &[]]);
    file.assert_path("turned", |time| {
        [1.0 - (180.0 * time).to_radians().cos(), -(180.0 * time).to_radians().sin(), 0.0]
    });
    file.assert_path("scaled", |time| [-2.0 * time, 4.0, 0.0]);
}

/// A parent whose scale goes from 1 to `scale`, a child at (1, 0, 0) turned 90° about Z, and a grandchild at (1, 0, 0).
fn scaled_chain(inherit_type: f64, scale: [f64; 3]) -> Fbx {
    let mut file = Fbx::new(&[]);
    let root = file.bone("a", 0, &[]);
    let child = file.bone("b", root, &[ALONG_X, ("InheritType", &[inherit_type]), ("Lcl Rotation", &[0.0, 0.0, 90.0])]);
    file.bone("c", child, &[ALONG_X]);
    file.take("t", 0.0, 1.0);
    let [x, y, z] = scale.map(|end| [(0.0, 1.0), (1.0, end)]);
    file.animate(root, "Lcl Scaling", LINEAR, [&x, &y, &z]);
    file
}

#[test]
fn scale_is_inherited_in_all_three_ways() {
    for scale @ [x, y, _] in [[2.0; 3], [2.0, 3.0, 4.0]] {
        // The grandchild's offset is scaled along its parent's own axis, along the model's, or not at all.
        for (inherit_type, reach) in [(0.0, x), (1.0, y), (2.0, 1.0)] {
            let file = scaled_chain(inherit_type, scale);
            let expected = |time: f64| [1.0 + time, 1.0 + (reach - 1.0) * time, 0.0];
            file.assert_path("c", expected);
            let bank = file.bake(Space::Source);
            assert_near(bank.joint("t", 0.3, "c").translation, expected(0.3), 1e-3);
            assert_eq!(joint_names(&file.scene()), ["a", "b", "c"]);
            let helpers = usize::from(x != y && inherit_type != 1.0);
            assert_eq!(bank.joint_names(bank.rig(bank.clip("t"))).len(), 3 + helpers);
        }
    }
}

#[test]
fn a_scale_may_pass_through_zero() {
    scaled_chain(0.0, [-1.0; 3]).assert_path("c", |time| [1.0 - 2.0 * time, 1.0 - 2.0 * time, 0.0]);
    let scene = scaled_chain(2.0, [-1.0, 1.0, 1.0]).scene();
    assert!(place(&scene, "c", 0.5).is_finite());
    assert_near(place(&scene, "c", 0.9).translation, [-0.8, 1.0, 0.0], 1e-4);
}

#[test]
fn a_file_states_its_unit_and_its_axes() {
    let cases = [
        ([1.0, 1.0, 2.0, 1.0], Handedness::Right, UpAxis::Y, [1.0, 2.0, 3.0]),
        ([2.0, 1.0, 1.0, -1.0], Handedness::Right, UpAxis::Z, [1.0, 3.0, -2.0]),
        ([1.0, 1.0, 2.0, -1.0], Handedness::Left, UpAxis::Y, [1.0, 2.0, -3.0]),
        ([2.0, -1.0, 1.0, 1.0], Handedness::Right, UpAxis::Y, [1.0, -3.0, 2.0]),
    ];
    for ([up, up_sign, front, front_sign], handedness, up_axis, expected) in cases {
        let mut file = Fbx::new(&[
            ("UpAxis", &[up]),
            ("UpAxisSign", &[up_sign]),
            ("FrontAxis", &[front]),
            ("FrontAxisSign", &[front_sign]),
            ("CoordAxis", &[0.0]),
            ("CoordAxisSign", &[1.0]),
            ("UnitScaleFactor", &[50.0]),
        ]);
        let root = file.bone("a", 0, &[]);
        file.bone("b", root, &[("Lcl Translation", &[2.0, 4.0, 6.0])]);
        file.take("t", 0.0, 1.0);
        file.animate(root, "Lcl Rotation", LINEAR, [STILL; 3]);
        let space = file.scene().space;
        assert_eq!((space.handedness, space.up, space.metres_per_unit), (handedness, up_axis, Some(0.5)));
        assert_near(file.bake(Space::default()).joint("t", 0.0, "b").translation, expected, 1e-5);
    }
}

#[test]
fn joints_are_the_bones_or_else_the_animated_nodes() {
    let mut file = Fbx::new(&[]);
    let group = file.node("group", 0, &[]);
    let (door, frame) = (file.node("door", group, &[]), file.node("frame", group, &[]));
    file.take("t", 0.0, 1.0);
    file.animate(frame, "Lcl Rotation", LINEAR, [STILL; 3]);
    assert_eq!((file.scene().joints.len(), file.scene().takes.len()), (0, 0));
    file.animate(door, "Lcl Rotation", LINEAR, [&[(0.0, 0.0), (1.0, 90.0)]; 3]);
    assert_eq!(joint_names(&file.scene()), ["door"]);
    let hips = file.bone("mixamorig:Hips", door, &[]);
    file.bone("mixamorig:Hips", hips, &[]);
    assert_eq!(joint_names(&file.scene()), ["mixamorig:Hips", "mixamorig:Hips#1"]);
}

#[test]
fn root_motion_is_about_the_up_axis_of_the_bank_s_space() {
    let mut file = Fbx::new(&[("UpAxis", &[2.0]), ("FrontAxis", &[1.0]), ("FrontAxisSign", &[-1.0])]);
    let root = file.bone("a", 0, &[]);
    file.bone("b", root, &[ALONG_X]);
    file.take("t", 0.0, 1.0);
    let rise = |end: f64| [(0.0, 0.0), (1.0, end)];
    file.animate(root, "Lcl Translation", LINEAR, [&[], &rise(200.0), &rise(50.0)]);
    file.animate(root, "Lcl Rotation", LINEAR, [&[], &[], &rise(90.0)]);
    for (space, up, travel) in [(Space::Source, 2, [0.0, 200.0, 0.0]), (Space::Gltf, 1, [0.0, 0.0, -2.0])] {
        let baked = throng_baker::Baker::new().input_files("", [("a.fbx", file.text())]).space(space).bake().unwrap();
        let bank = crate::decoder::Decoder::new(&baked);
        let end = bank.tables().root_keys.last().unwrap();
        assert_near(glam::Vec3::from(end.translation).as_dvec3(), travel, 1e-4);
        assert_eq!((bank.tables().root_tracks[0].up, end.turn.to_degrees().round()), (up, 90.0));
    }
}
