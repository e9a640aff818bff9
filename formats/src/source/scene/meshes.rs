//! Joins and moves the meshes of the neutral model, and finds their prop points.

use super::{Binding, Mesh, MorphTarget, Part, PropPoint, Scene, Vertex, VertexExtras};
use glam::{DAffine3, DMat3, Vec3, Vec4};
use std::collections::HashMap;
use std::ops::Range;

impl Mesh {
    /// A mesh with nothing in it yet.
    pub fn new(name: String, binding: Binding) -> Self {
        let (vertices, triangles, points, targets, parts, extras, levels) = Default::default();
        Self { name, binding, vertices, triangles, points, targets, parts, extras, levels }
    }

    /// Adds a part: its vertices, their extras if they have any, and triangles whose corners count from the first of
    /// those vertices.
    pub fn append(&mut self, part: Part, vertices: Vec<Vertex>, extras: Vec<VertexExtras>, triangles: &[[u32; 3]]) {
        self.extend(vertices, extras, triangles);
        self.parts.extend((!triangles.is_empty()).then_some(Part { triangle_count: triangles.len() as u32, ..part }));
    }

    fn extend(&mut self, vertices: Vec<Vertex>, extras: Vec<VertexExtras>, triangles: &[[u32; 3]]) {
        let first = self.vertices.len() as u32;
        self.triangles.extend(triangles.iter().map(|corners| corners.map(|corner| first + corner)));
        if !extras.is_empty() {
            self.fill_extras();
            self.extras.extend(extras);
        }
        self.vertices.extend(vertices);
        if !self.extras.is_empty() {
            self.fill_extras();
        }
    }

    /// Gives the vertices that have no extras those that say nothing more.
    pub(super) fn fill_extras(&mut self) {
        self.extras.extend(self.vertices[self.extras.len()..].iter().map(plain_extras));
    }

    /// Finishes what a reader has made: it adds the tangents that are missing, and drops extras that say nothing.
    pub(in crate::source) fn finish_surface(&mut self) {
        self.change_every_level(|level| {
            level.add_missing_tangents();
            if level.extras.iter().zip(&level.vertices).all(|(extras, vertex)| *extras == plain_extras(vertex)) {
                level.extras = Vec::new();
            }
        });
    }

    /// Each part, with its place among the triangles.
    pub fn part_ranges(&self) -> impl Iterator<Item = (&Part, Range<usize>)> {
        self.parts.iter().scan(0, |end, part| {
            let start = std::mem::replace(end, *end + part.triangle_count as usize);
            Some((part, start..*end))
        })
    }

    /// Calls `change` for each of its lower levels of detail, and then for itself.
    pub fn change_every_level(&mut self, mut change: impl FnMut(&mut Self)) {
        self.levels.iter_mut().for_each(&mut change);
        change(self);
    }

    /// Sets what moves it and its levels of detail.
    pub fn rebind(&mut self, binding: Binding) {
        self.change_every_level(|level| level.binding = binding);
    }

    /// A copy of its coarsest level of detail, which may be itself, that can serve as a level.
    fn coarsest(&self) -> Self {
        let Self { name, binding, vertices, triangles, parts, extras, .. } = self.levels.last().unwrap_or(self);
        let (vertices, triangles, parts, extras) = (vertices.clone(), triangles.clone(), parts.clone(), extras.clone());
        Self { vertices, triangles, parts, extras, ..Self::new(name.clone(), *binding) }
    }

    /// Adds another mesh's vertices, triangles, parts and morph targets. Targets of one name and default weight become
    /// one. Levels of detail are joined in pairs, and the mesh that has fewer repeats its coarsest.
    pub fn join(&mut self, mut other: Self) {
        while self.levels.len() != other.levels.len() {
            let fewer = if self.levels.len() < other.levels.len() { &mut *self } else { &mut other };
            fewer.levels.push(fewer.coarsest());
        }
        self.levels.iter_mut().zip(other.levels).for_each(|(level, its)| level.join(its));
        let first = self.vertices.len() as u32;
        self.extend(other.vertices, other.extras, &other.triangles);
        self.parts.extend(other.parts);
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

    /// Changes the tangents to suit vertices that are about to be moved. `matrix` gives what will multiply a vertex's
    /// position.
    pub fn transform_tangents(&mut self, matrix: impl Fn(&Vertex) -> DMat3) {
        let extras = self.extras.iter_mut().zip(&self.vertices);
        for (VertexExtras { tangent, .. }, vertex) in extras.filter(|(extras, _)| extras.tangent[3] != 0.0) {
            let matrix = matrix(vertex);
            let side = if matrix.determinant() < 0.0 { -tangent[3] } else { tangent[3] };
            let along = (matrix * Vec4::from(*tangent).truncate().as_dvec3()).try_normalize();
            *tangent = along.map_or([0.0; 4], |along| along.as_vec3().extend(side).into());
        }
    }

    /// Changes the tangents, the parts' transforms and the winding to suit vertices that the caller moves by `matrix`.
    pub fn transform_surface(&mut self, matrix: DAffine3) {
        self.transform_tangents(|_| matrix.matrix3);
        self.parts.iter_mut().for_each(|part| part.transform = matrix * part.transform);
        if matrix.matrix3.determinant() < 0.0 {
            self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
    }

    /// Moves the vertices of every level. The triangles go on facing outwards if `matrix` mirrors them.
    pub fn transform(&mut self, matrix: DAffine3) {
        self.levels.iter_mut().for_each(|level| level.transform(matrix));
        self.transform_surface(matrix);
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix.matrix3;
        let mirrors = matrix.matrix3.determinant() < 0.0;
        // The cofactors turn normals as the inverse's transpose does, and exist for a flat matrix too.
        let normals = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if mirrors { -1.0 } else { 1.0 };
        self.transform_deltas(|_| [matrix.matrix3, normals]);
        for vertex in &mut self.vertices {
            vertex.position = matrix.transform_point3(Vec3::from(vertex.position).as_dvec3()).as_vec3().into();
            vertex.normal = (normals * Vec3::from(vertex.normal).as_dvec3()).normalize_or_zero().as_vec3().into();
        }
    }
}

/// What a vertex of a mesh without extras counts as having.
fn plain_extras(vertex: &Vertex) -> VertexExtras {
    VertexExtras { own_colour: vertex.colour, ..VertexExtras::default() }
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
