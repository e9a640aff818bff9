//! Corrections on the built-in army, whose rigs are not humanoids: props, riders and tiers.

use crate::fixtures::*;
use throng::correction::*;
use throng::ultraviolet::Vec3;
use throng::*;

const ARM: [&str; 3] = ["arm_R", "forearm_R", "hand_R"];

fn rig_of(solo: &Solo, has: &str) -> RigId {
    let bank = solo.crowd.bank();
    let meshes = solo.crowd.span().models(solo.actor, solo.crowd.now()).unwrap().filter_map(|model| model.mesh);
    let mut rigs = meshes.filter_map(|mesh| bank.mesh_info(mesh).unwrap().rig().map(|rig| rig.id()));
    rigs.find(|&rig| bank.joint(rig, has).is_ok()).unwrap()
}

/// Where the prop in the right hand is drawn. It also holds the bounds to every vertex.
fn weapon(solo: &Solo, world: Transform, frame: &mut Frame, palettes: &mut Palettes) -> Vec3 {
    let (span, now, visible) = (solo.crowd.span(), solo.crowd.now(), [Visible::new(solo.actor, world)]);
    let model =
        span.models(solo.actor, now).unwrap().position(|model| model.point == Some(solo.name("weapon_R"))).unwrap();
    let plan = span.plan(now, &visible, frame).unwrap();
    let (floats, bounds) = (plan.palette_len(), span.bounds(solo.actor).unwrap().transformed(&world));
    let draws = plan.evaluate(palettes.at_least(floats)).unwrap();
    let mut vertices = draws.iter().flat_map(|draw| skinned(span.bank(), draw, palettes));
    assert!(vertices.all(|vertex| vertex.clamped(bounds.min(), bounds.max()) == vertex));
    draws.iter().find(|draw| usize::from(draw.model()) == model).unwrap().world().translation()
}

#[test]
fn a_weapon_follows_the_hand_to_its_target_in_every_tier_and_on_a_corrected_horse() {
    let baker =
        throng_baker::Baker::new().input_files("army", throng_sandbox::army::files()).finished_palettes_mm(20.0);
    let bank = Bank::from_bytes(baker.unit("units/swordsman").unit("units/rider").bake().unwrap().bytes()).unwrap();
    let world = Transform::from_array([0., 0., 2., 5., 0., 2., 0., 1., -2., 0., 0., 3.]);
    for (unit, rears) in [("units/swordsman", false), ("units/rider", false), ("units/rider", true)] {
        let mut solo = Solo::new(&bank, bank.unit(unit).unwrap());
        solo.step(ms(200));
        let rig = rig_of(&solo, "hand_R");
        let target = world.transform_point(solo.joint_at("arm_R", solo.crowd.now()) + Vec3::new(-0.1, 0.3, 0.3));
        solo.crowd.correct(solo.actor, Reach::new(&bank, rig, ARM).unwrap().to(target), 1.0, ms(0)).unwrap();
        if rears {
            let horse = solo.crowd.span().models(solo.actor, solo.crowd.now()).unwrap().next().unwrap().mesh.unwrap();
            let horse = bank.mesh_info(horse).unwrap().rig().unwrap();
            let root = horse.skeleton().joints().next().unwrap().name;
            let place = solo.crowd.span().model_socket(solo.actor, 0, solo.name(root), solo.crowd.now()).unwrap();
            let raised = Correction::model(
                bank.joint(horse.id(), root).unwrap(),
                Transform::from_translation([0.0, 0.25, 0.1]) * place,
            );
            solo.crowd.correct(solo.actor, raised, 1.0, ms(0)).unwrap();
        }
        solo.step(ms(10));
        for tier in
            [Tier::FULL, Tier::FULL.finished(), Tier::FULL.without_joints_below(1.0), Tier::FULL.finished().every(3)]
        {
            let (mut frame, mut palettes) = (Frame::new(), Palettes::new());
            frame.set_tiers(&[tier]).unwrap();
            for _ in 0..4 {
                let found = weapon(&solo, world, &mut frame, &mut palettes);
                assert!((found - target).mag() < 0.01, "{unit} in {tier:?}: {found:?} and not {target:?}");
            }
            let (hand, visible) = (bank.joint(rig, "hand_R").unwrap(), [Visible::new(solo.actor, world)]);
            let read = solo.crowd.span().corrected_joints(solo.crowd.now(), &visible, &[hand], &mut frame).unwrap();
            assert!((read[0].translation() - target).mag() < 0.01);
        }
    }
}

#[test]
fn a_corrected_joint_that_nothing_sits_on_is_not_dropped() {
    let mut solo = Solo::playing(clip("Flat"));
    let hand = STICK.joint(STICK.rig("stick.glb").unwrap(), "hand").unwrap();
    solo.crowd
        .correct(solo.actor, Correction::local(hand, Transform::from_translation([3.0, 0.0, 0.0])), 1.0, ms(0))
        .unwrap();
    solo.step(ms(10));
    for backend in backends() {
        let (mut frame, mut palettes) = (Frame::with_backend(backend).unwrap(), Palettes::new());
        frame.set_tiers(&[Tier::FULL.without_joints_below(1.0)]).unwrap();
        let visible = [Visible::new(solo.actor, Transform::IDENTITY)];
        let plan = solo.crowd.span().plan(solo.crowd.now(), &visible, &mut frame).unwrap();
        let draws = plan.evaluate(palettes.at_least(64)).unwrap();
        assert_near(palettes.of(&draws[0])[0].translation().x, 2.0, 1e-5);
    }
}
