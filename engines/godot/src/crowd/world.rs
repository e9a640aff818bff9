//! The actors of a crowd node, and the one way by which a script's call reaches each that it names.

use super::ThrongCrowd;
use crate::arguments::{Value, Values};
use crate::convert::{actor_id, duration};
use crate::places::{Place, Places};
use crate::refusal::{Answer, Refusal, refuse};
use godot::global::push_warning;
use godot::prelude::*;
use throng::{ActorId, Bank, Crowd, Replacements, Time};

pub struct World {
    pub crowd: Crowd,
    pub places: Places,
}

fn stale(actor: ActorId) -> Refusal {
    Refusal(format!("{actor} was despawned, or is another crowd's"))
}

impl World {
    /// Refuses an actor that has been despawned.
    pub fn place(&mut self, actor: ActorId) -> Answer<&mut Place> {
        match self.places.get_mut(actor).filter(|_| self.crowd.contains(actor)) {
            Some(place) => Ok(place),
            None => Err(stale(actor)),
        }
    }

    /// The place that decides where an actor is: its own, or that of the outermost actor that it is attached to.
    pub fn carrier_place(&self, actor: ActorId, time: Time) -> Answer<&Place> {
        match self.places.get(self.crowd.span().carrier(actor, time).unwrap_or(actor)) {
            Some(place) => Ok(place),
            None => Err(stale(actor)),
        }
    }

    fn move_to(&mut self, bank: &Bank) -> Answer {
        let dropped = self.crowd.move_to_with(bank.clone(), &Replacements::new().drop_actors())?.len();
        if dropped > 0 {
            push_warning(vslice![format!(
                "Throng: the new bank lacks the art of {dropped} actors, so they are despawned"
            )]);
        }
        Ok(())
    }
}

/// A call for some actors.
pub struct Call<'a> {
    world: &'a mut World,
    actors: Values<i64>,
    pub bank: Bank,
    /// When it is to act.
    pub time: Time,
}

impl Call<'_> {
    pub fn crowd(&mut self) -> &mut Crowd {
        &mut self.world.crowd
    }

    /// Reads an argument that has one value for all the actors, or one for each.
    pub fn values<T: Value>(&self, variant: &Variant, what: &str) -> Answer<Values<T>> {
        Values::read_for(self.actors.as_slice().len(), variant, what)
    }

    /// Does something for each actor, which is given with its place in the list. One that is refused does not stop the
    /// rest, or a single stale id would halt an army. The first refusal is the answer.
    pub fn each<T>(self, mut act: impl FnMut(&mut World, ActorId, usize) -> Answer<T>) -> Answer {
        let (mut first, mut count) = (None, 0);
        for (place, &id) in self.actors.as_slice().iter().enumerate() {
            if let Err(refusal) = actor_id(id).and_then(|actor| act(self.world, actor, place)) {
                first.get_or_insert((place, refusal));
                count += 1;
            }
        }
        match (first, self.actors) {
            (None, _) => Ok(()),
            (Some((_, refusal)), Values::Same(_)) => Err(refusal),
            (Some((place, Refusal(cause))), Values::Each(all)) => {
                refuse!("actors[{place}]: {cause} ({count} of {} actors were refused)", all.len())
            }
        }
    }

    /// As [`each`](Self::each), for a command of the runtime's.
    pub fn command(self, mut give: impl FnMut(&mut Crowd, ActorId, Time) -> throng::Result<()>) -> Answer {
        let time = self.time;
        self.each(|world, actor, _| Ok(give(&mut world.crowd, actor, time)?))
    }
}

impl ThrongCrowd {
    /// The actors, on the art that the bank has now.
    pub(super) fn world(&mut self) -> Answer<&mut World> {
        let Some(resource) = &self.bank else { refuse!("the crowd has no bank; set its `bank` first") };
        let resource = resource.bind();
        let bank = resource.bank()?;
        let world =
            self.world.get_or_insert_with(|| World { crowd: Crowd::new(bank.clone()), places: Places::default() });
        if world.crowd.bank().content_hash() != bank.content_hash() {
            world.move_to(bank)?;
        }
        Ok(world)
    }

    /// The content hash of the bank, unless there is none or it is empty.
    pub fn art(&self) -> Option<u64> {
        self.bank.as_ref()?.bind().bank().ok().map(Bank::content_hash)
    }

    /// Begins a command, which may wait for the time that `after` has given.
    pub(super) fn call(&mut self, actors: &Variant) -> Answer<Call<'_>> {
        let delay = duration(self.delay.take().unwrap_or(0.0), "delay")?;
        let world = self.world()?;
        let (bank, time) = (world.crowd.bank().clone(), world.crowd.now() + delay);
        Ok(Call { world, actors: Values::read(actors, "actors")?, bank, time })
    }

    /// For a call that cannot wait.
    pub(super) fn refuse_delay(&mut self) -> Answer {
        if self.delay.take().is_some() {
            refuse!("spawning, placing and coloring act at once, so they cannot follow `after`");
        }
        Ok(())
    }
}

#[godot_api(secondary)]
impl ThrongCrowd {
    /// Makes the next command wait for `delay` seconds, even into the middle of a turn. Returns this crowd, so that
    /// `crowd.after(0.7).set_time_scale(id, 1.0)` ends a stun on time.
    #[func]
    fn after(&mut self, delay: f64) -> Gd<Self> {
        self.delay = Some(delay);
        self.to_gd()
    }
}
