//! Rules of enumeration and of the checks that the village does not show.

use super::*;

fn lead(description: &str) -> Site {
    Site::village().helpers(&[("Lead", description)])
}

#[test]
fn a_helpers_tag_replaces_the_actors_of_its_group_and_a_forbidden_one_goes_last() {
    let request = |tags: &str| {
        let site =
            lead(&format!("Animation('StandUp','{tags}')")).edit(LEVEL, r#"["armed"]"#, r#"["armed","sitting"]"#);
        Ask { class: "Guard", ..Ask::default() }.with(&site.level(), |answer| {
            let resolution = answer.resolutions().next().unwrap();
            (sorted(resolution.tags()), matches!(resolution.fault(), Some(Fault::RivalTags(_))))
        })
    };
    assert_eq!(request("nonesuch"), ("armed+sitting".into(), false));
    assert_eq!(request("LYING"), ("armed+lying".into(), false));
    assert_eq!(request("lying,!lying,!armed"), (String::new(), false));
    assert_eq!(request("front,back,!back"), ("armed+front+sitting".into(), false));
    assert!(request("front,back").1);
}

#[test]
fn a_query_can_give_the_actors_state_and_forbid_tags() {
    let (level, guard) = (
        Site::village().level(),
        Ask { object: "bench_wall", class: "Guard", fragment: "SitDown", lead: "Place0", ..Ask::default() },
    );
    assert_eq!(guard.clips(&level), ["sit_front_armed"]);
    assert_eq!(Ask { tags: "!Armed", ..guard }.clips(&level), ["sit_front_a", "sit_front_b"]);
    let (bank, mut validator) = (&level.bank, Validator::new(level.bank.clone()));
    let (sitting, front) = ([bank.fragment_tag("sitting").unwrap()], [bank.fragment_tag("front").unwrap()]);
    let query =
        Query::new(bank.actor_class("Villager").unwrap()).fragment(bank.fragment("standup").unwrap()).tags(&front);
    let mut count = |query: Query| {
        validator.query(&query, &Object::pivot(0, Location::ORIGIN), &mut OpenGround).unwrap().passing().count()
    };
    assert_eq!([count(query), count(query.actor_tags(&sitting))], [0, 1]);
}

#[test]
fn a_local_tag_hides_a_global_one_of_its_name() {
    let site = lead("Animation('SitDown','armed')").entries(&declared("armed"), &["", "armed"]);
    let site = site.edit("villager.adb", r#"FragTags="""#, r#"Tags="armed""#);
    assert_eq!(
        Ask::default().with(&site.level(), |answer| answer.resolutions().next().unwrap().candidates().count()),
        1
    );
}

#[test]
fn a_fragment_applies_to_the_classes_that_are_named_or_else_have_it_or_else_to_all() {
    let failed = |description| lead(description).report(Report::Leads);
    assert_eq!(failed("Animation('TakeCover')"), "it,Lead,valid,\n");
    assert_eq!(failed("Animation('takecover':'':'Guard,Villager')"), "it,Lead,invalid,TakeCover:Villager\n");
    assert_eq!(failed("Animation('Nope':'':'guard')"), "it,Lead,valid,\n");
    assert_eq!(
        failed("Animation('b') Animation('Z') Animation('B')"),
        "it,Lead,invalid,Z:Guard Z:Villager b:Guard b:Villager\n"
    );
    assert_eq!(failed("Animation('','front')"), "it,Lead,valid,\n");
}

#[test]
fn an_omitted_animation_stays_omitted_below_and_the_last_keyword_of_a_list_wins() {
    let tree = [
        ("Lead", "Animation('Nope':'':'':'OmitAnimation')"),
        ("Sub", "Parent('Lead') Animation('':'':'':'ForceAnimation')"),
    ];
    assert_eq!(Site::village().helpers(&tree).report(Report::Results), "");
    let far = |checks: &str| {
        lead(&format!("Animation('SitDown':'back':'Guard':'{checks}')"))
            .edit(LEVEL, "[34,5,0]", "[34,50,0]")
            .variants(&[RESULT])
    };
    assert_eq!([far("ForceNav,ommitnav"), far("OmmitNav,ForceNav")], [["Valid"], ["InvalidMNM"]]);
    assert_eq!(far("ForceIdentity"), ["Valid"]);
}

#[test]
fn omitted_alignment_starts_on_the_helper_and_frees_the_end() {
    let site = lead("Animation('SitDown':'back':'Guard':'OmmitAnimAlign')");
    assert_eq!(site.variants(&[&[KIND][..], &PLACE].concat()), ["OUT 34.000 5.900 0.000 0"]);
    // 0.2 m off the navmesh, which is within the guard's radius.
    assert_eq!(site.edit(LEVEL, "[34,5,0]", "[34,9.3,0]").variants(&[RESULT]), ["InvalidMNM"]);
}

#[test]
fn alternatives_do_not_chain() {
    let helpers = [
        ("A", "Animation('Nope':'':'Guard') Alternatives('B')"),
        ("B", "Animation('Nope':'':'Guard') Alternatives('A, C')"),
        ("C", "Animation('SitDown','back')"),
    ];
    assert_eq!(Site::village().helpers(&helpers).report(Report::Results), "it,34.000 5.000 0.000,A(Nope:Guard),1,2\n");
}

#[test]
fn nested_categories_that_differ_are_verified_and_never_served() {
    let site = Site::village().helpers(&[
        ("Lead", "Category(fight) Animation('SitDown':'':'Villager')"),
        ("Same", "Parent('Lead') Category('fight') Animation('','back')"),
        ("Other", "Parent('Lead') Category(rest) Animation('','table,left')"),
    ]);
    assert_eq!(site.variants(&[CLIP]), ["sit_back", "sit_table_left"]);
    let level = site.level();
    assert_eq!(["", "rest", "fight"].map(|category| Ask { category, ..Ask::default() }.clips(&level).len()), [0, 0, 1]);
    assert!(level.warnings[0].contains("helper `Other`: its category differs"), "{:?}", level.warnings);
}

#[test]
fn a_sub_database_adds_options_after_the_files_own() {
    let site = lead("Animation('SitDown':'front':'Guard')").edit(
        "guard.adb",
        r#"Tags="armed" FragTags="front""#,
        r#"FragTags=" FRONT + front""#,
    );
    assert_eq!(site.variants(&[CLIP]), ["sit_front_armed", "sit_front_a", "sit_front_b"]);
}

#[test]
fn a_missing_clip_fails_and_an_entry_with_an_undeclared_tag_is_dropped() {
    let site = lead("Animation('SitDown','front')").edit("villager.adb", "sit_front_a", "sit_fornt_a").edit(
        "guard.adb",
        "\"front\"",
        "\"frnt\"",
    );
    let expected = ["Villager InvalidAnimation", "Villager Valid", "Guard InvalidAnimation", "Guard Valid"];
    assert_eq!(site.variants(&[CLASS, RESULT]), expected);
    let warnings = site.level().warnings.join("\n");
    assert!(warnings.contains("guard.adb:7: the entry is dropped, since `frnt`"), "{warnings}");
    assert!(
        warnings.contains("villager.adb:4: there is no clip `sit_fornt_a`")
            && warnings.contains("nearest is `sit_front_a`")
    );
}

#[test]
fn the_limits_of_alignment_and_identity_are_inclusive() {
    let result = |motion: f64, end: [f64; 2]| {
        let at = |y: f64, yaw: f64| json!({"pos": [0, y, 0], "yaw": yaw});
        let clip = json!({"duration": 1, "motion": at(motion, 0.0), "alignStart": at(motion, 0.0), "alignEnd": at(end[0], end[1])});
        let site =
            lead("Animation('SitDown':'back':'Guard')").with("clips.json", json!({"sit_back": clip}).to_string());
        site.variants(&[KIND, RESULT]).concat()
    };
    assert_eq!(
        [result(0.7, [0.05, 5.0]), result(0.05, [0.0, -5.0]), result(0.0501, [0.0, 360.0])],
        ["IN Valid", "IDENT Valid", "IN Valid"]
    );
    assert_eq!([result(0.7, [0.0501, 0.0]), result(0.7, [0.0, -5.01])], ["IN InvalidAlignment"; 2]);
}

#[test]
fn a_tilted_object_tilts_its_variants() {
    // A quarter turn about +X takes the 0.9 m behind the helper to below it.
    let site = lead("Animation('SitDown':'back':'Guard')")
        .set("objects", json!([{"name": "it", "helperSet": "Set", "pos": [3, 4, 0.9], "rot": [1, 1, 0, 0]}]));
    assert_eq!(site.variants(&[8, 9, 10, RESULT]), ["3.000 4.000 0.000 Valid"]);
}

#[test]
fn two_thousand_tags_resolve_and_more_are_refused() {
    let site = |count: usize| {
        let names = Vec::from_iter((0..count).map(|tag| format!("t{tag}"))).join(" ");
        lead("Animation('SitDown','t0,t64,t2044,t1000')")
            .entries(&declared(&names), &["t0+t2043", "t64", "t2044+t1000"])
    };
    assert_eq!(site(2045).variants(&[FRAGMENT, TAGS]), ["SitDown t1000+t2044"]);
    assert!(site(2046).try_level().err().unwrap().contains("the limit is 2048"));
}

#[test]
fn a_query_refuses_what_does_not_go_together() {
    let (level, other) = (Site::village().level(), lead("").level());
    let (bank, bench) = (&level.bank, level.objects[0].object);
    let (mut validator, query) = (Validator::new(bank.clone()), Query::new(bank.actor_class_by_id(9).unwrap()));
    let mut refusal =
        |query: Query, object: Object| validator.query(&query, &object, &mut OpenGround).unwrap_err().to_string();
    assert!(refusal(query, Object::pivot(0, Location::ORIGIN)).contains("must name a fragment"));
    assert!(
        refusal(query.lead(bank.lead(bank.helper_set("Table").unwrap(), "Seat0").unwrap()), bench)
            .contains("not one of")
    );
    assert!(refusal(query, other.objects[0].object).contains("another bank's"));
    assert!(refusal(query.tags(&[other.bank.fragment_tag("front").unwrap()]), bench).contains("another bank's"));
    for location in [Location::new([f64::NAN; 3], [0.0, 0.0, 0.0, 1.0]), Location::new([0.0; 3], [0.0; 4])] {
        assert!(refusal(query, Object::pivot(0, location)).contains("must have a position"));
    }
    assert!(validator.verify(&Object::pivot(0, Location::ORIGIN), &mut OpenGround).is_err());
    assert!(bank.fragment("SitDwn").unwrap_err().to_string().contains("the nearest is `SitDown`"));
}
