//! Between Godot's values and Throng's. Both have +Y up, are right-handed and count in metres.

use crate::refusal::{Answer, refuse};
use godot::prelude::*;
use std::time::Duration;
use throng::{ActorId, Time, Transform};

pub fn to_throng(Transform3D { basis, origin }: Transform3D) -> Transform {
    let [x, y, z] = basis.rows;
    Transform::from_array([x.x, x.y, x.z, origin.x, y.x, y.y, y.z, origin.y, z.x, z.y, z.z, origin.z])
}

pub fn to_godot(transform: Transform) -> Transform3D {
    let numbers = transform.to_array();
    let rows = [0, 4, 8].map(|row| Vector3::new(numbers[row], numbers[row + 1], numbers[row + 2]));
    Transform3D::new(Basis { rows }, Vector3::new(numbers[3], numbers[7], numbers[11]))
}

/// Seconds, to the nearest microsecond. `what` names the argument.
pub fn duration(seconds: f64, what: &str) -> Answer<Duration> {
    if !(0.0..=1e12).contains(&seconds) {
        refuse!("`{what}` is {seconds}; it must be a number of seconds from 0 up");
    }
    Ok(Duration::from_micros((seconds * 1e6).round() as u64))
}

/// The float that is nearest to the time, so that 600 ms equals a script's `0.6`.
pub fn seconds(time: Time) -> f64 {
    time.as_micros() as f64 / 1e6
}

pub fn actor_id(id: i64) -> Answer<ActorId> {
    let Some(actor) = ActorId::from_bits(id as u64) else { refuse!("{id} is no actor's id; `spawn` gives those") };
    Ok(actor)
}

pub fn script_id(actor: ActorId) -> i64 {
    actor.to_bits() as i64
}

/// A script may free a node that a property still names.
pub fn unless_freed<T: GodotClass>(node: &Option<Gd<T>>) -> Option<Gd<T>> {
    node.as_ref().filter(|node| node.is_instance_valid()).cloned()
}
