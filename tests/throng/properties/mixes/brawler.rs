//! A driver of the game's own, which uses every cue and every call of a turn.
//!
//! A stored snapshot has actors with this driver, so a change to what it does changes that transcript.

use std::time::Duration;
use throng::*;

pub struct Brawler;

impl Driver for Brawler {
    /// How many alarms it has had, and how many steps it has heard.
    type State = [u32; 2];
    /// An attack's repeat time and first hit, in microseconds. With no repeat time, the actor rests.
    type Command = [u64; 2];

    fn name(&self) -> &str {
        "brawler"
    }

    fn step(&self, [alarms, steps]: &mut [u32; 2], cue: Cue<[u64; 2]>, turn: &mut Turn) -> Result<()> {
        let bank = turn.bank().clone();
        let clip = |number: u32| bank.clip(["a", "b", "c"][number as usize % 3]).map(Playback::new);
        match cue {
            Cue::Start => {
                turn.clips().play(clip(0)?)?;
                turn.wake_in(ms(310))
            }
            Cue::Command([0, _]) => turn.clips().cross_fade(clip(*steps)?, ms(200)).map(drop),
            Cue::Command(times) => {
                let [repeat, first_hit] = times.map(Duration::from_micros);
                let swing = Playback::new(bank.clip("f")?).hit_at(ms(300));
                turn.clips().cross_fade(swing.attack(Attack::every(repeat).first_hit_in(first_hit)), ms(120)).map(drop)
            }
            Cue::Alarm => {
                *alarms = alarms.wrapping_add(1);
                let fidget = clip(*alarms)?.weight(0.5).restart().then_fade_out(ms(150));
                turn.clips().stage(Stage::over(0)).cross_fade(fidget, ms(100))?;
                turn.note(bank.name("cloaked")?)?;
                turn.wake_in(ms(400 + u64::from(*alarms % 5) * 300))
            }
            Cue::Event(event) => {
                *steps = steps.wrapping_add((event.kind == EventKind::Note).into());
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
