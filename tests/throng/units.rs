//! Units, on small mods made for each rule.

use crate::fixtures::*;
use std::collections::{BTreeMap, BTreeSet};
use throng::*;

fn variant(attributes: &str, body: &str) -> String {
    format!("<variant {attributes}>{body}</variant>")
}

fn group(variants: &[String]) -> String {
    format!("<group>{}</group>", variants.concat())
}

fn animations(list: &[&str]) -> String {
    format!(
        "<animations>{}</animations>",
        list.iter().map(|attributes| format!("<animation {attributes}/>")).collect::<String>()
    )
}

fn props(list: &[(&str, &str)]) -> String {
    format!(
        "<props>{}</props>",
        list.iter().map(|(point, actor)| format!("<prop attachpoint='{point}' actor='{actor}'/>")).collect::<String>()
    )
}

/// A stick with these animations and props.
fn body(list: &[&str], attached: &[(&str, &str)]) -> String {
    group(&[variant("", &format!("STICK{}{}", animations(list), props(attached)))])
}

const THING: &str = "<group><variant>RIGID</variant></group>";
const IDLE: &str = "name='Idle' file='@Slide' speed='100'";

fn spawn(bank: &Bank, seed: Option<u64>) -> Solo {
    let spawn = Spawn::from(bank.unit("units/u").unwrap());
    Solo::new(bank, seed.map_or(spawn, |seed| spawn.seed(seed)))
}

fn shoot(solo: &mut Solo, repeat: u64, first_hit: u64) {
    let state = solo.name("attack_ranged");
    solo.unit().fade(ms(0)).attack(state, Attack::every(ms(repeat)).first_hit_in(ms(first_hit))).unwrap();
}

fn archer(markers: &str) -> Bank {
    let attack = format!("name='attack_ranged' file='@Slide' {markers}");
    let held = [("loaded-hand", "arrow.xml"), ("hand", "glove.xml"), ("projectile", "missile.xml")];
    bake_mod(&[("archer", &body(&[IDLE, &attack], &held)), ("arrow", THING), ("glove", THING), ("missile", THING)])
}

/// The actor files of the props that are drawn.
fn drawn(solo: &Solo, time: Time) -> Vec<String> {
    let (bank, (draws, _)) = (solo.crowd.bank(), evaluate(solo.crowd.span(), time, &[solo.actor], Backend::best()));
    draws[1..]
        .iter()
        .map(|draw| bank.model_name(draw.appearance().unwrap().model()).unwrap().replace(".xml", ""))
        .collect()
}

#[test]
fn a_start_past_the_event_reports_no_false_event() {
    let mut solo = spawn(&archer("event='0.45' load='0.72'"), None);
    shoot(&mut solo, 1000, 800);
    assert_eq!(solo.trace(2000), "load@70 event@800 sound@800 load@1070 event@1800 sound@1800");
    assert_eq!(solo.crowd.bank().model_name(solo.events[1].projectile.unwrap()).unwrap(), "missile.xml");
}

#[test]
fn a_first_hit_at_once_is_reported_and_one_a_whole_repeat_away_is_not_reported_early() {
    for event in ["0", "0.5", "1"] {
        let bank = archer(&format!("event='{event}'"));
        let (mut at_once, mut later) = (spawn(&bank, None), spawn(&bank, None));
        shoot(&mut at_once, 1000, 0);
        shoot(&mut later, 1000, 1000);
        assert_eq!(at_once.trace(1500), "event@0 sound@0 event@1000 sound@1000");
        assert_eq!(later.trace(2500), "event@1000 sound@1000 event@2000 sound@2000");
    }
}

#[test]
fn ammunition_is_hidden_from_the_event_to_the_load_and_shown_for_the_first_shot() {
    let mut solo = spawn(&archer("event='0.45' load='0.72'"), None);
    solo.step(ms(100));
    assert_eq!(drawn(&solo, at(100)), ["glove"]);
    shoot(&mut solo, 1000, 300);
    solo.step(ms(1000));
    for (micros, prop) in
        [(100_000, "arrow"), (399_999, "arrow"), (400_000, "glove"), (669_999, "glove"), (670_000, "arrow")]
    {
        assert_eq!(drawn(&solo, Time::from_micros(micros)), [prop], "at {micros}");
    }
}

