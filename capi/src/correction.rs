//! Pose corrections, which change palettes and props and never the lockstep state.

use crate::*;
use bytemuck::Contiguous;
use std::time::Duration;
use throng::correction::{Correction, Footing, JointId, LookAt, Ragdoll, Reach};

/// A way to correct the poses of one rig, which any number of actors can be given. It changes palettes and props, and
/// never an event, a query or the hash.
pub struct ThrongCorrection(Lock<Recipe>);

impl ThrongCorrection {
    fn new(way: Way) -> Self {
        Self(Lock::new(Recipe { way, model: None }))
    }
}

struct Recipe {
    way: Way,
    /// None for the first model that has the rig.
    model: Option<u16>,
}

#[derive(Clone, Copy)]
enum Way {
    Reach(Reach),
    LookAt(LookAt),
    Footing(Footing),
    Ragdoll(Ragdoll),
    Override { joint: JointId, is_local: bool, is_rotation: bool },
}

/// What a correction does, and which joints it takes.
#[repr(u32)]
#[derive(Clone, Copy, Contiguous)]
pub enum ThrongCorrectionKind {
    /// Two-bone IK. It takes the upper, the middle and the end.
    Reach = 0,
    /// Turns a humanoid's spine, head and eyes. It takes none; for another rig see `throng_correction_create_look_at`.
    LookAt,
    /// Plants feet on the ground. It takes the hips and three joints of each leg, left first; or none for a humanoid.
    Footing,
    /// Offers the actor to the game's physics. It takes up to 16 that hang from one of them; or none for a humanoid.
    Ragdoll,
    /// A humanoid's ragdoll of 15 parts, and not 11. It takes none.
    RagdollWithHandsAndFeet,
    /// Overrides the transform of one joint from its parent.
    Local,
    /// The same, for the rotation alone.
    LocalRotation,
    /// Overrides the transform of one joint in its model's space.
    Model,
    /// The same, for the rotation alone.
    ModelRotation,
}

/// A number of a correction's. Lengths are in the bank's units.
#[repr(u32)]
#[derive(Clone, Copy, Contiguous)]
pub enum ThrongCorrectionSetting {
    /// Limits a look-at's whole turn to `(1 - clamp) * 180` degrees. It starts at 0.3.
    Clamp = 0,
    /// The spine's share of a look-at's turn. It starts at 0.4.
    Body,
    /// The head's share of what remains. It starts at 1.
    Head,
    /// The eyes' share of what remains after that. It starts at 1.
    Eyes,
    /// The most by which a footing raises a foot. It starts at 0.5 m.
    MaxStepUp,
    /// The most by which it lowers one. It starts at 0.5 m.
    MaxStepDown,
    /// 1, as at the start, if the hips sink with the lower foot, and 0 if not.
    AdjustHips,
    /// The microseconds in which a foot makes half of a change. It starts at 40,000.
    FootSmoothingUs,
    /// The same for the hips. It starts at 80,000.
    HipsSmoothingUs,
    /// The most by which a foot tilts to a slope, in degrees. It starts at 45.
    MaxFootAngle,
    /// How far above its height at rest a foot has stopped tilting. It starts at 0.1 m.
    FootLiftHeight,
    /// Scales both of a ragdoll's strengths, from 0 for a limp body. It starts at 1.
    Active,
    /// How hard joints are to turn towards the animated pose. It starts at 1.
    MuscleStrength,
    /// How hard parts are to be held to their animated places. It starts at 0.5.
    PinStrength,
    /// 1 if the first part is the only one that is pinned, and 0, as at the start, if all are.
    PinsOnlyHips,
    /// Of all the parts. It starts at 70.
    TotalMass,
}

unsafe fn names<'a>(texts: *const ThrongText, count: usize) -> Result<Vec<&'a str>> {
    items(texts, count)?.iter().map(|text| text.get()).collect()
}

/// As [`choice`], for an enum of the header's that is its own list.
fn numbered<T: Contiguous<Int = u32>>(what: &str, number: u32) -> Result<T> {
    T::from_integer(number).map_or_else(|| no_choice(what, number, T::MAX_VALUE as usize + 1), Ok)
}

fn wrong_call<T>() -> Result<T> {
    let cure = "give a reach or a look-at points, an override transforms, and a footing or a ragdoll neither";
    refuse(THRONG_BAD_ARGUMENT, cure)
}

