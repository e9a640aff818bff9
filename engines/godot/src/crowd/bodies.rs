//! What any actor takes: a time scale, aims, props and attachments.

use super::ThrongCrowd;
use crate::arguments::{Builder, Options};
use crate::convert::{actor_id, to_godot, to_throng};
use crate::refusal::{Answer, refuse};
use godot::prelude::*;
use throng::{Aim, Bank, Prop, Socket};

fn socket(bank: &Bank, name: &str, offset: Transform3D) -> Answer<Socket> {
    let socket = if name.is_empty() { Socket::ORIGIN } else { Socket::new(bank.name(name)?) };
    Ok(socket.offset(to_throng(offset)))
}

fn prop(bank: &Bank, name: &str) -> throng::Result<Prop> {
    bank.model(name).map(Prop::from).or_else(|_| bank.mesh(name).map(Prop::from))
}

fn aim(bank: &Bank, joint: &str, options: &Options) -> Answer<Aim> {
    options.allow(&["speed", "yaw_within", "pitch_within", "resting_yaw", "model"])?;
    Ok(Aim::joint(bank.name(joint)?)
        .maybe(options.float("speed")?, Aim::speed)
        .maybe(options.get("yaw_within")?, |aim, limits: Vector2| aim.yaw_within(limits.x, limits.y))
        .maybe(options.get("pitch_within")?, |aim, limits: Vector2| aim.pitch_within(limits.x, limits.y))
        .maybe(options.float("resting_yaw")?, Aim::resting_yaw)
        .maybe(options.whole("model")?, Aim::on_model))
}

#[godot_api(secondary)]
impl ThrongCrowd {
    /// Sets how fast actors' own time runs, from 0, which freezes them, to 100. Their hits move with it. `scale` may be an
    /// array.
    #[func]
    fn set_time_scale(&mut self, actors: Variant, scale: Variant) -> Answer {
        let call = self.call(&actors)?;
        let (scales, time) = (call.values::<f64>(&scale, "scale")?, call.time);
        call.each(|world, actor, place| {
            Ok(world.crowd.actor(actor)?.at(time).set_time_scale(scales.at(place) as f32).map(drop)?)
        })
    }

    /// Turns a joint from where it is animated. `degrees` is a `Vector2` of a yaw to the left and a pitch upwards, or a
    /// `PackedVector2Array`. Sockets and missiles follow. The options are `speed`, in degrees a second; `yaw_within` and
    /// `pitch_within`, each a `Vector2` of the least and the most; `resting_yaw`; and `model`.
    #[func]
    fn aim(
        &mut self,
        actors: Variant,
        joint: String,
        degrees: Variant,
        #[opt(default = &Options::default())] options: Options,
    ) -> Answer {
        let call = self.call(&actors)?;
        let (aim, angles, time) = (aim(&call.bank, &joint, &options)?, call.values(&degrees, "degrees")?, call.time);
        call.each(|world, actor, place| {
            let Vector2 { x: yaw, y: pitch } = angles.at(place);
            Ok(world.crowd.actor(actor)?.at(time).aim(aim.yaw(yaw).pitch(pitch)).map(drop)?)
        })
    }

    /// As `aim`, along the line from where each actor stands to a `Vector3` in the crowd's space, or to its own from a
    /// `PackedVector3Array`. So for a level aim, give the place where the target stands.
    #[func]
    fn aim_at(
        &mut self,
        actors: Variant,
        joint: String,
        target: Variant,
        #[opt(default = &Options::default())] options: Options,
    ) -> Answer {
        let call = self.call(&actors)?;
        let (aim, time) = (aim(&call.bank, &joint, &options)?, call.time);
        let targets = call.values::<Vector3>(&target, "target")?;
        call.each(|world, actor, place| {
            let Some(to_own_space) = world.carrier_place(actor, world.crowd.now())?.transform().inverse() else {
                refuse!("{actor} has a scale of 0, so it cannot aim");
            };
            let direction = to_godot(to_own_space) * targets.at(place);
            Ok(world.crowd.actor(actor)?.at(time).aim(aim.towards(direction.to_array())).map(drop)?)
        })
    }

    /// Puts actors on a socket of the actor `host`, as a rider or a banner. An empty `socket` is the host's origin.
    #[func]
    fn attach(
        &mut self,
        actors: Variant,
        host: Variant,
        socket: String,
        #[opt(default = Transform3D::IDENTITY)] offset: Transform3D,
    ) -> Answer {
        let call = self.call(&actors)?;
        let (hosts, seat, time) = (call.values(&host, "host")?, self::socket(&call.bank, &socket, offset)?, call.time);
        call.each(|world, actor, place| {
            Ok(world.crowd.actor(actor)?.at(time).attach(actor_id(hosts.at(place))?, seat).map(drop)?)
        })
    }

    /// Takes actors off their hosts. Their own transforms place them again.
    #[func]
    fn detach(&mut self, actors: Variant) -> Answer {
        self.call(&actors)?.command(|crowd, actor, time| crowd.actor(actor)?.at(time).detach().map(drop))
    }

    /// Puts a prop's file or a mesh, such as `axe.glb#axe`, on a joint or socket of actors.
    #[func]
    fn add_prop(
        &mut self,
        actors: Variant,
        prop: String,
        socket: String,
        #[opt(default = Transform3D::IDENTITY)] offset: Transform3D,
    ) -> Answer {
        let call = self.call(&actors)?;
        let (prop, socket) = (self::prop(&call.bank, &prop)?, self::socket(&call.bank, &socket, offset)?);
        call.command(|crowd, actor, time| crowd.actor(actor)?.at(time).add_prop(prop, socket).map(drop))
    }

    /// Takes away what `add_prop` put on that socket.
    #[func]
    fn remove_prop(&mut self, actors: Variant, prop: String, socket: String) -> Answer {
        let call = self.call(&actors)?;
        let (prop, socket) =
            (self::prop(&call.bank, &prop)?, self::socket(&call.bank, &socket, Transform3D::IDENTITY)?);
        call.command(|crowd, actor, time| crowd.actor(actor)?.at(time).remove_prop(prop, socket).map(drop))
    }

    /// Hides or shows one of the meshes or props that actors have by themselves.
    #[func]
    fn set_part_visible(&mut self, actors: Variant, part: String, visible: bool) -> Answer {
        let call = self.call(&actors)?;
        let part = prop(&call.bank, &part)?;
        call.command(|crowd, actor, time| {
            let mut body = crowd.actor(actor)?.at(time);
            if visible { body.show(part).map(drop) } else { body.hide(part).map(drop) }
        })
    }
}
