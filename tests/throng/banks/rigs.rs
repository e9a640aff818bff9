//! Which rigs become one, and what then plays on them.

use super::*;
use crate::fixtures::sample_path;
use throng_baker::{ClipSettings, Geometry, Reference};
use throng_formats::bank::BankData;

fn hero() -> Figure {
    Figure::new().tip("Plume", "Head").tip("Tail", "Hips").body(0.4).take("Walk", 2, 0.1)
}

fn moves() -> Figure {
    Figure::new().take("Dance", 3, 1.5)
}

/// Plays each clip and then a blend of them, and checks the actor's bounds throughout.
fn assert_bounded<'a>(bank: &Bank, body: impl Into<Spawn<'a>>, clips: &[&str]) {
    let mut solo = Solo::new(bank, body);
    for (clip, fade) in clips.iter().map(|clip| (clip, 0)).chain(clips.iter().map(|clip| (clip, 900))) {
        solo.plain().cross_fade(bank.clip(clip).unwrap(), ms(fade)).unwrap();
        for _ in 0..25 {
            solo.step(ms(40));
            assert!(!vertices(&solo).is_empty());
        }
    }
}

#[test]
fn clips_that_were_baked_alone_play_on_the_first_banks_rig_as_in_one_bake() {
    let (hero, moves) = (hero(), moves());
    let (first, second) = (bake(baker(&[("hero.glb", &hero)])), bake(baker(&[("moves.glb", &moves)])));
    let (joined, together) = (first.join(&second).unwrap(), bake(baker(&[("hero.glb", &hero), ("moves.glb", &moves)])));
    let rig = first.rig("hero.glb").unwrap();
    assert_eq!((joined.rigs().count(), joined.meshes().count()), (1, first.meshes().count()));

    let dance = joints_in(&joined, rig, "Dance");
    assert_eq!(dance, joints_in(&second, second.rig("moves.glb").unwrap(), "Dance"));
    let expected = joints_in(&together, together.rig("hero.glb").unwrap(), "Dance");
    let places = |numbers: &[f32]| Vec::from_iter(numbers.iter().copied().skip(3).step_by(4));
    let bound = |bank: &Bank| bank.clip_info(bank.clip("Dance").unwrap()).unwrap().error_bound();
    assert_within(&places(&dance), &places(&expected), bound(&second) + bound(&together));
    assert_eq!(joints_in(&joined, rig, "Walk"), joints_in(&first, rig, "Walk"));
    assert_bounded(&joined, rig, &["Walk", "Dance"]);

    let reach_of_a_blend = |bank: &Bank| {
        let mut solo = Solo::new(bank, bank.rig("hero.glb").unwrap());
        ["Walk", "Dance"].into_iter().for_each(|clip| _ = solo.plain().blend(bank.clip(clip).unwrap(), ms(0)).unwrap());
        solo.step(ms(100));
        solo.crowd.span().bounds(solo.actor).unwrap().max().x
    };
    assert_within(&[reach_of_a_blend(&joined)], &[reach_of_a_blend(&together)], 0.01);
}

