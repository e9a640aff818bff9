//! What every reader does to a vertex's weights, texture coordinates and colour.

use super::Vertex;
use glam::DVec4;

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

/// Takes 0 for a weight, normal, texture coordinate or colour that is NaN or infinite. Exporters write those where they
/// divide by 0, and the rest of such a mesh is sound.
#[derive(Default)]
pub struct Mender {
    count: usize,
}

impl Mender {
    /// The number, or 0 if it is not finite as a 32-bit float.
    pub fn finite(&mut self, number: f64) -> f64 {
        let is_finite = (number as f32).is_finite();
        self.count += usize::from(!is_finite);
        if is_finite { number } else { 0.0 }
    }

    /// The same for a number in a text file. `None` if the word is no number at all.
    pub fn parse(&mut self, word: &str) -> Option<f64> {
        // Microsoft's C library prints `-nan(ind)`, `1.#QNAN`, `-1.#IND00` and `1.#INF`.
        let is_microsofts = || ["nan(", "1.#"].iter().any(|start| word.trim_start_matches('-').starts_with(start));
        let number = word.parse().ok().or_else(|| is_microsofts().then_some(f64::NAN))?;
        Some(self.finite(number))
    }

    /// A message, if any number was replaced.
    pub fn warning(&self) -> Option<String> {
        let what = "weights, normals, texture coordinates or colours";
        (self.count > 0).then(|| format!("{what} that are NaN or infinite are taken as 0 ({})", self.count))
    }
}

/// Texture coordinates that count from the bottom of an image, as a bank has them: from the top.
pub fn flip_v([u, v]: [f32; 2]) -> [f32; 2] {
    [u, 1.0 - v]
}

/// A vertex's own colour times its material's, both in linear light, as sRGB bytes with a linear alpha.
pub fn vertex_colour(own: DVec4, material: DVec4) -> [u8; 4] {
    let linear = (own * material).clamp(DVec4::ZERO, DVec4::ONE);
    let encode = |it: f64| if it <= 0.003_130_8 { 12.92 * it } else { 1.055 * libm::pow(it, 1.0 / 2.4) - 0.055 };
    linear.truncate().map(encode).extend(linear.w).to_array().map(|channel| (channel * 255.0).round() as u8)
}

/// From sRGB to linear light. Alpha stays as it is.
pub fn from_srgb(colour: DVec4) -> DVec4 {
    let decode = |it: f64| if it <= 0.04045 { it / 12.92 } else { libm::pow((it + 0.055) / 1.055, 2.4) };
    colour.truncate().map(decode).extend(colour.w)
}
