//! The nodes and bones that two skeletons have in common.
//!
//! The *guest* is the file whose takes or meshes may move to another rig, and the *host* is the file that has that rig.

use super::pair_joints::{pair, pair_renamed};
use super::skeleton::Skeleton;
use glam::DVec3;
use std::collections::{BTreeSet, HashMap, HashSet};
use throng_formats::source::scene::Binding;

/// The nodes that a guest and a host share.
pub struct SharedNodes<'a> {
    pub guest: &'a Skeleton<'a>,
    pub host: &'a Skeleton<'a>,
    /// A guest's node, and the host's.
    pub nodes: Vec<[usize; 2]>,
    /// The bones of the host's body, each as the places in `nodes` of its upper and its lower end.
    pub bones: Vec<[usize; 2]>,
    /// For each of the host's nodes that is shared, its place in `nodes`.
    pub places: HashMap<usize, usize>,
}

impl<'a> SharedNodes<'a> {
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
