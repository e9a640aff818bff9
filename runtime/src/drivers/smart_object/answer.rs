//! What a query or a verification found, and why.

use super::sheet::{Request, Sheet};
use super::tags::Vocabulary;
use super::{Fault, LeadId, Location, Object, Variant};
use crate::Bank;

/// The variants of one object, until the [`Validator`](super::Validator)'s next call.
#[derive(Clone, Copy, Debug)]
pub struct Answer<'a> {
    pub(super) bank: &'a Bank,
    pub(super) sheet: &'a Sheet,
    pub(super) object: Object,
    pub(super) variants: &'a [Variant],
    pub(super) works: &'a [bool],
}

/// What verification says of a lead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// For every fragment and class that it is used with, some variant passes.
    Valid,
    /// It is not valid, and one of its alternatives is.
    Saved,
    /// Neither it nor any of its alternatives is valid.
    Invalid,
}

impl Verdict {
    /// `valid`, `saved` or `invalid`.
    pub fn as_str(self) -> &'static str {
        ["valid", "saved", "invalid"][self as usize]
    }
}

/// One lead of an [`Answer`].
#[derive(Clone, Copy, Debug)]
pub struct LeadReport<'a> {
    answer: Answer<'a>,
    index: u32,
}

/// A fragment and a class for which a lead has no passing variant.
#[derive(Clone, Copy, Debug)]
pub struct Failure<'a> {
    answer: Answer<'a>,
    /// Of its requests, of which there is one at least.
    places: &'a [u32],
}

/// How one combination of a lead's tree resolved for one class.
#[derive(Clone, Copy, Debug)]
pub struct Resolution<'a> {
    bank: &'a Bank,
    request: &'a Request,
    bits: &'a [u64],
    variants: &'a [Variant],
}

impl<'a> Answer<'a> {
    /// The variants that passed every check, in the order of enumeration.
    pub fn passing(&self) -> impl Iterator<Item = &'a Variant> + Clone + use<'a> {
        self.variants.iter().filter(|variant| variant.fault().is_none())
    }

    /// The leads that were looked at, in the order of their file; none for a pivot.
    pub fn leads(&self) -> impl Iterator<Item = LeadReport<'a>> + use<'a> {
        let answer = *self;
        self.sheet.leads.indices().map(move |index| LeadReport { answer, index })
    }

    /// Whether no lead is [`Verdict::Invalid`].
    pub fn is_valid(&self) -> bool {
        self.leads().all(|lead| lead.verdict() != Verdict::Invalid)
    }

    /// Every combination for every class, in the order of enumeration, whether it gave variants or not.
    pub fn resolutions(&self) -> impl Iterator<Item = Resolution<'a>> + use<'a> {
        let answer = *self;
        self.sheet.requests.iter().map(move |request| answer.resolution(request))
    }

    fn resolution(&self, request: &'a Request) -> Resolution<'a> {
        let (bits, variants) = (&self.sheet.bits[request.bits as usize..], request.variants.of(self.variants));
        Resolution { bank: self.bank, request, bits, variants }
    }

    /// Where a lead's requests lie, among all of them and in their other order alike.
    fn requests_of(&self, lead: u32) -> std::ops::Range<usize> {
        let requests = &self.sheet.requests;
        requests.partition_point(|request| request.lead < lead)
            ..requests.partition_point(|request| request.lead <= lead)
    }

    /// For each used pair with no passing variant, the places of its requests.
    pub(super) fn failed_pairs(self, lead: u32) -> impl Iterator<Item = &'a [u32]> {
        let request = move |&place: &u32| &self.sheet.requests[place as usize];
        let pair = move |place: &u32| (request(place).fragment, request(place).class);
        let pairs = self.sheet.order[self.requests_of(lead)].chunk_by(move |one, other| pair(one) == pair(other));
        pairs.filter(move |places| {
            places
                .iter()
                .flat_map(|place| request(place).variants.of(self.variants))
                .all(|variant| variant.fault().is_some())
        })
    }
}

