//! Which way round the picture is, and where its colours come from.

use crate::user::*;
use base64::Engine;
use throng_sandbox::picture::Image;
use throng_viewer::{Offscreen, Start};

const SIDE: usize = 96;

/// Red, green, blue and white quarters, in reading order.
fn quarters() -> Vec<[u8; 3]> {
    let colours = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255; 3]];
    Vec::from_iter((0..64).map(|at| colours[at / 32 * 2 + at % 8 / 4]))
}

fn png() -> Vec<u8> {
    Image::new([8, 8], quarters()).unwrap().to_png().unwrap()
}

/// The same as DXT1, with a block for each quarter, or as plain bytes.
fn dds(is_compressed: bool) -> Vec<u8> {
    let mut header = [0u32; 32];
    header[..5].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x1007, 8, 8]);
    let format = if is_compressed {
        [32, 4, u32::from_le_bytes(*b"DXT1"), 0, 0, 0, 0]
    } else {
        [32, 0x40, 0, 24, 0xFF_0000, 0xFF00, 0xFF]
    };
    header[19..26].copy_from_slice(&format);
    let blocks = [0xF800u64, 0x07E0, 0x001F, 0xFFFF].into_iter().flat_map(u64::to_le_bytes);
    let pixels = if is_compressed {
        blocks.collect()
    } else {
        Vec::from_iter(quarters().into_iter().flat_map(|[r, g, b]| [b, g, r]))
    };
    [header.map(u32::to_le_bytes).as_flattened(), &pixels].concat()
}

/// A square sign that faces +Z, whose picture is upright from there.
fn sign(image: &str) -> Vec<u8> {
    let corners = [[0f32, 0.], [0., 1.], [1., 1.], [0., 0.], [1., 1.], [1., 0.]];
    let numbers = [corners.map(|[u, v]| [u, 1.0 - v, 0.0]).as_flattened(), corners.as_flattened()].concat();
    let data = base64::engine::general_purpose::STANDARD.encode(bytemuck::cast_slice::<f32, u8>(&numbers));
    let text = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Sign", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}], "images": [{"uri": "IMAGE"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 0, "byteOffset": 72, "componentType": 5126, "count": 6, "type": "VEC2"}],
        "bufferViews": [{"buffer": 0, "byteLength": 120}],
        "buffers": [{"byteLength": 120, "uri": "data:application/octet-stream;base64,DATA"}]}"#;
    text.replace("DATA", &data).replace("IMAGE", image).into()
}

/// Which channels are bright in each quarter of the sign, seen from the front.
fn seen(start: Start) -> [[bool; 3]; 4] {
    let mut screen =
        Offscreen::new(&GPU, Start { bare: true, view: Some([0.0; 2]), ..start }, [SIDE as u16; 2]).unwrap();
    let picture = screen.picture().unwrap();
    assert_eq!(screen.viewer.error(), None);
    [[32, 32], [64, 32], [32, 64], [64, 64]].map(|[x, y]| picture.pixels()[y * SIDE + x].map(|channel| channel > 150))
}

const UPRIGHT: [[bool; 3]; 4] = [[true, false, false], [false, true, false], [false, false, true], [true; 3]];

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_gltf_image_is_upright_and_unmirrored_and_a_broken_one_is_named() {
    let inline = format!("data:image/png;base64,{}", base64::engine::general_purpose::STANDARD.encode(png()));
    let files = [
        ("a.gltf", sign("the%20sign.png")),
        ("the sign.png", png()),
        ("b.gltf", sign(&inline)),
        ("c.gltf", sign("a.gltf")),
    ];
    let folder = folder_of(files);
    assert_eq!(["a.gltf", "b.gltf"].map(|file| seen(opening(folder.path().join(file)))), [UPRIGHT; 2]);
    let mut user = User::new(opening(folder.path().join("c.gltf")));
    user.scene();
    user.0.settle();
    user.click("Problems: 1");
    user.sees("c.gltf, images[0]: the texture cannot be shown");
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn saving_an_image_that_a_model_file_refers_to_shows_it() {
    let folder = folder_of([("a.gltf", sign("skins/sign.png")), ("skins/sign.png", png())]);
    let mut user = User::new(opening(folder.path().join("a.gltf")));
    let reds = |user: &mut User| user.scene().iter().filter(|[red, green, _]| *red > 100 && *green < 20).count();
    let quarter = reds(&mut user);
    let red = Image::new([8, 8], vec![[255, 0, 0]; 64]).unwrap();
    std::fs::write(folder.path().join("skins/sign.png"), red.to_png().unwrap()).unwrap();
    user.wait_for("Reloads: 1");
    assert!(quarter > 1000 && reds(&mut user) > 3 * quarter);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_units_base_texture_is_found_as_png_or_as_the_games_cached_dds() {
    let actor = r#"<actor><group><variant><mesh>sign.gltf</mesh>
        <textures><texture name="baseTex" file="sign.png"/></textures></variant></group></actor>"#;
    for (name, image) in [("sign.png", png()), ("sign.png.cached.dds", dds(true)), ("sign.png.cached.dds", dds(false))]
    {
        let folder = folder_of([
            (
                "simulation/templates/units/sign.xml",
                "<Entity><VisualActor><Actor>sign.xml</Actor></VisualActor></Entity>".into(),
            ),
            ("art/actors/sign.xml", actor.into()),
            ("art/meshes/sign.gltf", sign("none.png")),
            (&format!("art/textures/skins/{name}"), image),
        ]);
        assert_eq!(seen(opening(folder.path())), UPRIGHT, "{name}");
    }
}
