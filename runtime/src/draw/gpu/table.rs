//! All that the shaders read of a bank, as one array: clips, points, bind matrices and palettes, in that order.

use crate::{Bank, Error, Result, Transform};
use throng_formats::bank::{FinishedLine, Matrix, Tables, half_palette_lines};

/// One element of a [`table`]: a `vec2<u32>` of a storage buffer, or a texel of an `RG32Uint` texture.
pub type Texel = [u32; 2];

const CLIP_TEXELS: usize = 3;
const MATRIX_TEXELS: usize = size_of::<Matrix>() / size_of::<Texel>();
const LINE_TEXELS: usize = size_of::<FinishedLine>() / size_of::<Texel>();

/// Where a prop point's offset lies.
#[inline]
pub(super) fn point_address(t: &Tables, point: usize) -> usize {
    t.finished.len() * CLIP_TEXELS + point * MATRIX_TEXELS
}

/// A bank's finished palettes, and what puts props on them. Upload it once for each bank; it can then be dropped.
///
/// # Errors
/// If the bank has no finished palettes, or more than a shader can count.
pub fn table(bank: &Bank) -> Result<Vec<Texel>> {
    let t = bank.tables();
    let binds = point_address(t, t.points.len());
    let palettes = binds + t.skin_joints.len() * MATRIX_TEXELS;
    let len = palettes + t.finished_lines.len() * LINE_TEXELS;
    if t.finished.is_empty() {
        return Err(Error::argument("the bank has no finished palettes; bake it with `--palettes MM`"));
    }
    if u32::try_from(len).is_err() {
        return Err(Error::argument("the finished palettes are over 32 GiB; bake them to a looser bound"));
    }
    let mut texels: Vec<Texel> = Vec::with_capacity(len);
    texels.extend(t.finished.iter().flat_map(|clip| {
        let joints = t.skins[clip.skin as usize].joints;
        let (first, bind) =
            (palettes + clip.lines as usize * LINE_TEXELS, binds + joints.start as usize * MATRIX_TEXELS);
        let stride = half_palette_lines(joints.len) * LINE_TEXELS as u32;
        [[first as u32, clip.frames], clip.steps.map(f32::to_bits), [stride, bind as u32]]
    }));
    // No prop is ever seated on a joint whose matrix has no inverse.
    let bind_matrices = t.skin_joints.iter().map(|entry| Transform(entry.inverse_bind).inverse().unwrap_or_default().0);
    let matrices = t.points.iter().map(|point| point.offset).chain(bind_matrices);
    texels.extend(matrices.flat_map(bytemuck::cast::<Matrix, [Texel; MATRIX_TEXELS]>));
    texels.extend(t.finished_lines.iter().flat_map(|&line| bytemuck::cast::<FinishedLine, [Texel; LINE_TEXELS]>(line)));
    Ok(texels)
}
