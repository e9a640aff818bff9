//! How long masks last, and that a crowd never runs out of those that trees and graphs make.

use crate::fixtures::*;
use crate::trees::puppet::Puppet;
use glam::Vec3;
use throng::tree::Set;
use throng::*;
use throng_baker::Baker;
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Node, Take};

fn numbered(crowd: &mut Crowd, rig: RigId, number: u32) -> Result<MaskId> {
    crowd.add_mask(rig, &[("arm", (number + 1) as f32 / 100_000.0)])
}

#[test]
fn a_tree_has_its_masks_when_the_game_has_taken_all_of_its_own() {
    let mut p = Puppet::demo();
    let rig = p.crowd.bank().rig("puppet.glb").unwrap();
    let masks = Vec::from_iter((0..65_535).map(|number| numbered(&mut p.crowd, rig, number).unwrap()));
    assert!(numbered(&mut p.crowd, rig, 70_000).unwrap_err().to_string().contains("remove_mask"));
    p.cut("idle", 1.0).cut("wave", 1.0).shares("leg", "idle 1").shares("arm", "idle 0.5, wave 0.5");

    p.crowd.remove_mask(masks[7]).unwrap();
    p.update(1);
    assert_ne!(numbered(&mut p.crowd, rig, 70_000).unwrap(), masks[7]);
}

#[test]
fn a_removed_mask_is_refused_but_lasts_for_what_uses_it() {
    let (mut solo, rig) = (Solo::playing(clip("Flat")), STICK.rig("stick.glb").unwrap());
    let [playing, waiting] = [0.5, 1.0].map(|weight| solo.crowd.add_mask(rig, &[("arm", weight)]).unwrap());
    solo.plain().stage(Stage::over(0)).play(clip("Up").mask(playing)).unwrap();
    solo.plain().stage(Stage::over(0)).at(at(50_000)).play(clip("Down").mask(waiting)).unwrap();
    [playing, waiting].into_iter().for_each(|mask| solo.crowd.remove_mask(mask).unwrap());
    assert_eq!(solo.plain().play(clip("Up").mask(playing)).unwrap_err().kind(), ErrorKind::ForeignHandle);

    let mut memory = Vec::new();
    for turn in 0..4000 {
        let mut twin = (turn % 50 == 0).then(|| Crowd::restore(STICK.clone(), &solo.crowd.snapshot()).unwrap());
        for crowd in [&mut solo.crowd].into_iter().chain(&mut twin) {
            let mask = numbered(crowd, rig, turn).unwrap();
            crowd.remove_mask(mask).unwrap();
            crowd.advance(ms(10), &mut Events::new()).unwrap();
        }
        assert!(twin.is_none_or(|twin| twin.lockstep_hash() == solo.crowd.lockstep_hash()));
        memory.push(solo.crowd.memory());
    }
    assert!(memory[3000..].iter().max() <= memory[..1000].iter().max());
    assert_near(solo.angle(), 45.0, 0.01);
    solo.step(ms(20_000));
    assert_near(solo.angle(), -90.0, 0.01);
}

/// Joints that a tree covers one by one: `base` puts each at x = 1, and the leaf of its own name at x = 3.
const PARTS: usize = 13;

fn patchwork() -> Bank {
    let name = |part: usize| format!("p{part}");
    let mut nodes = vec![Node::new("hips", None, Vec3::Y)];
    nodes.extend((1..=PARTS).map(|part| Node::new(&name(part), Some(0), Vec3::ZERO)));
    let hold = |node, x: f32| {
        let keys = Keys::Translation(vec![Vec3::X * x; 2]);
        Channel { node, interpolation: Interpolation::Linear, times: vec![0.0, 1.0], keys }
    };
    let mut takes = vec![Take { name: "base".into(), channels: (1..=PARTS).map(|part| hold(part, 1.0)).collect() }];
    takes.extend((1..=PARTS).map(|part| Take { name: name(part), channels: vec![hold(part, 3.0)] }));
    let model = Document { nodes, skin: (0..=PARTS).collect(), meshes: vec![], takes }.to_glb();
    let tree = format!("base \n parts {{ {} }}", Vec::from_iter((1..=PARTS).map(name)).join("\n"));
    let baker = Baker::new().input_files("", [("patchwork.glb", model), ("patchwork.atr", tree.into())]);
    Bank::from_bytes(baker.root_motion(false).bake().unwrap().bytes()).unwrap()
}

#[test]
fn the_masks_that_a_tree_no_longer_uses_are_freed_with_no_effect_on_the_hash() {
    let bank = patchwork();
    let tree = bank.tree_info(bank.tree("patchwork").unwrap()).unwrap();
    let (mut solo, mut most) = (Solo::new(&bank, tree.id()), 0);
    let mut twin = solo.crowd.clone();
    for choice in 0..1u32 << PARTS {
        if choice % 700 == 0 {
            twin = Crowd::restore(bank.clone(), &solo.crowd.snapshot()).unwrap();
        }
        for crowd in [&mut solo.crowd, &mut twin] {
            // Each part's leaf gets a weight of 0 or 1, and the base is alone elsewhere, so it has a mask for each choice.
            let mut calls = crowd.tree(solo.actor).unwrap();
            calls.set(Set::new(tree.node("base").unwrap()).blend(ms(0))).unwrap();
            calls.set(Set::new(tree.node("parts").unwrap()).weight(20_000.0).blend(ms(0))).unwrap();
            for part in 0..PARTS {
                let leaf = Set::new(tree.node(&format!("p{}", part + 1)).unwrap());
                calls.set(leaf.weight((choice >> part & 1) as f32).blend(ms(0))).unwrap();
            }
            crowd.advance(ms(10), &mut Events::new()).unwrap();
        }
        assert_eq!(solo.crowd.lockstep_hash(), twin.lockstep_hash());
        assert_near(solo.joint_at("p3", solo.crowd.now()).x, if choice & 4 == 0 { 1.0 } else { 3.0 }, 1e-3);
        most = most.max(solo.crowd.memory());
    }
    assert_eq!(solo.crowd.snapshot(), twin.snapshot());
    // All 8,192 would take a megabyte.
    assert!((100_000..500_000).contains(&most), "{most} bytes");
}

#[test]
fn a_mask_that_was_added_twice_lasts_until_it_is_removed_twice() {
    let (mut crowd, rig) = (Crowd::new(STICK.clone()), STICK.rig("stick.glb").unwrap());
    let [first, second] = [(); 2].map(|()| numbered(&mut crowd, rig, 0).unwrap());
    let mut crowd = Crowd::restore(STICK.clone(), &crowd.snapshot()).unwrap();
    assert_eq!([first, second, first].map(|mask| crowd.remove_mask(mask).is_ok()), [true, true, false]);
}
