//! The records of clips' curves and of meshes' morph targets. A target's weight is the curve that has its name.

use super::tables::tables;
use super::validate::{Checked, Inspection, each, ensure, finite, index};
use super::{BankError, PHASE_ONE, Run, Tables};
use bytemuck::{Pod, Zeroable};

/// The largest magnitude of a curve's value or of a default weight. Sums and differences of those stay finite.
pub const MAX_CURVE_VALUE: f32 = 1e18;

tables! {
    CurveTables, CurveTablesBuf;
    /// For each clip, its run of `curves`. Clips past the end of this table have none.
    curve_runs: Run = b"CRUN", false;
    /// The curves of all clips.
    curves: Curve = b"CURV", false;
    /// The keys of all curves. Equal runs are shared.
    keys: CurveKey = b"CKEY", false;
    /// For each mesh, its run of `targets`. Meshes past the end of this table have none.
    target_runs: Run = b"MRUN", false;
    /// The morph targets of all meshes.
    targets: MorphTarget = b"MTGT", false;
    /// The deltas of all morph targets.
    deltas: MorphDelta = b"MDLT", false;
}

/// A named number that changes through a clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Curve {
    /// Into `names`. A clip's curves are in rising order of this, each name once.
    pub name: u32,
    /// Of `keys`: at least one, in order of phase. Two at one phase are a jump.
    pub keys: Run,
}

/// A curve's value at a phase. Keys are joined by straight lines, and the first and the last hold beyond them.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CurveKey {
    /// From 0 to [`PHASE_ONE`].
    pub phase: u32,
    /// Within ±[`MAX_CURVE_VALUE`].
    pub value: f32,
}

/// A change of a mesh's shape. At a weight `w`, each of its vertices moves by `(w − default_weight) × delta`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct MorphTarget {
    /// Into `names`: its own, and that of the curve which gives its weight.
    pub name: u32,
    /// The weight that the mesh's vertices already have.
    pub default_weight: f32,
    /// Of `deltas`, in rising order of vertex. Empty in a bank without geometry.
    pub deltas: Run,
}

/// What one unit of a morph target's weight adds to one vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct MorphDelta {
    /// Counted from the mesh's first vertex.
    pub vertex: u32,
    /// In the mesh's space, before skinning.
    pub position: [f32; 3],
    /// The normal is brought back to unit length once all targets are added.
    pub normal: [f32; 3],
}

impl<'a> Tables<'a> {
    /// The curves of a clip, in rising order of name.
    #[inline]
    pub fn curves_of(&self, clip: u32) -> &'a [Curve] {
        self.curves.curve_runs.get(clip as usize).map_or(&[], |run| run.of(self.curves.curves))
    }

    /// The value at a phase of a clip's curve, if it has one of that name. At a jump it is the later side. An additive
    /// clip's value is the difference that it adds. The result has the same bits on every machine.
    #[inline]
    pub fn curve_value(&self, clip: u32, name: u32, phase: u32) -> Option<f32> {
        let curves = self.curves_of(clip);
        let curve = &curves[curves.binary_search_by_key(&name, |curve| curve.name).ok()?];
        Some(curve.value(self.curves.keys, phase))
    }

    /// The morph targets of a mesh, in the source's order.
    #[inline]
    pub fn morph_targets_of(&self, mesh: u32) -> &'a [MorphTarget] {
        self.curves.target_runs.get(mesh as usize).map_or(&[], |run| run.of(self.curves.targets))
    }
}

impl Curve {
    /// Its value at a phase, given the table of `keys` that it was validated against.
    #[inline]
    pub fn value(&self, keys: &[CurveKey], phase: u32) -> f32 {
        let keys = self.keys.of(keys);
        let passed = keys.partition_point(|key| key.phase <= phase);
        if passed == 0 || passed == keys.len() {
            return keys[passed.saturating_sub(1)].value;
        }
        let (from, to) = (keys[passed - 1], keys[passed]);
        let alpha = f64::from(phase - from.phase) / f64::from(to.phase - from.phase);
        (f64::from(from.value) + (f64::from(to.value) - f64::from(from.value)) * alpha) as f32
    }
}

/// Makes `run` that of the clip or mesh at `index`. A table of runs need not go on past its last that is not empty.
pub fn record_run(runs: &mut Vec<Run>, index: u32, run: Run) {
    if run.len > 0 {
        runs.resize(runs.len().max(index as usize + 1), Run::default());
        runs[index as usize] = run;
    }
}

pub(super) fn validate(t: &Inspection) -> Result<(), BankError> {
    let own = &t.curves;
    if own.curve_runs.len() > t.clips.len() || own.target_runs.len() > t.meshes.len() {
        return Err(BankError::Damaged("it has curves or morph targets for clips or meshes that it lacks".into()));
    }
    each("curve", own.curves, |curve| {
        index(curve.name, t.names)?;
        let keys = t.walk(curve.keys, own.keys)?;
        let ends_in_the_clip = keys.last().is_some_and(|last| last.phase <= PHASE_ONE);
        ensure(ends_in_the_clip && keys.is_sorted_by_key(|key| key.phase), "the keys are missing or out of order")
    })?;
    each("curve key", own.keys, |key| in_range(key.value))?;
    each("run of curves", own.curve_runs, |&curves| {
        ensure(t.walk(curves, own.curves)?.is_sorted_by(|a, b| a.name < b.name), "the curves are out of order")
    })?;
    each("morph delta", own.deltas, |delta| finite(&delta.position).and(finite(&delta.normal)))?;
    each("morph target", own.targets, |target| {
        index(target.name, t.names)?;
        let deltas = t.walk(target.deltas, own.deltas)?;
        ensure(deltas.is_sorted_by(|a, b| a.vertex < b.vertex), "the deltas are out of order")?;
        in_range(target.default_weight)
    })?;
    for (mesh, &targets) in own.target_runs.iter().enumerate() {
        fits_mesh(t, mesh, targets).map_err(|fault| BankError::Damaged(format!("in mesh {mesh}, {fault}")))?;
    }
    Ok(())
}

fn in_range(value: f32) -> Checked {
    ensure(value.abs() <= MAX_CURVE_VALUE, "a number is too large or is not one")
}

fn fits_mesh(t: &Inspection, mesh: usize, targets: Run) -> Checked {
    let vertices = t.geometry.get(mesh).map_or(0, |geometry| geometry.vertices.len);
    let last_deltas = t.walk(targets, t.curves.targets)?.iter().filter_map(|it| it.deltas.of(t.curves.deltas).last());
    ensure(last_deltas.map(|delta| delta.vertex).all(|last| last < vertices), "a morph target's vertex is out of range")
}
