use gltf::animation::util::ReadOutputs;

use super::*;

fn arm() -> Document {
    let channel = |node, interpolation, keys| Channel { node, interpolation, times: vec![0.0, 0.5], keys };
    Document {
        nodes: vec![
            Node { scale: Vec3::splat(2.0), ..Node::new("shoulder", None, Vec3::Y) },
            Node::new("elbow", Some(0), Vec3::X),
        ],
        skin: vec![1, 0],
        meshes: vec![Mesh {
            name: "arm".to_owned(),
            positions: vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 3.0, -1.0]],
            joints: vec![[1, 0, 0, 0]; 3],
            weights: vec![[0.75, 0.25, 0.0, 0.0]; 3],
            triangles: vec![[0, 1, 2]],
            ..Mesh::default()
        }],
        takes: vec![Take {
            name: "Wave".to_owned(),
            channels: vec![
                channel(0, Interpolation::Step, Keys::Translation(vec![Vec3::X, Vec3::Z])),
                channel(1, Interpolation::Linear, Keys::Rotation(vec![Quat::IDENTITY; 2])),
                channel(1, Interpolation::CubicSpline, Keys::Scale(vec![Vec3::ONE; 6])),
            ],
        }],
    }
}

#[test]
fn another_reader_finds_the_mesh_and_its_bind_pose() {
    let file = gltf::Gltf::from_slice(&arm().to_glb()).unwrap();
    let primitive = file.meshes().next().unwrap().primitives().next().unwrap();
    let mesh = primitive.reader(|_| file.blob.as_deref());
    assert_eq!(mesh.read_positions().unwrap().last(), Some([0.0, 3.0, -1.0]));
    assert_eq!(mesh.read_joints(0).unwrap().into_u16().last(), Some([1, 0, 0, 0]));
    assert_eq!(mesh.read_indices().unwrap().into_u32().collect::<Vec<_>>(), [0, 1, 2]);
    assert_eq!((primitive.bounding_box().min, primitive.bounding_box().max), ([0.0, 0.0, -1.0], [1.0, 3.0, 0.0]));

    let skin = file.skins().next().unwrap();
    let elbow = skin.reader(|_| file.blob.as_deref()).read_inverse_bind_matrices().unwrap().next().unwrap();
    // The elbow rests at (2, 1, 0), at twice the size.
    assert_eq!((elbow[0], elbow[3]), ([0.5, 0.0, 0.0, 0.0], [-1.0, -0.5, 0.0, 1.0]));
}

#[test]
fn another_reader_finds_every_interpolation() {
    use gltf::animation::Interpolation::{CubicSpline, Linear, Step};
    let file = gltf::Gltf::from_slice(&arm().to_glb()).unwrap();
    let channels: Vec<_> = file.animations().next().unwrap().channels().collect();
    let found: Vec<_> = channels.iter().map(|c| (c.sampler().interpolation(), c.sampler().output().count())).collect();
    assert_eq!(found, [(Step, 2), (Linear, 2), (CubicSpline, 6)]);
    let first = channels[0].reader(|_| file.blob.as_deref());
    assert_eq!(first.read_inputs().unwrap().collect::<Vec<_>>(), [0.0, 0.5]);
    let Some(ReadOutputs::Translations(keys)) = first.read_outputs() else { panic!("not a translation") };
    assert_eq!(keys.collect::<Vec<_>>(), [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
}

#[test]
fn nodes_alone_make_a_valid_file() {
    let document = Document { nodes: arm().nodes, ..Document::default() };
    assert_eq!(gltf::Gltf::from_slice(&document.to_glb()).unwrap().nodes().count(), 2);
}
