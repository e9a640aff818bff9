//! Matches clips to the leaves of anim trees. Each leaf asks for a clip by name before any is baked, and each clip that
//! is then baked under such a name is noted here.

use super::cover::Cover;
use crate::steps::build_rig::Rig;
use crate::steps::plan_clips::{ClipPlan, Draft};
use crate::steps::time::microseconds;
use std::collections::HashMap;
use throng_formats::bank::trees::Node;
use throng_formats::source::SourceError;
use throng_formats::source::atr::Entry;

/// A clip that has a leaf's name, and is of the kind that the leaf needs.
pub struct Offer {
    pub rig: u32,
    pub clip: u32,
    pub name: String,
    /// What its settings ask for. A static clip suits any group, so it has none.
    pub loops: Option<bool>,
    pub cover: Cover,
}

#[derive(Default)]
pub struct LeafClips {
    /// Ordinary clips and then additive ones, by the name of a leaf. Each list is in order of rig.
    offers: [HashMap<String, Vec<Offer>>; 2],
    /// By the name of a leaf, the flags of the sync groups that it lies in.
    syncs: HashMap<String, u16>,
}

impl LeafClips {
    pub fn want(&mut self, leaf: &Entry) {
        self.offers[kind(leaf)].entry(leaf.name.clone()).or_default();
        *self.syncs.entry(leaf.name.clone()).or_default() |= leaf.above & (Node::LOOP_SYNC | Node::NON_LOOP_SYNC);
    }

    /// Whether a group will loop it, whatever its settings leave open.
    pub fn loops(&self, draft: &Draft) -> bool {
        draft.leaf.as_ref().and_then(|leaf| self.syncs.get(leaf)) == Some(&Node::LOOP_SYNC)
    }

    /// A group has none.
    pub fn offers(&self, entry: &Entry) -> &[Offer] {
        self.offers[kind(entry)].get(&entry.name).filter(|_| entry.is_leaf()).map_or(&[], Vec::as_slice)
    }

    /// A copy of each clip that a leaf wants as the other kind.
    pub fn twins<'a>(&self, drafts: &[Draft<'a>]) -> Vec<Draft<'a>> {
        let is_wanted = |draft: &&Draft| {
            draft.leaf.as_ref().is_some_and(|leaf| self.offers[usize::from(!draft.is_additive())].contains_key(leaf))
        };
        drafts.iter().filter(is_wanted).map(Draft::twin).collect()
    }

    /// Takes note of a clip that is in the bank, as the clip `clip` of the rig `index`.
    pub fn add(
        &mut self,
        draft: &Draft,
        plan: &ClipPlan,
        rig: &Rig,
        [index, clip]: [u32; 2],
    ) -> Result<(), SourceError> {
        // Worked out for every clip, so that a wrong setting is refused with or without a tree.
        let within = draft.narrowing(|names| super::cover::pick(rig, names))?;
        if let Some(offers) =
            draft.leaf.as_ref().and_then(|leaf| self.offers[usize::from(draft.is_additive())].get_mut(leaf))
        {
            let loops = plan.loops.filter(|_| microseconds(plan.take.duration) > 0);
            let cover = Cover::new(rig, plan.take, within.as_deref());
            offers.push(Offer { rig: index, clip, name: plan.name.clone(), loops, cover });
        }
        Ok(())
    }
}

fn kind(leaf: &Entry) -> usize {
    usize::from(leaf.above & Node::ADDITIVE != 0)
}
