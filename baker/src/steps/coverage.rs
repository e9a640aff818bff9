//! Judges how much of a body a file's meshes cover: all of it, a part as a garment does, or none as props do.

use super::shared_nodes::SharedNodes;
use super::skeleton::Skeleton;
use crate::anatomy::span;
use std::collections::BTreeSet;
use throng_formats::source::scene::{Binding, Mesh, split_full_name};

/// A garment's joints span less than this share of the height that a whole body's do, or are fewer than this share.
const GARMENT_SHARES: [f64; 2] = [0.85, 1.0 / 3.0];
/// Rigid meshes on less than this share of a skeleton are props. A body of six boxes is on more.
const PROP_SHARE: f64 = 1.0 / 3.0;

/// The parts of a human body that a skin covers.
#[derive(Default)]
struct Cover {
    head: bool,
    trunk: bool,
    /// From 0 to 2.
    hands: usize,
}

impl Cover {
    /// `node_of` gives the skeleton's node for a humanoid bone.
    fn new(skeleton: &Skeleton, node_of: impl Fn(&str) -> Option<usize>) -> Self {
        let has_skin_from = |bone: &str| {
            node_of(bone).is_some_and(|top| skeleton.loaded().any(|node| skeleton.scene.is_within(node, top)))
        };
        let mut trunk = ["Hips", "Spine", "Chest", "UpperChest"].into_iter().filter_map(&node_of);
        Self {
            head: has_skin_from("Head"),
            trunk: trunk.any(|node| skeleton.anatomy.loads[node] > 0.0),
            hands: ["LeftHand", "RightHand"].into_iter().filter(|hand| has_skin_from(hand)).count(),
        }
    }

    /// That of the guest (0) or the host (1). One with too few joints to be a humanoid goes by the other's bones.
    fn of(shared: &SharedNodes, rig: usize) -> Self {
        let (skeleton, other) = (shared.skeleton(rig), 1 - rig);
        if let Some(bones) = skeleton.humanoid() {
            return Self::new(skeleton, |bone| bones.get(bone));
        }
        let like = |node: usize| shared.nodes.iter().find(|pair| pair[other] == node).map(|pair| pair[rig]);
        let bones = shared.skeleton(other).humanoid();
        bones.map(|bones| Self::new(skeleton, |bone| like(bones.get(bone)?))).unwrap_or_default()
    }

    /// A ghost, or a mage in a long robe, has no weights on his legs and is still a character.
    fn is_whole(&self) -> bool {
        self.head && self.trunk && self.hands == 2
    }
}

/// Whether it is a human whose skin is too complete to be any other's garment.
pub fn is_whole(skeleton: &Skeleton) -> bool {
    skeleton.humanoid().is_some_and(|bones| Cover::new(skeleton, |bone| bones.get(bone)).is_whole())
}

/// For the guest and the host, whether its skin covers only a part of the body that the two cover together.
pub fn partial_skins(shared: &SharedNodes) -> [bool; 2] {
    let SharedNodes { host, nodes, .. } = shared;
    let is_loose = |node: usize| host.loose_parts.iter().any(|&(part, _)| part == node);
    let is_of_the_body = |node: usize| host.jointed[node] || host.anatomy.hips == Some(node) || is_loose(node);
    // In terms of the host's nodes, since the two may rest in different poses.
    let carriers = [0, 1].map(|rig| shared.carriers(rig));
    let own = carriers[0].iter().map(|&place| nodes[place]);
    let own = own.filter(|&[own, its]| shared.guest.anatomy.loads[own] > 0.0 || is_of_the_body(its));
    let its = host.scene.joints.iter().copied().filter(|&node| host.anatomy.loads[node] > 0.0);
    let skins = [Vec::from_iter(own.map(|[_, its]| its)), Vec::from_iter(its)];
    // Hair or a hat on joints that the guest lacks does not make the guest a part, unless it lacks the legs too.
    let has_the_legs = host.anatomy.feet.iter().any(|foot| shared.places.contains_key(foot));
    let counts = |node: &usize| !has_the_legs || shared.places.contains_key(node);
    let both: BTreeSet<usize> = skins.iter().flatten().copied().filter(counts).collect();
    let whole = span(both.iter().map(|&node| host.height(node)));
    let head = both.iter().copied().find(|&node| host.names.parsed[node].stem() == "head");
    let covers = [0, 1].map(|rig| Cover::of(shared, rig));
    [0, 1].map(|rig| {
        let (skin, other) = (&skins[rig], 1 - rig);
        let is_short = span(skin.iter().map(|&node| host.height(node))) < GARMENT_SHARES[0] * whole;
        // Gloves and boots span the whole height, and a suit nearly does.
        let is_scattered = (skin.len() as f64) < GARMENT_SHARES[1] * both.len() as f64
            && host.anatomy.trunk.is_some_and(|trunk| !skin.contains(&trunk));
        let is_headless = head.is_some_and(|head| !skin.iter().any(|&node| host.scene.is_within(node, head)));
        let is_handless =
            covers[rig].hands == 0 && covers[other].hands > 0 && carriers[rig].is_subset(&carriers[other]);
        // A character's head or hands may be rigid meshes.
        let is_all_skin =
            shared.skeleton(rig).scene.meshes.iter().all(|mesh| matches!(mesh.binding, Binding::Skinned { .. }));
        !covers[rig].is_whole()
            && skin.iter().any(|&node| is_of_the_body(node))
            && (is_short || is_scattered || is_all_skin && (is_headless || is_handless))
    })
}

/// Whether the rigid meshes of a guest with no skin are props, such as the weapons that were exported with its clips.
pub fn has_only_props(shared: &SharedNodes) -> bool {
    fn own_name(mesh: &Mesh) -> Option<&str> {
        split_full_name(&mesh.name).map(|(_, own)| own)
    }
    let SharedNodes { guest, host, bones, .. } = shared;
    let host_has = |mesh: &Mesh| host.scene.meshes.iter().any(|its| own_name(its) == own_name(mesh));
    // Forks are left out, since a cape hangs from the chest and a sword from a hand with fingers.
    let limbs = bones.iter().filter(|bone| bones.iter().filter(|other| other[0] == bone[0]).count() == 1);
    let length = |bone: &[usize; 2]| shared.offsets(*bone)[1].length();
    let carriers = shared.carriers(0);
    let covered: f64 = limbs.clone().filter(|bone| carriers.contains(&bone[0])).map(length).sum();
    guest.loaded().count() <= 2
        || guest.scene.meshes.iter().all(host_has)
        || covered < PROP_SHARE * limbs.map(length).sum::<f64>()
}

/// Whether a file with no skin is a creature's skeleton with a few props, and not a thing such as a door or a cart.
pub fn is_bare_creature(skeleton: &Skeleton) -> bool {
    !skeleton.anatomy.feet.is_empty() && (skeleton.loaded().count() as f64) < PROP_SHARE * skeleton.bone_count() as f64
}
