//! Pose nodes, in depth-first order.

use super::compiler::{Compiler, Result, easing};
use super::triangles;
use crate::steps::time::duration_us;
use bytemuck::Zeroable;
use throng_formats::bank::graphs::*;
use throng_formats::bank::{Clip, NONE, Run, Tables};
use throng_formats::source::graph::{self as source, NodeKind, Pin};

/// A node whose inputs are still wires.
struct Plan {
    node: Node,
    pins: Vec<Value>,
    inputs: Vec<(Option<usize>, Input)>,
}

impl Plan {
    fn new(kind: Kind, pins: impl IntoIterator<Item = Value>, wires: impl IntoIterator<Item = Option<usize>>) -> Self {
        let input = Input { node: 0, mask: NONE, value: Value::constant(1.0), position: [0.0; 2] };
        let inputs = wires.into_iter().map(|wire| (wire, input)).collect();
        Self { node: Node { code: kind as u8, ..Node::zeroed() }, pins: pins.into_iter().collect(), inputs }
    }

    fn rest() -> Self {
        Self::new(Kind::Rest, [], [])
    }

    fn flagged(mut self, flag: u8, is_set: bool) -> Self {
        self.node.flags |= if is_set { flag } else { 0 };
        self
    }

    fn linked(mut self, link: u32) -> Self {
        self.node.link = link;
        self
    }
}

/// The level distance of one cycle: around a bend, but without the sway from side to side.
fn distance(t: &Tables, clip: &Clip) -> f32 {
    let Some(track) = t.root_track_of(clip) else { return 0.0 };
    let ([u, v], keys) = (if track.up == 1 { [2, 0] } else { [0, 1] }, track.keys.of(t.root_keys));
    let (mut straight, mut walked) = (glam::DVec2::ZERO, glam::DVec2::ZERO);
    for pair in keys.windows(2) {
        let line =
            glam::DVec2::from([u, v].map(|axis| f64::from(pair[1].translation[axis] - pair[0].translation[axis])));
        let heading = f64::from(pair[0].turn + pair[1].turn) / 2.0;
        (straight, walked) = (straight + line, walked + glam::DVec2::from_angle(-heading).rotate(line));
    }
    (straight.length().max(walked.length()) as f32).min(f32::MAX)
}

impl Compiler<'_, '_> {
    /// Adds the node that a wire comes from, with all that feeds it. `adds` says that a layer above adds its pose.
    pub(super) fn pose(&mut self, wire: Option<usize>, parent: u16, place: u16, adds: bool) -> Result<()> {
        let wire = self.past_idle_nodes(wire);
        let plan = wire.map(|source| self.plan(source, adds)).transpose()?;
        let plan = plan.filter(|plan| plan.inputs.len() >= plan.node.kind().shape().1[0]).unwrap_or_else(Plan::rest);
        let Plan { mut node, pins, inputs } = plan.flagged(Node::ADDITIVE, adds);
        let (index, own) = (self.nodes.len(), wire.map(|source| &self.graph.nodes[source]));
        let id = own.map_or(String::new(), |own| format!("n{}", own.id));
        let name = own.into_iter().flat_map(|own| [&own.name, &own.alias]).find(|name| !name.is_empty()).unwrap_or(&id);
        (node.parent, node.place, node.name, node.id) =
            (parent, place, self.builder.name(name), self.builder.name(&id));
        self.nodes.push(node);
        self.check_size(self.fixed_words)?;
        if let (Some(source), Kind::Machine) = (wire, node.kind()) {
            self.machines.insert(source, index as u16);
        }

        let mut records = Vec::new();
        for (place, (wire, input)) in inputs.into_iter().enumerate() {
            records.push(Input { node: self.nodes.len() as u32, ..input });
            if let Some(&state) = own.and_then(|own| own.machine.states.get(place)) {
                self.poses.insert(state, self.nodes.len() as u16);
            }
            let is_added = node.kind() == Kind::Layers && input.position[0] != 0.0;
            self.pose(wire, index as u16, place as u16, is_added || adds && node.kind() != Kind::Difference)?;
        }
        let Layout { offsets, words, slot_words } = Layout::of(&node, &records, &self.nodes);
        self.check_size(words)?;
        records.iter().zip(offsets).for_each(|(input, offset)| self.nodes[input.node as usize].offset = offset as u16);
        let g = self.tables();
        let (inputs, pins) = (Run::append(&mut g.inputs, records), Run::append(&mut g.pins, pins));
        let (end, words, slot_words) = (self.nodes.len() as u16, words as u16, slot_words as u16);
        self.nodes[index] = Node { inputs, pins, end, words, slot_words, ..node };
        Ok(())
    }

