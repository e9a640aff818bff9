//! Boxes for culling, made from what the baker measured, with no pose computed.

use super::Side;
use super::attachment::too_deep;
use super::known_boxes::Validity;
use super::{MAX_HOSTS, Span, View, query::absent};
use crate::core::layer::Layer;
use crate::core::model::layers_of;
use crate::core::seat::{Mount, Seat};
use crate::core::time::NEVER;
use crate::core::transform::is_identity;
use crate::pose::correction::{FootSettings, Kind};
use crate::pose::kernel::SURELY_SHOWN;
use crate::{ActorId, Bounds, Result, Stage, Transform};
use throng_formats::bank::{NO_PARENT, Rig, Sweep, Tables};

/// The reach of a pose that could be anywhere. Its square is still finite.
const ANYWHERE: f32 = 1e15;

/// The box of an attached actor, in the space of its socket on one of its host's models.
#[derive(Clone, Copy)]
struct Passenger {
    model: usize,
    mount: Mount,
    bounds: Bounds,
}

/// What is known of a model's pose throughout a look.
#[derive(Clone, Copy)]
struct Reach<'a> {
    /// Of the model by itself.
    bounds: Bounds,
    /// The most by which its joints can scale what sits on them.
    stretch: f32,
    /// Those of its clip, if one clip is all that it shows.
    sweeps: &'a [Sweep],
}

impl Reach<'_> {
    /// A box that sits on a mount of the model, in the model's space.
    #[inline(always)]
    fn seated(&self, t: &Tables, inner: Bounds, mount: Mount) -> Bounds {
        let point = t.points.get(mount.point as usize).filter(|point| !is_identity(&point.offset));
        let on_point = point.map_or(inner, |point| inner.transformed(&Transform(point.offset)));
        if mount.joint == NO_PARENT {
            return on_point;
        }
        let radius = on_point.radius() * self.stretch;
        match self.sweeps.binary_search_by_key(&mount.joint.into(), |sweep| sweep.joint) {
            Ok(place) if radius < ANYWHERE => on_point.swept(&self.sweeps[place].columns),
            // The joint is somewhere in the model's box, and may be turned any way.
            _ => self.bounds.grown(radius.min(ANYWHERE)),
        }
    }
}

/// The box of the prop at `place` in the space of its socket, with its aim and its offset.
#[cold]
fn turned_on_seat(t: &Tables, look: View, place: usize, own: Bounds) -> Bounds {
    let aimed = if look.model_aim(t, place).is_some() { Bounds::ORIGIN.grown(own.radius().min(ANYWHERE)) } else { own };
    let offset = look.offsets().iter().find(|offset| offset.model == place as u64);
    offset.map_or(aimed, |offset| aimed.transformed(&offset.transform))
}

/// A run of an actor's looks on one seat, or on none. Its host is asked once for all of them, since in a long turn each
/// question about a part of it has some of the host's looks played again and kept.
struct Stay {
    place: Option<(ActorId, Seat)>,
    times: [i64; 2],
    /// In the actor's own space.
    bounds: Bounds,
}

impl Span {
    /// A box in the actor's own space that holds it and its props at every time in the span. While the actor is
    /// attached, the box is in its [carrier's](Self::carrier) space, and holds its hosts too.
    ///
    /// It is remembered until the actor changes, so it is cheap to ask in every frame.
    ///
    /// It is tight to the clip while one clip plays. A blend can reach where none of its clips does, and so can a
    /// correction, so then it is as large as the rig's reach. With a ragdoll it holds all of space, since only the host
    /// knows where the bodies are.
    ///
    /// # Errors
    /// If the id is stale, or the actor is not yet in the span.
    #[inline]
    pub fn bounds(&self, actor: ActorId) -> Result<Bounds> {
        let Some(look) = self.latest(actor)? else { return Err(absent(actor, self.end())) };
        let is_settled = look.since < self.start && !look.has_extras() && self.corrections.of(actor.index).is_empty();
        let since = is_settled.then_some(look.since);
        self.boxes.get(actor.index, since, self.start).map_or_else(|| self.measure_bounds(actor, since), Ok)
    }

    /// `since` is that of the actor's look, if it has had that all through the turn and nothing else shapes its box.
    #[inline(never)]
    fn measure_bounds(&self, actor: ActorId, since: Option<i64>) -> Result<Bounds> {
        self.prefetch_content(&self.looks[actor.index()]);
        let mut bounds = None;
        if self.has_attachments {
            bounds = self.bounds_during(actor, [self.start, self.end], None, 0)?;
        } else {
            self.visit_looks(actor.index, [self.start, self.end], &mut |look, _| {
                if look.models.len() > 0 {
                    let own = self.tree_bounds(actor.index, look, None, &mut 0);
                    bounds = Some(bounds.map_or(own, |later: Bounds| later.union(own)));
                }
            });
        }
        let bounds = bounds.ok_or_else(|| absent(actor, self.end()))?;
        // A look's box changes only when one of its fades ends.
        let fade_ends = self.layers_of(actor.index).iter().map(|layer| layer.fade.end());
        let until = fade_ends.filter(|&end| end > self.start).min().unwrap_or(NEVER);
        self.boxes.put(actor.index, bounds, since.map_or(Validity::ThisTurn, |since| Validity::Look { since, until }));
        Ok(bounds)
    }

