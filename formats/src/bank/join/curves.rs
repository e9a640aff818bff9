//! Takes over the curves of clips and the morph targets of meshes.

use super::{Budget, Joiner, Output, Result, Side};
use crate::bank::curves::{Curve, CurveKey, MorphTarget, record_run};
use crate::bank::{CurveTables, Geometry, Run};

impl<'a> Side<'a> {
    /// Each of a clip's curves as its name in the joined bank and its keys, in order of that name.
    pub fn curves(&self, clip: u32, budget: &Budget) -> Result<Vec<(u32, &'a [CurveKey])>> {
        // The other tables are those of morph targets, which come with their meshes.
        let CurveTables { curve_runs: _, curves: _, keys, target_runs: _, targets: _, deltas: _ } = self.t.curves;
        let curve = |curve: &Curve| Ok((self.links.names[curve.name as usize], budget.read(curve.keys, keys)?));
        let mut curves = self.t.curves_of(clip).iter().map(curve).collect::<Result<Vec<_>>>()?;
        curves.sort_by_key(|&(name, _)| name);
        Ok(curves)
    }
}

impl Output<'_> {
    /// Gives a clip of the joined bank the curves of one of `from`.
    pub fn add_curves(&mut self, from: &Side, clip: u32, joined_clip: u32) -> Result<()> {
        let t = &mut self.tables.curves;
        let curves = from.curves(clip, self.budget)?.into_iter();
        let curves = curves.map(|(name, keys)| Curve { name, keys: self.runs.share(&mut t.keys, keys) });
        record_run(&mut t.curve_runs, joined_clip, Run::append(&mut t.curves, curves));
        Ok(())
    }
}

impl Joiner<'_> {
    /// Their deltas count only if both meshes have geometry.
    pub(super) fn has_same_morph_targets(&self, first_mesh: u32, second_mesh: u32) -> Result<bool> {
        let (first, second, budget) = (&self.first.t, &self.second.t, self.out.budget);
        let (known, own) = (first.morph_targets_of(first_mesh), second.morph_targets_of(second_mesh));
        let has_vertices = |mesh: Option<&Geometry>| mesh.is_some_and(|mesh| mesh.vertices.len > 0);
        let have_deltas = has_vertices(first.geometry.get(first_mesh as usize))
            && has_vertices(second.geometry.get(second_mesh as usize));
        budget.spend(own.len())?;
        for (known, own) in known.iter().zip(own) {
            let name = self.second.links.names[own.name as usize];
            if (known.name, known.default_weight) != (name, own.default_weight)
                || have_deltas
                    && known.deltas.of(first.curves.deltas) != budget.read(own.deltas, second.curves.deltas)?
            {
                return Ok(false);
            }
        }
        Ok(known.len() == own.len())
    }

    /// Gives a mesh of the joined bank the morph targets of one of the second.
    pub(super) fn add_morph_targets(&mut self, second_mesh: u32, joined_mesh: u32) -> Result<()> {
        let (second, t, budget) = (&self.second, &mut self.out.tables.curves, self.out.budget);
        let mut targets = Vec::new();
        for &MorphTarget { name, default_weight, deltas } in second.t.morph_targets_of(second_mesh) {
            budget.spend(size_of::<MorphTarget>())?;
            let deltas = Run::append(&mut t.deltas, budget.read(deltas, second.t.curves.deltas)?.iter().copied());
            targets.push(MorphTarget { name: second.links.names[name as usize], default_weight, deltas });
        }
        record_run(&mut t.target_runs, joined_mesh, Run::append(&mut t.targets, targets));
        Ok(())
    }
}
