//! Value nodes, read off the phase of a held pose.

use super::figure::{bake, bank};
use super::ops::{Gate::*, Id, Ops, graph, play};
use crate::fixtures::{Solo, assert_near};
use serde_json::{Value, json};

/// Shows a number from −8 to 8 as the phase of the last layer.
fn dial(g: &Ops, value: Id) -> Id {
    let phase = g.add("floatRemap", json!({"InMin": -8, "InMax": 8}), &[value]);
    g.add("animationPose", json!({"Clip": "Fall"}), &[phase])
}

#[track_caller]
fn assert_reads(solo: &mut Solo, expected: f64) {
    assert_near(solo.layers().last().unwrap().phase * 16.0 - 8.0, expected, 1e-5);
}

#[test]
fn each_value_node_computes_what_its_name_says() {
    const INPUTS: [&str; 4] = ["A=3 B=2", "A=-1 B=0", "A=2 B=2", "A=2 B=2.00005"];
    let op = |name: &str| json!({"Op": name});
    let cases: [(&str, Value, [f64; 4]); 22] = [
        ("floatCompare", op("Greater"), [1.0, 0.0, 0.0, 0.0]),
        ("floatCompare", op("GreaterOrEqual"), [1.0, 0.0, 1.0, 0.0]),
        ("floatCompare", op("Less"), [0.0, 1.0, 0.0, 1.0]),
        ("floatCompare", op("LessOrEqual"), [0.0, 1.0, 1.0, 1.0]),
        ("floatCompare", op("Equal"), [0.0, 0.0, 1.0, 1.0]),
        ("floatCompare", op("NotEqual"), [1.0, 1.0, 0.0, 0.0]),
        ("floatMath", op("Add"), [5.0, -1.0, 4.0, 4.00005]),
        ("floatMath", op("Subtract"), [1.0, -1.0, 0.0, -0.00005]),
        ("floatMath", op("Multiply"), [6.0, 0.0, 4.0, 4.0001]),
        ("floatMath", op("Divide"), [1.5, 0.0, 1.0, 0.999975]),
        ("floatMath", op("Min"), [2.0, -1.0, 2.0, 2.0]),
        ("floatMath", op("Max"), [3.0, 0.0, 2.0, 2.00005]),
        ("floatMath", op("Absolute"), [3.0, 1.0, 2.0, 2.0]),
        ("floatMath", op("Negate"), [-3.0, 1.0, -2.0, -2.0]),
        ("floatRange", json!({"Min": -1, "Max": 2}), [0.0, 1.0, 1.0, 1.0]),
        ("floatRange", json!({"Min": -1, "Max": 3, "Inclusive": false}), [0.0, 0.0, 1.0, 1.0]),
        ("floatRemap", json!({"InMax": 2, "OutMin": 5, "OutMax": 1}), [-1.0, 7.0, 1.0, 1.0]),
        ("floatRemap", json!({"InMax": 2, "OutMin": 5, "OutMax": 1, "Clamp": true}), [1.0, 5.0, 1.0, 1.0]),
        ("floatRemap", json!({"InMax": 0, "OutMin": 5}), [5.0; 4]),
        ("constFloat", json!({"Value": 2.5}), [2.5; 4]),
        ("constInt", json!({"Value": -7}), [-7.0; 4]),
        ("constBool", json!({"Value": true}), [1.0; 4]),
    ];
    let graphs = cases.clone().map(|(kind, settings, _)| {
        let pins = if kind.starts_with("const") { 0 } else { 1 + usize::from(settings.get("Op").is_some()) };
        graph(|g| dial(g, g.add(kind, settings, &[g.number("A"), g.number("B")][..pins])))
    });
    let bank = bank(&graphs.each_ref().map(String::as_str));
    for (number, (.., expected)) in cases.into_iter().enumerate() {
        let mut solo = Solo::of_graph(&bank, number);
        INPUTS.into_iter().zip(expected).for_each(|(set, expected)| assert_reads(solo.put(set).pass(10), expected));
    }
}

