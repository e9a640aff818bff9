//! Builds flat-shaded meshes out of tubes.

use std::f64::consts::PI;

use glam::{DAffine3, DQuat, DVec3, dvec3};

use super::colours::{self, Colour};
use super::rig::{Place, Rig, turn};
use crate::gltf_writer::Mesh;

/// A tube's cross-section: its y and z in the tube's frame, half its width and depth, and the colour from here on.
pub type Ring = (f64, f64, f64, f64, Colour);

/// The frame of a tube that runs up or down.
pub fn upright(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_translation(dvec3(x, y, z))
}

/// The frame of a tube that leans forwards. At 90 degrees, a ring's y is ahead and its z is up.
pub fn leaning(degrees: f64, origin: [f64; 3]) -> DAffine3 {
    Place { position: origin.into(), rotation: turn(DVec3::X * degrees) * DQuat::from_rotation_y(PI) }.frame()
}

/// The distance over which one joint hands a tube on to the next.
const BLEND: f64 = 0.1;

#[derive(Clone, Copy)]
struct Corner {
    position: DVec3,
    joints: [u16; 4],
    weights: [f32; 4],
}

#[derive(Default)]
pub struct Shape {
    mesh: Mesh,
    chain: Vec<(u16, DVec3)>,
}

impl Shape {
    /// Skins what follows to these joints, listed in the order in which a tube passes them.
    pub fn bind(&mut self, rig: &Rig, joints: &[usize]) -> &mut Self {
        self.chain = joints.iter().map(|&joint| (joint as u16, rig.rest(joint))).collect();
        self
    }

    /// A closed tube through the rings, with a flat side towards its frame's +Z.
    pub fn tube(&mut self, frame: DAffine3, sides: usize, rings: &[Ring]) -> &mut Self {
        let heading = (rings[rings.len() - 1].0 - rings[0].0).signum();
        let half_side = PI / sides as f64;
        let outline = |&(y, z, width, depth, _): &Ring| -> Vec<Corner> {
            let (joints, weights) = self.skin(frame.transform_point3(dvec3(0.0, y, z)), frame.y_axis * heading);
            let corner = |side: usize| {
                let (sin, cos) = libm::sincos(heading * half_side * (2 * side + 1) as f64);
                let out = dvec3(width * sin, 0.0, depth * cos) / libm::cos(half_side);
                Corner { position: frame.transform_point3(dvec3(0.0, y, z) + out), joints, weights }
            };
            (0..sides).map(corner).collect()
        };
        let outlines: Vec<_> = rings.iter().map(outline).collect();
        for (pair, ring) in outlines.windows(2).zip(rings) {
            for side in 0..sides {
                let next = (side + 1) % sides;
                self.face(vec![pair[0][side], pair[0][next], pair[1][next], pair[1][side]], ring.4);
            }
        }
        self.face(outlines[0].iter().rev().copied().collect(), rings[0].4);
        self.face(outlines[rings.len() - 1].clone(), rings[rings.len() - 1].4);
        self
    }

    pub fn block(&mut self, [x, y, z]: [f64; 3], [width, height, depth]: [f64; 3], colour: Colour) -> &mut Self {
        self.tube(upright(x, y, z), 4, &[-height, height].map(|y| (y, 0.0, width, depth, colour)))
    }

    pub fn rod(&mut self, from: [f64; 3], to: [f64; 3], radius: f64, colour: Colour) -> &mut Self {
        let (direction, length) = (DVec3::from(to) - DVec3::from(from)).normalize_and_length();
        let place = Place { position: from.into(), rotation: DQuat::from_rotation_arc(DVec3::Y, direction) };
        self.tube(place.frame(), 3, &[0.0, length].map(|y| (y, 0.0, radius, radius, colour)))
    }

    pub fn finish(&mut self) -> Mesh {
        std::mem::take(&mut self.mesh)
    }

    fn skin(&self, centre: DVec3, axis: DVec3) -> ([u16; 4], [f32; 4]) {
        let mut skin = ([self.chain.first().map_or(0, |link| link.0), 0, 0, 0], [1.0, 0.0, 0.0, 0.0]);
        for pair in self.chain.windows(2) {
            let share = (0.5 + (centre - pair[1].1).dot(axis) / BLEND) as f32;
            if share >= 1.0 {
                skin = ([pair[1].0, 0, 0, 0], [1.0, 0.0, 0.0, 0.0]);
            } else if share > 0.0 {
                skin = ([pair[0].0, pair[1].0, 0, 0], [1.0 - share, share, 0.0, 0.0]);
            }
        }
        skin
    }

    /// A convex polygon. A ring that has shrunk to a point gives corners that coincide, and those are merged.
    fn face(&mut self, mut corners: Vec<Corner>, colour: Colour) {
        corners.dedup_by_key(|corner| corner.position);
        let count = corners.len();
        if count < 3 {
            return;
        }
        let spoke = |corner: usize| corners[corner].position - corners[0].position;
        let normal = (2..count).map(|corner| spoke(corner - 1).cross(spoke(corner))).sum::<DVec3>().normalize();
        let mesh = &mut self.mesh;
        let first = mesh.positions.len() as u32;
        mesh.triangles.extend((2..count as u32).map(|corner| [first, first + corner - 1, first + corner]));
        for corner in corners {
            mesh.positions.push(corner.position.as_vec3().into());
            mesh.normals.push(normal.as_vec3().into());
            mesh.colours.push(colours::linear(colour));
            if !self.chain.is_empty() {
                mesh.joints.push(corner.joints);
                mesh.weights.push(corner.weights);
            }
        }
    }
}