    /// None if the actor does not exist at any of that time. `carried` is an actor that sits on it `depth` hosts down.
    fn bounds_during(
        &self,
        actor: ActorId,
        times: [i64; 2],
        carried: Option<(&Seat, Bounds)>,
        depth: usize,
    ) -> Result<Option<Bounds>> {
        if depth > MAX_HOSTS {
            return Err(too_deep(actor));
        }
        let (mut whole, mut stay) = (Ok(None), None::<Stay>);
        let mut add = |stay: Stay| {
            if let Ok(so_far) = whole {
                let own = self.bounds_of_stay(&stay, depth);
                whole = own.map(|own| Some(so_far.map_or(own, |so_far: Bounds| so_far.union(own))));
            }
        };
        self.visit_looks(actor.index, times, &mut |look, times| {
            if look.models.len() == 0 {
                return;
            }
            let passenger = carried.map(|(seat, bounds)| {
                let (model, mount) = seat.find_on_host(self, look);
                Passenger { model, mount, bounds: bounds.transformed(&seat.offset) }
            });
            let bounds = self.tree_bounds(actor.index, look, passenger.as_ref(), &mut 0);
            let place = look.header().host().map(|host| (host, look.header().seat));
            match &mut stay {
                Some(later) if later.place == place => {
                    (later.times[0], later.bounds) = (times[0], later.bounds.union(bounds))
                }
                _ => stay.replace(Stay { place, times, bounds }).into_iter().for_each(&mut add),
            }
        });
        stay.into_iter().for_each(add);
        whole
    }

    /// The box in the carrier's space.
    fn bounds_of_stay(&self, Stay { place, times, bounds }: &Stay, depth: usize) -> Result<Bounds> {
        let Some((host, seat)) = place.filter(|&(host, _)| self.contains(host)) else { return Ok(*bounds) };
        let is_there = |&time: &i64| matches!(self.find_look(host, time, Side::After), Ok(Some(_)));
        Ok(match self.bounds_during(host, *times, Some((&seat, *bounds)), depth + 1)? {
            Some(seated) if times.iter().all(is_there) => seated,
            // An actor whose host comes or goes in the middle of the turn is in its own space for the rest of it.
            seated => seated.map_or(*bounds, |seated| seated.union(*bounds)),
        })
    }

    /// The box of model `*next` and its descendants, in that model's space. Leaves `next` after the last of them.
    fn tree_bounds(&self, actor: u32, look: View, passenger: Option<&Passenger>, next: &mut usize) -> Bounds {
        let (t, models, place) = (self.bank.tables(), look.models(), *next);
        let own = match t.rigs.get(models[place].rig(t) as usize) {
            Some(rig) => self.pose_reach(actor, look, place, rig),
            None => {
                let mesh = t.meshes.get(models[place].mesh as usize);
                let bounds = mesh.map_or(Bounds::ORIGIN, |mesh| Bounds::from_record(&mesh.bounds));
                Reach { bounds, stretch: 1.0, sweeps: &[] }
            }
        };
        let mut bounds = own.bounds;
        if let Some(passenger) = passenger.filter(|passenger| passenger.model == place) {
            bounds = bounds.union(own.seated(t, passenger.bounds, passenger.mount));
        }
        *next += 1;
        while let Some(prop) = models.get(*next).filter(|prop| usize::from(prop.parent) == place) {
            let (prop_place, mut inner) = (*next, self.tree_bounds(actor, look, passenger, next));
            if look.has_extras() {
                inner = turned_on_seat(t, look, prop_place, inner);
            }
            bounds = bounds.union(own.seated(t, inner, prop.mount()));
        }
        bounds
    }

    /// Of a skinned model.
    fn pose_reach(&self, actor: u32, look: View, place: usize, rig: &Rig) -> Reach<'_> {
        let (t, model) = (self.bank.tables(), &look.models()[place]);
        let (layers, start) = (layers_of(look.layers(), model.pose.into()), look.own_time(look.since.max(self.start)));
        let mut shown = layers.iter().filter(|layer| layer.fade.extremes(start)[1] > 0.0);
        let mut corrected = self.corrected_reach(actor, model.rig(t), rig);
        if look.has_extras() && look.joint_aims(t, place).any(|(_, aim)| !aim.is_idle(start)) {
            // The reach allows for every joint to be turned any way.
            corrected = corrected.or(Some((0.0, 1.0)));
        }
        let (added, growth) = corrected.unwrap_or((0.0, 1.0));
        let of_clip = |clip: u32| Bounds::from_record(&t.clips[clip as usize].bounds);
        let (bounds, sweeps) = match (shown.next(), shown.next(), corrected) {
            (None, _, None) => (of_clip(rig.rest), t.sweeps_of(rig.rest)),
            (Some(layer), None, None) if layer.mask() == 0 && layer.stage == Stage::BASE && layer.is_live() => {
                match layer.fade.extremes(start)[0] < SURELY_SHOWN {
                    true => (of_clip(layer.clip).union(of_clip(rig.rest)), &[][..]),
                    false => (of_clip(layer.clip), t.sweeps_of(layer.clip)),
                }
            }
            _ => {
                let added = layers.iter().map(|layer| self.added_reach(rig, layer, start)).sum::<f32>() + added;
                (Bounds::ORIGIN.grown(((rig.reach + added) * growth).min(ANYWHERE)), &[][..])
            }
        };
        Reach { bounds, stretch: rig.stretch * growth, sweeps }
    }

    /// What a layer can add to its rig's reach.
    fn added_reach(&self, rig: &Rig, layer: &Layer, start: i64) -> f32 {
        let clip = &self.bank.tables().clips[layer.clip as usize];
        let [_, weight] = layer.fade.extremes(start);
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
