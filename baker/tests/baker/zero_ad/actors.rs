//! Actor XML.

use super::made_up::{BODY, Baked, Mod};
use throng_formats::bank::{MISSING, Marker, NONE, Prop};

fn markers(baked: &Baked, animation: usize) -> Vec<(u32, u32, &str)> {
    let markers = baked.animations()[animation].markers.of(baked.tables().markers);
    markers.iter().map(|marker| (marker.phase, marker.kind, baked.name(marker.name))).collect()
}

fn props(baked: &Baked, variant: usize) -> Vec<(&str, &str, u32)> {
    let props = baked.variants("a.xml")[variant].props.of(baked.tables().props);
    props.iter().map(|prop| (baked.name(prop.point), baked.model_name(prop.model), prop.kind)).collect()
}

#[test]
fn markers_are_exact_and_in_order_of_phase_then_kind() {
    let baked = Mod::new()
        .animations(
            "<animation name='a' file='idle.dae' event='.68' load='0.68'>
                <marker name='Chop' at='0.68'/><marker name='event' at='1.234567891e-1'/>
            </animation>
            <animation name='b' file='idle.dae' event='1' sound='0'/>
            <animation name='c' file='idle.dae' load=' 0.1 '/>
            <animation name='d' file='idle.dae' sound='0.000' event='1.0'/>
            <animation name='e' file='idle.dae' sound='0.3'/>",
        )
        .bake();
    let (load, event, sound, note) = (Marker::LOAD, Marker::EVENT, Marker::SOUND, Marker::NOTE);
    let together = [(load, "load"), (event, "event"), (sound, "sound"), (note, "Chop")];
    assert_eq!(markers(&baked, 0)[0], (123_456_789, note, "event"));
    assert_eq!(markers(&baked, 0)[1..], together.map(|(kind, name)| (680_000_000, kind, name)));
    assert_eq!(markers(&baked, 1), [(0, sound, "sound"), (1_000_000_000, event, "event")]);
    assert_eq!(markers(&baked, 2), [(100_000_000, load, "load")]);
    assert_eq!(baked.animations()[3].markers, baked.animations()[1].markers);
    assert_eq!(markers(&baked, 4), [(300_000_000, sound, "sound")]);
    baked.assert_warns(&[]);
}

#[test]
fn a_mistyped_marker_is_an_error_with_its_line_and_cure() {
    for (attributes, body, message) in [
        ("event='0,45'", "", "a.xml:2: event is \"0,45\", with a decimal comma; write 0.45"),
        ("load='45%'", "", "a.xml:2: load is \"45%\"; it must be a fraction from 0 to 1"),
        ("sound=''", "", "a.xml:2: sound is \"\"; it must be a fraction"),
        ("event='NaN'", "", "event is \"NaN\""),
        ("", "\n<marker name='m' at=',5'/>", "a.xml:3: at is \",5\", with a decimal comma; write .5"),
        ("", "<marker name='m'/>", "a.xml:2: a marker needs a name and a place"),
    ] {
        let animation = format!("<animation name='idle' file='idle.dae'\n{attributes}>{body}</animation>");
        Mod::new().animations(&animation).assert_refused(&[message]);
    }
    let in_a_prop = Mod::new().holding("a", &[("stick.xml", "hand")]);
    in_a_prop
        .simple_actor("stick", "<animations><animation event='0,5'/></animations>")
        .assert_refused(&["stick.xml:1"]);
}

#[test]
fn a_marker_out_of_range_is_clamped_with_a_warning() {
    let baked = Mod::new().animations("<animation name='a' file='idle.dae' load='-0.2'\nevent='1.4'/>").bake();
    assert_eq!(markers(&baked, 0).iter().map(|marker| marker.0).collect::<Vec<_>>(), [0, 1_000_000_000, 1_000_000_000]);
    baked.assert_warns(&[&["a.xml:1: load is -0.2"], &["a.xml:2: event is 1.4; it must be a fraction from 0 to 1"]]);
}

