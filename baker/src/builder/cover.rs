//! The joints that a clip has a share of, when a tree mixes it with others.

use crate::steps::build_rig::Rig;
use throng_formats::source::scene::Take;
use throng_formats::source::suggest;

/// Sets of joints, as the bank holds them.
pub struct Cover {
    covered: Vec<u64>,
    /// Those that it neither covers nor takes from rest, and the bits past the last joint.
    idle: Vec<u64>,
}

impl Cover {
    /// `within` says of each joint whether the settings allow it.
    pub fn new(rig: &Rig, take: &Take, within: Option<&[bool]>) -> Self {
        let joint_of = |node| rig.anchor(Some(node)).joint.filter(|&joint| rig.joints[joint].node == Some(node));
        let words = rig.joints.len().div_ceil(64);
        let (mut covered, mut idle) = (vec![0; words], vec![u64::MAX; words]);
        for joint in take.covered().into_iter().filter_map(joint_of) {
            covered[joint / 64] |= u64::from(within.is_none_or(|within| within[joint])) << (joint % 64);
        }
        let nodes = take.tracks.iter().filter(|track| track.has_curves()).map(|track| track.node).chain(take.covered());
        nodes.filter_map(joint_of).for_each(|joint| idle[joint / 64] &= !(1 << (joint % 64)));
        Self { covered, idle }
    }

    /// The joints that it covers, unless it lacks only some of the tree's [`idle`] ones. Those are at rest whoever
    /// covers them, and the runtime is faster with a clip that covers all.
    pub fn partial(&self, idle: &[u64]) -> Option<&[u64]> {
        self.covered.iter().zip(idle).any(|(covered, idle)| covered | idle != u64::MAX).then_some(&self.covered)
    }
}

/// The joints that all the clips leave alone.
pub fn idle<'a>(mut covers: impl Iterator<Item = &'a Cover>) -> Vec<u64> {
    let mut idle = covers.next().map(|first| first.idle.clone()).unwrap_or_default();
    covers.for_each(|cover| idle.iter_mut().zip(&cover.idle).for_each(|(all, own)| *all &= own));
    idle
}

/// For each joint, whether the setting `cover` picks it. The nearest name at or above a joint decides.
pub fn pick(rig: &Rig, names: &[String]) -> Result<Vec<bool>, String> {
    let (known, mut named) = (|| rig.joints.iter().map(|joint| joint.name.as_str()), vec![None; rig.joints.len()]);
    for name in names {
        let (name, is_in) = name.strip_prefix('!').map_or((name.as_str(), true), |name| (name, false));
        let joint =
            known().position(|own| own == name).or_else(|| known().position(|own| own.eq_ignore_ascii_case(name)));
        named[joint.ok_or_else(|| format!("`{name}` is not a joint of its rig{}", suggest(name, known())))?] =
            Some(is_in);
    }
    let (unnamed, mut picked) = (!names.is_empty() && !named.contains(&Some(true)), Vec::new());
    for (joint, named) in rig.joints.iter().zip(named) {
        picked.push(named.unwrap_or(joint.parent.map_or(unnamed, |parent| picked[parent])));
    }
    Ok(picked)
}
