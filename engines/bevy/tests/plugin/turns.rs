//! Turns, events, and the order of orders.

use crate::server::{ARMY, Game, TURN, app};
use bevy::prelude::*;
use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder};
use bevy_throng::prelude::*;
use bevy_throng::throng::{self, Aim};
use bevy_throng::{Refused, to_bevy};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

#[derive(Resource, Default)]
struct Observed(Vec<(Entity, u64)>);

#[test]
fn hits_land_on_their_microsecond_whatever_the_frames_are() -> Result {
    for frame in [Duration::from_micros(6_944), TURN, ms(230)] {
        let mut app = app();
        app.record::<ActorHit>();
        app.record::<ActorSound>();
        let crowd = app.crowd_of(&ARMY);
        let [_, spearman] = [(); 2].map(|()| app.world_mut().spawn(Actor::unit(crowd, "units/spearman")).id());
        app.init_resource::<Observed>().world_mut().entity_mut(spearman).observe(
            |hit: On<ActorHit>, mut observed: ResMut<Observed>| observed.0.push((hit.entity, hit.time.as_micros())),
        );
        app.order(move |orders| {
            let attack = Attack::every(ms(1200)).first_hit_in(Duration::from_micros(612_345));
            orders.unit(spearman).attack(ARMY.name("attack_melee")?, attack)?;
            // He is stunned for 700 ms between the first hit and the second.
            orders.actor(spearman).at(throng::Time::from_millis(950)).set_time_scale(0.0)?;
            orders.actor(spearman).at(throng::Time::from_millis(1650)).set_time_scale(1.0)?;
            Ok(())
        });
        while app.crowd(crowd).now() < throng::Time::from_millis(4200) {
            app.frame(frame);
        }
        let expected = [612_345, 2_512_345, 3_712_345].map(|micros| (spearman, micros));
        let read: Vec<_> = app.recorded::<ActorHit>().iter().map(|hit| (hit.entity, hit.time.as_micros())).collect();
        assert_eq!((&read[..], &app.world().resource::<Observed>().0[..]), (&expected[..], &expected[..]));
        let sounds = app.recorded::<ActorSound>().iter().map(|sound| ARMY.text(sound.name.unwrap()).unwrap());
        assert_eq!(Vec::from_iter(sounds), ["attack/spear.xml"; 3]);
    }
    Ok(())
}

#[test]
fn loads_notes_ends_and_launch_points_come_with_their_entities() -> Result {
    let mut app = app();
    app.record::<ActorHit>();
    app.record::<ActorLoad>();
    app.record::<ActorNote>();
    app.record::<ActorEnd>();
    let crowd = app.crowd_of(&ARMY);
    let stand = Transform::from_xyz(10.0, 0.0, 4.0).with_rotation(Quat::from_rotation_y(std::f32::consts::PI));
    let archer = app.world_mut().spawn((Actor::unit(crowd, "units/archer"), stand)).id();
    let [cutter, victim] = [(); 2].map(|()| app.world_mut().spawn(Actor::unit(crowd, "units/woodcutter")).id());
    app.order(move |orders| {
        orders.unit(archer).attack(ARMY.name("attack_ranged")?, Attack::every(ms(4000)).first_hit_in(ms(3950)))?;
        orders.unit(cutter).play(ARMY.name("gather_tree")?, 1.0)?;
        orders.unit(victim).die()?;
        Ok(())
    });
    app.turns(40);

    assert!(matches!(app.recorded::<ActorLoad>(), [load] if load.entity == archer));
    assert!(matches!(app.recorded::<ActorEnd>(), [end] if end.entity == victim));
    assert!(app.recorded::<ActorNote>().iter().any(|note| note.entity == cutter));
    let shot = app.recorded::<ActorHit>().iter().find(|hit| hit.entity == archer).unwrap();
    let own = app.crowd(crowd).span().launch_point(shot)?.translation();
    assert!(
        own.y > 1.0 && shot.launch.unwrap().translation.distance(Vec3::new(10.0 - own.x, own.y, 4.0 - own.z)) < 1e-4
    );
    Ok(())
}

#[test]
fn orders_act_in_the_order_in_which_their_systems_were_added() {
    let mut app = app();
    let crowd = app.crowd_of(&ARMY);
    let soldier = app.world_mut().spawn(Actor::unit(crowd, "units/swordsman")).id();
    #[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
    struct Walk;
    let walk = move |mut orders: Orders| _ = orders.unit(soldier).walk(1.5).unwrap();
    let stand = move |mut orders: Orders| _ = orders.unit(soldier).idle().unwrap();
    app.add_systems(FixedUpdate, walk.in_set(Walk)).add_systems(FixedUpdate, stand.before(Walk));
    app.turns(5);
    assert_eq!(app.playing(soldier).0, "swordsman.glb#Idle");
}

