//! Which instances and uploads a GPU crowd has. The viewer's tests run the shaders on them.

use crate::fixtures::*;
use throng::gpu::{Instance, Instances};
use throng::*;
use throng_baker::Baker;
use throng_sandbox::army;

fn stick_playing(clips: &[(&str, f32)]) -> Solo {
    let mut solo = Solo::new(&STICK, STICK.rig("stick.glb").unwrap());
    for &(name, weight) in clips {
        solo.plain().blend(Playback::new(STICK.clip(name).unwrap()).weight(weight), ms(0)).unwrap();
    }
    solo.step(ms(250));
    solo
}

fn prepared(solo: &Solo) -> Instances {
    let mut instances = Instances::new();
    solo.crowd.span().prepare_instances(solo.crowd.now(), &[solo.actor], &mut instances).unwrap();
    instances
}

#[test]
fn an_instance_holds_two_phases_and_the_second_clips_share() {
    let [first, second, early, late, ..]: [u32; 8] =
        bytemuck::cast::<Instance, _>(prepared(&stick_playing(&[("Slide", 3.0), ("Long", 1.0)]))[0]);
    assert_ne!(first, second);
    assert_near(f64::from(early >> 8) / 16_777_215.0, 0.25, 1e-6);
    assert_near(f64::from(late >> 8) / 16_777_215.0, 0.125, 1e-6);
    assert_near(f64::from(early & 255 | (late & 255) << 8) / 65_535.0, 0.25, 1e-4);
}

#[test]
fn of_three_layers_the_lightest_is_dropped() {
    let three = prepared(&stick_playing(&[("Other", 0.5), ("Long", 1.0), ("Slide", 3.0)]));
    assert_eq!(three[..], prepared(&stick_playing(&[("Slide", 3.0), ("Long", 1.0)]))[..]);
}

#[test]
fn a_covering_clip_is_blended_and_an_actor_is_left_out_only_while_a_mask_shows() {
    let (mut solo, up) = (stick_playing(&[("Slide", 1.0)]), STICK.clip("Up").unwrap());
    solo.plain().stage(Stage::over(0)).play(Playback::new(up).weight(0.25)).unwrap();
    solo.step(ms(100));
    let [.., early, late]: [u32; 4] = bytemuck::cast::<Instance, [[u32; 4]; 2]>(prepared(&solo)[0])[0];
    assert_near(f64::from(early & 255 | (late & 255) << 8) / 65_535.0, 0.25, 1e-4);

    let mask = solo.crowd.add_mask(STICK.rig("stick.glb").unwrap(), &[]).unwrap();
    solo.plain().stage(Stage::over(1)).play(Playback::new(up).mask(mask)).unwrap();
    solo.step(ms(100));
    assert_eq!((prepared(&solo).len(), prepared(&solo).left_out()), (0, &[0][..]));
    solo.plain().stage(Stage::over(1)).stop(ms(50)).unwrap();
    solo.step(ms(100));
    assert_eq!((prepared(&solo).len(), prepared(&solo).left_out()), (1, &[][..]));
}

#[test]
fn the_table_needs_no_finished_palettes_and_keeps_to_their_bound_if_there_are_any() {
    let size = |millimetres: Option<f64>| {
        let baker = Baker::new().input_files("", army::files()).unit("units/archer");
        let baker = millimetres.into_iter().fold(baker, Baker::finished_palettes_mm);
        gpu::table(&Bank::from_bytes(baker.bake().unwrap().bytes()).unwrap()).unwrap().len()
    };
    let sizes = [Some(80.0), None, Some(5.0)].map(size);
    assert!(sizes[0] < sizes[1] && sizes[1] < sizes[2], "{sizes:?}");
}

/// Sees all, from so far away that no actor is near.
fn distant() -> [Camera; 1] {
    [Camera::new(ultraviolet::projection::orthographic_wgpu_dx(-1e3, 1e3, -1e3, 1e3, -1e3, 1e3), 100.0)]
}

