//! Real clips: measuring them, playing them on any actor, and claims.

use super::sitter::*;
use super::*;
use crate::fixtures::{STICK, Solo, assert_near, at};
use throng::{Bank, Crowd, ErrorKind, Events, Spawn, Transform, ms};

const OFF: [f64; 4] = [3.7, 5.8, 0.0, 20.0];
const SEAT: [f64; 4] = [3.5, 5.0, 0.0, 0.0];

fn village_with_clips() -> Level {
    Level::read(&Files::memory("", Site::village().0), LEVEL, &Extras { bank: Some(BANK.clone()), ..Extras::default() })
        .unwrap()
}

fn hand(solo: &Solo, millis: u64) -> f32 {
    solo.joint_at("hand", at(millis)).y
}

#[test]
fn real_clips_are_measured_and_win_over_the_summary_wherever_the_bone_hangs() {
    for parent in [Some(0), None] {
        let bank = Bank::from_bytes(Site::village().with("sitter.glb", model(parent)).baker().bake().unwrap().bytes())
            .unwrap();
        for (clip, start) in [("sit_front_b", [3.5, 6.0, 0.0, 180.0]), ("sit_back", [3.5, 4.2, 0.0, 0.0])] {
            assert_at(variant(&bank, &bench(&bank), clip).start(), start);
            assert_at(variant(&bank, &bench(&bank), clip).end(), SEAT);
        }
        // A bone that stands still in the world cannot drift, so this ends short of the seat and still passes.
        let (mut validator, fast) = (Validator::new(bank.clone()), [bank.fragment_tag("fast").unwrap()]);
        let query = Query::new(bank.actor_class("Villager").unwrap()).tags(&fast);
        let ends = Vec::from_iter(
            validator.query(&query, &bench(&bank), &mut OpenGround).unwrap().passing().map(Variant::end),
        );
        assert_at(ends[0], [3.5, 5.2, 0.0, 0.0]);
    }
}

#[test]
fn a_clip_reports_its_markers_and_its_end_at_the_same_times_in_any_turns() {
    for step in [50, 500, 2500] {
        let mut solo = Solo::sitter(&BANK);
        let mut world = solo.use_bench("sit_front_a", OFF, false).unwrap();
        let traces =
            Vec::from_iter((0..5000 / step).map(|_| solo.carry(step, &mut world)).filter(|trace| !trace.is_empty()));
        assert_eq!(traces.join(" "), "creak@1500 end@2000");
        assert_at(world, SEAT);
        assert!(solo.layers().is_empty() && solo.crowd.span().placement(solo.actor, at(5000)).unwrap().is_none());
    }
}

#[test]
fn a_clip_covers_any_controller_and_alone_moves_the_actor_until_it_ends() {
    let walk = BANK.clip("walk").unwrap();
    let (mut plain, mut tree) = (Solo::sitter(&BANK), Solo::new(&BANK, BANK.tree("walker").unwrap()));
    plain.plain().play(walk).unwrap();
    let leaf = BANK.tree_info(BANK.tree("walker").unwrap()).unwrap().node("walk").unwrap();
    tree.crowd.tree(tree.actor).unwrap().set(throng::tree::Set::new(leaf).blend(ms(0)).rate(0.1)).unwrap();
    for (mut solo, speed) in [(plain, 1.0), (tree, 0.1), (Solo::new(&BANK, BANK.graph("walker").unwrap()), 1.0)] {
        solo.trace(500);
        let mut world = solo.use_bench("sit_front_b", [3.4, 6.1, 0.1, 170.0], false).unwrap();
        solo.carry(400, &mut world);
        [(500, 1.6), (600, 1.35), (700, 1.1)]
            .into_iter()
            .for_each(|(time, height)| assert_near(hand(&solo, time), height, 1e-3));
        assert_eq!(solo.carry(2600, &mut world), "end@3000");
        assert_eq!(solo.events[0].name, BANK.name("SitDown").ok());
        [(3000, 1.1), (3100, 1.35), (3200, 1.6)]
            .into_iter()
            .for_each(|(time, height)| assert_near(hand(&solo, time), height, 1e-3));
        assert_at(world, [3.5, 5.0 + 0.5 * speed, 0.0, 0.0]);
    }
}

