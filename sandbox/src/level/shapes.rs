//! Navmesh polygons and upright boxes, in `f64` with +Z up.

use glam::{DVec2, DVec3};

/// The lowest and the highest corner.
pub type Extent = [DVec3; 2];

/// A corner may be so far off its polygon's plane, or inside its outline, as files round their numbers.
const SLACK: f64 = 0.01;

pub struct Polygon {
    /// Anticlockwise, seen from above.
    pub corners: Vec<DVec3>,
    /// The rise along x and along y. None if it covers no ground.
    slope: Option<DVec2>,
}

impl Polygon {
    /// Also tells what is odd about it.
    pub fn new(mut corners: Vec<DVec3>) -> (Self, Option<&'static str>) {
        let first = corners[0];
        let normal: DVec3 = corners.windows(2).map(|pair| (pair[0] - first).cross(pair[1] - first)).sum();
        let slope = (normal.z.abs() > 1e-12 * normal.length()).then(|| -normal.truncate() / normal.z);
        let is_off = |slope: DVec2| {
            corners.iter().any(|&corner| (slope.dot((corner - first).truncate()) + first.z - corner.z).abs() > SLACK)
        };
        let flaw = match slope {
            None => Some("it covers no ground, so only its edges count"),
            Some(slope) if is_off(slope) => Some("it is not planar, so it gets its mean slope"),
            Some(_) => (normal.z < 0.0).then_some("it runs clockwise, and is turned over"),
        };
        if normal.z < 0.0 {
            corners[1..].reverse();
        }
        (Self { corners, slope }, flaw)
    }

    fn edges(&self) -> impl Iterator<Item = (DVec3, DVec3)> + Clone {
        let ends = self.corners.iter().cycle().skip(1);
        self.corners.iter().zip(ends).map(|(&from, &to)| (from, to - from))
    }

    /// Whether it turns left at every corner, and goes round once.
    pub fn is_convex(&self) -> bool {
        let edges = self.edges().map(|(_, along)| along.truncate()).filter(|along| along.length() > 1e-9);
        let pairs = edges.clone().zip(edges.cycle().skip(1));
        let turn = |(before, after): (DVec2, DVec2)| libm::atan2(before.perp_dot(after), before.dot(after));
        let turns_left =
            pairs.clone().all(|(before, after)| before.perp_dot(after) >= -SLACK * (before + after).length());
        turns_left && (self.slope.is_none() || pairs.map(turn).sum::<f64>() < 7.0)
    }

    pub fn extent(&self) -> Extent {
        let [low, high] =
            self.corners.iter().fold([self.corners[0]; 2], |[low, high], &corner| [low.min(corner), high.max(corner)]);
        // The mean plane of one that is not planar may pass above or below its corners.
        let heights = self.corners.iter().filter_map(|corner| self.on_plane(corner.truncate()));
        heights.fold([low, high], |[low, high], point| [low.min(point), high.max(point)])
    }

    fn on_plane(&self, point: DVec2) -> Option<DVec3> {
        self.slope.map(|slope| point.extend(self.corners[0].z + slope.dot(point - self.corners[0].truncate())))
    }

    /// Its point that is nearest in plan view.
    pub fn nearest(&self, point: DVec2) -> DVec3 {
        let is_inside = self.edges().all(|(from, along)| along.truncate().perp_dot(point - from.truncate()) >= 0.0);
        self.on_plane(point).filter(|_| is_inside).unwrap_or_else(|| {
            let on_edges = self.edges().map(|(from, along)| {
                let share = (point - from.truncate()).dot(along.truncate())
                    / along.truncate().length_squared().max(f64::MIN_POSITIVE);
                from + along * share.clamp(0.0, 1.0)
            });
            let distance = |near: &DVec3| near.truncate().distance_squared(point);
            on_edges.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(self.corners[0])
        })
    }
}

/// An upright box.
#[derive(Clone, Copy)]
pub struct Block {
    pub centre: DVec3,
    half: DVec3,
    /// Its own x axis.
    across: DVec2,
}

impl Block {
    /// `yaw` is in radians.
    pub fn new(centre: DVec3, half: DVec3, yaw: f64) -> Self {
        let (sin, cos) = libm::sincos(yaw);
        Self { centre, half, across: DVec2::new(cos, sin) }
    }

    /// The one around some points that has this x axis.
    pub fn around(points: &[DVec3], across: DVec2) -> Self {
        let local = points
            .iter()
            .map(|point| DVec3::new(across.dot(point.truncate()), across.perp_dot(point.truncate()), point.z));
        let [low, high] = local.fold([DVec3::MAX, DVec3::MIN], |[low, high], point| [low.min(point), high.max(point)]);
        let middle = low.midpoint(high);
        Self { centre: across.rotate(middle.truncate()).extend(middle.z), half: (high - low) / 2.0, across }
    }

    pub fn ground_area(&self) -> f64 {
        4.0 * self.half.x * self.half.y
    }

    /// How far a point lies from the nearest of its corners.
    pub fn distance_to_corner(&self, point: DVec3) -> f64 {
        let offset = point - self.centre;
        (DVec3::new(self.across.dot(offset.truncate()), self.across.perp_dot(offset.truncate()), offset.z).abs()
            - self.half)
            .length()
    }

    /// How far it reaches from its centre along a level direction.
    fn reach(&self, axis: DVec2) -> f64 {
        self.half.x * self.across.dot(axis).abs() + self.half.y * self.across.perp_dot(axis).abs()
    }

    pub fn extent(&self) -> Extent {
        let reach = DVec3::new(self.reach(DVec2::X), self.reach(DVec2::Y), self.half.z);
        [self.centre - reach, self.centre + reach]
    }

    /// Its outline in plan view, anticlockwise.
    pub fn corners(&self) -> [DVec2; 4] {
        let signs = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(DVec2::from);
        signs.map(|signs| self.centre.truncate() + self.across.rotate(signs * self.half.truncate()))
    }

    /// How far one would have to move to clear the other; below 0 if it is clear.
    pub fn overlap(&self, other: &Self) -> f64 {
        let (offset, axes) =
            (other.centre - self.centre, [self.across, self.across.perp(), other.across, other.across.perp()]);
        let level = axes.map(|axis| self.reach(axis) + other.reach(axis) - offset.truncate().dot(axis).abs());
        level.into_iter().fold(self.half.z + other.half.z - offset.z.abs(), f64::min)
    }

    /// The middle of the ground that two overlapping boxes share.
    pub fn contact(&self, other: &Self) -> DVec2 {
        let mut outline = self.corners().to_vec();
        for outwards in [other.across, other.across.perp(), -other.across, -other.across.perp()] {
            let beyond = |point: DVec2| (point - other.centre.truncate()).dot(outwards) - other.reach(outwards);
            let edges = outline.iter().zip(outline.iter().cycle().skip(1)).flat_map(|(&from, &to)| {
                let (before, after) = (beyond(from), beyond(to));
                [
                    (before <= 0.0).then_some(from),
                    (before * after < 0.0).then(|| from.lerp(to, before / (before - after))),
                ]
            });
            outline = edges.flatten().collect();
        }
        if outline.is_empty() { self.centre.truncate() } else { outline.iter().sum::<DVec2>() / outline.len() as f64 }
    }
}
