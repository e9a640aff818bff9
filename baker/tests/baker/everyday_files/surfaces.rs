//! A mesh's shape, texture coordinates and colour are the same in every format.

use super::{TRIANGLE, bake_sample, only_vertices, sample};
use crate::collada::file::{self as dae, Dae, source};
use crate::decoder::{Decoder, assert_near};
use crate::fbx::file::{Fbx, array, properties};
use crate::gltf_file::Gltf;
use crate::model_file::read;
use glam::{Vec2, Vec3};
use serde_json::json;
use throng_formats::source::scene::Scene;

fn positions(scene: &Scene) -> Vec<[f32; 3]> {
    scene.meshes[0].vertices.iter().map(|vertex| vertex.position).collect()
}

#[test]
fn a_gltf_mesh_has_the_shape_of_its_default_morph_weights() {
    let mut unmorphed = sample("morph-default/model.glb");
    let weights = unmorphed.windows(9).position(|window| window == b"\"weights\"").unwrap();
    unmorphed[weights + 1] = b'_';
    let unmorphed = positions(&read("a.glb", unmorphed).unwrap());
    let bank = Decoder::new(&bake_sample("morph-default"));
    assert_eq!(only_vertices(&bank).len(), unmorphed.len());
    for (vertex, [x, y, z]) in only_vertices(&bank).iter().zip(unmorphed) {
        assert_near(Vec3::from(vertex.position).as_dvec3(), [x, y, z + 0.2].map(f64::from), 1e-6);
    }
}

#[test]
fn a_nodes_morph_weights_replace_its_meshs_and_turn_normals_too() {
    let mut file = Gltf::new(json!([]));
    file.mesh(json!({"weights": [0.5, 1]}), &TRIANGLE, &[]);
    let [x, y, z] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|axis| file.floats(&[axis; 3]));
    let turned = file.floats(&[[1.0, 0.0, -1.0]; 3]);
    let mesh = &mut file.json["meshes"][0];
    mesh["weights"] = json!([9, 9]);
    mesh["primitives"][0]["attributes"]["NORMAL"] = z.into();
    mesh["primitives"][0]["targets"] = json!([{"POSITION": x}, {"POSITION": y, "NORMAL": turned}]);
    let vertex = file.scene().meshes[0].vertices[0];
    assert_eq!((vertex.position, vertex.normal), ([0.5, 1.0, 0.0], [1.0, 0.0, 0.0]));
}

#[test]
fn an_fbx_mesh_has_the_shape_of_its_blend_weights() {
    let mut file = Fbx::new(&[]);
    let node = file.node("face", 0, &[]);
    let geometry = file.polygon(node, &TRIANGLE, "");
    let deformer = file.object("Deformer", "", "BlendShape", "");
    file.connect(deformer, geometry);
    for percent in [25.0, 0.0] {
        let body = properties(&[("DeformPercent", &[percent])]) + &array("FullWeights", &[100.0]);
        let channel = file.object("Deformer", "", "BlendShapeChannel", &body);
        let shape =
            file.object("Geometry", "", "Shape", &(array("Indexes", &[1.0]) + &array("Vertices", &[0.0, 0.0, 8.0])));
        file.connect(channel, deformer);
        file.connect(shape, channel);
    }
    assert_eq!(positions(&file.scene()), [[0.0; 3], [1.0, 0.0, 2.0], [0.0, 1.0, 0.0]]);
}

#[test]
fn a_collada_mesh_has_the_shape_of_its_morph_weights() {
    for (method, target) in [("NORMALIZED", "0 0 0 1 0 8 1 1 0 0 1 0"), ("RELATIVE", "0 0 0 0 0 8 0 0 0 0 0 0")] {
        let vertices = "<vertices><input semantic='POSITION' source='#tp'/></vertices>";
        let target = format!("<geometry id='smile'><mesh>{}{vertices}</mesh></geometry>", source("tp", 3, target));
        let morph = format!(
            "<controller id='m'><morph source='#g' method='{method}'><source id='t'><IDREF_array>smile</IDREF_array>\
             </source>{}<targets><input semantic='MORPH_TARGET' source='#t'/>\
             <input semantic='MORPH_WEIGHT' source='#w'/></targets></morph></controller>",
            source("w", 1, "0.25")
        );
        let blender = "<contributor><authoring_tool>Blender 4.5.4</authoring_tool></contributor>";
        for file in [
            Dae::new("<node><instance_controller url='#m'/></node>"),
            Dae::new("<node><instance_geometry url='#g'/></node>").asset(blender),
        ] {
            let scene =
                file.geometry(dae::TRIANGLE).library("geometries", &target).library("controllers", &morph).scene();
            assert_eq!(positions(&scene), [[0.0; 3], [1.0, 0.0, 2.0], [1.0, 1.0, 0.0]], "{method}");
        }
    }
}

#[test]
fn texture_coordinates_span_the_same_part_of_the_image_in_every_format() {
    for file in ["textured.glb", "textured_packed.glb", "plain.glb", "plain.fbx", "plain.dae"] {
        let bank = Decoder::new(&bake_sample(&format!("blender/{file}")));
        let uvs = || only_vertices(&bank).iter().map(|vertex| Vec2::from(vertex.uv));
        let (least, most) = (uvs().fold(Vec2::MAX, Vec2::min), uvs().fold(Vec2::MIN, Vec2::max));
        let is_right = least.abs_diff_eq([0.125, 0.1].into(), 1e-3) && most.abs_diff_eq([0.875, 0.4].into(), 1e-3);
        assert!(is_right, "{file}: {least} to {most}");
    }
}

#[test]
fn a_textures_transform_is_applied_to_the_set_that_it_uses() {
    let transform =
        json!({"KHR_texture_transform": {"offset": [0, 1], "rotation": 90f64.to_radians(), "scale": [0.5, 0.25]}});
    let texture = |set: u32| json!({"index": 0, "texCoord": set, "extensions": transform});
    for (material, expected) in [
        (json!({"pbrMetallicRoughness": {"baseColorTexture": texture(0)}}), [0.0, 0.5]),
        (json!({"pbrMetallicRoughness": {"baseColorTexture": texture(1)}}), [0.25, 1.0]),
        (json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": texture(0)}}}), [0.0, 0.5]),
        (json!({"normalTexture": texture(0)}), [0.0, 0.5]),
        (json!({"occlusionTexture": texture(1)}), [1.0, 0.0]),
    ] {
        let mut file = Gltf::new(json!([]));
        file.mesh(json!({}), &TRIANGLE, &[]);
        for (set, uv) in [("TEXCOORD_0", [1.0, 0.0]), ("TEXCOORD_1", [0.0, 1.0])] {
            file.json["meshes"][0]["primitives"][0]["attributes"][set] = file.floats(&[uv; 3]).into();
        }
        file.json["meshes"][0]["primitives"][0]["material"] = file.push("materials", material.clone()).into();
        let uv = Vec2::from(file.scene().meshes[0].vertices[0].uv);
        assert!(uv.abs_diff_eq(expected.into(), 1e-6), "{material}: {uv}");
    }
}

#[test]
fn a_material_gives_the_same_colour_in_every_format_and_shading_model() {
    for file in ["plain.glb", "plain.fbx", "plain.dae", "specgloss.glb"] {
        let bank = Decoder::new(&bake_sample(&format!("blender/{file}")));
        assert!(only_vertices(&bank).iter().all(|vertex| vertex.colour == [124, 63, 188, 255]), "{file}");
    }
}
