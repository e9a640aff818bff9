//! Geometry and skins.

use super::file::{Dae, SKINNED, TRIANGLE};
use crate::decoder::{Decoder, assert_near, assert_says};
use glam::{DAffine3, DVec3, Vec3};

const RIGID: &str = "<node name='plate'><instance_geometry url='#g'/></node>";

#[test]
fn every_kind_of_face_gives_triangles_that_face_outwards() {
    for faces in [
        "<triangles>INPUTS<p>0 0 1 0 2 0 0 0 2 0 3 0</p></triangles>",
        "<polylist>INPUTS<vcount>4</vcount><p>0 0 1 0 2 0 3 0</p></polylist><triangles>INPUTS</triangles>",
        "<polygons>INPUTS<p>0 0 1 0 2 0</p><ph><p>0 0 2 0 3 0</p><h>0 0</h></ph></polygons>",
        "<tristrips>INPUTS<p>0 0 1 0 3 0 2 0</p></tristrips>",
        "<trifans>INPUTS<p>0 0 1 0 2 0 3 0</p></trifans>",
    ] {
        let mesh = &Dae::new(RIGID).geometry(faces).scene().meshes[0];
        let areas = mesh.triangles.iter().map(|corners| {
            let [a, b, c] = corners.map(|corner| Vec3::from(mesh.vertices[corner as usize].position));
            (b - a).cross(c - a)
        });
        assert_eq!((Vec::from_iter(areas), mesh.vertices.len()), (vec![Vec3::Z; 2], 4), "{faces}");
        assert_eq!((mesh.vertices[3].normal, mesh.vertices[3].uv), ([0., 0., 1.], [0.25, 0.25]));
    }
}

#[test]
fn a_rigid_mesh_follows_its_node_and_has_its_materials_colour() {
    let bound = "<instance_geometry url='#g'><bind_material><technique_common><instance_material symbol='s' target='#m'/>\
                 </technique_common></bind_material></instance_geometry>";
    let effect = "<effect id='e'><profile_COMMON><technique><phong><diffuse><color>1 0.2 0 1</color></diffuse></phong>\
                  </technique></profile_COMMON></effect>";
    let file = Dae::arm(&format!("<translate sid='t'>0 0 0</translate>{bound}")).linear("j/t.Z", "0 1", "0 2");
    let file = file.geometry(&TRIANGLE.replace("<triangles", "<triangles material='s'")).library("effects", effect);
    let bank =
        Decoder::bake(file.library("materials", "<material id='m'><instance_effect url='#e'/></material>").baker());
    let mesh = bank.mesh("a.dae#j");
    assert_near(bank.vertices(mesh, &bank.pose(bank.clip("#0"), 1.0))[2], [1.0, 1.0, 2.0], 1e-3);
    assert_eq!(bank.geometry(mesh).0[0].colour, [255, 124, 0, 255]);
}

#[test]
fn channels_go_by_id_skins_by_sid_and_people_by_name() {
    let nodes = "<node id='A_1' sid='Bip01 One' name='Bone.001'><translate sid='t'>0 0 0</translate>\
                 <node id='A_2' sid='two' name='Bone.002'><translate>0 1 0</translate></node></node>";
    let up = DAffine3::from_translation(DVec3::Y);
    let weights: [&[_]; 3] = [&[(1, 1.0)], &[(0, 1.0), (-1, 2.0), (0, 1.0)], &[]];
    let file = Dae::new(nodes).and(SKINNED).geometry(TRIANGLE).linear("A_1/t.Z", "0 1", "0 4");
    let file =
        file.skin(DAffine3::from_scale(DVec3::splat(2.0)), &[("two", up), ("Bip01 One", DAffine3::IDENTITY)], &weights);
    let bank = Decoder::bake(file.baker());
    let mesh = bank.mesh("a.dae#body");
    assert_eq!(bank.palette_names(mesh)[..2], ["Bone.002", "Bone.001"]);
    let moved = bank.vertices(mesh, &bank.pose(bank.clip("#0"), 1.0));
    moved
        .into_iter()
        .zip([[0., 0., 4.], [2., 0., 2.], [2., 2., 0.]])
        .for_each(|(found, at)| assert_near(found, at, 1e-3));
}

#[test]
fn two_instances_of_a_skin_each_find_their_own_skeleton() {
    let twin = |id| {
        format!(
            "<node id='{id}' sid='b'/><node><instance_controller url='#skin'><skeleton>#{id}</skeleton></instance_controller></node>"
        )
    };
    let joints = [("b", DAffine3::IDENTITY), ("lost", DAffine3::IDENTITY)];
    let scene =
        Dae::new(&["x", "y"].map(twin).concat()).geometry(TRIANGLE).skin(DAffine3::IDENTITY, &joints, &[]).scene();
    assert_eq!(Vec::from_iter(scene.skins.iter().map(|skin| skin.joints[0].node)), [Some(0), Some(2)]);
    assert_says(&scene.warnings[0], "lacks joints of the skin (1), such as `lost`");
}