/// Makes a correction of a `ThrongCorrectionKind` from the names of `count` joints, or of humanoid bones after an `@`.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_correction_create(
    bank: *const ThrongBank,
    rig: ThrongHandle,
    kind: u32,
    joints: *const ThrongText,
    count: usize,
    correction: *mut *mut ThrongCorrection,
) -> ThrongStatus {
    use ThrongCorrectionKind as Kind;
    create(correction, || {
        let (bank, rig, kind) = (bank_at(bank)?, Id::of(rig)?, numbered::<Kind>("the kind", kind)?);
        let way = match (kind, &names(joints, count)?[..]) {
            (Kind::Reach, &[upper, middle, end]) => Way::Reach(Reach::new(bank, rig, [upper, middle, end])?),
            (Kind::LookAt, []) => Way::LookAt(LookAt::humanoid(bank, rig)?),
            (Kind::Footing, []) => Way::Footing(Footing::humanoid(bank, rig)?),
            (Kind::Footing, &[hips, a, b, c, d, e, f]) => {
                Way::Footing(Footing::new(bank, rig, hips, [[a, b, c], [d, e, f]])?)
            }
            (Kind::Ragdoll, []) => Way::Ragdoll(Ragdoll::humanoid(bank, rig)?),
            (Kind::Ragdoll, parts) => Way::Ragdoll(Ragdoll::new(bank, rig, parts)?),
            (Kind::RagdollWithHandsAndFeet, []) => Way::Ragdoll(Ragdoll::humanoid_with_hands_and_feet(bank, rig)?),
            (Kind::Local | Kind::LocalRotation | Kind::Model | Kind::ModelRotation, [joint]) => Way::Override {
                joint: bank.joint(rig, joint)?,
                is_local: matches!(kind, Kind::Local | Kind::LocalRotation),
                is_rotation: matches!(kind, Kind::LocalRotation | Kind::ModelRotation),
            },
            _ => {
                return refuse(
                    THRONG_BAD_ARGUMENT,
                    format_args!("that kind of correction does not take {count} joints"),
                );
            }
        };
        Ok(ThrongCorrection::new(way))
    })
}

/// Makes a look-at for any rig. Its `count` joints are up to 13 of a spine from the top of the hierarchy down, a head,
/// and last `eyes` eyes, up to 2. `facing` is the way that the head looks in the rest pose.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_correction_create_look_at(
    bank: *const ThrongBank,
    rig: ThrongHandle,
    joints: *const ThrongText,
    count: usize,
    eyes: u32,
    facing: ThrongVector,
    correction: *mut *mut ThrongCorrection,
) -> ThrongStatus {
    create(correction, || {
        let mut spine = names(joints, count)?;
        let eyes = spine.split_off(count.saturating_sub(eyes as usize));
        let Some(head) = spine.pop() else { return refuse(THRONG_BAD_ARGUMENT, "a look-at needs a head") };
        Ok(ThrongCorrection::new(Way::LookAt(LookAt::new(bank_at(bank)?, Id::of(rig)?, &spine, head, &eyes, facing)?)))
    })
}

/// Frees a correction. Actors that were given it keep it.
///
/// Threads: changes the correction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_correction_destroy(correction: *mut ThrongCorrection) -> ThrongStatus {
    destroy(correction, |correction| correction.0.check_unused())
}

/// Sets a `ThrongCorrectionSetting`, for the actors that are given the correction from now on. Its range is checked then.
///
/// Threads: changes the correction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_correction_set(
    correction: *mut ThrongCorrection,
    setting: u32,
    value: f32,
) -> ThrongStatus {
    use ThrongCorrectionSetting::*;
    call(|| {
        let Ok(time) = Duration::try_from_secs_f64(f64::from(value) / 1e6) else {
            return refuse(THRONG_BAD_ARGUMENT, format_args!("the value is {value}; it must be finite, and 0 or more"));
        };
        let mut recipe = get(correction)?.0.write()?;
        recipe.way = match (recipe.way, numbered("the setting", setting)?) {
            (Way::LookAt(own), Clamp) => Way::LookAt(own.clamp(value)),
            (Way::LookAt(own), Body) => Way::LookAt(own.body(value)),
            (Way::LookAt(own), Head) => Way::LookAt(own.head(value)),
            (Way::LookAt(own), Eyes) => Way::LookAt(own.eyes(value)),
            (Way::Footing(own), MaxStepUp) => Way::Footing(own.max_step_up(value)),
            (Way::Footing(own), MaxStepDown) => Way::Footing(own.max_step_down(value)),
            (Way::Footing(own), AdjustHips) => Way::Footing(own.adjust_hips(value != 0.0)),
            (Way::Footing(own), FootSmoothingUs) => Way::Footing(own.foot_smoothing(time)),
            (Way::Footing(own), HipsSmoothingUs) => Way::Footing(own.hips_smoothing(time)),
            (Way::Footing(own), MaxFootAngle) => Way::Footing(own.max_foot_angle(value)),
            (Way::Footing(own), FootLiftHeight) => Way::Footing(own.foot_lift_height(value)),
            (Way::Ragdoll(own), Active) => Way::Ragdoll(own.active(value)),
            (Way::Ragdoll(own), MuscleStrength) => Way::Ragdoll(own.muscle_strength(value)),
            (Way::Ragdoll(own), PinStrength) => Way::Ragdoll(own.pin_strength(value)),
            (Way::Ragdoll(own), PinsOnlyHips) => Way::Ragdoll(own.pins_only_hips(value != 0.0)),
            (Way::Ragdoll(own), TotalMass) => Way::Ragdoll(own.total_mass(value)),
            _ => return refuse(THRONG_BAD_ARGUMENT, "the setting is for another kind of correction"),
        };
        Ok(())
    })
}

