//! A game in which any actor gets any command, at any time.

use super::art::FACTION;
use super::brawler::Brawler;
use super::ledger::{Effect, Kind, Ledger};
use super::orders::Order;
use crate::fixtures::Dice;
use crate::objects::sitter;
use crate::properties::art::OBJECT_CLIP;
use crate::properties::host::Game;
use std::collections::BTreeMap;
use std::time::Duration;
use throng::smart_object::Object;
use throng::*;

/// What a game may do. A property leaves out only what it cannot hold for.
#[derive(Clone, Copy)]
pub struct Rules {
    /// Trees and graphs, which decide once for each stretch of time.
    pub stepped_drivers: bool,
    pub despawns: bool,
    /// Whether a new actor takes the place of one that has gone. Its id depends on when turns have ended.
    pub respawns: bool,
    pub corrections: bool,
    /// Commands that change a pose at once.
    pub cuts: bool,
}

impl Rules {
    pub const ALL: Self = Self { stepped_drivers: true, despawns: true, respawns: true, corrections: true, cuts: true };

    /// The graph that can attack starts in a blend that no fade has led to, whose joints take the shorter way round anew in
    /// each frame.
    pub fn graph(self) -> &'static str {
        if self.cuts { "swinging" } else { "wild" }
    }
}

#[derive(Clone, Copy)]
struct Member {
    actor: ActorId,
    is_unit: bool,
    /// The number of a model that it always has: the rider, or else the first.
    lasting_model: u16,
    appears: Time,
}

#[derive(Clone)]
pub struct Mix {
    pub crowd: Crowd,
    pub ledger: Ledger,
    /// What the next turn's commands are drawn from.
    pub seed: u64,
    pub has_faction: bool,
    /// How many commands of each kind the crowd has taken.
    pub tally: BTreeMap<&'static str, usize>,
    rules: Rules,
    members: Vec<Member>,
    brawler: DriverHandle<Brawler>,
    buffer: CommandBuffer,
    /// For each command in the buffer.
    meanings: Vec<(&'static str, Effect)>,
}

impl Mix {
    pub fn new(bank: &Bank, count: usize, seed: u64, rules: Rules) -> Self {
        let mut crowd = Crowd::new(bank.clone());
        let brawler = crowd.add_driver(Brawler).unwrap();
        let (ledger, tally, members, buffer, meanings) = Default::default();
        let mut mix = Self {
            crowd,
            ledger,
            seed: seed << 32,
            has_faction: false,
            tally,
            rules,
            members,
            brawler,
            buffer,
            meanings,
        };
        let mut dice = mix.next_dice();
        for _ in 0..count {
            let member = mix.spawn(Time::ZERO, &mut dice);
            mix.members.push(member);
        }
        mix.apply();
        mix.advance(ms(1));
        mix
    }

