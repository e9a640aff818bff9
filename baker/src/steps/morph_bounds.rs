//! Where morph targets can take a mesh's vertices, so that bounds hold a mesh whatever its weights.

use glam::{BVec3, DVec3, Vec3};
use std::collections::BTreeMap;
use throng_formats::source::scene::{Mesh, Scene, Vertex};

/// Points whose convex hull holds the mesh, each with its vertex: every vertex as it is stored, and the corners of the box
/// in which its targets move it. Each weight is taken to run from 0 to 1, and to any key that a take has for it.
pub fn outline<'a>(scene: &Scene, mesh: &'a Mesh) -> impl Iterator<Item = (&'a Vertex, DVec3)> + use<'a> {
    let mut boxes = BTreeMap::<u32, [DVec3; 2]>::new();
    for target in &mesh.targets {
        let keys = scene.takes.iter().filter_map(|take| take.curves.get(&target.name)).flat_map(|curve| &curve.values);
        let changes = keys.chain(&[0.0, 1.0]).map(|weight| weight - target.default_weight);
        let range = changes.fold([0.0, 0.0], |[least, most], change| [change.min(least), change.max(most)]);
        for delta in &target.deltas {
            let [one, other] = range.map(|change| Vec3::from(delta.position).as_dvec3() * change);
            let [min, max] = boxes.entry(delta.vertex).or_default();
            *min += one.min(other);
            *max += one.max(other);
        }
    }
    let stored = |vertex: &Vertex| Vec3::from(vertex.position).as_dvec3();
    let corners = boxes.into_iter().flat_map(move |(vertex, [min, max])| {
        let vertex = &mesh.vertices[vertex as usize];
        let sides = (0..8).map(|corner| BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0));
        sides.map(move |sides| (vertex, stored(vertex) + DVec3::select(sides, max, min)))
    });
    let levels = mesh.levels.iter().flat_map(|level| &level.vertices);
    mesh.vertices.iter().chain(levels).map(move |vertex| (vertex, stored(vertex))).chain(corners)
}
