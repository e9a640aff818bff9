//! FBX's material slots, textures and layers.

use super::*;
use crate::everyday_files::sample;
use crate::fbx::file::{Fbx, Properties, array, properties};
use crate::model_file::read;
use throng_formats::source::scene::{AlphaMode, Wrap};

fn layer(kind: &str, place: usize, name: &str, values: &str) -> String {
    let mapping = "MappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"Direct\"";
    let listed =
        format!("Layer: {place} {{\nLayerElement: {{\nType: \"LayerElement{kind}\"\nTypedIndex: {place}\n}}\n}}\n");
    format!("LayerElement{kind}: {place} {{\nName: \"{name}\"\n{mapping}\n{values}}}\n{listed}")
}

/// A Phong material on the triangle, which has the sets `skin` and `light`.
struct Painted {
    file: Fbx,
    material: usize,
}

impl Painted {
    fn new(own: Properties) -> Self {
        let mut file = Fbx::new(&[]);
        let node = file.node("body", 0, &[]);
        let layers = layer("Normal", 0, "", &array("Normals", &[0.0, 0.0, 1.0].repeat(3)))
            + &layer("UV", 0, "skin", &array("UV", &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0]))
            + &layer("UV", 1, "light", &array("UV", &[0.25; 6]));
        file.polygon(node, &TRIANGLE, &layers);
        let material = file.object("Material", "paint", "", &format!("ShadingModel: \"phong\"\n{}", properties(own)));
        file.connect(material, node);
        Self { file, material }
    }

    fn texture(&mut self, property: &str, path: &str, more: &str) -> usize {
        let texture = self.file.object("Texture", "map", "", &format!("RelativeFilename: \"{path}\"\n{more}"));
        self.file.connect_to_property(texture, self.material, property);
        texture
    }
}

#[test]
fn polygons_whose_materials_take_turns_become_one_part_for_each() {
    let mut file = Fbx::new(&[]);
    let node = file.node("body", 0, &[]);
    let slots = "MappingInformationType: \"ByPolygon\"\nReferenceInformationType: \"IndexToDirect\"\n";
    let body = array("Vertices", TRIANGLE.as_flattened())
        + &array("PolygonVertexIndex", &[0.0, 1.0, -3.0].repeat(4))
        + &format!("LayerElementMaterial: 0 {{\n{slots}{}}}\n", array("Materials", &[1.0, 1.0, 0.0, 1.0]));
    let objects = [("Geometry", "", "Mesh", &*body), ("Material", "skin", "", ""), ("Material", "cloth", "", "")];
    for (class, name, kind, body) in objects {
        let object = file.object(class, name, kind, body);
        file.connect(object, node);
    }
    let mesh = &file.scene().meshes[0];
    assert_eq!((parts(mesh), mesh.vertices.len()), (vec![("cloth", 1, 2), ("skin", 0, 1), ("cloth", 1, 1)], 3));
    let bank = file.bake(throng_baker::Space::Source);
    let parts = bank.tables().surfaces.parts.iter().map(|part| (part.primitive, part.triangles.indices()));
    assert_eq!(Vec::from_iter(parts), [(1, 0..3), (0, 3..4)]);
}

#[test]
fn a_phong_material_gives_its_colour_glow_roughness_and_opacity() {
    let scene = Painted::new(&[
        ("DiffuseColor", &[1.0, 0.5, 0.0]),
        ("EmissiveColor", &[1.0, 0.0, 0.5]),
        ("EmissiveFactor", &[2.0]),
        ("ShininessExponent", &[25.0]),
        ("TransparentColor", &[0.5; 3]),
        ("TransparencyFactor", &[0.5]),
    ])
    .file
    .scene();
    let (base_colour, emissive) = ([1.0, 0.5, 0.0, 0.75], [2.0, 0.0, 1.0]);
    let expected =
        Material { base_colour, emissive, roughness: 0.5, alpha: AlphaMode::Blend, ..Material::new("paint".into()) };
    assert_eq!(*material(&scene), expected);
}

#[test]
fn blenders_three_exports_agree_on_the_material() {
    let [glb, fbx, dae] =
        ["glb", "fbx", "dae"].map(|kind| read(&format!("a.{kind}"), sample(&format!("blender/plain.{kind}"))).unwrap());
    for other in [material(&fbx), material(&dae)] {
        let expected = material(&glb);
        assert!(glam::Vec4::from(other.base_colour).abs_diff_eq(expected.base_colour.into(), 1e-6));
        assert_eq!(
            (&other.name, other.metallic, other.emissive, other.alpha),
            (&expected.name, 0.0, [0.0; 3], AlphaMode::Opaque)
        );
    }
    assert_eq!(material(&fbx).roughness, material(&glb).roughness);
}

