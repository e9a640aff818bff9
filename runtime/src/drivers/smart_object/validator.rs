//! The one way to variants, for a game's requests and for an editor's verification.

use super::sheet::{Asker, Classes, Sheet};
use super::{Answer, ClassId, Object, Query, Variant, World};
use crate::core::axes::Axes;
use crate::{Bank, Error, Result};
use throng_formats::bank::Run;

/// Answers queries and verifies objects. It keeps its memory, so once it has seen its largest answer it allocates
/// nothing. Give each thread its own.
#[derive(Clone)]
pub struct Validator {
    bank: Bank,
    sheet: Sheet,
    /// For each set that has been verified, what is the same for all its objects.
    verified: Vec<Option<Sheet>>,
    classes: Classes,
    variants: Vec<Variant>,
    /// For each lead, whether it is valid in its own right.
    works: Vec<bool>,
}

impl Validator {
    /// For the classes and helper sets of a bank.
    pub fn new(bank: Bank) -> Self {
        let (sheet, verified, variants, works) = Default::default();
        Self { bank, sheet, verified, classes: Classes::default().map(|_| u64::MAX), variants, works }
    }

    /// Finds every variant that the object allows for the query, and checks each. Claims play no part in it.
    ///
    /// # Errors
    /// If a handle is another bank's, the lead is not of the object's set, a pivot is asked for no fragment, the
    /// location is not finite, or there are over a million variants.
    pub fn query(&mut self, query: &Query, object: &Object, world: &mut (impl World + ?Sized)) -> Result<Answer<'_>> {
        let (bank, tags) = (&self.bank, query.tags.iter().chain(query.actor_tags.into_iter().flatten()));
        let mut names =
            tags.map(|tag| tag.name).chain(query.fragment.map(|fragment| fragment.name)).chain(query.category);
        names.try_for_each(|name| name.checked(bank).map(drop)).and(query.class.checked(bank))?;
        let leads = match (self.leads_of(object)?, query.lead.map(|lead| lead.checked(bank)).transpose()?) {
            (Some(leads), Some(lead)) if leads.indices().contains(&lead) => Some(Run { start: lead, len: 1 }),
            (_, Some(_)) => return Err(Error::argument("the lead is not one of the object's helper set")),
            (None, None) if query.fragment.is_none() => {
                return Err(Error::argument("a query for a pivot must name a fragment"));
            }
            (leads, None) => leads,
        };
        self.sheet.fill(bank, leads, Asker::Actor(query))?;
        Ok(answer(bank, &self.sheet, object, world, &mut self.variants, &mut self.works))
    }

    /// Checks all that the object's helpers offer, for every class and in every category. See [`Answer::is_valid`].
    ///
    /// # Errors
    /// As for [`query`](Self::query), and for a pivot, which offers nothing by itself.
    pub fn verify(&mut self, object: &Object, world: &mut (impl World + ?Sized)) -> Result<Answer<'_>> {
        let leads = self.leads_of(object)?;
        let set =
            object.set.ok_or_else(|| Error::argument("a pivot cannot be verified; give the object a helper set"))?;
        self.verified.resize(self.bank.tables().objects.sets.len(), None);
        let sheet = match &mut self.verified[set.index()] {
            Some(sheet) => sheet,
            vacant => {
                self.sheet.fill(&self.bank, leads, Asker::Verification(&self.classes))?;
                vacant.insert(self.sheet.clone())
            }
        };
        Ok(answer(&self.bank, sheet, object, world, &mut self.variants, &mut self.works))
    }

    /// Has [`verify`](Self::verify) look at these classes alone. Queries are not affected.
    ///
    /// # Errors
    /// If a class is another bank's.
    pub fn limit_to(&mut self, classes: &[ClassId]) -> Result<()> {
        self.classes = classes.iter().try_fold(Classes::default(), |mut all, class| {
            all[class.checked(&self.bank)? as usize / 64] |= 1 << (class.index % 64);
            Ok::<_, Error>(all)
        })?;
        self.verified.clear();
        Ok(())
    }

    fn leads_of(&self, object: &Object) -> Result<Option<Run>> {
        object.location.checked("an object")?;
        object.set.map(|set| Ok(self.bank.tables().objects.sets[set.checked(&self.bank)? as usize].leads)).transpose()
    }
}

fn answer<'a>(
    bank: &'a Bank,
    sheet: &'a Sheet,
    object: &Object,
    world: &mut (impl World + ?Sized),
    variants: &'a mut Vec<Variant>,
    works: &'a mut Vec<bool>,
) -> Answer<'a> {
    let axes = Axes::of(bank.tables());
    variants.clear();
    variants.extend(sheet.variants.iter().map(|variant| variant.placed(object, &axes, world)));
    let answer = Answer { bank, sheet, object: *object, variants, works: &[] };
    works.clear();
    works.extend(sheet.leads.indices().map(|lead| answer.failed_pairs(lead).next().is_none()));
    Answer { works, ..answer }
}

impl std::fmt::Debug for Validator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Validator").field(&self.bank).finish()
    }
}
