//! Entity templates, and which of them are baked.

use super::made_up::{Baked, Mod};

/// `units/a` inherits `child` over `parent`.
fn inherit(parent: &str, child: &str) -> Mod {
    let actor = "<VisualActor><Actor>a</Actor></VisualActor>";
    Mod::new().template("template_base", "", &format!("{actor}{parent}")).template("units/a", "template_base", child)
}

fn motion(body: &str) -> String {
    format!("<UnitMotion>{body}</UnitMotion>")
}

fn attacks(baked: &Baked) -> Vec<(&str, u32, u32)> {
    let attacks = baked.unit("units/a").attacks.of(baked.tables().attacks);
    attacks.iter().map(|attack| (baked.name(attack.state), attack.prepare_us, attack.repeat_us)).collect()
}

fn roots(baked: &Baked) -> Vec<&str> {
    baked.tables().units[0].models.of(baked.tables().indices).iter().map(|&model| baked.model_name(model)).collect()
}

#[test]
fn each_attribute_of_inheritance_does_its_part() {
    let parent =
        "<Attack><Ranged><PrepareTime>800</PrepareTime><RepeatTime>1500</RepeatTime></Ranged><Melee/></Attack>";
    let (melee, ranged) = (("attack_melee", 0, 1_000_000), ("attack_ranged", 800_000, 1_500_000));
    let faster = "<RepeatTime>12.5</RepeatTime>";
    for (child, expected) in [
        ("<Attack/>".into(), vec![melee, ranged]),
        (format!("<Attack><Ranged>{faster}</Ranged></Attack>"), vec![melee, ("attack_ranged", 800_000, 12_500)]),
        (format!("<Attack><Ranged replace=''>{faster}</Ranged></Attack>"), vec![melee, ("attack_ranged", 0, 12_500)]),
        (format!("<Attack><Ranged disable=''>{faster}</Ranged></Attack>"), vec![melee]),
        ("<Attack filtered=''><Ranged/></Attack>".into(), vec![ranged]),
        ("<Attack><Capture merge=''/><Ranged><RepeatTime merge=''/></Ranged></Attack>".into(), vec![melee, ranged]),
        ("<Attack disable=''/><Heal><Interval>2000</Interval></Heal>".into(), vec![("heal", 1_000_000, 2_000_000)]),
    ] {
        assert_eq!(attacks(&inherit(parent, &child).bake()), expected, "{child}");
    }
    inherit("", "<VisualActor><Actor/></VisualActor>").assert_refused(&["units/a.xml", "has no actor"]);
}

#[test]
fn operations_work_in_fixed_point() {
    for (inherited, op, operand, in_65536ths) in [
        ("<WalkSpeed>18</WalkSpeed>", "mul", "0.9", 18 * 58_982),
        ("<WalkSpeed>0.5</WalkSpeed>", "mul", "0.00005", 1),
        ("<WalkSpeed>9</WalkSpeed>", "add", "-1.2", 9 * 65_536 - 78_643),
        ("<WalkSpeed>1</WalkSpeed>", "add", "0.000019", 65_536),
        ("<WalkSpeed>5</WalkSpeed>", "mul_round", "0.5", 3 * 65_536),
        ("<WalkSpeed>9</WalkSpeed>", "mul_round", "0.27", 2 * 65_536),
        ("", "add", "2", 2 * 65_536),
        ("", "mul", "2", 0),
    ] {
        let child = motion(&format!("<WalkSpeed op='{op}'>{operand}</WalkSpeed><RunMultiplier>2</RunMultiplier>"));
        let unit = *inherit(&motion(inherited), &child).bake().unit("units/a");
        assert_eq!([unit.walk_speed * 65_536., unit.run_speed * 32_768.], [in_65536ths as f32; 2], "{op} {operand}");
    }
}

#[test]
fn a_bar_applies_its_names_from_right_to_left_and_filters_come_before_mixins() {
    let speed = |op: &str, value: u32| motion(&format!("<WalkSpeed op='{op}'>{value}</WalkSpeed>"));
    let files = inherit(&speed("add", 3), "")
        .template("special/filter/double", "", &speed("mul", 2))
        .template("mixins/double", "", &speed("mul", 100))
        .template("mixins/faster", "", &speed("add", 1))
        .template("faster", "", &speed("add", 100))
        .template("units/a", "double|faster|template_base", "");
    let baked = files.bake_units(&["units/a", "faster|units/a"]).unwrap();
    assert_eq!((baked.unit("units/a").walk_speed, baked.unit("units/a").run_speed), (8., 8.));
    assert_eq!(baked.unit("faster|units/a").walk_speed, 9.);
}

#[test]
fn each_phenotype_of_a_list_of_tokens_has_its_actor() {
    let phenotypes = |list: &str| format!("<Identity><Phenotype datatype='tokens'>{list}</Phenotype></Identity>");
    let actor = "<VisualActor><Actor>{phenotype}</Actor></VisualActor>";
    let files = |parent: &str, child: &str| inherit(parent, child).holding("b", &[]).holding("default", &[]);
    let listed = files(&phenotypes("gone stick"), &(phenotypes("b\n-gone stick a") + actor));
    assert_eq!(roots(&listed.bake()), ["stick.xml", "b.xml", "a.xml"]);
    files(&phenotypes(&"a ".repeat(3000)), actor).assert_refused(&["limit of 4096 bytes"]);
    assert_eq!(roots(&files("", actor).bake()), ["default.xml"]);
    assert_eq!(roots(&files(&phenotypes("male female"), "").bake()), ["a.xml"]);
}

