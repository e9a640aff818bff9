//! The battle: drawn as a game would, with each part timed.

use crate::Outcome;
use std::time::Duration;
use throng::{Bank, Camera, DrawOptions, Frame, Tier, Time, Visible, gpu, ms};
use throng_sandbox::battle::{Battle, Setup};
use throng_sandbox::bench::time;

/// How many soldiers a battle can have: posed by the CPU, and kept on the GPU.
pub const MOST_SOLDIERS: [usize; 2] = [50_000, 1_000_000];
/// In flight in a scene. With the most soldiers, and as many missiles again that have just landed, they fit in one.
const MOST_MISSILES: usize = 24_000;
const TURN: Duration = ms(200);
pub const TIERS: [(&str, Tier); 3] = [
    ("full detail", Tier::FULL),
    ("shared poses", Tier::FULL.snapped(60)),
    ("every 4th frame in a fade", Tier::FULL.snapped(60).without_joints_below(0.1).every(4)),
];
/// This leaves most of the 128 MiB that every GPU can bind to the actors that are posed one by one.
const TABLE_BYTES: usize = 48 << 20;
/// The words of each army's instances: its colour.
pub const TEAMS: [[u32; 2]; 2] =
    [[u32::from_le_bytes([62, 118, 228, 255]), 0], [u32::from_le_bytes([214, 58, 48, 255]), 0]];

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
    actors: Vec<Visible>,
    teams: Vec<[u32; 2]>,
    pub frame: Frame,
    /// If the soldiers are kept on the GPU.
    pub scene: Option<gpu::Scene>,
    /// That of the last `pose`.
    camera: Option<Camera>,
    /// The time for which the scene has last been told where the actors are.
    placed_at: Option<Time>,
    /// How many draw lists it has made since the renderer had one, if that has had any.
    pub unseen_lists: Option<usize>,
    /// One `advance`.
    pub turn: Gauge,
    /// One `draw`.
    pub posing: Gauge,
    pub drawing: Gauge,
}

impl Field {
    pub fn new(bank: &Bank, soldiers: usize, time: Time, is_on_gpu: bool) -> Outcome<Self> {
        if bank.units().next().is_none() {
            return Err("a battle needs units; open a mod, or nothing for the built-in army".into());
        }
        let (soldiers, mut frame) = (soldiers.clamp(2, MOST_SOLDIERS[usize::from(is_on_gpu)]), Frame::new());
        frame.set_tiers(&TIERS.map(|(_, tier)| tier))?;
        frame.set_table_budget(TABLE_BYTES);
        // One line of so many would be too long to see.
        let draw_up = if soldiers > MOST_SOLDIERS[0] { Battle::square } else { Battle::new };
        let mut battle = draw_up(bank, Setup { soldiers, seed: 1, turn: TURN })?;
        if is_on_gpu {
            battle.give_missiles_actors(MOST_MISSILES);
        }
        let [turn, posing, drawing] = [Gauge::default(); 3];
        Ok(Self {
            battle,
            soldiers,
            time,
            culls: true,
            budget: Some(40.0),
            actors: Vec::new(),
            teams: Vec::new(),
            frame,
            scene: is_on_gpu.then(gpu::Scene::new),
            camera: None,
            placed_at: None,
            unseen_lists: None,
            turn,
            posing,
            drawing,
        })
    }

    /// The same battle again, at any time and on any bank.
    pub fn again(&self, bank: &Bank, soldiers: usize, time: Time) -> Outcome<Self> {
        Ok(Self { culls: self.culls, budget: self.budget, ..Self::new(bank, soldiers, time, self.scene.is_some())? })
    }

    /// Plays up to its time. On the CPU it also makes the draw list.
    pub fn pose(&mut self, camera: Camera) -> Outcome {
        if self.time < self.battle.crowd().span().start() {
            *self = self.again(self.battle.crowd().bank(), self.soldiers, self.time)?;
        }
        let camera = *self.camera.insert(if self.culls { camera } else { camera.without_culling() });
        let mut has_advanced = false;
        while self.battle.crowd().now() < self.time || self.battle.crowd().now() == Time::ZERO {
            self.battle.command()?;
            let (advanced, duration) = time(|| self.battle.advance(Time::MAX));
            self.turn.add(advanced.map(|()| duration)?);
            self.battle.resolve()?;
            has_advanced = true;
        }
        if self.scene.is_some() {
            return if has_advanced { self.place_on_gpu() } else { Ok(()) };
        }
        self.list_actors(self.time);
        let Self { battle, actors, teams, frame, .. } = self;
        let options = DrawOptions::new().user_data(teams);
        let options = self.budget.map_or(options, |budget| options.budget(budget * 1000.0));
        self.unseen_lists = self.unseen_lists.map(|count| count + 1);
        let (posed, duration) =
            time(|| battle.crowd().span().draw_with(self.time, actors, &[camera], options, frame).map(drop));
        self.posing.add(posed.map(|()| duration)?);
        Ok(())
    }

    fn list_actors(&mut self, time: Time) {
        self.battle.list_visible(time, &mut self.actors);
        self.teams.clear();
        self.teams.extend(self.actors.iter().map(|entry| TEAMS[self.battle.army_of(entry.actor()).unwrap_or(0)]));
    }

    /// Tells the scene where the actors are at the turn's end; and at its start, unless the last call has.
    fn place_on_gpu(&mut self) -> Outcome {
        let [start, end] = [self.battle.crowd().span().start(), self.battle.crowd().now()];
        let lacks_start = self.placed_at.replace(end) != Some(start);
        for time in lacks_start.then_some(start).into_iter().chain([end]) {
            self.list_actors(time);
            let span = self.battle.crowd().span();
            self.scene.iter_mut().try_for_each(|scene| scene.place(span, time, &self.actors, &self.teams).map(drop))?;
        }
        Ok(())
    }

    /// Makes the list of a battle that is kept on the GPU. Each must be drawn, so this waits until a picture is wanted.
    pub fn list_for_gpu(&mut self) -> Outcome {
        let Some(scene) = &mut self.scene else { return Ok(()) };
        let (span, cameras) = (self.battle.crowd().span(), self.camera.as_slice());
        // A battle that has just been set up has had no turn, and so shows nothing.
        let shown = self.time.clamp(span.start(), span.end());
        let (drawn, duration) = time(|| scene.draw(span, shown, cameras, &mut self.frame).map(drop));
        self.posing.add(drawn.map(|()| duration)?);
        Ok(())
    }
}
