//! What every frame shares: the camera, the light and the empty field.

use glam::{Affine3A, Vec2, Vec3A, vec2, vec3a};

use super::landscape;
use super::terrain::Terrain;

/// Where the picture is taken from. It must be above the ground, and not look straight down.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    /// Where it is.
    pub eye: [f32; 3],
    /// What is in the middle of the picture.
    pub target: [f32; 3],
    /// In degrees, from the picture's top to its bottom.
    pub field_of_view: f32,
}

// Colours are sRGB from 0 to 255, and light multiplies them as they are.
const SUNLIGHT: Vec3A = vec3a(0.52, 0.46, 0.34);
const SKYLIGHT: Vec3A = vec3a(0.66, 0.7, 0.8);
const GROUNDLIGHT: Vec3A = vec3a(0.5, 0.5, 0.44);
pub(super) const SHADE: Vec3A = vec3a(0.62, 0.68, 0.76);

/// The empty field, as one camera sees it.
pub struct View {
    pub(super) size: [usize; 2],
    pub(super) supersampling: usize,
    /// From the world to x and y in samples, each times the depth, and the depth.
    pub(super) projection: Affine3A,
    /// Towards the sun.
    pub(super) sun: Vec3A,
    pub(super) soldier_height: f32,
    /// The depth at which haze begins.
    clear_depth: f32,
    /// One over the ground's depth, for each row of samples; 0 for the sky.
    pub(super) ground: Vec<f32>,
    /// In place of that, if the ground is not flat.
    pub(super) terrain: Option<Terrain>,
    /// Each pixel in the sun and in the shade.
    pub(super) backdrop: Vec<[[u8; 3]; 2]>,
}

impl View {
    /// `size` is in pixels, each the mean of `supersampling` by `supersampling` samples. `soldier_height`, in the
    /// world's units, sets the scale of the grass and the haze.
    pub fn new(camera: &Camera, size: [u16; 2], supersampling: u8, soldier_height: f32) -> Self {
        let (size, supersampling) = (size.map(|side| usize::from(side.max(1))), usize::from(supersampling.max(1)));
        let eye = Vec3A::from(camera.eye);
        let (ahead, distance) = (Vec3A::from(camera.target) - eye).normalize_and_length();
        let right = ahead.cross(Vec3A::Y).normalize();
        let down = ahead.cross(right);
        let centre = vec2(size[0] as f32, size[1] as f32) * supersampling as f32 / 2.0;
        let focal_length = centre.y / libm::tanf(camera.field_of_view.to_radians() / 2.0);
        let (across, downwards) = (right / focal_length, down / focal_length);
        let rays = Affine3A::from_cols(across, downwards, ahead - across * centre.x - downwards * centre.y, eye);
        let ray = |sample: Vec2| rays.transform_vector3a(sample.extend(1.0).into());
        let nearness = |ray: Vec3A| (-ray.y / eye.y).max(0.0);

        let mut view = Self {
            size,
            supersampling,
            projection: rays.inverse(),
            // Over the viewer's left shoulder, so that the side that he sees is lit and shadows fall into view.
            sun: (Vec3A::Y * 1.15 - right * 0.8 + right.cross(Vec3A::Y) * 0.5).normalize(),
            soldier_height,
            clear_depth: distance,
            ground: (0..size[1] * supersampling).map(|row| nearness(ray(vec2(0.0, row as f32 + 0.5)))).collect(),
            terrain: None,
            backdrop: Vec::new(),
        };
        let pixel = |index: usize| {
            let ray = ray((vec2((index % size[0]) as f32, (index / size[0]) as f32) + 0.5) * supersampling as f32);
            if nearness(ray) == 0.0 {
                return [bytes(landscape::sky(ray.normalize())); 2];
            }
            let depth = nearness(ray).recip();
            let place = (eye + ray * depth) / soldier_height;
            let footprint = depth * depth / eye.y * supersampling as f32 / focal_length / soldier_height;
            let grass = landscape::grass(vec2(place.x, place.z), footprint);
            [grass, grass * SHADE].map(|colour| view.through_haze(colour, depth))
        };
        view.backdrop = (0..size[0] * size[1]).map(pixel).collect();
        view
    }

    /// How a surface of this colour looks.
    pub(super) fn shade(&self, colour: Vec3A, normal: Vec3A, depth: f32) -> [u8; 3] {
        let light = GROUNDLIGHT.lerp(SKYLIGHT, 0.5 + 0.5 * normal.y) + SUNLIGHT * normal.dot(self.sun).max(0.0);
        self.through_haze(colour * light, depth)
    }

    pub(super) fn through_haze(&self, colour: Vec3A, depth: f32) -> [u8; 3] {
        let far = (depth - self.clear_depth).max(0.0);
        bytes(colour.lerp(landscape::HAZE, far / (far + 70.0 * self.soldier_height)))
    }
}

fn bytes(colour: Vec3A) -> [u8; 3] {
    colour.to_array().map(|channel| (channel + 0.5) as u8)
}