#[test]
fn logic_has_and_or_and_not() {
    for (op, expected) in [("And", [0.0, 0.0, 1.0]), ("Or", [0.0, 1.0, 1.0]), ("Not", [1.0, 1.0, 0.0])] {
        let mut solo =
            play(|g| dial(g, g.add("logic", json!({"Op": op}), &[g.read("Flag", "A"), g.read("Flag", "B")])));
        ["", "B", "A"]
            .into_iter()
            .zip(expected)
            .for_each(|(set, expected)| assert_reads(solo.put(set).pass(10), expected));
    }
}

#[test]
fn an_unwired_pin_reads_0_whatever_it_stores() {
    let mut solo = play(|g| dial(g, g.input(g.node("floatMath", &[g.constant(2.0)]), 1, "value", 5)));
    assert_reads(solo.pass(10), 2.0);
}

#[test]
fn an_ease_goes_from_its_present_output_to_each_new_input() {
    let settings = json!({"Seconds": 1, "Easing": "Linear", "UseStartValue": true, "StartValue": 4});
    let mut solo = play(|g| dial(g, g.add("floatEase", settings, &[g.number("X")])));
    assert_reads(solo.pass(250).pass(250), 2.0);
    assert_reads(solo.put("X=6").pass(250), 3.0);
    assert_reads(solo.pass(500).pass(500), 6.0);
    assert_reads(play(|g| dial(g, g.node("floatEase", &[g.constant(5.0)]))).pass(10), 5.0);
}

#[test]
fn an_ease_starts_again_with_the_state_that_owns_it() {
    let mut solo = play(|g| {
        let pose = g.node("passthrough", &[]);
        let machine = g.machine(&[("A", pose, g.on("Back"), Open), ("B", g.clip("Idle"), g.on("Go"), Open)]);
        g.op(json!({"op": "add", "type": "motion.floatEase", "owner": "s1", "as": "ease"}));
        g.op(json!({"op": "set", "node": "$ease", "key": "UseStartValue", "value": true}));
        g.op(json!({"op": "connect", "from": g.constant(4.0).name(), "to": "$ease"}));
        let sum = g.node("floatMath", &[]);
        g.op(json!({"op": "connect", "from": "$ease", "to": sum.name()}));
        g.wire(dial(g, sum), pose, 0);
        g.fades(machine, &[("A>B", 0.0), ("B>A", 0.0)])
    });
    assert_reads(solo.pass(100).pass(100), 4.0);
    assert_reads(solo.put("Go").pass(100).put("Back").pass(100), 2.0);
}

#[test]
fn a_machine_can_be_asked_how_far_its_state_has_come() {
    let cases = [
        ("stateQuery", json!({}), [0.2, 0.4, 0.6]),
        ("stateQuery", json!({"Query": "TimeInState"}), [0.4, 0.8, 1.2]),
        ("stateFinished", json!({"Threshold": 0.4}), [0.0, 1.0, 1.0]),
        ("stateFinished", json!({"By": "Seconds", "Seconds": 1.2}), [0.0, 0.0, 1.0]),
    ];
    for (kind, settings, expected) in cases {
        let mut solo = play(|g| {
            let machine = g.machine(&[("A", g.clip("Idle"), Open, Open)]);
            g.node("layer", &[machine, dial(g, g.add(kind, settings, &[machine]))])
        });
        expected.into_iter().for_each(|expected| assert_reads(solo.pass(400), expected));
    }
    assert_reads(play(|g| dial(g, g.add("stateFinished", json!({"Threshold": 0}), &[]))).pass(100), 0.0);
}

#[test]
fn a_shared_value_is_computed_once_and_a_huge_one_is_refused() {
    let doubled = |g: &Ops| (0..50).fold(g.number("X"), |value, _| g.node("floatMath", &[value, value]));
    assert_reads(play(|g| dial(g, doubled(g))).put("X=1e30").pass(10), 8.0);
    let huge = graph(|g| dial(g, (0..40).fold(g.number("X"), |value, _| g.node("floatRemap", &[value]))));
    assert!(bake(&[&huge]).unwrap_err().to_string().contains("more than 256 steps"));
}
