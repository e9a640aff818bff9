//! Boxes for culling, made from what the baker measured, with no pose computed.

use super::{Look, Span, query::absent};
use crate::layer::Layer;
use crate::model::layers_of;
use crate::{ActorId, Bounds, Result, Stage, Transform};
use throng_formats::bank::NONE;

impl Span {
    /// A box in the actor's own space that holds it and its props at every time in the span.
    ///
    /// It is tight to the clip while one clip plays. A blend can reach where none of its clips does, so during one it is
    /// as large as the rig's reach.
    ///
    /// # Errors
    /// If the id is stale, or the actor is not yet in the span.
    pub fn bounds(&self, actor: ActorId) -> Result<Bounds> {
        let looks = self.history(self.latest(actor)?).filter(|look| look.models.len() > 0);
        looks
            .map(|look| self.tree_bounds(actor.index, look, &mut 0))
            .reduce(Bounds::union)
            .ok_or_else(|| absent(actor, self.end()))
    }

    /// The box of model `*next` and its descendants, in that model's space. Leaves `next` after the last of them.
    fn tree_bounds(&self, actor: u32, look: &Look, next: &mut usize) -> Bounds {
        let (t, models, place) = (self.bank.tables(), self.models.get(look.models), *next);
        let (model, rig) = (&models[place], t.rigs.get(models[place].rig(t) as usize));
        let layers = layers_of(self.layers.get(look.layers), model.pose.into());
        let mut shown =
            layers.iter().chain(self.overlays_of(actor, model)).filter(|layer| !layer.has_faded_out(self.start));
        let own = match (rig, shown.next(), shown.next()) {
            (None, ..) => {
                t.meshes.get(model.mesh as usize).map_or(Bounds::ORIGIN, |mesh| Bounds::from_record(&mesh.bounds))
            }
            (Some(rig), None, _) => Bounds::from_record(&t.clips[rig.rest as usize].bounds),
            (Some(_), Some(layer), None) if layer.mask == 0 && layer.stage == Stage::BASE && layer.is_live() => {
                Bounds::from_record(&t.clips[layer.clip as usize].bounds)
            }
            (Some(rig), ..) => {
                let added = |layer: &Layer| {
                    t.clips[layer.clip as usize].added_reach * layer.fade.weight(self.start).max(layer.fade.target())
                };
                Bounds::ORIGIN.grown(rig.reach + layers.iter().map(added).sum::<f32>())
            }
        };
        let mut bounds = own;
        *next += 1;
        while let Some(prop) = models.get(*next).filter(|prop| usize::from(prop.parent) == place) {
            let inner = self.tree_bounds(actor, look, next);
            bounds = bounds.union(match t.points.get(prop.point as usize) {
                None => inner,
                Some(point) if point.joint == NONE => inner.transformed(&Transform(point.offset)),
                // The joint is somewhere in the parent's box, and may be turned any way.
                Some(point) => {
                    own.grown(inner.transformed(&Transform(point.offset)).radius() * rig.map_or(1.0, |rig| rig.stretch))
                }
            });
        }
        bounds
    }
}
