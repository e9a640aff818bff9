//! A body in a snapshot. Its models follow from it, so they are resolved again.

use super::changes::{MAX_HIDDEN, MAX_PROPS};
use super::{AddedProp, Bodies, BodyCommand, Dice, Hidden};
use crate::Result;
use crate::core::model::{Model, NO_MODEL};
use crate::core::seat::Seat;
use crate::core::snapshot::{Archive, Need, Sort, Table};
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::{MAX_MODELS, NONE, Tables};

/// More than a spawn can ask for and draw.
const MAX_STORED_NAMES: usize = 8192;

impl AddedProp {
    const BLANK: Self = Self { definition: NONE, mesh: NONE, seat: Seat::ORIGIN };

    fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        let Self { definition, mesh, seat } = self;
        a.refer("file", Table::MODEL, definition, Need::IfThere)?;
        a.refer("mesh", Table::MESH, mesh, Need::IfThere)?;
        a.ensure((*definition == NONE) != (*mesh == NONE), "a prop is either a model or a mesh")?;
        seat.transfer(a)
    }
}

impl Hidden {
    /// Tells whether the bank has it.
    fn transfer(&mut self, a: &mut Archive, need: Need) -> Result<bool> {
        if a.comes_next("model")? {
            *self = Self::Model(NONE);
        }
        let (key, table, index) = match self {
            Self::Mesh(mesh) => ("mesh", Table::MESH, mesh),
            Self::Model(model) => ("model", Table::MODEL, model),
        };
        a.refer(key, table, index, need).map(|()| *index != NONE)
    }
}

impl BodyCommand {
    pub const BLANK: Self = Self::Show(Hidden::Mesh(NONE));

    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        let (add, remove) = (Self::AddProp(AddedProp::BLANK), Self::RemoveProp(AddedProp::BLANK));
        a.variant(
            "change",
            self,
            &[("add", add), ("remove", remove), ("hide", Self::Hide(Hidden::Mesh(NONE))), ("show", Self::BLANK)],
        )?;
        match self {
            Self::AddProp(prop) | Self::RemoveProp(prop) => prop.transfer(a),
            Self::Hide(part) | Self::Show(part) => part.transfer(a, Need::Always).map(drop),
        }
    }
}

/// What tells one of a unit's models in any bank: its actor file, its parent, and the prop point that it sits on.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StoredModel {
    definition: u32,
    point: u32,
    parent: u16,
    /// 1 if it shares its wearer's pose, and otherwise 0. Poses are compared only when clips change, so this does not follow
    /// from the layers alone.
    shares_pose: u16,
}

/// For each stored model, the place of the one among `present` that carries it on, or `NO_MODEL`.
fn follow_models(stored: &[StoredModel], present: &[StoredModel]) -> Vec<u16> {
    let is_new =
        |own: &StoredModel| !stored.iter().any(|old| (old.definition, old.point) == (own.definition, own.point));
    let mut vacant: Vec<_> = present.iter().map(|own| Some((*own, is_new(own)))).collect();
    // The root is the root whatever its file.
    let mut places: Vec<u16> = vec![0];
    for model in stored.iter().skip(1) {
        let model =
            StoredModel { parent: places.get(usize::from(model.parent)).copied().unwrap_or(NO_MODEL), ..*model };
        let mut take = |fits: &dyn Fn(&(StoredModel, bool)) -> bool| {
            (1..vacant.len()).find(|&at| vacant[at].take_if(|own| fits(own)).is_some())
        };
        // Failing itself, it is carried on by a file that is new on its point, as it would be if it were renamed.
        let is_heir =
            |&(own, is_new): &(StoredModel, bool)| is_new && (own.parent, own.point) == (model.parent, model.point);
        places.push(
            take(&|(own, _)| own.is_same(&model)).or_else(|| take(&is_heir)).map_or(NO_MODEL, |place| place as u16),
        );
    }
    places
}

impl StoredModel {
    /// The model at `place` among its actor's.
    #[inline]
    fn of(t: &Tables, (place, model): (usize, &Model)) -> Self {
        let shares_pose = (usize::from(model.pose) != place).into();
        Self { definition: model.definition, point: model.seat_name(t), parent: model.parent, shares_pose }
    }

    #[inline]
    fn is_same(&self, other: &Self) -> bool {
        (self.definition, self.point, self.parent) == (other.definition, other.point, other.parent)
    }

    fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        let Self { definition, point, parent, shares_pose } = self;
        a.refer("model", Table::MODEL, definition, Need::Never)?;
        a.integer("parent", parent, 0..=NO_MODEL)?;
        a.refer("point", Table::NAME, point, Need::Never)?;
        if a.version() >= 2 {
            *shares_pose = a.has("shares_pose", *shares_pose != 0)?.into();
        }
        Ok(())
    }
}

/// How the models of a snapshot carry on among those that were resolved from it. One serves for each actor in turn.
#[derive(Default)]
pub(crate) struct Heirs {
    stored: Vec<StoredModel>,
    /// For each stored model, the place of the one that carries it on, or `NO_MODEL`.
    pub places: Vec<u16>,
    /// For each model, whether it shared its wearer's pose. Empty if that is not known.
    pub shares: Vec<bool>,
}

impl Heirs {
    /// Lists a body's models, so that layers can name them by their numbers in any bank. In writing they are those of its
    /// look, and in reading those that it resolves to now.
    pub fn transfer(&mut self, a: &mut Archive, models: &[Model]) -> Result<()> {
        let (t, Self { stored, places, shares }) = (a.t, self);
        let present = || models.iter().enumerate().map(|model| StoredModel::of(t, model));
        stored.clear();
        a.shared_list(("models", Sort::BodyModel), present(), (stored, MAX_MODELS), |a, model| model.transfer(a))?;
        shares.clear();
        if !a.is_patched && a.version() >= 2 {
            shares.extend(stored.iter().map(|model| model.shares_pose != 0));
        }
        let is_unchanged =
            || stored.len() == models.len() && present().zip(&*stored).all(|(own, old)| own.is_same(old));
        if a.is_reading() && !is_unchanged() {
            *places = follow_models(stored, &Vec::from_iter(present()));
        } else {
            places.clear();
            places.extend(0..models.len() as u16);
        }
        Ok(())
    }
}

impl Bodies {
    /// A unit's root model. `template` may be `NONE`.
    pub fn transfer_root(&mut self, a: &mut Archive, index: u32, template: u32) -> Result<()> {
        let root = &mut self.bodies[index].root;
        a.refer("model", Table::MODEL, root, if template == NONE { Need::Always } else { Need::Never })?;
        // The template may have been given another actor file, or have been replaced.
        let roots =
            a.t.units.get(template as usize).filter(|_| a.is_reading()).map(|template| template.models.of(a.t.indices));
        if let Some(roots) = roots.filter(|roots| !roots.contains(root)) {
            a.ensure(a.is_patched, "the model is not the unit's")?;
            *root = roots[0];
        }
        Ok(())
    }

    /// What chooses a unit's variants, but for its state.
    pub fn transfer_choices(&mut self, a: &mut Archive, index: u32) -> Result<()> {
        let body = &mut self.bodies[index];
        body.dice = Dice(a.seed(body.dice.0)?);
        body.selections.iter_mut().try_for_each(|name| a.refer("selection", Table::NAME, name, Need::Never))?;
        let (named, drawn) = self.indices.get(body.names).split_at(body.named as usize);
        let read = &mut self.edited_indices;
        let mut transfer_names = |key, written: &[u32], read: &mut Vec<u32>| {
            a.shared_list((key, Sort::Variant), written.iter().copied(), (read, MAX_STORED_NAMES), |a, name| {
                a.refer("variant", Table::NAME, name, Need::Never)
            })
            .map(|()| read.retain(|&name| name != NONE))
        };
        read.clear();
        transfer_names("named", named, read)?;
        let named = read.len() as u32;
        transfer_names("drawn", drawn, read)?;
        if a.is_reading() {
            body.named = named;
            self.indices.set(&mut body.names, read);
        }
        Ok(())
    }

    /// The props that the game has added, and the meshes that it has hidden.
    pub fn transfer_changes(&mut self, a: &mut Archive, index: u32) -> Result<()> {
        let body = &mut self.bodies[index];
        let mut props = self.props.get(body.props).to_vec();
        let mut hidden =
            Vec::from_iter(self.indices.get(body.hidden).iter().map(|&word| Some(Hidden::from_word(word))));
        a.list("props", &mut props, (MAX_PROPS, AddedProp::BLANK), |a, prop| prop.transfer(a))?;
        a.list("hidden", &mut hidden, (MAX_HIDDEN, None), |a, listed| {
            let mut part = listed.unwrap_or(Hidden::Mesh(NONE));
            part.transfer(a, Need::Never).map(|exists| *listed = exists.then_some(part))
        })?;
        self.props.set(&mut body.props, &props);
        self.indices.set(&mut body.hidden, &Vec::from_iter(hidden.into_iter().flatten().map(Hidden::to_word)));
        Ok(())
    }
}