#[test]
fn a_node_that_only_the_second_bake_folded_away_is_unfolded() {
    let stage = || Node {
        rotation: Quat::from_rotation_x(0.7),
        scale: Vec3::splat(0.5),
        ..Node::new("Armature", None, Vec3::new(0.2, 0.0, 3.0))
    };
    // The hero's take moves that node, so it is a joint there.
    let first = bake(baker(&[("hero.glb", &Figure::new().under(stage()).body(0.4).take("Walk", 2, 0.1))]));
    let mut moves = moves().take("Shrug", 2, 0.3).under(stage());
    moves.0.takes.iter_mut().flat_map(|take| &mut take.channels).for_each(|channel| channel.node += 1);
    let additive = ClipSettings::new().additive(Reference::FirstFrame);
    let second = bake(baker(&[("moves.glb", &moves)]).root_motion(false).clip("Shrug", additive));
    let joined = first.join(&second).unwrap();
    let (rig, own_rig) = (first.rig("hero.glb").unwrap(), second.rig("moves.glb").unwrap());
    assert_within(&joints_in(&joined, rig, "Dance"), &joints_in(&second, own_rig, "Dance"), 2e-4);
    assert_bounded(&joined, rig, &["Walk", "Dance"]);

    let shrugging_hand = |bank: &Bank, rig: RigId| {
        let mut solo = Solo::new(bank, rig);
        solo.plain().play(bank.clip("Dance").unwrap()).unwrap();
        solo.plain().stage(Stage::additive(0)).play(bank.clip("Shrug").unwrap()).unwrap();
        solo.step(ms(200));
        vertices(&solo);
        <[f32; 3]>::from(solo.joint_at("LeftHand", solo.crowd.now()))
    };
    assert_within(&shrugging_hand(&joined, rig), &shrugging_hand(&second, own_rig), 2e-4);
}

#[test]
fn a_file_of_clips_may_have_tips_that_the_character_lacks() {
    let first = bake(baker(&[("hero.glb", &hero())]));
    let second = bake(baker(&[("moves.glb", &Figure::new().tip("Head_end", "Head").take("Dance", 1, 0.2))]));
    let found = joints_in(&first.join(&second).unwrap(), first.rig("hero.glb").unwrap(), "Dance");
    assert_eq!(found, joints_in(&second, second.rig("moves.glb").unwrap(), "Dance"));
}

#[test]
fn clips_for_another_build_join_only_if_they_are_baked_with_the_character() {
    let mut giant = moves();
    giant.0.nodes.iter_mut().skip(1).for_each(|node| node.translation *= 1.2);
    let first = bake(baker(&[("hero.glb", &hero())]));
    let rig = first.rig("hero.glb").unwrap();
    let apart = first.join(&bake(baker(&[("giant.glb", &giant)]))).unwrap();
    let refusal = Solo::new(&apart, rig).plain().play(apart.clip("Dance").unwrap()).map(drop).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::WrongRig);

    let second = bake(baker(&[("hero.glb", &hero()), ("giant.glb", &giant)]));
    let joined = first.join(&second).unwrap();
    assert_eq!(Vec::from_iter(joined.clips().map(|clip| clip.name())), ["hero.glb#Walk", "giant.glb#Dance"]);
    assert_eq!((joined.rigs().count(), joined.meshes().count()), (1, first.meshes().count()));
    assert_eq!(joints_in(&joined, rig, "Dance"), joints_in(&second, second.rig("hero.glb").unwrap(), "Dance"));
}

#[test]
fn the_first_banks_clips_play_on_a_larger_mesh_within_its_bounds() {
    let without_envelopes = |baker: Baker| {
        let mut tables = BankData::copy(baker.bake().unwrap().bytes()).unwrap().tables().to_buf();
        tables.envelopes.clear();
        Bank::from_bytes(&tables.to_bytes()).unwrap()
    };
    // The first release wrote no envelopes.
    for open in [bake, without_envelopes] {
        let first = open(baker(&[("hero.glb", &hero())]));
        let second = open(baker(&[("ogre.glb", &Figure::new().body(2.5))]));
        let third = open(baker(&[("moves.glb", &moves())]));
        for joined in [first.join(&second).unwrap().join(&third), first.join(&third).unwrap().join(&second)] {
            let joined = joined.unwrap();
            assert_bounded(&joined, joined.mesh("ogre.glb#Body").unwrap(), &["Walk", "Dance"]);
            assert_bounded(&joined, first.rig("hero.glb").unwrap(), &["Walk", "Dance"]);
        }
    }
}

