//! Bakes anim trees. They are read before any clip is baked, since a leaf decides what kind of clip it needs.

mod constants;
mod identity;

pub use constants::tree_constants;

use crate::builder::leaf_clips::{LeafClips, Offer};
use crate::builder::{Builder, cover, shared::Runs};
use crate::definition::Definition;
use identity::identity;
use std::collections::BTreeMap;
use throng_formats::bank::trees::{self as records, NO_NODE, Node};
use throng_formats::bank::{NONE, Run};
use throng_formats::source::atr::{Entry, Tree, some_of};
use throng_formats::source::{Place, SourceError};

/// Reads the trees, and tells the builder which clips their leaves want.
pub(crate) fn read(builder: &mut Builder, definitions: &[Definition]) -> Result<Vec<Tree>, SourceError> {
    let mut trees = Vec::new();
    for Definition { files, path } in definitions {
        trees.extend(builder.excuse(Tree::read(files, path))?);
    }
    trees.sort_by(|a, b| a.name.cmp(&b.name));
    trees.iter().flat_map(leaves).for_each(|leaf| builder.leaf_clips.want(leaf));
    Ok(trees)
}

/// Runs once every rig and clip is in the builder.
pub(crate) fn add(builder: &mut Builder, trees: &[Tree]) -> Result<(), SourceError> {
    let (leaf_clips, mut covers) = (std::mem::take(&mut builder.leaf_clips), Runs::default());
    trees.iter().try_for_each(|tree| {
        let added = add_tree(builder, tree, &leaf_clips, &mut covers);
        builder.excuse(added).map(drop)
    })
}

fn add_tree(builder: &mut Builder, tree: &Tree, leaf_clips: &LeafClips, covers: &mut Runs) -> Result<(), SourceError> {
    let (name, identity) = (builder.claim("tree", &tree.name, &tree.file)?, identity(tree));
    if let Some(other) = builder.tables.trees.trees.iter().find(|other| other.identity == identity) {
        let other = builder.tables.view().name(other.name);
        let message = format!("its nodes would have the same handles as those of `{other}`; rename one of the files");
        return Err(SourceError::new(&tree.file, Place::File, message));
    }
    builder.warn_all(tree.warning());
    let rig = choose_rig(builder, tree, leaf_clips);
    let offers = tree.entries.iter().map(|entry| bind(tree, entry, leaf_clips, rig)).collect::<Result<Vec<_>, _>>()?;
    let idle = cover::idle(offers.iter().flatten().map(|offer| &offer.cover));
    let mut nodes: Vec<Node> = Vec::new();
    for ((place, entry), offer) in (0..NO_NODE).zip(&tree.entries).zip(offers) {
        let &Entry { parent, end, flags, .. } = entry;
        let words = offer.and_then(|offer| offer.cover.partial(&idle));
        let cover = words.map_or(NONE, |words| covers.share(&mut builder.tables.trees.covers, words).start);
        let (name, clip) = (builder.name(&entry.name), offer.map_or(NONE, |offer| offer.clip));
        let mut node = Node { name, clip, cover, parent, end, owner: NO_NODE, flags };
        node.owner = node.owner_under(place, nodes.get(usize::from(parent)).map_or(NO_NODE, |parent| parent.owner));
        nodes.push(node);
        // The group stops it at its end, so its seam is never seen.
        if let Some(findings) = builder.findings.as_mut().filter(|_| entry.above & Node::NON_LOOP_SYNC != 0) {
            findings.clip_metrics.remove(&clip);
        }
    }
    let nodes = Run::append(&mut builder.tables.trees.nodes, nodes);
    builder.tables.trees.trees.push(records::Tree { name, rig, identity, nodes });
    Ok(())
}

fn leaves(tree: &Tree) -> impl Iterator<Item = &Entry> {
    tree.entries.iter().filter(|entry| entry.is_leaf())
}

/// The rig that has clips for the most leaves, and the first of equals. Warns of the leaves that it has none for.
fn choose_rig(builder: &mut Builder, tree: &Tree, leaf_clips: &LeafClips) -> u32 {
    let mut counts = BTreeMap::<u32, usize>::new();
    for offers in leaves(tree).flat_map(|leaf| leaf_clips.offers(leaf).chunk_by(|a, b| a.rig == b.rig)) {
        *counts.entry(offers[0].rig).or_default() += 1;
    }
    let rig = counts.iter().rev().max_by_key(|&(_, count)| count).map_or(NONE, |(&rig, _)| rig);
    let tables = builder.tables.view();
    let name = |rig: u32| tables.name(tables.rigs[rig as usize].name);
    let empty = leaves(tree).filter(|leaf| leaf_clips.offers(leaf).iter().all(|offer| offer.rig != rig));
    let (missing, elsewhere): (Vec<_>, Vec<_>) = empty.partition(|leaf| leaf_clips.offers(leaf).is_empty());
    let (total, mut warnings) = (leaves(tree).count(), Vec::new());
    if let Some(first) = missing.first() {
        let (count, names) = (missing.len(), some_of(&missing));
        let cure = "bake a clip of each name with the tree";
        warnings
            .push(tree.fault(first, format!("there is no clip for {count} of its {total} leaves ({names}); {cure}")));
    }
    if let Some(first) = elsewhere.first() {
        let (count, names, other) = (elsewhere.len(), some_of(&elsewhere), name(leaf_clips.offers(first)[0].rig));
        let message = format!(
            "it plays on {}, which has no clip for {count} of its {total} leaves ({names}); theirs are on other rigs, \
             such as {other}, and the setting `rig` can move them",
            name(rig)
        );
        warnings.push(tree.fault(first, message));
    } else if let Some((&other, _)) = counts.iter().find(|&(&other, count)| other != rig && *count == counts[&rig]) {
        let (own, other) = (name(rig), name(other));
        let message = format!("it plays on {own}, though {other} has as many of its clips; bake that in another bank");
        warnings.push(SourceError::new(&tree.file, Place::File, message));
    }
    builder.warn_all(warnings);
    rig
}

fn bind<'a>(tree: &Tree, entry: &Entry, leaf_clips: &'a LeafClips, rig: u32) -> Result<Option<&'a Offer>, SourceError> {
    let mut offers = leaf_clips.offers(entry).iter().filter(|offer| offer.rig == rig);
    let (Some(offer), second) = (offers.next(), offers.next()) else { return Ok(None) };
    let (leaf, clip) = (&entry.name, &offer.name);
    if let Some(Offer { name: other, .. }) = second {
        let message = format!("the leaf `{leaf}` could play `{clip}` or `{other}`; give one of them another `name`");
        return Err(tree.fault(entry, message));
    }
    let (does, group, cure) = match offer.loops {
        Some(false) if entry.above & Node::LOOP_SYNC != 0 => ("play once", "loopsync", true),
        Some(true) if entry.above & Node::NON_LOOP_SYNC != 0 => ("loop", "nonloopsync", false),
        _ => return Ok(Some(offer)),
    };
    let cause = format!("`{clip}` is set to {does}, but `{leaf}` is in a {group} group");
    Err(tree.fault(entry, format!("SyncLoopMismatch: {cause}; set its `loop` to {cure}, or move the leaf")))
}
