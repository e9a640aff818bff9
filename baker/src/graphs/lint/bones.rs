//! What a graph asks of its rig.

use super::linter::Linter;
use crate::humanoid::bones::BONES;
use crate::problem::Rule;
use throng_formats::bank::{Joint, NO_PARENT};
use throng_formats::source::graph::{Node, NodeKind};
use throng_formats::source::suggest;

impl Linter<'_> {
    pub(super) fn bones(&mut self) {
        for (place, node) in self.graph.nodes.iter().enumerate() {
            match node.kind {
                NodeKind::FootGrounding | NodeKind::Ragdoll => self.needs_humanoid(Rule::NeedsHumanoid, place, "works"),
                NodeKind::LookAt => self.needs_humanoid(Rule::UnknownBone, place, "finds the head"),
                NodeKind::TwoBoneIk => {
                    for key in ["Upper", "Mid", "End"] {
                        match node.text(key) {
                            "" => {
                                self.report_node(Rule::UnknownBone, place, &format!("has no bone for {key}; set one"))
                            }
                            bone => self.bone(place, bone, "the node does nothing"),
                        }
                    }
                    self.limb(place, ["Upper", "Mid", "End"].map(|key| node.text(key)));
                }
                NodeKind::BoneMask => {
                    node.mask_bones().for_each(|(bone, _)| self.bone(place, bone, "it is skipped"));
                    if self.is_empty_mask(node) {
                        let rest =
                            "gives every bone the weight 0, so its layer never shows; set Bones, as in `@Spine:1`";
                        self.report_node(Rule::EmptyMask, place, rest);
                    }
                }
                _ => {}
            }
        }
    }

    fn limb<'n>(&mut self, node: usize, bones: [&'n str; 3]) {
        let (t, rig) = (self.t, self.bound.rig);
        let find = |name| t.rigs.get(rig as usize).and_then(|_| t.find_joint(rig, name));
        let is_apart = |pair: &&[&'n str]| {
            find(pair[0]).zip(find(pair[1])).is_some_and(|(above, below)| t.ancestors(rig, below).all(|up| up != above))
        };
        if let Some([above, below]) = bones.windows(2).find(is_apart) {
            let rest =
                format!("does nothing, as `{below}` does not hang from `{above}`; name one limb from the top down");
            self.report_node(Rule::UnknownBone, node, &rest);
        }
    }

    fn needs_humanoid(&mut self, rule: Rule, node: usize, what: &str) {
        let rig = self.t.rigs.get(self.bound.rig as usize).filter(|_| self.t.bones_of(self.bound.rig).is_empty());
        if let Some(rig) = rig.map(|rig| self.t.name(rig.name)) {
            let cure = r#"give it `rigType = "humanoid"` in the settings"#;
            self.report_node(rule, node, &format!("{what} only on a humanoid, and the rig `{rig}` is generic; {cure}"));
        }
    }

    fn bone(&mut self, node: usize, name: &str, outcome: &str) {
        let (t, rig) = (self.t, self.t.rigs.get(self.bound.rig as usize));
        if rig.is_some() && t.find_joint(self.bound.rig, name).is_some() {
            return;
        }
        let is_bone = |name: &str| BONES.iter().any(|bone| bone.name == name);
        let (whole, hint) = match (name.strip_prefix('@'), rig) {
            // A humanoid has all the required bones, so one that it lacks is optional.
            (Some(bone), _) if is_bone(bone) => {
                return self.needs_humanoid(Rule::NeedsHumanoid, node, &format!("can find `{name}`"));
            }
            (Some(bone), _) => ("a humanoid".into(), suggest(bone, BONES.iter().map(|bone| bone.name.as_str()))),
            (None, Some(rig)) => {
                let nearest = suggest(name, rig.joints.of(t.joints).iter().map(|joint| t.name(joint.name)));
                let or = if is_bone(name) { format!(", and a humanoid's is `@{name}`") } else { String::new() };
                (format!("the rig `{}`", t.name(rig.name)), nearest + &or)
            }
            (None, None) => return,
        };
        self.report_node(
            Rule::UnknownBone,
            node,
            &format!("names `{name}`, which is no bone of {whole}, so {outcome}{hint}"),
        );
    }

    fn is_empty_mask(&self, node: &Node) -> bool {
        let (rest, Some(rig)) = (node.number("Rest Weight"), self.t.rigs.get(self.bound.rig as usize)) else {
            return node.number("Rest Weight") <= 0.0 && node.mask_bones().all(|(_, weight)| weight == 0.0);
        };
        let joints = rig.joints.of(self.t.joints);
        let mut listed = vec![None; joints.len()];
        for (bone, weight) in node.mask_bones() {
            match self.t.find_joint(self.bound.rig, bone) {
                Some(joint) => listed[joint as usize] = Some(weight),
                // That fault has its own message.
                None if bone.starts_with('@') && self.t.bones_of(self.bound.rig).is_empty() => return false,
                None => {}
            }
        }
        // A joint that is not listed takes its parent's weight, so only those with no parent can have the rest weight.
        let own = |(joint, listed): (&Joint, Option<f32>)| listed.or((joint.parent == NO_PARENT).then_some(rest));
        joints.iter().zip(listed).filter_map(own).all(|weight| weight <= 0.0)
    }
}
