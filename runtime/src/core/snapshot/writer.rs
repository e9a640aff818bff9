//! Makes a snapshot's bytes from its entries. Texts, shapes and records are numbered in the order in which they first occur,
//! so equal entries give equal bytes.

use super::shared::{Sort, identity_of};
use super::wire::{Form, HEADER, MAX_SHAPE, put_long_number, put_number, put_short_number, write_header};
use crate::core::time::MILLION;
use bytemuck::Pod;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use throng_formats::bank::NONE;
use xxhash_rust::xxh3::xxh3_64;

/// What a shape says of one entry.
#[derive(Clone, Copy, PartialEq)]
struct Token {
    form: Form,
    /// The value of a fixed integer, or the bits of a fixed `f32`.
    fixed: u32,
    key: &'static str,
    /// The value of a fixed text.
    word: &'static str,
}

impl Token {
    #[inline(always)]
    const fn new(key: &'static str, form: Form) -> Self {
        Self { form, fixed: 0, key, word: "" }
    }

    /// As `==`, by the addresses of the texts. Equal texts may lie apart, so only a yes is certain.
    #[inline(always)]
    fn is_surely(&self, other: &Self) -> bool {
        (self.form, self.fixed) == (other.form, other.fixed)
            && std::ptr::eq(self.key, other.key)
            && (other.form != Form::FixedText || std::ptr::eq(self.word, other.word))
    }
}

/// The shapes so far make a tree, in which each is the way from the root to some node. Each entry is one step along it.
struct Node {
    token: Token,
    /// The number of its key's text.
    key: u32,
    parent: u32,
    depth: u32,
    /// These two are [`ROOT`] if there is none.
    first_child: u32,
    next_sibling: u32,
    /// The number of the shape that ends here, or `NONE`.
    shape: u32,
}

const ROOT: u32 = 0;
const BRANCH_BITS: u32 = 11;

/// Bytes that end in the run that is being written.
#[derive(Default)]
struct Runs {
    bytes: Vec<u8>,
    /// Where that run starts, with one byte left free for the number of its shape.
    start: usize,
    /// The node of its last entry.
    node: u32,
}

impl Runs {
    #[inline]
    fn start_run(&mut self) {
        (self.start, self.node) = (self.bytes.len(), ROOT);
        self.bytes.push(0);
    }

    /// Puts a number where one byte was left free for it.
    #[inline]
    fn fill_in(&mut self, place: usize, number: u32) {
        let (mut place, mut number) = (place, number);
        while number >= 0x80 {
            self.bytes.insert(place, number as u8 | 0x80);
            (place, number) = (place + 1, number >> 7);
        }
        self.bytes[place] = number as u8;
    }
}

/// The bytes of one of the tables.
#[derive(Default)]
struct Listing {
    count: u32,
    bytes: Vec<u8>,
}

impl Listing {
    /// Gives the number of the new row.
    fn add(&mut self, row: &[u8]) -> u32 {
        put_number(&mut self.bytes, row.len() as u64);
        self.bytes.extend_from_slice(row);
        self.count += 1;
        self.count - 1
    }
}

/// The standard hasher guards against keys that an attacker has chosen, and takes several times as long.
#[derive(Default)]
struct TextHasher(u64);

impl Hasher for TextHasher {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 ^= xxh3_64(bytes);
    }
}

pub(super) struct Writer<'a> {
    runs: Runs,
    /// The snapshot's own runs while a record is written in their place; otherwise room for the next record.
    set_aside: Runs,
    pub is_in_record: bool,
    nodes: Vec<Node>,
    /// Nodes that are not their parents' first, by a hash of the step to them. That only saves searching.
    branches: Box<[u32; 1 << BRANCH_BITS]>,
    texts: Listing,
    shapes: Listing,
    records: Listing,
    text_numbers: HashMap<&'a str, u32, BuildHasherDefault<TextHasher>>,
    /// For each sort of record, and each [bucket](Identity::bucket): the latest record in it, or `NONE`.
    latest_records: Box<[Vec<u32>; Sort::COUNT]>,
    written_records: Vec<WrittenRecord>,
}

/// A record's value, padded with zeros.
pub(super) type Content = [u32; 4];

/// What decides a record's entries, but for their key.
#[derive(Clone, Copy)]
pub(super) struct Identity {
    pub sort: usize,
    pub content: Content,
    /// A small number that follows from the content, and that few others have.
    pub bucket: usize,
}

