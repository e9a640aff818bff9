//! The outer layer of a bank: a header, a table of tagged sections, and a checksum.

use super::BankError;
use bytemuck::{Pod, Zeroable};

/// The version that this code writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;
/// What a bank and each of its sections are aligned to.
pub const ALIGNMENT: usize = 64;

/// The line ending shows a bank that was copied as text.
const MAGIC: [u8; 8] = *b"THRONG\r\n";
const MAX_SECTIONS: u32 = 1024;
/// In `Entry::flags`: a reader that does not know the section must refuse the bank.
const REQUIRED: u32 = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    sections: u32,
    size: u64,
    /// XXH3-64 of everything after the header.
    checksum: u64,
    reserved: [u8; 32],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    tag: [u8; 4],
    flags: u32,
    offset: u64,
    size: u64,
}

/// The sections of a bank, each known to lie inside it.
pub(super) struct Container<'a> {
    bytes: &'a [u8],
    header: Header,
    entries: &'a [Entry],
}

impl<'a> Container<'a> {
    pub fn parse(bytes: &'a [u8], knows: fn([u8; 4]) -> bool) -> Result<Self, BankError> {
        let truncated = |expected| BankError::Truncated { expected, found: bytes.len() as u64 };
        if bytes.is_empty() || !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return Err(BankError::Foreign);
        }
        let (header, body) =
            bytes.split_at_checked(size_of::<Header>()).ok_or(truncated(size_of::<Header>() as u64))?;
        let header: Header = bytemuck::pod_read_unaligned(header);
        if header.version > FORMAT_VERSION {
            return Err(BankError::Newer(header.version));
        }
        if header.size > bytes.len() as u64 {
            return Err(truncated(header.size));
        }
        if !bytes.as_ptr().addr().is_multiple_of(ALIGNMENT) {
            return Err(BankError::Misaligned);
        }
        let table_size = header.sections.min(MAX_SECTIONS) as usize * size_of::<Entry>();
        if header.version == 0
            || header.sections > MAX_SECTIONS
            || ((size_of::<Header>() + table_size) as u64) > header.size
        {
            return Err(BankError::Damaged("its header is not one that a baker writes".into()));
        }
        let entries: &[Entry] = bytemuck::cast_slice(&body[..table_size]);
        for entry in entries {
            if entry.offset % ALIGNMENT as u64 != 0 || entry.offset.saturating_add(entry.size) > header.size {
                return Err(BankError::Damaged(format!("section `{}` is out of place", entry.tag.escape_ascii())));
            }
            if entry.flags & REQUIRED != 0 && !knows(entry.tag) {
                return Err(BankError::UnknownSection(entry.tag));
            }
        }
        // The checksum leaves out the header, so a wrong count there could hide a section and keep the content hash.
        let first_section = entries.iter().map(|entry| entry.offset).min().unwrap_or(header.size);
        let padding = bytes.get(size_of::<Header>() + table_size..first_section as usize);
        if padding.is_none_or(|padding| padding.iter().any(|&byte| byte != 0)) {
            return Err(BankError::Damaged("its header miscounts its sections".into()));
        }
        Ok(Self { bytes: &bytes[..header.size as usize], header, entries })
    }

    /// The records of a section; none if it is absent.
    pub fn section<T: Pod>(&self, tag: [u8; 4]) -> Result<&'a [T], BankError> {
        let Some(entry) = self.entries.iter().find(|entry| entry.tag == tag) else { return Ok(&[]) };
        check_count(tag, bytemuck::try_cast_slice(&self.bytes[entry.offset as usize..][..entry.size as usize]).ok())
    }

    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn checksum(&self) -> u64 {
        self.header.checksum
    }

    pub fn content_hash(&self) -> u64 {
        checksum(self.bytes)
    }
}

/// A section's records, if it is a whole number of them and an `i32` can count them.
pub(super) fn check_count<T>(tag: [u8; 4], records: Option<&[T]>) -> Result<&[T], BankError> {
    records
        .filter(|records| records.len() < i32::MAX as usize)
        .ok_or_else(|| BankError::Damaged(format!("section `{}` has an impossible size", tag.escape_ascii())))
}

fn checksum(bank: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&bank[size_of::<Header>()..])
}

/// Lays out the sections that are not empty, each given as its tag, whether it is required, and its bytes.
pub(super) fn write(sections: &[([u8; 4], bool, &[u8])]) -> Vec<u8> {
    let sections = || sections.iter().filter(|(_, _, bytes)| !bytes.is_empty());
    let mut size = (size_of::<Header>() + sections().count() * size_of::<Entry>()).next_multiple_of(ALIGNMENT);
    let mut entries = Vec::new();
    for &(tag, required, bytes) in sections() {
        let flags = if required { REQUIRED } else { 0 };
        entries.push(Entry { tag, flags, offset: size as u64, size: bytes.len() as u64 });
        size = (size + bytes.len()).next_multiple_of(ALIGNMENT);
    }
    let mut bank = vec![0; size];
    let mut put = |at: usize, bytes: &[u8]| bank[at..][..bytes.len()].copy_from_slice(bytes);
    put(size_of::<Header>(), bytemuck::cast_slice(&entries));
    for (entry, (_, _, bytes)) in entries.iter().zip(sections()) {
        put(entry.offset as usize, bytes);
    }
    let header = Header {
        magic: MAGIC,
        version: FORMAT_VERSION,
        sections: entries.len() as u32,
        size: size as u64,
        checksum: checksum(&bank),
        reserved: [0; 32],
    };
    bank[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
    bank
}
