//! Memory that is kept from one frame to the next.

use throng_formats::bank::RowValues;

/// `count` values of no particular content, in `lines`, which grows to hold them.
#[inline]
pub(super) fn carve<T: bytemuck::Pod>(lines: &mut Vec<RowValues>, count: usize) -> &mut [T] {
    let bytes = count * size_of::<T>();
    if size_of_val(&lines[..]) < bytes {
        lines.resize(bytes.div_ceil(size_of::<RowValues>()), RowValues::default());
    }
    bytemuck::cast_slice_mut(&mut bytemuck::cast_slice_mut::<_, u8>(lines)[..bytes])
}
