//! The battle: culled, put in tiers and posed as a game would, with each part timed.

use crate::Outcome;
use crate::camera::Frustum;
use glam::{Mat4, Vec3};
use std::time::Duration;
use throng::{Bank, Frame, Palettes, Tier, Time, Visible, ms};
use throng_sandbox::battle::{Battle, Setup};
use throng_sandbox::bench::time;

pub const MOST_SOLDIERS: usize = 50_000;
const TURN: Duration = ms(200);
pub const TIERS: [(&str, Tier); 3] = [
    ("full detail", Tier::FULL),
    ("every 2nd frame", Tier::FULL.every(2)),
    ("every 4th frame, no fingers", Tier::FULL.without_joints_below(0.1).every(4)),
];

/// Milliseconds, smoothed over the last frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gauge(pub Option<f64>);

impl Gauge {
    pub fn add(&mut self, duration: Duration) {
        let new = duration.as_secs_f64() * 1e3;
        self.0 = Some(self.0.map_or(new, |old| old + 0.15 * (new - old)));
    }
}

pub struct Field {
    pub battle: Battle,
    pub soldiers: usize,
    pub time: Time,
    pub culls: bool,
    /// The work that a frame may take, in thousands of matrices; none for full detail.
    pub budget: Option<f64>,
    pub visible: Vec<Visible>,
    pub frame: Frame,
    pub palettes: Palettes,
    /// One `advance`.
    pub turn: Gauge,
    pub culling: Gauge,
    /// Choosing tiers, `plan` and `evaluate`.
    pub posing: Gauge,
    pub drawing: Gauge,
}

impl Field {
    pub fn new(bank: &Bank, soldiers: usize, time: Time) -> Outcome<Self> {
        if bank.units().next().is_none() {
            return Err("a battle needs units; open a mod, or nothing for the built-in army".into());
        }
        let (soldiers, mut frame) = (soldiers.clamp(2, MOST_SOLDIERS), Frame::new());
        frame.set_tiers(&TIERS.map(|(_, tier)| tier))?;
        let [turn, culling, posing, drawing] = [Gauge::default(); 4];
        Ok(Self {
            battle: Battle::new(bank, Setup { soldiers, seed: 1, turn: TURN })?,
            soldiers,
            time,
            culls: true,
            budget: Some(40.0),
            visible: Vec::new(),
            frame,
            palettes: Palettes::new(),
            turn,
            culling,
            posing,
            drawing,
        })
    }

    /// The same battle again, at any time and on any bank.
    pub fn again(&self, bank: &Bank, soldiers: usize, time: Time) -> Outcome<Self> {
        Ok(Self { culls: self.culls, budget: self.budget, ..Self::new(bank, soldiers, time)? })
    }

    pub fn pose(&mut self, to_clip: &Mat4, eye: Vec3) -> Outcome {
        if self.time < self.battle.crowd().span().start() {
            *self = self.again(self.battle.crowd().bank(), self.soldiers, self.time)?;
        }
        let Self { battle, visible, frame, palettes, .. } = self;
        while battle.crowd().now() < self.time || battle.crowd().now() == Time::ZERO {
            battle.command()?;
            let (advanced, duration) = time(|| battle.advance(Time::MAX));
            self.turn.add(advanced.map(|()| duration)?);
            battle.resolve()?;
        }
        let (span, frustum) = (battle.crowd().span(), Frustum::new(to_clip));
        battle.list_visible(self.time, visible);
        let ((), duration) = time(|| {
            visible.retain_mut(|entry| {
                let Ok(bounds) = span.bounds(entry.actor()).map(|bounds| bounds.transformed(entry.world())) else {
                    return false;
                };
                let [low, high] = [bounds.min(), bounds.max()].map(|corner| Vec3::from_array(corner.into()));
                let (centre, radius) = (low.midpoint(high), low.distance(high) / 2.0);
                *entry = entry.significance(1.0 / centre.distance_squared(eye).max(1e-6));
                !self.culls || frustum.touches(centre, radius)
            });
        });
        self.culling.add(duration);
        let (posed, duration) = time(|| {
            if let Some(budget) = self.budget {
                span.choose_tiers(visible, budget * 1000.0, frame)?;
            }
            let plan = span.plan(self.time, visible, frame)?;
            let floats = plan.palette_len();
            plan.evaluate(palettes.at_least(floats)).map(drop)
        });
        self.posing.add(posed.map(|()| duration)?);
        Ok(())
    }
}
