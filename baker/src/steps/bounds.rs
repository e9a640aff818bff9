//! What baked keys can reach: boxes for each clip, and a distance for any blend of a rig's clips.

use super::build_rig::{Joint, Rig};
use super::motion::{Channels, between, parts};
use super::survey::Extreme;
use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use throng_formats::bank::curves::record_run;
use throng_formats::bank::{Bounds, Run, SHELL, Sweep, TablesBuf};

/// The most poses that are looked at between two frames.
const MAX_STEPS: f64 = 32.0;

/// A box that grows to hold what it is given.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Extent {
    min: DVec3,
    max: DVec3,
}

impl Extent {
    pub const EMPTY: Self = Self { min: DVec3::MAX, max: DVec3::MIN };

    pub fn with(self, point: DVec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    /// Grown to hold all that is within `slack` of a box, along each axis.
    fn around(self, min: DVec3, max: DVec3, slack: f64) -> Self {
        Self { min: self.min.min(min - slack), max: self.max.max(max + slack) }
    }

    fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    /// The distance from the origin of its farthest corner.
    pub fn reach(&self) -> f64 {
        if self.is_empty() { 0.0 } else { self.min.abs().max(self.max.abs()).length() }
    }

    /// Widened by a share of its reach. It is all zeros if it holds nothing.
    pub fn record(self, margin: f64) -> Bounds {
        if self.is_empty() {
            return Bounds::default();
        }
        let margin = margin * self.reach();
        Bounds { min: (self.min - margin).as_vec3().into(), max: (self.max + margin).as_vec3().into() }
    }
}

/// The share by which bounds are widened, for the rounding of the runtime's `f32`.
pub const MARGIN: f64 = 2e-5;

/// Where a clip takes its rig, on the frames and between them.
#[derive(Serialize, Deserialize)]
pub struct Swept {
    /// Holds the joints, their vertices and the meshes that no joint moves.
    pub whole: Extent,
    /// For each joint, the numbers of its [`Sweep::columns`].
    joints: Vec<[f32; 24]>,
}

impl Swept {
    /// `fixed` holds the meshes that no joint moves.
    pub fn of(rig: &Rig, frames: impl IntoIterator<Item: AsRef<[Channels]>>, fixed: Extent) -> Self {
        let (mut whole, mut joints) = (fixed, vec![[Extent::EMPTY; 4]; rig.joints.len()]);
        let (mut pose, mut frames) = (Vec::<DAffine3>::new(), frames.into_iter());
        let Some(mut last) = frames.next() else { return Self { whole, joints: Vec::new() } };
        rig.model_space(last.as_ref().iter().map(|key| between(key, key, 0.0)), &mut pose);
        for next in frames {
            let before = std::mem::replace(&mut last, next);
            let (from, to) = (before.as_ref(), last.as_ref());
            // A path whose acceleration is at most `bend` keeps within bend × h² / 8 of a chord that spans h.
            let bends = bends(rig, from, to);
            let of_vertices = |(joint, own): (&Joint, &Bend)| own.origin + own.axes * joint.envelope.radius;
            let bend = rig.joints.iter().zip(&bends).map(of_vertices).fold(0.0, f64::max);
            let steps = (bend / (8.0 * 0.005 * rig.size)).sqrt().ceil().clamp(1.0, MAX_STEPS);
            let slack = |bend: f64| bend / (8.0 * steps * steps);
            for step in 0..=steps as u32 {
                if step > 0 {
                    let alpha = f64::from(step) / steps;
                    rig.model_space(from.iter().zip(to).map(|(from, to)| between(from, to, alpha)), &mut pose);
                }
                for ((joint, matrix), (columns, own)) in rig.joints.iter().zip(&pose).zip(joints.iter_mut().zip(&bends))
                {
                    let (min, max) = (joint.envelope.min, joint.envelope.max);
                    let centre = matrix.transform_point3(min.midpoint(max));
                    let half = matrix.matrix3.abs() * (max - min) / 2.0;
                    whole = whole.around(centre - half, centre + half, slack(bend));
                    for (axis, column) in columns[..3].iter_mut().enumerate() {
                        *column = column.around(matrix.matrix3.col(axis), matrix.matrix3.col(axis), slack(own.axes));
                    }
                    let origin = matrix.translation;
                    columns[3] = columns[3].around(origin, origin, slack(own.origin) + MARGIN * rig.size);
                }
            }
        }
        let numbers = |columns: [Extent; 4]| bytemuck::cast(columns.map(|column| column.record(MARGIN)));
        Self { whole, joints: joints.into_iter().map(numbers).collect() }
    }

