//! Graph files: their ops, their lints and `throng graph`.

mod hills;
mod lints;
mod ops;
mod program;
mod rigs;
mod scenarios;
mod soldier;

use crate::graphs::figure::SOLDIER;
use serde_json::{Value, json};
use throng_baker::{Baker, Problem};

/// An op list from shorthand, one op on a line. Each statement ends in `;`, and may go on with `key=value`.
///
/// `add TYPE ALIAS [in STATE]`, whose pairs are settings; `state MACHINE NAME`; `wire FROM TO [PIN]`;
/// `go MACHINE FROM TO`; `gate STATE`; `param NAME`; `input NODE PIN`; `set NODE`; `root NODE`; `remove NODE`; or JSON.
/// `_` stands for a space.
fn ops(shorthand: &str) -> String {
    let value = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| Value::from(text.replace('_', " ")));
    let mut ops = Vec::new();
    for statement in shorthand.split(';').map(str::trim).filter(|statement| !statement.is_empty()) {
        if statement.starts_with('{') {
            ops.push(statement.to_owned());
            continue;
        }
        let words = Vec::from_iter(statement.split_whitespace().filter(|word| !word.contains('=')));
        let pairs = statement.split_whitespace().filter_map(|word| word.split_once('='));
        let alias = |at: usize| format!("${}", words[at]);
        let set = |at, (key, text)| json!({"op": "set", "node": alias(at), "key": value(key), "value": value(text)});
        let mut op = match words[..] {
            ["add", kind, name] => json!({"op": "add", "type": format!("motion.{kind}"), "as": name}),
            ["add", kind, name, "in", _] => {
                json!({"op": "add", "type": format!("motion.{kind}"), "as": name, "owner": alias(4)})
            }
            ["set", _] => {
                ops.extend(pairs.map(|pair| set(1, pair).to_string()));
                continue;
            }
            ["state", _, name] => json!({"op": "state", "machine": alias(1), "name": name, "as": name}),
            ["wire", _, _] => json!({"op": "connect", "from": alias(1), "to": alias(2)}),
            ["wire", _, _, pin] => json!({"op": "connect", "from": alias(1), "to": alias(2), "pin": value(pin)}),
            ["go", _, from, to] => {
                json!({"op": "transition", "machine": alias(1), "from": value(from), "to": value(to)})
            }
            ["gate", _] => json!({"op": "gate", "state": alias(1)}),
            ["param", name] => json!({"op": "param", "name": name}),
            ["input", _, pin] => json!({"op": "input", "node": alias(1), "pin": value(pin)}),
            [op @ ("root" | "remove"), _] => json!({"op": op, "node": alias(1)}),
            _ => panic!("{statement}"),
        };
        if words[0] == "add" {
            ops.extend([op].into_iter().chain(pairs.map(|pair| set(2, pair))).map(|op| op.to_string()));
        } else {
            pairs.for_each(|(key, text)| op[key] = value(text));
            ops.push(op.to_string());
        }
    }
    format!("[{}]", ops.join(",\n"))
}

/// The graph `g` and some models.
fn baker(graph: &str, models: &[(&str, Vec<u8>)]) -> Baker {
    let files = models.iter().cloned().chain([("g.animgraph.json", graph.into())]);
    Baker::new().input_files("", files).error_mm(20.0)
}

/// What is found in graph files.
fn problems(baker: &Baker) -> Vec<Problem> {
    baker.check().into_iter().filter(|problem| problem.file().is_none_or(|file| file.ends_with(".json"))).collect()
}

#[track_caller]
fn assert_only(baker: &Baker, rule: &str, words: &[&str]) {
    let found = problems(baker);
    assert_eq!(Vec::from_iter(found.iter().map(Problem::rule)), [rule], "{found:#?}");
    words.iter().for_each(|words| assert!(found[0].message().contains(words), "{}", found[0]));
}
