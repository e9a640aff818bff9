//! Actor files: groups of variants, at the best quality.

use super::reference::{Chain, Known, Reference, file_name, with_root};
use super::{ACTORS, VARIANTS, Variant, schema};
use crate::source::{Files, SourceError, xml::Element};
use std::{collections::HashSet, sync::Arc};

/// The most variants, textures, props, animations and markers in one actor, counting an include each time.
const MAX_ENTRIES: usize = 100_000;
/// The level of the best quality.
const BEST: u32 = 255;

/// What a model can be made of.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Actor {
    /// Its material's file.
    pub material: Option<String>,
    /// A model has one variant of each. None is empty.
    pub groups: Vec<Vec<Variant>>,
}

/// Why there is no actor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ActorError {
    /// The game could not load it either, and would go on without it.
    Unloadable(SourceError),
    /// It has a mistyped marker or a cycle, or is past a limit. Going on without it would hide that.
    Refused(SourceError),
}

impl From<SourceError> for ActorError {
    fn from(error: SourceError) -> Self {
        Self::Unloadable(error)
    }
}

/// The variant files that the actors of one mod have included so far, so that each is read once.
#[derive(Default)]
pub struct Includes(Known<Included>);

/// A variant file, with the chain of files that it includes.
#[derive(Default)]
struct Included {
    variant: Variant,
    warnings: Vec<SourceError>,
    files: usize,
    /// The sum of each file's.
    entries: usize,
}

impl Actor {
    /// Reads the actor at a path in the mod, and the files that it includes.
    pub fn read(
        files: &Files,
        path: &str,
        includes: &Includes,
        warnings: &mut Vec<SourceError>,
    ) -> Result<Self, ActorError> {
        Reader { files, includes, warnings, warned_of: HashSet::new(), entries: 0 }
            .actor(path, &Chain::starting_at(path))
    }

    /// The variants of all groups.
    pub fn variants(&self) -> impl Iterator<Item = &Variant> {
        self.groups.iter().flatten()
    }
}

struct Reader<'a> {
    files: &'a Files,
    warnings: &'a mut Vec<SourceError>,
    includes: &'a Includes,
    /// The included files whose warnings have been given.
    warned_of: HashSet<String>,
    entries: usize,
}

impl Reader<'_> {
    fn actor(&mut self, path: &str, chain: &Chain) -> Result<Actor, ActorError> {
        with_root(self.files, path, &["actor", "qualitylevels"], |root| {
            schema::check_art(root, self.warnings);
            if root.name() == "actor" {
                return self.content(root, chain);
            }
            let best = root.children_named("actor").last().ok_or_else(|| root.error("it lists no <actor>"))?;
            if best.attribute("inline").is_some() {
                let inline = root.child("inline").ok_or_else(|| best.error("there is no <inline> for it to use"))?;
                self.content(inline, chain)
            } else if let Some(other) = Reference::in_attribute(best, "file") {
                let (path, chain) = self.follow(&other, ACTORS, chain)?;
                self.actor(&path, &chain)
            } else {
                self.content(best, chain)
            }
        })
    }

    fn follow(&self, include: &Reference, folder: &str, chain: &Chain) -> Result<(String, Chain), ActorError> {
        let path = include.find_in(self.files, folder)?;
        let chain = chain.then(&path, &include.origin, "includes").map_err(ActorError::Refused)?;
        Ok((path, chain))
    }

    fn content(&mut self, element: Element, chain: &Chain) -> Result<Actor, ActorError> {
        let material = element.children_named("material").filter(is_for_best).last();
        let mut actor = Actor { material: material.and_then(|file| file_name(&file.text())), groups: Vec::new() };
        for group in element.children_named("group").filter(is_for_best) {
            let variants = group.children_named("variant").filter(is_for_best);
            let variants = variants.map(|variant| self.variant(variant, chain)).collect::<Result<Vec<_>, _>>()?;
            if variants.is_empty() {
                return Err(group.error("the group has no <variant> at the best quality; add one or remove it").into());
            }
            actor.groups.push(variants);
        }
        Ok(actor)
    }

    fn variant(&mut self, element: Element, chain: &Chain) -> Result<Variant, ActorError> {
        let mut variant = Variant::default();
        if let Some((path, included)) = self.include(element, chain)? {
            variant = included.variant.clone();
            if !included.warnings.is_empty() && self.warned_of.insert(path) {
                self.warnings.extend_from_slice(&included.warnings);
            }
        }
        variant.apply(element, self.warnings).map_err(ActorError::Refused)?;
        self.entries = within_limit(self.entries + variant.entries(), element)?;
        Ok(variant)
    }

    /// The file that a variant includes, if any, and its path.
    fn include(&self, element: Element, chain: &Chain) -> Result<Option<(String, Arc<Included>)>, ActorError> {
        let Some(include) = Reference::in_attribute(element, "file") else { return Ok(None) };
        let (path, chain) = self.follow(&include, VARIANTS, chain)?;
        // A chain that is too long from here is followed again, for its message.
        if let Some(known) = self.includes.0.get(&path).filter(|known| chain.has_room_for(known.files)) {
            return Ok(Some((path, known)));
        }
        let read = with_root(self.files, &path, &["variant"], |root| {
            let below = self.include(root, &chain)?.map(|(_, below)| below).unwrap_or_default();
            let (mut variant, mut warnings) = (below.variant.clone(), below.warnings.clone());
            schema::check_art(root, &mut warnings);
            variant.apply(root, &mut warnings).map_err(ActorError::Refused)?;
            let entries = within_limit(below.entries + variant.entries() + warnings.len(), root)?;
            Ok::<_, ActorError>(Included { variant, warnings, files: below.files + 1, entries })
        })?;
        let read = self.includes.0.insert(&path, read);
        Ok(Some((path, read)))
    }
}

fn within_limit(entries: usize, element: Element) -> Result<usize, ActorError> {
    if entries > MAX_ENTRIES {
        let message = format!("the actor has more than the limit of {MAX_ENTRIES} variants and entries in them");
        return Err(ActorError::Refused(element.error(message)));
    }
    Ok(entries)
}

fn is_for_best(element: &Element) -> bool {
    let level = |name| {
        element.attribute(name).map(|text| match text.trim().to_lowercase().as_str() {
            "low" => 100,
            "medium" => 150,
            "high" => 200,
            number => number.parse().unwrap_or(0),
        })
    };
    level("minquality").is_none_or(|least| least <= BEST) && level("maxquality").is_none_or(|most| BEST < most)
}
