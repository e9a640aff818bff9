//! Enumeration: all that is known of a query before it meets the world. It serves requests and verification alike.

use super::tags::Vocabulary;
use super::variant::Origin;
use super::{Fault, LeadId, Location, Place, Query, TagId, Variant};
use crate::core::bank::optional;
use crate::{Bank, Error, Name, Result};
use bytemuck::Zeroable;
use throng_formats::bank::objects::{Checks, Combination, MAX_CLASSES};
use throng_formats::bank::{NONE, Run};

/// The most requests, and the most variants, for one object.
const MAX_LINES: usize = 1 << 20;

/// A bit for each class.
pub(super) type Classes = [u64; MAX_CLASSES / 64];

fn has(classes: &Classes, class: u32) -> bool {
    classes[class as usize / 64] >> (class % 64) & 1 == 1
}

/// Who is asking.
#[derive(Clone, Copy)]
pub(super) enum Asker<'a> {
    Actor(&'a Query<'a>),
    /// It takes any fragment and enters every category.
    Verification(&'a Classes),
}

/// One combination for one class.
#[derive(Clone, Copy, Debug)]
pub(super) struct Request {
    /// `NONE` for a pivot, as is `helper`.
    pub lead: u32,
    pub helper: u32,
    pub class: u32,
    /// In lower case.
    pub fragment: u32,
    pub spelling: u32,
    /// Into the sheet's, if the class has the fragment.
    pub bits: u32,
    /// Its place among the fragment's entries.
    pub entry: Result<u32, Fault>,
    /// Empty if it has no entry, or an earlier request of its lead has the same variants.
    pub variants: Run,
    options: Run,
    checks: Checks,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sheet {
    /// Of the bank's; empty for a pivot.
    pub leads: Run,
    /// In the order of enumeration.
    pub requests: Vec<Request>,
    pub bits: Vec<u64>,
    /// In the object's frame.
    pub variants: Vec<Variant>,
    /// The places of the requests, by lead, fragment's spelling and class's name. Those of one used pair are neighbours.
    pub order: Vec<u32>,
}

impl Sheet {
    /// With no `leads` it is for a pivot.
    pub fn fill(&mut self, bank: &Bank, leads: Option<Run>, asker: Asker) -> Result<()> {
        let (t, o) = (bank.tables(), &bank.tables().objects);
        self.leads = leads.unwrap_or_default();
        self.requests.clear();
        self.bits.clear();
        self.variants.clear();
        if leads.is_none() {
            self.add_requests(
                bank,
                NONE,
                &Combination { helper: NONE, fragment: NONE, ..Combination::zeroed() },
                asker,
            )?;
        }
        for lead in self.leads.indices() {
            let combinations = o.leads[lead as usize].combinations.of(o.combinations);
            combinations.iter().try_for_each(|combination| self.add_requests(bank, lead, combination, asker))?;
        }

        let Self { requests, order, .. } = self;
        order.clear();
        order.extend(0..requests.len() as u32);
        let variants_of =
            |request: &Request| (request.lead, request.class, request.fragment, request.entry.ok(), request.checks);
        order.sort_unstable_by_key(|&place| (variants_of(&requests[place as usize]), place));
        for (&earlier, &later) in order.iter().zip(order.iter().skip(1)) {
            if variants_of(&requests[earlier as usize]) == variants_of(&requests[later as usize]) {
                requests[later as usize].options = Run::default();
            }
        }
        order.sort_unstable_by_key(|&place| {
            let Request { lead, class, spelling, .. } = requests[place as usize];
            (lead, t.name(spelling), t.name(o.classes[class as usize].name), place)
        });

        for (resolution, request) in (0..).zip(&mut self.requests) {
            let origin = Origin {
                tag: bank.tag(),
                place: Place::new(0, optional(bank.tag(), request.lead, LeadId::new)),
                resolution,
                fragment: request.spelling,
                checks: request.checks,
                helper: o.leads.get(request.lead as usize).map_or(Location::ORIGIN, |lead| Location(lead.place)),
                radius: o.classes[request.class as usize].radius,
            };
            within_limit(self.variants.len() + request.options.len as usize)?;
            let variants =
                (0..).zip(request.options.indices()).map(|(option, choice)| Variant::new(t, &origin, option, choice));
            request.variants = Run::append(&mut self.variants, variants);
        }
        Ok(())
    }

