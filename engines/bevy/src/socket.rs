//! Entities that follow a socket of an actor.

use crate::{Actor, Crowd, Interpolated, to_bevy};
use bevy::prelude::*;
use std::borrow::Cow;

/// Keeps a child of an actor on one of that actor's joints or prop points, by setting the child's `Transform` in each
/// frame. Use it for a light, an emitter or one of Bevy's own meshes. Corrections such as IK do not move it.
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component)]
#[require(Transform)]
pub struct OnSocket {
    /// The joint or prop point.
    pub name: Cow<'static, str>,
    /// Which of the actor's [models](throng::Span::models) has it. With `None`, the first that has such a socket.
    pub model: Option<u16>,
    /// Where the entity sits, in the socket's space.
    pub offset: Transform,
}

impl OnSocket {
    /// Right on the socket of this name.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), model: None, offset: Transform::IDENTITY }
    }
}

type Actors<'w, 's> = Query<'w, 's, (&'static Actor, Option<&'static Interpolated>)>;

/// The follower's transform in the space of its parent, `host`. It is `None` while that cannot be drawn.
fn seat(
    (socket, host): (&OnSocket, Entity),
    (actors, crowds): (&Actors, &Query<&Crowd>),
    transforms: &ParentTransforms,
    fixed: &Time<Fixed>,
) -> Option<throng::Result<Transform>> {
    let actor = actors.get(host).ok()?.0;
    let (id, crowd) = (actor.id()?, crowds.get(actor.crowd()).ok()?);
    let (span, time) = (crowd.span(), crowd.frame_time(fixed));
    // An attached actor's sockets are in its carrier's space.
    let carrier = crowd.entity(span.carrier(id, time).ok()?).unwrap_or(host);
    let found = crowd.bank().name(&socket.name).and_then(|name| match socket.model {
        Some(model) => span.model_socket(id, model, name, time),
        None => span.socket(id, name, time),
    });
    let own = match found {
        Ok(own) => to_bevy(&own) * socket.offset,
        Err(error) => return Some(Err(error)),
    };
    let smoothed = actors.get(carrier).ok()?.1.and_then(|interpolated| interpolated.at(crowd.progress(fixed)));
    if carrier == host && smoothed.is_none() {
        return Some(Ok(own));
    }
    let world = global(carrier, smoothed, transforms)? * own;
    Some(Ok(world.reparented_to(&global(host, None, transforms)?)))
        .filter(|seat| seat.as_ref().is_ok_and(Transform::is_finite))
}

type ParentTransforms<'w, 's> = Query<'w, 's, (&'static Transform, Option<&'static ChildOf>)>;

/// What propagation is about to give an entity, with `local` in place of its own transform.
fn global(entity: Entity, local: Option<Transform>, transforms: &ParentTransforms) -> Option<GlobalTransform> {
    let (own, parent) = transforms.get(entity).ok()?;
    let parent = parent.and_then(|parent| global(parent.parent(), None, transforms)).unwrap_or_default();
    Some(parent * local.unwrap_or(*own))
}

pub(crate) fn follow_sockets(
    followers: Query<(Entity, &OnSocket, &ChildOf)>,
    (actors, crowds): (Actors, Query<&Crowd>),
    mut transforms: ParamSet<(ParentTransforms, Query<&mut Transform>)>,
    fixed: Res<Time<Fixed>>,
) {
    for (entity, socket, parent) in &followers {
        match seat((socket, parent.parent()), (&actors, &crowds), &transforms.p0(), &fixed) {
            Some(Ok(seat)) => _ = transforms.p1().get_mut(entity).map(|mut own| own.set_if_neq(seat)),
            Some(Err(error)) => warn_once!("{entity} cannot follow its socket: {error}"),
            None => {}
        }
    }
}
