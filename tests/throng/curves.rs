//! What a bank tells of its curves and morph targets.

use crate::program::Workshop;
use serde_json::json;
use std::time::Duration;
use throng::Bank;
use throng_baker::{Baker, ClipSettings, Geometry, Position};

/// Its mesh `Body` has one unnamed target, at a weight of 1, which moves every vertex 0.2 m along +Z.
const MODEL: &[u8] = include_bytes!("../data/art/morph-default/model.glb");

fn bake(geometry: Geometry) -> Vec<u8> {
    let glow = [(Position::Phase(0.0), 1.0), (Position::Phase(0.5), 3.0), (Position::Phase(0.5), -1.0)];
    let baker = Baker::new().input_files("", [("model.glb", MODEL)]).geometry(geometry);
    baker.clip("Wave", ClipSettings::new().curve("glow", glow)).bake().unwrap().bytes().to_vec()
}

#[test]
fn a_clip_gives_its_curves_at_any_time() {
    let bank = Bank::from_bytes(&bake(Geometry::Keep)).unwrap();
    let clip = bank.clips().next().unwrap();
    assert_eq!(Vec::from_iter(clip.curves()), ["glow"]);
    let times = [Duration::ZERO, clip.duration() / 4, clip.duration() / 2, Duration::MAX];
    assert_eq!(times.map(|time| clip.curve_value("glow", time)), [1.0, 2.0, -1.0, -1.0].map(Some));
    assert_eq!(["Wave", "nothing"].map(|name| clip.curve_value(name, Duration::ZERO)), [None; 2]);
}

#[test]
fn a_mesh_gives_its_morph_targets_and_with_geometry_their_deltas() {
    for geometry in [Geometry::Keep, Geometry::Omit] {
        let bank = Bank::from_bytes(&bake(geometry)).unwrap();
        let mesh = bank.meshes().find(|mesh| mesh.name() == "model.glb#Body").unwrap();
        let [target] = Vec::from_iter(mesh.morph_targets())[..] else { panic!("there is not one target") };
        assert_eq!((target.name(), target.default_weight()), ("Body#0", 1.0));
        let expected = (0..mesh.vertices().len() as u32).map(|vertex| (vertex, [0.0, 0.0, 0.2]));
        assert!(target.deltas().map(|delta| (delta.vertex, delta.position)).eq(expected));
        assert_eq!(target.deltas().len() > 0, geometry == Geometry::Keep);
    }
}

#[test]
fn inspect_lists_curves_and_morph_targets() {
    let shop = Workshop(tempfile::tempdir().unwrap());
    shop.write("a.throng", bake(Geometry::Keep));
    let (found, text) = (shop.json("inspect a.throng"), shop.output("inspect a.throng"));
    let target = json!({"name": "Body#0", "default_weight": 1.0, "vertices": found["meshes"][0]["vertices"]});
    assert_eq!(
        (&found["clips"][0]["curves"], &found["meshes"][0]["morph_targets"]),
        (&json!(["glow"]), &json!([target]))
    );
    assert!(text.contains("glow") && text.contains("Body#0"), "{text}");
}
