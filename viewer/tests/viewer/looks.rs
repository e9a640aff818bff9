//! Which way round the picture is, where its colours come from, and which of a mesh's triangles it has.

use crate::user::*;
use base64::Engine;
use throng_baker::Baker;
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
    let numbers = [
        corners.map(|[u, v]| [u, 1.0 - v, 0.0]).as_flattened(),
        corners.as_flattened(),
        [[0., 0., 1.]; 6].as_flattened(),
    ]
    .concat();
    let data = base64::engine::general_purpose::STANDARD.encode(bytemuck::cast_slice::<f32, u8>(&numbers));
    let text = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Sign", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "NORMAL": 2}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}], "images": [{"uri": "IMAGE"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 0, "byteOffset": 72, "componentType": 5126, "count": 6, "type": "VEC2"},
            {"bufferView": 0, "byteOffset": 120, "componentType": 5126, "count": 6, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 192}],
        "buffers": [{"byteLength": 192, "uri": "data:application/octet-stream;base64,DATA"}]}"#;
    text.replace("DATA", &data).replace("IMAGE", image).into()
}

/// The colour in each quarter of the sign, seen from so many degrees round from its front.
fn colours(start: Start, yaw: f32) -> [[u8; 3]; 4] {
    let mut screen =
        Offscreen::new(&GPU, Start { bare: true, view: Some([yaw, 0.0]), ..start }, [SIDE as u16; 2]).unwrap();
    let picture = screen.picture().unwrap();
    assert_eq!(screen.viewer.error(), None);
    [[32, 32], [64, 32], [32, 64], [64, 64]].map(|[x, y]| picture.pixels()[y * SIDE + x])
}

fn bright(colours: [[u8; 3]; 4]) -> [[bool; 3]; 4] {
    colours.map(|colour| colour.map(|channel| channel > 150))
}

/// Which channels are bright in each quarter of the sign, seen from the front.
fn seen(start: Start) -> [[bool; 3]; 4] {
    bright(colours(start, 0.0))
}

/// The colours of the sign with pieces of its file replaced, from a bank whose sources are gone.
fn from_bank(changes: &[(&str, &str)], yaw: f32) -> [[u8; 3]; 4] {
    let text = changes.iter().fold(String::from_utf8(sign("sign.png")).unwrap(), |text, (old, new)| {
        assert!(text.contains(old), "no {old} in {text}");
        text.replacen(old, new, 1)
    });
    // Its left half leans to the left and its right half to the right, by 45 degrees.
    let ridge = Image::new([8, 8], (0..64).map(|at| [if at % 8 < 4 { 37 } else { 218 }, 128, 218]).collect());
    let files = [("a.gltf", text.into()), ("sign.png", png()), ("ridge.png", ridge.unwrap().to_png().unwrap())];
    let folder = folder_of([("a.throng", Baker::new().input_files("art", files).bake().unwrap().bytes())]);
    colours(opening(folder.path().join("a.throng")), yaw)
}

