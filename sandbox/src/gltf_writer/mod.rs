//! Writes a rig, its meshes and its takes as a `.glb` file, so that the army, tests and examples can make their own.
//!
//! Values are written as given and not checked, so that a test can make a faulty file too.

mod buffer;
#[cfg(test)]
mod tests;

use buffer::Buffer;
use glam::{DAffine3, DMat4, Quat, Vec3};
use serde_json::{Value, json};
use std::sync::Arc;

/// All that one file holds.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    /// The skin's joints, as places in `nodes`; empty for no skin. The nodes' rest pose is the bind pose.
    pub skin: Vec<usize>,
    /// Each uses the skin, unless it names a node and has no joints. One that names no node gets its own, at the origin
    /// and after all the others.
    pub meshes: Vec<Mesh>,
    /// The animations.
    pub takes: Vec<Take>,
}

/// A node at rest, relative to its parent.
#[derive(Clone, Debug)]
pub struct Node {
    /// Its name.
    pub name: String,
    /// A place in the document's nodes.
    pub parent: Option<usize>,
    /// In metres.
    pub translation: Vec3,
    /// Of unit length.
    pub rotation: Quat,
    /// Along each of its axes.
    pub scale: Vec3,
}

impl Node {
    /// A node that is neither turned nor scaled.
    pub fn new(name: &str, parent: Option<usize>, translation: Vec3) -> Self {
        Self { name: name.to_owned(), parent, translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

/// One list of triangles. Each list beside `positions` is as long as it, or empty and so left out.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// The name of the mesh and of its node.
    pub name: String,
    /// The place in the document's nodes of the one that it is on. A node has one mesh at most.
    pub node: Option<usize>,
    /// In the document's space, or in its node's if it has no skin.
    pub positions: Vec<[f32; 3]>,
    /// Of unit length.
    pub normals: Vec<[f32; 3]>,
    /// Linear red, green, blue and alpha.
    pub colours: Vec<[f32; 4]>,
    /// Texture coordinates, with `v` from the top of the image.
    pub uvs: Vec<[f32; 2]>,
    /// The PNG file that is its material's base colour. Meshes with equal files share one material.
    pub texture: Option<Arc<[u8]>>,
    /// Places in the document's skin.
    pub joints: Vec<[u16; 4]>,
    /// Each four sum to 1.
    pub weights: Vec<[f32; 4]>,
    /// Anticlockwise, seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Its changes of shape.
    pub morph_targets: Vec<MorphTarget>,
}

/// What a weight of 1 adds to each vertex of a mesh.
#[derive(Clone, Debug, Default)]
pub struct MorphTarget {
    /// Also the name of the curve that is its weight.
    pub name: String,
    /// Its weight while no take animates it.
    pub default_weight: f32,
    /// One for each vertex.
    pub positions: Vec<[f32; 3]>,
    /// One for each vertex, or none.
    pub normals: Vec<[f32; 3]>,
}

impl Mesh {
    /// A rigid mesh, moved to a place in the rest pose and skinned wholly to one joint.
    pub(crate) fn pinned(self, name: &str, joint: usize, place: Vec3) -> Self {
        let count = self.positions.len();
        Self {
            name: name.into(),
            positions: self.positions.iter().map(|&position| (Vec3::from(position) + place).into()).collect(),
            joints: vec![[joint as u16, 0, 0, 0]; count],
            weights: vec![[1.0, 0.0, 0.0, 0.0]; count],
            ..self
        }
    }
}

/// A named animation.
#[derive(Clone, Debug, Default)]
pub struct Take {
    /// What follows the `#` in the clip's full name.
    pub name: String,
    /// At most one for each property of each node.
    pub channels: Vec<Channel>,
}

/// The curve of one property of one node.
#[derive(Clone, Debug)]
pub struct Channel {
    /// A place in the document's nodes.
    pub node: usize,
    /// How it runs between keys.
    pub interpolation: Interpolation,
    /// In seconds, rising.
    pub times: Vec<f32>,
    /// One for each time, or three for a cubic spline: the tangent in, the value and the tangent out.
    pub keys: Keys,
}

/// The values of a channel.
#[derive(Clone, Debug)]
pub enum Keys {
    /// In metres.
    Translation(Vec<Vec3>),
    /// Of unit length, apart from tangents.
    Rotation(Vec<Quat>),
    /// Along each of the node's axes.
    Scale(Vec<Vec3>),
    /// Key after key, a weight for each morph target of the node's mesh.
    Weights(Vec<f32>),
}

/// How a curve runs between two keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// It holds the earlier one.
    Step,
    /// Straight, or along the shorter arc.
    Linear,
    /// A Hermite spline.
    CubicSpline,
}

impl Document {
    /// The bytes of the file.
    ///
    /// # Panics
    /// If a parent comes after its child, or the skin or a mesh names a node that is not there.
    pub fn to_glb(&self) -> Vec<u8> {
        let mut buffer = Buffer::default();
        let mut root = json!({ "asset": { "version": "2.0", "generator": "Throng" } });
        let mut nodes: Vec<Value> = (0..self.nodes.len()).map(|index| self.node(index)).collect();
        let mut scene = self.children(None);

        if !self.skin.is_empty() {
            let rest = self.rest_pose();
            let inverses: Vec<_> = self.skin.iter().map(|&node| inverse_bind(rest[node])).collect();
            root["skins"] = json!([{ "joints": self.skin, "inverseBindMatrices": buffer.floats(&inverses, None) }]);
        }
        let mut meshes = Vec::new();
        for mesh in &self.meshes {
            let node = mesh.node.unwrap_or_else(|| {
                scene.push(nodes.len());
                nodes.push(json!({ "name": mesh.name }));
                nodes.len() - 1
            });
            nodes[node]["mesh"] = json!(meshes.len());
            let is_rigid = self.skin.is_empty() || mesh.node.is_some() && mesh.joints.is_empty();
            if !is_rigid {
                nodes[node]["skin"] = json!(0);
            }
            meshes.push(buffer.mesh(mesh));
        }
        if !scene.is_empty() {
            root["scene"] = json!(0);
            root["scenes"] = json!([{ "nodes": scene }]);
        }
        let takes: Vec<Value> = self.takes.iter().map(|take| buffer.take(take)).collect();
        if !buffer.bytes.is_empty() {
            root["buffers"] = json!([{ "byteLength": buffer.bytes.len() }]);
        }
        let [images, textures, materials] = buffer.materials();
        let lists = [
            ("images", images),
            ("textures", textures),
            ("materials", materials),
            ("nodes", nodes),
            ("meshes", meshes),
            ("animations", takes),
            ("accessors", buffer.accessors),
            ("bufferViews", buffer.views),
        ];
        // glTF forbids empty lists.
        for (key, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            root[key] = Value::Array(list);
        }
        container(root.to_string().into_bytes(), buffer.bytes)
    }

