//! The JSON of a glTF file, less what the baker never reads: a fault in a camera is none of ours.

use super::{draco, extensions, materials::Material, meshopt, vrm::Vrm};
use crate::source::{Place, SourceError, text};
use gltf::json::{self, Accessor, Index, validation::Checked};
use serde::Deserialize;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// The crate's own types are used where no extension matters.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub accessors: Vec<Accessor>,
    pub animations: Vec<Animation>,
    pub buffers: Vec<json::Buffer>,
    pub buffer_views: Vec<View>,
    pub materials: Vec<Material>,
    pub meshes: Vec<Mesh>,
    pub nodes: Vec<Node>,
    /// The one of `scenes` that is shown.
    pub scene: Option<usize>,
    pub scenes: Vec<Roots>,
    pub skins: Vec<json::Skin>,
    /// These three are lists in a sound file.
    pub images: json::Value,
    pub samplers: json::Value,
    pub textures: json::Value,
    pub extensions: DocumentExtensions,
}

#[derive(Default, Deserialize)]
pub struct DocumentExtensions {
    #[serde(rename = "VRM")]
    pub vrm: Option<Vrm>,
}

/// A scene.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Roots {
    pub nodes: Vec<usize>,
}

/// Some bytes of a buffer.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Bytes {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    #[serde(flatten)]
    pub bytes: Bytes,
    pub byte_stride: Option<usize>,
    #[serde(default)]
    pub extensions: ViewExtensions,
}

#[derive(Default, Deserialize)]
pub struct ViewExtensions {
    #[serde(rename = "KHR_meshopt_compression", alias = "EXT_meshopt_compression")]
    pub meshopt: Option<meshopt::Compression>,
}

/// Accessors by their meaning, such as `POSITION`.
pub type Attributes = BTreeMap<String, Index<Accessor>>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mesh {
    pub name: Option<String>,
    pub primitives: Vec<Primitive>,
    /// Of its morph targets.
    pub weights: Option<Vec<f64>>,
    /// Anything at all, but as a rule the names of its morph targets.
    pub extras: json::Value,
}

#[derive(Deserialize)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Index<Accessor>>,
    pub material: Option<usize>,
    #[serde(default)]
    pub mode: Checked<json::mesh::Mode>,
    /// Its morph targets.
    pub targets: Option<Vec<Attributes>>,
    #[serde(default)]
    pub extensions: PrimitiveExtensions,
    #[serde(default)]
    pub extras: json::Value,
}

#[derive(Default, Deserialize)]
pub struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<draco::Compression>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    pub children: Option<Vec<usize>>,
    pub matrix: Option<[f32; 16]>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    /// Of its mesh's morph targets, in place of the mesh's own.
    pub weights: Option<Vec<f64>>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Instancing,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Visibility,
    #[serde(rename = "MSFT_lod")]
    pub lod: LevelsOfDetail,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Instancing {
    pub attributes: Attributes,
}

