//! The actors that the CPU poses: those that are so large on screen that the table's error would show, and those that
//! their records show only in part.
//!
//! Each of their models gets an [`Entry`], which the vertex shader takes in place of the record. An actor crosses between
//! the two ways over a few frames, in which the shader mixes them.

use super::placing::Placings;
use super::record::Row;
use super::records::{Latest, Records};
use crate::core::pool::grow;
use crate::core::state::memory;
use crate::core::workers::Threads;
use crate::draw::frame::PoseHook;
use crate::span::Side;
use crate::{ActorId, Bounds, Camera, Error, Frame, Palettes, Precision, Result, Span, Time, Transform, Visible};
use bytemuck::{Pod, Zeroable};
use std::ops::Range;
use throng_formats::bank::NONE;
use ultraviolet::Vec3;

/// In how many frames an actor crosses from one way to the other.
const CROSSING_FRAMES: u8 = 8;
/// How many actors one job looks at for near ones. A crowd of no more is searched in every frame.
const SEARCHED_AT_ONCE: usize = 8192;
/// A larger crowd is searched whenever it has changed. Once it has not for so many frames, as in a pause, each frame searches a
/// part of it for the sake of a camera that moves.
const QUIET_FRAMES: usize = 16;
const SEARCHED_IN_A_PAUSE: usize = 4 * SEARCHED_AT_ONCE;
/// An actor whose record lacks something is posed once its ball is so many pixels across. The actor is then about ten tall.
const PARTIAL_PIXELS: f32 = 40.0;
/// And it then counts as so many times larger than it is.
const PARTIAL_PRIORITY: f32 = 16.0;
/// An actor that is posed counts as so many times larger, so that one on the border does not cross back and forth.
const HYSTERESIS: f32 = 1.25;
/// The rows of one frame's entries and palettes: 48 MiB. Actors are chosen for two thirds of that, since they can change.
pub(super) const MOST_ROWS: usize = 3 << 20;

/// One model, as the CPU has posed it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    world: Transform,
    /// The address of its palette, or `NONE`.
    palette: u32,
    /// That of its entry in the last frame, or `NONE`.
    previous: u32,
    /// How much of the pose that is drawn is this one, and not the record's.
    weight: f32,
    /// 1 if it must not be culled by its record's ball.
    may_be_anywhere: u32,
}

const ENTRY_ROWS: usize = size_of::<Entry>() / size_of::<Row>();

/// An actor that is posed, or that would gain from it.
#[derive(Clone, Debug)]
struct Member {
    actor: ActorId,
    /// 0 if it no longer gains.
    priority: f32,
    /// How far it has crossed, up to `CROSSING_FRAMES`.
    crossed: u8,
    /// Whether it has only just come into view, and so need not cross.
    was_unseen: bool,
    /// Its entries in the last frame.
    entries: Range<usize>,
}

/// What the choice of actors goes by.
pub(super) struct Sights<'a> {
    pub span: &'a Span,
    pub time: i64,
    pub cameras: &'a [Camera],
    pub placings: &'a Placings,
    /// The table's error, as a share of a rig's size.
    pub bound: f32,
}

impl Sights<'_> {
    /// The actor whose placing an actor takes.
    #[inline]
    fn carrier(&self, actor: ActorId, latest: &Latest) -> ActorId {
        let carrier = latest.outline.is_attached.then(|| self.span.carrier(actor, Time(self.time)).ok()).flatten();
        let is_placed = |own: &ActorId| self.placings.newer_list()[own.index()].is_of(own.generation());
        carrier.filter(is_placed).unwrap_or(actor)
    }

    /// Whether an actor, or the one that carries it, is corrected or hooked.
    #[inline]
    fn is_altered(&self, actor: ActorId, carrier: ActorId) -> bool {
        let is_altered = |own: ActorId| {
            self.placings.wishes[own.index()].is_hooked || !self.span.corrections.of(own.index).is_empty()
        };
        is_altered(actor) || carrier != actor && is_altered(carrier)
    }

    /// How much an actor would gain from being posed: 0 for nothing. None if no camera sees it, or it is too small to ask.
    #[inline]
    fn priority(&self, actor: ActorId, latest: &Latest, bonus: f32) -> Option<f32> {
        let list = self.placings.newer_list();
        if !latest.exists() || !list[actor.index()].is_of(actor.generation()) {
            return None;
        }
        let carrier = self.carrier(actor, latest);
        let (centre, scale) = (Vec3::from(list[carrier.index()].origin), list[carrier.index()].scale());
        let (radius, is_altered) = (latest.outline.radius * scale, self.is_altered(actor, carrier));
        let is_partial = latest.outline.is_partial || is_altered;
        let error = self.bound * latest.outline.rig_size * scale;
        let largest_pixel = bonus * if is_partial { error.max(2.0 * radius / PARTIAL_PIXELS) } else { error };
        let mut priority = None;
        for camera in self.cameras {
            let pixel = camera.pixel_at(centre, radius);
            if (pixel < largest_pixel || bonus > 1.0)
                && self.sees(camera, (actor, carrier), latest.outline.radius, is_partial)
            {
                let size = if pixel < largest_pixel { radius / pixel.max(radius / 1e6) } else { 0.0 };
                priority = Some(size.max(priority.unwrap_or(0.0)));
            }
        }
        let weight = bonus * self.placings.wishes[actor.index()].significance;
        // `max` turns a NaN into 0.
        priority.map(|size| (size * weight * if is_partial { PARTIAL_PRIORITY } else { 1.0 }).max(0.0))
    }

    /// `radius` is that of the actor's record. One that shows it only in part may not hold all of it.
    fn sees(&self, camera: &Camera, (actor, carrier): (ActorId, ActorId), radius: f32, is_partial: bool) -> bool {
        let Some(world) = self.placings.world(carrier, self.time) else { return false };
        let whole = is_partial.then(|| self.span.bounds(actor).ok()).flatten();
        camera.sees(
            &Bounds::ORIGIN
                .grown(radius * world.largest_scale())
                .transformed(&Transform::from_translation(world.translation())),
        ) || whole.is_some_and(|bounds| camera.sees(&bounds.transformed(&world)))
    }
}

