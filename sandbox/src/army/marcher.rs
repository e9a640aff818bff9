//! The spearman as one file for a graph: his gear is part of him, and his walk and run cover the ground.

use glam::DVec3;

use super::colours::{LINEN, TEAM};
use super::human::{HEEL, RIG, TOE, bearing, body, headgear};
use super::{clip, props};
use crate::gltf_writer::{Keys, Mesh};

/// The ends of a sole, from its ankle.
pub const SOLE: [[f32; 3]; 2] = [[0.0, -0.08, HEEL as f32], [0.0, -0.08, TOE as f32]];

/// The bytes of a `.glb` with the takes `Idle`, `Walk` and `Run`.
pub fn model() -> Vec<u8> {
    let gear = [
        ("head", "prop_helmet", headgear::head(headgear::LOOKS[0].1)),
        ("helmet", "prop_helmet", headgear::conical()),
        ("spear", "prop_weapon_R", props::spear()),
        ("shield", "prop_weapon_L", props::round_shield(TEAM, LINEN)),
    ];
    let worn = gear.into_iter().filter_map(|(name, point, mesh)| {
        let &(_, joint, place) = RIG.points.iter().find(|(own, ..)| *own == point)?;
        Some(mesh.pinned(name, joint?, DVec3::from(place).as_vec3()))
    });
    let meshes = worn.chain([Mesh { name: "body".into(), ..body::body(body::SURCOAT) }]).collect();
    let mut document = clip::document(&RIG, meshes, &bearing::SPEAR.clips());
    for take in &mut document.takes {
        let Some(gait) = bearing::GAITS.iter().find(|gait| gait.take == take.name) else { continue };
        for channel in take.channels.iter_mut().filter(|channel| channel.node == 0) {
            if let Keys::Translation(places) = &mut channel.keys {
                places
                    .iter_mut()
                    .zip(&channel.times)
                    .for_each(|(place, time)| place.z += time * 100.0 / gait.speed as f32);
            }
        }
    }
    document.to_glb()
}
