//! A driver of the game's own: a woodcutter who is told how many blows a tree needs, and rests after every third.
//!
//!     cargo run --release --example own_driver
//!
//! The crowd calls the driver only when there is something to decide, at that exact instant. It keeps each actor's state
//! for the driver, so a saved game needs no code of its own.

use bytemuck::{Pod, Zeroable};
use throng::{
    Attack, Bank, ClipId, Crowd, Cue, Driver, EventKind, Events, Name, Playback, Result, Spawn, Time, Turn, ms,
};

/// The driver holds only constants, which all its actors share.
#[derive(Clone, Copy)]
struct Woodcutter {
    idle: ClipId,
    chop: ClipId,
    /// What he tells the game when the tree is down. It can be any of the bank's names.
    done: Name,
}

/// What it remembers of one actor. It starts as zeros, and is plain bytes so that the crowd can copy, hash and save it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Job {
    blows_left: u32,
    blows_since_rest: u32,
}

/// What the game can tell him.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Fell {
    blows: u32,
}

impl Woodcutter {
    fn swing(&self, job: &mut Job, turn: &mut Turn) -> Result<()> {
        job.blows_since_rest = 0;
        // The axe meets the trunk 733 ms into the clip, which is stretched and offset to put that on each hit.
        let attack = Attack::every(ms(1200)).first_hit_in(ms(650));
        turn.clips().cross_fade(Playback::new(self.chop).attack(attack).hit_at(ms(733)), ms(150)).map(drop)
    }

    /// Fading to another clip ends the attack.
    fn stand(&self, turn: &mut Turn) -> Result<()> {
        turn.clips().cross_fade(self.idle, ms(400)).map(drop)
    }
}

impl Driver for Woodcutter {
    type State = Job;
    type Command = Fell;

    fn name(&self) -> &str {
        "woodcutter"
    }

    fn step(&self, job: &mut Job, cue: Cue<Fell>, turn: &mut Turn) -> Result<()> {
        match cue {
            Cue::Start => self.stand(turn),
            Cue::Command(Fell { blows }) => {
                // A new order cuts a rest short.
                turn.wake_in(None)?;
                job.blows_left = blows;
                if blows > 0 { self.swing(job, turn) } else { self.stand(turn) }
            }
            Cue::Event(event) if event.kind == EventKind::Event => {
                job.blows_left -= 1;
                job.blows_since_rest += 1;
                if job.blows_left == 0 {
                    turn.note(self.done)?;
                    self.stand(turn)?;
                } else if job.blows_since_rest == 3 {
                    turn.wake_in(ms(2000))?;
                    self.stand(turn)?;
                }
                Ok(())
            }
            Cue::Alarm => self.swing(job, turn),
            _ => Ok(()),
        }
    }
}

/// Plays turns of one length, and gives their events.
fn play(crowd: &mut Crowd, turns: u32, turn_ms: u64) -> Result<Vec<(Time, EventKind)>> {
    let (mut events, mut heard) = (Events::new(), Vec::new());
    for _ in 0..turns {
        crowd.advance(ms(turn_ms), &mut events)?;
        heard.extend(events.iter().map(|event| (event.time, event.kind)));
    }
    Ok(heard)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A game would bake ahead of time, and call `Bank::open`.
    let bank = Bank::from_bytes(throng_sandbox::army::bake()?.bytes())?;
    let woodcutter = Woodcutter {
        idle: bank.clip("woodcutter.glb#Idle")?,
        chop: bank.clip("woodcutter.glb#Chop")?,
        done: bank.name("carry_wood")?,
    };

    // The unit gives him his body and his axe, and the game's driver plays on that.
    let mut crowd = Crowd::new(bank.clone());
    let driver = crowd.add_driver(woodcutter)?;
    let man = crowd.spawn(Spawn::from(bank.unit("units/woodcutter")?).driver(driver))?;
    crowd.actor(man)?.at(Time::from_millis(330)).tell(driver, Fell { blows: 5 })?;

    // The first blow lands 650 ms after the order, and the next two follow at 1,200 ms.
    let hit = |millis| (Time::from_millis(millis), EventKind::Event);
    let before = play(&mut crowd, 20, 200)?;
    assert_eq!(before, [hit(980), hit(2180), hit(3380)]);

    // The game is saved while he rests. A snapshot has his state and his alarm, but no code, so the driver is added again.
    let mut loaded = Crowd::restore(bank, &crowd.snapshot())?;
    let driver = loaded.add_driver(woodcutter)?;
    assert_eq!(loaded.driver_state(man, driver)?, Job { blows_left: 2, blows_since_rest: 3 });

    // His rest ends at 5,380 ms. The loaded game goes on as the first does, even in turns of another length.
    let after = play(&mut loaded, 4, 1000)?;
    assert_eq!(after, [hit(6030), hit(7230), (Time::from_millis(7230), EventKind::Note)]);
    assert_eq!(play(&mut crowd, 20, 200)?, after);
    assert_eq!(loaded.lockstep_hash(), crowd.lockstep_hash());

    for (when, events) in [("Before the save:", before), ("After the load:", after)] {
        println!("{when}");
        for (time, kind) in events {
            println!("  {time}  {}", if kind == EventKind::Note { "the tree is down" } else { "a blow lands" });
        }
    }
    Ok(())
}
