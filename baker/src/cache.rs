//! Keeps the results of slow steps from one bake to the next, each under a hash of all that it depends on.
//!
//! The file is a header that names the baker's code, and then a [`Record`] for each result, in postcard's format. It
//! holds only what the last bake used, and is replaced in one step. Whatever cannot be read is made again.

use crate::steps::write;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufWriter, Write};
use std::sync::{Mutex, PoisonError};
use std::{fs, ops::Range, path::Path, path::PathBuf};
use throng_formats::source::scene::Take;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

const FILE: &str = "clips.throng-cache";
const HEADER: &str = concat!("Throng cache ", env!("CARGO_PKG_VERSION"), " ", env!("THRONG_BAKER_DIGEST"), "\n");
/// No more is written or read.
const MAX_BYTES: usize = 1 << 30;

fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("only a sequence of unknown length can fail, and nothing here has one")
}

/// A hash of content.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(u128);

impl Key {
    pub fn of(value: &impl Serialize) -> Self {
        Self::of_bytes(&to_bytes(value))
    }

    /// Of all that moves a joint. Each track is hashed by itself, so that a long take is never copied whole.
    pub fn of_take(take: &Take) -> Self {
        let Take {
            name: _,
            duration,
            first_key: _,
            hold,
            tracks,
            curves: _,
            additive,
            root_motion,
            placed,
            covers: _,
            notes: _,
        } = take;
        Self::of(&(duration, hold, Vec::from_iter(tracks.iter().map(Self::of)), additive, root_motion, placed))
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(xxh3_128(bytes))
    }

    fn checksum(self, bytes: &[u8]) -> u64 {
        xxh3_64_with_seed(bytes, self.0 as u64 ^ (self.0 >> 64) as u64)
    }
}

#[derive(Serialize, Deserialize)]
struct Record<'a> {
    key: Key,
    checksum: u64,
    /// It comes last, so it ends where the record does.
    bytes: &'a [u8],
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
            let (Record { key, checksum, bytes }, after) = postcard::take_from_bytes(rest).ok()?;
            rest = after;
            let end = file.len() - rest.len();
            (key.checksum(bytes) == checksum).then_some((key, end - bytes.len()..end))
        });
        Self { folder: Some(folder.into()), old: entries.collect(), file, used: Mutex::default() }
    }

    /// What was kept under `key`, if anything.
    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let place = self.old.get(&key)?;
        let kept = postcard::from_bytes(&self.file[place.clone()]).ok()?;
        self.note(key, Entry::Old(place.clone()));
        Some(kept)
    }

    /// Keeps `made` for the next bake, and gives it back.
    pub fn keep<T: Serialize>(&self, key: Key, made: T) -> T {
        if self.folder.is_some() {
            let mut bytes = to_bytes(&made);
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
        let mut out = BufWriter::with_capacity(1 << 18, write::temporary_file_in(&folder)?);
        out.write_all(HEADER.as_bytes())?;
        let mut size = HEADER.len();
        for (key, entry) in self.used.into_inner().unwrap_or_else(PoisonError::into_inner) {
            let bytes = match &entry {
                Entry::Old(place) => &self.file[place.clone()],
                Entry::New(bytes) => bytes,
            };
            let record = to_bytes(&Record { key, checksum: key.checksum(bytes), bytes });
            if size + record.len() <= MAX_BYTES {
                size += record.len();
                out.write_all(&record)?;
            }
        }
        out.into_inner()?.persist(folder.join(FILE))?;
        Ok(())
    }
}
