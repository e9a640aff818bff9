//! Look-at, prone, turret, scripted animation and the modes.

use super::puppet::*;
use crate::fixtures::{assert_near, at};
use glam::Vec3;
use throng::tree::{AnimMode, Flag, OrientMode, Scripted, ScriptedMode, Set, TraverseMode};
use throng::{Bank, ErrorKind, Transform, ms};
use throng_formats::bank::{BankData, Space};

fn looking() -> Puppet {
    let mut p = Puppet::rifleman();
    let [ahead, left, right] = ["ahead", "left", "right"].map(|name| p.node(name));
    assert_eq!(p.calls().look_at([1.0, 0.0, 0.0], None).unwrap_err().kind(), ErrorKind::NotConfigured);
    p.calls().set_look_at_nodes(ahead, left, right).unwrap();
    p.cut("idle", 1.0).set("wave", 1.0, 0.0, Set::limited);
    p
}

#[test]
fn look_at_turns_at_its_top_speed_and_stops_on_the_target() {
    let mut p = looking();
    // Facing +X, the actor has −Z on its left.
    p.calls().set_placement(turned(90.0, [5.0, 0.0, 5.0])).unwrap().look_at([6.0, 9.0, 4.0], Some(800.0)).unwrap();
    assert_near(p.update(1).state().look_angle(), 22.0, 1e-4);
    assert!(p.joint("arm", at(0)).abs_diff_eq(mark("idle"), 1e-4), "the turn starts where the last one ended");
    p.update(9).weights("ahead 0.75, left 0.25, right 0").shares("arm", "idle 0.75, wave 0.25");
    p.calls().set_placement(turned(170.0, [5.0, 0.0, 5.0])).unwrap();
    assert_near(p.update(9).state().look_angle(), -35.0, 1e-3);
    p.weights("left 0, right 0.1944").calls().stop_look_at(Some(20.0)).unwrap();
    assert_near(p.update(1).state().look_angle(), -13.0, 1e-3);
    p.update(1).weights("ahead 1, right 0");
}

#[test]
fn in_every_space_an_actor_faces_the_axis_that_the_default_space_turns_to_z() {
    let bytes = baker(&[("rifleman", RIFLEMAN)]).bake().unwrap();
    for (up, handedness, forward, ahead, left) in [
        (1, 1, 0, Vec3::Z, Vec3::X),
        (1, 2, 0, Vec3::NEG_Z, Vec3::X),
        (2, 1, 0, Vec3::NEG_Y, Vec3::X),
        (2, 2, 0, Vec3::Y, Vec3::X),
        (2, 1, 1, Vec3::X, Vec3::Y),
    ] {
        let mut tables = BankData::copy(bytes.bytes()).unwrap().tables().to_buf();
        tables.space[0] = Space { up, handedness, forward, ..Space::GLTF };
        let mut p = Puppet::on(&Bank::from_bytes(&tables.to_bytes()).unwrap(), "rifleman");
        let nodes = ["ahead", "left", "right"].map(|name| p.node(name));
        let turn = glam::Mat4::from_axis_angle(Vec3::AXES[usize::from(up)], 0.5);
        let world = Transform::from_array(std::array::from_fn(|place| turn.row(place / 4)[place % 4]));
        let [ahead, half_left] = [ahead, ahead + left].map(|way| turn.transform_vector3(way).to_array());
        p.calls().set_look_at_nodes(nodes[0], nodes[1], nodes[2]).unwrap().set_placement(world).unwrap();
        p.calls().look_at(half_left, Some(1e6)).unwrap().face_direction(ahead).unwrap();
        assert_near(p.update(1).state().look_angle(), 45.0, 1e-3);
        let OrientMode::Angle(heading) = p.state().orient_mode() else { panic!("it faces no direction") };
        assert_near(heading.to_radians(), 0.5, 1e-5);
    }
}

