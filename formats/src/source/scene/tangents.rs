//! Gives tangents to the vertices that have a normal map and came without them.

use super::{Mesh, TextureSlot};
use glam::{DVec3, Vec3};
use optimesh::tangentspace::{TANGENT_COMPATIBLE, TANGENT_ZERO_FALLBACK, VertexStream, generate_tangents};
use std::collections::{BTreeMap, HashMap};

/// The method compares every pair of triangles around a vertex. Where more than this many meet at one, the mesh is
/// worked through in batches of this size.
const MOST_AT_A_VERTEX: usize = 1024;

/// A triangle's corner: its position, its normal, and its place on the normal map with v upwards.
type Corner = [f32; 8];

/// A tangent of unit length, with the sign of `side`. Zeros if `along` has no direction.
pub fn unit_tangent(along: DVec3, side: f64) -> [f32; 4] {
    along.try_normalize().map_or([0.0; 4], |along| along.as_vec3().extend(if side < 0.0 { -1.0 } else { 1.0 }).into())
}

impl Mesh {
    /// Adds MikkTSpace tangents where a normal map needs them. That method gives one to each corner, and vertices are
    /// never split for it. So a vertex on a seam between mirrored halves takes the side that more of its corners have.
    pub(super) fn add_missing_tangents(&mut self) {
        // Parts whose normal maps lie alike are done together, so that tangents are smooth where they meet.
        let mut groups = BTreeMap::<_, Vec<u32>>::new();
        for (part, range) in self.part_ranges() {
            let Some(map) = part.material.as_ref().and_then(|it| it.texture(TextureSlot::Normal)) else { continue };
            let placement = (map.uv_set, map.transform.map(|row| row.map(f32::to_bits)));
            groups.entry(placement).or_default().extend(self.triangles[range].as_flattened());
        }
        for ((uv_set, rows), indices) in groups {
            self.fill_extras();
            if indices.iter().all(|&index| self.extras[index as usize].tangent[3] != 0.0) {
                continue;
            }
            let corner = |&index: &u32| {
                let (vertex, extras) = (&self.vertices[index as usize], &self.extras[index as usize]);
                let [u, v] = if uv_set == 0 { vertex.uv } else { extras.uv1 };
                let [u, v] = rows.map(|row| row.map(f32::from_bits)).map(|[a, b, c]| a * u + b * v + c);
                let ([x, y, z], [i, j, k]) = (vertex.position, vertex.normal);
                // Adding 0 makes −0 equal to it.
                [x, y, z, i, j, k, u, -v].map(|number| number + 0.0)
            };
            let tangents = corner_tangents(&Vec::from_iter(indices.iter().map(corner)));
            let mut by_vertex = Vec::from_iter(indices.into_iter().zip(tangents));
            by_vertex.sort_by_key(|&(index, _)| index);
            for corners in by_vertex.chunk_by(|a, b| a.0 == b.0) {
                let index = corners[0].0 as usize;
                if self.extras[index].tangent[3] == 0.0 {
                    self.extras[index].tangent = merged(corners, self.vertices[index].normal.into());
                }
            }
        }
    }
}

/// One tangent for a vertex's corners. Where the map gives no direction, any that lies in the surface serves.
fn merged(corners: &[(u32, [f32; 4])], normal: Vec3) -> [f32; 4] {
    let tangents = corners.iter().map(|&(_, [x, y, z, side])| (Vec3::new(x, y, z).as_dvec3(), f64::from(side)));
    let usable = tangents.filter(|(along, _)| along.is_finite() && *along != DVec3::ZERO);
    let side = if usable.clone().map(|(_, side)| side).sum::<f64>() < 0.0 { -1.0 } else { 1.0 };
    let along: DVec3 = usable.filter(|&(_, own)| own == side).map(|(along, _)| along).sum();
    let any = || normal.as_dvec3().try_normalize().map(|normal| normal.any_orthonormal_vector());
    unit_tangent(along.try_normalize().or_else(any).unwrap_or_default(), side)
}

/// A tangent for each corner, of which a triangle has three.
fn corner_tangents(corners: &[Corner]) -> Vec<[f32; 4]> {
    let mut meeting = HashMap::<_, usize>::new();
    corners.iter().for_each(|corner| *meeting.entry(corner.map(f32::to_bits)).or_default() += 1);
    let is_crowded = meeting.values().any(|&count| count > MOST_AT_A_VERTEX);
    let batch = if is_crowded { MOST_AT_A_VERTEX / 3 * 3 } else { corners.len() };
    let mut tangents = vec![[0.0; 4]; corners.len()];
    for (corners, tangents) in corners.chunks(batch).zip(tangents.chunks_mut(batch)) {
        let from = |first: usize| VertexStream { data: &corners.as_flattened()[first..], stride: size_of::<Corner>() };
        let options = TANGENT_COMPATIBLE | TANGENT_ZERO_FALLBACK;
        generate_tangents(tangents.as_flattened_mut(), None, from(0), from(3), from(6), corners.len(), options);
    }
    // The method takes the side from the winding, and some exporters wind a mirrored mesh against its normals.
    for (triangle, tangents) in corners.as_chunks::<3>().0.iter().zip(tangents.chunks_mut(3)) {
        let [a, b, c] = triangle.map(|corner| Vec3::from_slice(&corner));
        let normal: Vec3 = triangle.iter().map(|corner| Vec3::from_slice(&corner[3..])).sum();
        if (b - a).cross(c - a).dot(normal) < 0.0 {
            tangents.iter_mut().for_each(|tangent| tangent[3] = -tangent[3]);
        }
    }
    tangents
}
