//! Takes over the second bank's actor classes and helper sets.

use super::copier::{Copier, Named};
use super::{JoinError, Joiner, Result};
use crate::bank::objects::{Choice, Class, Combination, Fragment, Lead, MAX_CLASSES, Motion, Set, Tag, words};
use crate::bank::{NONE, ObjectTables, Run};
use std::collections::HashMap;

/// Tags that have been copied. They are in order of name index, which is not the order that they had.
struct Vocabulary {
    tags: Run,
    /// The place in that run of each, by its old place.
    places: Vec<usize>,
}

impl Copier<'_> {
    /// A list is a set, whose order follows the name indices of its own bake.
    fn list(&mut self, run: Run) -> Result<Run> {
        let mut names = self.each(run, self.from.objects.lists, |c, &name| Ok(c.name(name)))?;
        names.sort_unstable();
        Ok(self.put(|t| &mut t.objects.lists, &names))
    }

    fn vocabulary(&mut self, run: Run) -> Result<Vocabulary> {
        let mut sorted = Vec::from_iter(self.budget.read(run, self.from.objects.tags)?.iter().enumerate());
        sorted.sort_by_key(|(_, tag)| self.name(tag.name));
        let mut places = vec![0; sorted.len()];
        let mut groups = HashMap::new();
        let mut tags = Vec::new();
        for (place, (old_place, &Tag { name, spelling, group })) in sorted.into_iter().enumerate() {
            places[old_place] = place;
            let group = *groups.entry(group).or_insert(place as u32);
            tags.push(Tag { name: self.name(name), spelling: self.name(spelling), group });
        }
        Ok(Vocabulary { tags: self.put(|t| &mut t.objects.tags, &tags), places })
    }

    fn choice(&mut self, choice: &Choice) -> Result<Choice> {
        let motion = self.from.objects.motions.get(choice.motion as usize);
        let motion = motion.map(|motion| Motion { clip: self.clip(motion.clip), ..*motion });
        let motion = motion.map_or(NONE, |motion| self.put(|t| &mut t.objects.motions, &[motion]).start);
        Ok(Choice { name: self.name(choice.name), motion, ..*choice })
    }

    fn fragment(&mut self, fragment: &Fragment, globals: &Vocabulary) -> Result<Fragment> {
        let (Fragment { name, spelling, tags, entries, bits }, from) = (*fragment, self.from.objects);
        let locals = self.vocabulary(tags)?;
        let words = words(globals.tags, locals.tags);
        let old_bits = self.budget.read(Run { start: bits, len: entries.len * words as u32 }, from.bits)?;
        let mut bits = vec![0; old_bits.len()];
        for (old, new) in old_bits.chunks(words.max(1)).zip(bits.chunks_mut(words.max(1))) {
            let local_places = locals.places.iter().map(|place| globals.places.len() + place);
            for (old_bit, bit) in globals.places.iter().copied().chain(local_places).enumerate() {
                new[bit / 64] |= (old[old_bit / 64] >> (old_bit % 64) & 1) << (bit % 64);
            }
        }
        let entries = self.each(entries, from.entries, |c, &entry| {
            let choices = c.each(entry, from.choices, Self::choice)?;
            Ok(c.put(|t| &mut t.objects.choices, &choices))
        })?;
        Ok(Fragment {
            name: self.name(name),
            spelling: self.name(spelling),
            tags: locals.tags,
            entries: self.put(|t| &mut t.objects.entries, &entries),
            bits: self.put(|t| &mut t.objects.bits, &bits).start,
        })
    }

    fn combination(&mut self, combination: &Combination) -> Result<Combination> {
        let mut classes = [0; MAX_CLASSES / 64];
        for (old, &class) in self.links.classes.iter().enumerate() {
            classes[class as usize / 64] |= (combination.classes[old / 64] >> (old % 64) & 1) << (class % 64);
        }
        Ok(Combination {
            classes,
            helper: self.name(combination.helper),
            fragment: self.name(combination.fragment),
            spelling: if combination.fragment == NONE { NONE } else { self.name(combination.spelling) },
            checks: combination.checks,
            is_reserved: combination.is_reserved,
            categories: self.list(combination.categories)?,
            tags: self.list(combination.tags)?,
            forbidden: self.list(combination.forbidden)?,
        })
    }
}

