//! Smart objects: what an actor wants of one, the game's world, and the answers.

use crate::*;
use std::ffi::c_void;
use throng::smart_object::{
    Answer, ClassId, FragmentId, LeadId, Location, Object, Query, Spot, TagId, Validator, Variant, Verdict, World,
};

/// A position and a rotation in the bank's space, with no scale.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongLocation {
    /// Where.
    pub position: [f64; 3],
    /// A quaternion, as x, y, z, w.
    pub rotation: [f64; 4],
}

impl From<ThrongLocation> for Location {
    fn from(location: ThrongLocation) -> Self {
        Self::new(location.position, location.rotation)
    }
}

impl From<Location> for ThrongLocation {
    fn from(location: Location) -> Self {
        Self { position: location.position(), rotation: location.rotation() }
    }
}

/// Something in the game's world that actors can use.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongObject {
    /// The game's own, which claims and the world know it by.
    pub id: u64,
    /// With 0, its pivot acts as a nameless lead helper.
    pub helper_set: ThrongHandle,
    /// Where it is.
    pub location: ThrongLocation,
}

/// Where an actor has to stand, at the free end of a variant. Lengths are in the bank's units. It may gain fields at
/// its end.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongSpot {
    /// The game's id of the object that is being used.
    pub object: u64,
    /// The actor's feet.
    pub position: [f64; 3],
    /// The actor's turn about the up axis, in radians.
    pub turn: f64,
    /// How far from the navmesh it may be, in plan view.
    pub level_tolerance: f64,
    /// How far above or below the navmesh it may be.
    pub height_tolerance: f64,
    /// Half the width and depth of the actor's box, which is upright and turns with it.
    pub radius: f64,
    /// How far above the feet the box starts.
    pub bottom: f64,
    /// How far above the feet the box ends.
    pub top: f64,
}

impl From<&Spot> for ThrongSpot {
    fn from(
        &Spot { object, position, turn, level_tolerance, height_tolerance, radius, bottom, top, .. }: &Spot,
    ) -> Self {
        Self { object, position, turn, level_tolerance, height_tolerance, radius, bottom, top }
    }
}

/// Answers a question about a spot, on the thread that asked. It must return: no exception or `longjmp` may leave it.
pub type ThrongSpotCallback = Option<unsafe extern "C" fn(user: *mut c_void, spot: *const ThrongSpot) -> bool>;

/// The game's level, as options: with none an actor can stand anywhere. Every lockstep peer must get the same answers.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongWorld {
    /// `sizeof(ThrongWorld)`.
    pub size: u32,
    /// Must be 0.
    pub flags: u32,
    /// Is handed to the callbacks.
    pub user: *mut c_void,
    /// Whether some polygon's point that is nearest in plan view lies within both tolerances.
    pub is_on_navmesh: ThrongSpotCallback,
    /// Whether the actor's box overlaps a collider, other than the object's own.
    pub is_blocked: ThrongSpotCallback,
}

/// Only [`ThrongValidator::ask`] makes one, whose caller vouches for the callbacks.
struct Host(ThrongWorld);

impl Host {
    fn ask(&self, callback: ThrongSpotCallback, spot: &Spot) -> Option<bool> {
        // SAFETY: the caller gave this function, and the pointer that it takes, for the length of the call.
        callback.map(|callback| unsafe { callback(self.0.user, &spot.into()) })
    }
}

impl World for Host {
    fn is_on_navmesh(&mut self, spot: &Spot) -> bool {
        self.ask(self.0.is_on_navmesh, spot).unwrap_or(true)
    }

    fn is_blocked(&mut self, spot: &Spot) -> bool {
        self.ask(self.0.is_blocked, spot).unwrap_or(false)
    }
}

/// What an actor wants of an object, with its names resolved. It never changes.
pub struct ThrongQuery {
    class: ClassId,
    fragment: Option<FragmentId>,
    tags: Vec<TagId>,
    actor_tags: Option<Vec<TagId>>,
    category: Option<throng::Name>,
    lead: Option<LeadId>,
}