#[derive(Default)]
pub(super) struct Near {
    members: Vec<Member>,
    /// For each job of a search, the actors that it has found.
    found: Vec<Vec<Member>>,
    last_cameras: Vec<Camera>,
    /// How many frames have passed since the crowd changed.
    quiet_frames: usize,
    /// The members, as the plan takes them.
    pub visible: Vec<Visible>,
    pub entries: Vec<Entry>,
    /// For each entry of this frame and of the last, its mesh, or `NONE` if it is not drawn.
    meshes: Vec<u32>,
    previous_meshes: Vec<u32>,
    pub palettes: Palettes,
    /// How many of those numbers are this frame's.
    pub palette_len: usize,
}

memory!(Near: members, found, last_cameras, visible, entries, meshes, previous_meshes, palettes);

impl Near {
    /// Decides who is posed in this frame. With `has_changed` it looks at every actor.
    pub fn choose(
        &mut self,
        sights: &Sights,
        records: &mut Records,
        (budget, threads): (usize, &Threads),
        has_changed: bool,
    ) {
        let Self { members, found, quiet_frames, last_cameras, .. } = self;
        members.retain_mut(|member| {
            let priority = sights.priority(member.actor, &records.latest[member.actor.index()], HYSTERESIS);
            member.priority = priority.unwrap_or(0.0);
            // An actor that nobody sees, or that has gone, need not cross back.
            let stays = priority.is_some() && member.crossed > 0 && sights.span.contains(member.actor);
            if !stays {
                records.edit_header(member.actor.index(), |header| header.near = NONE);
            }
            stays
        });

        let (count, posed) = (sights.span.looks.len(), members.len());
        *quiet_frames = if has_changed { 0 } else { quiet_frames.wrapping_add(1) };
        let (start, end) = match *quiet_frames {
            _ if budget == 0 => (0, 0),
            quiet if quiet == 0 || count <= SEARCHED_AT_ONCE => (0, count),
            ..QUIET_FRAMES => (0, 0),
            quiet => {
                let start = quiet % count.div_ceil(SEARCHED_IN_A_PAUSE) * SEARCHED_IN_A_PAUSE;
                (start, count.min(start + SEARCHED_IN_A_PAUSE))
            }
        };
        let jobs = (start..end).step_by(SEARCHED_AT_ONCE);
        grow(found, jobs.len(), Vec::new());
        threads.for_each(jobs.zip(&mut *found), |(first, found)| {
            for index in first..end.min(first + SEARCHED_AT_ONCE) {
                let (latest, actor) = (&records.latest[index], records.latest[index].actor(index));
                let priority = sights.priority(actor, latest, 1.0).unwrap_or(0.0);
                if priority > 0.0 && records.headers[index].near == NONE {
                    let (carrier, radius) = (sights.carrier(actor, latest), latest.outline.radius);
                    let was_unseen =
                        !last_cameras.iter().any(|camera| sights.sees(camera, (actor, carrier), radius, false));
                    found.push(Member { actor, priority, crossed: 0, was_unseen, entries: 0..0 });
                }
            }
        });
        found.iter_mut().for_each(|found| members.append(found));
        sights.cameras.clone_into(last_cameras);

        // Those who are left out by the budget cross back, and keep their places until they have.
        let by_priority = |a: &Member, b: &Member| b.priority.total_cmp(&a.priority).then(a.actor.cmp(&b.actor));
        if members.len() > budget {
            members.select_nth_unstable_by(budget, by_priority);
            members[budget..].iter_mut().for_each(|member| member.priority = 0.0);
            members.retain(|member| member.priority > 0.0 || member.crossed > 0);
        }
        members.sort_unstable_by(|a, b| (a.crossed == 0).cmp(&(b.crossed == 0)).then_with(|| by_priority(a, b)));
        members.truncate(budget.max(posed));
        let mut rows = 0;
        members.retain_mut(|member| {
            let look = &sights.span.looks[member.actor.index()];
            rows += 4 * look.lines[Precision::Single as usize] as usize + ENTRY_ROWS * look.models.len();
            let gains = member.priority > 0.0 && rows <= MOST_ROWS / 3 * 2;
            member.crossed = match gains {
                true if member.was_unseen && member.crossed == 0 => CROSSING_FRAMES,
                true => (member.crossed + 1).min(CROSSING_FRAMES),
                false => member.crossed.saturating_sub(1),
            };
            if member.crossed == 0 {
                records.edit_header(member.actor.index(), |header| header.near = NONE);
            }
            member.crossed > 0
        });
    }

