//! What the readers of FBX and COLLADA share: their textures name a set of coordinates that each mesh finds for itself,
//! and their parts grow polygon by polygon.

use super::{Images, Material, Mesh, Part, Texture, TextureSlot};
use std::collections::HashMap;
use std::sync::Arc;

/// A material whose textures are not yet on a mesh's sets of coordinates. `Set` is how the file names one.
pub struct Unplaced<Set> {
    material: Material,
    textures: Vec<(Texture, Set)>,
    /// By the place of each texture's set among a mesh's.
    placed: HashMap<Vec<usize>, Arc<Material>>,
}

impl<Set> Unplaced<Set> {
    /// A texture of opacity that shows the base colour's image means that image's alpha, and is dropped.
    pub fn new(material: Material, mut textures: Vec<(Texture, Set)>) -> Self {
        let base =
            textures.iter().find(|(it, _)| it.slot == TextureSlot::BaseColour).map(|(it, _)| Arc::as_ptr(&it.image));
        textures.retain(|(it, _)| it.slot != TextureSlot::Opacity || Some(Arc::as_ptr(&it.image)) != base);
        Self { material, textures, placed: HashMap::new() }
    }

    /// The material for a mesh in which `place` finds each set. Meshes that agree on those share it.
    pub fn place(&mut self, place: impl Fn(&Set) -> usize, images: &mut Images) -> Arc<Material> {
        let places = Vec::from_iter(self.textures.iter().map(|(_, set)| place(set)));
        let make = |places: &Vec<usize>| {
            let mut material = self.material.clone();
            for ((texture, _), &place) in self.textures.iter().zip(places) {
                if place < 2 {
                    material.textures.push(Texture { uv_set: place as u8, ..texture.clone() });
                } else {
                    images.note(format!("material `{:.100}`", material.name), Texture::THIRD_SET);
                }
            }
            Arc::new(material.mended())
        };
        self.placed.entry(places).or_insert_with_key(make).clone()
    }
}

impl Mesh {
    /// Counts the last `count` triangles as a part. They lengthen the last part if that is of the same `primitive`.
    pub(in crate::source) fn extend_parts(&mut self, count: usize, primitive: usize, part: impl FnOnce() -> Part) {
        match self.parts.last_mut().filter(|last| last.primitive as usize == primitive) {
            Some(last) => last.triangle_count += count as u32,
            None if count > 0 => self.parts.push(Part { triangle_count: count as u32, ..part() }),
            None => {}
        }
    }
}
