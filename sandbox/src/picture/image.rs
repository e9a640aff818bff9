//! A finished frame, and its PNG file.

use std::io;

/// A finished frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub(super) size: [u16; 2],
    pub(super) pixels: Vec<[u8; 3]>,
}

impl Image {
    /// A white sheet to lay other images on.
    pub fn blank(size: [u16; 2]) -> Self {
        let size = size.map(|side| side.max(1));
        Self { size, pixels: vec![[255; 3]; usize::from(size[0]) * usize::from(size[1])] }
    }

    /// A picture that was drawn elsewhere; none unless the pixels fill that width and height.
    pub fn new(size: [u16; 2], pixels: Vec<[u8; 3]>) -> Option<Self> {
        (pixels.len() == usize::from(size[0]) * usize::from(size[1])).then_some(Self { size, pixels })
    }

    /// sRGB, row by row from the top left.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
    }

    /// Lays another image over this one, with its top left corner at a pixel. What does not fit is cut off.
    pub fn inset(&mut self, other: &Self, [x, y]: [usize; 2]) {
        let rows = self.pixels.chunks_mut(self.size[0].into()).skip(y);
        for (row, over) in rows.zip(other.pixels.chunks(other.size[0].into())) {
            row.iter_mut().skip(x).zip(over).for_each(|(pixel, over)| *pixel = *over);
        }
    }

    /// The bytes of a PNG file.
    ///
    /// # Errors
    /// If the encoder fails.
    pub fn to_png(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size[0].into(), self.size[1].into());
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}
