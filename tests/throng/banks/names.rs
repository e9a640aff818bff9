//! Things that have one name in both banks, and banks that do not go together.

use super::*;
use crate::fixtures::{ARMY, bake_mod};
use throng_baker::Space;

#[test]
fn a_name_goes_on_finding_the_first_banks_clip() {
    let hero = |height| Figure::new().body(0.4).take("Walk", 2, height).take("Run", 1, 0.2);
    let first = bake(baker(&[("hero.glb", &hero(0.1))]));
    // The walk bobs by one centimetre more.
    let second = bake(baker(&[("hero.glb", &hero(0.11)), ("moves.glb", &Figure::new().take("Run", 3, 0.5))]));
    let joined = first.join(&second).unwrap();
    let names = Vec::from_iter(joined.clips().map(|clip| clip.name()));
    assert_eq!(names, ["hero.glb#Walk", "hero.glb#Run", "hero.glb#Walk~2", "moves.glb#Run"]);
    assert!(["Walk", "Run", "hero.glb#Walk"].iter().all(|name| joined.clip(name) == first.clip(name)));
    let found = joints_in(&joined, first.rig("hero.glb").unwrap(), "hero.glb#Walk~2");
    assert_eq!(found, joints_in(&second, second.rig("hero.glb").unwrap(), "hero.glb#Walk"));

    assert_eq!(joined.join(&second).unwrap().content_hash(), joined.content_hash());
    let third = joined.join(&bake(baker(&[("hero.glb", &hero(0.3))]))).unwrap();
    assert_eq!(third.clips().last().unwrap().name(), "hero.glb#Walk~3");
}

#[test]
fn a_unit_keeps_its_own_version_of_a_prop_that_both_banks_name() {
    let bank = |prop_clip: &str| {
        let idle = |clip: &str| format!("<animations><animation name='Idle' file='@{clip}' speed='100'/></animations>");
        let props =
            "<props><prop actor='flag.xml' attachpoint='hand'/><prop actor='cap.xml' attachpoint='arm'/></props>";
        bake_mod(&[
            ("man", &format!("<group><variant>STICK{}{props}</variant></group>", idle("Slide"))),
            ("flag", &format!("<group><variant>STICK{}</variant></group>", idle(prop_clip))),
            ("cap", "<group><variant>RIGID</variant></group>"),
        ])
    };
    let (first, second) = (bank("Up"), bank("Down"));
    let joined = first.join(&second).unwrap();
    assert!(joined.model("flag.xml~2").is_ok() && joined.model("cap.xml~2").is_err());
    for (name, own) in [("units/u", &first), ("units/u~2", &second)] {
        let mut solo = Solo::new(&joined, joined.unit(name).unwrap());
        let mut expected = Solo::new(own, own.unit("units/u").unwrap());
        solo.step(ms(300));
        expected.step(ms(300));
        solo.crowd = Crowd::restore(joined.clone(), &solo.crowd.snapshot()).unwrap();
        solo.crowd.move_to(joined.join(&ARMY).unwrap()).unwrap();
        assert_within(&vertices(&solo), &vertices(&expected), 1e-4);
    }
    assert_eq!(joined.join(&second).unwrap().content_hash(), joined.content_hash());
}

#[track_caller]
fn assert_refused(first: &Bank, second: &Bank, words: &str) {
    let error = first.join(second).unwrap_err();
    assert!(error.kind() == ErrorKind::BadArgument && error.to_string().contains(words), "{error}");
}

#[test]
fn banks_in_different_spaces_are_refused_with_the_cure() {
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/trees/stick.XMODEL_EXPORT");
    assert_refused(&ARMY, &bake(Baker::new().input(model).space(Space::Source)), "without `--space source`");
}

#[test]
fn smart_objects_that_cannot_go_together_are_refused() {
    let first = village(&[]);
    assert_refused(&first, &village(&[("\"bodyHeight\": 1.8", "\"bodyHeight\": 2")]), "`settings`");
    assert_refused(&first, &village(&[("Guard", "Knight")]), "`Guard` and the second's `Knight` both have the id 9");

    let with_more = |count: u32| {
        let class = |id| format!(r#"{{"id": {id}, "name": "C{id}", "database": "guard.adb", "radius": 0.3}},"#);
        let classes = String::from_iter((1000 * count..1001 * count).map(class));
        village(&[("\"actorClasses\": [", &format!("\"actorClasses\": [{classes}"))])
    };
    assert!(with_more(200).join(&with_more(54)).unwrap().actor_class("C54053").is_ok());
    assert_refused(&with_more(200), &with_more(55), "257 actor classes together, and the limit is 256");
}
