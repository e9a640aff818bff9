//! Files as people save them, and files that are wrong.

use super::*;
use throng_baker::Baker;

#[track_caller]
fn assert_like_the_village(site: &Site) {
    assert_eq!(
        site.report(Report::Variants),
        Site::village().text("expected-variants.csv").split_once('\n').unwrap().1
    );
    assert_eq!(site.level().warnings, [""; 0]);
}

#[track_caller]
fn assert_refused(site: &Site, words: &str) {
    let error = site.try_level().err().unwrap_or_else(|| panic!("it is not refused for {words}"));
    assert!(error.contains(words), "{error}");
}

#[test]
fn every_file_reads_the_same_in_any_encoding_and_with_any_line_end() {
    let saved: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}\r\n{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").replace('\n', "\r").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let village = Site::village();
    for save in saved {
        assert_like_the_village(&Site(village.0.keys().map(|name| (name.clone(), save(village.text(name)))).collect()));
    }
}

#[test]
fn paths_are_tried_under_the_root_and_then_beside_their_file_in_any_case() {
    let mut site = Site::village()
        .edit(LEVEL, r#""guard.adb""#, r#""Animations\\ADB/GUARD.adb""#)
        .edit("guard.adb", "guard_fragments.xml", r"C:\Game\Data\Guard_Fragments.XML")
        .edit("villager.adb", "global_tags.xml", "Animations/Mannequin/global_tags.xml");
    for name in ["guard.adb", "guard_fragments.xml"] {
        let content = site.0.remove(name).unwrap();
        site = site.with(&format!("animations/adb/{name}"), content);
    }
    assert_like_the_village(&site.with("animations/adb/villager.adb", "the one under the root comes first"));
}

#[test]
fn markup_takes_any_spacing_and_case_and_prose_and_its_outdated_forms() {
    let site = Site::village()
        .edit(
            HELPERS,
            "Animation('SitDown','');Animation",
            "Bob's seat: the animation :) \n ANIMATION ( &apos; sitdown &apos; )\tanimation",
        )
        .edit(
            HELPERS,
            "Parent('Place0');Animation('','front');\"",
            "AnimationTags(' FRONT, ')\" Parent=\" Place0\" Category=\"\" colour=\"red\"",
        )
        .edit(
            HELPERS,
            "Parent('Seat');AnimationFragment('StandUp');",
            "Parent('Seat')\" AnimationFragment=\"StandUp\" AnimationTags=\"sitting\" x=\"",
        )
        .edit(HELPERS, "-0.5,0,0\" rot=\"1,0,0,0", " -5e-001, +0 ,0.\" rot=\"2,0,0,0")
        .edit(HELPERS, "</Smart", "<SmartObject Name='x'><Helper/></SmartObject></Smart")
        .edit("villager.adb", "<UseZAxis value=\"true\"/>", "<UseZAxis value=\" TRUE\"/>")
        .edit("villager.adb", "PositionAdjustAlignBone", "PositionAdjustTargetLocator")
        .edit("clips.json", "sit_back", "Sit_Back")
        .edit(LEVEL, "\"id\": 8", "\"id\": 8.0");
    assert_like_the_village(&site);
}

#[test]
fn what_is_skipped_gets_a_warning_that_names_it() {
    let helpers = [
        ("Lead", "StanceIdle('Animation(x', f(1)) Animation('SitDown':'back,bakc':'Villager,Dgo')"),
        ("Lead", "Animation('Nope')"),
    ];
    let site = Site::village().helpers(&helpers).edit(
        "villager.adb",
        "</AnimLayer>",
        "<Blend/><Animation name='more'/></AnimLayer>",
    );
    assert_eq!(site.variants(&[CLIP]), ["sit_back"]);
    let warnings = site.edit("clips.json", "{\"duration", "{\"note\": 1, \"duration").level().warnings.join("\n");
    for words in [
        "xml:2: set `Set`, helper `Lead`, column 1 of its description: `StanceIdle(...)`",
        "xml:3: set `Set`, helper `Lead`: the name is repeated",
        "`Dgo` matches nobody",
        "`bakc` is left out",
        "adb:5: `more` is left out",
        "`note` is ignored",
    ] {
        assert!(warnings.contains(words), "{words} in {warnings}");
    }
}

#[test]
fn faulty_markup_is_refused_with_its_set_helper_and_column() {
    for (description, words) in [
        ("Animation('SitDown','a'", "column 24 of its description: the text ends where ) should be"),
        ("Animation(SitDown)", "column 11 of its description: there is S where ' should be"),
        ("Animation('a','b','c')", "column 18"),
        ("Animation('a':'b':'c':'':'')", "column 25"),
        ("Animation(‘a’)", "column 11"),
        ("Category()", "column 10"),
        ("é Animation('A,B','')", "column 13 of its description: there can be one fragment, not both `A` and `B`"),
        ("AnimationFragment('A') AnimationFragment('B')", "column 42 of its description: there can be one fragment"),
        ("Animation('':'':'':'OmmitNavmesh')", "column 20 of its description: `OmmitNavmesh` is not a check"),
        ("Parent('lead')", "column 8 of its description: `lead` is not a helper of the set; the nearest is `Lead`"),
        ("Parent('Sub')", "column 8 of its description: its parents form a cycle"),
        ("Alternatives('Sub')", "column 14 of its description: `Sub` is not a lead helper"),
    ] {
        let site = Site::village().helpers(&[("Lead", description), ("Sub", "Parent('Lead')")]);
        assert_refused(&site, &format!("SmartObjects.xml:2: set `Set`, helper `Lead`, {words}"));
    }
}

#[test]
fn faulty_files_are_refused_with_the_place_and_the_cause() {
    for (file, from, to, words) in [
        (LEVEL, "\"version\": 1", "\"version\": 2", "version: it is 2"),
        (LEVEL, "\"yaw\": 45", "\"jaw\": 45", "level.json:16: unknown field `jaw`"),
        (LEVEL, "\"stepHeight\"", "\"step\"", "level.json:5: unknown field `step`"),
        (LEVEL, "\"yaw\": 0}", "\"yaw\": 0, \"scale\": 2}", "level.json:22: unknown field `scale`"),
        (LEVEL, "\"yaw\": 0}", "\"yaw\": 0, \"yaw\": 0}", "duplicate field `yaw`"),
        (LEVEL, "\"yaw\": 0}", "\"yaw\": 0, \"rot\": [1, 0, 0, 0]}", "object `bench_open`: it has both"),
        (LEVEL, "\"yaw\": 0}", "\"rot\": [0, 0, 0, 0]}", "`rot` has no length"),
        (LEVEL, "[9, 5, 0]", "[9e99, 5, 0]", "the limit is 1e9 metres"),
        (LEVEL, "\"bench_wall\"", "\"bench_open\"", "objects[1]: the name `bench_open` is repeated"),
        (LEVEL, "\"beam\"", "\"rug\"", "colliders[2]: the name `rug` is repeated"),
        (LEVEL, "\"Guard\"", "\"Villager\"", "actorClasses[1]: the name `Villager` is repeated"),
        (LEVEL, "\"id\": 9", "\"id\": 8", "the id 8 is repeated"),
        (LEVEL, "0.45, \"tags", "-1, \"tags", "`radius` is -1"),
        (LEVEL, "[\"armed\"]", "[\"sitting\", \"lying\"]", "are of one group"),
        (LEVEL, "[6, 7, 8, 9]", "[6, 7, 10]", "navmesh.polygons[2]: it names vertex 10"),
        (
            LEVEL,
            "\"Stump\"",
            "\"stump\"",
            "object `stump_field`: the helpers' file has no helper set `stump`; the nearest is `Stump`",
        ),
        (LEVEL, "clips.json", "a/clip.json", "clips: there is no `a/clip.json`"),
        (LEVEL, "SmartObjects.xml", "guard.adb", "guard.adb:1: it starts with <AnimDB>"),
        ("clips.json", "sit_front_b", "sit_front_a", "clips.json:3: there is already a clip `sit_front_a`"),
        ("clips.json", "alignEnd", "alignend", "sit_front_a: it needs both"),
        (HELPERS, "-0.5,0,0", "-0,5,0,0", "xml:2: pos is \"-0,5,0,0\"; it must be 3 numbers"),
        (HELPERS, "1,0,0,0", "NaN,0,0,0", "xml:2: rot is"),
        ("global_tags.xml", "priority=\"1\"", "priority=\"1.5\"", "global_tags.xml:7: priority is 1.5"),
        (
            "side_tags.xml",
            "<Tags>",
            "<Imports><Import filename='SIT_TAGS.xml'/></Imports><Tags>",
            "side_tags.xml:2: the includes form a cycle",
        ),
        (
            "villager.adb",
            "<FragmentList>",
            "<SubADBs><SubADB File='guard.adb'/></SubADBs><FragmentList>",
            "the includes form a cycle",
        ),
        ("villager.adb", "\"true\"", "\"maybe\"", "villager.adb:8: UseZAxis is \"maybe\""),
    ] {
        assert_refused(&Site::village().edit(file, from, to), words);
    }
    assert_refused(&Site::village().set("navmesh", Value::Null), "it has no `navmesh`");
}

#[test]
fn a_deep_tree_is_read_and_one_that_doubles_at_each_step_is_refused() {
    let chain = |length: usize, statements: fn(usize) -> String| {
        let link = |place: usize| (format!("h{place}"), format!("Parent('h{}') {}", place - 1, statements(place)));
        let lead = ("h0".into(), "Animation('SitDown':'':'Guard')".into());
        Site::village().helpers(&Vec::from_iter([lead].into_iter().chain((1..length).map(link))))
    };
    assert_eq!(chain(5000, |_| "Animation('','back') Animation('','BACK')".into()).variants(&[CLIP]), ["sit_back"]);
    assert_refused(
        &chain(60, |place| format!("Animation('','a{place}') Animation('','b{place}')")),
        "too many combinations",
    );
}

#[test]
fn levels_that_share_their_files_bake_as_one_unless_they_disagree() {
    let village = Site::village();
    let bake =
        |second: &Site| Baker::new().input_files("", village.clone().with("b.level.json", second.text(LEVEL)).0).bake();
    let alone = Baker::new().input_files("", village.0.clone()).bake().unwrap();
    assert!(
        bake(&village.clone().set("objects", json!([])).set("colliders", json!([]))).unwrap().bytes() == alone.bytes()
    );
    for (from, to, part) in [("0.45, \"tags", "0.5, \"tags", "class `Guard`"), ("1.8", "2", "settings")] {
        let error = bake(&village.clone().edit(LEVEL, from, to)).unwrap_err().to_string();
        assert!(error.contains(&format!("{part}: b.level.json has it otherwise")), "{error}");
    }
}

#[test]
fn brackets_in_prose_are_neither_a_fault_nor_hide_a_statement() {
    for prose in
        ["The sit animation (front only). @", "As its parent (the bench), the parent's @", "Left seat (uses @)"]
    {
        let statement = "Animation('SitDown','');";
        assert_like_the_village(&Site::village().edit(HELPERS, statement, &prose.replace('@', statement)));
    }
    assert_refused(&Site::village().helpers(&[("A", "Animation'SitDown','front');")]), "where ( should be");
}

#[test]
fn what_would_pass_unchecked_is_warned_of() {
    for (site, words) in [
        (Site::village().helpers(&[("A", "Animation('','front')")]), "pass unchecked"),
        (Site::village().set("actorClasses", json!([])), "nothing is checked"),
        (
            Site::village().edit("guard.adb", "<FragmentList>", "<SubADBs><SubADB/></SubADBs><FragmentList>"),
            "no `File`",
        ),
    ] {
        let warnings = site.level().warnings;
        assert!(warnings.iter().any(|warning| warning.contains(words)), "{words} in {warnings:?}");
    }
}
