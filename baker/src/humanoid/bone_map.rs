//! Which node of a scene each bone of a human body is.

use super::bones::{BONES, Bone};
use crate::anatomy::HipsAndFeet;
use std::collections::BTreeMap;
use throng_formats::source::scene::Scene;

/// The node of each bone that a rig has, which includes all the required ones.
#[derive(Clone, Debug, Default)]
pub struct Humanoid(pub(super) BTreeMap<&'static str, usize>);

/// The node that the settings give a bone, or `None` to leave the bone out.
pub type Overrides = BTreeMap<&'static str, Option<usize>>;

impl Humanoid {
    pub fn get(&self, bone: &str) -> Option<usize> {
        self.0.get(bone).copied()
    }

    /// The node of a required bone.
    pub fn node(&self, bone: &str) -> usize {
        self.0[bone]
    }

    pub fn bones(&self) -> impl Iterator<Item = (&'static str, usize)> {
        self.0.iter().map(|(&bone, &node)| (bone, node))
    }

    pub fn hips_and_feet(&self) -> HipsAndFeet {
        let feet = ["LeftFoot", "LeftToes", "RightFoot", "RightToes"].iter().filter_map(|bone| self.get(bone));
        HipsAndFeet { hips: self.get("Hips"), feet: feet.collect() }
    }

    /// The node of each bone that does not hang from the body, as a Rigify arm does not, with that of the bone above it.
    pub fn loose_bones(&self, scene: &Scene) -> Vec<(usize, usize)> {
        let loose = |bone: &Bone| {
            let (node, anchor) = (self.get(&bone.name)?, bone.ancestors().find(|above| above.is_required)?);
            let is_loose = !scene.is_below(node, self.node(&anchor.name));
            Some((node, bone.ancestors().find_map(|above| self.get(&above.name))?)).filter(|_| is_loose)
        };
        BONES.iter().filter_map(loose).collect()
    }

    pub(super) fn set(&mut self, bone: &'static str, node: Option<usize>) {
        match node {
            Some(node) => self.0.insert(bone, node),
            None => self.0.remove(bone),
        };
    }

    /// A joint that is given to one bone is no longer any other's.
    pub(super) fn lay_over(&mut self, overrides: &Overrides) {
        self.0.retain(|_, node| !overrides.values().any(|given| *given == Some(*node)));
        overrides.iter().for_each(|(bone, node)| self.set(bone, *node));
    }
}
