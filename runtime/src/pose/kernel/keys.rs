//! Reads a clip's rows. This is the only code that reads a bank unchecked, on the strength of its validation.

use super::lanes::Lanes;
use std::marker::PhantomData;
use throng_formats::bank::{BLOCK, BankData, CHANNELS, Clip, KeyPlace, Row, RowValues};

/// The shares of two neighbouring frames sum to this. They are negative because `i16` has no 32768.
const WHOLE: f32 = -32768.0;
/// By the bytes in a key: what [`Lanes::mix_keys`] gives is multiplied by this to count steps.
static UNITS: [f32; 4] = [0.0, 1.0 / (256.0 * WHOLE), 1.0 / WHOLE, 0.0];

/// The shares of two neighbouring frames for [`Lanes::mix_keys`], and what they sum to.
#[inline(always)]
pub(super) fn shares(alpha: f32) -> ([i16; 2], f32) {
    let late = (alpha * WHOLE - 0.5) as i16;
    ([(WHOLE as i16).wrapping_sub(late), late], WHOLE)
}

/// A place in one clip, ready for reading.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cursor {
    /// From the clip's first frame to the earlier of the two, in bytes.
    offset: usize,
    shares: [i16; 2],
}

/// The keys of one clip of a validated bank.
#[derive(Clone, Copy)]
pub(super) struct ClipKeys<'a> {
    clip: &'a Clip,
    rows: &'a [[Row; CHANNELS]],
    ranges: &'a [RowValues],
    keys: &'a [u8],
}

impl<'a> ClipKeys<'a> {
    #[inline(always)]
    pub fn new(bank: &'a BankData, clip: u32) -> Self {
        let tables = bank.tables();
        let clip = &tables.clips[clip as usize];
        Self { clip, rows: tables.rows_of(clip).as_chunks().0, ranges: tables.ranges, keys: tables.keys }
    }

    /// Panics unless the place is between two of the clip's frames.
    #[inline(always)]
    pub fn cursor(&self, place: KeyPlace) -> Cursor {
        assert!(place.frame < self.clip.frames - 1, "a sample's frame is out of range");
        Cursor { offset: place.frame as usize * self.clip.frame_bytes as usize, shares: shares(place.alpha).0 }
    }

    /// The clip's first and last frames.
    #[inline(always)]
    pub fn ends(&self) -> [Cursor; 2] {
        [self.cursor(KeyPlace::default()), self.cursor(KeyPlace { frame: self.clip.frames - 2, alpha: 1.0 })]
    }

    /// The `C` channels from `channel` on, of the `V::N` slots that hold `slot`.
    #[inline(always)]
    pub fn reader<V: Lanes, const C: usize>(&self, slot: usize, channel: usize) -> Reader<'a, V, C> {
        let rows = &self.rows[slot / BLOCK][channel..channel + C];
        let lane = slot % BLOCK / V::N * V::N;
        let zero = V::splat(0.0);
        let mut reader = Reader {
            centres: [zero; C],
            steps: [zero; C],
            widths: [V::width(false); C],
            keys: [self.keys.as_ptr(); C],
            frame_bytes: self.clip.frame_bytes as usize,
            moves: false,
            bank: PhantomData,
        };
        // A still row among moving ones reads their keys and multiplies them by zero, which saves a branch.
        let mut spare = 0;
        for (centre, row) in reader.centres.iter_mut().zip(rows) {
            // SAFETY: validation has checked that every row has a range.
            *centre = V::of_row(unsafe { self.ranges.get_unchecked(row.ranges as usize) }, lane);
            if channel == 0 {
                *centre = without_dust(*centre);
            }
            reader.moves |= row.bits != 0;
            spare = std::hint::select_unpredictable(row.bits != 0, row.offset, spare);
        }
        if reader.moves {
            let first_frame = self.keys.as_ptr().wrapping_add(self.clip.keys as usize);
            for (channel, row) in rows.iter().enumerate() {
                let (moves, bytes) = (row.bits != 0, usize::from(row.bits / 8));
                // SAFETY: validation has checked that a moving row has two ranges.
                let steps = unsafe { self.ranges.get_unchecked(row.ranges as usize + usize::from(moves)) };
                let unit = UNITS[bytes % 4];
                let offset = std::hint::select_unpredictable(moves, row.offset, spare);
                reader.steps[channel] = V::of_row(steps, lane) * V::splat(unit);
                reader.widths[channel] = V::width(bytes == 2);
                reader.keys[channel] = first_frame.wrapping_offset(offset.into()).wrapping_add(lane * bytes);
            }
        }
        reader
    }
}

/// Rounds a rotation's component to about 1e-10. Exporters leave values such as 1e-20 where they mean 0, and products
/// of those are denormal, which is slow on many CPUs.
#[inline(always)]
fn without_dust<V: Lanes>(value: V) -> V {
    let coarse = V::splat(1.0 / 1024.0);
    value + coarse - coarse
}

/// What it takes to read some channels of some joints anywhere in a clip. It is meant to live in registers.
pub(super) struct Reader<'a, V: Lanes, const C: usize> {
    centres: [V; C],
    steps: [V; C],
    widths: [V::Width; C],
    /// In the first frame.
    keys: [*const u8; C],
    frame_bytes: usize,
    moves: bool,
    bank: PhantomData<&'a BankData>,
}

impl<V: Lanes, const C: usize> Reader<'_, V, C> {
    #[inline(always)]
    pub fn moves(&self) -> bool {
        self.moves
    }

    /// What it reads everywhere, unless it moves.
    #[inline(always)]
    pub fn centres(&self) -> [V; C] {
        self.centres
    }

    /// The least and the greatest that it can read of a channel, in either order.
    #[inline(always)]
    pub fn extremes(&self, channel: usize) -> [V; 2] {
        // Keys of either width are mixed as 16 bits, with shares that sum to as much again.
        let reach = self.steps[channel] * V::splat(WHOLE * WHOLE);
        [self.centres[channel] - reach, self.centres[channel] + reach]
    }

    /// # Safety
    /// The cursor was made for this reader's clip.
    #[inline(always)]
    pub unsafe fn read(&self, cursor: &Cursor) -> [V; C] {
        let mut values = self.centres;
        if self.moves {
            for (channel, value) in values.iter_mut().enumerate() {
                // SAFETY: the cursor's frame and the next are the clip's. Validation has checked that `ROW_READ` bytes,
                // two for each lane of a block, can be read at a moving row in each frame.
                let mixed = unsafe {
                    let early = self.keys[channel].add(cursor.offset);
                    V::mix_keys(self.widths[channel], early, early.add(self.frame_bytes), cursor.shares)
                };
                *value = mixed.mul_add(self.steps[channel], *value);
            }
        }
        values
    }
}

/// Every channel of the `V::N` slots that hold `slot`, at one place in a clip.
#[inline(always)]
pub(super) fn read_transform<V: Lanes>(keys: &ClipKeys, place: KeyPlace, slot: usize) -> [V; CHANNELS] {
    let cursor = keys.cursor(place);
    // SAFETY: the cursor and the readers are of one clip.
    let ([x, y, z, w], [tx, ty, tz], [sx, sy, sz]) = unsafe {
        (keys.reader(slot, 0).read(&cursor), keys.reader(slot, 4).read(&cursor), keys.reader(slot, 7).read(&cursor))
    };
    [x, y, z, w, tx, ty, tz, sx, sy, sz]
}
