//! Turns frames into rows of small integers, and back.

use super::motion::{Channels, Frame, channels};
use super::survey::Sweep;
use serde::{Deserialize, Serialize};
use throng_formats::bank::{BLOCK, CHANNELS, PARTS, Row, RowValues, interleave};
use throng_formats::source::scene::Transform;

/// Which joint lies in each lane of each block.
#[derive(Serialize, Deserialize)]
pub struct Slots(pub Vec<[Option<usize>; BLOCK]>);

impl Slots {
    /// For each joint in any order, its index and its slot.
    pub fn joints(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.as_flattened().iter().enumerate().filter_map(|(slot, joint)| Some(((*joint)?, slot)))
    }
}

/// One channel of one block.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PackedRow {
    #[serde(with = "Lanes")]
    pub centres: RowValues,
    /// 0 in a lane that does not move.
    #[serde(with = "Lanes")]
    pub steps: RowValues,
    pub offset: i16,
    pub bits: u16,
}

/// How the cache holds [`RowValues`], whose own crate does without serde.
#[derive(Serialize, Deserialize)]
#[serde(remote = "RowValues")]
struct Lanes([f32; BLOCK]);

impl PackedRow {
    fn width(&self) -> usize {
        usize::from(self.bits / 8)
    }

    /// Where a moving lane's key lies in a frame.
    fn place(&self, lane: usize) -> usize {
        (lane * self.width()).wrapping_add_signed(self.offset.into())
    }
}

/// The keys of a clip as the bank holds them.
#[derive(Serialize, Deserialize)]
pub struct Packed {
    /// Block by block.
    pub rows: Vec<PackedRow>,
    pub frames: usize,
    pub frame_bytes: usize,
    pub keys: Vec<u8>,
}

impl Packed {
    /// A pose that never changes.
    pub fn still(slots: &Slots, pose: &[Channels]) -> Self {
        let unused = channels(&Transform::IDENTITY);
        let value = |joint: Option<usize>, channel: usize| match joint.map_or(&unused, |joint| &pose[joint])[channel] {
            // Exporters leave scales such as 0.9999999, and the kernels skip only a scale of exactly 1.
            scale if PARTS[2].contains(&channel) && (scale - 1.0).abs() < 5e-7 => 1.0,
            // Adding 0 turns −0 into 0, so that equal values have equal bytes.
            other => other as f32 + 0.0,
        };
        let row = |block: &[Option<usize>; BLOCK], channel: usize| PackedRow {
            centres: RowValues(block.map(|joint| value(joint, channel))),
            ..PackedRow::default()
        };
        let rows = slots.0.iter().flat_map(|block| (0..CHANNELS).map(move |channel| row(block, channel)));
        Self { rows: rows.collect(), frames: 2, frame_bytes: 0, keys: Vec::new() }
    }