#[test]
fn look_at_keeps_within_limits_that_move_evenly() {
    let mut p = looking();
    p.calls().look_at([0.1, 0.0, -1.0], Some(1e6)).unwrap();
    p.update(1).weights("left 0.5").calls().set_look_at_limits(30.0, 500.0, ms(500)).unwrap();
    assert_near(p.update(2).state().look_angle(), 135.0, 1e-3);
    p.weights("left 1, ahead 0").calls().set_look_at_limits(0.0, 90.0, ms(0)).unwrap();
    assert_eq!(p.update(1).weights("ahead 1").state().look_angle(), 0.0);
}

#[test]
fn prone_moves_its_fraction_and_bends_the_legs_to_the_ground() {
    let mut p = Puppet::rifleman();
    let [down, level, up, legs_up, legs_down] =
        ["lowered", "level", "raised", "legs_up", "legs_down"].map(|name| p.node(name));
    assert_eq!(p.calls().enter_prone(ms(500)).unwrap_err().kind(), ErrorKind::NotConfigured);
    assert_eq!(p.calls().set_prone_nodes(0.0, 45.0, down, level, up).unwrap_err().kind(), ErrorKind::BadArgument);
    p.calls().set_prone_nodes(-45.0, 45.0, down, level, up).unwrap().set_ground_bend(9.0).unwrap();
    p.calls().update_prone(legs_up, legs_down, 1.0, ms(0), 1.0).unwrap();
    assert_eq!(p.state().live_nodes().len(), 0, "nothing happens unless it is prone");
    p.calls().enter_prone(ms(500)).unwrap().update_prone(legs_up, legs_down, 1.0, ms(0), 1.0).unwrap();
    assert_eq!(
        p.update(3).weights("legs_up 1, legs_down 1, raised 0.2, level 0.8, lowered 0").state().prone_fraction(),
        0.75
    );
    p.calls().set_ground_bend(-90.0).unwrap().exit_prone(ms(1000)).unwrap();
    assert_near(p.update(2).weights("raised 0, level 0.01, lowered 0.99").state().prone_fraction(), 0.5, 1e-6);
    assert!(p.update(3).state().is_prone() && !p.update(1).state().is_prone());
}

#[test]
fn a_turret_weights_the_four_nearest_leaves_of_its_grid() {
    let mut p = Puppet::rifleman();
    let [grid, ragged, body, idle] = ["grid", "ragged", "body", "idle"].map(|name| p.node(name));
    for shape in [ragged, body, p.node("low")] {
        assert_eq!(p.calls().set_turret(shape, 15.0).unwrap_err().kind(), ErrorKind::BadArgument);
    }
    p.calls().set_turret(idle, 15.0).unwrap().set_turret(grid, 15.0).unwrap();
    p.weights("grid 0, low 0.5, high 0.5, low_m 1, high_m 1, low_l 0").cut("grid", 1.0);
    p.calls().aim_turret(6.0, 3.75).unwrap();
    p.update(1).weights("low 0.25, high 0.75, low_l 0.4, low_m 0.6, high_l 0.4, high_m 0.6, high_r 0");
    p.calls().aim_turret(-400.0, -90.0).unwrap();
    assert_eq!(p.update(1).weights("low 1, low_r 1").state().live_nodes().len(), 5);
    p.calls().stop_turret().unwrap().aim_turret(0.0, 0.0).unwrap();
    p.update(1).weights("low_r 1");
}

/// A throw of 10 units in 500 ms, from (100, 0, 50) along +X, by an actor that starts a little off.
fn scripted(leaf: &str) -> (Puppet, Transform) {
    let (mut p, actual) = (Puppet::rifleman(), turned(70.0, [100.0, 0.0, 52.0]));
    let scripted = Scripted::new(Flag::named("s"), p.node(leaf), p.node("body"), turned(90.0, [100.0, 0.0, 50.0]));
    p.cut("run", 1.0).calls().start_scripted(scripted.mode(ScriptedMode::DeathPlant), actual).unwrap();
    (p, actual)
}

