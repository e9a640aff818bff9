//! From the actors' entities to the lists that the runtime takes.

use crate::{Actor, Interpolated, to_throng};
use bevy::ecs::system::SystemParam;
use bevy::mesh::MeshTag;
use bevy::prelude::*;
use throng::{ActorId, Visible};

/// An actor's team colour. It tints the [parts that the art marks](super::TeamArea), and reaches your own shaders.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component)]
pub struct TeamColor(u32);

impl TeamColor {
    /// No tint, which is also what an actor without a `TeamColor` has.
    pub const WHITE: Self = Self(u32::MAX);

    /// It is kept as 8-bit sRGB with alpha.
    pub fn new(color: impl Into<Color>) -> Self {
        Self(u32::from_le_bytes(color.into().to_srgba().to_u8_array()))
    }

    /// The colour.
    pub fn color(self) -> Color {
        Srgba::from_u8_array(self.0.to_le_bytes()).into()
    }
}

/// The actors of one crowd that are not hidden.
#[derive(Debug, Default)]
pub(super) struct Roll {
    /// The fraction of the last turn at which to take their places, or `None` while it is not being filled.
    pub progress: Option<f32>,
    pub visible: Vec<Visible>,
    pub user_data: Vec<[u32; 2]>,
    /// Those that have not come from where they stood a turn before.
    pub teleported: Vec<ActorId>,
}

impl Roll {
    pub fn start(&mut self, progress: f32) {
        self.progress = Some(progress);
        self.visible.clear();
        self.user_data.clear();
        self.teleported.clear();
    }
}

type Looks = (Option<&'static InheritedVisibility>, Option<&'static TeamColor>, Option<&'static MeshTag>);
type Smoothing = Option<(&'static Interpolated, Option<&'static ChildOf>)>;

#[derive(SystemParam)]
pub(super) struct Actors<'w, 's> {
    all: Query<'w, 's, (&'static Actor, &'static GlobalTransform, Smoothing, Looks)>,
    parents: Query<'w, 's, &'static GlobalTransform>,
}

impl Actors<'_, '_> {
    /// Adds each actor to its crowd's roll. `with_roll` calls back with the roll of a crowd, if it has one.
    pub fn call(&self, mut with_roll: impl FnMut(Entity, &mut dyn FnMut(&mut Roll))) {
        let mut actors = self.all.iter();
        let mut next = actors.next();
        // Neighbours are nearly always of one crowd, so it is looked up once for each run of them.
        while let Some(home) = next.map(|actor| actor.0.crowd()) {
            with_roll(home, &mut |roll| {
                let Some(progress) = roll.progress else { return };
                while let Some((actor, global, smoothing, (visibility, team, tag))) =
                    next.filter(|own| own.0.crowd() == home)
                {
                    next = actors.next();
                    let Some(id) = actor.id().filter(|_| visibility.is_none_or(|own| own.get())) else { continue };
                    let smoothed = smoothing.and_then(|(interpolated, parent)| {
                        roll.teleported.extend(interpolated.is_fresh().then_some(id));
                        Some(self.in_world(interpolated.at(progress)?, parent))
                    });
                    roll.visible.push(Visible::new(id, to_throng(smoothed.unwrap_or(*global))));
                    roll.user_data.push([team.unwrap_or(&TeamColor::WHITE).0, tag.map_or(0, |tag| tag.0)]);
                }
            });
            while next.is_some_and(|actor| actor.0.crowd() == home) {
                next = actors.next();
            }
        }
    }

    #[inline]
    fn in_world(&self, local: Transform, parent: Option<&ChildOf>) -> GlobalTransform {
        let parent = parent.and_then(|parent| self.parents.get(parent.parent()).ok());
        parent.map_or_else(|| local.into(), |parent| *parent * local)
    }
}

/// What has happened to any actors since the last frame.
#[derive(Clone, Copy)]
pub(super) struct Changes {
    /// Some actor has moved in a way that the turns do not tell.
    pub has_moved: bool,
    /// Some actor has come, gone or changed its looks.
    pub has_changed: bool,
}

type Moved = (With<Actor>, Changed<GlobalTransform>, Or<(Without<Interpolated>, With<ChildOf>)>);
type Restyled = (With<Actor>, Or<(Changed<TeamColor>, Changed<MeshTag>, Changed<InheritedVisibility>)>);

#[derive(SystemParam)]
pub(super) struct Watch<'w, 's> {
    moved: Query<'w, 's, (), Moved>,
    restyled: Query<'w, 's, (), Restyled>,
    colours: RemovedComponents<'w, 's, TeamColor>,
    tags: RemovedComponents<'w, 's, MeshTag>,
    smoothings: RemovedComponents<'w, 's, Interpolated>,
}

impl Watch<'_, '_> {
    /// An actor that comes or goes is not looked for here, since that changes its `Crowd`.
    pub fn changes(&mut self) -> Changes {
        let removals = self.colours.read().count() + self.tags.read().count() + self.smoothings.read().count();
        let has_moved = !self.moved.is_empty();
        Changes { has_moved, has_changed: has_moved || removals > 0 || !self.restyled.is_empty() }
    }
}
