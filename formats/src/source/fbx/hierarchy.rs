//! Reads the nodes and the space, and expresses every way of inheriting scale as a plain hierarchy.
//!
//! A node that does not inherit plainly is `T(t) S(p)⁻¹ R S(n)` relative to its parent, where `p` is the scale that the
//! parent ends with and `n` is its own times what it inherits. If `p` is even, the two scales merge. If not, a helper
//! node above takes `T(t) S(p)⁻¹`.

use super::layers::Stack;
use super::transform::{Placement, SCALING};
use super::{Context, Read, name_of};
use crate::bank::MAX_JOINTS;
use crate::source::scene::{Handedness, Node, Scene, SourceSpace, Transform, UpAxis};
use glam::{DQuat, DVec3};
use ufbx::{CoordinateAxis, InheritMode};

/// Exporters write an even scale with a different rounding on each axis.
const EVEN_WITHIN: f64 = 1e-5;
/// A smaller scale hides a node, and cannot be undone for its children.
const SMALLEST_SCALE: f64 = 1e-4;

/// The file's nodes, which are also the first of the scene's. Parents come before their children.
pub struct Hierarchy {
    pub members: Vec<Member>,
}

pub struct Member {
    pub placement: Placement,
    /// The ancestor whose scale multiplies this node's, axis by axis.
    inherits: Option<usize>,
    /// The parent, if its scale must be taken out again.
    pub undoes: Option<usize>,
    /// The node of the scene that takes the translation and undoes an uneven scale.
    pub helper: Option<usize>,
}

/// A take and a time on the file's timeline, or `None` for the rest pose.
pub type Moment<'a> = Option<(&'a Stack<'a>, f64)>;

impl Hierarchy {
    pub fn read(context: &mut Context, source: &ufbx::Scene, stacks: &[Stack], scene: &mut Scene) -> Read<Self> {
        let mut hierarchy = Self { members: Vec::new() };
        let (mut uneven, mut helpers) = (Vec::<bool>::new(), Vec::new());
        for (index, node) in source.nodes.iter().enumerate() {
            let name = name_of(&node.element, index);
            let part = format!("node `{name:.100}`");
            let earlier = |other: &Option<ufbx::Ref<ufbx::Node>>| {
                other.as_ref().map(|other| other.element.typed_id as usize).filter(|&other| other < index)
            };
            let parent = earlier(&node.parent);
            let below_uneven = parent.is_some_and(|parent| uneven[parent]);
            let plain = node.inherit_mode == InheritMode::Normal;
            let inherits = earlier(&node.inherit_scale_node).filter(|_| !plain);
            let helper = (!plain && below_uneven).then_some(source.nodes.count + helpers.len());
            let undoes = parent.filter(|_| !plain && (below_uneven || inherits != parent));
            hierarchy.members.push(Member { placement: Placement::of(node), inherits, undoes, helper });
            uneven.push(inherits.is_some_and(|it| uneven[it]) || hierarchy.ever_uneven(context, stacks, index, &part)?);

            let own = hierarchy.own(index, None, |_| true);
            let mut rest = Transform { scale: hierarchy.scale(index, None), ..own };
            context.check_numbers(hierarchy.members[index].placement.values.iter().flat_map(DVec3::to_array), &part)?;
            context.check_numbers(rest.scale.to_array().into_iter().chain(rest.translation.to_array()), &part)?;
            if helper.is_some() {
                let (translation, scale) = (std::mem::take(&mut rest.translation), hierarchy.undoing(index, None));
                let rest = Transform { translation, scale, ..Transform::IDENTITY };
                helpers.push(Node { name: format!("{name}#unscale"), parent, rest });
            }
            scene.nodes.push(Node { name, parent: helper.or(parent), rest });
        }
        scene.nodes.append(&mut helpers);
        read_space(context, source, scene)?;
        Ok(hierarchy)
    }

    fn ever_uneven(&self, context: &mut Context, stacks: &[Stack], node: usize, part: &str) -> Read<bool> {
        let uneven = |moment: Moment| {
            let scale = self.own_scale(node, moment);
            scale.max_element() - scale.min_element() > EVEN_WITHIN * scale.x.abs()
        };
        for stack in stacks {
            let channels = stack.channels(node).iter().filter(|channel| channel.property == SCALING);
            let times = super::takes::key_times(context, stack.span, channels.clone(), part)?;
            context.spend(times.len() * channels.count() / 2 + 1, part)?;
            // Equal keys may have different tangents.
            let between = times.windows(2).map(|pair| pair[0] + 0.4 * (pair[1] - pair[0]));
            if between.chain(times.iter().copied()).any(|time| uneven(Some((stack, time)))) {
                return Ok(true);
            }
        }
        Ok(uneven(None))
    }

    /// The node's transform before any inheritance. Only the `wanted` properties are animated.
    pub fn own(&self, node: usize, moment: Moment, wanted: impl Fn(usize) -> bool) -> Transform {
        let placement = &self.members[node].placement;
        let mut values = placement.values;
        if let Some((stack, time)) = moment {
            for channel in stack.channels(node).iter().filter(|channel| wanted(channel.property)) {
                values[channel.property] = channel.apply(values[channel.property], placement.order, time);
            }
        }
        placement.transform(values)
    }

