//! Picks a scene's joints and puts them in depth-first order.
//!
//! Every ancestor of a joint counts. One that never moves and scales evenly is folded into its children, which is
//! exact; any other becomes a helper joint. Still nodes below the last joint become offsets.

use super::morph_bounds;
use glam::{DAffine3, DVec3};
use serde::Serialize;
use throng_formats::bank::{self, MAX_JOINTS, NOMINAL_SIZE};
use throng_formats::source::scene::{Binding, Scene, Skin, Transform, make_unique};
use throng_formats::source::{Place, SourceError};

pub struct Rig {
    pub joints: Vec<Joint>,
    /// The joint that each of the scene's joints became.
    pub source_order: Vec<usize>,
    /// The diagonal of the box around the rest pose.
    pub size: f64,
    /// For each node of the scene.
    anchors: Vec<Anchor>,
}

/// It is serialised for the cache's keys, without the fields that move nothing.
#[derive(Serialize)]
pub struct Joint {
    #[serde(skip)]
    pub name: String,
    pub parent: Option<usize>,
    /// `None` for the helper that stands for the model itself, which is the last joint.
    pub node: Option<usize>,
    /// The folded nodes between the parent and this. Its scale is even.
    folded: Transform,
    pub rest: Transform,
    /// The vertices that follow it.
    #[serde(skip)]
    pub envelope: Envelope,
}

/// Where a node is, in terms of the rig.
#[derive(Clone, Copy)]
pub struct Anchor {
    /// `None` if it is fixed to the model.
    pub joint: Option<usize>,
    pub offset: DAffine3,
}

/// A box and a ball that both hold some points and the origin.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Envelope {
    pub min: DVec3,
    pub max: DVec3,
    pub radius: f64,
}

impl Envelope {
    pub fn record(&self) -> bank::Envelope {
        let bounds = bank::Bounds { min: self.min.as_vec3().into(), max: self.max.as_vec3().into() };
        bank::Envelope { bounds, radius: self.radius as f32 }
    }

    fn include(&mut self, point: DVec3) {
        (self.min, self.max) = (self.min.min(point), self.max.max(point));
        self.radius = self.radius.max(point.length());
    }
}

impl Joint {
    /// From the node's transform to the joint's.
    pub fn fold(&self, own: Transform) -> Transform {
        under(&self.folded, own)
    }
}

/// `above` scales evenly, so the product has no shear.
pub fn under(above: &Transform, own: Transform) -> Transform {
    Transform {
        translation: above.translation + above.rotation * own.translation * above.scale.x,
        rotation: above.rotation * own.rotation,
        scale: own.scale * above.scale.x,
    }
}

impl Rig {
    /// The rig has no joints if the scene has none.
    pub fn build(scene: &Scene) -> Result<Self, SourceError> {
        let order = scene.depth_first();
        let kept = nodes_to_keep(scene, &order);
        let mut rig = Self {
            joints: Vec::new(),
            source_order: Vec::new(),
            size: 0.0,
            anchors: vec![Anchor::MODEL; scene.nodes.len()],
        };
        let mut folded = vec![Transform::IDENTITY; scene.nodes.len()];
        for index in order {
            let node = &scene.nodes[index];
            let (above, anchor) = (node.parent.map_or(Transform::IDENTITY, |up| folded[up]), rig.anchor(node.parent));
            let rest = under(&above, node.rest);
            if kept[index] {
                rig.anchors[index].joint = Some(rig.joints.len());
                let (name, envelope) = (node.name.clone(), Envelope::default());
                rig.joints.push(Joint { name, parent: anchor.joint, node: Some(index), folded: above, rest, envelope });
            } else {
                folded[index] = rest;
                rig.anchors[index] = Anchor { offset: anchor.offset * node.rest.matrix(), ..anchor };
            }
        }
        rig.source_order = scene.joints.iter().filter_map(|&node| rig.anchors[node].joint).collect();
        if rig.joints.is_empty() {
            return Ok(rig);
        }
        if scene.skins.iter().flat_map(|skin| &skin.joints).any(|entry| rig.anchor(entry.node).joint.is_none()) {
            let (name, rest, envelope) = ("#model".into(), Transform::IDENTITY, Envelope::default());
            rig.joints.push(Joint { name, parent: None, node: None, folded: rest, rest, envelope });
        }
        let count = scene.skins.iter().map(|skin| skin.joints.len()).fold(rig.joints.len(), usize::max);
        if count > MAX_JOINTS {
            let message = format!("its rig has {count} joints, and the limit is {MAX_JOINTS}; split the file");
            return Err(SourceError::new(&scene.file, Place::File, message));
        }
        rig.name_joints();
        rig.wrap_vertices(scene);
        rig.size = rig.measure_size(NOMINAL_SIZE / scene.space.metres_per_unit.unwrap_or(1.0));
        Ok(rig)
    }

