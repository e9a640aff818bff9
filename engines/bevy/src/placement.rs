//! Where an actor stands: root motion, smoothing between turns, and the conversion of transforms.

use crate::{Actor, Crowd};
use bevy::math::{Affine3A, Mat3A, Vec3A};
use bevy::prelude::*;

/// Bevy's transform as the runtime's, such as for a [`Socket::offset`](throng::Socket::offset).
#[inline]
pub fn to_throng(transform: impl Into<GlobalTransform>) -> throng::Transform {
    let Affine3A { matrix3: Mat3A { x_axis: x, y_axis: y, z_axis: z }, translation: t } = transform.into().affine();
    throng::Transform::from_array([x.x, y.x, z.x, t.x, x.y, y.y, z.y, t.y, x.z, y.z, z.z, t.z])
}

/// The runtime's transform as Bevy's, such as the answer of a [`socket`](throng::Span::socket) query.
pub fn to_bevy(transform: &throng::Transform) -> Transform {
    let rows = transform.to_array();
    let [x, y, z, t] = std::array::from_fn(|column| Vec3A::new(rows[column], rows[column + 4], rows[column + 8]));
    let (matrix3, translation) = (Mat3A::from_cols(x, y, z), t);
    // A clip may scale a joint to nothing, and such a matrix has no rotation.
    if !matrix3.determinant().is_normal() {
        return Transform::from_translation(translation.into()).with_scale(Vec3::new(
            x.length(),
            y.length(),
            z.length(),
        ));
    }
    GlobalTransform::from(Affine3A { matrix3, translation }).compute_transform()
}

/// Has each turn move an actor's `Transform` by its clips' root motion.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component)]
#[require(Interpolated)]
pub struct FollowsRootMotion;

/// Draws an actor between the `Transform`s that it had at the last two turns, in step with its pose. Give it to actors
/// that are moved in `FixedUpdate`. The `Transform` itself is not changed. Insert it again after a teleport.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component)]
pub struct Interpolated {
    ends: Option<[Transform; 2]>,
    /// How many turns it has seen. It stops counting at 255.
    turns: u8,
}

impl Interpolated {
    /// Whether it was inserted since the turn before the last, so that the actor has not come from where it stood then.
    #[cfg(feature = "render")]
    pub(crate) fn is_fresh(&self) -> bool {
        self.turns < 2
    }

    /// Where it is drawn relative to its parent, at a fraction of the last turn. It has no place before its first turn.
    #[inline]
    pub(crate) fn at(&self, progress: f32) -> Option<Transform> {
        self.ends.as_ref().map(|[from, to]| Transform {
            translation: from.translation.lerp(to.translation, progress),
            rotation: from.rotation.lerp(to.rotation, progress),
            scale: from.scale.lerp(to.scale, progress),
        })
    }
}

pub(crate) fn apply_root_motion(
    mut actors: Query<(&Actor, &mut Transform, Option<&mut Interpolated>), With<FollowsRootMotion>>,
    crowds: Query<&Crowd>,
) {
    actors.par_iter_mut().for_each(|(actor, mut transform, interpolated)| {
        let (Some(id), Ok(crowd)) = (actor.id(), crowds.get(actor.crowd())) else { return };
        let Ok(motion) = crowd.span().root_motion(id, crowd.span().start(), crowd.now()) else { return };
        if let Some(mut interpolated) = interpolated {
            interpolated.ends.get_or_insert([*transform; 2]);
        }
        if motion != throng::RootMotion::IDENTITY {
            let moved = *transform * to_bevy(&motion.into());
            // Rounding must not add up to a change of size.
            (transform.translation, transform.rotation) = (moved.translation, moved.rotation.normalize());
        }
    });
}

pub(crate) fn remember_transforms(mut actors: Query<(&Transform, &mut Interpolated)>) {
    actors.par_iter_mut().for_each(|(&now, mut interpolated)| {
        interpolated.ends = Some([interpolated.ends.map_or(now, |[_, last]| last), now]);
        interpolated.turns = interpolated.turns.saturating_add(1);
    });
}
