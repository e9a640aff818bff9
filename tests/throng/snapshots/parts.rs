//! Props, hosts, aims and the game's drivers, through a restore or a patch.

use crate::properties::mixes::art::{BANKS, with_joints_renamed};
use crate::properties::mixes::brawler::Brawler;
use throng::*;

fn advance(crowd: &mut Crowd) -> Result<()> {
    crowd.advance(ms(200), &mut Events::new())
}

/// Two actors of one mesh. The first has a prop, an aim and the second on the joint `j8`.
fn with_all_on_one_joint() -> (Crowd, [ActorId; 2]) {
    let (bank, mut crowd) = (&BANKS[0], Crowd::new(BANKS[0].clone()));
    let (joint, club) = (bank.name("j8").unwrap(), bank.mesh("club.glb#Club").unwrap());
    let [host, rider] = [(); 2].map(|()| crowd.spawn(bank.mesh("wild.glb#Body").unwrap()).unwrap());
    crowd.actor(host).unwrap().add_prop(club, joint).unwrap().aim(Aim::joint(joint).yaw(40.0)).unwrap();
    crowd.actor(rider).unwrap().attach(host, joint).unwrap();
    advance(&mut crowd).unwrap();
    (crowd, [host, rider])
}

#[test]
fn when_a_joint_has_gone_its_prop_is_not_shown_its_aim_does_nothing_and_its_rider_sits_at_the_origin() {
    let ((mut crowd, [host, rider]), patched) = (with_all_on_one_joint(), with_joints_renamed());
    crowd.move_to(patched.clone()).unwrap();
    let (span, now) = (crowd.span(), crowd.now());
    assert_eq!(span.models(host, now).unwrap().count(), 1);
    assert_eq!(span.aim(host, Aim::joint(patched.name("bone8").unwrap()), now), Ok([0.0; 2]));
    assert_eq!((span.host(rider, now), span.model_transform(rider, 0, now)), (Ok(Some(host)), Ok(Transform::IDENTITY)));
}

#[test]
fn props_aims_and_riders_go_to_the_joint_that_replaces_theirs() {
    let ((mut crowd, [host, rider]), patched) = (with_all_on_one_joint(), with_joints_renamed());
    crowd.move_to_with(patched.clone(), &Replacements::new().replace("j8", "bone8")).unwrap();
    let (span, now, joint) = (crowd.span(), crowd.now(), patched.name("bone8").unwrap());
    assert_eq!(span.aim(host, Aim::joint(joint), now), Ok([40.0, 0.0]));
    for (actor, model) in [(host, 1), (rider, 0)] {
        assert_eq!(span.model_transform(actor, model, now), span.socket(host, joint, now));
    }
}

#[test]
fn a_restored_crowd_waits_for_the_code_of_its_drivers_and_a_reloaded_one_keeps_it() {
    let mut crowd = Crowd::new(BANKS[0].clone());
    let brawler = crowd.add_driver(Brawler).unwrap();
    let actor = crowd.spawn(Spawn::from(BANKS[0].mesh("wild.glb#Body").unwrap()).driver(brawler)).unwrap();
    (0..2).for_each(|_| advance(&mut crowd).unwrap());
    let mut restored = Crowd::restore(BANKS[0].clone(), &crowd.snapshot()).unwrap();
    let error = advance(&mut restored).unwrap_err();
    assert!(error.kind() == ErrorKind::MissingDriver && error.to_string().contains("`brawler`"), "{error}");
    assert_eq!(restored.lockstep_hash(), crowd.lockstep_hash());

    restored.add_driver(Brawler).unwrap();
    crowd.move_to(BANKS[1].clone()).unwrap();
    for crowd in [&mut crowd, &mut restored] {
        advance(crowd).unwrap();
        assert_eq!(crowd.driver_state(actor, brawler).unwrap()[0], 1, "its first alarm was at 310 ms");
    }
}

#[test]
fn a_snapshot_in_which_an_actor_carries_itself_is_refused() {
    let hosted_by = |host: usize| {
        let mut crowd = Crowd::new(BANKS[0].clone());
        let actors = [(); 3].map(|()| crowd.spawn(BANKS[0].mesh("wild.glb#Body").unwrap()).unwrap());
        crowd.actor(actors[2]).unwrap().attach(actors[host], Socket::ORIGIN).unwrap();
        advance(&mut crowd).unwrap();
        crowd.snapshot()
    };
    // The two differ in the host's index alone, so the same step again gives the actor's own.
    let (first, mut bytes) = (hosted_by(0), hosted_by(1));
    let place = (40..bytes.len()).find(|&place| bytes[place] != first[place]).unwrap();
    bytes[place] += bytes[place] - first[place];
    super::bad::mend_checksum(&mut bytes);
    let error = Crowd::restore(BANKS[0].clone(), &bytes).unwrap_err();
    assert!(error.kind() == ErrorKind::BadSnapshot && error.to_string().contains("that it carries"), "{error}");
}
