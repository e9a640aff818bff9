//! Boxes for culling, made from what the baker measured, with no pose computed.

use super::{Span, View, query::absent};
use crate::core::layer::Layer;
use crate::core::model::layers_of;
use crate::pose::correction::{FootSettings, Kind};
use crate::{ActorId, Bounds, Result, Stage, Transform};
use throng_formats::bank::{NONE, Rig};

/// The reach of a pose that could be anywhere. Its square is still finite.
const ANYWHERE: f32 = 1e15;
/// Well above the weight at which the kernels show the rest pose in place of a clip.
const SURELY_SHOWN: f32 = 1e-4;

impl Span {
    /// A box in the actor's own space that holds it and its props at every time in the span.
    ///
    /// It is tight to the clip while one clip plays. A blend can reach where none of its clips does, and so can a
    /// correction, so then it is as large as the rig's reach. With a ragdoll it holds all of space, since only the host
    /// knows where the bodies are.
    ///
    /// # Errors
    /// If the id is stale, or the actor is not yet in the span.
    pub fn bounds(&self, actor: ActorId) -> Result<Bounds> {
        let mut whole: Option<Bounds> = None;
        if self.latest(actor)?.is_some() {
            self.visit_looks(actor.index, [self.start, self.end], &mut |look, _| {
                if look.models.len() > 0 {
                    let own = self.tree_bounds(actor.index, look, &mut 0);
                    whole = Some(whole.map_or(own, |whole| whole.union(own)));
                }
            });
        }
        whole.ok_or_else(|| absent(actor, self.end()))
    }

    /// The box of model `*next` and its descendants, in that model's space. Leaves `next` after the last of them.
    fn tree_bounds(&self, actor: u32, look: View, next: &mut usize) -> Bounds {
        let (t, models, place) = (self.bank.tables(), look.models(), *next);
        let (model, rig) = (&models[place], t.rigs.get(models[place].rig(t) as usize));
        let layers = layers_of(look.layers(), model.pose.into());
        let overlays = self.overlays_of(actor, models, model, self.end);
        let mut shown = layers.iter().chain(overlays).filter(|layer| !layer.has_faded_out(self.start));
        let corrected = rig.and_then(|rig| self.corrected_reach(actor, model.rig(t), rig));
        let (added, growth) = corrected.unwrap_or((0.0, 1.0));
        let of_clip = |clip: u32| Bounds::from_record(&t.clips[clip as usize].bounds);
        let own = match (rig, shown.next(), shown.next()) {
            (None, ..) => {
                t.meshes.get(model.mesh as usize).map_or(Bounds::ORIGIN, |mesh| Bounds::from_record(&mesh.bounds))
            }
            (Some(rig), None, _) if corrected.is_none() => of_clip(rig.rest),
            (Some(rig), Some(layer), None)
                if corrected.is_none() && layer.mask() == 0 && layer.stage == Stage::BASE && layer.is_live() =>
            {
                let least = layer.fade.weight(look.since.max(self.start)).min(layer.fade.target());
                if least < SURELY_SHOWN { of_clip(layer.clip).union(of_clip(rig.rest)) } else { of_clip(layer.clip) }
            }
            (Some(rig), ..) => {
                let added = layers.iter().map(|layer| self.added_reach(rig, layer)).sum::<f32>() + added;
                Bounds::ORIGIN.grown(((rig.reach + added) * growth).min(ANYWHERE))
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
                    let stretch = rig.map_or(1.0, |rig| rig.stretch) * growth;
                    own.grown((inner.transformed(&Transform(point.offset)).radius() * stretch).min(ANYWHERE))
                }
            });
        }
        bounds
    }

    /// What a layer can add to its rig's reach.
    fn added_reach(&self, rig: &Rig, layer: &Layer) -> f32 {
        let clip = &self.bank.tables().clips[layer.clip as usize];
        let weight = layer.fade.weight(self.start).max(layer.fade.target());
        match layer.stage {
            // Added scales multiply down a chain, and the bank does not say which joints have them.
            stage if (stage.is_reference() || stage.is_difference()) && clip.posed[2] != 0 => ANYWHERE,
            stage if stage.is_difference() => 2.0 * rig.reach * weight,
            _ => clip.added_reach * weight,
        }
    }

    /// What an actor's corrections can add to a rig's reach, and by what they can multiply that. None if it has none.
    fn corrected_reach(&self, actor: u32, number: u32, rig: &Rig) -> Option<(f32, f32)> {
        let entries = self.corrections.of(actor).iter().map(|entry| (entry, &self.corrections.shapes[entry.shape]));
        let entries = entries.filter(|(entry, shape)| shape.rig == number && entry.lasts(self.start));
        let effects = entries.map(|(entry, shape)| match (shape.kind, entry.extremes(self.start)) {
            (Kind::Footing | Kind::FootingOnGivenGround, values) => (FootSettings::of(&values).max_step_down, 1.0),
            (Kind::Override { in_model_space, rotation_only: false }, [_, _, _, _, x, y, z, sx, sy, sz, ..]) => {
                let growth = sx.max(sy).max(sz) / shape.scale_at_rest(&self.bank, in_model_space);
                ((x * x + y * y + z * z).sqrt() * rig.stretch.max(1.0), growth.max(1.0))
            }
            (Kind::Ragdoll, _) => (ANYWHERE, 1.0),
            // The reach allows for every joint to be turned any way.
            _ => (0.0, 1.0),
        });
        effects.reduce(|(added, growth), (more, factor)| (added + more, growth * factor))
    }
}
