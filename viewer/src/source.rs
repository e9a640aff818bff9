//! From what the user opened to a bank.

use crate::Outcome;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use throng::Bank;
use throng_baker::{Baker, Problem, Severity, UnitFileReport};
use throng_formats::source::{Files, Observer, zero_ad};
use throng_sandbox::army;
use throng_sandbox::level::{Extras, Level};

/// A mod with more units than this is baked one unit at a time, so that it opens and reloads in a moment.
const MOST_UNITS: usize = 24;

/// What to open.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// One bank or one level; or model files, folders and mods, which bake as one. With none it is the built-in army.
    pub inputs: Vec<PathBuf>,
    /// The baker's settings files.
    pub settings: Vec<PathBuf>,
    /// The templates to bake. With none it is all of a small mod's, or the first of a large one's.
    pub units: Vec<String>,
    /// Whether a file may refer to others outside its input's folder.
    pub allow_outside: bool,
}

pub struct Loaded {
    pub bank: Bank,
    /// Templates that can be picked, but are not in the bank.
    pub unbaked: Vec<String>,
    /// None for a bank, which has no sources to check.
    pub problems: Option<Vec<Problem>>,
    pub level: Option<Level>,
    pub unit_files: Vec<UnitFileReport>,
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

impl Source {
    /// `observer` is told of each file that is read.
    pub(crate) fn load(&self, baker: Baker, cache: Option<&Path>, observer: Observer) -> Outcome<Loaded> {
        let observed = |files: Files| Arc::new(files.observed_by(Some(observer.clone())));
        let open = |path: &PathBuf| match path.is_dir() || has_extension(path, &["zip", "pyromod"]) {
            true => Files::open(path).map(observed),
            false => Files::around(path).map(|(files, _)| observed(files)),
        };
        let layers = self.inputs.iter().map(open).collect::<Result<Vec<_>, _>>()?;
        let files =
            Arc::new(if layers.is_empty() { Files::memory::<&str, &[u8]>("", []) } else { Files::layered(layers) });
        let is_level = |path: &Path| path.to_string_lossy().to_lowercase().ends_with(".level.json");
        if let Some(path) = self.inputs.iter().find(|path| has_extension(path, &["throng"]) || is_level(path)) {
            if self.inputs.len() > 1 {
                return Err(format!("{} cannot be joined to other inputs; open it alone", path.display()).into());
            } else if is_level(path) {
                let ((around, name), extras) =
                    (Files::around(path)?, Extras { lists_helpers: true, ..Extras::default() });
                let level = Level::read(&observed(around.allow_outside(true)), &name, &extras)?;
                return Ok(Loaded {
                    bank: level.bank.clone(),
                    unbaked: Vec::new(),
                    problems: None,
                    level: Some(level),
                    unit_files: Vec::new(),
                });
            }
            let bank = Bank::open(path)?;
            return Ok(bank.verify().map(|()| Loaded {
                bank,
                unbaked: Vec::new(),
                problems: None,
                level: None,
                unit_files: Vec::new(),
            })?);
        }
        let mut unbaked = if zero_ad::is_mod(&files) { zero_ad::Template::names(&files)? } else { Vec::new() };
        unbaked.retain(|name| ["units/", "gaia/fauna"].iter().any(|start| name.to_lowercase().starts_with(start)));
        if !unbaked.is_empty() {
            let unit_files = files.list("units")?.into_iter();
            unbaked.extend(unit_files.filter_map(|path| Some(path.strip_suffix(".unit.toml")?.to_owned())));
        }
        let units = match &self.units[..] {
            [] if unbaked.len() > MOST_UNITS => unbaked[..1].to_vec(),
            units => units.to_vec(),
        };
        unbaked.retain(|name| !units.is_empty() && !units.contains(name));

        let mut baker = units.iter().fold(self.inputs.iter().fold(baker, Baker::input), Baker::unit);
        if self.allow_outside {
            baker = baker.allow_outside();
        }
        if self.inputs.is_empty() {
            baker = baker.input_files("built-in army", army::files());
        }
        baker = cache.into_iter().fold(self.settings.iter().fold(baker, Baker::settings_file), Baker::cache);
        baker = baker.observe(move |file| observer.0(file));
        let baked = baker.bake()?;
        let (bank, unit_files) = (Bank::from_bytes(baked.bytes())?, baked.unit_files().to_vec());
        Ok(Loaded { bank, unbaked, problems: Some(baker.check()), level: None, unit_files })
    }
}

impl Loaded {
    /// The first error that `before` did not have. The baker goes on without a broken prop, but a reload must not.
    pub fn new_error(&self, before: &Self) -> Option<&Problem> {
        let is_known = |new: &Problem| {
            before.problems.iter().flatten().any(|old| (old.file(), old.message()) == (new.file(), new.message()))
        };
        self.problems.iter().flatten().find(|problem| problem.severity() == Severity::Error && !is_known(problem))
    }
}
