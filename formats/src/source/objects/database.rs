//! Animation databases: for each fragment, its entries and their options.

use super::{File, Includes, Reader, Vocabulary, attribute, children, number, required};
use crate::source::{SourceError, xml::Element};
use std::collections::HashMap;
use std::rc::Rc;

/// The fade where a database gives none, in seconds.
const USUAL_FADE: f64 = 0.2;

/// An `.adb` file with its sub-databases.
#[derive(Debug)]
pub struct Database<'a> {
    /// The global tags.
    pub tags: Vocabulary<'a>,
    /// The fragment list.
    pub names: Vocabulary<'a>,
    /// One for each of `names`.
    pub fragments: Vec<Fragment<'a>>,
}

/// An action, and the clips that realise it.
#[derive(Debug)]
pub struct Fragment<'a> {
    /// Its local tags.
    pub tags: Rc<Vocabulary<'a>>,
    /// In the order of the files.
    pub entries: Vec<Entry>,
    places: HashMap<[Vec<usize>; 2], usize>,
}

/// The options that have one set of tags.
#[derive(Debug)]
pub struct Entry {
    /// Places among the global tags, and among the local ones.
    pub tags: [Vec<usize>; 2],
    /// At least one.
    pub options: Vec<Choice>,
}

/// One option of an entry. Times are in seconds.
#[derive(Debug)]
pub struct Choice {
    /// Its clip's name, if it has a clip.
    pub clip: Option<String>,
    /// From 0.001 to 1,000.
    pub speed: f64,
    /// Whether its flags have `Loop`.
    pub loops: bool,
    /// How long it takes to fade in, and out.
    pub fades: [f64; 2],
    /// What lines the actor up.
    pub proclip: Option<Proclip>,
    /// Its file and line, for a message.
    pub origin: SourceError,
}

/// The alignment proclip.
#[derive(Clone, Copy, Debug)]
pub struct Proclip {
    /// When the warp starts, and how long it takes.
    pub window: [f64; 2],
    /// Whether it also removes an error of height.
    pub uses_height: bool,
}

