//! Commands that are given with no access to the crowd, and applied later.

use crate::*;
use throng::{ActorId, CommandBuffer, Time};

/// Keeps commands for `throng_crowd_apply`. Give it to any function that takes a `ThrongSink`. It knows no crowd, so each
/// thread can fill one of its own, even while a turn is being played.
pub type ThrongCommandBuffer = ThrongCrowd;

#[derive(Default)]
pub(crate) struct Recording {
    pub commands: CommandBuffer,
    /// For the commands that name no time of their own.
    pub time: Option<Time>,
    /// From the last time that it was applied, each with its command's place and actor.
    refusals: Vec<(usize, ActorId, Refusal)>,
}

unsafe fn recording_at<'a>(buffer: *const ThrongCommandBuffer) -> Result<&'a Lock<Recording>> {
    match &get(buffer)?.0 {
        Role::Buffer(recording) => Ok(recording),
        other => other.refuse_as("a command buffer"),
    }
}

/// A command of a buffer that the crowd would not take.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongRefusal {
    /// Who it was for.
    pub actor: ThrongActor,
    /// Its place in the buffer. A call on several actors adds one command for each.
    pub index: usize,
    /// Why. It lasts until the buffer is applied again or destroyed.
    pub message: ThrongText,
    /// What the call would have returned, had it been given the crowd.
    pub status: ThrongStatus,
    /// 0, and room for later versions.
    pub reserved: [u32; 3],
}

/// Makes an empty command buffer.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_command_buffer_create(buffer: *mut *mut ThrongCommandBuffer) -> ThrongStatus {
    create(buffer, || Ok(ThrongCrowd(Role::Buffer(Lock::default()))))
}

/// Frees a command buffer, and drops the commands that it has.
///
/// Threads: changes the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_command_buffer_destroy(buffer: *mut ThrongCommandBuffer) -> ThrongStatus {
    destroy(buffer, |buffer| recording_at(buffer)?.check_unused())
}

/// Makes the commands that the buffer is given from now on act at the time `at_us`, unless they name one of their own. This
/// is how a graph's and a tree's calls get a time. It holds until it is set to 0, or the buffer is applied or cleared.
/// A correction cannot wait, so one that gets a time is refused when it is applied.
///
/// Threads: changes the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_command_buffer_set_time(buffer: *mut ThrongCommandBuffer, at_us: u64) -> ThrongStatus {
    call(|| recording_at(buffer)?.write().map(|mut recording| recording.time = given(at_us).map(instant)))
}

/// Tells how many commands the buffer has, which is also the place that its next will have.
///
/// Threads: reads the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_command_buffer_count(
    buffer: *const ThrongCommandBuffer,
    count: *mut usize,
) -> ThrongStatus {
    answer(count, || Ok(recording_at(buffer)?.read()?.commands.len()))
}

/// Drops the buffer's commands and its time, and keeps its memory.
///
/// Threads: changes the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_command_buffer_clear(buffer: *mut ThrongCommandBuffer) -> ThrongStatus {
    call(|| {
        let mut recording = recording_at(buffer)?.write()?;
        recording.commands.clear();
        recording.time = None;
        Ok(())
    })
}

/// Takes a buffer's commands in their order, as if they were given now, and leaves it cleared. Lockstep holds if all peers
/// apply their buffers in the same order, whichever threads filled them.
///
/// It tells how many commands were refused, such as one for an actor that has been despawned since. Those change nothing,
/// the others still act, and the call returns `THRONG_OK`.
///
/// Threads: changes the crowd and the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_apply(
    crowd: *mut ThrongCrowd,
    buffer: *mut ThrongCommandBuffer,
    refusal_count: *mut usize,
) -> ThrongStatus {
    answer(refusal_count, || {
        let mut recording = recording_at(buffer)?.write()?;
        let refusals = change(crowd)?.apply(&mut recording.commands);
        recording.time = None;
        recording.refusals = refusals.into_iter().map(|own| (own.index, own.actor, own.error.into())).collect();
        Ok(recording.refusals.len())
    })
}

/// Lists up to `capacity` of the commands that were refused when the buffer was last applied, in their order.
///
/// Threads: reads the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_command_buffer_refusals(
    buffer: *const ThrongCommandBuffer,
    refusals: *mut ThrongRefusal,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let copy = |&(index, actor, Refusal(status, ref message)): &(usize, ActorId, Refusal)| ThrongRefusal {
        actor: actor.bits(),
        index,
        message: message.as_str().into(),
        status,
        reserved: [0; 3],
    };
    call(|| list((refusals, capacity, count), recording_at(buffer)?.read()?.refusals.iter().map(copy)))
}
