//! Where in a unit file, or in which of its bases, a change belongs. `docs/unit-files.md` has the keys.

use super::text::{Path, Toml, quoted};
use crate::Outcome;
use throng::EventKind;
use throng_baker::{UnitFileReport, fits_pattern};
use throng_formats::source::zero_ad::Offset;
use toml_edit::Item;

/// Phases are stored in billionths, so one that is nearer than this to what is written is that one.
const SAME_PHASE: f64 = 1e-8;

/// Whose keys are meant: the unit's own, or one variant's.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Owner {
    /// The unit, whatever its variants.
    #[default]
    Unit,
    /// A variant, after its group.
    Variant(String, String),
}

/// One of a state's clips.
#[derive(Clone, Debug, PartialEq)]
pub struct ClipEntry {
    /// The state that plays it.
    pub state: String,
    /// Which of the state's clips, from 0.
    pub place: usize,
}

/// One prop.
#[derive(Clone, Debug, PartialEq)]
pub enum PropEntry {
    /// An item of `props`: its `at`, and how many items with that `at` come before it.
    Held(String, usize),
    /// The `ammunition`.
    Ammunition,
}

/// One thing that the viewer can change in a unit file.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Adds, moves or removes a marker.
    Marker {
        /// The clip that has it.
        clip: ClipEntry,
        /// An event, a load, a sound or a note.
        kind: EventKind,
        /// A note's name, or else the kind's.
        name: String,
        /// Its phase so far; none if it is new.
        from: Option<f64>,
        /// Its new phase; none to remove it.
        to: Option<f64>,
    },
    /// Sets a clip's rate, in per cent.
    Speed(ClipEntry, u32),
    /// Moves and turns a prop.
    Offset(PropEntry, Offset),
    /// Shows or hides one of the model file's meshes.
    Mesh(String, bool),
}

impl Change {
    /// What is changed and what it becomes, for the user.
    pub fn describe(&self) -> (String, String) {
        match self {
            Self::Marker { clip, name, to, .. } => {
                (format!("{} {name}", clip.state), to.map_or("removed".into(), |phase| format!("at {phase}")))
            }
            Self::Speed(clip, percent) => (format!("{} speed", clip.state), format!("{percent}%")),
            Self::Offset(prop, Offset { translation, degrees }) => {
                let what =
                    if let PropEntry::Held(at, _) = prop { format!("prop on {at}") } else { "ammunition".into() };
                (what, format!("at {}, turned {}", triple(translation), triple(degrees)))
            }
            Self::Mesh(name, is_shown) => (name.clone(), if *is_shown { "shown" } else { "hidden" }.into()),
        }
    }
}

fn triple([x, y, z]: &[f32; 3]) -> String {
    format!("[{x}, {y}, {z}]")
}

/// A unit file with its bases.
pub struct UnitFile<'a> {
    /// The file and then its bases, nearest first.
    pub files: Vec<Toml>,
    pub report: &'a UnitFileReport,
}

impl Owner {
    fn path(&self) -> Path {
        match self {
            Self::Unit => Path::default(),
            Self::Variant(group, variant) => Path::default().key("variants").key(group).key(variant),
        }
    }
}

/// The entries of a state that are clips. The others have only the keys of an attack.
fn clips(file: &Toml, state: &Path) -> Vec<Path> {
    let is_clip = |entry: &Path| file.string(entry).or(file.string(&entry.key("clip"))).is_some();
    file.items(state).into_iter().filter(is_clip).collect()
}