#[test]
fn ammunition_with_no_load_or_one_on_the_event_stays_hidden_and_is_still_the_launch_point() {
    for markers in ["event='0.5'", "event='0.5' load='0.5'"] {
        let mut solo = spawn(&archer(markers), None);
        shoot(&mut solo, 1000, 500);
        solo.step(ms(1000));
        assert!((0..=1000).step_by(50).all(|time| drawn(&solo, at(time)) == ["glove"]));
        let launch = solo.crowd.span().launch_point(&solo.events[0]).unwrap().translation();
        assert_near(launch.x, 1.5, 1e-4);
        assert_near(launch.y, 1.0, 1e-4);
    }
}

#[test]
fn the_launch_point_is_the_hits_own_even_if_the_unit_dies_on_that_instant() {
    let mut solo = spawn(&archer("event='0.5'"), None);
    shoot(&mut solo, 1000, 500);
    solo.unit().at(at(500)).fade(ms(0)).die().unwrap();
    solo.step(ms(1000));
    assert_near(solo.crowd.span().launch_point(&solo.events[0]).unwrap().translation().x, 1.5, 1e-4);
}

#[test]
fn a_unit_with_no_event_point_plays_freely_still_hits_and_launches_from_its_templates_height() {
    let mut solo = spawn(&bake_mod(&[("u", &body(&["name='attack_ranged' file='@Slide' speed='50'"], &[]))]), None);
    shoot(&mut solo, 300, 100);
    assert_eq!(solo.trace(500), "event@100 event@400");
    assert_eq!(solo.layers()[0].phase, 0.25);
    assert_eq!(solo.crowd.span().launch_point(&solo.events[1]).unwrap().translation().y, 3.0);
}

#[test]
fn a_horse_and_its_rider_are_both_on_time_and_make_one_event_one_sound_and_one_load() {
    let horse = body(&["name='attack_ranged' file='@Long' event='0.2' load='0.1'"], &[("arm", "rider.xml")]);
    let rider = body(&["name='attack_ranged' file='@Slide' event='0.8' load='0.3'"], &[("loaded-hand", "arrow.xml")]);
    let mut solo = spawn(&bake_mod(&[("horse", &horse), ("rider", &rider), ("arrow", THING)]), Some(4));
    shoot(&mut solo, 1000, 700);
    assert_eq!(solo.trace(1700), "load@200 event@700 sound@700 load@1200 event@1700 sound@1700");
    assert_eq!(solo.events.iter().map(|event| event.model).collect::<Vec<_>>(), [1, 0, 0, 1, 0, 0]);
    assert_eq!(solo.layers().iter().map(|layer| layer.phase).collect::<Vec<_>>(), [0.2, 0.8]);
}

#[test]
fn a_change_of_clip_between_swings_moves_no_hit_and_loses_no_marker() {
    let swings = [("Slide", 0.2), ("Other", 0.9), ("Long", 0.0), ("Walk", 1.0), ("Run", 0.5)];
    let list = swings.map(|(take, event)| format!("name='attack_ranged' file='@{take}' event='{event}' load='0.1'"));
    let bank = bake_mod(&[("u", &body(&list.each_ref().map(String::as_str), &[]))]);
    let (mut solo, mut seen) = (spawn(&bank, Some(9)), BTreeSet::new());
    shoot(&mut solo, 1000, 1000);
    let trace = solo.step(ms(200_000));
    for kind in ["event", "sound"] {
        let times: Vec<f64> = trace.iter().filter(|(_, label)| label == kind).map(|&(time, _)| time).collect();
        assert_eq!(times, (1..=200).map(|hit| f64::from(hit) * 1000.0).collect::<Vec<_>>(), "{kind}");
    }
    for hit in 1..=200 {
        // A microsecond early, since a clip whose event is on its seam gives way at the hit itself.
        let layer = solo.layers_at(Time::from_micros(hit * 1_000_000 - 1)).pop().unwrap();
        let (take, event) = swings.into_iter().find(|(take, _)| bank.clip(take) == Ok(layer.clip)).unwrap();
        assert_near((layer.phase - event + 0.5).rem_euclid(1.0), 0.5, 1e-4);
        seen.insert(take);
    }
    assert_eq!(seen.len(), swings.len());
}

