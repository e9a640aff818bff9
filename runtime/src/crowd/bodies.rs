//! What an actor's body is at present, which commands are checked against.

use super::Crowd;
use super::drivers::check_rig;
use super::roster::Life;
use crate::core::model::Model;
use crate::{ActorId, Name, Result};
use throng_formats::bank::{NONE, Variant};

impl Crowd {
    /// `body` may be `NONE`.
    pub(super) fn is_unit_body(&self, body: u32) -> bool {
        self.bodies.bodies.get(body).is_some_and(|body| body.root != NONE)
    }

    /// Must come before [`Self::present_models`]. An actor that is still to appear has no look to take them from.
    #[inline]
    pub(super) fn prepare_models(&mut self, index: u32) {
        let slot = &self.roster.slots[index as usize];
        if slot.life != Life::Alive && slot.body != NONE {
            self.bodies.resolve(
                self.bank.tables(),
                slot.body,
                self.drivers.units.states.idle,
                self.span.meshes_of(slot.kind),
            );
        }
    }

    /// The models that an actor has at the present time, or that it will appear with. There is at least one.
    #[inline]
    pub(super) fn present_models(&self, index: u32) -> &[Model] {
        match &self.roster.slots[index as usize] {
            slot if slot.life == Life::Alive => self.span.models_of(index),
            slot if slot.body != NONE => &self.bodies.models,
            slot => self.span.meshes_of(slot.kind),
        }
    }

    /// The rig of the first of the [present models](Self::present_models), or `NONE`.
    #[inline]
    pub(super) fn rig_of(&self, index: u32) -> u32 {
        match &self.roster.slots[index as usize] {
            slot if slot.body == NONE => self.span.kinds[slot.kind as usize].rig,
            _ => self.present_models(index)[0].rig(self.bank.tables()),
        }
    }

    pub(super) fn check_rig(&self, index: u32, rig: u32) -> Result<()> {
        check_rig(self.bank.tables(), rig, self.rig_of(index))
    }

    /// Whether any variant of the actor, or of a prop that it can have, has an animation for a state. A unit that is put
    /// in a state that it lacks plays `idle`.
    ///
    /// # Errors
    /// If the id is stale, or the name is another bank's.
    pub fn has_state(&self, actor: ActorId, state: Name) -> Result<bool> {
        let (t, state) = (self.bank.tables(), state.checked(&self.bank)?);
        let plays = |variant: &Variant| {
            variant.animations.of(t.animations).iter().any(|own| own.state == state && own.clip != NONE)
        };
        Ok(self.variants_of(actor)?.into_iter().any(plays))
    }

    /// Whether the actor, or a prop that it can have, has a variant of that name. Selecting one that it lacks changes
    /// nothing.
    ///
    /// # Errors
    /// If the id is stale, or the name is another bank's.
    pub fn has_variant(&self, actor: ActorId, variant: Name) -> Result<bool> {
        let name = variant.checked(&self.bank)?;
        Ok(self.variants_of(actor)?.iter().any(|variant| variant.name == name))
    }

    fn variants_of(&self, actor: ActorId) -> Result<Vec<&Variant>> {
        let body = self.roster.get(actor)?.body;
        Ok(self.bank.variants_under(if body == NONE { Vec::new() } else { self.bodies.files_of(body) }))
    }
}
