//! Curves and morph targets, from each format and through each step.

mod fbx;
mod gltf;
mod settings;
mod steps;

use crate::decoder::Decoder;
use crate::gltf_file::Gltf;
use glam::{DVec3, Vec3};
use serde_json::json;

/// Where the vertices of [`face`] are with no target added. Their normals are +Z.
const BASE: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// What each target of [`face`] adds to the position, and to the normal, of the vertex with its own index.
const DELTAS: [[[f64; 3]; 2]; 2] = [[[0.0, 0.5, 2.0], [1.0, 0.0, 0.0]], [[-3.0, 0.0, 0.25], [0.0, 0.5, 0.5]]];

/// Adds a triangle with two morph targets to a file, and gives its node. `node` may give it a skin.
pub fn face(file: &mut Gltf, node: serde_json::Value, names: [&str; 2]) -> usize {
    let follows: &[u8] = if node.get("skin").is_some() { &[0, 1, 2] } else { &[] };
    let node = file.mesh(node, &BASE, follows);
    let targets = [0, 1].map(|target| {
        let [position, normal] =
            DELTAS[target].map(|delta| file.floats(&[0, 1, 2].map(|at| if at == target { delta } else { [0.0; 3] })));
        json!({"POSITION": position, "NORMAL": normal})
    });
    let normals = file.floats(&[[0.0, 0.0, 1.0]; 3]);
    let mesh = file.json["meshes"].as_array_mut().unwrap().last_mut().unwrap();
    mesh["extras"] = json!({"targetNames": names});
    mesh["primitives"][0]["attributes"]["NORMAL"] = normals.into();
    mesh["primitives"][0]["targets"] = json!(targets);
    node
}

/// The position and the normal of each vertex of [`face`] at some weights, as glTF defines them.
fn face_at(weights: [f64; 2]) -> Vec<[DVec3; 2]> {
    let vertex = |at: usize| {
        let [position, normal] =
            DELTAS.get(at).map_or([DVec3::ZERO; 2], |it| it.map(|it| DVec3::from(it) * weights[at]));
        [DVec3::from(BASE[at]) + position, (DVec3::Z + normal).normalize()]
    };
    (0..3).map(vertex).collect()
}

/// Animates both weights of a [`face`]. A spline has three rows for each time.
fn animate(file: &mut Gltf, node: usize, mode: &str, times: &[f64], rows: &[[f64; 2]]) {
    file.curve(node, "weights", mode, times, rows.as_flattened().as_chunks::<1>().0);
}

#[track_caller]
fn assert_same_shape(found: &[[DVec3; 2]], expected: &[[DVec3; 2]]) {
    let is_near = |(a, b): (&DVec3, &DVec3)| a.abs_diff_eq(*b, 1e-5);
    let same = found.len() == expected.len() && found.as_flattened().iter().zip(expected.as_flattened()).all(is_near);
    assert!(same, "{found:?} is not {expected:?}");
}

impl Decoder {
    fn clip_index(&self, clip: &str) -> u32 {
        self.tables().clips.iter().position(|other| std::ptr::eq(other, self.clip(clip))).unwrap() as u32
    }

    fn mesh_index(&self, mesh: &str) -> u32 {
        self.tables().meshes.iter().position(|other| std::ptr::eq(other, self.mesh(mesh))).unwrap() as u32
    }

    /// In order of name, each with its count of keys.
    pub fn curves(&self, clip: &str) -> Vec<(&str, u32)> {
        let curves = self.tables().curves_of(self.clip_index(clip)).iter();
        let mut curves = Vec::from_iter(curves.map(|curve| (self.tables().name(curve.name), curve.keys.len)));
        curves.sort();
        curves
    }

    #[track_caller]
    pub fn curve(&self, clip: &str, curve: &str, seconds: f64) -> f64 {
        let (name, phase) = (self.tables().find_name(curve).unwrap(), Self::phase(self.clip(clip), seconds));
        self.tables().curve_value(self.clip_index(clip), name, phase).unwrap().into()
    }

    /// Checks a curve at each whole millisecond of its clip.
    #[track_caller]
    pub fn assert_curve(&self, clip: &str, curve: &str, tolerance: f64, expected: impl Fn(f64) -> f64) {
        for time in (0..=self.clip(clip).duration_us / 1000).map(|step| f64::from(step) / 1000.0) {
            let (found, expected) = (self.curve(clip, curve, time), expected(time));
            assert!((found - expected).abs() <= tolerance, "`{curve}` is {found} at {time} s, and not {expected}");
        }
    }

    /// The names and the default weights.
    pub fn targets(&self, mesh: &str) -> Vec<(&str, f32)> {
        let targets = self.tables().morph_targets_of(self.mesh_index(mesh)).iter();
        targets.map(|target| (self.tables().name(target.name), target.default_weight)).collect()
    }

    /// Each vertex's position and normal at a weight for each target, as docs/bank-format.md says to find them.
    fn morphed(&self, mesh: &str, weights: &[f64]) -> Vec<[DVec3; 2]> {
        let (t, mesh) = (self.tables(), self.mesh_index(mesh));
        let widen = |pair: [[f32; 3]; 2]| pair.map(|vector| Vec3::from(vector).as_dvec3());
        let stored = t.geometry[mesh as usize].vertices.of(t.vertices).iter();
        let mut vertices = Vec::from_iter(stored.map(|vertex| widen([vertex.position, vertex.normal])));
        assert_eq!(t.morph_targets_of(mesh).len(), weights.len());
        for (target, weight) in t.morph_targets_of(mesh).iter().zip(weights) {
            for delta in target.deltas.of(t.curves.deltas) {
                for (part, delta) in
                    vertices[delta.vertex as usize].iter_mut().zip(widen([delta.position, delta.normal]))
                {
                    *part += delta * (weight - f64::from(target.default_weight));
                }
            }
        }
        vertices.into_iter().map(|[position, normal]| [position, normal.normalize_or_zero()]).collect()
    }
}
