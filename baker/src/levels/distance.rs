//! The distance between two surfaces: how far a point of either can be from the other.

use glam::Vec3;

/// A box is split until it has no more triangles than this.
const LEAF: usize = 4;
/// The most boxes that are looked into for one point. Those of long, thin triangles all overlap, and the work would grow
/// with the square of their number. Stopping early can only overstate the distance.
const MOST_BOXES: u32 = 200;

/// Triangles in a tree of boxes. The box at `n` holds those at `2n + 1` and `2n + 2`, which have half of its triangles each.
pub struct Surface {
    triangles: Vec<[Vec3; 3]>,
    boxes: Vec<[Vec3; 2]>,
    /// Where it is measured: each corner once, and each triangle's centre. Neighbours here are mostly near each other.
    points: Vec<Vec3>,
}

impl Surface {
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let (mut points, mut is_listed) = (Vec::new(), vec![false; positions.len()]);
        for corners in triangles.iter().map(|corners| corners.map(|at| at as usize)) {
            let new = corners.into_iter().filter(|&at| !std::mem::replace(&mut is_listed[at], true));
            points.extend(new.map(|at| positions[at]));
            points.push(corners.iter().map(|&at| positions[at]).sum::<Vec3>() / 3.0);
        }
        let mut triangles = Vec::from_iter(triangles.iter().map(|corners| corners.map(|at| positions[at as usize])));
        let mut boxes = vec![[Vec3::ZERO; 2]; 2 * triangles.len().div_ceil(LEAF).next_power_of_two()];
        split(&mut triangles, &mut boxes, 0);
        Self { triangles, boxes, points }
    }

    /// The farthest that a corner or the centre of a triangle of either surface is from the other, or `least` if that is
    /// more. Knowing `least` saves most of the work.
    pub fn distance(&self, other: &Self, least: f32) -> f32 {
        let mut most = least * least;
        for (from, to) in [(self, other), (other, self)].into_iter().filter(|(_, to)| !to.triangles.is_empty()) {
            let mut nearest = to.triangles[0];
            for &point in &from.points {
                // One point is near the last, so the last one's triangle is often near enough.
                let mut search = Search {
                    point,
                    enough: most,
                    squared: squared_distance(point, nearest),
                    nearest,
                    boxes_left: MOST_BOXES,
                };
                search.within(&to.triangles, &to.boxes, 0);
                (most, nearest) = (most.max(search.squared), search.nearest);
            }
        }
        most.sqrt().clamp(least, f32::MAX)
    }
}

fn split(triangles: &mut [[Vec3; 3]], boxes: &mut [[Vec3; 2]], node: usize) {
    let grow = |[low, high]: [Vec3; 2], &corner: &Vec3| [low.min(corner), high.max(corner)];
    let [low, high] = triangles.as_flattened().iter().fold([Vec3::MAX, Vec3::MIN], grow);
    boxes[node] = [low, high];
    if triangles.len() > LEAF {
        let (axis, half) = ((high - low).max_position(), triangles.len() / 2);
        let along = |[a, b, c]: &[Vec3; 3]| a[axis] + b[axis] + c[axis];
        triangles.select_nth_unstable_by(half, |one, other| along(one).total_cmp(&along(other)));
        let (lower, upper) = triangles.split_at_mut(half);
        split(lower, boxes, 2 * node + 1);
        split(upper, boxes, 2 * node + 2);
    }
}

/// Looks for the triangle that is nearest to a point. Distances are squared.
struct Search {
    point: Vec3,
    /// It stops at any triangle that is this near.
    enough: f32,
    squared: f32,
    nearest: [Vec3; 3],
    boxes_left: u32,
}

impl Search {
    fn within(&mut self, triangles: &[[Vec3; 3]], boxes: &[[Vec3; 2]], node: usize) {
        if self.squared <= self.enough || self.boxes_left == 0 {
            return;
        }
        self.boxes_left -= 1;
        if triangles.len() <= LEAF {
            for &triangle in triangles {
                let squared = squared_distance(self.point, triangle);
                if squared < self.squared {
                    (self.squared, self.nearest) = (squared, triangle);
                }
            }
            return;
        }
        let (lower, upper) = triangles.split_at(triangles.len() / 2);
        let gap = |node: usize| self.point.max(boxes[node][0]).min(boxes[node][1]).distance_squared(self.point);
        let mut halves = [(lower, 2 * node + 1), (upper, 2 * node + 2)].map(|(own, node)| (gap(node), own, node));
        if halves[1].0 < halves[0].0 {
            halves.reverse();
        }
        for (gap, own, node) in halves {
            if gap < self.squared {
                self.within(own, boxes, node);
            }
        }
    }
}

/// From a point to the triangle's face if it lies over that, and otherwise to the nearest edge.
fn squared_distance(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    let (normal, edges) = ((b - a).cross(c - a), [(a, b - a), (b, c - b), (c, a - c)]);
    if edges.iter().all(|&(start, edge)| edge.cross(point - start).dot(normal) > 0.0) {
        let height = (point - a).dot(normal.normalize_or_zero());
        return height * height;
    }
    let to_edge = |(start, edge): (Vec3, Vec3)| {
        let along = (point - start).dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE);
        point.distance_squared(start + edge * along.clamp(0.0, 1.0))
    };
    edges.into_iter().map(to_edge).fold(f32::MAX, f32::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A square of `side` × `side` cells, with each vertex at a height.
    fn field(side: u32, height: impl Fn(u32, u32) -> f32) -> Surface {
        let places = (0..=side).flat_map(|z| (0..=side).map(move |x| (x, z)));
        let positions =
            places.clone().map(|(x, z)| Vec3::new(x as f32 / side as f32, height(x, z), z as f32 / side as f32));
        let cells = places.filter(|&(x, z)| x < side && z < side).map(|(x, z)| z * (side + 1) + x);
        let triangles = cells.flat_map(|at| [[at, at + side + 1, at + 1], [at + 1, at + side + 1, at + side + 2]]);
        Surface::new(&Vec::from_iter(positions), &Vec::from_iter(triangles))
    }

    #[test]
    fn a_spike_is_found_from_either_side_wherever_it_is() {
        for (spike, cells) in [((0, 0), 1), ((7, 3), 5), ((13, 13), 9), ((1, 12), 23)] {
            let (flat, spiked) = (field(cells, |_, _| 0.0), field(13, |x, z| if (x, z) == spike { 0.25 } else { 0.0 }));
            for found in [flat.distance(&spiked, 0.0), spiked.distance(&flat, 0.1)] {
                assert!((found - 0.25).abs() < 1e-6, "{spike:?}: {found}");
            }
            assert_eq!(flat.distance(&spiked, 0.5), 0.5);
        }
    }

    #[test]
    fn a_point_beside_a_triangle_is_as_far_as_the_nearest_edge_or_corner() {
        let triangle = [Vec3::ZERO, Vec3::X, Vec3::Y];
        let points = [[0.2, 0.2, 3.0], [0.5, -3.0, 4.0], [4.0, -4.0, 0.0]];
        assert_eq!(points.map(|point| squared_distance(point.into(), triangle)), [9.0, 25.0, 25.0]);
        assert_eq!(squared_distance(Vec3::Y, [Vec3::ZERO; 3]), 1.0);
    }
}
