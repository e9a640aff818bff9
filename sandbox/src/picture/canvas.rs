//! Draws the meshes of one frame.

use std::ops::Range;

use glam::{Affine3A, Mat3A, U8Vec3, Vec3A, Vec4, vec3a};

use super::{Image, View};

/// A corner of a mesh.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vertex {
    /// In the mesh's space.
    pub position: [f32; 3],
    /// Zero to use each triangle's own.
    pub normal: [f32; 3],
    /// Places in the palette.
    pub joints: [u16; 4],
    /// They sum to 1. Without a palette they are ignored.
    pub weights: [f32; 4],
    /// sRGB. With an alpha of 0 it is multiplied by the team's colour.
    pub colour: [u8; 4],
}

/// A vertex in the world. Points on the canvas are x and y in samples, and one over the depth.
struct Placed {
    point: Vec3A,
    shadow: Vec3A,
    position: Vec3A,
    normal: Vec3A,
    colour: Vec3A,
}

/// What a sample shows: the backdrop in the sun or the shade (0 and 1, as it is indexed), or a mesh's colour.
type Sample = [u8; 4];
const SUNLIT: u8 = 0;
const SHADED: u8 = 1;
const MESH: u8 = 2;

/// One frame being drawn.
pub struct Canvas<'a> {
    view: &'a View,
    samples: Vec<Sample>,
    /// One over each sample's depth.
    nearness: Vec<f32>,
    // Kept between meshes only for their memory.
    placed: Vec<Placed>,
    joints: Vec<Affine3A>,
}

impl View {
    /// An empty frame.
    pub fn canvas(&self) -> Canvas<'_> {
        let width = self.size[0] * self.supersampling;
        let mut nearness = Vec::with_capacity(width * self.ground.len());
        match &self.terrain {
            Some(terrain) => nearness.extend(&terrain.nearness),
            None => self.ground.iter().for_each(|&ground| nearness.extend(std::iter::repeat_n(ground, width))),
        }
        let samples = vec![[0, 0, 0, SUNLIT]; nearness.len()];
        Canvas { view: self, samples, nearness, placed: Vec::new(), joints: Vec::new() }
    }
}

