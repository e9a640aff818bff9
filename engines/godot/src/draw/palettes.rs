//! The copy of a frame's palettes that the shader reads.
//!
//! Godot cannot update a part of a texture, but it can update one layer of an array. So the palettes are cut into pages, a
//! layer each, and only the pages that have changed are uploaded. The pose table then costs nothing in most frames.

use crate::refusal::{Answer, refuse};
use godot::classes::image::Format;
use godot::classes::{Image, Texture2DArray};
use godot::prelude::*;
use throng::DrawList;

/// How many texels a line of a page has. The shader's `throng_row` relies on it.
const WIDTH: usize = 1024;
const LINE_BYTES: usize = WIDTH * size_of::<[f32; 4]>();
/// Few enough that their uploads cost little beyond their bytes.
const MOST_PAGES: usize = 64;
/// What an instance's 24 bits can address, in steps of 64 bytes.
const MOST_BYTES: usize = 0xff_ffff * 64;

pub struct PaletteTexture {
    texture: Gd<Texture2DArray>,
    pages: usize,
    /// One page, on its way to Godot.
    page: PackedByteArray,
}

impl PaletteTexture {
    pub fn new() -> Self {
        Self { texture: Texture2DArray::new_gd(), pages: 0, page: PackedByteArray::new() }
    }

    /// It stays the same object when it grows.
    pub fn texture(&self) -> Gd<Texture2DArray> {
        self.texture.clone()
    }

    pub fn update(&mut self, list: DrawList) -> Answer {
        let bytes = list.palette_bytes();
        if bytes.len() > MOST_BYTES {
            refuse!("the poses in view take over 1 GiB; raise the crowd's `pose_table_below`");
        }
        if self.pages == 0 || bytes.len() > self.pages * self.page.len() {
            self.grow(bytes);
            return Ok(());
        }
        let mut changed = [false; MOST_PAGES];
        for (offset, new) in list.uploads().filter(|(_, new)| !new.is_empty()) {
            changed[offset / self.page.len()..=(offset + new.len() - 1) / self.page.len()].fill(true);
        }
        for page in (0..self.pages).filter(|&page| changed[page]) {
            let image = self.image(bytes, page);
            self.texture.update_layer(&image, page as i32);
        }
        Ok(())
    }

    fn grow(&mut self, bytes: &[u8]) {
        let lines = (bytes.len() + bytes.len() / 2).div_ceil(LINE_BYTES).max(2);
        let height = lines.div_ceil(MOST_PAGES);
        self.pages = lines.div_ceil(height);
        self.page.resize(height * LINE_BYTES);
        let images = Array::from_iter((0..self.pages).map(|page| self.image(bytes, page)));
        self.texture.create_from_images(&images);
    }

    /// The image shares the page's memory, which is copied on the next write only if Godot still holds the image then.
    fn image(&mut self, bytes: &[u8], page: usize) -> Gd<Image> {
        let own = bytes.chunks(self.page.len()).nth(page).unwrap_or_default();
        self.page.as_mut_slice()[..own.len()].copy_from_slice(own);
        let mut image = Image::new_gd();
        image.set_data(WIDTH as i32, (self.page.len() / LINE_BYTES) as i32, false, Format::RGBAF, &self.page);
        image
    }
}
