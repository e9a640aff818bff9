//! Heads and what is worn on them. The origin is the top of the neck.

use crate::army::colours::*;
use crate::army::shape::{Shape, leaning, upright};
use crate::gltf_writer::Mesh;

/// A name, and the colours of the skin, the hair and the chin.
pub const LOOKS: [(&str, [Colour; 3]); 4] = [
    ("fair", [0xf0c4a0, 0xd2a650, 0xf0c4a0]),
    ("ruddy", [0xe6ac88, 0x9c4a20, 0x9c4a20]),
    ("olive", [0xc8946a, 0x38281e, 0x38281e]),
    ("dark", [0x8a5a3c, 0x1f1a18, 0x8a5a3c]),
];

#[rustfmt::skip]
pub fn head([skin, hair, chin]: [Colour; 3]) -> Mesh {
    let mut shape = Shape::default();
    shape.tube(upright(0.0, 0.0, 0.0), 6, &[
        (-0.04, -0.005, 0.048, 0.05, skin),
        (0.015, 0.022, 0.055, 0.072, chin),
        (0.09, 0.01, 0.086, 0.098, skin),
        (0.21, 0.005, 0.086, 0.098, skin),
    ]);
    shape.tube(upright(0.0, 0.0, 0.0), 6, &[
        (0.06, -0.055, 0.065, 0.045, hair),
        (0.205, 0.0, 0.096, 0.11, hair),
        (0.265, 0.0, 0.055, 0.065, hair),
    ]);
    shape.tube(upright(0.0, 0.0, 0.104), 4, &[(0.095, 0.008, 0.016, 0.016, skin), (0.165, 0.0, 0.0, 0.0, skin)]);
    for x in [-0.038, 0.038] {
        let eye = [(0.006, 0.0, 0.013, 0.011, SOOT), (0.012, 0.0, 0.0, 0.0, SOOT)];
        shape.tube(leaning(90.0, [x, 0.148, 0.1]), 4, &eye);
    }
    shape.finish()
}

/// A bowl with a brow band and a guard for the neck, which rises to `peak`.
#[rustfmt::skip]
fn helmet(metal: Colour, band: Colour, peak: f64) -> Shape {
    let mut shape = Shape::default();
    shape.tube(upright(0.0, 0.0, 0.0), 8, &[
        (0.175, 0.0, 0.116, 0.124, band),
        (0.21, 0.0, 0.114, 0.122, metal),
        (0.275, 0.0, 0.08, 0.088, metal),
        (peak, 0.0, 0.0, 0.0, metal),
    ]);
    shape.tube(upright(0.0, 0.0, 0.0), 6, &[(0.03, -0.055, 0.105, 0.085, MAIL), (0.18, -0.03, 0.1, 0.088, MAIL)]);
    shape
}

#[rustfmt::skip]
pub fn crested() -> Mesh {
    helmet(STEEL, BRASS, 0.305).tube(leaning(90.0, [0.0, 0.0, 0.0]), 4, &[
        (-0.22, 0.19, 0.008, 0.06, TEAM),
        (-0.12, 0.29, 0.022, 0.07, TEAM),
        (0.0, 0.35, 0.024, 0.06, TEAM),
        (0.12, 0.335, 0.016, 0.05, TEAM),
    ]).finish()
}

#[rustfmt::skip]
pub fn plumed() -> Mesh {
    helmet(BRASS, BRASS, 0.32).tube(leaning(90.0, [0.0; 3]), 4, &[
        (0.0, 0.3, 0.012, 0.02, LINEN),
        (-0.07, 0.39, 0.035, 0.05, LINEN),
        (-0.19, 0.35, 0.03, 0.055, LINEN),
        (-0.27, 0.17, 0.0, 0.0, LINEN),
    ]).finish()
}

pub fn conical() -> Mesh {
    helmet(STEEL, MAIL, 0.37).block([0.0, 0.145, 0.126], [0.012, 0.045, 0.005], STEEL).finish()
}

#[rustfmt::skip]
fn brimmed(colour: Colour, band: Colour, brim: f64) -> Mesh {
    Shape::default().tube(upright(0.0, 0.0, 0.0), 8, &[
        (0.17, 0.0, brim, brim, colour),
        (0.21, 0.0, 0.114, 0.12, band),
        (0.24, 0.0, 0.106, 0.112, colour),
        (0.305, 0.0, 0.06, 0.065, colour),
    ]).finish()
}

pub fn kettle() -> Mesh {
    brimmed(STEEL, MAIL, 0.175)
}

pub fn straw_hat() -> Mesh {
    brimmed(STRAW, TEAM, 0.21)
}

#[rustfmt::skip]
pub fn hood() -> Mesh {
    Shape::default().tube(upright(0.0, 0.0, 0.0), 6, &[
        (-0.03, -0.03, 0.1, 0.09, TEAM_DARK),
        (0.12, -0.042, 0.112, 0.108, TEAM),
        (0.215, 0.0, 0.108, 0.13, TEAM),
        (0.29, -0.02, 0.06, 0.09, TEAM),
        (0.31, -0.15, 0.0, 0.0, TEAM),
    ]).finish()
}

#[rustfmt::skip]
pub fn cap() -> Mesh {
    Shape::default().tube(upright(0.0, 0.0, 0.0), 6, &[
        (0.185, 0.0, 0.104, 0.118, LEATHER),
        (0.22, 0.0, 0.104, 0.118, TEAM),
        (0.3, 0.015, 0.055, 0.07, TEAM),
        (0.33, 0.07, 0.0, 0.0, TEAM),
    ]).finish()
}
