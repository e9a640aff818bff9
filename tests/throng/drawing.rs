//! Frames: palettes, draw records, bounds, threads, and a span that nothing but `advance` can change.

use crate::fixtures::*;
use throng::*;
use throng_sandbox::battle::{Battle, Setup};

fn battle(soldiers: usize, turns: usize) -> Battle {
    let mut battle = Battle::new(&ARMY, Setup { soldiers, seed: 5, turn: ms(200) }).unwrap();
    (0..turns).for_each(|_| battle.play_turn().unwrap());
    battle
}

fn picture(span: &Span, time: Time, visible: &[Visible], backend: Backend) -> (Vec<Draw>, Vec<f32>) {
    let mut frame = Frame::with_backend(backend).unwrap();
    let plan = span.plan(time, visible, &mut frame).unwrap();
    let mut palettes = vec![0.0; plan.palette_len()];
    (plan.evaluate(&mut palettes).unwrap().to_vec(), palettes)
}

fn everyone(battle: &Battle, time: Time) -> Vec<Visible> {
    let mut visible = Vec::new();
    battle.list_visible(time, &mut visible);
    visible
}

#[test]
fn a_palette_is_in_the_meshs_joint_order_with_its_inverse_binds() {
    let mut solo = Solo::playing(clip("Up"));
    solo.step(ms(1));
    for backend in backends() {
        let (draws, palettes) = evaluate(solo.crowd.span(), at(1), &[solo.actor], backend);
        let names: Vec<_> =
            STICK.mesh_info(draws[0].mesh().unwrap()).unwrap().joints().map(|joint| joint.name).collect();
        assert_eq!(names, ["hand", "arm", "root"]);
        // A quarter turn about the arm, at (0, 1), takes the hand's vertex from (1.2, 1) to (0, 2.2).
        let vertices = skinned(&STICK, &draws[0], &palettes);
        for (vertex, expected) in vertices.into_iter().zip([[0.0, 0.0, 0.1], [0.0, 1.0, 0.1], [0.0, 2.2, 0.1]]) {
            assert_near((vertex - expected.into()).mag(), 0.0, 1e-4);
        }
    }
}

#[test]
fn commands_and_despawns_never_change_the_span_being_drawn() {
    let mut battle = battle(60, 20);
    let (start, end) = (battle.crowd().span().start(), battle.crowd().now());
    let visible = everyone(&battle, end);
    let pictures =
        |span: &Span| [start, start + ms(77), end].map(|time| picture(span, time, &visible, Backend::best()));
    let (before, copy) = (pictures(battle.crowd().span()), battle.crowd().span().clone());

    let crowd = battle.crowd_mut();
    let actors: Vec<ActorId> = before[2].0.iter().filter(|draw| draw.model() == 0).map(Draw::actor).collect();
    for (turn, &actor) in std::collections::BTreeSet::from_iter(actors).iter().enumerate() {
        match turn % 3 {
            0 => crowd.despawn(actor).unwrap(),
            1 => drop(crowd.unit(actor).unwrap().fade(ms(0)).die().unwrap()),
            _ => drop(crowd.unit(actor).unwrap().walk(9.0).unwrap()),
        }
        crowd.spawn(ARMY.unit("units/rider").unwrap()).unwrap();
    }
    assert!(pictures(crowd.span()) == before);
    crowd.advance(ms(200), &mut Events::new()).unwrap();
    assert!(pictures(&copy) == before);
}

#[test]
fn a_long_turn_shows_what_many_short_ones_do() {
    let play = || {
        let mut solo = Solo::new(&ARMY, Spawn::from(ARMY.unit("units/archer").unwrap()).seed(2).at(at(130)));
        solo.unit().at(at(300)).walk(1.5).unwrap();
        solo.unit().at(at(900)).attack(ARMY.name("attack_ranged").unwrap(), Attack::every(ms(700))).unwrap();
        solo.unit().at(at(2500)).die().unwrap();
        solo.crowd.despawn_at(solo.actor, at(2900)).unwrap();
        solo
    };
    let (mut long, mut short) = (play(), play());
    long.step(ms(2950));
    for turn in 0..290 {
        short.step(ms(10));
        let visible = [Visible::new(long.actor, Transform::IDENTITY)];
        let [a, b] =
            [&long, &short].map(|solo| picture(solo.crowd.span(), at(turn * 10 + 5), &visible, Backend::best()));
        assert!(a == b && a.0.is_empty() == (turn < 13));
    }
    assert!(evaluate(long.crowd.span(), at(2900), &[long.actor], Backend::best()).0.is_empty());
}

