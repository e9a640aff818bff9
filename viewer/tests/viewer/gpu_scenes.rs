//! What a GPU scene draws, against what the CPU does.

use crate::gpu_drivers::{Driver, OpenGl, Wgpu};
use crate::gpu_game::{
    Game, Picture, Shown, all_seeing, assert_same, close_up, distance, looking, models_of, on_cpu, standing,
};
use std::sync::LazyLock;
use throng::gpu::Buffer;
use throng::ultraviolet::Mat4;
use throng::*;
use throng_sandbox::army;

static ARMY: LazyLock<Bank> = LazyLock::new(|| Bank::from_bytes(army::bake().unwrap().bytes()).unwrap());

/// Plays a seeded fight with changes in mid-turn, and compares three frames of each turn. Gives how many models it has
/// compared to `tolerance`, which is in the bank's units.
fn fight(game: &mut Game<impl Driver>, kinds: &[&str], tolerance: f32) -> usize {
    let (bank, mut seed) = (game.crowd.bank().clone(), 7u64);
    let mut roll = move |sides: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % sides
    };
    let (mut units, mut compared, mut worst) = (Vec::new(), 0, 0.0f32);
    for turn in 0..24 {
        // The crowd grows, so that the buffers do.
        while units.len() < (6 + turn).min(3 * kinds.len()) {
            let (name, world) =
                (kinds[roll(kinds.len())], standing(roll(40) as f32, roll(40) as f32, roll(360) as f32));
            units.push((game.spawn(Spawn::from(bank.unit(name).unwrap()).seed(roll(1000) as u64), world), name));
        }
        for _ in 0..3 {
            let (place, at) = (roll(units.len()), game.crowd.now() + ms(10 * roll(21) as u64));
            let (actor, name) = units[place];
            match roll(12) {
                0..5 if bank.unit_info(bank.unit(name).unwrap()).unwrap().attacks().next().is_some() => {
                    game.attack(actor, name, at)
                }
                0..7 => _ = game.crowd.unit(actor).unwrap().at(at).walk(1.0 + roll(4) as f32).unwrap(),
                7 => _ = game.crowd.unit(actor).unwrap().at(at).die().unwrap(),
                8 | 9 => _ = game.crowd.actor(actor).unwrap().at(at).set_time_scale([0.0, 0.37, 2.5][roll(3)]).unwrap(),
                10 => _ = game.crowd.unit(actor).unwrap().at(at).idle().unwrap(),
                _ => game.crowd.despawn(units.swap_remove(place).0).unwrap(),
            }
        }
        game.turn(200);
        // One turn in five is not drawn.
        for millis in [0, 90, 200].into_iter().filter(|_| turn % 5 != 3) {
            let time = game.crowd.span().start() + ms(millis);
            let (found, expected) = (game.draw(time, all_seeing()), game.expected(time));
            assert_eq!(models_of(&found), models_of(&expected), "at {time}");
            for (key, own) in found.iter().filter(|(key, _)| game.is_steady(key.0, time)) {
                let apart = distance(&own.positions, &expected[key].positions);
                assert!(apart <= tolerance, "{key:?} is {apart} off at {time}");
                (compared, worst) = (compared + 1, worst.max(apart));
            }
        }
    }
    println!("{compared} models, at most {worst} apart");
    assert!(game.scene.list().posed().is_empty());
    compared
}

