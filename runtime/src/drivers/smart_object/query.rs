//! What is asked, and about what.

use super::{ClassId, FragmentId, HelperSetId, LeadId, Location, TagId};
use crate::Name;

/// Something in the game's world that actors can use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Object {
    pub(crate) id: u64,
    pub(crate) set: Option<HelperSetId>,
    pub(crate) location: Location,
}

impl Object {
    /// An object with helpers. `id` is the game's own, which claims and the [`World`](super::World) know it by.
    pub fn new(id: u64, set: HelperSetId, location: impl Into<Location>) -> Self {
        Self { id, set: Some(set), location: location.into() }
    }

    /// Any entity, whose pivot acts as a nameless lead helper.
    pub fn pivot(id: u64, location: impl Into<Location>) -> Self {
        Self { id, set: None, location: location.into() }
    }
}

/// What one actor at a time can claim: a lead helper of an object, or its pivot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub(crate) object: u64,
    pub(crate) lead: Option<LeadId>,
}

impl Place {
    /// With no lead, it is the object's pivot.
    pub fn new(object: u64, lead: Option<LeadId>) -> Self {
        Self { object, lead }
    }

    /// The game's id of the object.
    pub fn object(self) -> u64 {
        self.object
    }

    /// None for the pivot.
    pub fn lead(self) -> Option<LeadId> {
        self.lead
    }
}

/// What an actor wants of an object.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Query<'a> {
    pub(crate) class: ClassId,
    pub(crate) fragment: Option<FragmentId>,
    pub(crate) tags: &'a [TagId],
    pub(crate) actor_tags: Option<&'a [TagId]>,
    pub(crate) category: Option<Name>,
    pub(crate) lead: Option<LeadId>,
}

impl<'a> Query<'a> {
    /// For any fragment, on any lead that has no category.
    pub fn new(class: ClassId) -> Self {
        Self { class, fragment: None, tags: &[], actor_tags: None, category: None, lead: None }
    }

    /// For one fragment. A pivot needs this.
    pub fn fragment(self, fragment: FragmentId) -> Self {
        Self { fragment: Some(fragment), ..self }
    }

    /// Adds tags to every combination. They replace the actor's tags of the same groups.
    pub fn tags(self, tags: &'a [TagId]) -> Self {
        Self { tags, ..self }
    }

    /// Gives the global tags of the actor's present state, in place of its class's standing ones.
    pub fn actor_tags(self, tags: &'a [TagId]) -> Self {
        Self { actor_tags: Some(tags), ..self }
    }

    /// Also reaches the helpers of a category, whose name [`Bank::name`](crate::Bank::name) finds.
    pub fn category(self, category: Name) -> Self {
        Self { category: Some(category), ..self }
    }

    /// For one lead of the object's set.
    pub fn lead(self, lead: LeadId) -> Self {
        Self { lead: Some(lead), ..self }
    }
}
