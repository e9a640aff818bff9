//! Makes banks without the baker, so that tests can choose slots and row widths.

use bytemuck::Zeroable;
use throng_formats::bank::*;

/// A joint's ten channels.
pub type Key = [f32; CHANNELS];

pub const NO_CHANGE: Key = [0., 0., 0., 1., 0., 0., 0., 1., 1., 1.];

pub struct Builder {
    tables: TablesBuf,
}

impl Builder {
    pub fn new() -> Self {
        let (space, names, name_order) = (vec![Space::GLTF], vec![Run::default()], vec![0]);
        Self { tables: TablesBuf { space, names, name_order, ..TablesBuf::default() } }
    }

    /// Also adds the rig's rest clip, and a skin of its joints in model space.
    pub fn rig(&mut self, parents: &[u16], slots: &[u16], rest: &[Key]) -> u32 {
        let tables = &mut self.tables;
        let rig = tables.rigs.len() as u32;
        let joints = parents.iter().zip(slots).map(|(&parent, &slot)| Joint { name: 0, parent, slot, extent: 0.0 });
        tables.rigs.push(Rig {
            joints: Run::append(&mut tables.joints, joints),
            blocks: u32::from(*slots.iter().max().unwrap()) / BLOCK as u32 + 1,
            rest: tables.clips.len() as u32,
            skeleton: tables.meshes.len() as u32,
            ..Rig::zeroed()
        });
        let still = self.clip(rig, &[rest.to_vec(), rest.to_vec()], Clip::HIDDEN, || 16);
        let skin = self.skin(rig, (0..parents.len() as u32).map(|joint| SkinJoint { inverse_bind: IDENTITY, joint }));
        self.tables.meshes.push(Mesh { skin, still, mount: NONE, ..Mesh::zeroed() });
        rig
    }

    pub fn skin(&mut self, rig: u32, joints: impl IntoIterator<Item = SkinJoint>) -> u32 {
        self.tables.skins.push(Skin { rig, joints: Run::append(&mut self.tables.skin_joints, joints) });
        self.tables.skins.len() as u32 - 1
    }

    /// `frames` has a key for each joint, and `bits` gives the width of each moving row.
    pub fn clip(&mut self, rig: u32, frames: &[Vec<Key>], flags: u32, mut bits: impl FnMut() -> u16) -> u32 {
        let Rig { joints, blocks, rest, .. } = self.tables.rigs[rig as usize];
        let mut values = vec![vec![RowValues::default(); frames.len()]; blocks as usize * CHANNELS];
        for (joint, &Joint { slot, .. }) in joints.of(&self.tables.joints).iter().enumerate() {
            let (block, lane) = (usize::from(slot) / BLOCK, usize::from(slot) % BLOCK);
            for (frame, keys) in frames.iter().enumerate() {
                for channel in 0..CHANNELS {
                    values[block * CHANNELS + channel][frame].0[lane] = keys[joint][channel];
                }
            }
        }
        let mut bytes = vec![Vec::new(); frames.len()];
        let rows: Vec<Row> = values.iter().map(|values| self.row(values, bits(), &mut bytes)).collect();

        let tables = &mut self.tables;
        let mut posed = [if flags & Clip::ADDITIVE != 0 { u64::MAX } else { 0 }; 3];
        if let Some(rest) = tables.clips.get(rest as usize) {
            for (index, (row, rest)) in rows.iter().zip(tables.view().rows_of(rest)).enumerate() {
                let part = PARTS.iter().position(|part| part.contains(&(index % CHANNELS))).unwrap();
                let differs = tables.ranges[row.ranges as usize] != tables.ranges[rest.ranges as usize];
                posed[part] |= u64::from(row.bits != 0 || differs) << (index / CHANNELS);
            }
        }
        // Rows overlap their neighbours, so there must be room at both ends.
        let room = [0xA5; ROW_READ];
        let keys = (tables.keys.len() + room.len()) as u32;
        tables.keys.extend([&room[..], &bytes.concat(), &room].concat());
        tables.clips.push(Clip {
            posed,
            rig,
            rows: Run::append(&mut tables.rows, rows).start,
            keys,
            frame_bytes: bytes[0].len() as u32,
            frames: frames.len() as u32,
            timeline: NONE,
            flags,
            take: NONE,
            ..Clip::zeroed()
        });
        tables.clips.len() as u32 - 1
    }

    /// Quantises a row's value in each frame, and appends the keys to that frame's bytes.
    fn row(&mut self, values: &[RowValues], bits: u16, bytes: &mut [Vec<u8>]) -> Row {
        let (mut centres, mut steps) = (RowValues::default(), RowValues::default());
        for lane in 0..BLOCK {
            let low = values.iter().map(|row| row.0[lane]).fold(f32::MAX, f32::min);
            let high = values.iter().map(|row| row.0[lane]).fold(f32::MIN, f32::max);
            steps.0[lane] = (high - low) / ((1 << bits) - 1) as f32;
            centres.0[lane] = low + steps.0[lane] * (1 << (bits - 1)) as f32;
        }
        let ranges = Run::append(&mut self.tables.ranges, [centres]).start;
        let moves = |lane: &usize| steps.0[*lane] != 0.0;
        let (Some(first), Some(last)) = ((0..BLOCK).find(moves), (0..BLOCK).rfind(moves)) else {
            return Row { ranges, offset: 0, bits: 0 };
        };
        self.tables.ranges.push(steps);
        let offset = bytes[0].len() as i16 - first as i16 * (bits / 8) as i16;
        for (bytes, values) in bytes.iter_mut().zip(values) {
            for lane in first..=last {
                let key = ((values.0[lane] - centres.0[lane]) / steps.0[lane]).round();
                if bits == 8 { bytes.push(key as i8 as u8) } else { bytes.extend((key as i16).to_le_bytes()) }
            }
        }
        Row { ranges, offset, bits }
    }

    pub fn finish(&self) -> BankData {
        BankData::copy(&self.tables.to_bytes()).unwrap()
    }
}
