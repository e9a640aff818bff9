//! Behaviours that are written as `async` code.

use super::*;
use std::cell::RefCell;
use std::rc::Rc;
use throng::tree::{Flag, Set};
use throng::{ErrorKind, Transform};

const FLAG: Flag = Flag::named("f");

/// What scripts have come to.
#[derive(Clone, Default)]
struct Log(Rc<RefCell<Vec<String>>>);

impl Log {
    fn add(&self, text: impl ToString) -> Result<()> {
        self.0.borrow_mut().push(text.to_string());
        Ok(())
    }

    fn note(&self, note: &Note) -> Result<()> {
        self.add(format!("{}@{}", note.text(), note.event().time.as_micros() / 1000))
    }

    fn take(&self) -> String {
        self.0.take().join(", ")
    }
}

fn play(name: &str) -> Set {
    Set::new(node(name)).knob_all(node("body")).restart().flagged(FLAG)
}

/// A soldier who has started a script, and its log.
fn running(script: impl AsyncFnOnce(Soldier, Log) -> Result<()> + 'static) -> (Private, Log) {
    let (mut private, log) = (Private::new(), Log::default());
    let own = log.clone();
    assert!(private.start("test", async move |soldier| script(soldier, own).await));
    (private, log)
}

#[test]
fn waits_follow_one_another_through_a_turn_of_any_length() {
    for turn in [1, 100, 170, 1000] {
        let (mut private, log) = running(async |soldier, log| {
            soldier.set(play("arms_reload"))?;
            log.note(&soldier.waittill(FLAG).await)?;
            log.note(&soldier.waittill_match(FLAG, "reload done").await)?;
            log.note(&soldier.do_note_tracks(FLAG).await?)
        });
        assert!(private.scripts.is_running(private.actor));
        private.turns(1000 / turn as usize, turn);
        assert_eq!((&*log.take(), &*private.effects()), ("clip out@100, reload done@300, end@400", ""));
        assert!(!private.scripts.is_running(private.actor));
    }
}

#[test]
fn a_timer_ends_among_the_notes_of_its_turn_and_takes_one_turn_at_least() {
    let (mut private, log) = running(async |soldier, log| {
        soldier.set(play("arms_reload"))?;
        soldier.wait(ms(150)).await;
        log.note(&soldier.do_note_tracks_with(FLAG, |note| log.note(note)).await?)?;
        loop {
            soldier.wait(ms(0)).await;
            log.add("turn")?;
        }
    });
    private.turns(3, 1000);
    assert_eq!((&*log.take(), &*private.effects()), ("end@400, turn, turn", "step_run_dirt@200 Refill@300"));
}

#[test]
fn a_wait_for_a_new_clip_is_not_ended_by_the_old_one() {
    let (mut private, log) = running(async |soldier, log| {
        soldier.set(play("arms_reload"))?;
        soldier.waittill(FLAG).await;
        soldier.set(play("arms_reload"))?;
        log.note(&soldier.do_note_tracks_with(FLAG, |note| log.note(note)).await?)
    });
    private.turns(2, 500);
    assert_eq!(log.take(), "clip out@600, end@900");

    // The game picks a behaviour before it hands the turn's events over.
    private.calls().tree().unwrap().set(play("arms_reload")).unwrap();
    private.crowd.advance(ms(500), &mut private.events).unwrap();
    let own = log.clone();
    private.start("other", async move |soldier| {
        soldier.set(play("toss_grenade"))?;
        own.note(&soldier.waittill(FLAG).await)
    });
    private.scripts.update(&mut private.crowd, &private.events).unwrap();
    private.turns(1, 500);
    assert_eq!(log.take(), "end@1900");
}

#[test]
fn a_kill_drops_a_script_where_it_waits() {
    struct Farewell(Log);
    impl Drop for Farewell {
        fn drop(&mut self) {
            self.0.add("dropped").unwrap();
        }
    }
    let kills: [fn(&mut Private); 3] = [
        |private| assert!(private.start("pain", async |_| Ok(()))),
        |private| private.calls().kill(),
        |private| private.crowd.despawn(private.actor).unwrap(),
    ];
    for kill in kills {
        let (mut private, log) = running(async |soldier, log| {
            let _farewell = Farewell(log.clone());
            soldier.set(play("arms_reload"))?;
            log.note(&soldier.do_note_tracks_with(FLAG, |note| log.note(note)).await?)
        });
        private.turns(1, 150);
        assert!(!private.start("test", async |_| unreachable!()));
        kill(&mut private);
        private.turns(2, 500);
        assert_eq!(log.take(), "clip out@100, dropped");
        assert!(private.effects().starts_with("Kill(\"test\")") && !private.scripts.is_running(private.actor));
    }
}