#[test]
fn integers_are_their_leading_digits() {
    for (text, speed, frequency, warnings) in [
        ("07", 7, 7, 0),
        ("&#9;1", 1, 1, 0),
        ("0", 100, 0, 0),
        ("12.9", 12, 12, 2),
        ("-5", 100, 0, 2),
        ("x", 100, 0, 2),
    ] {
        let baked = Mod::new().animations(&format!("<animation speed='{text}' frequency='{text}'/>")).bake();
        let animation = baked.animations()[0];
        assert_eq!(
            (animation.speed, animation.frequency, baked.warnings.len()),
            (speed, frequency, warnings),
            "{text}"
        );
    }
}

#[test]
fn animations_keep_their_spelling_beside_a_lower_case_state() {
    let written = "<animation name='walk' file='idle.dae' id='B'/><animation name='idle' Event='0.5'/>
        <animation name='Walk' file='idle.dae'/><animation name='walk' file='idle.dae' id='A'/>";
    let baked = Mod::new().animations(written).bake();
    let summary =
        baked.animations().iter().map(|a| ([a.written, a.state, a.id].map(|n| baked.name(n)), a.clip != NONE));
    let expected = [["Walk", "walk", "-"], ["idle", "idle", "-"], ["walk", "walk", "B"], ["walk", "walk", "A"]];
    assert!(summary.eq(expected.into_iter().zip([true, false, true, true])));
    assert!(baked.animations().iter().all(|animation| (animation.speed, animation.frequency) == (100, 0)));
    assert!(["", "death", "attack_melee", "gather_tree"].iter().all(|name| baked.tables().find_name(name).is_some()));
    baked.assert_warns(&[&["a.xml:1: Event is ignored"]]);
}

#[test]
fn an_include_is_read_first_and_its_lists_are_appended_to() {
    let lists = |id: &str| {
        format!(
            "<animations><animation name='idle' id='{id}'/></animations><props><prop attachpoint='hand'/></props>
            <textures><texture name='base' file='{id}.png'/><texture name='{id}' file='own.png'/></textures>"
        )
    };
    let baked = Mod::new()
        .with("art/variants/deep.xml", format!("<variant name='Deep' frequency='3'><mesh>no.dae</mesh>{}</variant>", lists("x")))
        .with("art/variants/near.xml", format!("<variant file='deep.xml' name='Near'>{BODY}</variant>"))
        .actor("a", &format!("<group><variant file='near.xml' frequency='5'>{}</variant><variant file='near.xml'/><variant/></group>", lists("y")))
        .bake();
    let (t, variants) = (baked.tables(), baked.variants("a.xml"));
    let summary: Vec<_> = variants.iter().map(|v| (baked.name(v.name), v.frequency, v.props.len)).collect();
    assert_eq!(summary, [("near", 5, 2), ("near", 3, 1), ("", 0, 0)]);
    assert_eq!((baked.name(t.meshes[variants[0].mesh as usize].name), variants[2].mesh), ("body.dae", NONE));
    assert!(baked.animations().iter().map(|animation| baked.name(animation.id)).eq(["x", "y"]));
    let textures = variants[0].textures.of(t.pairs).iter().map(|pair| [pair.key, pair.value].map(|n| baked.name(n)));
    assert!(textures.eq([["base", "y.png"], ["x", "own.png"], ["y", "own.png"]]));
    baked.assert_warns(&[]);
}

#[test]
fn quality_levels_give_the_best() {
    let content = "<group maxquality='high'><variant name='no'/></group>
        <group><variant name='no' maxquality='255'/><variant name='yes' minquality='high'/></group>
        <material>best.xml</material>";
    let low = "<actor quality='low'><group><variant name='no'/></group></actor>";
    for best in [
        format!("<actor>{content}</actor>"),
        format!("<actor inline=''/><inline>{content}</inline>"),
        "<actor file='other.xml'/>".into(),
    ] {
        let levels = format!("<qualitylevels>{low}{best}</qualitylevels>");
        let baked = Mod::new().actor("other", content).with("art/actors/a.xml", levels).bake();
        assert!(baked.variants("a.xml").iter().map(|variant| baked.name(variant.name)).eq(["yes"]), "{best}");
        assert_eq!(baked.name(baked.model("a.xml").material), "best.xml");
    }
}

