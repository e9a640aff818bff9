//! A village green with three benches: one in the open, one against a wall, and one behind crates.
//!
//! `villager.glb` is the army's human with an align bone, `scenery.glb` is what the level's colliders look like, and
//! [`LEVEL`] leads to the rest.

use super::colours::{BARK, CUT_WOOD, Colour, MAIL, WOOD};
use super::human::sitting::villager;
use super::shape::Shape;
use crate::gltf_writer::{Document, Mesh};
use crate::picture::Camera;
use serde_json::json;
use throng::ultraviolet::Vec2;

/// The level's path among the files.
pub const LEVEL: &str = "green.level.json";
/// It sees all the benches from the front.
pub const CAMERA: Camera = Camera { eye: [3.5, 5.2, 11.5], target: [0.0, 0.55, 0.0], field_of_view: 22.0 };
/// The metres that `Walk` covers in a second.
pub const WALKING_SPEED: f32 = 100.0 / super::human::bearing::WALK.gait.speed as f32;

/// Each one's name and x, with +Y up. They face +Z.
const BENCHES: [(&str, f64); 3] = [("bench_wall", -3.6), ("bench_open", 0.0), ("bench_crates", 3.6)];
/// Each one's name, centre, half size and colour.
const OBSTACLES: [(&str, [f64; 3], [f64; 3], Colour); 3] = [
    ("wall", [-3.6, 0.7, -0.55], [1.3, 0.7, 0.15], MAIL),
    ("crate_a", [3.1, 0.2, 1.0], [0.3, 0.2, 0.25], CUT_WOOD),
    ("crate_b", [4.1, 0.22, 1.0], [0.25, 0.22, 0.25], CUT_WOOD),
];

const HELPERS: &str = r#"<SmartObjectsLibrary>
 <Helper className="Bench" name="Left" pos="-0.45,0,0" description="Animation('SitDown','');Animation('StandUp','');"/>
 <Helper className="Bench" name="LeftSides" description="Parent('Left');Animation('','front');Animation('','back');"/>
 <Helper className="Bench" name="Right" pos="0.45,0,0" description="Animation('SitDown','');Animation('StandUp','');"/>
 <Helper className="Bench" name="RightSides" description="Parent('Right');Animation('','front');Animation('','back');"/>
</SmartObjectsLibrary>"#;
const FRAGMENTS: &str = r#"<TagDefinition version="2"><Tags>
 <Tag name="SitDown" subTagDef="sides.xml"/><Tag name="StandUp" subTagDef="sides.xml"/>
</Tags></TagDefinition>"#;
const SIDES: &str = r#"<TagDefinition version="2"><Tags>
 <Group name="side"><Tag name="front"/><Tag name="back"/></Group>
</Tags></TagDefinition>"#;
const PROCLIP: &str =
    r#"<ProcLayer><Blend ExitTime="0" Duration="0.6"/><Procedural type="PositionAdjustAlignBone"/></ProcLayer>"#;

fn database() -> String {
    let [sit, stand] = [("sit", PROCLIP), ("stand", "")].map(|(verb, proclip)| {
        let layer =
            |side| format!(r#"<AnimLayer><Blend Duration="0.2"/><Animation name="{verb}_{side}"/></AnimLayer>"#);
        ["front", "back"]
            .map(|side| format!(r#"<Fragment FragTags="{side}">{}{proclip}</Fragment>"#, layer(side)))
            .concat()
    });
    format!(
        r#"<AnimDB FragDef="fragments.xml"><FragmentList><SitDown>{sit}</SitDown><StandUp>{stand}</StandUp></FragmentList></AnimDB>"#
    )
}

fn level() -> String {
    let colliders =
        OBSTACLES.map(|(name, [x, y, z], [a, b, c], _)| json!({"name": name, "center": [-x, z, y], "half": [a, c, b]}));
    let seats = BENCHES
        .map(|(name, x)| json!({"name": name, "center": [-x, 0, 0.22], "half": [0.9, 0.16, 0.22], "owner": name}));
    let level = json!({
        "version": 1,
        "helpers": "SmartObjects.xml",
        "actorClasses": [{"id": 8, "name": "Villager", "database": "villager.adb", "radius": 0.25}],
        "navmesh": {"vertices": [[-9, -6, 0], [9, -6, 0], [9, 6, 0], [-9, 6, 0]], "polygons": [[0, 1, 2, 3]]},
        "colliders": ([colliders, seats].concat()),
        "objects": BENCHES.map(|(name, x)| json!({"name": name, "helperSet": "Bench", "pos": [-x, 0, 0]})),
    });
    level.to_string()
}

fn scenery() -> Document {
    let mut shape = Shape::default();
    for (_, centre, half, colour) in OBSTACLES {
        shape.block(centre, half, colour);
    }
    for (_, x) in BENCHES {
        shape.block([x, 0.41, 0.0], [0.9, 0.03, 0.16], WOOD);
        shape.block([x - 0.78, 0.19, 0.0], [0.04, 0.19, 0.13], BARK).block(
            [x + 0.78, 0.19, 0.0],
            [0.04, 0.19, 0.13],
            BARK,
        );
    }
    Document {
        meshes: vec![Mesh { name: "Scenery".into(), joints: Vec::new(), weights: Vec::new(), ..shape.finish() }],
        ..Document::default()
    }
}

/// Every file of the village.
pub fn files() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        (LEVEL, level().into()),
        ("SmartObjects.xml", HELPERS.into()),
        ("fragments.xml", FRAGMENTS.into()),
        ("sides.xml", SIDES.into()),
        ("villager.adb", database().into()),
        ("villager.glb", villager().to_glb()),
        ("scenery.glb", scenery().to_glb()),
    ]
}

/// Stands in for a game's pathfinder: the next point to walk to, as x and z. The way to the other side of the benches
/// leads through a gap between two.
pub fn next_waypoint(from: Vec2, to: Vec2) -> Vec2 {
    let (gap, side) = (1.8f32.copysign(to.x), to.y.signum());
    match from.y * side {
        0.5.. => to,
        _ if (from.x - gap).abs() > 0.3 => Vec2::new(gap, -1.5 * side),
        _ => Vec2::new(gap, 1.3 * side),
    }
}
