//! The headless battle: two armies march, close, fight at their templates' repeat times, shoot on `event`, and die.
//!
//! It is a lockstep game in small. It owns the positions and the hit points, acts only on Throng's events and queries,
//! and uses nothing but plain IEEE arithmetic, so its hash is the same on every machine.

mod missile;
mod muster;
mod soldier;

use missile::Missile;
use soldier::Soldier;
use std::collections::BTreeMap;
use std::time::Duration;
use throng::ultraviolet::Vec2;
use throng::{ActorId, Bank, Crowd, Event, EventKind, Events, ModelId, Result, Time, Transform, Visible};
use xxhash_rust::xxh3::Xxh3Default;

/// What a battle starts from.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// In both armies together.
    pub soldiers: usize,
    /// Decides the soldiers' looks, places and strength.
    pub seed: u64,
    /// The length of a turn.
    pub turn: Duration,
}

/// What has happened so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Events of every kind.
    pub events: u64,
    /// Blows struck in close combat.
    pub blows: u64,
    /// Missiles launched.
    pub missiles: u64,
    /// For each army.
    pub dead: [usize; 2],
}

/// Two armies and the crowd that animates them.
pub struct Battle {
    crowd: Crowd,
    events: Events,
    turn: Duration,
    field: muster::Field,
    /// A soldier's place here is its actor's index, since they are spawned first and corpses stay.
    soldiers: Vec<Soldier>,
    missiles: Vec<Missile>,
    missile_actors: BTreeMap<ModelId, ActorId>,
    /// How many more missiles can have actors of their own, if they are to.
    spare_missile_actors: Option<usize>,
    tally: Tally,
    event_hash: Xxh3Default,
}

impl Battle {
    /// Draws up two armies from all of the bank's units, which it must have one of at least.
    ///
    /// # Errors
    /// If the crowd refuses a call.
    pub fn new(bank: &Bank, setup: Setup) -> Result<Self> {
        Self::among(bank, setup, |_| true)
    }

    /// The same with only the units whose names are `picked`.
    ///
    /// # Errors
    /// If the crowd refuses a call.
    pub fn among(bank: &Bank, setup: Setup, picked: impl Fn(&str) -> bool) -> Result<Self> {
        Self::drawn_up(bank, (setup, muster::Shape::Line), &picked)
    }

    /// As [`new`](Self::new), with so many lines of battle side by side that the field is square.
    ///
    /// # Errors
    /// If the crowd refuses a call.
    pub fn square(bank: &Bank, setup: Setup) -> Result<Self> {
        Self::drawn_up(bank, (setup, muster::Shape::Square), &|_| true)
    }

    fn drawn_up(bank: &Bank, (setup, shape): (Setup, muster::Shape), picked: &dyn Fn(&str) -> bool) -> Result<Self> {
        let mut crowd = Crowd::new(bank.clone());
        let (field, soldiers) = muster::muster(&mut crowd, (setup, shape), picked)?;
        let (events, missiles, tally) = (Events::new(), Vec::new(), Tally::default());
        Ok(Self {
            crowd,
            events,
            turn: setup.turn,
            field,
            soldiers,
            missiles,
            missile_actors: BTreeMap::new(),
            spare_missile_actors: None,
            tally,
            event_hash: Xxh3Default::new(),
        })
    }

    /// The crowd, whose span is the last turn.
    pub fn crowd(&self) -> &Crowd {
        &self.crowd
    }

    /// The crowd, for actors that take no part in the battle.
    pub fn crowd_mut(&mut self) -> &mut Crowd {
        &mut self.crowd
    }

    /// What has happened so far.
    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// The height of a usual soldier, which all distances are in proportion to.
    pub fn soldier_height(&self) -> f32 {
        self.field.height
    }

