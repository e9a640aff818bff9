//! From a span's layers to the instances of one frame. No key and no matrix is read.

use super::blend::{Blend, Term};
use super::table::{check_counts, point_address};
use super::{Instance, Instances};
use crate::core::layer::Layer;
use crate::core::model::{Model, NO_MODEL, Visibility, layers_of};
use crate::span::{Side, View};
use crate::{ActorId, Appearance, Error, ModelId, Result, Span, Stage, Time};
use throng_formats::bank::{NO_PARENT, NONE, PHASE_ONE, Tables};

/// How many actors ahead layers are asked for. Their looks are asked for twice as far ahead.
const LAYERS_AHEAD: usize = 16;
const ROOT: u32 = (NO_PARENT as u32) << 16;
const RIGID: [u32; 4] = [NONE, NONE, 0, 0];

/// A layer's clip, and its phase in the top 24 bits.
#[inline(always)]
fn place_of(t: &Tables, layer: &Layer, time: i64) -> [u32; 2] {
    const SCALE: u64 = (0xFFFF_FFFF << 32) / PHASE_ONE as u64;
    let phase = layer.shown_phase(&t.clips[layer.clip as usize], time);
    [layer.clip, ((u64::from(phase) * SCALE) >> 32) as u32 & !0xFF]
}

/// The [pose](Instance::pose) of a skinned model; none if it has a mask or an additive layer.
#[inline(always)]
fn pose_of(t: &Tables, layers: &[Layer], model: &Model, time: i64) -> Option<[u32; 4]> {
    let weight_of = |layer: &Layer| layer.fade.weight(time);
    let is_plain = |layer: &Layer| (layer.mask() == 0) & (layer.stage == Stage::BASE) && weight_of(layer) > 0.0;
    let ([[a, early], [b, late]], share) = match layers {
        [only] if is_plain(only) => ([place_of(t, only, time); 2], 0.0),
        [a, b] if is_plain(a) && is_plain(b) => {
            ([place_of(t, a, time), place_of(t, b, time)], weight_of(b) / (weight_of(a) + weight_of(b)))
        }
        _ => {
            let Blend { terms, has_partial_layers: false, .. } = Blend::of(layers, [time; 2]) else { return None };
            let rest = [t.rigs[model.rig(t) as usize].rest, 0];
            let place = |term: Term| term.layer.map_or(rest, |layer| place_of(t, layer, time));
            (terms.map(place), terms[1].total() / (terms[0].total() + terms[1].total()))
        }
    };
    let share = u32::from((share * 65_535.0 + 0.5) as u16);
    Some([a | model.skin << 20, b | model.skin >> 12 << 20, early | share & 0xFF, late | share >> 8])
}

impl Span {
    /// Fills `instances` with the shown models of some actors at a time in the span: in the list's order, and parents
    /// first. An actor that is not yet spawned at that time, or is no longer, has none.
    ///
    /// A pose is the two heaviest of its layers, without corrections. An actor is [left out](Instances::left_out) if it
    /// shows a mask or an additive layer, is attached or aimed, has a prop with an offset, or hides a mesh that something
    /// sits on.
    ///
    /// It runs on the calling thread. To use several, give each a part of the list and `Instances` of its own.
    ///
    /// # Errors
    /// If the time is outside the span, an id is stale, or there are 2³² actors or more.
    pub fn prepare_instances(&self, time: Time, actors: &[ActorId], instances: &mut Instances) -> Result<()> {
        let (time, t) = (self.check_time(time)?, self.bank.tables());
        u32::try_from(actors.len()).map_err(|_| Error::argument("too many actors for one list of instances"))?;
        check_counts(t)?;
        instances.list.clear();
        instances.appearances.clear();
        instances.left_out.clear();
        instances.list.reserve(actors.len());
        for (place, &actor) in actors.iter().enumerate() {
            if let Some([near, .., far]) = actors.get(place + LAYERS_AHEAD..=place + 2 * LAYERS_AHEAD) {
                crate::core::cache::prefetch(self.looks.as_ptr().wrapping_add(far.index()));
                if let Some(layer) = self.looks.get(near.index()).and_then(|look| self.layers.get(look.layers).last()) {
                    crate::core::cache::prefetch(std::ptr::from_ref(layer));
                }
            }
            let Some(look) = self.find_view(actor, time, Side::After)? else { continue };
            let (layers, models) = (look.layers(), look.models());
            if look.has_extras() && self.needs_exact_seats(look, time) {
                instances.left_out.push(place);
                continue;
            }
            let time = look.own_time(time);
            // Most plain actors are one skinned mesh, and need none of the bookkeeping for props.
            if let [model @ Model { joints: 1.., definition: NONE, .. }] = models
                && let Some(pose) = pose_of(t, layers, model, time)
            {
                instances.list.push(Instance { pose, actor: place as u32, mesh: model.mesh, point: NONE, seat: ROOT });
                continue;
            }
            let (first, first_appearance) = (instances.list.len(), instances.appearances.len());
            if self.add_models(place as u32, look, time, instances).is_none() {
                instances.list.truncate(first);
                instances.appearances.truncate(first_appearance);
                instances.left_out.push(place);
            }
        }
        Ok(())
    }

    /// Whether an actor is attached, aimed or has a prop with an offset, none of which instances can show.
    #[cold]
    fn needs_exact_seats(&self, look: View, time: i64) -> bool {
        let is_aimed = look.aims().iter().any(|aim| aim.angles(look.own_time(time)) != [0.0; 2]);
        is_aimed || !look.offsets().is_empty() || self.perch(look, time, Side::After).is_some()
    }

    /// Stops at the first model that instances cannot show.
    #[inline(never)]
    fn add_models(&self, actor: u32, look: View, time: i64, instances: &mut Instances) -> Option<()> {
        let (t, Instances { list, appearances, placed, .. }) = (self.bank.tables(), instances);
        let (layers, models) = (look.layers(), look.models());
        let (first, mut visibility) = (list.len(), Visibility::default());
        placed.resize(placed.len().max(models.len()), 0);
        for (place, model) in models.iter().enumerate() {
            if !visibility.shows(t, layers, place, model, time) {
                continue;
            }
            if model.has(Model::HIDDEN) {
                return None;
            }
            let (own, mut pose, mut seat, mut point) = ((list.len() - first) as u16, RIGID, ROOT, NONE);
            placed[place] = own;
            if model.joints > 0 {
                pose = pose_of(t, layers_of(layers, model.pose.into()), model, time)?;
            }
            if model.parent != NO_MODEL {
                seat = u32::from(model.joint) << 16 | u32::from(own - placed[usize::from(model.parent)]);
                point = if model.point == NONE { NONE } else { point_address(t, model.point) };
            }
            if model.definition != NONE {
                let (model, choices) = (ModelId::new(self.bank.tag(), model.definition), model.choices);
                appearances.push((list.len(), Appearance { model, choices }));
            }
            list.push(Instance { pose, actor, mesh: model.mesh, point, seat });
        }
        Some(())
    }
}
