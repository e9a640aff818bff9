//! `throng run`.

mod basics;
mod bodies;
mod overlays;
mod questions;
mod time;

use crate::fixtures::{assert_near, mod_files};
use crate::program::Workshop;
use serde_json::{Value, json};
use std::sync::LazyLock;
use throng_baker::{Baker, ClipSettings, MarkerKind, Position, Reference};

/// The stick as the unit `units/u`. The variant `armed` has a sword in its hand, and `twins` two more sticks, on its arm and
/// its hand. It lacks the state `fall` and the variant `spare`, which `flag.xml` has.
const UNIT: &str = r#"
    <group><variant frequency="1">STICK<animations>
        <animation name="idle" file="@Flat"/><animation name="walk" file="@Flat" speed="100"/>
        <animation name="attack_melee" file="@Swing" event="0.4"/>
        <animation name="wave" file="@Up"/><animation name="wave" file="@Down"/><animation name="wave" file="@Nod"/>
        <animation name="wave" file="@Slide"/><animation name="wave" file="@Marked"/>
    </animations></variant></group>
    <group><variant name="bare" frequency="1"/>
        <variant name="armed"><props><prop attachpoint="hand" actor="sword.xml"/></props></variant>
        <variant name="twins"><props>
            <prop attachpoint="arm" actor="twin.xml"/><prop attachpoint="hand" actor="twin.xml"/>
        </props></variant>
    </group>"#;

/// It plays `Flat` until the Flag `Go` is set, and then cuts to `Swing`, in a state of that name.
const GRAPH: &str = r#"[
    {"op": "param", "name": "Go", "kind": "Flag"},
    {"op": "add", "type": "motion.stateMachine", "as": "m"},
    {"op": "state", "machine": "$m", "name": "Flat", "as": "flat"},
    {"op": "add", "type": "motion.clip", "owner": "$flat", "as": "a"},
    {"op": "set", "node": "$a", "key": "Clip", "value": "Flat"},
    {"op": "connect", "from": "$a", "to": "$flat.output", "pin": "Pose"},
    {"op": "state", "machine": "$m", "name": "Swing", "as": "swing"},
    {"op": "add", "type": "motion.clip", "owner": "$swing", "as": "b"},
    {"op": "set", "node": "$b", "key": "Clip", "value": "Swing"},
    {"op": "connect", "from": "$b", "to": "$swing.output", "pin": "Pose"},
    {"op": "add", "type": "motion.parameter", "owner": "$swing", "as": "go"},
    {"op": "set", "node": "$go", "key": "Name", "value": "Go"},
    {"op": "connect", "from": "$go", "to": "$swing.output", "pin": "Enter"},
    {"op": "transition", "machine": "$m", "from": "Flat", "to": "Swing", "duration": 0}
]"#;

/// The unit, the tree `t` and the graph `g`. `Slide`'s curve `glow` rises from 0 to 8.
static BANK: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let files = mod_files(&[
        ("u", UNIT),
        ("sword", r#"<group><variant frequency="1">RIGID</variant></group>"#),
        ("twin", r#"<group><variant frequency="1">STICK</variant></group>"#),
        (
            "flag",
            r#"<group><variant name="spare" frequency="1">STICK
               <animations><animation name="fall" file="@Down"/></animations></variant></group>"#,
        ),
    ]);
    let baker = Baker::new()
        .input_files("mod", files)
        .input_files("", [("t.atr", "flat\nswing\n"), ("g.animgraph.json", GRAPH)])
        .unit("units/u")
        .actor_file("flag.xml")
        .error_mm(0.01)
        .root_motion(false)
        .clip("Swing", ClipSettings::new().marker(MarkerKind::Event, Position::Phase(0.4)))
        .clip("Marked", ClipSettings::new().marker(MarkerKind::Note("half".into()), Position::Phase(0.5)))
        .clip("Slide", ClipSettings::new().curve("glow", [(Position::Phase(0.0), 0.0), (Position::Phase(1.0), 8.0)]))
        .clip("Nod", ClipSettings::new().additive(Reference::FirstFrame));
    baker.bake().unwrap().bytes().to_vec()
});

