//! The two rules that a crate's files can be held to. An error has a line for each path that breaks the rule.

use super::references::{self, Reference};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A top-level module of a crate, by the name of its folder or file.
#[derive(Clone, Copy)]
pub enum Floor {
    /// Its files may all use each other.
    Open(&'static str),
    /// Its sub-folders may not use each other. The files that lie directly in it may use them, and be used by them.
    Independent(&'static str),
}

impl Floor {
    fn name(self) -> &'static str {
        let (Self::Open(name) | Self::Independent(name)) = self;
        name
    }

    fn holds(self, file: &str) -> bool {
        file.strip_prefix(self.name()).is_some_and(|rest| rest == ".rs" || rest.starts_with('/'))
    }
}

/// Fails if a file names an item of a higher floor, or of an independent sibling. `floors` start with the lowest.
/// Files in no floor, such as `lib.rs`, are above them all.
pub fn check_floors(source: &Path, floors: &[Floor]) -> Result<(), String> {
    let (files, references) = references::find(source);
    let empty = floors.iter().filter(|floor| !files.iter().any(|file| floor.holds(file)));
    let mut faults = Vec::from_iter(empty.map(|floor| format!("the floor `{}` has no file", floor.name())));
    let level = |file: &str| floors.iter().position(|floor| floor.holds(file)).unwrap_or(floors.len());
    // `drivers/tree.rs` goes with the folder `drivers/tree`, if there is one.
    let sub_folder = |floor: &str, file: &str| {
        let name = file.strip_prefix(floor)?.strip_prefix('/')?.split(['/', '.']).next()?;
        source.join(floor).join(name).is_dir().then(|| name.to_owned())
    };
    let mut reported = BTreeSet::new();
    for reference in &references {
        let (own, other) = (level(&reference.from), level(&reference.to));
        let cause = match floors.get(other) {
            None if other > own => "which is in no floor".into(),
            Some(floor) if other > own => format!("which is in the higher floor `{}`", floor.name()),
            Some(Floor::Independent(floor)) if other == own => {
                match [&reference.from, &reference.to].map(|file| sub_folder(floor, file)) {
                    [Some(own), Some(other)] if own != other => format!("but `{own}` must not depend on `{other}`"),
                    _ => continue,
                }
            }
            _ => continue,
        };
        // An import stands for all the later uses of its name.
        let is_bare_name = !reference.path.contains("::");
        if reported.insert((&reference.from, &reference.to)) || !is_bare_name {
            faults.push(format!("{reference}, {cause}"));
        }
    }
    outcome(faults)
}

/// Fails if some files use each other, directly or by way of others. A file that only declares modules and re-exports
/// their items is not a user of them.
pub fn check_no_cycle(source: &Path) -> Result<(), String> {
    let (_, references) = references::find(source);
    let mut uses = Uses::new();
    for reference in references.iter().filter(|reference| !reference.is_wiring) {
        uses.entry(&reference.from).or_default().entry(&reference.to).or_insert(reference);
    }
    let reached = BTreeMap::from_iter(uses.keys().map(|&file| (file, reached_from(&uses, file))));
    let leads_to = |from: &str, to: &str| reached.get(from).is_some_and(|files| files.contains(to));
    let cycle_of = |file: &str| Vec::from_iter(reached[file].iter().copied().filter(|other| leads_to(other, file)));
    let cycles = BTreeSet::from_iter(uses.keys().map(|file| cycle_of(file)).filter(|cycle| !cycle.is_empty()));
    let mut faults = Vec::new();
    for cycle in cycles {
        faults.push(format!("these files are a cycle: {}", cycle.join(", ")));
        let links = cycle.iter().flat_map(|file| uses[file].values()).filter(|link| cycle.contains(&&*link.to));
        faults.extend(links.map(|link| format!("  {link}")));
    }
    outcome(faults)
}

/// For each file, the files that it uses, each with the first reference to it.
type Uses<'a> = BTreeMap<&'a str, BTreeMap<&'a str, &'a Reference>>;

/// The files that `start` uses, those that they use, and so on.
fn reached_from<'a>(uses: &Uses<'a>, start: &'a str) -> BTreeSet<&'a str> {
    let (mut pending, mut reached) = (vec![start], BTreeSet::new());
    while let Some(file) = pending.pop() {
        let used = uses.get(file).into_iter().flat_map(BTreeMap::keys);
        pending.extend(used.filter(|next| reached.insert(**next)));
    }
    reached
}

fn outcome(faults: Vec<String>) -> Result<(), String> {
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
}
