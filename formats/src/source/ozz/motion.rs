//! Motion tracks: a track of positions and then one of rotations, which together carry a whole model.

use super::animation::curve;
use super::cursor::Cursor;
use crate::source::SourceError;
use crate::source::scene::{Curve, Scene, Take, Track, Transform};
use glam::DQuat;

/// The cursor is past the first tag. `None` if no rotations follow, so that it is a track of something else. Times are
/// fractions of the clip.
pub fn read(cursor: &mut Cursor) -> Result<Option<Track>, SourceError> {
    let translation = keys(cursor, |cursor| cursor.vector(Cursor::float))?;
    if cursor.left() == 0 || cursor.tag()? != b"ozz-quat_track" {
        return Ok(None);
    }
    let rotation = keys(cursor, |cursor| {
        let rotation = DQuat::from_vec4(cursor.vector(Cursor::float)?.extend(cursor.float()?));
        cursor.unit(rotation)
    })?;
    Ok(Some(Track { node: 0, translation, rotation, scale: None }))
}

/// The track for a clip that lasts `duration` seconds.
pub fn stretched(track: &Track, duration: f64) -> Track {
    let mut track = track.clone();
    let times = [track.translation.as_mut().map(|at| &mut at.times), track.rotation.as_mut().map(|at| &mut at.times)];
    for times in times.into_iter().flatten() {
        *times = times.iter().map(|phase| phase * duration).collect();
    }
    track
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

/// `None` if there are no keys.
fn keys<'a, T: Copy>(
    cursor: &mut Cursor<'a>,
    value: impl FnMut(&mut Cursor<'a>) -> Result<T, SourceError>,
) -> Result<Option<Curve<T>>, SourceError> {
    cursor.version("track", 1)?;
    let (count, name_bytes) = (cursor.count()?, cursor.count()?);
    let (phases, values) = (cursor.phases(count)?, cursor.list(count, 12, value)?);
    let steps = cursor.skip(count.div_ceil(8), 1)?;
    cursor.skip(name_bytes, 1)?;
    let mut keys = Vec::new();
    for (key, value) in values.into_iter().enumerate() {
        keys.push((phases[key], value));
        // A stepped key holds until the next, and jumps there.
        keys.extend(phases.get(key + 1).filter(|_| steps[key / 8] >> (key % 8) & 1 != 0).map(|&next| (next, value)));
    }
    let (times, values) = keys.into_iter().unzip();
    Ok((count > 0).then(|| curve(times, values)))
}
