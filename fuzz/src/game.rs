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

/// A driver of the game's, which plays the clip that it is told to, and another at each alarm and each end.
struct Fidget;

impl Driver for Fidget {
    /// The place of its clip among the bank's.
    type State = u8;
    type Command = u8;

    fn name(&self) -> &str {
        "fidget"
    }

    fn step(&self, place: &mut u8, cue: Cue<u8>, turn: &mut Turn) -> Result<()> {
        *place = match cue {
            Cue::Command(told) => told,
            Cue::Event(event) if event.kind != EventKind::End => return Ok(()),
            _ => place.wrapping_add(1),
        };
        let clip = turn.bank().clips().nth(usize::from(*place) % FEW).map(|clip| clip.id());
        _ = clip.map(|clip| turn.clips().cross_fade(Playback::new(clip).once(), ms(50)).map(drop));
        turn.wake_in(ms(90))
    }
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
    _ = cast.crowd.add_driver(Fidget);
    for turn in 1..4 {
        if cast.crowd.advance(ms(130), &mut Events::new()).is_err() {
            return assert!(cast.crowd.now() > Time::ZERO, "only a restored crowd can be unable to go on");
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
        // A restored crowd needs the code again. One that has no room for it cannot use it.
        let fidget = crowd.add_driver(Fidget).ok();
        for (place, &actor) in self.actors.iter().enumerate() {
            // Hosts make chains of three at most.
            let host = self.actors[place - usize::from(!place.is_multiple_of(3))];
            _ = command_parts(crowd, [actor, host], place + turn, fidget);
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
        let (mut scene, camera) = (gpu::Scene::new(), Camera::new(ultraviolet::Mat4::identity(), 100.0));
        scene.place(span, span.end(), &visible, &[]).unwrap();
        scene.draw(span, span.start(), &[camera], &mut Frame::new()).unwrap();
        for actor in actors {
            _ = (
                span.bounds(actor),
                span.root_motion(actor, span.start(), span.end()),
                span.launch_point_at(actor, span.end()),
            );
            _ = read_pose(span, actor);
        }
    }
}

/// Gives an actor overlays, a time scale, props, aims, a host and now and then another driver. `number` picks among them.
fn command_parts(
    crowd: &mut Crowd,
    [actor, host]: [ActorId; 2],
    number: usize,
    fidget: Option<DriverHandle<Fidget>>,
) -> Result<()> {
    let (bank, time) = (crowd.bank().clone(), crowd.now() + ms(number as u64 % 3 * 60));
    let mut buffer = CommandBuffer::new();
    for clip in bank.clips().skip(number % FEW).take(FEW) {
        let stage = if clip.is_additive() { Stage::additive(0) } else { Stage::over(0) };
        let (playback, attack) = (Playback::new(clip.id()).weight(0.5), Attack::every(ms(110)));
        buffer.overlay(actor).at(time).stage(stage).blend(playback.then_fade_out(ms(40)), ms(60))?;
        buffer
            .overlay(actor)
            .at(time)
            .stage(Stage::over(1))
            .cross_fade(playback.hit_at(ms(0)).attack(attack), ms(60))?;
    }

    let mut any = buffer.actor(actor).at(time);
    any.set_time_scale([1.0, 0.0, 0.4, 3.0][number % 4])?
        .aim(Aim::prop(1).pitch(20.0))?
        .attach(host, Socket::ORIGIN)?;
    for mesh in bank.meshes().skip(number % FEW).take(2) {
        let places = mesh.joints().last().map(|joint| joint.name).into_iter().chain(mesh.points().last());
        for name in places.filter_map(|name| bank.name(name).ok()) {
            let socket = Socket::new(name).offset(Transform::from_translation([0.0, 0.1, 0.0]));
            any.aim(Aim::joint(name).yaw(70.0).speed(300.0))?.add_prop(mesh.id(), socket)?.attach(host, socket)?;
        }
        any.add_prop(mesh.id(), Socket::ORIGIN)?;
        if number.is_multiple_of(2) { any.hide(mesh.id()) } else { any.show(mesh.id()) }?;
    }
    let shown = crowd.span().models(host, crowd.now()).ok().and_then(Iterator::last);
    if let Some(file) = shown.and_then(|model| model.id) {
        any.add_prop(file, Socket::ORIGIN)?;
    }

    let drivers = [
        fidget.map(DriverId::from),
        bank.trees().next().map(|tree| tree.id().into()),
        bank.graphs().next().map(|graph| graph.id().into()),
        Some(DriverId::States),
    ];
    if let Some(&Some(driver)) = drivers.get(number % 9) {
        any.set_driver(driver, ms(200))?;
    }
    if let Some(fidget) = fidget {
        any.tell(fidget, number as u8)?;
    }
    _ = crowd.apply(&mut buffer);
    Ok(())
}

/// Asks for the actor's joints, curves and morph weights.
fn read_pose(span: &Span, actor: ActorId) -> Result<()> {
    let (bank, time) = (span.bank(), span.end());
    for layer in span.layers(actor, time)?.take(FEW) {
        let clip = bank.clip_info(layer.clip)?;
        for name in clip.curves().take(FEW).filter_map(|name| bank.name(name).ok()) {
            span.curve(actor, name, time)?;
        }
        span.morph_weights(actor, layer.model, time)?.last();
        let joints = clip.rig().skeleton().joints().filter_map(|joint| bank.joint(clip.rig().id(), joint.name).ok());
        span.joints(time, &[actor], &Vec::from_iter(joints.take(FEW)), JointSpace::Actor, &mut Joints::new())?;
    }
    Ok(())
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
