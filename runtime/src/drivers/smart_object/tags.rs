//! Tag resolution: from the names of a request to a bit set, and from that to an entry.

use throng_formats::bank::objects::{Class, Fragment, MAX_TAGS, ObjectTables, Tag, words};

/// A bit for each global tag, and then one for each local tag.
#[derive(Clone, Copy)]
pub(super) struct Bits(pub [u64; MAX_TAGS / 64]);

impl Bits {
    const EMPTY: Self = Self([0; MAX_TAGS / 64]);

    fn has(&self, bit: usize) -> bool {
        self.0[bit / 64] >> (bit % 64) & 1 == 1
    }

    /// Tells whether the bit is new.
    fn insert(&mut self, bit: usize) -> bool {
        let is_new = !self.has(bit);
        self.0[bit / 64] |= 1 << (bit % 64);
        is_new
    }
}

/// One fragment of one class.
#[derive(Clone, Copy)]
pub(super) struct Vocabulary<'a> {
    pub fragment: &'a Fragment,
    pub words: usize,
    globals: &'a [Tag],
    locals: &'a [Tag],
    entry_bits: &'a [u64],
}

fn place(tags: &[Tag], name: u32) -> Option<usize> {
    tags.binary_search_by_key(&name, |tag| tag.name).ok()
}

impl<'a> Vocabulary<'a> {
    /// None if the class does not declare the fragment, whose name is in lower case.
    pub fn of(o: &ObjectTables<'a>, class: &Class, name: u32) -> Option<Self> {
        let fragments = class.fragments.of(o.fragments);
        let fragment = &fragments[fragments.binary_search_by_key(&name, |fragment| fragment.name).ok()?];
        let (globals, locals, words) =
            (class.tags.of(o.tags), fragment.tags.of(o.tags), words(class.tags, fragment.tags));
        Some(Self { fragment, words, globals, locals, entry_bits: &o.bits[fragment.bits as usize..] })
    }

    fn local_bit(&self, name: u32) -> Option<usize> {
        place(self.locals, name).map(|place| self.globals.len() + place)
    }

    /// The tag of a bit, and the bit that stands for its group.
    fn tag(&self, bit: usize) -> (&'a Tag, usize) {
        let (tags, first) =
            if bit < self.globals.len() { (self.globals, 0) } else { (self.locals, self.globals.len()) };
        (&tags[bit - first], (first + tags[bit - first].group as usize).min(bit))
    }

    /// The tags of a request and, if two that were asked for are of one group, their spellings. Names that the fragment
    /// does not know are left out.
    pub fn request(
        &self,
        actors: impl Iterator<Item = u32>,
        asked: impl Iterator<Item = u32>,
        forbidden: impl Iterator<Item = u32>,
    ) -> (Bits, Option<[u32; 2]>) {
        let [mut request, mut banned, mut replaced, mut filled] = [Bits::EMPTY; 4];
        for bit in forbidden.flat_map(|name| [self.local_bit(name), place(self.globals, name)]).flatten() {
            banned.insert(bit);
        }
        let mut rivals = None;
        for bit in asked.filter_map(|name| self.local_bit(name).or_else(|| place(self.globals, name))) {
            let (tag, group) = self.tag(bit);
            replaced.insert(group);
            if !banned.has(bit) && request.insert(bit) && !filled.insert(group) && rivals.is_none() {
                let rival = self.bits_of(&request.0).find(|&other| other != bit && self.tag(other).1 == group);
                rivals = rival.map(|rival| [self.tag(rival).0.spelling, tag.spelling]);
            }
        }
        for bit in actors.filter_map(|name| place(self.globals, name)) {
            if !replaced.has(self.tag(bit).1) && !banned.has(bit) {
                request.insert(bit);
            }
        }
        (request, rivals)
    }

    /// The places among the fragment's entries of those whose tags are all in the request, the largest first.
    pub fn candidates<'b>(self, request: &'b [u64]) -> impl Iterator<Item = u32> + use<'a, 'b> {
        (0..self.fragment.entries.len)
            .filter(move |&entry| self.entry(entry).iter().zip(request).all(|(entry, request)| entry & !request == 0))
    }

    pub fn entry(&self, place: u32) -> &'a [u64] {
        &self.entry_bits[place as usize * self.words..][..self.words]
    }

    fn bits_of<'b>(&self, set: &'b [u64]) -> impl Iterator<Item = usize> + use<'b> {
        (0..self.globals.len() + self.locals.len()).filter(|bit| set[bit / 64] >> (bit % 64) & 1 == 1)
    }

    /// How the tags of a set are declared.
    pub fn spellings(self, set: &'a [u64]) -> impl Iterator<Item = u32> {
        self.bits_of(set).map(move |bit| self.tag(bit).0.spelling)
    }
}
