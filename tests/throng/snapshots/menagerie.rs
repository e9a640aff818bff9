//! A crowd in which every controller is given seeded commands in every turn.

use crate::fixtures::{Dice, backends, evaluate};
use crate::graphs::{figure, random};
use crate::objects::sitter;
use crate::trees::puppet;
use std::sync::LazyLock;
use throng::correction::{Correction, Footing, LookAt, Ragdoll, Reach};
use throng::smart_object::{Object, ObjectCommands};
use throng::tree::{Flag, Scripted, Set, TreeCommands};
use throng::*;
use throng_baker::Baker;

pub fn baker() -> Baker {
    baker_without_units().input_files("army", throng_sandbox::army::files())
}

pub fn baker_without_units() -> Baker {
    let graphs =
        random::graphs(9).into_iter().map(|ops| ops.replace(r#""Clip","value":""#, r#""Clip","value":"Soldier.glb#"#));
    let (graphs, baker) = (Vec::from_iter(graphs), puppet::baker(&[("rifleman", puppet::RIFLEMAN)]).error_mm(1.0));
    sitter::add_to(figure::add_to(baker, &Vec::from_iter(graphs.iter().map(String::as_str))))
}

pub static BANK: LazyLock<Bank> = LazyLock::new(|| Bank::from_bytes(baker().bake().unwrap().bytes()).unwrap());

const KINDS: usize = 5;

#[derive(Clone)]
pub struct Menagerie {
    pub crowd: Crowd,
    pub actors: Vec<ActorId>,
    /// Those whose despawn has been ordered.
    pub retired: Vec<ActorId>,
    pub turn: u64,
}

impl Menagerie {
    pub fn new(count: usize, seed: u64) -> Self {
        Self::on(&BANK, count, seed)
    }

    pub fn on(bank: &Bank, count: usize, seed: u64) -> Self {
        let mut menagerie =
            Self { crowd: Crowd::new(bank.clone()), actors: Vec::new(), retired: Vec::new(), turn: seed << 16 };
        menagerie.actors = (0..count).map(|place| menagerie.spawn(place, &mut Dice(place as u64))).collect();
        menagerie
    }

    fn spawn(&mut self, place: usize, dice: &mut Dice) -> ActorId {
        let bank = self.crowd.bank();
        let spawn: Spawn = match place % KINDS {
            0 => dice.pick(&bank.units().collect::<Vec<_>>()).id().into(),
            1 => bank.rig("puppet.glb").unwrap().into(),
            2 => bank.tree("rifleman").unwrap().into(),
            3 => bank.graph(&dice.below(9).to_string()).unwrap().into(),
            _ => bank.rig("sitter.glb").unwrap().into(),
        };
        let time = self.crowd.now() + dice.pick(&[ms(0), ms(0), ms(330)]);
        self.crowd.spawn(spawn.seed(dice.0).at(time)).unwrap()
    }

    /// Gives the turn's commands. Some are refused, as those for an actor that is gone are.
    pub fn command(&mut self) {
        let (mut dice, bank) = (Dice(self.turn), self.crowd.bank().clone());
        self.turn += 1;
        for place in 0..self.actors.len() {
            let (actor, time) =
                (self.actors[place], self.crowd.now() + dice.pick(&[ms(0), ms(0), ms(70), ms(200), ms(650)]));
            let attack = Attack::every(ms(300) + dice.millis(700)).first_hit_in(dice.millis(1200));
            let _ = match dice.below(40) {
                0 => {
                    self.actors[place] = self.spawn(place, &mut dice);
                    self.retired.push(actor);
                    self.crowd.despawn_at(actor, time)
                }
                1..20 => Ok(()),
                _ => match place % KINDS {
                    0 => self.crowd.unit(actor).and_then(|unit| command_unit(unit.at(time), &bank, attack, &mut dice)),
                    1 => self.command_plain(actor, time, attack, &mut dice),
                    2 => self.crowd.tree(actor).and_then(|tree| command_tree(tree, &bank, attack, &mut dice)),
                    3 if dice.below(4) == 0 => self.correct(actor, &mut dice),
                    3 => self.crowd.graph(actor).map(|animator| random::call_animator(animator, &bank, &mut dice)),
                    _ => self.crowd.objects(actor).and_then(|calls| use_bench(calls, &bank, &mut dice)),
                },
            };
        }
    }

    fn command_plain(&mut self, actor: ActorId, time: Time, attack: Attack, dice: &mut Dice) -> Result<()> {
        let bank = self.crowd.bank().clone();
        let clip = |name: &str| bank.clip(&format!("puppet.glb#{name}"));
        let (playback, fade) =
            (Playback::new(clip(dice.pick(&["idle", "walk", "run", "reload", "limp"]))?), dice.millis(600));
        let mask =
            self.crowd.add_mask(bank.rig("puppet.glb")?, &[(dice.pick(&["arm", "leg"]), dice.pick(&[0.5, 1.0]))])?;
        let mut plain = self.crowd.plain(actor)?.at(time);
        match dice.below(8) {
            0 => plain.cross_fade(playback.rate(dice.pick(&[-1.0, 0.7, 2.0])), fade).map(drop),
            1 => plain.blend(playback.in_phase().weight(0.4), fade).map(drop),
            2 => plain.stage(Stage::over(1)).cross_fade(playback.mask(mask), fade).map(drop),
            3 => plain
                .cross_fade(Playback::new(clip("throw")?).attack(attack).hit_on(bank.name("release")?), fade)
                .map(drop),
            4 => plain.set_repeat(attack.repeat()).map(drop),
            5 => plain.seek(fade).map(drop),
            6 => plain.set_rate(0.5).map(drop),
            _ => plain.stop(fade).map(drop),
        }
    }

    fn correct(&mut self, actor: ActorId, dice: &mut Dice) -> Result<()> {
        let bank = self.crowd.bank().clone();
        let (rig, target) = (bank.rig("Soldier.glb")?, [0.3, 1.0, dice.below(9) as f32 / 10.0]);
        let correction = match dice.below(7) {
            0 => Reach::new(&bank, rig, ["LeftArm", "LeftForeArm", "LeftHand"])?.to(target),
            1 => LookAt::new(&bank, rig, &["Spine"], "Head", &[], [1.0, 0.0, 1.0])?.at(target),
            2 => Footing::humanoid(&bank, rig)?.into(),
            3 => Ragdoll::humanoid_with_hands_and_feet(&bank, rig)?.into(),
            4 => Correction::local(bank.joint(rig, "Neck")?, puppet::turned(40.0, target)).rotation_only(),
            5 => Correction::model(bank.joint(rig, "RightHand")?, puppet::turned(200.0, target)),
            _ => return self.crowd.stop_correcting(actor, dice.millis(900)),
        };
        self.crowd.correct(actor, correction, dice.pick(&[0.0, 0.6, 1.0, 1.0]), dice.millis(900))
    }

    /// Plays the turn, and gives all that a game could act on as text, which is the same for any bank.
    pub fn advance(&mut self) -> Vec<String> {
        let mut events = Events::new();
        self.crowd.advance(ms(200), &mut events).unwrap();
        let (bank, span) = (self.crowd.bank(), self.crowd.span());
        let told = events.iter().map(|Event { time, actor, model, kind, name, flag, node, .. }| {
            format!("{time} {actor} {model} {kind:?} {:?} {flag:?} {node:?}", name.map(|name| bank.text(name)))
        });
        let moved = self.actors.iter().map(|&actor| format!("{:?}", span.root_motion(actor, span.start(), span.end())));
        told.chain(moved).collect()
    }

    pub fn play(&mut self, turns: usize) -> Vec<String> {
        (0..turns)
            .flat_map(|_| {
                self.command();
                self.advance()
            })
            .collect()
    }

    /// The draws and palettes of the present time, on each back end.
    pub fn pictures(&self) -> Vec<Vec<f32>> {
        let span = self.crowd.span();
        let shown: Vec<_> = self.actors.iter().copied().filter(|&actor| span.contains(actor)).collect();
        let picture = |backend| {
            let (mut draws, palettes) = evaluate(span, span.end(), &shown, backend);
            draws.sort_by_key(|draw| (draw.actor(), draw.model()));
            let matrices = draws.iter().flat_map(|draw| [&[*draw.world()][..], palettes.of(draw)].concat());
            matrices.flat_map(|matrix| matrix.to_array()).collect()
        };
        backends().map(picture).collect()
    }
}

fn command_unit(mut unit: UnitCommands, bank: &Bank, attack: Attack, dice: &mut Dice) -> Result<()> {
    match dice.below(7) {
        0 => unit.idle(),
        1 | 2 => unit.walk(dice.pick(&[1.0, 2.0, 9.0])),
        3 => unit.attack(bank.name(dice.pick(&["attack_melee", "attack_ranged"]))?, attack),
        4 => unit.set_repeat(attack.repeat()),
        5 => unit.select(Selection::VARIANT, bank.name(dice.pick(&["walk", "idle"]))?),
        _ => unit.die(),
    }
    .map(drop)
}

fn command_tree(mut calls: TreeCommands, bank: &Bank, attack: Attack, dice: &mut Dice) -> Result<()> {
    let tree = bank.tree_info(bank.tree("rifleman")?)?;
    let [ahead, body, left, right, grid, throw] =
        ["ahead", "body", "left", "right", "grid", "throw"].map(|name| tree.node(name).unwrap());
    let leaf = tree.node(dice.pick(&["idle", "walk", "run", "limp", "reload", "squint", "wave"]))?;
    let (set, flag) = (Set::new(leaf).blend(dice.millis(900)).weight(dice.pick(&[0.3, 1.0])), Flag::named("a"));
    let place = puppet::turned(dice.below(360) as f32, [1.0, 0.0, dice.below(5) as f32]);
    match dice.below(13) {
        0 | 1 => calls.set(set.flagged(flag)),
        2 => calls.set(set.knob_all(tree.root()).restart().flagged(flag)),
        3 => calls.clear(leaf, dice.millis(500)),
        4 => calls.set(Set::new(throw).attack(attack).hit_on(bank.name("release")?)),
        5 => calls.set_repeat(attack.repeat()),
        6 => calls.set_look_at_nodes(ahead, left, right)?.set_placement(place)?.look_at([3.0, 0.0, 1.0], None),
        7 => calls
            .set_prone_nodes(-45.0, 45.0, tree.node("lowered")?, tree.node("level")?, tree.node("raised")?)?
            .enter_prone(ms(700)),
        8 => {
            calls.set_turret(grid, 15.0)?.aim_turret(dice.below(20) as f32, 3.0)?.set_ground_bend(dice.below(30) as f32)
        }
        9 => calls.start_scripted(Scripted::new(flag, throw, body, Transform::IDENTITY), place),
        10 => Ok(calls.stop_using_tree()),
        _ => calls.acquire_tree(tree.id()),
    }
    .map(drop)
}

fn use_bench(calls: ObjectCommands, bank: &Bank, dice: &mut Dice) -> Result<()> {
    let bench =
        Object::new(dice.below(4) as u64, bank.helper_set("Bench")?, sitter::located(bank, [4.0, 5.0, 0.0, 0.0]));
    let variant = sitter::variant(bank, &bench, dice.pick(&["sit_front_a", "sit_front_b", "stand_front"]));
    let mut calls = if dice.below(2) == 0 { calls.hold() } else { calls.fade(dice.millis(700)) };
    match dice.below(12) {
        0 | 1 => calls.play(&variant, sitter::located(bank, [3.7, 5.8, 0.0, 20.0])).map(drop),
        2 => calls.stop().map(drop),
        3 => calls.claim(variant.place()).map(drop),
        4 => calls.release().stop().map(drop),
        _ => Ok(()),
    }
}
