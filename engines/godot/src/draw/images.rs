//! A bank's images as textures, decoded when each is first drawn.

use godot::classes::{Image, ImageTexture};
use godot::global::push_warning;
use godot::prelude::*;
use std::collections::HashMap;
use throng::{ImageId, ImageInfo};

/// For a word in a media type, the method of `Image` that decodes it. An older Godot lacks some of them.
const DECODERS: [(&str, &str); 7] = [
    ("png", "load_png_from_buffer"),
    ("jpeg", "load_jpg_from_buffer"),
    ("webp", "load_webp_from_buffer"),
    ("dds", "load_dds_from_buffer"),
    ("ktx", "load_ktx_from_buffer"),
    ("tga", "load_tga_from_buffer"),
    ("bmp", "load_bmp_from_buffer"),
];

#[derive(Default)]
pub struct Images(HashMap<ImageId, Option<Gd<ImageTexture>>>);

impl Images {
    /// None if the bank has only the image's name, or if Godot cannot decode it.
    pub fn texture(&mut self, info: &ImageInfo) -> Option<Gd<ImageTexture>> {
        let load = || {
            let texture =
                decode(info.bytes()?, info.media_type()).and_then(|image| ImageTexture::create_from_image(&image));
            if texture.is_none() {
                push_warning(vslice![format!(
                    "Throng: {}: Godot cannot decode this {}",
                    info.name(),
                    info.media_type()
                )]);
            }
            texture
        };
        self.0.entry(info.id()).or_insert_with(load).clone()
    }
}

fn decode(bytes: &[u8], media_type: &str) -> Option<Gd<Image>> {
    let mut image = Image::new_gd();
    let (_, decoder) = DECODERS.into_iter().find(|(word, _)| media_type.contains(word))?;
    image.try_call(decoder, vslice![PackedByteArray::from(bytes)]).ok()?;
    if image.is_empty() {
        return None;
    }
    if !image.has_mipmaps() && !image.is_compressed() {
        image.generate_mipmaps();
    }
    Some(image)
}
