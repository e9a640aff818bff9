//! Rig nodes. Each is weighed with the pose that feeds it, and corrects the actor's finished pose by that weight.

use super::program::Spot;
use super::step::{Flow, Lead, Step};
use super::terms::{Role, Term};
use super::words::exchange;
use crate::core::axes::units_per_metre;
use crate::core::clock::Fade;
use crate::core::root_motion::Up;
use crate::pose::correction::{FootSettings, Ground, LookSettings, RagdollSettings};
use bytemuck::Zeroable;
use throng_formats::bank::graphs::{Input, Kind, Node};
use ultraviolet::Vec3;

impl<'a> Step<'a, '_> {
    /// Its word has its last weight.
    pub fn rig_node(&mut self, spot: Spot<'a>, flow: Flow) -> Lead {
        let (node, lead) = (spot.node, self.run(self.p.input(spot, 0), flow));
        let (weight, lacks_target) =
            (self.pin(node, 0), matches!(node.kind(), Kind::Reach | Kind::Look) && self.pin(node, 4) == 0.0);
        let weight = if lacks_target { 0.0 } else { weight.clamp(0.0, 1.0) };
        let before = exchange(&mut self.words[spot.at], weight);
        // A ragdoll that does not show is still offered to the physics, so its blend is a setting and not its weight.
        let weights = if node.kind() == Kind::Ragdoll { [1.0; 2] } else { [before, weight] };
        if weights != [0.0; 2] {
            self.mixer.terms.push(Term { clip: spot.index.into(), weights, role: Role::CORRECTION, ..Term::zeroed() });
        }
        lead
    }

    /// Weighs the corrections below and in a masked layer by the mask at the joint that each is chiefly about.
    #[inline]
    pub fn mask_corrections(&mut self, [start, split]: [usize; 2], layer: &Input, weights: [f32; 2]) {
        let (p, Some(mask)) = (self.p, self.p.g.masks.get(layer.mask as usize)) else { return };
        let terms = (start..).zip(&mut self.mixer.terms[start..]).filter(|(_, term)| term.role == Role::CORRECTION);
        for (place, term) in terms {
            let node = &p.nodes[term.clip as usize];
            let joint = match node.kind() {
                Kind::Reach => Some(p.g.limbs[node.link as usize][1]),
                Kind::Look => p.t.find_bone(mask.rig, "Head"),
                Kind::Feet => p.t.find_bone(mask.rig, "LeftLowerLeg"),
                _ => None,
            };
            let Some(joint) = joint.filter(|&joint| joint < p.t.rigs[mask.rig as usize].joints.len) else { continue };
            let share = p.g.weights[(mask.weights + joint) as usize];
            if place >= split {
                term.scale([share; 2]);
            } else if layer.position[0] == 0.0 {
                term.scale(weights.map(|weight| 1.0 - weight * share));
            }
        }
    }

    /// A node that is both frozen and live has two terms, and corrects once.
    pub fn correct(&mut self) {
        for place in 0..self.mixer.terms.len() {
            let (before, after) = self.mixer.terms.split_at(place);
            let is_same = |term: &&Term| term.role == Role::CORRECTION && term.clip == after[0].clip;
            if after[0].role == Role::CORRECTION && !before.iter().any(|term| is_same(&term)) {
                let [from, to] = [0, 1].map(|end| after.iter().filter(is_same).map(|term| term.weights[end]).sum());
                self.correct_by(after[0].clip as u16, Fade::across(self.from, self.to, from, to));
            }
        }
    }

    #[inline]
    fn pins<const N: usize>(&self, node: &Node, first: usize) -> [f32; N] {
        std::array::from_fn(|pin| self.pin(node, first + pin))
    }

    fn correct_by(&mut self, index: u16, weight: Fade) {
        let node = &self.p.nodes[usize::from(index)];
        match node.kind() {
            Kind::Reach => {
                let target = Vec3::from(self.pins(node, 1));
                self.turn.reach(index, self.p.g.limbs[node.link as usize], target, weight);
            }
            Kind::Look => {
                let (target, [clamp, body, head, eyes]) = (Vec3::from(self.pins(node, 1)), self.pins(node, 5));
                self.turn.look_at(index, target, &LookSettings { clamp, body, head, eyes }, weight);
            }
            Kind::Feet => {
                let [up, down, hips, hips_smoothing, foot_smoothing, max_foot_angle, lift, probes] = self.pins(node, 1);
                let [max_step_up, max_step_down, foot_lift_height] =
                    [up, down, lift].map(|metres| metres * units_per_metre(self.p.t));
                let settings = FootSettings {
                    max_step_up,
                    max_step_down,
                    adjust_hips: hips != 0.0,
                    foot_smoothing,
                    hips_smoothing,
                    max_foot_angle,
                    foot_lift_height,
                };
                // Ground with no normal is level.
                let given = |first| {
                    let mut normal: [f32; 3] = self.pins(node, first + 1);
                    normal[Up::of(self.p.t).axis()] += f32::from(normal == [0.0; 3]);
                    Ground::new(self.pin(node, first), normal)
                };
                self.turn.ground_feet(index, (probes == 0.0).then(|| [9, 13].map(given)), &settings, weight);
            }
            Kind::Ragdoll => {
                let [blend, active, muscle_strength, pin_strength, only_hips, total_mass, extremities] =
                    self.pins(node, 0);
                let pins_only_hips = only_hips != 0.0;
                let settings =
                    RagdollSettings { active, muscle_strength, pin_strength, pins_only_hips, blend, total_mass };
                self.turn.ragdoll(index, extremities != 0.0, &settings, weight);
            }
            // These correct nothing.
            Kind::Rest
            | Kind::Clip
            | Kind::Still
            | Kind::Machine
            | Kind::Blend1d
            | Kind::Blend2d
            | Kind::Weighted
            | Kind::Crossfade
            | Kind::Layers
            | Kind::Difference
            | Kind::Speed
            | Kind::Stride
            | Kind::Select
            | Kind::SelectFirst
            | Kind::SelectRandom
            | Kind::Filter => {}
        }
    }
}
