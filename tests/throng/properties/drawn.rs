//! Holds what is drawn against what the lockstep queries say. The two have code of their own.

use crate::fixtures::{backends, evaluate, skinned};
use throng::correction::JointId;
use throng::*;

/// The most by which two numbers of two transforms differ, as a share of the largest. It is infinite if either has a NaN.
pub fn distance(a: Transform, b: Transform) -> f32 {
    let (a, b) = (a.to_array(), b.to_array());
    let size = a.iter().fold(1.0, |size, number| number.abs().max(size));
    let gaps = a.iter().zip(b).map(|(a, b)| (a - b).abs() / size);
    gaps.fold(0.0, |most, gap| if gap.is_nan() { f32::INFINITY } else { most.max(gap) })
}

/// Where the game has put an actor. Each is elsewhere, so one that is drawn on the wrong carrier shows.
fn world_of(actor: ActorId) -> Transform {
    let (sin, cos) = (actor.index() as f32).sin_cos();
    Transform::from_array([cos, 0.0, sin, 3.0 * sin, 0.0, 1.0, 0.0, 0.5, -sin, 0.0, cos, 2.0 * cos])
}

/// On every back end, the shown models are drawn, and each joint is where the lockstep queries have it. The actors must have no corrections.
/// Gives how many joints were compared.
pub fn assert_draws_are_at_their_sockets(span: &Span, actors: &[ActorId], time: Time) -> usize {
    let (bank, mut exact, mut compared) = (span.bank(), Joints::new(), 0);
    let visible = Vec::from_iter(actors.iter().map(|&actor| Visible::new(actor, world_of(actor))));
    let mut shown = Vec::from_iter(actors.iter().flat_map(|&actor| {
        let models = (0..).zip(span.models(actor, time).into_iter().flatten());
        models.filter(|(_, model)| model.is_shown).filter_map(move |(place, model)| Some((actor, place, model.mesh?)))
    }));
    shown.sort();
    for (round, backend) in backends().enumerate() {
        let (mut frame, mut palettes) = (Frame::with_backend(backend).unwrap(), Palettes::new());
        let mut draws = span.plan(time, &visible, &mut frame).unwrap().evaluate(&mut palettes).unwrap().to_vec();
        draws.sort_by_key(|draw| (draw.actor(), draw.model()));
        let drawn = Vec::from_iter(draws.iter().filter_map(|draw| Some((draw.actor(), draw.model(), draw.mesh()?))));
        assert_eq!(drawn, shown);
        for draw in &draws {
            let (actor, model) = (draw.actor(), draw.model());
            let world = world_of(span.carrier(actor, time).unwrap());
            let miss = distance(*draw.world(), world * span.model_transform(actor, model, time).unwrap());
            assert!(miss < 2e-3, "{actor}, model {model}, is {miss} off its place at {time} on {backend:?}");
            let Some(mesh) = draw.mesh().map(|mesh| bank.mesh_info(mesh).unwrap()) else { continue };
            for (joint, matrix) in mesh.joints().zip(palettes.of(draw)).skip(round).step_by(3) {
                // A socket of the joint's name may be a prop point.
                let id = bank.joint(mesh.rig().unwrap().id(), joint.name).unwrap();
                span.model_joints(time, actor, model, &[id], JointSpace::Actor, &mut exact).unwrap();
                let miss = distance(*draw.world() * *matrix, world * exact[0] * joint.inverse_bind);
                assert!(miss < 4e-3, "{actor}, model {model}: {} is {miss} off at {time} on {backend:?}", joint.name);
                compared += 1;
            }
        }
    }
    compared
}

/// [`Span::joints`] gives each actor's sockets, for joints that its first model has.
pub fn assert_joints_are_sockets(span: &Span, actors: &[ActorId], joints: &[JointId], time: Time) {
    let (bank, mut answer) = (span.bank(), Joints::new());
    span.joints(time, actors, joints, JointSpace::Actor, &mut answer).unwrap();
    assert_eq!(answer.len(), actors.len() * joints.len());
    for (&actor, found) in actors.iter().zip(answer.chunks(joints.len())) {
        for (&joint, &found) in joints.iter().zip(found) {
            let name = bank.joint_name(joint).unwrap();
            let miss = distance(found, span.socket(actor, bank.name(name).unwrap(), time).unwrap());
            assert!(miss < 1e-4, "{name} of {actor} is {miss} off its socket at {time}");
        }
    }
}

/// Gives how many vertices were tried.
pub fn assert_bounds_hold_every_vertex(span: &Span, actors: &[ActorId], time: Time) -> usize {
    let ((draws, palettes), mut tried) = (evaluate(span, time, actors, Backend::best()), 0);
    for draw in &draws {
        let bounds = span.bounds(draw.actor()).unwrap();
        for vertex in skinned(span.bank(), draw, &palettes) {
            let gaps = [*(vertex - bounds.min()).as_array(), *(bounds.max() - vertex).as_array()];
            let is_inside = gaps.as_flattened().iter().all(|&gap| gap >= -2e-3);
            assert!(is_inside, "{}, model {}, has {vertex:?} outside {bounds:?} at {time}", draw.actor(), draw.model());
            tried += 1;
        }
    }
    tried
}
