//! The node that follows a socket.

use crate::actor::ThrongActor;
use crate::crowd::ThrongCrowd;
use crate::refusal::{Answer, LastRefusal};
use godot::builtin::math::ApproxEq;
use godot::classes::INode3D;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

/// Follows a joint or socket of an actor, to carry a light, particles or a hit box.
///
/// Make it a child of a ThrongActor. Or make it a child of a ThrongCrowd, and set its `actor`. It moves in each frame to
/// where the socket is drawn, and stays where it is once the actor has gone.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct ThrongSocket {
    /// The name of the joint or socket.
    #[export]
    socket: GString,
    /// The id of the actor to follow, in the nearest crowd above this node. Under a ThrongActor it is not used.
    #[var]
    actor: i64,
    refusal: LastRefusal,
    base: Base<Node3D>,
}

impl ThrongSocket {
    fn followed(&self) -> Option<(Gd<ThrongCrowd>, i64)> {
        std::iter::successors(self.base().get_parent(), |node| node.get_parent()).find_map(|node| match node
            .try_cast::<ThrongActor>()
        {
            Ok(actor) => Some(actor.bind().actor()),
            Err(node) => node.try_cast().ok().map(|crowd| Some((crowd, self.actor))),
        })?
    }

    fn follow(&mut self) -> Answer {
        let Some((crowd, actor)) = self.followed().filter(|_| !self.socket.is_empty()) else { return Ok(()) };
        let drawn = crowd.bind().drawn_socket(actor, &self.socket.to_string())?;
        if let Some(transform) = drawn.filter(|&drawn| !drawn.approx_eq(&self.base().get_global_transform())) {
            self.base_mut().set_global_transform(transform);
        }
        Ok(())
    }
}

#[godot_api]
impl INode3D for ThrongSocket {
    fn init(base: Base<Node3D>) -> Self {
        let mut node = base.to_init_gd();
        // It moves in every frame, and after the scripts that may move its actor's node.
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        node.set_process_priority(1);
        Self { socket: GString::new(), actor: 0, refusal: LastRefusal::default(), base }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => self.base_mut().set_process_internal(true),
            Node3DNotification::INTERNAL_PROCESS => {
                let followed = self.follow();
                self.refusal.note(followed);
            }
            _ => {}
        }
    }
}