    fn next_dice(&mut self) -> Dice {
        self.seed += 1;
        Dice(self.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    pub fn rig(&self) -> RigId {
        let bank = self.crowd.bank();
        bank.clip_info(bank.clip("a").unwrap()).unwrap().rig().id()
    }

    pub fn add_faction(&mut self) {
        self.crowd.add_bank(&FACTION).unwrap();
        self.has_faction = true;
    }

    /// A bank with the faction, if this game has added that.
    pub fn joined(&self, bank: &Bank) -> Bank {
        if self.has_faction { bank.join(&FACTION).unwrap() } else { bank.clone() }
    }

    /// Replaces the crowd with that of a snapshot.
    pub fn load(&mut self, bank: Bank, snapshot: &[u8]) -> Result<()> {
        self.crowd = Crowd::restore(bank, snapshot)?;
        self.brawler = self.crowd.add_driver(Brawler)?;
        Ok(())
    }

    pub fn save_and_load(&mut self) {
        self.load(self.crowd.bank().clone(), &self.crowd.snapshot()).unwrap();
    }

    fn pick_driver(&self, is_unit: bool, dice: &mut Dice) -> (Kind, DriverId) {
        let bank = self.crowd.bank();
        let drivers = [
            (Kind::States, DriverId::States),
            (Kind::Clips, DriverId::Clips),
            (Kind::Custom, self.brawler.into()),
            (Kind::Tree, bank.tree("wild").unwrap().into()),
            (Kind::Graph, bank.graph(self.rules.graph()).unwrap().into()),
        ];
        dice.pick(&drivers[usize::from(!is_unit)..if self.rules.stepped_drivers { 5 } else { 3 }])
    }

    fn spawn(&mut self, time: Time, dice: &mut Dice) -> Member {
        let (bank, body) = (self.crowd.bank().clone(), dice.below(5 + usize::from(self.has_faction)));
        let spawn: Spawn = match body {
            0 => self.rig().into(),
            1 => bank.mesh("wild.glb#Body").unwrap().into(),
            2 => bank.unit("units/mounted").unwrap().into(),
            3 => bank.unit("units/on_foot").unwrap().into(),
            4 => bank.model("rider.xml").unwrap().into(),
            _ => bank.unit("units/raider").unwrap().into(),
        };
        let (kind, driver) = self.pick_driver(body > 1, dice);
        let actor = self.crowd.spawn(spawn.driver(driver).seed(dice.0).at(time)).unwrap();
        self.ledger.open(actor, kind, time.as_micros());
        *self.tally.entry(if body == 5 { "spawn from the second bank" } else { "spawn" }).or_default() += 1;
        self.give(actor, time, dice, |order| order.for_driver(kind, true));
        Member { actor, is_unit: body > 1, lasting_model: (body == 2).into(), appears: time }
    }

    /// Puts one command in the buffer.
    fn give(
        &mut self,
        actor: ActorId,
        time: Time,
        dice: &mut Dice,
        make: impl FnOnce(&mut Order) -> super::orders::Outcome,
    ) {
        let half = [(dice.pick(&["j2", "j3"]), dice.pick(&[0.6, 1.0]))];
        let (mask, bank) = (self.crowd.add_mask(self.rig(), &half).unwrap(), self.crowd.bank());
        let fade = ms(dice.pick(&[0, 60, 150, 150, 700][usize::from(!self.rules.cuts)..]));
        let (buffer, rules, brawler) = (&mut self.buffer, self.rules, self.brawler);
        self.meanings.push(make(&mut Order { bank, buffer, dice, rules, brawler, mask, actor, time, fade }).unwrap());
    }

    /// Has the crowd take the buffer, and tells the ledger of the commands that were not refused.
    fn apply(&mut self) {
        let commands = self.buffer.to_vec();
        let refusals = self.crowd.apply(&mut self.buffer);
        for (index, (command, (name, effect))) in commands.iter().zip(self.meanings.drain(..)).enumerate() {
            let refusal = refusals.iter().find(|refusal| refusal.index == index);
            let name = match refusal {
                None => name,
                Some(refusal) if refusal.error.to_string().contains("carry itself") => "refused cycle",
                Some(_) => "refused",
            };
            *self.tally.entry(name).or_default() += 1;
            if refusal.is_none() {
                self.ledger.note(command.time().unwrap_or(self.crowd.now()).as_micros(), command.actor(), effect);
            }
        }
    }

    fn model_count(&self, actor: ActorId) -> usize {
        self.crowd.span().models(actor, self.crowd.now()).map_or(1, Iterator::count)
    }

    /// Now, in this turn, on its very end, or in a later one.
    fn pick_time(&self, member: Member, dice: &mut Dice) -> Time {
        let within = 1 + dice.below(199_998) as u64;
        let wait = dice.pick(&[0, 0, 0, within, within, 100_000, 200_000, 400_000 + within]);
        self.crowd.now().max(member.appears) + Duration::from_micros(wait)
    }

    fn command_one(&mut self, member: Member, dice: &mut Dice) {
        let (actor, now, rig) = (member.actor, self.crowd.now(), self.rig());
        let (time, models) = (self.pick_time(member, dice), self.model_count(actor));
        let kind = match self.crowd.driver(actor) {
            Ok(DriverId::States) => Kind::States,
            Ok(DriverId::Tree(_)) => Kind::Tree,
            Ok(DriverId::Graph(_)) => Kind::Graph,
            Ok(DriverId::Custom(_)) => Kind::Custom,
            _ => Kind::Clips,
        };
        match dice.below(24) {
            0 | 1 => {
                let (kind, driver) = self.pick_driver(member.is_unit, dice);
                // A first clip takes over from the rest pose at once, so without cuts it must come with the driver.
                let needs_clip = !self.rules.cuts && matches!(kind, Kind::Clips | Kind::Tree);
                let time = if needs_clip { now } else { time };
                self.give(actor, time, dice, |order| {
                    let mut any = order.buffer.actor(actor).at(time);
                    any.set_driver(driver, order.fade).map(|_| ("set_driver", Effect::SetDriver(kind)))
                });
                if needs_clip {
                    self.give(actor, time, dice, |order| order.for_driver(kind, true));
                }
            }
            2..7 => self.give(actor, time, dice, |order| order.for_overlays(models, member.lasting_model)),
            7..10 => self.give(actor, time, dice, |order| order.for_body(models)),
            10 | 11 => self.give(actor, time, dice, |order| order.for_aim(models)),
            12 | 13 => self.give(actor, time, dice, |order| order.for_time_scale()),
            14 | 15 => {
                // Eight actors in a chain are the most, so each keeps to the hosts of its own group.
                let place = self.members.iter().position(|own| own.actor == actor).unwrap();
                let host = dice.pick(self.members.chunks(6).nth(place / 6).unwrap()).actor;
                let models = self.model_count(host);
                self.give(actor, time, dice, |order| order.for_host(host, models));
            }
            16 if self.rules.corrections => self.give(actor, now, dice, |order| order.for_corrections(rig, models)),
            17 if dice.below(2) == 0 => _ = self.use_bench(actor, time, dice),
            _ => self.give(actor, time, dice, |order| order.for_driver(kind, false)),
        }
    }

    /// Gives one actor a command that no seed has.
    pub fn command_one_more(&mut self, dice: &mut Dice) {
        self.command_one(dice.pick(&self.members), dice);
        self.apply();
    }

    fn use_bench(&mut self, actor: ActorId, time: Time, dice: &mut Dice) -> Result<()> {
        let bank = self.crowd.bank().clone();
        let place = sitter::located(&bank, [4.0, 5.0, 0.0, 0.0]);
        let bench = Object::new(actor.to_bits(), bank.helper_set("Bench")?, place);
        let mut calls = self.crowd.objects(actor)?.at(time).fade(ms(dice.pick(&[150, 900])));
        if dice.below(3) == 0 {
            calls.stop()
        } else {
            calls.play(&sitter::variant(&bank, &bench, OBJECT_CLIP), place)
        }?;
        *self.tally.entry("smart object").or_default() += 1;
        Ok(())
    }

    /// The actors that can be asked about at a time of the span.
    pub fn present(&self, time: Time) -> Vec<ActorId> {
        self.ids().into_iter().filter(|&actor| self.crowd.span().models(actor, time).is_ok()).collect()
    }

    /// Plays a turn with no word to the ledger.
    pub fn advance_unchecked(&mut self, step: Duration) -> Result<Vec<Event>> {
        let mut events = Events::new();
        self.crowd.advance(step, &mut events).map(|()| events.to_vec())
    }
}

impl Game for Mix {
    fn crowd(&self) -> &Crowd {
        &self.crowd
    }

    fn ids(&self) -> Vec<ActorId> {
        self.members.iter().map(|member| member.actor).filter(|&actor| self.crowd.span().contains(actor)).collect()
    }

    /// In some turns the crowd takes each command as it is made, and in the others all in one buffer.
    fn command(&mut self) {
        let mut dice = self.next_dice();
        let is_buffered = dice.below(2) == 0;
        for place in 0..self.members.len() {
            let member = self.members[place];
            if !self.crowd.contains(member.actor) && self.rules.respawns {
                let time = self.crowd.now() + dice.pick(&[ms(0), ms(0), ms(130), ms(330)]);
                self.members[place] = self.spawn(time, &mut dice);
            } else if self.rules.despawns && dice.below(50) == 0 {
                let time = self.pick_time(member, &mut dice);
                self.give(member.actor, time, &mut dice, |order| {
                    order.buffer.actor(member.actor).at(time).despawn().map(|()| ("despawn", Effect::Despawn))
                });
            }
            for _ in 0..dice.pick(&[0, 1, 1, 1, 2, 5]) {
                self.command_one(self.members[place], &mut dice);
                if !is_buffered {
                    self.apply();
                }
            }
        }
        self.apply();
    }

    /// Every turn of every property is held against the ledger.
    fn advance(&mut self, step: Duration) -> Vec<Event> {
        let (events, now) = (self.advance_unchecked(step).unwrap(), self.crowd.now());
        let hits = events.iter().filter(|event| event.kind == EventKind::Event);
        let mut hits = Vec::from_iter(hits.map(|hit| (hit.time.as_micros(), hit.actor)));
        hits.sort();
        let expected = self.ledger.advance(now.as_micros());
        let odd = hits.iter().chain(&expected).find(|hit| !hits.contains(hit) || !expected.contains(hit));
        assert_eq!(hits, expected, "the turn that ends at {now} differs in {odd:?}");
        for actor in self.present(now) {
            let host = self.ledger.host(actor).filter(|&host| self.ledger.has_appeared(host));
            assert_eq!(self.crowd.span().host(actor, now), Ok(host), "the host of {actor} at {now}");
        }
        events
    }
}
