//! All that a scene's records can draw.
//!
//! A *bucket* is one level of a mesh with one appearance, and has a batch for each of its parts. The buckets of a mesh's
//! levels follow each other, so a record names only the first.

use super::Texel;
use crate::core::bank::optional;
use crate::core::model::Model;
use crate::core::pool::grow;
use crate::core::state::memory;
use crate::{Appearance, Bank, Batch, Bounds, Error, MeshId, ModelId, Result};
use std::collections::BTreeMap;

/// In place of a bucket: the model has nothing to draw. The shaders count buckets in 18 bits.
pub(super) const NO_BUCKET: u32 = (1 << 18) - 1;
/// With 8 cameras, the indirect draws of so many batches fit in one binding.
const MOST_BATCHES: usize = 1 << 19;

/// All that decides how an appearance is drawn: its material, its samplers with their files and images, and its colour.
type Paint = (Option<String>, Vec<(String, String, Option<usize>)>, Option<[u8; 3]>);

#[derive(Default)]
pub(super) struct Catalog {
    /// By mesh, each actor file and choice of variants that it has been seen with, in order, and their first bucket.
    seen: Vec<Vec<((u32, u64), u32)>>,
    /// Most variants differ only in their props or animations, and so can be drawn in one call.
    by_paint: BTreeMap<(u32, Option<Paint>), u32>,
    /// For each bucket that is a mesh's first, how many pieces of records have it.
    users: Vec<u32>,
    /// The sum of those.
    pub pieces: usize,
    /// Two texels for each: its level's error and its mesh's size; and its first batch and how many it has, with the top bit
    /// set for the coarsest level.
    pub buckets: Vec<[Texel; 2]>,
    /// For each batch, its first corner and how many it has.
    pub corners: Vec<Texel>,
    /// Each with the first bucket of its mesh.
    batches: Vec<(u32, Batch)>,
}

memory!(Catalog: seen, users, buckets, corners, batches);

impl Catalog {
    /// Counts one more user of the buckets of a model that has a mesh, and gives the first.
    #[inline]
    pub fn acquire(&mut self, bank: &Bank, model: &Model) -> Result<u32> {
        grow(&mut self.seen, model.mesh as usize + 1, Vec::new());
        let key = (model.definition, model.choices);
        let bucket = match self.seen[model.mesh as usize].binary_search_by_key(&key, |&(own, _)| own) {
            Ok(place) => self.seen[model.mesh as usize][place].1,
            Err(place) => {
                let bucket = self.find_or_add(bank, model)?;
                self.seen[model.mesh as usize].insert(place, (key, bucket));
                bucket
            }
        };
        self.users[bucket as usize] += 1;
        self.pieces += 1;
        Ok(bucket)
    }

    #[inline]
    pub fn release(&mut self, bucket: u32) {
        self.users[bucket as usize] -= 1;
        self.pieces -= 1;
    }

    /// The batches that some record has, each with its number.
    pub fn batches_in_use(&self) -> impl Iterator<Item = (usize, &Batch)> {
        let in_use = self.batches.iter().enumerate().filter(|(_, (bucket, _))| self.users[*bucket as usize] > 0);
        in_use.map(|(number, (_, batch))| (number, batch))
    }

    #[cold]
    fn find_or_add(&mut self, bank: &Bank, &Model { mesh, definition, choices, .. }: &Model) -> Result<u32> {
        let appearance = optional(bank.tag(), definition, ModelId::new).map(|model| Appearance { model, choices });
        let key = (mesh, appearance.map(|appearance| paint_of(bank, appearance)).transpose()?);
        if let Some(&bucket) = self.by_paint.get(&key) {
            return Ok(bucket);
        }
        let (first, info) = (self.buckets.len() as u32, bank.mesh_info(MeshId::new(bank.tag(), mesh))?);
        let bounds = Bounds::from_record(&bank.tables().meshes[mesh as usize].bounds);
        let size = (bounds.max() - bounds.min()).mag();
        for level in info.levels() {
            let start = self.batches.len();
            let batches = Batch::of_level(&info, level.index(), appearance, 0..0);
            self.batches.extend(batches.filter(|batch| !batch.triangles.is_empty()).map(|batch| (first, batch)));
            let triangles = self.batches[start..].iter().map(|(_, batch)| &batch.triangles);
            self.corners.extend(triangles.map(|own| [own.start, own.len()].map(|count| 3 * count as u32)));
            let is_coarsest = level.index() + 1 == info.levels().len();
            let count = (self.batches.len() - start) as u32 | u32::from(is_coarsest) << 31;
            self.buckets.push([[level.error(), size].map(f32::to_bits), [start as u32, count]]);
        }
        if self.buckets.len() >= NO_BUCKET as usize || self.batches.len() > MOST_BATCHES {
            return Err(Error::argument(
                "a scene has too many different meshes, levels and textures; share them among several",
            ));
        }
        self.users.resize(self.buckets.len(), 0);
        self.by_paint.insert(key, first);
        Ok(first)
    }
}

fn paint_of(bank: &Bank, appearance: Appearance) -> Result<Paint> {
    let info = bank.appearance_info(appearance)?;
    let image_of = |sampler| info.image(sampler).map(|image| image.id().index());
    let mut textures = Vec::from_iter(info.textures().map(|(own, file)| (own.into(), file.into(), image_of(own))));
    textures.sort();
    Ok((info.material().map(String::from), textures, info.colour()))
}
