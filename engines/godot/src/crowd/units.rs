//! A unit's states and variants, and attacks under any driver.

use super::ThrongCrowd;
use crate::arguments::{Builder, Options};
use crate::convert::duration;
use crate::refusal::{Answer, refuse};
use godot::prelude::*;
use throng::tree::Set;
use throng::{ActorId, Attack, Crowd, DEFAULT_FADE, DriverId, Playback, Selection, Time, UnitCommands};

/// The selections in the order of a script's slots.
fn selection(slot: i64) -> Answer<Selection> {
    let named = [Selection::VARIANT, Selection::GARRISON, Selection::HEALTH].into_iter();
    let mut all = named.chain((0..).map_while(Selection::custom));
    let Some(selection) = usize::try_from(slot).ok().and_then(|slot| all.nth(slot)) else {
        refuse!("`slot` is {slot}; it must be from 0 to 7");
    };
    Ok(selection)
}

fn unit(crowd: &mut Crowd, actor: ActorId, time: Time) -> throng::Result<UnitCommands<'_>> {
    Ok(crowd.unit(actor)?.at(time))
}

#[godot_api(secondary)]
impl ThrongCrowd {
    /// Puts units in their `idle` state.
    #[func]
    pub fn idle(&mut self, actors: Variant) -> Answer {
        self.call(&actors)?.command(|crowd, actor, time| unit(crowd, actor, time)?.idle().map(drop))
    }

    /// Has units walk or run at a speed over the ground, or each at its own from a `PackedFloat32Array`. Their feet keep
    /// that pace, and you move them. At 0 they idle.
    #[func]
    pub fn walk(&mut self, actors: Variant, speed: Variant) -> Answer {
        let call = self.call(&actors)?;
        let (speeds, time) = (call.values::<f64>(&speed, "speed")?, call.time);
        call.each(|world, actor, place| {
            Ok(unit(&mut world.crowd, actor, time)?.walk(speeds.at(place) as f32).map(drop)?)
        })
    }

    /// Puts units in any state, such as `gather_tree`. The options are `speed`, a factor; `fade`, which is otherwise 0.15
    /// seconds; `once`, which holds the last frame and emits `ended`; and `restart`, for a state that is playing already.
    #[func]
    pub fn play_state(
        &mut self,
        actors: Variant,
        state: String,
        #[opt(default = &Options::default())] options: Options,
    ) -> Answer {
        let call = self.call(&actors)?;
        options.allow(&["speed", "fade", "once", "restart"])?;
        let state = call.bank.name(&state)?;
        let speed = options.float("speed")?.unwrap_or(1.0);
        let fade = options.duration("fade")?.unwrap_or(DEFAULT_FADE);
        let (is_once, restarts) = (options.is_on("once")?, options.is_on("restart")?);
        call.command(|crowd, actor, time| {
            let mut unit = unit(crowd, actor, time)?.fade(fade).when(restarts, UnitCommands::restart);
            if is_once { unit.play_once(state, speed).map(drop) } else { unit.play(state, speed).map(drop) }
        })
    }

    /// Plays units' `death` once, and holds its last frame. Then `ended` is emitted.
    #[func]
    pub fn die(&mut self, actors: Variant) -> Answer {
        self.call(&actors)?.command(|crowd, actor, time| unit(crowd, actor, time)?.die().map(drop))
    }

    /// Starts an attack whose first hit comes in `first_hit` seconds, and the others every `repeat` seconds. Either may be
    /// an array. The clip is stretched so that its blow lands on each `hit`. Give an attack once, and not in every turn.
    ///
    /// `name` is a unit's state, a graph's clip node, a tree's leaf, or for an actor that plays your clips, a clip.
    #[func]
    pub fn attack(&mut self, actors: Variant, name: String, repeat: Variant, first_hit: Variant) -> Answer {
        let call = self.call(&actors)?;
        let (repeats, first_hits) = (call.values(&repeat, "repeat")?, call.values(&first_hit, "first_hit")?);
        let (bank, time) = (call.bank.clone(), call.time);
        let state = bank.name(&name);
        call.each(|world, actor, place| {
            let crowd = &mut world.crowd;
            let attack = Attack::every(duration(repeats.at(place), "repeat")?)
                .first_hit_in(duration(first_hits.at(place), "first_hit")?);
            let given = match crowd.driver(actor)? {
                DriverId::Clips => {
                    let playback = Playback::new(bank.clip(&name)?).attack(attack);
                    crowd.plain(actor)?.at(time).cross_fade(playback, DEFAULT_FADE).map(drop)
                }
                DriverId::Graph(graph) => {
                    crowd.graph(actor)?.at(time).attack(bank.graph_info(graph)?.clip_node(&name)?, attack).map(drop)
                }
                DriverId::Tree(tree) => {
                    let set = Set::new(bank.tree_info(tree)?.node(&name)?).knob().attack(attack);
                    crowd.tree(actor)?.at(time).set(set).map(drop)
                }
                _ => unit(crowd, actor, time)?.attack(state.clone()?, attack).map(drop),
            };
            Ok(given?)
        })
    }

    /// Changes the time between an attack's hits, after the next hit.
    #[func]
    fn set_attack_repeat(&mut self, actors: Variant, repeat: f64) -> Answer {
        let call = self.call(&actors)?;
        let repeat = duration(repeat, "repeat")?;
        call.command(|crowd, actor, time| match crowd.driver(actor)? {
            DriverId::Clips => crowd.plain(actor)?.at(time).set_repeat(repeat).map(drop),
            DriverId::Graph(_) => crowd.graph(actor)?.at(time).set_repeat(repeat).map(drop),
            DriverId::Tree(_) => crowd.tree(actor)?.at(time).set_repeat(repeat).map(drop),
            _ => unit(crowd, actor, time)?.set_repeat(repeat).map(drop),
        })
    }

    /// Shows a variant of units, such as `axe`. A unit has the slots 0 to 7, each of which holds one name at a time. An
    /// empty name clears the slot.
    #[func]
    fn select(&mut self, actors: Variant, variant: String, #[opt(default = 0)] slot: i64) -> Answer {
        let call = self.call(&actors)?;
        let selection = selection(slot)?;
        let variant = (!variant.is_empty()).then(|| call.bank.name(&variant)).transpose()?;
        call.command(|crowd, actor, time| unit(crowd, actor, time)?.select(selection, variant).map(drop))
    }
}
