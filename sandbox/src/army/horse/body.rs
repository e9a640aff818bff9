//! The horse's mesh, with its saddle and harness.

use super::{CREST, DOCK, LEGS, RIG, SKULL, SOLE, TRUNK};
use crate::army::colours::*;
use crate::army::shape::{Ring, Shape, leaning, upright};
use crate::gltf_writer::Mesh;

/// A name, and the colours of the coat, the mane and the lower legs.
pub const COATS: [(&str, [Colour; 3]); 4] = [
    ("bay", [0x8a5230, 0x2a211c, 0x33271f]),
    ("chestnut", [0xb06a34, 0xe0c48c, LINEN]),
    ("grey", [0xdedad2, 0x8c8884, 0x9a9690]),
    ("black", [0x3d3735, 0x1e1b1a, LINEN]),
];

#[rustfmt::skip]
pub fn body([coat, mane, socks]: [Colour; 3]) -> Mesh {
    let (standing, lengthwise) = (upright(0.0, 0.0, 0.0), leaning(90.0, [0.0; 3]));
    let mut shape = Shape::default();
    shape.bind(&RIG, &[TRUNK]).tube(lengthwise, 8, &[
        (-0.86, 1.24, 0.12, 0.13, coat),
        (-0.64, 1.23, 0.25, 0.26, coat),
        (-0.15, 1.16, 0.25, 0.28, coat),
        (0.45, 1.17, 0.24, 0.32, coat),
        (0.76, 1.18, 0.14, 0.19, coat),
    ]);
    shape.tube(lengthwise, 8, &[
        (-0.4, 1.19, 0.275, 0.295, LINEN),
        (-0.34, 1.18, 0.278, 0.305, TEAM),
        (0.3, 1.16, 0.272, 0.33, LINEN),
        (0.36, 1.16, 0.27, 0.335, LINEN),
    ]);
    shape.tube(lengthwise, 4, &[
        (-0.2, 1.55, 0.13, 0.08, DARK_LEATHER),
        (-0.08, 1.48, 0.17, 0.05, DARK_LEATHER),
        (0.18, 1.48, 0.15, 0.05, DARK_LEATHER),
        (0.28, 1.55, 0.05, 0.07, DARK_LEATHER),
    ]);
    shape.bind(&RIG, &[CREST]).tube(leaning(38.0, [0.0, 1.22, 0.5]), 6, &[
        (0.0, 0.0, 0.16, 0.27, coat),
        (0.4, 0.03, 0.105, 0.17, coat),
        (0.82, 0.0, 0.07, 0.1, coat),
    ]);
    shape.tube(leaning(38.0, [0.0, 1.22, 0.5]), 4, &[
        (0.08, 0.25, 0.02, 0.04, mane),
        (0.42, 0.22, 0.035, 0.07, mane),
        (0.88, 0.1, 0.025, 0.06, mane),
    ]);
    shape.bind(&RIG, &[SKULL]).tube(leaning(132.0, [0.0, 1.9, 0.98]), 6, &[
        (-0.07, 0.0, 0.055, 0.06, coat),
        (0.12, -0.02, 0.09, 0.125, coat),
        (0.35, 0.0, 0.06, 0.075, DARK_LEATHER),
        (0.39, 0.0, 0.058, 0.072, socks),
        (0.53, -0.005, 0.048, 0.055, socks),
    ]);
    for side in [1.0, -1.0] {
        let ear = [(0.0, 0.0, 0.026, 0.026, coat), (0.15, 0.01, 0.0, 0.0, coat)];
        shape.bind(&RIG, &[SKULL]).tube(upright(0.055 * side, 1.94, 0.97), 3, &ear);
        shape.block([0.078 * side, 1.845, 1.11], [0.014; 3], SOOT);
        let (pommel, bit) = ([0.12 * side, 1.64, 0.33], [0.08 * side, 1.62, 1.25]);
        shape.bind(&RIG, &[TRUNK, SKULL]).rod(pommel, bit, 0.006, DARK_LEATHER);
    }
    shape.bind(&RIG, &[DOCK, DOCK + 1]).tube(standing, 5, &[
        (1.42, -0.8, 0.03, 0.04, mane),
        (1.3, -0.93, 0.055, 0.065, mane),
        (1.0, -0.98, 0.07, 0.08, mane),
        (0.58, -0.97, 0.0, 0.0, mane),
    ]);
    let fore: [Ring; 5] = [
        (1.32, 0.5, 0.06, 0.12, coat),
        (0.98, 0.49, 0.085, 0.125, coat),
        (0.5, 0.5, 0.044, 0.05, coat),
        (0.4, 0.495, 0.034, 0.038, socks),
        (0.14, 0.48, 0.04, 0.044, SOOT),
    ];
    let hind: [Ring; 5] = [
        (1.36, -0.58, 0.07, 0.17, coat),
        (0.98, -0.55, 0.105, 0.2, coat),
        (0.55, -0.7, 0.046, 0.062, coat),
        (0.43, -0.69, 0.035, 0.042, socks),
        (0.14, -0.66, 0.04, 0.044, SOOT),
    ];
    for (top, rings) in LEGS.into_iter().zip([fore, fore, hind, hind]) {
        let fetlock = RIG.rest(top + 3);
        let hoof = (0.0, fetlock.z + SOLE[0].midpoint(SOLE[1]), 0.056, (SOLE[1] - SOLE[0]) / 2.0, SOOT);
        shape.bind(&RIG, &[top, top + 1, top + 2, top + 3]);
        shape.tube(upright(fetlock.x, 0.0, 0.0), 6, &[&rings[..], &[hoof]].concat());
    }
    shape.finish()
}
