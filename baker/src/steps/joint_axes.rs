//! Finds how the axes of a host's joints lie in those of a guest's, from the directions of their bones.
//!
//! Exporters turn and scale the axes of all joints alike, which shows in the bones whatever pose the files rest in. A
//! tool that has turned each joint in its own way can be followed only if both files rest in one pose.

use super::follow::axes_between;
use super::rekey::turn_between;
use super::shared_nodes::SharedNodes;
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

pub fn joint_axes(shared: &SharedNodes) -> Axes {
    let (SharedNodes { guest, host, nodes, bones, .. }, rest) = (shared, Rest::of(shared));
    let at_rest = Vec::from_iter(nodes.iter().map(|&[own, its]| axes_between(guest.rest[own], host.rest[its])));
    let local = Vec::from_iter(bones.iter().map(|&bone| rest.along_axes(bone)));
    let turns = Vec::from_iter(quarter_turns().map(|turn| (turn, misfit(local.iter().copied(), turn))));
    let least = turns.iter().fold(f64::INFINITY, |least, &(_, misfit)| least.min(misfit));
    // If no common turn fits, the rest poses are all there is to go by, even if the arms rest differently.
    let posed = bones.iter().filter(|&&bone| least <= OTHER_KIND || !rest.is_of_an_arm(bone));
    let posed_alike = misfit(posed.map(|&bone| shared.offsets(bone)), DQuat::IDENTITY);
    let rest_decides = least > SAME_WAY
        && posed_alike <= SAME_POSE.min(least / 2.0).max(SAME_WAY)
        && at_rest.iter().all(|axes| axes.matrix().is_finite());
    let mut axes = if rest_decides { at_rest.clone() } else { vec![common_axes(&turns, least, &at_rest); nodes.len()] };

    let mut long = Vec::from_iter(bones.iter().copied().filter(|&bone| rest.is_long(bone)));
    let fit_limbs = long.iter().all(|&bone| rest.misfit(&axes, bone) <= 2.0 * SAME_WAY);
    // Where a joint's axes do not turn with its bone, one rotation leaves an arm in an A-pose lower than one in a T-pose.
    let has_like_axes = |joint: usize| turn_between(axes[joint].rotation, at_rest[joint].rotation) < OTHER_POSE;
    long.retain(|&bone| rest.is_of_an_arm(bone) && has_like_axes(bone[0]));
    long.sort_by_key(|&[upper, _]| host.scene.ancestors(nodes[upper][1]).count());
    for bone in long {
        if rest.misfit(&axes, bone) > OTHER_POSE {
            rest.swing(&mut axes, bone);
        }
    }
    let turned = bones.iter().zip(&local).map(|(bone, &[own, its])| [own, axes[bone[0]].rotation * its]);
    Axes { fit: misfit(turned, DQuat::IDENTITY) <= OTHER_KIND, fit_limbs, of_nodes: axes }
}

/// The two rigs at rest. Its methods take one of [`SharedNodes::bones`].
struct Rest<'a> {
    shared: &'a SharedNodes<'a>,
    /// For each shared node, its rotation in model space in the guest and in the host.
    rotations: Vec<[DQuat; 2]>,
}

impl<'a> Rest<'a> {
    fn of(shared: &'a SharedNodes) -> Self {
        let matrices = shared.nodes.iter().map(|&[own, its]| [shared.guest.rest[own], shared.host.rest[its]]);
        let rotations = matrices.map(|pair| pair.map(|matrix| Transform::from_matrix(&matrix).rotation)).collect();
        Self { shared, rotations }
    }

    /// The guest's bone and the host's, each along the axes of its upper end.
    fn along_axes(&self, bone: [usize; 2]) -> [DVec3; 2] {
        [0, 1].map(|rig| self.rotations[bone[0]][rig].inverse() * self.shared.offsets(bone)[rig])
    }

    /// About the angle that `axes` leave between the two.
    fn misfit(&self, axes: &[Transform], bone: [usize; 2]) -> f64 {
        misfit(std::iter::once(self.along_axes(bone)), axes[bone[0]].rotation)
    }

    /// Whether it is long, and the only bone from its upper end.
    fn is_long(&self, bone: [usize; 2]) -> bool {
        self.shared.offsets(bone)[1].length() > LONG_BONE * self.shared.host.size
            && self.shared.bones.iter().filter(|other| other[0] == bone[0]).count() == 1
    }

    /// Whether it is in a branch that is named for a side, and that starts well above the hips.
    fn is_of_an_arm(&self, [upper, _]: [usize; 2]) -> bool {
        let host = self.shared.host;
        let top = host.scene.line(self.shared.nodes[upper][1]).take_while(|&node| host.has_side(node)).last();
        let is_high = |(top, hips)| host.height(top) > host.height(hips) + LONG_BONE * host.size;
        top.zip(host.anatomy.hips).is_some_and(is_high)
    }

    /// Turns the host's bone to lie along the guest's, with all that hangs from it.
    fn swing(&self, axes: &mut [Transform], bone: [usize; 2]) {
        let SharedNodes { host, nodes, .. } = self.shared;
        let ([own, its], upper) = (self.along_axes(bone).map(DVec3::normalize), bone[0]);
        let to_model = self.rotations[upper][1];
        let swing = DQuat::from_rotation_arc(to_model * its, to_model * axes[upper].rotation.inverse() * own);
        for (at, &[_, node]) in nodes.iter().enumerate() {
            if host.scene.is_within(node, nodes[upper][1]) {
                axes[at].rotation *= self.rotations[at][1].inverse() * swing * self.rotations[at][1];
            }
        }
    }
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