    /// Poses the chosen actors. Their entries then lack addresses until [`Self::locate`], and this gives how many rows they take.
    pub fn pose(&mut self, sights: &Sights, records: &mut Records, frame: &mut Frame, hook: PoseHook) -> Result<usize> {
        let Sights { span, time, placings, .. } = *sights;
        std::mem::swap(&mut self.meshes, &mut self.previous_meshes);
        self.visible.clear();
        self.entries.clear();
        for Member { actor, .. } in &self.members {
            let carrier = sights.carrier(*actor, &records.latest[actor.index()]);
            let mut entry = Visible::new(*actor, placings.world(carrier, time).unwrap_or_default());
            entry.is_hooked = placings.wishes[actor.index()].is_hooked;
            self.visible.push(entry);
            let models = span.find_view(*actor, time, Side::After)?.map_or(0, |look| look.models().len());
            // For now the header has the place of its first entry, by which the draw records find it.
            records.headers[actor.index()].near = self.entries.len() as u32;
            let is_partial = records.latest[actor.index()].outline.is_partial;
            let may_be_anywhere = (is_partial || sights.is_altered(*actor, carrier)).into();
            let blank = Entry { palette: NONE, previous: NONE, may_be_anywhere, ..Entry::zeroed() };
            self.entries.resize(self.entries.len() + models.max(1), blank);
        }
        self.meshes.clear();
        self.meshes.resize(self.entries.len(), NONE);

        // Each frame's palettes go to another part of the GPU's buffer, so none can be kept from an earlier one.
        frame.forget_poses();
        let plan = span.plan_hooked(Time(time), &self.visible, frame, hook, false)?;
        self.palette_len = plan.palette_len();
        let rows = ENTRY_ROWS * self.entries.len() + self.palette_len / 4;
        if rows > MOST_ROWS {
            return Err(Error::argument("the actors that the CPU poses would take over 48 MiB; lower the budget"));
        }
        for draw in plan.evaluate(&mut self.palettes)? {
            let place = records.headers[draw.actor().index()].near as usize + usize::from(draw.model());
            self.meshes[place] = draw.mesh().map_or(NONE, |mesh| mesh.index() as u32);
            let palette = draw.palette().map_or(NONE, |numbers| numbers.start as u32 / 4);
            self.entries[place] = Entry { world: *draw.world(), palette, ..self.entries[place] };
        }
        Ok(rows)
    }

    /// Gives the entries their weights and addresses, for a frame whose rows start at `start`. Those of the last frame start
    /// at `previous`, if the GPU has them.
    pub fn locate(&mut self, records: &mut Records, start: usize, previous: Option<usize>) {
        let palettes = (start + ENTRY_ROWS * self.entries.len()) as u32;
        let mut end = self.entries.len();
        for member in self.members.iter_mut().rev() {
            let first = records.headers[member.actor.index()].near as usize;
            let mut earlier = std::mem::replace(&mut member.entries, first..end);
            for place in (first..end).filter(|&place| self.meshes[place] != NONE) {
                // Models keep their order when props come and go.
                let same = earlier.clone().find(|&own| self.previous_meshes[own] == self.meshes[place]);
                earlier.start = same.map_or(earlier.start, |same| same + 1);
                let entry = &mut self.entries[place];
                entry.previous = previous.zip(same).map_or(NONE, |(start, same)| (start + ENTRY_ROWS * same) as u32);
                entry.palette = entry.palette.saturating_add(palettes);
                entry.weight = f32::from(member.crossed) / f32::from(CROSSING_FRAMES);
            }
            records.set_near(member.actor.index(), (start + ENTRY_ROWS * first) as u32);
            end = first;
        }
    }
}
