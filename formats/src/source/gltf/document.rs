//! The JSON of a glTF file, less what the baker never reads: a fault in a camera or a texture is none of ours.

use crate::source::{Place, SourceError, text};
use gltf::json;
use serde::Deserialize;
use std::borrow::Cow;

/// Required extensions that do no harm unread, since they concern only looks or are understood.
const HARMLESS: [&str; 7] = [
    "KHR_mesh_quantization",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "EXT_lights_",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    #[serde(default)]
    pub accessors: Vec<json::Accessor>,
    #[serde(default)]
    pub animations: Vec<Animation>,
    #[serde(default)]
    pub buffers: Vec<json::Buffer>,
    #[serde(default)]
    pub buffer_views: Vec<json::buffer::View>,
    #[serde(default)]
    pub materials: Vec<json::Material>,
    #[serde(default)]
    pub meshes: Vec<json::Mesh>,
    #[serde(default)]
    pub nodes: Vec<json::Node>,
    #[serde(default)]
    pub skins: Vec<json::Skin>,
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
    pub node: Option<usize>,
    pub path: String,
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
        let json = text::decode(file, &json)?;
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
        let unknown = |name: &&String| !HARMLESS.iter().any(|harmless| name.starts_with(harmless));
        if let Some(name) = preamble.extensions_required.iter().find(unknown) {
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
