//! Rigid meshes. What a hand holds is gripped at its origin and points along +Z, with its edge downwards.

use glam::{DAffine3, dvec3};

use super::colours::*;
use super::rig::{Place, turn};
use super::shape::{Shape, leaning, upright};
use crate::gltf_writer::Mesh;

fn ahead() -> DAffine3 {
    leaning(90.0, [0.0; 3])
}

pub fn sword() -> Mesh {
    let blade = [(0.07, 0.0, 0.009, 0.034, BLADE), (0.68, 0.0, 0.008, 0.029, BLADE), (0.82, 0.0, 0.0, 0.0, BLADE)];
    Shape::default()
        .tube(ahead(), 4, &[(-0.11, 0.0, 0.022, 0.026, BRASS), (-0.04, 0.0, 0.012, 0.012, BRASS)])
        .block([0.0, 0.0, 0.062], [0.016, 0.09, 0.013], BRASS)
        .tube(ahead(), 4, &blade)
        .finish()
}

/// A shaft from `butt` to `neck`, and its head.
#[rustfmt::skip]
fn pole(butt: f64, neck: f64) -> Shape {
    let mut shape = Shape::default();
    shape.tube(ahead(), 4, &[
        (butt, 0.0, 0.016, 0.016, WOOD),
        (neck, 0.0, 0.015, 0.015, BLADE),
        (neck + 0.09, 0.0, 0.016, 0.042, BLADE),
        (neck + 0.32, 0.0, 0.0, 0.0, BLADE),
    ]);
    shape
}

pub fn spear() -> Mesh {
    pole(-0.85, 1.25).finish()
}

pub fn lance() -> Mesh {
    let pennon = [(0.0, 1.55, 0.006, 0.15, TEAM), (0.24, 1.51, 0.006, 0.08, LINEN), (0.42, 1.45, 0.0, 0.0, LINEN)];
    pole(-0.8, 1.75).tube(leaning(180.0, [0.0; 3]), 4, &pennon).finish()
}

#[rustfmt::skip]
pub fn axe() -> Mesh {
    Shape::default()
        .tube(ahead(), 4, &[(-0.24, 0.0, 0.016, 0.02, WOOD), (0.62, 0.0, 0.016, 0.02, WOOD)])
        .tube(upright(0.0, 0.0, 0.54), 4, &[
            (0.05, 0.0, 0.025, 0.04, MAIL),
            (-0.06, 0.0, 0.02, 0.04, MAIL),
            (-0.14, -0.01, 0.01, 0.08, BLADE),
            (-0.19, -0.01, 0.002, 0.095, BLADE),
        ])
        .finish()
}

/// `field` and `ring` are its paint.
#[rustfmt::skip]
pub fn round_shield(field: Colour, ring: Colour) -> Mesh {
    Shape::default().tube(ahead(), 10, &[
        (0.035, 0.0, 0.29, 0.29, TEAM_DARK),
        (0.036, 0.0, 0.29, 0.29, BRASS),
        (0.06, 0.0, 0.33, 0.33, BRASS),
        (0.07, 0.0, 0.3, 0.3, field),
        (0.1, 0.0, 0.16, 0.16, ring),
        (0.11, 0.0, 0.075, 0.075, STEEL),
        (0.16, 0.0, 0.0, 0.0, STEEL),
    ]).finish()
}

#[rustfmt::skip]
pub fn kite_shield(field: Colour, band: Colour) -> Mesh {
    let boss = [(0.0, 0.0, 0.055, 0.055, BRASS), (0.05, 0.0, 0.0, 0.0, BRASS)];
    Shape::default().tube(upright(0.0, 0.0, 0.07), 6, &[
        (0.36, 0.0, 0.1, 0.012, field),
        (0.26, 0.0, 0.21, 0.025, field),
        (0.12, 0.0, 0.225, 0.03, band),
        (-0.02, 0.0, 0.21, 0.03, field),
        (-0.3, 0.0, 0.135, 0.022, field),
        (-0.56, 0.0, 0.0, 0.0, field),
    ]).tube(leaning(90.0, [0.0, 0.05, 0.095]), 6, &boss).finish()
}

/// Its origin is the nock.
#[rustfmt::skip]
pub fn arrow() -> Mesh {
    Shape::default().tube(ahead(), 3, &[
        (0.0, 0.0, 0.018, 0.018, LINEN),
        (0.17, 0.0, 0.006, 0.006, CUT_WOOD),
        (0.77, 0.0, 0.006, 0.006, MAIL),
        (0.78, 0.0, 0.014, 0.014, MAIL),
        (0.87, 0.0, 0.0, 0.0, MAIL),
    ]).finish()
}

#[rustfmt::skip]
pub fn quiver() -> Mesh {
    let slung = Place { rotation: turn(dvec3(0.0, 0.0, 20.0)), ..Place::default() };
    Shape::default().tube(slung.frame(), 5, &[
        (-0.3, 0.0, 0.045, 0.04, DARK_LEATHER),
        (0.2, 0.0, 0.06, 0.05, BRASS),
        (0.23, 0.0, 0.06, 0.05, DARK_LEATHER),
        (0.235, 0.0, 0.03, 0.025, CUT_WOOD),
        (0.31, 0.0, 0.035, 0.03, LINEN),
        (0.42, 0.0, 0.06, 0.045, LINEN),
    ]).finish()
}

pub fn logs() -> Mesh {
    let mut shape = Shape::default();
    for origin in [[0.04, 0.0, -0.05], [-0.09, -0.01, -0.12], [-0.03, 0.11, -0.02]] {
        let rings = [(-0.51, 0.055, CUT_WOOD), (-0.5, 0.065, BARK), (0.5, 0.06, CUT_WOOD)];
        shape.tube(leaning(84.0, origin), 6, &rings.map(|(y, radius, colour)| (y, 0.0, radius, radius, colour)));
    }
    shape.finish()
}

fn trunk(height: f64) -> Shape {
    let mut shape = Shape::default();
    let rings = [(0.0, 0.3), (0.35, 0.19), (height, 0.13)];
    shape.tube(upright(0.0, 0.0, 0.0), 6, &rings.map(|(y, radius)| (y, 0.0, radius, radius, BARK)));
    shape
}

pub fn pine() -> Mesh {
    let mut shape = trunk(2.2);
    for (y, radius, colour) in [(1.9, 1.35, 0x35663c), (2.9, 1.05, 0x3d7342), (3.85, 0.72, 0x478048)] {
        let cone = [(0.0, 0.0, radius, radius, colour), (1.0 + 0.7 * radius, 0.0, 0.0, 0.0, colour)];
        shape.tube(DAffine3::from_rotation_y(y) * upright(0.0, y, 0.0), 7, &cone);
    }
    shape.finish()
}

pub fn oak() -> Mesh {
    let mut shape = trunk(2.8);
    let crowns =
        [([0.0, 3.7, 0.0], 1.25, 0x5f9440), ([0.85, 2.9, 0.3], 0.9, 0x6da046), ([-0.75, 3.0, -0.35], 0.95, 0x54883c)];
    for (centre, size, colour) in crowns {
        let ball = [(-0.8, 0.45), (-0.3, 0.95), (0.35, 0.9), (0.85, 0.35)];
        let rings = ball.map(|(y, radius)| (y * size, 0.0, radius * size, radius * size, colour));
        shape.tube(leaning(25.0 * centre[0] + 10.0, centre), 6, &rings);
    }
    shape.finish()
}
