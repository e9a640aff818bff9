//! What any actor can do: overlays, a time scale, hosts, aims, props and meshes.

use super::*;
use throng::{ActorId, Aim, Playback, Socket, Stage};

fn unit(twins: &mut Twins, name: &str) -> (ActorId, ThrongActor) {
    twins.spawn(twins.bank.unit(name).unwrap())
}

fn models(twins: &Twins, actor: ThrongActor) -> Vec<ThrongModel> {
    all!(throng_span_models(twins.span, actor, twins.now()))
}

fn place_of(twins: &Twins, actor: ThrongActor, model: &str) -> u32 {
    let model = twins.find(ThrongKind::Model, model);
    models(twins, actor).iter().position(|own| own.model == model).unwrap() as u32
}

fn socket(twins: &Twins, actor: ThrongActor, name: ThrongHandle, model: u32) -> Transform {
    let socket = ThrongSocket { actor, time_us: twins.now(), name, model, reserved: 0 };
    one!(throng_span_sockets(twins.span, &socket), 1).into()
}

/// The clips of an actor's overlays, each with its model.
fn overlays(twins: &Twins, actor: ThrongActor) -> Vec<(ThrongHandle, u32)> {
    let layers = all!(throng_span_layers(twins.span, actor, twins.now()));
    assert!(layers.iter().any(|layer| layer.source == ThrongLayerSource::Driver as u8 && layer.is_base));
    let overlays = layers.iter().filter(|layer| layer.source == ThrongLayerSource::Overlay as u8);
    overlays.map(|layer| (layer.clip, layer.model)).collect()
}

#[test]
fn an_overlay_lies_over_a_walking_unit_and_fades_out_by_itself() -> throng::Result<()> {
    let mut twins = Twins::new(&ARMY);
    let ((own, actor), fall) = (unit(&mut twins, "units/archer"), twins.bank.clip("archer.glb#Death")?);
    let flags = THRONG_PLAY_OVERLAY | THRONG_PLAY_THEN_FADE_OUT;
    let flinch = options!(ThrongPlainOptions { flags: flags, end_fade_us: 300_000 });
    c!(throng_unit_walk(twins.c, &actor, 1, 1.5, null()));
    refused!(THRONG_WRONG_CONTROLLER, "is a unit", throng_plain_play(twins.c, &actor, 1, fall.bits(), 1.0, null()));
    let looping = ThrongPlainOptions { flags: flags | THRONG_PLAY_LOOPING, ..flinch };
    refused!(THRONG_BAD_ARGUMENT, "not both", throng_plain_play(twins.c, &actor, 1, fall.bits(), 1.0, &looping));
    c!(throng_plain_cross_fade(twins.c, &actor, 1, fall.bits(), 3.0, 100_000, &flinch));
    twins.rust.unit(own)?.walk(1.5)?;
    twins.rust.overlay(own)?.cross_fade(Playback::new(fall).rate(3.0).then_fade_out(ms(300)), ms(100))?;

    // The clip's 1.5 s take 500 ms, and the fade is over at 800 ms.
    let events = twins.turns(3);
    let ends = events.iter().filter(|event| event.kind == ThrongEventKind::End as u32);
    assert_eq!(Vec::from_iter(ends.map(|event| event.time_us)), [500_000]);
    assert_eq!(overlays(&twins, actor), [(fall.bits(), 0)]);
    twins.turns(2);
    assert_eq!(overlays(&twins, actor), []);
    Ok(())
}