    /// Simplifies each channel as far as that costs no more than `tolerance`. A row that can be the same as in `neutral`
    /// is; one that cannot keeps its own values in every lane, since that is free.
    pub fn new(
        slots: &Slots,
        neutral: &Self,
        frames: impl ExactSizeIterator<Item = Frame>,
        sweeps: &[[Sweep; CHANNELS]],
        tolerance: f64,
    ) -> Self {
        let mut rows = neutral.rows.clone();
        for (index, row) in rows.iter_mut().enumerate() {
            let block = slots.0[index / CHANNELS].iter().enumerate();
            let lanes = block.filter_map(|(lane, joint)| Some((lane, &sweeps[(*joint)?][index % CHANNELS])));
            if !lanes.clone().any(|(lane, sweep)| sweep.strays_from(row.centres.0[lane].into(), tolerance)) {
                continue;
            }
            let moving = lanes.clone().filter(|(_, sweep)| sweep.moves(tolerance));
            let wide = moving.clone().any(|(_, sweep)| sweep.needs_16_bits(tolerance));
            let largest = if wide { f64::from(i16::MAX) } else { f64::from(i8::MAX) };
            for (lane, sweep) in lanes {
                // Noise in the last digit would keep equal rows from being shared.
                if sweep.strays_from(row.centres.0[lane].into(), tolerance / 64.0) {
                    row.centres.0[lane] = sweep.min.midpoint(sweep.max) as f32;
                }
            }
            for (lane, sweep) in moving {
                row.steps.0[lane] = ((sweep.max - sweep.min) / (2.0 * largest)) as f32;
                row.bits = if wide { 16 } else { 8 };
            }
        }
        let frame_bytes = interleave(rows.iter_mut().map(|row| (row.bits, &row.steps, &mut row.offset)));
        let mut packed = Self { rows, frames: frames.len(), frame_bytes, keys: Vec::new() };
        let mut keys = vec![0; frames.len() * frame_bytes];
        let moving = packed.keyed_lanes(slots);
        for (bytes, frame) in keys.chunks_exact_mut(frame_bytes.max(1)).zip(frames) {
            for &(joint, channel, row, lane) in &moving {
                let (centre, step) = (f64::from(row.centres.0[lane]), f64::from(row.steps.0[lane]));
                let largest = f64::from((1 << (row.bits - 1)) - 1);
                let steps = ((frame[joint][channel] - centre) / step).clamp(-largest, largest);
                let [low, high] = ((steps + 0.5f64.copysign(steps)) as i16).to_le_bytes();
                bytes[row.place(lane) + row.width() - 1] = high;
                bytes[row.place(lane)] = low;
            }
        }
        packed.keys = keys;
        packed
    }

    /// Each joint and channel, with its row and lane.
    fn lanes<'a>(&'a self, slots: &'a Slots) -> impl Iterator<Item = (usize, usize, &'a PackedRow, usize)> {
        slots.joints().flat_map(move |(joint, slot)| {
            let rows = self.rows[slot / BLOCK * CHANNELS..][..CHANNELS].iter().enumerate();
            rows.map(move |(channel, row)| (joint, channel, row, slot % BLOCK))
        })
    }

    /// Those of [`Self::lanes`] that move, and so have a key in each frame.
    fn keyed_lanes<'a>(&'a self, slots: &'a Slots) -> Vec<(usize, usize, &'a PackedRow, usize)> {
        self.lanes(slots).filter(|(.., row, lane)| row.steps.0[*lane] != 0.0).collect()
    }

    /// Gives any frame as the runtime reads it.
    pub fn decoder<'a>(&'a self, slots: &'a Slots) -> impl Fn(usize) -> Vec<Channels> {
        let mut centres = vec![[0.0; CHANNELS]; slots.joints().count()];
        self.lanes(slots).for_each(|(joint, channel, row, lane)| centres[joint][channel] = row.centres.0[lane].into());
        let moving = self.keyed_lanes(slots);
        move |index| {
            let (mut frame, bytes) = (centres.clone(), &self.keys[index * self.frame_bytes..]);
            for &(joint, channel, row, lane) in &moving {
                let at = row.place(lane);
                let key = if row.bits == 8 {
                    (bytes[at] as i8).into()
                } else {
                    i16::from_le_bytes([bytes[at], bytes[at + 1]])
                };
                frame[joint][channel] = (row.centres.0[lane] + f32::from(key) * row.steps.0[lane]).into();
            }
            frame
        }
    }

    /// Its size in a bank that already has `neutral`, without a timeline.
    pub fn bytes(&self, neutral: &Self) -> usize {
        let own = self.rows.iter().zip(&neutral.rows).filter(|(row, neutral)| row != neutral);
        let ranges: usize = own.map(|(row, _)| if row.bits == 0 { 1 } else { 2 }).sum();
        self.keys.len() + self.rows.len() * size_of::<Row>() + ranges * size_of::<RowValues>()
    }
}
