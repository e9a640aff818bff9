//! Moves and merges the meshes of the neutral model.

use super::scene::{Binding, Mesh, PropPoint, Scene, Skin, SkinJoint, StillPose};
use glam::{DAffine3, DMat3, Vec3};

impl Mesh {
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
        let marked = self.nodes.iter().enumerate().filter_map(|(index, node)| {
            let name = node.name.strip_prefix("prop_").or(node.name.strip_prefix("prop-"))?;
            (!name.is_empty()).then_some((name, Some(index)))
        });
        let joints = self.joints.iter().map(|&node| (self.nodes[node].name.as_str(), Some(node)));
        let points = marked.chain(joints).chain([("root", None)]);
        points.map(|(name, node)| PropPoint { name: name.into(), node, offset: DAffine3::IDENTITY }).collect()
    }

    /// One mesh, called `name`, that draws what the meshes at the indices `parts` do. It has the first part's points.
    ///
    /// In a scene with joints it is skinned, and its skin is added to the scene: the first skin among the parts in its
    /// own order, then the entries that others add, and one for each rigid part. Otherwise it is rigid, in model space.
    pub fn merge_meshes(&mut self, name: &str, parts: &[usize]) -> Mesh {
        let points = parts.first().map(|&first| self.meshes[first].points.clone()).unwrap_or_default();
        let binding = Binding::Rigid { node: None };
        let mut merged = Mesh { name: name.into(), binding, vertices: Vec::new(), triangles: Vec::new(), points };
        let first_skin = parts.iter().find_map(|&part| match self.meshes[part].binding {
            Binding::Skinned { skin, still } => Some((self.skins[skin].clone(), still)),
            Binding::Rigid { .. } => None,
        });
        let (Skin { joints: mut palette }, still) = first_skin.unwrap_or((Skin::default(), StillPose::Rest));
        let mut place = |entry: SkinJoint| {
            let place = palette.iter().position(|known| *known == entry).unwrap_or(palette.len());
            if place == palette.len() {
                palette.push(entry);
            }
            // A palette that passes this is far beyond the limit that the baker refuses.
            place.min(u16::MAX.into()) as u16
        };
        let rest = self.pose(None);
        for &part in parts {
            let mut part = self.meshes[part].clone();
            match part.binding {
                Binding::Skinned { skin, .. } => {
                    let places: Vec<u16> = self.skins[skin].joints.iter().map(|&entry| place(entry)).collect();
                    for vertex in &mut part.vertices {
                        vertex.joints = vertex.joints.map(|joint| places[usize::from(joint)]);
                    }
                }
                Binding::Rigid { node } => {
                    // With its vertices in model space, the part is in its place even when drawn without a palette.
                    let at = node.map_or(DAffine3::IDENTITY, |node| rest[node]);
                    let at = if self.joints.is_empty() || at.inverse().is_finite() { at } else { DAffine3::IDENTITY };
                    part.transform(at);
                    if !self.joints.is_empty() {
                        let joints = [place(SkinJoint { node, inverse_bind: at.inverse() }), 0, 0, 0];
                        for vertex in &mut part.vertices {
                            (vertex.joints, vertex.weights) = (joints, [1.0, 0.0, 0.0, 0.0]);
                        }
                    }
                }
            }
            let first = merged.vertices.len() as u32;
            merged.triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|corner| corner + first)));
            merged.vertices.append(&mut part.vertices);
        }
        if !palette.is_empty() {
            merged.binding = Binding::Skinned { skin: self.skins.len(), still };
            self.skins.push(Skin { joints: palette });
        }
        merged
    }
}
