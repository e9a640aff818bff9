//! The skirmish's picture: six moments, each with its own camera and caption.

use crate::film::{COLOURS, photograph};
use crate::picture::{Camera, Image, View};
use throng::{Draw, Palettes, Result, Span, Time};

const PANEL: [u16; 2] = [520, 300];
const GUTTER: u16 = 4;
const COLUMNS: u16 = 2;

/// A time in milliseconds and a caption; and the camera's eye, target and field of view.
type Moment = (u64, &'static str, [f32; 3], [f32; 3], f32);

#[rustfmt::skip]
const MOMENTS: [Moment; 6] = [
    (1000, "One graph drives three men with swapped weapons", [2.0, 3.6, 13.5], [-2.3, 0.8, 0.8], 20.0),
    (2500, "A second bank brings a tank with two turrets", [1.6, 7.5, 13.0], [0.3, 0.65, -1.6], 27.0),
    (2500, "A flinch is added to the walk", [-4.5, 2.8, 9.0], [-3.1, 1.1, 0.0], 22.0),
    (5300, "He mounts: attached to the horse, with a new driver", [1.0, 3.0, 10.5], [4.1, 1.35, 1.4], 21.0),
    (5500, "Stunned in mid-swing, while the other strikes", [-1.6, 2.9, 9.5], [-0.95, 1.15, 0.0], 21.0),
    (7700, "A banner in the hand, waved by morph targets", [4.5, 4.2, 13.5], [5.3, 1.75, 0.0], 22.0),
];

/// A sheet of panels, which are drawn as their times come.
pub struct Storyboard(Image);

impl Default for Storyboard {
    fn default() -> Self {
        let rows = (MOMENTS.len() as u16).div_ceil(COLUMNS);
        Self(Image::blank([COLUMNS * (PANEL[0] + GUTTER) - GUTTER, rows * (PANEL[1] + GUTTER) - GUTTER]))
    }
}

impl Storyboard {
    /// Draws the panels of the span's last instant, if there are any, from a frame of that instant.
    ///
    /// # Errors
    /// If the frame is not of that span and time.
    pub fn show(&mut self, span: &Span, draws: &[Draw], palettes: &Palettes) -> Result<()> {
        for (place, (millis, caption, eye, target, field_of_view)) in (0..).zip(MOMENTS) {
            if Time::from_millis(millis) == span.end() {
                let view = View::new(&Camera { eye, target, field_of_view }, PANEL, 3, 1.8);
                let mut panel = photograph(&view, (span, span.end()), draws, palettes, |_| COLOURS[0])?;
                panel.caption(&format!("{:.1} s  {caption}", millis as f64 / 1000.0));
                let corner = [place % COLUMNS * (PANEL[0] + GUTTER), place / COLUMNS * (PANEL[1] + GUTTER)];
                self.0.inset(&panel, corner.map(usize::from));
            }
        }
        Ok(())
    }

    /// The sheet.
    pub fn image(&self) -> &Image {
        &self.0
    }
}
