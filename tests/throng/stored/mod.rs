//! Files that each format version has stored, kept in `tests/data/stored`, and what they played then.
//!
//! No bank or snapshot in that folder is ever written again, and a transcript changes only where `CHANGELOG.md` lists a
//! corrected result. A new version or layout gets folders of its own.

mod actors;
mod record;
mod transcript;

use std::fs;
use std::path::{Path, PathBuf};
use throng::tree::behaviour::Soldiers;
use throng::{Bank, Crowd};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/stored")
}

/// All that a version's files hold and play, as text.
fn play(version: &Path) -> String {
    let read = |name: &str| fs::read(version.join(name)).unwrap();
    let actors = String::from_utf8(read("actors.txt")).unwrap();
    let actors = Vec::from_iter(actors.lines().map(|id| throng::ActorId::from_bits(id.parse().unwrap()).unwrap()));
    if version.to_string_lossy().ends_with(actors::ENDING) {
        return actors::play(version, &actors);
    }
    let [bank, soldiers_bank] = ["all.throng", "soldiers.throng"].map(|name| Bank::open(version.join(name)).unwrap());
    [&bank, &soldiers_bank].into_iter().for_each(|bank| bank.verify().unwrap());
    let squad = Crowd::restore(soldiers_bank, &read("soldiers.crowd")).unwrap();
    let soldiers = Soldiers::restore(&squad, &read("soldiers.state")).unwrap();
    let crowd = Crowd::restore(bank.clone(), &read("all.crowd")).unwrap();
    [transcript::of_bank(&bank), transcript::of_crowd(crowd, &actors), transcript::of_soldiers(squad, soldiers)]
        .concat()
}

/// Words must be equal, and numbers with a point may differ as the back ends' palettes do.
fn agrees(found: &str, expected: &str) -> bool {
    let is_near = |(found, expected): (&str, &str)| match (found.parse::<f64>(), expected.parse::<f64>()) {
        (Ok(a), Ok(b)) if expected.contains('.') => (a - b).abs() <= 2e-4,
        _ => found == expected,
    };
    found.split(' ').count() == expected.split(' ').count() && found.split(' ').zip(expected.split(' ')).all(is_near)
}

#[test]
fn banks_and_snapshots_of_every_version_open_and_play_as_they_did() {
    for (ending, write) in [("", record::write as fn(&Path)), (actors::ENDING, actors::write)] {
        let present = folder().join(record::present_versions() + ending);
        if !present.exists() {
            write(&present);
            fs::write(present.join("expected.txt"), play(&present)).unwrap();
            panic!("{} was missing and has been written; look it over and commit it", present.display());
        }
    }
    for version in fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path()) {
        let (found, expected) = (play(&version), fs::read_to_string(version.join("expected.txt")).unwrap());
        for (line, (found, expected)) in (1..).zip(found.lines().zip(expected.lines())) {
            assert!(agrees(found, expected), "{}/expected.txt:{line}: `{found}`", version.display());
        }
        assert_eq!(found.lines().count(), expected.lines().count(), "in {}", version.display());
    }
}

#[test]
fn a_snapshot_holds_the_same_when_it_is_written_again_in_the_present_layout() {
    let version = folder().join("bank-1-snapshot-2-actors");
    let [game, faction] = ["game.throng", "faction.throng"].map(|name| Bank::open(version.join(name)).unwrap());
    let keyed = fs::read(version.join("joined.crowd")).unwrap();
    let shaped = Crowd::restore(game.join(&faction).unwrap(), &keyed).unwrap().snapshot();
    assert_eq!(throng::first_difference(&keyed, &shaped), Ok(None));
    assert!(shaped.len() < keyed.len() * 2 / 3, "{} bytes from {}", shaped.len(), keyed.len());
}
