//! Reads the curves of blend channels and of user properties.

use super::fit::fit;
use super::layers::{BLEND_WEIGHT, Channel, Stack};
use super::morphs::{self, Shape};
use super::takes::key_times;
use super::transform::Order;
use super::{Context, Read, property};
use crate::source::scene::{Control, Curve, Scene};
use glam::DVec3;
use std::collections::{BTreeMap, BTreeSet};
use ufbx::PropType;

/// An in-between shape may come and go between two keys, so each gap is looked at in this many parts for each shape.
const PARTS_FOR_A_SHAPE: usize = 4;

/// The scene has a take for each of `stacks`. `nodes` has the node of each of its meshes.
pub fn read_controls(
    context: &mut Context,
    source: &ufbx::Scene,
    stacks: &[Stack],
    nodes: &[usize],
    scene: &Scene,
) -> Read<Vec<Control>> {
    let mut properties = BTreeMap::<u32, BTreeSet<&str>>::new();
    for (element, name) in stacks.iter().flat_map(|stack| stack.numbers.keys()) {
        properties.entry(*element).or_default().insert(name);
    }
    let mut controls = Vec::new();
    for (index, node) in source.nodes.iter().enumerate() {
        let mesh = nodes.binary_search(&index).ok();
        let owner = mesh.map_or(&scene.nodes[index].name, |mesh| &scene.meshes[mesh].name);
        let mut reader = Reader { context, stacks, part: format!("node `{owner:.100}`") };
        let control = |name, target, default, curves| Control {
            name,
            owner: owner.clone(),
            node: index,
            target,
            default,
            curves,
        };
        let shapes = node.mesh.as_deref().map(|mesh| morphs::shapes(reader.context, mesh, &reader.part)).transpose()?;
        for (place, shape) in shapes.into_iter().flatten().enumerate() {
            let (curves, default) = (reader.weights(&shape)?, shape.default_weight());
            reader.context.spend((1 + curves.len()) * (owner.len() + shape.name.len()) / 32, &reader.part)?;
            controls.push(control(shape.name, mesh.map(|mesh| (mesh, place)), default, curves));
        }
        for name in properties.get(&node.element.element_id).into_iter().flatten() {
            for (name, curves) in reader.user_property(&node.element, name)? {
                reader.context.spend((1 + curves.len()) * (owner.len() + name.len()) / 32, &reader.part)?;
                controls.push(control(name, None, 0.0, curves));
            }
        }
    }
    Ok(controls)
}

/// Leaves out the takes that have no keys on a node and hold every control at its default.
pub fn drop_idle_takes(stacks: &[Stack], controls: &mut [Control], scene: &mut Scene) {
    let mut acts = Vec::from_iter(stacks.iter().map(Stack::has_keys_on_a_node));
    for control in &*controls {
        for (&take, curve) in &control.curves {
            acts[take] |= curve.values.len() > 1 || (curve.values[0] - control.default).abs() > 1e-6;
        }
    }
    let kept = Vec::from_iter((0..acts.len()).filter(|&take| acts[take]));
    for control in controls {
        let curves = std::mem::take(&mut control.curves).into_iter();
        control.curves = curves.filter_map(|(take, curve)| Some((kept.binary_search(&take).ok()?, curve))).collect();
    }
    let mut acts = acts.into_iter();
    scene.takes.retain(|_| acts.next() == Some(true));
}

/// By take.
type Curves = BTreeMap<usize, Curve<f64>>;

struct Reader<'a, 'b> {
    context: &'a mut Context<'b>,
    stacks: &'a [Stack<'a>],
    part: String,
}

impl Reader<'_, '_> {
    fn weights(&mut self, shape: &Shape) -> Read<Curves> {
        let (channel, shapes) = (shape.channel, shape.channel.keyframes.count);
        let parts = if shapes > 1 { PARTS_FOR_A_SHAPE * shapes } else { 1 };
        let percent = DVec3::splat(100.0 * channel.weight);
        self.curves(&channel.element, BLEND_WEIGHT, percent, parts, |percent| shape.weight_at(percent.x / 100.0))
    }

    /// One control for a number, and one for each part of a vector or a colour. Those that are 0 throughout are left
    /// out, since tools that bake every property write such keys on every joint.
    fn user_property(&mut self, element: &ufbx::Element, name: &str) -> Read<Vec<(String, Curves)>> {
        self.context.spend(element.props.props.count / 64, &self.part)?;
        let Some(property) = property(element, name) else { return Ok(Vec::new()) };
        let endings: &[&str] = match property.type_ {
            PropType::Unknown | PropType::Boolean | PropType::Integer | PropType::Number | PropType::Distance => &[""],
            _ => &[".x", ".y", ".z"],
        };
        let unanimated = DVec3::new(property.value_vec4.x, property.value_vec4.y, property.value_vec4.z);
        let mut controls = Vec::new();
        for (axis, ending) in endings.iter().enumerate() {
            let curves = self.curves(element, name, unanimated, 1, |value| value[axis])?;
            if curves.values().any(|curve| curve.values != [0.0]) {
                controls.push((format!("{name}{ending}"), curves));
            }
        }
        Ok(controls)
    }

    /// What `pick` makes of a property in each take that has keys for it. `unanimated` lies below the lowest layer, and
    /// each gap between keys is followed in `parts` parts.
    fn curves(
        &mut self,
        element: &ufbx::Element,
        name: &str,
        unanimated: DVec3,
        parts: usize,
        pick: impl Fn(DVec3) -> f64,
    ) -> Read<Curves> {
        self.context.spend(self.stacks.len() / 8, &self.part)?;
        let mut curves = Curves::new();
        for (take, stack) in self.stacks.iter().enumerate() {
            let Some(channels) = stack.numbers.get(&(element.element_id, name)) else { continue };
            let part = format!("take `{:.100}`, {}, `{name:.100}`", stack.name, self.part);
            let keys = key_times(self.context, stack.span, channels.iter(), &part)?;
            let cost = 1 + channels.len() / 4;
            self.context.spend(keys.len().saturating_mul((parts - 1) * cost), &part)?;
            let within = |gap: &[f64]| {
                let (start, length) = (gap[0], gap[1] - gap[0]);
                (0..parts).map(move |step| start + length * step as f64 / parts as f64)
            };
            let times = Vec::from_iter(keys.windows(2).flat_map(within).chain([stack.span.end]));
            let value = |time: f64| {
                let mix = |below, channel: &Channel| channel.apply(below, Order::XYZ, time);
                let value = pick(channels.iter().fold(unanimated, mix));
                self.context.check_numbers([value], &part).map(|()| value)
            };
            let curve = fit(&times, value, self.context.budget / cost)?;
            self.context.spend(curve.times.len().max(keys.len()).saturating_mul(cost), &part)?;
            curves.insert(take, curve);
        }
        Ok(curves)
    }
}
