//! Smart objects: choosing a variant, claiming its place and playing it.

use crate::*;
use throng::smart_object::{Fault, ObjectCommands, Place, Variant, VariantKind};

/// What one actor at a time can claim.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongPlace {
    /// The game's id of the object.
    pub object: u64,
    /// One of its lead helpers, or 0 for its pivot.
    pub lead: ThrongHandle,
}

impl ThrongPlace {
    fn get(self) -> Result<Place> {
        Ok(Place::new(self.object, Id::optional(self.lead)?))
    }
}

impl From<Place> for ThrongPlace {
    fn from(place: Place) -> Self {
        Self { object: place.object(), lead: bits(place.lead()) }
    }
}

/// How a variant begins and ends.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongVariantKind {
    /// It starts on the navmesh, and is warped so that it ends exactly on the object.
    In = 0,
    /// It starts on the object, and ends on the navmesh.
    Out,
    /// It ends where it starts.
    Ident,
}

/// The first check that a variant failed.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongVariantFault {
    /// It passed them all.
    None = 0,
    /// It has no clip to play.
    Animation,
    /// Its clip has no align bone, or that does not end on the helper.
    Alignment,
    /// Its free end is not on the navmesh.
    OffNavmesh,
    /// There is no room for the actor at its free end.
    Blocked,
}

/// One way to play a fragment on one lead of one object.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongVariantInfo {
    /// What an actor claims in order to play it.
    pub place: ThrongPlace,
    /// Its fragment's name, which is also that of the event at its end.
    pub fragment: ThrongHandle,
    /// The name that the database gives its clip, or 0.
    pub clip_name: ThrongHandle,
    /// Where the actor is on the first frame.
    pub start: ThrongLocation,
    /// Where the actor is on the last.
    pub end: ThrongLocation,
    /// How it begins and ends.
    pub kind: ThrongVariantKind,
    /// Whether it passed.
    pub fault: ThrongVariantFault,
}

impl From<&Variant> for ThrongVariantInfo {
    fn from(variant: &Variant) -> Self {
        Self {
            place: variant.place().into(),
            fragment: variant.fragment().bits(),
            clip_name: bits(variant.clip_name()),
            start: variant.start().into(),
            end: variant.end().into(),
            kind: match variant.kind() {
                VariantKind::In => ThrongVariantKind::In,
                VariantKind::Out => ThrongVariantKind::Out,
                _ => ThrongVariantKind::Ident,
            },
            fault: match variant.fault() {
                None => ThrongVariantFault::None,
                Some(Fault::NoAlignBone | Fault::Drift { .. }) => ThrongVariantFault::Alignment,
                Some(Fault::OffNavmesh) => ThrongVariantFault::OffNavmesh,
                Some(Fault::Blocked) => ThrongVariantFault::Blocked,
                Some(_) => ThrongVariantFault::Animation,
            },
        }
    }
}

/// A variant that an actor keeps while it walks there. It never changes.
pub struct ThrongVariant(Variant);

/// Has the clip stay on its last frame until it is stopped or replaced, as for sitting.
pub const THRONG_OBJECT_HOLD: u32 = 1;
/// Takes `fade_us` as it is, so that 0 cuts.
pub const THRONG_OBJECT_EXACT_FADE: u32 = 2;

/// Options of playing and stopping a variant.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongObjectOptions {
    /// `sizeof(ThrongObjectOptions)`.
    pub size: u32,
    /// `THRONG_OBJECT_` flags.
    pub flags: u32,
    /// How long to fade, in place of the database's time.
    pub fade_us: u64,
    /// A later time at which the clip starts or stops, which may be in the middle of a turn. A claim counts at once.
    pub at_us: u64,
}

unsafe fn command(
    (crowd, actor, options): (*mut ThrongCrowd, ThrongActor, *const ThrongObjectOptions),
    give: impl FnOnce(ObjectCommands) -> Result<()>,
) -> ThrongStatus {
    call(|| {
        let options = pointer::options(options)?;
        let [hold, is_exact] = flags(options.flags, [THRONG_OBJECT_HOLD, THRONG_OBJECT_EXACT_FADE])?;
        let fade = (is_exact || options.fade_us > 0).then(|| us(options.fade_us));
        let mut crowd = change(crowd)?;
        let commands = crowd.objects(Id::of(actor)?)?.with(given(options.at_us).map(instant), ObjectCommands::at);
        give(commands.with(fade, ObjectCommands::fade).when(hold, ObjectCommands::hold))
    })
}