    /// Follows a wire through the nodes that change nothing.
    fn past_idle_nodes(&self, mut wire: Option<usize>) -> Option<usize> {
        let is_idle = |node: &&source::Node| {
            node.kind == NodeKind::Passthrough || node.kind == NodeKind::TwoBoneIk && self.limb(node).is_none()
        };
        while let Some(node) = wire.map(|source| &self.graph.nodes[source]).filter(is_idle) {
            wire = node.wire("Pose");
        }
        wire
    }

    fn limb(&self, node: &source::Node) -> Option<[u32; 3]> {
        let (t, rig) = (self.builder.tables.view(), Some(self.bound.rig).filter(|&rig| rig != NONE)?);
        let [upper, middle, end] = ["Upper", "Mid", "End"].map(|key| t.find_joint(rig, node.text(key)));
        Some([upper?, middle?, end?])
    }

    /// Each key is a pin, a setting, or a pin that overrides its setting.
    fn pins<const N: usize>(&mut self, node: &source::Node, keys: [&str; N]) -> Result<[Value; N]> {
        let (own, mut values) = (node.node_type(), [Value::constant(0.0); N]);
        for (value, key) in values.iter_mut().zip(keys) {
            let (pin, setting) = (own.pins.iter().position(|pin| pin.name == key), own.setting(key));
            let wire = pin.and_then(|pin| node.pins[pin].wire).or(setting.and_then(|setting| node.drivers[setting]));
            *value = match setting.map(|setting| &node.settings[setting]) {
                Some(&source::Value::Number(number)) => self.value(wire, number)?,
                Some(&source::Value::Flag(flag)) => Value::constant(flag.into()),
                Some(source::Value::Choice(_)) => Value::constant(node.choice(key) as f32),
                _ => self.value(wire, (key == "Weight").into())?,
            };
        }
        Ok(values)
    }

