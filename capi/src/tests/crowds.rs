use super::*;
use throng::{Playback, Selection, Spawn, Stage};

#[test]
fn spawn_options_and_despawns_act_as_in_rust() {
    let mut twins = Twins::new(&ARMY);
    let (unit, variant) = (twins.bank.unit("units/archer").unwrap(), twins.bank.name("idle").unwrap());
    let (seeds, variants, mut actors) = ([7, 8, 9], [variant.bits()], [0; 3]);
    let options = options!(ThrongSpawnOptions {
        flags: THRONG_SPAWN_WITHOUT_DESYNC,
        at_us: 50_000,
        seeds: seeds.as_ptr(),
        seed_count: 3,
        variants: variants.as_ptr(),
        variant_count: 1,
    });
    c!(throng_crowd_reserve(twins.c, 10, 100));
    refused!(THRONG_BAD_ARGUMENT, "", throng_crowd_reserve(twins.c, usize::MAX, usize::MAX));
    refused!(
        THRONG_BAD_ARGUMENT,
        "one for each",
        throng_crowd_spawn(twins.c, unit.bits(), &options, actors.as_mut_ptr(), 2)
    );
    c!(throng_crowd_spawn(twins.c, unit.bits(), &options, actors.as_mut_ptr(), 3));
    let variants = [variant];
    let spawn = Spawn::from(unit).variants(&variants).without_desync().at(Time::from_micros(50_000));
    let own = seeds.map(|seed| twins.rust.spawn(spawn.seed(seed)).unwrap());
    assert_eq!(actors, own.map(|actor| actor.to_bits()));
    twins.turns(1);

    c!(throng_crowd_despawn(twins.c, &actors[0], 1, 0));
    c!(throng_crowd_despawn(twins.c, &actors[1], 1, @any 300_000));
    twins.rust.despawn(own[0]).and_then(|()| twins.rust.despawn_at(own[1], Time::from_micros(300_000))).unwrap();
    assert!(
        !one!(throng_crowd_contains(twins.c, @any actors[0])) && one!(throng_span_contains(twins.span, @any actors[0]))
    );
    twins.turns(2);
    assert!(
        one!(throng_crowd_contains(twins.c, @any actors[2])) && !one!(throng_span_contains(twins.span, @any actors[0]))
    );
    let (crowd, span) =
        (info!(ThrongCrowdInfo, throng_crowd_info(twins.c)), info!(ThrongSpanInfo, throng_span_info(twins.span)));
    assert_eq!((crowd.now_us, crowd.actor_count, span.start_us, span.end_us), (600_000, 1, 400_000, 600_000));
}

