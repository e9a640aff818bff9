//! Animations. Each of translation, rotation and scale is one stream that holds the keys of every joint.

use super::cursor::Cursor;
use super::skeleton::{GROUP, joint_count};
use crate::source::SourceError;
use crate::source::scene::{Curve, Interpolation, Node, Take, Track};
use glam::{DQuat, DVec3};
use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

/// The take has no name, and a track for each joint in order.
pub fn read(cursor: &mut Cursor) -> Result<Take, SourceError> {
    cursor.version("animation", 7)?;
    let duration = cursor.float()?;
    if duration < 0.0 {
        return Err(cursor.error(format!("it lasts {duration:.6} s, which is less than nothing")));
    }
    let (joints, name_bytes, time_count) = (joint_count(cursor)?, cursor.count()?, cursor.count()?);
    let (keys, seek_tables) = (cursor.list(3, 4, Cursor::count)?, cursor.list(6, 4, Cursor::count)?);
    cursor.skip(name_bytes, 1)?;
    let times: Vec<f64> = cursor.phases(time_count)?.into_iter().map(|phase| phase * duration).collect();
    let stream = |part: usize| Stream {
        joints,
        times: &times,
        keys: keys[part],
        seek_bytes: seek_tables[2 * part],
        seek_words: seek_tables[2 * part + 1],
    };
    let halves = |cursor: &mut Cursor| cursor.vector(Cursor::half);
    let translations = stream(0).read(cursor, halves)?;
    let rotations = stream(1).read(cursor, packed_rotation)?;
    let scales = stream(2).read(cursor, halves)?;
    let tracks = (0..joints).zip(translations).zip(rotations).zip(scales).map(|(((node, at), rotation), scale)| {
        Track { node, translation: Some(at), rotation: Some(rotation), scale: Some(scale) }
    });
    Ok(Take { duration, tracks: tracks.collect(), ..Take::default() })
}

/// Turns a take of ozz's additive keys into what ozz makes of them on top of the rest pose.
pub fn add_to_rest(take: &mut Take, nodes: &[Node]) {
    fn values<T>(curve: &mut Option<Curve<T>>) -> impl Iterator<Item = &mut T> {
        curve.iter_mut().flat_map(|curve| &mut curve.values)
    }
    for (track, Node { rest, .. }) in take.tracks.iter_mut().zip(nodes) {
        values(&mut track.translation).for_each(|value| *value += rest.translation);
        values(&mut track.rotation).for_each(|value| *value = rest.rotation * *value);
        values(&mut track.scale).for_each(|value| *value *= rest.scale);
    }
    take.additive = true;
}

struct Stream<'a> {
    joints: usize,
    /// Every time that a key of the animation has.
    times: &'a [f64],
    keys: usize,
    /// The sizes of the two tables with which ozz jumps into the middle of the stream.
    seek_bytes: usize,
    seek_words: usize,
}

impl Stream<'_> {
    /// A curve for each joint, padding included. The stream starts with the first key of each, and every later key
    /// says how far back the last one of its joint lies.
    fn read<'a, T>(
        &self,
        cursor: &mut Cursor<'a>,
        mut value: impl FnMut(&mut Cursor<'a>) -> Result<T, SourceError>,
    ) -> Result<Vec<Curve<T>>, SourceError> {
        let padded = self.joints.next_multiple_of(GROUP);
        if self.keys < 2 * padded {
            return Err(cursor.error(format!("it has {} keys, too few for {} joints", self.keys, self.joints)));
        }
        let index_size = if self.times.len() <= usize::from(u8::MAX) { 1 } else { 2 };
        let times = cursor.list(self.keys, index_size, |cursor| {
            let (index, count) = (cursor.unsigned(index_size)? as usize, self.times.len());
            self.times.get(index).ok_or_else(|| cursor.error(format!("a key has time {index}, of only {count}")))
        })?;

        let mut owners = Vec::new();
        let mut curves: Vec<(Vec<f64>, Vec<T>)> = (0..padded).map(|_| Default::default()).collect();
        for (key, &time) in times.into_iter().enumerate() {
            let back = cursor.unsigned(2)? as usize;
            let owner = if key < padded { Some(key) } else { owners.get(key.wrapping_sub(back)).copied() };
            let owner = owner.filter(|&owner: &usize| curves[owner].0.last().is_none_or(|&last| last <= time));
            let owner = owner.ok_or_else(|| cursor.error(format!("key {key} does not follow an earlier key")))?;
            curves[owner].0.push(time);
            owners.push(owner);
        }
        cursor.skip(self.seek_bytes, 1)?;
        // One more word holds the time between the entries of those tables.
        cursor.skip(self.seek_words.saturating_add(1), 4)?;
        for owner in owners {
            curves[owner].1.push(value(cursor)?);
        }
        Ok(curves.into_iter().map(|(times, values)| curve(times, values)).collect())
    }
}

/// Keys joined as ozz joins them.
pub fn curve<T>(times: Vec<f64>, values: Vec<T>) -> Curve<T> {
    Curve { times: times.into(), values, interpolation: Interpolation::NormalisedLinear }
}

/// Three 16-bit words. From the lowest bit up they hold which component is largest (2 bits), its sign (1 bit), and the
/// other three (15 bits each).
fn packed_rotation(cursor: &mut Cursor) -> Result<DQuat, SourceError> {
    let mut bits = 0;
    for word in 0..3 {
        bits |= u64::from(cursor.unsigned(2)?) << (16 * word);
    }
    let small =
        DVec3::from([3, 18, 33].map(|shift| (bits >> shift & 0x7fff) as f64)) * (SQRT_2 / 32767.0) - FRAC_1_SQRT_2;
    let largest = (1.0 - small.length_squared()).max(0.0).sqrt();
    let mut components = small.extend(if bits & 4 == 0 { largest } else { -largest }).to_array();
    components[bits as usize & 3..].rotate_right(1);
    cursor.unit(DQuat::from_array(components))
}