#[test]
fn a_texture_is_found_by_its_relative_path_and_then_by_its_name() {
    let artists = "C:\\Users\\ann\\maps\\skin.png";
    for (written, places) in [
        ("..\\maps\\skin.png", &["maps/skin.png", "men/skin.png"][..]),
        (artists, &["men/skin.png", "men/a.fbm/skin.png"]),
        (artists, &["men/maps/skin.png"]),
        (artists, &["men/a.fbm/Skin.PNG"]),
        ("..\\..\\..\\work\\skin.png", &["men/Textures/skin.png"]),
    ] {
        let mut painted = Painted::new(&[("DiffuseColor", &[0.0; 3])]);
        painted.texture("DiffuseColor", written, "");
        let model = painted.file.text();
        let images = places.iter().map(|&place| (place, PNG));
        let scene = read_first(&Vec::from_iter([("men/a.fbx", model.as_bytes())].into_iter().chain(images)));
        let image = &texture(&scene, TextureSlot::BaseColour).image;
        assert_eq!((&*image.name, image.bytes.as_deref()), (places[0], Some(PNG)));
        assert_eq!(material(&scene).base_colour, [1.0; 4]);
    }
}

#[test]
fn an_embedded_image_is_shared_and_its_alpha_can_be_the_opacity() {
    let mut painted = Painted::new(&[]);
    let video =
        painted.file.object("Video", "", "Clip", "RelativeFilename: \"D:\\skin.png\"\nContent: , \"iVBORw0KGgo=\"\n");
    for property in ["DiffuseColor", "TransparentColor"] {
        let texture = painted.texture(property, "D:\\skin.png", "");
        painted.file.connect(video, texture);
    }
    let scene = painted.file.scene();
    let [only] = &material(&scene).textures[..] else { panic!("{:#?}", material(&scene)) };
    assert_eq!((&*only.image.name, only.image.bytes.as_deref()), ("a.fbx#skin.png", Some(PNG)));
    assert_eq!((only.slot, material(&scene).alpha), (TextureSlot::BaseColour, AlphaMode::Blend));
}

#[test]
fn a_texture_has_its_set_its_tiling_and_its_wrapping() {
    let mut painted = Painted::new(&[]);
    let own = properties(&[("Scaling", &[2.0, 3.0, 1.0]), ("Translation", &[0.25, 0.125, 0.0]), ("WrapModeV", &[1.0])]);
    painted.texture(
        "EmissiveColor",
        "glow.png",
        &own.replace("}\n", "P: \"UVSet\", \"KString\", \"\", \"\", \"light\"\n}\n"),
    );
    painted.texture("NormalMap", "bumps.png", "");
    let scene = painted.file.scene();
    // From the bottom it is 0.25 × 3 + 0.125.
    assert_samples(&scene, TextureSlot::Emissive, 0, [0.75, 1.0 - 0.875]);
    assert_samples(&scene, TextureSlot::Normal, 2, [0.0, 0.0]);
    assert_eq!(texture(&scene, TextureSlot::Emissive).wrap, [Wrap::Repeat, Wrap::Clamp]);
    assert_eq!(scene.meshes[0].extras[0].tangent, [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_files_own_tangents_take_their_side_from_its_binormals() {
    let mut file = Fbx::new(&[]);
    let node = file.node("body", 0, &[("GeometricRotation", &[0.0, 0.0, 180.0])]);
    let lists = [
        ("UV", "UV", &[0.0; 2][..]),
        ("Normal", "Normals", &[0.0, 0.0, 1.0]),
        ("Tangent", "Tangents", &[0.0, 1.0, 0.0]),
        ("Binormal", "Binormals", &[1.0, 0.0, 0.0]),
    ];
    let layers = lists.map(|(kind, list, value)| layer(kind, 0, "", &array(list, &value.repeat(3)))).concat();
    // One `Layer` lists the elements that belong together.
    let listed =
        lists.map(|(kind, ..)| format!("LayerElement: {{\nType: \"LayerElement{kind}\"\nTypedIndex: 0\n}}\n")).concat();
    file.polygon(node, &TRIANGLE, &format!("{layers}Layer: 0 {{\n{listed}}}\n"));
    let tangent = glam::Vec4::from(file.scene().meshes[0].extras[0].tangent);
    assert!(tangent.abs_diff_eq([0.0, -1.0, 0.0, -1.0].into(), 1e-6), "{tangent}");
}

#[test]
fn a_seam_of_the_second_set_alone_parts_a_vertex() {
    let mut file = Fbx::new(&[]);
    let node = file.node("body", 0, &[]);
    let light = [vec![0.25; 10], vec![0.75; 2]].concat();
    let body = array("Vertices", TRIANGLE.as_flattened())
        + &array("PolygonVertexIndex", &[0.0, 1.0, -3.0].repeat(2))
        + &layer("UV", 0, "skin", &array("UV", &[0.5; 12]))
        + &layer("UV", 1, "light", &array("UV", &light));
    let geometry = file.object("Geometry", "", "Mesh", &body);
    file.connect(geometry, node);
    let mesh = &file.scene().meshes[0];
    assert_eq!((&mesh.triangles[..], mesh.extras[3].uv1), (&[[0, 1, 2], [0, 1, 3]][..], [0.75, 0.25]));
}