#[test]
fn a_bad_spawn_or_order_is_refused_and_the_others_act() {
    let mut app = app();
    app.record::<Refused>();
    let crowd = app.crowd_of(&ARMY);
    let [misspelt, plain, unit, gone] = [
        Actor::unit(crowd, "units/archre"),
        Actor::rig(crowd, "swordsman.glb"),
        Actor::unit(crowd, "units/swordsman"),
        Actor::unit(crowd, "units/swordsman"),
    ]
    .map(|actor| app.world_mut().spawn(actor).id());
    app.order(move |orders| {
        Ok([misspelt, plain, gone, crowd, unit].into_iter().try_for_each(|own| orders.unit(own).walk(1.5).map(drop))?)
    });
    app.world_mut().despawn(gone);
    app.turns(5);
    let [spawn, order] = app.recorded::<Refused>() else { panic!("{:?}", app.recorded::<Refused>()) };
    assert!(spawn.entity == misspelt && spawn.error.to_string().contains("units/archer"), "{spawn:?}");
    assert_eq!((order.entity, order.error.kind()), (plain, throng::ErrorKind::WrongController));
    assert_eq!(app.playing(unit).0, "swordsman.glb#Walk");
}

#[test]
fn a_crowd_that_is_held_shows_the_end_of_its_last_turn() {
    #[derive(Resource)]
    struct Stalled;
    let mut app = app();
    app.configure_sets(FixedPostUpdate, ThrongSystems::Turn.run_if(not(resource_exists::<Stalled>)));
    let crowd = app.crowd_of(&ARMY);
    let shown = |app: &mut App, length| {
        app.frame(ms(length));
        app.crowd(crowd).frame_time(app.world().resource()).as_micros() / 1000
    };
    assert_eq!([shown(&mut app, 100), shown(&mut app, 30), shown(&mut app, 110)], [0, 30, 140]);
    app.insert_resource(Stalled);
    assert_eq!([shown(&mut app, 50), shown(&mut app, 50), shown(&mut app, 50)], [190, 200, 200]);
}

#[derive(Component)]
struct Number(u64);

#[derive(Resource, Default)]
struct EventHash(DefaultHasher);

/// A battle in which two unordered systems, a parallel query and an observer all command the same actors.
fn play_battle(frame: Duration) -> (u64, u64) {
    let mut app = app();
    let crowd = app.crowd_of(&ARMY);
    let units = throng_sandbox::army::UNITS;
    let spawn = |number: usize| (Actor::unit(crowd, units[number % 2]).seed(number as u64), Number(number as u64));
    let soldiers: Vec<_> = (0..1500).map(|number| app.world_mut().spawn(spawn(number)).id()).collect();
    let turn_of = |time: &Time| time.elapsed().as_millis() as u64 / 100;
    let (melee, chest) = (ARMY.name("attack_melee").unwrap(), ARMY.name("spine").unwrap());

    let command = move |all: Query<(Entity, &Number)>, time: Res<Time>, orders: Orders| {
        all.par_iter().for_each(|(entity, &Number(number))| {
            orders.in_parallel(number, |orders| {
                if (number + turn_of(&time)) % 9 == 0 {
                    orders.unit(entity).attack(melee, Attack::every(ms(300 + number))).unwrap();
                }
                // Many threads command each of these few, so the last word shows the order.
                let scale = 0.5 + ((number * 31 + turn_of(&time)) % 97) as f32 / 100.0;
                orders.actor(soldiers[number as usize % 7]).set_time_scale(scale).unwrap();
            });
        });
    };
    let walk = |speed: f32| {
        move |all: Query<(Entity, &Number)>, time: Res<Time>, mut orders: Orders| {
            for (entity, _) in all.iter().filter(|(_, number)| (number.0 + turn_of(&time)) % 13 == 0) {
                orders.unit(entity).walk(speed).unwrap();
            }
        }
    };
    let retire = move |all: Query<(Entity, &Number)>, time: Res<Time>, commands: ParallelCommands| {
        all.par_iter().for_each(|(entity, number)| {
            if number.0 / 10 == 100 + turn_of(&time) {
                commands.command_scope(|mut commands| commands.entity(entity).despawn());
            }
        });
    };
    let flinch = move |hit: On<ActorHit>, mut orders: Orders, mut hash: ResMut<EventHash>| {
        hit.event.hash(&mut hash.0);
        orders.actor(hit.entity).aim(Aim::joint(chest).yaw((hit.time.as_micros() % 40) as f32)).unwrap();
    };
    app.init_resource::<EventHash>().add_observer(flinch);
    app.add_systems(FixedUpdate, (walk(1.0), command, walk(3.5))).add_systems(FixedPreUpdate, retire);
    while app.crowd(crowd).now() < throng::Time::from_millis(2000) {
        app.frame(frame);
    }
    assert_eq!((app.crowd(crowd).len(), app.crowd(crowd).now().as_micros()), (1300, 2_000_000));
    assert_ne!(app.world().resource::<EventHash>().0.finish(), DefaultHasher::new().finish());
    (app.crowd(crowd).lockstep_hash(), app.world().resource::<EventHash>().0.finish())
}

