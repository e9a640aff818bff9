//! Writes the actor classes and their databases, with each fragment's entries in order of rank.

use super::axes::Axes;
use super::library::{ActorClass, Library};
use crate::builder::Builder;
use crate::steps::time::duration_us;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use throng_formats::bank::objects::{self as records, MAX_TAGS, Motion, words};
use throng_formats::bank::{NONE, Run};
use throng_formats::source::objects::{Choice, Database, Entry, Vocabulary, folded};
use throng_formats::source::{Place, SourceError, suggest};

pub fn write(
    builder: &mut Builder,
    library: &Library,
    motions: BTreeMap<&str, Motion>,
    axes: Axes,
) -> Result<(), SourceError> {
    builder.tables.objects.motions.extend(motions.values());
    let mut writer = Writer { builder, motions: motions.into_keys().zip(0..).collect(), vocabularies: HashMap::new() };
    let databases = library.databases.iter().map(|(file, database)| writer.database(file, database));
    let databases: Vec<[Run; 2]> = databases.collect::<Result<_, _>>()?;
    for member @ ActorClass { class, database, .. } in &library.classes {
        let standing = standing_tags(builder, member, &library.databases[*database].1.tags)?;
        let (name, [tags, fragments], radius) =
            (builder.name(&class.name), databases[*database], axes.length(class.radius));
        builder.tables.objects.classes.push(records::Class {
            id: class.id,
            radius,
            name,
            spare: 0,
            standing,
            tags,
            fragments,
        });
    }
    Ok(())
}

fn standing_tags(
    builder: &mut Builder,
    ActorClass { class, level, .. }: &ActorClass,
    globals: &Vocabulary,
) -> Result<Run, SourceError> {
    let (fault, mut groups, mut names) =
        (|cause| level.fault(format!("class `{}`", class.name), cause), HashMap::new(), Vec::new());
    for name in &class.tags {
        let Some(tag) = globals.find(name.trim()).map(|place| &globals.tags[place]) else {
            let nearest = suggest(name, globals.tags.iter().map(|tag| tag.name.as_str()));
            builder.warn(fault(format!("`{name}` is left out, since it is no global tag{nearest}")));
            continue;
        };
        if let Some(rival) =
            tag.group.as_ref().and_then(|group| groups.insert(group, &tag.name)).filter(|&rival| *rival != tag.name)
        {
            return Err(fault(format!("its tags `{rival}` and `{name}` are of one group; keep one")));
        }
        names.push(builder.name(&folded(&tag.name)));
    }
    Ok(Run::append(&mut builder.tables.objects.lists, names))
}

/// A vocabulary in the bank.
struct Placed {
    tags: Run,
    /// The place there of each of the source's tags.
    places: Vec<usize>,
}

struct Writer<'a, 'b> {
    builder: &'a mut Builder<'b>,
    motions: HashMap<&'a str, u32>,
    /// By file.
    vocabularies: HashMap<String, Rc<Placed>>,
}

impl Writer<'_, '_> {
    /// Its global tags and its fragments.
    fn database(&mut self, file: &str, database: &Database) -> Result<[Run; 2], SourceError> {
        let (globals, mut fragments) = (self.vocabulary(&database.tags), Vec::new());
        for (name, fragment) in database.names.tags.iter().map(|tag| &tag.name).zip(&database.fragments) {
            let (locals, sources) = (self.vocabulary(&fragment.tags), [&database.tags, &fragment.tags]);
            let count = globals.places.len() + locals.places.len();
            if count > MAX_TAGS {
                let cause = format!("fragment `{name}` has {count} global and local tags; the limit is {MAX_TAGS}");
                return Err(SourceError::new(file, Place::File, cause));
            }
            // Priorities in falling order compare as the counts of tags at each priority do.
            let mut ranked = Vec::from_iter(&fragment.entries);
            ranked.sort_by_cached_key(|entry| {
                let tags = entry
                    .tags
                    .iter()
                    .zip(sources)
                    .flat_map(|(places, source)| places.iter().map(|&place| &source.tags[place]));
                let mut priorities = Vec::from_iter(tags.map(|tag| tag.priority));
                priorities.sort_unstable_by_key(|&priority| Reverse(priority));
                Reverse(priorities)
            });
            let bits = self.builder.tables.objects.bits.len() as u32;
            let entries = Vec::from_iter(ranked.into_iter().map(|entry| self.entry(entry, &globals, &locals)));
            let entries = Run::append(&mut self.builder.tables.objects.entries, entries);
            let [name, spelling] = [&folded(name), name].map(|name| self.builder.name(name));
            fragments.push(records::Fragment { name, spelling, tags: locals.tags, entries, bits });
        }
        fragments.sort_by_key(|fragment| fragment.name);
        Ok([globals.tags, Run::append(&mut self.builder.tables.objects.fragments, fragments)])
    }

    fn vocabulary(&mut self, source: &Vocabulary) -> Rc<Placed> {
        let placed = self.vocabularies.entry(source.file.clone()).or_insert_with(|| {
            let names =
                source.tags.iter().map(|tag| [&folded(&tag.name), &tag.name].map(|name| self.builder.name(name)));
            let mut sorted = Vec::from_iter(names.zip(0..));
            sorted.sort_unstable();
            let (mut groups, mut places) = (HashMap::new(), vec![0; sorted.len()]);
            let tags = sorted.into_iter().enumerate().map(|(place, ([name, spelling], written))| {
                places[written] = place;
                let group =
                    source.tags[written].group.as_ref().map_or(place, |group| *groups.entry(group).or_insert(place));
                records::Tag { name, spelling, group: group as u32 }
            });
            Rc::new(Placed { tags: Run::append(&mut self.builder.tables.objects.tags, tags), places })
        });
        placed.clone()
    }

    fn entry(&mut self, Entry { tags: [global, local], options }: &Entry, globals: &Placed, locals: &Placed) -> Run {
        let mut bits = vec![0; words(globals.tags, locals.tags)];
        let local = local.iter().map(|&tag| globals.places.len() + locals.places[tag]);
        global.iter().map(|&tag| globals.places[tag]).chain(local).for_each(|bit| bits[bit / 64] |= 1 << (bit % 64));
        self.builder.tables.objects.bits.extend(bits);
        let choices = Vec::from_iter(options.iter().map(|choice| self.choice(choice)));
        Run::append(&mut self.builder.tables.objects.choices, choices)
    }

    fn choice(&mut self, Choice { clip, speed, loops, fades, proclip, .. }: &Choice) -> records::Choice {
        let flags = [
            (proclip.is_some(), records::Choice::ALIGNS),
            (proclip.is_some_and(|proclip| !proclip.uses_height), records::Choice::KEEPS_HEIGHT),
            (*loops, records::Choice::LOOPS),
        ];
        records::Choice {
            name: clip.as_ref().map_or(NONE, |clip| self.builder.name(clip)),
            motion: clip.as_deref().and_then(|clip| self.motions.get(clip)).copied().unwrap_or(NONE),
            flags: flags.into_iter().filter(|&(is_set, _)| is_set).map(|(_, flag)| flag).sum(),
            rate: (speed * 1e6).round() as i32,
            fades_us: fades.map(duration_us),
            window_us: proclip.map_or([0; 2], |proclip| proclip.window.map(duration_us)),
        }
    }
}