    fn children(&self, parent: Option<usize>) -> Vec<usize> {
        (0..self.nodes.len()).filter(|&child| self.nodes[child].parent == parent).collect()
    }

    fn node(&self, index: usize) -> Value {
        let node = &self.nodes[index];
        let mut value = json!({
            "name": node.name,
            "translation": node.translation.to_array(),
            "rotation": node.rotation.to_array(),
            "scale": node.scale.to_array(),
        });
        let children = self.children(Some(index));
        if !children.is_empty() {
            value["children"] = json!(children);
        }
        value
    }

    /// In f64, because glam's f32 matrices round differently on each kind of processor.
    fn rest_pose(&self) -> Vec<DAffine3> {
        let mut pose: Vec<DAffine3> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let local = DAffine3::from_scale_rotation_translation(
                node.scale.into(),
                node.rotation.as_dquat(),
                node.translation.into(),
            );
            pose.push(node.parent.map_or(local, |parent| pose[parent] * local));
        }
        pose
    }
}

fn inverse_bind(rest: DAffine3) -> [f32; 16] {
    DMat4::from(rest.inverse()).to_cols_array().map(|value| value as f32)
}

fn container(mut text: Vec<u8>, binary: Vec<u8>) -> Vec<u8> {
    text.resize(text.len().next_multiple_of(4), b' ');
    let mut chunks = Vec::new();
    for (tag, chunk) in [(b"JSON", text), (b"BIN\0", binary)].into_iter().filter(|(_, chunk)| !chunk.is_empty()) {
        chunks.extend((chunk.len() as u32).to_le_bytes());
        chunks.extend(tag);
        chunks.extend(chunk);
    }
    [&b"glTF"[..], &2u32.to_le_bytes(), &(12 + chunks.len() as u32).to_le_bytes(), &chunks].concat()
}