#[test]
fn props_are_ranked_by_attachpoint_and_know_their_kind() {
    let written = [
        ("stick.xml", "root"),
        ("arrow.xml", "projectile"),
        ("", "root"),
        ("stick.xml", "loaded-hand"),
        ("stick.xml", "hand"),
    ];
    let baked = Mod::new().holding("a", &written).holding("arrow", &[("arrow.xml", "projectile")]).bake();
    let expected = [
        ("hand", "stick.xml", Prop::ORDINARY),
        ("hand", "stick.xml", Prop::LOADED),
        ("projectile", "arrow.xml", Prop::PROJECTILE),
        ("root", "stick.xml", Prop::ORDINARY),
        ("root", "-", Prop::ORDINARY),
    ];
    assert_eq!(props(&baked, 0), expected);
    assert!(baked.variants("a.xml")[0].props.of(baked.tables().props).iter().map(|prop| prop.rank).eq([0, 1, 2, 3, 3]));
    baked.assert_warns(&[]);
}

#[test]
fn decals_particles_and_colours_are_passed_on_in_the_banks_space() {
    let files = Mod::new().actor(
        "a",
        "<group><variant><decal width='4' depth='2.5' offsetx='1' offsetz='-3' angle='90'/></variant>
        <variant><decal width='4' depth='0'/><particles file='dust.xml'/><color>255 128 1</color>
        <props><prop attachpoint='root' minheight='-20' maxheight='0.5'/></props></variant></group>",
    );
    for (baked, mirror) in [(files.bake(), 1.), (Baked::new(files.baker()).unwrap(), -1.)] {
        let (t, variants) = (baked.tables(), baked.variants("a.xml"));
        let decal = t.decals[variants[0].decal as usize];
        assert_eq!((decal.size, decal.offset), ([4., 2.5], [1., -3. * mirror]));
        assert_eq!(decal.angle, std::f32::consts::FRAC_PI_2 * mirror);
        assert_eq!((variants[0].colour, variants[0].particles, variants[1].decal), (NONE, NONE, NONE));
        assert_eq!((variants[1].colour, baked.name(variants[1].particles)), (0xff8001, "dust.xml"));
        assert_eq!(variants[1].props.of(t.props)[0].height_limits, [-20., 0.5]);
    }
}

#[test]
fn a_broken_prop_or_animation_is_left_out_with_a_warning() {
    let variant = format!(
        "{BODY}<props>
        <prop actor='absent.xml' attachpoint='hand'/>
        <prop actor='empty.xml' attachpoint='hand'/>
        <prop actor='orphan.xml' attachpoint='hand'/>
        <prop actor='bare.xml' attachpoint='hand'/>
        <prop actor='stick.xml' attachpoint='tail'/></props><animations>
        <animation name='a' file='absent.dae'/>
        <animation name='b' file='junk.dae'/></animations>"
    );
    let baked = Mod::new()
        .simple_actor("a", &variant)
        .actor("empty", "<group/>")
        .actor("orphan", "<group><variant file='absent.xml'/></group>")
        .simple_actor("bare", "<mesh>absent.dae</mesh>")
        .clip("junk", b"junk".into())
        .bake();
    assert!(props(&baked, 0).iter().map(|prop| prop.1).eq(["-", "-", "-", "bare.xml", "stick.xml"]));
    assert_eq!(baked.variants("bare.xml")[0].mesh, MISSING);
    assert!(baked.animations().iter().map(|animation| animation.clip).eq([NONE; 2]));
    baked.assert_warns(&[
        &["a.xml:2: ", "absent.xml is missing"],
        &["a.xml:3: ", "empty.xml:1: the group has no <variant>"],
        &["a.xml:4: ", "orphan.xml:1: absent.xml is missing"],
        &["bare.xml:1: ", "absent.dae is missing"],
        &["a.xml:6: ", "no prop point tail"],
        &["a.xml:7: ", "absent.dae is missing"],
        &["a.xml:8: ", "junk.dae.cached.psa", "not a PSA"],
    ]);
}

