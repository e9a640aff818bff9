//! Drivers of the game's own.

use super::doll::*;
use crate::fixtures::{Solo, at};
use throng::*;

/// Raises its arm 300 ms after it has last lowered it, and counts how often. A command of 0 makes it fail.
struct Sentry;

impl Driver for Sentry {
    type State = u32;
    type Command = u64;

    fn name(&self) -> &str {
        "sentry"
    }

    fn step(&self, salutes: &mut u32, cue: Cue<u64>, turn: &mut Turn) -> Result<()> {
        match cue {
            Cue::Command(wait) => turn.wake_in(ms(wait)),
            Cue::Alarm => {
                *salutes += 1;
                turn.clips().play(clip("raise").once().rate(2.0)).map(drop)
            }
            Cue::Event(event) if event.kind != EventKind::End => turn.note(name("heat")),
            _ => {
                turn.clips().play(clip("slide"))?;
                turn.wake_in(ms(300))
            }
        }
    }
}

fn sentry() -> (Solo, DriverHandle<Sentry>) {
    let mut crowd = Crowd::new(BANK.clone());
    let driver = crowd.add_driver(Sentry).unwrap();
    (Solo { actor: crowd.spawn(soldier().driver(driver)).unwrap(), crowd, events: Events::new() }, driver)
}

#[test]
fn it_is_called_on_the_exact_instants_however_time_is_cut() -> Result<()> {
    for turn in [1700, 100, 17] {
        let (mut solo, driver) = sentry();
        let heard = Vec::from_iter((0..1700 / turn).map(|_| solo.trace(turn)).filter(|trace| !trace.is_empty()));
        assert_eq!(heard.join(" "), "ouch@550 heat@550 end@800 ouch@1350 heat@1350 end@1600");
        assert_eq!(solo.crowd.driver_state(solo.actor, driver)?, 2);
        solo.assert_joint("base", 1700, [0.1, 0.0, 0.0]);
    }
    Ok(())
}

#[test]
fn its_alarms_go_by_the_actors_own_time() -> Result<()> {
    let (mut solo, driver) = sentry();
    solo.any().set_time_scale(0.5)?;
    solo.any().at(at(100)).tell(driver, 100)?;
    assert_eq!(solo.trace(1000), "ouch@800 heat@800");
    Ok(())
}

#[test]
fn a_restored_crowd_has_its_state_and_waits_for_its_code() -> Result<()> {
    let (mut solo, _) = sentry();
    solo.step(ms(900));
    let (hash, mut events) = (solo.crowd.lockstep_hash(), Events::new());
    solo.crowd = Crowd::restore(BANK.clone(), &solo.crowd.snapshot())?;
    let refusal = solo.crowd.advance(ms(100), &mut events).unwrap_err();
    assert!(refusal.kind() == ErrorKind::MissingDriver && refusal.to_string().contains("`sentry`"), "{refusal}");
    let driver = solo.crowd.add_driver(Sentry)?;
    assert_eq!((solo.crowd.lockstep_hash(), solo.crowd.driver_state(solo.actor, driver)?), (hash, 1));
    assert_eq!(solo.trace(500), "ouch@1350 heat@1350");
    Ok(())
}

#[test]
fn a_crowd_that_loads_a_snapshot_keeps_its_code() -> Result<()> {
    let (mut solo, _) = sentry();
    solo.step(ms(900));
    let snapshot = solo.crowd.snapshot();
    for _ in 0..2 {
        assert!(solo.crowd.load_snapshot(&snapshot[..20]).is_err());
        assert_eq!(solo.trace(500), "ouch@1350 heat@1350");
        solo.crowd.load_snapshot(&snapshot)?;
    }
    Ok(())
}

#[test]
fn a_restored_crowd_also_waits_for_the_code_of_a_driver_that_is_still_to_come() -> Result<()> {
    let mut solo = Solo::doll(soldier(), Kind::States);
    let driver = solo.crowd.add_driver(Sentry)?;
    solo.any().at(at(50)).set_driver(driver, ms(0))?;
    solo.crowd = Crowd::restore(BANK.clone(), &solo.crowd.snapshot())?;
    assert_eq!(solo.crowd.advance(ms(100), &mut solo.events).unwrap_err().kind(), ErrorKind::MissingDriver);
    solo.crowd.add_driver(Sentry)?;
    assert_eq!(solo.trace(700), "ouch@600 heat@600");
    Ok(())
}

#[test]
fn its_error_comes_out_of_a_turn_that_is_played_whole() -> Result<()> {
    let (mut solo, driver) = sentry();
    solo.any().tell(driver, 0)?;
    let error = solo.crowd.advance(ms(600), &mut solo.events).unwrap_err();
    assert!(error.to_string().starts_with("driver `sentry` of actor"), "{error}");
    assert_eq!((solo.crowd.now(), solo.events.len()), (at(600), 2));
    Ok(())
}

/// Counts how often it is started, and tells the game each time.
struct Greeter;

impl Driver for Greeter {
    type State = u32;
    type Command = ();

    fn name(&self) -> &str {
        "greeter"
    }

    fn step(&self, starts: &mut u32, _: Cue<()>, turn: &mut Turn) -> Result<()> {
        *starts += 1;
        turn.note(name("ouch"))
    }
}

#[test]
fn it_starts_once_on_an_actor_that_is_given_it_right_after_the_spawn() -> Result<()> {
    let mut solo = Solo::new(&BANK, soldier());
    let driver = solo.crowd.add_driver(Greeter)?;
    solo.any().set_driver(driver, ms(100))?;
    assert_eq!(solo.trace(100), "ouch@0");
    assert_eq!(solo.crowd.driver_state(solo.actor, driver)?, 1);
    Ok(())
}

#[test]
fn it_starts_from_zeros_after_several_changes_of_driver_in_one_instant() -> Result<()> {
    let mut solo = Solo::new(&BANK, soldier());
    let driver = solo.crowd.add_driver(Greeter)?;
    solo.step(ms(100));
    solo.any().set_driver(DriverId::Clips, ms(0))?.set_driver(driver, ms(0))?;
    solo.step(ms(100));
    assert_eq!(solo.crowd.driver_state(solo.actor, driver)?, 1);
    Ok(())
}
