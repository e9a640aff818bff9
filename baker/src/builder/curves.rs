//! Writes a clip's curves and a mesh's morph targets.

use super::{Builder, finite};
use crate::Geometry;
use crate::steps::plan_clips::ClipPlan;
use crate::steps::reduce_curves::reduce;
use throng_formats::bank::curves::{Curve, CurveKey, MAX_CURVE_VALUE, MorphTarget, record_run};
use throng_formats::bank::{Clip, Run};
use throng_formats::source::scene::{MAX_KEYS, Mesh, Scene};
use throng_formats::source::{Place, SourceError};

impl Builder<'_> {
    /// `clip` is the next to be written.
    pub(super) fn write_curves(&mut self, scene: &Scene, plan: &ClipPlan, clip: &mut Clip) -> Result<(), SourceError> {
        let mut curves = Vec::new();
        let mut budget = MAX_KEYS;
        for (name, curve) in &plan.take.curves {
            let reference = plan.curve_reference.map_or(0.0, |(take, time)| {
                take.curves.get(name).map_or_else(|| scene.default_value(name), |curve| curve.sample(time))
            });
            let keys = reduce(curve, reference, plan.take.duration, &mut budget)
                .map_err(|why| plan.fault(format!("its curve `{name}` {why}")))?;
            clip.bytes += (size_of::<Curve>() + keys.len() * size_of::<CurveKey>()) as u32;
            let keys = self.shared.curve_keys.share(&mut self.tables.curves.keys, &keys);
            curves.push(Curve { name: self.name(name), keys });
        }
        curves.sort_by_key(|curve| curve.name);
        let run = Run::append(&mut self.tables.curves.curves, curves);
        record_run(&mut self.tables.curves.curve_runs, self.tables.clips.len() as u32, run);
        Ok(())
    }

    /// `mesh` is the next to be written.
    pub(super) fn write_morph_targets(&mut self, scene: &Scene, mesh: &Mesh) -> Result<(), SourceError> {
        let mut targets = Vec::new();
        for target in &mesh.targets {
            let default_weight = target.default_weight as f32;
            if default_weight.abs() > MAX_CURVE_VALUE {
                let message = format!("the weight of `{}` must lie within ±{MAX_CURVE_VALUE:e}", target.name);
                return Err(SourceError::new(&scene.file, Place::Part(format!("mesh `{}`", mesh.name)), message));
            }
            target.deltas.iter().try_for_each(|delta| finite(scene, [delta.position, delta.normal].as_flattened()))?;
            let deltas = if self.options.geometry == Geometry::Keep { &target.deltas[..] } else { &[] };
            let deltas = Run::append(&mut self.tables.curves.deltas, deltas.iter().copied());
            targets.push(MorphTarget { name: self.name(&target.name), default_weight, deltas });
        }
        let run = Run::append(&mut self.tables.curves.targets, targets);
        record_run(&mut self.tables.curves.target_runs, self.tables.meshes.len() as u32, run);
        Ok(())
    }
}
