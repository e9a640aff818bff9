//! Takes over the second bank's anim trees.

use super::copier::{Copier, Named};
use super::{Joiner, Result};
use crate::bank::trees::{Node, Tree};
use crate::bank::{NONE, TreeTables};

impl Copier<'_> {
    /// A set of a rig's joints, as a set of its host's.
    fn cover(&mut self, cover: u32, rig: u32) -> Result<u32> {
        let Some(fit) = self.fit(rig).filter(|_| cover != NONE) else { return Ok(NONE) };
        self.budget.spend(fit.sources.len())?;
        let own = &self.from.trees.covers[cover as usize..];
        let mut words = vec![0; fit.sources.len().div_ceil(64)];
        for (joint, source) in fit.sources.iter().enumerate() {
            let bit = source.map_or(0, |source| own[source.joint / 64] >> (source.joint % 64) & 1);
            words[joint / 64] |= bit << (joint % 64);
        }
        Ok(self.put(|t| &mut t.trees.covers, &words).start)
    }
}

impl Named for Tree {
    fn name(&self) -> u32 {
        self.name
    }

    fn copy(&self, c: &mut Copier, name: u32) -> Result<Self> {
        let Self { name: _, rig, identity, nodes } = *self;
        let nodes =
            c.each(nodes, c.from.trees.nodes, |c, &Node { name, clip, cover, parent, end, owner, flags }| {
                Ok(Node {
                    name: c.name(name),
                    clip: c.clip(clip),
                    cover: c.cover(cover, rig)?,
                    parent,
                    end,
                    owner,
                    flags,
                })
            })?;
        Ok(Self { name, rig: c.rig(rig), identity, nodes: c.put(|t| &mut t.trees.nodes, &nodes) })
    }
}

impl Joiner<'_> {
    pub(super) fn add_trees(&mut self) -> Result<()> {
        // A tree's copy brings the other tables' records with it.
        let TreeTables { trees, nodes: _, covers: _ } = self.second.t.trees;
        self.second.links.trees = self.add_all([self.first.t.trees.trees, trees], |t| &mut t.trees.trees)?;
        Ok(())
    }
}
