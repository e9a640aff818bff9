use super::*;
use crate::fixtures::{Solo, evaluate, mod_files};
use throng_baker::{Baked, Geometry, Images};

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
fn a_surface_takes_actor_xmls_skin_and_what_its_material_says_of_alpha() -> Result<()> {
    let surface = |material: &str, images| {
        let looks = "<textures><texture name='baseTex' file='coat.png'/></textures><color>10 20 30</color>";
        let mut files = mod_files(&[("man", &format!("<group><variant>STICK{looks}</variant></group>"))]);
        let actor = &mut files.last_mut().unwrap().1;
        *actor = String::from_utf8_lossy(actor).replace("skin.xml", material).into();
        files.push(("art/textures/skins/coat.png".into(), "red".into()));
        let bank = bake(Baker::new().input_files("mod", files).images(images));
        let mut solo = Solo::new(&bank, bank.unit("units/u")?);
        solo.step(ms(1));
        let (draws, _) = evaluate(solo.crowd.span(), solo.crowd.now(), &[solo.actor], Backend::Portable);
        bank.surface(None, draws[0].appearance()).map(|own| (own.skin.is_some(), own.alpha, own.colour))
    };
    assert_eq!(surface("player_trans.xml", Images::Carry)?, (true, SurfaceAlpha::TeamColour, [255; 3]));
    assert_eq!(surface("objectcolor.xml", Images::Carry)?, (true, SurfaceAlpha::OwnColour, [10, 20, 30]));
    assert_eq!(surface("basic_trans.xml", Images::Carry)?, (true, SurfaceAlpha::Mask, [255; 3]));
    assert_eq!(surface("player_trans.xml", Images::Omit)?, (false, SurfaceAlpha::Opaque, [10, 20, 30]));
    Ok(())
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

#[test]
fn an_image_that_one_bank_only_names_is_the_others() {
    let [named, carried] = [Images::Omit, Images::Carry].map(|images| bake(textured_mod("red").images(images)));
    for joined in [named.join(&carried).unwrap(), carried.join(&named).unwrap()] {
        assert_eq!((joined.units().count(), joined.images().len()), (1, 3));
        assert_eq!(unit_image(&joined, "units/u", "baseTex").unwrap().1, Some("red".into()));
    }
}

#[test]
fn a_later_mods_packed_texture_wins_and_a_pointer_to_a_file_is_no_image() {
    let patched = |path: &str, pixels: &str| {
        let files = [(format!("art/textures/skins/men/{path}"), pixels), ("art/actors/unused.xml".into(), "<actor/>")];
        textured_mod("red").input_files("patch", files).bake().unwrap()
    };
    let pixels = |baked: &Baked| unit_image(&Bank::from_bytes(baked.bytes()).unwrap(), "units/u", "baseTex").unwrap().1;
    assert_eq!(pixels(&patched("coat.png.cached.dds", "blue")), Some("blue".into()));
    let pointer = patched("coat.png", "version https://git-lfs");
    assert!(pixels(&pointer).is_none() && pointer.warnings()[0].message().contains("git lfs pull"));
}

/// The file is never written again. It was `textured_mod("red")`, joined with the arm.
#[test]
fn the_stored_bank_with_levels_and_images_opens_whole() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/stored/bank-1-snapshot-2-actors/surfaces.throng");
    let bank = Bank::open(path).unwrap();
    bank.verify().unwrap();
    assert_eq!(unit_image(&bank, "units/u", "baseTex"), Some(("image/png".into(), Some("red".into()))));
    assert_eq!(base_image(&bank, "arm.glb#Arm").bytes(), Some(&b"skin"[..]));
    let levels = Vec::from_iter(mesh(&bank, "arm.glb#Arm").levels());
    assert_eq!(
        Vec::from_iter(levels.iter().map(|level| level.parts().next().unwrap().triangles().len())),
        [480, 240, 120, 60]
    );
    assert!((0.002..0.08).contains(&levels[3].error()));
}
