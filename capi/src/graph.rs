//! Animation graphs: their parameters, states and attacks.

use crate::*;
use throng::graph::{Animator, GraphInfo, ParameterId, ParameterKind};
use throng::{GraphId, Name};

/// What a parameter holds.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum ThrongParameterKind {
    /// A float.
    Float = 0,
    /// True or false.
    Bool,
    /// A Bool that turns false when a transition fires on it.
    Trigger,
    /// A whole number.
    Int,
    /// One of the bank's names, or none.
    Id,
    /// Three floats.
    Vector,
    /// A place in the world, or none.
    Target,
}

const KINDS: &[ParameterKind] = &[
    ParameterKind::Float,
    ParameterKind::Bool,
    ParameterKind::Trigger,
    ParameterKind::Int,
    ParameterKind::Id,
    ParameterKind::Vector,
    ParameterKind::Target,
];

/// A parameter of a graph.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongParameterInfo {
    /// Its handle.
    pub parameter: ThrongHandle,
    /// Its name.
    pub name: ThrongText,
    /// A `ThrongParameterKind`.
    pub kind: u32,
}

/// What an actor's parameter holds. The fields that its kind does not use are 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongParameterValue {
    /// An Id's name.
    pub id: ThrongHandle,
    /// A Vector, or a Target's place.
    pub vector: ThrongVector,
    /// A Float.
    pub float_value: f32,
    /// An Int.
    pub int_value: i32,
    /// Whether a Bool is true, a trigger is waiting or a Target has a place.
    pub is_set: bool,
}

/// A state of a graph.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongStateInfo {
    /// Its handle.
    pub state: ThrongHandle,
    /// Its machine's name.
    pub machine: ThrongText,
    /// Its own, which no other state of the machine has.
    pub name: ThrongText,
}

/// The graph that drives an actor.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongGraphState {
    /// Which.
    pub graph: ThrongHandle,
    /// What `throng_graph_set_speeds` last set.
    pub speed: f32,
}

/// A state that is current or fading out.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongLiveState {
    /// Which.
    pub state: ThrongHandle,
    /// How long it has played, by its machine's time.
    pub elapsed_us: u64,
    /// For a current state, from 0 at its start to 1 at its end; or -1.
    pub phase: f64,
    /// Its share of its machine's pose.
    pub weight: f32,
    /// How far it has faded in, from 0 to 1, before easing.
    pub fade_progress: f32,
    /// Whether it is its machine's current state.
    pub is_current: bool,
}

/// Which of a state's gates are open.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongGates {
    /// Whether a transition may lead into it.
    pub enter: bool,
    /// Whether a transition may lead out of it.
    pub exit: bool,
}

unsafe fn graph_of<'a>(bank: *const ThrongBank, graph: ThrongHandle) -> Result<GraphInfo<'a>> {
    Ok(bank_at(bank)?.graph_info(Id::of(graph)?)?)
}

unsafe fn set<V: Copy>(
    parameter: ThrongHandle,
    batch: (*mut ThrongSink, *const ThrongActor, *const V, usize),
    give: impl Fn(Animator<Destination>, ParameterId, V) -> Result<()>,
) -> ThrongStatus {
    call(|| {
        let parameter = Id::of(parameter)?;
        command_with(batch, 0, |to, value| give(to.graph(), parameter, value))
    })
}

/// Finds a graph's parameter.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_find_parameter(
    bank: *const ThrongBank,
    graph: ThrongHandle,
    name: ThrongText,
    parameter: *mut ThrongHandle,
) -> ThrongStatus {
    answer(parameter, || Ok(graph_of(bank, graph)?.parameter(name.get()?)?.bits()))
}

/// Finds a graph's clip node by its name or id, or by the name of a state whose pose it is.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_find_clip_node(
    bank: *const ThrongBank,
    graph: ThrongHandle,
    name: ThrongText,
    node: *mut ThrongHandle,
) -> ThrongStatus {
    answer(node, || Ok(graph_of(bank, graph)?.clip_node(name.get()?)?.bits()))
}

/// Finds a state of one of a graph's machines.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_find_state(
    bank: *const ThrongBank,
    graph: ThrongHandle,
    machine: ThrongText,
    name: ThrongText,
    state: *mut ThrongHandle,
) -> ThrongStatus {
    answer(state, || Ok(graph_of(bank, graph)?.machine(machine.get()?)?.state(name.get()?)?.id().bits()))
}