#[test]
fn every_plain_command_acts_on_the_overlays_of_one_model() -> throng::Result<()> {
    let mut twins = Twins::new(&ARMY);
    let ((own, actor), crowd) = (unit(&mut twins, "units/rider"), twins.c);
    let (thrust, prance) = (twins.bank.clip("knight.glb#Thrust")?, twins.bank.clip("Prance")?);
    twins.turns(1);
    let knight = place_of(&twins, actor, "props/knight.xml");
    let on_knight = options!(ThrongPlainOptions { flags: THRONG_PLAY_OVERLAY_ON_MODEL, model: knight, level: 2 });
    let on_horse = ThrongPlainOptions { model: 0, ..on_knight };
    refused!(THRONG_WRONG_RIG, "Thrust", throng_plain_play(crowd, &actor, 1, thrust.bits(), 1.0, &on_horse));
    let (beyond, reserved) =
        (ThrongPlainOptions { model: 1 << 16, ..on_knight }, ThrongPlainOptions { reserved: 1, ..on_knight });
    refused!(THRONG_BAD_ARGUMENT, "none is number", throng_plain_stop(crowd, &actor, 1, 0, &beyond));
    refused!(THRONG_BAD_ARGUMENT, "reserved", throng_plain_stop(crowd, &actor, 1, 0, &reserved));

    let swing = ThrongPlainOptions { attack: HITS, hit_at_us: 900_000, ..on_knight };
    c!(throng_plain_play(crowd, &actor, 1, thrust.bits(), 1.0, &swing));
    c!(throng_plain_set_repeat(crowd, &actor, 1, 250_000, &on_knight));
    c!(throng_plain_blend(crowd, &actor, 1, prance.bits(), 1.0, 0.5, 0, &on_horse));
    c!(throng_plain_seek(crowd, &actor, 1, 100_000, &on_horse));
    c!(throng_plain_set_rate(crowd, &actor, 1, 0.5, &on_horse));
    let mut rider = twins.rust.overlay(own)?.stage(Stage::over(2)).model(knight as u16);
    rider.play(Playback::new(thrust).attack(hits()).hit_at(ms(900)))?.set_repeat(ms(250))?;
    let mut horse = twins.rust.overlay(own)?.stage(Stage::over(2)).model(0);
    horse.blend(Playback::new(prance).weight(0.5), ms(0))?.seek(ms(100))?.set_rate(0.5)?;
    assert_eq!(hit_times(&twins.turns(3)), [500_000, 750_000]);
    assert_eq!(overlays(&twins, actor), [(prance.bits(), 0), (thrust.bits(), knight)]);

    c!(throng_plain_stop(crowd, &actor, 1, 0, &on_knight));
    twins.rust.overlay(own)?.stage(Stage::over(2)).model(knight as u16).stop(ms(0))?;
    assert!(hit_times(&twins.turns(2)).is_empty());
    assert_eq!(overlays(&twins, actor), [(prance.bits(), 0)]);
    Ok(())
}

#[test]
fn a_freeze_delays_every_later_hit_by_its_length() -> throng::Result<()> {
    let mut twins = Twins::new(&ARMY);
    let ((own, actor), ranged) = (unit(&mut twins, "units/archer"), twins.bank.name("attack_ranged")?);
    c!(throng_unit_attack(twins.c, &actor, 1, ranged.bits(), HITS, null()));
    c!(throng_actor_set_time_scale(twins.c, &actor, 1, 0.0, @any 350_000));
    c!(throng_actor_set_time_scale(twins.c, &actor, 1, 1.0, @any 473_456));
    twins.rust.unit(own)?.attack(ranged, hits())?;
    twins.rust.actor(own)?.at(instant(350_000)).set_time_scale(0.0)?;
    twins.rust.actor(own)?.at(instant(473_456)).set_time_scale(1.0)?;
    assert_eq!(hit_times(&twins.turns(2)), [300_000]);
    assert_eq!([349_999, 350_000].map(|time| one!(throng_span_time_scales(twins.span, time, &actor), 1)), [1.0, 0.0]);
    refused!(THRONG_BAD_ARGUMENT, "already", throng_actor_set_time_scale(twins.c, &actor, 1, 1.0, 399_999));
    assert_eq!(hit_times(&twins.turns(8)), [1_123_456, 1_823_456]);
    Ok(())
}

#[test]
fn an_attached_actor_sits_on_its_hosts_socket_until_it_is_let_go() -> throng::Result<()> {
    let mut twins = Twins::new(&ARMY);
    let (own, actors): (Vec<_>, Vec<_>) =
        ["units/rider", "units/archer", "units/archer"].map(|name| unit(&mut twins, name)).into_iter().unzip();
    let (crowd, span, head) = (twins.c, twins.span, twins.bank.name("head")?);
    twins.turns(1);
    let (knight, offset) = (place_of(&twins, actors[0], "props/knight.xml"), at(0.0, 0.5, 0.0));
    let seat = options!(ThrongSocketOptions { flags: THRONG_SOCKET_ON_MODEL, model: knight, offset: offset.into() });
    c!(throng_actor_attach(crowd, &actors[1], &actors[0], 1, head.bits(), &seat));
    c!(throng_actor_attach(crowd, &actors[2], &actors[1], 1, 0, &options!(ThrongSocketOptions { at_us: 300_000 })));
    let reserved = ThrongSocketOptions { reserved: 1, ..seat };
    refused!(THRONG_BAD_ARGUMENT, "reserved", throng_actor_attach(crowd, &actors[1], &actors[0], 1, 0, &reserved));
    refused!(THRONG_BAD_ARGUMENT, "carry itself", throng_actor_attach(crowd, &actors[0], &actors[1], 1, 0, null()));
    twins.rust.actor(own[1])?.attach(own[0], Socket::new(head).on_model(knight as u16).offset(offset))?;
    twins.rust.actor(own[2])?.at(instant(300_000)).attach(own[1], Socket::ORIGIN)?;
    twins.turns(1);

    let (mut hosts, mut carriers) = ([9; 3], [9; 3]);
    c!(throng_span_hosts(span, 400_000, actors.as_ptr(), hosts.as_mut_ptr(), 3));
    c!(throng_span_carriers(span, 400_000, actors.as_ptr(), carriers.as_mut_ptr(), 3));
    assert_eq!((hosts, carriers), ([0, actors[0], actors[1]], [actors[0]; 3]));
    assert_eq!(one!(throng_span_hosts(span, 299_999, &actors[2]), 1), 0);
    let expected = socket(&twins, actors[0], head.bits(), knight) * offset;
    assert!((socket(&twins, actors[2], 0, 0).translation() - expected.translation()).mag() < 1e-5);

    c!(throng_actor_detach(crowd, &actors[1], 1, 0));
    twins.rust.actor(own[1])?.detach()?;
    twins.turns(1);
    assert_eq!(one!(throng_span_carriers(span, twins.now(), &actors[2]), 1), actors[1]);
    Ok(())
}

