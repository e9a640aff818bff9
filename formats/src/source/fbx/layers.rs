//! Gathers each take's curves by node and by property, and mixes its animation layers.

use super::curves::{Span, Spline};
use super::transform::{Order, PROPERTIES, ROTATION, SCALING};
use super::{Context, Read, name_of, property, vector};
use crate::source::scene::Value;
use glam::{DQuat, DVec3};
use std::collections::BTreeMap;

/// The property of a blend channel that holds its weight, in per cent.
pub const BLEND_WEIGHT: &str = "DeformPercent";
/// In [`Channel::property`]: it is no part of a transform.
const PLAIN_NUMBER: usize = usize::MAX;

/// A take as the file holds it.
pub struct Stack<'a> {
    pub name: String,
    pub span: Span,
    /// By node, with lower layers first.
    channels: BTreeMap<usize, Vec<Channel<'a>>>,
    /// The same for the weights of blend channels and for user properties, by their element's id and their name.
    pub numbers: BTreeMap<(u32, &'a str), Vec<Channel<'a>>>,
}

/// What one layer does to one property of one element.
pub struct Channel<'a> {
    /// Into [`PROPERTIES`], or [`PLAIN_NUMBER`].
    pub property: usize,
    axes: [Option<Spline<'a>>; 3],
    /// For the axes that have no curve.
    default: DVec3,
    /// `None` if it replaces what lies below.
    mixing: Option<&'a ufbx::AnimLayer>,
    /// The layer's weight in per cent, if that moves.
    weight: Option<Spline<'a>>,
}

/// The takes that have keys on some node, blend channel or user property. Mixamo, among others, writes an empty one beside the real one.
pub fn read_stacks<'a>(context: &mut Context, source: &'a ufbx::Scene) -> Read<Vec<Stack<'a>>> {
    let mut stacks = Vec::new();
    for (index, stack) in source.anim_stacks.iter().enumerate() {
        let name = name_of(&stack.element, index);
        let span = Span { start: 0.0, end: 0.0 };
        let mut take = Stack { name, span, channels: BTreeMap::new(), numbers: BTreeMap::new() };
        for (place, layer) in stack.layers.iter().enumerate() {
            if property(&layer.element, "Mute").is_none_or(|mute| mute.value_int == 0) {
                read_layer(context, layer, place > 0, &mut take)?;
            }
        }
        take.numbers.retain(|_, channels| channels.iter().any(Channel::has_keys));
        let channels = take.channels.values().chain(take.numbers.values()).flatten();
        let ranges = channels.flat_map(|channel| channel.axes.iter().flatten()).map(Spline::range);
        let Some((start, end)) = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else { continue };
        take.span = declared_span(source, stack).unwrap_or(Span { start, end });
        stacks.push(take);
    }
    Ok(stacks)
}

fn declared_span(source: &ufbx::Scene, stack: &ufbx::AnimStack) -> Option<Span> {
    let seconds = |name| Some(property(&stack.element, name)?.value_int as f64 / source.metadata.ktime_second as f64);
    // A start of 0 is the default, so writers leave it out.
    let (start, end) = match seconds("LocalStop") {
        Some(end) => (seconds("LocalStart").unwrap_or(0.0), end),
        None => (stack.time_begin, stack.time_end),
    };
    (end > start || (end == start && end != 0.0)).then_some(Span { start, end })
}

