//! Judges what one model file is to another: a file of its clips, a garment of it, or something else.

use super::bind::Bond;
use super::coverage::{has_only_props, partial_skins};
use super::proportions::Leg;
use super::shared_nodes::SharedNodes;
use super::skeleton::Skeleton;
use glam::DVec3;
use std::collections::HashSet;
use throng_formats::source::scene::Scene;

/// A take that is no longer than this, in seconds, is a pose. Exporters add one to a file that has no animation.
const POSE: f64 = 0.1;
/// Most of one skeleton must be in the other, and this much of the other in it, by the length of their bones.
const LEAST_SHARES: [f64; 2] = [0.6, 0.15];
/// This much of a garment's skeleton must be in its wearer's. The rest may be the joints of a cape.
const LEAST_GARMENT_SHARE: f64 = 0.25;
/// Names such as `Bone.001` may agree by chance. So this much of such a guest must be in the host, and this much of the
/// host in it, with much the same bones.
const LEAST_NUMBERED_SHARES: [f64; 2] = [0.9, 0.5];
/// A branch that reaches further than this share of the rig's size is a limb, and not a tip or a finger.
const LIMB: f64 = 0.2;
/// Bones that differ by no more than this share of their length, taken together, are those of much the same body.
const LIKE_BONES: f64 = 0.25;
/// Bones that differ by more than this share, even at one size, are those of another kind of body.
const UNLIKE_BONES: f64 = 0.45;
/// One body stands in for another only if this share of either's skin is on joints that both have.
const SAME_SKIN: f64 = 0.9;
/// A garment's bones may differ from its wearer's by this share of their length, taken together.
const GARMENT_BONES: f64 = 0.05;
/// Joints that rest within this share of the rig's size of each other are in one place.
const SAME_PLACE: f64 = 0.02;
/// One bone that differs by more than this share of its length is sure to make another build.
const OTHER_BONE: f64 = 0.01;

/// Two files that have one skeleton.
pub struct Kin {
    pub bond: Bond,
    pub role: Role,
}

/// What the guest is to the host.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It has no body, or the host's, or a stand-in for a host that has no clips. Only its takes matter.
    Clips,
    /// Its mesh covers a part of the host's body.
    Garment,
    /// A character of another build, whose clips the host needs since it has none.
    Lender,
    /// A character in its own right.
    Peer,
}

/// Whether it has a take that is more than a pose.
pub fn moves(scene: &Scene) -> bool {
    scene.takes.iter().any(|take| take.duration - take.first_key > POSE)
}

pub fn triangles(scene: &Scene) -> usize {
    scene.meshes.iter().map(|mesh| mesh.triangles.len()).sum()
}

/// The error says why the guest's skeleton is not the host's.
pub fn kinship(shared: &SharedNodes) -> Result<Kin, String> {
    let (guest, host) = (shared.guest, shared.host);
    if guest.scene.space != host.scene.space {
        return Err("each keeps its own axes and units, and they differ".into());
    }
    let bond = Bond::new(shared)?;
    let role = role(shared, &bond);
    if shared.nodes.len() == 1 && role != Role::Garment {
        return Err("they have only one joint of the same name".into());
    }
    check_names(shared, &bond, role)?;
    check_hips(shared)?;
    check_shape(shared, &bond)?;
    if !bond.is_finite(guest.scene, host.scene) {
        return Err("a node that joints hang from has a scale of 0".into());
    }
    Ok(Kin { bond, role })
}

fn role(shared: &SharedNodes, bond: &Bond) -> Role {
    let (guest, host) = (shared.guest.scene, shared.host.scene);
    let skinned = (guest.has_skinned_mesh(), host.has_skinned_mesh());
    let [guest_is_partial, host_is_partial] = if skinned == (true, true) { partial_skins(shared) } else { [false; 2] };
    let is_same_body = triangles(guest) == triangles(host) && bond.is_same_build();
    let shared_skin = |rig: usize| {
        let loads = &shared.skeleton(rig).anatomy.loads;
        shared.nodes.iter().map(|pair| loads[pair[rig]]).sum::<f64>()
    };
    match skinned {
        _ if guest.meshes.is_empty() => Role::Clips,
        (true, true) if guest_is_partial && can_be_worn(shared, bond) => Role::Garment,
        _ if !moves(guest) => Role::Peer,
        (true, true) if shared_skin(0).max(shared_skin(1)) < SAME_SKIN => Role::Peer,
        (true, true) | (false, false) if is_same_body => Role::Clips,
        (false, true) if has_only_props(shared) => Role::Clips,
        (true, true) if moves(host) || host_is_partial => Role::Peer,
        (true, true) if length_misfit(shared, 1.0) <= LIKE_BONES => Role::Clips,
        (true, true) => Role::Lender,
        _ => Role::Peer,
    }
}