#[test]
fn a_unit_sits_down_with_a_clip_whose_settings_ask_for_root_motion() {
    let animations =
        "<animation name='idle' file='sitter.glb#walk'/><animation name='sit' file='sitter.glb#sit_front_a'/>";
    let actor = format!(
        "<actor><group><variant><mesh>sitter.glb</mesh><animations>{animations}</animations></variant></group></actor>"
    );
    let files = [
        ("art/meshes/sitter.glb", model(Some(0))),
        ("art/animation/sitter.glb", model(Some(0))),
        ("art/actors/a.xml", actor.into()),
    ];
    let baked = Site::village().baker().input_files("mod", files).actor_file("a.xml").bake().unwrap();
    let bank = Bank::from_bytes(baked.bytes()).unwrap();
    let mut solo = Solo::new(&bank, bank.model("a.xml").unwrap());
    let mut world = solo.use_bench("sit_front_a", OFF, true).unwrap();
    assert_eq!(solo.carry(3000, &mut world), "creak@1500 end@2000");
    assert_at(world, SEAT);
    assert_near(hand(&solo, 3000), 1.0, 1e-3);
    assert!(solo.joint_at("root", at(3000)).mag() < 1e-3);
}

#[test]
fn a_held_clip_stays_until_another_takes_over_or_it_is_stopped() {
    let mut solo = Solo::sitter(&BANK);
    solo.plain().play(BANK.clip("walk").unwrap()).unwrap();
    let mut world = solo.use_bench("sit_front_a", OFF, true).unwrap();
    assert_eq!([solo.carry(4000, &mut world), solo.carry(6000, &mut world)], ["creak@1500 end@2000", ""]);
    assert_at(world, SEAT);
    assert_near(hand(&solo, 10_000), 1.0, 1e-3);

    // An OUT clip starts from wherever the actor is.
    world = solo.use_bench("stand_front", [1.0, 1.0, 0.0, 90.0], true).unwrap();
    assert_eq!(solo.carry(2000, &mut world), "end@11500");
    assert_near(hand(&solo, 10_100), 1.2, 1e-3);
    assert_at(world, [0.3, 1.0, 0.0, 90.0]);

    solo.objects().fade(ms(1000)).stop().unwrap();
    assert_eq!(solo.carry(1000, &mut world), "");
    assert_near(hand(&solo, 12_500), 1.5, 1e-3);
    assert_at(world, [-0.7, 1.0, 0.0, 90.0]);
}

#[test]
fn calls_leave_the_span_alone_and_a_stopped_clip_reports_nothing_more() {
    let mut solo = Solo::sitter(&BANK);
    solo.use_bench("sit_front_a", OFF, false).unwrap();
    solo.trace(1000);
    let look = |solo: &Solo| (solo.layers_at(at(900)), solo.crowd.span().placement(solo.actor, at(1000)).unwrap());
    let before = look(&solo);
    solo.objects().stop().unwrap();
    assert_eq!(look(&solo), before);
    assert_eq!(solo.trace(3000), "");
    // More changes than there can be layers, each before the last has faded.
    for turn in 0..10 {
        solo.use_bench(["sit_front_a", "stand_front"][turn % 2], OFF, false).unwrap();
        assert_eq!(solo.trace(10), "");
    }
    assert_eq!(solo.trace(3000), "end@5590");
}

