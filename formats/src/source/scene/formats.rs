//! Picks the reader for a model file.

use super::{Images, Mesh, Scene};
use crate::source::{Files, Place, SourceError, bvh, collada, fbx, gltf, ozz, x_export};

/// The endings of the files that [`Scene::read`] takes, in lower case.
pub const MODEL_EXTENSIONS: &[&str] =
    &["bvh", "dae", "fbx", "glb", "gltf", "ozz", "vrm", "xmodel_export", "xanim_export", "nt_export"];

/// Loads a file that a model file refers to, given the reference as a path from the model file's folder.
pub type Siblings<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, SourceError>;

/// In lower case.
pub fn extension(path: &str) -> String {
    path.rsplit_once('.').map_or("", |(_, extension)| extension).to_ascii_lowercase()
}

/// Whether a path ends like a file that [`Scene::read`] takes.
pub fn is_model_file(path: &str) -> bool {
    MODEL_EXTENSIONS.contains(&extension(path).as_str())
}

/// The model file and the take or mesh of a name such as `Fox.glb#Walk`. Either may hold a `#` of its own.
pub fn split_full_name(name: &str) -> Option<(&str, &str)> {
    name.match_indices('#').map(|(at, _)| (&name[..at], &name[at + 1..])).find(|(file, _)| is_model_file(file))
}

impl Scene {
    /// Reads the model file at `path`, and whatever it refers to among `files`.
    pub fn read(files: &Files, path: &str) -> Result<Self, SourceError> {
        let siblings = |reference: &str| files.read(&Files::beside(path, reference));
        let file = files.display(path);
        Self::parse(&file, &files.read(path)?, &siblings, Images::new(&file, path, Some(files)))
    }

    /// Reads a model file of any format. `file` is its name in messages, and its ending tells the format. Images
    /// in other files get only their names.
    pub fn from_bytes(file: &str, bytes: &[u8], siblings: Siblings) -> Result<Self, SourceError> {
        Self::parse(file, bytes, siblings, Images::new(file, file, None))
    }

    fn parse(file: &str, bytes: &[u8], siblings: Siblings, mut images: Images) -> Result<Self, SourceError> {
        let mut scene = match extension(file).as_str() {
            "bvh" => bvh::read(file, bytes),
            "dae" => collada::read(file, bytes, &mut images),
            "fbx" => fbx::read(file, bytes, &mut images),
            "glb" | "gltf" | "vrm" => gltf::read(file, bytes, siblings, &mut images),
            "ozz" => ozz::read(file, bytes),
            _ if x_export::is_export(file) => x_export::read(file, bytes),
            _ => {
                let message =
                    format!("it is not a model file of a kind that is read (.{})", MODEL_EXTENSIONS.join(", ."));
                Err(SourceError::new(file, Place::File, message))
            }
        }?;
        scene.meshes.iter_mut().for_each(Mesh::finish_surface);
        scene.surface_notes.append(&mut images.notes);
        Ok(scene)
    }
}
