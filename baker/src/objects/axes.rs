//! Converts a level's lengths and places, which are in metres with Z up, to the bank's space.

use glam::DVec3;
use throng_formats::bank::{Space, objects as records};
use throng_formats::source::objects::Rigid;

/// The way from the files' space to the bank's.
#[derive(Clone, Copy)]
pub struct Axes {
    pub up: DVec3,
    pub metres_per_unit: f64,
}

impl Axes {
    pub fn of(space: Space) -> Option<Self> {
        let up = [DVec3::Y, DVec3::Z].get(usize::from(space.up).checked_sub(1)?).filter(|_| space.handedness == 1)?;
        Some(Self {
            up: *up,
            metres_per_unit: if space.metres_per_unit > 0.0 { space.metres_per_unit.into() } else { 1.0 },
        })
    }

    pub fn length(self, metres: f64) -> f64 {
        metres / self.metres_per_unit
    }

    pub fn rigid(self, rigid: Rigid) -> Rigid {
        let rigid = Rigid { position: rigid.position / self.metres_per_unit, ..rigid };
        if self.up == DVec3::Y { rigid.with_axes_swapped() } else { rigid }
    }
}

/// A place as the bank holds it.
pub fn record(rigid: Rigid) -> records::Rigid {
    records::Rigid { position: rigid.position.into(), rotation: rigid.rotation.into() }
}
