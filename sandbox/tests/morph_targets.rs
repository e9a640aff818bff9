//! The software renderer draws a morphed mesh just as it draws a mesh that was modelled in that shape.

use glam::Vec3;
use throng::{Bank, Crowd, Events, Frame, Palettes, Transform, Visible, ms};
use throng_baker::Baker;
use throng_sandbox::film::photograph;
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Mesh, MorphTarget, Node, Take};
use throng_sandbox::picture::{Camera, Image, View};

/// A square whose top corners are `raised` and whose right side is `widened`, and whose normals lean to the right.
fn square(raised: f32, widened: f32, lean: f32) -> Mesh {
    let (top, right) = (3.0 + raised, 1.0 + widened);
    Mesh {
        name: "square".into(),
        node: Some(0),
        positions: vec![[-1.0, 1.0, 0.0], [right, 1.0, 0.0], [right, top, 0.0], [-1.0, top, 0.0]],
        normals: vec![Vec3::new(lean, 0.0, 1.0).normalize().into(); 4],
        colours: vec![[0.5, 0.0, 0.0, 1.0]; 4],
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        ..Mesh::default()
    }
}

/// The picture of a file's mesh, half a second into its take if it has one.
fn picture(mesh: Mesh, takes: Vec<Take>) -> Image {
    let file = Document { nodes: vec![Node::new("square", None, Vec3::ZERO)], skin: vec![], meshes: vec![mesh], takes };
    let bank =
        Bank::from_bytes(Baker::new().input_files("", [("a.glb", file.to_glb())]).bake().unwrap().bytes()).unwrap();
    let mut crowd = Crowd::new(bank.clone());
    let actor = match bank.clips().next() {
        None => crowd.spawn(bank.mesh("a.glb#square").unwrap()).unwrap(),
        Some(clip) => {
            let actor = crowd.spawn(clip.rig().id()).unwrap();
            crowd.plain(actor).unwrap().play(clip.id()).unwrap();
            actor
        }
    };
    crowd.advance(ms(500), &mut Events::new()).unwrap();

    let (span, now, visible) = (crowd.span(), crowd.now(), [Visible::new(actor, Transform::IDENTITY)]);
    let (mut frame, mut palettes) = (Frame::new(), Palettes::new());
    let draws = span.plan(now, &visible, &mut frame).unwrap().evaluate(&mut palettes).unwrap();
    let view =
        View::new(&Camera { eye: [0.0, 4.0, 8.0], target: [0.0, 4.0, 0.0], field_of_view: 90.0 }, [64; 2], 1, 1.8);
    photograph(&view, (span, now), draws, &palettes, |_| [255; 3]).unwrap()
}

#[test]
fn a_mesh_is_drawn_at_its_clips_morph_weights() {
    let (still, up, out) = ([0.0; 3], [0.0, 4.0, 0.0], [2.0, 0.0, 0.0]);
    let raise = MorphTarget { name: "raise".into(), positions: vec![still, still, up, up], ..MorphTarget::default() };
    let widen = MorphTarget {
        name: "widen".into(),
        default_weight: 0.0,
        positions: vec![still, out, out, still],
        normals: vec![[1.0, 0.0, 0.0]; 4],
    };
    let morph_targets = vec![MorphTarget { default_weight: 0.25, ..raise }, widen];
    let keys = Keys::Weights(vec![0.5, 0.0, 1.0, 1.0]);
    let channel = Channel { node: 0, interpolation: Interpolation::Linear, times: vec![0.0, 1.0], keys };
    let take = Take { name: "Grow".into(), channels: vec![channel] };
    let morphed = picture(Mesh { morph_targets, ..square(0.0, 0.0, 0.0) }, vec![take]);

    // Halfway, the weights are 0.75 and 0.5.
    assert!(morphed == picture(square(3.0, 1.0, 0.5), vec![]));
    assert!(morphed != picture(square(3.0, 1.0, 0.0), vec![]), "the normals count");
    assert!(morphed != picture(square(4.0, 1.0, 0.5), vec![]), "the default weight counts once");
}