fn fight_with_passengers(driver: impl Driver) {
    let mut game = Game::new(&ARMY, driver);
    let name = |name: &str| ARMY.name(name).unwrap();
    let lean = Transform::from(
        Mat4::from_translation([0.1, 0.2, 0.0].into()) * Mat4::from_rotation_z(0.4) * Mat4::from_scale(0.5),
    );
    // A swordsman with an axe carries an archer on his head, and gets onto a rider in mid-turn. The rider leaves later.
    let [rider, swordsman, archer] = ["units/rider", "units/swordsman", "units/archer"]
        .map(|unit| game.unit(unit, standing(unit.len() as f32, 3.0, 40.0)));
    let axe = ARMY.mesh("axe.glb#axe").unwrap();
    game.crowd.actor(swordsman).unwrap().add_prop(axe, Socket::new(name("weapon_R")).offset(lean)).unwrap();
    game.crowd.actor(archer).unwrap().attach(swordsman, Socket::new(name("head")).offset(lean)).unwrap();
    game.crowd.actor(swordsman).unwrap().at(Time::from_millis(450)).attach(rider, name("rider")).unwrap();
    game.crowd.actor(swordsman).unwrap().at(Time::from_millis(3650)).detach().unwrap();
    game.crowd.unit(rider).unwrap().at(Time::from_millis(1230)).walk(3.0).unwrap();
    game.attack(archer, "units/archer", Time::ZERO);
    game.attack(swordsman, "units/swordsman", Time::from_millis(2050));
    assert!(fight(&mut game, &army::UNITS, 0.015) > 2000);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn the_wgsl_draws_props_riders_attachments_and_ammunition_as_the_cpu_does() {
    fight_with_passengers(Wgpu::new());
}

#[test]
#[ignore = "needs Mesa's EGL"]
fn the_glsl_draws_props_riders_attachments_and_ammunition_as_the_cpu_does() {
    fight_with_passengers(OpenGl::new());
}

#[test]
#[ignore = "needs a Vulkan driver, and the sample data"]
fn the_units_of_a_real_game_are_drawn_as_the_cpu_does() {
    let units = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/data/0ad");
    if !std::path::Path::new(units).exists() {
        return println!("skipped: there is no sample data");
    }
    let bank = Bank::from_bytes(throng_baker::Baker::new().input(units).bake().unwrap().bytes()).unwrap();
    let kinds = Vec::from_iter(bank.units().map(|unit| unit.name()));
    // A man is about 4 tall.
    assert!(fight(&mut Game::new(&bank, Wgpu::new()), &kinds, 0.03) > 3000);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn in_a_fade_a_body_and_its_props_are_the_weighted_mean_of_the_two_clips() {
    let mut game = Game::new(&ARMY, Wgpu::new());
    let [_, cut, fader] = [0; 3].map(|_| game.unit("units/swordsman", Transform::IDENTITY));
    game.actors.clone().iter().for_each(|own| _ = game.crowd.unit(own.actor()).unwrap().fade(ms(0)).walk(1.4).unwrap());
    for (actor, fade) in [(cut, 0), (fader, 500)] {
        game.crowd.unit(actor).unwrap().at(Time::from_millis(100)).fade(ms(fade)).die().unwrap();
    }
    for (millis, share) in [(50, 0.0), (175, 0.15), (400, 0.6), (550, 0.9), (700, 1.0)] {
        let time = Time::from_millis(millis);
        if time > game.crowd.now() {
            game.turn(200);
        }
        let (found, ends) = (game.draw(time, all_seeing()), game.expected(time));
        let own = Vec::from_iter(found.iter().filter(|(key, _)| key.0 == fader.index()));
        assert!(own.len() > 2);
        for (&(_, model), shown) in own {
            let [from, to] = [0, cut.index()].map(|actor| &ends[&(actor, model)].positions);
            let mean = Vec::from_iter(from.iter().zip(to).map(|(&from, &to)| from * (1.0 - share) + to * share));
            assert!(distance(&shown.positions, &mean) < 0.008, "model {model} at {time}");
        }
    }
}

/// A spearman who attacks under a masked overlay, and an archer who aims, both far from each other's origin.
fn masked_and_aimed(game: &mut Game<impl Driver>) {
    let spearman = game.unit("units/spearman", standing(3.0, 0.0, 20.0));
    let upper_body = game.crowd.add_mask(ARMY.rig("spearman.glb").unwrap(), &[("spine", 1.0)]).unwrap();
    let slump = Playback::new(ARMY.clip("spearman.glb#Death").unwrap()).mask(upper_body);
    game.crowd.overlay(spearman).unwrap().play(slump).unwrap();
    game.attack(spearman, "units/spearman", Time::ZERO);
    let archer = game.unit("units/archer", standing(-3.0, 0.0, 200.0));
    game.crowd.actor(archer).unwrap().aim(Aim::joint(ARMY.name("chest").unwrap()).towards([1.0, 0.3, 0.4])).unwrap();
}

fn near_actors_are_exact(driver: impl Driver) {
    let mut game = Game::new(&ARMY, driver);
    masked_and_aimed(&mut game);
    let squashed = standing(0.0, 5.0, 70.0) * Mat4::from_nonuniform_scale([-1.0, 2.0, 0.5].into());
    let rider = game.unit("units/rider", squashed);
    game.crowd.unit(rider).unwrap().at(Time::from_millis(30)).walk(3.0).unwrap();
    game.turn(200);
    let mut before = Picture::new();
    for time in [40, 56, 72, 88].map(Time::from_millis) {
        let (found, expected) = (game.draw(time, close_up()), game.expected(time));
        assert_same(&found, &expected, 0.3);
        for (key, own) in &found {
            assert!(
                distance(&own.normals, &expected[key].normals) < 1e-3
                    && distance(&own.tangents, &expected[key].tangents) < 1e-3
            );
            // The first frames make the buffers, and so have no pose from before.
            assert!(time < Time::from_millis(72) || distance(&own.previous, &before[key].positions) < 1e-5);
        }
        before = found;
    }
    assert_eq!(game.scene.list().posed().len(), 3);
}

#[test]
#[ignore = "needs a Vulkan driver and Mesa's EGL"]
fn near_actors_have_their_masks_aims_and_fades_exactly_with_normals_and_last_frames_position() {
    near_actors_are_exact(Wgpu::new());
    near_actors_are_exact(OpenGl::new());
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn the_budget_goes_to_masked_actors_first_and_nobody_is_left_out_or_pops() {
    let mut game = Game::new(&ARMY, Wgpu::new());
    (0..5).for_each(|rank| _ = game.unit("units/swordsman", standing(rank as f32, 2.0, 0.0)));
    masked_and_aimed(&mut game);
    game.set(|settings| settings.posed_actors = 0);
    game.turn(1000);
    let (time, camera) = (game.crowd.now(), looking([0.0, 3.0, 14.0], [0.0, 1.0, 0.0]).0.at_level(0));
    let (far, exact) = (game.draw(time, camera), game.expected(time));
    assert_eq!(models_of(&far), models_of(&exact));
    let farthest = |own: &Picture, other: &Picture| {
        own.iter().map(|(key, shown)| distance(&shown.positions, &other[key].positions)).fold(0.0, f32::max)
    };
    let (whole_way, mut before) = (farthest(&far, &exact), far.clone());
    assert!(whole_way > 0.3);
    for (budget, goal) in [(2, &exact), (0, &far)] {
        game.set(|settings| settings.posed_actors = budget);
        for _ in 0..8 {
            let found = game.draw(time, camera);
            assert!(farthest(&found, &before) < whole_way / 7.9 && game.scene.list().posed().len() <= 2);
            before = found;
        }
        assert_same(&before, goal, 12.0);
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn each_camera_culls_picks_levels_and_drops_small_props() {
    let mut game = Game::new(&ARMY, Wgpu::new());
    for place in 0..400 {
        game.unit(
            army::UNITS[place % 5],
            standing((place % 20) as f32 * 12.0 - 120.0, (place / 20) as f32 * -30.0, 0.0),
        );
    }
    game.turn(200);
    let views = [looking([0.0, 4.0, 9.0], [0.0, 1.0, -50.0]), looking([90.0, 30.0, -200.0], [100.0, 0.0, -300.0])];
    let (time, cameras) = (game.crowd.now(), views.map(|(camera, _)| camera));
    let (pictures, expected, mut frame) = (game.draw_some(time, &cameras, |_| true), game.expected(time), Frame::new());
    let list = game.crowd.span().draw(time, &game.actors, &cameras, &mut frame).unwrap();
    for (camera, (picture, (_, to_clip))) in pictures.iter().zip(views).enumerate() {
        // How far outside the picture the nearest vertex of a model is, in the game's units.
        let outside = |shown: &Shown| {
            let clipped = shown.positions.iter().map(|own| to_clip * own.into_homogeneous_point());
            clipped.map(|own| (own.x.abs().max(own.y.abs()) - own.w) / 2.0).fold(f32::MAX, f32::min)
        };
        assert!(expected.iter().all(|(key, shown)| if picture.contains_key(key) {
            outside(shown) < 30.0
        } else {
            outside(shown) > 0.0
        }));
        assert!(picture.len() > 100 && picture.len() < expected.len() * 9 / 10);
        let (mut same, mut all) = (0, 0);
        for batch in list.batches(camera) {
            for instance in &list.instances()[batch.instances.clone()] {
                let draw = &list.draws()[instance.draw as usize];
                let Some(shown) = picture.get(&(draw.actor().index(), draw.model())) else { continue };
                assert!(shown.level <= batch.level, "the GPU has a coarser level than the CPU");
                (same, all) = (same + usize::from(shown.level == batch.level), all + 1);
            }
        }
        assert!(same * 10 > all * 8 && picture.values().any(|shown| shown.level > 0), "{same} of {all}");
    }

    game.set(|settings| settings.smallest_prop_pixels = 3.0);
    let dropping = game.draw(time, cameras[0]);
    let focal_length = 300.0 / 0.3f32.tan();
    let pixels = |shown: &Shown| {
        let across = shown.positions.iter().map(|own| (*own - shown.positions[0]).mag()).fold(0.0, f32::max);
        across * focal_length / (9.0 - shown.positions[0].z)
    };
    let dropped = Vec::from_iter(pictures[0].iter().filter(|(key, _)| !dropping.contains_key(key)));
    assert!(dropped.len() > 100 && dropped.iter().all(|(key, shown)| key.1 > 0 && pixels(shown) < 3.0));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn transforms_are_interpolated_without_shrinking_unless_they_are_cut() {
    let mut game = Game::new(&ARMY, Wgpu::new());
    let shear = Mat4::from([[-1.0, 0.0, 0.0, 0.0], [0.3, 2.0, 0.0, 0.0], [0.0, 0.2, 0.5, 0.0], [0.0, 0.0, 0.0, 1.0]]);
    let flat = Mat4::from_nonuniform_scale([0.0, 1.0, 1.0].into());
    let shapes = [Mat4::identity(), shear, flat, Mat4::identity()];
    let actors = shapes.map(|shape| game.unit("units/rider", standing(0.0, 0.0, 100.0) * shape));
    let listed =
        |worlds: [Mat4; 4]| Vec::from_iter((0..4).map(|own| Visible::new(actors[own], worlds[own] * shapes[own])));
    game.turn(200);
    game.actors = listed([standing(8.0, -2.0, 270.0); 4]);
    game.scene.cut(actors[3]);
    game.turn(200);
    let before = game.draw(Time::from_millis(284), all_seeing());
    let (time, half_way) = (Time::from_millis(300), standing(4.0, -1.0, 185.0));
    let found = game.draw(time, all_seeing());
    assert_same(
        &found,
        &on_cpu(game.crowd.span(), time, &listed([half_way, half_way, half_way, standing(8.0, -2.0, 270.0)])),
        12.0,
    );
    assert!(found.iter().all(|(key, own)| distance(&own.previous, &before[key].positions) < 1e-4));
    let world = game.scene.world(actors[1], time).unwrap().to_array();
    assert!(
        world.iter().zip(Transform::from(half_way * shear).to_array()).all(|(own, other)| (own - other).abs() < 3e-4)
    );

    game.actors.truncate(1);
    game.place();
    assert!(game.draw(time, all_seeing()).keys().all(|key| key.0 == 0));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_record_lasts_for_a_week_and_costs_nothing_meanwhile() {
    let mut game = Game::new(&ARMY, Wgpu::new());
    let walk = Playback::new(ARMY.clip("archer.glb#Walk").unwrap()).rate(0.853);
    let walker = game.spawn(ARMY.rig("archer.glb").unwrap(), Transform::IDENTITY);
    game.crowd.plain(walker).unwrap().play(walk).unwrap();
    game.turn(200);
    game.draw(game.crowd.now(), all_seeing());
    game.draw(game.crowd.now(), all_seeing());
    let quiet = game.uploaded;
    for millis in [200, 7 * 86_400_000 + 123, 200] {
        game.crowd.advance(ms(millis), &mut Events::new()).unwrap();
        let time = game.crowd.now();
        assert_same(&game.draw(time, all_seeing()), &game.expected(time), 3.0);
        assert_eq!(game.uploaded, quiet);
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_scene_follows_a_rollback_a_long_turn_lost_buffers_and_another_bank() {
    let mut game = Game::new(&ARMY, Wgpu::new());
    let actors = army::UNITS.map(|name| game.unit(name, Transform::IDENTITY));
    let check =
        |game: &mut Game<Wgpu>, time: Time| assert_same(&game.draw(time, all_seeing()), &game.expected(time), 12.0);
    game.turn(200);
    check(&mut game, Time::from_millis(100));
    let (checkpoint, listed) = (game.crowd.clone(), game.actors.clone());
    game.crowd.unit(actors[0]).unwrap().fade(ms(0)).die().unwrap();
    game.unit("units/rider", Transform::IDENTITY);
    game.turn(200);
    check(&mut game, Time::from_millis(390));

    (game.actors, ()) = (listed, game.crowd.clone_from(&checkpoint));
    game.crowd.unit(actors[1]).unwrap().fade(ms(0)).walk(2.0).unwrap();
    game.turn(200);
    check(&mut game, Time::from_millis(390));

    (0..).zip(actors).for_each(|(rank, actor)| {
        _ = game.crowd.unit(actor).unwrap().at(Time::from_millis(9000 * rank + 500)).fade(ms(0)).walk(1.5).unwrap()
    });
    game.turn(60_000);
    [50_000, 450, 59_000, 50_400].into_iter().for_each(|millis| check(&mut game, Time::from_millis(millis)));

    game.driver = Wgpu::new();
    game.scene.resend();
    check(&mut game, Time::from_millis(50_500));

    let baker = throng_baker::Baker::new().input_files("", army::files()).unit("units/archer");
    (game.crowd, game.actors) = (Crowd::new(Bank::from_bytes(baker.bake().unwrap().bytes()).unwrap()), Vec::new());
    game.unit("units/archer", Transform::IDENTITY);
    game.turn(200);
    check(&mut game, Time::from_millis(200));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_full_table_drops_the_clips_that_nobody_plays() {
    let rig = ARMY.rig("archer.glb").unwrap();
    let clips = Vec::from_iter(ARMY.clips().filter(|clip| clip.rig().id() == rig).map(|clip| clip.id()));
    let play_all = |budget: usize| {
        let mut game = Game::new(&ARMY, Wgpu::new());
        game.set(|settings| settings.table_budget = budget);
        let [stayer, changer] = [0; 2].map(|_| game.spawn(rig, Transform::IDENTITY));
        let (mut sizes, mut error) = (Vec::new(), 0.0f32);
        for (turn, &clip) in clips.iter().cycle().take(2 * clips.len()).enumerate() {
            game.crowd.plain(if turn == 1 { stayer } else { changer }).unwrap().play(clip).unwrap();
            game.turn(300);
            let (found, expected) = (game.draw(game.crowd.now(), all_seeing()), game.expected(game.crowd.now()));
            error =
                found.iter().map(|(key, own)| distance(&own.positions, &expected[key].positions)).fold(error, f32::max);
            sizes.push(game.scene.table_bytes());
        }
        (sizes, error)
    };
    let (sizes, error) = play_all(96 << 20);
    let budget = sizes[sizes.len() - 1] * 9 / 10;
    let (limited, limited_error) = play_all(budget);
    println!("{sizes:?} with an error of {error}, and {limited:?} with {limited_error}");
    assert!(sizes.is_sorted() && !limited.is_sorted() && limited.iter().all(|&size| size <= budget));
    assert!(error < 0.005 && limited_error < 0.03);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn records_are_split_within_the_default_limits_also_when_all_change_in_mid_turn() {
    const COUNT: usize = 100_000;
    let mut game = Game::new(&ARMY, Wgpu::new());
    // Many props with offsets make large records out of few actors.
    let axe = ARMY.mesh("axe.glb#axe").unwrap();
    let grip = Socket::new(ARMY.name("weapon_R").unwrap());
    for rank in 0..COUNT {
        let actor = game.unit("units/swordsman", Transform::IDENTITY);
        for prop in 0..30 {
            let offset = Transform::from_translation([0.0, 0.01 * (1 + prop + rank % 7) as f32, 0.0]);
            game.crowd.actor(actor).unwrap().add_prop(axe, grip.offset(offset)).unwrap();
        }
    }
    let sampled = Vec::from_iter(game.actors.iter().step_by(997).copied());
    for (changed, speed, frames) in
        [(&sampled, 1.0, &[200][..]), (&sampled, 3.0, &[200]), (&game.actors.clone(), 2.0, &[50, 150])]
    {
        let at = game.crowd.now() + ms(100);
        changed
            .iter()
            .for_each(|own| _ = game.crowd.unit(own.actor()).unwrap().at(at).fade(ms(0)).walk(speed).unwrap());
        game.turn(200);
        for time in Vec::from_iter(frames.iter().map(|&millis| game.crowd.span().start() + ms(millis))) {
            let found = game.draw_some(time, &[all_seeing()], |index| index % 997 == 0).remove(0);
            assert_same(&found, &on_cpu(game.crowd.span(), time, &sampled), 12.0);
        }
    }
    assert!(game.scene.list().size(Buffer::RecordsB) > 1 << 20);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn near_actors_stay_exact_until_they_are_despawned_or_let_go_in_mid_turn() {
    let mut game = Game::new(&ARMY, Wgpu::new());
    masked_and_aimed(&mut game);
    let (host, passenger) = (game.actors[0].actor(), game.unit("units/swordsman", standing(9.0, 9.0, 0.0)));
    game.crowd.actor(passenger).unwrap().attach(host, ARMY.name("head").unwrap()).unwrap();
    game.turn(500);
    game.crowd.despawn_at(host, Time::from_millis(690)).unwrap();
    game.turn(200);
    for time in (510..690).step_by(15).chain([695]).map(Time::from_millis) {
        assert_same(&game.draw(time, close_up()), &game.expected(time), 0.3);
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn an_actor_that_comes_into_view_is_exact_at_once_and_one_that_is_spawned_starts_where_it_was_listed() {
    let mut game = Game::new(&ARMY, Wgpu::new());
    masked_and_aimed(&mut game);
    game.turn(1000);
    assert!(game.draw(game.crowd.now(), looking([0.0, 3.0, 40.0], [0.0, 3.0, 90.0]).0).is_empty());
    assert_same(&game.draw(game.crowd.now(), close_up()), &game.expected(game.crowd.now()), 0.3);

    let newcomer = game.unit("units/swordsman", Transform::IDENTITY);
    game.scene.place(game.crowd.span(), game.crowd.now(), &game.actors, &[]).unwrap();
    game.actors[2] = Visible::new(newcomer, standing(8.0, 0.0, 0.0));
    game.turn(200);
    assert_eq!(game.scene.world(newcomer, Time::from_millis(1050)).unwrap().translation().x, 2.0);
}
