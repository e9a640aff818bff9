//! Look-at, prone and turret: small controllers that weight a few nodes by an angle.

use super::commands::{checked_goal, within};
use super::live::{Goal, Live};
use super::modes::{finite_point, heading};
use super::state::Extras;
use super::{NodeId, TreeCommands, TreeState};
use crate::core::axes::Axes;
use crate::core::clock::Fade;
use crate::core::root_motion::wrapped;
use crate::core::time::short_micros;
use crate::{Error, ErrorKind, Result};
use bytemuck::{Pod, Zeroable};
use std::time::Duration;
use throng_formats::bank::trees::{self, NO_NODE};
use ultraviolet::Vec3;

const ANY_ANGLE: [f32; 2] = [-1e9, 1e9];

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LookAt {
    /// The angle at which a side has half the weight, and the largest that is turned to.
    pub limits: [Fade; 2],
    pub target: [f32; 3],
    pub angle: f32,
    pub speed: f32,
    /// Straight, left and right.
    pub nodes: [u16; 3],
    pub tracks: u16,
}

impl LookAt {
    pub const NONE: Self = Self {
        limits: [Fade::level(90.0); 2],
        target: [0.0; 3],
        angle: 0.0,
        speed: 120.0,
        nodes: [NO_NODE; 3],
        tracks: 0,
    };
    /// Degrees a second for each unit of speed.
    const TURN_RATE: f32 = 0.22;
    /// A speed must be above this to count.
    const SLOWEST: f32 = 20.0;

    pub fn is_tracking(&self) -> bool {
        self.tracks != 0
    }

