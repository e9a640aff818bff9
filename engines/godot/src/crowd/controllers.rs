//! Graphs and anim trees, and the change from one driver to another.

use super::ThrongCrowd;
use crate::arguments::{Builder, Options, Values, one};
use crate::convert::{actor_id, duration};
use crate::refusal::{Answer, refuse};
use godot::prelude::*;
use throng::graph::{ParameterInfo, ParameterKind};
use throng::tree::{Flag, Set, TreeInfo};
use throng::{ActorId, Bank, Crowd, DriverId};

fn parameter<'a>(bank: &'a Bank, crowd: &Crowd, actor: ActorId, name: &str) -> Answer<ParameterInfo<'a>> {
    let graph = bank.graph_info(crowd.graph_state(actor)?.graph().id())?;
    let id = graph.parameter(name)?;
    let Some(info) = graph.parameters().find(|info| info.id == id) else { refuse!("there is no parameter `{name}`") };
    Ok(info)
}

fn tree<'a>(bank: &'a Bank, crowd: &Crowd, actor: ActorId) -> throng::Result<TreeInfo<'a>> {
    bank.tree_info(crowd.tree_state(actor)?.tree())
}

#[godot_api(secondary)]
impl ThrongCrowd {
    /// Fades actors over to another driver: `states` for a unit's own, `clips` for those of `play_clip`, or the name of a
    /// graph or a tree. They keep their props, overlays and aims.
    #[func]
    fn set_driver(&mut self, actors: Variant, driver: String, #[opt(default = 0.15)] fade: f64) -> Answer {
        let call = self.call(&actors)?;
        let fade = duration(fade, "fade")?;
        let driver = match (driver.as_str(), call.bank.graph(&driver), call.bank.tree(&driver)) {
            ("states", ..) => DriverId::States,
            ("clips", ..) => DriverId::Clips,
            (_, Ok(graph), _) => graph.into(),
            (_, _, Ok(tree)) => tree.into(),
            _ => refuse!("there is no driver `{driver}`; give `states`, `clips`, or one of the bank's graphs or trees"),
        };
        call.command(|crowd, actor, time| crowd.actor(actor)?.at(time).set_driver(driver, fade).map(drop))
    }

    /// Sets a parameter of actors' graphs. `value` is a `float`, an `int`, a `bool`, a name or a `Vector3`, as the
    /// parameter is, or a packed array with one for each actor. `true` sets a trigger, and `null` clears a target or a name.
    #[func]
    fn set_parameter(&mut self, actors: Variant, name: String, value: Variant) -> Answer {
        let call = self.call(&actors)?;
        let (bank, time) = (call.bank.clone(), call.time);
        // The actors' graphs may differ, so the type is known only actor by actor.
        let floats: Answer<Values<f64>> = call.values(&value, &name);
        let bools: Answer<Values<bool>> = call.values(&value, &name);
        let ints: Answer<Values<i64>> = call.values(&value, &name);
        let vectors: Answer<Values<Vector3>> = call.values(&value, &name);
        call.each(|world, actor, place| {
            let ParameterInfo { id, kind, .. } = parameter(&bank, &world.crowd, actor, &name)?;
            let mut graph = world.crowd.graph(actor)?.at(time);
            match kind {
                ParameterKind::Float => graph.set_float(id, Values::pick(&floats, place)? as f32),
                ParameterKind::Bool => graph.set_bool(id, Values::pick(&bools, place)?),
                ParameterKind::Trigger if Values::pick(&bools, place)? => graph.set_trigger(id),
                ParameterKind::Trigger => graph.reset_trigger(id),
                ParameterKind::Int => graph.set_int(id, Values::pick(&ints, place)?.try_into()?),
                ParameterKind::Id if value.is_nil() => graph.set_id(id, None),
                ParameterKind::Id => graph.set_id(id, bank.name(&one::<String>(&value, &name)?)?),
                ParameterKind::Target if value.is_nil() => graph.clear_target(id),
                ParameterKind::Target => graph.set_target(id, Values::pick(&vectors, place)?.to_array()),
                _ => graph.set_vector(id, Values::pick(&vectors, place)?.to_array()),
            }?;
            Ok(())
        })
    }

