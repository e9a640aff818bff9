//! A game that gives its actors seeded commands, none of which is a cut.

use super::art::{ADDITIVE, CLIPS, OBJECT_CLIP};
use crate::fixtures::Dice;
use crate::objects::sitter;
use std::time::Duration;
use throng::smart_object::Object;
use throng::tree::Set;
use throng::*;

pub const TURN: Duration = ms(200);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Driver {
    Unit(UnitId),
    Plain,
    Tree,
    Graph,
}

#[derive(Clone)]
pub struct Host {
    pub crowd: Crowd,
    pub actors: Vec<(ActorId, Driver)>,
    /// What the next turn's commands are drawn from.
    pub seed: u64,
    /// Two that units can be given.
    pub variants: [Name; 2],
    /// Whether actors use the village's bench, whatever drives them.
    pub has_bench: bool,
    /// Whether actors also get [the commands that suit any art](super::extras), some of which are cuts.
    pub has_extras: bool,
}

/// What the properties need of a game.
pub trait Game: Clone {
    fn crowd(&self) -> &Crowd;

    fn ids(&self) -> Vec<ActorId>;

    /// Gives a turn's commands.
    fn command(&mut self);

    fn advance(&mut self, step: Duration) -> Vec<Event>;

    fn play(&mut self) -> Vec<Event> {
        self.command();
        self.advance(TURN)
    }
}

impl Game for Host {
    fn crowd(&self) -> &Crowd {
        &self.crowd
    }

    fn ids(&self) -> Vec<ActorId> {
        self.actors.iter().map(|&(actor, _)| actor).collect()
    }

    fn command(&mut self) {
        self.command_all();
    }

    fn advance(&mut self, step: Duration) -> Vec<Event> {
        let mut events = Events::new();
        self.crowd.advance(step, &mut events).unwrap();
        events.to_vec()
    }
}

impl Host {
    /// So many units, of each kind in turn.
    pub fn of_units(bank: &Bank, count: usize, seed: u64) -> Self {
        let names = if bank.name("cloaked").is_ok() { ["cloaked", "caped"] } else { ["carry_wood", "carry_meat"] };
        let (crowd, variants) = (Crowd::new(bank.clone()), names.map(|name| bank.name(name).unwrap()));
        let mut host =
            Self { crowd, actors: Vec::new(), seed: seed << 32, variants, has_bench: false, has_extras: false };
        let units = Vec::from_iter(bank.units().map(|unit| unit.id()));
        for (place, &unit) in (0..count).zip(units.iter().cycle()) {
            let actor = host.crowd.spawn(Spawn::from(unit).seed(seed + place as u64)).unwrap();
            host.actors.push((actor, Driver::Unit(unit)));
        }
        host.advance(TURN);
        host
    }

    /// So many of each driver, on the generated art.
    pub fn of_every_driver(bank: &Bank, count: usize, seed: u64) -> Self {
        let mut host = Self { has_bench: true, ..Self::of_units(bank, 2 * count, seed) };
        let (tree, first) = (bank.tree_info(bank.tree("wild").unwrap()).unwrap(), bank.clip("a").unwrap());
        for _ in 0..count {
            let sources: [Spawn; 3] = [
                bank.clip_info(first).unwrap().rig().id().into(),
                tree.id().into(),
                bank.graph("wild").unwrap().into(),
            ];
            let actors = sources.map(|source| host.crowd.spawn(source).unwrap());
            host.crowd.plain(actors[0]).unwrap().play(first).unwrap();
            host.crowd.tree(actors[1]).unwrap().set(Set::new(tree.node("a").unwrap()).blend(ms(0))).unwrap();
            host.actors.extend(actors.into_iter().zip([Driver::Plain, Driver::Tree, Driver::Graph]));
        }
        host.advance(TURN);
        host
    }

