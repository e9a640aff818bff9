//! Lets a character keep its own bone lengths in a take that was made for another build.
//!
//! Each joint stays at its place in the character, and moves from there as far as it does in the take, times the ratio of
//! the two rigs' legs. So a short character takes short strides.

use super::follow::Following;
use super::shared_nodes::SharedNodes;
use glam::{DAffine3, DVec3};
use throng_formats::source::scene::{Scene, Transform};

/// Two bones whose lengths differ by no more than this share are the same.
const SAME_LENGTH: f64 = 0.005;
/// The cosine of the angle within which two bones point the same way.
const SAME_WAY: f64 = 0.996;
/// A leg is stretched as the host's is if it reaches within this share of as far down.
const STRAIGHT: f64 = 0.03;
/// The heights between which a foot is on the ground, as shares of its leg.
const ON_THE_GROUND: std::ops::Range<f64> = -0.05..0.25;

pub struct Proportions {
    /// The host's legs over the guest's.
    pub stride: f64,
    /// For each shared node, the translation that it has in the host where the guest's is zero.
    bases: Vec<DVec3>,
    ties: Vec<Tie>,
}

/// A loose part of the host, which is placed as if it hung from `holder`.
struct Tie {
    /// Its place among the shared nodes.
    place: usize,
    node: usize,
    holder: usize,
    /// As one of [`Proportions::bases`], in the holder's space.
    base: DVec3,
}

/// One leg at rest, in the guest and in the host.
pub struct Leg {
    /// The heights of its top.
    tops: [f64; 2],
    /// How far below that it reaches.
    drops: [f64; 2],
    /// How far the guest's would reach if it were posed as the host's is.
    stretched: f64,
}

impl Leg {
    /// The leg of the host's lowest foot, if the guest has it too.
    pub fn of(shared: &SharedNodes, following: &Following) -> Option<Self> {
        let SharedNodes { guest, host, nodes, bones, places } = shared;
        let above = |lower: usize| bones.iter().find(|bone| bone[1] == lower).map(|bone| bone[0]);
        let heights = |place: usize| [guest.height(nodes[place][0]), host.height(nodes[place][1])];
        let feet = host.anatomy.feet.iter().filter_map(|foot| places.get(foot).copied());
        let foot =
            feet.filter(|&foot| above(foot).is_some()).min_by(|&a, &b| heights(a)[1].total_cmp(&heights(b)[1]))?;
        // A leg has at least two bones.
        let top = std::iter::successors(Some(foot), |&lower| above(lower)).skip(2).last()?;
        let (tops, drops) = (heights(top), [0, 1].map(|rig| heights(top)[rig] - heights(foot)[rig]));

        let mut locals = following.locals(&guest.scene.locals(None));
        for (local, &[_, node]) in locals.iter_mut().zip(nodes) {
            *local = Transform { translation: local.translation, ..host.scene.nodes[node].rest };
        }
        let pose = following.model_space(host.scene, &locals);
        let reach = pose[nodes[top][1]].translation - pose[nodes[foot][1]].translation;
        let stretched = reach.dot(host.scene.space.up.direction());
        (stretched > 0.0 && drops[1] > 0.0).then_some(Self { tops, drops, stretched })
    }

    /// How far down the guest's leg reaches at rest, as a share of how far it would in the host's pose.
    pub fn extension(&self) -> f64 {
        self.drops[0] / self.stretched
    }

    /// The height of the foot in the guest and in the host, as a share of its leg.
    fn clearances(&self) -> [f64; 2] {
        let lengths = [self.stretched, self.drops[1]];
        [0, 1].map(|rig| (self.tops[rig] - self.drops[rig]) / lengths[rig])
    }

    /// Whether the guest's rest pose is a standing one. An exporter may take it from any frame of a take.
    fn stands(&self) -> bool {
        self.clearances().iter().all(|foot| ON_THE_GROUND.contains(foot)) && (self.extension() - 1.0).abs() <= STRAIGHT
    }

    /// Whether only the guest rests below the ground, as motion capture does that has its hips at the origin.
    fn is_buried(&self) -> bool {
        self.clearances().map(|foot| foot < -0.5) == [true, false]
    }

    fn ratio(&self) -> f64 {
        if self.stands() { self.tops[1] / self.tops[0] } else { self.drops[1] / self.stretched }
    }
}

