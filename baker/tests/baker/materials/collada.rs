//! COLLADA's lists of faces, effects and images.

use super::*;
use crate::collada::file::{self as dae, Dae, source};
use throng_formats::source::scene::{AlphaMode, Wrap};

/// The corners have the first set `0.25 0.75`, and rows of the source `light` as the set 5.
const LIT: &str = "<triangles material='s'>INPUTS<input semantic='TEXCOORD' source='#light' offset='2' set='5'/>\
                   <p>0 0 0 1 0 0 2 0 1</p></triangles>";

/// `profile` is the contents of the effect's `<profile_COMMON>`.
fn painted(faces: &str, profile: &str) -> Dae {
    let node = "<node name='body'><instance_geometry url='#g'><bind_material><technique_common>\
                <instance_material symbol='s' target='#m'><bind_vertex_input semantic='lit' input_semantic='TEXCOORD' \
                input_set='5'/></instance_material></technique_common></bind_material></instance_geometry></node>";
    let images = "<image id='skin'><init_from>file:///C:/art/my%20skin.png</init_from></image>\
                  <image id='bumps'><init_from><ref>maps/bumps.jpg</ref></init_from></image>\
                  <image id='glow'><data>89504e47 0D0A1A0A</data></image>";
    Dae::new(node)
        .geometry(&(source("light", 2, "0 0 0.5 0.125") + faces))
        .library("images", images)
        .library("effects", &format!("<effect id='e'><profile_COMMON>{profile}</profile_COMMON></effect>"))
        .library("materials", "<material id='m' name='paint'><instance_effect url='#e'/></material>")
}

#[test]
fn each_list_of_faces_is_a_part_that_keeps_its_number() {
    let scene = painted(&format!("{}<triangles>INPUTS</triangles>{LIT}", dae::TRIANGLE), "").scene();
    assert_eq!(parts(&scene.meshes[0]), [("", 0, 1), ("paint", 2, 1)]);
    assert_eq!(scene.meshes[0].parts[1].node, "body");
}

#[test]
fn textures_are_found_in_each_way_that_exporters_name_them() {
    let profile = "<newparam sid='surface'><surface type='2D'><init_from>skin</init_from></surface></newparam>\
        <newparam sid='old'><sampler2D><source>surface</source><wrap_s>MIRROR</wrap_s><wrap_t>CLAMP</wrap_t>\
        <magfilter>NEAREST</magfilter></sampler2D></newparam>\
        <newparam sid='new'><sampler2D><instance_image url='#bumps'/></sampler2D></newparam>\
        <technique><phong><emission><texture texture='glow' texcoord='lit'/></emission>\
        <diffuse><texture texture='old' texcoord='unbound'/></diffuse><shininess><float>30</float></shininess></phong>\
        <extra><technique profile='FCOLLADA'><bump><texture texture='new'/></bump></technique></extra></technique>\
        <extra><technique profile='GOOGLEEARTH'><double_sided>1</double_sided></technique></extra>";
    let model = painted(LIT, profile).text();
    let scene = read_first(&[("a.dae", model.as_bytes()), ("my skin.png", PNG), ("maps/bumps.jpg", JPEG)]);
    let found =
        material(&scene).textures.iter().map(|it| (it.slot, &*it.image.name, it.image.bytes.as_deref().unwrap()));
    let expected = [
        (TextureSlot::BaseColour, "my skin.png", PNG),
        (TextureSlot::Normal, "maps/bumps.jpg", JPEG),
        (TextureSlot::Emissive, "a.dae#glow", PNG),
    ];
    assert_eq!(Vec::from_iter(found), expected);
    assert_samples(&scene, TextureSlot::BaseColour, 2, [0.25, 0.25]);
    assert_samples(&scene, TextureSlot::Emissive, 2, [0.5, 0.875]);
    let (material, base) = (material(&scene), texture(&scene, TextureSlot::BaseColour));
    assert_eq!((base.wrap, base.is_nearest), ([Wrap::Mirror, Wrap::Clamp], true));
    assert_eq!((material.is_double_sided, material.emissive, material.roughness), (true, [1.0; 3], 0.5));
}

#[test]
fn opacity_follows_the_standards_equations_unless_that_hides_the_surface() {
    for (mode, colour, factor, expected) in [
        ("A_ONE", "0 0 0 0.5", 0.5, 0.25),
        ("A_ZERO", "0 0 0 0.5", 0.5, 0.75),
        ("RGB_ZERO", "0.25 0.25 0.25 1", 1.0, 0.75),
        ("RGB_ONE", "0.25 0.25 0.25 1", 1.0, 0.25),
        ("RGB_ZERO", "0 0 0 1", 1.0, 1.0),
        ("A_ONE", "1 1 1 1", 0.0, 1.0),
    ] {
        let profile = format!(
            "<technique><lambert><transparent opaque='{mode}'><color>{colour}</color></transparent>\
             <transparency><float>{factor}</float></transparency></lambert></technique>"
        );
        let scene = painted(LIT, &profile).scene();
        let alpha = if expected < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        assert_eq!((material(&scene).base_colour[3], material(&scene).alpha), (expected, alpha), "{mode}");
    }
}

#[test]
fn a_seam_of_the_second_set_alone_parts_a_vertex() {
    let scene = painted(&LIT.replace("</p>", " 0 0 0 2 0 0 3 0 0</p>"), "").scene();
    let Mesh { vertices, extras, triangles, .. } = &scene.meshes[0];
    assert_eq!(*triangles, [[0, 1, 2], [0, 3, 4]]);
    assert!(vertices[2] == vertices[3] && extras[2].uv1 != extras[3].uv1);
}