const MATERIAL: &str = r#""pbrMetallicRoughness": {"#;
const NOTHING: [[bool; 3]; 4] = [[false; 3]; 4];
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
    user.sees("a.gltf: the texture cannot be shown");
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

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_bank_alone_shows_a_texture_with_its_transform_and_wrap() {
    let [red, green, blue, white] = UPRIGHT;
    assert_eq!(bright(from_bank(&[], 0.0)), UPRIGHT);
    let shift = (r#"{"index": 0}"#, r#"{"index": 0, "extensions": {"KHR_texture_transform": {"offset": [1, 0.5]}}}"#);
    let wrapped = |[across, down]: [u32; 2]| {
        let sampler = format!(r#"{{"source": 0, "sampler": 0}}], "samplers": [{{"wrapS": {across}, "wrapT": {down}}}"#);
        bright(from_bank(&[shift, (r#"{"source": 0}"#, &sampler)], 0.0))
    };
    let [repeat, clamp, mirror] = [10497, 33071, 33648];
    assert_eq!(wrapped([mirror, repeat]), [white, blue, green, red]);
    assert_eq!(wrapped([repeat, clamp]), [blue, white, blue, white]);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn only_a_double_sided_material_is_seen_from_behind() {
    let [red, green, blue, white] = UPRIGHT;
    let unlit = r#""extensions": {"KHR_materials_unlit": {}}"#;
    let behind = |more: &str| bright(from_bank(&[(MATERIAL, &format!("{more} {unlit}, {MATERIAL}"))], 180.0));
    assert_eq!([behind(""), behind(r#""doubleSided": true,"#)], [NOTHING, [green, red, white, blue]]);
    // A node that mirrors it keeps its front.
    assert_eq!(
        bright(from_bank(&[(r#""mesh": 0"#, r#""mesh": 0, "scale": [-1, 1, 1]"#)], 0.0)),
        [green, red, white, blue]
    );
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn alpha_is_ignored_cuts_a_hole_or_blends_as_the_material_says() {
    let red = |mode: &str| {
        let material = format!(r#"{mode} {MATERIAL} "baseColorFactor": [1, 1, 1, 0.4],"#);
        f32::from(from_bank(&[(MATERIAL, &material)], 0.0)[0][0])
    };
    let [opaque, hole, blended] = ["", r#""alphaMode": "MASK","#, r#""alphaMode": "BLEND","#].map(red);
    assert!(
        opaque > 200.0 && hole < 100.0 && (blended - (0.4 * opaque + 0.6 * hole)).abs() < 2.0,
        "{opaque} {hole} {blended}"
    );
    assert_eq!(red(r#""alphaMode": "MASK", "alphaCutoff": 0.3,"#), opaque);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn each_part_of_a_mesh_has_its_own_material() {
    // The sign keeps its lower left triangle, and a plain magenta part takes the upper right one.
    let changes = [
        (r#""count": 6"#, r#""count": 3"#),
        (r#""count": 6"#, r#""count": 3"#),
        (
            r#""count": 6, "type": "VEC3"}"#,
            r#""count": 3, "type": "VEC3"}, {"bufferView": 0, "byteOffset": 36,
            "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}"#,
        ),
        (r#""material": 0}"#, r#""material": 1}, {"attributes": {"POSITION": 3}, "material": 0}"#),
        (MATERIAL, &format!(r#"{MATERIAL} "baseColorFactor": [1, 0, 1, 1]}}}}, {{{MATERIAL}"#)),
    ];
    let [_, upper_right, lower_left, _] = bright(from_bank(&changes, 0.0));
    assert_eq!([upper_right, lower_left], [[true, false, true], UPRIGHT[2]]);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_normal_map_turns_the_surface_to_the_light_and_away() {
    let changes =
        [(r#""baseColorTexture": {"index": 0}}"#, r#"}, "normalTexture": {"index": 0}"#), ("sign.png", "ridge.png")];
    // The sun is to the right.
    let [left, right, ..] = from_bank(&changes, 0.0);
    assert!(right[0].saturating_sub(left[0]) > 20, "{left:?} and {right:?}");
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_morph_target_moves_the_mesh_as_its_curve_says() {
    // The sign's top edge sinks to its middle over a second.
    let numbers = [&[0f32, 1.0][..], [-0.5, 0., 0., -0.5, 0., -0.5].map(|y| [0.0, y, 0.0]).as_flattened()].concat();
    let data = base64::engine::general_purpose::STANDARD.encode(bytemuck::cast_slice::<f32, u8>(&numbers));
    let text = String::from_utf8(sign("sign.png")).unwrap()
        .replace(r#""material": 0}"#, r#""material": 0, "targets": [{"POSITION": 4}]}"#)
        .replace(r#""type": "VEC3"}],"#, r#""type": "VEC3"},
            {"bufferView": 1, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1]},
            {"bufferView": 1, "byteOffset": 8, "componentType": 5126, "count": 6, "type": "VEC3", "min": [0, -0.5, 0], "max": [0, 0, 0]}],
            "animations": [{"name": "Sink", "samplers": [{"input": 3, "output": 3}],
                "channels": [{"sampler": 0, "target": {"node": 0, "path": "weights"}}]}],"#)
        .replace(r#""byteLength": 192}]"#, r#""byteLength": 192}, {"buffer": 1, "byteLength": 80}]"#)
        .replace(r#""}]}"#, &format!(r#""}}, {{"byteLength": 80, "uri": "data:application/octet-stream;base64,{data}"}}]}}"#));
    let folder = folder_of([("a.gltf", text.into_bytes()), ("sign.png", png())]);
    let at = |millis| seen(Start { time: std::time::Duration::from_millis(millis), ..opening(folder.path()) });
    assert_eq!(at(0), UPRIGHT);
    assert_eq!(at(990)[..2], NOTHING[..2]);
}

fn triangles(user: &mut User) -> usize {
    user.scene();
    user.0.settle();
    user.text().lines().find_map(|line| line.split_once(" triangles")?.0.parse().ok()).unwrap()
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_coarser_level_has_fewer_triangles_and_a_battle_takes_it_far_away() {
    let footman = throng_sandbox::army::characters::footman();
    let folder = folder_of([("footman.glb", footman), ("u.unit.toml", "model = 'footman.glb'\nwalk_speed = 1".into())]);
    let mut user = User::new(Start { level: Some(99), ..opening(folder.path()) });
    user.click("Models");
    let (coarsest, picture) = (triangles(&mut user), user.scene());
    user.click("Level 0");
    assert!(triangles(&mut user) > coarsest && pixels_that_differ(&picture, &user.scene()) > 100);

    let mut user = User::new(Start { battle: Some(200), ..opening(folder.path()) });
    let near = triangles(&mut user);
    user.enter("1.0", "20");
    assert!(triangles(&mut user) < near);
}