#[test]
fn missiles_and_sounds_come_from_the_template() {
    let parent = "<Attack><Ranged><Projectile><ActorName>stick.xml</ActorName><LaunchPoint y='3.5'/></Projectile>
        </Ranged><Melee><Projectile><ActorName>absent.xml</ActorName></Projectile></Melee></Attack>
        <Sound><SoundGroups><walk>step.xml</walk><Death>{phenotype}.xml</Death><run>run.xml</run></SoundGroups></Sound>";
    let baked = inherit(parent, "<Sound><SoundGroups><run/></SoundGroups></Sound>").bake();
    let (t, unit) = (baked.tables(), baked.unit("units/a"));
    let missiles = unit.attacks.of(t.attacks).iter().map(|a| (baked.model_name(a.projectile), a.launch_height));
    assert!(missiles.eq([("-", 0.), ("stick.xml", 3.5)]));
    let sounds = unit.sounds.of(t.pairs).iter().map(|pair| (baked.name(pair.key), baked.name(pair.value)));
    assert!(sounds.eq([("death", "{phenotype}.xml"), ("walk", "step.xml")]));
    assert_eq!((unit.walk_speed, unit.run_speed), (0., 0.));
    baked.assert_warns(&[&["template_base.xml:2: ", "absent.xml is missing"]]);
}

#[test]
fn a_bad_number_is_an_error_where_it_was_written_if_it_is_used() {
    let doubled = motion("<WalkSpeed op='mul'>2</WalkSpeed>");
    inherit(&motion("\n<WalkSpeed>9,5</WalkSpeed>"), &doubled).assert_refused(&["template_base.xml:2", "write 9.5"]);
    inherit("", &motion("<WalkSpeed op='div'>2</WalkSpeed>")).assert_refused(&["units/a.xml:1: op is \"div\""]);
    inherit("", &motion("<WalkSpeed>-2</WalkSpeed>")).assert_refused(&["cannot be negative"]);
    for time in ["0", "3600001", "1e30"] {
        let attack = format!("<Attack><Melee><RepeatTime>{time}</RepeatTime></Melee></Attack>");
        inherit("", &attack).assert_refused(&["RepeatTime is", "one hour"]);
    }
    inherit("", "<Health><Max op='mul'>lots</Max></Health>").bake().assert_warns(&[]);
}

#[test]
fn endless_inheritance_is_refused() {
    let cycle = inherit("", "").template("template_base", "units/a", "");
    cycle.assert_refused(&[
        "template_base.xml:1: the parents form a cycle",
        "units/a.xml -> ",
        "template_base.xml -> ",
    ]);
    let chain = |length: usize, parent: fn(usize) -> String| {
        let ends = Mod::new().unit("0", "a.xml").template("units/a", &length.to_string(), "");
        (0..length).fold(ends, |files, link| files.template(&(link + 1).to_string(), &parent(link), ""))
    };
    assert_eq!(roots(&chain(99, |link| link.to_string()).bake()), ["a.xml"]);
    chain(100, |link| link.to_string()).assert_refused(&["deeper than the limit of 100"]);
    chain(60, |link| format!("{link}|{link}")).assert_refused(&["limit of 1000 files"]);
}

#[test]
fn all_units_are_the_usual_folders_or_else_every_entity_with_an_actor() {
    let others = ["structures/house", "template_unit", "special/marker", "mixins/tall", "gaia/tree"];
    let mut files = others.iter().fold(Mod::new(), |files, name| files.unit(name, "a.xml"));
    let usual = files.clone().unit("gaia/fauna_deer", "a.xml").template("units/ghost", "", "");
    assert_eq!(usual.bake_units(&[]).unwrap().unit_names(), ["gaia/fauna_deer", "units/a"]);
    files.0.remove("simulation/templates/units/a.xml");
    assert_eq!(files.bake_units(&[]).unwrap().unit_names(), ["gaia/tree", "structures/house"]);
    files.0.retain(|path, _| path.starts_with("art"));
    assert!(files.bake_units(&[]).err().unwrap().contains("it has no units"));
}

#[test]
fn a_unit_is_found_however_it_is_spelled_or_the_nearest_is_named() {
    let files = Mod::new().unit("units/athen/archer", "a.xml");
    let spellings = ["units/athen/archer", "Units\\athen\\Archer.XML", "simulation/templates/units/athen/archer.xml"];
    assert_eq!(files.bake_units(&spellings).unwrap().unit_names(), ["units/athen/archer"]);
    for typed in ["units/athens/archer", "archer"] {
        let error = files.bake_units(&[typed]).err().unwrap();
        assert!(error.contains(&format!("no template `{typed}`; the nearest is `units/athen/archer`")), "{error}");
    }
}

#[test]
fn each_named_unit_comes_from_the_mod_that_has_it() {
    let other = Mod::new().unit("units/b", "b.xml").actor("b", "");
    let both = Mod::new().baker().input_files("other", other.0);
    let baked = Baked::new(both.clone().unit("units/b").unit("units/a")).unwrap();
    let root = baked.unit("units/b").models.of(baked.tables().indices)[0];
    assert_eq!((baked.unit_names(), baked.model_name(root)), (vec!["units/a", "units/b"], "b.xml"));
    assert_eq!(Baked::new(both).unwrap().unit_names(), ["units/a", "units/b"]);
}