#[test]
fn another_character_keeps_its_rig_and_the_two_get_each_others_clips() {
    let ogre = Figure::new().body(2.5).take("Stomp", 1, 0.8);
    let (first, second) = (bake(baker(&[("hero.glb", &hero())])), bake(baker(&[("ogre.glb", &ogre)])));
    let joined = first.join(&second).unwrap();
    let [hero, ogre] = ["hero.glb", "ogre.glb"].map(|name| joined.rig(name).unwrap());
    let stomp = joints_in(&second, second.rig("ogre.glb").unwrap(), "Stomp");
    assert_eq!(joints_in(&joined, ogre, "Stomp"), stomp);
    assert_eq!(joints_in(&joined, hero, "ogre.glb#Stomp@hero.glb"), stomp);
    assert_eq!(joints_in(&joined, ogre, "Walk@ogre.glb"), joints_in(&first, hero, "Walk"));
    assert_bounded(&joined, ogre, &["Stomp", "Walk@ogre.glb"]);
    assert_bounded(&joined, hero, &["Walk", "Stomp@hero.glb"]);

    let third = bake(baker(&[("moves.glb", &moves())]));
    let all = joined.join(&third).unwrap();
    let [plain, copy] = ["Dance", "Dance@hero.glb"].map(|name| all.clip_info(all.clip(name).unwrap()).unwrap());
    assert_eq!([plain.rig().id(), copy.rig().id()], [ogre, hero], "the closer skeleton has the plain name");
    for again in [&first, &second, &third, &joined] {
        assert_eq!(all.join(again).unwrap().content_hash(), all.content_hash());
    }
}

#[test]
fn geometry_and_finished_palettes_may_be_in_either_bank_alone() {
    let ogre = Figure::new().body(2.5).take("Stomp", 1, 0.8);
    let bakers = [baker(&[("hero.glb", &hero())]), baker(&[("ogre.glb", &ogre)])];
    let distant = |bank: &Bank, rig: &str, clip: &str| {
        let mut solo = Solo::new(bank, bank.rig(rig).unwrap());
        solo.plain().play(bank.clip(clip).unwrap()).unwrap();
        solo.step(ms(330));
        let (mut frame, mut palettes) = (Frame::new(), Palettes::new());
        frame.set_tiers(&[Tier::FULL.finished()]).unwrap();
        let visible = [Visible::new(solo.actor, Transform::IDENTITY)];
        let plan = solo.crowd.span().plan(solo.crowd.now(), &visible, &mut frame).unwrap();
        let floats = plan.palette_len();
        let draw = plan.evaluate(palettes.at_least(floats)).unwrap()[0];
        (palettes.of(&draw).to_vec(), Vec::from_iter(bank.mesh_info(draw.mesh().unwrap()).unwrap().vertices()))
    };
    for rich in 0..2 {
        let bank = |place: usize| match bakers[place].clone() {
            baker if place == rich => bake(baker.finished_palettes_mm(20.0)),
            baker => bake(baker.geometry(Geometry::Omit)),
        };
        let (first, second) = (bank(0), bank(1));
        let joined = first.join(&second).unwrap();
        assert_eq!(distant(&joined, "hero.glb", "Walk"), distant(&first, "hero.glb", "Walk"));
        assert_eq!(distant(&joined, "ogre.glb", "Stomp"), distant(&second, "ogre.glb", "Stomp"));
    }
}

#[test]
#[ignore = "needs the sample data"]
fn two_bakes_of_0ad_units_share_their_clips_and_play_as_they_did() {
    let mod_folder = sample_path("0ad");
    let all = bake(Baker::new().input(&mod_folder));
    let units = Vec::from_iter(all.units().map(|unit| unit.name()));
    let banks = Vec::from_iter(units.iter().map(|&unit| bake(Baker::new().input(&mod_folder).unit(unit))));
    let joined = banks[1..].iter().fold(banks[0].clone(), |joined, bank| joined.join(bank).unwrap());
    assert!(joined.clips().count() < banks.iter().map(|bank| bank.clips().count()).sum());
    for (unit, own) in units.iter().zip(&banks) {
        super::whole::assert_same_unit(&joined, own, unit, 0.05);
    }
}
