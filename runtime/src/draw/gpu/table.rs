//! The pose table on the GPU: all that the shaders read of a bank, as one array.
//!
//! | Part | Texels |
//! |---|---|
//! | where the skins start | 1 |
//! | for each clip, where its [strip](super::strip) starts, its steps and stride, and its scales | 2 |
//! | for each prop point, its offset | 6 |
//! | for each skin, where its entries start | 1 |
//! | for each of those entries, its joint and its inverse bind matrix | 7 |
//! | the strips | |
//!
//! A strip has the joints of a rig, and so serves every skin and every socket of that rig. Nothing but a clip's own two
//! texels points to its strip, so strips can move.

use super::strip::{Strip, StripMaker};
use crate::core::state::memory;
use crate::{Bank, Error, Result};
use throng_formats::bank::{Clip, Matrix, NOMINAL_SIZE, Tables};

/// One element of a [`table`]: a `vec2<u32>` of a storage buffer, or a texel of an `RG32Uint` texture.
pub type Texel = [u32; 2];

pub(super) const DEFAULT_ERROR_MM: f32 = 20.0;
const MATRIX_TEXELS: usize = size_of::<Matrix>() / size_of::<Texel>();
/// The shaders count clips and skins in 20 bits.
const MOST_CLIPS_OR_SKINS: usize = (1 << 20) - 1;
/// No strip is larger than 32 MiB, however long its clip.
const MOST_STRIP_TEXELS: usize = 4 << 20;

/// Where a prop point's offset lies.
#[inline]
pub(super) fn point_address(t: &Tables, point: u32) -> u32 {
    (1 + 2 * t.clips.len() + MATRIX_TEXELS * point as usize) as u32
}

/// An error bound as a share of a rig's size.
pub(super) fn bound_of(millimetres: f32) -> f32 {
    millimetres / 1000.0 / NOMINAL_SIZE as f32
}

pub(super) fn check_counts(t: &Tables) -> Result<()> {
    if t.clips.len().max(t.skins.len()) > MOST_CLIPS_OR_SKINS {
        return Err(Error::argument(format_args!(
            "the GPU can count {MOST_CLIPS_OR_SKINS} of a bank's clips or skins"
        )));
    }
    Ok(())
}

#[derive(Clone, Default)]
struct Entry {
    strip: Strip,
    /// Its first texel, or 0 if the clip has no strip.
    start: usize,
    /// How many layers of records play it.
    users: u32,
}

#[derive(Default)]
pub(super) struct Table {
    pub texels: Vec<Texel>,
    /// How many of those the GPU has. While that is not all, the clips' own texels have changed too.
    pub sent: usize,
    /// As a share of each rig's size.
    pub bound: f32,
    /// In texels.
    budget: usize,
    /// The texels before the first strip.
    fixed: usize,
    /// By clip.
    entries: Vec<Entry>,
    maker: StripMaker,
}

memory!(Table: texels, entries, maker);

impl Table {
    /// A table with no strips yet. `budget` is in bytes.
    pub fn new(bank: &Bank, bound: f32, budget: usize) -> Result<Self> {
        let t = bank.tables();
        check_counts(t)?;
        let texels_of = bytemuck::cast::<Matrix, [Texel; MATRIX_TEXELS]>;
        let mut texels = vec![[0; 2]; point_address(t, 0) as usize];
        texels.extend(t.points.iter().flat_map(|point| texels_of(point.offset)));
        texels[0][0] = texels.len() as u32;
        let first_entry = texels.len() + t.skins.len();
        let entries_of = |start: u32| [(first_entry + (1 + MATRIX_TEXELS) * start as usize) as u32, 0];
        texels.extend(t.skins.iter().map(|skin| entries_of(skin.joints.start)));
        for entry in t.skin_joints {
            texels.push([entry.joint, 0]);
            texels.extend(texels_of(entry.inverse_bind));
        }
        let (fixed, entries) = (texels.len(), vec![Entry::default(); t.clips.len()]);
        Ok(Self {
            texels,
            sent: 0,
            bound,
            budget: budget / size_of::<Texel>(),
            fixed,
            entries,
            maker: Default::default(),
        })
    }

