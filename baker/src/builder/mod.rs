//! A bank as it is being filled. Scenes go in through [`Builder::add_models`] and [`Builder::add_family`];
//! other tables are written directly.

mod clips;
pub mod cover;
mod curves;
mod keying;
pub mod leaf_clips;
mod meshes;
pub mod points;
mod rigs;
pub mod shared;
mod strides;
mod surfaces;

pub use keying::Deferred;
pub(crate) use rigs::Added;

use crate::cache::Cache;
use crate::check::Findings;
use crate::levels::{self, MAX_LEVELS};
use crate::options::{Options, Progress};
use crate::problem::{Problem, Rule, setting_fault};
use crate::settings::{Origin, Rules, check_bound};
use crate::steps::{link_names::Names, name_clips::Namer, prepare_model::Preparer};
use crate::{Baked, ClipReport};
use leaf_clips::LeafClips;
use shared::Shared;
use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, PoisonError};
use strides::Strides;
use throng_formats::bank::{self, Clip, ROW_READ, TablesBuf};
use throng_formats::source::scene::Scene;
use throng_formats::source::zero_ad::is_marker_out_of_range;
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
    pub leaf_clips: LeafClips,
    pub strides: Strides,
    pub unit_files: Vec<crate::UnitFileReport>,
    options: &'a Options,
    preparer: Preparer<'a>,
    namer: Namer<'a>,
    names: Names,
    shared: Shared,
    pub space: Option<bank::Space>,
    /// For each kind of thing and each name of one, the file that it came from.
    owners: HashMap<(&'static str, u32), String>,
    /// Repeats are reported once.
    pub warnings: Vec<(Rule, SourceError)>,
    counts: Mutex<Counts>,
    cache: Cache,
    reused_clips: usize,
}