fn walker() -> Bank {
    bake_mod(&[("u", &body(&[IDLE, "name='Walk' file='@Walk' speed='50'", "name='Run' file='@Run' speed='10'"], &[]))])
}

#[test]
fn walking_follows_the_ground_speed_and_turns_into_running_in_phase() {
    let bank = walker();
    let mut solo = spawn(&bank, None);
    solo.unit().walk(2.0).unwrap();
    solo.unit().at(at(400)).walk(3.0).unwrap();
    solo.unit().at(at(600)).walk(4.0).unwrap();
    solo.unit().at(at(650)).walk(5.0).unwrap();
    solo.unit().at(at(1000)).walk(0.0).unwrap();
    solo.step(ms(1200));
    let clips = |time| solo.layers_at(at(time)).iter().map(|layer| layer.clip).collect::<Vec<_>>();
    let [walk, run, idle] = ["Walk", "Run", "Slide"].map(|take| bank.clip(take).unwrap());
    assert_eq!([599, 700, 900, 1200].map(clips), [vec![walk], vec![walk, run], vec![run], vec![idle]]);
    let walked = (0.4 * 2.0 * 0.5 + 0.2 * 3.0 * 0.5) * 0.75;
    for layer in solo.layers_at(at(700)) {
        assert_near(layer.phase, walked + (0.05 * 4.0 + 0.05 * 5.0) * 0.1 * 1.5, 1e-5);
    }
}

#[test]
fn states_fade_by_default_and_cut_with_a_fade_of_zero() {
    let mut solo = spawn(&walker(), None);
    solo.unit().at(at(100)).walk(2.0).unwrap();
    solo.unit().at(at(500)).fade(ms(0)).idle().unwrap();
    solo.step(ms(600));
    let weights = |time| solo.layers_at(time).iter().map(|layer| layer.weight).collect::<Vec<_>>();
    assert_eq!(weights(at(100) + DEFAULT_FADE / 2), [0.5, 0.5]);
    assert_eq!(weights(at(500)), [1.0]);
}

#[test]
fn a_missing_state_plays_idle_at_the_states_speed() {
    let mut solo = spawn(&bake_mod(&[("u", &body(&[IDLE], &[]))]), None);
    solo.unit().walk(4.0).unwrap();
    solo.step(ms(100));
    assert_eq!(solo.layers()[0].phase, 0.4);
}

#[test]
fn desync_is_within_five_per_cent_differs_between_seeds_and_can_be_left_out() {
    let bank = walker();
    let rate = |spawn: Spawn| {
        let mut solo = Solo::new(&bank, spawn);
        solo.step(ms(1));
        solo.layers()[0].cycles_per_second
    };
    let unit = Spawn::from(bank.unit("units/u").unwrap());
    let mut rates: Vec<f64> = (0..200).map(|seed| rate(unit.seed(seed))).collect();
    rates.sort_by(f64::total_cmp);
    assert!((0.95..0.96).contains(&rates[0]) && (1.04..=1.05).contains(&rates[199]), "{rates:?}");
    assert_eq!([rate(unit), rate(unit.seed(1).without_desync())], [1.0; 2]);
}

#[test]
fn work_runs_at_its_speed_times_the_factor_with_a_sound_and_any_number_of_notes() {
    let chop = "<animation name='gather_tree' file='@Long' speed='200' event='0.5' sound='0.25'>
                <marker name='chop' at='0.1'/><marker name='chop' at='0.6'/></animation>";
    let mut solo =
        spawn(&bake_mod(&[("u", &group(&[variant("", &format!("STICK<animations>{chop}</animations>"))]))]), None);
    let state = solo.name("gather_tree");
    solo.unit().play(state, 2.0).unwrap();
    assert_eq!(solo.trace(560), "chop@50 sound@125 event@250 chop@300 chop@550");
    assert_eq!(solo.events[1].name, Some(solo.name("chop.xml")));
}

#[test]
fn death_plays_once_holds_and_is_not_restarted() {
    let horse = body(&[IDLE, "name='death' file='@Other'"], &[("arm", "rider.xml")]);
    let mut solo = spawn(&bake_mod(&[("horse", &horse), ("rider", &body(&["name='idle' file='@Long'"], &[]))]), None);
    solo.unit().die().unwrap();
    solo.unit().at(at(1500)).die().unwrap();
    assert_eq!(solo.trace(5000), "end@1000");
    assert_eq!(solo.events[0].name, Some(solo.name("death")));
    assert_eq!(solo.layers().iter().map(|layer| layer.phase).collect::<Vec<_>>(), [1.0, 1.0]);
}

