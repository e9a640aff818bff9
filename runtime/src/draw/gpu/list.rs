//! What an engine does for one frame of a scene: the sizes of its buffers, uploads, compute passes and indirect draws.

use super::record::Row;
use super::records::{PAGE_ROWS, PAGES, Records};
use super::{Scene, Texel};
use crate::core::state::memory;
use crate::draw::frame::{GpuCamera, MAX_CAMERAS};
use crate::{Batch, Error, Result, Visible};
use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use std::ops::Range;

/// The largest binding that wgpu's default limits allow.
pub(super) const MOST_BYTES: usize = 128 << 20;
/// Past so many changed rows, whole buffers are uploaded instead. With their addresses they take 30 MiB.
const MOST_PATCHES: usize = 3 << 19;
/// The threads in a workgroup of each pass.
const WORKGROUP: usize = 64;
const ROW: usize = size_of::<Row>();
/// An indirect draw: the count of corners and of instances, the first corner, the base vertex and the first instance.
const DRAW_BYTES: usize = 20;
/// The words before the counters in the buffer of draws.
const DRAWS_START: usize = 8;

/// The storage buffers of a [`Scene`]. Each is bound at its own number: the passes take all, and a vertex shader the first six.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Buffer {
    /// The pose table. Shaders only read it.
    Table,
    /// The time, the cameras, the poses that the CPU has made and the changes to other buffers. Shaders only read it.
    Frame,
    /// The first 128 MiB of the records.
    RecordsA,
    /// The second.
    RecordsB,
    /// The third.
    RecordsC,
    /// Each actor's transforms and user data.
    Actors,
    /// The passes write the indirect draws here.
    Draws,
    /// The passes write the instances here, one `u32` each. Draw with it as a vertex buffer that steps for each instance.
    Instances,
}

impl Buffer {
    /// In the order of their bindings.
    pub const ALL: [Self; 8] = [
        Self::Table,
        Self::Frame,
        Self::RecordsA,
        Self::RecordsB,
        Self::RecordsC,
        Self::Actors,
        Self::Draws,
        Self::Instances,
    ];

    const RECORDS: [Self; PAGES] = [Self::RecordsA, Self::RecordsB, Self::RecordsC];

    /// Whether the passes bind it as read-only.
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Table | Self::Frame)
    }
}

/// One of the compute shaders of [`PASSES_WGSL`](super::PASSES_WGSL).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Pass {
    /// Copies the records that have changed to their places.
    Prepare,
    /// Culls, picks levels, and counts or lists the instances.
    Cull,
    /// Writes the indirect draws.
    Allot,
}

impl Pass {
    /// In the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Prepare, Self::Cull, Self::Allot];

    /// Its name in the WGSL and the HLSL.
    pub fn entry_point(self) -> &'static str {
        ["throng_prepare", "throng_cull", "throng_allot"][self as usize]
    }
}

/// `ThrongFrame` of `records.wgsl`, up to its rows.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Constants {
    pub time: i64,
    pub previous_time: i64,
    pub share: f32,
    pub previous_share: f32,
    older: u32,
    newer: u32,
    actor_count: u32,
    pub camera_count: u32,
    bucket_count: u32,
    batch_count: u32,
    buckets: u32,
    instance_room: u32,
    patch_count: u32,
    patches: u32,
    pub cameras: [GpuCamera; MAX_CAMERAS],
}

/// What the GPU has, and what the present list sends it.
#[derive(Default)]
pub(super) struct Transfer {
    pub constants: Constants,
    /// Whether there is a list.
    pub is_whole: bool,
    /// By buffer; 0 until it has been made.
    sizes: [usize; 8],
    /// The rows that each of the two last frames has for its near actors.
    near_room: usize,
    /// Which of those two stretches is this frame's.
    near_half: usize,
    /// The texels of the table to upload.
    texels: Range<usize>,
    sends_catalog: bool,
    sends_pages: [bool; PAGES],
    sends_headers: bool,
    sends_placings: [bool; 2],
    /// The changed rows, and then their addresses.
    patches: Vec<Row>,
}

memory!(Transfer: patches);

impl Transfer {
    /// For when the GPU has nothing.
    pub fn forget(&mut self) {
        self.sizes = [0; 8];
    }

    /// Makes a buffer hold so many bytes. Tells whether it is new, and so needs all its content.
    fn fit(&mut self, buffer: Buffer, bytes: usize) -> bool {
        let size = &mut self.sizes[buffer as usize];
        let is_new = *size < bytes.max(1);
        if is_new {
            *size = (bytes + bytes / 4).next_multiple_of(256).clamp(256, MOST_BYTES);
        }
        is_new
    }

