//! Binds one file's takes and meshes to another's rig, by the names of their joints.

use super::convert_space::convert_root_motion;
use super::follow::{Following, Pair};
use super::joint_axes::{Axes, joint_axes};
use super::proportions::Proportions;
use super::shared_nodes::SharedNodes;
use glam::{DAffine3, DMat3};
use throng_formats::source::scene::{Binding, Mesh, Scene, Skin, SkinJoint, Take, Transform};

/// How a host's nodes follow a guest's.
pub struct Bond {
    pub following: Following,
    /// `None` if the two have the same build, or if the host has no mesh that its bone lengths matter to.
    proportions: Option<Proportions>,
    /// How far a joint may miss its place before shear is made up for: a tenth of the default error bound.
    tolerance: f64,
    pub axes: Axes,
    /// The guest's joints whose movement is lost.
    pub strays: Vec<usize>,
}

impl Bond {
    /// The error says why the two cannot be bound.
    pub fn new(shared: &SharedNodes) -> Result<Self, String> {
        let (guest, host) = (shared.guest.scene, shared.host.scene);
        if shared.nodes.is_empty() {
            return Err("they have no joint of the same name".into());
        }
        let axes = joint_axes(shared);
        let pairs =
            shared.nodes.iter().zip(&axes.of_nodes).map(|(&[leader, follower], &axes)| Pair { follower, leader, axes });
        let following = Following::new(guest, host, &Vec::from_iter(pairs), DAffine3::IDENTITY).map_err(|nodes| {
            let [below, above] = nodes.map(|node| &host.nodes[node].name);
            format!("`{below}` lies below `{above}` in only one of them")
        })?;
        let strays = guest.joints.iter().copied().filter(|&joint| !following.reads(joint)).collect();
        let proportions = (!host.meshes.is_empty()).then(|| Proportions::new(shared, &following)).flatten();
        let tolerance = 5e-5 * shared.guest.size.max(shared.host.size) + 1e-9;
        Ok(Self { following, proportions, tolerance, axes, strays })
    }

    /// Whether the host's joints go just where the guest's do.
    pub fn is_same_build(&self) -> bool {
        self.proportions.is_none()
    }

    /// One of the guest's takes, for the host.
    pub fn take(&self, guest: &Scene, host: &Scene, take: &Take) -> Result<Take, String> {
        let shears = self.shears(guest, host, take);
        let locals = |time: f64| self.locals(guest, host, &guest.locals(Some((take, time))), shears);
        let mut take = self.following.take(take, locals)?;
        convert_root_motion(&mut take, DMat3::IDENTITY, self.proportions.as_ref().map_or(1.0, |it| it.stride));
        Ok(take)
    }

    /// Whether the guest's rest pose can be worked out on the host. A scale of 0 in either may prevent that.
    pub fn is_finite(&self, guest: &Scene, host: &Scene) -> bool {
        self.locals(guest, host, &guest.locals(None), false).iter().all(|local| local.matrix().is_finite())
    }

    /// The host's shared nodes relative to their parents, given that for each of the guest's nodes.
    fn locals(&self, guest: &Scene, host: &Scene, given: &[Transform], shears: bool) -> Vec<Transform> {
        let without_shear = shears.then(|| self.following.without_shear(host, &guest.model_space(given)));
        let followed = without_shear.flatten().unwrap_or_else(|| self.following.locals(given));
        let Some(proportions) = &self.proportions else { return followed };
        proportions.fit(host, &self.following, &followed)
    }

    /// Whether a take has shear, which a joint's transform cannot hold. Stretched limbs give it.
    fn shears(&self, guest: &Scene, host: &Scene, take: &Take) -> bool {
        [0.0, 0.23, 0.5, 0.81, 1.0].into_iter().any(|phase| {
            let own = guest.locals(Some((take, phase * take.duration)));
            let (own, its) = (guest.model_space(&own), self.following.model_space(host, &self.following.locals(&own)));
            let miss = |pair: &Pair| own[pair.leader].translation.distance(its[pair.follower].translation);
            self.following.pairs().any(|pair| miss(pair) > self.tolerance)
        })
    }

    /// The guest's skins and meshes, for the host. The meshes still index the guest's list of skins.
    pub fn meshes(&self, guest: &Scene) -> (Vec<Skin>, Vec<Mesh>) {
        let mut anchors = vec![None; guest.nodes.len()];
        for pair in self.following.pairs() {
            anchors[pair.leader] = Some((Some(pair.follower), pair.axes.matrix().inverse()));
        }
        let model = (None, DAffine3::IDENTITY);
        for node in guest.depth_first() {
            let (joint, offset) = guest.nodes[node].parent.and_then(|parent| anchors[parent]).unwrap_or(model);
            anchors[node].get_or_insert((joint, offset * guest.nodes[node].rest.matrix()));
        }
        let anchor = |node: Option<usize>| node.and_then(|node| anchors[node]).unwrap_or(model);
        let entry = |entry: &SkinJoint| {
            let (node, offset) = anchor(entry.node);
            SkinJoint { node, inverse_bind: offset * entry.inverse_bind }
        };
        let skins = guest.skins.iter().map(|skin| Skin { joints: skin.joints.iter().map(entry).collect() });
        let mut meshes = guest.meshes.clone();
        for mesh in &mut meshes {
            for point in &mut mesh.points {
                let (node, offset) = anchor(point.node);
                (point.node, point.offset) = (node, offset * point.offset);
            }
            if let Binding::Rigid { node } = mesh.binding {
                let (node, offset) = anchor(node);
                mesh.rebind(Binding::Rigid { node });
                mesh.transform(offset);
            }
        }
        (skins.collect(), meshes)
    }
}
