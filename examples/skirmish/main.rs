//! Three infantrymen, a horse and a tank, which show what any actor can do.
//!
//!     cargo run --release --example skirmish [PICTURE.png]
//!
//! This file is the game's loop. The two sides give their commands on threads of their own:
//!
//! - `infantry.rs`: a unit's body with a graph as its driver, swapped weapons, a man who mounts a horse, and a banner in
//!   his hand.
//! - `tank.rs`: two turrets that aim, shots against hit boxes, a flinch, a stun, and a recoil in the pose hook.
//!
//! The tank and the banner come in a second bank, in the middle of the game. `field.rs` keeps everyone's place, and
//! `sandbox/src/skirmish` makes the art.

mod field;
mod infantry;
mod tank;

use field::Field;
use infantry::Infantry;
use std::time::Duration;
use tank::Tank;
use throng::{Bank, CommandBuffer, Crowd, EventKind, Events, Frame, LocalPose, Palettes, Result, Time, ms};
use throng_sandbox::skirmish::{Storyboard, bake_expansion, bake_game};

const TURN: Duration = ms(100);
const EXPANSION_ARRIVES: Time = Time::from_millis(1200);
const END: Time = Time::from_millis(8000);

/// What happened in one game.
#[derive(Debug, Default, PartialEq)]
struct Record {
    story: Vec<(Time, String)>,
    /// The name of the man and the time, for each blow that lands.
    blows: Vec<(&'static str, Time)>,
    /// After each turn.
    hashes: Vec<u64>,
}

/// One side's commands for a turn, and its lines of the story.
#[derive(Default)]
struct Orders {
    commands: CommandBuffer,
    story: Vec<(Time, String)>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A game would bake ahead of time, and call `Bank::open`.
    let game = Bank::from_bytes(bake_game()?.bytes())?;
    let expansion = Bank::from_bytes(bake_expansion()?.bytes())?;

    let mut storyboard = Storyboard::default();
    let record = play(&game, &expansion, Some(&mut storyboard))?;
    for (time, line) in &record.story {
        println!("{time}  {line}");
    }

    // Both men begin to swing together. Aldo's stun of 730 ms delays each of his later blows by just that.
    let blows_of = |man| Vec::from_iter(record.blows.iter().filter(|blow| blow.0 == man).map(|blow| blow.1));
    assert_eq!(blows_of("Bram"), [4500, 5500, 6500, 7500].map(Time::from_millis));
    assert_eq!(blows_of("Aldo"), [4500, 6230, 7230].map(Time::from_millis));

    // A peer that draws nothing, and whose threads finish in any order, plays the very same game.
    assert_eq!(play(&game, &expansion, None)?, record);
    println!("A second game had the same lockstep hash after each of its {} turns", record.hashes.len());

    let path = std::env::args().nth(1).unwrap_or_else(|| "throng-skirmish.png".into());
    std::fs::write(&path, storyboard.image().to_png()?)?;
    println!("Wrote {path}");
    Ok(())
}

fn play(game: &Bank, expansion: &Bank, mut storyboard: Option<&mut Storyboard>) -> Result<Record> {
    let mut crowd = Crowd::new(game.clone());
    let mut field = Field::default();
    let mut infantry = Infantry::spawn(&mut crowd, &mut field)?;
    let mut tank: Option<Tank> = None;
    let (mut events, mut frame, mut palettes) = (Events::new(), Frame::new(), Palettes::new());
    let mut record = Record::default();

    while crowd.now() < END {
        // Each side reads the last turn's span and fills a buffer. Neither needs the crowd, so they can run at once.
        let span = crowd.span();
        let orders = std::thread::scope(|scope| {
            let blue = scope.spawn(|| infantry.orders(span));
            let red = scope.spawn(|| tank.as_mut().map_or(Ok(Orders::default()), |tank| tank.orders(span, &field)));
            [blue, red].map(|side| side.join().expect("a side has panicked"))
        });
        // Lockstep needs only that every peer applies the buffers in the same order.
        for side in orders {
            let Orders { mut commands, story } = side?;
            assert_eq!(crowd.apply(&mut commands), [], "no command is refused");
            record.story.extend(story);
        }

        if crowd.now() == EXPANSION_ARRIVES {
            // The actors play on, and the handles that were looked up before stay valid.
            crowd.add_bank(expansion)?;
            tank = Some(Tank::spawn(&mut crowd, &mut field, infantry.men)?);
            infantry.spawn_banner(&mut crowd, &mut field)?;
            record
                .story
                .push((crowd.now(), "A second bank brings a tank, a banner and a clip for the infantry".into()));
        }

        field.step(crowd.now(), TURN);
        crowd.advance(TURN, &mut events)?;
        record.hashes.push(crowd.lockstep_hash());
        for man in infantry.men {
            for blow in events.iter().filter(|event| event.actor == man.actor && event.kind == EventKind::Event) {
                record.blows.push((man.name, blow.time));
                record.story.push((blow.time, format!("{} strikes the palisade", man.name)));
            }
        }

        // Drawing changes nothing in the game. The hook runs on the tank's pose, before its props are placed.
        if let Some(storyboard) = &mut storyboard {
            let (span, now) = (crowd.span(), crowd.now());
            let visible = field.visible(tank.as_ref().map(|tank| tank.actor));
            let recoil = |pose: &mut LocalPose| tank.iter().for_each(|tank| tank.recoil(pose, now));
            let draws = span.plan_with(now, &visible, &mut frame, &recoil)?.evaluate(&mut palettes)?;
            storyboard.show(span, draws, &palettes)?;
        }
    }
    record.story.push((END, infantry.check_rider(crowd.span())?));
    record.story.sort_by_key(|line| line.0);
    Ok(record)
}
