use super::*;
use crate::fixtures::{Solo, evaluate, mod_files};
use throng_baker::{Geometry, Images};

fn base_image<'a>(bank: &'a Bank, name: &str) -> ImageInfo<'a> {
    let material = mesh(bank, name).parts().next().unwrap().material().unwrap();
    material.texture(TextureSlot::BaseColour).unwrap().image
}

#[test]
fn an_image_is_carried_as_it_is_unless_the_user_declines() {
    let baker = baker("arm.glb", &arm(b"any bytes at all"));
    let banks = [baker.clone(), baker.clone().images(Images::Omit), baker.geometry(Geometry::Omit)].map(bake);
    let images = banks.each_ref().map(|bank| base_image(bank, "arm.glb#Arm"));
    assert_eq!(images.map(|image| image.bytes()), [Some(&b"any bytes at all"[..]), None, None]);
    assert!(images.iter().all(|image| (image.name(), image.media_type()) == ("arm.glb#images[0]", "image/png")));
    // An engine that loads its own meshes can still match them.
    let part = mesh(&banks[2], "arm.glb#Arm").parts().next().unwrap();
    assert_eq!((part.node(), part.primitive(), part.triangles()), ("Arm", 0, 0..0));
}

#[test]
fn one_image_in_several_files_is_stored_once() {
    let glb = arm(&[7; 100_000]).to_glb();
    let bank = bake(Baker::new().input_files("art", [("a.glb", glb.clone()), ("b.glb", glb)]).set("rig", "own"));
    assert!(bank.images().len() == 2 && bank.images().all(|image| image.bytes().unwrap().len() == 100_000));
    assert!(bank.byte_len() < 200_000, "{}", bank.byte_len());
}

fn textured_mod(pixels: &str) -> Baker {
    let textures = "<textures><texture name='baseTex' file='Men/coat.png'/><texture name='normTex' file='bumps.png'/>
        <texture name='specTex' file='absent.png'/></textures>";
    let mut files = mod_files(&[("man", &format!("<group><variant>STICK{textures}</variant></group>"))]);
    files.push(("art/textures/skins/men/coat.png".into(), pixels.into()));
    files.push(("art/textures/skins/bumps.png.cached.dds".into(), "packed".into()));
    Baker::new().input_files("mod", files)
}

/// The media type and the bytes of a unit's texture.
fn unit_image(bank: &Bank, unit: &str, sampler: &str) -> Option<(String, Option<Vec<u8>>)> {
    let mut solo = Solo::new(bank, bank.unit(unit).unwrap());
    solo.step(ms(1));
    let (draws, _) = evaluate(solo.crowd.span(), solo.crowd.now(), &[solo.actor], Backend::Portable);
    let image = bank.appearance_info(draws[0].appearance().unwrap()).unwrap().image(sampler)?;
    Some((image.media_type().into(), image.bytes().map(Vec::from)))
}

#[test]
fn actor_xmls_textures_are_carried_from_a_plain_or_a_packed_mod() {
    let baked = textured_mod("red").bake().unwrap();
    assert!(baked.warnings().is_empty(), "{:?}", baked.warnings());
    let bank = Bank::from_bytes(baked.bytes()).unwrap();
    let image = |sampler| unit_image(&bank, "units/u", sampler);
    assert_eq!(image("baseTex"), Some(("image/png".into(), Some("red".into()))));
    assert_eq!(image("normTex"), Some(("image/vnd-ms.dds".into(), Some("packed".into()))));
    assert_eq!((image("specTex"), image("aoTex")), (Some(("image/png".into(), None)), None));
}

#[test]
fn a_joined_bank_keeps_each_ones_images_and_levels() {
    let first = bake(baker("arm.glb", &arm(b"red")));
    let second = bake(Baker::new().input_files("art", [("arm.glb", arm(b"blue").to_glb())]).levels(2));
    let joined = first.join(&second).unwrap();
    assert_eq!(base_image(&joined, "arm.glb#Arm").bytes(), Some(&b"red"[..]));
    assert_eq!(base_image(&joined, "arm.glb#Arm~2").bytes(), Some(&b"blue"[..]));
    let levels = |mesh: MeshInfo| {
        Vec::from_iter(mesh.levels().map(|it| (it.triangles().to_vec(), it.error(), it.shares_vertices())))
    };
    assert_eq!(levels(mesh(&joined, "arm.glb#Arm~2")), levels(mesh(&second, "arm.glb#Arm")));

    // The same art with other settings adds no image, material or mesh.
    let again = joined.join(&bake(baker("arm.glb", &arm(b"red")).levels(1))).unwrap();
    assert_eq!(again.content_hash(), joined.content_hash());

    let server = bake(baker("arm.glb", &arm(b"red")).geometry(Geometry::Omit)).join(&first).unwrap();
    assert_eq!(levels(mesh(&server, "arm.glb#Arm")), levels(mesh(&first, "arm.glb#Arm")));
    assert_eq!(base_image(&server, "arm.glb#Arm").bytes(), Some(&b"red"[..]));
}

#[test]
fn a_unit_that_differs_only_in_a_textures_pixels_keeps_them_in_a_joined_bank() {
    let joined = bake(textured_mod("red")).join(&bake(textured_mod("blue"))).unwrap();
    let pixels = |unit| unit_image(&joined, unit, "baseTex").unwrap().1;
    assert_eq!([pixels("units/u"), pixels("units/u~2")], [Some("red".into()), Some("blue".into())]);
}

#[test]
fn a_mesh_of_the_first_release_is_one_level_of_one_part() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/stored/bank-1-snapshot-1/all.throng");
    let bank = Bank::open(path).unwrap();
    let mesh = bank.meshes().max_by_key(|mesh| mesh.triangles().len()).unwrap();
    let [part] = Vec::from_iter(mesh.parts())[..] else { panic!("it has one part") };
    assert!(
        part.material().is_none() && part.triangles() == (0..mesh.triangles().len()) && !part.triangles().is_empty()
    );
    assert!(mesh.levels().len() == 1 && mesh.level_within(1.0).triangles() == mesh.triangles());
    assert!(mesh.vertices().all(|vertex| vertex.own_colour == vertex.colour));
}

#[test]
fn a_missing_image_is_a_warning_only_where_it_would_be_carried() {
    let gltf = r#"{"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "images": [{"uri": "gone.png"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}], "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "flag.bin", "byteLength": 36}]}"#;
    let corners = bytemuck::cast_slice(&[0f32, 0., 0., 1., 0., 0., 0., 1., 0.]).to_vec();
    let baker = Baker::new().input_files("art", [("flag.gltf", Vec::from(gltf)), ("flag.bin", corners)]);
    let baked = baker.bake().unwrap();
    let [warning] = baked.warnings() else { panic!("{:?}", baked.warnings()) };
    assert!(warning.file() == Some("art/flag.gltf") && warning.message().contains("gone.png"), "{warning}");
    assert_eq!(baker.images(Images::Omit).bake().unwrap().warnings(), []);
}
