//! A unit's state, commands and layers in a snapshot.

use super::control::{Action, Succession, UnitCommand};
use super::is_driven;
use super::report::missile;
use super::state::{Unit, Units};
use crate::body::{Dice, SELECTIONS};
use crate::core::clock::{CheckedAttack, Wrap};
use crate::core::layer::{Layer, MAX_LAYERS, Timing, Watch};
use crate::core::model::{Model, NO_MODEL, chosen_variants};
use crate::core::snapshot::{Archive, Need, Sort, Table};
use crate::core::time::MILLION;
use crate::drivers::{ActorParts, Turn};
use crate::{Result, Selection, Stage};
use bytemuck::Zeroable;
use throng_formats::bank::{MAX_DURATION_US, MAX_MODELS, NONE};

impl UnitCommand {
    pub const BLANK: Self =
        Self { action: Action::Free { state: NONE, pace: 0, wrap: Wrap::Loop }, fade: 0, restart: false };

    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        let attack = Action::Attack { state: NONE, swing: CheckedAttack::BLANK };
        let select = Action::Select { selection: Selection(0), variant: NONE };
        a.variant("action", &mut self.action, &[("free", Self::BLANK.action), ("attack", attack), ("select", select)])?;
        match &mut self.action {
            Action::Free { state, pace, wrap } => {
                a.refer("state", Table::NAME, state, Need::IfThere)?;
                a.integer("pace", pace, -i32::MAX..=i32::MAX)?;
                wrap.transfer(a)?;
            }
            Action::Attack { state, swing } => {
                a.refer("state", Table::NAME, state, Need::IfThere)?;
                swing.transfer(a)?;
            }
            Action::Select { selection, variant } => {
                a.integer("selection", &mut selection.0, 0..=SELECTIONS as u8 - 1)?;
                a.refer("variant", Table::NAME, variant, Need::Never)?;
            }
        }
        a.integer("fade", &mut self.fade, 0..=MAX_DURATION_US)?;
        a.flag("restart", &mut self.restart)
    }
}

impl Units {
    /// A unit's state, with its body's fields among its own.
    pub(super) fn transfer_state(&mut self, a: &mut Archive, index: &mut u32, actor: ActorParts) -> Result<()> {
        if a.is_reading() {
            *index = self.units.insert(Unit::new(actor.template, Dice(None), false));
        }
        let Unit { state, pace, desync, wrap, desyncs, just_entered, id, ids_vary, template: _, projectile, dice } =
            &mut self.units[*index];
        a.refer("state", Table::NAME, state, Need::IfThere)?;
        a.integer("pace", pace, -i32::MAX..=i32::MAX)?;
        a.integer("desync", desync, 0..=2 * MILLION)?;
        wrap.transfer(a)?;
        a.flag("desyncs", desyncs)?;
        a.flag("just_entered", just_entered)?;
        a.refer("id", Table::NAME, id, Need::Never)?;
        a.flag("ids_vary", ids_vary)?;
        actor.bodies.transfer_root(a, actor.body, actor.template)?;
        a.refer("projectile", Table::MODEL, projectile, Need::Never)?;
        actor.bodies.transfer_choices(a, actor.body)?;
        let body = &mut actor.bodies.bodies[actor.body];
        (*dice, body.desyncs) = (body.dice, *desyncs);
        Ok(())
    }

    pub(super) fn resume_state(&mut self, index: u32, is_patched: bool, turn: &mut Turn) -> Result<i64, &'static str> {
        turn.draft_layers();
        if !turn.attack.is_on() && turn.draft.iter().any(|layer| layer.timing == Timing::ATTACK) {
            return Err("a layer's attack is missing");
        }
        if is_patched {
            self.rebuild(index, Succession::Retime, 0, turn);
            return Ok(turn.settle());
        }
        let (unit, models) = (&mut self.units[index], turn.span.models_of(turn.actor.index));
        unit.projectile = missile(turn.t, unit, models, turn.draft, turn.bodies.bodies[turn.body].projectile);
        Ok(turn.next_due())
    }
}

