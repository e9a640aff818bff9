//! `throng check`: each lint on a fault that is put into the built-in army.

use crate::fixtures::{sample_path, stick};
use crate::program::Workshop;
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::LazyLock;
use throng_baker::{Baker, ClipSettings, MarkerKind, Position, Problem, Severity};

static FILES: LazyLock<BTreeMap<String, Vec<u8>>> =
    LazyLock::new(|| throng_sandbox::army::files().into_iter().collect());

fn text(file: &str) -> &'static str {
    std::str::from_utf8(&FILES[file]).unwrap()
}

/// The army, where each edit replaces a text in a file.
fn army(edits: &[(&str, &str, &str)]) -> Baker {
    let mut files = FILES.clone();
    for &(file, old, new) in edits {
        let text = String::from_utf8(files[file].clone()).unwrap();
        assert!(text.contains(old), "{file} lacks {old}");
        files.insert(file.into(), text.replace(old, new).into());
    }
    Baker::new().input_files("", files).error_mm(10.0)
}

fn rules(problems: &[Problem]) -> Vec<&str> {
    problems.iter().map(Problem::rule).collect()
}

/// The one problem that an edit gives a unit. It must be reported on the edited line.
#[track_caller]
fn only_problem(unit: &str, edit @ (file, old, _): (&str, &str, &str), rule: &str) -> Problem {
    let mut problems = army(&[edit]).unit(format!("units/{unit}")).check();
    assert_eq!(rules(&problems), [rule], "{problems:?}");
    let line = text(file).lines().position(|line| line.contains(old)).unwrap() as u32 + 1;
    assert_eq!((problems[0].file(), problems[0].line()), (Some(file), Some(line)));
    problems.remove(0)
}

const THRUST: &str = "art/variants/spearman/attack_melee.xml";
const SPEARMAN: &str = "art/variants/spearman/base.xml";

#[test]
fn the_built_in_army_is_clean() {
    assert_eq!(army(&[]).check(), []);
}

#[test]
fn a_broken_reference_is_an_error() {
    let actor = "art/actors/units/spearman.xml";
    for edit in
        [(SPEARMAN, "#Idle\"", "#Idol\""), (actor, "props/spear.xml", "nothing.xml"), (actor, "weapon_R", "tail")]
    {
        assert_eq!(only_problem("spearman", edit, "broken-reference").severity(), Severity::Error);
    }
}

#[test]
fn a_clip_of_another_rig_does_not_fit() {
    only_problem("spearman", (SPEARMAN, "spearman.glb#Idle\"", "horse.glb#Idle\""), "clip-does-not-fit");
}

#[test]
fn a_marker_past_the_end_is_out_of_range() {
    only_problem("spearman", (THRUST, " event=", " sound=\"1.4\" event="), "marker-out-of-range");
}

#[test]
fn a_fall_that_is_played_as_an_idle_jumps() {
    let file = "art/variants/spearman/death.xml";
    let problems =
        army(&[(file, "<animation name=\"death\"", "<animation name=\"idle\"")]).unit("units/spearman").check();
    assert!(!problems.is_empty() && problems.iter().all(|one| (one.rule(), one.file()) == ("loop-jumps", Some(file))));
}

#[test]
fn a_plain_clip_jumps_unless_it_plays_once_or_its_travel_is_root_motion() {
    let baker = || Baker::new().input_files("", [("stick.glb", stick())]);
    let jumps = |baker: Baker| {
        let is_slide = |problem: &&Problem| problem.rule() == "loop-jumps" && problem.message().contains("#Slide");
        baker.check().iter().filter(is_slide).count()
    };
    let playing = |loops| baker().root_motion(false).clip("Slide", ClipSettings::new().loops(loops));
    let bakers = [baker().root_motion(false), playing(true), playing(false), baker()];
    assert_eq!(bakers.map(jumps), [1, 1, 0, 0]);
}

#[test]
fn an_attack_needs_an_event_from_its_xml_or_its_settings() {
    let edit = (THRUST, " event=", " sound=");
    only_problem("spearman", edit, "attack-without-event");
    let marked = ClipSettings::new().marker(MarkerKind::Event, Position::Phase(0.5));
    assert_eq!(army(&[edit]).unit("units/spearman").clip("spearman.glb#Thrust", marked).check(), []);

    let unarmed = army(&[("simulation/templates/units/archer.xml", "Ranged>", "Melee>")]).unit("units/archer").check();
    assert_eq!(rules(&unarmed), ["attack-without-event"]);
    assert!(unarmed[0].message().contains("no animation for attack_melee"));
}

