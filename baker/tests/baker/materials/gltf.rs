//! glTF's primitives, materials and textures.

use super::*;
use crate::everyday_files::sample;
use crate::model_file::read;
use glam::DVec3;
use throng_formats::source::scene::{AlphaMode, Wrap};

#[test]
fn each_primitive_is_a_part_that_keeps_its_number() {
    let mut file = triangle_with(json!({"name": "armour"}));
    let tracks = file.push("materials", json!({}));
    let attributes = file.json["meshes"][0]["primitives"][0]["attributes"].clone();
    file.json["meshes"][0]["primitives"].as_array_mut().unwrap().extend([
        json!({"attributes": attributes, "mode": 0}),
        json!({"attributes": attributes, "material": tracks}),
        json!({"attributes": attributes}),
    ]);
    let mesh = &file.scene().meshes[0];
    assert_eq!(parts(mesh), [("armour", 0, 1), ("#1", 2, 1), ("", 3, 1)]);
    assert!(mesh.parts.iter().all(|part| part.node == "body"));
}

#[test]
fn each_instance_is_a_part_with_its_own_transform() {
    let mut file = triangle_with(json!({"name": "leaf"}));
    let moves = file.floats(&[[0.0; 3], [0.0, 0.0, 5.0]]);
    file.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": moves}}});
    let mesh = &file.scene().meshes[0];
    assert_eq!((parts(mesh), &*mesh.name), (vec![("leaf", 0, 1); 2], "body"));
    assert_eq!(Vec::from_iter(mesh.parts.iter().map(|part| part.transform.translation)), [DVec3::ZERO, 5.0 * DVec3::Z]);
}

#[test]
fn an_empty_or_malformed_material_has_the_formats_defaults() {
    let malformed = json!({"name": 3, "alphaMode": [], "emissiveFactor": "red", "doubleSided": "yes",
        "pbrMetallicRoughness": {"metallicFactor": {}, "roughnessFactor": 1e300}});
    for source in [json!({}), malformed] {
        assert_eq!(*material(&triangle_with(source).scene()), Material { metallic: 1.0, ..Material::new("#0".into()) });
    }
}

