//! What corrections ask of the game in each frame: the ground, and its physics' poses.

use crate::*;
use throng::Transform;
use throng::correction::Ground;

const MAX_PARTS: usize = 16;

/// Where the game is asked for the ground.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongProbe {
    /// Whose foot it is.
    pub actor: ThrongActor,
    /// In the game's space: under the animated foot, where flat ground would be.
    pub position: ThrongVector,
}

/// The ground under one foot, in the game's space.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongGround {
    /// Along the bank's up axis.
    pub height: f32,
    /// Out of the ground, of any length; or zero if there is none within reach.
    pub normal: ThrongVector,
}

/// What an actor's ragdoll asks of the game's physics at one time.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongHandover {
    /// When the ragdoll began. A new time calls for new bodies.
    pub since_us: u64,
    /// How hard to turn each part towards its animated rotation from its parent.
    pub muscle_strength: f32,
    /// Of all the parts.
    pub total_mass: f32,
    /// How much shows of the pose that comes back, from 0 to 1.
    pub blend: f32,
}

/// One body of a ragdoll, as it is animated. All is in the game's space.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongRagdollPart {
    /// The name of the joint that it moves, which is also where it hangs from its parent.
    pub joint: ThrongHandle,
    /// The joint's rotation and translation, without any scale.
    pub transform: ThrongTransform,
    /// Of the joint, in a second. The actor's own motion is not in it.
    pub velocity: ThrongVector,
    /// In radians a second.
    pub angular_velocity: ThrongVector,
    /// How hard to hold it to `transform`.
    pub pin_strength: f32,
    /// The place of the earlier part that it hangs from, or -1.
    pub parent: i32,
}

/// Asks where the ground is, for those of `visible_count` actors that have a footing: two probes each, left and right, so
/// a `capacity` of twice as many is enough. Answer with `throng_frame_set_ground`, and then plan. It ends any plan.
///
/// Threads: changes the frame, and reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_ground_probes(
    frame: *mut ThrongFrame,
    span: *const ThrongSpan,
    time_us: u64,
    visible: *const ThrongVisible,
    visible_count: usize,
    probes: *mut ThrongProbe,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| {
        replan(frame, |work, frame| {
            work.take_visible(items(visible, visible_count)?)?;
            let all = look(span)?.span().ground_probes(instant(time_us), &work.visible, frame)?.iter();
            list(
                (probes, capacity, count),
                all.map(|own| ThrongProbe { actor: own.actor.bits(), position: own.position.into() }),
            )
        })
    })
}

/// Answers the last probes, of which there were `count`, with the ground for each. It ends any plan.
///
/// Threads: changes the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_set_ground(
    frame: *mut ThrongFrame,
    ground: *const ThrongGround,
    count: usize,
) -> ThrongStatus {
    call(|| {
        replan(frame, |work, frame| {
            work.ground.clear();
            work.ground.extend(items(ground, count)?.iter().map(|own| match given(own.normal.into()) {
                Some::<throng::ultraviolet::Vec3>(normal) => Ground::new(own.height, normal),
                None => Ground::NONE,
            }));
            Ok(frame.set_ground(&work.ground)?)
        })
    })
}

/// Gives what an actor's ragdoll asks of the physics, and lists up to `capacity` of its parts, parents first. There are
/// 16 at most, and none if it has no ragdoll. It ends any plan.
///
/// Threads: changes the frame, and reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_ragdoll(
    frame: *mut ThrongFrame,
    span: *const ThrongSpan,
    time_us: u64,
    visible: *const ThrongVisible,
    handover: *mut ThrongHandover,
    size: usize,
    parts: *mut ThrongRagdollPart,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    describe(handover, size, || {
        replan(frame, |work, frame| {
            work.take_visible(items(visible, 1)?)?;
            let held = look(span)?;
            let (own, bank) = (held.span().ragdoll(instant(time_us), &work.visible[0], frame)?, held.span().bank());
            let all = own.iter().flat_map(|own| own.parts).map(|part| ThrongRagdollPart {
                joint: bits(bank.joint_name(part.joint).and_then(|name| bank.name(name)).ok()),
                transform: part.transform.into(),
                velocity: part.velocity.into(),
                angular_velocity: part.angular_velocity.into(),
                pin_strength: part.pin_strength,
                parent: part.parent.map_or(-1, |parent| parent as i32),
            });
            list((parts, capacity, count), all)?;
            let asked = own.map(|own| (own.since.as_micros(), own.muscle_strength, own.total_mass, own.blend));
            let (since_us, muscle_strength, total_mass, blend) = asked.unwrap_or_default();
            Ok(ThrongHandover { since_us, muscle_strength, total_mass, blend })
        })
    })
}

/// Returns the physics' pose of an actor's ragdoll: a transform for each of its `count` parts. The frame shows it until
/// the next is given or the ragdoll ends. It ends any plan.
///
/// Threads: changes the frame, and reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_set_ragdoll_pose(
    frame: *mut ThrongFrame,
    span: *const ThrongSpan,
    actor: ThrongActor,
    parts: *const ThrongTransform,
    count: usize,
) -> ThrongStatus {
    call(|| {
        let (parts, mut own) = (items(parts, count)?, [Transform::IDENTITY; MAX_PARTS]);
        let Some(own) = own.get_mut(..count) else {
            return refuse(THRONG_BAD_ARGUMENT, "a ragdoll has 16 parts at most");
        };
        own.iter_mut().zip(parts).for_each(|(own, &part)| *own = part.into());
        replan(frame, |_, frame| Ok(look(span)?.span().set_ragdoll_pose(Id::of(actor)?, own, frame)?))
    })
}

/// For `count` visible actors, writes as many transforms: where one joint of a rig is drawn, in the game's space and with
/// every correction. It is for the eye, such as to attach a torch, and differs between CPUs. It ends any plan.
///
/// Threads: changes the frame, and reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_corrected_joints(
    frame: *mut ThrongFrame,
    span: *const ThrongSpan,
    time_us: u64,
    rig: ThrongHandle,
    joint: ThrongText,
    visible: *const ThrongVisible,
    transforms: *mut ThrongTransform,
    count: usize,
) -> ThrongStatus {
    throng_frame_corrected_model_joints(frame, span, time_us, THRONG_ANY_MODEL, rig, joint, visible, transforms, count)
}

/// As `throng_frame_corrected_joints` for `count` actors, on the one of each actor's models that is at the place `model`,
/// such as the second of two turrets with the same rig.
///
/// Threads: changes the frame, and reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_corrected_model_joints(
    frame: *mut ThrongFrame,
    span: *const ThrongSpan,
    time_us: u64,
    model: u32,
    rig: ThrongHandle,
    joint: ThrongText,
    visible: *const ThrongVisible,
    transforms: *mut ThrongTransform,
    count: usize,
) -> ThrongStatus {
    call(|| {
        let (held, transforms) = (look(span)?, room(transforms, count)?);
        let joint = held.span().bank().joint(Id::of(rig)?, joint.get()?)?;
        replan(frame, |work, frame| {
            work.take_visible(items(visible, count)?)?;
            let (span, time) = (held.span(), instant(time_us));
            let found = match chosen_model(model) {
                Some(model) => span.corrected_model_joints(time, &work.visible, model, &[joint], frame)?,
                None => span.corrected_joints(time, &work.visible, &[joint], frame)?,
            };
            transforms.iter_mut().zip(found).for_each(|(transform, &own)| _ = transform.write(own.into()));
            Ok(())
        })
    })
}
