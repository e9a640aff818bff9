//! The same unit in actor XML and in a unit file, and the manual's examples of both.

use super::art::*;
use crate::manual::blocks;
use throng::*;
use throng_baker::Baker;

const UNIT_FILES: &str = include_str!("../../../docs/unit-files.md");
const ACTOR_XML: &str = include_str!("../../../docs/actor-xml.md");

const TEMPLATE: &str = "<Entity><VisualActor><Actor>knight.xml</Actor></VisualActor>
    <UnitMotion><WalkSpeed>1.5</WalkSpeed><RunMultiplier>2</RunMultiplier></UnitMotion>
    <Attack><Melee><RepeatTime>1000</RepeatTime><PrepareTime>500</PrepareTime></Melee>
    <Ranged><RepeatTime>1000</RepeatTime><PrepareTime>600</PrepareTime></Ranged></Attack>
    <Sound><SoundGroups><attack_melee>clang.ogg</attack_melee></SoundGroups></Sound></Entity>";

fn mod_of(actor: &str) -> Baker {
    let art = files().into_iter().map(|(path, bytes)| (format!("art/meshes/{path}"), bytes));
    let props =
        [("cape", "knight.glb#Cape"), ("sword", "knight.glb#Sword"), ("axe", "axe.glb"), ("arrow", "arrow.glb")];
    let props = props.map(|(name, mesh)| {
        (
            format!("art/actors/{name}.xml"),
            format!("<actor><group><variant><mesh>{mesh}</mesh></variant></group></actor>"),
        )
    });
    let own = [("art/actors/knight.xml", actor), ("simulation/templates/knight.xml", TEMPLATE)];
    let texts = props.into_iter().chain(own.map(|(path, text)| (path.into(), text.into())));
    Baker::new().input_files("mod", art.chain(texts.map(|(path, text)| (path, text.into_bytes())))).error_mm(0.01)
}

#[test]
fn the_manuals_unit_plays_the_same_from_xml_and_from_a_unit_file() {
    let from_xml = bank_of(mod_of(blocks(ACTOR_XML, "xml").next().unwrap()));
    let from_toml = bank_of(baker(&[("knight.unit.toml", blocks(UNIT_FILES, "toml").next().unwrap())]));
    let mut twins = [spawn(&from_xml, "knight"), spawn(&from_toml, "knight")];
    let mut heard = String::new();
    for turn in 0..70 {
        let [xml, toml] = twins.each_mut().map(|solo| {
            match turn {
                3 => drop(solo.unit().walk(1.5).unwrap()),
                10 => drop(solo.unit().walk(3.0).unwrap()),
                15 => solo.strike_as("knight", "attack_melee"),
                25 => solo.choose("axe"),
                35 => solo.strike_as("knight", "attack_ranged"),
                55 => drop(solo.unit().die().unwrap()),
                _ => {}
            }
            let (trace, bank) = (solo.trace(100), solo.crowd.bank());
            let details = |event: &Event| {
                (event.name.map(|name| bank.text(name).unwrap().to_owned()), event.projectile.is_some())
            };
            let mut places = Vec::from_iter(["hand", "foot_l"].map(|joint| solo.joint_at(joint, solo.crowd.now())));
            // XML puts a hanging mesh's transform into its vertices, so the sword's model is on the hand itself there.
            for mesh in solo.outfit().split(' ').filter(|&mesh| mesh != "Sword") {
                places.push(solo.place_of(mesh).transform_point([1.0, 2.0, 3.0]));
            }
            ((trace, Vec::from_iter(solo.events.iter().map(details)), solo.outfit()), places)
        });
        assert_eq!(xml.0, toml.0, "in turn {turn}");
        xml.1.iter().zip(&toml.1).for_each(|(xml, toml)| assert_at(*toml, *xml.as_array()));
        heard += &format!("{:?}", toml.0);
    }
    for word in ["event@2000", "load@", "whoosh@", "clang.ogg", "end@", "true", "Sword", "Axe", "Arrow"] {
        assert!(heard.contains(word), "{word} is not in {heard}");
    }
}

#[test]
fn the_manuals_other_unit_files_bake() {
    let paths = ["knight", "veteran", "rider"].map(|name| format!("{name}.unit.toml"));
    let mut files = Vec::from_iter(paths.iter().map(String::as_str).zip(blocks(UNIT_FILES, "toml").map(Vec::from)));
    let thing = super::art::files().swap_remove(0).1;
    files.push(("horse.glb", thing));
    let bank = Bank::from_bytes(baker(&files).bake().unwrap().bytes()).unwrap();
    assert_eq!(Vec::from_iter(bank.units().map(|unit| unit.name())), ["knight", "rider", "veteran"]);
}

#[test]
fn a_prop_in_xml_takes_an_offset_and_a_rotation_and_a_mistyped_one_is_refused() {
    let actor = |attributes: &str| {
        format!(
            "<actor><group><variant><mesh>knight.glb#Body</mesh>
            <props><prop actor='axe.xml' attachpoint='hand' {attributes}/></props></variant></group></actor>"
        )
    };
    let bank = bank_of(mod_of(&actor("offset='0.25 0 0' rotation_degrees='0 90 0'")));
    assert_at(spawn(&bank, "knight").place_of("Axe").transform_point([0.0, 0.0, 1.0]), [1.25, 1.5, 1.0]);
    for mistake in ["offset='0,5 0 0'", "offset='1 2'", "rotation_degrees='0 400 0'"] {
        let error = mod_of(&actor(mistake)).bake().unwrap_err().to_string();
        assert!(error.starts_with("mod/art/actors/knight.xml:2: ") && error.contains("three numbers"), "{error}");
    }
}
