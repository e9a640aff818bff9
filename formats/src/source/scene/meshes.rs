//! Joins and moves the meshes of the neutral model, and finds their prop points.

use super::{Binding, Mesh, MorphTarget, PropPoint, Scene, Vertex};
use glam::{DAffine3, DMat3, Vec3};
use std::collections::HashMap;

impl Mesh {
    /// A mesh with nothing in it yet.
    pub fn new(name: String, binding: Binding) -> Self {
        Self { name, binding, vertices: Vec::new(), triangles: Vec::new(), points: Vec::new(), targets: Vec::new() }
    }

    /// Adds vertices, and triangles whose corners count from the first of those.
    pub fn append(&mut self, vertices: Vec<Vertex>, triangles: &[[u32; 3]]) {
        let first = self.vertices.len() as u32;
        self.triangles.extend(triangles.iter().map(|corners| corners.map(|corner| first + corner)));
        self.vertices.extend(vertices);
    }

    /// Adds another mesh's vertices, triangles and morph targets. Targets of one name and default weight become one.
    pub fn join(&mut self, other: Self) {
        let first = self.vertices.len() as u32;
        self.append(other.vertices, &other.triangles);
        let identity = |target: &MorphTarget| (target.name.clone(), target.default_weight.to_bits());
        let mut places: HashMap<_, usize> = self.targets.iter().map(identity).zip(0..).collect();
        for mut target in other.targets {
            target.deltas.iter_mut().for_each(|delta| delta.vertex += first);
            match places.remove(&identity(&target)) {
                Some(place) => self.targets[place].deltas.append(&mut target.deltas),
                None => self.targets.push(target),
            }
        }
    }

    /// Changes the morph targets to suit vertices that are about to be moved. `matrices` gives what will multiply a
    /// vertex's position and what will multiply its normal, before that is brought back to unit length.
    pub fn transform_deltas(&mut self, matrices: impl Fn(&Vertex) -> [DMat3; 2]) {
        for delta in self.targets.iter_mut().flat_map(|target| &mut target.deltas) {
            let vertex = &self.vertices[delta.vertex as usize];
            let [positions, normals] = matrices(vertex);
            let length = (normals * Vec3::from(vertex.normal).as_dvec3()).length();
            let to_unit_length = if length > 0.0 { 1.0 / length } else { 0.0 };
            delta.position = (positions * Vec3::from(delta.position).as_dvec3()).as_vec3().into();
            delta.normal = (normals * Vec3::from(delta.normal).as_dvec3() * to_unit_length).as_vec3().into();
        }
    }

    /// Moves the vertices. The triangles go on facing outwards if `matrix` mirrors them.
    pub fn transform(&mut self, matrix: DAffine3) {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix.matrix3;
        let mirrors = matrix.matrix3.determinant() < 0.0;
        // The cofactors turn normals as the inverse's transpose does, and exist for a flat matrix too.
        let normals = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if mirrors { -1.0 } else { 1.0 };
        self.transform_deltas(|_| [matrix.matrix3, normals]);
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