#[test]
fn a_mount_should_leave_the_event_to_its_rider() {
    let edit = ("art/variants/horse/attack_melee.xml", " file=", " event=\"0.5\" file=");
    only_problem("rider", edit, "mount-with-event");
}

#[test]
fn ammunition_needs_a_load() {
    let problems = army(&[("art/variants/archer/attack_ranged.xml", " load=", " sound=")]).unit("units/archer").check();
    assert_eq!(rules(&problems), ["ammunition-never-loaded"]);
    assert_eq!(problems[0].file(), Some("art/actors/units/archer.xml"));
}

#[test]
fn an_attack_may_be_stretched_only_within_reason() {
    for (repeat, expected) in [("200", Some("too fast")), ("600", None), ("3000", None), ("9000", Some("too slow"))] {
        let problems =
            army(&[("simulation/templates/units/spearman.xml", "1200", repeat)]).unit("units/spearman").check();
        assert_eq!(rules(&problems), Vec::from_iter(expected.map(|_| "attack-stretched")));
        assert!(expected.is_none_or(|words| problems[0].message().contains(words)));
    }
}

/// The army's strides are made to fit its `speed` values.
#[test]
fn sliding_feet_are_told_the_speed_that_the_gait_was_made_for() {
    let gaits = FILES.keys().filter(|file| file.ends_with("/base.xml") || file.ends_with("/carry_wood.xml"));
    let gaits = gaits.filter(|file| !file.contains("knight") && text(file).contains("speed=\""));
    let edits: Vec<_> = gaits.map(|file| (file.as_str(), "speed=\"", "speed=\"1")).collect();
    let problems = army(&edits).check();
    assert_eq!(rules(&problems), ["sliding-feet"; 12]);
    let speed = |text: &str| text.rsplit("speed=\"").next().unwrap().split('"').next().unwrap().parse::<f64>().unwrap();
    for problem in problems {
        let made = speed(text(problem.file().unwrap()).lines().nth(problem.line().unwrap() as usize - 1).unwrap());
        assert!((speed(problem.message()) / made - 1.0).abs() <= 0.04, "{problem} against {made}");
    }
}

#[test]
fn a_fault_that_units_share_is_reported_once() {
    let mut files = FILES.clone();
    files.insert(THRUST.into(), text(THRUST).replace(" event=", " sound=").into());
    files.insert("simulation/templates/units/twin.xml".into(), "<Entity parent='units/spearman'/>".into());
    let problems = Baker::new().input_files("", files).unit("units/twin").unit("units/spearman").check();
    assert_eq!(
        problems.iter().map(|one| one.units().collect()).collect::<Vec<Vec<_>>>(),
        [["units/spearman", "units/twin"]]
    );
}

#[test]
fn the_program_fails_for_errors_and_one_bad_file_hides_no_other() {
    let shop = Workshop::new();
    let check = |arguments: &str| {
        let (status, out, _) = shop.run(&format!("check {arguments} --json"));
        let problems = serde_json::from_str::<Value>(&out).unwrap()["problems"].take();
        let named = |problem: &Value| ["severity", "rule"].map(|key| problem[key].as_str().unwrap()).join(" ");
        (status.unwrap(), problems.as_array().unwrap().iter().map(named).collect::<Vec<_>>().join(", "))
    };
    assert_eq!(check("mod --unit units/spearman --deny-warnings"), (0, String::new()));
    shop.write(&format!("mod/{THRUST}"), text(THRUST).replace(" event=", " sound="));
    assert_eq!(check("mod --unit units/spearman"), (0, "warning attack-without-event".into()));
    assert_eq!(check("mod --unit units/spearman --deny-warnings").0, 1);
    assert!(shop.output("check mod --unit units/spearman").contains("attack_melee.xml:4: attack_melee has no event"));

    shop.write("mod/art/actors/units/archer.xml", "<actor>");
    shop.write("loose/a.glb", "not a model");
    shop.write("loose/b.gltf", "{");
    let expected =
        "error bad-input, error bad-input, error bad-input, error unit-left-out, warning attack-without-event";
    assert_eq!(check("absent.glb loose mod --unit units/spearman --unit units/archer"), (1, expected.into()));
}

#[test]
#[ignore = "needs the sample data"]
fn real_loops_with_their_usual_seams_pass() {
    let problems = Baker::new().input(sample_path("0ad")).check();
    assert!(problems.iter().any(|problem| problem.rule() == "mount-with-event"));
    let gaits = |problem: &&Problem| ["walk", "run"].iter().any(|gait| problem.message().contains(gait));
    assert_eq!(problems.iter().filter(|problem| problem.rule() == "loop-jumps").find(gaits), None);
}