impl ThrongQuery {
    pub(crate) fn get(&self) -> Query<'_> {
        Query::new(self.class)
            .tags(&self.tags)
            .with(self.fragment, Query::fragment)
            .with(self.actor_tags.as_deref(), Query::actor_tags)
            .with(self.category, Query::category)
            .with(self.lead, Query::lead)
    }
}

/// Takes `actor_tags` as they are, even if there are none.
pub const THRONG_QUERY_EXACT_ACTOR_TAGS: u32 = 1;

/// Options of `throng_query_create`. A `!` in front of a tag forbids it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongQueryOptions {
    /// `sizeof(ThrongQueryOptions)`.
    pub size: u32,
    /// `THRONG_QUERY_` flags.
    pub flags: u32,
    /// One lead of the object's set, in place of all.
    pub lead: ThrongHandle,
    /// The name of a category, whose helpers are then reached too.
    pub category: ThrongHandle,
    /// One fragment, such as `SitDown`, in place of any. A pivot needs this.
    pub fragment: ThrongText,
    /// Tags to add to every combination.
    pub tags: *const ThrongText,
    /// How many.
    pub tag_count: usize,
    /// The global tags of the actor's present state, in place of its class's standing ones.
    pub actor_tags: *const ThrongText,
    /// How many.
    pub actor_tag_count: usize,
}

/// What verification says of a lead.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongVerdict {
    /// For every fragment and class that it is used with, some variant passes.
    Valid = 0,
    /// It is not valid, and one of its alternatives is.
    Saved,
    /// Neither it nor any of its alternatives is valid.
    Invalid,
}

/// One lead helper of an answer.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongLeadReport {
    /// Which.
    pub lead: ThrongHandle,
    /// Where it is in the world.
    pub location: ThrongLocation,
    /// Whether it can be used.
    pub verdict: ThrongVerdict,
}

/// Answers queries and verifies objects, and keeps its last answer. Give each thread its own.
pub struct ThrongValidator(pub(crate) Lock<Answered>);

pub(crate) struct Answered {
    validator: Validator,
    pub variants: Vec<Variant>,
    leads: Vec<ThrongLeadReport>,
}

impl ThrongValidator {
    /// With no query it verifies.
    pub(crate) unsafe fn ask<T>(
        &self,
        query: Option<Query>,
        (object, world): (*const ThrongObject, *const ThrongWorld),
        read: impl FnOnce(&Answer) -> Result<T>,
    ) -> Result<T> {
        let (&ThrongObject { id, helper_set, location }, mut world) = (get(object)?, Host(options(world)?));
        let (set, []) = (Id::optional(helper_set)?, flags(world.0.flags, [])?);
        let object = set.map_or(Object::pivot(id, location), |set| Object::new(id, set, location));
        let Answered { validator, variants, leads } = &mut *self.0.write()?;
        variants.clear();
        leads.clear();
        let answer = match query {
            Some(query) => validator.query(&query, &object, &mut world)?,
            None => validator.verify(&object, &mut world)?,
        };
        variants.extend(answer.resolutions().flat_map(|resolution| resolution.variants()));
        leads.extend(answer.leads().map(|lead| ThrongLeadReport {
            lead: lead.id().bits(),
            location: lead.location().into(),
            verdict: match lead.verdict() {
                Verdict::Valid => ThrongVerdict::Valid,
                Verdict::Saved => ThrongVerdict::Saved,
                _ => ThrongVerdict::Invalid,
            },
        }));
        read(&answer)
    }
}

/// Finds an actor class by the game's number for it.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_object_find_class(
    bank: *const ThrongBank,
    id: i64,
    actor_class: *mut ThrongHandle,
) -> ThrongStatus {
    answer(actor_class, || Ok(bank_at(bank)?.actor_class_by_id(id)?.bits()))
}

/// Finds one of a helper set's leads.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_object_find_lead(
    bank: *const ThrongBank,
    helper_set: ThrongHandle,
    name: ThrongText,
    lead: *mut ThrongHandle,
) -> ThrongStatus {
    answer(lead, || Ok(bank_at(bank)?.lead(Id::of(helper_set)?, name.get()?)?.bits()))
}