#[test]
fn a_unit_that_cannot_be_shown_fails_alone_unless_it_was_named() {
    for (broken, cause) in [
        (Mod::new().unit("units/a", "absent.xml"), "units/a.xml:1: absent.xml is missing"),
        (Mod::new().simple_actor("a", "<mesh>absent.dae</mesh>"), "a.xml:1: absent.dae is missing"),
        (Mod::new().with("art/actors/a.xml", "<actor>\n<group></actor>"), "a.xml:2: it is not XML"),
        (Mod::new().simple_actor("a", "<mesh>b.dae</mesh>").with("art/meshes/b.dae", ""), "holds no XML element"),
        (Mod::new().with("art/actors/a.xml", "<Entity/>"), "it must be <actor>"),
        (Mod::new().animations("<animation event='0,5'/>"), "decimal comma"),
        (Mod::new().template("units/a", "absent", ""), "units/a.xml:1: absent is missing"),
    ] {
        broken.assert_refused(&[cause]);
        assert!(broken.bake_units(&[]).err().unwrap().contains(cause), "with no other unit there is nothing to bake");
        let baked = broken.unit("units/b", "stick.xml").bake_units(&[]).unwrap();
        assert_eq!((baked.unit_names(), baked.tables().models.len()), (vec!["units/b"], 1));
        baked.assert_warns(&[&[cause.rsplit(": ").next().unwrap(), "units/a is left out"]]);
    }
}

#[test]
fn cycles_are_errors_that_name_the_chain() {
    let props = Mod::new().holding("a", &[("b.xml", "hand")]).holding("b", &[("c.xml", "hand")]);
    let props = props.holding("c", &[("b.xml", "loaded-hand")]);
    props
        .assert_refused(&["c.xml:1: the props form a cycle: art/actors/b.xml -> art/actors/c.xml -> art/actors/b.xml"]);
    let includes = Mod::new().with("art/variants/x.xml", "<variant file='y.xml'/>");
    let includes = includes.with("art/variants/y.xml", "<variant file='X.xml'/>");
    let chain = "y.xml:1: the includes form a cycle: art/variants/x.xml -> art/variants/y.xml -> art/variants/x.xml";
    includes.actor("a", "<group><variant file='x.xml'/></group>").assert_refused(&[chain]);
    let levels = Mod::new().with("art/actors/a.xml", "<qualitylevels><actor file='a.xml'/></qualitylevels>");
    levels.assert_refused(&["cycle: art/actors/a.xml -> art/actors/a.xml"]);
}

#[test]
fn trees_that_a_bank_cannot_hold_are_refused() {
    let tree = |depth: usize, width: usize| {
        let top = Mod::new().unit("units/a", "1.xml").holding(&depth.to_string(), &[]);
        (1..depth).fold(top, |files, level| {
            files.holding(&level.to_string(), &vec![(format!("{}.xml", level + 1).as_str(), "hand"); width])
        })
    };
    assert_eq!(tree(16, 1).bake().tables().models.len(), 16);
    tree(17, 1).assert_refused(&["deeper than the limit of 16: art/actors/1.xml -> ", "17.xml"]);
    assert_eq!(tree(12, 2).bake().tables().models.len(), 12);
    tree(13, 2).assert_refused(&["1.xml: its props can come to 8191 models"]);
    let groups = |count| Mod::new().actor("a", &"<group><variant/><variant/></group>".repeat(count));
    assert_eq!(groups(64).bake().model("a.xml").groups.len, 64);
    groups(65).assert_refused(&["takes 65 bits"]);
    let repeated = format!("<group>{}</group>", "<variant file='big.xml'/>".repeat(1000));
    for props in ["<prop/>".repeat(1000), format!("<prop actor='{}'/>", "x".repeat(100_000))] {
        let files = Mod::new().with("art/variants/big.xml", format!("<variant><props>{props}</props></variant>"));
        files.actor("a", &repeated).assert_refused(&["limit of 100000"]);
    }
}