#[test]
fn every_command_for_a_unit_acts_as_in_rust() -> throng::Result<()> {
    let mut twins = Twins::new(&PATCHED_ARMY);
    let (own, actor) = twins.spawn(twins.bank.unit("units/woodcutter")?);
    let [melee, gather, carry] =
        ["attack_melee", "gather_tree", "carry_wood"].map(|name| twins.bank.name(name).unwrap());
    c!(throng_unit_attack(twins.c, &actor, 1, melee.bits(), HITS, null()));
    twins.rust.unit(own)?.attack(melee, hits())?;
    assert_eq!(hit_times(&twins.turns(6)), [300_000, 1_000_000]);
    c!(throng_unit_set_repeat(twins.c, &actor, 1, 200_000, null()));
    twins.rust.unit(own)?.set_repeat(ms(200))?;
    assert_eq!(hit_times(&twins.turns(4)), [1_700_000, 1_900_000]);

    let later = options!(ThrongUnitOptions { flags: THRONG_UNIT_RESTART | THRONG_UNIT_EXACT_FADE, at_us: 2_050_000 });
    c!(throng_unit_play(twins.c, &actor, 1, gather.bits(), 1.5, &later));
    twins.rust.unit(own)?.at(Time::from_micros(2_050_000)).fade(ms(0)).restart().play(gather, 1.5)?;
    assert!(twins.turns(6).iter().any(|event| event.kind == ThrongEventKind::Sound as u32));

    let slowly = options!(ThrongUnitOptions { fade_us: 400_000 });
    c!(throng_unit_select(twins.c, &actor, 1, ThrongSelection::Custom as u32 + 4, carry.bits(), null()));
    c!(throng_unit_select(twins.c, &actor, 1, ThrongSelection::Health as u32, carry.bits(), null()));
    c!(throng_unit_walk(twins.c, &actor, 1, 1.2, &slowly));
    c!(throng_unit_play_once(twins.c, &actor, 1, gather.bits(), 2.0, null()));
    c!(throng_unit_idle(twins.c, &actor, 1, null()));
    c!(throng_unit_die(twins.c, &actor, 1, null()));
    twins.rust.unit(own)?.select(Selection::custom(4).unwrap(), Some(carry))?.select(Selection::HEALTH, Some(carry))?;
    twins.rust.unit(own)?.fade(ms(400)).walk(1.2)?;
    twins.rust.unit(own)?.play_once(gather, 2.0)?.idle()?.die()?;
    assert!(twins.turns(15).iter().any(|event| event.kind == ThrongEventKind::End as u32));
    refused!(THRONG_WRONG_CONTROLLER, "item 0", throng_plain_stop(twins.c, &actor, 1, 0, null()));
    Ok(())
}

#[test]
fn each_unit_of_a_batch_walks_at_its_own_speed() -> throng::Result<()> {
    let mut twins = Twins::new(&ARMY);
    let archer = twins.bank.unit("units/archer")?;
    let [(first, a), (second, b)] = [(); 2].map(|()| twins.spawn(archer));
    c!(throng_unit_walk_each(twins.c, [a, b].as_ptr(), [1.2, 3.5].as_ptr(), 2, null()));
    twins.rust.unit(first)?.walk(1.2)?;
    twins.rust.unit(second)?.walk(3.5)?;
    twins.turns(2);
    let spoilt = [1.0, f32::NAN];
    refused!(
        THRONG_BAD_ARGUMENT,
        "item 1",
        throng_unit_walk_each(twins.c, [a, b].as_ptr(), spoilt.as_ptr(), 2, null())
    );
    Ok(())
}

#[test]
fn each_plain_actor_of_a_batch_gets_its_own_weight_and_rate() -> throng::Result<()> {
    let mut twins = Twins::new(&VILLAGE);
    let (rig, walk) = (twins.bank.rig("villager.glb")?, twins.bank.clip("Walk")?);
    let [(first, a), (second, b)] = [(); 2].map(|()| twins.spawn(rig));
    c!(throng_plain_blend_each(twins.c, [a, b].as_ptr(), [0.25, 2.0].as_ptr(), 2, walk.bits(), 1.5, 100_000, null()));
    c!(throng_plain_set_rate_each(twins.c, [b, a].as_ptr(), [0.5, -1.0].as_ptr(), 2, null()));
    twins.rust.plain(first)?.blend(Playback::new(walk).rate(1.5).weight(0.25), ms(100))?;
    twins.rust.plain(second)?.blend(Playback::new(walk).rate(1.5).weight(2.0), ms(100))?.set_rate(0.5)?;
    twins.rust.plain(first)?.set_rate(-1.0)?;
    twins.turns(2);
    Ok(())
}

