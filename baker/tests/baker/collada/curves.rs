//! Nodes, channels and clips, against plain maths.

use super::file::{Dae, animation, posed, rows};
use crate::decoder::{Decoder, assert_near, assert_says};
use glam::{DAffine3, DVec3};
use throng_baker::Space;

const TURN: &str = "<rotate sid='r'>0 0 1 0</rotate>";
const MOVE: &str = "<translate sid='t'>0 0 0</translate>";

fn around(degrees: f64) -> DVec3 {
    DVec3::new(degrees.to_radians().cos(), degrees.to_radians().sin(), 0.0)
}

/// The tip keeps to `expected` for one second, closely as read and within the bound as baked.
#[track_caller]
fn assert_tip(file: &Dae, expected: impl Fn(f64) -> DVec3) {
    let (scene, bank) = (file.scene(), Decoder::bake(file.baker()));
    for time in (0..=200).map(|step| f64::from(step) / 200.0) {
        assert_near(posed(&scene, 0, time, "tip").translation, expected(time), 1e-4);
        assert_near(
            bank.joint("#0", time, "tip").translation,
            expected(time),
            f64::from(bank.clip("#0").error_bound) + 1e-4,
        );
    }
}

#[test]
fn a_channel_changes_one_number_and_elements_multiply_in_order() {
    let file =
        Dae::arm("<translate sid='t.1'>1 2 3</translate><rotate sid='r'>0 0 5 0</rotate><translate>1 0 0</translate>");
    let file = file.linear("j/t.1.Y", "0 1", "0 4").linear("j/r.ANGLE", "0 1", "0 90");
    assert_tip(&file, |time| DVec3::new(1.0, 4.0 * time, 3.0) + 2.0 * around(90.0 * time));
    let matrix = format!("<matrix sid='m'>{}</matrix>", rows(DAffine3::from_translation(DVec3::new(0.0, 2.0, 0.0))));
    for target in ["j/m(3)(0)", "j/m(3)", "j/m(0)(3)"] {
        assert_tip(&Dae::arm(&matrix).linear(target, "0 1", "0 5"), |time| DVec3::new(1.0 + 5.0 * time, 2.0, 0.0));
    }
    assert_tip(&Dae::arm(MOVE).linear("j/t", "0 1", "0 0 0 1 2 3"), |time| DVec3::X + DVec3::new(1.0, 2.0, 3.0) * time);
}

#[test]
fn whole_turns_are_not_stillness_and_take_few_keys() {
    assert_tip(&Dae::arm(TURN).linear("j/r.ANGLE", "0 1", "0 1440"), |time| around(1440.0 * time));
    let file = Dae::arm(TURN).linear("j/r.ANGLE", "0 1", "1080 1440");
    assert_tip(&file, |time| around(360.0 * time));
    let track = &file.scene().takes[0].tracks[0];
    assert_eq!((track.rotation.as_ref().unwrap().times.len(), &track.translation, &track.scale), (5, &None, &None));
}

#[test]
fn bezier_and_hermite_curves_are_followed_between_their_keys() {
    let curved = |target, mode, arriving, leaving| {
        let tangents = [("IN_TANGENT", arriving), ("OUT_TANGENT", leaving)];
        Dae::arm(&[MOVE, TURN].concat()).animated(&animation("a", target, ["0 1", "0 90", mode], &tangents))
    };
    let file = curved("j/r.ANGLE", "BEZIER", "0 0 0.9 200", "0.6 -30 2 90");
    let scene = file.scene();
    for s in (0..=100).map(|step| f64::from(step) / 100.0) {
        let at = |[b, c, d]: [f64; 3]| 3.0 * s * (1.0 - s) * (b * (1.0 - s) + c * s) + d * s * s * s;
        assert_near(posed(&scene, 0, at([0.6, 0.9, 1.0]), "tip").translation, around(at([-30.0, 200.0, 90.0])), 1e-4);
    }
    assert!(scene.takes[0].tracks[0].rotation.as_ref().unwrap().times.len() < 60);
    Decoder::bake(file.baker()).assert_follows(&scene, &scene.takes[0], 301);
    assert_tip(&curved("j/r.ANGLE", "HERMITE", "0 180", "0 0"), |time| around(90.0 * time * time));
    assert_tip(&curved("j/r.ANGLE", "HERMITE", "1 0 1 180", "1 0 1 0"), |time| around(90.0 * time * time));
    assert_tip(&curved("j/r.ANGLE", "BEZIER", "0 0", "0 0"), |time| around(90.0 * time.powi(3)));
    let cubic = curved("j/t.X", "BEZIER", "0 0", "0 0").scene();
    assert_eq!(cubic.takes[0].tracks[0].translation.as_ref().unwrap().times.len(), 2);
}