/// Whether the guest's bones are near enough to the host's for the host to wear its skin.
fn can_be_worn(shared: &SharedNodes, bond: &Bond) -> bool {
    if shared.bones.len() >= 2 {
        bond.is_same_build() || length_misfit(shared, 1.0) <= GARMENT_BONES
    } else {
        // A belt may have been exported with the hips alone, which leaves no bones to compare.
        !moves(shared.guest.scene) && rests_on_the_host(shared)
    }
}

/// Whether the shared joints rest where those of a host with legs do. Other things all have a first joint at the origin.
fn rests_on_the_host(shared: &SharedNodes) -> bool {
    let SharedNodes { guest, host, nodes, .. } = shared;
    let is_in_place = |&[own, its]: &[usize; 2]| {
        guest.rest[own].translation.distance(host.rest[its].translation) <= SAME_PLACE * host.size
    };
    !host.anatomy.feet.is_empty() && nodes.iter().all(is_in_place)
}

/// Whether the guest seems to have been made as a garment for such a body as the host's, even if it does not fit.
pub fn is_meant_to_be_worn(shared: &SharedNodes) -> bool {
    let overlap = || Overlap::of(shared.guest, shared.nodes.iter().map(|pair| pair[0]));
    partial_skins(shared) == [true, false] && (rests_on_the_host(shared) || overlap().share >= LEAST_SHARES[0])
}

/// Whether two files are sure to be peers or strangers, given that the guest is no garment. It spares a folder of
/// hundreds of characters the binding of each to every other.
pub fn are_two_characters(guest: &Skeleton, host: &Skeleton) -> bool {
    let is_a_character = |rig: &Skeleton| rig.scene.has_skinned_mesh() && moves(rig.scene);
    // Copies of one body as a rule list their nodes in one order. Where they do not, nothing is concluded.
    let bone_differs = |node: usize| {
        let [own, its] = [guest, host].map(|rig| &rig.scene.nodes[node]);
        let Some(parent) = its.parent.filter(|_| own.parent == its.parent && host.jointed[node]) else { return false };
        let [own_length, its_length] = [guest, host].map(|rig| rig.offset(parent, node).length());
        let slack = (OTHER_BONE + guest.slides[node]) * own_length.max(its_length) + 1e-3 * host.size;
        (own_length - its_length).abs() > slack
            && [node, parent].iter().all(|&at| guest.scene.nodes[at].name == host.scene.nodes[at].name)
            // A rest pose may stretch a limb, or put a tip elsewhere, on the same body.
            && (guest.rest[parent].matrix3.determinant() / host.rest[parent].matrix3.determinant() - 1.0).abs() < 1e-3
            && host.loaded().any(|below| host.scene.nodes[below].parent == Some(node))
    };
    let count = guest.scene.nodes.len().min(host.scene.nodes.len());
    is_a_character(guest)
        && is_a_character(host)
        && (triangles(guest.scene) != triangles(host.scene)
            || (0..count).filter(|&node| host.anatomy.loads[node] > 0.0).any(bone_differs))
}

/// Either file may have branches that the other lacks, but not a whole limb under another name.
fn check_names(shared: &SharedNodes, bond: &Bond, role: Role) -> Result<(), String> {
    let SharedNodes { guest, host, nodes, .. } = shared;
    let [own, its] =
        [(guest, 0), (host, 1)].map(|(skeleton, rig)| Overlap::of(skeleton, nodes.iter().map(|at| at[rig])));
    let stems: HashSet<String> =
        nodes.iter().map(|&[_, node]| host.names.parsed[node].part().replace(char::is_numeric, "")).collect();
    let is_enough = if role == Role::Garment {
        // It may have been exported with only the joints that it needs.
        own.share >= LEAST_GARMENT_SHARE
    } else if host.scene.meshes.is_empty() {
        bond.strays.is_empty() && host.scene.joints.iter().all(|joint| shared.places.contains_key(joint))
    } else if stems.len() <= 2 {
        own.share >= LEAST_NUMBERED_SHARES[0]
            && its.share > LEAST_NUMBERED_SHARES[1]
            && length_misfit(shared, 1.0) <= LIKE_BONES
    } else {
        own.share.max(its.share) >= LEAST_SHARES[0] && own.share.min(its.share) >= LEAST_SHARES[1]
    };
    for &(place, node) in &own.limbs {
        let side = guest.names.parsed[node].side;
        if let Some(&(_, other)) =
            its.limbs.iter().find(|&&(at, other)| at == place && host.names.parsed[other].side == side)
        {
            let (name, other) = (&guest.scene.nodes[node].name, &host.scene.nodes[other].name);
            return Err(format!("one has `{name}` where the other has `{other}`"));
        }
    }
    let count = host.scene.joints.len();
    is_enough.then_some(()).ok_or_else(|| format!("they share only {} of its {count} joints", nodes.len()))
}

