//! The open pose: many joints in one call, and the game's own code on local poses.

use crate::*;
use std::cell::RefCell;
use std::ffi::c_void;
use throng::{ActorId, JointSpace, JointTransform, Joints, LocalPose};

/// Which space `throng_span_joints` gives a joint in.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongJointSpace {
    /// That of the joint's parent.
    Local = 0,
    /// That of the model that it is a joint of.
    Model,
    /// The actor's own, as for a socket. It differs from the model's for a rider or an attached actor.
    Actor,
}

/// One joint's transform from its parent: it is scaled, then rotated, then moved.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongJointTransform {
    /// A quaternion as x, y, z, w. It comes with a length of 1, and need not be left so.
    pub rotation: [f32; 4],
    /// In the bank's units.
    pub translation: [f32; 3],
    /// Along each of the joint's own axes.
    pub scale: [f32; 3],
}

// A hook is given the runtime's own joints as these.
const _: () = {
    use std::mem::offset_of;
    assert!(size_of::<ThrongJointTransform>() == size_of::<JointTransform>());
    assert!(offset_of!(ThrongJointTransform, translation) == offset_of!(JointTransform, translation));
    assert!(offset_of!(ThrongJointTransform, scale) == offset_of!(JointTransform, scale));
};

/// One model's pose, blended, aimed and corrected, as a hook gets it. Later versions may add fields at the end.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongPose {
    /// Whose it is.
    pub actor: ThrongActor,
    /// The model's rig.
    pub rig: ThrongHandle,
    /// All the rig's joints, for the hook to change. `throng_rig_find_joint` gives each one's place.
    pub joints: *mut ThrongJointTransform,
    /// How many there are.
    pub joint_count: usize,
    /// Which of the actor's models, as `throng_span_models` counts them. Those that share its pose follow it.
    pub model: u32,
}

/// The game's own code on a local pose. It must return: an exception or a `longjmp` may not leave it.
pub type ThrongPoseHook = Option<unsafe extern "C" fn(user: *mut c_void, pose: *const ThrongPose)>;

/// Enough to fill the kernels' batches, and few enough for the answer to stay in the cache until it is copied.
const JOINTS_AT_ONCE: usize = 8192;

thread_local! {
    /// The working memory of `throng_span_joints`.
    static QUESTION: RefCell<(Vec<ActorId>, Joints)> = RefCell::default();
}

/// Finds the place of a rig's joint in a `ThrongPose`, by its name or by a humanoid bone's after an `@`.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_rig_find_joint(
    bank: *const ThrongBank,
    rig: ThrongHandle,
    name: ThrongText,
    place: *mut usize,
) -> ThrongStatus {
    answer(place, || Ok(bank_at(bank)?.joint(Id::of(rig)?, name.get()?)?.index()))
}

/// Finds `joint_count` joints, by their names in a rig, on each of `actor_count` actors, in a `ThrongJointSpace`. It writes
/// all of them for the first actor, then for the second, and so on, so `capacity` must be at least the product of the two.
/// `model` is a place among each actor's models, or `THRONG_ANY_MODEL` for its first with the rig.
///
/// The transforms follow aims but no corrections or hooks, and are bit-identical on every CPU, so they suit hit boxes.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_joints(
    span: *const ThrongSpan,
    time_us: u64,
    actors: *const ThrongActor,
    actor_count: usize,
    model: u32,
    rig: ThrongHandle,
    joints: *const ThrongText,
    joint_count: usize,
    space: u32,
    transforms: *mut ThrongTransform,
    capacity: usize,
) -> ThrongStatus {
    call(|| {
        let held = look(span)?;
        let (span, rig) = (held.span(), Id::of(rig)?);
        let space = choice("the space", space, &[JointSpace::Local, JointSpace::Model, JointSpace::Actor])?;
        let find = |name: &ThrongText| Ok(span.bank().joint(rig, name.get()?)?);
        let joints = items(joints, joint_count)?.iter().map(find).collect::<Result<Vec<_>>>()?;
        let needed = actor_count.saturating_mul(joint_count);
        if needed > capacity {
            return refuse(THRONG_SHORT_BUFFER, format_args!("there are {needed}, and the buffer holds {capacity}"));
        }
        let (places, actors) = (room(transforms, capacity)?, items(actors, actor_count)?);
        let (time, model) = (instant(time_us), chosen_model(model));
        let ask = |actors: &[ThrongActor], (ids, found): &mut (Vec<ActorId>, Joints)| {
            ids.clear();
            actors.iter().try_for_each(|&actor| Id::of(actor).map(|id| ids.push(id)))?;
            done(match model {
                Some(model) => span.model_joints(time, ids[0], model, &joints, space, found),
                None => span.joints(time, ids, &joints, space, found),
            })
        };
        let at_once = if model.is_some() { 1 } else { (JOINTS_AT_ONCE / joint_count.max(1)).max(1) };
        QUESTION.with_borrow_mut(|question| {
            let mut places = places.iter_mut();
            for part in actors.chunks(at_once) {
                if ask(part, question).is_err() {
                    // Asking again for each by itself finds the one that is at fault.
                    return each(actors, |&actor| ask(&[actor], question));
                }
                question.1.iter().zip(&mut places).for_each(|(&joint, place)| _ = place.write(joint.into()));
            }
            Ok(())
        })
    })
}

/// Has the frame run a hook on each pose of the actors that `throng_frame_set_hooked` names; or with null, no longer. That
/// comes after aims and corrections, and palettes, props and attached actors follow. `user` is only handed on. It ends any
/// plan.
///
/// The hook runs inside the plan and the jobs, so on several threads at once if they do. It runs again for each use of a
/// pose that something sits on, and should give the same result each time. It may query the span, and gets `THRONG_BUSY`
/// if it tries to change that or the frame. It is for the eye: sockets and bounds know nothing of it.
///
/// Threads: changes the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_set_pose_hook(
    frame: *mut ThrongFrame,
    hook: ThrongPoseHook,
    user: *mut c_void,
) -> ThrongStatus {
    let user = UserPointer::new(user);
    let lend = hook.map(|hook| {
        move |own: &mut LocalPose| {
            let (actor, rig, model) = (own.actor().bits(), own.rig().bits(), own.model().into());
            let joints = own.joints();
            let pose = ThrongPose { actor, rig, joint_count: joints.len(), joints: joints.as_mut_ptr().cast(), model };
            // SAFETY: the joints outlive the call, and the game vouches for the hook and its pointer.
            unsafe { hook(user.get(), &pose) }
        }
    });
    call(|| {
        replan(frame, |work, _| {
            work.hook = lend.map(|lend| Box::new(lend) as _);
            Ok(())
        })
    })
}

/// Names the `count` actors that the frame's hook runs on, in place of those before. The list is copied, and an actor in it
/// that is not visible costs nothing. It ends any plan.
///
/// Threads: changes the frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_frame_set_hooked(
    frame: *mut ThrongFrame,
    actors: *const ThrongActor,
    count: usize,
) -> ThrongStatus {
    call(|| {
        replan(frame, |work, _| {
            items(actors, count)?.clone_into(&mut work.hooked);
            work.hooked.sort_unstable();
            Ok(())
        })
    })
}
