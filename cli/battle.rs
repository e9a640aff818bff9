//! Fights and times the battle of `sim` and `demo`.

use crate::Outcome;
use crate::output::count;
use std::io::Write;
use std::time::{Duration, Instant};
use throng::{Frame, Palettes, Time};
use throng_sandbox::battle::Battle;

/// The turn of most lockstep games.
pub const TURN: Duration = Duration::from_millis(200);

/// What a battle cost. The game's own decisions are not counted.
#[derive(Default)]
pub struct Cost {
    advancing: Duration,
    drawing: Duration,
    pub turns: u64,
    pub frames: u64,
    pub draws: u64,
    pub palette_floats: u64,
}

impl Cost {
    /// `advance`, `plan` and `evaluate`, shared among the frames; or, if nothing was drawn, among the turns.
    pub fn ms_per_frame(&self) -> f64 {
        (self.advancing + self.drawing).as_secs_f64() * 1e3
            / if self.frames == 0 { self.turns.max(1) } else { self.frames } as f64
    }

    pub fn ms_per_turn(&self) -> f64 {
        self.advancing.as_secs_f64() * 1e3 / self.turns.max(1) as f64
    }
}

/// Fights for so many seconds, and draws every actor `fps` times in each.
pub fn fight(battle: &mut Battle, frame: &mut Frame, seconds: f64, fps: f64) -> Outcome<Cost> {
    let (mut cost, mut visible, mut palettes) = (Cost::default(), Vec::new(), Palettes::new());
    let end = Time::ZERO + Duration::from_secs_f64(seconds);
    let frame_time = |frame: u64| Time::from_micros((frame as f64 * 1e6 / fps) as u64);
    while battle.crowd().now() < end {
        battle.command()?;
        let start = Instant::now();
        battle.advance(end)?;
        (cost.advancing, cost.turns) = (cost.advancing + start.elapsed(), cost.turns + 1);
        battle.resolve()?;
        while fps > 0.0 && frame_time(cost.frames) < battle.crowd().now() {
            let time = frame_time(cost.frames);
            battle.list_visible(time, &mut visible);
            let start = Instant::now();
            let plan = battle.crowd().span().plan(time, &visible, frame)?;
            let floats = plan.palette_len();
            let draws = plan.evaluate(palettes.at_least(floats))?.len();
            (cost.drawing, cost.frames) = (cost.drawing + start.elapsed(), cost.frames + 1);
            (cost.draws, cost.palette_floats) = (cost.draws + draws as u64, cost.palette_floats + floats as u64);
        }
    }
    Ok(cost)
}

/// What happened in a battle, in one line.
pub fn summarise(battle: &Battle, soldiers: usize, out: &mut impl Write) -> Outcome {
    let (tally, seconds) = (battle.tally(), (battle.crowd().now() - Time::ZERO).as_secs_f64());
    let deeds = [(tally.events, "event"), (tally.blows, "blow"), (tally.missiles, "missile")]
        .map(|(number, noun)| count(number as usize, noun));
    let [blue, red] = tally.dead;
    Ok(writeln!(
        out,
        "{} fought for {seconds} s: {}; {blue} blue and {red} red fell",
        count(soldiers, "soldier"),
        deeds.join(", ")
    )?)
}