#[test]
fn an_actor_spawned_since_the_turn_draws_nothing_yet() {
    let mut solo = Solo::stick();
    assert!(evaluate(solo.crowd.span(), Time::ZERO, &[solo.actor], Backend::best()).0.is_empty());
    assert!(!solo.crowd.span().contains(solo.actor));
    solo.step(ms(0));
    assert!(solo.crowd.span().contains(solo.actor));
}

#[test]
fn every_thread_count_and_an_engines_own_jobs_give_the_same_bytes() {
    let battle = battle(3000, 22);
    let (span, time) = (battle.crowd().span(), battle.crowd().span().start() + ms(50));
    let visible = everyone(&battle, time);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| picture(span, time, &visible, Backend::best()))
    };
    let expected = on(1);
    assert!(on(2) == expected && on(7) == expected);

    let (mut frame, mut palettes) = (Frame::new(), vec![0.0; expected.1.len()]);
    let jobs: Vec<Job> = span.plan(time, &visible, &mut frame).unwrap().jobs(&mut palettes).unwrap().collect();
    assert!(jobs.len() > 2);
    std::thread::scope(|scope| {
        jobs.into_iter().rev().for_each(|job| drop(scope.spawn(|| job.run(&mut Scratch::new()))))
    });
    assert!(frame.draws() == expected.0 && palettes == expected.1);
}

#[test]
fn back_ends_agree_and_props_sit_where_the_exact_queries_say() {
    let battle = battle(200, 22);
    let (span, time) = (battle.crowd().span(), battle.crowd().span().start() + ms(50));
    let (all, _) = picture(span, time, &everyone(&battle, time), Backend::Portable);
    let actors: Vec<ActorId> = all.iter().filter(|draw| draw.model() == 0).map(Draw::actor).collect();
    let (_, expected) = evaluate(span, time, &actors, Backend::Portable);
    for backend in backends() {
        let (draws, palettes) = evaluate(span, time, &actors, backend);
        assert!(draws.len() > 3 * actors.len());
        palettes.iter().zip(expected.iter()).for_each(|(&found, &expected)| assert_near(found, expected.into(), 2e-5));
        for draw in &draws {
            assert!(draw.palette().is_none_or(|floats| floats.start % 16 == 0));
            let exact = span.model_transform(draw.actor(), draw.model(), time).unwrap().to_array();
            draw.world()
                .to_array()
                .into_iter()
                .zip(exact)
                .for_each(|(found, exact)| assert_near(found, exact.into(), 2e-5));
        }
    }
}

#[test]
fn a_props_world_matrix_starts_from_the_actors() {
    let mut solo = Solo::new(&ARMY, ARMY.unit("units/rider").unwrap());
    solo.step(ms(100));
    let world = Transform::from_array([0., 0., 2., 5., 0., 2., 0., 1., -2., 0., 0., -7.]);
    let (draws, _) = picture(solo.crowd.span(), at(50), &[Visible::new(solo.actor, world)], Backend::best());
    for draw in draws {
        let own = solo.crowd.span().model_transform(solo.actor, draw.model(), at(50)).unwrap().translation();
        let expected = ultraviolet::Vec3::new(2.0 * own.z + 5.0, 2.0 * own.y + 1.0, -2.0 * own.x - 7.0);
        assert_near((draw.world().translation() - expected).mag(), 0.0, 1e-4);
    }
}

#[track_caller]
pub fn assert_within_bounds(span: &Span, actor: ActorId, time: Time) {
    let (bounds, (draws, palettes)) = (span.bounds(actor).unwrap(), evaluate(span, time, &[actor], Backend::best()));
    for vertex in draws.iter().flat_map(|draw| skinned(span.bank(), draw, &palettes)) {
        assert_near((vertex - vertex.clamped(bounds.min(), bounds.max())).mag(), 0.0, 1e-4);
    }
}

#[test]
fn bounds_hold_every_vertex_through_states_and_fades() {
    for unit in ARMY.units() {
        let mut solo = Solo::new(&ARMY, Spawn::from(unit.id()).seed(1));
        solo.unit().at(at(500)).walk(unit.run_speed()).unwrap();
        for (state, attack) in unit.attacks() {
            solo.unit().at(at(1500)).attack(state, attack).unwrap();
        }
        solo.unit().at(at(4000)).die().unwrap();
        for _ in 0..60 {
            solo.step(ms(110));
            assert_within_bounds(solo.crowd.span(), solo.actor, solo.crowd.now());
        }
        assert!(solo.crowd.span().bounds(solo.actor).unwrap().max().y < 12.0);
    }
}

