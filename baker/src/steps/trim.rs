//! Cuts a slice out of a take. Its curves are moved in time and otherwise left as they are, so nothing is lost.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use throng_formats::source::scene::Take;

/// A slice this short, in seconds, is a slip of the hand.
const TOO_SHORT: f64 = 1e-4;

/// The seconds of a take that a trim keeps, or `None` if it keeps next to nothing. An `end` of 0 is the take's.
pub fn slice(take: &Take, start: f64, end: f64) -> Option<Range<f64>> {
    let [start, end] = [start, if end == 0.0 { take.duration } else { end }].map(|time| time.clamp(0.0, take.duration));
    (end - start > TOO_SHORT + 1e-12).then_some(start..end)
}

pub fn trim(take: &Take, slice: &Range<f64>) -> Take {
    let mut trimmed = take.clone();
    trimmed.duration = slice.end - slice.start;
    trimmed.first_key = (take.first_key - slice.start).max(0.0);
    trimmed.hold = take.hold.map(|hold| hold - slice.start).filter(|hold| (0.0..trimmed.duration).contains(hold));
    let mut moved = HashMap::<*const f64, Arc<[f64]>>::new();
    let of_tracks = trimmed.tracks.iter_mut().chain(&mut trimmed.root_motion).flat_map(|track| {
        let vectors = [&mut track.translation, &mut track.scale].into_iter().flatten().map(|curve| &mut curve.times);
        vectors.chain(track.rotation.as_mut().map(|curve| &mut curve.times))
    });
    for times in of_tracks.chain(trimmed.curves.values_mut().map(|curve| &mut curve.times)) {
        let earlier = || times.iter().map(|time| time - slice.start).collect();
        *times = moved.entry(times.as_ptr()).or_insert_with(earlier).clone();
    }
    trimmed
}