struct WrittenRecord {
    /// The number of the key of the entries that refer to it.
    key: u32,
    content: Content,
    /// The one before it in its bucket, or `NONE`.
    earlier: u32,
}

impl<'a> Writer<'a> {
    pub fn new() -> Self {
        let mut runs = Runs { bytes: vec![0; HEADER], ..Runs::default() };
        runs.start_run();
        let token = Token::new("", Form::End);
        let root = Node { token, key: 0, parent: ROOT, depth: 0, first_child: ROOT, next_sibling: ROOT, shape: NONE };
        Self {
            runs,
            set_aside: Runs::default(),
            is_in_record: false,
            nodes: vec![root],
            branches: Box::new([ROOT; _]),
            texts: Listing::default(),
            shapes: Listing::default(),
            records: Listing::default(),
            text_numbers: HashMap::default(),
            latest_records: Default::default(),
            written_records: Vec::new(),
        }
    }

    fn number_of_text(&mut self, text: &'a str) -> u32 {
        *self.text_numbers.entry(text).or_insert_with(|| self.texts.add(text.as_bytes()))
    }

    /// Starts an entry, whose value is to follow.
    #[inline(always)]
    fn step(&mut self, token: Token) {
        let first = self.nodes[self.runs.node as usize].first_child;
        self.runs.node = if self.nodes[first as usize].token.is_surely(&token) { first } else { self.branch(token) };
    }

    /// The node for an entry that is not the likeliest to come next.
    #[inline(never)]
    fn branch(&mut self, token: Token) -> u32 {
        let parent = self.runs.node;
        let addresses = (token.key.as_ptr().addr() ^ token.word.as_ptr().addr() << 7) as u32;
        let mixed = (addresses ^ token.fixed ^ parent << 16).wrapping_mul(0x9e37_79b9) >> (32 - BRANCH_BITS);
        let place = (mixed as usize + token.form as usize) % (1 << BRANCH_BITS);
        let known = &self.nodes[self.branches[place] as usize];
        if known.parent != parent || !known.token.is_surely(&token) {
            self.branches[place] = self.find_or_add(token);
        }
        self.branches[place]
    }

    #[cold]
    fn find_or_add(&mut self, token: Token) -> u32 {
        if self.nodes[self.runs.node as usize].depth as usize == MAX_SHAPE {
            self.end_run();
        }
        let parent = self.runs.node;
        let (mut child, mut last) = (self.nodes[parent as usize].first_child, ROOT);
        while child != ROOT {
            if self.nodes[child as usize].token == token {
                self.nodes[child as usize].token = token;
                return child;
            }
            (child, last) = (self.nodes[child as usize].next_sibling, child);
        }
        let (new, key) = (self.nodes.len() as u32, self.number_of_text(token.key));
        let depth = self.nodes[parent as usize].depth + 1;
        self.nodes.push(Node { token, key, parent, depth, first_child: ROOT, next_sibling: ROOT, shape: NONE });
        match last {
            ROOT => self.nodes[parent as usize].first_child = new,
            _ => self.nodes[last as usize].next_sibling = new,
        }
        new
    }

    /// Has the next entry start a run.
    #[inline]
    pub fn end_run(&mut self) {
        if self.runs.node != ROOT {
            let known = self.nodes[self.runs.node as usize].shape;
            let shape = if known == NONE { self.add_shape() } else { known };
            self.runs.fill_in(self.runs.start, shape);
            self.runs.start_run();
        }
    }

    /// Lists the shape of the present run.
    #[cold]
    fn add_shape(&mut self) -> u32 {
        let upwards = std::iter::successors(Some(self.runs.node), |&node| Some(self.nodes[node as usize].parent));
        let (way, mut row) = (Vec::from_iter(upwards.take_while(|&node| node != ROOT)), Vec::new());
        for &node in way.iter().rev() {
            let Node { token, key, .. } = self.nodes[node as usize];
            put_number(&mut row, u64::from(key) << Form::BITS | token.form as u64);
            if token.form.is_fixed() {
                let fixed = if token.form == Form::FixedText { self.number_of_text(token.word) } else { token.fixed };
                put_number(&mut row, fixed.into());
            }
        }
        let shape = self.shapes.add(&row);
        self.nodes[self.runs.node as usize].shape = shape;
        shape
    }

