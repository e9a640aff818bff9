//! Mistakes in a mod's XML and in helper sets, which the game or the runtime would be the first to show.

use super::sample_path;
use crate::decoder::assert_says;
use crate::zero_ad::made_up::{BODY, Mod};
use throng_baker::{Baker, Problem};
use throng_formats::source::Files;

fn unit_with(components: &str) -> Mod {
    Mod::new().template("units/a", "", &format!("<VisualActor><Actor>a</Actor></VisualActor>{components}"))
}

fn repeating(time: &str) -> Mod {
    unit_with(&format!("<Attack><Melee><RepeatTime>{time}</RepeatTime></Melee></Attack>"))
}

fn rules(problems: &[Problem]) -> Vec<&str> {
    problems.iter().map(Problem::rule).collect()
}

#[test]
fn a_comma_that_could_mark_thousands_or_decimals_is_given_both_readings() {
    repeating("2,000").assert_refused(&["write 2000 if the comma marks thousands, or 2.000 if it is a decimal comma"]);
    repeating("1,200,000").assert_refused(&["with a comma for thousands; write 1200000"]);
    repeating("1,200.5").assert_refused(&["with a comma for thousands; write 1200.5"]);
    repeating("0,500").assert_refused(&["with a decimal comma; write 0.500"]);
    repeating("1200,000").assert_refused(&["with a decimal comma; write 1200.000"]);
}

#[test]
fn times_and_speeds_that_the_runtime_refuses_are_refused_at_their_line() {
    let motion = |body: &str| unit_with(&format!("<UnitMotion>{body}</UnitMotion>"));
    for (unit, words) in [
        (repeating("0.999"), "RepeatTime is 0.999 ms; it must be from 1 ms"),
        (unit_with("<Heal><Interval>0.5</Interval></Heal>"), "Heal/Interval is 0.5 ms; it must be from 1 ms"),
        (motion("<WalkSpeed>1001</WalkSpeed>"), "a unit can go 1000 a second at most"),
        (
            motion("<WalkSpeed>600</WalkSpeed><RunMultiplier>2</RunMultiplier>"),
            "RunMultiplier is 2; that is a speed of 1200",
        ),
    ] {
        unit.assert_refused(&["units/a.xml:1: ", words]);
        assert_eq!(rules(&unit.baker().check()), ["unit-left-out"]);
    }
    repeating("1").bake().assert_warns(&[]);
    motion("<WalkSpeed>500</WalkSpeed><RunMultiplier>2</RunMultiplier>").bake().assert_warns(&[]);
}

#[test]
fn whatever_the_game_would_ignore_is_named_with_its_line() {
    let variant = |more: &str| Mod::new().simple_actor("a", &format!("{BODY}\n{more}"));
    let actor = |text: &str| Mod::new().with("art/actors/a.xml", text.replace("BODY", BODY));
    let included = actor("<actor><group><variant file='v.xml'>BODY</variant></group></actor>");
    let parent = Mod::new().template("p", "", "\n<Heal><Interval opp='mul'>9</Interval></Heal>");
    for (files, words) in [
        (variant(BODY), "a.xml:2: this <mesh> replaces an earlier one of the same variant"),
        (
            variant("<props><prop actr='stick.xml' attachpoint='root'/></props>"),
            "a.xml:2: actr is ignored; a <prop> may have actor",
        ),
        (variant("<props><porp actor='stick.xml'/></props>"), "a.xml:2: <porp> means nothing in a <props>"),
        (variant("<textures name='x'/>"), "a.xml:2: name is ignored; a <textures> may have no attribute"),
        (actor("<actor><group>\n<variant frequncy='2'>BODY</variant></group></actor>"), "a.xml:2: frequncy is ignored"),
        (actor("<actor>\n<group name='x'><variant>BODY</variant></group></actor>"), "a.xml:2: name is ignored"),
        (included.with("art/variants/v.xml", "<variant\nnaem='x'/>"), "v.xml:2: naem is ignored"),
        (
            Mod::new().with("art/skeletons/s.xml", "<skeletons>\n<standard_skeleton nam='x'/></skeletons>"),
            "s.xml:2: nam is",
        ),
        (parent.template("units/a", "p", "<VisualActor><Actor>a</Actor></VisualActor>"), "p.xml:2: opp is ignored"),
    ] {
        files.bake().assert_warns(&[&[words]]);
        assert!(files.baker().check().iter().any(|problem| problem.to_string().contains(words)), "{words}");
    }
    let orphan = Mod::new().with("simulation/templates/units/b.xml", "<Entity parnet='units/a'/>").baker().check();
    assert!(orphan.iter().any(|problem| problem.message().starts_with("parnet is ignored")), "{orphan:?}");
    let schema = "<actor xmlns:xsi='urn:x' xsi:schemaLocation='a'><group><variant>BODY</variant></group></actor>";
    actor(schema).bake().assert_warns(&[]);
}

#[test]
fn a_skinned_prop_with_no_animations_on_a_body_that_moves_is_found() {
    let idle = "<animations><animation name='idle' file='idle.dae'/></animations>";
    let check = |holder: &str, prop: &str| {
        let props = "\n<props><prop actor='cloak.xml' attachpoint='root'/></props>";
        let files = Mod::new().simple_actor("a", &format!("{BODY}{holder}{props}")).simple_actor("cloak", prop);
        Vec::from_iter(files.baker().check().into_iter().filter(|problem| problem.rule() == "skinned-prop-still"))
    };
    assert_says(&check(idle, BODY)[0], "a.xml:2: body.dae is skinned and cloak.xml has no animations");
    for (holder, prop) in [(idle, &*format!("{BODY}{idle}")), (idle, "<mesh>stick.dae</mesh>"), ("", BODY)] {
        assert_eq!(check(holder, prop), []);
    }
}

/// The problems that an edit to each of the village's files adds.
fn village_problems(from: &str, to: &str) -> Vec<Problem> {
    let village = Files::folder(&sample_path("../village")).unwrap();
    let check = |to: &str| {
        let edited = |path: String| (path.clone(), village.read_text(&path, 1 << 20).unwrap().replace(from, to));
        Baker::new().input_files("", village.list("").unwrap().into_iter().map(edited)).check()
    };
    let before = check(from);
    assert!(!rules(&before).contains(&"helper-set-without-tree"));
    check(to).into_iter().filter(|problem| !before.contains(problem)).collect()
}

#[test]
fn a_helper_set_whose_sub_helpers_name_no_parent_is_found() {
    let problems = village_problems("Parent('Seat');", "");
    let flat = Vec::from_iter(problems.iter().filter(|problem| problem.rule() == "helper-set-without-tree"));
    assert_eq!(flat.len(), 2, "{problems:?}");
    assert_says(flat[1], "set `Stump`, helper `SeatFront`: the set has no tree");
}

#[test]
fn an_object_whose_helper_set_is_missing_is_an_error() {
    let problems = village_problems("className=\"Ladder\"", "className=\"Steps\"");
    assert_eq!(rules(&problems), ["broken-reference"]);
    assert_says(&problems[0], "the helpers' file has no helper set `Ladder`");
}