#[test]
fn a_unit_with_nothing_to_play_ends_a_one_shot_at_once() {
    let mut solo = spawn(&bake_mod(&[("u", THING)]), None);
    solo.unit().at(at(100)).die().unwrap();
    assert_eq!(solo.trace(1000), "end@100");
}

#[test]
fn a_one_shot_with_nothing_to_play_ends_at_once_while_the_last_state_fades_out() {
    let mut solo = spawn(&bake_mod(&[("u", &body(&["name='walk' file='@Walk'"], &[]))]), None);
    solo.unit().walk(1.0).unwrap();
    solo.unit().at(at(100)).die().unwrap();
    assert_eq!(solo.trace(1000), "end@100");
}

#[test]
fn a_selection_swaps_props_and_keeps_the_clip_and_the_hits() {
    let base = body(&[IDLE, "name='attack_ranged' file='@Slide' event='0.5'"], &[("hand", "axe.xml")]);
    let carrying = group(&[
        variant("name='Empty' frequency='1'", ""),
        variant("name='Carry_Wood'", &props(&[("hand", "wood.xml")])),
    ]);
    let mut solo = spawn(&bake_mod(&[("u", &(base + &carrying)), ("axe", THING), ("wood", THING)]), Some(2));
    shoot(&mut solo, 1000, 500);
    let wood = solo.name("carry_wood");
    solo.unit().at(at(500)).select(Selection::VARIANT, wood).unwrap();
    solo.unit().at(at(1200)).select(Selection::VARIANT, None).unwrap();
    assert_eq!(solo.trace(2000), "event@500 sound@500 event@1500 sound@1500");
    assert_eq!([499, 500, 1200].map(|time| drawn(&solo, at(time))), [["axe"], ["wood"], ["axe"]]);
    assert_eq!(solo.layers_at(at(550)).len(), 1);
}

#[test]
fn the_state_picks_variants_and_later_groups_displace_earlier_ones() {
    let base = body(
        &[IDLE, "name='gather_tree' file='@Slide'"],
        &[("hand", "sword.xml"), ("arm", "shield.xml"), ("root", "cape.xml")],
    );
    let working = animations(&["name='gather_tree' file='@Other'"])
        + &props(&[("hand", "axe.xml"), ("hand", "glove.xml"), ("arm", "")]);
    let states = group(&[variant("name='idle' frequency='1'", ""), variant("name='gather_tree'", &working)]);
    let things = ["sword", "shield", "cape", "axe", "glove"].map(|name| (name, THING));
    let bank = bake_mod(&[[("u", (base + &states).as_str())].as_slice(), &things].concat());
    let mut solo = spawn(&bank, Some(1));
    let state = solo.name("gather_tree");
    solo.unit().at(at(100)).play(state, 1.0).unwrap();
    solo.step(ms(1000));
    assert_eq!(drawn(&solo, at(99)), ["shield", "sword", "cape"]);
    assert_eq!(drawn(&solo, at(100)), ["axe", "glove", "cape"]);
    assert_eq!(solo.layers()[0].clip, bank.clip("Other").unwrap());
}