#[test]
fn the_proclip_gives_the_window_and_the_height_and_the_animation_its_speed() {
    let (blend, first) = (r#"<Blend ExitTime="0" StartTime="0" Duration="0.5"/>"#, r#"name="sit_front_a""#);
    let path = |site: Site, steps: &[(u64, [f64; 4])]| {
        let mut solo = Solo::sitter(&site.bake());
        let mut world = solo.use_bench("sit_front_a", [3.5, 5.7, 0.2, 90.0], true).unwrap();
        let traces = steps.iter().map(|&(step, expected)| (solo.carry(step, &mut world), assert_at(world, expected)).0);
        Vec::from_iter(traces).concat()
    };
    let edited = |from: &str, to: &str| Site::village().edit("villager.adb", from, to);
    // It backs away along +x until 1 s, and the window is cut to the second that is left.
    let late = [(800, [3.78, 5.7, 0.2, 90.0]), (700, [3.675, 5.35, 0.1, 45.0]), (500, SEAT)];
    path(edited(blend, r#"<Blend ExitTime="1" Duration="9"/>"#), &late);
    path(edited(blend, r#"<Blend ExitTime="7" Duration="1"/>"#), &[(2000, SEAT)]);
    path(edited(blend, r#"<Blend ExitTime="-1" Duration="0"/>"#), &[(200, [3.5, 5.63, 0.0, 0.0])]);
    path(
        edited(r#"<ProceduralParams><UseZAxis value="true"/>"#, r#"<ProceduralParams UseZAxis="0">"#),
        &[(2000, [3.5, 5.0, 0.2, 0.0])],
    );
    assert_eq!(path(edited(first, &format!("{first} speed='2'")), &[(1000, SEAT)]), "creak@750 end@1000");
    assert_eq!(
        path(edited(first, &format!("{first} flags='Loop'")), &[(4000, [3.5, 4.3, 0.0, 0.0])]),
        "creak@1500 creak@3500"
    );
}

#[test]
fn a_pivot_lines_the_actor_up_and_an_ident_clip_plays_where_it_is() {
    let (mut solo, mut validator) = (Solo::sitter(&BANK), Validator::new(BANK.clone()));
    let pivot = Object::pivot(7, Transform::from(located(&BANK, [20.0, -3.0, 1.0, -135.0])));
    for (fragment, tag, kind, end) in [
        ("SitDown", "back", VariantKind::In, [20.0, -3.0, 1.0, -135.0]),
        ("TurnInBed", "lying", VariantKind::Ident, [19.0, -2.0, 1.0, 190.0]),
    ] {
        let tags = [BANK.fragment_tag(tag).unwrap()];
        let query =
            Query::new(BANK.actor_class("Villager").unwrap()).fragment(BANK.fragment(fragment).unwrap()).tags(&tags);
        let mut world = Transform::from(located(&BANK, [19.0, -2.0, 1.0, 10.0]));
        let variant =
            solo.objects().choose(&validator.query(&query, &pivot, &mut OpenGround).unwrap(), world, 0).unwrap();
        assert_eq!((variant.kind(), variant.place()), (kind, Place::new(7, None)));
        solo.objects().play(&variant, world).unwrap();
        solo.carry(3000, &mut world);
        assert_at(world, end);
    }
}

#[test]
fn two_actors_never_get_one_seat() {
    let (mut crowd, mut validator) = (Crowd::new(BANK.clone()), Validator::new(BANK.clone()));
    let [a, b, c] = [(); 3].map(|()| crowd.spawn(BANK.rig("sitter.glb").unwrap()).unwrap());
    let query = Query::new(BANK.actor_class("Villager").unwrap()).fragment(BANK.fragment("SitDown").unwrap());
    let (answer, behind) =
        (validator.query(&query, &bench(&BANK), &mut OpenGround).unwrap(), located(&BANK, [3.0, 3.0, 0.0, 0.0]));
    let [first, second] = [(a, 3.5), (b, 4.5)].map(|(actor, x)| {
        let variant = crowd.objects(actor).unwrap().choose(&answer, behind, 0).unwrap();
        assert_at(variant.start(), [x, 4.2, 0.0, 0.0]);
        crowd.objects(actor).unwrap().claim(variant.place()).unwrap();
        variant
    });
    assert_eq!(crowd.objects(c).unwrap().choose(&answer, behind, 0), None);
    assert_eq!(crowd.objects(c).unwrap().play(&first, behind).unwrap_err().kind(), ErrorKind::PlaceTaken);
    assert_eq!(
        crowd.objects(a).unwrap().claim(second.place()).unwrap_err().to_string(),
        format!("Place1 of object 1 is taken by {b}")
    );
    assert_eq!(crowd.claimed(a).unwrap(), Some(first.place()), "a refused claim changes nothing");

    crowd.objects(b).unwrap().release();
    crowd.objects(a).unwrap().claim(second.place()).unwrap();
    assert_eq!([first, second].map(|variant| crowd.holder(variant.place())), [None, Some(a)]);
    crowd.despawn(a).unwrap();
    crowd.objects(c).unwrap().play(&second, behind).unwrap();
    crowd.despawn_at(c, at(3000)).unwrap();
    let mut events = Events::new();
    crowd.advance(ms(100), &mut events).unwrap();
    assert_eq!(crowd.holder(second.place()), Some(c));
    crowd.advance(ms(5000), &mut events).unwrap();
    assert_eq!(
        (crowd.holder(second.place()), events[0].time),
        (None, at(2500)),
        "what it did before its despawn is reported"
    );
    crowd.advance(ms(100), &mut events).unwrap();
    let heirs = [(); 2].map(|()| crowd.spawn(BANK.rig("sitter.glb").unwrap()).unwrap());
    assert!(heirs.iter().all(|&heir| crowd.claimed(heir).unwrap().is_none()) && crowd.holder(second.place()).is_none());
}

#[test]
fn options_are_drawn_from_the_seed_among_those_that_pass() {
    let level = village_with_clips();
    let draws = |object: &str, seed| {
        let (mut solo, from) = (Solo::sitter(&BANK), located(&BANK, [4.0, 9.0, 0.0, 0.0]));
        Ask { object, fragment: "SitDown", ..Ask::default() }.with(&level, |answer| {
            Vec::from_iter((0..64).map(|_| solo.objects().choose(&answer, from, seed).unwrap().option()))
        })
    };
    assert!((20..44).contains(&draws("bench_open", 1).iter().sum::<usize>()));
    assert!(draws("bench_open", 1) == draws("bench_open", 1) && draws("bench_open", 1) != draws("bench_open", 2));
    assert_eq!(draws("bench_narrow", 1), [0; 64]);
}

#[test]
fn claims_choices_and_calls_are_in_the_lockstep_hash() {
    let calls: [fn(&mut Solo); 6] = [
        |_| {},
        |solo| drop(solo.objects().claim(Place::new(1, None))),
        |solo| drop(solo.objects().claim(Place::new(2, None))),
        |solo| drop(solo.use_bench("sit_front_a", OFF, false)),
        |solo| drop(solo.use_bench("sit_front_a", OFF, true)),
        |solo| drop(solo.use_bench("sit_front_a", SEAT, true)),
    ];
    let hashes = |call: fn(&mut Solo)| {
        let mut solo = Solo::sitter(&BANK);
        call(&mut solo);
        [solo.crowd.lockstep_hash(), (solo.trace(100), solo.crowd.clone().lockstep_hash()).1]
    };
    assert_eq!(calls.map(hashes), calls.map(hashes));
    assert_eq!(std::collections::BTreeSet::from_iter(calls.map(hashes).concat()).len(), 12);
}

#[test]
fn what_cannot_be_played_is_refused_and_claims_nothing() {
    let table = Object::new(2, BANK.helper_set("Table").unwrap(), Location::ORIGIN);
    let (sit, mut solo) = (variant(&BANK, &bench(&BANK), "sit_back"), Solo::sitter(&BANK));
    let mut refusal = |variant: Variant, from: Location| solo.objects().play(&variant, from).unwrap_err().to_string();
    assert!(
        refusal(variant(&BANK, &table, "sit_table_left"), Location::ORIGIN)
            .contains("`sit_table_left` is only in the clip summary")
    );
    assert!(refusal(sit, Location::new([f64::INFINITY; 3], [1.0; 4])).contains("must have a position"));
    let level = village_with_clips();
    let wall = Ask { object: "bench_wall", lead: "Place0", fragment: "SitDown", ..Ask::default() };
    assert!(
        refusal(wall.with(&level, |answer| answer.resolutions().last().unwrap().variants()[0]), Location::ORIGIN)
            .contains("InvalidCollisions")
    );
    assert_eq!(solo.crowd.claimed(solo.actor), Ok(None));
    let mut stranger = Solo::new(&STICK, STICK.rig("stick.glb").unwrap());
    assert_eq!(stranger.objects().play(&sit, Location::ORIGIN).unwrap_err().kind(), ErrorKind::ForeignHandle);
    let bank = Site::village().with("stick.glb", crate::fixtures::stick()).bake();
    assert_eq!(
        Solo::new(&bank, bank.rig("stick.glb").unwrap()).use_bench("sit_back", OFF, false).unwrap_err().kind(),
        ErrorKind::WrongRig
    );

    let mut late = Solo::new(&BANK, Spawn::from(BANK.rig("sitter.glb").unwrap()).at(at(50)));
    late.use_bench("sit_back", OFF, false).unwrap();
    assert_eq!(late.trace(5000), "", "a command for a time before the spawn is dropped");
}

#[test]
fn a_bank_with_z_up_keeps_the_files_axes() {
    let dae = r#"<COLLADA version="1.4.1"><asset><up_axis>Z_UP</up_axis><unit meter="0.01"/></asset><library_visual_scenes>
        <visual_scene id="s"><node id="n" name="n" type="JOINT"/></visual_scene></library_visual_scenes></COLLADA>"#;
    let baker = throng_baker::Baker::new()
        .input_files("", Site::village().with("z.dae", dae).0)
        .space(throng_baker::Space::Source);
    let bank = Bank::from_bytes(baker.bake().unwrap().bytes()).unwrap();
    let object = Object::new(
        1,
        bank.helper_set("Bench").unwrap(),
        Location::upright(&bank, [400.0, 500.0, 0.0], 90f64.to_radians()),
    );
    let spot = *variant(&bank, &object, "sit_back").spot();
    [spot.position[0], spot.position[1], spot.turn.to_degrees(), spot.radius]
        .into_iter()
        .zip([490.0, 450.0, 90.0, 30.0])
        .for_each(|(found, expected)| assert_near(found, expected, 1e-4));
}

#[test]
fn a_clip_that_is_made_around_the_seat_plays_like_one_that_starts_at_the_origin() {
    for parent in [Some(0), None] {
        let baked = Site::village().with("sitter.glb", model_around(parent, true)).baker().bake().unwrap();
        let bank = Bank::from_bytes(baked.bytes()).unwrap();
        for (clip, start) in [("sit_front_a", [3.5, 5.7, 0.0, 0.0]), ("sit_front_b", [3.5, 6.0, 0.0, 180.0])] {
            assert_at(variant(&bank, &bench(&bank), clip).start(), start);
            let mut solo = Solo::sitter(&bank);
            let mut world = solo.use_bench(clip, OFF, true).unwrap();
            solo.carry(3000, &mut world);
            assert_at(world, SEAT);
            assert!([1000, 3000].iter().all(|&time| solo.joint_at("root", at(time)).mag() < 1e-3));
        }
    }
}

#[test]
fn a_clip_that_keeps_its_travel_in_the_pose_is_warned_of() {
    let warnings = |takes: bool| {
        let baked = Site::village().with("sitter.glb", model(Some(0))).baker().root_motion(takes).bake().unwrap();
        baked.warnings().iter().filter(|warning| warning.to_string().contains("`rootTravel = true`")).count()
    };
    assert_eq!([warnings(true), warnings(false)], [0, 5]);
}
