//! Bakes smart objects: the actor classes and helper sets that levels name. A level's own objects, navmesh and colliders
//! are the game's, and stay out of the bank.

mod combinations;
mod databases;
mod measure;
mod motions;

use crate::builder::Builder;
use crate::inputs::Definition;
use crate::problem::Rule;
use crate::settings::Rules;
use crate::{BakeError, Baked, Baker};
use glam::DVec3;
use std::collections::{BTreeMap, HashSet};
use throng_formats::bank::objects::{self as records, MAX_CLASSES};
use throng_formats::bank::{Space, Tables};
use throng_formats::source::objects::{
    Class, ClipSummary, Database, File, HelperSet, Level, Object, Reader, Rigid, Settings,
};
use throng_formats::source::{Place, SourceError};

pub(crate) fn takes(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".level.json")
}

/// Runs once every rig and clip is in the builder.
pub(crate) fn add(builder: &mut Builder, definitions: &[Definition]) -> Result<(), SourceError> {
    let mut library = Library::default();
    let read = definitions.iter().try_for_each(|Definition { files, path }| {
        let file = File { files, path: path.clone() };
        let mut reader = Reader::new(file.clone());
        let level = reader.level(&file)?;
        library.include(reader, &file, &level)
    });
    let added = read.and_then(|()| {
        library.missing_sets().for_each(|fault| builder.warn_as(Rule::BrokenReference, fault));
        library.write(builder, None)
    });
    builder.excuse(added).map(drop)
}

impl Baker {
    /// For `throng objects`, and not promised to stay: a bank of nothing but what a level names, with the clips measured
    /// in another bank, which is in the default space.
    #[doc(hidden)]
    pub fn bake_level<'a>(
        reader: Reader<'a>,
        file: &File<'a>,
        level: &Level,
        art: &Tables,
    ) -> Result<Baked, BakeError> {
        let bake = || {
            let (baker, rules, mut library) = (Self::new(), Rules::gather(&[])?, Library::default());
            let mut builder = Builder::new(&baker, &rules)?;
            library.include(reader, file, level)?;
            library.write(&mut builder, Some(art))?;
            builder.into_baked()
        };
        bake().map_err(BakeError::new)
    }
}

