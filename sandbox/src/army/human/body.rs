//! Soldiers' bodies and clothes. Only the face is bare, so any head suits any body.

use super::{ARMS, CAPE_JOINTS, HEEL, LEGS, PELVIS, RIBS, RIG, SIDES, SPINE, TOE};
use crate::army::colours::*;
use crate::army::shape::{Shape, leaning, upright};
use crate::gltf_writer::Mesh;

/// The colours of the chest, shoulders, sleeves, skirt, legs and boots.
pub type Outfit = [Colour; 6];

pub const PLATE: Outfit = [STEEL, STEEL, TEAM, TEAM, WOOL, MAIL];
pub const SURCOAT: Outfit = [TEAM, MAIL, MAIL, TEAM, WOOL, DARK_LEATHER];
pub const JERKIN: Outfit = [LEATHER, TEAM, TEAM, TEAM_DARK, WOOL, DARK_LEATHER];
pub const SMOCK: Outfit = [TEAM, LINEN, LINEN, TEAM_DARK, WOOL, LEATHER];

#[rustfmt::skip]
pub fn body([chest, shoulders, sleeves, skirt, legs, boots]: Outfit) -> Mesh {
    let mut shape = Shape::default();
    shape.bind(&RIG, &[PELVIS, SPINE, RIBS]).tube(upright(0.0, 0.0, 0.0), 8, &[
        (0.7, 0.0, 0.15, 0.12, skirt),
        (0.88, 0.0, 0.185, 0.125, skirt),
        (1.02, 0.0, 0.16, 0.115, DARK_LEATHER),
        (1.08, 0.0, 0.15, 0.11, chest),
        (1.3, 0.012, 0.195, 0.14, chest),
        (1.44, 0.0, 0.205, 0.115, shoulders),
        (1.51, -0.005, 0.08, 0.07, shoulders),
    ]);
    shape.bind(&RIG, &[PELVIS]).block([0.0, 1.045, 0.113], [0.03, 0.028, 0.008], BRASS);
    for ((arm, leg), side) in ARMS.into_iter().zip(LEGS).zip(SIDES) {
        let (shoulder, hip) = (upright(0.23 * side, 0.0, 0.0), upright(0.1 * side, 0.0, 0.0));
        shape.bind(&RIG, &[arm, arm + 1]).tube(shoulder, 5, &[
            (1.5, 0.0, 0.04, 0.05, shoulders),
            (1.43, 0.0, 0.075, 0.085, shoulders),
            (1.32, 0.0, 0.066, 0.072, sleeves),
            (1.13, 0.0, 0.046, 0.05, sleeves),
            (1.03, 0.0, 0.05, 0.052, DARK_LEATHER),
            (0.85, 0.0, 0.032, 0.034, DARK_LEATHER),
        ]);
        shape.bind(&RIG, &[arm + 2]).block([0.23 * side, 0.82, 0.0], [0.04, 0.046, 0.046], LEATHER);
        // Each thigh carries its half of the skirt, so that a knee never shows through.
        shape.bind(&RIG, &[PELVIS, leg, leg + 1]).tube(hip, 6, &[
            (0.95, 0.0, 0.07, 0.105, skirt),
            (0.69, 0.0, 0.105, 0.125, legs),
            (0.7, 0.0, 0.07, 0.08, legs),
            (0.5, 0.008, 0.056, 0.062, legs),
            (0.41, -0.004, 0.063, 0.07, boots),
            (0.07, -0.005, 0.04, 0.046, boots),
        ]);
        shape.bind(&RIG, &[leg + 2]).tube(leaning(90.0, [0.1 * side, 0.0, 0.0]), 4, &[
            (HEEL, 0.05, 0.045, 0.05, DARK_LEATHER),
            (0.06, 0.05, 0.056, 0.05, DARK_LEATHER),
            (TOE, 0.022, 0.04, 0.022, DARK_LEATHER),
        ]);
    }
    shape.finish()
}

#[rustfmt::skip]
pub fn cape() -> Mesh {
    Shape::default().bind(&RIG, &[RIBS, CAPE_JOINTS[0], CAPE_JOINTS[1]]).tube(upright(0.0, 0.0, 0.0), 6, &[
        (1.53, -0.03, 0.1, 0.07, TEAM),
        (1.41, -0.13, 0.22, 0.035, TEAM),
        (1.08, -0.17, 0.25, 0.025, TEAM),
        (0.78, -0.18, 0.29, 0.015, LINEN),
        (0.73, -0.18, 0.295, 0.012, LINEN),
    ]).finish()
}
