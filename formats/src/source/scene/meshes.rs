//! Moves the meshes of the neutral model, and finds their prop points.

use super::{Mesh, PropPoint, Scene, Vertex};
use glam::{DAffine3, DMat3, Vec3};

impl Mesh {
    /// Adds vertices, and triangles whose corners count from the first of those.
    pub fn append(&mut self, vertices: Vec<Vertex>, triangles: &[[u32; 3]]) {
        let first = self.vertices.len() as u32;
        self.triangles.extend(triangles.iter().map(|corners| corners.map(|corner| first + corner)));
        self.vertices.extend(vertices);
    }

    /// Moves the vertices. The triangles go on facing outwards if `matrix` mirrors them.
    pub fn transform(&mut self, matrix: DAffine3) {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix.matrix3;
        let mirrors = matrix.matrix3.determinant() < 0.0;
        // The cofactors turn normals as the inverse's transpose does, and exist for a flat matrix too.
        let normals = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if mirrors { -1.0 } else { 1.0 };
        for vertex in &mut self.vertices {
            vertex.position = matrix.transform_point3(Vec3::from(vertex.position).as_dvec3()).as_vec3().into();
            vertex.normal = (normals * Vec3::from(vertex.normal).as_dvec3()).normalize_or_zero().as_vec3().into();
        }
        if mirrors {
            self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
    }
}

impl Scene {
    /// Nodes called `prop_X` or `prop-X` as `X`, then the joints, then the model's origin as `root`.
    pub fn prop_points(&self) -> Vec<PropPoint> {
        let marked = self.nodes.iter().zip(0..).filter_map(|(node, at)| Some((node.prop_point_name()?, Some(at))));
        let joints = self.joints.iter().map(|&node| (self.nodes[node].name.as_str(), Some(node)));
        let points = marked.chain(joints).chain([("root", None)]);
        points.map(|(name, node)| PropPoint { name: name.into(), node, offset: DAffine3::IDENTITY }).collect()
    }
}
