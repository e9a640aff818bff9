//! The neutral model: what every reader fills and the baker reads. It is in the source's own axes and units.

mod curves;
mod formats;
mod images;
mod levels;
mod materials;
mod meshes;
mod morphs;
mod placing;
mod tangents;
mod vertices;

pub use crate::bank::surfaces::{AlphaMode, TextureSlot, VertexExtras, Wrap};
pub use crate::bank::{Vertex, curves::MorphDelta};
pub use curves::{Curve, Interpolation, MAX_KEYS, Take, Track, Value};
pub(super) use formats::extension;
pub use formats::{MODEL_EXTENSIONS, Siblings, is_model_file, split_full_name};
pub(super) use images::{Images, decode_data_uri, file_name};
pub use images::{MAX_IMAGE_BYTES, check_image, media_type};
pub(super) use levels::{LevelGroup, LowerMesh};
pub use materials::{Image, Material, Part, Texture};
pub(super) use morphs::Control;
pub use morphs::MorphTarget;
pub(super) use placing::Unplaced;
pub(super) use tangents::unit_tangent;
pub(super) use vertices::{Mender, Weigher, flip_v, from_srgb, vertex_colour};

use super::SourceError;
use glam::{DAffine3, DQuat, DVec3};
use serde::Serialize;
use std::collections::HashSet;

/// Nodes, with the meshes that hang on them and the takes that move them. It becomes at most one rig.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The file, as messages name it.
    pub file: String,
    /// The axes and units of everything here.
    pub space: SourceSpace,
    /// In any order, without cycles.
    pub nodes: Vec<Node>,
    /// The nodes that the source calls joints, in its order, each once. Empty if nothing can move.
    pub joints: Vec<usize>,
    /// The skins of the meshes. Equal ones may be repeated.
    pub skins: Vec<Skin>,
    /// What there is to draw.
    pub meshes: Vec<Mesh>,
    /// The animations.
    pub takes: Vec<Take>,
    /// What the reader skipped or mended.
    pub warnings: Vec<SourceError>,
    /// What is missing of its images, tangents, second texture coordinates and levels of detail. The meshes and takes
    /// are whole without those, so only a bake that carries images warns of them.
    pub surface_notes: Vec<SourceError>,
}

/// The axes and units of a source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SourceSpace {
    /// How its axes turn.
    pub handedness: Handedness,
    /// Which axis points up.
    pub up: UpAxis,
    /// The length of one unit, if the source says.
    pub metres_per_unit: Option<f64>,
}

impl SourceSpace {
    /// Right-handed, +Y up, metres.
    pub const GLTF: Self = Self { handedness: Handedness::Right, up: UpAxis::Y, metres_per_unit: Some(1.0) };
    /// Left-handed, +Y up, and a unit that the game calls a metre.
    pub const ZERO_AD: Self = Self { handedness: Handedness::Left, ..Self::GLTF };
}

impl Default for SourceSpace {
    fn default() -> Self {
        Self::GLTF
    }
}

/// How a space's axes turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handedness {
    /// With +X to the right and +Y up, +Z points at the viewer.
    Right,
    /// With +X to the right and +Y up, +Z points away.
    Left,
}

/// The axis that points up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum UpAxis {
    /// +Y.
    Y,
    /// +Z.
    Z,
}

impl UpAxis {
    /// Its unit vector.
    pub fn direction(self) -> DVec3 {
        if self == Self::Y { DVec3::Y } else { DVec3::Z }
    }
}

/// Scale, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Transform {
    /// In the parent's space.
    pub translation: DVec3,
    /// Of unit length.
    pub rotation: DQuat,
    /// Along the node's own axes. It may be negative or zero.
    pub scale: DVec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    /// The same transform as a matrix.
    #[inline]
    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// The parts of a matrix, which lose any shear. A mirror goes to the axis that leaves the least rotation, so a
    /// plain flip stays one, and an axis of length 0 still gives a finite rotation.
    pub fn from_matrix(matrix: &DAffine3) -> Self {
        let columns = [0, 1, 2].map(|axis| matrix.matrix3.col(axis));
        let mut scale = columns.map(DVec3::length);
        if matrix.matrix3.determinant() < 0.0 {
            let alignment = |axis: usize| columns[axis][axis] / scale[axis];
            let flipped = (1..3).fold(0, |least, axis| if alignment(axis) < alignment(least) { axis } else { least });
            scale[flipped] = -scale[flipped];
        }
        let known = [0, 1, 2].map(|axis| (columns[axis] * scale[axis].signum()).try_normalize());
        let first = (0..3).max_by_key(|&at| (known[at].is_some(), known[(at + 1) % 3].is_some(), 3 - at)).unwrap_or(0);
        let (second, third) = ((first + 1) % 3, (first + 2) % 3);
        let mut axes = DVec3::AXES;
        if let Some(axis) = known[first] {
            let across = known[second].unwrap_or(axes[second]).reject_from_normalized(axis);
            axes[first] = axis;
            axes[second] = if across.length() > 1e-9 { across.normalize() } else { axis.any_orthonormal_vector() };
            axes[third] = axis.cross(axes[second]);
        }
        let rotation = DQuat::from_mat3(&glam::DMat3::from_cols(axes[0], axes[1], axes[2])).normalize();
        Self { translation: matrix.translation, rotation, scale: scale.into() }
    }
}