impl Canvas<'_> {
    /// Draws a mesh, flat-shaded, and its shadow on the ground. Matrices are 3x4, row by row.
    ///
    /// A triangle is seen from the side that `(b − a) × (c − a)` points to. One that reaches behind the camera or names
    /// a vertex that is not there is left out, and a joint that is not in the palette does not move.
    pub fn draw(
        &mut self,
        vertices: impl IntoIterator<Item = Vertex>,
        triangles: &[[u32; 3]],
        palette: Option<&[[f32; 12]]>,
        world: &[f32; 12],
        team: [u8; 3],
    ) {
        let world = affine(world);
        self.place(vertices, palette.unwrap_or_default(), world, team);
        let Self { view, samples, nearness, placed, .. } = self;
        let size = view.size.map(|side| side * view.supersampling);
        let handedness = world.matrix3.determinant().signum();
        for triangle in triangles {
            let [Some(a), Some(b), Some(c)] = triangle.map(|corner| placed.get(corner as usize)) else { continue };
            let outwards = (b.position - a.position).cross(c.position - a.position) * handedness;
            if outwards.dot(view.sun) > 0.0 {
                scan([a.shadow, b.shadow, c.shadow], size, |_, _, span| {
                    if view.terrain.as_ref().is_none_or(|terrain| terrain.shows(span.start, a.shadow.z)) {
                        samples[span].iter_mut().for_each(|sample| sample[3] = sample[3].max(SHADED));
                    }
                });
            }

            let plane = (b.point - a.point).cross(c.point - a.point);
            if plane.z * handedness >= 0.0 {
                continue;
            }
            let (across, down) = (-plane.x / plane.z, -plane.y / plane.z);
            // Most triangles of a distant soldier cover no sample, so shading waits for the first that does.
            let mut paint = None;
            scan([a.point, b.point, c.point], size, |x, y, span| {
                let [red, green, blue] = *paint.get_or_insert_with(|| {
                    let normal =
                        (a.normal + b.normal + c.normal).try_normalize().unwrap_or_else(|| outwards.normalize());
                    view.shade((a.colour + b.colour + c.colour) / 3.0, normal, a.point.z.recip())
                });
                let mut near = a.point.z + across * (x - a.point.x) + down * (y - a.point.y);
                for (sample, nearest) in samples[span.clone()].iter_mut().zip(&mut nearness[span]) {
                    if near > *nearest {
                        (*sample, *nearest) = ([red, green, blue, MESH], near);
                    }
                    near += across;
                }
            });
        }
    }

    fn place(
        &mut self,
        vertices: impl IntoIterator<Item = Vertex>,
        palette: &[[f32; 12]],
        world: Affine3A,
        team: [u8; 3],
    ) {
        let Self { view, placed, joints, .. } = self;
        joints.clear();
        joints.extend(palette.iter().map(|joint| world * affine(joint)));
        let tint = U8Vec3::from(team).as_vec3a() / 255.0;
        let sunbeam = view.projection.transform_vector3a(view.sun / view.sun.y);
        let nearest = 0.01 * view.soldier_height;
        let divide = |point: Vec3A| if point.z > nearest { point.with_z(1.0) / point.z } else { Vec3A::NAN };
        placed.clear();
        placed.extend(vertices.into_iter().map(|vertex| {
            let weights = if joints.is_empty() { Vec4::X } else { vertex.weights.into() };
            let (mut position, mut normal) = (Vec3A::ZERO, Vec3A::ZERO);
            for (joint, weight) in vertex.joints.into_iter().zip(weights.to_array()).filter(|pair| pair.1 != 0.0) {
                let joint = joints.get(usize::from(joint)).unwrap_or(&world);
                position += joint.transform_point3a(vertex.position.into()) * weight;
                normal += joint.transform_vector3a(vertex.normal.into()) * weight;
            }
            let seen = view.projection.transform_point3a(position);
            let [red, green, blue, alpha] = vertex.colour.map(f32::from);
            let colour = vec3a(red, green, blue) * if alpha == 0.0 { tint } else { Vec3A::ONE };
            let height = view.terrain.as_ref().map_or(position.y, |terrain| terrain.fall(position, view.sun));
            let is_buried = view.terrain.is_some() && height < -0.02 * view.soldier_height;
            let shadow = if is_buried { Vec3A::NAN } else { divide(seen - sunbeam * height.max(0.0)) };
            Placed { point: divide(seen), shadow, position, normal, colour }
        }));
    }

    /// Averages the samples into pixels.
    pub fn finish(self) -> Image {
        let View { size: [width, height], supersampling: side, ref backdrop, .. } = *self.view;
        let mut pixels = Vec::with_capacity(width * height);
        let mut sums = vec![[0u32; 3]; width];
        let count = (side * side) as u32;
        for (band, backdrop) in self.samples.chunks(width * side * side).zip(backdrop.chunks(width)) {
            sums.fill([count / 2; 3]);
            for row in band.chunks(width * side) {
                for ((samples, behind), sum) in row.chunks_exact(side).zip(backdrop).zip(&mut sums) {
                    for &[red, green, blue, shows] in samples {
                        let colour = behind.get(usize::from(shows)).copied().unwrap_or([red, green, blue]);
                        *sum = [0, 1, 2].map(|channel| sum[channel] + u32::from(colour[channel]));
                    }
                }
            }
            pixels.extend(sums.iter().map(|sum| sum.map(|channel| (channel / count) as u8)));
        }
        Image { size: [width as u16, height as u16], pixels }
    }
}

fn affine(rows: &[f32; 12]) -> Affine3A {
    let column = |index: usize| vec3a(rows[index], rows[4 + index], rows[8 + index]);
    Affine3A { matrix3: Mat3A::from_cols(column(0), column(1), column(2)), translation: column(3) }
}

/// Calls `fill` for each row of samples whose centres are in the triangle, with the first one's x and y.
fn scan(corners: [Vec3A; 3], [width, height]: [usize; 2], mut fill: impl FnMut(f32, f32, Range<usize>)) {
    let [a, b, c] = corners;
    let first_after = |edge: f32, limit: usize| ((edge + 0.5) as u32 as usize).min(limit);
    let (low, high) = (a.min(b).min(c), a.max(b).max(c));
    let rows = first_after(low.y, height)..first_after(high.y, height);
    if rows.is_empty() || first_after(low.x, width) == first_after(high.x, width) || !(a + b + c).is_finite() {
        return;
    }
    let by_height = |p: Vec3A, q: Vec3A| if p.y <= q.y { (p, q) } else { (q, p) };
    let (a, b) = by_height(a, b);
    let (b, bottom) = by_height(b, c);
    let (top, middle) = by_height(a, b);
    // Two triangles that share an edge compute it alike, so no sample falls between them.
    let edge = |from: Vec3A, to: Vec3A| {
        let slope = (to.x - from.x) / (to.y - from.y);
        move |y: f32| from.x + slope * (y - from.y)
    };
    let (long, upper, lower) = (edge(top, bottom), edge(top, middle), edge(middle, bottom));
    for row in rows {
        let y = row as f32 + 0.5;
        let ends = [long(y), if y <= middle.y { upper(y) } else { lower(y) }];
        let [left, right] = [ends[0].min(ends[1]), ends[0].max(ends[1])].map(|x| first_after(x, width));
        if left < right {
            fill(left as f32 + 0.5, y, row * width + left..row * width + right);
        }
    }
}
