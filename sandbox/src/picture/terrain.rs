//! Ground that is not flat.

use glam::{Vec3A, vec2, vec3a};

use super::view::SHADE;
use super::{Camera, View, landscape};

/// A ray looks for the ground in steps of this share of its length.
const STEP: f32 = 0.01;
/// In soldiers' heights; there is only sky beyond.
const FARTHEST: f32 = 120.0;

pub(super) struct Terrain {
    height: fn(f32, f32) -> f32,
    /// One over the ground's depth, for each sample; 0 for the sky.
    pub nearness: Vec<f32>,
}

impl Terrain {
    fn above(&self, point: Vec3A) -> f32 {
        point.y - (self.height)(point.x, point.z)
    }

    /// How far a sunbeam falls from a point to the ground. The guesses converge, as no slope is as steep as the beam.
    pub fn fall(&self, point: Vec3A, sun: Vec3A) -> f32 {
        (0..5).fold(0.0, |fall, _| fall + self.above(point - sun * (fall / sun.y)))
    }

    /// Whether a sample shows ground of about this nearness, and not a hill in front of it.
    pub fn shows(&self, sample: usize, nearness: f32) -> bool {
        (self.nearness[sample] / nearness - 1.0).abs() < 0.15
    }
}

impl View {
    /// As [`new`](Self::new), with ground that has a height for each x and z.
    pub fn with_hills(
        camera: &Camera,
        size: [u16; 2],
        supersampling: u8,
        soldier_height: f32,
        height: fn(f32, f32) -> f32,
    ) -> Self {
        let mut view = Self::new(camera, size, supersampling, soldier_height);
        let (side, rays) = (view.supersampling, view.projection.inverse());
        let ([width, rows], eye) = (view.size.map(|pixels| pixels * side), rays.translation);
        let mut terrain = Terrain { height, nearness: vec![0.0; width * rows] };
        let mut sums = vec![[Vec3A::ZERO; 2]; view.backdrop.len()];
        for column in 0..width {
            // Up a column the ground only gets farther, so each ray starts from about where the last one met it.
            let mut depth = 0.05 * soldier_height;
            for row in (0..rows).rev() {
                let ray = rays.transform_vector3a(vec3a(column as f32 + 0.5, row as f32 + 0.5, 1.0));
                let above = |depth: f32| terrain.above(eye + ray * depth);
                depth /= 1.0 + STEP;
                while depth < FARTHEST * soldier_height && above(depth * (1.0 + STEP)) > 0.0 {
                    depth *= 1.0 + STEP;
                }
                let colours = if depth < FARTHEST * soldier_height {
                    let [before, after] = [depth, depth * (1.0 + STEP)].map(above);
                    let met = depth * (1.0 + STEP * (before / (before - after)).clamp(-1.0, 1.0));
                    let footprint = 4.0 * met * rays.matrix3.x_axis.length() * side as f32;
                    terrain.nearness[row * width + column] = met.recip();
                    let grass = view.hillside(&terrain, eye + ray * met, footprint);
                    [grass, grass * SHADE].map(|colour| view.through_haze(colour, met).map(f32::from).into())
                } else {
                    [landscape::sky(ray.normalize()); 2]
                };
                let sum = &mut sums[row / side * view.size[0] + column / side];
                *sum = [0, 1].map(|shaded| sum[shaded] + colours[shaded] / (side * side) as f32);
            }
        }
        view.backdrop = sums.iter().map(|sum| sum.map(|colour| colour.round().as_u8vec3().into())).collect();
        view.terrain = Some(terrain);
        view
    }

    /// Grass is lit by its slope, more strongly than is true, since nothing else shows the hills' shape.
    fn hillside(&self, terrain: &Terrain, point: Vec3A, footprint: f32) -> Vec3A {
        let reach = 0.02 * self.soldier_height;
        let rise = |along: Vec3A| terrain.above(point + along * reach) - terrain.above(point - along * reach);
        let normal = vec3a(rise(Vec3A::X), 2.0 * reach, rise(Vec3A::Z)).normalize();
        let grass = landscape::grass(vec2(point.x, point.z) / self.soldier_height, footprint / self.soldier_height);
        grass * (1.0 + 0.9 * (normal.dot(self.sun) - self.sun.y))
    }
}
