//! A `<morph>`: other geometries, each mixed into a base geometry at its weight.

use super::Read;
use super::document::{Document, Table, descend, input, label, required_input};
use super::geometry::Primitive;
use crate::source::xml::Element;
use std::collections::HashMap;
use std::rc::Rc;

/// Blender writes shape keys as a morph of the geometry that no node refers to. Gives each by its geometry's offset.
pub fn shape_keys<'a>(document: &Document<'a>) -> HashMap<usize, Element<'a>> {
    let is_blenders = document.asset(&["contributor", "authoring_tool"]).starts_with("Blender");
    let morphs = document.library("library_controllers", "controller").filter_map(|it| it.child("morph"));
    let with_geometry = |morph| Some((document.find(morph, "source", "geometry")?.offset(), morph));
    morphs.filter(|_| is_blenders).filter_map(with_geometry).collect()
}

/// The base geometry's primitives, with the positions that the morph's weights give them.
pub fn apply<'a>(document: &Document<'a>, morph: Element<'a>, base: &[Primitive<'a>]) -> Read<Vec<Primitive<'a>>> {
    let (Some(lists), Some(first)) = (morph.child("targets"), base.first()) else { return Ok(base.to_vec()) };
    let (array, names) = document.names(required_input(lists, "MORPH_TARGET")?)?;
    let weights = document.table(required_input(lists, "MORPH_WEIGHT")?)?;
    // A target holds either offsets from the base, or else whole positions.
    let holds_offsets = label(morph, "method") == Some("RELATIVE");
    let original = &first.positions.table;
    let mut moved = Table::clone(original);
    for (name, weight) in names.split_whitespace().zip(&weights.numbers).filter(|(_, weight)| **weight != 0.0) {
        let vertices = document.find_url(array, name, "geometry").and_then(|it| descend(it, &["mesh", "vertices"]));
        let target = vertices.and_then(|vertices| input(vertices, "POSITION")).map(|it| document.table(it));
        let Some(target) = target.transpose()?.filter(|target| target.numbers.len() == original.numbers.len()) else {
            let cause = "the file has no such geometry with as many positions as the base";
            document.warn(array.error(format!("the morph target `{name:.60}` is left out, since {cause}")));
            continue;
        };
        document.spend(target.numbers.len(), morph)?;
        for ((moved, target), original) in moved.numbers.iter_mut().zip(&target.numbers).zip(&original.numbers) {
            *moved += weight * if holds_offsets { *target } else { target - original };
        }
    }
    let (moved, mut primitives) = (Rc::new(moved), base.to_vec());
    let sharing = primitives.iter_mut().filter(|primitive| Rc::ptr_eq(&primitive.positions.table, original));
    sharing.for_each(|primitive| primitive.positions.table = moved.clone());
    Ok(primitives)
}
