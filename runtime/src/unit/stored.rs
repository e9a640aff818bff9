//! A unit in a snapshot. Its models follow from its state, so they are resolved again, not stored.

use super::Selection;
use super::control::{Action, Order, Succession, share_poses};
use super::draw::Dice;
use super::resolve::chosen_variants;
use super::state::{SELECTIONS, Unit, Units};
use crate::Result;
use crate::clock::{SwingOrder, Wrap};
use crate::crowd::Visit;
use crate::layer::{Layer, MAX_LAYERS, Timing, Watch};
use crate::model::{Model, NO_MODEL};
use crate::pool::Block;
use crate::snapshot::{Archive, Need, Table};
use crate::time::MILLION;
use crate::{Span, Stage};
use bytemuck::Zeroable;
use throng_formats::bank::{MAX_DURATION_US, MAX_MODELS, NONE, Tables};

/// More than a spawn can ask for and draw.
const MAX_STORED_NAMES: usize = 8192;

impl Order {
    pub const BLANK: Self =
        Self { action: Action::Free { state: NONE, pace: 0, wrap: Wrap::Loop }, fade: 0, restart: false };

    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        let attack = Action::Attack { state: NONE, swing: SwingOrder::BLANK };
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

impl Unit {
    fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        a.refer("state", Table::NAME, &mut self.state, Need::IfThere)?;
        a.integer("pace", &mut self.pace, -i32::MAX..=i32::MAX)?;
        a.integer("desync", &mut self.desync, 0..=2 * MILLION)?;
        self.wrap.transfer(a)?;
        a.flag("desyncs", &mut self.desyncs)?;
        a.flag("just_entered", &mut self.just_entered)?;
        a.refer("id", Table::NAME, &mut self.id, Need::Never)?;
        a.flag("ids_vary", &mut self.ids_vary)?;
        a.refer("model", Table::MODEL, &mut self.root, if self.template == NONE { Need::Always } else { Need::Never })?;
        if self.root == NONE {
            a.ensure(a.is_patched, "the unit has no model")?;
            self.root = a.t.units[self.template as usize].models.of(a.t.indices)[0];
        }
        a.refer("projectile", Table::MODEL, &mut self.projectile, Need::Never)?;
        self.dice = Dice(a.seed(self.dice.0)?);
        self.selections.iter_mut().try_for_each(|name| a.refer("selection", Table::NAME, name, Need::Never))
    }
}

/// What tells one of a unit's models in any bank: its actor file, its parent, and the prop point that it sits on.
#[derive(Clone, Copy, PartialEq)]
struct Seat {
    definition: u32,
    parent: u16,
    point: u32,
}

impl Seat {
    fn of(t: &Tables, model: &Model) -> Self {
        let point = t.props.get(model.prop as usize).map_or(NONE, |prop| prop.point);
        Self { definition: model.definition, parent: model.parent, point }
    }
}

impl Units {
    /// What a unit has from the call that spawns it. In reading, `index` gets a new unit of that template.
    pub fn transfer(&mut self, a: &mut Archive, index: &mut u32, template: u32) -> Result<()> {
        if a.is_reading() {
            *index = self.units.insert((Unit::new(template, NONE, Dice(None)), Block::default()));
        }
        let (unit, block) = &mut self.units[*index];
        unit.transfer(a)?;
        let (named, drawn) = self.names.get(*block).split_at(unit.named as usize);
        let mut lists = [("named", named.to_vec()), ("drawn", drawn.to_vec())];
        for (key, names) in &mut lists {
            a.list(key, names, (MAX_STORED_NAMES, NONE), |a, name| a.refer("variant", Table::NAME, name, Need::Never))?;
            names.retain(|&name| name != NONE);
        }
        let [(_, named), (_, drawn)] = lists;
        unit.named = named.len() as u32;
        self.names.set(block, &[named, drawn].concat());
        Ok(())
    }

