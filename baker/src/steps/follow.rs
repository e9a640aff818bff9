//! Makes the nodes of one scene go wherever nodes of another go, whatever helper nodes and joint axes each has.

use super::build_rig::inverse;
use super::rekey::Rekeyer;
use glam::{DAffine3, DMat3, DVec3};
use std::collections::{HashMap, HashSet};
use throng_formats::source::scene::{Scene, Take, Transform};

/// A few hundredths of the default error bound.
pub const TOLERANCE: f64 = 2e-5;

/// A node that follows another.
#[derive(Clone, Copy)]
pub struct Pair {
    pub follower: usize,
    pub leader: usize,
    /// The follower's axes in the leader's space. It has no translation, so the two are in one place.
    pub axes: Transform,
}

struct Link {
    pair: Pair,
    /// The leader's ancestors that no other link accounts for, the nearest first.
    helpers: Vec<usize>,
    /// From the space above those to that of the follower's parent.
    onto: DAffine3,
}

pub struct Following {
    links: Vec<Link>,
    rekeyer: Rekeyer,
}

impl Following {
    /// `placement` takes the leaders' model space to the followers'. The error is a follower and its ancestor whose
    /// leaders are not so related.
    pub fn new(leaders: &Scene, followers: &Scene, pairs: &[Pair], placement: DAffine3) -> Result<Self, [usize; 2]> {
        let mut paired = vec![None; followers.nodes.len()];
        pairs.iter().for_each(|pair| paired[pair.follower] = Some(pair));
        let link = |&pair: &Pair| {
            let above = followers.ancestors(pair.follower).find_map(|node| paired[node]);
            if let Some(above) = above.filter(|above| !leaders.is_below(pair.leader, above.leader)) {
                return Err([pair.follower, above.follower]);
            }
            let own = followers.ancestors(pair.follower).take_while(|&node| paired[node].is_none());
            let own = own.fold(DAffine3::IDENTITY, |below, node| followers.nodes[node].rest.matrix() * below);
            let helpers = leaders.ancestors(pair.leader).take_while(|&node| above.is_none_or(|up| up.leader != node));
            let onto = own.inverse() * above.map_or(placement, |above| above.axes.matrix().inverse());
            Ok(Link { pair, helpers: helpers.collect(), onto })
        };
        let rekeyer = Rekeyer::new(followers, pairs.iter().map(|pair| pair.follower), TOLERANCE);
        Ok(Self { links: pairs.iter().map(link).collect::<Result<_, _>>()?, rekeyer })
    }

    pub fn pairs(&self) -> impl Iterator<Item = &Pair> {
        self.links.iter().map(|link| &link.pair)
    }

    /// Whether the movement of a node of the leaders' scene is passed on.
    pub fn reads(&self, node: usize) -> bool {
        self.links.iter().any(|link| link.pair.leader == node || link.helpers.contains(&node))
    }

    /// Each follower relative to its parent, given that for every node of the leaders' scene.
    pub fn locals(&self, leaders: &[Transform]) -> Vec<Transform> {
        let local = |Link { pair, helpers, onto }: &Link| {
            let above = helpers.iter().rev().fold(*onto, |above, &node| above * leaders[node].matrix());
            // The leader's own transform stays in parts, since a matrix forgets which axis has a negative scale.
            let own = product(leaders[pair.leader], pair.axes);
            let translation = above.transform_point3(own.translation);
            Transform { translation, ..product(Transform::from_matrix(&above), own) }
        };
        self.links.iter().map(local).collect()
    }

    /// The same, given the leaders' scene in model space. Each follower makes up for the shear that its ancestors have
    /// lost, so it is still in its leader's place. `None` if an ancestor has a scale of 0.
    pub fn without_shear(&self, followers: &Scene, leaders: &[DAffine3]) -> Option<Vec<Transform>> {
        let pairs: HashMap<usize, &Pair> = self.pairs().map(|pair| (pair.follower, pair)).collect();
        let (mut locals, mut pose) = (followers.locals(None), vec![DAffine3::IDENTITY; followers.nodes.len()]);
        for node in followers.depth_first() {
            let above = followers.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| pose[parent]);
            if let Some(pair) = pairs.get(&node) {
                locals[node] = Transform::from_matrix(&(inverse(above)? * leaders[pair.leader] * pair.axes.matrix()));
            }
            pose[node] = above * locals[node].matrix();
        }
        Some(self.pairs().map(|pair| locals[pair.follower]).collect())
    }

    /// Every node of the followers' scene in model space, given each follower relative to its parent.
    pub fn model_space(&self, followers: &Scene, locals: &[Transform]) -> Vec<DAffine3> {
        let mut all = followers.locals(None);
        self.pairs().zip(locals).for_each(|(pair, local)| all[pair.follower] = *local);
        followers.model_space(&all)
    }

    /// The followers' take, given each of them relative to its parent at any time of `source`.
    pub fn take(&self, source: &Take, locals: impl Fn(f64) -> Vec<Transform>) -> Result<Take, String> {
        let led: HashSet<usize> = source.covered().into_iter().collect();
        let is_led = |link: &&Link| link.helpers.iter().chain([&link.pair.leader]).any(|node| led.contains(node));
        let covers = Some(self.links.iter().filter(is_led).map(|link| link.pair.follower).collect());
        Ok(Take { covers, ..self.rekeyer.take(source, locals)? })
    }
}

/// Exact if `outer` scales evenly or `inner` turns axes onto axes. Otherwise it leaves out the shear.
fn product(outer: Transform, inner: Transform) -> Transform {
    let turn = DMat3::from_quat(inner.rotation);
    let scale = DVec3::from([turn.x_axis, turn.y_axis, turn.z_axis].map(|axis| (axis * axis).dot(outer.scale)));
    Transform {
        translation: outer.matrix().transform_point3(inner.translation),
        rotation: (outer.rotation * inner.rotation).normalize(),
        scale: scale * inner.scale,
    }
}

/// The axes that a node at `follower` has in the space of one at `leader`.
pub fn axes_between(leader: DAffine3, follower: DAffine3) -> Transform {
    Transform::from_matrix(&DAffine3::from_mat3(leader.matrix3.inverse() * follower.matrix3))
}