#[test]
fn an_aim_turns_at_its_speed_within_its_limits() -> throng::Result<()> {
    let mut twins = Twins::new(&ARMY);
    let ((own, actor), chest) = (unit(&mut twins, "units/archer"), twins.bank.name("chest")?);
    let (crowd, span) = (twins.c, twins.span);
    let slow = options!(ThrongActorAimOptions {
        flags: THRONG_AIM_LIMIT_YAW | THRONG_AIM_LIMIT_PITCH,
        at_us: 100_000,
        speed: 100.0,
        yaw_limits: [-60.0, 40.0],
        pitch_limits: [-5.0, 30.0],
    });
    let far = ThrongAngles { yaw: 90.0, pitch: -20.0 };
    c!(throng_actor_aim(crowd, &actor, &far, 1, chest.bits(), &slow));
    refused!(THRONG_BAD_ARGUMENT, "needs a joint", throng_actor_aim(crowd, &actor, &far, 1, 0, null()));
    let nowhere = ThrongAngles { yaw: f32::NAN, ..far };
    refused!(THRONG_BAD_ARGUMENT, "finite", throng_actor_aim(crowd, &actor, &nowhere, 1, chest.bits(), null()));
    let aim = Aim::joint(chest).yaw(90.0).pitch(-20.0).yaw_within(-60.0, 40.0).pitch_within(-5.0, 30.0);
    twins.rust.actor(own)?.at(instant(100_000)).aim(aim.speed(100.0))?;
    let shows = |time, joint, model, [yaw, pitch]: [f32; 2]| {
        let angles = one!(throng_span_aims(span, time, joint, @any model, &actor), 1);
        assert!((angles.yaw - yaw).abs() + (angles.pitch - pitch).abs() < 1e-3, "{} {}", angles.yaw, angles.pitch);
    };
    twins.turns(1);
    shows(200_000, chest.bits(), THRONG_ANY_MODEL, [10.0, -5.0]);

    // The army faces +Z with +Y up, so +X is to its left.
    let bow = place_of(&twins, actor, "props/bow.xml");
    let whole = options!(ThrongActorAimOptions { flags: THRONG_AIM_ON_MODEL, model: bow, resting_yaw: 20.0 });
    c!(throng_actor_aim_towards(crowd, &actor, &vector(1.0, 0.0, 1.0), 1, 0, &whole));
    twins.rust.actor(own)?.aim(Aim::prop(bow as u16).resting_yaw(20.0).towards([1.0, 0.0, 1.0]))?;
    twins.turns(2);
    shows(600_000, chest.bits(), 0, [40.0, -5.0]);
    shows(600_000, 0, bow, [25.0, 0.0]);
    Ok(())
}