    fn plan(&mut self, source: usize, adds: bool) -> Result<Plan> {
        let node = &self.graph.nodes[source];
        let (first, grouped) = (node.pins.first().and_then(|pin| pin.wire), node.groups().map(|group| group[0].wire));
        let mut plan = match node.kind {
            NodeKind::Clip | NodeKind::AnimationPose => self.clip(source, adds)?,
            NodeKind::StateMachine => {
                let outputs =
                    node.machine.states.iter().map(|&state| &self.graph.nodes[self.graph.states[state].output]);
                let mut plan = Plan::new(Kind::Machine, [], outputs.map(|output| output.wire("Pose")));
                self.machine(&node.machine, &mut plan.node)?;
                plan
            }
            NodeKind::Blend1d | NodeKind::VelocityBlend | NodeKind::Blend2d => self.blend(source)?,
            NodeKind::WeightedBlend => self.weighed(Kind::Weighted, node, Pin::value)?,
            NodeKind::ConditionSelector => self.weighed(Kind::SelectFirst, node, |_| 1.0)?,
            NodeKind::RandomSelector => self.weighed(Kind::SelectRandom, node, Pin::value)?.linked(self.allot(1)),
            NodeKind::Selector => Plan::new(Kind::Select, self.pins(node, ["Index"])?, grouped),
            NodeKind::Crossfade => {
                let mut plan = Plan::new(Kind::Crossfade, self.pins(node, ["Active"])?, [first, node.wire("On")]);
                plan.node.easing = easing(node.easing());
                plan.linked(duration_us(node.number("Seconds")))
            }
            NodeKind::LayerBlend => {
                let mut plan = Plan::new(Kind::Layers, [], [first]);
                for group in node.groups() {
                    let weight = self.value(group[1].wire, group[0].value())?;
                    plan.inputs.push((group[0].wire, self.layer(weight, group[2].wire, group[0].flag)));
                }
                plan.flagged(Node::LAYERS_MOVE, !node.flag("BaseRootMotionOnly"))
            }
            NodeKind::Layer => {
                let (mut plan, [weight]) = (Plan::new(Kind::Layers, [], [first]), self.pins(node, ["Weight"])?);
                plan.inputs.push((node.wire("Layer"), self.layer(weight, node.wire("Mask"), node.flag("Additive"))));
                plan
            }
            NodeKind::MakeAdditive if !adds => {
                let cure = "wire it to a Layer pin, and make that layer additive";
                return Err(self.fault(source, format_args!("gives a difference where a whole pose is needed; {cure}")));
            }
            NodeKind::MakeAdditive => Plan::new(Kind::Difference, [], [first, node.wire("Reference")]),
            NodeKind::SpeedScale => Plan::new(Kind::Speed, self.pins(node, ["Speed"])?, [first]),
            NodeKind::StrideWarp => {
                Plan::new(Kind::Stride, self.pins(node, ["Speed", "NaturalSpeed", "MinScale", "MaxScale"])?, [first])
            }
            NodeKind::RootMotionFilter => {
                let [travel, turn, speed, spin] =
                    self.pins(node, ["Travel Scale", "Turn Scale", "Max Speed", "Max Turn"])?;
                let keep = node.text("Keep");
                let kept = |value, part| if keep == "All" || keep == part { value } else { Value::constant(0.0) };
                let pins = [kept(travel, "Horizontal"), kept(travel, "All"), kept(turn, "Rotation"), speed, spin];
                Plan::new(Kind::Filter, pins, [first])
            }
            NodeKind::TwoBoneIk | NodeKind::LookAt | NodeKind::FootGrounding | NodeKind::Ragdoll => {
                self.rig_node(node)?
            }
            _ => Plan::rest(),
        };
        if node.node_type().setting("Seed").is_some() {
            plan.node.seed = node.integer("Seed") as u32;
        }
        Ok(plan)
    }

    fn clip(&mut self, source: usize, adds: bool) -> Result<Plan> {
        let (t, node) = (self.builder.tables.view(), &self.graph.nodes[source]);
        let Some(link) = self.bound.clips[source] else { return Ok(Plan::rest()) };
        let clip = t.clips[link as usize];
        if (clip.flags & Clip::ADDITIVE != 0) != adds {
            let cause = if adds {
                "which is not additive, on an additive layer; put a makeAdditive between them, or bake the clip as additive"
            } else {
                "which is additive, where a whole pose is needed; wire it to a Layer pin, and make that layer additive"
            };
            return Err(self.fault(source, format_args!("plays `{}`, {cause}", t.name(clip.name))));
        }
        if node.kind == NodeKind::AnimationPose {
            return Ok(Plan::new(Kind::Still, self.pins(node, ["Time"])?, []).linked(link));
        }
        let (distance, looping) = (Value::constant(distance(&t, &clip)), node.text("Looping"));
        let pins = self.pins(node, ["Speed", "Start", "Reverse", "Restart"])?.into_iter().chain([distance]);
        let is_once = looping == "Once" || looping == "FromClip" && clip.flags & Clip::LOOPS == 0;
        let plan = Plan::new(Kind::Clip, pins, []).linked(link).flagged(Node::ONCE, is_once);
        Ok(plan.flagged(Node::RANDOM_START, node.flag("Random Start")))
    }

