//! Parts, tangents and levels stay right through the steps that move, mirror, join and re-skin meshes.

use super::*;
use crate::decoder::{Decoder, assert_near};
use crate::figure::{Figure, folder};
use crate::zero_ad::made_up::Mod;
use glam::{DAffine3, DMat4, DVec3};
use throng_baker::{Baker, ModelFileSettings, RigType};
use throng_formats::bank::{self, surfaces::Level};

/// A triangle `body` on the skin's second joint and a rigid one, `pad`, on a mirrored node. Each has a normal map, and a
/// lower level that is the same triangle.
fn armoured_arm() -> Gltf {
    let mut file = triangle_with(json!({"normalTexture": {"index": 0}}));
    let joints = file.accessor(5121, &[[1u8, 0, 0, 0]; 3]);
    file.json["meshes"][0]["primitives"][0]["attributes"]["JOINTS_0"] = joints.into();
    set_attribute(&mut file, "WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0]; 3]);
    file.json["nodes"] = json!([
        {"name": "a", "children": [1, 3], "translation": [0, 2, 0]},
        {"name": "b", "translation": [1, 0, 0], "scale": [1, 1, -1]},
        {"name": "body", "mesh": 0, "skin": 0, "extensions": {"MSFT_lod": {"ids": [4]}}},
        {"name": "pad", "mesh": 0, "scale": [-2, 2, 2], "extensions": {"MSFT_lod": {"ids": [5]}}},
        {"name": "far body", "mesh": 0, "skin": 0},
        {"name": "far pad", "mesh": 0, "scale": [-2, 2, 2]},
    ]);
    file.push("skins", json!({"joints": [0, 1]}));
    file
}

fn levels<'a>(bank: &'a Decoder, mesh: &bank::Mesh) -> &'a [Level] {
    bank.tables().levels_of(bank.tables().meshes.iter().position(|other| other == mesh).unwrap() as u32)
}

/// The file's triangle has u along +X, and the top of its image towards +Y.
#[track_caller]
fn assert_follows_its_parts(bank: &Decoder, name: &str, nodes: &[&str]) {
    let (t, [finest, lower, ..]) = (bank.tables(), levels(bank, bank.mesh(name))) else {
        panic!("{name} has one level")
    };
    assert_eq!(finest.vertices.of(t.vertices), lower.vertices.of(t.vertices));
    assert_eq!(finest.triangles.of(t.triangles), lower.triangles.of(t.triangles));
    let parts = || {
        [finest, lower]
            .into_iter()
            .flat_map(|level| level.parts.of(t.surfaces.parts).iter().map(move |part| (level, part)))
    };
    assert_eq!(Vec::from_iter(parts().map(|(_, part)| t.surface_text(part.node))), nodes);
    for (level, part) in parts() {
        let rows = [&part.transform.map(f64::from)[..], &[0.0, 0.0, 0.0, 1.0]].concat();
        let transform = DAffine3::from_mat4(DMat4::from_cols_slice(&rows).transpose());
        for &corner in part.triangles.of(level.triangles.of(t.triangles)).as_flattened() {
            let vertex = level.vertices.of(t.vertices)[corner as usize];
            let [x, y, z, side] = level.extras.of(t.surfaces.extras)[corner as usize].tangent;
            let tangent = Vec3::new(x, y, z);
            assert_near(
                transform.transform_point3(TRIANGLE[corner as usize % 3].into()),
                Vec3::from(vertex.position),
                1e-5,
            );
            assert_near(transform.transform_vector3(DVec3::X).normalize(), tangent, 1e-5);
            assert_near(
                transform.transform_vector3(DVec3::Y).normalize(),
                Vec3::from(vertex.normal).cross(tangent) * side,
                1e-5,
            );
        }
    }
}

#[test]
fn parts_tangents_and_levels_follow_a_change_of_axes_a_mirror_and_a_freeze() {
    let turned = |baker: Baker| baker.set("models.a.glb.up", "z").set("models.a.glb.scale", "3");
    let frozen = |baker: Baker| baker.model_file("a.glb", ModelFileSettings::new().rig_type(RigType::None));
    let plain = || armoured_arm().baker();
    for baker in [plain(), turned(plain()), frozen(plain()), frozen(turned(plain()))] {
        let bank = Decoder::bake(baker);
        assert_follows_its_parts(&bank, "a.glb#body", &["body", "far body"]);
        assert_follows_its_parts(&bank, "a.glb#pad", &["pad", "far pad"]);
    }
}

#[test]
fn parts_tangents_and_levels_follow_the_joining_of_a_whole_file() {
    let files = Mod::new().with("art/meshes/a.glb", armoured_arm().glb()).simple_actor("a", "<mesh>a.glb</mesh>");
    let bank = Decoder::new(&files.baker().bake().unwrap());
    assert_follows_its_parts(&bank, "a.glb##whole", &["body", "pad", "far body", "far pad"]);
}

#[test]
fn a_copy_of_a_body_brings_its_images_and_one_with_other_images_is_another_body() {
    let body = |take: &str, image: Option<&[u8]>| {
        let mut file = Figure::new().file(&[(take, 1)]);
        if let Some(image) = image {
            let view = file.view(image);
            file.push("images", json!({"bufferView": view}));
            file.push("textures", json!({"source": 0}));
            file.json["meshes"][0]["primitives"][0]["material"] =
                file.push("materials", json!({"emissiveTexture": {"index": 0}})).into();
        }
        file
    };
    for (first, second, expected) in
        [(None, PNG, vec![PNG]), (Some(PNG), PNG, vec![PNG]), (Some(PNG), JPEG, vec![PNG, JPEG])]
    {
        let bank = Decoder::bake(folder(&[("a.glb", &body("Walk", first)), ("b.glb", &body("Run", Some(second)))]));
        let t = bank.tables();
        let images = Vec::from_iter(t.surfaces.images.iter().map(|image| image.bytes.of(t.surfaces.image_bytes)));
        assert_eq!((t.rigs.len(), images), (1, expected));
    }
}

#[test]
fn a_copy_of_a_body_is_another_body_if_its_material_or_the_name_of_a_missing_image_differs() {
    let body = |take: &str, (uri, mode): (&str, &str)| {
        let mut file = Figure::new().file(&[(take, 1)]);
        file.push("images", json!({"uri": uri}));
        file.push("textures", json!({"source": 0}));
        file.json["meshes"][0]["primitives"][0]["material"] =
            file.push("materials", json!({"emissiveTexture": {"index": 0}, "alphaMode": mode})).into();
        file
    };
    for (second, count) in [(("red.png", "OPAQUE"), 1), (("blue.png", "OPAQUE"), 2), (("red.png", "BLEND"), 2)] {
        let baker = folder(&[("a.glb", &body("Walk", ("red.png", "OPAQUE"))), ("b.glb", &body("Run", second))]);
        let bank = Decoder::bake(baker.images(throng_baker::Images::Omit));
        assert_eq!(bank.tables().surfaces.materials.len(), count, "{second:?}");
    }
}