#[test]
fn each_key_has_its_own_interpolation_and_a_step_stays_a_jump() {
    let file = Dae::arm(MOVE).animated(&animation("a", "j/t.Y", ["0 0.5 1", "1 2 4", "STEP LINEAR STEP"], &[]));
    assert_tip(&file, |time| DVec3::new(1.0, if time < 0.5 { 1.0 } else { 4.0 * time }, 0.0));
}

#[test]
fn matrix_keys_turn_without_shrinking_and_keep_their_mirror() {
    let pose =
        |degrees: f64| DAffine3::from_rotation_z(degrees.to_radians()) * DAffine3::from_scale([1., -1., 1.].into());
    let file = Dae::arm(&format!("<matrix sid='m'>{}</matrix>", rows(pose(0.0))));
    let file = file.linear("j/m", "0 0.5 1", &[0.0, 120.0, 240.0].map(pose).map(rows).concat());
    assert_tip(&file, |time| around(240.0 * time));
    let scene = file.scene();
    assert_eq!((scene.nodes[0].rest.scale, &scene.takes[0].tracks[0].scale), ([1., -1., 1.].into(), &None));
}

#[test]
fn scale_keys_replace_and_may_pass_through_zero() {
    let file = Dae::arm("<rotate>0 0 1 90</rotate><scale sid='s'>2 2 2</scale>").linear("j/s", "0 1", "3 3 3 -3 -3 -3");
    assert_tip(&file, |time| DVec3::Y * (3.0 - 6.0 * time));
}

#[test]
fn shear_is_kept_at_rest_and_in_motion() {
    let stretched = Dae::arm(&format!("<scale>2 1 1</scale>{TURN}")).linear("j/r.ANGLE", "0 1", "0 90");
    assert_tip(&stretched, |time| around(90.0 * time) * DVec3::new(2.0, 1.0, 1.0));
    let skewed = Dae::arm(&format!("{MOVE}<skew>45 1 0 0 0 1 0</skew>")).linear("j/t.Z", "0 1", "0 1");
    assert_tip(&skewed, |time| DVec3::new(1.0, 1.0, time));
    let looking = Dae::arm("<lookat sid='l'>0 0 0 1 0 0 0 1 0</lookat>").linear("j/l(0)", "0 1", "0 -1");
    assert_tip(&looking, |time| DVec3::new(-time, 0.0, 1.0));
}

#[test]
fn clips_that_drive_one_joint_stay_apart_and_start_at_zero() {
    let slide = |id, values| animation(id, "j/t.Y", ["1 3", values, "LINEAR"], &[]);
    let nested = format!("<animation id='up'><animation>{}</animation></animation>", slide("inner", "0 2"));
    let clips = "<animation_clip name='Up' start='2' end='2.5'><instance_animation url='#up'/></animation_clip>\
                 <animation_clip id='Down'><instance_animation url='#down'/></animation_clip>\
                 <animation_clip start='1'><instance_animation url='#inner'/></animation_clip>";
    let file = Dae::arm(MOVE).animated(&nested).animated(&slide("down", "0 -2"));
    let scene = file.clone().library("animation_clips", clips).scene();
    let takes: Vec<_> = scene.takes.iter().map(|take| (&*take.name, take.duration)).collect();
    assert_eq!((takes, &scene.warnings), (vec![("Up", 0.5), ("Down", 3.0), ("#2", 2.0)], &vec![]));
    for (take, time, y) in [(0, 0.0, 1.0), (0, 0.5, 1.5), (1, 2.0, -1.0), (2, 2.0, 2.0)] {
        assert_near(posed(&scene, take, time, "j").translation, [0.0, y, 0.0], 1e-9);
    }
    let scene = file.scene();
    assert_near(posed(&scene, 0, 3.0, "j").translation, [0.0, 2.0, 0.0], 1e-9);
    assert_says(&scene.warnings[0], "an earlier channel also drives `j/t.Y`");
}