    /// How many actors the buffer of actors has room for. It holds their headers, and then each list of placings.
    fn actor_room(&self) -> usize {
        self.sizes[Buffer::Actors as usize] / (7 * ROW)
    }

    fn placings_start(&self, list: usize) -> usize {
        self.actor_room() * (1 + 3 * list)
    }

    fn near_start(&self, half: usize) -> usize {
        half * self.near_room
    }

    fn counters(&self) -> usize {
        (self.constants.camera_count * self.constants.bucket_count) as usize
    }
}

impl Scene {
    /// Works out what the GPU lacks, and takes that to be sent. The near actors take so many rows.
    pub(super) fn finish_list(&mut self, near_rows: usize) -> Result<()> {
        let Self { transfer, records, placings, near, .. } = self;
        let (table, catalog) = (&mut records.assets.table, &records.assets.catalog);
        let (texels, buckets, batches) = (table.texels.len(), catalog.buckets.len(), catalog.corners.len());
        let table_bytes = (texels + 2 * buckets + batches) * size_of::<Texel>();
        if table_bytes > MOST_BYTES {
            return Err(Error::argument("the bank's skins and the clips in use need a pose table of over 128 MiB"));
        }
        let sent = if transfer.fit(Buffer::Table, table_bytes) { 0 } else { table.sent };
        (transfer.texels, table.sent) = (sent..texels, texels);
        transfer.sends_catalog = sent < texels || transfer.constants.bucket_count as usize != buckets;

        let cameras = transfer.constants.camera_count as usize;
        transfer.fit(Buffer::Draws, DRAWS_START + cameras * (4 * buckets + DRAW_BYTES * batches));
        transfer.fit(Buffer::Instances, (4 * cameras * catalog.pieces).min(MOST_BYTES));
        let has_new_actors = transfer.fit(Buffer::Actors, 7 * ROW * records.headers.len());
        transfer.sends_placings = std::mem::replace(&mut placings.is_sent, [true; 2]).map(|own| !own || has_new_actors);
        // Each near actor's header is patched too.
        let sends_all = records.changed.len() + near.visible.len() > MOST_PATCHES;
        transfer.sends_headers = sends_all || has_new_actors;
        for (number, buffer) in Buffer::RECORDS.into_iter().enumerate() {
            transfer.sends_pages[number] = transfer.fit(buffer, size_of_val(page(records, number))) || sends_all;
        }
        let is_sent_whole =
            |address: u32| *transfer.sends_pages.get(address as usize / PAGE_ROWS).unwrap_or(&transfer.sends_headers);
        if transfer.sends_headers || transfer.sends_pages.contains(&true) {
            records.changed.retain(|&address| !is_sent_whole(address));
        }

        let has_moved = near_rows > transfer.near_room;
        if has_moved {
            transfer.near_room = (near_rows + near_rows / 2).min(super::near::MOST_ROWS);
        }
        let most_patches = records.changed.len() + near.visible.len();
        let rows = 2 * transfer.near_room + most_patches + most_patches.div_ceil(4) + 1;
        let has_previous = !transfer.fit(Buffer::Frame, size_of::<Constants>() + ROW * rows) && !has_moved;
        let previous = has_previous.then(|| transfer.near_start(transfer.near_half));
        transfer.near_half = 1 - transfer.near_half;
        near.locate(records, transfer.near_start(transfer.near_half), previous);

        transfer.patches.clear();
        transfer.patches.extend(records.changed.iter().map(|&address| records.row_at(address)));
        let patch_count = records.changed.len() as u32;
        records.changed.resize(records.changed.len().next_multiple_of(4), 0);
        transfer.patches.extend_from_slice(records.changed.as_chunks().0);
        records.changed.clear();
        transfer.constants = Constants {
            older: transfer.placings_start(1 - placings.newer) as u32,
            newer: transfer.placings_start(placings.newer) as u32,
            actor_count: records.headers.len() as u32,
            bucket_count: buckets as u32,
            batch_count: batches as u32,
            buckets: texels as u32,
            instance_room: (transfer.sizes[Buffer::Instances as usize] / 4) as u32,
            patch_count,
            patches: transfer.near_start(2) as u32,
            ..transfer.constants
        };
        transfer.is_whole = true;
        Ok(())
    }
}

/// The rows of one of the buffers of records.
fn page(records: &Records, number: usize) -> &[Row] {
    records.rows().chunks(PAGE_ROWS).nth(number).unwrap_or_default()
}

/// One frame of a [`Scene`], from [`Scene::draw`]. Carry out its parts in the order in which they stand here.
#[derive(Clone, Copy, Debug)]
pub struct List<'a>(pub(super) &'a Scene);

