//! Motion tracks: a track of positions and then one of rotations, which together carry a whole model.

use super::cursor::Cursor;
use super::track;
use crate::source::SourceError;
use crate::source::scene::{Scene, Take, Track, Transform};
use glam::DQuat;

/// The cursor is past the first tag. `None` if no rotations follow, so that it is a track of something else. Times are
/// fractions of the clip.
pub fn read(cursor: &mut Cursor) -> Result<Option<Track>, SourceError> {
    let (_, translation) = track::read(cursor, 12, |cursor| cursor.vector(Cursor::float))?;
    if cursor.left() == 0 || cursor.tag()? != b"ozz-quat_track" {
        return Ok(None);
    }
    let (_, rotation) = track::read(cursor, 12, |cursor| {
        let rotation = DQuat::from_vec4(cursor.vector(Cursor::float)?.extend(cursor.float()?));
        cursor.unit(rotation)
    })?;
    Ok(Some(Track { node: 0, translation, rotation, scale: None }))
}

/// The track for a clip that lasts `duration` seconds.
pub fn stretched(motion: &Track, duration: f64) -> Track {
    let translation = motion.translation.as_ref().map(|curve| track::stretched(curve, duration));
    let rotation = motion.rotation.as_ref().map(|curve| track::stretched(curve, duration));
    Track { node: motion.node, translation, rotation, scale: None }
}

/// Whether a take's pose still goes the way that `track` does. ozz's importer can write a track and leave the pose whole.
pub fn is_in_pose(track: &Track, take: &Take, skeleton: &Scene) -> bool {
    let ends = [0.0, take.duration];
    let [from, to] = ends.map(|time| track.sample(&Transform::IDENTITY, time).translation);
    let [first, last] = ends.map(|time| skeleton.pose(Some((take, time))));
    let way = to - from;
    let keeps_up = |&joint: &usize| (last[joint].translation - first[joint].translation).dot(way) > 0.5 * way.dot(way);
    2 * (0..first.len()).filter(keeps_up).count() > first.len()
}