#[test]
fn the_up_axis_and_the_unit_apply_to_keys_as_well() {
    let file = Dae::arm(MOVE).linear("j/t.Z", "0 1", "0 100");
    for (up, expected) in [("Z_UP", [1., 100., 0.]), ("Y_UP", [1., 0., 100.]), ("X_UP", [0., 1., 100.])] {
        let file = file.clone().asset(&format!("<unit meter='0.0254'/><up_axis>{up}</up_axis>"));
        let tip = Decoder::bake(file.baker().space(Space::Gltf).error_mm(10.0)).joint("#0", 1.0, "tip");
        assert_near(tip.translation, DVec3::from(expected) * 0.0254, 1e-3);
        assert_eq!(Decoder::bake(file.baker().error_mm(10.0)).tables().space[0].metres_per_unit, 0.0254);
    }
}

#[test]
fn foreign_and_empty_channels_are_skipped() {
    let file = Dae::arm(MOVE).linear("effect/colour", "0 9", "0 1").linear("j/visibility", "0 9", "0 1");
    let scene = file.linear("j/t.X", "", "").linear("j/t.Y", "0 1", "0 2").scene();
    assert_says(&scene.warnings[0], "drive no node's transform are skipped (2), such as `effect/colour`");
    assert_says(&scene.warnings[1], "have no keys are skipped (1)");
    assert_near(posed(&scene, 0, scene.takes[0].duration, "tip").translation, [1.0, 2.0, 0.0], 1e-9);
}

#[test]
fn without_joints_the_animated_nodes_are_the_joints_in_every_instance() {
    let wheel = format!("<node id='w' name='Wheel'>{MOVE}</node>");
    let cart = Dae::new(
        "<node><instance_node url='#w'/></node><node><translate>5 0 0</translate><instance_node url='#w'/></node>",
    );
    let scene = cart.library("nodes", &wheel).linear("w/t.Y", "0 1", "0 2").scene();
    assert_eq!(Vec::from_iter(scene.joints.iter().map(|&node| &*scene.nodes[node].name)), ["Wheel", "Wheel#3"]);
    assert_near(posed(&scene, 0, 1.0, "Wheel#3").translation, [5.0, 2.0, 0.0], 1e-9);
}

#[test]
fn an_animation_is_found_however_deep_it_is_nested() {
    let inner = animation("a", "j/t.Y", ["0 1", "0 2", "LINEAR"], &[]);
    let nested = "<animation>".repeat(200) + &inner + &"</animation>".repeat(200);
    assert_tip(&Dae::arm(MOVE).animated(&nested), |time| DVec3::new(1.0, 2.0 * time, 0.0));
}

#[test]
fn a_channel_for_a_material_or_for_nothing_is_skipped() {
    let effect = "<effect id='e'><profile_COMMON><technique sid='common'><phong><shininess><float sid='t'>1</float>\
                  </shininess></phong></technique></profile_COMMON></effect>";
    for target in ["e/common/t", "e/t", "j", ""] {
        let file = Dae::arm(MOVE).library("effects", effect).linear(target, "0 9", "0 1");
        let scene = file.linear("j/t.Y", "0 1", "0 2").scene();
        assert_says(&scene.warnings[0], "drive no node's transform are skipped (1)");
        assert_near(posed(&scene, 0, scene.takes[0].duration, "tip").translation, [1.0, 2.0, 0.0], 1e-9);
    }
}
