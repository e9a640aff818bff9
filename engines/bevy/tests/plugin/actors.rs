//! Actors as entities: their lives, root motion and sockets.

use crate::server::{ARMY, Game, app};
use bevy::prelude::*;
use bevy_throng::prelude::*;
use bevy_throng::throng::{self, Bank};
use std::f32::consts::FRAC_PI_2;

#[test]
fn an_actor_and_its_orders_wait_for_the_bank() {
    let mut app = app();
    let handle = app.world().resource::<Assets<BankAsset>>().reserve_handle();
    let crowd = app.world_mut().spawn(CrowdBank(handle.clone())).id();
    let [soldier, deserter] = [(); 2].map(|()| app.world_mut().spawn(Actor::unit(crowd, "units/archer")).id());
    app.order(move |orders| Ok(orders.unit(soldier).die().map(drop)?));
    app.turns(1);
    app.order(move |orders| Ok(orders.unit(soldier).walk(1.5).map(drop)?));
    app.world_mut().despawn(deserter);
    app.turns(2);
    assert_eq!(app.world().get::<Actor>(soldier).unwrap().id(), None);

    app.world_mut().resource_mut::<Assets<BankAsset>>().insert(&handle, ARMY.clone().into()).unwrap();
    app.turns(5);
    assert_eq!((app.playing(soldier).0.as_str(), app.crowd(crowd).len()), ("archer.glb#Walk", 1));
}

#[test]
fn an_actor_is_one_entity_and_goes_with_it() {
    let mut app = app();
    let crowd = app.crowd_of(&ARMY);
    app.turns(1);
    let before = app.world().entities().count_spawned();
    let [gone, stripped, changed, kept] =
        [(); 4].map(|()| app.world_mut().spawn(Actor::unit(crowd, "units/rider")).id());
    app.turns(1);
    assert_eq!(app.world().entities().count_spawned(), before + 4);

    let ids = [gone, stripped, changed, kept].map(|entity| app.id(entity));
    app.world_mut().despawn(gone);
    app.world_mut().entity_mut(stripped).remove::<Actor>();
    app.world_mut().entity_mut(changed).insert(Actor::unit(crowd, "units/archer"));
    app.turns(1);
    assert_eq!(ids.map(|id| app.crowd(crowd).contains(id)), [false, false, false, true]);
    assert_eq!((app.crowd(crowd).len(), app.playing(changed).0.as_str()), (2, "archer.glb#Idle"));

    app.world_mut().despawn(crowd);
    assert_eq!([stripped, changed, kept].map(|entity| app.world().get_entity(entity).is_ok()), [true, false, false]);
}

#[test]
fn an_entity_from_before_a_rollback_leaves_the_new_owner_of_its_id_alone() -> Result {
    let mut app = app();
    let crowd = app.crowd_of(&ARMY);
    let empty = app.crowd(crowd).snapshot();
    let undone = app.world_mut().spawn(Actor::unit(crowd, "units/archer")).id();
    app.world_mut().get_mut::<Crowd>(crowd).unwrap().load_snapshot(&empty)?;
    let replayed = app.world_mut().spawn(Actor::unit(crowd, "units/archer")).id();
    assert_eq!(app.id(undone), app.id(replayed));
    app.world_mut().despawn(undone);
    app.turns(1);
    assert_eq!((app.crowd(crowd).len(), app.crowd(crowd).entity(app.id(replayed))), (1, Some(replayed)));
    Ok(())
}

#[test]
fn root_motion_moves_the_transforms_that_ask_for_it() -> Result {
    let bank = Bank::from_bytes(throng_sandbox::hills::bake()?.bytes())?;
    let mut app = app();
    app.record::<ActorState>();
    let crowd = app.crowd_of(&bank);
    let eastwards = Transform::from_xyz(1.0, 0.0, 2.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    let [moved, held] = [(); 2].map(|()| app.world_mut().spawn((Actor::rig(crowd, "marcher.glb"), eastwards)).id());
    let driven = app.world_mut().spawn(Actor::graph(crowd, "marcher")).id();
    app.world_mut().entity_mut(moved).insert(FollowsRootMotion);
    app.world_mut().entity_mut(driven).insert(FollowsRootMotion);
    let (walk, speed) = (bank.clip("Walk")?, bank.graph_info(bank.graph("marcher")?)?.parameter("Speed")?);
    app.order(move |orders| {
        orders.plain(moved).play(walk)?;
        orders.plain(held).play(walk)?;
        orders.graph(driven).set_float(speed, 2.0)?;
        Ok(())
    });
    app.turns(30);

    let place = |entity| app.world().get::<Transform>(entity).unwrap().translation;
    let distance = 3.0 * bank.clip_info(walk)?.speed();
    assert!(distance > 3.0 && place(moved).distance(Vec3::new(1.0 + distance, 0.0, 2.0)) < 0.02, "{}", place(moved));
    assert_eq!(place(held), eastwards.translation);
    assert!((5.0..6.1).contains(&place(driven).z), "{}", place(driven));
    assert!(
        app.recorded::<ActorState>()
            .iter()
            .any(|state| state.entity == driven && state.name == bank.name("March").ok())
    );
    Ok(())
}

#[test]
fn a_child_follows_its_socket_between_turns_and_on_a_carried_actor() -> Result {
    let mut app = app();
    let crowd = app.crowd_of(&ARMY);
    let horse = app.world_mut().spawn((Actor::mesh(crowd, "horse.glb#bay"), Interpolated::default())).id();
    let far_off = Transform::from_xyz(-50.0, 0.0, 0.0);
    let [rider, walker] = [(); 2].map(|()| app.world_mut().spawn((Actor::unit(crowd, "units/spearman"), far_off)).id());
    let torches = [rider, walker].map(|host| app.world_mut().spawn((OnSocket::new("weapon_R"), ChildOf(host))).id());
    let mount = app.id(horse);
    app.order(move |orders| {
        orders.actor(rider).attach(mount, ARMY.name("rider")?)?;
        orders.unit(walker).walk(3.5)?;
        Ok(())
    });
    app.turns(3);
    app.world_mut().get_mut::<Transform>(horse).unwrap().translation.x = 8.0;
    app.frame(ms(125));

    // The frame shows a quarter of the fourth turn, in which the horse goes from 0 to 8.
    for ((host, torch), origin) in [rider, walker].into_iter().zip(torches).zip([2.0, -50.0]) {
        let own =
            app.crowd(crowd).span().socket(app.id(host), ARMY.name("weapon_R")?, throng::Time::from_millis(325))?;
        let expected = Vec3::from(*own.translation().as_array()) + Vec3::X * origin;
        let found = app.world().get::<GlobalTransform>(torch).unwrap().translation();
        assert!(expected.y > 0.5 && found.distance(expected) < 1e-4, "{found} should be {expected}");
    }
    Ok(())
}