#[test]
fn props_come_and_go_and_meshes_are_hidden_and_shown() -> throng::Result<()> {
    let mut twins = Twins::new(&ARMY);
    let ((own, actor), crowd, hand) = (unit(&mut twins, "units/archer"), twins.c, twins.bank.name("weapon_R")?);
    let (lance, body) = (twins.bank.model("props/lance.xml")?, twins.bank.mesh("archer.glb#body")?);
    let shield = twins.bank.meshes().find(|mesh| mesh.name().contains("kite_shield")).unwrap().id();
    twins.turns(1);
    let before = models(&twins, actor).len();
    c!(throng_actor_add_prop(crowd, &actor, 1, lance.bits(), hand.bits(), null()));
    c!(throng_actor_add_prop(crowd, &actor, 1, shield.bits(), hand.bits(), null()));
    c!(throng_actor_hide(crowd, &actor, 1, body.bits(), 0));
    refused!(THRONG_FOREIGN_HANDLE, "not a model", throng_actor_add_prop(crowd, &actor, 1, hand.bits(), 0, null()));
    twins.rust.actor(own)?.add_prop(lance, hand)?.add_prop(shield, hand)?.hide(body)?;
    twins.turns(1);
    let armed = models(&twins, actor);
    let held = Vec::from_iter(armed.iter().filter(|model| model.point == hand.bits()));
    assert_eq!((armed.len(), armed[0].is_shown), (before + 2, false));
    assert_eq!((held[0].model, held[1].mesh), (lance.bits(), shield.bits()));

    c!(throng_actor_remove_prop(crowd, &actor, 1, lance.bits(), hand.bits(), null()));
    c!(throng_actor_show(crowd, &actor, 1, body.bits(), 0));
    twins.rust.actor(own)?.remove_prop(lance, hand)?.show(body)?;
    twins.turns(1);
    let after = models(&twins, actor);
    assert_eq!((after.len(), after[0].is_shown), (before + 1, true));
    assert!(after.iter().all(|model| model.model != lance.bits()));
    Ok(())
}

#[test]
fn a_state_or_variant_that_a_unit_lacks_can_be_found_out() {
    let mut twins = Twins::new(&ARMY);
    let actors = ["units/archer", "units/rider"].map(|name| unit(&mut twins, name).1);
    let (ranged, grey) = (twins.find(ThrongKind::Name, "attack_ranged"), twins.find(ThrongKind::Name, "grey"));
    assert_eq!(actors.map(|actor| one!(throng_crowd_has_state(twins.c, actor, ranged))), [true, false]);
    assert_eq!(actors.map(|actor| one!(throng_crowd_has_variant(twins.c, actor, grey))), [false, true]);
}

#[test]
fn a_correction_goes_on_the_model_that_it_names() -> throng::Result<()> {
    let mut twins = Twins::new(&ARMY);
    let (own, actor) = unit(&mut twins, "units/rider");
    let rig = twins.bank.clip_info(twins.bank.clip("knight.glb#Thrust")?)?.rig().id();
    twins.turns(1);
    let (knight, raised) = (place_of(&twins, actor, "props/knight.xml"), at(0.0, 1.0, 0.0));
    let kind = ThrongCorrectionKind::Local as u32;
    let correction = one!(throng_correction_create(twins.c_bank, rig.bits(), kind, &text("head"), 1));
    c!(throng_correction_set_model(correction, @any 0));
    refused!(THRONG_WRONG_RIG, "rig", throng_crowd_override(twins.c, correction, &actor, &raised.into(), 1, 1.0, 0));
    c!(throng_correction_set_model(correction, @any knight));
    c!(throng_crowd_override(twins.c, correction, &actor, &ThrongTransform::from(raised), 1, 1.0, 0));
    let lift = throng::correction::Correction::local(twins.bank.joint(rig, "head")?, raised);
    twins.rust.correct(own, lift.on_model(knight as u16), 1.0, ms(0))?;
    twins.turns(1);
    assert_eq!(raw!(throng_correction_destroy(correction)), THRONG_OK);
    Ok(())
}

#[test]
fn a_bank_joins_a_running_crowd_whose_handles_and_events_stay() -> throng::Result<()> {
    let (mut twins, addition) = (Twins::new(&ARMY), Twins::new(&PATCHED_ARMY));
    let ((own, archer), ranged) = (unit(&mut twins, "units/archer"), twins.bank.name("attack_ranged")?);
    c!(throng_unit_attack(twins.c, &archer, 1, ranged.bits(), HITS, null()));
    twins.rust.unit(own)?.attack(ranged, hits())?;
    twins.turns(2);

    let apart = one!(throng_bank_join(twins.c_bank, addition.c_bank));
    let joined = one!(throng_crowd_add_bank(twins.c, addition.c_bank));
    twins.bank = twins.rust.add_bank(&addition.bank)?;
    let hashes = [apart, joined].map(|bank| info!(ThrongBankInfo, throng_bank_info(bank)).content_hash);
    assert_eq!(hashes, [twins.bank.content_hash(); 2]);
    let first = std::mem::replace(&mut twins.c_bank, joined);
    assert_eq!(raw!([throng_bank_destroy(first), throng_bank_destroy(apart)]), [THRONG_OK; 2]);
    drop(addition);
    assert_eq!(hit_times(&all!(throng_crowd_events(twins.c))), [300_000]);
    assert_eq!(twins.find(ThrongKind::Name, "attack_ranged"), ranged.bits());

    let (_, woodcutter) = unit(&mut twins, "units/woodcutter");
    assert_eq!(hit_times(&twins.turns(3)), [1_000_000]);
    assert!(place_of(&twins, woodcutter, "props/axe.xml") > 0);
    Ok(())
}
