//! Takes triangles out of a mesh with meshoptimizer. The vertices that stay are not changed, so their weights stay sound.

use glam::Vec3;
use optimesh::simplifier::{self, Attributes, SimplifyTarget, VertexData};
use optimesh::vcacheoptimizer::optimize_vertex_cache;
use std::collections::HashMap;
use throng_formats::bank::surfaces::Level;
use throng_formats::bank::{Tables, Vertex};

/// No level is asked to have fewer.
pub const FEWEST_TRIANGLES: u32 = 32;
/// A level is kept only if it has at most this share of the triangles of the one before.
const MOST_KEPT: f64 = 0.75;
/// The simplifier stops at this error, as a share of the mesh's size, however many triangles are left.
const MOST_ERROR: f32 = 0.2;
/// How much a change of 1 in a normal, a texture coordinate or a colour counts, against moving by the mesh's size.
const NORMAL_WEIGHT: f32 = 0.1;
const UV_WEIGHT: f32 = 1.0;
const COLOUR_WEIGHT: f32 = 0.5;
/// The same for a position in a test pose.
const POSE_WEIGHT: f32 = 2.0;

/// A mesh in the form that meshoptimizer wants: equal vertices are one, and no vertex is in two parts.
pub struct Simplifier {
    indices: Vec<u32>,
    /// For each vertex here, its part and its place among the mesh's own vertices.
    origins: Vec<(usize, u32)>,
    positions: Vec<[f32; 3]>,
    attributes: Vec<f32>,
    weights: Vec<f32>,
    /// Marks the vertices on a seam that must stay one.
    seams: Vec<u8>,
    part_count: usize,
}

impl Simplifier {
    /// `shapes` has the positions of the vertices in each pose, the still one first.
    pub fn new(t: &Tables, whole: &Level, shapes: &[Vec<Vec3>]) -> Self {
        let (vertices, extras) = (whole.vertices.of(t.vertices), whole.extras.of(t.surfaces.extras));
        let parts = whole.parts.of(t.surfaces.parts);
        let (mut indices, mut origins, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        for (part, record) in parts.iter().enumerate() {
            for &corner in record.triangles.of(whole.triangles.of(t.triangles)).as_flattened() {
                let more = extras.get(corner as usize).map(bytemuck::bytes_of);
                let content = (part, bytemuck::bytes_of(&vertices[corner as usize]), more);
                indices.push(*known.entry(content).or_insert_with(|| {
                    origins.push((part, corner));
                    origins.len() as u32 - 1
                }));
            }
        }

        let positions = Vec::from_iter(origins.iter().map(|&(_, own)| shapes[0][own as usize].to_array()));
        let size = simplifier::simplify_scale(positions.as_flattened(), positions.len(), size_of::<[f32; 3]>());
        let mut weights = [&[NORMAL_WEIGHT; 3][..], &[UV_WEIGHT; 2], &[COLOUR_WEIGHT; 3]].concat();
        weights.extend(shapes[1..].iter().flat_map(|_| [POSE_WEIGHT; 3]));
        let mut attributes = Vec::new();
        for &(_, own) in &origins {
            let Vertex { normal, uv, colour, .. } = vertices[own as usize];
            attributes.extend(normal.into_iter().chain(uv).chain(colour[..3].iter().map(|&it| f32::from(it) / 255.0)));
            attributes.extend(shapes[1..].iter().flat_map(|shape| (shape[own as usize] / size.max(1e-12)).to_array()));
        }

        // A seam between two materials or two joints must stay. One in a texture only adds to the cost of an edge, since art
        // that takes its colours from a palette has such a seam round every face.
        let side = |&(part, own): &(usize, u32)| {
            let Vertex { joints, weights, .. } = vertices[own as usize];
            (part, joints, weights)
        };
        let (mut seams, mut first_at) = (vec![0; origins.len()], HashMap::new());
        for (place, position) in positions.iter().enumerate() {
            let first = *first_at.entry(position.map(|it| (it + 0.0).to_bits())).or_insert(place);
            if side(&origins[first]) != side(&origins[place]) {
                seams[place] = simplifier::SIMPLIFY_VERTEX_PROTECT;
            }
        }
        Self { indices, origins, positions, attributes, weights, seams, part_count: parts.len() }
    }

    /// Up to `count` levels, each with about half the triangles of the one before. Each gives the triangles of every part.
    pub fn levels(&self, count: u32) -> Vec<Vec<Vec<[u32; 3]>>> {
        let (mut levels, mut left) = (Vec::new(), self.indices.len() / 3);
        while levels.len() < count as usize && left / 2 >= FEWEST_TRIANGLES as usize {
            let indices = self.simplify(left / 2);
            if indices.is_empty() || (indices.len() / 3) as f64 > MOST_KEPT * left as f64 {
                break;
            }
            left = indices.len() / 3;
            let mut parts = vec![Vec::new(); self.part_count];
            for corners in indices.as_chunks::<3>().0 {
                let [first, second, third] = corners.map(|corner| self.origins[corner as usize]);
                parts[first.0].push([first.1, second.1, third.1]);
            }
            levels.push(parts);
        }
        levels
    }

    /// It starts from the whole mesh each time, so that errors do not add up from level to level.
    fn simplify(&self, triangles: usize) -> Vec<u32> {
        let count = self.positions.len();
        let mut kept = vec![0; self.indices.len()];
        let (len, _) = simplifier::simplify_with_attributes(
            &mut kept,
            &self.indices,
            &VertexData { positions: self.positions.as_flattened(), count, stride: size_of::<[f32; 3]>() },
            &Attributes {
                data: &self.attributes,
                stride: size_of_val(&self.weights[..]),
                weights: &self.weights,
                count: self.weights.len(),
            },
            Some(&self.seams),
            &SimplifyTarget {
                target_index_count: 3 * triangles,
                target_error: MOST_ERROR,
                // Not `SIMPLIFY_PRUNE`, which takes a sword's blade for a loose piece and drops it.
                options: simplifier::SIMPLIFY_PERMISSIVE,
            },
        );
        let mut ordered = vec![0; len];
        optimize_vertex_cache(&mut ordered, &kept[..len], count);
        ordered
    }
}
