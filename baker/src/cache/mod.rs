//! Keeps the results of slow steps from one bake to the next, each under a hash of all that it depends on.
//!
//! The file is a header that names the baker's code, and then entries: a key, a length, a checksum and the bytes. It
//! holds only what the last bake used, and is replaced in one step. Whatever cannot be read is made again.

mod record;

pub use record::{Decode, Encode};
pub(crate) use record::{encode_fields, record_fields};

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufWriter, Write};
use std::sync::{Mutex, PoisonError};
use std::{fs, ops::Range, path::Path, path::PathBuf};
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

const FILE: &str = "clips.throng-cache";
const HEADER: &str = concat!("Throng cache ", env!("CARGO_PKG_VERSION"), " ", env!("THRONG_BAKER_DIGEST"), "\n");
/// No more is written or read.
const MAX_BYTES: usize = 1 << 30;

/// A hash of content.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u128);

impl Key {
    pub fn of(parts: &[&dyn Encode]) -> Self {
        let mut bytes = Vec::new();
        parts.iter().for_each(|part| part.encode(&mut bytes));
        Self::of_bytes(&bytes)
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(xxh3_128(bytes))
    }

    fn checksum(self, bytes: &[u8]) -> u64 {
        xxh3_64_with_seed(bytes, self.0 as u64 ^ (self.0 >> 64) as u64)
    }
}

impl Encode for Key {
    fn encode(&self, out: &mut Vec<u8>) {
        self.0.encode(out);
    }
}

enum Entry {
    Old(Range<usize>),
    New(Vec<u8>),
}

/// The default keeps nothing.
#[derive(Default)]
pub struct Cache {
    folder: Option<PathBuf>,
    file: Vec<u8>,
    /// Where the file's sound entries lie.
    old: HashMap<Key, Range<usize>>,
    used: Mutex<BTreeMap<Key, Entry>>,
}

impl Cache {
    pub fn open(folder: &Path) -> Self {
        let path = folder.join(FILE);
        let is_plausible = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES as u64);
        let file = is_plausible.then(|| fs::read(path).ok()).flatten().unwrap_or_default();
        let mut rest = file.strip_prefix(HEADER.as_bytes()).unwrap_or_default();
        let entries = std::iter::from_fn(|| {
            let (key, length, checksum) =
                (Key(u128::decode(&mut rest)?), usize::decode(&mut rest)?, u64::decode(&mut rest)?);
            let start = file.len() - rest.len();
            (key.checksum(rest.split_off(..length)?) == checksum).then_some((key, start..start + length))
        });
        Self { folder: Some(folder.into()), old: entries.collect(), file, used: Mutex::default() }
    }

    /// What was kept under `key`, if anything.
    pub fn get<T: Decode>(&self, key: Key) -> Option<T> {
        let place = self.old.get(&key)?;
        let kept = T::decode(&mut &self.file[place.clone()])?;
        self.note(key, Entry::Old(place.clone()));
        Some(kept)
    }

    /// Keeps `made` for the next bake, and gives it back.
    pub fn keep<T: Encode>(&self, key: Key, made: T) -> T {
        if self.folder.is_some() {
            let mut bytes = Vec::new();
            made.encode(&mut bytes);
            bytes.shrink_to_fit();
            self.note(key, Entry::New(bytes));
        }
        made
    }

    fn note(&self, key: Key, entry: Entry) {
        self.used.lock().unwrap_or_else(PoisonError::into_inner).insert(key, entry);
    }

    /// The checksums catch what a crash leaves unwritten, so nothing is flushed to disk.
    pub fn save(self) -> io::Result<()> {
        let Some(folder) = self.folder else { return Ok(()) };
        fs::create_dir_all(&folder)?;
        let mut out = BufWriter::with_capacity(1 << 18, tempfile::NamedTempFile::with_prefix_in(".throng-", &folder)?);
        out.write_all(HEADER.as_bytes())?;
        let (mut size, mut head) = (HEADER.len(), Vec::new());
        for (key, entry) in self.used.into_inner().unwrap_or_else(PoisonError::into_inner) {
            let bytes = match &entry {
                Entry::Old(place) => &self.file[place.clone()],
                Entry::New(bytes) => bytes,
            };
            head.clear();
            [&key as &dyn Encode, &bytes.len(), &key.checksum(bytes)].iter().for_each(|field| field.encode(&mut head));
            if size + head.len() + bytes.len() <= MAX_BYTES {
                size += head.len() + bytes.len();
                out.write_all(&head)?;
                out.write_all(bytes)?;
            }
        }
        out.into_inner()?.persist(folder.join(FILE))?;
        Ok(())
    }
}