#[derive(Default, Deserialize)]
pub struct Visibility {
    pub visible: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LevelsOfDetail {
    /// The nodes that replace this one in the distance.
    pub ids: Vec<usize>,
}

/// The crate's own type refuses a channel without a node, which the format allows.
#[derive(Deserialize)]
pub struct Animation {
    pub name: Option<String>,
    #[serde(default)]
    pub channels: Vec<Channel>,
    #[serde(default)]
    pub samplers: Vec<json::animation::Sampler>,
}

#[derive(Deserialize)]
pub struct Channel {
    pub sampler: usize,
    pub target: Target,
}

#[derive(Deserialize)]
pub struct Target {
    node: Option<usize>,
    path: String,
    #[serde(default)]
    extensions: TargetExtensions,
}

#[derive(Default, Deserialize)]
struct TargetExtensions {
    #[serde(rename = "KHR_animation_pointer")]
    pointer: Option<Pointer>,
}

#[derive(Deserialize)]
struct Pointer {
    /// Such as `/nodes/5/rotation`.
    pointer: String,
}

impl Target {
    /// The node that is animated, if it is a node, and the name of its property.
    pub fn node_and_path(&self) -> (Option<usize>, &str) {
        let pointed = self.extensions.pointer.as_ref().and_then(|Pointer { pointer }| {
            let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
            Some((Some(node.parse().ok()?), path))
        });
        pointed.unwrap_or((self.node, &self.path))
    }
}

/// What decides whether the rest can be understood.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a glTF object")]
struct Preamble {
    asset: Option<json::Asset>,
    #[serde(default)]
    extensions_required: Vec<String>,
}

/// The binary chunk of a `.glb`.
pub type Chunk<'a> = Option<Cow<'a, [u8]>>;

impl Document {
    pub fn parse<'a>(file: &str, bytes: &'a [u8]) -> Result<(Self, Chunk<'a>), SourceError> {
        let refuse = |message: String| SourceError::new(file, Place::File, message);
        let binary = bytes.starts_with(b"glTF");
        let (json, chunk) = if binary { split(bytes).map_err(refuse)? } else { (bytes.into(), None) };
        // Some exporters pad the chunk with zeros, where the format asks for spaces.
        let padding = json.iter().rev().take_while(|&&byte| binary && byte == 0).count();
        let json = text::decode(file, &json[..json.len() - padding])?;
        if json.starts_with("version https://git-lfs") {
            return Err(refuse("it is a Git LFS pointer and not the file itself; run `git lfs pull`".into()));
        }
        if json.trim().is_empty() {
            return Err(refuse("it is empty".into()));
        }
        let malformed = |error: json::Error| {
            let (line, column, cause) = (error.line(), error.column(), error.to_string());
            let cause = cause.trim_end_matches(&format!(" at line {line} column {column}"));
            let place = if binary { Place::Part("its JSON".into()) } else { Place::Line(line as u32) };
            SourceError::new(file, place, format!("it is not valid glTF: {cause}, at column {column}"))
        };
        let preamble: Preamble = json::deserialize::from_str(&json).map_err(malformed)?;
        match preamble.asset.map(|asset| asset.version) {
            None => return Err(refuse("it is JSON, but not glTF: it has no `asset`".into())),
            Some(version) if version.split('.').next() != Some("2") => {
                return Err(refuse(format!("it is glTF {version}; export it as glTF 2.0")));
            }
            Some(_) => {}
        }
        if let Some(name) = preamble.extensions_required.iter().find(|name| !extensions::is_supported(name)) {
            return Err(refuse(format!("it requires the extension {name}, which is not read; export it without")));
        }
        let document = json::deserialize::from_str(&json).or_else(|error| {
            // The format lets an integer be written as `1.0` or `1e2`. Only the first reading knows the line of a fault.
            let mut tree = json::deserialize::from_str(&json)?;
            make_whole_numbers_integers(&mut tree);
            json::deserialize::from_value(tree).or(Err(error))
        });
        Ok((document.map_err(malformed)?, chunk))
    }

    /// Whether any of its data is compressed.
    pub fn is_compressed(&self) -> bool {
        let mut primitives = self.meshes.iter().flat_map(|mesh| &mesh.primitives);
        self.buffer_views.iter().any(|view| view.extensions.meshopt.is_some())
            || primitives.any(|primitive| primitive.extensions.draco.is_some())
    }
}

/// The parser has limited the depth.
fn make_whole_numbers_integers(value: &mut json::Value) {
    match value {
        json::Value::Array(items) => items.iter_mut().for_each(make_whole_numbers_integers),
        json::Value::Object(items) => items.values_mut().for_each(make_whole_numbers_integers),
        _ => {
            if let Some(number) = value.as_f64().filter(|&number| f64::from(number as u32) == number) {
                *value = (number as u32).into();
            }
        }
    }
}

fn split(bytes: &[u8]) -> Result<(Cow<'_, [u8]>, Chunk<'_>), String> {
    let word = |at: usize| bytes.get(at..)?.first_chunk().map(|word| u32::from_le_bytes(*word) as usize);
    let (Some(version), Some(size)) = (word(4), word(8)) else {
        return Err("it is cut short inside its header; copy or export it again".into());
    };
    if version != 2 {
        return Err(format!("it is binary glTF {version}; export it as glTF 2.0"));
    }
    // The crate subtracts its header's size from this one unchecked.
    if !(20..=bytes.len()).contains(&size) {
        return Err(format!(
            "its header gives its size as {size} bytes, and it has {}; copy or export it again",
            bytes.len()
        ));
    }
    let glb = gltf::Glb::from_slice(&bytes[..size]);
    glb.map(|glb| (glb.json, glb.bin))
        .map_err(|error| format!("its chunks are damaged ({error}); copy or export it again"))
}