    /// One for each class that the combination applies to, if it fits what is asked.
    fn add_requests(&mut self, bank: &Bank, lead: u32, combination: &Combination, asker: Asker) -> Result<()> {
        let (o, mut names) = (&bank.tables().objects, [combination.fragment, combination.spelling]);
        let (mut classes, mut tags, mut actor_tags) = (0..o.classes.len() as u32, &[][..], None);
        if let Asker::Actor(query) = asker {
            let is_named = |category: Name| combination.categories.of(o.lists).contains(&category.index);
            let fits = query.fragment.is_none_or(|wanted| [NONE, wanted.name.index].contains(&combination.fragment));
            if !fits || combination.is_reserved != 0 && !query.category.is_some_and(is_named) {
                return Ok(());
            }
            names = query.fragment.map_or(names, |wanted| [wanted.name.index, wanted.spelling]);
            (classes, tags, actor_tags) = (query.class.index..query.class.index + 1, query.tags, query.actor_tags);
        }
        let ([fragment, spelling], mut is_declared) = (names, None);
        let mut is_declared = || {
            *is_declared
                .get_or_insert_with(|| o.classes.iter().any(|class| Vocabulary::of(o, class, fragment).is_some()))
        };
        for class in classes
            .filter(|&class| fragment != NONE && !matches!(asker, Asker::Verification(limit) if !has(limit, class)))
        {
            let record = &o.classes[class as usize];
            let vocabulary = Vocabulary::of(o, record, fragment);
            // A fragment that no class declares applies to them all, so that a typing mistake fails.
            let names_none = combination.classes == Classes::default();
            if !(has(&combination.classes, class) || names_none && (vocabulary.is_some() || !is_declared())) {
                continue;
            }
            let (bits, mut options) = (self.bits.len() as u32, Run::default());
            let entry = vocabulary.ok_or(Fault::NoFragment).and_then(|vocabulary| {
                let listed = |list: Run| list.of(o.lists).iter().copied();
                let (standing, given) = actor_tags.map_or((record.standing, &[][..]), |given| (Run::default(), given));
                let (request, rivals) = vocabulary.request(
                    listed(standing).chain(names_of(given, false)),
                    listed(combination.tags).chain(names_of(tags, false)),
                    listed(combination.forbidden).chain(names_of(tags, true)).chain(names_of(given, true)),
                );
                self.bits.extend(&request.0[..vocabulary.words]);
                rivals
                    .map_or(Ok(()), |rivals| Err(Fault::RivalTags(rivals.map(|rival| Name::new(bank.tag(), rival)))))?;
                let entry = vocabulary.candidates(&request.0).next().ok_or(Fault::NoEntry)?;
                options = vocabulary.fragment.entries.of(o.entries)[entry as usize];
                Ok(entry)
            });
            let (spelling, variants) = (vocabulary.map_or(spelling, |own| own.fragment.spelling), Run::default());
            let Combination { helper, checks, .. } = *combination;
            self.requests.push(Request {
                lead,
                helper,
                class,
                fragment,
                spelling,
                bits,
                entry,
                variants,
                options,
                checks,
            });
        }
        within_limit(self.requests.len())
    }
}

fn names_of(tags: &[TagId], forbidden: bool) -> impl Iterator<Item = u32> {
    tags.iter().filter(move |tag| tag.forbids == forbidden).map(|tag| tag.name.index)
}

fn within_limit(lines: usize) -> Result<()> {
    if lines <= MAX_LINES {
        return Ok(());
    }
    Err(Error::argument(format_args!(
        "the object has more than {MAX_LINES} variants or requests; split its helper set"
    )))
}