/// A place in the hierarchy: a joint, or anything else.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// As written, or `#` and the node's index if it has none. The baker tells repeats apart.
    pub name: String,
    /// Into [`Scene::nodes`].
    pub parent: Option<usize>,
    /// Relative to the parent, wherever a take has no curve.
    pub rest: Transform,
}

impl Node {
    /// Whether the source gave it its name, as it has not to a nameless node or to a reader's helper.
    pub fn is_named_by_the_source(&self) -> bool {
        !self.name.starts_with('#') && !self.name.ends_with("#unscale")
    }

    /// `X`, if it is called `prop_X` or `prop-X`.
    pub fn prop_point_name(&self) -> Option<&str> {
        self.name.strip_prefix("prop_").or(self.name.strip_prefix("prop-")).filter(|name| !name.is_empty())
    }
}

/// The palette that a mesh's vertices index.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// In the mesh's own order; at least one.
    pub joints: Vec<SkinJoint>,
}

/// One matrix of a palette.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkinJoint {
    /// Into [`Scene::nodes`], or `None` for an entry that is fixed to the model.
    pub node: Option<usize>,
    /// From the mesh's space to the node's.
    pub inverse_bind: DAffine3,
}

/// Something to draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    /// Its own name in the file, or `#` and an index.
    pub name: String,
    /// What moves it.
    pub binding: Binding,
    /// A skinned mesh's weights sum to 1, and its joints are places in its skin.
    pub vertices: Vec<Vertex>,
    /// `(b − a) × (c − a)`, worked out from the numbers as they stand here, points outwards.
    pub triangles: Vec<[u32; 3]>,
    /// Where props can sit. The first of equal names counts.
    pub points: Vec<PropPoint>,
    /// Its morph targets. The vertices have each at its default weight.
    pub targets: Vec<MorphTarget>,
    /// Consecutive stretches of `triangles`, which cover them all.
    pub parts: Vec<Part>,
    /// One for each vertex. Empty if none has a tangent, second texture coordinates, or an own colour that differs from
    /// its `colour`.
    pub extras: Vec<VertexExtras>,
    /// The source's own lower levels of detail, finest first. They have this mesh's space and binding, and no levels,
    /// points or targets.
    pub levels: Vec<Mesh>,
}

/// What moves a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// Its vertices follow a palette.
    Skinned {
        /// Into [`Scene::skins`].
        skin: usize,
        /// How it stands when no clip plays.
        still: StillPose,
    },
    /// It moves as a whole.
    Rigid {
        /// Into [`Scene::nodes`]: the node whose space the vertices are in, or `None` for the model's.
        node: Option<usize>,
    },
}

/// How a skinned mesh stands when no clip plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StillPose {
    /// In the nodes' rest transforms, as in glTF.
    Rest,
    /// In the pose that its skin inverts, so that the vertices are as stored, as in a PMD.
    Bind,
}

/// A place where a prop can sit.
#[derive(Clone, Debug, PartialEq)]
pub struct PropPoint {
    /// As props name it.
    pub name: String,
    /// Into [`Scene::nodes`], or `None` for a point that is fixed to the model.
    pub node: Option<usize>,
    /// From the prop's space to the node's.
    pub offset: DAffine3,
}