    fn set_speed(&mut self, speed: Option<f32>) -> Result<()> {
        let speed = speed.map(|speed| within("the speed", speed, [0.0, 1e9])).transpose()?;
        self.speed = speed.filter(|&speed| speed > Self::SLOWEST).unwrap_or(self.speed);
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Prone {
    pub fraction: Fade,
    /// The bends at which the legs are fully down and fully up.
    pub range: [f32; 2],
    pub bend: f32,
    /// Down, straight and up.
    pub nodes: [u16; 3],
    pub spare: u16,
}

impl Prone {
    pub const NONE: Self =
        Self { fraction: Fade::level(0.0), range: [0.0; 2], bend: 0.0, nodes: [NO_NODE; 3], spare: 0 };

    pub fn is_on(&self, now: i64) -> bool {
        self.fraction.target() > 0.0 || self.fraction.weight(now) > 0.0
    }

    fn head_for(&mut self, now: i64, target: f32, whole: u32) {
        let part = f64::from((target - self.fraction.weight(now)).abs());
        self.fraction = self.fraction.towards(now, (part * f64::from(whole)).round() as u32, target);
    }

    fn bend_legs(&self, live: &mut Live) {
        let [down, up] = self.range.map(|full| (self.bend / full).clamp(0.0, 0.99));
        for (node, weight) in self.nodes.into_iter().zip([down, 1.0 - down - up, up]) {
            live.set_limited(node, Goal::new(weight, 0.05));
        }
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Turret {
    /// Degrees between neighbours.
    pub step: f32,
    pub yaw: f32,
    pub pitch: f32,
    pub node: u16,
    /// 0 without a grid.
    pub rows: u16,
    pub columns: u32,
}

impl Turret {
    pub const NONE: Self = Self { step: 15.0, yaw: 0.0, pitch: 0.0, node: NO_NODE, rows: 0, columns: 0 };

    /// A group's rows and columns, if it is a grid. Each row is then followed by its leaves.
    pub fn measure(live: &Live, node: u16) -> Option<(u16, u16)> {
        let cells = &live.tree[usize::from(node) + 1..usize::from(live.node(node).end)];
        let stride = cells.first()?.end - node - 1;
        let is_row = |row: &[trees::Node]| {
            row.len() == usize::from(stride)
                && row[0].parent == node
                && row[1..].iter().all(|cell| !cell.is(trees::Node::GROUP) && cell.parent != node)
        };
        (stride > 1 && cells.chunks(stride.into()).all(is_row)).then(|| (cells.len() as u16 / stride, stride - 1))
    }

    fn weigh(&self, live: &mut Live) {
        // The two nearest of so many, with their weights.
        let nearest = |count: u16, offset: f32| {
            let last = f32::from(count - 1);
            let place = (last / 2.0 + offset).clamp(0.0, last);
            let (first, part) = (place as u16, place.fract());
            [(first, 1.0 - part), (first + 1, part)].into_iter().filter(|&(_, weight)| weight > 0.0)
        };
        if self.rows > 0 {
            live.clear_descendants(self.node, 0.0);
            for (row, weight) in nearest(self.rows, self.pitch / self.step) {
                let row = self.node + 1 + row * (self.columns as u16 + 1);
                live.set_limited(row, Goal::new(weight, 0.0));
                for (column, weight) in nearest(self.columns as u16, -self.yaw / self.step) {
                    live.set_limited(row + 1 + column, Goal::new(weight, 0.0));
                }
            }
        }
    }
}

impl Extras {
    /// Runs the controllers up to `to`, and tells whether they have come to rest.
    pub fn control(&mut self, live: &mut Live, to: i64, seconds: f32) -> bool {
        let (look, mut rests) = (&mut self.look_at, true);
        if look.nodes[0] != NO_NODE {
            let [max, limit] = look.limits.map(|limit| limit.weight(to));
            let axes = Axes::of(live.t);
            let heading = heading(&axes, self.position, look.target).filter(|_| look.is_tracking() && max > 0.0);
            let turn =
                heading.map_or(0.0, |heading| wrapped((heading - f64::from(self.heading)).to_radians()).to_degrees());
            // In a left-handed space a positive turn is to the right.
            let wanted = (if axes.is_left_handed { -turn } else { turn } as f32).clamp(-limit, limit);
            let reach = LookAt::TURN_RATE * look.speed * seconds;
            look.angle = wanted.clamp(look.angle - reach, look.angle + reach);
            rests = look.angle == wanted && look.limits.iter().all(|limit| limit.end() <= to);
            let side = if max > 0.0 { (0.5 * look.angle.abs() / max).min(1.0) } else { 0.0 };
            let weights = if look.angle > 0.0 { [1.0 - side, side, 0.0] } else { [1.0 - side, 0.0, side] };
            look.nodes.into_iter().zip(weights).for_each(|(node, weight)| live.set(node, Goal::new(weight, 0.0)));
        }
        self.turret.weigh(live);
        rests
    }
}

fn configured(nodes: [u16; 3], call: &str) -> Result<()> {
    if nodes[0] == NO_NODE {
        return Err(Error::new(
            ErrorKind::NotConfigured,
            format_args!("its nodes are not known yet; call `{call}` first"),
        ));
    }
    Ok(())
}

fn places(live: &Live, [a, b, c]: [NodeId; 3]) -> Result<[u16; 3]> {
    Ok([live.place_of(a)?, live.place_of(b)?, live.place_of(c)?])
}

impl TreeCommands<'_> {
    /// Names the three siblings that look-at weights in every turn from now on, of which `straight` holds the whole body.
    /// It clears the sides; choose the clip inside each with a limited [`knob_all`](super::Set::knob_all).
    ///
    /// # Errors
    /// As for every call.
    pub fn set_look_at_nodes(&mut self, straight: NodeId, left: NodeId, right: NodeId) -> Result<&mut Self> {
        self.edit(|_, live, extras| {
            let [straight, left, right] = places(live, [straight, left, right])?;
            live.clear(left, 0.0);
            live.clear(right, 0.0);
            live.set(straight, Goal::new(1.0, 0.0));
            extras.look_at.nodes = [straight, left, right];
            Ok(())
        })
    }

    /// Turns towards a point in the world, as seen from the actor's [placement](Self::set_placement), at 0.22 degrees a
    /// second for each unit of speed. The speed starts at 120, and only one above 20 replaces it.
    ///
    /// # Errors
    /// If the look-at nodes have not been set.
    pub fn look_at(&mut self, point: impl Into<Vec3>, speed: Option<f32>) -> Result<&mut Self> {
        let point = point.into();
        self.edit(|_, _, Extras { look_at, .. }| {
            configured(look_at.nodes, "set_look_at_nodes")?;
            (look_at.target, look_at.tracks) = (finite_point("the point", point)?, 1);
            look_at.set_speed(speed)
        })
    }

    /// Turns back to straight ahead.
    ///
    /// # Errors
    /// As for every call.
    pub fn stop_look_at(&mut self, speed: Option<f32>) -> Result<&mut Self> {
        self.edit(|_, _, Extras { look_at, .. }| {
            look_at.tracks = 0;
            look_at.set_speed(speed)
        })
    }

    /// Moves two angles evenly to new values, which are held within 0 to 180: `max`, at which a side has half the weight,
    /// and `limit`, the largest that is turned to. Both start at 90.
    ///
    /// # Errors
    /// As for every call.
    pub fn set_look_at_limits(&mut self, max: f32, limit: f32, blend: Duration) -> Result<&mut Self> {
        self.edit(|_, live, Extras { look_at, .. }| {
            for (own, angle) in look_at.limits.iter_mut().zip([max, limit]) {
                let angle = within("the angle", angle, ANY_ANGLE)?.clamp(0.0, 180.0);
                *own = own.towards(live.now, short_micros("the blend", blend)?, angle);
            }
            Ok(())
        })
    }

    /// Names the nodes that bend a prone actor's legs, and the bends at which they are fully down and fully up.
    ///
    /// # Errors
    /// Unless `min < 0 < max`.
    pub fn set_prone_nodes(
        &mut self,
        min: f32,
        max: f32,
        down: NodeId,
        straight: NodeId,
        up: NodeId,
    ) -> Result<&mut Self> {
        self.edit(|_, live, Extras { prone, .. }| {
            if !(min < 0.0 && 0.0 < max && (max - min).is_finite()) {
                return Err(Error::argument(format_args!("the bends are {min} and {max}; 0 must lie between them")));
            }
            (prone.nodes, prone.range) = (places(live, [down, straight, up])?, [min, max]);
            Ok(())
        })
    }

    /// Moves the [prone fraction](TreeState::prone_fraction) to 1, at a pace that takes `time` for the whole way.
    ///
    /// # Errors
    /// If the prone nodes have not been set.
    pub fn enter_prone(&mut self, time: Duration) -> Result<&mut Self> {
        configured(self.state()?.extras.prone.nodes, "set_prone_nodes")?;
        let (now, time) = (self.state()?.now, short_micros("the time", time)?);
        self.edit_extras(|extras| extras.prone.head_for(now, 1.0, time))
    }

    /// Moves the prone fraction back to 0 in the same way, if the actor is prone.
    ///
    /// # Errors
    /// As for every call.
    pub fn exit_prone(&mut self, time: Duration) -> Result<&mut Self> {
        let (is_prone, now, time) = (self.state()?.is_prone(), self.state()?.now, short_micros("the time", time)?);
        if is_prone { self.edit_extras(|extras| extras.prone.head_for(now, 0.0, time)) } else { Ok(self) }
    }

    /// Says how the ground bends under the actor. While it is prone, a change bends its legs.
    ///
    /// # Errors
    /// As for every call.
    pub fn set_ground_bend(&mut self, bend: f32) -> Result<&mut Self> {
        if self.state()?.extras.prone.bend == within("the bend", bend, ANY_ANGLE)? {
            return Ok(self);
        }
        self.edit(|_, live, Extras { prone, .. }| {
            prone.bend = bend;
            if prone.is_on(live.now) {
                prone.bend_legs(live);
            }
            Ok(())
        })
    }

    /// If the actor is prone, sets the clips of its legs up and down, and then bends its legs to the ground.
    ///
    /// # Errors
    /// As for every call.
    pub fn update_prone(
        &mut self,
        up: NodeId,
        down: NodeId,
        weight: f32,
        blend: Duration,
        rate: f32,
    ) -> Result<&mut Self> {
        self.edit(|_, live, Extras { prone, .. }| {
            let (clips, aim) = ([live.place_of(up)?, live.place_of(down)?], checked_goal(weight, blend, rate, None)?);
            if prone.is_on(live.now) {
                clips.into_iter().for_each(|clip| live.set(clip, aim));
                prone.bend_legs(live);
            }
            Ok(())
        })
    }

    /// Names a gunner's aim grid, which is weighted now and in every turn: a group of rows from down to up, each a group
    /// of leaves from left to right, `step` degrees apart. The caller raises the node itself. A leaf means no grid.
    ///
    /// # Errors
    /// If the group has any other shape, or the step is not above 0.
    pub fn set_turret(&mut self, node: NodeId, step: f32) -> Result<&mut Self> {
        self.edit(|_, live, Extras { turret, .. }| {
            let (node, step) = (live.place_of(node)?, within("the step", step, [0.001, 360.0])?);
            let grid = if live.node(node).is(trees::Node::GROUP) { Turret::measure(live, node) } else { Some((0, 0)) };
            let (rows, columns) = grid.ok_or_else(|| {
                let name = live.name(node);
                Error::argument(format_args!("`{name}` is no grid; it must hold groups with equally many leaves"))
            })?;
            *turret = Turret { node, rows, columns: columns.into(), step, ..*turret };
            turret.weigh(live);
            Ok(())
        })
    }

    /// Says where the gun points, from the next turn on: `yaw` to the left, and `pitch` up.
    ///
    /// # Errors
    /// As for every call.
    pub fn aim_turret(&mut self, yaw: f32, pitch: f32) -> Result<&mut Self> {
        let angles = (within("the yaw", yaw, ANY_ANGLE)?, within("the pitch", pitch, ANY_ANGLE)?);
        Ok(self.edit_extras(|Extras { turret, .. }| (turret.yaw, turret.pitch) = angles)?.wake())
    }

    /// Stops weighting the aim grid, which keeps its last weights.
    ///
    /// # Errors
    /// As for every call.
    pub fn stop_turret(&mut self) -> Result<&mut Self> {
        self.edit_extras(|extras| extras.turret = Turret::NONE)
    }
}

impl TreeState<'_> {
    /// How far look-at has turned.
    pub fn look_angle(&self) -> f32 {
        self.extras.look_at.angle
    }

    /// From 0 to 1: how far the game should tilt the body to the ground.
    pub fn prone_fraction(&self) -> f32 {
        self.extras.prone.fraction.weight(self.now)
    }

    /// It is, from [`enter_prone`](TreeCommands::enter_prone) until the fraction is back at 0.
    pub fn is_prone(&self) -> bool {
        self.extras.prone.is_on(self.now)
    }
}
