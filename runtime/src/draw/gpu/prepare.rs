//! From a span's layers to instances. No key and no matrix is read.

use super::table::point_address;
use super::{Instance, Instances};
use crate::core::layer::Layer;
use crate::core::model::{Model, NO_MODEL, Visibility, layers_of};
use crate::span::{Side, View};
use crate::{ActorId, Appearance, Bank, Error, ModelId, Result, Span, Stage, Time, Transform};
use throng_formats::bank::{NO_PARENT, NONE, PHASE_ONE, Tables};

/// How many actors ahead layers are asked for. Their looks are asked for twice as far ahead.
const LAYERS_AHEAD: usize = 16;
/// In a seat: it is on no joint.
const NO_JOINT: u16 = u16::MAX;
const ROOT: u32 = (NO_JOINT as u32) << 16;
const RIGID: [u32; 4] = [NONE, NONE, 0, 0];

/// Short cuts into one bank.
#[derive(Debug, Default)]
pub(super) struct Index {
    bank: Option<u64>,
    /// For each clip, the skin of its first finished clip, and that clip. Most have no other.
    first_finished: Vec<[u32; 2]>,
    /// For each skin, where its rig's joints start in `seats`.
    first_seat: Vec<usize>,
    /// The matrix of a palette that gives each joint, or `NO_JOINT`.
    seats: Vec<u16>,
    /// For each model of the actor in hand, its instance, counted from the actor's first.
    placed: Vec<u16>,
}

impl Index {
    #[cold]
    fn of(bank: &Bank) -> Self {
        let (t, mut index) = (bank.tables(), Self { bank: Some(bank.content_hash()), ..Self::default() });
        let firsts = t.finished_runs.iter().map(|run| run.indices().next());
        index.first_finished.extend(firsts.map(|at| at.map_or([NONE; 2], |at| [t.finished[at as usize].skin, at])));
        for skin in t.skins {
            let first = index.seats.len();
            index.first_seat.push(first);
            index.seats.resize(first + t.rigs[skin.rig as usize].joints.len as usize, NO_JOINT);
            for (place, entry) in (0..).zip(skin.joints.of(t.skin_joints)) {
                if Transform(entry.inverse_bind).inverse().is_some() {
                    index.seats[first + entry.joint as usize] = place;
                }
            }
        }
        index
    }

    /// A layer's finished clip, and its phase in the top 24 bits.
    #[inline(always)]
    fn place(&self, t: &Tables, layer: &Layer, skin: u32, time: i64) -> Option<[u32; 2]> {
        const SCALE: u64 = (0xFFFF_FFFF << 32) / PHASE_ONE as u64;
        let &[first_skin, first] = self.first_finished.get(layer.clip as usize)?;
        let finished = if first_skin == skin { first } else { t.find_finished(layer.clip, skin)? };
        let phase = layer.shown_phase(&t.clips[layer.clip as usize], time);
        Some([finished, ((u64::from(phase) * SCALE) >> 32) as u32 & !0xFF])
    }

    /// The two heaviest of a skinned model's layers; none if finished palettes cannot show them.
    #[inline(always)]
    fn pose(&self, t: &Tables, layers: &[Layer], model: &Model, time: i64) -> Option<[u32; 4]> {
        let weight_of = |layer: &Layer| layer.fade.weight(time);
        let is_plain = |layer: &Layer| (layer.mask() == 0) & (layer.stage == Stage::BASE);
        let [first, second] = match layers {
            [only] if is_plain(only) && weight_of(only) > 0.0 => return self.single(t, only, model, time),
            [a, b] if is_plain(a) & is_plain(b) && weight_of(a) > 0.0 && weight_of(b) > 0.0 => [a, b],
            _ => {
                let mut heaviest = [(0.0, None); 2];
                for (weight, layer) in layers.iter().map(|layer| (weight_of(layer), layer)) {
                    if weight > 0.0 && !is_plain(layer) {
                        return None;
                    } else if weight > heaviest[0].0 {
                        heaviest = [(weight, Some(layer)), heaviest[0]];
                    } else if weight > heaviest[1].0 {
                        heaviest[1] = (weight, Some(layer));
                    }
                }
                match heaviest.map(|(_, layer)| layer) {
                    [Some(first), Some(second)] => [first, second],
                    [Some(only), None] => return self.single(t, only, model, time),
                    _ => {
                        let rest = t.find_finished(t.rigs[model.rig(t) as usize].rest, model.skin)?;
                        return Some([rest, rest, 0, 0]);
                    }
                }
            }
        };
        let ([a, early], [b, late]) =
            (self.place(t, first, model.skin, time)?, self.place(t, second, model.skin, time)?);
        let share = u32::from((weight_of(second) / (weight_of(first) + weight_of(second)) * 65_535.0 + 0.5) as u16);
        Some([a, b, early | share & 0xFF, late | share >> 8])
    }

