//! Binds one file's takes and meshes to another's rig, by the names of their joints.

use super::anatomy::{Anatomy, skeleton_nodes};
use super::build_rig::spread;
use super::convert_space::convert_root_motion;
use super::follow::{Following, Pair};
use super::joint_axes::{Axes, joint_axes};
use super::pair_joints::{Names, pair, pair_renamed};
use super::prepare_model::ModelFile;
use super::proportions::Proportions;
use crate::humanoid::{Humanoid, Overrides};
use glam::{DAffine3, DMat3, DVec3};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::OnceLock;
use throng_formats::source::scene::{Binding, Mesh, Scene, Skin, SkinJoint, Take, Transform};

/// A scene, with what binding asks of it again and again.
pub struct Skeleton<'a> {
    pub scene: &'a Scene,
    pub rest: Vec<DAffine3>,
    /// The diagonal of the box around its joints at rest.
    pub size: f64,
    pub names: Names,
    pub anatomy: Anatomy,
    /// As [`Anatomy::jointed`] and [`Anatomy::loose_parts`] give them.
    pub jointed: Vec<bool>,
    pub loose_parts: Vec<(usize, usize)>,
    /// For each node, the furthest that any take moves it from its rest, as a share of the longer translation.
    pub slides: Vec<f64>,
    /// For each node, whether it is one of the [`skeleton_nodes`].
    pub is_bone: Vec<bool>,
    /// For each node, whether any take has keys for it.
    pub is_keyed: Vec<bool>,
    humanoid: OnceLock<Option<Humanoid>>,
}

impl<'a> Skeleton<'a> {
    pub fn new(model: &'a ModelFile) -> Self {
        let (scene, anatomy) = (&model.scene, Anatomy::of(&model.scene, model.humanoid.as_ref()));
        let (rest, jointed, loose_parts) = (scene.pose(None), anatomy.jointed(scene), anatomy.loose_parts(scene));
        let mut slides = vec![0.0; scene.nodes.len()];
        let mut is_keyed = vec![false; scene.nodes.len()];
        for track in scene.takes.iter().flat_map(|take| &take.tracks) {
            is_keyed[track.node] = true;
            let rest = scene.nodes[track.node].rest.translation;
            let slide = |key: &DVec3| key.distance(rest) / key.length().max(rest.length()).max(f64::MIN_POSITIVE);
            let keys = track.translation.iter().flat_map(|curve| &curve.values);
            slides[track.node] = keys.map(slide).fold(slides[track.node], f64::max);
        }
        let mut is_bone = vec![false; scene.nodes.len()];
        skeleton_nodes(scene).into_iter().for_each(|node| is_bone[node] = true);
        let humanoid = model.humanoid.clone().map_or_else(OnceLock::new, |bones| Some(bones).into());
        let (size, names) = (spread(scene, &rest), Names::of(scene));
        Self { scene, size, rest, names, anatomy, jointed, loose_parts, slides, is_bone, is_keyed, humanoid }
    }

    /// Its bones if it is built like a human, whatever its `rigType`.
    pub fn humanoid(&self) -> Option<&Humanoid> {
        self.humanoid.get_or_init(|| Humanoid::map(self.scene, &Overrides::new()).ok()).as_ref()
    }

    pub fn bone_count(&self) -> usize {
        self.is_bone.iter().filter(|&&is_bone| is_bone).count()
    }

    /// A node's nearest ancestor that is no mere helper.
    pub fn bone_above(&self, node: usize) -> Option<usize> {
        self.scene.ancestors(node).find(|&above| self.is_bone[above])
    }

    pub fn is_below(&self, node: usize, above: usize) -> bool {
        self.scene.ancestors(node).any(|ancestor| ancestor == above)
    }

    /// The nodes that move its skin or, if it has none, its meshes.
    pub fn loaded(&self) -> impl Iterator<Item = usize> {
        (0..self.scene.nodes.len()).filter(|&node| self.anatomy.loads[node] > 0.0)
    }

    /// From one node to another at rest, in model space.
    pub fn offset(&self, from: usize, to: usize) -> DVec3 {
        self.rest[to].translation - self.rest[from].translation
    }

    /// A node's height at rest.
    pub fn height(&self, node: usize) -> f64 {
        self.rest[node].translation.dot(self.scene.space.up.direction())
    }

    /// Whether a node is named for the left or the right.
    pub fn has_side(&self, node: usize) -> bool {
        self.names.parsed[node].side.is_some()
    }
}