#[test]
fn notes_are_handled_through_every_lap_until_the_signal() {
    const HALT: Flag = Flag::named("halt");
    let (mut private, log) = running(async |soldier, log| {
        soldier.set(play("walk_stand"))?;
        soldier.do_note_tracks_forever(FLAG, soldier.signal(HALT), |note| log.note(note)).await?;
        log.add("halted")?;
        log.add(either(soldier.waittill(Flag::named("never")), soldier.wait(ms(1500))).await.is_none())
    });
    private.turns(1, 2600);
    private.scripts.update(&mut private.crowd, &private.events).unwrap();
    private.scripts.notify(&mut private.crowd, private.actor, FLAG).unwrap();
    assert_eq!((&*log.take(), &*private.effects()), ("", "step_run_dirt@500 step_run_dirt@1500 step_run_dirt@2500"));
    private.scripts.notify(&mut private.crowd, private.actor, HALT).unwrap();
    private.turns(1, 1499);
    assert_eq!((&*log.take(), &*private.effects()), ("halted", ""));
    private.turns(1, 1);
    assert_eq!(log.take(), "true");
}

#[test]
fn a_script_waits_for_a_pose_and_for_a_scene() {
    let (mut private, log) = running(async |soldier, log| {
        soldier.set_pose_movement(Pose::Stand, None).await?;
        soldier.set_pose_movement(Pose::Prone, Movement::Walk).await?;
        log.add(soldier.with(|soldier| Ok(soldier.crowd().now()))?)?;
        let scene = || soldier.scripted(FLAG, node("staged_salute"), Transform::IDENTITY, Transform::IDENTITY);
        log.note(&scene().await?.unwrap())?;
        log.add(scene().await?.is_none())
    });
    private.turns(13, 100);
    private.scripts.notify(&mut private.crowd, private.actor, Soldier::END_SEQUENCE).unwrap();
    assert_eq!(log.take(), "0.800000 s, end@1200, true");
}

#[test]
fn a_script_that_fails_ends_alone() {
    let (mut private, log) = running(async |soldier, _| {
        soldier.wait(ms(1)).await;
        soldier.with(|_| soldier.variables().map(drop))
    });
    let (own, kept) = (log.clone(), Rc::new(RefCell::new(None)));
    let keep = kept.clone();
    let second = async move |soldier: Soldier| {
        soldier.wait(ms(1)).await;
        keep.replace(Some(soldier));
        own.add("second")
    };
    private.scripts.thread(&mut private.crowd, private.actor, second).unwrap();
    assert!(private.try_turn(10).unwrap_err().to_string().contains("inside `with`"));
    assert_eq!((&*log.take(), private.try_turn(10)), ("second", Ok(())));
    assert_eq!(kept.take().unwrap().variables().unwrap_err().kind(), ErrorKind::StaleActor);
}

#[test]
fn the_crowd_comes_back_from_a_script_that_panics() {
    let (mut private, _) = running(async |soldier, _| {
        soldier.wait(ms(1)).await;
        soldier.with(|_| panic!("on purpose"))
    });
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| private.try_turn(10))).is_err());
    assert_eq!(private.variables().script, "test");
    private.turns(1, 10);
}

#[test]
fn a_script_reads_its_notes_after_the_crowd_has_moved_to_another_bank() {
    let (mut private, log) = running(async |soldier, log| {
        soldier.set(play("arms_reload"))?;
        log.note(&soldier.waittill(FLAG).await)
    });
    private.turns(1, 50);
    let mut tables = throng_formats::bank::BankData::copy(&BYTES).unwrap().tables().to_buf();
    tables.space[0].metres_per_unit = 2.0;
    let saved = private.scripts.soldiers().snapshot(&private.crowd);
    private.crowd.move_to(Bank::from_bytes(&tables.to_bytes()).unwrap()).unwrap();
    *private.scripts.soldiers() = Soldiers::restore(&private.crowd, &saved).unwrap();
    private.turns(1, 100);
    assert_eq!(log.take(), "clip out@100");
}

