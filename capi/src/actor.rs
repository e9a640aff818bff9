//! Commands for any actor, whatever its body and its driver: its time scale, host, props and meshes.

use crate::*;
use throng::{Prop, Socket, Transform};

/// Takes the socket on the options' `model`, and not on the first model that has its name.
pub const THRONG_SOCKET_ON_MODEL: u32 = 1;

/// Options of the commands that put a prop or an actor on a socket.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongSocketOptions {
    /// `sizeof(ThrongSocketOptions)`.
    pub size: u32,
    /// `THRONG_SOCKET_` flags.
    pub flags: u32,
    /// A later time at which to act, which may be in the middle of a turn.
    pub at_us: u64,
    /// Moves, turns or scales what sits there, in the socket's space. All zeros stand for the identity.
    pub offset: ThrongTransform,
    /// With `THRONG_SOCKET_ON_MODEL`, a place among the present `throng_span_models`.
    pub model: u32,
    /// Must be 0.
    pub reserved: u32,
}

impl ThrongSocketOptions {
    fn socket(&self, point: ThrongHandle) -> Result<Socket> {
        let [is_on_model] = flags(self.flags, [THRONG_SOCKET_ON_MODEL])?;
        flags(self.reserved, [])?;
        Ok(Id::optional(point)?
            .map_or(Socket::ORIGIN, Socket::new)
            .with(is_on_model.then(|| model_place(self.model)), Socket::on_model)
            .with(given(self.offset.rows).map(Transform::from_array), Socket::offset))
    }
}

fn prop_of(handle: ThrongHandle) -> Result<Prop> {
    if is(handle, ThrongKind::Mesh) { Id::of(handle).map(Prop::Mesh) } else { Id::of(handle).map(Prop::Model) }
}

/// Sets how fast the own time of `count` actors runs, from 0, which freezes them, to 100. Their clips, fades, hits,
/// overlays, aims and root motion all follow, exactly: a freeze of 700 ms delays every later hit by 700 ms.
///
/// Here and in every `throng_actor_` command, `at_us` is a later time at which to act, or 0 for the present.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_actor_set_time_scale(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    scale: f32,
    at_us: u64,
) -> ThrongStatus {
    call(|| command_all((sink, actors, count), at_us, |to| done(to.actor().set_time_scale(scale))))
}

/// For `count` actors, writes as many time scales.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_time_scales(
    span: *const ThrongSpan,
    time_us: u64,
    actors: *const ThrongActor,
    scales: *mut f32,
    count: usize,
) -> ThrongStatus {
    query(span, (actors, scales, count), |span, &actor| Ok(span.time_scale(Id::of(actor)?, instant(time_us))?))
}

/// Puts `count` actors on as many hosts, each in place of any host that it has. `point` is the name of a host's prop point
/// or joint, or 0 for its origin.
///
/// An attached actor keeps its own driver, time and events. It is drawn on its host, and is let go when that despawns. A
/// host that the actor carries is refused, and so is one that 8 others carry.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_actor_attach(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    hosts: *const ThrongActor,
    count: usize,
    point: ThrongHandle,
    options: *const ThrongSocketOptions,
) -> ThrongStatus {
    call(|| {
        let options = pointer::options(options)?;
        let socket = options.socket(point)?;
        command_with((sink, actors, hosts, count), options.at_us, |to, host| {
            done(to.actor().attach(Id::of(host)?, socket))
        })
    })
}

/// Lets `count` actors go from their hosts, if they have any.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_actor_detach(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    at_us: u64,
) -> ThrongStatus {
    call(|| command_all((sink, actors, count), at_us, |to| done(to.actor().detach())))
}

/// For `count` actors, writes as many hosts: the actor that each is attached to, or 0.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_hosts(
    span: *const ThrongSpan,
    time_us: u64,
    actors: *const ThrongActor,
    hosts: *mut ThrongActor,
    count: usize,
) -> ThrongStatus {
    query(span, (actors, hosts, count), |span, &actor| Ok(bits(span.host(Id::of(actor)?, instant(time_us))?)))
}

/// For `count` actors, writes as many carriers: each one's outermost host, or itself if it is not attached. An attached
/// actor's sockets, joints and bounds are in its carrier's space.
///
/// Threads: reads the span.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_span_carriers(
    span: *const ThrongSpan,
    time_us: u64,
    actors: *const ThrongActor,
    carriers: *mut ThrongActor,
    count: usize,
) -> ThrongStatus {
    query(span, (actors, carriers, count), |span, &actor| Ok(span.carrier(Id::of(actor)?, instant(time_us))?.bits()))
}

/// Adds a prop, which is a model or a mesh, to `count` actors, unless they have that very one there. `point` is the name of
/// a prop point or a joint. With 0 it is the origin, where a skinned mesh of the actor's rig is worn as clothing.
///
/// An actor has 64 added props at most, and one more undoes the earliest.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_actor_add_prop(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    prop: ThrongHandle,
    point: ThrongHandle,
    options: *const ThrongSocketOptions,
) -> ThrongStatus {
    call(|| {
        let options = pointer::options(options)?;
        let (prop, socket) = (prop_of(prop)?, options.socket(point)?);
        command_all((sink, actors, count), options.at_us, |to| done(to.actor().add_prop(prop, socket)))
    })
}

/// Undoes `throng_actor_add_prop` of that prop on that socket for `count` actors, whatever the offset.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_actor_remove_prop(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    prop: ThrongHandle,
    point: ThrongHandle,
    options: *const ThrongSocketOptions,
) -> ThrongStatus {
    call(|| {
        let options = pointer::options(options)?;
        let (prop, socket) = (prop_of(prop)?, options.socket(point)?);
        command_all((sink, actors, count), options.at_us, |to| done(to.actor().remove_prop(prop, socket)))
    })
}

/// Keeps a mesh of `count` actors from being drawn, wherever and whenever their bodies have it by themselves. What sits on it
/// is still drawn. `part` can also be a model, such as a mount's rider, which is hidden with all that sits on it.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_actor_hide(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    part: ThrongHandle,
    at_us: u64,
) -> ThrongStatus {
    call(|| command_all((sink, actors, count), at_us, |to| done(to.actor().hide(prop_of(part)?))))
}

/// Undoes `throng_actor_hide` for `count` actors.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_actor_show(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    count: usize,
    part: ThrongHandle,
    at_us: u64,
) -> ThrongStatus {
    call(|| command_all((sink, actors, count), at_us, |to| done(to.actor().show(prop_of(part)?))))
}