impl<'a> Builder<'a> {
    pub fn new(options: &'a Options, rules: &'a Rules) -> Result<Self, SourceError> {
        check_bound(options.error_mm, &Origin::Call)?;
        if let Some(bound) = options.palettes_mm.filter(|bound| !(*bound > 0.0 && bound.is_finite())) {
            return Err(setting_fault(format!("the bound of finished palettes is {bound} mm; it must be above 0")));
        }
        if options.levels > MAX_LEVELS {
            let count = options.levels;
            return Err(setting_fault(format!("{count} levels of detail are asked for; the most is {MAX_LEVELS}")));
        }
        Ok(Self {
            // A row's first lanes may lie before its clip's first key.
            tables: TablesBuf { keys: vec![0; ROW_READ], ..TablesBuf::default() },
            findings: None,
            leaf_clips: LeafClips::default(),
            strides: Strides::default(),
            unit_files: Vec::new(),
            options,
            preparer: Preparer::new(&rules.models, options.space),
            namer: Namer::new(&rules.clips),
            names: Names::default(),
            shared: Shared::default(),
            space: None,
            owners: HashMap::new(),
            warnings: Vec::new(),
            counts: Mutex::default(),
            cache: options.cache.as_deref().map(Cache::open).unwrap_or_default(),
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

    /// A warning of a reader, or one that has no rule of its own.
    pub fn warn(&mut self, warning: SourceError) {
        self.warn_as(
            if is_marker_out_of_range(&warning) { Rule::MarkerOutOfRange } else { Rule::BakeWarning },
            warning,
        );
    }

    pub fn warn_all(&mut self, warnings: impl IntoIterator<Item = SourceError>) {
        warnings.into_iter().for_each(|warning| self.warn(warning));
    }

    pub fn warn_as(&mut self, rule: Rule, warning: SourceError) {
        self.warnings.push((rule, warning));
    }

    /// In a bake, hands a failure on. In a check, notes it and gives `None`, so that the other files are still checked.
    pub fn excuse<T>(&mut self, outcome: Result<T, SourceError>) -> Result<Option<T>, SourceError> {
        match (outcome, &mut self.findings) {
            (Err(fault), Some(findings)) => {
                findings.add(Rule::BadInput, fault);
                Ok(None)
            }
            (outcome, _) => outcome.map(Some),
        }
    }

    /// Fails as the first item does that fails. A check tries the others too, and notes each failure.
    pub fn try_each<T, U>(
        &mut self,
        items: Vec<T>,
        mut work: impl FnMut(&mut Self, T) -> Result<U, SourceError>,
    ) -> Result<Vec<U>, SourceError> {
        let mut outcomes = Vec::new();
        for item in items {
            let outcome = work(self, item);
            self.excuse(outcome.as_ref().map_err(SourceError::clone))?;
            outcomes.push(outcome);
        }
        outcomes.into_iter().collect()
    }

    /// Adds to the total that progress is reported against.
    pub fn expect_clips(&mut self, count: usize) {
        self.counts.get_mut().unwrap_or_else(PoisonError::into_inner).expected += count;
    }

    fn report(&self, clip: &str) {
        let Some(callback) = &self.options.progress else { return };
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        counts.done += 1;
        callback.0(Progress { done: counts.done, total: counts.expected.max(counts.done), clip });
    }

    /// Completes the tables, once every input is in them.
    pub fn finish(&mut self) -> Result<(), SourceError> {
        self.preparer.finish()?;
        self.namer.finish()?;
        self.tables.space = vec![self.space.unwrap_or(bank::Space::GLTF)];
        self.tables.keys.extend([0; ROW_READ]);
        crate::steps::bounds::drop_unused_sweeps(&mut self.tables);
        self.finish_palettes();
        if self.findings.is_none() {
            levels::finish(&mut self.tables, self.options.levels, &self.cache);
        }
        self.tables.name_order = std::mem::take(&mut self.names).order();
        // Offsets are 32 bits wide, so this is also what refuses a bank that has outgrown them.
        self.tables.validate().map_err(|error| setting_fault(format!("the inputs give a bank that {error}")))?;
        // Without its cache the next bake is only slower.
        std::mem::take(&mut self.cache).save().ok();
        Ok(())
    }

    pub fn into_baked(mut self) -> Result<Baked, SourceError> {
        self.finish()?;
        let tables = self.tables.view();
        let clips = tables.clips.iter().filter(|clip| clip.flags & Clip::HIDDEN == 0).map(|clip| ClipReport {
            name: tables.name(clip.name).into(),
            error: clip.error,
            error_bound: clip.error_bound,
            bytes: clip.bytes as usize,
        });
        let mut seen = HashSet::new();
        let warnings = self.warnings.into_iter().filter(|(_, warning)| seen.insert(warning.to_string()));
        Ok(Baked {
            bytes: self.tables.to_bytes(),
            warnings: warnings.map(|(rule, warning)| Problem::new(rule, warning)).collect(),
            clips: clips.collect(),
            unit_count: tables.units.len(),
            reused_clips: self.reused_clips,
            unit_files: self.unit_files,
        })
    }

    fn finish_palettes(&mut self) {
        let Some(millimetres) = self.options.palettes_mm else { return };
        let missed = crate::steps::finish_palettes::finish(&mut self.tables, millimetres);
        if let Some(&first) = missed.first() {
            let (count, name) = (missed.len(), self.tables.view().name(self.tables.clips[first as usize].name));
            let cause =
                format!("jump or turn too fast for finished palettes within {millimetres} mm, and will be blended");
            self.warn(setting_fault(format!("{count} of the clips, such as `{name}`, {cause}")));
        }
    }
}

fn too_large(scene: &Scene) -> SourceError {
    SourceError::new(&scene.file, Place::File, "its positions or scales are beyond what a 32-bit float can hold")
}

fn finite(scene: &Scene, numbers: &[f32]) -> Result<(), SourceError> {
    if numbers.iter().all(|number| number.is_finite()) { Ok(()) } else { Err(too_large(scene)) }
}
