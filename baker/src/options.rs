//! What a bake is asked to do. [`Baker`](crate::Baker) fills these in, and the rest of the baker only reads them.

use crate::settings::Source;
use std::{fmt, path::PathBuf, sync::Arc};
use throng_formats::source::{Files, Observer};

/// The axes and units of a bank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// Right-handed, +Y up, metres. A left-handed source has its z negated.
    #[default]
    Gltf,
    /// Each file keeps its own axes and units.
    Source,
}

/// Whether a bank holds vertices and triangles. Skins, prop points and bounds are the same either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Geometry {
    /// It holds them, so it has all that is needed to draw.
    #[default]
    Keep,
    /// It does not, because the engine loads its meshes itself.
    Omit,
}

/// Whether a bank holds the files of its textures. It names them either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Images {
    /// It holds them undecoded, so that an engine loads one file. A bank without geometry does not.
    #[default]
    Carry,
    /// It does not, because the engine loads its textures itself.
    Omit,
}

/// How far a bake has come. Not promised to stay.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// How many clips are finished.
    pub done: usize,
    /// How many clips are known of. It can grow as further inputs are read.
    pub total: usize,
    /// The clip that has just been finished.
    pub clip: &'a str,
}

#[derive(Clone)]
pub(crate) struct ProgressCallback(pub Arc<dyn Fn(Progress<'_>) + Send + Sync>);

impl fmt::Debug for ProgressCallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ProgressCallback")
    }
}

/// A file or folder on disk, a folder that is held in memory, or one file among an engine's.
#[derive(Clone, Debug)]
pub(crate) enum Input {
    Path(PathBuf),
    Memory(Arc<Files>),
    Fetched(Arc<Files>, String),
}

/// Each field is explained at the method of [`Baker`](crate::Baker) that sets it.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub inputs: Vec<Input>,
    pub units: Vec<String>,
    pub actor_files: Vec<String>,
    pub space: Space,
    pub error_mm: f64,
    pub palettes_mm: Option<f64>,
    pub geometry: Geometry,
    pub images: Images,
    pub levels: u32,
    pub root_motion: bool,
    pub allow_outside: bool,
    pub settings: Vec<Source>,
    pub cache: Option<PathBuf>,
    pub progress: Option<ProgressCallback>,
    pub observer: Option<Observer>,
    pub drafts: std::collections::BTreeMap<String, String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            inputs: Vec::new(),
            units: Vec::new(),
            actor_files: Vec::new(),
            space: Space::default(),
            error_mm: 1.0,
            palettes_mm: None,
            geometry: Geometry::default(),
            images: Images::default(),
            levels: 3,
            root_motion: true,
            allow_outside: false,
            settings: Vec::new(),
            cache: None,
            progress: None,
            observer: None,
            drafts: Default::default(),
        }
    }
}