    /// The first part of a turn: every soldier decides what to do, and tells the crowd.
    ///
    /// # Errors
    /// If the crowd refuses a call.
    pub fn command(&mut self) -> Result<()> {
        self.land_missiles()?;
        self.soldiers.iter_mut().for_each(Soldier::arrive);
        for index in 0..self.soldiers.len() {
            let mut soldier = self.soldiers[index];
            soldier.decide(&self.soldiers, &self.field, self.turn.as_secs_f32(), &mut self.crowd)?;
            self.tally.dead[soldier.army] += usize::from(soldier.is_dead() && !self.soldiers[index].is_dead());
            self.soldiers[index] = soldier;
        }
        Ok(())
    }

    /// The second part: the crowd plays up to the turn's end, or to `limit` if that is sooner.
    ///
    /// # Errors
    /// If `limit` has passed.
    pub fn advance(&mut self, limit: Time) -> Result<()> {
        self.crowd.advance_to(limit.min(self.crowd.now() + self.turn), &mut self.events)
    }

    /// The third part: blows wound, and missiles leave the hand.
    ///
    /// # Errors
    /// If the crowd refuses a call.
    pub fn resolve(&mut self) -> Result<()> {
        for place in 0..self.events.len() {
            let event = self.events[place];
            self.record(&event);
            let striker = self.soldiers.get(event.actor.index()).filter(|_| event.kind == EventKind::Event);
            let Some((striker, target)) = striker.and_then(|soldier| Some((*soldier, soldier.victim()?))) else {
                continue;
            };
            match event.projectile.filter(|_| self.field.troops[striker.troop].shoots) {
                Some(model) => self.launch(&event, model, &striker, target)?,
                None => {
                    self.tally.blows += 1;
                    self.soldiers[target].wound(2);
                }
            }
        }
        Ok(())
    }

    /// A whole turn.
    ///
    /// # Errors
    /// If the crowd refuses a call.
    pub fn play_turn(&mut self) -> Result<()> {
        self.command()?;
        self.advance(Time::MAX)?;
        self.resolve()
    }

    fn record(&mut self, event: &Event) {
        let handles = [event.name.map(|name| name.index()), event.projectile.map(|model| model.index())];
        let [name, projectile] = handles.map(|index| index.map_or(u64::MAX, |index| index as u64));
        for word in
            [event.time.as_micros(), event.actor.to_bits(), event.model.into(), event.kind as u64, name, projectile]
        {
            self.event_hash.update(&word.to_le_bytes());
        }
        self.tally.events += 1;
    }

    /// A hash of every event so far, of the crowd's lockstep state and of the game's own.
    pub fn hash(&self) -> u64 {
        let mut hash = self.event_hash.clone();
        hash.update(&self.crowd.lockstep_hash().to_le_bytes());
        self.soldiers.iter().for_each(|soldier| soldier.hash(&mut hash));
        self.missiles.iter().for_each(|missile| missile.hash(&mut hash));
        hash.digest()
    }

    /// Replaces `visible` with every soldier and missile, where it is at a time in the last turn.
    pub fn list_visible(&self, time: Time, visible: &mut Vec<Visible>) {
        let progress = self.progress(time);
        visible.clear();
        visible.extend(self.soldiers.iter().map(|soldier| Visible::new(soldier.actor, soldier.world(progress))));
        visible.extend(self.missiles.iter().filter_map(|missile| missile.visible(time)));
    }

    /// Which army an actor belongs to, if it is a soldier.
    pub fn army_of(&self, actor: ActorId) -> Option<usize> {
        self.soldiers.get(actor.index()).map(|soldier| soldier.army)
    }

    /// How far through the last turn a time is, from 0 to 1.
    fn progress(&self, time: Time) -> f32 {
        (time - self.crowd.span().start()).as_secs_f32() / self.turn.as_secs_f32()
    }
}

/// The transform of something on the ground that faces along a unit vector. Both give x and z.
pub fn standing(place: Vec2, facing: Vec2) -> Transform {
    Transform::from_array([facing.y, 0., facing.x, place.x, 0., 1., 0., 0., -facing.x, 0., facing.y, place.y])
}
