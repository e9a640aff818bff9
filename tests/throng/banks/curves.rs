//! Curves come with their clips, and morph targets with their meshes.

use super::*;
use throng_baker::{ClipSettings, Geometry, Position};

/// The hero's walk with curves that each rise from 0 to a value.
fn walking(curves: &[(&str, f64)]) -> Bank {
    let rise = |to| [(Position::Phase(0.0), 0.0), (Position::Phase(1.0), to)];
    let settings = curves.iter().fold(ClipSettings::new(), |settings, &(name, to)| settings.curve(name, rise(to)));
    bake(baker(&[("hero.glb", &Figure::new().body(0.4).take("Walk", 2, 0.1))]).clip("Walk", settings))
}

#[test]
fn a_clip_with_other_curves_is_another_clip_and_keeps_them() {
    let (first, second) = (walking(&[("zeal", 2.0)]), walking(&[("anger", 6.0), ("zeal", 4.0)]));
    let joined = first.join(&second).unwrap();
    let halfway =
        |clip: &str, curve: &str| joined.clip_info(joined.clip(clip).unwrap()).unwrap().curve_value(curve, ms(500));
    assert_eq!([halfway("Walk", "anger"), halfway("Walk", "zeal")], [None, Some(1.0)]);
    assert_eq!([halfway("hero.glb#Walk~2", "anger"), halfway("hero.glb#Walk~2", "zeal")], [Some(3.0), Some(2.0)]);
    assert_eq!(joined.join(&second).unwrap().content_hash(), joined.content_hash());
}

#[test]
fn morph_targets_come_with_their_mesh_and_their_deltas_with_its_geometry() {
    let model = || Baker::new().input(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/art/morph-default/model.glb"));
    let targets = |bank: &Bank| {
        let targets = bank.meshes().flat_map(|mesh| mesh.morph_targets().map(move |target| (mesh.name(), target)));
        let describe = |(mesh, it): (&str, MorphTargetInfo)| {
            format!("{mesh} {} {} {:?}", it.name(), it.default_weight(), Vec::from_iter(it.deltas()))
        };
        Vec::from_iter(targets.map(describe))
    };
    let (whole, bare) = (bake(model()), bake(model().geometry(Geometry::Omit)));
    assert!(targets(&whole) != targets(&bare) && !targets(&bare).is_empty());
    let with_bare = walking(&[]).join(&bare).unwrap();
    assert_eq!(targets(&with_bare), targets(&bare));
    let with_whole = with_bare.join(&whole).unwrap();
    assert_eq!(targets(&with_whole), targets(&whole));
    assert_eq!(targets(&walking(&[]).join(&whole).unwrap()), targets(&whole));
    for again in [&bare, &whole] {
        assert_eq!(with_whole.join(again).unwrap().content_hash(), with_whole.content_hash());
    }
}