/// The layers that a unit's states have given its `models`. `places` has the place among those of each stored model.
pub(crate) fn transfer_layers(
    a: &mut Archive,
    layers: &mut Vec<Layer>,
    models: &[Model],
    places: &[u16],
) -> Result<()> {
    let t = a.t;
    a.list("layers", layers, (MAX_MODELS * 8, Layer::zeroed()), |a, layer| {
        a.integer("model", &mut layer.model, 0..=NO_MODEL)?;
        layer.model = places.get(usize::from(layer.model)).copied().unwrap_or(NO_MODEL);
        let any_model = models.get(usize::from(layer.model));
        let model = any_model.filter(|model| is_driven(model));
        layer.transfer(a)?;
        a.refer("clip", Table::CLIP, &mut layer.clip, Need::Never)?;
        let mut animation = layer.animation();
        transfer_animation(a, &mut animation, model)?;
        *layer = layer.with_animation(animation);
        if !a.is_reading() {
            return Ok(());
        }
        let rig = t.clips.get(layer.clip as usize).map_or(NONE, |clip| clip.rig);
        match model {
            Some(model) if rig == model.rig(t) => {}
            // Resuming gives it its animation's clip.
            Some(model) if a.is_patched && layer.is_live() => layer.clip = t.meshes[model.mesh as usize].still,
            _ if a.is_patched || any_model.is_some_and(|model| model.has(Model::WORN) && !is_driven(model)) => {
                layer.model = NO_MODEL
            }
            _ => a.ensure(false, "the clip is not for the model")?,
        }
        a.ensure(layer.stage == Stage::BASE && !layer.timing.is_stepped(), "the layer is no unit's")
    })?;
    if !a.is_reading() {
        return Ok(());
    }
    layers.retain(|layer| layer.model != NO_MODEL);
    if !layers.is_sorted_by_key(|layer| layer.model) {
        layers.sort_by_key(|layer| layer.model);
    }
    let is_sound = |own: &[Layer]| {
        let is_quiet = |layer: &Layer| layer.watch == Watch::NOTHING && layer.timing != Timing::ATTACK;
        own.len() <= MAX_LAYERS / 2 && own[..own.len() - 1].iter().all(is_quiet)
    };
    a.ensure(layers.chunk_by(|a, b| a.model == b.model).all(is_sound), "a model's layers do not go together")
}

/// In a patched bank, it is the model's animation that is most alike.
fn transfer_animation(a: &mut Archive, place: &mut u32, model: Option<&Model>) -> Result<()> {
    let t = a.t;
    let [mut state, mut id, mut clip] = [NONE; 3];
    a.shared("animation", Sort::Animation, place, |a, place| {
        if let Some(own) = t.animations.get(*place as usize).filter(|_| !a.is_reading()) {
            [state, id, clip] = [own.state, own.id, own.clip];
        }
        a.group("animation", |a| {
            a.refer("state", Table::NAME, &mut state, Need::Never)?;
            a.refer("id", Table::NAME, &mut id, Need::Never)?;
            a.refer("clip", Table::CLIP, &mut clip, Need::Never)?;
            a.integer("index", place, 0..=NONE)
        })
    })?;
    if a.is_patched {
        let variants = model.into_iter().flat_map(|model| chosen_variants(t, model.definition, model.choices));
        let own = variants
            .flat_map(|variant| variant.animations.indices())
            .map(|index| (index, &t.animations[index as usize]));
        let alike = own.filter(|(_, own)| own.state == state && own.clip != NONE);
        *place = alike.max_by_key(|(_, own)| (own.clip == clip, own.id == id)).map_or(NONE, |(index, _)| index);
    }
    a.ensure(*place == NONE || (*place as usize) < t.animations.len(), "the animation is out of range")
}