    /// Returns a parameter of an actor's graph.
    #[func]
    fn get_parameter(&mut self, actor: i64, name: String) -> Answer<Variant> {
        let (crowd, actor) = (&self.world()?.crowd, actor_id(actor)?);
        let ParameterInfo { id, kind, .. } = parameter(crowd.bank(), crowd, actor, &name)?;
        let state = crowd.graph_state(actor)?;
        let vector = |vector: throng::ultraviolet::Vec3| Vector3::from_array(vector.into()).to_variant();
        Ok(match kind {
            ParameterKind::Float => state.float(id)?.to_variant(),
            ParameterKind::Bool | ParameterKind::Trigger => state.bool(id)?.to_variant(),
            ParameterKind::Int => state.int(id)?.to_variant(),
            ParameterKind::Id => match state.id(id)? {
                Some(name) => crowd.bank().text(name)?.to_variant(),
                None => Variant::nil(),
            },
            ParameterKind::Target => state.target(id)?.map(vector).unwrap_or_default(),
            _ => vector(state.vector(id)?),
        })
    }

    /// Ends the attack that `attack` gave to actors' graphs. Under other drivers, the next state or clip ends it.
    #[func]
    fn cancel_graph_attack(&mut self, actors: Variant) -> Answer {
        self.call(&actors)?.command(|crowd, actor, time| crowd.graph(actor)?.at(time).try_cancel_attack().map(drop))
    }

    /// Raises a node of actors' anim trees. The options are:
    ///
    /// - `weight`, `rate`: both are otherwise 1.
    /// - `blend`: the seconds that a change of 1 in weight takes, and otherwise 0.2.
    /// - `knob`: fades its siblings out.
    /// - `knob_all`: the name of an ancestor, up to which the same is done for each node above it.
    /// - `limited`: leaves alone the ancestors that have no weight.
    /// - `restart`: rewinds it.
    /// - `flagged`: has it emit `note` and `ended`.
    #[func]
    fn set_tree_node(
        &mut self,
        actors: Variant,
        node: String,
        #[opt(default = &Options::default())] options: Options,
    ) -> Answer {
        let call = self.call(&actors)?;
        options.allow(&["weight", "rate", "blend", "knob", "knob_all", "limited", "restart", "flagged"])?;
        let (weight, rate, blend) = (options.float("weight")?, options.float("rate")?, options.duration("blend")?);
        let (is_knob, top) = (options.is_on("knob")?, options.get::<String>("knob_all")?);
        let (is_limited, restarts) = (options.is_on("limited")?, options.is_on("restart")?);
        let flag = options.is_on("flagged")?.then(|| Flag::named(&node));
        let bank = call.bank.clone();
        call.command(|crowd, actor, time| {
            let tree = tree(&bank, crowd, actor)?;
            let set = Set::new(tree.node(&node)?)
                .maybe(weight, Set::weight)
                .maybe(rate, Set::rate)
                .maybe(blend, Set::blend)
                .when(is_knob, Set::knob)
                .maybe(top.as_ref().map(|top| tree.node(top)).transpose()?, Set::knob_all)
                .when(is_limited, Set::limited)
                .when(restarts, Set::restart)
                .maybe(flag, Set::flagged);
            crowd.tree(actor)?.at(time).set(set).map(drop)
        })
    }

    /// Fades out a node of actors' anim trees, with all that is below it.
    #[func]
    fn clear_tree_node(&mut self, actors: Variant, node: String, #[opt(default = 0.2)] blend: f64) -> Answer {
        let call = self.call(&actors)?;
        let (bank, blend) = (call.bank.clone(), duration(blend, "blend")?);
        call.command(|crowd, actor, time| {
            let node = tree(&bank, crowd, actor)?.node(&node)?;
            crowd.tree(actor)?.at(time).clear(node, blend).map(drop)
        })
    }
}
