//! The mixed game under `ggrs`, a rollback library. Its sync-test session plays every frame several times, from saved
//! states, and compares their checksums.

use super::art::BANKS;
use super::game::{Mix, Rules};
use crate::properties::host::Game;
use ggrs::{Config, GgrsError, GgrsRequest, PredictRepeatLast, SessionBuilder};
use throng::ms;

struct TwoPlayers;

impl Config for TwoPlayers {
    type Input = u16;
    type InputPredictor = PredictRepeatLast;
    /// The game, and a snapshot of its crowd.
    type State = (Mix, Vec<u8>);
    type Address = ();
}

const FRAMES: u16 = 40;
const ROLLED_BACK: usize = 4;

/// `meddle` runs before each frame. Gives how many frames were played, those that were played again included.
fn run_session(mut meddle: impl FnMut(&mut Mix)) -> Result<usize, GgrsError> {
    let builder = SessionBuilder::<TwoPlayers>::new().with_num_players(2)?.with_check_distance(ROLLED_BACK);
    let (mut session, mut game, mut played) =
        (builder.start_synctest_session()?, Mix::new(&BANKS[0], 12, 1, Rules::ALL), 0);
    for frame in 0..FRAMES {
        session.add_local_input(0, frame)?;
        session.add_local_input(1, frame / 3)?;
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let checksum = game.crowd.lockstep_hash().into();
                    cell.save(frame, Some((game.clone(), game.crowd.snapshot())), Some(checksum));
                }
                // A game may keep either copies or snapshots.
                GgrsRequest::LoadGameState { cell, frame } => {
                    let (saved, snapshot) = cell.load().unwrap();
                    let mut crowd = game.crowd;
                    crowd.clone_from(&saved.crowd);
                    game = saved;
                    game.crowd = crowd;
                    if frame % 2 == 0 {
                        game.load(game.crowd.bank().clone(), &snapshot).unwrap();
                    }
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    if inputs[0].0 == FRAMES / 2 {
                        game.add_faction();
                    }
                    game.seed = u64::from(inputs[0].0) << 32 | u64::from(inputs[1].0) << 16;
                    game.command();
                    meddle(&mut game);
                    game.advance(ms(100));
                    played += 1;
                }
            }
        }
    }
    Ok(played)
}

#[test]
fn a_sync_test_session_finds_no_desync() {
    let played = run_session(|_| {}).unwrap();
    assert!(played > usize::from(FRAMES) * ROLLED_BACK, "only {played} frames were played");
}

#[test]
fn a_sync_test_session_catches_a_game_that_aims_by_state_that_it_does_not_save() {
    let mut unsaved = 0.0;
    let outcome = run_session(|game| {
        unsaved += 0.001;
        let aim = throng::Aim::joint(game.crowd.bank().name("j2").unwrap()).yaw(unsaved);
        let actor = game.ids().into_iter().find(|&actor| game.crowd.contains(actor)).unwrap();
        game.crowd.actor(actor).unwrap().aim(aim).unwrap();
    });
    assert!(matches!(outcome, Err(GgrsError::MismatchedChecksum { .. })), "{outcome:?}");
}
