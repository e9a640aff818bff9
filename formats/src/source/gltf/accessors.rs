//! Reads buffers and accessors, checking every range.

use super::document::{Bytes, Document};
use super::{Read, element, fault};
use crate::source::scene::{Siblings, decode_data_uri};
use gltf::json::accessor::{ComponentType, Type};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// Accessors can be used many times over, and sparse ones need no bytes. So a file may unpack to this many numbers,
/// and [`NUMBERS_PER_BYTE`] more for each of its bytes and its buffers'.
const FREE_NUMBERS: usize = 1 << 24;
const NUMBERS_PER_BYTE: usize = 8;
/// The same for a file with meshopt or Draco compression.
const NUMBERS_PER_COMPRESSED_BYTE: usize = 64;

pub struct Accessors<'a> {
    document: &'a Document,
    chunk: Option<&'a [u8]>,
    siblings: Siblings<'a>,
    /// Loaded when first needed, since some hold only images.
    buffers: Vec<Option<Cow<'a, [u8]>>>,
    /// The buffer views with meshopt compression that have been needed so far.
    unpacked: Vec<Option<Vec<u8>>>,
    numbers_per_byte: usize,
    allowance: usize,
}

/// Evenly spaced elements in a buffer view.
struct Strip {
    view: usize,
    offset: u64,
    count: u64,
    width: usize,
    component: ComponentType,
    normalised: bool,
}

