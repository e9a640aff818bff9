//! The speed of the ground under a clip that plays on the spot, from its planted feet. It needs no names: a foot is a
//! joint that swings to and fro near the ground, and it is planted while it is near its own lowest.

use crate::steps::build_rig::inverse;
use crate::steps::motion::Motion;
use glam::DVec3;
use throng_formats::source::scene::UpAxis;

const SAMPLES_PER_SECOND: f64 = 60.0;
/// The fewest and the most samples of one clip.
const SAMPLES: [f64; 2] = [96.0, 600.0];
/// A foot swings further than this share of the rig's size.
const LEAST_SWING: f64 = 0.06;
/// The lowest foot comes within this share of the rig's size of the ground.
const HIGHEST_FOOT: f64 = 0.12;
/// The other feet come within this share of the rig's size of that height.
const LEVEL: f64 = 0.03;
/// A foot is planted in the lowest so much of its own lift.
const PLANTED: f64 = 0.1;
/// A planted foot agrees with the others if it moves within this share of their median velocity.
const TOLERANCE: f64 = 0.4;
/// In a gait, at least this share of them agree. Wings and tails do not.
const AGREEMENT: f64 = 0.6;

/// In the scene's units for each second, or `None` if the clip is no gait. The ground is at height 0.
pub(crate) fn planted_speed(motion: &Motion, up: UpAxis) -> Option<f64> {
    let (seconds, up, size) = (motion.take.duration, up.direction(), motion.rig.size);
    let steps = (seconds * SAMPLES_PER_SECOND).clamp(SAMPLES[0], SAMPLES[1]).round();
    let poses: Vec<_> = (0..=steps as u32).map(|step| motion.model_space(seconds * f64::from(step) / steps)).collect();
    let level = |vector: DVec3| vector - up * vector.dot(up);
    let boxes = (0..motion.rig.joints.len()).map(|joint| {
        let places = || poses.iter().map(|pose| pose[joint].translation);
        (joint, places().fold(DVec3::MAX, DVec3::min), places().fold(DVec3::MIN, DVec3::max))
    });
    let swinging: Vec<_> = boxes.filter(|&(_, min, max)| level(max - min).length() > LEAST_SWING * size).collect();
    let lowest = swinging.iter().map(|(_, min, _)| min.dot(up)).fold(f64::MAX, f64::min);
    if lowest.abs() > HIGHEST_FOOT * size {
        return None;
    }

    let mut velocities = Vec::new();
    for &(foot, min, max) in swinging.iter().filter(|(_, min, _)| min.dot(up) <= lowest + LEVEL * size) {
        let ceiling = min.dot(up) + PLANTED * (max - min).dot(up);
        let pairs = poses.windows(2).map(|pair| [pair[0][foot], pair[1][foot]]);
        let planted = pairs.filter(|pair| pair.iter().all(|place| place.translation.dot(up) <= ceiling));
        // An ankle lags while its foot rolls from heel to toe, but the sole under it keeps pace with the ground.
        velocities.extend(planted.filter_map(|[now, next]| {
            let sole = level(now.translation);
            Some(level((next * inverse(now)?).transform_point3(sole) - sole) * steps / seconds)
        }));
    }
    let backwards = velocities.iter().map(|velocity| velocity.normalize_or_zero()).sum::<DVec3>().try_normalize()?;
    velocities.sort_by(|a, b| a.dot(backwards).total_cmp(&b.dot(backwards)));
    let speed = velocities[velocities.len() / 2].dot(backwards);
    let agreeing = velocities.iter().filter(|velocity| velocity.distance(backwards * speed) < TOLERANCE * speed);
    (agreeing.count() as f64 >= AGREEMENT * velocities.len() as f64).then_some(speed)
}
