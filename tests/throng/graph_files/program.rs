//! `throng graph`, and its page.

use super::{SOLDIER, ops};
use crate::manual::blocks;
use crate::program::Workshop;
use serde_json::json;
use throng_formats::source::graph::TYPES;

const PAGE: &str = include_str!("../../../docs/graph-files.md");

fn shop() -> Workshop {
    let shop = Workshop(tempfile::tempdir().unwrap());
    shop.write("soldier.animgraph.json", SOLDIER);
    shop
}

#[test]
fn edits_keep_their_ids_and_their_aliases_to_themselves() {
    let shop = shop();
    shop.output("graph create g.animgraph.json");
    shop.write("first.json", ops("add stateMachine x; state x A; add clip c in A; wire c A.output"));
    let results = shop.json("graph edit g.animgraph.json --ops-file first.json")["results"].take();
    assert_eq!(results[1], json!({"op": "state", "id": "s1", "output": "n2", "pin": null}));
    assert_eq!((&results[2]["id"], &results[3]["pin"]), (&json!("n3"), &json!(0)));
    shop.refuses(r#"graph edit g.animgraph.json --ops [{"op":"remove","node":"$c"}]"#, 1, "`$c` is not defined");
    let again = r#"[{"op":"add","type":"motion.constBool","as":"x"},{"op":"connect","from":"$x","to":"n2"}]"#;
    let printed = shop.output(&format!("graph edit g.animgraph.json --ops {again}"));
    assert!(printed.contains("n4") && printed.contains("pin 1") && printed.contains("2 ops applied"), "{printed}");
    let state = shop.json("graph describe g.animgraph.json")["machines"][0]["states"][0].take();
    assert_eq!((&state["id"], &state["enter"], &state["exit"]), (&json!("s1"), &json!("n4"), &json!(true)));
}

#[test]
fn a_failed_edit_leaves_the_file_and_a_good_one_only_adds_to_it() {
    let (shop, edit) = (shop(), "graph edit soldier.animgraph.json --ops");
    shop.refuses(&format!(r#"{edit} [{{"op":"param","name":"A"}},{{"op":"root","node":"n99"}}]"#), 1, "op 1");
    shop.refuses("graph create soldier.animgraph.json", 1, "exists already");
    shop.refuses("graph draw soldier.animgraph.json -o soldier.animgraph.json", 1, ".svg");
    shop.refuses("graph edit soldier.animgraph.json", 2, "--ops");
    assert!(shop.read("soldier.animgraph.json") == SOLDIER.as_bytes());
    shop.output(&format!(r#"{edit} [{{"op":"param","name":"A"}}]"#));
    let expected = SOLDIER.replace("}\n]", "},\n  {\"op\": \"param\", \"name\": \"A\"}\n]");
    assert_eq!(String::from_utf8(shop.read("soldier.animgraph.json")).unwrap(), expected);
    shop.refuses("graph create new.animgraph.json --ops [1]", 1, "op 0");
    assert!(!shop.0.path().join("new.animgraph.json").exists());
}

#[test]
#[cfg(unix)]
fn edits_at_the_same_time_all_count() {
    let shop = &shop();
    std::thread::scope(|scope| {
        for name in 0..6 {
            let edit = format!(r#"graph edit soldier.animgraph.json --ops [{{"op":"param","name":"P{name}"}}]"#);
            scope.spawn(move || shop.output(&edit));
        }
    });
    assert_eq!(shop.json("graph describe soldier.animgraph.json")["parameters"].as_array().unwrap().len(), 5 + 6);
}

#[test]
fn describe_spells_out_gates_wires_and_transitions() {
    let shop = shop();
    let text = shop.output("graph describe soldier.animgraph.json");
    for words in ["when Hit and not Dead", "CLOSED", "Any State -> Death: 0.25 s", "2 Poses <- n8 value 1.5"] {
        assert!(text.contains(words), "{text}");
    }
    let described = shop.json("graph describe soldier.animgraph.json");
    assert_eq!((&described["root"], &described["nodes"][4]["pins"][3]["input"]["value"]), (&json!("n1"), &json!(4.5)));
    assert_eq!(described["machines"][1]["transitions"][0]["duration"], 0.125);
}

#[test]
fn the_picture_shows_nested_machines_and_closed_gates_and_keeps_names_as_text() {
    let shop = shop();
    let svg = shop.output("graph draw soldier.animgraph.json");
    assert!(svg.contains("`Upper`, in the state `Alive`") && !svg.contains("never fires"));
    shop.write("g.json", ops(r#"add stateMachine m; state m A; state m <script>&; go m A s2; {"op": "set", "node": "n1", "name": "\u0007\uffff"}"#));
    shop.output("graph draw g.json -o g.svg");
    let svg = String::from_utf8(shop.read("g.svg")).unwrap();
    assert!(svg.contains("1. &lt;script&gt;&amp;: never fires") && svg.matches("CLOSED").count() == 2, "{svg}");
    assert!(!svg.contains("<script") && !svg.contains(['\u{7}', '\u{ffff}']));
}

#[test]
fn types_are_filtered_in_any_letter_case() {
    let shop = shop();
    let found = shop.json("graph types STRIDEw");
    assert_eq!(found["types"].as_array().unwrap().len(), 1);
    assert_eq!(found["types"][0]["pins"][1]["name"], "Speed");
    assert_eq!(
        found["types"][0]["settings"][1],
        json!({"key": "MinScale", "default": 0.5, "choices": [], "drivable": true})
    );
    assert!(shop.output("graph types mask").contains("unsupported: motion.maskAsset"));
}

#[test]
fn the_pages_graph_is_clean_and_its_commands_run() {
    let shop = shop();
    shop.write("guard.animgraph.json", blocks(PAGE, "json").next().unwrap());
    assert!(shop.output("check guard.animgraph.json --deny-warnings").contains("passed"));
    let commands = Vec::from_iter(blocks(PAGE, "sh").flat_map(str::lines));
    assert!(commands.len() > 4);
    commands.iter().for_each(|command| _ = shop.output(&command.strip_prefix("throng ").unwrap().replace('\'', "")));
}

#[test]
fn the_page_has_every_type_with_its_pins_settings_and_choices() {
    for node_type in TYPES {
        let id = format!("`{}`", node_type.short_id());
        let row = PAGE.lines().find(|line| line.split('|').nth(1).is_some_and(|cell| cell.contains(&id))).expect(&id);
        let pins = node_type
            .pins
            .iter()
            .chain(node_type.group)
            .map(|pin| format!("{}{}", pin.name, if pin.optional { "?" } else { "" }));
        let settings =
            node_type.settings.iter().map(|own| format!("{}{}", own.key, if own.drivable { "†" } else { "" }));
        let choices = node_type.settings.iter().filter(|own| own.key != "Easing").flat_map(|own| own.choices);
        pins.chain(settings)
            .chain(choices.map(|choice| choice.to_string()))
            .for_each(|word| assert!(row.contains(&word), "{id} {word}"));
    }
}