impl<'a> List<'a> {
    /// The bytes that a buffer must have: a multiple of 256, up to 128 MiB. If yours is smaller, make a new one. Its old content
    /// is not needed, since the uploads then have all of it.
    pub fn size(&self, buffer: Buffer) -> u64 {
        self.0.transfer.sizes[buffer as usize].max(256) as u64
    }

    /// The bytes to write, each stretch with its buffer and its offset there. There are at most 14.
    pub fn uploads(&self) -> impl Iterator<Item = (Buffer, u64, &'a [u8])> + use<'a> {
        let Scene { transfer, records, placings, near, .. } = self.0;
        let (table, catalog) = (&records.assets.table, &records.assets.catalog);
        let upload = |is_due: bool, buffer, offset: usize, bytes: &'a [u8]| {
            (transfer.is_whole && is_due && !bytes.is_empty()).then_some((buffer, offset as u64, bytes))
        };
        let new_texels = table.texels.get(transfer.texels.clone()).unwrap_or_default();
        let sends_directory = transfer.texels.start > 0 && !new_texels.is_empty();
        let buckets = size_of_val(&table.texels[..]);
        let corners = buckets + size_of_val(&catalog.buckets[..]);
        let in_frame = |row: usize| size_of::<Constants>() + ROW * row;
        let entries = in_frame(transfer.near_start(transfer.near_half));
        let palettes = entries + size_of_val(&near.entries[..]);
        let fixed = [
            upload(sends_directory, Buffer::Table, 0, cast_slice(table.directory())),
            upload(true, Buffer::Table, size_of::<Texel>() * transfer.texels.start, cast_slice(new_texels)),
            upload(transfer.sends_catalog, Buffer::Table, buckets, cast_slice(&catalog.buckets)),
            upload(transfer.sends_catalog, Buffer::Table, corners, cast_slice(&catalog.corners)),
            upload(true, Buffer::Frame, 0, bytes_of(&transfer.constants)),
            upload(true, Buffer::Frame, entries, cast_slice(&near.entries)),
            upload(
                true,
                Buffer::Frame,
                palettes,
                cast_slice(near.palettes.get(..near.palette_len).unwrap_or_default()),
            ),
            upload(true, Buffer::Frame, in_frame(transfer.near_start(2)), cast_slice(&transfer.patches)),
            upload(transfer.sends_headers, Buffer::Actors, 0, cast_slice(&records.headers)),
        ];
        let lists = [0, 1].map(|list| {
            let offset = ROW * transfer.placings_start(list);
            upload(transfer.sends_placings[list], Buffer::Actors, offset, cast_slice(&placings.lists[list]))
        });
        let pages = [0, 1, 2]
            .map(|own| upload(transfer.sends_pages[own], Buffer::RECORDS[own], 0, cast_slice(page(records, own))));
        fixed.into_iter().chain(lists).chain(pages).flatten()
    }

    /// The compute passes to dispatch, in order, each with its count of workgroups along X. Each reads what the last has written.
    pub fn passes(&self) -> impl Iterator<Item = (Pass, u32)> + use<> {
        let transfer = &self.0.transfer;
        let (actors, counters) = (transfer.constants.actor_count as usize, transfer.counters());
        let prepared = counters.max(transfer.constants.patch_count as usize);
        let passes = [(Pass::Prepare, prepared), (Pass::Cull, actors), (Pass::Allot, counters), (Pass::Cull, actors)];
        let count = if transfer.is_whole { passes.len() } else { 0 };
        passes.into_iter().take(count).map(|(pass, threads)| (pass, threads.div_ceil(WORKGROUP).max(1) as u32))
    }

    /// What the camera at a place in the game's list draws: each batch, with the offset of its indexed indirect draw in
    /// [`Buffer::Draws`]. Only the GPU knows a batch's instances, so here they are empty, and many batches will have none.
    ///
    /// Appearances that have the same material, textures and colour share their batches, which name one of them.
    pub fn batches(&self, camera: usize) -> impl Iterator<Item = (u64, &'a Batch)> + use<'a> {
        let Scene { transfer, records, .. } = self.0;
        let is_drawn = transfer.is_whole && camera < transfer.constants.camera_count as usize;
        let start = move || {
            DRAWS_START + 4 * transfer.counters() + DRAW_BYTES * camera * transfer.constants.batch_count as usize
        };
        let batches = is_drawn.then(|| records.assets.catalog.batches_in_use()).into_iter().flatten();
        batches.map(move |(number, batch)| ((start() + DRAW_BYTES * number) as u64, batch))
    }

    /// The actors that the CPU has posed, each with the world transform that it has in this frame.
    pub fn posed(&self) -> &'a [Visible] {
        if self.0.transfer.is_whole { &self.0.near.visible } else { &[] }
    }
}
