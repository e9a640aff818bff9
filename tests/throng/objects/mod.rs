//! Smart objects: the sample village, small levels that are written here, and an actor with real clips.

mod damage;
mod examples;
mod playing;
mod program;
mod reading;
mod reference;
mod rules;
pub mod sitter;
mod terrain;

use serde_json::{Value, json};
use std::collections::BTreeMap;
use throng::smart_object::*;
use throng_formats::source::Files;
use throng_sandbox::level::{Extras, Level, Report, Sheet, entry_tags};

const LEVEL: &str = "village.level.json";
const HELPERS: &str = "SmartObjects.xml";

/// A level's files.
#[derive(Clone)]
struct Site(BTreeMap<String, Vec<u8>>);

impl Site {
    fn village() -> Self {
        let entries = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/village")).unwrap();
        let read =
            |entry: std::fs::DirEntry| (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap());
        Self(entries.map(Result::unwrap).map(read).collect())
    }

    fn text(&self, name: &str) -> &str {
        std::str::from_utf8(&self.0[name]).unwrap()
    }

    fn with(mut self, name: &str, content: impl Into<Vec<u8>>) -> Self {
        self.0.insert(name.into(), content.into());
        self
    }

    /// Replaces the first such text.
    #[track_caller]
    fn edit(self, name: &str, from: &str, to: &str) -> Self {
        assert!(self.text(name).contains(from), "{name} has no {from}");
        let edited = self.text(name).replacen(from, to, 1);
        self.with(name, edited)
    }

    /// Gives one of the level's keys another value.
    fn set(self, key: &str, value: Value) -> Self {
        let mut level: Value = serde_json::from_str(self.text(LEVEL)).unwrap();
        level[key] = value;
        self.with(LEVEL, level.to_string())
    }

    /// One object in the open yard, whose set has these names and descriptions.
    fn helpers(self, helpers: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let helpers = helpers.iter().map(|(name, description)| {
            format!("<Helper className=\"Set\" name=\"{}\" description=\"{}\"/>\n", name.as_ref(), description.as_ref())
        });
        self.with(HELPERS, format!("<SmartObjectsLibrary>\n{}</SmartObjectsLibrary>", helpers.collect::<String>()))
            .set("objects", json!([{"name": "it", "helperSet": "Set", "pos": [34, 5, 0]}]))
            .set("colliders", json!([]))
    }

    /// Gives `SitDown` and `StandUp` these local tags, and entries whose tags are joined by `+`. Only villagers are left.
    fn entries(self, tags: &str, entries: &[impl AsRef<str>]) -> Self {
        let clip = r#"<AnimLayer><Animation name="stand_front"/></AnimLayer>"#;
        let entries: String =
            entries.iter().map(|tags| format!(r#"<Fragment FragTags="{}">{clip}</Fragment>"#, tags.as_ref())).collect();
        let list = format!("<FragmentList><SitDown>{entries}</SitDown><StandUp>{entries}</StandUp></FragmentList>");
        self.with("sit_tags.xml", format!("<TagDefinition><Tags>{tags}</Tags></TagDefinition>"))
            .with(
                "villager.adb",
                format!(r#"<AnimDB FragDef="villager_fragments.xml" TagDef="global_tags.xml">{list}</AnimDB>"#),
            )
            .set("actorClasses", json!([{"id": 8, "name": "Villager", "database": "villager.adb", "radius": 0.3}]))
    }

    fn try_level(&self) -> Result<Level, String> {
        Level::read(&Files::memory("", self.0.clone()), LEVEL, &Extras::default()).map_err(|error| error.to_string())
    }

    #[track_caller]
    fn level(&self) -> Level {
        self.try_level().unwrap()
    }

    /// One of the reports, without its headings.
    #[track_caller]
    fn report(&self, report: Report) -> String {
        let (level, mut sheet) = (self.level(), Sheet::new(report));
        let (mut validator, mut world) = (Validator::new(level.bank.clone()), level.terrain.probe());
        for placed in &level.objects {
            sheet.add(&level, placed, &validator.verify(&placed.object, &mut world).unwrap()).unwrap();
        }
        String::from_utf8(sheet.finish().unwrap()).unwrap().split_once('\n').unwrap().1.into()
    }

    /// Some columns of each variant's row.
    #[track_caller]
    fn variants(&self, columns: &[usize]) -> Vec<String> {
        let pick =
            |row: &str| Vec::from_iter(columns.iter().map(|&column| row.split(',').nth(column).unwrap())).join(" ");
        self.report(Report::Variants).lines().map(pick).collect()
    }
}

// Columns of the variants' report.
const FRAGMENT: usize = 2;
const CLASS: usize = 3;
const TAGS: usize = 4;
const CLIP: usize = 6;
const KIND: usize = 7;
const PLACE: [usize; 4] = [8, 9, 10, 11];
const RESULT: usize = 12;

/// A query by names, of which the empty ones are left open.
#[derive(Clone, Copy, Default)]
struct Ask<'a> {
    object: &'a str,
    class: &'a str,
    fragment: &'a str,
    tags: &'a str,
    lead: &'a str,
    category: &'a str,
}

impl Ask<'_> {
    fn with<T>(self, level: &Level, read: impl FnOnce(Answer) -> T) -> T {
        let (bank, given) = (&level.bank, |name| Some(name).filter(|name: &&str| !name.is_empty()));
        let placed = level.objects.iter().find(|placed| placed.name == given(self.object).unwrap_or("it")).unwrap();
        let tags = Vec::from_iter(self.tags.split_terminator(',').map(|tag| bank.fragment_tag(tag).unwrap()));
        let mut query = Query::new(bank.actor_class(given(self.class).unwrap_or("Villager")).unwrap()).tags(&tags);
        query = given(self.fragment).map_or(query, |name| query.fragment(bank.fragment(name).unwrap()));
        query = given(self.lead)
            .map_or(query, |name| query.lead(bank.lead(bank.helper_set(&placed.set).unwrap(), name).unwrap()));
        query = given(self.category).map_or(query, |name| query.category(bank.name(name).unwrap()));
        read(Validator::new(bank.clone()).query(&query, &placed.object, &mut level.terrain.probe()).unwrap())
    }

    /// The clips of the variants that pass.
    fn clips(self, level: &Level) -> Vec<String> {
        self.with(level, |answer| {
            answer.passing().map(|variant| level.bank.text(variant.clip_name().unwrap()).unwrap().into()).collect()
        })
    }

    /// The fragment and the entry's tags of each variant.
    fn entries(self, level: &Level) -> Vec<String> {
        let describe =
            |own: Resolution| vec![format!("{} {}", own.fragment(), entry_tags(&own).join("+")); own.variants().len()];
        self.with(level, |answer| answer.resolutions().flat_map(describe).collect())
    }
}

fn sorted<'a>(tags: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(std::collections::BTreeSet::from_iter(tags)).join("+")
}

fn declared(names: &str) -> String {
    names.split(' ').map(|name| format!("<Tag name='{name}'/>")).collect()
}