    /// An entry with no value.
    #[inline]
    pub fn mark(&mut self, key: &'static str, form: Form) {
        self.step(Token::new(key, form));
    }

    /// A number that follows its entry's start.
    #[inline]
    pub fn number(&mut self, number: u64) {
        put_number(&mut self.runs.bytes, number);
    }

    #[inline(always)]
    pub fn unsigned(&mut self, key: &'static str, number: u64) {
        // Most fields have 0, or a rate of 1. Any other value in a shape would make for too many shapes.
        if number == 0 || number == MILLION as u64 {
            return self.step(Token { fixed: number as u32, ..Token::new(key, Form::FixedUnsigned) });
        }
        self.mark(key, Form::Unsigned);
        self.number(number);
    }

    #[inline(never)]
    pub fn signed(&mut self, key: &'static str, number: i128) {
        self.mark(key, Form::Signed);
        put_long_number(&mut self.runs.bytes, (number << 1 ^ number >> 127) as u128);
    }

    #[inline(always)]
    pub fn single(&mut self, key: &'static str, bits: u32) {
        if bits == 0 || bits == 1f32.to_bits() {
            return self.step(Token { fixed: bits, ..Token::new(key, Form::FixedSingle) });
        }
        self.mark(key, Form::Single);
        self.runs.bytes.extend_from_slice(&bits.to_le_bytes());
    }

    pub fn double(&mut self, key: &'static str, bits: u64) {
        self.mark(key, Form::Double);
        self.runs.bytes.extend_from_slice(&bits.to_le_bytes());
    }

    pub fn text(&mut self, key: &'static str, text: &'a str) {
        self.mark(key, Form::Text);
        let number = self.number_of_text(text);
        self.number(number.into());
    }

    /// One of the few texts that a field can have.
    #[inline]
    pub fn word(&mut self, key: &'static str, word: &'static str) {
        self.step(Token { word, ..Token::new(key, Form::FixedText) });
    }

    /// Has the last entry refer to the records of some values, up to the first that has none yet. Gives that one.
    #[inline(always)]
    pub fn refer_to_written<T: Pod>(&mut self, sort: Sort, values: &mut impl Iterator<Item = T>) -> Option<T> {
        let (key, bytes) = (self.nodes[self.runs.node as usize].key, &mut self.runs.bytes);
        let (latest, records) = (&self.latest_records[sort as usize][..], &self.written_records[..]);
        for value in values {
            let Identity { content, bucket, .. } = identity_of(sort, &value);
            let mut number = latest.get(bucket).copied().unwrap_or(NONE);
            loop {
                let Some(record) = records.get(number as usize) else { return Some(value) };
                // The words past a sort's size are zero in both.
                let words = 0..size_of::<T>().div_ceil(4);
                if words.fold(record.key ^ key, |bits, word| bits | record.content[word] ^ content[word]) == 0 {
                    break;
                }
                number = record.earlier;
            }
            put_short_number(bytes, number);
        }
        None
    }

    /// The entries from here on are a record's. There must be few enough for one shape, and no item among them.
    pub fn begin_record(&mut self) {
        std::mem::swap(&mut self.runs, &mut self.set_aside);
        self.runs.bytes.clear();
        self.runs.start_run();
        self.is_in_record = true;
    }

    /// Gives its number.
    pub fn end_record(&mut self, Identity { sort, content, bucket }: Identity) -> u32 {
        self.end_run();
        let number = self.records.add(&self.runs.bytes[..self.runs.start]);
        std::mem::swap(&mut self.runs, &mut self.set_aside);
        self.is_in_record = false;

        let latest = &mut self.latest_records[sort];
        latest.resize(latest.len().max(bucket + 1), NONE);
        let (key, earlier) = (self.nodes[self.runs.node as usize].key, std::mem::replace(&mut latest[bucket], number));
        self.written_records.push(WrittenRecord { key, content, earlier });
        number
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.end_run();
        let Runs { mut bytes, start: tables, .. } = self.runs;
        bytes.truncate(tables);
        for table in [self.texts, self.shapes, self.records] {
            put_number(&mut bytes, table.count.into());
            bytes.extend_from_slice(&table.bytes);
        }
        write_header(&mut bytes, tables);
        bytes
    }
}
