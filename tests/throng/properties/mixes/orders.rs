//! One random command for an actor, and what it means for the ledger.

use super::art::{SWING, SWING_NODE};
use super::brawler::Brawler;
use super::game::Rules;
use super::ledger::{Effect, Kind, Striker};
use crate::fixtures::Dice;
use crate::properties::art::{ADDITIVE, CLIPS};
use crate::properties::host::TURN;
use std::time::Duration;
use throng::correction::{Correction, LookAt};
use throng::tree::{Flag, Set};
use throng::*;

/// What a command is called in the tally, and its effect.
pub type Outcome = Result<(&'static str, Effect)>;

/// All that one command is made from. Each method puts exactly one into the buffer.
pub struct Order<'a> {
    pub bank: &'a Bank,
    pub buffer: &'a mut CommandBuffer,
    pub dice: &'a mut Dice,
    pub rules: Rules,
    pub brawler: DriverHandle<Brawler>,
    pub mask: MaskId,
    pub actor: ActorId,
    pub time: Time,
    pub fade: Duration,
}

impl Order<'_> {
    /// Any clip but the swing, and one of the second bank's once that has joined.
    fn clip(&mut self) -> Result<Playback> {
        let (own, jig) = (self.bank.clip(self.dice.pick(&CLIPS[..5]))?, self.bank.clip("jig"));
        Ok(Playback::new(jig.ok().filter(|_| self.dice.below(4) == 0).unwrap_or(own)))
    }

    fn repeat(&mut self) -> u64 {
        150_000 + self.dice.below(700_000) as u64
    }

    fn attack(&mut self, by: Striker) -> (Attack, Effect) {
        let (repeat, later) = (self.repeat(), 1 + self.dice.below(600_000) as u64);
        // A tree or a graph reports nothing until its actor's time moves, which the ledger does not know.
        let soonest = u64::from(matches!(by, Striker::Driver(Kind::Tree | Kind::Graph)));
        let first_hit = self.dice.pick(&[soonest, 200_000, later, later]);
        let attack = Attack::every(Duration::from_micros(repeat)).first_hit_in(Duration::from_micros(first_hit));
        (attack, Effect::Attack { by, repeat, first_hit })
    }

    /// A command for a driver. With `starts`, it is one that gives a new driver something to play.
    pub fn for_driver(&mut self, kind: Kind, starts: bool) -> Outcome {
        let (by, choice) = (Striker::Driver(kind), if starts { 0 } else { self.dice.below(10) });
        match kind {
            Kind::Clips => self.for_clips(by, choice),
            Kind::States => self.for_states(by, choice),
            Kind::Tree => self.for_tree(by, choice, if starts { ms(0) } else { self.fade + TURN }),
            Kind::Graph => self.for_graph(by, choice),
            Kind::Custom => {
                let (attack, effect) = self.attack(by);
                let times = [attack.repeat(), attack.first_hit()].map(|time| time.as_micros() as u64);
                let (told, effect) = if choice < 4 { ([0; 2], Effect::StopAttack(by)) } else { (times, effect) };
                self.buffer.actor(self.actor).at(self.time).tell(self.brawler, told).map(|_| ("tell", effect))
            }
        }
    }

    fn for_clips(&mut self, by: Striker, choice: usize) -> Outcome {
        let (clip, (attack, attacks), repeat, fade) = (self.clip()?, self.attack(by), self.repeat(), self.fade);
        let mut plain = self.buffer.plain(self.actor).at(self.time);
        match choice {
            0 => plain.cross_fade(clip.rate(self.dice.pick(&[-1.0, 1.5])), fade).map(|_| Effect::StopAttack(by)),
            1 => plain.cross_fade(clip.then_fade_out(fade), fade).map(|_| Effect::StopAttack(by)),
            // Once it is alone on the base stage, the joints outside its mask are at rest.
            2 if self.rules.cuts => plain.blend(clip.weight(0.4).mask(self.mask), fade).map(|_| Effect::Nothing),
            2 => plain.blend(clip.weight(0.4), fade).map(|_| Effect::Nothing),
            3 => plain.stage(Stage::over(0)).cross_fade(clip.mask(self.mask), fade).map(|_| Effect::Nothing),
            4 => plain.stage(Stage::additive(0)).cross_fade(self.bank.clip(ADDITIVE)?, fade).map(|_| Effect::Nothing),
            5 => plain.stop(fade).map(|_| Effect::StopAttack(by)),
            6 => plain.set_repeat(Duration::from_micros(repeat)).map(|_| Effect::SetRepeat(by, repeat)),
            _ => {
                let swing = Playback::new(self.bank.clip(SWING)?).hit_at(ms(300)).attack(attack);
                plain.cross_fade(swing, fade).map(|_| attacks)
            }
        }
        .map(|effect| ("plain", effect))
    }

    fn for_states(&mut self, by: Striker, choice: usize) -> Outcome {
        let ((attack, attacks), repeat) = (self.attack(by), self.repeat());
        let mut unit = self.buffer.unit(self.actor).at(self.time).fade(self.fade);
        match choice {
            0..3 => unit.walk(self.dice.pick(&[0.9, 1.0, 2.0])).map(|_| Effect::StopAttack(by)),
            3 => unit.idle().map(|_| Effect::StopAttack(by)),
            4 => unit.die().map(|_| Effect::StopAttack(by)),
            5 => unit.set_repeat(Duration::from_micros(repeat)).map(|_| Effect::SetRepeat(by, repeat)),
            _ => unit.attack(self.bank.name("attack_melee")?, attack).map(|_| attacks),
        }
        .map(|effect| ("unit", effect))
    }

    fn for_tree(&mut self, by: Striker, choice: usize, blend: Duration) -> Outcome {
        let (tree, (attack, attacks), repeat) =
            (self.bank.tree_info(self.bank.tree("wild")?)?, self.attack(by), self.repeat());
        let body = tree.node("body")?;
        let leaf = Set::new(tree.node(self.dice.pick(&CLIPS[..5]))?).blend(blend).flagged(Flag::named("gait"));
        let mut calls = self.buffer.tree(self.actor).at(self.time);
        match choice {
            3 => calls.set(Set::new(tree.node(ADDITIVE)?).blend(blend)).map(|_| Effect::Nothing),
            4 => calls.clear(tree.node("extra")?, self.fade).map(|_| Effect::Nothing),
            5 => calls.set_repeat(Duration::from_micros(repeat)).map(|_| Effect::SetRepeat(by, repeat)),
            // An attack moves the clock of a leaf that may be showing.
            6.. if self.rules.cuts => {
                let swing = Set::new(tree.node(SWING)?).blend(blend).knob_all(body).hit_at(ms(300)).attack(attack);
                calls.set(swing).map(|_| attacks)
            }
            _ => calls.set(leaf.knob_all(body)).map(|_| Effect::StopAttack(by)),
        }
        .map(|effect| ("tree", effect))
    }

    fn for_graph(&mut self, by: Striker, choice: usize) -> Outcome {
        let graph = self.bank.graph_info(self.bank.graph(self.rules.graph())?)?;
        let ((attack, attacks), repeat) = (self.attack(by), self.repeat());
        let mut animator = self.buffer.graph(self.actor).at(self.time);
        match choice {
            0 | 1 => animator.set_trigger(graph.parameter(self.dice.pick(&["A", "B", "C"]))?).map(|_| Effect::Nothing),
            2 => animator.set_repeat(Duration::from_micros(repeat)).map(|_| Effect::SetRepeat(by, repeat)),
            7.. if self.rules.cuts => animator.attack(graph.clip_node(SWING_NODE)?, attack).map(|_| attacks),
            _ => {
                let parameter = graph.parameter(self.dice.pick(&["Mix", "Inner", "Outer", "Shake", "Lean"]))?;
                animator.set_float(parameter, self.dice.pick(&[0.0, 0.3, 1.0])).map(|_| Effect::Nothing)
            }
        }
        .map(|effect| ("graph", effect))
    }

    /// `models` is how many the actor has. Attacks keep to a stage of their own, on a model that never goes.
    pub fn for_overlays(&mut self, models: usize, lasting_model: u16) -> Outcome {
        let (by, fade, mask) = (Striker::Overlay, self.fade, self.mask);
        let (clip, (attack, attacks), repeat) = (self.clip()?, self.attack(by), self.repeat());
        let (choice, model) = (self.dice.below(12), self.dice.below(models) as u16);
        let stage = self.dice.pick(&[Stage::over(0), Stage::over(1), Stage::additive(0)]);
        let overlay = self.buffer.overlay(self.actor).at(self.time);
        let (mut overlay, name) = match choice {
            0 => (overlay.stage(Stage::over(2)).model(lasting_model), "overlay attack"),
            1 => (overlay.stage(Stage::over(2)), "overlay"),
            _ if self.dice.below(2) == 0 => (overlay.model(model), "overlay on a model"),
            _ => (overlay, "overlay"),
        };
        match choice {
            0 => {
                let swing = Playback::new(self.bank.clip(SWING)?).hit_at(ms(300)).attack(attack).mask(mask);
                return overlay.cross_fade(swing, fade).map(|_| (name, attacks));
            }
            1 if self.dice.below(2) == 0 => return overlay.stop(fade).map(|_| (name, Effect::StopAttack(by))),
            1 => {
                return overlay
                    .set_repeat(Duration::from_micros(repeat))
                    .map(|_| (name, Effect::SetRepeat(by, repeat)));
            }
            2 | 3 => overlay.cross_fade(clip.restart().then_fade_out(fade), fade).map(drop),
            4 => overlay.cross_fade(clip.mask(mask), fade).map(drop),
            5 => overlay.stage(Stage::over(1)).blend(clip.weight(0.4).in_phase(), fade).map(drop),
            6 => overlay.stage(Stage::additive(0)).cross_fade(self.bank.clip(ADDITIVE)?, fade).map(drop),
            7 => overlay.cross_fade(Playback::new(self.bank.clip("stick.glb#Down")?).weight(0.7), fade).map(drop),
            8 if self.rules.cuts => overlay.seek(fade).map(drop),
            8 => overlay.set_rate(self.dice.pick(&[-0.7, 0.0, 1.3])).map(drop),
            _ => overlay.stage(stage).stop(fade).map(drop),
        }
        .map(|()| (name, Effect::Nothing))
    }

    /// A joint, a prop point or the origin, on any model, and now and then with an offset.
    fn socket(&mut self, models: usize) -> Result<Socket> {
        let socket = match self.dice.pick(&["", "", "j5", "j8", "hand"]) {
            "" => Socket::ORIGIN,
            name => Socket::new(self.bank.name(name)?),
        };
        let socket = if self.dice.below(3) == 0 { socket.on_model(self.dice.below(models) as u16) } else { socket };
        let offset = Transform::from_array([0.0, 0.0, 1.2, 0.3, 0.0, 1.2, 0.0, 0.9, -1.2, 0.0, 0.0, 0.0]);
        Ok(if self.dice.below(3) == 0 { socket.offset(offset) } else { socket })
    }

    pub fn for_body(&mut self, models: usize) -> Outcome {
        let (bank, socket) = (self.bank, self.socket(models)?);
        let meshes = Vec::from_iter(bank.meshes().map(|mesh| mesh.id()));
        let files = ["club.xml", "banner.xml", "cape.xml"].map(|name| bank.model(name).unwrap());
        let (mesh, variant) = (self.dice.pick(&meshes), bank.name(self.dice.pick(&["cloaked", "caped"]))?);
        let prop: Prop = if self.dice.below(2) == 0 { mesh.into() } else { self.dice.pick(&files).into() };
        let mut any = self.buffer.actor(self.actor).at(self.time);
        match self.dice.below(10) {
            0..3 if models < 9 => any.add_prop(prop, socket).map(|_| "add_prop"),
            0..7 => any.remove_prop(prop, socket).map(|_| "remove_prop"),
            7 => any.hide(mesh).map(|_| "hide"),
            8 => any.show(mesh).map(|_| "show"),
            _ => {
                let mut unit = self.buffer.unit(self.actor).at(self.time).fade(self.fade);
                unit.select(Selection::VARIANT, variant).map(|_| "select")
            }
        }
        .map(|name| (name, Effect::Nothing))
    }

    pub fn for_aim(&mut self, models: usize) -> Outcome {
        let (joint, model) =
            (self.bank.name(self.dice.pick(&["j2", "j3", "j5", "arm"]))?, self.dice.below(models) as u16);
        let aim = self.dice.pick(&[Aim::joint(joint), Aim::joint(joint).on_model(model), Aim::prop(model)]);
        let aim = aim.yaw(self.dice.pick(&[0.0, 50.0, 170.0, -170.0])).pitch(self.dice.pick(&[0.0, 0.0, 30.0]));
        let aim = if self.dice.below(4) == 0 { aim.yaw_within(-100.0, 100.0) } else { aim };
        let aim = if self.rules.cuts && self.dice.below(3) == 0 { aim } else { aim.speed(240.0) };
        self.buffer.actor(self.actor).at(self.time).aim(aim).map(|_| ("aim", Effect::Nothing))
    }

    pub fn for_time_scale(&mut self) -> Outcome {
        let scale = self.dice.pick(&[0, 0, 1, 333_333, 850_000, 1_000_000, 1_000_000, 1_000_000, 2_500_000, 7_000_000]);
        let mut any = self.buffer.actor(self.actor).at(self.time);
        any.set_time_scale(scale as f32 / 1e6).map(|_| ("set_time_scale", Effect::SetTimeScale(scale)))
    }

    /// `models` is how many the host has.
    pub fn for_host(&mut self, host: ActorId, models: usize) -> Outcome {
        let socket = self.socket(models)?;
        let mut any = self.buffer.actor(self.actor).at(self.time);
        match self.dice.below(4) {
            0 => any.detach().map(|_| ("detach", Effect::Detach)),
            _ => any.attach(host, socket).map(|_| ("attach", Effect::Attach(host))),
        }
    }

    pub fn for_corrections(&mut self, rig: RigId, models: usize) -> Outcome {
        let place = [0.3, 1.0, self.dice.below(9) as f32 / 10.0];
        let correction = match self.dice.below(2) {
            0 => LookAt::new(self.bank, rig, &["j3"], "j5", &[], [0.0, 0.0, 1.0])?.at(place),
            _ => Correction::local(self.bank.joint(rig, "j2")?, Transform::from_translation(place)),
        };
        let mut any = self.buffer.actor(self.actor);
        match self.dice.below(4) {
            0 => any.stop_correcting(self.fade),
            1 => any.correct(correction.on_model(self.dice.below(models) as u16), 1.0, self.fade),
            _ => any.correct(correction, 0.6, self.fade),
        }
        .map(|_| ("correct", Effect::Nothing))
    }
}