    /// The texels that say where each clip's strip is.
    pub fn directory(&self) -> &[Texel] {
        self.texels.get(..1 + 2 * self.entries.len()).unwrap_or_default()
    }

    /// Counts one more user of a clip's strip, which it makes if there is none.
    #[inline]
    pub fn acquire(&mut self, bank: &Bank, clip: u32) -> &Strip {
        if self.entries[clip as usize].start == 0 {
            self.add_strip(bank, clip);
        }
        let entry = &mut self.entries[clip as usize];
        entry.users += 1;
        &entry.strip
    }

    /// The strip of a clip that has been acquired.
    #[inline]
    pub fn strip(&self, clip: u32) -> &Strip {
        &self.entries[clip as usize].strip
    }

    #[inline]
    pub fn release(&mut self, clip: u32) {
        self.entries[clip as usize].users -= 1;
    }

    #[cold]
    fn add_strip(&mut self, bank: &Bank, clip: u32) {
        // Half of what is left, so that a table that is nearly full has some room for every further clip.
        let room = |table: &Self| (table.budget.saturating_sub(table.texels.len()) / 2).min(MOST_STRIP_TEXELS);
        let mut strip = self.maker.make(bank, clip, self.bound, room(self));
        if strip.is_coarse && self.drop_unused() {
            strip = self.maker.make(bank, clip, self.bound, room(self));
        }
        self.entries[clip as usize] = Entry { strip, start: self.texels.len(), users: 0 };
        self.texels.extend_from_slice(&self.maker.poses);
        self.point_to(clip as usize);
    }

    fn point_to(&mut self, clip: usize) {
        let Entry { strip, start, .. } = &self.entries[clip];
        self.texels[1 + 2 * clip] = [*start as u32, strip.steps << 16 | strip.stride() as u32];
        self.texels[2 + 2 * clip] = strip.scales.map(f32::to_bits);
    }

    /// Drops the strips that no record plays, and moves the others together. Tells whether there were any.
    fn drop_unused(&mut self) -> bool {
        let mut clips = Vec::from_iter((0..self.entries.len()).filter(|&clip| self.entries[clip].start > 0));
        clips.sort_unstable_by_key(|&clip| self.entries[clip].start);
        let mut end = self.fixed;
        for clip in clips {
            let entry = &mut self.entries[clip];
            if entry.users == 0 {
                self.sent = self.sent.min(end);
                *entry = Entry::default();
                continue;
            }
            let start = std::mem::replace(&mut entry.start, end);
            self.texels.copy_within(start..start + entry.strip.texels(), end);
            end += entry.strip.texels();
            self.point_to(clip);
        }
        let has_dropped = end < self.texels.len();
        self.texels.truncate(end);
        has_dropped
    }
}

/// The pose table with all of a bank's clips, for [`Span::prepare_instances`](crate::Span::prepare_instances). Upload it
/// once for each bank; it can then be dropped.
///
/// Its error is within 20 mm, or if the bank has finished palettes, within their bound.
///
/// # Errors
/// If the table is larger than a shader can count.
pub fn table(bank: &Bank) -> Result<Vec<Texel>> {
    let t = bank.tables();
    let size_of_rig = |skin: u32| t.rigs[t.skins[skin as usize].rig as usize].size;
    let baked = t.finished.iter().map(|finished| finished.error / size_of_rig(finished.skin)).reduce(f32::max);
    let mut table = Table::new(bank, baked.unwrap_or(bound_of(DEFAULT_ERROR_MM)), usize::MAX)?;
    for (clip, _) in (0..).zip(t.clips).filter(|(_, clip)| clip.flags & Clip::ADDITIVE == 0) {
        table.acquire(bank, clip);
        if u32::try_from(table.texels.len()).is_err() {
            return Err(Error::argument(
                "the pose table of this bank is over 32 GiB; bake it with a larger `--palettes`",
            ));
        }
    }
    Ok(table.texels)
}
