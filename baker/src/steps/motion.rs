//! A take as it moves a rig, and the ten channels in which a joint's transform is stored.

use super::build_rig::Rig;
use super::root_motion::RootMotion;
use glam::{DAffine3, DQuat, DVec3};
use std::rc::Rc;
use throng_formats::bank::{CHANNELS, PARTS};
use throng_formats::source::scene::{Scene, Take, Track, Transform};

/// One joint in one frame: rotation, translation and scale, or their differences from a reference.
pub type Channels = [f64; CHANNELS];

/// Each joint's channels in one frame.
pub type Frame = Rc<Vec<Channels>>;

/// The difference that changes nothing.
const NO_DIFFERENCE: Channels = [0., 0., 0., 1., 0., 0., 0., 0., 0., 0.];

pub fn channels(transform: &Transform) -> Channels {
    let Transform { rotation: q, translation: t, scale: s } = transform;
    [q.x, q.y, q.z, q.w, t.x, t.y, t.z, s.x, s.y, s.z]
}

/// The rotation is not normalised.
#[inline]
pub fn parts(&[x, y, z, w, tx, ty, tz, sx, sy, sz]: &Channels) -> Transform {
    Transform {
        rotation: DQuat::from_xyzw(x, y, z, w),
        translation: DVec3::new(tx, ty, tz),
        scale: DVec3::new(sx, sy, sz),
    }
}

/// Gives the rotation of `key` the sign that is nearer to that of `beside`.
#[inline]
pub fn align(key: &mut Channels, beside: &Channels) {
    if parts(key).rotation.dot(parts(beside).rotation) < 0.0 {
        key[PARTS[0].clone()].iter_mut().for_each(|component| *component = -*component);
    }
}

/// What the runtime makes of two frames: a lerp, and a rotation brought back to unit length.
#[inline]
pub fn between(from: &Channels, to: &Channels, alpha: f64) -> Transform {
    let mut mixed = parts(&std::array::from_fn(|channel| from[channel] + (to[channel] - from[channel]) * alpha));
    mixed.rotation = mixed.rotation * (1.0 / mixed.rotation.length_squared().sqrt());
    mixed
}

/// The rest pose as the bank holds it. A scale that misses 1 only by an exporter's rounding is 1, since the kernels
/// can skip scale altogether where no joint has any.
pub fn stored_rest(rig: &Rig) -> Vec<Channels> {
    let stored = |rest: Transform| Transform {
        scale: if rest.scale.abs_diff_eq(DVec3::ONE, 1e-5) { DVec3::ONE } else { rest.scale },
        rotation: if rest.rotation.w < 0.0 { -rest.rotation } else { rest.rotation },
        ..rest
    };
    rig.joints.iter().map(|joint| channels(&stored(joint.rest))).collect()
}

/// The source's own curves for the joints of a rig.
pub struct Motion<'a> {
    pub rig: &'a Rig,
    pub take: &'a Take,
    /// For each joint, its node's track and rest transform.
    pub tracks: Vec<Option<(&'a Track, &'a Transform)>>,
    /// For each joint, the keys that leave it as it would be without this clip.
    pub neutral: Vec<Channels>,
    /// What is taken out of each pose.
    pub root: Option<RootMotion>,
    /// The pose that an additive clip's keys are differences from.
    reference: Option<Vec<Transform>>,
}

impl<'a> Motion<'a> {
    pub fn new(scene: &'a Scene, rig: &'a Rig, take: &'a Take, reference: Option<(&Take, f64)>) -> Self {
        let mut tracks = vec![None; rig.joints.len()];
        for track in &take.tracks {
            if let Some(joint) =
                rig.anchor(Some(track.node)).joint.filter(|&at| rig.joints[at].node == Some(track.node))
            {
                tracks[joint] = Some((track, &scene.nodes[track.node].rest));
            }
        }
        let reference = reference.map(|(take, time)| Motion::new(scene, rig, take, None).sample(time));
        let neutral = if reference.is_some() { vec![NO_DIFFERENCE; tracks.len()] } else { stored_rest(rig) };
        Self { rig, take, tracks, neutral, root: None, reference }
    }

    pub fn is_additive(&self) -> bool {
        self.reference.is_some()
    }

    /// Each joint relative to its parent.
    pub fn sample(&self, time: f64) -> Vec<Transform> {
        let joints = self.rig.joints.iter().zip(&self.tracks);
        let mut local: Vec<Transform> = joints
            .map(|(joint, track)| track.map_or(joint.rest, |(track, rest)| joint.fold(track.sample(rest, time))))
            .collect();
        if let Some(root) = &self.root {
            root.remove(self.rig, &mut local, time);
        }
        local
    }

    /// Each joint in model space.
    pub fn model_space(&self, time: f64) -> Vec<DAffine3> {
        let mut pose = Vec::new();
        self.rig.model_space(self.sample(time).into_iter(), &mut pose);
        pose
    }

    /// The keys for a pose, each rotation with the sign that is nearer to its like in `beside`.
    pub fn keys(&self, pose: &[Transform], beside: &[Channels]) -> Vec<Channels> {
        let key = |(joint, local): (usize, &Transform)| {
            let mut key = channels(&self.reference.as_ref().map_or(*local, |reference| Transform {
                rotation: reference[joint].rotation.conjugate() * local.rotation,
                translation: local.translation - reference[joint].translation,
                scale: local.scale - reference[joint].scale,
            }));
            align(&mut key, &beside[joint]);
            key
        };
        pose.iter().enumerate().map(key).collect()
    }

    /// A frame for each item, made only when it is asked for, so that a long clip is never held whole. `keys` is given
    /// the frame before, to which it aligns its rotations.
    pub fn frames<T>(
        &self,
        items: &[T],
        keys: impl Fn(&T, &[Channels]) -> Vec<Channels>,
    ) -> impl ExactSizeIterator<Item = Frame> {
        let mut last = Frame::new(self.neutral.clone());
        items.iter().map(move |item| {
            last = Frame::new(keys(item, &last));
            last.clone()
        })
    }

    /// The transform that a joint's sampled keys stand for. An additive clip is judged on top of its own reference.
    #[inline]
    pub fn restore(&self, joint: usize, sampled: Transform) -> Transform {
        self.reference.as_ref().map_or(sampled, |reference| Transform {
            rotation: reference[joint].rotation * sampled.rotation,
            translation: reference[joint].translation + sampled.translation,
            scale: reference[joint].scale + sampled.scale,
        })
    }
}