    /// The models and layers of a unit that has been spawned. `layers` is room to work in.
    pub fn transfer_look(
        &mut self,
        a: &mut Archive,
        index: u32,
        span: &mut Span,
        actor: u32,
        layers: &mut Vec<Layer>,
    ) -> Result<()> {
        let (t, (unit, names)) = (a.t, &self.units[index]);
        self.resolver.resolve(t, unit, self.names.get(*names), &mut self.models);
        let models = &mut self.models;
        let mut seats: Vec<Seat> = models.iter().map(|model| Seat::of(t, model)).collect();
        let mut vacant: Vec<_> = seats.iter().copied().map(Some).collect();
        a.list("models", &mut seats, (MAX_MODELS, Seat { definition: NONE, parent: 0, point: NONE }), |a, seat| {
            a.refer("model", Table::MODEL, &mut seat.definition, Need::Never)?;
            a.integer("parent", &mut seat.parent, 0..=NO_MODEL)?;
            a.refer("point", Table::NAME, &mut seat.point, Need::Never)
        })?;
        // Where each stored model is now. The root is the root whatever its file.
        let mut places: Vec<u16> = vec![0];
        for seat in seats.iter().skip(1) {
            let seat = Seat { parent: places.get(usize::from(seat.parent)).copied().unwrap_or(NO_MODEL), ..*seat };
            let place = (1..vacant.len()).find(|&place| vacant[place].take_if(|own| *own == seat).is_some());
            places.push(place.map_or(NO_MODEL, |place| place as u16));
        }

        span.layers_of(actor).clone_into(layers);
        a.list("layers", layers, (MAX_MODELS * 8, Layer::zeroed()), |a, layer| {
            a.integer("model", &mut layer.model, 0..=NO_MODEL)?;
            layer.model = places.get(usize::from(layer.model)).copied().unwrap_or(NO_MODEL);
            let model = models.get(usize::from(layer.model)).filter(|model| model.skin != NONE || model.animated != 0);
            layer.transfer(a)?;
            a.refer("clip", Table::CLIP, &mut layer.clip, Need::Never)?;
            transfer_animation(a, &mut layer.animation, model)?;
            let rig = t.clips.get(layer.clip as usize).map_or(NONE, |clip| clip.rig);
            match model {
                Some(model) if rig == model.rig(t) => {}
                // The reload that follows gives it its animation's clip.
                Some(model) if a.is_patched && layer.is_live() => layer.clip = t.meshes[model.mesh as usize].still,
                _ if a.is_patched => layer.model = NO_MODEL,
                _ => a.ensure(false, "the clip is not for the model")?,
            }
            a.ensure(layer.stage == Stage::BASE && !layer.timing.is_stepped(), "the layer is no unit's")
        })?;
        layers.retain(|layer| layer.model != NO_MODEL);
        layers.sort_by_key(|layer| layer.model);
        let is_sound = |own: &[Layer]| {
            let is_quiet = |layer: &Layer| layer.watch == Watch::NOTHING && layer.timing != Timing::ATTACK;
            own.len() <= MAX_LAYERS / 2 && own[..own.len() - 1].iter().all(is_quiet)
        };
        a.ensure(layers.chunk_by(|a, b| a.model == b.model).all(is_sound), "a model's layers do not go together")?;
        if a.is_reading() {
            share_poses(t, models, layers);
            span.set_models(actor, a.now, models);
            span.set_layers(actor, a.now, layers);
        }
        Ok(())
    }

    /// Gives a unit the clips, speeds and markers that its state has in a patched bank.
    pub fn reload(&mut self, index: u32, visit: &mut Visit) {
        self.rebuild(index, Succession::Reload, 0, visit);
    }
}

/// In a patched bank, it is the model's animation that is most alike.
fn transfer_animation(a: &mut Archive, place: &mut u32, model: Option<&Model>) -> Result<()> {
    let t = a.t;
    let own = t.animations.get(*place as usize).filter(|_| !a.is_reading());
    let [mut state, mut id, mut clip] = own.map_or([NONE; 3], |own| [own.state, own.id, own.clip]);
    a.group("animation", |a| {
        a.refer("state", Table::NAME, &mut state, Need::Never)?;
        a.refer("id", Table::NAME, &mut id, Need::Never)?;
        a.refer("clip", Table::CLIP, &mut clip, Need::Never)?;
        a.integer("index", place, 0..=NONE)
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