    #[inline(always)]
    fn single(&self, t: &Tables, layer: &Layer, model: &Model, time: i64) -> Option<[u32; 4]> {
        self.place(t, layer, model.skin, time).map(|[clip, phase]| [clip, clip, phase, phase])
    }

    /// The matrix of its parent's palette that a prop sits on; none if the palette lacks that joint.
    fn seat(&self, t: &Tables, parent: &Model, joint: u16) -> Option<u16> {
        if joint == NO_PARENT {
            return Some(NO_JOINT);
        }
        let joints = t.rigs.get(parent.rig(t) as usize)?.joints.len as usize;
        let seats = &self.seats[self.first_seat[parent.skin as usize]..][..joints];
        seats.get(usize::from(joint)).copied().filter(|&seat| seat != NO_JOINT)
    }
}

impl Span {
    /// Fills `instances` with the shown models of some actors at a time in the span: in the list's order, and parents
    /// first. An actor that is not yet spawned at that time, or is no longer, has none.
    ///
    /// A pose is the two heaviest of its layers, without corrections. An actor is [left out](Instances::left_out) if it
    /// shows a mask, a stage other than the base or a clip with no finished palettes, or if a prop sits on a joint that
    /// its parent's skin lacks. So is one that is attached or aimed, has a prop with an offset, or hides a mesh that
    /// something sits on.
    ///
    /// It runs on the calling thread. To use several, give each a part of the list and `Instances` of its own.
    ///
    /// # Errors
    /// If the time is outside the span, an id is stale, or there are 2³² actors or more.
    pub fn prepare_instances(&self, time: Time, actors: &[ActorId], instances: &mut Instances) -> Result<()> {
        let (time, t) = (self.check_time(time)?, self.bank.tables());
        u32::try_from(actors.len()).map_err(|_| Error::argument("too many actors for one list of instances"))?;
        if instances.index.bank != Some(self.bank.content_hash()) {
            instances.index = Index::of(&self.bank);
        }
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
                && let Some(pose) = instances.index.pose(t, layers, model, time)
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

    /// Stops at the first model that finished palettes cannot show.
    #[inline(never)]
    fn add_models(&self, actor: u32, look: View, time: i64, instances: &mut Instances) -> Option<()> {
        let (t, Instances { list, appearances, index, .. }) = (self.bank.tables(), instances);
        let (layers, models) = (look.layers(), look.models());
        let (first, mut visibility) = (list.len(), Visibility::default());
        index.placed.resize(index.placed.len().max(models.len()), 0);
        for (place, model) in models.iter().enumerate() {
            if !visibility.shows(t, layers, place, model, time) {
                continue;
            }
            if model.has(Model::HIDDEN) {
                return None;
            }
            let (own, mut pose, mut seat, mut point) = ((list.len() - first) as u16, RIGID, ROOT, NONE);
            index.placed[place] = own;
            if model.joints > 0 {
                pose = index.pose(t, layers_of(layers, model.pose.into()), model, time)?;
            }
            if model.parent != NO_MODEL {
                let parent = usize::from(model.parent);
                seat = u32::from(index.seat(t, &models[parent], model.joint)?) << 16
                    | u32::from(own - index.placed[parent]);
                point = if model.point == NONE { NONE } else { point_address(t, model.point as usize) as u32 };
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
