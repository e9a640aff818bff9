//! Writes frames as a small animated GIF.

use std::io;

use color_quant::NeuQuant;
use glam::U8Vec3;

use super::Image;

/// The index after the last colour, which leaves a pixel as the frame before had it.
const UNCHANGED: u8 = 127;

/// The bytes of a GIF file that loops. It stores only the pixels that change, so keep the camera still: its size
/// follows the area that moves.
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

    let mut table = ColourTable::of(frames);
    let mut shown = vec![None; first.pixels.len()];
    let [width, height] = first.size;
    let colours = [table.colours.as_flattened(), &[0; 3]].concat();
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &colours).map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    // Delays are whole hundredths of a second. Rounding each frame's start keeps the total true.
    let start = |frame: usize| frame * 100 / frames_per_second as usize;
    for (number, image) in frames.iter().enumerate() {
        let frame = gif::Frame {
            width,
            height,
            delay: (start(number + 1) - start(number)) as u16,
            dispose: gif::DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            buffer: update(&mut shown, image, &mut table).into(),
            ..gif::Frame::default()
        };
        encoder.write_frame(&frame).map_err(io::Error::other)?;
    }
    encoder.into_inner().map_err(io::Error::other)
}

/// One table for all the frames, so that what stands still does not flicker.
struct ColourTable {
    quantiser: NeuQuant,
    colours: Vec<[u8; 3]>,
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
        let quantiser = NeuQuant::new(3, UNCHANGED.into(), &rgba);
        Self { colours: quantiser.color_map_rgb().as_chunks().0.to_vec(), quantiser, nearest: vec![UNCHANGED; 1 << 18] }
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

/// The eye misses small errors among fine detail. So a pixel is left unchanged while its error exceeds that of its
/// nearest colour by less than this share of its contrast with its neighbours, up to the limit. Distances are in sRGB.
const LEEWAY_SHARE: f32 = 0.75;
const LEEWAY_LIMIT: f32 = 56.0;

fn difference(a: [u8; 3], b: [u8; 3]) -> f32 {
    U8Vec3::from(a).as_vec3().distance_squared(U8Vec3::from(b).as_vec3())
}

/// The indices that turn what a viewer has `shown` into the image.
fn update(shown: &mut [Option<[u8; 3]>], image: &Image, table: &mut ColourTable) -> Vec<u8> {
    let (pixels, width) = (&image.pixels, usize::from(image.size[0]));
    let change = |(place, (&wanted, shown)): (usize, (&[u8; 3], &mut Option<[u8; 3]>))| {
        let index = table.index(wanted);
        let nearest = table.colours[usize::from(index)];
        let leeway = || {
            let neighbours = [place.wrapping_sub(width), place.wrapping_sub(1), place + 1, place + width];
            let steps = neighbours.map(|other| pixels.get(other).map_or(0.0, |&other| difference(wanted, other)));
            (LEEWAY_SHARE * LEEWAY_SHARE * steps.iter().sum::<f32>() / 4.0).min(LEEWAY_LIMIT * LEEWAY_LIMIT)
        };
        if shown.is_some_and(|old| old == nearest || difference(wanted, old) <= difference(wanted, nearest) + leeway())
        {
            return UNCHANGED;
        }
        *shown = Some(nearest);
        index
    };
    pixels.iter().zip(shown).enumerate().map(change).collect()
}
