//! The thirteen worked examples, and the village's three files.

use super::sitter::*;
use super::*;
use crate::fixtures::Solo;

/// The candidates for the request A+B+C, of which the first is chosen; or else the result.
fn candidates(entries: &[&str], priority_of_c: i32, on_helper: &str) -> Result<Vec<String>, &'static str> {
    let tags = format!("{}<Tag name='C' priority='{priority_of_c}'/>", declared("A B X"));
    let level = Site::village()
        .entries(&tags, entries)
        .helpers(&[("Lead", format!("Animation('SitDown','{on_helper}')"))])
        .level();
    Ask { tags: "A,B,C", ..Ask::default() }.with(&level, |answer| {
        let resolution = answer.resolutions().next().unwrap();
        assert_eq!(answer.passing().count(), usize::from(resolution.fault().is_none()));
        resolution.fault().map_or(Ok(resolution.candidates().map(sorted).collect()), |fault| Err(fault.as_str()))
    })
}

#[test]
fn example_1_a_tag_beyond_the_request_rules_an_entry_out() {
    assert_eq!(candidates(&["A", "A+B", "A+B+X"], 0, "").unwrap(), ["A+B", "A"]);
}

#[test]
fn example_2_the_largest_candidate_is_chosen() {
    assert_eq!(candidates(&["A", "B+X", "A+B+C"], 0, "").unwrap(), ["A+B+C", "A"]);
}

#[test]
fn example_3_an_entry_with_no_tags_is_always_a_candidate() {
    assert_eq!(candidates(&["", "X"], 0, "").unwrap(), [""]);
}

#[test]
fn example_4_a_tie_goes_to_the_first_in_the_file() {
    assert_eq!(candidates(&["B+C", "A+B"], 0, "").unwrap(), ["B+C", "A+B"]);
    assert_eq!(candidates(&["A+B", "B+C"], 0, "").unwrap(), ["A+B", "B+C"]);
}

#[test]
fn example_5_one_tag_outweighs_any_number_of_lower_ones() {
    assert_eq!(candidates(&["A+B", "C"], 1, "").unwrap(), ["C", "A+B"]);
}

#[test]
fn example_6_a_forbidden_tag_leaves_the_request() {
    assert_eq!(candidates(&["A+B+C", "A+B"], 0, "!C").unwrap(), ["A+B"]);
}

#[test]
fn example_7_with_no_candidate_nothing_plays() {
    assert_eq!(candidates(&["X"], 0, ""), Err("InvalidAnimation"));
}

#[test]
fn example_8_a_tree_gives_its_combinations_in_order() {
    let helpers = [
        ("Place0", ""),
        ("a", "Parent('Place0') Animation('SitDown','sitTable'); Animation('SitDown','sitSideFront');"),
        ("b", "Parent('Place0') Animation('SitDown','sitTable');"),
        ("b1", "Parent('b') Animation('','Left');"),
        ("b2", "Parent('b1') Animation('','Right');"),
        ("c", "Parent('Place0') Animation('StandUp','');"),
        ("c1", "Parent('c') Animation('','Left');"),
        ("c2", "Parent('c') Animation('','Right');"),
    ];
    let sides = declared("Left Right");
    for (sides, is_nonsense) in [(format!("<Group name='side'>{sides}</Group>"), true), (sides, false)] {
        let entries = ["sitTable", "sitSideFront", "sitTable+Left"];
        let level = Site::village()
            .entries(&(declared("sitTable sitSideFront fast") + &sides), &entries)
            .helpers(&helpers)
            .level();
        let emitted = |ask: Ask| {
            ask.with(&level, |answer| {
                Vec::from_iter(answer.resolutions().map(|own| format!("{} {}", own.fragment(), sorted(own.tags()))))
            })
        };
        let sit = Ask { fragment: "SitDown", lead: "Place0", ..Ask::default() };
        let sitting = ["sitTable", "sitSideFront", "sitTable", "Left+sitTable", "Left+Right+sitTable"]
            .map(|tags| format!("SitDown {tags}"));
        assert_eq!(emitted(sit), sitting);
        assert_eq!(sit.entries(&level), ["SitDown sitTable", "SitDown sitSideFront", "SitDown Left+sitTable"]);
        let last = sit.with(&level, |answer| answer.resolutions().last().unwrap().fault());
        assert_eq!(matches!(last, Some(Fault::RivalTags(_))), is_nonsense);
        assert_eq!(emitted(Ask::default())[..5], sitting);
        assert_eq!(emitted(Ask::default())[5..], ["StandUp ", "StandUp Left", "StandUp Right"]);
        let fast = emitted(Ask { tags: "fast", ..Ask::default() });
        assert!(fast.len() == 8 && fast.iter().all(|combination| combination.contains("fast")));
    }
}

#[test]
fn example_9_an_alternative_saves_one_way_and_never_a_request() {
    let site = |failing: &str| {
        Site::village().helpers(&["Place0", "Place1", "Place2"].map(|name| {
            let (side, alternatives) =
                (if name == failing { "left" } else { "back" }, "Alternatives('Place1,Place2');");
            (name, format!("Animation('SitDown','{side}');{}", if name == "Place0" { alternatives } else { "" }))
        }))
    };
    assert_eq!(site("Place0").report(Report::Results), "");
    assert_eq!(
        site("Place1").report(Report::Results),
        "it,34.000 5.000 0.000,Place1(SitDown:Guard SitDown:Villager),1,1\n"
    );
    assert!(Ask { lead: "Place0", ..Ask::default() }.clips(&site("Place0").level()).is_empty());
}

