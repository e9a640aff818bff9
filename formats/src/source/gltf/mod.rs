//! Reads glTF 2.0, as `.gltf`, `.glb` or `.vrm`, into the neutral model. `docs/gltf.md` has the rules.
//!
//! The `gltf` crate parses the container and the JSON. Its validation and its accessor readers panic on some malformed
//! files, so every index and range is checked here instead.

mod accessors;
mod document;
mod draco;
mod extensions;
mod materials;
mod meshes;
mod meshopt;
mod morphs;
mod nodes;
mod primitive;
mod shown;
mod takes;
mod textures;
mod vrm;

use super::scene::{Images, Scene, Siblings};
use super::{Place, SourceError};
use accessors::Accessors;
use document::Document;
use materials::Materials;
use shown::Shown;

/// A fault in a part of the file, such as `nodes[3]`.
struct Fault {
    part: String,
    message: String,
}

type Read<T> = Result<T, Fault>;

fn fault(part: impl Into<String>, message: impl Into<String>) -> Fault {
    Fault { part: part.into(), message: message.into() }
}

/// The element of a top-level `list`, called `what`, that `part` refers to.
fn element<'a, T>(list: &'a [T], what: &str, index: usize, part: &str) -> Read<&'a T> {
    list.get(index)
        .ok_or_else(|| fault(part, format!("it refers to {what}[{index}], and there are only {}", list.len())))
}

/// A name as written, or `#` and the index where there is none.
fn name_or_index(name: Option<&String>, index: usize) -> String {
    name.filter(|name| !name.is_empty()).cloned().unwrap_or_else(|| format!("#{index}"))
}

pub(super) fn read(file: &str, bytes: &[u8], siblings: Siblings, images: &mut Images) -> Result<Scene, SourceError> {
    let (document, chunk) = Document::parse(file, bytes)?;
    let in_file = |Fault { part, message }| SourceError::new(file, Place::Part(part), message);
    let mut scene = Scene { file: file.into(), ..Scene::default() };
    let mut notes = Vec::new();
    let mut accessors = Accessors::new(&document, chunk.as_deref(), siblings, bytes.len());
    let mut materials = Materials::new(&document, images);
    let mut fill = || {
        nodes::read_nodes(&document, &mut scene, &mut notes)?;
        let shown = Shown::find(&document, &scene)?;
        let skins = nodes::read_skins(&document, &shown, &mut accessors, &mut scene)?;
        let weights = takes::read_takes(&document, &shown, &mut accessors, &mut scene, &mut notes)?;
        nodes::list_joints(&mut scene)?;
        let nodes =
            meshes::Reader { document: &document, skins: &skins, accessors: &mut accessors, materials: &mut materials }
                .read_shown(&shown, &mut scene, &mut notes)?;
        Ok((morphs::controls(&document, &nodes, weights, &mut accessors, &scene)?, skins, nodes))
    };
    let (controls, skins, nodes) = fill().map_err(in_file)?;
    scene.warnings = notes.into_iter().map(in_file).collect();
    scene.add_controls(controls, |work| accessors.spend(work as u64, "animations").map_err(in_file))?;
    meshes::Reader { document: &document, skins: &skins, accessors: &mut accessors, materials: &mut materials }
        .read_levels(&nodes, &mut scene, in_file);
    if let Some(vrm) = &document.extensions.vrm {
        vrm.face_forward(&mut scene);
    }
    Ok(scene)
}
