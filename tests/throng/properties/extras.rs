//! Commands for the parts that any actor can have, made from what it shows, so that they suit any art.

use crate::fixtures::Dice;
use throng::*;

/// Changes the actor's time scale, overlays, aims, props, meshes, host or driver. `other` is any actor of the span.
pub fn command(crowd: &mut Crowd, actor: ActorId, other: ActorId, dice: &mut Dice) {
    let (bank, now) = (crowd.bank().clone(), crowd.now());
    let models_of = |actor| Vec::from_iter(crowd.span().models(actor, now).unwrap());
    let (models, others) = (models_of(actor), models_of(other));
    let layers = Vec::from_iter(crowd.span().layers(actor, now).unwrap());
    let (model, seat) = (dice.below(models.len()), dice.below(others.len()));
    let joint_of = |model: &ModelInfo, dice: &mut Dice| {
        let joints = Vec::from_iter(bank.mesh_info(model.mesh?).unwrap().joints());
        bank.name(joints.get(dice.below(joints.len().max(1)))?.name).ok()
    };
    let socket_on =
        |model: usize, joint: Option<Name>| joint.map_or(Socket::ORIGIN, Socket::new).on_model(model as u16);
    let joint = joint_of(&models[model], dice);
    let (socket, perch) = (socket_on(model, joint), socket_on(seat, joint_of(&others[seat], dice)));
    let layer = layers.get(dice.below(layers.len().max(1)));
    let (time, fade) = (now + dice.pick(&[ms(0), ms(70), ms(330)]), dice.millis(500));
    let mut any = crowd.actor(actor).unwrap().at(time);
    match (dice.below(12), layer, models[model].mesh, others[seat].id) {
        (0, ..) => any.set_time_scale(dice.pick(&[0.0, 0.3, 2.5])).map(drop),
        (1 | 2, Some(layer), ..) => {
            let flinch = Playback::new(layer.clip).weight(0.6).restart().then_fade_out(fade);
            crowd.overlay(actor).unwrap().model(layer.model).at(time).cross_fade(flinch, fade).map(drop)
        }
        (3 | 4, ..) if joint.is_some() || model > 0 => {
            let aim = joint.map_or(Aim::prop(0), Aim::joint).on_model(model as u16);
            any.aim(aim.yaw(dice.pick(&[0.0, 70.0, -160.0])).pitch(dice.pick(&[0.0, 25.0])).speed(200.0)).map(drop)
        }
        (5, _, _, Some(prop)) if seat > 0 && models.len() < 40 => any.add_prop(prop, socket).map(drop),
        (6, _, Some(mesh), _) => if dice.below(2) == 0 { any.hide(mesh) } else { any.show(mesh) }.map(drop),
        // Only a quarter of the actors carry others, and none of those is carried, which keeps chains short.
        (7, ..) if other.index().is_multiple_of(4) && !actor.index().is_multiple_of(4) => {
            any.attach(other, perch).map(drop)
        }
        (8, ..) => any.detach().map(drop),
        (9, ..) => any.set_driver(dice.pick(&[DriverId::Clips, DriverId::States, DriverId::States]), fade).map(drop),
        _ => any.set_time_scale(1.0).map(drop),
    }
    .unwrap();
}
