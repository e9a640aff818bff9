//! What every reader does to a vertex's weights and colour.

use super::Vertex;

/// Sets vertices' weights, and counts those that it had to mend.
#[derive(Default)]
pub struct Weigher {
    cut: usize,
    unweighted: usize,
}

impl Weigher {
    /// Gives a vertex the four strongest of its `influences`, each a place in the skin and a weight above 0.
    pub fn weigh(&mut self, vertex: &mut Vertex, influences: &mut Vec<(u16, f64)>) {
        if influences.len() > 4 {
            influences.sort_by(|a, b| b.1.total_cmp(&a.1));
            influences.truncate(4);
            self.cut += 1;
        } else if influences.is_empty() {
            influences.push((0, 1.0));
            self.unweighted += 1;
        }
        let total: f64 = influences.iter().map(|(_, weight)| weight).sum();
        for (place, &(joint, weight)) in influences.iter().enumerate() {
            (vertex.joints[place], vertex.weights[place]) = (joint, (weight / total) as f32);
        }
    }

    /// One message for each kind of mending that was done.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let kinds = [
            (self.cut, "vertices with more than four joints keep the strongest four"),
            (self.unweighted, "vertices without weights follow the skin's first joint"),
        ];
        kinds.into_iter().filter(|(count, _)| *count > 0).map(|(count, message)| format!("{message} ({count})"))
    }
}

/// From linear light to sRGB, both from 0 to 1.
pub fn to_srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055 }
}
