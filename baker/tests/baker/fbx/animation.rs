//! Curves, layers and takes.

use super::file::{EASED, Fbx, LINEAR, Properties, STEP};
use super::nodes::ALONG_X;
use throng_baker::Space;

/// A joint `a`, whose id is given, with a child `b` at (1, 0, 0), and a take.
fn arm(start: f64, stop: f64) -> (Fbx, usize) {
    let mut file = Fbx::new(&[]);
    let root = file.bone("a", 0, &[]);
    file.bone("b", root, &[ALONG_X]);
    file.take("t", start, stop);
    (file, root)
}

/// Where `b` is when `a` turns about Y, and then about Z.
fn tip(y: f64, z: f64) -> [f64; 3] {
    let (y, z) = (y.to_radians(), z.to_radians());
    [y.cos() * z.cos(), y.cos() * z.sin(), -y.sin()]
}

#[test]
fn euler_keys_make_whole_turns() {
    for (flags, ease) in [(LINEAR, (|time| time) as fn(f64) -> f64), (EASED, |time| time * time * (3.0 - 2.0 * time))] {
        let (mut file, root) = arm(0.0, 1.0);
        file.animate(root, "Lcl Rotation", flags, [&[], &[], &[(0.0, 0.0), (1.0, 720.0)]]);
        file.assert_path("b", |time| tip(0.0, 720.0 * ease(time)));
        let scene = file.scene();
        let keys = &scene.takes[0].tracks[0].rotation.as_ref().unwrap().values;
        assert!(keys.len() < 70 && keys.windows(2).all(|pair| pair[0].dot(pair[1]) > 0.0), "{} keys", keys.len());
        file.bake(Space::Source).assert_follows(&scene, &scene.takes[0], 97);
    }
}

#[test]
fn a_loop_starts_at_its_first_key_within_the_takes_range() {
    let (mut file, root) = arm(1.0, 3.0);
    file.animate(root, "Lcl Rotation", LINEAR, [&[], &[], &[(1.5, 0.0), (3.0, 90.0)]]);
    assert_eq!(file.bake(Space::Source).clip("t").duration_us, 1_500_000);
}

#[test]
fn an_angle_that_wraps_between_sampled_keys_does_not_spin() {
    let (mut file, root) = arm(0.0, 0.04);
    file.animate(root, "Lcl Rotation", LINEAR, [&[], &[], &[(0.0, 170.0), (0.04, -170.0)]]);
    file.assert_path("b", |time| tip(0.0, 170.0 + 500.0 * time));

    let (mut file, root) = arm(0.0, 0.04);
    let flip = [(0.0, 0.0), (0.04, 180.0)];
    file.animate(root, "Lcl Rotation", LINEAR, [&flip, &[(0.0, 80.0), (0.04, 80.0)], &flip]);
    file.assert_path("b", |time| tip(80.0 + 500.0 * time, 0.0));
}

#[test]
fn each_axis_has_its_own_key_times() {
    let (mut file, root) = arm(0.0, 1.0);
    file.animate(root, "Lcl Rotation", LINEAR, [&[], &[(0.0, 0.0), (0.3, 60.0)], &[(0.5, 0.0), (1.0, 100.0)]]);
    file.assert_path("b", |time| tip(200.0 * time.min(0.3), 200.0 * (time - 0.5).max(0.0)));
}

#[test]
fn keys_are_added_only_where_they_are_needed() {
    let (mut file, root) = arm(0.0, 1.0);
    let wave: Vec<_> = (0..=30).map(|key| (f64::from(key) / 30.0, 40.0 * (f64::from(key) * 0.2).sin())).collect();
    let constant: Vec<_> = wave.iter().map(|key| (key.0, 2.0)).collect();
    file.animate(root, "Lcl Rotation", LINEAR, [&wave; 3]);
    file.animate(root, "Lcl Translation", EASED, [&[(0.0, 0.0), (1.0, 5.0)]; 3]);
    file.animate(root, "Lcl Scaling", LINEAR, [&constant; 3]);
    let track = file.scene().takes.remove(0).tracks.remove(0);
    let times = [track.rotation.unwrap().times, track.translation.unwrap().times, track.scale.unwrap().times];
    assert_eq!(times.map(|times| times.len()), [31, 2, 1]);
}

#[test]
fn a_stepped_key_jumps_at_its_time() {
    let (mut file, root) = arm(0.0, 1.0);
    file.animate(root, "Lcl Translation", STEP, [&[(0.0, 1.0), (0.5, 2.0), (1.0, 3.0)], &[], &[]]);
    file.assert_path("a", |time| [1.0 + (2.0 * time).floor(), 0.0, 0.0]);
}