    /// Where a node is; `None` is the model.
    pub fn anchor(&self, node: Option<usize>) -> Anchor {
        node.map_or(Anchor::MODEL, |node| self.anchors[node])
    }

    /// For each entry of a skin, its joint and its inverse bind matrix.
    pub fn palette(&self, skin: &Skin) -> Vec<(usize, DAffine3)> {
        let entries = skin.joints.iter().map(|entry| (self.anchor(entry.node), entry.inverse_bind));
        entries.map(|(at, inverse)| (at.joint.unwrap_or(self.joints.len() - 1), at.offset * inverse)).collect()
    }

    /// A joint, and then its ancestors.
    pub fn line(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&at| self.joints[at].parent)
    }

    pub fn rest(&self) -> Vec<Transform> {
        self.joints.iter().map(|joint| joint.rest).collect()
    }

    /// Walks the hierarchy. `pose` is replaced by the joints in model space.
    pub fn model_space(&self, local: impl Iterator<Item = Transform>, pose: &mut Vec<DAffine3>) {
        pose.clear();
        for (joint, local) in self.joints.iter().zip(local) {
            pose.push(joint.parent.map_or(local.matrix(), |parent| pose[parent] * local.matrix()));
        }
    }

    pub fn rest_in_model_space(&self) -> Vec<DAffine3> {
        let mut pose = Vec::new();
        self.model_space(self.joints.iter().map(|joint| joint.rest), &mut pose);
        pose
    }

    /// The pose, relative to parents, in which a palette changes nothing. Joints that it lacks are at rest.
    pub fn bind_pose(&self, palette: &[(usize, DAffine3)]) -> Vec<Transform> {
        let mut bound = vec![None; self.joints.len()];
        for &(joint, inverse_bind) in palette.iter().filter(|(joint, _)| self.joints[*joint].node.is_some()) {
            bound[joint] = bound[joint].or(inverse(inverse_bind));
        }
        let (mut local, mut pose) = (self.rest(), Vec::<DAffine3>::new());
        for (index, joint) in self.joints.iter().enumerate() {
            let above = joint.parent.map_or(DAffine3::IDENTITY, |parent| pose[parent]);
            if let (Some(bound), Some(undo)) = (bound[index], inverse(above)) {
                local[index] = Transform::from_matrix(&(undo * bound));
            }
            pose.push(above * local[index].matrix());
        }
        local
    }

    /// The source's joints come first, so that a helper never takes a name from one.
    fn name_joints(&mut self) {
        let helpers = (0..self.joints.len()).filter(|joint| !self.source_order.contains(joint));
        let order: Vec<usize> = self.source_order.iter().copied().chain(helpers).collect();
        let mut names: Vec<String> = order.iter().map(|&joint| self.joints[joint].name.clone()).collect();
        make_unique(&mut names, |place| self.joints[order[place]].node.unwrap_or(self.anchors.len()));
        for (joint, name) in order.into_iter().zip(names) {
            self.joints[joint].name = name;
        }
    }

    /// A skinned vertex is a weighted mean of points that each follow one joint, so what holds those holds it.
    fn wrap_vertices(&mut self, scene: &Scene) {
        for mesh in &scene.meshes {
            let outline = morph_bounds::outline(scene, mesh);
            match mesh.binding {
                Binding::Skinned { skin, .. } => {
                    let palette = self.palette(&scene.skins[skin]);
                    for (vertex, position) in outline {
                        for (&entry, _) in vertex.joints.iter().zip(vertex.weights).filter(|(_, weight)| *weight > 0.0)
                        {
                            let (joint, inverse_bind) = &palette[usize::from(entry)];
                            self.joints[*joint].envelope.include(inverse_bind.transform_point3(position));
                        }
                    }
                }
                Binding::Rigid { node } => {
                    let Anchor { joint: Some(joint), offset } = self.anchor(node) else { continue };
                    outline.for_each(|(_, position)| {
                        self.joints[joint].envelope.include(offset.transform_point3(position))
                    });
                }
            }
        }
    }

    /// Joints that all lie in one place say nothing of the size. Then the vertices do, or else it is `otherwise`.
    fn measure_size(&self, otherwise: f64) -> f64 {
        let pose = self.rest_in_model_space();
        let places = || self.source_order.iter().map(|&joint| pose[joint].translation);
        let (min, max) = (places().fold(DVec3::MAX, DVec3::min), places().fold(DVec3::MIN, DVec3::max));
        let sizes =
            self.joints.iter().zip(&pose).map(|(joint, at)| at.matrix3 * (joint.envelope.max - joint.envelope.min));
        let (joints, vertices) = (min.distance(max), sizes.map(DVec3::length).fold(0.0, f64::max));
        let noise = 1e-6 * max.abs().max(min.abs()).max_element().max(otherwise * 1e-3);
        if joints > noise.max(0.01 * vertices) {
            joints
        } else if vertices > noise {
            vertices
        } else {
            otherwise
        }
    }
}

