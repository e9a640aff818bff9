//! A banner that waves by its morph targets, and the clip of a man who holds it up.

use crate::army::clip::{Clip, document};
use crate::army::colours::{BRASS, LINEN, TEAM, WOOD};
use crate::army::human::bearing::SWORD;
use crate::army::human::{self, AIM_R, ELBOWS, HAND_R};
use crate::army::motion::{Changes, wave};
use crate::army::shape::{Shape, leaning, upright};
use crate::gltf_writer::{Channel, Document, Interpolation, Keys, Mesh, MorphTarget, Node, Take};
use glam::Vec3;

/// How far the cloth reaches from the pole.
const FLY: f64 = 1.4;
const STRIPS: u8 = 20;
const KEYS: u8 = 16;

/// Two standing waves, a quarter of a cycle apart in space and in time, add up to one that runs along the cloth.
const WAVES: [(&str, f64); 2] = [("ripple", 0.0), ("billow", 0.25)];

/// It is gripped at its origin, as a weapon is, with the pole along +Z and the cloth along +Y.
pub fn banner() -> Document {
    let pole = [(-0.7, 0.018, WOOD), (1.35, 0.018, BRASS), (1.41, 0.045, BRASS), (1.55, 0.0, BRASS)];
    let cloth = Vec::from_iter((0..=STRIPS).map(|strip| {
        let out = f64::from(strip) / f64::from(STRIPS);
        (FLY * out, 0.0, 0.004, 0.38 - 0.16 * out, if (7..11).contains(&strip) { LINEN } else { TEAM })
    }));
    let shape = Shape::default()
        .tube(leaning(90.0, [0.0; 3]), 6, &pole.map(|(z, radius, colour)| (z, 0.0, radius, radius, colour)))
        .tube(upright(0.0, 0.0, 0.95), 4, &cloth)
        .finish();

    let morph_targets = WAVES.map(|(name, lag)| {
        let swing = |&[_, y, _]: &[f32; 3]| {
            // The pole stays as it is.
            let out = (f64::from(y) - 0.05).max(0.0) / FLY;
            let swing = out.sqrt() * wave(1.6 * out - lag);
            [0.14 * swing as f32, 0.0, 0.08 * swing as f32]
        };
        MorphTarget { name: name.into(), positions: shape.positions.iter().map(swing).collect(), ..Default::default() }
    });
    // With no normals, each triangle is lit by the way that it faces.
    let mesh = Mesh {
        name: "banner".into(),
        node: Some(0),
        normals: Vec::new(),
        morph_targets: morph_targets.into(),
        ..shape
    };

    let phases = || (0..=KEYS).map(|key| f64::from(key) / f64::from(KEYS));
    let channel = Channel {
        node: 0,
        interpolation: Interpolation::Linear,
        times: phases().map(|phase| 0.8 * phase as f32).collect(),
        keys: Keys::Weights(phases().flat_map(|phase| WAVES.map(|(_, lag)| wave(phase - lag) as f32)).collect()),
    };
    let takes = vec![Take { name: "Flutter".into(), channels: vec![channel] }];
    Document { nodes: vec![Node::new("banner", None, Vec3::ZERO)], skin: Vec::new(), meshes: vec![mesh], takes }
}

/// A file with the infantryman's skeleton and no mesh, as a mod's clips come.
pub fn hoist() -> Document {
    const RAISED: Changes = &[(HAND_R, [-0.42, 0.05, 0.42]), (AIM_R, [-85.0, 0.0, 4.0]), (ELBOWS, [15.0, 30.0, 0.0])];
    let clip = Clip::new("Hoist", "hoist", 45, |phase| {
        let mut controls = SWORD.standing().with(RAISED);
        controls[HAND_R].y += 0.04 * wave(phase);
        human::pose(controls)
    });
    document(&human::RIG, Vec::new(), &[clip])
}