impl<'a> Reader<'a> {
    /// Reads a database, its tag definitions and its sub-databases.
    pub fn database(&mut self, file: &File<'a>) -> Result<Database<'a>, SourceError> {
        file.xml("AnimDB", |root| {
            required(root, "FragDef")?;
            let [names, tags] = ["FragDef", "TagDef"].map(|key| {
                self.follow(file, root, key)?.map_or(Ok(Vocabulary::default()), |other| self.vocabulary(&other))
            });
            let mut database = Database { names: names?, tags: tags?, fragments: Vec::new() };
            let mut known = HashMap::<String, Rc<Vocabulary>>::new();
            for name in &database.names.tags {
                let key = name.locals.as_ref().map(File::name).unwrap_or_default();
                if let (Some(locals), false) = (&name.locals, known.contains_key(&key)) {
                    known.insert(key.clone(), self.vocabulary(locals)?.into());
                }
                let tags = known.entry(key).or_default().clone();
                database.fragments.push(Fragment { tags, entries: Vec::new(), places: HashMap::new() });
            }
            let mut includes = Includes::default();
            includes.enter(file).ok();
            self.add_entries(file, root, &mut database, &mut includes)?;
            Ok(database)
        })
    }

    fn add_entries(
        &mut self,
        file: &File<'a>,
        root: Element,
        database: &mut Database,
        includes: &mut Includes,
    ) -> Result<(), SourceError> {
        for list in children(root, "FragmentList").flat_map(Element::children) {
            let Some(place) = database.names.find(list.name()) else {
                let (name, definition) = (list.name(), &database.names.file);
                self.warnings.push(list.error(format!("fragment `{name}` is dropped; declare it in {definition}")));
                continue;
            };
            let fragment = &mut database.fragments[place];
            for element in children(list, "Fragment") {
                let tags =
                    match (tag_set(element, "Tags", &database.tags), tag_set(element, "FragTags", &fragment.tags)) {
                        (Ok(global), Ok(local)) => [global, local],
                        (Err(warning), _) | (_, Err(warning)) => {
                            self.warnings.push(warning);
                            continue;
                        }
                    };
                let place = *fragment.places.entry(tags.clone()).or_insert(fragment.entries.len());
                if place == fragment.entries.len() {
                    fragment.entries.push(Entry { tags, options: Vec::new() });
                }
                fragment.entries[place].options.push(self.choice(element)?);
            }
        }
        for sub in children(root, "SubADBs").flat_map(|subs| children(subs, "SubADB")) {
            let Some(other) = self.follow(file, sub, "File")? else {
                self.warnings.push(sub.error("it has no `File`, and is skipped"));
                continue;
            };
            if includes.enter(&other).map_err(|cause| sub.error(cause))? {
                other.xml("AnimDB", |root| self.add_entries(&other, root, database, includes))?;
                includes.leave();
            }
        }
        Ok(())
    }

    fn choice(&mut self, element: Element) -> Result<Choice, SourceError> {
        let fade_out = number(element, "BlendOutDuration")?.unwrap_or(USUAL_FADE);
        let (fades, origin) = ([USUAL_FADE, fade_out], element.error(""));
        let mut choice = Choice { clip: None, speed: 1.0, loops: false, fades, proclip: None, origin };
        for (place, layer) in children(element, "AnimLayer").enumerate() {
            for (blend, animation) in clips(layer, "Animation") {
                let Some(name) = attribute(animation, "name") else { continue };
                if place > 0 || choice.clip.is_some() {
                    let cause = "an option plays only the first clip of its first AnimLayer";
                    self.warnings.push(animation.error(format!("`{name}` is left out, since {cause}")));
                    continue;
                }
                choice.clip = Some(name.into());
                choice.fades[0] = blend_time(blend, "Duration")?.unwrap_or(USUAL_FADE);
                let mut flags = attribute(animation, "flags").unwrap_or_default().split(|c: char| !c.is_alphanumeric());
                choice.loops = flags.any(|flag| flag.eq_ignore_ascii_case("Loop"));
                match number(animation, "speed")?.unwrap_or(1.0) {
                    speed @ 0.001..=1000.0 => choice.speed = speed,
                    speed => self
                        .warnings
                        .push(animation.error(format!("speed {speed} is not from 0.001 to 1000, so 1 is used"))),
                }
            }
        }
        let mut procedurals = children(element, "ProcLayer").flat_map(|layer| clips(layer, "Procedural"));
        let aligns = |kind: &str| kind.to_ascii_lowercase().starts_with("positionadjust");
        if let Some((blend, procedural)) = procedurals.find(|&(_, clip)| attribute(clip, "type").is_some_and(aligns)) {
            let window =
                [blend_time(blend, "ExitTime")?, blend_time(blend, "Duration")?].map(Option::unwrap_or_default);
            choice.proclip = Some(Proclip { window, uses_height: uses_height(procedural)? });
        }
        Ok(choice)
    }
}

fn tag_set(element: Element, key: &str, vocabulary: &Vocabulary) -> Result<Vec<usize>, SourceError> {
    let names = attribute(element, key).unwrap_or_default().split('+').map(str::trim).filter(|name| !name.is_empty());
    let places = names.map(|name| {
        vocabulary.find(name).ok_or_else(|| {
            let definition = if vocabulary.file.is_empty() { "a tag definition" } else { &vocabulary.file };
            element.error(format!("the entry is dropped, since `{name}` of its {key} is not declared in {definition}"))
        })
    });
    Ok(places.collect::<Result<std::collections::BTreeSet<_>, _>>()?.into_iter().collect())
}

/// A layer's clips, each with the blend that leads into it.
fn clips<'a>(layer: Element<'a>, name: &'a str) -> impl Iterator<Item = (Option<Element<'a>>, Element<'a>)> {
    let mut blend = None;
    layer.children().filter_map(move |child| {
        if child.name().eq_ignore_ascii_case("Blend") {
            blend = Some(child);
        }
        child.name().eq_ignore_ascii_case(name).then(|| (blend.take(), child))
    })
}

fn blend_time(blend: Option<Element>, name: &str) -> Result<Option<f64>, SourceError> {
    blend.map_or(Ok(None), |blend| number(blend, name))
}

fn uses_height(procedural: Element) -> Result<bool, SourceError> {
    let written = children(procedural, "ProceduralParams").find_map(|parameters| {
        let as_child = children(parameters, "UseZAxis").find_map(|child| attribute(child, "value"));
        as_child.or(attribute(parameters, "UseZAxis"))
    });
    match written.map(str::to_ascii_lowercase).as_deref() {
        None | Some("true" | "1") => Ok(true),
        Some("false" | "0") => Ok(false),
        Some(other) => Err(procedural.error(format!("UseZAxis is \"{other}\"; it must be true or false"))),
    }
}
