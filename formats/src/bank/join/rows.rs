//! Lays a clip's keys out for another rig's slots. Each lane keeps its centre, its step and its integer keys, so nothing
//! is lost. Only a joint that has to be [unfolded](super::fit::Source::unfold) gets new keys, of 16 bits.

use super::fit::Fit;
use super::pose::{self, Lane, Local, NOTHING_ADDED, UNMOVED};
use super::{Output, Result};
use crate::bank::{BLOCK, CHANNELS, Clip, PARTS, ROW_READ, Row, RowValues, Run, Tables, interleave};

/// The fields of a [`Clip`] that say where its keys are.
pub(super) struct Layout {
    pub posed: [u64; 3],
    pub rows: u32,
    pub keys: u32,
    pub frame_bytes: u32,
}

#[derive(Clone, Default)]
struct NewRow {
    centres: RowValues,
    steps: RowValues,
    bits: u16,
    offset: i16,
}

/// A lane whose keys are worked out here.
struct NewLane {
    centre: f32,
    step: f32,
    keys: Vec<i16>,
}

impl NewLane {
    fn of(values: impl Iterator<Item = f32> + Clone) -> Self {
        let (min, max) = (values.clone().fold(f32::MAX, f32::min), values.clone().fold(f32::MIN, f32::max));
        let (centre, step) = ((min + max) / 2.0, (max - min) / (2.0 * f32::from(i16::MAX)));
        Self { centre, step, keys: values.map(|value| ((value - centre) / step).round() as i16).collect() }
    }

    fn lane(&self) -> Lane<'_> {
        if self.step == 0.0 {
            return Lane::still(self.centre);
        }
        Lane { centre: self.centre, step: self.step, bits: 16, keys: bytemuck::cast_slice(&self.keys), frame_bytes: 2 }
    }
}

fn unfolded(lanes: &[Lane; CHANNELS], unfold: &Local, clip: &Clip) -> [NewLane; CHANNELS] {
    let frame = |frame: usize| {
        let own = lanes.map(|lane| lane.value(frame));
        if clip.flags & Clip::ADDITIVE == 0 {
            return pose::under(unfold, &own);
        }
        // What is above a joint drops out of the difference of two rotations, and its shift out of that of two places.
        let turned = pose::under(&pose::local(pose::rotation(unfold), [0.0; 3], pose::scale(unfold)), &own);
        pose::local(pose::rotation(&own), pose::translation(&turned), pose::scale(&turned))
    };
    let frames = Vec::from_iter((0..clip.frames as usize).map(frame));
    std::array::from_fn(|channel| NewLane::of(frames.iter().map(|frame| frame[channel])))
}

impl Output<'_> {
    /// Writes the rows, ranges and keys of a clip of `from` for the host of `fit`.
    pub fn lay_out(&mut self, from: &Tables, clip: &Clip, fit: &Fit) -> Result<Layout> {
        let (own, frames) = (Lane::all_of(from, clip), clip.frames as usize);
        let mut new_lanes = Vec::new();
        for source in fit.sources.iter().flatten() {
            if let Some(unfold) = &source.unfold {
                self.budget.spend(frames.saturating_mul(2 * size_of::<Local>()))?;
                new_lanes.push(unfolded(&own[source.joint], unfold, clip));
            }
        }

        let rest = self.rest_rows(fit.host);
        let is_additive = clip.flags & Clip::ADDITIVE != 0;
        let rig = self.tables.rigs[fit.host as usize];
        // Joints that the clip's own rig lacks keep these values, and so do the slots that no joint has.
        let neutral = |row: usize| match rest.get(row) {
            _ if is_additive => RowValues([NOTHING_ADDED[row % CHANNELS]; BLOCK]),
            Some(&rest) => rest,
            None => RowValues([UNMOVED[row % CHANNELS]; BLOCK]),
        };
        let rows = (0..rig.blocks as usize * CHANNELS).map(|row| NewRow { centres: neutral(row), ..NewRow::default() });
        let mut rows = Vec::from_iter(rows);
        let mut moving = Vec::new();
        let mut new_lanes = new_lanes.iter();
        for (joint, source) in rig.joints.of(&self.tables.joints).iter().zip(&fit.sources) {
            let Some(source) = source else { continue };
            let new = source.unfold.and_then(|_| new_lanes.next());
            let lanes = new.map_or(own[source.joint], |new| new.each_ref().map(NewLane::lane));
            let (block, place) = (usize::from(joint.slot) / BLOCK, usize::from(joint.slot) % BLOCK);
            for (index, lane) in (block * CHANNELS..).zip(lanes) {
                let row = &mut rows[index];
                (row.centres.0[place], row.steps.0[place]) = (lane.centre, lane.step);
                row.bits = row.bits.max(lane.bits);
                moving.extend((lane.bits != 0).then_some((index, place, lane)));
            }
        }

        let frame_bytes = interleave(rows.iter_mut().map(|row| (row.bits, &row.steps, &mut row.offset)));
        self.budget.spend(frames.saturating_mul(frame_bytes).saturating_add(size_of_val(&rows[..])))?;
        let mut keys = vec![0; frames * frame_bytes];
        for (index, place, lane) in moving {
            let width = usize::from(rows[index].bits / 8);
            let at = (place * width).wrapping_add_signed(rows[index].offset.into());
            for (frame, bytes) in keys.chunks_exact_mut(frame_bytes).enumerate() {
                let [low, high] = lane.key(frame).to_le_bytes();
                // With a width of 1 the low byte, which is then the whole key, replaces the high one.
                bytes[at + width - 1] = high;
                bytes[at] = low;
            }
        }

        let mut layout = Layout {
            posed: [0; 3],
            rows: self.tables.rows.len() as u32,
            keys: self.add_keys(&keys),
            frame_bytes: frame_bytes as u32,
        };
        for (index, row) in rows.iter().enumerate() {
            let ranges = &[row.centres, row.steps][..if row.bits == 0 { 1 } else { 2 }];
            let ranges = self.runs.share(&mut self.tables.ranges, ranges).start;
            self.tables.rows.push(Row { ranges, offset: row.offset, bits: row.bits });
            let is_posed = is_additive || row.bits != 0 || rest.get(index).is_some_and(|rest| *rest != row.centres);
            for (posed, part) in layout.posed.iter_mut().zip(PARTS) {
                *posed |= u64::from(is_posed && part.contains(&(index % CHANNELS))) << (index / CHANNELS);
            }
        }
        Ok(layout)
    }

    /// None for a new rig whose rest pose is being written. Other clips can share the ranges from here on.
    fn rest_rows(&mut self, rig: u32) -> Vec<RowValues> {
        let t = self.tables.view();
        let Some(rest) = t.clips.get(t.rigs[rig as usize].rest as usize) else { return Vec::new() };
        let rows = t.rows_of(rest).iter();
        rows.clone().for_each(|row| self.runs.remember(t.ranges, Run { start: row.ranges, len: 1 }));
        rows.map(|row| t.ranges[row.ranges as usize]).collect()
    }

    fn add_keys(&mut self, keys: &[u8]) -> u32 {
        if keys.is_empty() {
            return 0;
        }
        // A row's first lanes may lie before its clip's first key, and 16-bit keys are aligned.
        let table = &mut self.tables.keys;
        table.resize(table.len().max(ROW_READ).next_multiple_of(2), 0);
        self.runs.share(table, keys).start
    }
}
