//! Tracks: keys of one value, at fractions of a clip that the track does not name.

use super::animation::curve;
use super::cursor::Cursor;
use crate::source::SourceError;
use crate::source::scene::Curve;

pub const FLOAT_TAG: &[u8] = b"ozz-float_track";

/// A track's name, which may be empty, and its keys, if it has any. The cursor is past its tag, and a value takes at
/// least `size` bytes.
pub fn read<'a, T: Copy>(
    cursor: &mut Cursor<'a>,
    size: usize,
    value: impl FnMut(&mut Cursor<'a>) -> Result<T, SourceError>,
) -> Result<(String, Option<Curve<T>>), SourceError> {
    cursor.version("track", 1)?;
    let (count, name_bytes) = (cursor.count()?, cursor.count()?);
    let (phases, values) = (cursor.phases(count)?, cursor.list(count, size, value)?);
    let steps = cursor.skip(count.div_ceil(8), 1)?;
    let name = String::from_utf8_lossy(cursor.skip(name_bytes, 1)?).into_owned();
    let mut keys = Vec::new();
    for (key, value) in values.into_iter().enumerate() {
        keys.push((phases[key], value));
        // A stepped key holds until the next, and jumps there.
        keys.extend(phases.get(key + 1).filter(|_| steps[key / 8] >> (key % 8) & 1 != 0).map(|&next| (next, value)));
    }
    let (times, values) = keys.into_iter().unzip();
    Ok((name, (count > 0).then(|| curve(times, values))))
}

/// The float tracks of a file, with their names. The cursor is past the first tag.
pub fn read_floats(cursor: &mut Cursor) -> Result<Vec<(String, Curve<f64>)>, SourceError> {
    let mut tracks = Vec::new();
    loop {
        let (name, keys) = read(cursor, 4, Cursor::float)?;
        // ozz samples a track without keys as 0.
        tracks.push((name, keys.unwrap_or_else(|| curve(vec![0.0], vec![0.0]))));
        if cursor.left() == 0 {
            return Ok(tracks);
        }
        if cursor.tag()? != FLOAT_TAG {
            return Err(cursor.error("another kind of object follows a float track; put it in a file of its own"));
        }
    }
}

/// The same keys for a clip that lasts `duration` seconds.
pub fn stretched<T: Clone>(curve: &Curve<T>, duration: f64) -> Curve<T> {
    Curve { times: curve.times.iter().map(|phase| phase * duration).collect(), ..curve.clone() }
}
