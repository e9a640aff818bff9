//! How a driver corrects its actor's pose.
//!
//! In its step it makes one call for each correction, in the order in which they apply, and then calls
//! [`Turn::commit_corrections`]. They apply after all layers and before the game's own, and last until the next commit,
//! so an actor may sleep. Handing the actor to another driver ends them.
//!
//! - `node` tells a correction from the actor's others. If the last commit had it too, its target and settings glide
//!   across the turn from what they were, so the caller keeps no history of them.
//! - `weight` is all that scales it, such as the node's own weight times its share of the pose: usually
//!   `Fade::across(turn.now, turn.until, before, after)`. It counts from 0 to 1.
//! - Targets and ground are in the game's space, and lengths are in the bank's units.
//! - One that cannot work is left out: its numbers are not finite, its joints are not the rig's or not in a line of
//!   descent, or it needs a humanoid and the rig is none. So is any past the 32nd. Settings are clamped to their ranges.

use crate::core::clock::Fade;
use crate::core::time_scale::TimeScale;
use crate::drivers::Turn;
use crate::pose::correction::list::{Entry, Values, pack};
use crate::pose::correction::shape::Humanoid;
use crate::pose::correction::{FootSettings, Ground, LookSettings, RagdollSettings};
use ultraviolet::Vec3;

impl Turn<'_> {
    /// Two-bone IK. `joints` are the upper, the middle and the end, counted from the first joint of the actor's rig.
    pub(crate) fn reach(&mut self, node: u16, joints: [u32; 3], target: Vec3, weight: Fade) {
        let rig = self.corrected_rig();
        let shape = self.span.corrections.shapes.limb(&self.span.bank, rig, joints);
        self.correct(node, shape, pack(&[target.as_slice()]), weight);
    }

    /// Turns a humanoid's spine, head and eyes.
    pub(crate) fn look_at(&mut self, node: u16, target: Vec3, settings: &LookSettings, weight: Fade) {
        self.correct_humanoid(node, Humanoid::Gaze, settings.values(target), weight);
    }

    /// Plants a humanoid's feet on the given ground, left and right, or else on what the host answers to probes.
    pub(crate) fn ground_feet(
        &mut self,
        node: u16,
        ground: Option<[Ground; 2]>,
        settings: &FootSettings,
        weight: Fade,
    ) {
        let legs = if ground.is_some() { Humanoid::LegsOnGivenGround } else { Humanoid::Legs };
        self.correct_humanoid(node, legs, settings.values(ground.unwrap_or([Ground::NONE; 2])), weight);
    }

    /// Offers a humanoid to the host's physics, and shows what comes back by `weight` times the settings' blend.
    pub(crate) fn ragdoll(&mut self, node: u16, hands_and_feet: bool, settings: &RagdollSettings, weight: Fade) {
        let body = if hands_and_feet { Humanoid::BodyWithHandsAndFeet } else { Humanoid::Body };
        self.correct_humanoid(node, body, settings.values(), weight);
    }

    /// Makes the calls since the last commit the driver's corrections; with no calls it has none. Every step that
    /// makes such a call must end with this. It costs one comparison while no actor has had a correction.
    #[inline]
    pub(crate) fn commit_corrections(&mut self) {
        self.span.corrections.commit(self.actor.index);
    }

    fn corrected_rig(&self) -> u32 {
        self.span.models_of(self.actor.index)[0].rig(self.t)
    }

    fn correct_humanoid(&mut self, node: u16, part: Humanoid, values: Values, weight: Fade) {
        let rig = self.corrected_rig();
        let shape = self.span.corrections.shapes.humanoid(&self.span.bank, rig, part);
        self.correct(node, shape, values, weight);
    }

    fn correct(&mut self, node: u16, shape: Option<u32>, values: Values, weight: Fade) {
        let weights = [weight.weight(self.now), weight.target()];
        let is_finite = values.iter().chain(&weights).all(|number| number.is_finite());
        if let Some(shape) = shape.filter(|_| is_finite && weights[0].max(weights[1]) > 0.0) {
            // Corrections go by the crowd's time.
            let [from, to] = [self.now, self.until].map(|time| self.moment(time).crowd);
            let is_scaled = self.is_scaled && self.span.time_scale_of(self.actor.index) != TimeScale::NORMAL;
            let weight = if is_scaled { Fade::across(from, to, weights[0], weight.weight(self.until)) } else { weight };
            let entry = Entry::new(node.into(), shape, values, weight, from);
            self.span.corrections.add_to_draft(self.actor.index, entry, [from, to]);
        }
    }
}
