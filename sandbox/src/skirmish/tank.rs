//! A tank of rigid nodes, with no skin and no animation, and what its guns fire.

use crate::army::colours::{BRASS, Colour, MAIL, SOOT};
use crate::army::shape::{Shape, leaning, upright};
use crate::gltf_writer::{Document, Mesh, Node};
use glam::{DAffine3, Vec3, vec3};
use std::f64::consts::FRAC_PI_2;

const ARMOUR: Colour = 0x8c4a3c;
const TURRET: Colour = 0xc2503c;
const BARREL_LENGTH: f64 = 1.9;

#[rustfmt::skip]
fn hull() -> Mesh {
    let mut shape = Shape::default();
    shape.tube(leaning(90.0, [0.0; 3]), 4, &[
        (-2.4, 0.85, 0.85, 0.25, ARMOUR),
        (-2.1, 0.8, 0.9, 0.45, ARMOUR),
        (1.9, 0.8, 0.9, 0.45, ARMOUR),
        (2.6, 0.7, 0.85, 0.12, ARMOUR),
    ]);
    // The rear turret stands on a deck, so that its barrel clears the front one.
    shape.block([0.0, 1.55, -1.15], [0.8, 0.3, 0.85], ARMOUR);
    for side in [1.0, -1.0] {
        let track = [(-2.4, 0.55, 0.15), (-1.9, 0.42, 0.42), (1.8, 0.42, 0.42), (2.4, 0.6, 0.15)];
        shape.tube(leaning(90.0, [1.1 * side, 0.0, 0.0]), 4, &track.map(|(z, y, half)| (z, y, 0.22, half, SOOT)));
        shape.block([1.1 * side, 0.92, 0.0], [0.26, 0.03, 2.2], ARMOUR);
        for wheel in -2..=2 {
            let axle = upright(1.33 * side, 0.42, 0.82 * f64::from(wheel)) * DAffine3::from_rotation_z(FRAC_PI_2);
            shape.tube(axle, 10, &[-0.03, 0.03].map(|y| (y, 0.0, 0.3, 0.3, MAIL)));
        }
    }
    shape.finish()
}

fn turret() -> Mesh {
    let rings = [(0.0, 0.62, SOOT), (0.06, 0.68, TURRET), (0.55, 0.52, TURRET), (0.56, 0.22, MAIL), (0.66, 0.2, MAIL)];
    Shape::default().tube(DAffine3::IDENTITY, 8, &rings.map(|(y, size, colour)| (y, 0.0, size, size, colour))).finish()
}

/// Rings along +Z, each with its distance, radius and colour.
fn along_the_bore(rings: &[(f64, f64, Colour)]) -> Mesh {
    let rings = Vec::from_iter(rings.iter().map(|&(z, radius, colour)| (z, 0.0, radius, radius, colour)));
    Shape::default().tube(leaning(90.0, [0.0; 3]), 8, &rings).finish()
}

#[rustfmt::skip]
fn barrel() -> Mesh {
    along_the_bore(&[
        (0.3, 0.16, MAIL), (0.85, 0.13, MAIL), (0.86, 0.08, MAIL), (1.7, 0.07, BRASS), (1.71, 0.1, BRASS),
        (BARREL_LENGTH, 0.1, SOOT),
    ])
}

/// Each barrel's pivot is on its turret's axis, and all rest facing forwards.
pub fn tank() -> Document {
    let mut tank = Document::default();
    let mut add = |name: &str, parent, place, mesh: Option<Mesh>| {
        let node = Some(tank.nodes.len());
        tank.nodes.push(Node::new(name, parent, place));
        tank.meshes.extend(mesh.map(|mesh| Mesh { name: name.into(), node, ..mesh }));
        node
    };
    let hull = add("hull", None, Vec3::ZERO, Some(hull()));
    for (end, place) in [("front", vec3(0.0, 1.25, 1.1)), ("rear", vec3(0.0, 1.85, -1.15))] {
        let turret = add(&format!("turret_{end}"), hull, place, Some(turret()));
        let barrel = add(&format!("barrel_{end}"), turret, Vec3::Y * 0.3, Some(barrel()));
        add(&format!("muzzle_{end}"), barrel, Vec3::Z * BARREL_LENGTH as f32, None);
    }
    tank
}

fn alone(name: &str, mesh: Mesh) -> Document {
    Document { meshes: vec![Mesh { name: name.into(), ..mesh }], ..Document::default() }
}

pub fn flash() -> Document {
    alone("flash", along_the_bore(&[(0.0, 0.05, 0xff9a2a), (0.2, 0.22, 0xffd84a), (0.8, 0.0, 0xffd84a)]))
}

pub fn tracer() -> Document {
    alone("tracer", along_the_bore(&[(0.0, 0.025, 0xfff2a0), (1.0, 0.015, 0xfff2a0)]))
}
