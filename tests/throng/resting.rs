//! Actors that have come to rest, of which a frame remembers where the props sit.

use crate::detail::{Picture, View};
use crate::fixtures::*;
use throng::*;

/// Two of each unit of the built-in army, just dying.
fn dying() -> (Crowd, Vec<ActorId>) {
    let mut crowd = Crowd::new(ARMY.clone());
    let kinds = ARMY.units().flat_map(|unit| [unit.id(); 2]);
    let actors = Vec::from_iter(kinds.zip(0..).map(|(kind, seed)| crowd.spawn(Spawn::from(kind).seed(seed)).unwrap()));
    actors.iter().for_each(|&actor| _ = crowd.unit(actor).unwrap().die().unwrap());
    (crowd, actors)
}

fn assert_alike(found: &Picture, expected: &Picture, when: &str) {
    assert!(found.keys().eq(expected.keys()), "{when}");
    for ((key, found), expected) in found.iter().zip(expected.values()) {
        let [(own, _), (other, _)] = [found, expected];
        assert_eq!((own.mesh(), own.appearance()), (other.mesh(), other.appearance()), "{key:?} {when}");
        let [found, expected] = [found, expected]
            .map(|(draw, palette)| Vec::from_iter(palette.iter().chain([draw.world()]).flat_map(|own| own.to_array())));
        assert_eq!(found.len(), expected.len());
        assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-4), "{key:?} {when}");
    }
}

/// Plays turns in which the actors are moved about, and compares what `view` draws with what a new frame does.
fn watch(crowd: &mut Crowd, actors: &[ActorId], view: &mut View, turns: usize, when: &str) {
    for turn in 0..turns {
        crowd.advance(ms(250), &mut Events::new()).unwrap();
        let place = |index: usize| Transform::from_translation([turn as f32, 0.0, index as f32]);
        // The first is listed twice.
        let listed = actors.iter().chain(&actors[..1]).enumerate();
        let visible = Vec::from_iter(listed.map(|(index, &actor)| Visible::new(actor, place(index))));
        for time in [crowd.span().start() + ms(100), crowd.now()] {
            // Nothing may be kept in the buffer.
            view.1 = Palettes::new();
            let mut fresh = View::new(view.0.backend(), &[Tier::FULL], Precision::Single);
            assert_alike(&view.draw(crowd.span(), time, &visible), &fresh.draw(crowd.span(), time, &visible), when);
        }
    }
}

#[test]
fn corpses_are_drawn_as_a_new_frame_draws_them_on_every_back_end() {
    for backend in backends() {
        let ((mut crowd, actors), mut view) = (dying(), View::new(backend, &[Tier::FULL], Precision::Single));
        watch(&mut crowd, &actors, &mut view, 2, "at first");
        let before = view.0.memory();
        watch(&mut crowd, &actors, &mut view, 24, "while they die");
        assert!(view.0.memory() >= before + 48 * view.0.draws().len(), "the frame has remembered the props' seats");
    }
}

#[test]
fn a_corpse_follows_all_that_the_game_does_to_it() {
    let ((mut crowd, mut actors), mut view) = (dying(), View::of(Tier::FULL));
    watch(&mut crowd, &actors, &mut view, 24, "while they die");
    let checkpoint = crowd.clone();

    for &actor in &actors {
        let meshes = Vec::from_iter(crowd.span().models(actor, crowd.now()).unwrap().filter_map(|model| model.mesh));
        crowd.actor(actor).unwrap().hide(meshes[actor.index() % 2 * (meshes.len() - 1)]).unwrap();
    }
    watch(&mut crowd, &actors, &mut view, 4, "with a mesh hidden");

    crowd.clone_from(&checkpoint);
    actors.iter().for_each(|&actor| _ = crowd.unit(actor).unwrap().walk(1.5).unwrap());
    watch(&mut crowd, &actors, &mut view, 4, "risen after a rollback");

    crowd.clone_from(&checkpoint);
    watch(&mut crowd, &actors, &mut view, 3, "dead after a rollback");
    for &actor in &actors {
        let root = crowd.span().models(actor, crowd.now()).unwrap().next().unwrap();
        let Some(rig) = root.mesh.and_then(|mesh| ARMY.mesh_info(mesh).unwrap().rig()) else { continue };
        let joint = ARMY.joint(rig.id(), rig.skeleton().joints().next().unwrap().name).unwrap();
        let raised = correction::Correction::local(joint, Transform::from_translation([0.0, 3.0, 0.0]));
        crowd.actor(actor).unwrap().correct(raised, 1.0, ms(0)).unwrap();
    }
    watch(&mut crowd, &actors, &mut view, 3, "corrected");

    actors.iter().for_each(|&actor| crowd.actor(actor).unwrap().despawn().unwrap());
    (0..2).for_each(|_| crowd.advance(ms(1), &mut Events::new()).unwrap());
    actors = Vec::from_iter(ARMY.units().map(|unit| crowd.spawn(unit.id()).unwrap()));
    watch(&mut crowd, &actors, &mut view, 4, "replaced by the living");
}
