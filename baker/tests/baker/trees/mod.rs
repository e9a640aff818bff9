//! Anim trees and the export formats that come with them.

mod atr;
mod binding;
mod exports;

use crate::decoder::Decoder;
use throng_formats::bank::{NONE, trees::Node};

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../tests/data/trees/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn node<'a>(bank: &'a Decoder, name: &str) -> &'a Node {
    bank.tables().trees.nodes.iter().find(|node| bank.tables().name(node.name) == name).unwrap()
}

/// The joints that a leaf covers, in the rig's order, or `all`.
fn cover(bank: &Decoder, leaf: &str) -> String {
    let (tables, node) = (bank.tables(), node(bank, leaf));
    if node.cover == NONE {
        return "all".into();
    }
    let names = bank.joint_names(bank.rig(&tables.clips[node.clip as usize])).into_iter().enumerate();
    let covered = names.filter(|(at, _)| tables.trees.covers[node.cover as usize + at / 64] >> (at % 64) & 1 == 1);
    covered.map(|(_, name)| name).collect::<Vec<_>>().join(", ")
}

/// A clip's markers, each with its phase.
fn notes<'a>(bank: &'a Decoder, clip: &str) -> Vec<(f64, &'a str)> {
    let markers = bank.clip(clip).markers.of(bank.tables().markers).iter();
    let notes = markers.inspect(|marker| assert_eq!(marker.kind, throng_formats::bank::Marker::NOTE));
    notes.map(|note| (f64::from(note.phase) / 1e9, bank.tables().name(note.name))).collect()
}