/// Lists up to `capacity` of a graph's parameters, in the order of their declaration.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_parameters(
    bank: *const ThrongBank,
    graph: ThrongHandle,
    parameters: *mut ThrongParameterInfo,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| {
        let all = graph_of(bank, graph)?.parameters();
        let all = all.map(|own| ThrongParameterInfo {
            parameter: own.id.bits(),
            name: own.name.into(),
            kind: number(own.kind, KINDS),
        });
        list((parameters, capacity, count), all)
    })
}

/// Lists up to `capacity` of a graph's states, machine by machine.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_states(
    bank: *const ThrongBank,
    graph: ThrongHandle,
    states: *mut ThrongStateInfo,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    call(|| {
        let all = graph_of(bank, graph)?.machines().flat_map(|machine| machine.states());
        let all = all.map(|own| ThrongStateInfo {
            state: own.id().bits(),
            machine: own.machine().name().into(),
            name: own.name().into(),
        });
        list((states, capacity, count), all)
    })
}

/// Gives an actor a graph, which starts afresh, in place of its clips, tree or graph. With 0 it takes the graph away.
///
/// Threads: changes the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_use(
    crowd: *mut ThrongCrowd,
    actor: ThrongActor,
    graph: ThrongHandle,
) -> ThrongStatus {
    call(|| Ok(change(crowd)?.set_graph(Id::of(actor)?, GraphId::optional(graph)?)?))
}

/// Sets a Float of `count` actors to as many values. A graph's parameters change at once, and the next turn decides by
/// them. For a later time, see `throng_command_buffer_set_time`.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_set_floats(
    sink: *mut ThrongSink,
    parameter: ThrongHandle,
    actors: *const ThrongActor,
    values: *const f32,
    count: usize,
) -> ThrongStatus {
    set(parameter, (sink, actors, values, count), |mut graph, parameter, value| done(graph.set_float(parameter, value)))
}

/// Sets a Bool or a trigger of `count` actors to as many values.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_set_bools(
    sink: *mut ThrongSink,
    parameter: ThrongHandle,
    actors: *const ThrongActor,
    values: *const bool,
    count: usize,
) -> ThrongStatus {
    let batch = (sink, actors, values.cast::<u8>(), count);
    set(parameter, batch, |mut graph, parameter, value| done(graph.set_bool(parameter, value != 0)))
}

/// Sets an Int of `count` actors to as many values.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_set_ints(
    sink: *mut ThrongSink,
    parameter: ThrongHandle,
    actors: *const ThrongActor,
    values: *const i32,
    count: usize,
) -> ThrongStatus {
    set(parameter, (sink, actors, values, count), |mut graph, parameter, value| done(graph.set_int(parameter, value)))
}

/// Sets an Id of `count` actors to as many names, where 0 is none.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_set_ids(
    sink: *mut ThrongSink,
    parameter: ThrongHandle,
    actors: *const ThrongActor,
    values: *const ThrongHandle,
    count: usize,
) -> ThrongStatus {
    set(parameter, (sink, actors, values, count), |mut graph, parameter, value| {
        done(graph.set_id(parameter, Name::optional(value)?))
    })
}

/// Sets a Vector of `count` actors to as many values.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_set_vectors(
    sink: *mut ThrongSink,
    parameter: ThrongHandle,
    actors: *const ThrongActor,
    values: *const ThrongVector,
    count: usize,
) -> ThrongStatus {
    set(parameter, (sink, actors, values, count), |mut graph, parameter, value| {
        done(graph.set_vector(parameter, value))
    })
}

/// Sets a Target of `count` actors to as many places in the world.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_set_targets(
    sink: *mut ThrongSink,
    parameter: ThrongHandle,
    actors: *const ThrongActor,
    values: *const ThrongVector,
    count: usize,
) -> ThrongStatus {
    set(parameter, (sink, actors, values, count), |mut graph, parameter, value| {
        done(graph.set_target(parameter, value))
    })
}

/// Unsets a Target of `count` actors, so that the nodes which read it let go over the next turn.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_clear_targets(
    sink: *mut ThrongSink,
    parameter: ThrongHandle,
    actors: *const ThrongActor,
    count: usize,
) -> ThrongStatus {
    set(parameter, (sink, actors, actors, count), |mut graph, parameter, _| done(graph.clear_target(parameter)))
}