impl Anchor {
    const MODEL: Self = Self { joint: None, offset: DAffine3::IDENTITY };
}

/// The diagonal of the box around a scene's joints, given every node in model space.
pub fn spread(scene: &Scene, pose: &[DAffine3]) -> f64 {
    let places = || scene.joints.iter().map(|&node| pose[node].translation);
    places().fold(DVec3::MAX, DVec3::min).distance(places().fold(DVec3::MIN, DVec3::max))
}

/// The inverse of a matrix, if it has one that an `f32` can hold.
pub fn inverse(matrix: DAffine3) -> Option<DAffine3> {
    Some(matrix.inverse()).filter(|inverse| inverse.to_cols_array().iter().all(|&number| (number as f32).is_finite()))
}

fn nodes_to_keep(scene: &Scene, order: &[usize]) -> Vec<bool> {
    let flags = |nodes: &mut dyn Iterator<Item = usize>| {
        let mut flags = vec![false; scene.nodes.len()];
        nodes.for_each(|node| flags[node] = true);
        flags
    };
    let mut kept = flags(&mut scene.joints.iter().copied());
    if scene.joints.is_empty() {
        return kept;
    }
    let animated = flags(&mut scene.takes.iter().flat_map(|take| &take.tracks).map(|track| track.node));
    let mounts = scene.meshes.iter().map(|mesh| if let Binding::Rigid { node } = mesh.binding { node } else { None });
    let points = scene.meshes.iter().flat_map(|mesh| &mesh.points).map(|point| point.node);
    let entries = scene.skins.iter().flat_map(|skin| &skin.joints).map(|entry| entry.node);
    let mut needed = flags(&mut mounts.chain(points).chain(entries).flatten());
    let mut above_a_joint = vec![false; scene.nodes.len()];
    for &index in order.iter().rev() {
        let (node, scale) = (&scene.nodes[index], scene.nodes[index].rest.scale);
        // Exporters write an even scale with a different rounding on each axis.
        let even = scale.max_element() - scale.min_element() <= 1e-6 * scale.x.abs();
        kept[index] |= (needed[index] && animated[index]) || (above_a_joint[index] && !even);
        if let Some(parent) = node.parent {
            needed[parent] |= needed[index] || kept[index];
            above_a_joint[parent] |= above_a_joint[index] || kept[index];
        }
    }
    kept
}
