use super::*;
use std::sync::LazyLock;
use throng_baker::Baker;
use throng_sandbox::army::characters;

/// A textured glTF character, and a unit whose actor XML names a texture.
static TEXTURED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let files = [
        ("simulation/templates/units/u.xml", "<Entity><VisualActor><Actor>u.xml</Actor></VisualActor></Entity>"),
        (
            "art/actors/u.xml",
            "<actor><group><variant><mesh>man.glb</mesh><textures><texture name='baseTex' file='coat.png'/></textures></variant></group></actor>",
        ),
        ("art/textures/skins/coat.png", "pixels"),
    ];
    let files = files
        .map(|(path, text)| (path, text.into()))
        .into_iter()
        .chain([("art/meshes/man.glb", characters::footman())]);
    Baker::new().input_files("mod", files).bake().unwrap().bytes().to_vec()
});

#[test]
fn a_renderer_gets_the_levels_and_parts_that_rust_does() {
    let Twins { ref bank, c_bank, .. } = Twins::new(&TEXTURED);
    let own = bank.meshes().max_by_key(|mesh| mesh.triangles().len()).unwrap();
    let (mesh, levels) = (own.id().bits(), all!(throng_mesh_levels(c_bank, own.id().bits())));
    assert!(levels.len() > 1 && levels.len() == own.levels().len());
    for ((place, level), own) in (0..).zip(&levels).zip(own.levels()) {
        let (vertices, indices) =
            (all!(throng_level_vertices(c_bank, mesh, place)), all!(throng_level_indices(c_bank, mesh, place)));
        assert_eq!((level.error, level.vertex_count, level.index_count), (own.error(), vertices.len(), indices.len()));
        assert_eq!(indices, own.triangles().as_flattened());
        let extras = all!(throng_level_vertex_extras(c_bank, mesh, place));
        assert!(extras.iter().map(|it| it.own_colour).eq(own.vertices().map(|it| it.own_colour)));
        let parts = all!(throng_level_parts(c_bank, mesh, place));
        let theirs =
            own.parts().map(|it| (it.material().unwrap().id().bits(), it.node().to_owned(), 3 * it.triangles().start));
        assert!(parts.iter().map(|it| (it.material, string(it.node), it.first_index)).eq(theirs));
        assert_eq!(parts.iter().map(|it| it.index_count).sum::<usize>(), indices.len());
    }
    refused!(THRONG_BAD_ARGUMENT, "the level is 9", throng_level_parts(c_bank, mesh, 9, null_mut(), 0, &mut 0));
}

#[test]
fn a_material_leads_to_the_bytes_of_its_image() {
    let Twins { ref bank, c_bank, .. } = Twins::new(&TEXTURED);
    let bytes = |image: ThrongHandle| {
        let info = info!(ThrongImageInfo, throng_image_info(c_bank, image));
        // SAFETY: the bank is alive, and its description gives both the pointer and the size.
        (string(info.media_type), unsafe { std::slice::from_raw_parts(info.bytes, info.byte_count) })
    };
    let (material, own) =
        (all!(throng_bank_list(c_bank, ThrongKind::Material as u32))[0], bank.materials().next().unwrap());
    let info = info!(ThrongMaterialInfo, throng_material_info(c_bank, material));
    assert_eq!(
        (string(info.name), info.roughness, info.alpha_mode),
        (own.name().into(), own.roughness(), ThrongAlphaMode::Opaque)
    );
    let [texture] = all!(throng_material_textures(c_bank, material))[..] else { panic!("it has one texture") };
    assert_eq!(
        (texture.slot, texture.transform),
        (ThrongTextureSlot::BaseColour as u32, [1.0, 0.0, 0.0, 0.0, 1.0, 0.0])
    );
    assert!(bytes(texture.image).1.starts_with(b"\x89PNG"));

    let appearance = ThrongAppearance { model: bank.model("u.xml").unwrap().bits(), choices: 0 };
    let coat = one!(throng_appearance_image(c_bank, appearance, text("baseTex")));
    assert_eq!(bytes(coat), ("image/png".into(), &b"pixels"[..]));
    assert_eq!(one!(throng_appearance_image(c_bank, appearance, text("normTex"))), 0);
    for (batch, skin) in [(ThrongBatch { material, appearance, ..zeroed() }, coat), (zeroed(), 0)] {
        let own = info!(ThrongSurface, throng_batch_surface(c_bank, &raw const batch));
        assert_eq!((own.material, own.skin, own.alpha), (batch.material, skin, ThrongSurfaceAlpha::Opaque));
    }
    assert_eq!(all!(throng_bank_list(c_bank, ThrongKind::Image as u32)), [texture.image, coat]);
}