fn read_layer<'a>(
    context: &mut Context,
    layer: &'a ufbx::AnimLayer,
    above_base: bool,
    take: &mut Stack<'a>,
) -> Read<()> {
    let part = format!("take `{:.100}`", take.name);
    context.spend(1 + layer.anim_props.count, &part)?;
    let mixing = Some(layer).filter(|layer| above_base && layer.blended);
    let is_weight =
        |it: &&ufbx::AnimProp| it.element.element_id == layer.element.element_id && it.prop_name == "Weight";
    let weight = mixing.and_then(|layer| layer.anim_props.iter().find(is_weight)?.anim_value.curves[0].as_deref());
    let weight = weight.map_or(Ok(None), |curve| Spline::new(context, curve, &part))?;
    for animated in &layer.anim_props {
        let (element, name) = (&*animated.element, &*animated.prop_name);
        let is_node = element.type_ == ufbx::ElementType::Node;
        let property = match PROPERTIES.iter().position(|&known| known == name) {
            Some(property) if is_node => property,
            _ if is_node && is_user_property(context, element, name, &part)? => PLAIN_NUMBER,
            _ if element.type_ == ufbx::ElementType::BlendChannel && name == BLEND_WEIGHT => PLAIN_NUMBER,
            _ => continue,
        };
        let part = format!("{part}, {} `{:.100}`", if is_node { "node" } else { "blend shape" }, &*element.name);
        let mut axes = [None; 3];
        for (axis, curve) in axes.iter_mut().zip(&animated.anim_value.curves) {
            *axis = curve.as_deref().map_or(Ok(None), |curve| Spline::new(context, curve, &part))?;
        }
        let channel = Channel { property, axes, default: vector(animated.anim_value.default_value), mixing, weight };
        if property == PLAIN_NUMBER {
            take.numbers.entry((element.element_id, name)).or_default().push(channel);
        } else {
            take.channels.entry(element.typed_id as usize).or_default().push(channel);
        }
    }
    Ok(())
}

fn is_user_property(context: &mut Context, element: &ufbx::Element, name: &str, part: &str) -> Read<bool> {
    context.spend(element.props.props.count / 64, part)?;
    Ok(property(element, name).is_some_and(|property| property.flags.has_any(ufbx::PropFlags::USER_DEFINED)))
}

impl<'a> Stack<'a> {
    pub fn channels(&self, node: usize) -> &[Channel<'a>] {
        self.channels.get(&node).map_or(&[], Vec::as_slice)
    }

    pub fn has_keys_on_a_node(&self) -> bool {
        self.channels.values().flatten().any(Channel::has_keys)
    }
}

impl Channel<'_> {
    fn has_keys(&self) -> bool {
        self.axes.iter().any(Option::is_some)
    }

    pub fn splines(&self) -> impl Iterator<Item = &Spline<'_>> {
        self.axes.iter().chain([&self.weight]).flatten()
    }

    /// The property at `time`, given what the layers `below` make of it.
    pub fn apply(&self, below: DVec3, order: Order, time: f64) -> DVec3 {
        let at =
            |time| DVec3::from([0, 1, 2].map(|axis| self.axes[axis].map_or(self.default[axis], |it| it.sample(time))));
        let mut angles = self.axes.iter().flatten().filter(|_| self.property == ROTATION);
        let own = match angles.find_map(|angle| angle.leap_around(time)) {
            Some(Span { start, end }) => order
                .degrees(order.rotation(at(start)).towards(order.rotation(at(end)), (time - start) / (end - start))),
            None => at(time),
        };
        let Some(layer) = self.mixing else { return own };
        let weight = self.weight.map_or(layer.weight, |curve| (curve.sample(time) / 100.0).clamp(0.0, 1.0));
        if self.property == ROTATION && layer.compose_rotation {
            let (below, own) = (order.rotation(below), order.rotation(own));
            let mixed =
                if layer.additive { below * DQuat::IDENTITY.slerp(own, weight) } else { below.slerp(own, weight) };
            return order.degrees(mixed.normalize());
        }
        let kept = if layer.additive { 1.0 } else { 1.0 - weight };
        if self.property == SCALING && layer.compose_scale {
            let power = |scale: DVec3, exponent: f64| {
                scale.map(|it| if exponent == 0.0 { 1.0 } else { libm::pow(it.abs(), exponent).copysign(it) })
            };
            return power(below, kept) * power(own, weight);
        }
        below * kept + own * weight
    }
}