impl Named for Class {
    fn name(&self) -> u32 {
        self.name
    }

    fn copy(&self, c: &mut Copier, name: u32) -> Result<Self> {
        let Self { id, radius, name: _, spare, standing, tags, fragments } = *self;
        let globals = c.vocabulary(tags)?;
        let mut sorted = Vec::from_iter(c.budget.read(fragments, c.from.objects.fragments)?);
        sorted.sort_by_key(|fragment| c.name(fragment.name));
        let fragments: Vec<_> = sorted.into_iter().map(|it| c.fragment(it, &globals)).collect::<Result<_>>()?;
        let fragments = c.put(|t| &mut t.objects.fragments, &fragments);
        Ok(Self { id, radius, name, spare, standing: c.list(standing)?, tags: globals.tags, fragments })
    }
}

impl Named for Set {
    fn name(&self) -> u32 {
        self.name
    }

    /// A lead has a handle, so it shares no record with another.
    fn copy(&self, c: &mut Copier, name: u32) -> Result<Self> {
        let from = c.from.objects;
        let leads = c.each(self.leads, from.leads, |c, &Lead { place, name, spare, alternatives, combinations }| {
            let alternatives = c.budget.read(alternatives, from.alternatives)?.iter().copied();
            let alternatives = Run::append(&mut c.to.objects.alternatives, alternatives);
            let combinations = c.each(combinations, from.combinations, Copier::combination)?;
            let combinations = Run::append(&mut c.to.objects.combinations, combinations);
            Ok(Lead { place, name: c.name(name), spare, alternatives, combinations })
        })?;
        Ok(Self { name, leads: Run::append(&mut c.to.objects.leads, leads) })
    }
}

impl Joiner<'_> {
    pub(super) fn add_objects(&mut self) -> Result<()> {
        // The copies of classes and sets bring the other tables' records with them.
        #[rustfmt::skip]
        let ObjectTables {
            settings, classes, sets, tags: _, fragments: _, entries: _, bits: _, choices: _, motions: _, leads: _,
            alternatives: _, combinations: _, lists: _,
        } = self.second.t.objects;
        let first = self.first.t.objects;
        if first.classes.is_empty() && !classes.is_empty() {
            self.out.tables.objects.settings = settings.to_vec();
        } else if !classes.is_empty() && first.settings != settings {
            return Err(JoinError::ObjectSettings);
        }
        self.check_class_ids()?;
        self.second.links.classes = self.add_all([first.classes, classes], |t| &mut t.objects.classes)?;
        let count = self.out.tables.objects.classes.len();
        if count > MAX_CLASSES {
            return Err(JoinError::TooManyClasses(count));
        }
        self.add_all([first.sets, sets], |t| &mut t.objects.sets).map(drop)
    }

    /// A game also finds a class by its id, so an id must not stand for two that have nothing to do with each other.
    fn check_class_ids(&self) -> Result<()> {
        let (first, second) = (&self.first.t, &self.second.t);
        let names = self.directory(first.objects.classes);
        for class in second.objects.classes {
            let has_id = |known: &&Class| known.id == class.id;
            let name = second.name(class.name);
            let mut namesakes = names.namesakes(name).iter().map(|&known| &first.objects.classes[known as usize]);
            if let Some(known) = first.objects.classes.iter().find(has_id).filter(|_| !namesakes.any(|it| has_id(&it)))
            {
                return Err(JoinError::ClassId { id: class.id, names: [first.name(known.name).into(), name.into()] });
            }
        }
        Ok(())
    }
}