/// A process has one pool of compute threads, so this test starts itself again for each number of them.
#[test]
fn the_hash_is_the_same_for_any_number_of_threads_and_any_frame_rate() {
    const SETTING: &str = "THRONG_TEST_THREADS";
    if let Ok(threads) = std::env::var(SETTING) {
        let threads = threads.parse().unwrap();
        assert_eq!(
            ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads).build()).thread_num(),
            threads
        );
        return println!("\nhashes {:?}", play_battle(ms(200 / threads as u64)));
    }
    let hashes = [1, 2, 8].map(|threads| {
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        let output =
            command.args(["the_hash_is_the_same", "--nocapture"]).env(SETTING, threads.to_string()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().lines().find(|line| line.starts_with("hashes")).unwrap().to_owned()
    });
    assert!(hashes.iter().all(|own| *own == hashes[0]), "{hashes:?}");
}

#[test]
fn a_snapshot_goes_on_in_another_app_with_the_same_hits() -> Result {
    let mut first = app();
    let crowd = first.crowd_of(&ARMY);
    let archer = first.world_mut().spawn(Actor::unit(crowd, "units/archer").seed(3)).id();
    first.order(move |orders| {
        Ok(orders
            .unit(archer)
            .attack(ARMY.name("attack_ranged")?, Attack::every(ms(1000)).first_hit_in(ms(850)))
            .map(drop)?)
    });
    first.turns(5);

    let mut second = app();
    second.record::<ActorHit>();
    let loaded = second.crowd_of(&ARMY);
    second.world_mut().get_mut::<Crowd>(loaded).unwrap().load_snapshot(&first.crowd(crowd).snapshot())?;
    let twin = second.world_mut().spawn(Actor::existing(loaded, first.id(archer))).id();
    first.turns(4);
    second.turns(4);
    assert_eq!(first.crowd(crowd).lockstep_hash(), second.crowd(loaded).lockstep_hash());
    let [hit] = second.recorded::<ActorHit>() else { panic!("there should be one hit") };
    assert_eq!((hit.entity, hit.time.as_micros()), (twin, 850_000));
    assert_eq!(hit.launch.unwrap().translation, to_bevy(&first.crowd(crowd).span().launch_point(hit)?).translation);
    Ok(())
}

#[test]
fn crowds_report_in_the_order_of_their_spawning_whichever_loads_first() -> Result {
    let mut app = app();
    app.record::<ActorHit>();
    let slow = app.world().resource::<Assets<BankAsset>>().reserve_handle();
    let crowds = [app.world_mut().spawn(CrowdBank(slow.clone())).id(), app.crowd_of(&ARMY)];
    app.world_mut().resource_mut::<Assets<BankAsset>>().insert(&slow, ARMY.clone().into())?;
    let soldiers = crowds.map(|crowd| app.world_mut().spawn(Actor::unit(crowd, "units/spearman")).id());
    app.order(move |orders| {
        for soldier in soldiers {
            orders.unit(soldier).attack(ARMY.name("attack_melee")?, Attack::every(ms(1200)).first_hit_in(ms(250)))?;
        }
        Ok(())
    });
    app.turns(3);
    assert_eq!(Vec::from_iter(app.recorded::<ActorHit>().iter().map(|hit| hit.entity)), soldiers);
    Ok(())
}

#[test]
fn a_crowd_that_is_despawned_while_its_bank_loads_takes_its_actors_along() {
    let mut app = app();
    let bank = app.world().resource::<Assets<BankAsset>>().reserve_handle();
    let crowd = app.world_mut().spawn(CrowdBank(bank)).id();
    let soldier = app.world_mut().spawn(Actor::unit(crowd, "units/archer")).id();
    app.turns(1);
    assert!(app.world().get_entity(soldier).is_ok());
    app.world_mut().despawn(crowd);
    app.turns(1);
    assert!(app.world().get_entity(soldier).is_err());
}

#[test]
fn orders_are_not_kept_for_a_bank_that_has_failed_to_load() -> Result {
    let mut app = app();
    let assets = app.world().resource::<AssetServer>().clone();
    let bank: Handle<BankAsset> = assets.load("missing.throng");
    let crowd = app.world_mut().spawn(CrowdBank(bank.clone())).id();
    let soldier = app.world_mut().spawn(Actor::unit(crowd, "units/swordsman")).id();
    app.order(move |orders| Ok(orders.unit(soldier).walk(1.5).map(drop)?));
    app.wait_for("the load to fail", |_| assets.load_state(&bank).is_failed());
    app.world_mut().resource_mut::<Assets<BankAsset>>().insert(&bank, ARMY.clone().into())?;
    app.turns(5);
    assert_eq!(app.playing(soldier).0, "swordsman.glb#Idle");
    Ok(())
}
