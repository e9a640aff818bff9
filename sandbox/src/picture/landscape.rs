//! The colours of the ground and the sky, as sRGB from 0 to 255.

use glam::{Vec2, Vec3A, vec2, vec3a};

pub const HAZE: Vec3A = vec3a(196.0, 214.0, 214.0);

/// Smooth noise from 0 to 1, with features about 1 apart.
fn noise(place: Vec2) -> f32 {
    let cell = place.floor();
    let corner = |x: f32, y: f32| {
        let mixed = ((cell.x + x) as i32).wrapping_mul(0x2c1b_3c6d) ^ ((cell.y + y) as i32).wrapping_mul(0x297a_2d39);
        f32::from(((mixed ^ (mixed >> 15)).wrapping_mul(0x5851_f42d) >> 16) as u16) / 65535.0
    };
    let within = place - cell;
    let ease = within * within * (3.0 - 2.0 * within);
    let row = |y: f32| corner(0.0, y) + (corner(1.0, y) - corner(0.0, y)) * ease.x;
    row(0.0) + (row(1.0) - row(0.0)) * ease.y
}

/// `place` and `footprint`, the length of ground that one pixel covers, are in soldiers' heights.
pub fn grass(place: Vec2, footprint: f32) -> Vec3A {
    // Each layer is turned to hide the noise's grid, and fades before it is too fine for the pixels.
    let layer = |size: f32, angle: f32| {
        (noise(Vec2::from_angle(angle).rotate(place) / size) - 0.5) * (1.0 - footprint / size).max(0.0)
    };
    let ragged = 0.3 * layer(1.3, 2.0) + 0.14 * layer(0.4, 1.0) + 0.08 * layer(0.12, 3.0);
    // A few flat tones with ragged edges suit the faceted models, and a GIF neither bands them nor grows large.
    let step = |value: f32, edge: f32| ((value - edge) * 40.0).clamp(0.0, 1.0);
    let (lush, worn) = (layer(4.5, 0.5) + ragged, layer(6.0, 4.0) - ragged);
    vec3a(122.0, 156.0, 78.0)
        .lerp(vec3a(131.0, 163.0, 82.0), step(lush, -0.16))
        .lerp(vec3a(141.0, 169.0, 87.0), step(lush, 0.14))
        .lerp(vec3a(154.0, 171.0, 96.0), step(worn, 0.27))
        .lerp(vec3a(172.0, 168.0, 112.0), step(worn, 0.38))
}

/// Two ranges of hills under a clear sky.
pub fn sky(direction: Vec3A) -> Vec3A {
    let bearing = vec2(direction.x, direction.z);
    let mut colour = vec3a(222.0, 232.0, 236.0).lerp(vec3a(134.0, 180.0, 228.0), (direction.y * 4.0).min(1.0));
    for (height, roughness, paint) in
        [(0.06, 7.0, vec3a(186.0, 205.0, 220.0)), (0.028, 11.0, vec3a(174.0, 198.0, 202.0))]
    {
        let ridge = height * (0.8 * noise(bearing * roughness) + 0.2 * noise(bearing * roughness * 3.7));
        colour = colour.lerp(paint, ((ridge - direction.y) * 700.0).clamp(0.0, 1.0));
    }
    colour
}
