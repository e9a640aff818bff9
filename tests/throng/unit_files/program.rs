//! `throng new`, `throng inspect` on a model file, and unit files in a mod.

use super::art::*;
use crate::manual::blocks;
use crate::program::Workshop;
use serde_json::json;
use throng_baker::Baker;
use throng_sandbox::army;
use throng_sandbox::gltf_writer::{Document, Node};

/// A folder with the made-up knight and his gear in `art/`.
fn workshop() -> Workshop {
    let shop = Workshop(tempfile::tempdir().unwrap());
    files().into_iter().for_each(|(path, bytes)| shop.write(&format!("art/{path}"), bytes));
    shop
}

fn file_count(shop: &Workshop) -> usize {
    std::fs::read_dir(shop.0.path().join("art")).unwrap().count()
}

#[test]
fn new_writes_what_a_dry_run_shows_and_that_bakes() {
    let shop = workshop();
    let dry = shop.json("new art --dry-run");
    assert_eq!((file_count(&shop), &dry["units"][0]["file"]), (3, &json!("knight.unit.toml")));
    assert!(shop.output("new art").contains("knight.unit.toml"));
    assert_eq!(shop.read("art/knight.unit.toml"), dry["units"][0]["text"].as_str().unwrap().as_bytes());
    assert_eq!((file_count(&shop), &shop.json("bake art -o a.throng")["units"]), (4, &json!(1)));
}

#[test]
fn new_leaves_a_character_that_has_a_unit_file_alone() {
    for (name, text) in [("Knight.unit.toml", "half = "), ("hero.unit.toml", "model = 'knight.glb'")] {
        let shop = workshop();
        shop.write(&format!("art/{name}"), text);
        let report = shop.json("new art");
        assert_eq!([&report["units"], &report["kept"]], [&json!([]), &json!([name])]);
        assert_eq!((file_count(&shop), shop.read(&format!("art/{name}"))), (4, text.into()));
    }
    let shop = workshop();
    shop.write("art/knight.unit.toml", "model = 'axe.glb'");
    assert_eq!(shop.json("new art")["units"][0]["file"], "knight_2.unit.toml");
    assert_eq!(shop.read("art/knight.unit.toml"), b"model = 'axe.glb'");
}

#[test]
fn a_file_that_appears_after_the_proposal_is_not_overwritten() {
    let shop = workshop();
    let folder = shop.0.path().join("art");
    let proposal = Baker::new().input(&folder).propose_units().unwrap();
    shop.write("art/knight.unit.toml", "mine");
    assert!(proposal.units[0].write(&folder).unwrap_err().to_string().contains("cannot be made as a new file"));
    assert_eq!((file_count(&shop), shop.read("art/knight.unit.toml")), (4, b"mine".into()));
}

#[test]
fn new_says_why_it_writes_nothing() {
    let shop = workshop();
    shop.refuses("new art/knight.glb", 1, "give a folder");
    shop.refuses("new nowhere", 1, "nowhere");
    shop.write("things/axe.glb", shop.read("art/axe.glb"));
    shop.refuses("new things", 1, "there is no character");
    shop.write("mod/art/actors/a.xml", "<actor/>");
    shop.refuses("new mod", 1, "it is a 0 A.D. mod");
    shop.write("art/torn.glb", &shop.read("art/knight.glb")[..100]);
    shop.refuses("new art", 1, "torn.glb");
    assert_eq!(file_count(&shop), 4);
}

#[test]
fn inspect_lists_a_model_files_takes_meshes_and_joints() {
    let shop = workshop();
    let listed = shop.json("inspect art/knight.glb");
    assert_eq!(listed["takes"][1], json!({ "name": "Swing", "duration": 2.0, "nodes": 1, "curves": [] }));
    let mesh = |name: &str| listed["meshes"].as_array().unwrap().iter().find(|mesh| mesh["name"] == name).unwrap();
    assert_eq!(
        *mesh("Club"),
        json!({ "name": "Club", "vertices": 3, "triangles": 1, "skinned": false, "joint": "hand" })
    );
    assert_eq!(
        (&mesh("Cape")["skinned"], &listed["joints"][4]),
        (&json!(true), &json!({ "name": "hand", "parent": "hips" }))
    );
    let text = shop.output("inspect art/knight.glb");
    assert!(text.starts_with("art/knight.glb: 7 takes, 4 meshes, 5 joints") && text.contains("\n    hand\n"), "{text}");

    let nodes = vec![Node::new("hull", None, glam::Vec3::ZERO), Node::new("turret", Some(0), glam::Vec3::Y)];
    let meshes = vec![rigid("hull", Some(0)), rigid("turret", Some(1))];
    shop.write("tank.glb", Document { nodes, meshes, ..Document::default() }.to_glb());
    assert_eq!(shop.json("inspect tank.glb")["joints"][1], json!({ "name": "turret", "parent": "hull" }));
}

#[test]
fn a_mods_unit_files_are_picked_as_its_templates_are() {
    let units = |picks: &[&str]| {
        let bank = bank_of(picks.iter().copied().fold(Baker::new().input_files("army", army::files()), Baker::unit));
        Vec::from_iter(bank.units().map(|unit| unit.name().to_owned()))
    };
    assert_eq!(units(&["Units/Footman"]), ["units/footman"]);
    assert_eq!(units(&["gaia/tree"]), ["gaia/tree"]);
    assert_eq!(units(&["units/footman", "gaia/tree"]), ["gaia/tree", "units/footman"]);
}

#[test]
fn the_tutorial_shows_what_new_writes_and_three_units_take_sixty_lines_at_most() {
    let units = Baker::new().input_files("characters", army::characters::files()).propose_units().unwrap().units;
    let shown = blocks(include_str!("../../../docs/tutorial.md"), "toml").next().unwrap();
    assert_eq!(shown, units.iter().find(|unit| unit.model == "footman.glb").unwrap().text);
    let lines = units.iter().flat_map(|unit| unit.text.lines()).filter(|line| !line.is_empty());
    assert!(units.len() == 3 && lines.count() <= 60);
}
