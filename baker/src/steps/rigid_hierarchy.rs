//! Gives a rig to a model that has no skin and no animation, but is built of nodes that a game may want to turn: a hull
//! with turrets, barrels and an empty at each muzzle.

use super::model_file::ModelFile;
use glam::DAffine3;
use throng_formats::bank::MAX_JOINTS;
use throng_formats::source::scene::{Binding, PropPoint, Scene};
use throng_formats::source::{Place, SourceError};

/// Whether [`add_joints`] would give the scene a rig.
pub fn is_rigid_hierarchy(scene: &Scene) -> bool {
    Hierarchy::of(scene).is_some_and(|hierarchy| hierarchy.fits_a_rig(scene))
}

/// The nodes that a bake would take for the scene's joints.
pub fn joints_of(scene: &Scene) -> Vec<usize> {
    let hierarchy = Hierarchy::of(scene).filter(|hierarchy| hierarchy.fits_a_rig(scene));
    hierarchy.map_or_else(|| scene.joints.clone(), |hierarchy| hierarchy.joints)
}

/// Makes the nodes of a rigid hierarchy the model's joints. Any other model stays as it is.
pub fn add_joints(model: &mut ModelFile) {
    let scene = &mut model.scene;
    let Some(hierarchy) = Hierarchy::of(scene) else { return };
    if !hierarchy.fits_a_rig(scene) {
        let message = format!(
            "it gets no rig, since that needs fewer than {MAX_JOINTS} nodes and as few meshes; split the file if its \
             parts must move"
        );
        return scene.warnings.push(SourceError::new(&scene.file, Place::File, message));
    }
    scene.joints = hierarchy.joints;
    scene.tell_joints_apart(|_, node| node);
    // A mesh keeps only the points that move with it, so its own node is the only joint that it needs as one.
    for mesh in &mut scene.meshes {
        let Binding::Rigid { node: Some(node) } = mesh.binding else { continue };
        let own = PropPoint { name: scene.nodes[node].name.clone(), node: Some(node), offset: DAffine3::IDENTITY };
        mesh.points.push(own);
    }
    model.is_rigid_hierarchy = true;
}

/// The trees of nodes that hold a scene's meshes. What stands apart from them, as a camera does, is left out.
struct Hierarchy {
    /// Parents come first.
    joints: Vec<usize>,
    /// The joints, and the readers' helper nodes among them.
    node_count: usize,
}

impl Hierarchy {
    /// `None` if the scene has joints already, or if no tree has two *parts*, one of which could move against the other.
    /// A part is a node with a mesh, or a named empty at the tip of a branch. A prop point needs no rig, and is no part.
    fn of(scene: &Scene) -> Option<Self> {
        if !scene.joints.is_empty() {
            return None;
        }
        let (order, count) = (scene.depth_first(), scene.nodes.len());
        let mut has_mesh = vec![false; count];
        for mesh in &scene.meshes {
            if let Binding::Rigid { node: Some(node) } = mesh.binding {
                has_mesh[node] = true;
            }
        }
        let is_named = |node: usize| scene.nodes[node].is_named_by_the_source();

        // For each node, how many parts and how many meshes it is or has below it.
        let (mut parts, mut meshes) = (vec![0; count], vec![0; count]);
        let mut is_tip = vec![true; count];
        for &node in order.iter().rev() {
            let is_empty = is_tip[node] && is_named(node) && scene.nodes[node].prop_point_name().is_none();
            parts[node] += usize::from(has_mesh[node] || is_empty);
            meshes[node] += usize::from(has_mesh[node]);
            if let Some(parent) = scene.nodes[node].parent {
                parts[parent] += parts[node];
                meshes[parent] += meshes[node];
                is_tip[parent] = false;
            }
        }

        // A nameless root, such as every FBX file has, does not make one tree of its children.
        let can_be_a_joint = |node: usize| has_mesh[node] || is_named(node) && parts[node] > 0;
        let mut in_a_tree = vec![false; count];
        for &node in &order {
            let hangs_in_one = scene.nodes[node].parent.is_some_and(|parent| in_a_tree[parent]);
            in_a_tree[node] = hangs_in_one || can_be_a_joint(node) && meshes[node] > 0;
        }
        let joints = Vec::from_iter(order.iter().copied().filter(|&node| in_a_tree[node] && can_be_a_joint(node)));
        let node_count = (0..count).filter(|&node| meshes[node] > 0 || in_a_tree[node] && parts[node] > 0).count();
        joints.iter().any(|&joint| parts[joint] > 1).then_some(Self { joints, node_count })
    }

    /// When actor XML names the file, each mesh may take a place in one palette.
    fn fits_a_rig(&self, scene: &Scene) -> bool {
        self.node_count.max(scene.meshes.len()) < MAX_JOINTS
    }
}