    fn own_scale(&self, node: usize, moment: Moment) -> DVec3 {
        let Placement { values, order, .. } = self.members[node].placement;
        let Some((stack, time)) = moment else { return values[SCALING] };
        let channels = stack.channels(node).iter().filter(|channel| channel.property == SCALING);
        channels.fold(values[SCALING], |below, channel| channel.apply(below, order, time))
    }

    /// `node`, and the ancestors whose scales multiply its own.
    pub fn scale_sources(&self, node: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(node, |&node| self.members[node].inherits)
    }

    fn whole_scale(&self, node: Option<usize>, moment: Moment) -> DVec3 {
        self.scale_sources(node).map(|source| self.own_scale(source, moment)).product()
    }

    /// The inverse of the parent's scale. It falls to 0 again as that does, so it stays finite and has no jump.
    pub fn undoing(&self, node: usize, moment: Moment) -> DVec3 {
        let scale = self.whole_scale(self.members[node].undoes, moment);
        scale / (scale * scale).max(DVec3::splat(SMALLEST_SCALE * SMALLEST_SCALE))
    }

    /// The scale of the scene's node.
    pub fn scale(&self, node: usize, moment: Moment) -> DVec3 {
        match self.members[node] {
            Member { undoes: None, .. } => self.own_scale(node, moment),
            Member { helper: Some(_), .. } => self.whole_scale(Some(node), moment),
            _ => self.whole_scale(Some(node), moment) * self.undoing(node, moment),
        }
    }
}

/// A space can have only +Y or +Z up. Any other file is stood upright by its root, the scene's first node.
fn read_space(context: &Context, source: &ufbx::Scene, scene: &mut Scene) -> Read<()> {
    let ufbx::SceneSettings { axes, unit_meters, .. } = source.settings;
    if !(1e-9..=1e9).contains(&unit_meters) {
        let message = format!("UnitScaleFactor is {}, and must be a unit's length in centimetres", unit_meters * 100.0);
        return Err(context.fault("GlobalSettings", message));
    }
    let direction = |axis: CoordinateAxis| {
        [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z].get(axis as usize).copied()
    };
    let [right, up, front] = [axes.right, axes.up, axes.front].map(|axis| direction(axis).unwrap_or_default());
    let handedness = if right.cross(up).dot(front) < 0.0 { Handedness::Left } else { Handedness::Right };
    if ![DVec3::Y, DVec3::Z, DVec3::ZERO].contains(&up) {
        scene.nodes[0].rest.rotation = DQuat::from_rotation_arc(up, DVec3::Y);
    }
    let up = if up == DVec3::Z { UpAxis::Z } else { UpAxis::Y };
    scene.space = SourceSpace { handedness, up, metres_per_unit: Some(unit_meters) };
    Ok(())
}

/// Exporters that write bones as the old kind, `Limb`, write the object that holds a skeleton so too.
fn is_top_limb(node: &ufbx::Node) -> bool {
    let kind = node.element.dom_node.as_ref().and_then(|record| record.values.last());
    kind.is_some_and(|kind| *kind.value_blob == *b"Limb") && node.parent.as_ref().is_none_or(|up| up.bone.is_none())
}

/// The bones and whatever else a skin follows or, where there are none, the animated nodes; parents first.
pub fn list_joints(context: &Context, source: &ufbx::Scene, stacks: &[Stack], scene: &mut Scene) -> Read<()> {
    let keyed = |node: usize| stacks.iter().flat_map(|stack| stack.channels(node)).any(|it| it.splines().count() > 0);
    let is_group = |index: usize| source.skin_clusters.count > 0 && is_top_limb(&source.nodes[index]) && !keyed(index);
    let mut is_joint: Vec<bool> =
        source.nodes.iter().enumerate().map(|(index, node)| node.bone.is_some() && !is_group(index)).collect();
    for node in source.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_ref()) {
        is_joint[node.element.typed_id as usize] = true;
    }
    if !is_joint.contains(&true) {
        let mut animated = vec![false; scene.nodes.len()];
        scene.takes.iter().flat_map(|take| &take.tracks).for_each(|track| animated[track.node] = true);
        for (index, (is_joint, node)) in is_joint.iter_mut().zip(&scene.nodes).enumerate() {
            *is_joint = animated[index] || node.parent.is_some_and(|up| up >= source.nodes.count && animated[up]);
        }
    }
    let mut joints: Vec<usize> =
        scene.depth_first().into_iter().filter(|&it| is_joint.get(it) == Some(&true)).collect();
    // Blender adds a bone to every tip, which takes a whole Rigify rig past the limit.
    if joints.len() > MAX_JOINTS {
        joints.retain(|&joint| source.nodes[joint].children.count > 0 || !scene.nodes[joint].name.ends_with("_end"));
    }
    if joints.len() > MAX_JOINTS {
        let message = format!("{} nodes are joints, and the limit is {MAX_JOINTS}; split the file", joints.len());
        return Err(context.fault(&format!("node `{:.100}`", scene.nodes[joints[MAX_JOINTS]].name), message));
    }
    scene.joints = joints;
    scene.tell_joints_apart(|place, _| place);
    Ok(())
}
