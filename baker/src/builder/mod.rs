//! A bank as it is being filled. Scenes go in through [`Builder::add_models`] and [`Builder::add_family`];
//! other tables are written directly.

mod clips;
mod keying;
mod meshes;
mod rigs;
pub mod shared;

pub use keying::Deferred;

use crate::baker::{Baker, Progress};
use crate::cache::Cache;
use crate::check::Findings;
use crate::problem::setting_fault;
use crate::settings::{Origin, Rules, check_bound};
use crate::steps::{link_names::Names, name_clips::Namer, prepare_model::Preparer};
use crate::trees::Stock;
use crate::{Baked, ClipReport, Warning};
use shared::Shared;
use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, PoisonError};
use throng_formats::bank::{self, Clip, ROW_READ, TablesBuf};
use throng_formats::source::scene::Scene;
use throng_formats::source::{Place, SourceError};

#[derive(Default)]
struct Counts {
    done: usize,
    expected: usize,
}

pub(crate) struct Builder<'a> {
    pub tables: TablesBuf,
    /// Present in a check, and not in a bake.
    pub findings: Option<Findings>,
    /// The clips that are baked for the leaves of trees.
    pub stock: Stock,
    baker: &'a Baker,
    preparer: Preparer<'a>,
    namer: Namer<'a>,
    names: Names,
    shared: Shared,
    pub space: Option<bank::Space>,
    /// For each kind of thing and each name of one, the file that it came from.
    owners: HashMap<(&'static str, u32), String>,
    warnings: Vec<SourceError>,
    /// The warnings that tell of something that was left out because its file is missing or broken.
    pub losses: Vec<SourceError>,
    counts: Mutex<Counts>,
    cache: Cache,
    reused_clips: usize,
}

impl<'a> Builder<'a> {
    pub fn new(baker: &'a Baker, rules: &'a Rules) -> Result<Self, SourceError> {
        check_bound(baker.error_mm, &Origin::Call)?;
        Ok(Self {
            // A row's first lanes may lie before its clip's first key.
            tables: TablesBuf { keys: vec![0; ROW_READ], ..TablesBuf::default() },
            findings: None,
            stock: Stock::default(),
            baker,
            preparer: Preparer::new(&rules.models, baker.space),
            namer: Namer::new(&rules.clips),
            names: Names::default(),
            shared: Shared::default(),
            space: None,
            owners: HashMap::new(),
            warnings: Vec::new(),
            losses: Vec::new(),
            counts: Mutex::default(),
            cache: baker.cache.as_deref().map(Cache::open).unwrap_or_default(),
            reused_clips: 0,
        })
    }

    /// The index of a name. It never changes, so records can be sorted by it.
    pub fn name(&mut self, text: &str) -> u32 {
        self.names.intern(&mut self.tables, text)
    }

    /// The index of a name that no other thing of its `kind` may have, such as no other "clip".
    pub fn claim(&mut self, kind: &'static str, text: &str, file: &str) -> Result<u32, SourceError> {
        let name = self.name(text);
        self.owners.insert((kind, name), file.into()).map_or(Ok(name), |first| {
            let cure = "rename one, or bake the folder that holds both";
            Err(SourceError::new(
                file,
                Place::File,
                format!("there is already a {kind} `{text}`, from {first}; {cure}"),
            ))
        })
    }

    /// Repeats of a warning are reported once.
    pub fn warn(&mut self, warning: SourceError) {
        self.warnings.push(warning);
    }

    pub fn take_warnings(&mut self) -> Vec<SourceError> {
        std::mem::take(&mut self.warnings)
    }

    /// Adds to the total that progress is reported against.
    pub fn expect_clips(&mut self, count: usize) {
        self.counts.get_mut().unwrap_or_else(PoisonError::into_inner).expected += count;
    }

    fn report(&self, clip: &str) {
        let Some(callback) = &self.baker.progress else { return };
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        counts.done += 1;
        callback.0(Progress { done: counts.done, total: counts.expected.max(counts.done), clip });
    }

    pub fn finish(mut self) -> Result<Baked, SourceError> {
        self.tables.space = vec![self.space.unwrap_or(bank::Space::GLTF)];
        self.tables.keys.extend([0; ROW_READ]);
        self.finish_palettes()?;
        self.tables.name_order = self.names.order();
        let tables = self.tables.view();
        let listed = || tables.clips.iter().filter(|clip| clip.flags & Clip::HIDDEN == 0);
        self.preparer.finish()?;
        self.namer.finish()?;
        let clips = listed().map(|clip| ClipReport {
            name: tables.name(clip.name).into(),
            error: clip.error,
            error_bound: clip.error_bound,
            bytes: clip.bytes as usize,
        });
        // Offsets are 32 bits wide, so this is also what refuses a bank that has outgrown them.
        self.tables.validate().map_err(|error| setting_fault(format!("the inputs give a bank that {error}")))?;
        // Without its cache the next bake is only slower.
        self.cache.save().ok();
        let (clips, unit_count, bytes) = (clips.collect(), tables.units.len(), self.tables.to_bytes());
        let mut seen = HashSet::new();
        let warnings = self.warnings.into_iter().filter(|warning| seen.insert(warning.to_string()));
        Ok(Baked {
            bytes,
            warnings: warnings.map(Warning::new).collect(),
            losses: self.losses.into_iter().map(Warning::new).collect(),
            clips,
            unit_count,
            reused_clips: self.reused_clips,
        })
    }
}

impl Builder<'_> {
    fn finish_palettes(&mut self) -> Result<(), SourceError> {
        let Some(millimetres) = self.baker.palettes_mm else { return Ok(()) };
        if !(millimetres > 0.0 && millimetres.is_finite()) {
            return Err(setting_fault(format!(
                "the bound of finished palettes is {millimetres} mm; it must be above 0"
            )));
        }
        let missed = crate::steps::finish_palettes::finish(&mut self.tables, millimetres);
        if let Some(&first) = missed.first() {
            let (count, name) = (missed.len(), self.tables.view().name(self.tables.clips[first as usize].name));
            let cause =
                format!("jump or turn too fast for finished palettes within {millimetres} mm, and will be blended");
            self.warnings.push(setting_fault(format!("{count} of the clips, such as `{name}`, {cause}")));
        }
        Ok(())
    }
}

fn too_large(scene: &Scene) -> SourceError {
    SourceError::new(&scene.file, Place::File, "its positions or scales are beyond what a 32-bit float can hold")
}

fn finite(scene: &Scene, numbers: &[f32]) -> Result<(), SourceError> {
    if numbers.iter().all(|number| number.is_finite()) { Ok(()) } else { Err(too_large(scene)) }
}