#[test]
fn a_scene_uploads_only_the_actors_that_have_changed() {
    let uploads = |count: usize| {
        let (mut crowd, mut scene, mut frame) = (Crowd::new(ARMY.clone()), gpu::Scene::new(), Frame::new());
        let actors = Vec::from_iter((0..count).map(|_| crowd.spawn(ARMY.unit("units/rider").unwrap()).unwrap()));
        actors.iter().for_each(|&actor| _ = crowd.unit(actor).unwrap().walk(2.0).unwrap());
        let visible = Vec::from_iter(actors.iter().map(|&actor| Visible::new(actor, Transform::IDENTITY)));
        Vec::from_iter([0, 1, 0, 1, 3].map(|changes| {
            let at = crowd.now() + ms(50);
            actors[..changes]
                .iter()
                .for_each(|&actor| _ = crowd.unit(actor).unwrap().at(at).walk(2.0 + 0.1 * changes as f32).unwrap());
            actors[..changes].iter().for_each(|&actor| {
                _ = crowd.actor(actor).unwrap().at(at).set_time_scale(at.as_micros() as f32 / 1e6).unwrap()
            });
            crowd.advance(ms(100), &mut Events::new()).unwrap();
            if crowd.span().start() == Time::ZERO {
                scene.place(crowd.span(), crowd.now(), &visible, &[]).unwrap();
            }
            let list = scene.draw(crowd.span(), crowd.now(), &distant(), &mut frame).unwrap();
            list.uploads().map(|(.., bytes)| bytes.len()).sum::<usize>()
        }))
    };
    let [few, many] = [200, 2000].map(uploads);
    assert!(many[0] > few[0] + 1800 * 100 && few[2..] == many[2..], "{few:?} and {many:?}");
    assert!(many[2] < many[3] && many[3] < many[4] && many[4] < 5000, "{many:?}");
}

#[test]
fn a_camera_that_comes_close_in_a_pause_finds_the_near_actors_of_a_large_crowd() {
    let (mut crowd, mut scene, mut frame) = (Crowd::new(STICK.clone()), gpu::Scene::new(), Frame::new());
    let stick = |rank: usize| {
        let actor = crowd.spawn(STICK.rig("stick.glb").unwrap()).unwrap();
        Visible::new(actor, Transform::from_translation([if rank % 35_000 == 1 { 0.0 } else { 500.0 }, 0.0, 0.0]))
    };
    let visible = Vec::from_iter((0..70_002).map(stick));
    crowd.advance(ms(100), &mut Events::new()).unwrap();
    scene.place(crowd.span(), crowd.now(), &visible, &[]).unwrap();
    assert!(scene.draw(crowd.span(), crowd.now(), &distant(), &mut frame).unwrap().posed().is_empty());
    let close = [Camera::new(ultraviolet::Mat4::identity(), 1000.0)];
    (0..20).for_each(|_| _ = scene.draw(crowd.span(), crowd.now(), &close, &mut frame).unwrap());
    assert_eq!(Vec::from_iter(scene.list().posed().iter().map(|own| own.actor().index())), [1, 35_001, 70_001]);
}

#[test]
fn a_clip_that_ends_while_its_actor_is_nearly_frozen_takes_few_records() {
    let (mut solo, mut scene, mut frame) = (stick_playing(&[]), gpu::Scene::new(), Frame::new());
    // At this rate the clip ends two thirds of a microsecond after a whole one, which the slowed actor dwells on.
    solo.plain().play(Playback::new(STICK.clip("Slide").unwrap()).once().rate(1.5)).unwrap();
    solo.crowd.advance(std::time::Duration::from_micros(666_666), &mut Events::new()).unwrap();
    solo.crowd.actor(solo.actor).unwrap().set_time_scale(0.000_01).unwrap();
    solo.step(ms(200));
    let list = scene.draw(solo.crowd.span(), solo.crowd.now(), &distant(), &mut frame).unwrap();
    assert!(list.size(gpu::Buffer::RecordsA) <= 1024);
}