/// Scales the time of the graphs of `count` actors by as many speeds: their clips, fades and timers, but not their hits.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_set_speeds(
    sink: *mut ThrongSink,
    actors: *const ThrongActor,
    speeds: *const f32,
    count: usize,
) -> ThrongStatus {
    call(|| command_with((sink, actors, speeds, count), 0, |to, speed| done(to.graph().set_speed(speed))))
}

/// Gives a clip node attack timing, in place of any other node. While it plays in a current state, each hit is one
/// `THRONG_EVENT_KIND_EVENT`. Entering the state is up to the graph's gates.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_attack(
    sink: *mut ThrongSink,
    actor: ThrongActor,
    node: ThrongHandle,
    attack: ThrongAttack,
) -> ThrongStatus {
    command_one(sink, actor, |to| done(to.graph().attack(Id::of(node)?, attack.get())))
}

/// Changes an attack's repeat time. The next hit stays where it is.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_set_repeat(
    sink: *mut ThrongSink,
    actor: ThrongActor,
    repeat_us: u64,
) -> ThrongStatus {
    command_one(sink, actor, |to| done(to.graph().set_repeat(us(repeat_us))))
}

/// Ends attack timing. The clip goes on from where it is at its own pace.
///
/// Threads: changes the sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_cancel_attack(sink: *mut ThrongSink, actor: ThrongActor) -> ThrongStatus {
    command_one(sink, actor, |to| done(to.graph().try_cancel_attack()))
}

/// Gives an actor's graph and its speed.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_state(
    crowd: *const ThrongCrowd,
    actor: ThrongActor,
    state: *mut ThrongGraphState,
    size: usize,
) -> ThrongStatus {
    describe(state, size, || {
        let crowd = read(crowd)?;
        let own = crowd.graph_state(Id::of(actor)?)?;
        Ok(ThrongGraphState { graph: own.graph().id().bits(), speed: own.speed() })
    })
}

/// Reads a parameter of any kind.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_value(
    crowd: *const ThrongCrowd,
    actor: ThrongActor,
    parameter: ThrongHandle,
    value: *mut ThrongParameterValue,
    size: usize,
) -> ThrongStatus {
    describe(value, size, || {
        let (crowd, id) = (read(crowd)?, Id::of(parameter)?);
        let (own, vector) = (crowd.graph_state(Id::of(actor)?)?, ThrongVector { x: 0.0, y: 0.0, z: 0.0 });
        let mut value = ThrongParameterValue { id: 0, vector, float_value: 0.0, int_value: 0, is_set: false };
        match own.graph().parameters().find(|info| info.id == id).map(|info| info.kind) {
            Some(ParameterKind::Bool | ParameterKind::Trigger) => value.is_set = own.bool(id)?,
            Some(ParameterKind::Int) => value.int_value = own.int(id)?,
            Some(ParameterKind::Id) => value.id = bits(own.id(id)?),
            Some(ParameterKind::Vector) => value.vector = own.vector(id)?.into(),
            Some(ParameterKind::Target) => {
                (value.is_set, value.vector) = own.target(id)?.map_or((false, vector), |place| (true, place.into()));
            }
            _ => value.float_value = own.float(id)?,
        }
        Ok(value)
    })
}

/// Lists up to `capacity` of the states that an actor plays, machine by machine, with each one's current state last.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_live_states(
    crowd: *const ThrongCrowd,
    actor: ThrongActor,
    states: *mut ThrongLiveState,
    capacity: usize,
    count: *mut usize,
) -> ThrongStatus {
    let copy = |live: throng::graph::LiveState| ThrongLiveState {
        state: live.state.id().bits(),
        elapsed_us: micros(live.elapsed),
        phase: live.phase.unwrap_or(-1.0),
        weight: live.weight,
        fade_progress: live.fade_progress,
        is_current: live.is_current,
    };
    call(|| list((states, capacity, count), read(crowd)?.graph_state(Id::of(actor)?)?.live_states().map(copy)))
}

/// Tells what a state's Enter and Exit read now.
///
/// Threads: reads the crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_graph_gates(
    crowd: *const ThrongCrowd,
    actor: ThrongActor,
    state: ThrongHandle,
    gates: *mut ThrongGates,
) -> ThrongStatus {
    answer(gates, || {
        let own = read(crowd)?.graph_state(Id::of(actor)?)?.gates(Id::of(state)?)?;
        Ok(ThrongGates { enter: own.enter, exit: own.exit })
    })
}
