//! Read-only views of a clip's curves and a mesh's morph targets.

use super::info::{ClipInfo, MeshInfo};
use std::time::Duration;
use throng_formats::bank::{PHASE_ONE, curves as records};

/// A morph target of a mesh. Its weight is the curve that has its name.
///
/// [`MeshInfo::vertices`] already have every target at its default weight. To draw a weight, add
/// `(weight − default_weight) × delta` to each vertex that has a delta, normalise the normal, and then skin.
#[derive(Clone, Copy, Debug)]
pub struct MorphTargetInfo<'a> {
    name: &'a str,
    default_weight: f32,
    deltas: &'a [records::MorphDelta],
}

/// What one unit of a morph target's weight adds to one vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MorphDelta {
    /// A place among [`MeshInfo::vertices`].
    pub vertex: u32,
    /// In the mesh's space, before skinning.
    pub position: [f32; 3],
    /// Zero if the source has none.
    pub normal: [f32; 3],
}

impl<'a> MorphTargetInfo<'a> {
    /// Its name, which is also its curve's.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The weight that the source shows, and that the mesh's vertices have.
    pub fn default_weight(&self) -> f32 {
        self.default_weight
    }

    /// One for each vertex that it changes, in rising order of vertex; none if the bank was baked without geometry.
    pub fn deltas(&self) -> impl ExactSizeIterator<Item = MorphDelta> + use<'a> {
        self.deltas.iter().map(|&records::MorphDelta { vertex, position, normal }| MorphDelta {
            vertex,
            position,
            normal,
        })
    }
}

impl<'a> ClipInfo<'a> {
    /// The names of its curves, which include the weights of the morph targets that it animates.
    pub fn curves(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let t = self.bank.tables();
        t.curves_of(self.index).iter().map(|curve| t.name(curve.name))
    }

    /// The value of one of its curves at a time from its start, or `None` if it has no curve of that name. A time past the
    /// end gives the value at the end. An additive clip's value is the difference that it adds.
    pub fn curve_value(&self, name: &str, time: Duration) -> Option<f32> {
        let (t, duration) = (self.bank.tables(), self.duration().as_micros());
        let phase = time.as_micros().min(duration) * u128::from(PHASE_ONE) / duration.max(1);
        t.curve_value(self.index, t.find_name(name)?, phase as u32)
    }
}

impl<'a> MeshInfo<'a> {
    /// Its morph targets, in the source's order.
    pub fn morph_targets(&self) -> impl ExactSizeIterator<Item = MorphTargetInfo<'a>> + use<'a> {
        let t = self.bank.tables();
        t.morph_targets_of(self.index).iter().map(|target| MorphTargetInfo {
            name: t.name(target.name),
            default_weight: target.default_weight,
            deltas: target.deltas.of(t.curves.deltas),
        })
    }
}
