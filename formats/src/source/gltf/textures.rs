//! Reads textures, their samplers and their images.
//!
//! They are taken from plain JSON, so that a fault in one costs only that texture.

use super::Accessors;
use crate::source::scene::{Image, Images, Texture, TextureSlot, Wrap};
use gltf::json::Value;
use std::collections::HashMap;
use std::sync::Arc;

/// Each gives a texture its image in another format. They are used only if it has no PNG or JPEG to fall back on.
const OTHER_SOURCES: [&str; 4] = ["KHR_texture_basisu", "EXT_texture_webp", "EXT_texture_avif", "MSFT_texture_dds"];

/// A sampler's constants, which are OpenGL's.
const NEAREST: usize = 9728;
const CLAMP_TO_EDGE: usize = 33071;
const MIRRORED_REPEAT: usize = 33648;

/// The format lets an integer be written as `1.0`.
pub fn whole(value: &Value) -> Option<usize> {
    value.as_f64().filter(|&number| f64::from(number as u32) == number).map(|number| number as usize)
}

/// The file's lists of these names.
pub struct Textures<'a, 'b> {
    textures: &'a Value,
    samplers: &'a Value,
    sources: &'a Value,
    pub images: &'a mut Images<'b>,
    by_index: HashMap<usize, Arc<Image>>,
    /// Several of the file's images may name one buffer view.
    by_view: HashMap<usize, Arc<Image>>,
}

impl<'a, 'b> Textures<'a, 'b> {
    pub fn new(document: &'a super::Document, images: &'a mut Images<'b>) -> Self {
        let (textures, samplers, sources) = (&document.textures, &document.samplers, &document.images);
        Self { textures, samplers, sources, images, by_index: HashMap::new(), by_view: HashMap::new() }
    }

    /// The texture at `index`, not yet placed. `None` if there is no such texture, or it has no image.
    pub fn read(&mut self, slot: TextureSlot, index: &Value, accessors: &mut Accessors) -> Option<Texture> {
        let texture = self.textures.get(whole(index)?)?;
        let others = OTHER_SOURCES.iter().map(|name| &texture["extensions"][name]);
        let source = [texture].into_iter().chain(others).find_map(|owner| whole(&owner["source"]))?;
        let sampler = whole(&texture["sampler"]).map_or(&Value::Null, |index| &self.samplers[index]);
        let wrap = ["wrapS", "wrapT"].map(|axis| match whole(&sampler[axis]) {
            Some(CLAMP_TO_EDGE) => Wrap::Clamp,
            Some(MIRRORED_REPEAT) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let is_nearest = whole(&sampler["magFilter"]) == Some(NEAREST);
        Some(Texture { wrap, is_nearest, ..Texture::new(slot, self.image(source, accessors)?) })
    }

    fn image(&mut self, index: usize, accessors: &mut Accessors) -> Option<Arc<Image>> {
        if let Some(known) = self.by_index.get(&index) {
            return Some(known.clone());
        }
        let (source, part) = (self.sources.get(index)?, format!("images[{index}]"));
        let declared = source["mimeType"].as_str().unwrap_or_default();
        let image = match whole(&source["bufferView"]) {
            Some(view) => self.by_view.entry(view).or_insert_with(|| {
                let bytes = accessors.view(view, &part).map_err(|fault| format!("{}: {}", fault.part, fault.message));
                self.images.embedded(&part, declared, bytes)
            }),
            None => &self.images.at_uri(source["uri"].as_str()?, &part, declared),
        };
        Some(self.by_index.entry(index).or_insert(image.clone()).clone())
    }
}