impl Scene {
    /// The nodes in depth-first order, siblings by index. Nodes in or below a cycle are left out.
    pub fn depth_first(&self) -> Vec<usize> {
        let mut children = vec![Vec::new(); self.nodes.len()];
        let mut waiting = Vec::new();
        for (index, node) in self.nodes.iter().enumerate().rev() {
            node.parent.map_or(&mut waiting, |parent| &mut children[parent]).push(index);
        }
        let mut order = Vec::with_capacity(self.nodes.len());
        while let Some(node) = waiting.pop() {
            order.push(node);
            waiting.append(&mut children[node]);
        }
        order
    }

    /// [`make_unique`] for the joints' names. `number` is given a joint's place in [`Self::joints`], and its node.
    pub fn tell_joints_apart(&mut self, number: impl Fn(usize, usize) -> usize) {
        let mut names: Vec<String> = self.joints.iter().map(|&node| self.nodes[node].name.clone()).collect();
        make_unique(&mut names, |place| number(place, self.joints[place]));
        self.joints.iter().zip(names).for_each(|(&node, name)| self.nodes[node].name = name);
    }

    /// [`make_unique`] for the meshes' names.
    pub(super) fn tell_meshes_apart(&mut self, number: impl Fn(usize) -> usize) {
        let mut names: Vec<String> = self.meshes.iter().map(|mesh| mesh.name.clone()).collect();
        make_unique(&mut names, number);
        self.meshes.iter_mut().zip(names).for_each(|(mesh, name)| mesh.name = name);
    }

    /// Sets the flag of every node below one whose flag is set.
    pub(super) fn mark_descendants(&self, flags: &mut [bool]) {
        for node in self.depth_first() {
            flags[node] |= self.nodes[node].parent.is_some_and(|parent| flags[parent]);
        }
    }

    /// Turns the whole scene, by putting a new node above its roots. Gives that node.
    pub(super) fn add_turned_root(&mut self, name: &str, rotation: DQuat) -> usize {
        let root = self.nodes.len();
        self.nodes.iter_mut().for_each(|node| node.parent = node.parent.or(Some(root)));
        self.nodes.push(Node { name: name.into(), parent: None, rest: Transform { rotation, ..Transform::IDENTITY } });
        root
    }

    /// The nodes above a node, from its parent up.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[node].parent, |&above| self.nodes[above].parent)
    }

    /// A node, and then its [`ancestors`](Self::ancestors).
    pub fn line(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::once(node).chain(self.ancestors(node))
    }

    /// Whether `above` is one of the [`ancestors`](Self::ancestors) of `node`.
    pub fn is_below(&self, node: usize, above: usize) -> bool {
        self.ancestors(node).any(|ancestor| ancestor == above)
    }

    /// Whether `node` is `top` itself, or is below it.
    pub fn is_within(&self, node: usize, top: usize) -> bool {
        node == top || self.is_below(node, top)
    }

    /// Whether any of its meshes follows a skin.
    pub fn has_skinned_mesh(&self) -> bool {
        self.meshes.iter().any(|mesh| matches!(mesh.binding, Binding::Skinned { .. }))
    }

    /// Every node in model space, at rest or at a time in a take.
    pub fn pose(&self, moment: Option<(&Take, f64)>) -> Vec<DAffine3> {
        self.model_space(&self.locals(moment))
    }

    /// Every node relative to its parent, at rest or at a time in a take.
    pub fn locals(&self, moment: Option<(&Take, f64)>) -> Vec<Transform> {
        let mut local: Vec<Transform> = self.nodes.iter().map(|node| node.rest).collect();
        if let Some((take, time)) = moment {
            for track in &take.tracks {
                local[track.node] = track.sample(&local[track.node], time);
            }
        }
        local
    }

    /// Every node in model space, given each relative to its parent.
    pub fn model_space(&self, local: &[Transform]) -> Vec<DAffine3> {
        let mut pose = vec![DAffine3::IDENTITY; self.nodes.len()];
        for node in self.depth_first() {
            pose[node] = self.nodes[node].parent.map_or(DAffine3::IDENTITY, |up| pose[up]) * local[node].matrix();
        }
        pose
    }
}

/// Leaves the first of equal names as it is, and adds `#` and a number to the others. `number` gives that for a name's
/// place, and should be something that the file shows, such as a node's index.
pub fn make_unique(names: &mut [String], number: impl Fn(usize) -> usize) {
    let mut taken = HashSet::new();
    let repeats: Vec<usize> = (0..names.len()).filter(|&place| !taken.insert(names[place].clone())).collect();
    for place in repeats {
        while !taken.insert(names[place].clone()) {
            names[place] += &format!("#{}", number(place));
        }
    }
}
