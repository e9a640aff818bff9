//! Gives further prop points to meshes that are in the bank already.

use super::Builder;
use glam::{DAffine3, DMat4, DQuat, Vec3};
use std::collections::BTreeMap;
use throng_formats::bank::curves::record_run;
use throng_formats::bank::{Bounds, Geometry, Matrix, Mesh, NONE, Point};
use throng_formats::source::zero_ad::Offset;

/// A matrix as the bank holds it.
pub fn stored(matrix: DAffine3) -> Matrix {
    let rows = DMat4::from(matrix).transpose().to_cols_array();
    // Adding 0 turns −0 into 0, so that equal matrices have equal bytes.
    std::array::from_fn(|at| rows[at] as f32 + 0.0)
}

/// The point called `name` that lies at an offset from another, and follows the same joint.
pub fn moved(from: &Point, name: u32, offset: &Offset) -> Point {
    let [x, y, z] = offset.degrees.map(|degrees| f64::from(degrees).to_radians());
    let rotation = DQuat::from_rotation_z(z) * DQuat::from_rotation_y(y) * DQuat::from_rotation_x(x);
    let own = DAffine3::from_rotation_translation(rotation, Vec3::from(offset.translation).as_dvec3());
    let columns = std::array::from_fn(|at| f64::from(from.offset[at % 3 * 4 + at / 3]));
    Point { name, joint: from.joint, offset: stored(DAffine3::from_cols_array(&columns) * own) }
}

impl Builder<'_> {
    /// Adds prop points to a mesh, in place of any that it has of the same names.
    pub fn put_points(&mut self, mesh: u32, points: &[Point]) {
        let record = &mut self.tables.meshes[mesh as usize];
        let old = record.points.of(&self.tables.points);
        let by_name: BTreeMap<_, _> = old.iter().chain(points).map(|point| (point.name, *point)).collect();
        let all = Vec::from_iter(by_name.into_values());
        if all != old {
            record.points = self.shared.points.share(&mut self.tables.points, &all);
        }
    }

    /// Adds a mesh that has another's skin and prop points, and nothing to draw.
    pub fn add_empty_mesh(&mut self, like: Mesh, name: &str) -> u32 {
        let name = self.name(name);
        self.tables.meshes.push(Mesh { name, mount: NONE, bounds: Bounds::default(), ..like });
        if !self.tables.geometry.is_empty() {
            self.tables.geometry.push(Geometry::default());
        }
        self.tables.meshes.len() as u32 - 1
    }

    /// Adds a mesh that shares all of another's data, and can then be given other prop points.
    pub fn copy_mesh(&mut self, mesh: u32, name: &str) -> u32 {
        let (name, tables, mesh) = (self.name(name), &mut self.tables, mesh as usize);
        for runs in [&mut tables.curves.target_runs, &mut tables.surfaces.level_runs] {
            let run = runs.get(mesh).copied().unwrap_or_default();
            record_run(runs, tables.meshes.len() as u32, run);
        }
        tables.geometry.extend(tables.geometry.get(mesh).copied());
        tables.meshes.push(Mesh { name, ..tables.meshes[mesh] });
        tables.meshes.len() as u32 - 1
    }
}
