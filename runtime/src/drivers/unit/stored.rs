//! A unit in a snapshot. Its models follow from its state, so they are resolved again, not stored.

use super::Selection;
use super::control::{Action, Order, Succession, share_poses};
use super::draw::Dice;
use super::report::missile;
use super::state::{SELECTIONS, Unit, Units};
use crate::Result;
use crate::core::clock::{SwingOrder, Wrap};
use crate::core::layer::{Layer, MAX_LAYERS, Timing, Watch};
use crate::core::model::chosen_variants;
use crate::core::model::{Model, NO_MODEL};
use crate::core::pool::Block;
use crate::core::snapshot::{Archive, Need, Table};
use crate::core::time::MILLION;
use crate::crowd::Visit;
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
        // The template may have been given another actor file, or have been replaced.
        let roots = a.t.units.get(self.template as usize).map(|template| template.models.of(a.t.indices));
        if let Some(roots) = roots.filter(|roots| !roots.contains(&self.root)) {
            a.ensure(a.is_patched, "the model is not the unit's")?;
            self.root = roots[0];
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

/// For each stored model, the place of the one among `seats` that carries it on, or `NO_MODEL`.
fn follow_seats(stored: &[Seat], seats: &[Seat]) -> Vec<u16> {
    let mut vacant: Vec<_> = seats.iter().copied().map(Some).collect();
    // The root is the root whatever its file.
    let mut places: Vec<u16> = vec![0];
    for seat in stored.iter().skip(1) {
        let seat = Seat { parent: places.get(usize::from(seat.parent)).copied().unwrap_or(NO_MODEL), ..*seat };
        let mut take =
            |fits: &dyn Fn(&Seat) -> bool| (1..vacant.len()).find(|&at| vacant[at].take_if(|own| fits(own)).is_some());
        // Failing itself, it is carried on by a file that is new on its point, as it would be if it were renamed.
        let is_heir = |own: &Seat| {
            let is_new = !stored.iter().any(|old| (old.definition, old.point) == (own.definition, own.point));
            (own.parent, own.point) == (seat.parent, seat.point) && is_new
        };
        places.push(take(&|own| *own == seat).or_else(|| take(&is_heir)).map_or(NO_MODEL, |place| place as u16));
    }
    places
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
        let (t, (unit, names)) = (a.t, &mut self.units[index]);
        let projectile = self.resolver.resolve(t, unit, self.names.get(*names), &mut self.models);
        let models = &mut self.models;
        let seats: Vec<Seat> = models.iter().map(|model| Seat::of(t, model)).collect();
        // Poses are compared only when clips change, so which are shared does not follow from the layers alone.
        let shares = (0..).zip(span.models_of(actor)).map(|(place, model)| model.pose != place);
        let mut stored: Vec<(Seat, bool)> = seats.iter().copied().zip(shares).collect();
        let blank = (Seat { definition: NONE, parent: 0, point: NONE }, false);
        a.list("models", &mut stored, (MAX_MODELS, blank), |a, (seat, shares_pose)| {
            a.refer("model", Table::MODEL, &mut seat.definition, Need::Never)?;
            a.integer("parent", &mut seat.parent, 0..=NO_MODEL)?;
            a.refer("point", Table::NAME, &mut seat.point, Need::Never)?;
            if a.version() >= 2 { a.flag("shares_pose", shares_pose) } else { Ok(()) }
        })?;
        let (stored, shares): (Vec<Seat>, Vec<bool>) = stored.into_iter().unzip();
        let places = follow_seats(&stored, &seats);

        span.layers_of(actor).clone_into(layers);
        a.list("layers", layers, (MAX_MODELS * 8, Layer::zeroed()), |a, layer| {
            a.integer("model", &mut layer.model, 0..=NO_MODEL)?;
            layer.model = places.get(usize::from(layer.model)).copied().unwrap_or(NO_MODEL);
            let model = models.get(usize::from(layer.model)).filter(|model| model.skin != NONE || model.animated != 0);
            layer.transfer(a)?;
            a.refer("clip", Table::CLIP, &mut layer.clip, Need::Never)?;
            let mut animation = layer.animation();
            transfer_animation(a, &mut animation, model)?;
            *layer = layer.with_animation(animation);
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
            unit.projectile = missile(t, unit, models, layers, projectile);
            if a.is_patched || a.version() < 2 {
                share_poses(t, models, layers, |_| true);
            } else {
                for place in (0..models.len()).filter(|&place| shares.get(place) == Some(&true)) {
                    let parent = models.get(usize::from(models[place].parent));
                    let pose = parent.filter(|parent| parent.skin != NONE && parent.rig(t) == models[place].rig(t));
                    a.ensure(pose.is_some(), "a model cannot share that pose")?;
                    models[place].pose = pose.map_or(place as u16, |parent| parent.pose);
                }
            }
            span.set_models(actor, a.now, models);
            span.set_layers(actor, a.now, layers);
        }
        Ok(())
    }

    /// Gives a unit the clips, speeds and markers that its state has in a patched bank.
    pub fn reload(&mut self, index: u32, visit: &mut Visit) {
        self.rebuild(index, Succession::Retime, 0, visit);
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
