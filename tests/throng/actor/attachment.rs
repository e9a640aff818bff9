//! Actors on other actors.

use super::doll::*;
use crate::fixtures::{Solo, at};
use throng::*;

#[test]
fn an_attached_actor_follows_its_host_and_keeps_its_own_driver_time_and_events() -> Result<()> {
    for mut solo in every_actor() {
        let (host, lifted) = (solo.crowd.spawn(soldier())?, Transform::from_translation([0.0, 0.5, 0.0]));
        solo.crowd.actor(host)?.set_time_scale(0.5)?;
        solo.any().at(at(100)).attach(host, Socket::new(name("hand")).offset(lifted))?;
        solo.step(ms(400));
        solo.assert_joint("hand", 99, [0.099, 1.0, 1.0]);
        solo.assert_joint("hand", 400, [0.2 + 0.4, 2.5, 2.0]);
        assert_eq!([99, 100].map(|time| solo.crowd.span().host(solo.actor, at(time))), [Ok(None), Ok(Some(host))]);
        solo.assert_drawn_as_queried(&[solo.actor, host], 300);
        solo.fight(500);
        assert_eq!(solo.hits_until(1400), [900.0, 1400.0]);
    }
    Ok(())
}

#[test]
fn a_chain_is_drawn_where_the_game_has_its_carrier() -> Result<()> {
    let mut crowd = Crowd::new(BANK.clone());
    let [horse, rider] = [crowd.spawn(soldier())?, crowd.spawn(soldier())?];
    let banner = crowd.spawn(BANK.model("sword.xml")?)?;
    crowd.actor(banner)?.attach(rider, name("hand"))?;
    crowd.actor(rider)?.attach(horse, name("arm"))?;
    crowd.advance(ms(200), &mut Events::new())?;
    assert_eq!(crowd.span().carrier(banner, at(200))?, horse);

    let [here, elsewhere] = [100.0, -7.0].map(|z| Transform::from_translation([0.0, 0.0, z]));
    let with_carrier = [Visible::new(banner, elsewhere), Visible::new(horse, here)];
    for visible in [&with_carrier[..], &[Visible::new(banner, here)]] {
        let mut frame = Frame::new();
        let draws = crowd.span().plan(at(200), visible, &mut frame)?.evaluate(&mut Palettes::new())?;
        let draw = draws.iter().find(|draw| draw.actor() == banner).unwrap();
        assert_at(draw.world().translation(), [0.4, 2.0, 101.0], "the banner");
    }
    Ok(())
}

#[test]
fn an_actor_is_let_go_when_it_is_detached_or_its_host_despawns() -> Result<()> {
    for despawns in [false, true] {
        let mut solo = Solo::doll(soldier(), Kind::States);
        let host = solo.crowd.spawn(rig())?;
        solo.any().attach(host, name("arm"))?;
        if despawns {
            solo.crowd.despawn_at(host, at(100))?
        } else {
            _ = solo.any().at(at(100)).detach()?
        }
        solo.step(ms(200));
        solo.assert_joint("base", 99, [0.099, 1.0, 0.0]);
        solo.assert_joint("base", 100, [0.1, 0.0, 0.0]);
        solo.step(ms(200));
        // This one takes the place of a host that has gone.
        solo.crowd.spawn(rig())?;
        solo.step(ms(200));
        assert_eq!(solo.crowd.span().host(solo.actor, at(600))?, None);
    }
    Ok(())
}

#[test]
fn a_cycle_is_refused_also_among_commands_that_still_wait() -> Result<()> {
    let mut crowd = Crowd::new(BANK.clone());
    let [a, b, c] = [crowd.spawn(rig())?, crowd.spawn(rig())?, crowd.spawn(rig())?];
    crowd.actor(a)?.attach(b, Socket::ORIGIN)?;
    crowd.advance(ms(100), &mut Events::new())?;
    crowd.actor(b)?.attach(c, Socket::ORIGIN)?;
    for host in [c, a] {
        let refusal = crowd.actor(c)?.attach(host, Socket::ORIGIN).unwrap_err();
        assert!(refusal.to_string().contains("carry itself"), "{refusal}");
    }
    crowd.actor(c)?.at(at(150)).attach(a, Socket::ORIGIN)?;
    crowd.advance(ms(100), &mut Events::new())?;
    assert_eq!(crowd.span().carrier(a, at(200))?, c);
    Ok(())
}