/// What the levels of a bake name. They may share files and classes.
#[derive(Default)]
struct Library<'a> {
    /// With the level that gave them.
    settings: Option<(Settings, File<'a>)>,
    classes: Vec<Member<'a>>,
    /// Each with its file's name.
    databases: Vec<(String, Database<'a>)>,
    sets: Vec<(String, HelperSet)>,
    /// The names of the sets that objects have, each with a fault at the first such object, for a set that is missing.
    placed: BTreeMap<String, SourceError>,
    summaries: BTreeMap<String, ClipSummary>,
    read: HashSet<(&'static str, String)>,
    warnings: Vec<SourceError>,
}

/// An actor class.
struct Member<'a> {
    class: Class,
    /// Into the library's.
    database: usize,
    level: File<'a>,
}

impl<'a> Library<'a> {
    fn include(&mut self, mut reader: Reader<'a>, file: &File<'a>, level: &Level) -> Result<(), SourceError> {
        let differs = |part: &str, first: &File| {
            file.fault(part, format!("{} has it otherwise; make them agree, or bake each level apart", first.name()))
        };
        let (settings, first) = self.settings.get_or_insert((level.settings, file.clone()));
        if *settings != level.settings {
            return Err(differs("settings", first));
        }
        for class in &level.actor_classes {
            let part = format!("class `{}`", class.name);
            let found = reader.find(file, &class.database).map_err(|cause| file.fault(&part, cause))?;
            let name = found.name();
            let database = self.databases.iter().position(|(own, _)| *own == name).unwrap_or(self.databases.len());
            if database == self.databases.len() {
                self.databases.push((name.clone(), reader.database(&found)?));
            }
            let class = Class { database: name, ..class.clone() };
            match self.classes.iter().find(|known| known.class.name == class.name || known.class.id == class.id) {
                Some(known) if known.class == class => {}
                Some(known) => return Err(differs(&part, &known.level)),
                None if self.classes.len() == MAX_CLASSES => {
                    return Err(file.fault(part, format!("there can be {MAX_CLASSES} actor classes at most")));
                }
                None => self.classes.push(Member { class, database, level: file.clone() }),
            }
        }
        let mut unread = |key, reference| {
            let found = reader.find(file, reference).map_err(|cause| file.fault(key, cause))?;
            Ok(self.read.insert((key, found.name())).then_some(found))
        };
        let (helpers, clips) =
            (unread("helpers", &level.helpers)?, level.clips.as_ref().map(|clips| unread("clips", clips)));
        if let Some(helpers) = helpers {
            self.sets.extend(reader.helper_sets(&helpers)?.into_iter().map(|set| (helpers.name(), set)));
        }
        if let Some(clips) = clips.transpose()?.flatten() {
            for (name, summary) in reader.clip_summaries(&clips)? {
                if *self.summaries.entry(name.clone()).or_insert(summary) != summary {
                    return Err(clips.fault(name, "another level's summary has it otherwise; make them agree"));
                }
            }
        }
        for Object { name, helper_set, .. } in &level.objects {
            if !self.placed.contains_key(helper_set) {
                let missing = format!("the helpers' file has no helper set `{helper_set}`");
                self.placed.insert(helper_set.clone(), file.fault(format!("object `{name}`"), missing));
            }
        }
        self.warnings.append(&mut reader.warnings);
        Ok(())
    }

    /// The runtime would refuse an object whose set is not in the bank.
    fn missing_sets(&self) -> impl Iterator<Item = SourceError> {
        let known: HashSet<_> = self.sets.iter().map(|(_, set)| &set.name).collect();
        self.placed.iter().filter(move |(name, _)| !known.contains(name)).map(|(_, fault)| fault.clone())
    }

    /// The clips are those of `art`, which are only measured, or else the builder's own.
    fn write(mut self, builder: &mut Builder, art: Option<&Tables>) -> Result<(), SourceError> {
        let Some((settings, level)) = self.settings.take() else { return Ok(()) };
        let axes = Axes::of(builder.space.unwrap_or(Space::GLTF)).ok_or_else(|| {
            let cause = "smart objects need a right-handed bank with one up axis; bake into the default space";
            SourceError::new(level.name(), Place::File, cause)
        })?;
        let mut warnings = std::mem::take(&mut self.warnings);
        let motions = motions::find(&self, art.unwrap_or(&builder.tables.view()), art.is_none(), axes, &mut warnings);
        builder.warn_all(warnings);
        builder.tables.objects.settings.push(records::Settings {
            navigation: [settings.nav_tolerance_h, settings.nav_tolerance_v].map(|length| axes.length(length)),
            heights: [settings.step_height, settings.body_height].map(|length| axes.length(length)),
            alignment: [axes.length(settings.align_distance), settings.align_angle.to_radians()],
            identity: axes.length(settings.identity_distance),
        });
        databases::write(builder, &self, motions, axes)?;
        combinations::write(builder, &self, axes)
    }
}

/// The way from the files' space to the bank's.
#[derive(Clone, Copy)]
struct Axes {
    up: DVec3,
    metres_per_unit: f64,
}

impl Axes {
    fn of(space: Space) -> Option<Self> {
        let up = [DVec3::Y, DVec3::Z].get(usize::from(space.up).checked_sub(1)?).filter(|_| space.handedness == 1)?;
        Some(Self {
            up: *up,
            metres_per_unit: if space.metres_per_unit > 0.0 { space.metres_per_unit.into() } else { 1.0 },
        })
    }

    fn length(self, metres: f64) -> f64 {
        metres / self.metres_per_unit
    }

    fn rigid(self, rigid: Rigid) -> Rigid {
        let rigid = Rigid { position: rigid.position / self.metres_per_unit, ..rigid };
        if self.up == DVec3::Y { rigid.with_axes_swapped() } else { rigid }
    }
}

fn record(rigid: Rigid) -> records::Rigid {
    records::Rigid { position: rigid.position.into(), rotation: rigid.rotation.into() }
}
