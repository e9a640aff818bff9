//! A clip's root motion: the track that moves the actor, and how that movement is taken out of a pose.

use super::build_rig::{Rig, under};
use super::time::Moment;
use glam::{DQuat, DVec4};
use serde::Serialize;
use throng_formats::bank::{RootKey, RootTrack, Run};
use throng_formats::source::scene::{Transform, UpAxis};

/// A clip's root track, and the joints that give it up.
#[derive(Clone, Serialize)]
pub struct RootMotion {
    pub up: UpAxis,
    /// The joint whose travel the track follows.
    pub body: usize,
    /// A translation, and a turn in `w`.
    pub keys: Vec<(Moment, DVec4)>,
    /// The joints that the track is taken out of. None is below another, and all above them scale evenly.
    pub joints: Vec<usize>,
    /// Where a take that is placed in a scene starts, in the form of a key.
    pub start: DVec4,
    /// Whether that place is still in the source's pose.
    pub holds_start: bool,
}

impl RootMotion {
    /// The times at which taking the track out puts corners into the pose.
    pub fn times(&self) -> impl Iterator<Item = f64> {
        self.keys.iter().filter(|_| !self.joints.is_empty()).map(|(moment, _)| moment.time)
    }

    /// `keys` is where the [`records`](Self::records) went.
    pub fn record(&self, keys: Run) -> RootTrack {
        RootTrack {
            keys,
            up: if self.up == UpAxis::Y { 1 } else { 2 },
            joint: self.body as u32,
            start: key(0, self.start),
        }
    }

    pub fn records(&self) -> impl Iterator<Item = RootKey> {
        self.keys.iter().map(|&(moment, value)| key(moment.phase, value))
    }

    /// Takes the track out of `local`, which is the source's pose at `time`.
    pub fn remove(&self, rig: &Rig, local: &mut [Transform], time: f64) {
        let next = self.keys.partition_point(|(moment, _)| moment.time <= time).clamp(1, self.keys.len() - 1);
        let key = along(&self.keys[next - 1], &self.keys[next], time);
        let from_start = DQuat::from_axis_angle(self.up.direction(), self.start.w) * key.truncate();
        let key = if self.holds_start { self.start + from_start.extend(key.w) } else { key };
        let undo = DQuat::from_axis_angle(self.up.direction(), -key.w);
        for &joint in &self.joints {
            let above = rig.line(joint).skip(1).fold(Transform::IDENTITY, |below, above| under(&local[above], below));
            let (placed, back) = (under(&above, local[joint]), above.rotation.conjugate());
            let translation = undo * (placed.translation - key.truncate());
            local[joint].translation = back * (translation - above.translation) / above.scale.x;
            local[joint].rotation = back * undo * placed.rotation;
        }
    }
}

fn key(phase: u32, value: DVec4) -> RootKey {
    RootKey { phase, translation: value.truncate().as_vec3().into(), turn: value.w as f32 }
}

/// The track's value at a time between two keys.
pub fn along((from, start): &(Moment, DVec4), (to, end): &(Moment, DVec4), time: f64) -> DVec4 {
    if time >= to.time { *end } else { start.lerp(*end, ((time - from.time) / (to.time - from.time)).max(0.0)) }
}