    /// Gives a turn's commands. Now and then an actor gets a burst, so that many fades overlap.
    fn command_all(&mut self) {
        self.seed += 1;
        let mut dice = Dice(self.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        for (actor, driver) in self.actors.clone() {
            let mut time = self.crowd.now();
            for _ in 0..dice.pick(&[0, 0, 0, 0, 1, 1, 1, 7]) {
                time = time + dice.millis(28);
                let fade = ms(dice.pick(&[60, 150, 150, 700]));
                match driver {
                    Driver::Unit(_) if self.crowd.driver(actor) != Ok(DriverId::States) => Ok(()),
                    Driver::Unit(unit) => self.command_unit(actor, unit, time, fade, &mut dice),
                    Driver::Plain => self.command_plain(actor, time, fade, &mut dice),
                    Driver::Tree => self.command_tree(actor, fade, &mut dice),
                    Driver::Graph => self.command_graph(actor, &mut dice),
                }
                .unwrap();
                // Two commands in one instant could swap a unit's part out and in again, which looks like a jump.
                time = time + Duration::from_micros(matches!(driver, Driver::Unit(_)).into());
            }
            if self.has_extras && dice.below(3) == 0 {
                let host = dice.pick(&self.actors).0;
                super::extras::command(&mut self.crowd, actor, host, &mut dice);
            }
            if self.has_bench && dice.below(12) == 0 {
                self.use_bench(actor, &mut dice).unwrap();
            }
        }
    }

    fn command_unit(
        &mut self,
        actor: ActorId,
        unit: UnitId,
        time: Time,
        fade: Duration,
        dice: &mut Dice,
    ) -> Result<()> {
        let bank = self.crowd.bank().clone();
        let (info, mut commands) = (bank.unit_info(unit)?, self.crowd.unit(actor)?.at(time).fade(fade));
        let attacks = Vec::from_iter(info.attacks());
        match (dice.below(10), attacks.get(dice.below(attacks.len().max(1)))) {
            (0..4, _) => commands.walk(info.walk_speed() * dice.pick(&[0.9, 1.0, 1.0, 2.0])),
            (4 | 5, Some(&(state, attack))) => commands.attack(state, attack),
            (6, Some(&(state, _))) => commands.play(state, dice.pick(&[0.0, 1.0])),
            (7, _) => commands.die(),
            (8, _) => commands.select(Selection::VARIANT, dice.pick(&self.variants)),
            _ => commands.idle(),
        }
        .map(drop)
    }

    fn command_plain(&mut self, actor: ActorId, time: Time, fade: Duration, dice: &mut Dice) -> Result<()> {
        let bank = self.crowd.bank().clone();
        let clip = Playback::new(bank.clip(dice.pick(&CLIPS))?);
        let rig = bank.clip_info(bank.clip("a")?)?.rig().id();
        let mask = self.crowd.add_mask(rig, &[(dice.pick(&["j2", "j3"]), dice.pick(&[0.6, 1.0]))])?;
        let mut plain = self.crowd.plain(actor)?.at(time);
        match dice.below(11) {
            0..3 => plain.cross_fade(clip.rate(dice.pick(&[-1.0, 1.0, 1.5])), fade).map(drop),
            3 => plain.cross_fade(clip.in_phase(), fade).map(drop),
            4 => plain.blend(clip.weight(0.4), fade).map(drop),
            5 => plain.blend(clip.mask(mask), fade).map(drop),
            6 => plain.stage(Stage::over(dice.pick(&[0, 1]))).cross_fade(clip.mask(mask), fade).map(drop),
            7 => plain.stage(Stage::additive(0)).cross_fade(bank.clip(ADDITIVE)?, fade).map(drop),
            8 => plain.stage(dice.pick(&[Stage::over(0), Stage::over(1), Stage::additive(0)])).stop(fade).map(drop),
            9 => plain.cross_fade(clip.hit_at(ms(300)).attack(Attack::every(ms(800))), fade).map(drop),
            _ => plain.set_rate(dice.pick(&[-0.7, 0.0, 1.3])).map(drop),
        }
    }

    fn command_tree(&mut self, actor: ActorId, fade: Duration, dice: &mut Dice) -> Result<()> {
        let bank = self.crowd.bank().clone();
        let tree = bank.tree_info(bank.tree("wild")?)?;
        let (leaf, extra) = (Set::new(tree.node(dice.pick(&CLIPS))?).blend(fade + TURN), tree.node("extra")?);
        let mut calls = self.crowd.tree(actor)?;
        match dice.below(6) {
            0..3 => calls.set(leaf.knob_all(tree.node("body")?)),
            3 => calls.set(leaf.rate(1.4)),
            4 => calls.set(Set::new(tree.node(ADDITIVE)?).blend(fade + TURN)),
            _ => calls.clear(extra, fade),
        }
        .map(drop)
    }

    fn command_graph(&mut self, actor: ActorId, dice: &mut Dice) -> Result<()> {
        let bank = self.crowd.bank().clone();
        let (graph, mut animator) = (bank.graph_info(bank.graph("wild")?)?, self.crowd.graph(actor)?);
        if dice.below(3) == 0 {
            return animator.set_trigger(graph.parameter(dice.pick(&["A", "B", "C"]))?).map(drop);
        }
        let parameter = graph.parameter(dice.pick(&["Mix", "Inner", "Outer", "Shake", "Lean"]))?;
        animator.set_float(parameter, dice.pick(&[0.0, 0.3, 1.0, 1.0])).map(drop)
    }

    fn use_bench(&mut self, actor: ActorId, dice: &mut Dice) -> Result<()> {
        let bank = self.crowd.bank().clone();
        let place = sitter::located(&bank, [4.0, 5.0, 0.0, 0.0]);
        let variant =
            sitter::variant(&bank, &Object::new(actor.to_bits(), bank.helper_set("Bench")?, place), OBJECT_CLIP);
        let mut calls = self.crowd.objects(actor)?.fade(ms(dice.pick(&[150, 1400])));
        if dice.below(4) == 0 { calls.stop() } else { calls.play(&variant, place) }.map(drop)
    }
}
