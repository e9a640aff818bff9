//! What a single node lacks.

use super::linter::Linter;
use crate::problem::Rule;
use throng_formats::source::graph::{Kind, Node, NodeKind, Pin};

impl Linter<'_> {
    pub(super) fn nodes(&mut self) {
        for (place, node) in self.graph.nodes.iter().enumerate() {
            self.unwired_pins(place, node);
            self.ignored_inputs(place, node);
            self.samples(place, node);
            let cure = match node.kind {
                NodeKind::Clip | NodeKind::AnimationPose if node.text("Clip").is_empty() => {
                    format!(r#"no clip; write {{"op": "set", "node": "n{}", "key": "Clip", "value": NAME}}"#, node.id)
                }
                NodeKind::StateMachine if node.machine.states.is_empty() => "no states; add one with `state`".into(),
                NodeKind::LayerBlend => continue,
                _ => match node.node_type().group.first() {
                    Some(pin) if node.groups().next().is_none() => format!("no poses; connect one to `{}`", pin.name),
                    _ => continue,
                },
            };
            self.report_node(Rule::EmptyNode, place, &format!("gives the rest pose, as it has {cure}"));
        }
    }

    fn unwired_pins(&mut self, place: usize, node: &Node) {
        let node_type = node.node_type();
        let reads_one = matches!(node.kind, NodeKind::Logic | NodeKind::FloatMath)
            && matches!(node.text("Op"), "Not" | "Absolute" | "Negate");
        for (own, pin) in node_type.pins.iter().zip(&node.pins).take(if reads_one { 1 } else { usize::MAX }) {
            let outcome = match (own.kind, pin.stored) {
                _ if pin.wire.is_some() => continue,
                (Kind::Machine, _) if node.owner.is_none() => {
                    "lies in no state, so it reads no machine; connect one, or add it with an `owner`".into()
                }
                _ if own.optional => continue,
                (Kind::Pose, _) => "so gives the rest pose there; connect a pose node".into(),
                (Kind::Target, _) => "so does nothing; connect a parameter of the kind Target".into(),
                (Kind::Flag, _) => "so reads false; connect a motion.constBool or another Flag".into(),
                (_, Some(value)) => {
                    format!(
                        "so reads 0, not the {value} that `input` stored; connect a motion.constFloat with that Value"
                    )
                }
                (_, None) => "so reads 0; connect a parameter or a motion.constFloat".into(),
            };
            self.report_node(Rule::UnwiredPin, place, &format!("has no wire on its pin {}, and {outcome}", own.name));
        }
        let Some(own) = node_type.group.first() else { return };
        for (index, pin) in node.pins.iter().enumerate().skip(node_type.pins.len()).step_by(node_type.group.len()) {
            if pin.wire.is_none() && *pin != Pin::FREE {
                let cause = format!("has data on its pin {index} ({}), which has no wire and is left out", own.name);
                let cure = "a name means the first unwired pin, so give `input` the index of a wired one";
                self.report_node(Rule::UnwiredPin, place, &format!("{cause}; {cure}"));
            }
        }
    }

    fn ignored_inputs(&mut self, place: usize, node: &Node) {
        let finds_ground = node.kind == NodeKind::FootGrounding && node.flag("Find Ground");
        for (index, own, pin) in node.live_pins().filter(|(_, own, _)| own.optional) {
            let rest = match (pin.wire, pin.stored) {
                (Some(_), _) if finds_ground && own.name != "Weight" => "a wire; set Find Ground to false".into(),
                (None, Some(value)) if own.kind == Kind::Number => {
                    let pose = node.node_type().group.first().map(|pose| format!("store it on the {} pin", pose.name));
                    let cure = pose.unwrap_or_else(|| format!("use the setting {}, if it has one", own.name));
                    format!("the {value} that `input` stored; {cure}, or connect a motion.constFloat")
                }
                _ => continue,
            };
            self.report_node(Rule::UnwiredPin, place, &format!("ignores, on its pin {index} ({}), {rest}", own.name));
        }
    }

    fn samples(&mut self, place: usize, node: &Node) {
        let is_still = |pin: &Pin| {
            let clip = pin.wire.and_then(|from| self.bound.clips[from]);
            clip.is_some_and(|clip| self.t.clips[clip as usize].root_track == 0)
        };
        let samples = Vec::from_iter(node.live_pins().filter(|(_, own, _)| own.kind == Kind::Pose));
        let mut pairs = samples.iter().enumerate().flat_map(|(at, b)| samples[..at].iter().map(move |a| (a, b)));
        let found = pairs.find_map(|(&(first, _, a), &(second, _, b))| {
            let input = format!(r#"{{"op": "input", "node": "n{}", "pin": {second}"#, node.id);
            let (what, cure) = match node.kind {
                NodeKind::Blend1d if a.value() == b.value() => {
                    let why = if b.stored.and(a.stored).is_none() { ", which a pin starts with," } else { "" };
                    (format!("the threshold {}{why}", a.value()), format!(r#"write {input}, "value": NUMBER}}"#))
                }
                NodeKind::Blend2d if a.position == b.position => {
                    (format!("the position {:?}", a.position), format!(r#"write {input}, "position": [X, Y]}}"#))
                }
                NodeKind::VelocityBlend if is_still(a) && is_still(b) => {
                    ("clips with no root motion".into(), "use clips that travel, or a motion.blend1d".into())
                }
                _ => return None,
            };
            Some(format!("has {what} on both its pins {first} and {second}, so it cannot blend them; {cure}"))
        });
        found.into_iter().for_each(|rest| self.report_node(Rule::SamplesCoincide, place, &rest));
    }
}
