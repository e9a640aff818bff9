//! A turn's events, as messages and for observers.

use crate::crowd::SpawnOrder;
use crate::{Crowd, to_bevy};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use throng::EventKind;

macro_rules! events {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty),* })*) => {
        $(
            $(#[$doc])*
            ///
            /// Read it as a message, or observe it. It dereferences to the runtime's event, which has the exact time.
            #[derive(Message, EntityEvent, Clone, Copy, Debug, Deref)]
            pub struct $name {
                /// The actor.
                pub entity: Entity,
                /// What the runtime reported.
                #[deref]
                pub event: throng::Event,
                $($(#[$field_doc])* pub $field: $type,)*
            }
        )*

        pub(crate) fn plugin(app: &mut App) {
            $(app.add_message::<$name>();)*
        }
    };
}

events! {
    /// An attack has hit, or a clip has passed its `event` marker.
    ActorHit {
        /// Where in the world its missile starts, if it has a `projectile`.
        launch: Option<Transform>
    }
    /// Ammunition has appeared.
    ActorLoad {}
    /// A sound marker was passed. Its `name` is the sound group.
    ActorSound {}
    /// A named marker was passed.
    ActorNote {}
    /// A one-shot has ended.
    ActorEnd {}
    /// A graph has entered a state.
    ActorState {}
}

#[derive(SystemParam)]
pub(crate) struct Writers<'w> {
    hits: MessageWriter<'w, ActorHit>,
    loads: MessageWriter<'w, ActorLoad>,
    sounds: MessageWriter<'w, ActorSound>,
    notes: MessageWriter<'w, ActorNote>,
    ends: MessageWriter<'w, ActorEnd>,
    states: MessageWriter<'w, ActorState>,
}

fn announce<E>(event: E, writer: &mut MessageWriter<E>, commands: &mut Commands)
where
    E: Message + Copy + for<'a> Event<Trigger<'a>: Default>,
{
    writer.write(event);
    commands.trigger(event);
}

fn launch_point(crowd: &Crowd, event: &throng::Event, transforms: &TransformHelper) -> Option<Transform> {
    event.projectile?;
    let carrier = crowd.entity(crowd.span().carrier(event.actor, event.time).ok()?)?;
    let world = transforms.compute_global_transform(carrier).ok()?;
    Some(world.mul_transform(to_bevy(&crowd.span().launch_point(event).ok()?)).compute_transform())
}

pub(crate) fn report(
    crowds: Query<(&Crowd, &SpawnOrder)>,
    transforms: TransformHelper,
    mut writers: Writers,
    mut commands: Commands,
) {
    let commands = &mut commands;
    for (crowd, _) in crowds.iter().sort::<&SpawnOrder>() {
        for &event in crowd.events() {
            let Some(entity) = crowd.entity(event.actor) else { continue };
            match event.kind {
                EventKind::Event => {
                    let launch = launch_point(crowd, &event, &transforms);
                    announce(ActorHit { entity, event, launch }, &mut writers.hits, commands);
                }
                EventKind::Load => announce(ActorLoad { entity, event }, &mut writers.loads, commands),
                EventKind::Sound => announce(ActorSound { entity, event }, &mut writers.sounds, commands),
                EventKind::Note => announce(ActorNote { entity, event }, &mut writers.notes, commands),
                EventKind::End => announce(ActorEnd { entity, event }, &mut writers.ends, commands),
                EventKind::State => announce(ActorState { entity, event }, &mut writers.states, commands),
                // A later runtime's kinds are still in `Crowd::events`.
                _ => {}
            }
        }
    }
}