#[test]
fn every_command_for_a_plain_actor_acts_as_in_rust() -> throng::Result<()> {
    let mut twins = Twins::new(&VILLAGE);
    let (rig, idle, walk) = (twins.bank.rig("villager.glb")?, twins.bank.clip("Idle")?, twins.bank.clip("Walk")?);
    let (own, actor) = twins.spawn(rig);
    let options = options!(ThrongPlainOptions { flags: THRONG_PLAY_ONCE | THRONG_PLAY_EXACT_START });
    c!(throng_plain_play(twins.c, &actor, 1, idle.bits(), -1.0, &options));
    twins.rust.plain(own)?.play(Playback::new(idle).rate(-1.0).once().starting_at(ms(0)))?;
    twins.turns(1);

    let options = options!(ThrongPlainOptions { attack: HITS, hit_at_us: 100_000 });
    c!(throng_plain_cross_fade(twins.c, &actor, 1, walk.bits(), 1.0, 100_000, &options));
    c!(throng_plain_set_repeat(twins.c, &actor, 1, 250_000, null()));
    twins
        .rust
        .plain(own)?
        .cross_fade(Playback::new(walk).attack(hits()).hit_at(ms(100)), ms(100))?
        .set_repeat(ms(250))?;
    assert_eq!(hit_times(&twins.turns(3)), [500_000, 750_000]);

    let weight = ThrongJointWeight { joint: text("@Spine"), weight: 0.5 };
    let (c_mask, mask) =
        (one!(throng_crowd_add_mask(twins.c, rig.bits(), &weight, 1)), twins.rust.add_mask(rig, &[("@Spine", 0.5)])?);
    let over =
        options!(ThrongPlainOptions { stage: ThrongStage::Over as u32, level: 2, mask: c_mask, only: idle.bits() });
    c!(throng_plain_blend(twins.c, &actor, 1, idle.bits(), 1.0, 0.75, 50_000, &over));
    c!(throng_plain_set_rate(twins.c, &actor, 1, 2.0, &over));
    c!(throng_plain_seek(twins.c, &actor, 1, 300_000, &over));
    let mut plain = twins.rust.plain(own)?.stage(Stage::over(2)).only(idle);
    plain.blend(Playback::new(idle).mask(mask).weight(0.75), ms(50))?.set_rate(2.0)?.seek(ms(300))?;
    c!(throng_crowd_remove_mask(twins.c, @any c_mask));
    twins.rust.remove_mask(mask)?;
    refused!(THRONG_FOREIGN_HANDLE, "removed", throng_crowd_remove_mask(twins.c, c_mask));
    twins.turns(1);
    let layers = all!(throng_span_layers(twins.span, actor, twins.now()));
    assert_eq!(Vec::from_iter(layers.iter().map(|layer| (layer.weight, layer.is_base))), [(1.0, true), (0.75, false)]);

    c!(throng_plain_stop(twins.c, &actor, 1, 100_000, null()));
    twins.rust.plain(own)?.stop(ms(100))?;
    assert!(hit_times(&twins.turns(3)).is_empty());
    Ok(())
}

#[test]
fn sockets_launch_points_and_bounds_are_those_of_rust() -> throng::Result<()> {
    let mut twins = Twins::new(&ARMY);
    let ((own, actor), ranged) = (twins.spawn(twins.bank.unit("units/archer")?), twins.bank.name("attack_ranged")?);
    c!(throng_unit_attack(twins.c, &actor, 1, ranged.bits(), HITS, null()));
    twins.rust.unit(own)?.attack(ranged, hits())?;
    let shot = twins.turns(2).into_iter().find(|event| event.projectile != 0).unwrap();
    assert_eq!(shot.projectile, twins.find(ThrongKind::Model, "props/arrow.xml"));

    // A copy goes on showing its turn while the crowd moves on.
    let (copy, span) = (one!(throng_span_clone(twins.span)), twins.rust.span().clone());
    let start = span.launch_point(twins.events.iter().find(|event| event.projectile.is_some()).unwrap())?;
    twins.turns(1);
    let (time_us, time) = (250_000, Time::from_micros(250_000));
    assert_eq!(one!(throng_span_launch_points(copy, &shot), 1).rows, start.to_array());
    assert_eq!(
        one!(throng_span_launch_points_at(copy, time_us, &actor), 1).rows,
        span.launch_point_at(own, time)?.to_array()
    );
    assert_eq!(span.bounds(own)?.max(), one!(throng_span_bounds(copy, &actor), 1).max.into());

    let models = all!(throng_span_models(copy, actor, time_us));
    let theirs = span.models(own, time)?.map(|model| (bits(model.mesh), bits(model.point), model.is_shown));
    assert!(models.iter().map(|model| (model.mesh, model.point, model.is_shown)).eq(theirs));
    let (name, point) = (models[1].point, span.models(own, time)?.nth(1).unwrap().point.unwrap());
    let sockets = [(name, THRONG_ANY_MODEL), (name, 0), (0, 1)].map(|(name, model)| ThrongSocket {
        actor,
        time_us,
        name,
        model,
        reserved: 0,
    });
    let mut found = [zeroed::<ThrongTransform>(); 3];
    c!(throng_span_sockets(copy, sockets.as_ptr(), found.as_mut_ptr(), 3));
    let expected =
        [span.socket(own, point, time)?, span.model_socket(own, 0, point, time)?, span.model_transform(own, 1, time)?];
    assert_eq!(found.map(Transform::from), expected);

    c!(throng_span_copy(copy, twins.span));
    refused!(THRONG_OUTSIDE_SPAN, "item 0", throng_span_sockets(copy, sockets.as_ptr(), found.as_mut_ptr(), 3));
    assert_eq!(raw!(throng_span_destroy(copy)), THRONG_OK);
    Ok(())
}