/// Every kind of actor, as the keys of its spawn. Each shows the stick's rest pose, with its hand at (1, 1, 0).
fn kinds() -> [Value; 7] {
    [
        json!({"unit": "units/u"}),
        json!({"clip": "Flat"}),
        json!({"tree": "t"}),
        json!({"graph": "g"}),
        json!({"unit": "units/u", "clip": "Flat"}),
        json!({"unit": "units/u", "tree": "t"}),
        json!({"unit": "units/u", "graph": "g"}),
    ]
}

/// Its time, its name and its keys. It is for the actor `a` unless those say otherwise.
type Written<'a> = (u64, &'a str, Value);

/// Ticks that the commands fall on, and fall inside.
const TICKS: [u64; 3] = [10, 200, 5000];

/// A folder with the bank, and a scenario of 4 s.
fn shop(tick_ms: u64, commands: &[Written]) -> Workshop {
    let commands = commands.iter().map(|(at, name, keys)| {
        let mut command = json!({"at_ms": at, "actor": "a", "do": name});
        command.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        command.to_string()
    });
    let (shop, commands) = (Workshop(tempfile::tempdir().unwrap()), Vec::from_iter(commands).join(",\n"));
    shop.write("b.throng", &*BANK);
    shop.write("s.json", format!("{{\"tick_ms\": {tick_ms}, \"until_ms\": 4000, \"commands\": [{commands}]}}"));
    shop
}

/// What a scenario has printed.
#[derive(Debug, PartialEq)]
struct Lines(Vec<Value>);

impl Lines {
    #[track_caller]
    fn of(shop: &Workshop, arguments: &str) -> Self {
        Self(shop.output(arguments).lines().map(|line| serde_json::from_str(line).unwrap()).collect())
    }

    fn kind(&self, kind: &str) -> Vec<&Value> {
        self.0.iter().filter(|line| line["kind"] == kind).collect()
    }

    fn millis(&self, kind: &str) -> Vec<f64> {
        self.kind(kind).iter().map(|line| line["time_us"].as_f64().unwrap() / 1e3).collect()
    }

    #[track_caller]
    fn assert_sockets(&self, expected: &[[f64; 3]]) {
        assert_eq!(self.kind("socket").len(), expected.len());
        self.kind("socket").iter().zip(expected).for_each(|(line, &expected)| assert_at(line, expected));
    }
}

#[track_caller]
fn run(tick_ms: u64, commands: &[Written]) -> Lines {
    Lines::of(&shop(tick_ms, commands), "run b.throng s.json")
}

/// The last command is the faulty one. Each is on the line of its number.
#[track_caller]
fn assert_refused(commands: &[Written], words: &str) {
    let (status, out, errors) = shop(200, commands).run("run b.throng s.json");
    let place = format!("s.json:{0}: command {0}: ", commands.len());
    assert!(status == Some(1) && out.is_empty() && errors.contains(&place) && errors.contains(words), "{out}{errors}");
}

fn position(line: &Value) -> [f64; 3] {
    [0, 1, 2].map(|axis| line["position"][axis].as_f64().unwrap())
}

#[track_caller]
fn assert_at(line: &Value, expected: [f64; 3]) {
    let is_near = position(line).iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-3);
    assert!(is_near, "{line} is not at {expected:?}");
}

#[track_caller]
fn assert_number(found: &Value, expected: f64) {
    assert_near(found.as_f64().unwrap(), expected, 1e-3);
}

fn hand(at: u64) -> Written<'static> {
    (at, "socket", json!({"name": "hand"}))
}

/// The stick's hand, with its arm raised by so many degrees.
fn raised(degrees: f64) -> [f64; 3] {
    [degrees.to_radians().cos(), 1.0 + degrees.to_radians().sin(), 0.0]
}
