//! Layers of [`Stage::OVERLAY`](crate::Stage::OVERLAY), which cover the first model's pose whatever drives the actor.

use super::flips::{Change, Signed, words_for};
use super::{Side, Span};
use crate::ActorId;
use crate::core::layer::{Layer, MAX_FADING};
use crate::core::model::{Model, is_posed_with};
use crate::core::pool::{PerActor, Room, copies, lists};
use crate::pose::kernel::{Flips, Standing};

/// One that plays, and those that fade out.
pub(crate) const MAX_OVERLAYS: usize = 1 + MAX_FADING;

#[derive(Default)]
pub(super) struct Lists {
    pub layers: PerActor<Layer>,
    /// For each layer in order, or none.
    pub flips: PerActor<Flips>,
}

/// An actor's overlays are set at the start of a turn. In the middle of it, the last can only start to fade out.
#[derive(Default)]
pub(crate) struct Overlays {
    pub(super) latest: Lists,
    /// Those that it had before that fade.
    earlier: Lists,
}

copies!(Lists: layers, flips);
lists!(Lists: layers, flips);
copies!(Overlays: latest, earlier);
lists!(Overlays: latest, earlier);

impl Lists {
    fn get(&self, actor: u32) -> Signed<'_> {
        Signed::new(self.layers.get(actor), self.flips.get(actor))
    }

    fn set(&mut self, actor: u32, Signed { layers, flips, .. }: Signed) {
        self.layers.set(actor, layers);
        self.flips.set(actor, flips);
    }
}

impl Overlays {
    /// As they are at the turn's end.
    #[inline]
    pub fn get(&self, actor: u32) -> &[Layer] {
        self.latest.layers.get(actor)
    }

    pub(super) fn at(&self, actor: u32, time: i64) -> Signed<'_> {
        let (latest, earlier) = (self.latest.get(actor), self.earlier.get(actor));
        let is_early = latest.layers.last().is_some_and(|last| time < last.fade.start());
        if is_early && !earlier.layers.is_empty() { earlier } else { latest }
    }

    pub fn layers_at(&self, actor: u32, time: i64) -> &[Layer] {
        self.at(actor, time).layers
    }

    pub(super) fn forget(&mut self, actor: u32) {
        self.latest.set(actor, Signed::default());
        self.earlier.set(actor, Signed::default());
    }
}

impl Span {
    /// Whether the actor has overlays that cover a model's pose.
    #[inline]
    pub(crate) fn is_overlaid(&self, actor: u32, models: &[Model], model: &Model) -> bool {
        let t = self.bank.tables();
        let fits =
            |first: &Layer| t.clips[first.clip as usize].rig == model.rig(t) && is_posed_with(t, models, model, 0);
        self.overlays.get(actor).first().is_some_and(fits)
    }

    /// The overlays that cover a model's pose at a time.
    #[inline]
    pub(crate) fn overlays_of(&self, actor: u32, models: &[Model], model: &Model, time: i64) -> &[Layer] {
        if self.is_overlaid(actor, models, model) { self.overlays.layers_at(actor, time) } else { &[] }
    }

    /// Gives the actor these overlays from `now` on. A later instant than the turn's start is that at which the last of
    /// them starts to fade out. Its signs must have been [held](Self::hold_signs) since before it had any.
    pub(crate) fn set_overlays(&mut self, actor: ActorId, now: i64, layers: &[Layer]) {
        let (index, mut settler) = (actor.index, std::mem::take(&mut self.settler));
        let look = self.find_view(actor, now, Side::After).ok().flatten();
        let (t, old) = (self.bank.tables(), self.overlays.latest.get(index));
        settler.settled.clear();
        if let (Some(look), Some(first)) = (look, layers.first())
            && look.models()[0].rig(t) == t.clips[first.clip as usize].rig
        {
            let old = if old.flips.is_empty() { Signed::default() } else { old };
            let change = Change { now, old, new: layers, continuing: Standing::Kept, below: Signed::of(look, 0) };
            settler.settle(&self.bank, &self.masks, words_for(t, first), &change);
        }
        let Overlays { latest, earlier } = &mut self.overlays;
        earlier.set(index, if now > self.start { latest.get(index) } else { Signed::default() });
        latest.set(index, Signed::new(layers, &settler.settled));
        self.looks[index as usize].holds_signs &= !layers.is_empty();
        self.settler = settler;
    }
}
