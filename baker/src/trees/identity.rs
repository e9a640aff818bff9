//! The number that ties a node's handle to its tree.

use throng_formats::source::atr::Tree;

/// A hash of the tree's name, and of its nodes' names and parents.
/// Generated constants hold it, so it must never change.
pub fn identity(tree: &Tree) -> u32 {
    let mut bytes = tree.name.as_bytes().to_vec();
    for entry in &tree.entries {
        bytes.extend([0].into_iter().chain(entry.parent.to_le_bytes()).chain(entry.name.bytes()));
    }
    xxhash_rust::xxh3::xxh3_64(&bytes) as u32
}
