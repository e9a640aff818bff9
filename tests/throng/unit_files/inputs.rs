//! Unit files among a bake's inputs, with their drivers, and in banks that are joined.

use super::art::*;
use crate::fixtures::{Solo, at};
use crate::graphs::ops::graph;
use throng::*;
use throng_baker::Baker;

/// The unit `u`, whose `driver` is a graph that plays one clip, or a tree. Its states play another clip.
fn driven(driver: &str, clip: &str) -> Bank {
    let unit = format!("model = 'knight.glb'\nmeshes = ['Body', 'Sword']\ndriver = '{driver}'\nstates.idle = 'Idle'");
    let drivers = [("g.animgraph.json", graph(|g| g.clip(clip))), ("T.atr", "swing".into()), ("u.unit.toml", unit)];
    Bank::from_bytes(baker(&drivers).bake().unwrap().bytes()).unwrap()
}

#[test]
fn a_unit_spawns_under_its_driver_unless_the_game_gives_another() {
    let bank = driven("g.animgraph.json", "Swing");
    let mut solo = spawn(&bank, "u");
    assert_eq!(solo.crowd.driver(solo.actor).unwrap(), DriverId::Graph(bank.graph("g").unwrap()));
    solo.step(ms(1000));
    assert_at(solo.place_of("Sword").translation(), [0.0, 2.0, 1.5]);

    let mut solo = Solo::new(&bank, Spawn::from(bank.unit("u").unwrap()).driver(DriverId::States));
    solo.step(ms(1000));
    assert_at(solo.place_of("Sword").translation(), [0.0, 1.5, 1.5]);

    let bank = driven("T.atr", "Swing");
    let solo = spawn(&bank, "u");
    assert_eq!(solo.crowd.driver(solo.actor).unwrap(), DriverId::Tree(bank.tree("t").unwrap()));
}

#[test]
fn a_driver_for_another_rig_is_refused() {
    let unit = "model = 'axe.glb'\ndriver = 't.atr'";
    let error = baker(&[("t.atr", "swing"), ("u.unit.toml", unit)]).bake().unwrap_err().to_string();
    assert!(error.starts_with("art/u.unit.toml:2: the clips of t.atr are on the rig `knight.glb`"), "{error}");
}

#[test]
fn a_joined_bank_keeps_each_units_driver_and_sockets() {
    let both = driven("g.animgraph.json", "Swing").join(&driven("g.animgraph.json", "Shoot")).unwrap();
    for (unit, height) in [("u", 1.75), ("u~2", 2.5)] {
        let mut solo = spawn(&both, unit);
        solo.step(ms(500));
        assert_at(solo.place_of("Sword").translation(), [0.0, height, 1.5]);
    }
    let lines = "meshes = ['Sword']\nsockets.tip = { at = 'hand', offset = [1, 0, 0] }";
    let both = bank_of(baker::<&str>(&[])).join(&bake(lines)).unwrap();
    assert_at(spawn(&both, "u").joint_at("tip", at(0)), [1.0, 1.5, 1.0]);
}

#[test]
fn a_unit_file_alone_brings_what_it_names_and_an_edit_reuses_every_clip() {
    let folder = tempfile::tempdir().unwrap();
    let write = |path: &str, bytes: &[u8]| std::fs::write(folder.path().join(path), bytes).unwrap();
    files().iter().for_each(|(path, bytes)| write(path, bytes));
    write("torch.unit.toml", b"model = 'axe.glb'");
    let unit = "model = 'knight.glb'\nstates.walk = 'Walk'\nprops = [{ model = 'torch.unit.toml', at = 'hand' }]";
    write("u.unit.toml", unit.as_bytes());
    let baker = Baker::new().input(folder.path().join("u.unit.toml"));
    let cached = baker.clone().cache(folder.path().join(".cache"));
    let bank = bank_of(cached.clone());
    assert_eq!(spawn(&bank, "u").outfit(), "Axe Body Cape Club Sword");
    assert!(bank.unit("torch").is_err() && bank.mesh("arrow.glb#Arrow").is_err());

    write("u.unit.toml", format!("meshes = ['Body']\n{unit}").as_bytes());
    let again = cached.bake().unwrap();
    assert_eq!(again.reused_clip_count(), again.clips().len());
    assert!(again.bytes() == baker.bake().unwrap().bytes());
    assert_eq!(spawn(&Bank::from_bytes(again.bytes()).unwrap(), "u").outfit(), "Axe Body");
}