/// A restored unit resolves all its models, while one that plays on copies those that cannot have changed.
#[test]
fn a_units_props_do_not_depend_on_the_states_and_selections_that_it_has_been_through() {
    let either = |names: [&str; 2], body: &str| group(&names.map(|name| variant(&format!("name='{name}'"), body)));
    let only_in = |name: &str, body: &str| {
        group(&[variant("name='idle' frequency='1'", ""), variant(&format!("name='{name}'"), body)])
    };
    let held = [("hand", "pole.xml"), ("hand", "helmet.xml"), ("arm", "lantern.xml"), ("root", "bag.xml")];
    let working = props(&[("arm", "axe.xml"), ("arm", "handle.xml")]);
    let files = [
        ("u", body(&[IDLE], &held) + &only_in("gather_tree", &working) + &only_in("walk", "RIGID")),
        ("helmet", either(["red", "blue"], "RIGID")),
        // Its flag has a variant for a state, and its ghost is left out in all others.
        ("pole", body(&[], &[("hand", "flag.xml"), ("arm", "helmet.xml")])),
        ("flag", THING.to_owned() + &only_in("death", "STICK")),
        ("bag", body(&[], &[("hand", "ghost.xml")])),
        ("ghost", only_in("death", "RIGID")),
        ("lantern", THING.to_owned() + &only_in("lit", "STICK")),
        // These are first drawn in a state, and go together.
        ("axe", either(["iron", "bronze"], "RIGID")),
        ("handle", either(["bronze", "iron"], "RIGID")),
    ];
    let bank = bake_mod(&files.each_ref().map(|(name, groups)| (*name, groups.as_str())));
    let shown = |crowd: &Crowd, actor| {
        let (draws, _) = evaluate(crowd.span(), crowd.now(), &[actor], Backend::best());
        let models = Vec::from_iter(crowd.span().models(actor, crowd.now()).unwrap());
        (models, Vec::from_iter(draws.iter().map(Draw::appearance)), crowd.lockstep_hash())
    };
    let mut counts = BTreeSet::new();
    for seed in 0..8 {
        let (mut solo, mut dice) = (spawn(&bank, Some(seed)), Dice(seed + 1));
        let states = ["idle", "walk", "death", "gather_tree"].map(|name| solo.name(name));
        let selections = [None, Some(solo.name("lit")), Some(solo.name("red")), Some(solo.name("iron"))];
        let helmet = bank.model("helmet.xml").unwrap();
        for _ in 0..40 {
            match dice.below(8) {
                0 | 1 => _ = solo.unit().select(Selection::VARIANT, dice.pick(&selections)).unwrap(),
                2 => _ = solo.crowd.actor(solo.actor).unwrap().hide(helmet).unwrap(),
                3 | 4 => _ = solo.crowd.actor(solo.actor).unwrap().show(helmet).unwrap(),
                _ => {}
            }
            solo.unit().play(dice.pick(&states), 1.0).unwrap();
            solo.step(ms(100));
            let found = shown(&solo.crowd, solo.actor);
            assert_eq!(found, shown(&Crowd::restore(bank.clone(), &solo.crowd.snapshot()).unwrap(), solo.actor));
            counts.insert(found.0.len());
        }
    }
    assert!(counts.len() >= 3, "the states bring and take props: {counts:?}");
}

fn painted() -> Bank {
    let coat = |name: &str, frequency: u32| {
        variant(
            &format!("name='{name}' frequency='{frequency}'"),
            &format!("<textures><texture name='baseTex' file='{name}.png'/></textures>"),
        )
    };
    let plain = group(&[variant(
        "",
        "<textures><texture name='baseTex' file='x.png'/><texture name='normTex' file='n.png'/></textures>",
    )]);
    let horse = body(&[IDLE], &[("arm", "mane.xml")])
        + &plain
        + &group(&[coat("never", 0), coat("brown", 3), coat("white", 1)]);
    bake_mod(&[
        ("horse", &horse),
        ("mane", &(THING.to_owned() + &group(&[coat("white", 1), coat("brown", 1), coat("never", 0)]))),
    ])
}

fn textures(bank: &Bank, spawn: Spawn) -> Vec<BTreeMap<String, String>> {
    let mut solo = Solo::new(bank, spawn);
    solo.unit().at(at(5)).walk(1.0).unwrap();
    solo.step(ms(10));
    let [early, late] = [0, 10].map(|time| evaluate(solo.crowd.span(), at(time), &[solo.actor], Backend::best()).0);
    assert!(early.iter().map(Draw::appearance).eq(late.iter().map(Draw::appearance)), "a unit keeps its looks");
    let of = |draw: &Draw| bank.appearance_info(draw.appearance().unwrap()).unwrap();
    assert_eq!(of(&late[0]).material(), Some("skin.xml"));
    late.iter()
        .map(|draw| of(draw).textures().map(|(sampler, file)| (sampler.to_owned(), file.to_owned())).collect())
        .collect()
}

#[test]
fn seeds_draw_variants_by_frequency_and_equal_names_go_together() {
    let bank = painted();
    let mut counts = BTreeMap::new();
    for seed in 0..400 {
        let [horse, mane] = &textures(&bank, Spawn::from(bank.unit("units/u").unwrap()).seed(seed))[..] else {
            panic!()
        };
        assert_eq!((&horse["baseTex"], horse["normTex"].as_str()), (&mane["baseTex"], "n.png"));
        *counts.entry(horse["baseTex"].clone()).or_insert(0) += 1;
    }
    assert_eq!(counts.len(), 2);
    assert_near(counts["brown.png"], 300.0, 30.0);
}

