//! Finished frames, and their files.

use std::io;

use color_quant::NeuQuant;

/// A finished frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub(super) size: [u16; 2],
    pub(super) pixels: Vec<[u8; 3]>,
}

impl Image {
    /// sRGB, row by row from the top left.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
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

/// The index after the last colour, which leaves a pixel as the frame before had it.
const UNCHANGED: u8 = 127;

/// The bytes of a GIF file that loops. It stores only the pixels that change, so it is small if the camera is still.
///
/// # Errors
/// If there are no frames, their sizes differ, or `frames_per_second` is not from 1 to 50, the most that browsers play.
pub fn animated_gif(frames: &[Image], frames_per_second: u32) -> io::Result<Vec<u8>> {
    let refuse = |cause: &str| Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
    let Some(first) = frames.first() else { return refuse("a GIF needs at least one frame") };
    if frames.iter().any(|frame| frame.size != first.size) {
        return refuse("the frames of a GIF must all be the same size");
    }
    if !(1..=50).contains(&frames_per_second) {
        return refuse("a GIF must have from 1 to 50 frames a second");
    }

    let mut colours = ColourTable::of(frames);
    let [width, height] = first.size;
    let table = [colours.quantiser.color_map_rgb(), vec![0; 3]].concat();
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &table).map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    let mut shown = vec![UNCHANGED; first.pixels.len()];
    // Delays are whole hundredths of a second. Rounding each frame's start keeps the total true.
    let start = |frame: usize| frame * 100 / frames_per_second as usize;
    for (number, image) in frames.iter().enumerate() {
        let change = |(&pixel, shown): (&[u8; 3], &mut u8)| {
            let index = colours.index(pixel);
            if std::mem::replace(shown, index) == index { UNCHANGED } else { index }
        };
        let frame = gif::Frame {
            width,
            height,
            delay: (start(number + 1) - start(number)) as u16,
            dispose: gif::DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            buffer: image.pixels.iter().zip(&mut shown).map(change).collect(),
            ..gif::Frame::default()
        };
        encoder.write_frame(&frame).map_err(io::Error::other)?;
    }
    encoder.into_inner().map_err(io::Error::other)
}

/// One table for all the frames, so that what stands still does not flicker.
struct ColourTable {
    quantiser: NeuQuant,
    /// The index for each colour at 6 bits a channel, or `UNCHANGED` until it is first needed.
    nearest: Vec<u8>,
}

impl ColourTable {
    fn of(frames: &[Image]) -> Self {
        // The field fills most of every frame. Learning from it once, and then from what moves, favours the soldiers.
        let mut lesson: Vec<[u8; 3]> = frames[0].pixels.clone();
        for frame in frames.iter().step_by(frames.len().div_ceil(8)) {
            lesson.extend(
                frame.pixels.iter().zip(&frames[0].pixels).filter(|(now, then)| now != then).map(|pair| pair.0),
            );
        }
        // The quantiser needs this many pixels to settle.
        let count = lesson.len().max(200_000);
        let rgba: Vec<u8> = lesson.iter().cycle().take(count).flat_map(|&[r, g, b]| [r, g, b, 255]).collect();
        Self { quantiser: NeuQuant::new(3, UNCHANGED.into(), &rgba), nearest: vec![UNCHANGED; 1 << 18] }
    }

    fn index(&mut self, pixel: [u8; 3]) -> u8 {
        let entry = &mut self.nearest[pixel.iter().fold(0, |key, &channel| key << 6 | usize::from(channel >> 2))];
        if *entry == UNCHANGED {
            let [red, green, blue] = pixel.map(|channel| channel & !3 | 2);
            *entry = self.quantiser.index_of(&[red, green, blue, 255]) as u8;
        }
        *entry
    }
}