#[test]
fn example_10_the_deepest_check_flag_wins() {
    // The object is off the navmesh or in a rock, so the result tells whether that check ran.
    let ran = |helpers: &[(&str, &str)]| {
        let site = Site::village().helpers(helpers);
        let rock = site.clone().set("colliders", json!([{"name": "rock", "center": [34, 5, 1], "half": [3, 3, 1]}]));
        [site.edit(LEVEL, "[34,5,0]", "[34,50,0]"), rock].map(|site| site.variants(&[RESULT]).join(" "))
    };
    let tree = [
        ("Lead", "Animation('SitDown':'back':'Villager':'OmmitNav,OmmitPhys')"),
        ("Child", "Parent('Lead') Animation('':'':'':'ForceNav')"),
        ("Grandchild", "Parent('Child') Animation('StandUp','') Animation('','!back,table,left')"),
    ];
    assert_eq!(ran(&tree), ["Valid InvalidMNM InvalidMNM", "Valid Valid Valid"]);
    assert_eq!(
        ran(&[("Lead", "Animation('TurnInBed':'lying':'Villager':'ForcePhys')")]),
        ["Valid", "InvalidCollisions"]
    );
    assert_eq!(
        ran(&[("Lead", "Animation('TurnInBed':'lying':'Villager':'OmmitIdentity')")]),
        ["InvalidMNM", "InvalidCollisions"]
    );
}

#[test]
fn example_11_an_in_clip_gets_the_radius_and_an_out_clip_the_trackers_tolerance() {
    let (level, ask) = (Site::village().level(), Ask { object: "bench_edge", lead: "Place0", ..Ask::default() });
    ask.with(&level, |answer| {
        let lead = answer.leads().next().unwrap();
        let [sit, stand] = ["sit_front_a", "stand_front"].map(|clip| {
            let mut variants = answer.resolutions().flat_map(|resolution| resolution.variants());
            variants.find(|variant| variant.clip_name() == level.bank.name(clip).ok()).unwrap()
        });
        [lead.location(), sit.end()].into_iter().for_each(|at| assert_at(at, [10.5, 10.9, 0.0, 180.0]));
        [sit.start(), stand.end()].into_iter().for_each(|at| assert_at(at, [10.5, 10.2, 0.0, 180.0]));
        assert_eq!([sit.fault(), stand.fault()], [None, Some(Fault::OffNavmesh)]);
        assert_eq!(Vec::from_iter(lead.failures().map(|failure| failure.fragment())), ["StandUp"]);
    });
}

#[test]
fn example_12_a_warp_takes_the_actor_onto_the_helper() {
    assert_at(variant(&BANK, &bench(&BANK), "sit_front_a").start(), [3.5, 5.7, 0.0, 0.0]);
    let mut solo = Solo::sitter(&BANK);
    let mut world = solo.use_bench("sit_front_a", [3.7, 5.8, 0.0, 20.0], false).unwrap();
    for (step, expected) in
        [(250, [3.6, 5.6625, 0.0, 10.0]), (250, [3.5, 5.525, 0.0, 0.0]), (1500, [3.5, 5.0, 0.0, 0.0])]
    {
        solo.carry(step, &mut world);
        assert_at(world, expected);
        assert_at(solo.crowd.span().placement(solo.actor, solo.crowd.now()).unwrap().unwrap(), expected);
    }
}

#[test]
fn example_13_queries_heed_the_category_and_the_world_and_verification_the_limiter() {
    let (level, table) = (Site::village().level(), Ask { object: "table_open", class: "Guard", ..Ask::default() });
    let at_seats = ["sit_table_left", "stand_table_left", "sit_table_right", "stand_table_right"];
    assert_eq!(table.clips(&level), at_seats);
    assert_eq!(Ask { category: "fight", ..table }.clips(&level), [&at_seats[..], &["cover_table"]].concat());
    let wall = Ask { object: "bench_wall", lead: "Place0", fragment: "SitDown", ..Ask::default() };
    assert_eq!(wall.clips(&level), ["sit_front_a", "sit_front_b"]);
    wall.with(&level, |answer| {
        let back = answer.resolutions().last().unwrap();
        assert_eq!(level.finding(&back, back.variants().first()).unwrap().colliders[0].0, "long_wall");
    });

    let (mut validator, narrow) = (Validator::new(level.bank.clone()), &level.objects[3].object);
    assert!(!validator.verify(narrow, &mut level.terrain.probe()).unwrap().is_valid());
    validator.limit_to(&[level.bank.actor_class("Villager").unwrap()]).unwrap();
    assert!(validator.verify(narrow, &mut level.terrain.probe()).unwrap().is_valid());
    let guard = Query::new(level.bank.actor_class("Guard").unwrap());
    assert!(
        validator.query(&guard, narrow, &mut OpenGround).unwrap().passing().count() > 0,
        "requests are not limited"
    );
}