#[test]
fn a_material_keeps_its_factors_and_all_five_textures() {
    let texture = json!({"index": 0});
    let file = triangle_with(json!({
        "name": "steel", "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true, "emissiveFactor": [1, 0.5, 0],
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 0.5], "metallicFactor": 0.75, "roughnessFactor": 0.125,
            "baseColorTexture": texture, "metallicRoughnessTexture": texture},
        "normalTexture": {"index": 0, "scale": -2}, "occlusionTexture": {"index": 0.0, "strength": 0.5},
        "emissiveTexture": texture,
        "extensions": {"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    }));
    let scene = file.scene();
    let expected = Material {
        name: "steel".into(),
        base_colour: [1.0, 0.5, 0.0, 0.5],
        emissive: [4.0, 2.0, 0.0],
        metallic: 0.75,
        roughness: 0.125,
        normal_scale: -2.0,
        occlusion_strength: 0.5,
        alpha: AlphaMode::Mask { cutoff: 0.25 },
        is_double_sided: true,
        is_unlit: true,
        textures: Vec::new(),
    };
    assert_eq!(Material { textures: Vec::new(), ..material(&scene).clone() }, expected);
    use TextureSlot::*;
    let slots = Vec::from_iter(material(&scene).textures.iter().map(|texture| texture.slot));
    assert_eq!(slots, [BaseColour, MetallicRoughness, Normal, Occlusion, Emissive]);
    let mesh = &scene.meshes[0];
    assert_eq!((mesh.vertices[0].colour, mesh.extras[0].own_colour), ([255, 188, 0, 128], [255; 4]));
}

#[test]
fn specular_glossiness_is_no_metal_and_keeps_its_texture() {
    let with =
        |model: Value| triangle_with(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": model}})).scene();
    let scene = with(json!({"glossinessFactor": 0.75}));
    assert_eq!((material(&scene).metallic, material(&scene).roughness), (0.0, 0.25));
    let scene = with(json!({"specularGlossinessTexture": {"index": 0}}));
    assert_eq!((material(&scene).textures[0].slot, material(&scene).roughness), (TextureSlot::Specular, 0.5));
}

#[test]
fn a_sampler_gives_its_wrapping_and_its_filter() {
    let mut file = triangle_with(json!({"emissiveTexture": {"index": 0}}));
    let sampling = |file: &Gltf| material(&file.scene()).textures.first().map(|it| (it.wrap, it.is_nearest));
    assert_eq!(sampling(&file), Some(([Wrap::Repeat; 2], false)));
    file.json["textures"][0]["sampler"] =
        file.push("samplers", json!({"wrapS": 33071, "wrapT": 33648, "magFilter": 9728})).into();
    assert_eq!(sampling(&file), Some(([Wrap::Clamp, Wrap::Mirror], true)));
}

#[test]
fn every_texture_is_sampled_where_the_file_says_whatever_the_base_colours_transform() {
    let moved = |set: u32, transform: Value| json!({"index": 0, "texCoord": set, "extensions": {"KHR_texture_transform": transform}});
    for (first, second) in [(0, 1), (1, 0), (0, 2)] {
        let mut file = triangle_with(json!({
            "pbrMetallicRoughness": {"baseColorTexture": moved(first, json!({"offset": [0.5, 0], "scale": [2, 4]}))},
            "emissiveTexture": {"index": 0, "texCoord": first},
            "normalTexture": moved(first, json!({"rotation": 90f64.to_radians()})),
            "occlusionTexture": moved(7, json!({"texCoord": second, "scale": [10, 10]})),
        }));
        set_attribute(&mut file, &format!("TEXCOORD_{first}"), &[[1.0, 0.5]; 3]);
        set_attribute(&mut file, &format!("TEXCOORD_{second}"), &[[0.1, 0.2]; 3]);
        let scene = file.scene();
        assert_eq!(texture(&scene, TextureSlot::BaseColour).transform, [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        assert_samples(&scene, TextureSlot::BaseColour, 0, [2.5, 2.0]);
        assert_samples(&scene, TextureSlot::Emissive, 0, [1.0, 0.5]);
        assert_samples(&scene, TextureSlot::Normal, 0, [0.5, -1.0]);
        assert_samples(&scene, TextureSlot::Occlusion, 0, [1.0, 2.0]);
    }
}

#[test]
fn a_texture_on_a_third_set_or_with_no_image_is_left_out_with_a_note() {
    for (emissive, words) in [(json!({"index": 0, "texCoord": 2}), "third set"), (json!({"index": 9}), "no image")] {
        let scene =
            triangle_with(json!({"occlusionTexture": {"index": 0, "texCoord": 1}, "emissiveTexture": emissive}))
                .scene();
        assert_eq!(Vec::from_iter(material(&scene).textures.iter().map(|it| it.slot)), [TextureSlot::Occlusion]);
        assert_notes_only(&scene, words);
    }
}

#[test]
fn a_second_set_is_kept_without_a_texture_and_a_faulty_one_costs_nothing_else() {
    let mut file = triangle_with(json!({}));
    assert_eq!(file.scene().meshes[0].extras, []);
    set_attribute(&mut file, "TEXCOORD_1", &[[0.25, 0.5]; 3]);
    assert_eq!(file.scene().meshes[0].extras[2].uv1, [0.25, 0.5]);
    set_attribute(&mut file, "TEXCOORD_1", &[[0.25, 0.5]; 2]);
    assert_notes_only(&file.scene(), "TEXCOORD_1 is left out: there are 2 for 3 positions");
}

#[test]
fn a_packed_file_has_the_material_and_the_image_of_its_original() {
    let [plain, packed] =
        ["textured", "textured_packed"].map(|name| read("a.glb", sample(&format!("blender/{name}.glb"))).unwrap());
    assert_eq!(material(&plain), material(&packed));
    assert!(texture(&plain, TextureSlot::BaseColour).image.bytes.as_ref().unwrap().starts_with(PNG));
    assert_eq!((material(&plain).metallic, material(&plain).roughness), (0.0, 0.5));
}