#[test]
fn a_wait_for_a_clip_that_is_interrupted_ends_and_says_why() {
    type Interrupt = fn(&mut throng::tree::TreeCommands);
    let ways: [(Interrupt, Interruption); 4] = [
        (|tree| _ = tree.clear(node("arms_reload"), ms(200)).unwrap(), Interruption::Faded),
        (|tree| _ = tree.clear(node("body"), ms(0)).unwrap(), Interruption::Faded),
        (|tree| _ = tree.set(Set::new(node("arms_reload"))).unwrap(), Interruption::Unflagged),
        (|tree| _ = tree.stop_using_tree(), Interruption::TreeGone),
    ];
    for ((interrupt, why), wait) in ways.into_iter().flat_map(|way| (0..3).map(move |wait| (way, wait))) {
        let (mut private, log) = running(async move |soldier, log| {
            soldier.set(play("arms_reload"))?;
            let note = match wait {
                0 => soldier.do_note_tracks(FLAG).await?,
                1 => soldier.waittill_match(FLAG, "reload done").await,
                // The interruption comes before the wait does.
                _ => {
                    soldier.wait(ms(160)).await;
                    soldier.waittill(FLAG).await
                }
            };
            log.add(format!("{} {:?}", note.text(), note.interruption()))
        });
        private.turns(1, 150);
        interrupt(&mut private.crowd.tree(private.actor).unwrap());
        private.turns(2, 20);
        assert_eq!(log.take(), format!("interrupted {:?}", Some(why)));
        assert!(!private.scripts.is_running(private.actor));
    }
}

#[test]
fn a_wait_for_a_flag_that_is_still_to_be_set_or_whose_clip_has_ended_goes_on() {
    let (mut private, log) = running(async |soldier, log| {
        loop {
            log.note(&soldier.waittill_match(FLAG, "end").await)?;
        }
    });
    for _ in 0..2 {
        private.turns(2, 100);
        private.crowd.tree(private.actor).unwrap().set(play("arms_reload")).unwrap();
        private.turns(5, 100);
        private.crowd.tree(private.actor).unwrap().clear(node("arms_reload"), ms(0)).unwrap();
    }
    assert_eq!(log.take(), "end@600, end@1300");
}

#[test]
fn a_way_to_a_pose_whose_step_is_interrupted_ends_its_wait() {
    let (mut private, log) = running(async |soldier, log| {
        let outcome = soldier.set_pose_movement(Pose::Crouch, Movement::Stop).await;
        log.add(format!("{:?}", outcome.clone().map_err(|error| error.kind())))?;
        outcome
    });
    private.turns(1, 100);
    private.crowd.tree(private.actor).unwrap().set(play("toss_grenade")).unwrap();
    private.turns(1, 50);
    assert_eq!((log.take(), private.effects()), ("Err(Interrupted)".into(), "Interrupted(Faded)@150".into()));
    assert_eq!((private.variables().pose, private.calls().destination()), (Pose::Stand, None));
}

#[test]
fn a_wait_for_a_loop_that_has_gone_round_ends_when_it_is_interrupted() {
    let (mut private, log) = running(async |soldier, log| {
        soldier.set(play("walk_stand"))?;
        soldier.waittill_match(FLAG, "end").await;
        soldier.clear(node("walk_stand"), ms(200))?;
        log.add(soldier.waittill(FLAG).await.text().to_owned())
    });
    private.turns(200, 20);
    assert_eq!(log.take(), "interrupted");
}

#[test]
fn a_timer_stands_still_while_its_soldier_is_frozen() -> Result<()> {
    let (mut private, log) = running(async |soldier, log| {
        soldier.wait(ms(300)).await;
        log.add("done")
    });
    private.crowd.actor(private.actor)?.set_time_scale(0.0)?;
    private.crowd.actor(private.actor)?.at(throng::Time::from_millis(700)).set_time_scale(1.0)?;
    private.turns(1, 999);
    assert_eq!(log.take(), "");
    private.turns(1, 1);
    assert_eq!(log.take(), "done");
    Ok(())
}