#[test]
fn a_spawn_can_ask_for_the_default_or_for_named_variants() {
    let bank = painted();
    let unit = Spawn::from(bank.unit("units/u").unwrap());
    assert_eq!(textures(&bank, unit)[0]["baseTex"], "brown.png");
    let named = textures(&bank, unit.seed(5).variants(&[bank.name("never").unwrap()]));
    assert_eq!([&named[0]["baseTex"], &named[1]["baseTex"]], ["never.png"; 2]);
}

#[test]
fn a_prop_follows_the_roots_id_and_one_with_its_parents_clips_shares_the_palette() {
    let both = ["name='idle' id='a' file='@Slide'", "name='idle' id='b' file='@Other'"];
    let bow = body(&["name='idle' id='a' file='@Up'", "name='idle' id='b' file='@Down'"], &[]);
    let bank = bake_mod(&[
        ("u", &body(&both, &[("hand", "bow.xml"), ("root", "cape.xml")])),
        ("bow", &bow),
        ("cape", &body(&both, &[])),
    ]);
    let (mut solo, mut seen) = (spawn(&bank, Some(11)), BTreeSet::new());
    for _ in 0..100 {
        solo.step(ms(310));
        let latest = |model| {
            bank.clip_info(solo.layers().iter().rfind(|layer| layer.model == model).unwrap().clip).unwrap().name()
        };
        seen.insert([0, 1, 2].map(|model| latest(model).replace("stick.glb#", "")).join(" "));
        let (draws, _) = evaluate(solo.crowd.span(), solo.crowd.now(), &[solo.actor], Backend::best());
        assert!(draws[0].palette() == draws[2].palette() && draws[0].palette() != draws[1].palette());
    }
    assert_eq!(Vec::from_iter(seen), ["Other Down Other", "Slide Up Slide"]);
}

#[test]
fn decals_and_emitters_are_draws_with_no_mesh_and_terrain_limits_are_passed_on() {
    let attached = "<props><prop attachpoint='root' actor='stain.xml' minheight='-2' maxheight='3'/><prop attachpoint='hand' actor='dust.xml'/>
                    <prop attachpoint='nowhere' actor='dust.xml'/></props>";
    let stain = group(&[variant("", "<decal width='4' depth='5' angle='0' offsetx='0' offsetz='0'/>")]);
    let dust = group(&[variant("", "<particles file='dust.xml'/>")]);
    let bank =
        bake_mod(&[("u", &group(&[variant("", &format!("STICK{attached}"))])), ("stain", &stain), ("dust", &dust)]);
    let mut solo = spawn(&bank, None);
    solo.step(ms(1));
    let [_, dust, stain] = &evaluate(solo.crowd.span(), at(1), &[solo.actor], Backend::best()).0[..] else { panic!() };
    let info = |draw: &Draw| bank.appearance_info(draw.appearance().unwrap()).unwrap();
    assert_eq!((dust.mesh(), info(dust).particles(), dust.height_limits(&bank)), (None, Some("dust.xml"), None));
    assert_eq!(
        (stain.mesh(), info(stain).decal().unwrap().size, stain.height_limits(&bank)),
        (None, [4.0, 5.0], Some([-2.0, 3.0]))
    );
    assert_eq!(dust.world().translation().as_array(), &[1.0, 1.0, 0.0]);
}

#[test]
fn a_one_shot_plays_again_only_if_it_is_restarted() {
    let mut solo = spawn(&bake_mod(&[("u", &body(&[IDLE, "name='build' file='@Other'"], &[]))]), None);
    let state = solo.name("build");
    solo.unit().play_once(state, 1.0).unwrap();
    solo.unit().at(at(2000)).play_once(state, 1.0).unwrap();
    solo.unit().at(at(4000)).restart().play_once(state, 1.0).unwrap();
    assert_eq!(solo.trace(9000), "end@1000 end@5000");
}

