//! The speed of the ground under a clip that plays on the spot, from its planted feet. It needs no names: a foot is a
//! joint that swings to and fro near the ground, and it is planted while it is near its own lowest.

use crate::steps::extract_root_motion::axis;
use crate::steps::motion::Motion;
use glam::DVec3;
use throng_formats::source::scene::UpAxis;

const SAMPLES_PER_SECOND: f64 = 60.0;
/// The fewest and the most samples of one clip.
const SAMPLES: [f64; 2] = [96.0, 600.0];
/// A foot swings further than this share of the rig's size.
const LEAST_SWING: f64 = 0.06;
/// A foot comes within this share of the rig's size of the lowest that any does.
const GROUND: f64 = 0.03;
/// A foot is planted in the lowest so much of its own lift.
const PLANTED: f64 = 0.2;
/// In a gait, most planted feet move within this share of their median velocity. Wings and tails do not.
const AGREEMENT: f64 = 0.4;

/// In the scene's units for each second, or `None` if the clip is no gait.
pub(super) fn planted_speed(motion: &Motion, up: UpAxis) -> Option<f64> {
    let (seconds, up, size) = (motion.take.duration, axis(up), motion.rig.size);
    let steps = (seconds * SAMPLES_PER_SECOND).clamp(SAMPLES[0], SAMPLES[1]).round();
    let mut paths = vec![Vec::new(); motion.rig.joints.len()];
    for step in 0..=steps as u32 {
        let pose = motion.model_space(seconds * f64::from(step) / steps);
        paths.iter_mut().zip(pose).for_each(|(path, joint)| path.push(joint.translation));
    }
    let level = |vector: DVec3| vector - up * vector.dot(up);
    let boxed = paths.iter().map(|path| {
        (path, path.iter().fold(DVec3::MAX, |a, &b| a.min(b)), path.iter().fold(DVec3::MIN, |a, &b| a.max(b)))
    });
    let swinging: Vec<_> = boxed.filter(|&(_, min, max)| level(max - min).length() > LEAST_SWING * size).collect();
    let ground = swinging.iter().map(|(_, min, _)| min.dot(up)).fold(f64::MAX, f64::min);
    if ground.abs() > 4.0 * GROUND * size {
        return None;
    }

    let mut velocities = Vec::new();
    for &(path, min, max) in swinging.iter().filter(|(_, min, _)| min.dot(up) <= ground + GROUND * size) {
        let ceiling = min.dot(up) + PLANTED * (max - min).dot(up);
        let planted = path.windows(2).filter(|pair| pair.iter().all(|place| place.dot(up) <= ceiling));
        velocities.extend(planted.map(|pair| level(pair[1] - pair[0]) * steps / seconds));
    }
    let backwards = velocities.iter().sum::<DVec3>().try_normalize()?;
    velocities.sort_by(|a, b| a.dot(backwards).total_cmp(&b.dot(backwards)));
    let speed = velocities[velocities.len() / 2].dot(backwards);
    let agreeing = velocities.iter().filter(|velocity| velocity.distance(backwards * speed) < AGREEMENT * speed);
    // A foot that shuffles in an idle covers less than its own swing in a cycle.
    (2 * agreeing.count() > velocities.len() && speed * seconds > LEAST_SWING * size).then_some(speed)
}