/// What an actor asks of an object, for `throng_object_choose`. It grows as options do.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongObjectRequest {
    /// `sizeof(ThrongObjectRequest)`.
    pub size: u32,
    /// Must be 0.
    pub reserved: u32,
    /// Who asks.
    pub actor: ThrongActor,
    /// Picks among an entry's options, with the actor and how often it has chosen.
    pub seed: u64,
    /// Where the actor is.
    pub from: ThrongLocation,
    /// What it wants to use.
    pub object: ThrongObject,
}

/// Does as `throng_validator_query`, and then picks the passing variant that starts nearest to the actor and whose place
/// no other has claimed. `variant` is set to a new one, or to null if there is none.
///
/// Threads: changes the validator, and after the last callback the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_object_choose(
    crowd: *mut ThrongCrowd,
    validator: *mut ThrongValidator,
    query: *const ThrongQuery,
    request: *const ThrongObjectRequest,
    world: *const ThrongWorld,
    variant: *mut *mut ThrongVariant,
) -> ThrongStatus {
    call(|| {
        let (variant, request) = (room(variant, 1)?[0].write(std::ptr::null_mut()), needed_options(request)?);
        flags(request.reserved, [])?;
        get(validator)?.ask(Some(get(query)?.get()), (&request.object, world), |answer| {
            let chosen = change(crowd)?.objects(Id::of(request.actor)?)?.choose(answer, request.from, request.seed);
            Ok(chosen.map(|chosen| *variant = Box::into_raw(Box::new(ThrongVariant(chosen)))))
        })
    })
}

/// Keeps the variant numbered `number` in the list of `throng_validator_variants`, for a game that chooses by itself.
///
/// Threads: reads the validator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_variant_create(
    validator: *const ThrongValidator,
    number: usize,
    variant: *mut *mut ThrongVariant,
) -> ThrongStatus {
    create(variant, || match get(validator)?.0.read()?.variants.get(number) {
        Some(&variant) => Ok(ThrongVariant(variant)),
        None => refuse(THRONG_BAD_ARGUMENT, format_args!("the last answer has no variant {number}")),
    })
}

/// Frees a variant. An actor that plays it goes on.
///
/// Threads: any, once no other call is using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_variant_destroy(variant: *mut ThrongVariant) -> ThrongStatus {
    destroy(variant, |_| Ok(()))
}

/// Describes a variant.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_variant_info(
    variant: *const ThrongVariant,
    info: *mut ThrongVariantInfo,
) -> ThrongStatus {
    answer(info, || Ok((&get(variant)?.0).into()))
}

/// Describes a variant's free end, as the world is asked about it.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_variant_spot(
    variant: *const ThrongVariant,
    spot: *mut ThrongSpot,
    size: usize,
) -> ThrongStatus {
    describe(spot, size, || Ok(get(variant)?.0.spot().into()))
}

/// Keeps a place for an actor until it releases it, claims another or is despawned.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_object_claim(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    place: ThrongPlace,
) -> ThrongStatus {
    command((crowd, actor, std::ptr::null()), |mut own| done(own.claim(place.get()?)))
}

/// Tells whether an actor has claimed a place, and if so writes which.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_object_claimed(
    crowd: *const ThrongCrowd,
    actor: ThrongActor,
    place: *mut ThrongPlace,
    has_one: *mut bool,
) -> ThrongStatus {
    answer(has_one, || {
        let (place, claimed) = (&mut room(place, 1)?[0], read(crowd)?.claimed(Id::of(actor)?)?);
        Ok(claimed.map(|claimed| place.write(claimed.into())).is_some())
    })
}

/// Gives the actor that has claimed a place, or 0.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_object_holder(
    crowd: *const ThrongCrowd,
    place: ThrongPlace,
    holder: *mut ThrongActor,
) -> ThrongStatus {
    answer(holder, || Ok(bits(read(crowd)?.holder(place.get()?))))
}

/// Frees an actor's place, if it has one. What it plays goes on.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_object_release(crowd: *mut ThrongCrowd, actor: ThrongActor) -> ThrongStatus {
    command((crowd, actor, std::ptr::null()), |mut own| done(Ok(own.release())))
}

/// Claims a variant's place and plays it over the pose of an actor that is now at `from`. Its markers are reported, and
/// its end. `throng_span_placements` has the actor on its way.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_object_play(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    variant: *const ThrongVariant,
    from: *const ThrongLocation,
    options: *const ThrongObjectOptions,
) -> ThrongStatus {
    command((crowd, actor, options), |mut own| done(own.play(&get(variant)?.0, *get(from)?)))
}

/// Fades out the variant that an actor plays or holds, with no event. Its claim stays.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_object_stop(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    options: *const ThrongObjectOptions,
) -> ThrongStatus {
    command((crowd, actor, options), |mut own| done(own.stop()))
}