#[test]
fn a_hit_that_a_command_causes_is_launched_from_the_new_pose() {
    let mut solo = spawn(&archer("event='0.5'"), None);
    shoot(&mut solo, 1000, 900);
    let state = solo.name("attack_ranged");
    solo.unit().at(at(100)).fade(ms(0)).attack(state, Attack::every(ms(1000)).first_hit_in(ms(0))).unwrap();
    solo.step(ms(200));
    assert_near(solo.crowd.span().launch_point(&solo.events[0]).unwrap().translation().x, 1.5, 1e-4);
}

#[test]
fn an_attack_that_is_held_stays_where_it_is_and_goes_on_from_there() {
    let mut solo = spawn(&archer("event='0.5' speed='100'"), None);
    let state = solo.name("attack_ranged");
    shoot(&mut solo, 2000, 1000);
    solo.step(ms(600));
    solo.unit().play(state, 0.0).unwrap();
    assert_eq!(solo.trace(3000), "");
    assert_near(solo.x(), 0.3, 1e-4);
    solo.unit().play_once(state, 1.0).unwrap();
    assert_eq!(solo.trace(3000), "event@3800 sound@3800 end@4300");
}

#[test]
fn only_a_state_that_shoots_names_a_missile() {
    let blows = ["attack_ranged", "attack_melee", "gather_tree"]
        .map(|state| format!("name='{state}' file='@Slide' event='0.5'"));
    let list = [&blows[0], &blows[1], &blows[2], "name='throw' file='@Slide' load='0.1' event='0.5'"];
    let held = [("loaded-hand", "missile.xml"), ("projectile", "missile.xml")];
    let bank = bake_mod(&[("u", &body(&list, &held)), ("missile", THING)]);
    for (state, shoots) in [("attack_ranged", true), ("throw", true), ("attack_melee", false), ("gather_tree", false)] {
        let mut solo = spawn(&bank, None);
        solo.unit().attack(bank.name(state).unwrap(), Attack::every(ms(1000))).unwrap();
        solo.step(ms(1000));
        let hit = solo.events.iter().find(|event| event.kind == EventKind::Event).unwrap();
        assert_eq!(hit.projectile, shoots.then(|| bank.model("missile.xml").unwrap()), "{state}");
    }
}

#[test]
fn a_part_that_a_selection_brings_is_in_step_with_its_wearer() {
    let own = [IDLE, "name='idle' file='@Long' speed='70'", "name='death' file='@Other' speed='100'"];
    let dressed = variant("name='dressed'", &props(&[("root", "cloak.xml"), ("hand", "flag.xml")]));
    let wearer = body(&own, &[]) + &group(&[variant("frequency='1'", ""), dressed]);
    let flag = body(&["name='idle' file='@Run' speed='100'", "name='death' file='@Walk' speed='100'"], &[]);
    let bank = bake_mod(&[("u", &wearer), ("cloak", &body(&own, &[])), ("flag", &flag)]);
    for (seed, dies, millis) in (0..6).flat_map(|seed| [(seed, false, 2900), (seed, true, 70), (seed, true, 3000)]) {
        let mut solo = spawn(&bank, Some(seed));
        solo.step(ms(10));
        if dies {
            solo.unit().die().unwrap();
        }
        solo.step(ms(millis));
        solo.unit().select(Selection::VARIANT, bank.name("dressed").unwrap()).unwrap();
        solo.step(ms(0));
        let layers = solo.layers();
        let [wearer, flag, cloak] = [0, 1, 2].map(|model| {
            Vec::from_iter(layers.iter().filter(|own| own.model == model).map(|own| (own.clip, own.phase, own.weight)))
        });
        assert_eq!(cloak, wearer);
        assert_near(flag[0].1, wearer[wearer.len() - 1].1, 1e-6);
    }
}

#[test]
fn a_shot_that_is_played_freely_launches_one_missile() {
    let (mut crowd, mut events) = (Crowd::new(ARMY.clone()), Events::new());
    let archer = crowd.spawn(ARMY.unit("units/archer").unwrap()).unwrap();
    crowd.unit(archer).unwrap().play(ARMY.name("attack_ranged").unwrap(), 1.0).unwrap();
    crowd.advance(ms(10_000), &mut events).unwrap();
    let count = |kind| events.iter().filter(|event| event.kind == kind).count();
    assert!(count(EventKind::Event) > 3 && count(EventKind::Event).abs_diff(count(EventKind::Load)) <= 1);
}
