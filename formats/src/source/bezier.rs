//! The cubic Bézier curves of art tools, whose handles have a time as well as a value.

/// The value a `fraction` of the way in time from one key to the next. `reach` has the times of the two handles, as
/// fractions too, and `values` those of the first key, the handles and the second key.
pub fn value_at(reach: [f64; 2], values: [f64; 4], fraction: f64) -> f64 {
    evaluate(values, solve([0.0, reach[0], reach[1], 1.0], fraction)).0
}

/// The value and the slope of a cubic with these control points.
fn evaluate(points: [f64; 4], along: f64) -> (f64, f64) {
    let mix = |from: f64, to: f64| from + (to - from) * along;
    let [a, b, c] = [0, 1, 2].map(|at| mix(points[at], points[at + 1]));
    let (from, to) = (mix(a, b), mix(b, c));
    (mix(from, to), 3.0 * (to - from))
}

/// Where a rising cubic reaches `goal`. Newton's steps are kept inside a bracket, as a long handle makes it flat.
fn solve(points: [f64; 4], goal: f64) -> f64 {
    let (mut low, mut high, mut along) = (0.0, 1.0, goal);
    for _ in 0..64 {
        let (value, slope) = evaluate(points, along);
        if (value - goal).abs() < 1e-15 {
            break;
        }
        *(if value < goal { &mut low } else { &mut high }) = along;
        let next = along - (value - goal) / slope;
        along = if next > low && next < high { next } else { 0.5 * (low + high) };
    }
    along
}
