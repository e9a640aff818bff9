//! Lists the node types.

use crate::options::Format;
use crate::{Outcome, output};
use serde_json::{Value, json};
use std::io::Write;
use throng_formats::source::graph::{Kind, NodeType, PinType, SettingType, TYPES, UNSUPPORTED};

pub fn list(filter: &str, format: &Format, out: &mut impl Write) -> Outcome {
    let fits = |id: &str| id.to_lowercase().contains(&filter.to_lowercase());
    let types = Vec::from_iter(TYPES.iter().filter(|node_type| fits(node_type.id)));
    let unsupported = Vec::from_iter(UNSUPPORTED.split(' ').map(|id| format!("motion.{id}")).filter(|id| fits(id)));
    if format.json {
        let types: Value = types.into_iter().map(describe).collect();
        return output::json(out, &json!({"types": types, "unsupported": unsupported}));
    }
    for node_type in &types {
        let gives = node_type.output.map_or_else(String::new, |kind| format!(" -> {}", kind.name()));
        writeln!(out, "{}{gives}\n  {}", node_type.id, node_type.summary)?;
        for (index, pin, repeats) in pins(node_type) {
            let notes = [if pin.optional { ", optional" } else { "" }, if repeats { ", repeats" } else { "" }];
            writeln!(out, "  pin {index}    {}: {}{}", pin.name, pin.kind.name(), notes.concat())?;
        }
        for SettingType { key, default, choices, drivable } in node_type.settings {
            let choices = if choices.is_empty() { String::new() } else { format!(" (of {})", choices.join(", ")) };
            let wire = if *drivable { ", or a wire" } else { "" };
            writeln!(out, "  setting  {key} = {}{choices}{wire}", default.to_json())?;
        }
        writeln!(out)?;
    }
    match (types.len(), unsupported.len()) {
        (0, 0) => writeln!(out, "No type's id holds `{}`", output::printable(filter))?,
        (_, 0) => {}
        _ => writeln!(out, "Known but unsupported: {}", unsupported.join(", "))?,
    }
    Ok(())
}

/// Each with its index, and whether it repeats.
fn pins(node_type: &NodeType) -> impl Iterator<Item = (usize, &PinType, bool)> {
    let all = node_type.pins.iter().chain(node_type.group).enumerate();
    all.map(|(index, pin)| (index, pin, index >= node_type.pins.len()))
}

fn describe(node_type: &NodeType) -> Value {
    let pins = pins(node_type).map(|(index, pin, repeats)| {
        json!({"index": index, "name": pin.name, "kind": pin.kind.name(), "optional": pin.optional, "repeats": repeats})
    });
    let settings = node_type.settings.iter().map(|SettingType { key, default, choices, drivable }| {
        json!({"key": key, "default": default.to_json(), "choices": choices, "drivable": drivable})
    });
    json!({
        "id": node_type.id,
        "summary": node_type.summary,
        "output": node_type.output.map(Kind::name),
        "pins": pins.collect::<Value>(),
        "settings": settings.collect::<Value>(),
    })
}