/// Makes a query for an actor class. With no options it is for any fragment, on any lead that has no category.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_query_create(
    bank: *const ThrongBank,
    actor_class: ThrongHandle,
    options: *const ThrongQueryOptions,
    query: *mut *mut ThrongQuery,
) -> ThrongStatus {
    create(query, || {
        let (bank, options) = (bank_at(bank)?, pointer::options(options)?);
        let [is_exact] = flags(options.flags, [THRONG_QUERY_EXACT_ACTOR_TAGS])?;
        let tags = |texts: *const ThrongText, count| -> Result<Vec<TagId>> {
            items(texts, count)?.iter().map(|text| Ok(bank.fragment_tag(text.get()?)?)).collect()
        };
        Ok(ThrongQuery {
            class: Id::of(actor_class)?,
            fragment: given(options.fragment.get()?).map(|name| bank.fragment(name)).transpose()?,
            tags: tags(options.tags, options.tag_count)?,
            actor_tags: Some(tags(options.actor_tags, options.actor_tag_count)?)
                .filter(|tags| is_exact || !tags.is_empty()),
            category: Id::optional(options.category)?,
            lead: Id::optional(options.lead)?,
        })
    })
}

/// Frees a query.
///
/// Threads: any, once no other call is using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_query_destroy(query: *mut ThrongQuery) -> ThrongStatus {
    destroy(query, |_| Ok(()))
}

/// Makes a validator for the classes and helper sets of a bank.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_validator_create(
    bank: *const ThrongBank,
    validator: *mut *mut ThrongValidator,
) -> ThrongStatus {
    create(validator, || {
        let validator = Validator::new(bank_at(bank)?.clone());
        Ok(ThrongValidator(Lock::new(Answered { validator, variants: Vec::new(), leads: Vec::new() })))
    })
}

/// Frees a validator.
///
/// Threads: changes the validator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_validator_destroy(validator: *mut ThrongValidator) -> ThrongStatus {
    destroy(validator, |validator| validator.0.check_unused())
}

/// Has `throng_validator_verify` look at these `count` classes alone.
///
/// Threads: changes the validator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_validator_limit_to(
    validator: *mut ThrongValidator,
    classes: *const ThrongHandle,
    count: usize,
) -> ThrongStatus {
    call(|| {
        let classes = items(classes, count)?.iter().map(|&class| Id::of(class)).collect::<Result<Vec<_>>>()?;
        Ok(get(validator)?.0.write()?.validator.limit_to(&classes)?)
    })
}

/// Finds every variant that the object allows for the query, checks each, and tells how many pass. Claims play no part.
///
/// Threads: changes the validator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_validator_query(
    validator: *mut ThrongValidator,
    query: *const ThrongQuery,
    object: *const ThrongObject,
    world: *const ThrongWorld,
    passing: *mut usize,
) -> ThrongStatus {
    answer(passing, || get(validator)?.ask(Some(get(query)?.get()), (object, world), |own| Ok(own.passing().count())))
}

/// Checks all that the object's helpers offer, for every class and category, and tells whether no lead is invalid.
///
/// Threads: changes the validator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_validator_verify(
    validator: *mut ThrongValidator,
    object: *const ThrongObject,
    world: *const ThrongWorld,
    is_valid: *mut bool,
) -> ThrongStatus {
    answer(is_valid, || get(validator)?.ask(None, (object, world), |own| Ok(own.is_valid())))
}

/// Lists up to `capacity` of the leads of the last answer, in the order of their file.
///
/// Threads: reads the validator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_validator_leads(
    validator: *const ThrongValidator,
    leads: *mut ThrongLeadReport,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| list((leads, capacity, count), get(validator)?.0.read()?.leads.iter().copied()))
}

/// Lists up to `capacity` of the variants of the last answer, passing or not.
///
/// Threads: reads the validator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_validator_variants(
    validator: *const ThrongValidator,
    variants: *mut ThrongVariantInfo,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| list((variants, capacity, count), get(validator)?.0.read()?.variants.iter().map(ThrongVariantInfo::from)))
}