/// An accessor as the file holds it.
struct Stored<const N: usize> {
    count: u64,
    /// The elements in its buffer view. Without one they are all zeros.
    base: Option<Vec<[f64; N]>>,
    /// The elements of a sparse accessor that take the place of those, each with an index below `count`.
    replacements: Vec<(usize, [f64; N])>,
}

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document, chunk: Option<&'a [u8]>, siblings: Siblings<'a>, file_size: usize) -> Self {
        let numbers_per_byte = if document.is_compressed() { NUMBERS_PER_COMPRESSED_BYTE } else { NUMBERS_PER_BYTE };
        Self {
            document,
            chunk,
            siblings,
            buffers: vec![None; document.buffers.len()],
            unpacked: vec![None; document.buffer_views.len()],
            numbers_per_byte,
            allowance: file_size.saturating_mul(numbers_per_byte).saturating_add(FREE_NUMBERS),
        }
    }

    /// How many more numbers the file may unpack to.
    pub fn allowance(&self) -> usize {
        self.allowance
    }

    /// Counts `numbers` against what the file may unpack to.
    pub fn spend(&mut self, numbers: u64, part: &str) -> Read<()> {
        let left = usize::try_from(numbers).ok().and_then(|numbers| self.allowance.checked_sub(numbers));
        let message = || format!("with its {numbers} numbers, the file would unpack to far more than it holds");
        self.allowance = left.ok_or_else(|| fault(part, message()))?;
        Ok(())
    }

    /// The type of an accessor's elements, if that is one that the format has.
    pub fn kind(&self, index: Index<Accessor>) -> Option<Type> {
        match self.document.accessors.get(index.value())?.type_ {
            Checked::Valid(kind) => Some(kind),
            Checked::Invalid => None,
        }
    }

    /// The elements of an accessor that `user` needs to have `N` finite numbers each.
    pub fn read<const N: usize>(&mut self, index: Index<Accessor>, user: &str) -> Read<Vec<[f64; N]>> {
        let elements = self.read_as_stored(index, user)?;
        check_finite(&elements, &format!("accessors[{index}], used by {user}")).map(|()| elements)
    }

    /// As [`Self::read`], but the numbers may be infinite or NaN.
    pub fn read_as_stored<const N: usize>(&mut self, index: Index<Accessor>, user: &str) -> Read<Vec<[f64; N]>> {
        let Stored { count, base, replacements } = self.stored(index, user)?;
        let mut elements = match base {
            Some(base) => base,
            None => {
                self.spend(count.saturating_mul(N as u64), &format!("accessors[{index}], used by {user}"))?;
                vec![[0.0; N]; count as usize]
            }
        };
        replacements.into_iter().for_each(|(at, element)| elements[at] = element);
        Ok(elements)
    }

    /// The elements that are not all zeros, with their indices, of an accessor that `user` needs to have `expected`
    /// vectors. A face has many morph targets that each move a few vertices, so the zeros of a sparse one cost nothing.
    pub fn non_zero(&mut self, index: Index<Accessor>, expected: usize, user: &str) -> Read<Vec<(usize, [f64; 3])>> {
        let Stored { count, base, replacements } = self.stored(index, user)?;
        if count != expected as u64 {
            return Err(fault(user, format!("accessors[{index}] has {count} elements, for {expected} vertices")));
        }
        let base = base.into_iter().flatten().enumerate().filter(|(_, element)| *element != [0.0; 3]);
        let elements = BTreeMap::from_iter(base.chain(replacements));
        Ok(elements.into_iter().filter(|(_, element)| *element != [0.0; 3]).collect())
    }

    fn stored<const N: usize>(&mut self, index: Index<Accessor>, user: &str) -> Read<Stored<N>> {
        let accessor = element(&self.document.accessors, "accessors", index.value(), user)?;
        let part = format!("accessors[{index}], used by {user}");
        let (kind, name) = match N {
            1 => (Type::Scalar, "SCALAR"),
            2 => (Type::Vec2, "VEC2"),
            3 => (Type::Vec3, "VEC3"),
            4 => (Type::Vec4, "VEC4"),
            _ => (Type::Mat4, "MAT4"),
        };
        if self.kind(index) != Some(kind) {
            return Err(fault(part, format!("its type must be {name}")));
        }
        let Checked::Valid(component) = accessor.component_type else {
            return Err(fault(part, "its componentType is not one that glTF has"));
        };
        let strip = |view: Index<_>, offset, count| Strip {
            view: view.value(),
            offset,
            count,
            width: N,
            component: component.0,
            normalised: accessor.normalized,
        };
        let (count, offset) = (accessor.count.0, accessor.byte_offset.map_or(0, |at| at.0));
        let base = accessor.buffer_view.map(|view| self.numbers(strip(view, offset, count), &part)).transpose()?;
        let mut replacements = Vec::new();
        if let Some(sparse) = &accessor.sparse {
            let Checked::Valid(index_type) = sparse.indices.component_type else {
                return Err(fault(part, "the componentType of its sparse indices is not one that glTF has"));
            };
            let indices = strip(sparse.indices.buffer_view, sparse.indices.byte_offset.0, sparse.count.0);
            let indices =
                self.numbers(Strip { width: 1, component: index_type.0, normalised: false, ..indices }, &part)?;
            let values =
                self.numbers(strip(sparse.values.buffer_view, sparse.values.byte_offset.0, sparse.count.0), &part)?;
            for (&at, &value) in indices.iter().zip(values.as_chunks().0) {
                if !(0.0..count as f64).contains(&at) {
                    return Err(fault(&part, format!("its sparse index {at} is out of range")));
                }
                replacements.push((at as usize, value));
            }
        }
        Ok(Stored { count, base: base.map(|numbers| numbers.as_chunks().0.to_vec()), replacements })
    }

    fn numbers(&mut self, strip: Strip, part: &str) -> Read<Vec<f64>> {
        let view = element(&self.document.buffer_views, "bufferViews", strip.view, part)?;
        let size = strip.component.size();
        let stride = view.byte_stride.filter(|&stride| stride != 0).unwrap_or(size * strip.width);
        let view_part = format!("bufferViews[{}]", strip.view);
        if stride < size * strip.width {
            return Err(fault(part, format!("its elements are wider than the byteStride of {view_part}")));
        }
        let length = self.view(strip.view, part)?.len() as u64;
        let Some(last) = strip.count.checked_sub(1) else { return Ok(Vec::new()) };
        if last.saturating_mul(stride as u64).saturating_add(strip.offset).saturating_add((size * strip.width) as u64)
            > length
        {
            return Err(fault(part, format!("its {} elements run past the end of {view_part}", strip.count)));
        }
        self.spend(strip.count * strip.width as u64, part)?;
        let bytes = &self.view(strip.view, part)?[strip.offset as usize..];
        let places = (0..=last as usize).flat_map(|at| (0..strip.width).map(move |number| at * stride + number * size));
        Ok(places.map(|at| number(&bytes[at..], strip.component, strip.normalised)).collect())
    }

    /// The contents of a buffer view, unpacked if it has meshopt compression.
    pub fn view(&mut self, index: usize, user: &str) -> Read<&[u8]> {
        let view = element(&self.document.buffer_views, "bufferViews", index, user)?;
        let part = format!("bufferViews[{index}]");
        let Some(compression) = &view.extensions.meshopt else { return self.bytes(view.bytes, &part) };
        let bytes = match self.unpacked[index].take() {
            Some(bytes) => bytes,
            None => {
                let packed = self.bytes(compression.bytes, &part)?.to_vec();
                self.spend((compression.size() / 4).saturating_add(packed.len() as u64), &part)?;
                compression.unpack(&packed).map_err(|message| fault(part, message))?
            }
        };
        Ok(self.unpacked[index].insert(bytes))
    }

    fn bytes(&mut self, Bytes { buffer, byte_offset, byte_length }: Bytes, user: &str) -> Read<&[u8]> {
        let whole = self.buffer(buffer, user)?;
        if byte_offset.saturating_add(byte_length) > whole.len() as u64 {
            return Err(fault(user, format!("it runs past the end of its buffer, which has {} bytes", whole.len())));
        }
        Ok(&whole[byte_offset as usize..][..byte_length as usize])
    }

    fn buffer(&mut self, index: usize, user: &str) -> Read<&[u8]> {
        let buffer = element(&self.document.buffers, "buffers", index, user)?;
        let bytes = match self.buffers[index].take() {
            Some(bytes) => bytes,
            None => {
                let part = format!("buffers[{index}]");
                match (&buffer.uri, self.chunk) {
                    (Some(uri), _) => {
                        let bytes = load(uri, self.siblings).map_err(|message| fault(part, message))?;
                        self.allowance =
                            self.allowance.saturating_add(bytes.len().saturating_mul(self.numbers_per_byte));
                        Cow::Owned(bytes)
                    }
                    (None, Some(chunk)) if index == 0 => Cow::Borrowed(chunk),
                    (None, _) => return Err(fault(part, "it has no `uri`, and is not the binary chunk of a .glb")),
                }
            }
        };
        Ok(self.buffers[index].insert(bytes))
    }
}

