//! Polygons, skins and rigid meshes.

use super::file::{Fbx, LINEAR, array, properties};
use super::nodes::ALONG_X;
use crate::decoder::{Decoder, assert_near};
use crate::model_file::{joint_names, place, read};
use glam::{DVec3, Vec3};
use throng_baker::{Baker, Space};

const TRIANGLE: [[f64; 3]; 3] = [[0.0; 3], [2.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// In centimetres with +Z up: two bones, of which `b` turns 90° about Z, two skinned meshes, and a rigid one on `b`.
pub fn figure() -> Fbx {
    let mut file =
        Fbx::new(&[("UpAxis", &[2.0]), ("FrontAxis", &[1.0]), ("FrontAxisSign", &[-1.0]), ("CoordAxis", &[0.0])]);
    let a = file.bone("a", 0, &[]);
    let b = file.bone("b", a, &[ALONG_X]);
    let raised = ("GeometricTranslation", &[0.0, 0.0, 5.5][..]);
    let nodes = [file.node("tête", 0, &[]), file.node("cape", 0, &[raised]), file.node("sword", b, &[raised])];
    let [head, cape, _] = nodes.map(|node| file.polygon(node, &TRIANGLE, ""));
    file.skin(head, &[(a, [0.0; 3], &[1.0, 0.0, 3.0]), (b, [1.0, 0.0, 0.0], &[0.0, 1.0, 3.0])]);
    file.skin(cape, &[(b, [1.0, 0.0, 0.0], &[0.0, 1.0]), (a, [0.0; 3], &[1.0])]);
    file.node("tip", nodes[2], &[]);
    file.take("t", 0.0, 1.0);
    file.animate(b, "Lcl Rotation", LINEAR, [&[], &[], &[(0.0, 0.0), (1.0, 90.0)]]);
    file
}

#[test]
fn each_mesh_follows_its_own_skin_or_its_node_in_either_space() {
    let meshes = [
        ("a.fbx#tête", [[0.0; 3], [1.0, 1.0, 0.0], [0.0; 3]]),
        ("a.fbx#cape", [[0.0, 0.0, 5.5], [1.0, 1.0, 5.5], [0.0, 1.0, 5.5]]),
        ("a.fbx#sword", [[1.0, 0.0, 5.5], [1.0, 2.0, 5.5], [0.0, 0.0, 5.5]]),
    ];
    let (source, converted) = (figure().bake(Space::Source), figure().bake(Space::default()));
    assert_eq!(source.palette_names(source.mesh("a.fbx#tête")), ["a", "b"]);
    assert_eq!(source.palette_names(source.mesh("a.fbx#cape"))[..2], ["b", "a"]);
    for (name, expected) in meshes {
        let [source, converted] =
            [&source, &converted].map(|bank| bank.vertices(bank.mesh(name), &bank.pose(bank.clip("t"), 1.0)));
        for (vertex, [x, y, z]) in expected.into_iter().enumerate() {
            assert_near(source[vertex], [x, y, z], 0.02);
            assert_near(converted[vertex] * 100.0, [x, z, -y], 0.02);
        }
    }
}

#[test]
fn an_idle_limb_that_holds_the_skeleton_is_not_a_joint() {
    for (kind, expected) in [("Limb", &["a", "b"][..]), ("LimbNode", &["holder", "a", "b"])] {
        let mut file = figure();
        let holder = file.bone("holder", 0, &[]);
        let text = file.text().replace("\"OO\",1,0", &format!("\"OO\",1,{holder}"));
        let text = text.replace("holder\", \"Null", &format!("holder\", \"{kind}"));
        assert_eq!(joint_names(&read("a.fbx", text).unwrap()), expected);
    }
}

#[test]
fn a_geometric_transform_does_not_reach_children() {
    assert_near(place(&figure().scene(), "tip", 0.0).translation, [1.0, 0.0, 0.0], 1e-12);
}

#[test]
fn concave_polygons_keep_their_area_and_their_facing() {
    let dart = [[0, 0], [2, 1], [4, 0], [2, 3]];
    let arch = [[0, 0], [1, 0], [1, 2], [2, 2], [2, 0], [3, 0], [3, 3], [0, 3]];
    for (outline, area) in [(&dart[..], 4.0), (&arch[..], 7.0)] {
        let mut file = Fbx::new(&[]);
        let node = file.node("shape", 0, &[]);
        file.polygon(node, &Vec::from_iter(outline.iter().map(|&[x, y]| [x.into(), y.into(), 0.0])), "");
        let mesh = file.scene().meshes.remove(0);
        let areas = mesh.triangles.iter().map(|triangle| {
            let [a, b, c] = triangle.map(|corner| Vec3::from(mesh.vertices[corner as usize].position));
            (b - a).cross(c - a).z / 2.0
        });
        assert_eq!((areas.clone().sum::<f32>(), areas.map(f32::abs).sum::<f32>()), (area, area));
    }
}

#[test]
fn corners_keep_their_normals_texture_coordinates_and_colour() {
    let element = |kind: &str, name: &str, values: &[f64]| {
        let mapping = "MappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"";
        format!("LayerElement{kind}: 0 {{\n{mapping}\n{}}}\n", array(name, values))
    };
    let mut file = Fbx::new(&[]);
    let node = file.node("shape", 0, &[("GeometricRotation", &[90.0, 0.0, 0.0])]);
    let elements = element("Normal", "Normals", &[0.0, 0.0, 2.0].repeat(3)) + &element("UV", "UV", &[0.25; 6]);
    file.polygon(node, &TRIANGLE, &elements);
    let material = file.object("Material", "red", "", &properties(&[("DiffuseColor", &[1.0, 0.5, 0.0])]));
    file.connect(material, node);
    let vertex = file.scene().meshes[0].vertices[1];
    assert_near(Vec3::from(vertex.normal).as_dvec3(), DVec3::NEG_Y, 1e-6);
    assert_eq!((vertex.uv, vertex.colour), ([0.25, 0.75], [255, 188, 0, 255]));
}

#[test]
fn the_unit_converts_the_rest_pose_the_keys_the_root_motion_and_the_skin_once_each() {
    for (factor, metres) in [(1.0, 0.01), (100.0, 1.0)] {
        let mut file = Fbx::new(&[("UnitScaleFactor", &[factor])]);
        let a = file.bone("a", 0, &[]);
        let (b, body) = (file.bone("b", a, &[ALONG_X]), file.node("body", 0, &[]));
        let shape = file.polygon(body, &TRIANGLE, "");
        file.skin(shape, &[(a, [0.0; 3], &[1.0, 0.0, 1.0]), (b, [1.0, 0.0, 0.0], &[0.0, 1.0])]);
        file.take("t", 0.0, 1.0);
        file.animate(a, "Lcl Translation", LINEAR, [&[], &[], &[(0.0, 0.0), (1.0, 2.0)]]);
        file.animate(b, "Lcl Translation", LINEAR, [&[(0.0, 1.0)], &[(0.0, 0.0), (1.0, 3.0)], &[]]);
        let bank = Decoder::bake(Baker::new().input_files("", [("a.fbx", file.text())]));
        let (tables, clip) = (bank.tables(), bank.clip("t"));
        for (found, expected) in [
            (bank.pose(&tables.clips[bank.rig(clip).rest as usize], 0.0)[1].translation, [1.0, 0.0, 0.0]),
            (bank.joint("t", 1.0, "b").translation, [1.0, 3.0, 0.0]),
            (Vec3::from(tables.root_keys.last().unwrap().translation).as_dvec3(), [0.0, 0.0, 2.0]),
            (bank.vertices(bank.mesh("a.fbx#body"), &bank.pose(clip, 1.0))[1], [2.0, 3.0, 0.0]),
        ] {
            assert_near(found / metres, expected, 1e-3);
        }
    }
}
