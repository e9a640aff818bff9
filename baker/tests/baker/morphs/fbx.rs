//! Blend shapes and user properties.

use super::BASE;
use crate::decoder::assert_near;
use crate::fbx::file::{EASED, Fbx, LINEAR, Properties, STEP, array, properties};
use throng_baker::Space;

/// A polygon on the node `Face`, and its blend deformer.
fn face(corners: &[[f64; 3]], settings: Properties) -> (Fbx, usize) {
    let mut file = Fbx::new(settings);
    let node = file.node("Face", 0, &[]);
    let geometry = file.polygon(node, corners, "");
    let deformer = file.object("Deformer", "blendShape1", "BlendShape", "");
    file.connect(deformer, geometry);
    (file, deformer)
}

/// Each shape is the percentage at which it is whole, and what it adds to vertex 1.
fn channel(file: &mut Fbx, deformer: usize, name: &str, percent: f64, shapes: &[(f64, [f64; 3])]) -> usize {
    let full_weights = Vec::from_iter(shapes.iter().map(|shape| shape.0));
    let body = properties(&[("DeformPercent", &[percent])]) + &array("FullWeights", &full_weights);
    let channel = file.object("Deformer", name, "BlendShapeChannel", &body);
    for (_, offset) in shapes {
        let shape = file.object("Geometry", "", "Shape", &(array("Indexes", &[1.0]) + &array("Vertices", offset)));
        file.connect(shape, channel);
    }
    file.connect(channel, deformer)
}

fn ease(time: f64) -> f64 {
    time * time * (3.0 - 2.0 * time)
}

#[test]
fn a_blend_channel_is_a_target_in_the_banks_space_and_its_keys_are_a_curve() {
    let (mut file, deformer) = face(&BASE, &[("UpAxis", &[2.0]), ("FrontAxis", &[1.0]), ("FrontAxisSign", &[-1.0])]);
    let smile = channel(&mut file, deformer, "blendShape1.smile", 25.0, &[(100.0, [0.0, 0.0, 8.0])]);
    let blink = channel(&mut file, deformer, "blink", 0.0, &[(100.0, [0.0, 4.0, 0.0])]);
    file.take("t", 1.0, 2.0);
    file.animate(smile, "DeformPercent", EASED, [&[(1.0, 0.0), (2.0, 100.0)], &[], &[]]);
    file.animate(blink, "DeformPercent", STEP, [&[(1.0, 0.0), (1.5, 50.0), (2.0, 50.0)], &[], &[]]);
    let bank = file.bake(Space::Gltf);
    assert_eq!(bank.targets("a.fbx#Face"), [("smile", 0.25), ("blink", 0.0)]);
    for weights in [[0.25, 0.0], [1.0, 0.5]] {
        assert_near(bank.morphed("a.fbx#Face", &weights)[1][0], [0.01, 0.08 * weights[0], -0.04 * weights[1]], 1e-7);
    }
    bank.assert_curve("t", "smile", 1.2e-4, ease);
    bank.assert_curve("t", "blink", 0.0, |time| if time < 0.5 { 0.0 } else { 0.5 });
}

#[test]
fn in_between_shapes_share_their_channels_weight() {
    let (mut file, deformer) = face(&BASE, &[]);
    let shapes = [(-100.0, [0.0, -2.0, 0.0]), (40.0, [0.0, 4.0, 0.0]), (100.0, [0.0, 0.0, 6.0])];
    let smile = channel(&mut file, deformer, "smile", 70.0, &shapes);
    file.take("t", 0.0, 2.0);
    file.animate(smile, "DeformPercent", LINEAR, [&[(0.0, -100.0), (2.0, 100.0)], &[], &[]]);
    let bank = file.bake(Space::Source);
    assert_eq!(bank.targets("a.fbx#Face"), [("smile@-100", 0.0), ("smile@40", 0.5), ("smile", 0.5)]);
    assert_near(bank.morphed("a.fbx#Face", &[0.0, 0.5, 0.5])[1][0], [1.0, 2.0, 3.0], 1e-6);
    bank.assert_curve("t", "smile@-100", 2e-4, |time| (1.0 - time).max(0.0));
    bank.assert_curve("t", "smile@40", 2e-4, |time| f64::min((time - 1.0) / 0.4, (2.0 - time) / 0.6).max(0.0));
    bank.assert_curve("t", "smile", 2e-4, |time| ((time - 1.4) / 0.6).max(0.0));
}

#[test]
fn vertices_that_a_shape_parts_are_not_welded() {
    let (mut file, deformer) = face(&[BASE[0], BASE[1], BASE[1], BASE[2]], &[]);
    channel(&mut file, deformer, "open", 0.0, &[(100.0, [0.0, -1.0, 0.0])]);
    let opened = file.bake(Space::Source).morphed("a.fbx#Face", &[1.0]);
    let positions = Vec::from_iter(opened.iter().map(|[position, _]| position.to_array()));
    assert_eq!(positions, [BASE[0], [1.0, -1.0, 0.0], BASE[1], BASE[2]]);
}

#[test]
fn a_user_property_with_keys_is_a_curve_through_its_layers() {
    let mut file = Fbx::new(&[]);
    let own = "Properties70: {\nP: \"grip\", \"Number\", \"\", \"A+U\",0\nP: \"lock\", \"Bool\", \"\", \"A+U\",0\n\
               P: \"tint\", \"Vector\", \"\", \"A+U\",0,0,0\n}\n";
    let hand = file.object("Model", "hand", "Null", own);
    file.connect(hand, 0);
    file.take("t", 0.0, 1.0);
    file.animate(hand, "grip", LINEAR, [&[(0.0, 10.0), (1.0, 30.0)], &[], &[]]);
    file.animate(hand, "lock", STEP, [&[(0.0, 0.0), (1.0, 0.0)], &[], &[]]);
    file.animate(hand, "tint", LINEAR, [&[], &[(0.0, 1.0), (1.0, 0.0)], &[]]);
    file.animate(hand, "Visibility", STEP, [&[(0.0, 1.0), (1.0, 0.0)], &[], &[]]);
    file.layer(&[("Weight", &[50.0])]);
    file.animate(hand, "grip", LINEAR, [&[(0.0, 0.0), (1.0, 8.0)], &[], &[]]);
    let bank = file.bake(Space::Gltf);
    assert_eq!(bank.curves("t"), [("grip", 2), ("tint.y", 2)]);
    bank.assert_curve("t", "grip", 1e-5, |time| 10.0 + 24.0 * time);
}

#[test]
fn a_take_that_holds_every_weight_at_its_default_is_left_out() {
    let (mut file, deformer) = face(&BASE, &[]);
    let smile = channel(&mut file, deformer, "smile", 25.0, &[(100.0, [1.0; 3])]);
    for (take, percent) in [("Take 001", 25.0), ("Grin", 100.0)] {
        file.take(take, 0.0, 1.0);
        file.animate(smile, "DeformPercent", LINEAR, [&[(0.0, percent), (1.0, percent)], &[], &[]]);
    }
    let bank = file.bake(Space::Gltf);
    assert_eq!((bank.tables().find_name("Take 001"), bank.curve("Grin", "smile", 0.5)), (None, 1.0));
}
