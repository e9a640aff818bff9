//! A bank's bytes, mapped, copied or embedded, together with the validated view of them.

use super::container::Container;
use super::{ALIGNMENT, BankError, RowValues, Tables, validate};
use std::{fs::File, io::Read, path::Path, sync::OnceLock};

enum Bytes {
    #[cfg(feature = "mmap")]
    Mapped(memmap2::Mmap),
    /// Whole cache lines for the alignment, and how many of their bytes count.
    Copied(Vec<RowValues>, usize),
    Embedded(&'static [u8]),
}

impl Bytes {
    fn copied(size: usize, fill: impl FnOnce(&mut [u8]) -> std::io::Result<()>) -> Result<Self, BankError> {
        let mut lines = Vec::new();
        lines.try_reserve_exact(size.div_ceil(ALIGNMENT)).map_err(|error| BankError::Io(error.into()))?;
        lines.resize(size.div_ceil(ALIGNMENT), RowValues::default());
        fill(&mut bytemuck::cast_slice_mut(&mut lines)[..size]).map_err(BankError::Io)?;
        Ok(Self::Copied(lines, size))
    }

    fn get(&self) -> &[u8] {
        match self {
            #[cfg(feature = "mmap")]
            Self::Mapped(map) => map,
            Self::Copied(lines, size) => &bytemuck::cast_slice(lines)[..*size],
            Self::Embedded(bytes) => bytes,
        }
    }
}

/// A bank whose every offset, count and index has been checked. Holding one is the proof that the kernels rely on.
pub struct BankData {
    // These two point into `bytes`, and are only ever lent for as long as `self` is.
    tables: Tables<'static>,
    container: Container<'static>,
    _bytes: Bytes,
    content_hash: OnceLock<u64>,
}

fn open_file(path: &Path) -> Result<(File, usize), BankError> {
    // Asked of the path and not of the handle, since opening a named pipe would wait for a writer.
    if !path.metadata().map_err(BankError::Io)?.is_file() {
        return Err(BankError::Foreign);
    }
    let file = File::open(path).map_err(BankError::Io)?;
    let size = file.metadata().map_err(BankError::Io)?.len();
    Ok((file, size.try_into().map_err(|_| BankError::Foreign)?))
}

impl BankData {
    /// Maps a file.
    ///
    /// # Safety
    /// Nothing writes into the file or truncates it while this lives.
    #[cfg(feature = "mmap")]
    pub unsafe fn map(path: &Path) -> Result<Self, BankError> {
        let (file, size) = open_file(path)?;
        if size == 0 {
            return Err(BankError::Foreign);
        }
        // SAFETY: the mapping is read-only, and the caller vouches that the file stays as it is validated.
        Self::new(Bytes::Mapped(unsafe { memmap2::Mmap::map(&file) }.map_err(BankError::Io)?))
    }

    /// Reads a file into memory.
    pub fn read(path: &Path) -> Result<Self, BankError> {
        let (mut file, size) = open_file(path)?;
        Self::new(Bytes::copied(size, |bytes| file.read_exact(bytes))?)
    }

    /// Copies bytes of any alignment.
    pub fn copy(bytes: &[u8]) -> Result<Self, BankError> {
        Self::new(Bytes::copied(bytes.len(), |copy| {
            copy.copy_from_slice(bytes);
            Ok(())
        })?)
    }

    /// Uses bytes in place. They must be aligned to [`ALIGNMENT`].
    pub fn embed(bytes: &'static [u8]) -> Result<Self, BankError> {
        Self::new(Bytes::Embedded(bytes))
    }

    fn new(bytes: Bytes) -> Result<Self, BankError> {
        // SAFETY: the bytes lie in a mapping, on the heap or in a static, so moving `bytes` does not move them. Nothing
        // changes or frees them until `Self` is dropped, and no method lends a view for longer than `Self` lives.
        let view: &'static [u8] = unsafe { &*std::ptr::from_ref(bytes.get()) };
        let container = Container::parse(view, Tables::knows)?;
        let tables = Tables::read(&container)?;
        validate::validate(&tables)?;
        Ok(Self { tables, container, _bytes: bytes, content_hash: OnceLock::new() })
    }

    /// The tables.
    #[inline]
    pub fn tables(&self) -> &Tables<'_> {
        &self.tables
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        self.container.bytes()
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.container.size()
    }

    /// The checksum that the baker stored.
    pub fn checksum(&self) -> u64 {
        self.container.checksum()
    }

    /// The checksum of the bytes as they are. The first call reads them all.
    pub fn content_hash(&self) -> u64 {
        *self.content_hash.get_or_init(|| self.container.content_hash())
    }

    /// Compares the content with the checksum that the baker stored.
    pub fn verify(&self) -> Result<(), BankError> {
        if self.content_hash() == self.checksum() {
            Ok(())
        } else {
            Err(BankError::Damaged("its checksum does not match its content".into()))
        }
    }
}
