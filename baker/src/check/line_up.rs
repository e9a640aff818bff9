//! All that a unit can show in one state, over every draw of its variants. The runtime resolves one draw at a time.

use std::collections::BTreeSet;
use throng_formats::bank;
use throng_formats::source::zero_ad::{Actor, Animation, Prop, Reference, Variant};

/// An actor, as it can be in the state.
pub(super) struct Part<'a> {
    /// Whether it is a rider or one of his props.
    pub rides: bool,
    /// Those that have a clip.
    pub animations: Vec<&'a Animation>,
    pub props: Vec<&'a Prop>,
}

impl Part<'_> {
    pub fn carries_a_rider(&self) -> bool {
        self.props.iter().any(|prop| is_rider(prop))
    }
}

fn is_rider(prop: &Prop) -> bool {
    prop.attachpoint.to_lowercase().starts_with("rider")
}

/// The root first, and then each actor that can hang on it.
pub(super) fn line_up<'a>(
    root: &'a Actor,
    state: &str,
    find: &dyn Fn(&Reference) -> Option<&'a Actor>,
) -> Vec<Part<'a>> {
    let (mut parts, mut waiting, mut seen) = (Vec::new(), vec![(root, false)], BTreeSet::new());
    while let Some((actor, rides)) = waiting.pop() {
        let groups: Vec<Vec<&Variant>> = actor.groups.iter().map(|group| possible(group, state)).collect();
        let mut animations = merged(&groups, |variant| &variant.animations, |animation| &animation.name);
        animations.retain(|animation| animation.clip.is_some() && animation.name.to_lowercase() == state);
        let mut props = merged(&groups, |variant| &variant.props, |prop| &prop.attachpoint);
        props.retain(|prop| prop.actor.is_some() && prop.kind_and_point().0 != bank::Prop::PROJECTILE);
        for (prop, reference) in props.iter().filter_map(|prop| Some((prop, prop.actor.as_ref()?))) {
            let rides = rides || is_rider(prop);
            if seen.insert((&reference.name, rides)) {
                waiting.extend(find(reference).map(|actor| (actor, rides)));
            }
        }
        parts.push(Part { rides, animations, props });
    }
    parts
}

/// The variant that the state names, or else those that can be drawn.
fn possible<'a>(group: &'a [Variant], state: &str) -> Vec<&'a Variant> {
    let is_uniform = group.iter().all(|variant| variant.frequency == 0);
    match group.iter().find(|variant| variant.name == state) {
        Some(named) => vec![named],
        None => group.iter().filter(|variant| is_uniform || variant.frequency > 0).collect(),
    }
}

/// The entries that some choice of variants leaves, where a variant's displace earlier groups' with the same key.
fn merged<'a, T>(
    groups: &[Vec<&'a Variant>],
    entries: impl Fn(&'a Variant) -> &'a Vec<T>,
    key: impl Fn(&'a T) -> &'a String,
) -> Vec<&'a T> {
    let mut left: Vec<&T> = Vec::new();
    for group in groups {
        let keys = group.iter().map(|variant| entries(variant).iter().map(&key).collect::<BTreeSet<_>>());
        let always_displaced = keys.reduce(|all, own| &all & &own).unwrap_or_default();
        left.retain(|old| !always_displaced.contains(key(old)));
        left.extend(group.iter().flat_map(|variant| entries(variant)));
    }
    left
}