#[test]
fn a_curve_goes_on_past_its_keys_as_it_says() {
    type Path = fn(f64) -> f64;
    let cases: [(&str, i32, Path); 5] = [
        ("R", -1, |time| time.rem_euclid(1.0)),
        ("R", 1, |time| if time < 2.0 { time.rem_euclid(1.0) } else { 1.0 }),
        ("M", -1, |time| 1.0 - (time.rem_euclid(2.0) - 1.0).abs()),
        ("A", -1, |time| time),
        ("K", -1, |time| time),
    ];
    for (mode, repeats, expected) in cases {
        let (mut file, root) = arm(-0.701, 3.21);
        let ends =
            ["Pre", "Post"].map(|end| format!("{end}-Extrapolation: {{\nType: {mode}\nRepetition: {repeats}\n}}\n"));
        file.animate_with(root, "Lcl Translation", LINEAR, [&[(0.0, 0.0), (1.0, 1.0)], &[], &[]], &ends.concat());
        file.assert_path("a", |time| [expected(time - 0.701), 0.0, 0.0]);
    }
}

#[test]
fn layers_add_to_or_replace_those_below() {
    let cases: [(Properties, f64); 5] = [
        (&[("Weight", &[50.0])], 60.0),
        (&[("Weight", &[50.0]), ("RotationAccumulationMode", &[1.0])], 60.0),
        (&[("BlendMode", &[1.0])], 80.0),
        (&[("BlendMode", &[2.0]), ("Weight", &[25.0])], 35.0),
        (&[("Mute", &[1.0])], 20.0),
    ];
    for (layer, mixed) in cases {
        let (mut file, root) = arm(0.0, 1.0);
        for (layer, end) in [(None, 20.0), (Some(layer), 80.0)] {
            layer.map(|layer| file.layer(layer));
            file.animate(root, "Lcl Rotation", LINEAR, [&[], &[], &[(0.0, 0.0), (1.0, end)]]);
            file.animate(root, "Lcl Translation", LINEAR, [&[], &[], &[(0.0, 0.0), (1.0, end / 10.0)]]);
        }
        file.assert_path("b", |time| [tip(0.0, mixed * time)[0], tip(0.0, mixed * time)[1], mixed / 10.0 * time]);
    }
}

#[test]
fn a_layer_can_fade_in() {
    let (mut file, root) = arm(0.0, 1.0);
    let layer = file.layer(&[("Weight", &[100.0])]);
    file.animate(layer, "Weight", LINEAR, [&[(0.0, 0.0), (1.0, 100.0)], &[], &[]]);
    file.animate(root, "Lcl Scaling", LINEAR, [&[(0.0, 4.0)]; 3]);
    file.assert_path("b", |time| [4_f64.powf(time), 0.0, 0.0]);
}

#[test]
fn a_clip_covers_the_range_of_its_take_or_else_of_its_keys() {
    for (start, stop, first, duration) in
        [(0.0, 2.0, 0.0, 2.0), (1.5, 2.5, 1.5, 1.0), (0.0, 0.0, 1.0, 3.0), (2.0, 2.0, 2.0, 0.0)]
    {
        let (mut file, root) = arm(start, stop);
        file.animate(root, "Lcl Translation", LINEAR, [&[(1.0, 1.0), (4.0, 4.0)], &[], &[]]);
        assert_eq!(file.scene().takes[0].duration, duration);
        file.assert_path("a", |time| [(first + time).max(1.0), 0.0, 0.0]);
    }
}

#[test]
fn takes_keep_their_names_and_empty_ones_are_left_out() {
    let (mut file, root) = arm(0.0, 1.0);
    for name in ["mixamo.com", "Armature|Walk", "mixamo.com"] {
        file.take(name, 0.0, 1.0);
        file.animate(root, "Lcl Translation", LINEAR, [&[(0.0, 1.0)]; 3]);
    }
    let names: Vec<String> = file.scene().takes.into_iter().map(|take| take.name).collect();
    assert_eq!(names, ["mixamo.com", "Armature|Walk", "mixamo.com#2"]);
}

#[test]
fn curves_turn_in_their_nodes_rotation_order() {
    let mut file = Fbx::new(&[]);
    // Order 5 turns about Z first, and then about Y.
    let root = file.bone("a", 0, &[("RotationOrder", &[5.0])]);
    file.bone("b", root, &[ALONG_X]);
    file.take("t", 0.0, 1.0);
    file.animate(root, "Lcl Rotation", LINEAR, [&[], &[(0.0, 0.0), (1.0, 720.0)], &[(0.0, 0.0), (1.0, 60.0)]]);
    file.assert_path("b", |time| {
        let (y, z) = ((720.0 * time).to_radians(), (60.0 * time).to_radians());
        [z.cos() * y.cos(), z.sin(), -z.cos() * y.sin()]
    });
}

#[test]
fn a_range_of_two_zeros_or_no_range_at_all_means_that_of_the_keys() {
    let (mut file, root) = arm(0.0, 0.0);
    file.animate(root, "Lcl Translation", LINEAR, [&[(1.0, 1.0), (4.0, 4.0)], &[], &[]]);
    let stop = file.text().lines().find(|line| line.contains("LocalStop")).unwrap().to_owned();
    for range in [format!("{}\n{stop}", stop.replace("Stop", "Start")), String::new()] {
        let scene = crate::model_file::read("a.fbx", file.text().replace(&stop, &range)).unwrap();
        assert_eq!(scene.takes[0].duration, 3.0);
    }
}
