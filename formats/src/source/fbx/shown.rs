//! Which nodes the file shows.

use super::property;
use crate::source::scene::LevelGroup;
use ufbx::Exporter;

/// The children of each LOD group.
pub fn level_groups(source: &ufbx::Scene) -> Vec<LevelGroup> {
    let groups = source.lod_groups.iter().flat_map(|group| &group.element.instances);
    let mut groups = Vec::from_iter(groups);
    // A node may have several such attributes.
    groups.sort_by_key(|group| group.element.typed_id);
    groups.dedup_by_key(|group| group.element.typed_id);
    let levels = groups.into_iter().filter_map(|group| {
        let mut children = group.children.iter().map(|child| child.element.typed_id as usize);
        Some(LevelGroup { finest: children.next()?, lower: children.collect() })
    });
    levels.collect()
}

/// For each node, whether its mesh is drawn. It is not if it or its display layer is hidden, or if it is a lower level
/// of detail.
pub fn drawn_nodes(source: &ufbx::Scene) -> Vec<bool> {
    let mut hidden = vec![false; source.nodes.count];
    let in_hidden_layers = source.display_layers.iter().filter(|layer| !layer.visible).flat_map(|layer| &layer.nodes);
    in_hidden_layers.for_each(|node| hidden[node.element.typed_id as usize] = true);
    level_groups(source).into_iter().flat_map(|group| group.lower).for_each(|node| hidden[node] = true);
    // In Blender a hidden armature leaves its meshes in view, though the exporter writes that they inherit visibility.
    let is_blenders = matches!(source.metadata.exporter, Exporter::BlenderBinary | Exporter::BlenderAscii);
    // Parents come before their children.
    for (index, node) in source.nodes.iter().enumerate() {
        let is_off = |name| property(&node.element, name).is_some_and(|own| own.value_int == 0);
        let inherits = !is_blenders && !is_off("Visibility Inheritance");
        let parent = node.parent.as_ref().filter(|_| inherits).map(|parent| parent.element.typed_id as usize);
        hidden[index] |= !node.visible || is_off("Show") || parent.is_some_and(|parent| hidden[parent]);
    }
    hidden.into_iter().map(|hidden| !hidden).collect()
}
