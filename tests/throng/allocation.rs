//! A steady turn, frame or rollback allocates nothing.

use crate::counting::{allocations, in_the_pool, join_the_pool, so_far};
use crate::snapshots::menagerie::Menagerie;
use throng::*;

/// Units that change state, die and are replaced, beside plain actors that cross-fade, drawn and copied in every turn.
/// Returns the allocations of the warming up and of the turns after it.
fn churn(bank: &Bank) -> Result<[usize; 2]> {
    const WARM: usize = 300;
    let (mut crowd, mut events) = (Crowd::new(bank.clone()), Events::with_capacity(4000));
    let (mut frame, mut palettes, mut visible) = (Frame::new(), Palettes::new(), Vec::new());
    let units: Vec<UnitInfo> = bank.units().collect();
    let [walk, run] = [bank.clip("archer.glb#Walk")?, bank.clip("archer.glb#Run")?];
    let spawn = |index: usize| Spawn::from(units[index % units.len()].id()).seed(index as u64);
    let mut soldiers: Vec<ActorId> = (0..2000).map(|index| crowd.spawn(spawn(index))).collect::<Result<_>>()?;
    let plain: Vec<ActorId> = (0..500).map(|_| crowd.spawn(bank.clip_info(walk)?.rig().id())).collect::<Result<_>>()?;
    crowd.reserve(3000, 20_000)?;
    let (mut copy, mut counts) = (crowd.span().clone(), [in_the_pool(); 3]);
    for turn in 0..WARM + 100 {
        for (index, actor) in soldiers.iter_mut().enumerate() {
            let mut unit = crowd.unit(*actor)?;
            match (turn + index) % 20 {
                0..5 => drop(unit.walk(1.0 + (turn % 5) as f32)?),
                5 => units[index % units.len()]
                    .attacks()
                    .try_for_each(|(state, attack)| unit.attack(state, attack).map(drop))?,
                16 => drop(unit.at(Time::from_millis(turn as u64 * 200 + 70)).die()?),
                19 => {
                    crowd.despawn(*actor)?;
                    *actor = crowd.spawn(spawn(index))?;
                }
                _ => {}
            }
        }
        plain.iter().try_for_each(|&actor| {
            crowd.plain(actor)?.cross_fade(if turn % 4 < 2 { walk } else { run }, ms(300)).map(drop)
        })?;
        crowd.advance(ms(200), &mut events)?;
        for event in events.iter().filter(|event| event.projectile.is_some()) {
            crowd.span().launch_point(event)?;
        }
        copy.clone_from(crowd.span());
        visible.clear();
        visible.extend(soldiers.iter().chain(&plain).map(|&actor| Visible::new(actor, Transform::IDENTITY)));
        let plan = copy.plan(copy.start() + ms(100), &visible, &mut frame)?;
        let floats = plan.palette_len();
        assert!(plan.evaluate(palettes.at_least(floats))?.len() > 6000);
        counts[1 + usize::from(turn >= WARM)] = in_the_pool();
    }
    Ok([counts[1] - counts[0], counts[2] - counts[1]])
}

/// Actors that fade between two clips with root motion. Returns the allocations of moving their transforms.
fn roam() -> Result<usize> {
    let files = throng_sandbox::army::files().into_iter().filter(|(name, _)| name.ends_with("/archer.glb"));
    let sway = throng_baker::ClipSettings::new().root_height(true);
    let baker = throng_baker::Baker::new().input_files("", files).clip("Walk", sway.clone()).clip("Run", sway);
    let bank = Bank::from_bytes(baker.bake().unwrap().bytes())?;
    let (mut crowd, [walk, run]) = (Crowd::new(bank.clone()), [bank.clip("Walk")?, bank.clip("Run")?]);
    let (actors, mut transforms) = ([crowd.spawn(bank.clip_info(walk)?.rig().id())?], [Transform::IDENTITY]);
    crowd.plain(actors[0])?.play(walk)?;
    crowd.plain(actors[0])?.at(Time::from_millis(1100)).cross_fade(run, ms(300))?;
    crowd.advance(ms(2345), &mut Events::new())?;
    let count = allocations(|| crowd.span().apply_root_motion(&actors, &mut transforms).unwrap());
    assert_ne!(transforms[0], Transform::IDENTITY);
    Ok(count)
}

/// Units of a GPU crowd that walk and stop by turns. Returns the allocations of preparing them, once warm.
fn march() -> Result<usize> {
    let baker = throng_baker::Baker::new().input_files("", throng_sandbox::army::files()).unit("units/archer");
    let bank = Bank::from_bytes(baker.bake().unwrap().bytes())?;
    let (mut scene, mut frame) = (gpu::Scene::new(), Frame::new());
    let (mut crowd, mut instances, mut count) = (Crowd::new(bank.clone()), gpu::Instances::new(), 0);
    let actors: Vec<ActorId> = (0..100).map(|_| crowd.spawn(bank.unit("units/archer")?)).collect::<Result<_>>()?;
    let visible = Vec::from_iter(actors.iter().map(|&actor| Visible::new(actor, Transform::IDENTITY)));
    let camera = Camera::new(ultraviolet::Mat4::identity(), 1000.0);
    for turn in 0..100 {
        actors.iter().try_for_each(|&actor| crowd.unit(actor)?.walk((turn % 2) as f32).map(drop))?;
        crowd.advance(ms(100), &mut Events::new())?;
        let before = so_far();
        crowd.span().prepare_instances(crowd.now(), &actors, &mut instances)?;
        scene.place(crowd.span(), crowd.now(), &visible, &[])?;
        scene.draw(crowd.span(), crowd.now(), &[camera], &mut frame)?;
        // A scene remembers its last 64 turns.
        count += if turn < 80 { 0 } else { so_far() - before };
    }
    assert!(instances.len() > actors.len() && scene.list().posed().len() == actors.len());
    Ok(count)
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let bank = Bank::from_bytes(throng_sandbox::army::bake().unwrap().bytes()).unwrap();
    for threads in [1, 3] {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(|_| join_the_pool()).build().unwrap();
        let [warming, steady] = pool.install(|| churn(&bank)).unwrap();
        assert!(
            warming > 0 && steady == 0,
            "{threads} threads: {warming} allocations while warming up, and {steady} after"
        );
    }
    assert_eq!(roam().unwrap(), 0);
    assert_eq!(march().unwrap(), 0);
}

#[test]
fn every_controller_is_rolled_back_and_played_again_without_allocating() {
    let mut live = Menagerie::new(60, 8);
    live.play(30);
    live.command();
    let (mut checkpoint, mut events) = (live.crowd.clone(), Events::new());
    let mut replay = || {
        allocations(|| {
            checkpoint.clone_from(&live.crowd);
            (0..10).for_each(|_| live.crowd.advance(ms(200), &mut events).unwrap());
            live.crowd.clone_from(&checkpoint);
        })
    };
    assert!(replay() > 0, "the first time makes the room");
    assert_eq!(replay(), 0);
}
