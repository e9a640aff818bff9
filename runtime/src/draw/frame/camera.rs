//! A point of view: what it sees, and how large that is on its screen.

use crate::{Bounds, Error, Result};
use ultraviolet::{Mat4, Vec3};
use wide::f32x8;

/// The most cameras in one call.
pub(crate) const MAX_CAMERAS: usize = 8;

pub(crate) fn check_cameras(cameras: &[Camera]) -> Result<()> {
    let count = cameras.len();
    if count > MAX_CAMERAS {
        return Err(Error::argument(format_args!("there are {count} cameras, and one call takes {MAX_CAMERAS}")));
    }
    cameras.iter().enumerate().try_for_each(|(number, camera)| camera.check(number))
}

/// A camera as the shaders' `ThrongCamera`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct GpuCamera {
    planes: [[f32; 4]; 6],
    depth: [f32; 4],
    focal_length: f32,
    pixels_of_error: f32,
    level: u32,
    smallest_pixels: f32,
}

/// One view of a crowd for [`Span::draw`](crate::Span::draw), such as the player's or a shadow map's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The planes around what it sees, with their normals inwards: all their `x`, then `y`, `z` and `w`.
    planes: [[f32; 8]; 4],
    /// The last row of its matrix, which gives a point's depth. That is 1 everywhere if it is orthographic.
    depth: (Vec3, f32),
    /// How many pixels a length of 1 covers at a depth of 1.
    focal_length: f32,
    pixels_of_error: f32,
    /// How many of its pixels count as one when an actor's way of posing is chosen.
    pose_pixels: f32,
    pub(super) level: Option<u8>,
    culls: bool,
}

impl Camera {
    /// `to_clip` is the projection times the view: it takes the game's space to clip space. It may be perspective or
    /// orthographic, and its depth may run from 0 or from −1, or be reversed. `height` is the picture's, in pixels.
    pub fn new(to_clip: impl Into<Mat4>, height: f32) -> Self {
        let [x, y, z, w] = to_clip.into().transposed().cols;
        // A depth from −1 holds one from 0, so no convention loses an actor.
        let sides = [w + x, w - x, w + y, w - y, w + z, w - z, w + x, w + x];
        Self {
            planes: std::array::from_fn(|axis| sides.map(|plane| plane[axis])),
            depth: (w.truncated(), w.w),
            focal_length: y.truncated().mag() * height / 2.0,
            pixels_of_error: 1.0,
            pose_pixels: 1.0,
            level: None,
            culls: true,
        }
    }

    /// Draws each mesh at the coarsest of its levels whose error covers at most so many pixels. Otherwise that is 1.
    #[must_use]
    pub fn error_within(self, pixels: f32) -> Self {
        Self { pixels_of_error: pixels, level: None, ..self }
    }

    /// Draws each mesh at one level instead, where 0 is the whole mesh. A mesh with fewer shows its coarsest.
    #[must_use]
    pub fn at_level(self, level: u8) -> Self {
        Self { level: Some(level), ..self }
    }

    /// Has it also see what is up to this far outside its view, in the game's units. An engine that draws its shadows from
    /// the same batches then keeps those that fall into the picture. Tiers and levels are chosen as before.
    #[must_use]
    pub fn with_margin(mut self, distance: f32) -> Self {
        let [x, y, z, offsets] = &mut self.planes;
        for (side, offset) in offsets.iter_mut().enumerate() {
            *offset += distance * Vec3::new(x[side], y[side], z[side]).mag();
        }
        self
    }

    /// Marks it as a shadow map's. Actors are then posed as for a picture an eighth as high, so that a large map does not put
    /// far actors in a fine tier or on the CPU. Levels and props are chosen as before.
    #[must_use]
    pub fn for_shadows(self) -> Self {
        Self { pose_pixels: 8.0, ..self }
    }

    /// Has it see every actor, for an engine that culls by itself.
    #[must_use]
    pub fn without_culling(self) -> Self {
        Self { culls: false, ..self }
    }

    /// `smallest_pixels` is the size of the smallest prop that it is to draw.
    pub(crate) fn for_gpu(&self, smallest_pixels: f32) -> GpuCamera {
        let Self { planes, depth: (axis, offset), focal_length, pixels_of_error, level, .. } = *self;
        let plane = |side: usize| if self.culls { planes.map(|numbers| numbers[side]) } else { [0.0; 4] };
        let (depth, level) = ([axis.x, axis.y, axis.z, offset], level.map_or(u32::MAX, u32::from));
        let pixels_of_error = pixels_of_error.min(f32::MAX);
        GpuCamera { planes: std::array::from_fn(plane), depth, focal_length, pixels_of_error, level, smallest_pixels }
    }

    fn check(&self, number: usize) -> Result<()> {
        let fault = if !self.planes.as_flattened().iter().all(|number| number.is_finite()) {
            "its matrix is not finite, or else its margin"
        } else if !self.focal_length.is_normal() || self.focal_length < 0.0 {
            "its height must be finite and above 0, and its matrix must not flatten the picture"
        } else if self.pixels_of_error.is_nan() || self.pixels_of_error < 0.0 {
            "its error must be 0 or more pixels"
        } else {
            return Ok(());
        };
        Err(Error::argument(format_args!("camera {number}: {fault}")))
    }

    /// Whether any of a box in the game's space may be in view.
    #[inline]
    pub(crate) fn sees(&self, bounds: &Bounds) -> bool {
        let (low, high, mut distance) = (bounds.min(), bounds.max(), f32x8::from(self.planes[3]));
        for axis in 0..3 {
            let normals = f32x8::from(self.planes[axis]);
            distance += (normals * low[axis]).fast_max(normals * high[axis]);
        }
        !self.culls || !distance.simd_lt(f32x8::ZERO).any()
    }

    /// The length that counts as a pixel for the pose of an actor in a ball.
    #[inline]
    pub(crate) fn pixel_at(&self, centre: Vec3, radius: f32) -> f32 {
        self.true_pixel_at(centre, radius) * self.pose_pixels
    }

    /// The length that a pixel covers at the nearest point of a ball; 0 if that reaches the camera.
    #[inline]
    fn true_pixel_at(&self, centre: Vec3, radius: f32) -> f32 {
        let (axis, offset) = self.depth;
        ((axis.dot(centre) + offset).abs() - radius * axis.mag()).max(0.0) / self.focal_length
    }

    /// The error that a mesh in that ball may have.
    #[inline]
    pub(super) fn error_at(&self, centre: Vec3, radius: f32) -> f32 {
        self.true_pixel_at(centre, radius) * self.pixels_of_error
    }
}
