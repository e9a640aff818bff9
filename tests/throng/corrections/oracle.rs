//! What corrections should give, in plain f64 maths. It turns whole branches in model space, as the kernels never do.

use super::figure::*;
use glam::{DAffine3, DQuat, DVec3};

/// Each joint in model space.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose(pub Vec<DAffine3>);

fn mixed(from: DAffine3, to: DAffine3, weight: f64, [moves, scales]: [bool; 2]) -> DAffine3 {
    let ((scale, turn, place), to) = (from.to_scale_rotation_translation(), to.to_scale_rotation_translation());
    let (scale, place) = (scale.lerp(to.0, weight * f64::from(scales)), place.lerp(to.2, weight * f64::from(moves)));
    DAffine3::from_scale_rotation_translation(scale, turn.lerp(to.1, weight), place)
}

impl std::ops::Index<&str> for Pose {
    type Output = DAffine3;

    fn index(&self, name: &str) -> &DAffine3 {
        &self.0[place_of(name)]
    }
}

impl Pose {
    pub fn at(&self, name: &str) -> DVec3 {
        self[name].translation
    }

    /// Moves a joint and all that hangs from it.
    pub fn carry(&mut self, name: &str, by: DAffine3) {
        for (joint, matrix) in self.0.iter_mut().enumerate() {
            if std::iter::successors(Some(joint), |&own| parent_of(own)).any(|own| own == place_of(name)) {
                *matrix = by * *matrix;
            }
        }
    }

    pub fn turn(&mut self, name: &str, turn: DQuat) {
        self.carry(name, DAffine3::from_rotation_translation(turn, self.at(name) - turn * self.at(name)));
    }

    pub fn above(&self, name: &str) -> DAffine3 {
        parent_of(place_of(name)).map_or(DAffine3::IDENTITY, |parent| self.0[parent])
    }

    pub fn local(&self, name: &str) -> DAffine3 {
        self.above(name).inverse() * self[name]
    }

    /// `parts` tells whether the translation and the scale are taken besides the rotation.
    pub fn set_local(&mut self, name: &str, local: DAffine3, weight: f64, parts: [bool; 2]) {
        self.carry(name, self.above(name) * mixed(self.local(name), local, weight, parts) * self[name].inverse());
    }

    pub fn reach(&mut self, [upper, middle, end]: [&str; 3], target: DVec3, weight: f64) {
        let (root, goal) = (self.at(upper), self.at(end).lerp(target, weight));
        let (to_root, to_end) = (root - self.at(middle), self.at(end) - self.at(middle));
        let (a, b) = (to_root.length(), to_end.length());
        let d = root.distance(goal).clamp((a - b).abs(), a + b);
        let inner = ((a * a + b * b - d * d) / (2.0 * a * b)).clamp(-1.0, 1.0).acos();
        let fold = DQuat::from_axis_angle(to_root.cross(to_end).normalize(), inner - to_root.angle_between(to_end));
        self.turn(middle, fold);
        let swing = DQuat::from_rotation_arc((self.at(end) - root).normalize(), (goal - root).normalize());
        self.turn(upper, swing);
        self.turn(end, (swing * fold).inverse());
    }

    /// The way that a joint faces, if it faces `forward` at rest.
    pub fn facing(&self, name: &str, forward: DVec3) -> DVec3 {
        let at_rest = DQuat::from_scaled_axis(noise(place_of(name)).as_dvec3() * 2.0);
        self[name].transform_vector3(at_rest.inverse() * forward).normalize()
    }

    pub fn look_at(&mut self, target: DVec3, forward: DVec3, [clamp, body, head, eyes]: [f64; 4], weight: f64) {
        let arc = |pose: &Self, name, limit: f64| {
            let (facing, way) = (pose.facing(name, forward), target - pose.at(name));
            facing.cross(way).normalize() * facing.angle_between(way).min(limit)
        };
        let mut limit = (1.0 - clamp) * std::f64::consts::PI;
        let spine = arc(self, "Head", limit) * body * weight;
        ["Spine", "Chest"].into_iter().for_each(|name| self.turn(name, DQuat::from_scaled_axis(spine / 2.0)));
        limit -= spine.length();
        let own = arc(self, "Head", limit) * head * weight;
        self.turn("Head", DQuat::from_scaled_axis(own));
        for eye in ["LeftEye", "RightEye"] {
            self.turn(eye, DQuat::from_scaled_axis(arc(self, eye, limit - own.length()) * eyes * weight));
        }
    }

    /// `feet` have their offsets and normals, and `limits` are the largest angle and the lift height.
    pub fn ground(&mut self, up: DVec3, feet: [(f64, DVec3); 2], [degrees, lift]: [f64; 2], weight: f64) {
        let animated = self.clone();
        self.carry("Hips", DAffine3::from_translation(up * feet[0].0.min(feet[1].0).min(0.0) * weight));
        for (leg, (offset, normal)) in LEGS.into_iter().zip(feet) {
            self.reach(leg, animated.at(leg[2]) + up * offset * weight, 1.0);
            let planted = 1.0 - ((animated.at(leg[2]).dot(up) - f64::from(ANKLE)) / lift).clamp(0.0, 1.0);
            let angle = up.angle_between(normal).min(degrees.to_radians()) * planted * weight;
            self.turn(leg[2], DQuat::from_scaled_axis(up.cross(normal).normalize_or_zero() * angle));
        }
    }

    #[track_caller]
    pub fn assert_is(&self, expected: &Self, tolerance: f64, what: impl std::fmt::Debug) {
        assert_eq!(self.0.len(), expected.0.len());
        for ((found, expected), (name, ..)) in self.0.iter().zip(&expected.0).zip(JOINTS) {
            assert!(found.abs_diff_eq(*expected, tolerance), "{what:?}: {name} is {found} and not {expected}");
        }
    }
}
