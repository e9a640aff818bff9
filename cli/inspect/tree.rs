//! Lists the nodes of an `.atr` file.

use crate::Outcome;
use crate::options::Format;
use crate::output::{self, count, table};
use serde_json::{Value, json};
use std::io::Write;
use std::path::Path;
use throng_formats::source::{Files, atr};

pub fn list(path: &Path, format: &Format, out: &mut impl Write) -> Outcome {
    let (files, path) = Files::around(path)?;
    let tree = atr::Tree::read(&files, &path)?;
    tree.warning().into_iter().for_each(|warning| output::note("warning", warning));
    let (nodes, kind) = (&tree.entries, |node: &atr::Entry| if node.is_leaf() { "leaf" } else { "group" });
    let (leaves, depth) =
        (nodes.iter().filter(|node| node.is_leaf()).count(), nodes.iter().map(|node| node.depth).max());
    if format.json {
        let listed = nodes.iter().enumerate().map(|(id, node)| {
            let (parent, properties) = ((id > 0).then_some(node.parent), node.properties().collect::<Value>());
            json!({"id": id, "name": node.name, "parent": parent, "kind": kind(node), "properties": properties})
        });
        let description = json!({
            "name": tree.name,
            "node_count": nodes.len(),
            "leaf_count": leaves,
            "max_depth": depth,
            "duplicate_names": tree.repeats().iter().map(|node| &*node.name).collect::<Value>(),
            "nodes": listed.collect::<Value>(),
        });
        return output::json(out, &description);
    }
    let (name, depth) = (output::printable(&tree.name), depth.unwrap_or(0));
    writeln!(out, "{name}: {}, {leaves} of them leaves, {depth} deep\n", count(nodes.len(), "node"))?;
    let rows = nodes.iter().enumerate().map(|(id, node)| {
        let properties = node.properties().collect::<Vec<_>>().join(" ");
        [id.to_string(), "  ".repeat(node.depth) + &node.name, kind(node).into(), properties]
    });
    table(out, [" Id", "Node", "Kind", "Properties"], rows)
}