    fn blend(&mut self, source: usize) -> Result<Plan> {
        let node = &self.graph.nodes[source];
        let wires = node.groups().map(|group| group[0].wire);
        let mut plan = match node.kind {
            NodeKind::Blend2d => Plan::new(Kind::Blend2d, self.pins(node, ["X", "Y"])?, wires),
            _ => Plan::new(Kind::Blend1d, [self.value(node.pins[0].wire, 0.0)?], wires),
        };
        for ((wire, input), group) in plan.inputs.iter_mut().zip(node.groups()) {
            input.position = match node.kind {
                NodeKind::Blend2d => group[0].position,
                NodeKind::Blend1d => [group[0].value(), 0.0],
                _ => [self.ground_speed(source, *wire)?, 0.0],
            };
        }
        let most = Kind::Blend2d.shape().1[1];
        if node.kind != NodeKind::Blend2d {
            plan.inputs.sort_by(|(_, a), (_, b)| (a.position[0] + 0.0).total_cmp(&(b.position[0] + 0.0)));
        } else if plan.inputs.len() > most {
            return Err(self.fault(source, format_args!("has more than {most} poses; nest one blend in another")));
        } else {
            let positions = Vec::from_iter(plan.inputs.iter().map(|(_, input)| input.position));
            plan.node.list = Run::append(&mut self.tables().facets, triangles::facets(&positions));
        }
        Ok(plan.flagged(Node::ONCE, !node.flag("Loop")))
    }

    /// That of an input of a velocity blend.
    fn ground_speed(&self, blend: usize, wire: Option<usize>) -> Result<f32> {
        let (t, Some(source)) = (self.builder.tables.view(), self.past_idle_nodes(wire)) else { return Ok(0.0) };
        let node = &self.graph.nodes[source];
        match (node.kind, self.bound.clips[source].map(|clip| &t.clips[clip as usize])) {
            (NodeKind::Clip, Some(clip)) if clip.duration_us > 0 => {
                let speed = f64::from(distance(&t, clip)) * 1e6 / f64::from(clip.duration_us);
                Ok(((speed * f64::from(node.number("Speed").abs())) as f32).min(f32::MAX))
            }
            (NodeKind::Clip | NodeKind::AnimationPose | NodeKind::ReferencePose | NodeKind::ZeroPose, _) => Ok(0.0),
            _ => {
                let cure = "wire a clip, or use a blend1d and give the thresholds";
                Err(self.fault(blend, format_args!("cannot measure the speed of {}; {cure}", node.label())))
            }
        }
    }

    /// A node whose inputs each have a value: the wire on their second pin, or else what their first pin gives.
    fn weighed(&mut self, kind: Kind, node: &source::Node, unwired: fn(&Pin) -> f32) -> Result<Plan> {
        let mut plan = Plan::new(kind, [], node.groups().map(|group| group[0].wire));
        for ((_, input), group) in plan.inputs.iter_mut().zip(node.groups()) {
            input.value = self.value(group.get(1).and_then(|pin| pin.wire), unwired(&group[0]))?;
        }
        Ok(plan)
    }

    fn layer(&mut self, value: Value, mask: Option<usize>, adds: bool) -> Input {
        Input { node: 0, mask: self.mask(mask), value, position: [adds.into(), 0.0] }
    }

    fn rig_node(&mut self, node: &source::Node) -> Result<Plan> {
        let pose = [node.wire("Pose")];
        if node.kind == NodeKind::Ragdoll {
            let keys =
                ["Blend", "Active", "Muscle Strength", "Pin Strength", "Pinning", "Total Mass", "Hands and Feet"];
            return Ok(Plan::new(Kind::Ragdoll, self.pins(node, keys)?, pose));
        }
        let mut pins = self.pins(node, ["Weight"])?.to_vec();
        if node.kind == NodeKind::FootGrounding {
            pins.extend(self.pins(node, ["Max Step Up", "Max Step Down", "Adjust Hips", "Hips Smoothing"])?);
            pins.extend(self.pins(node, ["Foot Smoothing", "Max Foot Angle", "Foot Lift Height", "Find Ground"])?);
            for [height, normal] in [["Left Y", "Left Normal"], ["Right Y", "Right Normal"]] {
                pins.extend(self.pins(node, [height])?);
                pins.extend(&self.vector(node.wire(normal))[..3]);
            }
            return Ok(Plan::new(Kind::Feet, pins, pose));
        }
        pins.extend(self.vector(node.wire("Target")));
        if node.kind == NodeKind::LookAt {
            pins.extend(self.pins(node, ["Clamp", "Body", "Head", "Eyes"])?);
            return Ok(Plan::new(Kind::Look, pins, pose));
        }
        let limb = self.limb(node).unwrap_or_default();
        Ok(Plan::new(Kind::Reach, pins, pose).linked(Run::append(&mut self.tables().limbs, [limb]).start))
    }
}