#[test]
fn root_motion_moves_actors_as_in_rust() -> throng::Result<()> {
    let mut twins = Twins::new(&SQUAD);
    let walk = twins.bank.clip_info(twins.bank.clip("walk_stand")?)?;
    let (walk, rig) = (walk.id(), walk.rig().id());
    let (own, actor) = twins.spawn(rig);
    c!(throng_plain_play(twins.c, &actor, 1, walk.bits(), 1.0, null()));
    twins.rust.plain(own)?.play(walk)?;
    twins.turns(1);
    let expected = twins.rust.span().root_motion(own, Time::from_micros(1000), twins.rust.now())?.translation();
    assert_eq!(expected, one!(throng_span_root_motions(twins.span, 1000, TURN_US, &actor), 1).translation.into());
    let (mut moved, mut world) = ([at(1.0, 0.0, 0.0)], at(1.0, 0.0, 0.0).into());
    twins.rust.span().apply_root_motion(&[own], &mut moved)?;
    c!(throng_span_apply_root_motion(twins.span, &actor, &mut world, 1));
    assert!(world.rows == moved[0].to_array() && world.rows[11] > 0.1);
    Ok(())
}

#[test]
fn a_turn_on_the_engines_threads_is_the_same_as_in_rust() -> throng::Result<()> {
    let (mut twins, tasks) = (Twins::new(&ARMY), 0.into());
    let (unit, ranged) = (twins.bank.unit("units/archer")?, twins.bank.name("attack_ranged")?);
    let (workers, mut actors) = (counting_workers(&tasks), [0; 600]);
    c!(throng_crowd_set_workers(twins.c, &raw const workers));
    c!(throng_crowd_spawn(twins.c, unit.bits(), null(), actors.as_mut_ptr(), actors.len()));
    c!(throng_unit_attack(twins.c, actors.as_ptr(), actors.len(), ranged.bits(), HITS, null()));
    for _ in actors {
        let own = twins.rust.spawn(unit)?;
        twins.rust.unit(own)?.attack(ranged, hits())?;
    }
    let take_tasks = || tasks.swap(0, std::sync::atomic::Ordering::Relaxed);
    // The C crowd has all its spawns in the queue before its attacks, so the two agree only once those are carried out.
    twins.rust.advance(ms(0), &mut twins.events)?;
    one!(throng_crowd_advance(twins.c, 0));
    assert_eq!(hit_times(&twins.turns(2)), [300_000; 600]);
    assert!(take_tasks() > 1);

    c!(throng_crowd_set_workers(twins.c, null()));
    assert_eq!((hit_times(&twins.turns(3)), take_tasks()), (vec![1_000_000; 600], 0));
    Ok(())
}