pub fn check_finite<const N: usize>(elements: &[[f64; N]], part: &str) -> Read<()> {
    let numbers = elements.as_flattened();
    match numbers.iter().position(|number| !number.is_finite()) {
        Some(at) => Err(fault(part, format!("element {} is {}, and must be a finite number", at / N, numbers[at]))),
        None => Ok(()),
    }
}

/// The number at the start of `bytes`.
pub fn number(bytes: &[u8], component: ComponentType, normalised: bool) -> f64 {
    let word = || [bytes[0], bytes[1], bytes[2], bytes[3]];
    let (value, one): (f64, f64) = match component {
        ComponentType::I8 => ((bytes[0] as i8).into(), i8::MAX.into()),
        ComponentType::U8 => (bytes[0].into(), u8::MAX.into()),
        ComponentType::I16 => (i16::from_le_bytes([bytes[0], bytes[1]]).into(), i16::MAX.into()),
        ComponentType::U16 => (u16::from_le_bytes([bytes[0], bytes[1]]).into(), u16::MAX.into()),
        ComponentType::U32 => (u32::from_le_bytes(word()).into(), u32::MAX.into()),
        ComponentType::F32 => return f32::from_le_bytes(word()).into(),
    };
    if normalised { (value / one).max(-1.0) } else { value }
}

fn load(uri: &str, siblings: Siblings) -> Result<Vec<u8>, String> {
    if let Some(data) = decode_data_uri(uri) {
        return data;
    }
    if uri.contains("://") {
        return Err(format!("`{uri}` is not a file beside this one; put the buffer there and give its relative path"));
    }
    // Some exporters write a name with a per cent sign in it as it is.
    let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let loaded = siblings(&path).or_else(|error| if path == uri { Err(error) } else { siblings(uri).or(Err(error)) });
    loaded.map_err(|error| format!("`{path}` cannot be loaded: {}", error.message))
}