impl Proportions {
    /// `None` if the host's joints can go just where the guest's do.
    pub fn new(shared: &SharedNodes, following: &Following) -> Option<Self> {
        let SharedNodes { guest, host, nodes, bones, places } = shared;
        // Where the guest's rest pose puts the host's joints.
        let followed = following.locals(&guest.scene.locals(None));
        let own = |place: usize| host.scene.nodes[nodes[place][1]].rest.translation;
        let differs = |&[_, lower]: &[usize; 2]| {
            let (given, own) = (followed[lower].translation, own(lower));
            let slack = (SAME_LENGTH + guest.slides[nodes[lower][0]]) * given.length().max(own.length());
            // A tip that points elsewhere has been put there, as a weapon may be, and says nothing of the build.
            let counts = bones.iter().any(|bone| bone[0] == lower)
                || given.normalize_or_zero().dot(own.normalize_or_zero()) > SAME_WAY;
            let unit = host.scene.nodes[nodes[lower][1]].parent.map_or(1.0, |up| host.rest[up].matrix3.x_axis.length());
            counts && ((given.length() - own.length()).abs() - slack) * unit > 1e-4 * host.size
        };
        let leg = Leg::of(shared, following);
        // A take of rotations alone, with its hips at the origin, leaves their height to the character.
        let hips = host.anatomy.hips.and_then(|hips| places.get(&hips)).map(|&place| nodes[place][0]);
        let is_unplaced = leg.as_ref().is_some_and(Leg::is_buried)
            && hips.is_some_and(|hips| guest.scene.line(hips).all(|node| guest.slides[node] == 0.0));
        if !is_unplaced && !bones.iter().any(differs) {
            return None;
        }

        let [own_length, its_length] =
            [0, 1].map(|rig| bones.iter().map(|&it| shared.offsets(it)[rig].length()).sum::<f64>());
        let stride = Some(leg.as_ref().map_or(its_length / own_length, Leg::ratio)).filter(|it| it.is_normal());
        let stride = stride.unwrap_or(1.0);
        let rests_truly = is_unplaced || leg.as_ref().is_none_or(Leg::stands);
        let base = |place: usize| {
            // If the guest's rest pose says nothing of where its hips belong, their place is scaled from the origin.
            let is_from_rest = rests_truly || host.jointed[nodes[place][1]];
            if is_from_rest { own(place) - stride * followed[place].translation } else { DVec3::ZERO }
        };
        let pose = following.model_space(host.scene, &followed);
        let tie = |&(node, holder): &(usize, usize)| {
            let base = offset(&host.rest, holder, node) - stride * offset(&pose, holder, node);
            Some(Tie { place: *places.get(&node)?, node, holder, base })
        };
        let ties = host.loose_parts.iter().filter_map(tie).collect();
        Some(Self { stride, bases: (0..nodes.len()).map(base).collect(), ties })
    }

    /// The shared nodes relative to their parents, given where `following` alone would put them.
    pub fn fit(&self, host: &Scene, following: &Following, followed: &[Transform]) -> Vec<Transform> {
        let fit = |(local, base): (&Transform, &DVec3)| Transform {
            translation: *base + self.stride * local.translation,
            ..*local
        };
        let mut fitted = Vec::from_iter(followed.iter().zip(&self.bases).map(fit));
        if self.ties.is_empty() {
            return fitted;
        }
        let (given, mut pose) = (following.model_space(host, followed), following.model_space(host, &fitted));
        for &Tie { place, node, holder, base } in &self.ties {
            let wanted = pose[holder].transform_point3(base + self.stride * offset(&given, holder, node));
            let above = host.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| pose[parent]);
            // A take may hide a part of the body with a scale of 0.
            let Some(local) = Some(above.inverse().transform_point3(wanted)).filter(|it| it.is_finite()) else {
                continue;
            };
            fitted[place].translation = local;
            // A later part may hang from a joint of this one.
            let shift = wanted - pose[node].translation;
            for &joint in host.joints.iter().filter(|&&joint| host.is_within(joint, node)) {
                pose[joint].translation += shift;
            }
        }
        fitted
    }
}

/// A node's place in another's space.
fn offset(pose: &[DAffine3], holder: usize, node: usize) -> DVec3 {
    pose[holder].inverse().transform_point3(pose[node].translation)
}
