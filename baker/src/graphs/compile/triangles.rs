//! The Delaunay triangulation of a blend's few samples, by trying every triangle.

type Point = [f64; 2];

/// Twice the area, which is positive if the corners run anticlockwise.
fn area(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

fn squared_distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1])
}

/// Whether a point is clearly inside the circle through an anticlockwise triangle's corners.
fn is_encircled([a, b, c]: [Point; 3], point: Point) -> bool {
    let terms = [(a, b, c), (b, c, a), (c, a, b)].map(|(a, b, c)| squared_distance(a, point) * area(point, b, c));
    terms.iter().sum::<f64>() > 1e-12 * terms.iter().map(|term| term.abs()).sum::<f64>()
}

/// Anticlockwise triangles, and then the edges of their hull, which name their second corner twice. Samples on one line
/// give only edges. Of samples that coincide, the first counts.
pub(super) fn facets(positions: &[[f32; 2]]) -> Vec<[u8; 3]> {
    let at = |place: u8| positions[usize::from(place)].map(f64::from);
    let mut used =
        Vec::from_iter((0..positions.len() as u8).filter(|&place| (0..place).all(|other| at(other) != at(place))));
    let edges_of = |[a, b, c]: [u8; 3]| [[a, b], [b, c], [c, a]];
    let is_beyond = |own: [u8; 3], other: [u8; 3]| {
        edges_of(own).iter().any(|&[a, b]| other.iter().all(|&c| c == a || c == b || area(at(a), at(b), at(c)) <= 0.0))
    };
    let mut triangles: Vec<[u8; 3]> = Vec::new();
    for (first, &a) in used.iter().enumerate() {
        for (&b, &c) in used[first + 1..].iter().flat_map(|b| used[first + 1..].iter().map(move |c| (b, c))) {
            let (triangle, corners) = ([a, b, c], [a, b, c].map(at));
            let size = squared_distance(at(a), at(b)).max(squared_distance(at(a), at(c)));
            // Samples on one circle, as in a square, allow triangles that overlap. The first of those is taken.
            if area(at(a), at(b), at(c)) > 1e-6 * size
                && !used.iter().any(|&other| is_encircled(corners, at(other)))
                && triangles.iter().all(|&other| is_beyond(triangle, other) || is_beyond(other, triangle))
            {
                triangles.push(triangle);
            }
        }
    }
    let edges = Vec::from_iter(triangles.iter().flat_map(|&triangle| edges_of(triangle)));
    if triangles.is_empty() {
        let end = used
            .iter()
            .copied()
            .max_by(|&a, &b| squared_distance(at(a), at(0)).total_cmp(&squared_distance(at(b), at(0))));
        let end = at(end.unwrap_or(0));
        used.sort_by(|&a, &b| squared_distance(at(a), end).total_cmp(&squared_distance(at(b), end)));
        return used.windows(2).map(|pair| [pair[0], pair[1], pair[1]]).collect();
    }
    triangles.extend(edges.iter().filter(|&&[a, b]| !edges.contains(&[b, a])).map(|&[a, b]| [a, b, b]));
    triangles
}