/// The nodes that a guest and a host share.
pub struct Shared<'a> {
    pub guest: &'a Skeleton<'a>,
    pub host: &'a Skeleton<'a>,
    /// A guest's node, and the host's.
    pub nodes: Vec<[usize; 2]>,
    /// The bones of the host's body, each as the places in `nodes` of its upper and its lower end.
    pub bones: Vec<[usize; 2]>,
    /// For each of the host's nodes that is shared, its place in `nodes`.
    pub places: HashMap<usize, usize>,
}

impl<'a> Shared<'a> {
    pub fn new(guest: &'a Skeleton, host: &'a Skeleton) -> Self {
        let (scene, mut likes) = (host.scene, pair(&guest.names, &host.names, &host.scene.joints));
        pair_renamed(guest, host, &mut likes);
        let mut nodes = Vec::from_iter(scene.joints.iter().filter_map(|&joint| Some([*likes.get(&joint)?, joint])));
        // A helper node between two joints can hold shear for the lower one, so it follows its like too.
        let is_helper = |node: usize| host.jointed[node] && !scene.joints.contains(&node);
        let helper = |&[own, its]: &[usize; 2]| {
            let [own, its] = [guest.scene.nodes[own].parent?, scene.nodes[its].parent?];
            (likes.get(&its) == Some(&own) && is_helper(its)).then_some([own, its])
        };
        nodes.extend(BTreeSet::from_iter(nodes.iter().filter_map(helper)));
        let mut places: HashMap<usize, usize> = nodes.iter().map(|&[_, node]| node).zip(0..).collect();
        // A rig with loose parts has control joints too, which an exporter may leave in any pose.
        let moves_skin = |node: usize| host.anatomy.loads[node] > 0.0 || host.loose_parts.is_empty();
        let bone = |(lower, &[_, node]): (usize, &[usize; 2])| {
            let upper = scene.ancestors(node).find_map(|above| places.get(&above).copied())?;
            (host.jointed[node] && (moves_skin(node) || moves_skin(nodes[upper][1]))).then_some([upper, lower])
        };
        let bones = nodes.iter().enumerate().filter_map(bone).collect();

        // A sword that moves in the hand is a node with a mesh, and no joint.
        let moving: HashSet<usize> = guest.scene.takes.iter().flat_map(|take| &take.tracks).map(|at| at.node).collect();
        let mounts =
            scene.meshes.iter().filter_map(|mesh| if let Binding::Rigid { node } = mesh.binding { node } else { None });
        for mount in mounts.flat_map(|node| scene.line(node).take(2)) {
            if let Some(&leader) = likes.get(&mount).filter(|leader| moving.contains(leader))
                && let Some(&parent) = scene.nodes[mount].parent.and_then(|parent| places.get(&parent))
                && guest.scene.nodes[leader].parent == Some(nodes[parent][0])
                && !places.contains_key(&mount)
            {
                places.insert(mount, nodes.len());
                nodes.push([leader, mount]);
            }
        }
        Self { guest, host, nodes, bones, places }
    }

    /// The guest for 0, and the host for 1, as in each of `nodes`.
    pub fn skeleton(&self, rig: usize) -> &Skeleton<'a> {
        [self.guest, self.host][rig]
    }

    /// For each loaded node of the guest (0) or the host (1), the place in `nodes` of the nearest shared node that
    /// carries it. So hair on joints of its own counts as being on the head.
    pub fn carriers(&self, rig: usize) -> BTreeSet<usize> {
        let places: HashMap<usize, usize> = self.nodes.iter().map(|pair| pair[rig]).zip(0..).collect();
        let skeleton = self.skeleton(rig);
        skeleton.loaded().filter_map(|node| skeleton.scene.line(node).find_map(|at| places.get(&at).copied())).collect()
    }

    /// A bone at rest in the guest and in the host, in model space.
    pub fn offsets(&self, [upper, lower]: [usize; 2]) -> [DVec3; 2] {
        let ([own_upper, its_upper], [own_lower, its_lower]) = (self.nodes[upper], self.nodes[lower]);
        [self.guest.offset(own_upper, own_lower), self.host.offset(its_upper, its_lower)]
    }
}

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
    pub fn new(shared: &Shared) -> Result<Self, String> {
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
                mesh.binding = Binding::Rigid { node };
                mesh.transform(offset);
            }
        }
        (skins.collect(), meshes)
    }
}
