//! The objects and materials of XMODEL_EXPORT.

use super::*;
use throng_formats::source::x_export::{Export, assemble};

#[test]
fn an_xmodel_has_a_part_for_its_object_with_its_materials_image() {
    let model = include_str!("../../../../tests/data/trees/stick.XMODEL_EXPORT");
    for written in ["cloth.tga", "color:C:\\my art\\cloth.tga normal:bumps.tga"] {
        let files = [("a.XMODEL_EXPORT", model.replace("cloth.tga", written)), ("cloth.tga", "pixels".into())];
        let export = Export::load(&Files::memory("", files), "a.XMODEL_EXPORT").unwrap();
        let scene = assemble(vec![export]).unwrap().remove(0).1;
        let (mesh, image) = (&scene.meshes[0], &texture(&scene, TextureSlot::BaseColour).image);
        assert_eq!((parts(mesh), &*mesh.parts[0].node), (vec![("cloth", 0, mesh.triangles.len() as u32)], "bib"));
        assert_eq!((&*image.name, image.bytes.as_deref()), ("cloth.tga", Some(&b"pixels"[..])));
    }
}
