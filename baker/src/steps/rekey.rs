//! Turns a pose that can be worked out at any time into a take. Binding, retargeting and mirroring all end here.

use super::build_rig::spread;
use super::key_times::moments_of;
use super::resample::spare_frames;
use glam::{DQuat, DVec3};
use std::sync::Arc;
use throng_formats::source::scene::{Curve, Scene, Take, Track, Transform, Value};

/// How often the gap between two of the source's keys may be halved.
const MAX_HALVINGS: u32 = 9;

/// Some of a scene's nodes, which are to get new curves.
pub struct Rekeyer {
    /// Each with its rest transform, and the rig's size in its parent's units.
    nodes: Vec<(usize, Transform, f64)>,
    /// How far a straight line may stray from the true pose, in radians and as a share of the rig's size.
    tolerance: f64,
}

impl Rekeyer {
    pub fn new(scene: &Scene, nodes: impl Iterator<Item = usize>, tolerance: f64) -> Self {
        let rest = scene.pose(None);
        let size = spread(scene, &rest);
        let size = if size > 0.0 { size } else { 1.0 };
        let unit = |node: usize| scene.nodes[node].parent.map_or(1.0, |parent| rest[parent].matrix3.x_axis.length());
        Self { nodes: nodes.map(|node| (node, scene.nodes[node].rest, size / unit(node))).collect(), tolerance }
    }

    /// A take like `source` in which the nodes follow `locals`, which gives their transforms at a time. It has keys
    /// where `source` does, and more where a straight line would stray.
    pub fn take(&self, source: &Take, locals: impl Fn(f64) -> Vec<Transform>) -> Result<Take, String> {
        let moments = moments_of(source.duration, source.tracks.iter(), std::iter::empty());
        let mut spare = spare_frames(moments.len(), self.nodes.len())?;
        let (mut times, mut frames) = (Vec::<f64>::new(), Vec::<Vec<Transform>>::new());
        let mut last_phase = None;
        for moment in moments {
            let jumps = last_phase.replace(moment.phase) == Some(moment.phase);
            if let Some(before) = times.last_mut().filter(|_| jumps) {
                *before = moment.time;
            }
            let mut waiting = vec![(moment.time, locals(moment.time), 0)];
            while let Some((time, pose, halvings)) = waiting.pop() {
                if let (Some(&start), Some(from)) = (times.last(), frames.last())
                    && (time - start > 1e-4 && halvings < MAX_HALVINGS && spare > 0)
                    && [0.3, 0.7].iter().any(|&at| self.strays(from, &pose, at, &locals(start + (time - start) * at)))
                {
                    let middle = start.midpoint(time);
                    waiting.extend([(time, pose, halvings + 1), (middle, locals(middle), halvings + 1)]);
                    spare -= 1;
                } else {
                    times.push(time);
                    frames.push(pose);
                }
            }
        }
        if !frames.iter().flatten().all(|local| local.matrix().is_finite()) {
            return Err("it cannot be worked out, since a joint that others hang from has a scale of 0".into());
        }
        let times: Arc<[f64]> = times.into();
        let track = |(at, (node, rest, _)): (usize, &(usize, Transform, f64))| {
            let keys = || frames.iter().map(|frame| frame[at]);
            let same_vector = |a: DVec3, b: DVec3| a.abs_diff_eq(b, 1e-9 * a.abs().max_element());
            let same_turn = |a: DQuat, b: DQuat| turn_between(a, b) < 1e-9;
            Track {
                node: *node,
                translation: curve(&times, keys().map(|key| key.translation), rest.translation, same_vector),
                rotation: curve(&times, keys().map(|key| key.rotation), rest.rotation, same_turn),
                scale: curve(&times, keys().map(|key| key.scale), rest.scale, same_vector),
            }
        };
        Ok(Take { tracks: self.nodes.iter().enumerate().map(track).collect(), ..source.clone() })
    }

    fn strays(&self, from: &[Transform], to: &[Transform], fraction: f64, truth: &[Transform]) -> bool {
        self.nodes.iter().enumerate().any(|(at, &(.., size))| {
            let (from, to, truth) = (from[at], to[at], truth[at]);
            from.translation.lerp(to.translation, fraction).distance(truth.translation) > self.tolerance * size
                || turn_between(from.rotation.towards(to.rotation, fraction), truth.rotation) > self.tolerance
                || from.scale.lerp(to.scale, fraction).distance(truth.scale)
                    > self.tolerance * from.scale.length().max(to.scale.length())
        })
    }
}

/// The angle between two rotations, if it is small; otherwise a little less.
pub fn turn_between(a: DQuat, b: DQuat) -> f64 {
    2.0 * (a - b).length().min((a + b).length())
}

/// No curve for a part that stays at rest, and one key for a part that stays elsewhere.
fn curve<T: Value>(
    times: &Arc<[f64]>,
    values: impl Iterator<Item = T>,
    rest: T,
    same: impl Fn(T, T) -> bool,
) -> Option<Curve<T>> {
    let values: Vec<T> = values.collect();
    if values.iter().any(|&value| !same(values[0], value)) {
        return Some(Curve::linear(times.clone(), values));
    }
    (!same(values[0], rest)).then(|| Curve::linear([0.0].into(), vec![values[0]]))
}
