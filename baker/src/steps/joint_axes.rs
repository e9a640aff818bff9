//! Finds how the axes of a host's joints lie in those of a guest's, from the directions of their bones.
//!
//! Exporters turn and scale the axes of all joints alike, which shows in the bones whatever pose the files rest in. A
//! tool that has turned each joint in its own way can be followed only if both files rest in one pose.

use super::bind::Shared;
use super::follow::axes_between;
use super::rekey::turn_between;
use glam::{DMat3, DQuat, DVec3};
use throng_formats::source::scene::Transform;

/// Bones whose directions differ by no more than this many radians, on average, point the same way.
const SAME_WAY: f64 = 0.02;
/// Two bodies of different build that rest in one pose differ by no more than this.
const SAME_POSE: f64 = 0.2;
/// Bones that differ by more than this belong to another kind of body.
const OTHER_KIND: f64 = 0.25;
/// The long bones of a limb are at least this share of the rig's size.
const LONG_BONE: f64 = 0.08;
/// An arm that rests further than this many radians from the guest's is in another pose, as an A-pose is to a T-pose.
const OTHER_POSE: f64 = 0.17;

pub struct Axes {
    /// For each shared node, the host's axes in the guest's space.
    pub of_nodes: Vec<Transform>,
    /// Whether those axes make the two rigs' bones point much the same way.
    pub fit: bool,
    /// Whether the long bones of the limbs do so exactly, with no arm turned to make them.
    pub fit_limbs: bool,
}

pub fn joint_axes(shared: &Shared) -> Axes {
    let Shared { guest, host, nodes, bones, .. } = shared;
    let rotations = Vec::from_iter(
        nodes
            .iter()
            .map(|&[own, its]| [&guest.rest[own], &host.rest[its]].map(|rest| Transform::from_matrix(rest).rotation)),
    );
    // The guest's bone and the host's, each along the axes of its upper end.
    let along_axes = |bone: [usize; 2]| [0, 1].map(|rig| rotations[bone[0]][rig].inverse() * shared.offsets(bone)[rig]);
    let is_long = |&[upper, lower]: &[usize; 2]| {
        host.has_side(nodes[upper][1])
            && shared.offsets([upper, lower])[1].length() > LONG_BONE * host.size
            && bones.iter().filter(|other| other[0] == upper).count() == 1
    };
    let limbs = Vec::from_iter(bones.iter().copied().filter(is_long));
    let is_of_an_arm = |bone: &[usize; 2]| {
        let top = host.scene.line(nodes[bone[0]][1]).take_while(|&node| host.has_side(node)).last();
        top.zip(host.anatomy.hips)
            .is_some_and(|(top, hips)| host.height(top) > host.height(hips) + LONG_BONE * host.size)
    };
    let mut arms = Vec::from_iter(limbs.iter().copied().filter(is_of_an_arm));

    let at_rest = Vec::from_iter(nodes.iter().map(|&[own, its]| axes_between(guest.rest[own], host.rest[its])));
    let local = Vec::from_iter(bones.iter().copied().map(along_axes));
    let turns = Vec::from_iter(quarter_turns().map(|turn| (turn, misfit(local.iter().copied(), turn))));
    let least = turns.iter().fold(f64::INFINITY, |least, &(_, misfit)| least.min(misfit));
    // If no common turn fits, the rest poses are all there is to go by, even if the arms rest differently.
    let posed = bones.iter().filter(|bone| least <= OTHER_KIND || !is_of_an_arm(bone));
    let posed_alike = misfit(posed.map(|&bone| shared.offsets(bone)), DQuat::IDENTITY);
    let rest_decides = least > SAME_WAY
        && posed_alike <= SAME_POSE.min(least / 2.0).max(SAME_WAY)
        && at_rest.iter().all(|axes| axes.matrix().is_finite());
    let mut axes = if rest_decides { at_rest.clone() } else { vec![common_axes(&turns, least, &at_rest); nodes.len()] };

    let apart = |axes: &[Transform], bone: [usize; 2]| {
        let [own, its] = along_axes(bone);
        misfit([[own, its]].into_iter(), axes[bone[0]].rotation)
    };
    let fit_limbs = limbs.iter().all(|&bone| apart(&axes, bone) <= 2.0 * SAME_WAY);
    // Where a joint's axes do not turn with its bone, the same rotation leaves an arm in an A-pose lower than one in a
    // T-pose. So the host's arm is turned to lie along the guest's, with all that hangs from it.
    arms.retain(|&[upper, _]| turn_between(axes[upper].rotation, at_rest[upper].rotation) < OTHER_POSE);
    arms.sort_by_key(|&[upper, _]| host.scene.ancestors(nodes[upper][1]).count());
    for bone @ [upper, _] in arms {
        if apart(&axes, bone) > OTHER_POSE {
            let [own, its] = along_axes(bone).map(|bone| rotations[upper][1] * bone.normalize());
            let wanted = rotations[upper][1] * axes[upper].rotation.inverse() * rotations[upper][1].inverse() * own;
            let swing = DQuat::from_rotation_arc(its, wanted);
            for (at, &[_, node]) in nodes.iter().enumerate() {
                if host.scene.line(node).any(|above| above == nodes[upper][1]) {
                    axes[at].rotation *= rotations[at][1].inverse() * swing * rotations[at][1];
                }
            }
        }
    }
    let turned = bones.iter().zip(&local).map(|(bone, &[own, its])| [own, axes[bone[0]].rotation * its]);
    Axes { fit: misfit(turned, DQuat::IDENTITY) <= OTHER_KIND, fit_limbs, of_nodes: axes }
}

/// About the mean angle between pairs of bones, once the second of each is turned. Long bones count for more.
fn misfit(bones: impl Iterator<Item = [DVec3; 2]>, turn: DQuat) -> f64 {
    let (mut sum, mut length) = (0.0, f64::MIN_POSITIVE);
    for [own, its] in bones {
        if let (Some(own_way), Some(its_way)) = (own.try_normalize(), its.try_normalize()) {
            sum += own_way.distance(turn * its_way) * its.length();
            length += its.length();
        }
    }
    sum / length
}

/// Of the `turns` that fit about as well as the best, the nearest to what the rest poses suggest.
fn common_axes(turns: &[(DQuat, f64)], least: f64, at_rest: &[Transform]) -> Transform {
    let apart = |turn: DQuat| {
        at_rest.iter().map(|axes| turn_between(axes.rotation, turn)).filter(|at| !at.is_nan()).sum::<f64>()
    };
    let fitting = turns.iter().filter(|(_, misfit)| least > OTHER_KIND || *misfit <= least + SAME_WAY);
    let &(rotation, _) = fitting.min_by(|a, b| apart(a.0).total_cmp(&apart(b.0))).unwrap_or(&turns[0]);
    let mut scales: Vec<f64> = at_rest.iter().map(|axes| axes.scale.x.abs()).filter(|at| at.is_normal()).collect();
    scales.sort_by(f64::total_cmp);
    let scale = DVec3::splat(scales.get(scales.len() / 2).copied().unwrap_or(1.0));
    Transform { translation: DVec3::ZERO, rotation, scale }
}

/// The 24 rotations that turn axes onto axes, starting with none.
pub fn quarter_turns() -> impl Iterator<Item = DQuat> {
    let axes = || DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let pairs = axes().flat_map(move |x| axes().filter(move |y| x.dot(*y) == 0.0).map(move |y| (x, y)));
    pairs.map(|(x, y)| DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))))
}