    /// One for each joint. Any that a float cannot hold is left out.
    pub fn sweeps(&self) -> impl Iterator<Item = Sweep> {
        let finite = (0..).zip(&self.joints).filter(|(_, numbers)| numbers.iter().all(|number| number.is_finite()));
        finite.map(|(joint, &numbers)| Sweep { joint, columns: bytemuck::cast(numbers) })
    }
}

/// Drops the sweeps of the joints on which neither a prop nor a rigid mesh of the bank sits. That is most joints.
pub fn drop_unused_sweeps(tables: &mut TablesBuf) {
    let (runs, all) = (std::mem::take(&mut tables.sweep_runs), std::mem::take(&mut tables.sweeps));
    let (t, mut seats) = (tables.view(), HashSet::new());
    let names: HashSet<u32> = t.props.iter().map(|prop| prop.point).collect();
    for mesh in t.meshes {
        let used = mesh.points.of(t.points).iter().filter(|point| names.contains(&point.name));
        seats.extend(used.map(|point| (t.rig_of(mesh), point.joint)));
    }
    for (index, rig) in (0..).zip(t.rigs) {
        let mounts =
            rig.meshes.of(t.indices).iter().filter_map(|&mesh| t.points.get(t.meshes[mesh as usize].mount as usize));
        seats.extend(mounts.map(|point| (index, point.joint)));
    }
    for (clip, run) in (0..).zip(runs) {
        let used = run.of(&all).iter().filter(|sweep| seats.contains(&(tables.clips[clip as usize].rig, sweep.joint)));
        record_run(&mut tables.sweep_runs, clip, Run::append(&mut tables.sweeps, used.copied()));
    }
}

/// Bounds on the acceleration of a joint's axes and of its origin, with the time from one frame to the next as the unit.
struct Bend {
    axes: f64,
    origin: f64,
}

fn bends(rig: &Rig, from: &[Channels], to: &[Channels]) -> Vec<Bend> {
    // For each joint: bounds on the norms of its matrix and of that matrix's first two derivatives, and on the
    // acceleration of its origin. They follow from the parent's by the product rule.
    let mut known: Vec<[f64; 4]> = Vec::with_capacity(from.len());
    for ((joint, from), to) in rig.joints.iter().zip(from).zip(to) {
        let (from, to) = (parts(from), parts(to));
        let Extreme { translation, scale } = Extreme::of(&from).max(Extreme::of(&to));
        let (shift, growth) = (from.translation.distance(to.translation), (to.scale - from.scale).abs().max_element());
        // A normalised lerp turns fastest in its middle.
        let turn = 4.0 * (to.rotation - from.rotation).length() / (to.rotation + from.rotation).length();
        let (speed, push) = (scale * turn + growth, 2.0 * turn * (scale * turn + growth));
        let [gain, rate, change, origin] = joint.parent.map_or([1.0, 0.0, 0.0, 0.0], |parent| known[parent]);
        known.push([
            gain * scale,
            rate * scale + gain * speed,
            change * scale + 2.0 * rate * speed + gain * push,
            origin + change * translation + 2.0 * rate * shift,
        ]);
    }
    known.into_iter().map(|[_, _, axes, origin]| Bend { axes, origin }).collect()
}

/// The extremes of each joint over some frames. No lerp or blend of those frames goes beyond them.
pub fn extremes(frames: impl IntoIterator<Item: AsRef<[Channels]>>) -> Vec<Extreme> {
    let mut extremes = Vec::new();
    for frame in frames {
        extremes.resize(frame.as_ref().len(), Extreme::default());
        extremes.iter_mut().zip(frame.as_ref()).for_each(|(most, key)| *most = most.max(Extreme::of(&parts(key))));
    }
    extremes
}

/// How far a joint or a vertex gets with every chain pulled straight, since a blend can turn each joint any way.
pub fn reach(rig: &Rig, extremes: &[Extreme]) -> f64 {
    let mut known: Vec<(f64, f64)> = Vec::with_capacity(extremes.len());
    let mut most: f64 = 0.0;
    for (joint, extreme) in rig.joints.iter().zip(extremes) {
        let (distance, gain) = joint.parent.map_or((0.0, 1.0), |parent| known[parent]);
        let (distance, gain) = (distance + gain * extreme.translation, gain * extreme.scale);
        most = most.max(distance + gain * joint.envelope.radius);
        known.push((distance, gain));
    }
    most * (1.0 + MARGIN)
}

/// For each joint, how far from it lies the farthest thing that it moves, and how far it strays from its rest place.
pub fn extents(rig: &Rig, extremes: &[Extreme]) -> Vec<f64> {
    // A joint with no vertices still moves whatever the game puts near it.
    let least = SHELL * rig.size / stretch(rig, extremes).max(f64::MIN_POSITIVE);
    let mut below: Vec<f64> = rig.joints.iter().map(|joint| joint.envelope.radius.max(least)).collect();
    for (index, (joint, extreme)) in rig.joints.iter().zip(extremes).enumerate().rev() {
        if let Some(parent) = joint.parent {
            below[parent] = below[parent].max(extreme.translation + extreme.scale * below[index]);
        }
    }
    let gains = gains(rig, extremes);
    let extent = |(index, joint): (usize, &Joint)| {
        let stray = (extremes[index].translation - joint.rest.translation.length()).abs();
        gains[index] * below[index] + joint.parent.map_or(1.0, |parent| gains[parent]) * stray
    };
    rig.joints.iter().enumerate().map(extent).collect()
}

/// The largest product of scales down any chain.
pub fn stretch(rig: &Rig, extremes: &[Extreme]) -> f64 {
    gains(rig, extremes).into_iter().fold(0.0, f64::max) * (1.0 + MARGIN)
}

/// For each joint, the product of the scales down to it.
fn gains(rig: &Rig, extremes: &[Extreme]) -> Vec<f64> {
    let mut gains: Vec<f64> = Vec::with_capacity(extremes.len());
    for (joint, extreme) in rig.joints.iter().zip(extremes) {
        gains.push(joint.parent.map_or(1.0, |parent| gains[parent]) * extreme.scale);
    }
    gains
}

/// What an additive clip with the extremes `added` can add to the reach of a rig with the extremes `base`.
pub fn added_reach(rig: &Rig, base: &[Extreme], added: &[Extreme]) -> f64 {
    let sum = |(base, added): (&Extreme, &Extreme)| Extreme {
        translation: base.translation + added.translation,
        scale: base.scale + added.scale,
    };
    reach(rig, &base.iter().zip(added).map(sum).collect::<Vec<_>>()) - reach(rig, base)
}