impl<'a> LeadReport<'a> {
    fn record(&self) -> &'a throng_formats::bank::objects::Lead {
        &self.answer.bank.tables().objects.leads[self.index as usize]
    }

    /// Its handle.
    pub fn id(&self) -> LeadId {
        LeadId::new(self.answer.bank.tag(), self.index)
    }

    /// Its name.
    pub fn name(&self) -> &'a str {
        self.answer.bank.tables().name(self.record().name)
    }

    /// Where it is in the world.
    pub fn location(&self) -> Location {
        self.answer.object.location.then(&self.record().place)
    }

    /// Whether it can be used. Alternatives count only if all the set's leads were looked at.
    pub fn verdict(&self) -> Verdict {
        let (Answer { bank, sheet, works, .. }, own) = (self.answer, self.index - self.answer.sheet.leads.start);
        let mut alternatives = self.record().alternatives.of(bank.tables().objects.alternatives).iter();
        if works[own as usize] {
            Verdict::Valid
        } else if sheet.leads.len > 1 && alternatives.any(|&other| works.get(other as usize) == Some(&true)) {
            Verdict::Saved
        } else {
            Verdict::Invalid
        }
    }

    /// Each fragment and class that has no passing variant, in byte order of fragment and then of class.
    pub fn failures(&self) -> impl Iterator<Item = Failure<'a>> + use<'a> {
        let answer = self.answer;
        answer.failed_pairs(self.index).map(move |places| Failure { answer, places })
    }

    /// Its part of [`Answer::resolutions`].
    pub fn resolutions(&self) -> impl Iterator<Item = Resolution<'a>> + use<'a> {
        let answer = self.answer;
        answer.sheet.requests[answer.requests_of(self.index)].iter().map(move |request| answer.resolution(request))
    }
}

impl<'a> Failure<'a> {
    fn resolution(&self, place: u32) -> Resolution<'a> {
        self.answer.resolution(&self.answer.sheet.requests[place as usize])
    }

    /// The fragment's name.
    pub fn fragment(&self) -> &'a str {
        self.resolution(self.places[0]).fragment()
    }

    /// The class's name.
    pub fn class(&self) -> &'a str {
        self.resolution(self.places[0]).class()
    }

    /// What was tried for them, in the order of enumeration.
    pub fn resolutions(&self) -> impl Iterator<Item = Resolution<'a>> + use<'a> {
        let failure = *self;
        self.places.iter().map(move |&place| failure.resolution(place))
    }
}

impl<'a> Resolution<'a> {
    fn vocabulary(&self) -> Option<Vocabulary<'a>> {
        let objects = &self.bank.tables().objects;
        Vocabulary::of(objects, &objects.classes[self.request.class as usize], self.request.fragment)
    }

    /// The lead's name; none for a pivot.
    pub fn lead(&self) -> Option<&'a str> {
        let t = self.bank.tables();
        t.objects.leads.get(self.request.lead as usize).map(|lead| t.name(lead.name))
    }

    /// The helper whose statement completed the combination; none for a pivot.
    pub fn helper(&self) -> Option<&'a str> {
        self.lead().map(|_| self.bank.tables().name(self.request.helper))
    }

    /// The fragment's name.
    pub fn fragment(&self) -> &'a str {
        self.bank.tables().name(self.request.spelling)
    }

    /// The class's name.
    pub fn class(&self) -> &'a str {
        self.bank.tables().name(self.bank.tables().objects.classes[self.request.class as usize].name)
    }

    /// The request: the actor's tags, the query's and the helpers', less those that are forbidden or unknown.
    pub fn tags(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let (t, bits) = (self.bank.tables(), self.bits);
        self.vocabulary().into_iter().flat_map(move |vocabulary| vocabulary.spellings(bits)).map(|name| t.name(name))
    }

    /// The tags of each entry that has no tag beyond the request. The first is the one that was chosen.
    pub fn candidates(&self) -> impl Iterator<Item = impl Iterator<Item = &'a str> + use<'a>> + use<'a> {
        let (t, bits) = (self.bank.tables(), self.bits);
        self.vocabulary().filter(|_| self.request.entry.is_ok()).into_iter().flat_map(move |vocabulary| {
            vocabulary
                .candidates(bits)
                .map(move |entry| vocabulary.spellings(vocabulary.entry(entry)).map(|name| t.name(name)))
        })
    }

    /// Why no entry was chosen, if none was.
    pub fn fault(&self) -> Option<Fault> {
        self.request.entry.err()
    }

    /// One for each option of the chosen entry, passing or not; none if an earlier combination of the lead gave the same.
    pub fn variants(&self) -> &'a [Variant] {
        self.variants
    }
}