#[test]
fn the_box_of_a_walking_unit_with_props_is_near_the_size_of_all_that_it_covers() {
    for unit in ARMY.units() {
        let mut solo = Solo::new(&ARMY, Spawn::from(unit.id()).seed(1));
        solo.unit().walk(unit.walk_speed()).unwrap();
        solo.step(ms(500));
        solo.step(ms(3000));
        let (span, mut vertices) = (solo.crowd.span(), Vec::new());
        for time in (500..3500).step_by(50).map(at) {
            let (draws, palettes) = evaluate(span, time, &[solo.actor], Backend::best());
            vertices.extend(draws.iter().flat_map(|draw| skinned(span.bank(), draw, &palettes)));
        }
        let min = vertices.iter().copied().reduce(|a, b| a.min_by_component(b)).unwrap();
        let max = vertices.iter().copied().reduce(|a, b| a.max_by_component(b)).unwrap();
        let bounds = span.bounds(solo.actor).unwrap();
        let ratio = (bounds.max() - bounds.min()).mag() / (max - min).mag();
        assert!((1.0..1.3).contains(&ratio), "the box of {} is {ratio} times as large", unit.name());
    }
}

#[test]
fn a_restored_crowd_remembers_boxes_and_reserved_room_holds_them() {
    let mut solo = Solo::playing(clip("Up"));
    solo.step(ms(100));
    let mut crowd = Crowd::restore(STICK.clone(), &solo.crowd.snapshot()).unwrap();
    crowd.reserve(1000, 1000).unwrap();
    let before = crowd.memory();
    crowd.span().bounds(solo.actor).unwrap();
    assert_eq!(crowd.memory() - before, 1000 * 40);
}

#[test]
fn equal_poses_share_a_palette_unless_one_is_aimed() {
    let (mut solo, mut others) = (Solo::stick(), Vec::new());
    let rig = STICK.rigs().next().unwrap().id();
    for start in [0, 0, 250] {
        others.push(solo.crowd.spawn(rig).unwrap());
        solo.crowd.plain(*others.last().unwrap()).unwrap().play(clip("Slide").starting_at(ms(start))).unwrap();
    }
    solo.crowd.actor(others[1]).unwrap().aim(Aim::joint(STICK.name("root").unwrap()).yaw(30.0)).unwrap();
    solo.step(ms(500));
    let (draws, palettes) = evaluate(solo.crowd.span(), at(500), &others.repeat(2), Backend::best());
    let places = Vec::from_iter(draws.iter().map(|draw| draw.palette().unwrap().start));
    let first_of = |place: &usize| places.iter().position(|own| own == place).unwrap();
    assert_eq!(Vec::from_iter(places.iter().map(first_of)), [0, 1, 2, 0, 4, 2]);
    for draw in &draws {
        let (alone, own) = evaluate(solo.crowd.span(), at(500), &[draw.actor()], Backend::best());
        let numbers = |matrices: &[Transform]| Vec::from_iter(matrices.iter().flat_map(|matrix| matrix.to_array()));
        numbers(palettes.of(draw))
            .into_iter()
            .zip(numbers(own.of(&alone[0])))
            .for_each(|(a, b)| assert_near(a, b.into(), 1e-5));
    }
}

#[test]
fn bounds_hold_a_blend_that_reaches_where_neither_clip_does() {
    let mut solo = Solo::playing(clip("Up"));
    solo.plain().blend(clip("Down"), ms(0)).unwrap().blend(clip("Grow"), ms(0)).unwrap();
    solo.step(ms(900));
    assert_within_bounds(solo.crowd.span(), solo.actor, at(900));
}

#[test]
fn bounds_hold_the_rest_pose_that_shows_while_a_lone_clip_has_next_to_no_weight() {
    let mut solo = Solo::stick();
    // The rest pose is at x = 0, and this clip from x = 10 on.
    solo.plain().blend(clip("Other").weight(1e-7), ms(0)).unwrap();
    solo.step(ms(200));
    assert_near(solo.joint_at("root", at(50)).x, 0.0, 1e-6);
    assert_within_bounds(solo.crowd.span(), solo.actor, at(50));
    solo.plain().blend(clip("Other"), ms(0)).unwrap();
    solo.step(ms(200));
    assert!(solo.crowd.span().bounds(solo.actor).unwrap().min().x > 9.0);
}

#[test]
fn a_span_can_be_drawn_on_another_thread_while_the_crowd_goes_on() {
    let mut battle = battle(20, 3);
    let (mut copy, time) = (Crowd::new(ARMY.clone()).span().clone(), battle.crowd().now());
    copy.clone_from(battle.crowd().span());
    let visible = everyone(&battle, time);
    let expected = picture(battle.crowd().span(), time, &visible, Backend::best());
    std::thread::scope(|scope| {
        let drawn = scope.spawn(|| picture(&copy, time, &visible, Backend::best()));
        battle.play_turn().unwrap();
        assert!(drawn.join().unwrap() == expected);
    });
}
