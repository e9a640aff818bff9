//! Unpacks a buffer view that has `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use super::document::Bytes;
use bytemuck::cast_slice_mut;
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Compression {
    /// The compressed data.
    #[serde(flatten)]
    pub bytes: Bytes,
    byte_stride: usize,
    count: u64,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl Compression {
    /// How many bytes it unpacks to.
    pub fn size(&self) -> u64 {
        self.count.saturating_mul(self.byte_stride as u64)
    }

    /// It allocates [`Self::size`] bytes, so the caller must have checked that.
    pub fn unpack(&self, packed: &[u8]) -> Result<Vec<u8>, String> {
        let (count, stride, size) = (self.count as usize, self.byte_stride, self.size() as usize);
        let misfit = || format!("its meshopt mode and filter do not allow {count} elements of {stride} bytes");
        // The decoders take slices of 16-bit and 32-bit numbers, which must be aligned.
        let mut words = vec![0u32; size.div_ceil(4)];
        let bytes: &mut [u8] = &mut cast_slice_mut(&mut words)[..size];
        let is_sound = match (self.mode, stride) {
            (Mode::Attributes, 4..=256) if stride.is_multiple_of(4) => {
                vertexcodec::decode_vertex_buffer(bytes, count, stride, packed).is_ok()
            }
            (Mode::Triangles, _) if !count.is_multiple_of(3) => return Err(misfit()),
            (Mode::Triangles, 2) => indexcodec::decode_index_buffer::<u16>(cast_slice_mut(bytes), packed).is_ok(),
            (Mode::Triangles, 4) => indexcodec::decode_index_buffer::<u32>(cast_slice_mut(bytes), packed).is_ok(),
            (Mode::Indices, 2) => indexcodec::decode_index_sequence::<u16>(cast_slice_mut(bytes), packed).is_ok(),
            (Mode::Indices, 4) => indexcodec::decode_index_sequence::<u32>(cast_slice_mut(bytes), packed).is_ok(),
            _ => return Err(misfit()),
        };
        if !is_sound {
            return Err("its meshopt data is damaged or cut short; copy or compress the file again".into());
        }
        match (self.filter, stride) {
            (Filter::None, _) => {}
            (Filter::Octahedral, 4) => vertexfilter::decode_filter_oct8(cast_slice_mut(bytes)),
            (Filter::Octahedral, 8) => vertexfilter::decode_filter_oct16(cast_slice_mut(bytes)),
            (Filter::Quaternion, 8) => vertexfilter::decode_filter_quat(cast_slice_mut(bytes)),
            (Filter::Exponential, 4..) => vertexfilter::decode_filter_exp(cast_slice_mut(bytes)),
            (Filter::Color, 4) => vertexfilter::decode_filter_color8(bytes),
            (Filter::Color, 8) => vertexfilter::decode_filter_color16(cast_slice_mut(bytes)),
            _ => return Err(misfit()),
        }
        Ok(bytes.to_vec())
    }
}