/// Puts the correction on one model of the actors that are given it from now on, such as a chariot's second horse. `model`
/// is a place among the present `throng_span_models`; or, as at the start, `THRONG_ANY_MODEL` for the first with its rig.
///
/// Threads: changes the correction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_correction_set_model(correction: *mut ThrongCorrection, model: u32) -> ThrongStatus {
    call(|| get(correction)?.0.write().map(|mut recipe| recipe.model = chosen_model(model)))
}

unsafe fn correct<V: Copy>(
    batch: (*mut ThrongSink, *const ThrongActor, *const V, usize),
    (correction, weight, fade_us): (*const ThrongCorrection, f32, u64),
    make: impl Fn(&Way, V) -> Result<Correction>,
) -> ThrongStatus {
    call(|| {
        let recipe = get(correction)?.0.read()?;
        command_with(batch, 0, |to, value| {
            let correction = make(&recipe.way, value)?.with(recipe.model, Correction::on_model);
            done(to.actor().correct(correction, weight, us(fade_us)))
        })
    })
}

/// Fades a footing or a ragdoll of `count` actors to a weight from 0 to 1, from the next turn on. Asking again for the
/// same weight leaves a fade as it is, so this and the next two can be called every turn.
///
/// Threads: changes the sink, and reads the correction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_correct(
    sink: *mut ThrongSink,
    correction: *const ThrongCorrection,
    actors: *const ThrongActor,
    count: usize,
    weight: f32,
    fade_us: u64,
) -> ThrongStatus {
    correct((sink, actors, actors, count), (correction, weight, fade_us), |way, _| match *way {
        Way::Footing(footing) => Ok(footing.into()),
        Way::Ragdoll(ragdoll) => Ok(ragdoll.into()),
        _ => wrong_call(),
    })
}

/// The same for a reach or a look-at, with `count` points of the game's space. A target glides across the turn.
///
/// Threads: changes the sink, and reads the correction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_correct_to(
    sink: *mut ThrongSink,
    correction: *const ThrongCorrection,
    actors: *const ThrongActor,
    points: *const ThrongVector,
    count: usize,
    weight: f32,
    fade_us: u64,
) -> ThrongStatus {
    correct((sink, actors, points, count), (correction, weight, fade_us), |way, point| match way {
        Way::Reach(reach) => Ok(reach.to(point)),
        Way::LookAt(look) => Ok(look.at(point)),
        _ => wrong_call(),
    })
}

/// The same for an override, with `count` transforms.
///
/// Threads: changes the sink, and reads the correction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_override(
    sink: *mut ThrongSink,
    correction: *const ThrongCorrection,
    actors: *const ThrongActor,
    transforms: *const ThrongTransform,
    count: usize,
    weight: f32,
    fade_us: u64,
) -> ThrongStatus {
    correct((sink, actors, transforms, count), (correction, weight, fade_us), |way, transform| {
        let &Way::Override { joint, is_local, is_rotation } = way else { return wrong_call() };
        let whole = if is_local { Correction::local(joint, transform) } else { Correction::model(joint, transform) };
        Ok(whole.when(is_rotation, Correction::rotation_only))
    })
}

/// Fades out all the corrections that the game has given `count` actors. Those of their graphs stay.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_stop_correcting(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    fade_us: u64,
) -> ThrongStatus {
    call(|| command_all((sink, actors, count), 0, |to| done(to.actor().stop_correcting(us(fade_us)))))
}