#[test]
fn a_scene_skips_faulty_entries_and_refuses_faulty_arguments() {
    let (mut solo, mut scene, mut frame) = (stick_playing(&[("Slide", 1.0)]), gpu::Scene::new(), Frame::new());
    let gone = solo.crowd.spawn(STICK.rig("stick.glb").unwrap()).unwrap();
    solo.crowd.despawn(gone).unwrap();
    (0..3).for_each(|_| drop(solo.step(ms(100))));
    let (span, now, nowhere) = (solo.crowd.span(), solo.crowd.now(), Transform::from_translation([f32::NAN; 3]));
    let list = [(gone, Transform::IDENTITY), (solo.actor, nowhere)].map(|(actor, world)| Visible::new(actor, world));
    assert_eq!(scene.place(span, now, &list, &[]).unwrap(), [0, 1]);
    assert_eq!(scene.world(solo.actor, now), None);
    assert_eq!(scene.list().uploads().count(), 0);
    let message = |error: Error| error.to_string();
    assert!(message(scene.place(span, now, &list, &[[0; 2]]).unwrap_err()).contains("user data for 1 actors"));
    assert_eq!(scene.draw(span, now + ms(1), &distant(), &mut frame).unwrap_err().kind(), ErrorKind::OutsideSpan);
    assert!(message(scene.draw(span, now, &[distant()[0]; 9], &mut frame).unwrap_err()).contains("9 cameras"));
    assert_eq!(scene.list().uploads().count() + scene.list().passes().count() + scene.list().batches(0).count(), 0);
    assert_eq!(scene.draw(span, now, &distant(), &mut frame).unwrap().passes().count(), 4);
    frame.set_precision(Precision::Half);
    assert!(message(scene.draw(span, now, &distant(), &mut frame).unwrap_err()).contains("single precision"));
    let mut settings = scene.settings();
    settings.table_budget = 113 << 20;
    assert!(message(scene.set_settings(settings).unwrap_err()).contains("112 MiB"));
}

#[test]
fn a_stale_id_and_a_time_outside_the_span_are_refused() {
    let (mut solo, mut instances) = (stick_playing(&[]), Instances::new());
    assert!(solo.crowd.span().prepare_instances(at(251), &[solo.actor], &mut instances).is_err());
    solo.crowd.despawn(solo.actor).unwrap();
    (0..3).for_each(|_| drop(solo.step(ms(100))));
    assert!(solo.crowd.span().prepare_instances(solo.crowd.now(), &[solo.actor], &mut instances).is_err());
}

#[test]
fn a_units_instances_are_its_draws_as_the_arrow_comes_and_goes() {
    let baker = Baker::new().input_files("", army::files()).unit("units/archer");
    let bank = Bank::from_bytes(baker.bake().unwrap().bytes()).unwrap();
    let archer = bank.unit_info(bank.unit("units/archer").unwrap()).unwrap();
    let (mut solo, (state, attack)) = (Solo::new(&bank, archer.id()), archer.attacks().next().unwrap());
    solo.unit().attack(state, attack).unwrap();
    let mut counts = std::collections::BTreeSet::new();
    for _ in 0..20 {
        solo.step(attack.repeat() / 13);
        let (draws, _) = evaluate(solo.crowd.span(), solo.crowd.now(), &[solo.actor], Backend::best());
        let instances = prepared(&solo);
        assert!(instances.iter().map(Instance::mesh).eq(draws.iter().map(|draw| draw.mesh().map(MeshId::index))));
        assert!(instances.appearances().iter().copied().eq(draws.iter().filter_map(Draw::appearance).enumerate()));
        counts.insert(instances.len());
    }
    assert_eq!(counts.len(), 2);
}

#[test]
fn a_tuned_bank_plays_the_moved_marker_and_the_new_speed() {
    let chop = r#"<animation name="gather_tree" file="@Slide" event="0.4" load="0.2"/>"#;
    let bank =
        bake_mod(&[("u", &format!("<group><variant name='v'>STICK<animations>{chop}</animations></variant></group>"))]);
    let chopping = |bank: &Bank| {
        let mut solo = Solo::new(bank, bank.unit("units/u").unwrap());
        solo.unit().play(bank.name("gather_tree").unwrap(), 1.0).unwrap();
        let trace = solo.trace(900);
        (trace, solo.crowd.span().animations(solo.actor, at(900)).unwrap()[0].id)
    };
    let unit = bank.unit("units/u").unwrap();
    assert_eq!(
        (bank.states_of(unit).unwrap(), bank.variants_of(unit).unwrap()),
        (["gather_tree"].into(), ["v"].into())
    );
    let (trace, id) = chopping(&bank);
    assert_eq!(trace, "load@200 event@400 sound@400");
    assert_eq!(chopping(&bank.with_marker(id, 1, 0.1).unwrap()).0, "event@100 sound@100 load@200");
    assert_eq!(chopping(&bank.with_speed(id, 50).unwrap()).0, "load@400 event@800 sound@800");
    assert!(bank.with_marker(id, 3, 0.5).is_err() && bank.with_marker(id, 0, f64::NAN).is_err());
    assert!(bank.with_speed(id, 0).is_err() && ARMY.with_speed(id, 100).is_err());
}