impl UnitFile<'_> {
    /// The place of the file whose word on something of `owner`'s counts. A variant replaces its base's as a whole, unless
    /// it has only a `frequency`. For the unit itself it is the nearest file that `has` it.
    fn source(&self, owner: &Owner, has: impl Fn(&Toml) -> bool) -> Option<usize> {
        let is_in_a_base = |place: usize| self.files[place + 1..].iter().any(|base| base.get(&owner.path()).is_some());
        let nearest = self.files.iter().enumerate().position(|(place, file)| match owner {
            Owner::Unit => has(file),
            Owner::Variant(..) => {
                file.get(&owner.path()).is_some() && !(is_in_a_base(place) && file.keys(&owner.path()) == ["frequency"])
            }
        });
        nearest.filter(|&place| has(&self.files[place]))
    }

    pub fn apply(&mut self, owner: &Owner, change: &Change) -> Outcome {
        match change {
            Change::Marker { clip, kind, name, from, to } => {
                let (file, clip) = self.clip(owner, clip)?;
                match (kind, to) {
                    (EventKind::Note, _) => set_note(file, &clip.key("markers"), name, *from, *to),
                    (_, Some(phase)) => file.set(&clip.key(kind.as_str()), &phase.to_string()),
                    (_, None) if file.get(&clip.key(kind.as_str())).is_some() => file.remove(&clip.key(kind.as_str())),
                    (EventKind::Sound, None) => Err("a clip with no `sound` of its own has one at its `event`".into()),
                    (_, None) => Err(format!("the clip has no `{name}` there").into()),
                }
            }
            Change::Speed(clip, percent) => {
                let ((file, clip), rate) = (self.clip(owner, clip)?, f64::from(*percent) / 100.0);
                match file.get(&clip.key("stride")) {
                    // Five digits are enough to give the same whole percentage back.
                    Some(_) => file.set(&clip.key("stride"), &((1e5 / rate).round() / 1e5).to_string()),
                    None => file.set(&clip.key("speed"), &rate.to_string()),
                }
            }
            Change::Offset(prop, offset) => self.set_offset(owner, prop, offset),
            Change::Mesh(name, is_shown) => self.set_mesh(owner, name, *is_shown),
        }
    }

    /// Finds a clip, and makes a table of it if it is only a name.
    fn clip(&mut self, owner: &Owner, entry: &ClipEntry) -> Outcome<(&mut Toml, Path)> {
        let find = |state: &str| {
            let state = owner.path().key("states").key(state);
            let is_emptied = |file: &Toml| file.get(&state).is_some() && file.items(&state).is_empty();
            let place = self.source(owner, |file| is_emptied(file) || !clips(file, &state).is_empty())?;
            Some((place, clips(&self.files[place], &state).into_iter().nth(entry.place)?))
        };
        // A unit with no `run` uses its `walk` for that too.
        let found = find(&entry.state).or_else(|| find("walk").filter(|_| entry.state == "run"));
        let (place, path) = found.ok_or_else(|| format!("it has no such clip for `{}`", entry.state))?;
        let file = &mut self.files[place];
        if file.string(&path).is_some() {
            file.surround(&path, "{ clip = ", " }")?;
        }
        Ok((file, path))
    }

    fn set_offset(&mut self, owner: &Owner, prop: &PropEntry, offset: &Offset) -> Outcome {
        let list = owner.path().key(if *prop == PropEntry::Ammunition { "ammunition" } else { "props" });
        let place = self.source(owner, |file| file.get(&list).is_some()).ok_or("it has no such prop")?;
        let file = &mut self.files[place];
        let path = match prop {
            PropEntry::Ammunition => list,
            PropEntry::Held(at, place) => {
                let mut alike = file.items(&list).into_iter().filter(|prop| file.string(&prop.key("at")) == Some(at));
                alike.nth(*place).ok_or_else(|| format!("it has no such prop on `{at}`"))?
            }
        };
        for (key, numbers) in [("offset", offset.translation), ("rotation_degrees", offset.degrees)] {
            let written = file.items(&path.key(key));
            if written.is_empty() && numbers != [0.0; 3] {
                file.set(&path.key(key), &triple(&numbers))?;
            }
            for (item, number) in written.iter().zip(numbers) {
                if file.number(item).map(|old| old as f32) != Some(number) {
                    file.set(item, &number.to_string())?;
                }
            }
        }
        Ok(())
    }

    /// The names and patterns of an owner's `meshes`, if it has that key.
    fn patterns(&self, owner: &Owner) -> Option<Vec<&str>> {
        let list = owner.path().key("meshes");
        let file = &self.files[self.source(owner, |file| file.get(&list).is_some())?];
        Some(file.items(&list).iter().filter_map(|item| file.string(item)).collect())
    }

    /// Whether an owner's `meshes` covers a mesh.
    pub fn lists(&self, owner: &Owner, mesh: &str) -> bool {
        let patterns = self.patterns(owner);
        patterns.map_or(*owner == Owner::Unit, |patterns| patterns.iter().any(|pattern| fits_pattern(pattern, mesh)))
    }

    /// Whether any variant names a mesh, which is then shown only with the variants that do.
    pub fn is_optional(&self, mesh: &str) -> bool {
        self.report.groups.iter().any(|group| {
            let table = Path::default().key("variants").key(group);
            let mut variants = self.files.iter().flat_map(|file| file.keys(&table));
            variants.any(|variant| self.lists(&Owner::Variant(group.clone(), variant.into()), mesh))
        })
    }

    fn set_mesh(&mut self, owner: &Owner, mesh: &str, is_shown: bool) -> Outcome {
        if self.lists(owner, mesh) == is_shown {
            return Ok(());
        }
        let (list, all) = (owner.path().key("meshes"), &self.report.meshes);
        let place = match owner {
            Owner::Unit => 0,
            Owner::Variant(_, name) => self.source(owner, |_| true).ok_or_else(|| format!("it has no `{name}`"))?,
        };
        // The unit gets a list of its own, since the other units on its base may have other models.
        if *owner == Owner::Unit && self.files[0].get(&list).is_none() {
            let always = || all.iter().map(String::as_str).filter(|name| !self.is_optional(name)).collect();
            let names = Vec::from_iter(self.patterns(owner).unwrap_or_else(always).into_iter().map(quoted));
            self.files[0].set(&list, &format!("[{}]", names.join(", ")))?;
        }
        let file = &mut self.files[place];
        if is_shown {
            return file.push(&list, &quoted(mesh));
        }
        if !file.get(&list).is_some_and(Item::is_array) {
            file.surround(&list, "[", "]")?;
        }
        for item in file.items(&list).into_iter().rev() {
            let Some(pattern) = file.string(&item).filter(|pattern| fits_pattern(pattern, mesh)) else { continue };
            let others = all.iter().filter(|other| *other != mesh && fits_pattern(pattern, other));
            match Vec::from_iter(others.map(|other| quoted(other))).join(", ") {
                others if others.is_empty() => file.remove(&item)?,
                others => file.set(&item, &others)?,
            }
        }
        // Once no variant names it, the unit's own `meshes` would bring it back.
        if self.is_optional(mesh) || *owner == Owner::Unit { Ok(()) } else { self.set_mesh(&Owner::Unit, mesh, false) }
    }
}

fn set_note(file: &mut Toml, list: &Path, name: &str, from: Option<f64>, to: Option<f64>) -> Outcome {
    let Some(from) = from else {
        let add = |phase: f64| file.push_table(list, &[("name", quoted(name)), ("at", phase.to_string())]);
        return to.map_or(Ok(()), add);
    };
    let is_there = |note: &Path| file.number(&note.key("at")).is_some_and(|at| (at - from).abs() < SAME_PHASE);
    let note = file.items(list).into_iter().find(|note| file.string(&note.key("name")) == Some(name) && is_there(note));
    let note = note.ok_or_else(|| format!("the clip has no note `{name}` at {from}"))?;
    match to {
        Some(phase) => file.set(&note.key("at"), &phase.to_string()),
        // A list that is left empty goes too, unless there may be a comment in it.
        None if file.items(list).len() == 1 && file.is_one_line(list) => file.remove(list),
        None => file.remove(&note),
    }
}