/// Hips that follow nothing would stay behind, with their skin, while the rest of the body moved on.
fn check_hips(shared: &SharedNodes) -> Result<(), String> {
    let SharedNodes { guest, host, nodes, .. } = shared;
    let (Some(own), Some(its)) = (guest.anatomy.hips, host.anatomy.hips) else { return Ok(()) };
    let is_carried = |pair: &[usize; 2]| pair[0] == own || pair[1] == its;
    let is_torn = |pair: &[usize; 2]| guest.scene.is_below(pair[0], own) && host.scene.is_below(pair[1], its);
    if guest.is_keyed[own] && !nodes.iter().any(is_carried) && nodes.iter().any(is_torn) {
        let (name, other) = (&guest.scene.nodes[own].name, &host.scene.nodes[its].name);
        return Err(format!("one has `{name}` where the other has `{other}`"));
    }
    Ok(())
}

/// How much of one skeleton is shared with another.
struct Overlap {
    /// By the length of its bones. Tips that only it has do not count.
    share: f64,
    /// The top of each limb that only it has, after the place of the shared node that it hangs from, if any.
    limbs: Vec<(Option<usize>, usize)>,
}

impl Overlap {
    fn of(skeleton: &Skeleton, shared: impl Iterator<Item = usize>) -> Self {
        let (scene, count) = (skeleton.scene, skeleton.scene.nodes.len());
        let (mut places, mut is_bone) = (vec![None; count], skeleton.is_bone.clone());
        for (place, node) in shared.enumerate() {
            places[node] = Some(place);
            is_bone[node] = true;
        }
        let (mut reach, mut lengths, mut limbs) = (vec![0.0_f64; count], [0.0; 2], Vec::new());
        for node in scene.depth_first().into_iter().rev().filter(|&node| is_bone[node]) {
            let parent = scene.ancestors(node).find(|&above| is_bone[above]);
            let length = parent.filter(|_| skeleton.jointed[node]).map_or(0.0, |up| skeleton.offset(up, node).length());
            if places[node].is_some() || reach[node] > 0.0 {
                lengths[usize::from(places[node].is_none())] += length;
            }
            let holder = parent.map_or(Some(None), |parent| places[parent].map(Some));
            if let Some(holder) = holder.filter(|_| places[node].is_none() && reach[node] > LIMB * skeleton.size)
                && (skeleton.jointed[node] || skeleton.has_side(node) && skeleton.anatomy.loads[node] > 0.0)
            {
                limbs.push((holder, node));
            }
            if let Some(parent) = parent {
                reach[parent] = reach[parent].max(reach[node] + length);
            }
        }
        let [shared, own] = lengths;
        Self { share: if own > 0.0 { shared / (shared + own) } else { 1.0 }, limbs }
    }
}

/// A character may be of any size and build, but a dog's clips are not for a man whose joints have the same names.
fn check_shape(shared: &SharedNodes, bond: &Bond) -> Result<(), String> {
    let lengths = [0, 1].map(|rig| shared.bones.iter().map(|&bone| shared.offsets(bone)[rig].length()).sum::<f64>());
    let is_alike = if shared.host.scene.meshes.is_empty() {
        length_misfit(shared, 1.0) <= LIKE_BONES
    } else {
        // A limb may be stretched in the pose that a file rests in.
        bond.is_same_build() || length_misfit(shared, lengths[1] / lengths[0].max(f64::MIN_POSITIVE)) <= UNLIKE_BONES
    };
    let back = shared.bones.iter().filter(|bone| !shared.host.has_side(shared.nodes[bone[1]][1]));
    let [own, its] = [0, 1].map(|rig| back.clone().map(|&bone| shared.offsets(bone)[rig]).sum::<DVec3>());
    let up = shared.host.scene.space.up.direction();
    let [own, its] = [own, its].map(|back| back.normalize_or_zero().dot(up));
    // Both stand on their legs, and only one does so upright.
    let is_another_animal =
        Leg::of(shared, &bond.following).is_some_and(|leg| leg.extension() > 0.8) && (own - its).abs() > 0.55;
    if !bond.axes.fit || is_another_animal && !bond.is_same_build() {
        return Err("their bones point in different directions".into());
    }
    is_alike.then_some(()).ok_or_else(|| "their bones are of very different lengths".into())
}

/// How far the bones differ in length, as a share of their length, once the guest's are multiplied by `scale`.
fn length_misfit(shared: &SharedNodes, scale: f64) -> f64 {
    let lengths =
        || shared.bones.iter().map(|&bone| shared.offsets(bone)).map(|[own, its]| [own.length() * scale, its.length()]);
    let whole: f64 = lengths().map(|[own, its]| own.max(its)).sum();
    lengths().map(|[own, its]| (own - its).abs()).sum::<f64>() / whole.max(f64::MIN_POSITIVE)
}
