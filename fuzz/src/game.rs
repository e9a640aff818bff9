//! Plays and draws a few of everything. A call may be refused, but none may panic or hang.

use throng::smart_object::{Object, OpenGround, Query, Validator};
use throng::tree::{Flag, Set};
use throng::*;

/// The most of each kind of thing that is played.
const FEW: usize = 6;

/// A crowd and its actors.
#[derive(Clone)]
pub struct Cast {
    /// The crowd.
    pub crowd: Crowd,
    /// Some may be stale.
    pub actors: Vec<ActorId>,
}

/// Spawns a few of each kind, and gives them their first commands.
pub fn populate(bank: &Bank) -> Cast {
    _ = gpu::table(bank);
    for mesh in bank.meshes().take(FEW) {
        _ = (mesh.joints().last(), mesh.points().last(), mesh.vertices().last(), mesh.triangles());
    }
    let units = bank.units().take(FEW).map(|unit| Spawn::from(unit.id()));
    let spawns = units
        .chain(bank.rigs().take(FEW).map(|rig| rig.id().into()))
        .chain(bank.trees().take(FEW).map(|tree| tree.id().into()))
        .chain(bank.graphs().take(FEW).map(|graph| graph.id().into()));
    let mut crowd = Crowd::new(bank.clone());
    let actors = spawns.filter_map(|spawn| crowd.spawn(spawn.seed(1)).ok()).collect();
    let mut cast = Cast { crowd, actors };
    cast.command(0);
    cast
}

/// Plays a few turns, and draws each on every back end.
///
/// # Panics
/// If a turn or a frame is refused.
pub fn play(cast: &mut Cast) {
    for turn in 1..4 {
        if cast.crowd.advance(ms(130), &mut Events::new()).is_err() {
            return assert!(cast.crowd.now() > Time::ZERO, "only a crowd at the end of time cannot go on");
        }
        cast.draw();
        cast.command(turn);
    }
    cast.crowd.lockstep_hash();
    cast.crowd.snapshot();
}

impl Cast {
    fn command(&mut self, turn: usize) {
        let (bank, crowd, attack) = (self.crowd.bank().clone(), &mut self.crowd, Attack::every(ms(200)));
        for &actor in &self.actors {
            if let Ok(mut unit) = crowd.unit(actor) {
                _ = match bank.name("attack_ranged") {
                    Ok(state) if turn.is_multiple_of(2) => unit.attack(state, attack),
                    _ => unit.walk(1.0),
                };
            }
            for clip in bank.clips().skip(turn).take(FEW) {
                _ = crowd.plain(actor).and_then(|mut plain| plain.blend(clip.id(), ms(200)).map(drop));
            }
            if let Ok(tree) = crowd.tree_state(actor).and_then(|state| bank.tree_info(state.tree())) {
                for node in tree.nodes().skip(turn).step_by(2).take(2 * FEW) {
                    _ = crowd
                        .tree(actor)
                        .and_then(|mut tree| tree.set(Set::new(node.id()).flagged(Flag::named("f"))).map(drop));
                }
            }
            if let Ok(graph) = crowd.graph_state(actor).and_then(|state| bank.graph_info(state.graph().id())) {
                for (place, parameter) in graph.parameters().take(FEW).enumerate() {
                    let Ok(mut animator) = crowd.graph(actor) else { break };
                    _ = animator.set_float(parameter.id, turn as f32 * 0.7);
                    _ = animator.set_bool(parameter.id, place % 4 == turn);
                }
            }
            _ = use_bench(crowd, &bank, actor);
        }
    }

    fn draw(&self) {
        let span = self.crowd.span();
        let shown = self.actors.iter().copied().filter(|&actor| span.contains(actor));
        let visible = Vec::from_iter(shown.map(|actor| Visible::new(actor, Transform::IDENTITY)));
        let far = Tier::FULL.finished().without_joints_below(0.2);
        for backend in Backend::ALL.iter().filter(|backend| backend.is_available()) {
            let mut frame = Frame::with_backend(*backend).unwrap();
            let plan = span.plan(span.end(), &visible, &mut frame).unwrap();
            let floats = plan.palette_len();
            plan.evaluate(Palettes::new().at_least(floats)).unwrap();
            frame.set_tiers(&[far]).unwrap();
            frame.set_precision(Precision::Half);
            let plan = span.plan(span.start(), &visible, &mut frame).unwrap();
            let halves = plan.palette_len();
            for key in plan.evaluate(&mut vec![0u16; halves]).unwrap().iter().filter_map(Draw::appearance) {
                let look = span.bank().appearance_info(key).unwrap();
                _ = (look.textures().count(), look.material(), look.decal(), look.particles());
            }
        }
        let actors = Vec::from_iter(visible.iter().map(Visible::actor));
        span.prepare_instances(span.end(), &actors, &mut gpu::Instances::new()).unwrap();
        for actor in actors {
            _ = (
                span.bounds(actor),
                span.root_motion(actor, span.start(), span.end()),
                span.launch_point_at(actor, span.end()),
            );
        }
    }
}

fn use_bench(crowd: &mut Crowd, bank: &Bank, actor: ActorId) -> Result<()> {
    let bench = Object::new(1, bank.helper_set("Bench")?, Transform::IDENTITY);
    let mut validator = Validator::new(bank.clone());
    validator.verify(&bench, &mut OpenGround)?;
    let answer = validator.query(&Query::new(bank.actor_class("Villager")?), &bench, &mut OpenGround)?;
    let mut calls = crowd.objects(actor)?;
    answer.passing().for_each(|variant| _ = calls.play(variant, Transform::IDENTITY));
    Ok(())
}
