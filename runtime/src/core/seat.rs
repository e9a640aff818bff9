//! Naming one of an actor's models, and a place on it, in a way that lasts while other models come and go.

use super::model::{Model, NO_MODEL};
use super::snapshot::{Archive, Need, Table};
use crate::{Result, Transform};
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::{NO_PARENT, NONE, Tables};

/// Finds one of an actor's models again. Its number will not do, since that changes with the unit's props.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ModelKey {
    /// The name of the prop point or joint that it sits on.
    seat: u32,
    /// Its actor file, or else its mesh. The other is `NONE`.
    definition: u32,
    mesh: u32,
    /// How many earlier models are alike in all that; `NONE` for the root.
    ordinal: u32,
}

impl ModelKey {
    pub const ROOT: Self = Self { seat: NONE, definition: NONE, mesh: NONE, ordinal: NONE };

    /// No model has it.
    pub const NOTHING: Self = Self { ordinal: NONE - 1, ..Self::ROOT };

    /// The key of the first model that is like this one.
    pub fn like(t: &Tables, model: &Model) -> Self {
        let mesh = if model.definition == NONE { model.mesh } else { NONE };
        Self { seat: model.seat_name(t), definition: model.definition, mesh, ordinal: 0 }
    }

    pub fn of(t: &Tables, models: &[Model], place: usize) -> Self {
        if models[place].parent == NO_MODEL {
            return Self::ROOT;
        }
        let first = Self::like(t, &models[place]);
        Self { ordinal: models[1..place].iter().filter(|own| Self::like(t, own) == first).count() as u32, ..first }
    }

    /// The model's place. If it has gone, one that has taken its seat stands in for it, as a damaged turret does.
    #[inline]
    pub fn find(&self, t: &Tables, models: &[Model]) -> Option<usize> {
        if self.ordinal == NONE {
            return (!models.is_empty()).then_some(0);
        }
        let nth = |fits: &dyn Fn(Self) -> bool| {
            (1..models.len()).filter(|&place| fits(Self::like(t, &models[place]))).nth(self.ordinal as usize)
        };
        nth(&|own| own == Self { ordinal: 0, ..*self })
            .or_else(|| nth(&|own| own.seat == self.seat && own.seat != NONE))
    }

    /// Whether two keys are for one model at present. They may differ, if that model stands in for an earlier one.
    #[inline]
    pub fn is_same_model(&self, other: &Self, t: &Tables, models: &[Model]) -> bool {
        self == other || self.find(t, models).is_some_and(|place| other.find(t, models) == Some(place))
    }

    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        let Self { seat, definition, mesh, ordinal } = self;
        a.group("model", |a| {
            a.refer("seat", Table::NAME, seat, Need::Never)?;
            a.refer("file", Table::MODEL, definition, Need::Never)?;
            a.refer("mesh", Table::MESH, mesh, Need::Never)?;
            a.integer("ordinal", ordinal, 0..=NONE)
        })
    }
}

/// Where something sits on a model: on a joint, and then at one of the bank's points from that.
#[derive(Clone, Copy)]
pub(crate) struct Mount {
    /// Or `NO_PARENT`.
    pub joint: u16,
    /// Or `NONE`.
    pub point: u32,
}

impl Mount {
    pub const ORIGIN: Self = Self { joint: NO_PARENT, point: NONE };

    /// A model's prop point of that name, or else its joint.
    pub fn named(t: &Tables, model: &Model, name: u32) -> Option<Self> {
        match t.find_point(t.meshes.get(model.mesh as usize)?, name) {
            Some(point) => Some(Self { joint: t.points[point as usize].joint as u16, point }),
            None => Some(Self { joint: model.joint_named(t, name)?, point: NONE }),
        }
    }

    /// From the point's space to the joint's, or to the model's if there is no joint.
    #[inline]
    pub fn offset(&self, t: &Tables) -> Transform {
        t.points.get(self.point as usize).map_or(Transform::IDENTITY, |point| Transform(point.offset))
    }
}

impl Model {
    /// Where it sits on its parent.
    #[inline]
    pub fn mount(&self) -> Mount {
        Mount { joint: self.joint, point: self.point }
    }

    /// The number of its rig's joint of that name.
    pub fn joint_named(&self, t: &Tables, name: u32) -> Option<u16> {
        let joints = t.rigs.get(self.rig(t) as usize)?.joints.of(t.joints);
        joints.iter().position(|joint| joint.name == name).map(|joint| joint as u16)
    }
}

/// A checked [`Socket`](crate::Socket): a place on one of an actor's models.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Seat {
    pub model: ModelKey,
    /// The name of a prop point or joint, or `NONE` for the model's origin.
    pub name: u32,
    /// From the space of what sits there to the socket's.
    pub offset: Transform,
}

impl Seat {
    pub const ORIGIN: Self = Self { model: ModelKey::ROOT, name: NONE, offset: Transform::IDENTITY };
    /// No number of an offset is larger, so that products of a few of them stay finite.
    pub const LARGEST_OFFSET: f32 = 1e4;

    /// The place of its model, and where on that it is. None if the actor has no such model or socket at present.
    pub fn find(&self, t: &Tables, models: &[Model]) -> Option<(usize, Mount)> {
        let place = self.model.find(t, models)?;
        Some((place, if self.name == NONE { Mount::ORIGIN } else { Mount::named(t, &models[place], self.name)? }))
    }

    pub fn transfer(&mut self, a: &mut Archive) -> Result<()> {
        let Self { model, name, offset } = self;
        model.transfer(a)?;
        // With no name it would be the model's origin.
        if a.refer_or_lose("socket", Table::NAME, name, Need::Never)? {
            *model = ModelKey::NOTHING;
        }
        offset
            .0
            .iter_mut()
            .try_for_each(|number| a.number("offset", number, -Self::LARGEST_OFFSET..=Self::LARGEST_OFFSET))
    }
}
