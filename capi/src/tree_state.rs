//! What can be read of a bank's trees, and of an actor's.

use crate::*;
use throng::tree::{LiveNode, NodeInfo, OrientMode, ScriptedMode};

/// One of a tree's nodes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongNodeInfo {
    /// Its handle, which is valid in every bank whose tree has the same name and nodes.
    pub node: ThrongHandle,
    /// 0 for the root.
    pub parent: ThrongHandle,
    /// 0 for a group, and for a leaf that found no clip.
    pub clip: ThrongHandle,
    /// That of a leaf's clip, whatever the rates.
    pub duration_us: u64,
    /// Whether it plays a clip, as opposed to being a group.
    pub is_leaf: bool,
    /// Whether it has a phase and can be flagged: it is a leaf, or is or lies in a sync group.
    pub has_clock: bool,
}

impl From<NodeInfo<'_>> for ThrongNodeInfo {
    fn from(node: NodeInfo) -> Self {
        Self {
            node: node.id().bits(),
            parent: bits(node.parent().map(|parent| parent.id())),
            clip: bits(node.clip()),
            duration_us: if node.is_leaf() { node.duration().map_or(0, micros) } else { 0 },
            is_leaf: node.is_leaf(),
            has_clock: node.has_clock(),
        }
    }
}

/// One actor's tree at the present time, with all calls so far.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongTreeState {
    /// The tree that it uses.
    pub tree: ThrongHandle,
    /// How many have acquired the tree and not released it.
    pub users: u32,
    /// A `ThrongAnimMode`.
    pub anim_mode: u32,
    /// A `ThrongTraverseMode`.
    pub traverse_mode: u32,
    /// A `ThrongOrientMode`.
    pub orient_mode: u32,
    /// The heading of `THRONG_ORIENT_MODE_ANGLE`.
    pub orient_angle: f32,
    /// Whether a scripted animation is playing, and how.
    pub scripted_mode: ThrongScriptedMode,
    /// How far look-at has turned, in degrees.
    pub look_angle: f32,
    /// From 0 to 1: how far the game should tilt the body to the ground.
    pub prone_fraction: f32,
    /// It is, from `throng_tree_enter_prone` until the fraction is back at 0.
    pub is_prone: bool,
}

/// One node of one actor.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongLiveNode {
    /// Which it is.
    pub node: ThrongHandle,
    /// Before any normalising.
    pub weight: f32,
    /// The weight that it is on its way to.
    pub goal: f32,
    /// Its own, without its ancestors'.
    pub rate: f32,
    /// The flag under which it reports, or 0.
    pub flag: u32,
    /// Whether weights lead from the root through it to a leaf.
    pub is_visible: bool,
}

impl From<LiveNode> for ThrongLiveNode {
    fn from(LiveNode { node, weight, goal, rate, flag, is_visible, .. }: LiveNode) -> Self {
        Self { node: node.bits(), weight, goal, rate, flag: flag.map_or(0, |flag| flag.to_bits()), is_visible }
    }
}

/// Finds a tree's node by its name, in any letter case.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_find_node(
    bank: *const ThrongBank,
    tree: ThrongHandle,
    name: ThrongText,
    node: *mut ThrongHandle,
) -> ThrongStatus {
    answer(node, || Ok(bank_at(bank)?.tree_info(Id::of(tree)?)?.node(name.get()?)?.bits()))
}

/// Lists up to `capacity` of a tree's nodes, depth first, starting with the root.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_nodes(
    bank: *const ThrongBank,
    tree: ThrongHandle,
    nodes: *mut ThrongNodeInfo,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| list((nodes, capacity, count), bank_at(bank)?.tree_info(Id::of(tree)?)?.nodes().map(ThrongNodeInfo::from)))
}

/// Describes a node.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_node_info(
    bank: *const ThrongBank,
    node: ThrongHandle,
    info: *mut ThrongNodeInfo,
) -> ThrongStatus {
    answer(info, || Ok(bank_at(bank)?.node_info(Id::of(node)?)?.into()))
}

/// Tells whether a leaf's clip has a marker with exactly that text. Every leaf has `end`.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_node_has_note(
    bank: *const ThrongBank,
    node: ThrongHandle,
    text: ThrongText,
    has_note: *mut bool,
) -> ThrongStatus {
    answer(has_note, || Ok(bank_at(bank)?.node_info(Id::of(node)?)?.has_note(text.get()?)?))
}

/// Tells how a leaf's clip moves an actor from one phase to a later one, both from 0 to 1.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_node_root_motion(
    bank: *const ThrongBank,
    node: ThrongHandle,
    from: f64,
    to: f64,
    motion: *mut ThrongRootMotion,
) -> ThrongStatus {
    answer(motion, || Ok(bank_at(bank)?.node_info(Id::of(node)?)?.root_motion(from, to)?.into()))
}

/// Gives an actor's tree, its modes and its controllers' outputs.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_state(
    crowd: *const ThrongCrowd,
    actor: ThrongActor,
    state: *mut ThrongTreeState,
    size: usize,
) -> ThrongStatus {
    describe(state, size, || {
        let crowd = read(crowd)?;
        let own = crowd.tree_state(Id::of(actor)?)?;
        let orient_angle = if let OrientMode::Angle(angle) = own.orient_mode() { angle } else { 0.0 };
        Ok(ThrongTreeState {
            tree: own.tree().bits(),
            users: own.users(),
            anim_mode: number(own.anim_mode(), ANIM_MODES),
            traverse_mode: number(own.traverse_mode(), TRAVERSE_MODES),
            orient_mode: number(own.orient_mode(), &orient_modes(orient_angle)),
            orient_angle,
            scripted_mode: match own.scripted_mode() {
                None => ThrongScriptedMode::None,
                Some(ScriptedMode::DeathPlant) => ThrongScriptedMode::DeathPlant,
                Some(_) => ThrongScriptedMode::Normal,
            },
            look_angle: own.look_angle(),
            prone_fraction: own.prone_fraction(),
            is_prone: own.is_prone(),
        })
    })
}

/// Lists up to `capacity` of the nodes for which an actor holds state, in the tree's order and without the root.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_live_nodes(
    crowd: *const ThrongCrowd,
    actor: ThrongActor,
    nodes: *mut ThrongLiveNode,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| {
        list((nodes, capacity, count), read(crowd)?.tree_state(Id::of(actor)?)?.live_nodes().map(ThrongLiveNode::from))
    })
}

/// Gives any node of an actor, whether it holds state or not.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_live_node(
    crowd: *const ThrongCrowd,
    actor: ThrongActor,
    node: ThrongHandle,
    live: *mut ThrongLiveNode,
) -> ThrongStatus {
    answer(live, || Ok(read(crowd)?.tree_state(Id::of(actor)?)?.node(Id::of(node)?)?.into()))
}

/// Gives the phase of a node's clock, from 0 to 1. Every node of a sync group reads the group's.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_tree_phase(
    crowd: *const ThrongCrowd,
    actor: ThrongActor,
    node: ThrongHandle,
    phase: *mut f64,
) -> ThrongStatus {
    answer(phase, || Ok(read(crowd)?.tree_state(Id::of(actor)?)?.phase(Id::of(node)?)?))
}