#[track_caller]
fn assert_at(found: Transform, degrees: f32, position: [f32; 3]) {
    let pairs = found.to_array().into_iter().zip(turned(degrees, position).to_array());
    assert!(pairs.into_iter().all(|(found, expected)| (found - expected).abs() < 1e-3), "{found:?}");
}

#[test]
fn a_scripted_animation_follows_its_anchor_and_its_root_motion_leads_there() {
    let (mut p, actual) = scripted("throw");
    assert_eq!(p.state().scripted_mode(), Some(ScriptedMode::DeathPlant));
    let placement = |p: &Puppet, millis| p.crowd.span().placement(p.actor, at(millis)).unwrap();
    assert_at(placement(p.update(1), 0).unwrap(), 70.0, [100.0, 0.0, 52.0]);
    assert_at(placement(&p, 100).unwrap(), 80.0, [102.0, 0.0, 51.0]);
    assert_at(placement(p.step(ms(475)), 500).unwrap(), 90.0, [110.0, 0.0, 50.0]);
    assert_eq!(placement(&p, 501), None);
    assert_at(p.moved.applied_to(actual), 90.0, [110.0, 0.0, 50.0]);
    assert_eq!(p.trace(), "release@300 end@500");
    p.weights("gait 0");
    let leaf = p.state().node(p.node("throw")).unwrap();
    assert_eq!((leaf.weight, leaf.flag, p.state().scripted_mode()), (1.0, None, None));
}

#[test]
fn a_scripted_loop_ends_at_its_first_wrap_and_follows_a_change_of_rate() {
    let (mut p, actual) = scripted("walk");
    p.clear("run", 0.0).update(4).set("body", 1.0, 0.0, |set| set.rate(2.0)).step(ms(250));
    assert_at(p.moved.applied_to(actual), 90.0, [140.0, 0.0, 50.0]);
    assert_eq!(p.update(8).trace(), "left@0 right@500 end@750");
}

#[test]
fn an_interrupted_scripted_animation_lets_go_of_its_actor() {
    let ends: [fn(&mut Puppet); 3] = [
        |p| _ = p.set("idle", 1.0, 0.2, Set::knob),
        |p| _ = p.crowd.tree(p.actor).unwrap().use_tree(p.tree),
        |p| _ = p.calls().stop_using_tree(),
    ];
    for end in ends {
        let (mut p, _) = scripted("throw");
        end(p.update(1));
        p.update(1);
        assert_eq!(p.crowd.span().placement(p.actor, at(200)), Ok(None));
    }
}

#[test]
fn the_modes_are_kept_for_the_game() {
    let mut p = Puppet::demo();
    let modes = |p: &Puppet| (p.state().anim_mode(), p.state().traverse_mode(), p.state().orient_mode());
    assert_eq!(modes(&p), (AnimMode::None, TraverseMode::Gravity, OrientMode::Default));
    p.calls().set_anim_mode(AnimMode::NoPhysics).unwrap().set_traverse_mode(TraverseMode::NoClip).unwrap();
    p.calls().set_placement(turned(10.0, [1.0, 0.0, 1.0])).unwrap().face_point([0.0, 7.0, 1.0]).unwrap();
    assert_eq!(modes(&p), (AnimMode::NoPhysics, TraverseMode::NoClip, OrientMode::Angle(-90.0)));
    assert_eq!(p.calls().face_direction([0.0, 1.0, 0.0]).unwrap_err().kind(), ErrorKind::BadArgument);
    assert!(p.calls().set_orient_mode(OrientMode::Angle(f32::NAN)).is_err());
    assert_eq!(
        p.calls().face_direction([1.0, 5.0, 1.0]).unwrap().state().unwrap().orient_mode(),
        OrientMode::Angle(45.0)
    );
}

#[test]
fn a_scripted_leaf_of_no_length_ends_even_in_a_sync_group() {
    let mut p = Puppet::rifleman();
    let (leaf, body, place) = (p.node("low_m"), p.node("body"), throng::Transform::IDENTITY);
    p.calls().start_scripted(Scripted::new(Flag::named("s"), leaf, body, place), place).unwrap();
    p.update(3).heard("s:end");
}
