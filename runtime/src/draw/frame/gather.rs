//! Goes through a job's models: hands their poses to the kernels, writes their draw records, and afterwards puts each
//! prop where its parent's pose has left it.

use super::job::Context;
use super::still::Showing;
use super::subject::{Host, Posing, Subject};
use super::{Draw, Item, Tier, Visible};
use crate::core::bank::Tag;
use crate::core::cache::{LOOK_AHEAD, prefetch, prefetch_record};
use crate::core::layer::Layer;
use crate::core::model::{LayerFinder, Model, Visibility};
use crate::core::pool::grow;
use crate::core::state::memory;
use crate::core::transform::Rows;
use crate::pose::kernel::{Batches, Placing, place};
use crate::span::sole_clip;
use crate::{ActorId, Backend, Precision, Transform};
use throng_formats::bank::{IDENTITY, Matrix, NO_PARENT, NONE, Point, Tables};

/// How far ahead of the draw record that is written its successors are asked for.
const RECORDS_AHEAD: usize = 24;

/// A prop whose world transform waits for its parent's. A link from a prop to itself applies its offset or aim.
#[derive(Clone, Copy)]
struct Link {
    draw: u32,
    parent: u32,
    /// The kernels' ticket for the joint that it sits on, or `NONE`.
    joint: u32,
    /// Into the bank's points, or `NONE`.
    point: u32,
}

/// Where one model of the present actor went.
#[derive(Clone, Copy, Default)]
struct Placed {
    /// `NONE` if it is not shown.
    draw: u32,
    /// The first line of its palette.
    line: u32,
    /// Its pose among the kernels', or `NONE` until something needs that.
    pose: u32,
}

#[derive(Default)]
pub(super) struct Gathered {
    pub posing: Posing,
    /// For a joint that is needed while `posing` is being filled.
    pub spare: Posing,
    links: Vec<Link>,
    /// It only grows.
    placed: Vec<Placed>,
}

memory!(Gathered: posing, spare, links, placed);

/// Hands the kernels what one job's models need of them.
struct Poser<'a> {
    context: &'a Context<'a>,
    host: &'a Host,
    t: &'a Tables<'a>,
    /// Whether the tier takes finished palettes.
    is_finished: bool,
    posing: &'a mut Posing,
    spare: &'a mut Posing,
    sheet: Sheet,
    /// For the present actor.
    layers: LayerFinder,
}

/// What all the draw records of a job have alike, and the lines of its palettes.
pub(super) struct Sheet {
    tag: Tag,
    precision: Precision,
    /// Where the job's palettes start in the whole buffer.
    first_line: u32,
    /// The first line that no palette has, counted from there.
    free_line: u32,
}

impl Sheet {
    /// Writes all of a record but its world transform.
    #[inline(always)]
    pub fn describe(&self, draw: &mut Draw, actor: ActorId, (place, model): (usize, &Model), line: u32) {
        let (&Self { tag, precision, .. }, &Model { choices, mesh, definition, prop, joints, .. }) = (self, model);
        let (palette, is_hidden, model) = (self.first_line + line, model.has(Model::HIDDEN), place as u16);
        *draw = Draw { choices, actor, tag, mesh, definition, prop, palette, joints, model, precision, ..*draw };
        if is_hidden {
            (draw.mesh, draw.definition) = (NONE, NONE);
        }
    }

    /// The first line of a model's palette, which is asked for unless an earlier model has that pose and skin.
    #[inline(always)]
    pub fn palette(&mut self, batches: &mut Batches, pose: u32, model: &Model) -> u32 {
        batches.line_of(pose, model.skin).unwrap_or_else(|| {
            batches.add_palette(pose, model.skin, self.free_line);
            self.take_lines(model)
        })
    }

    #[inline(always)]
    fn take_lines(&mut self, model: &Model) -> u32 {
        let first = self.free_line;
        self.free_line += self.precision.lines(model.joints.into());
        first
    }
}

impl Gathered {
    /// Writes the draw records, but for the props' world transforms.
    #[inline(never)]
    pub fn gather(
        &mut self,
        (context, host): (&Context, &Host),
        tier: &Tier,
        first_line: u32,
        items: &[Item],
        in_own_space: bool,
        draws: &mut [Draw],
    ) {
        let (&Context { span, time, precision, hook, .. }, t) = (context, context.span.bank.tables());
        let Self { posing, spare, links, placed } = self;
        let sheet = Sheet { tag: span.bank.tag(), precision, first_line, free_line: 0 };
        let (mut draw, mut has_stills) = (0, false);
        links.clear();
        posing.clear();
        posing.batches.drop_joints_below(tier.smallest_joint);
        let mut poser = Poser {
            context,
            host,
            t,
            is_finished: tier.finished,
            posing,
            spare,
            sheet,
            layers: LayerFinder::default(),
        };
        for (place, item) in items.iter().enumerate() {
            // Sorted by kind, actors lie all over memory. A look is fetched first, and then what it points to.
            if let Some(far) = items.get(place + 2 * LOOK_AHEAD).filter(|far| far.still == NONE) {
                span.prefetch_look(far.source);
                prefetch(context.visible.as_ptr().wrapping_add(far.visible as usize));
            }
            if let Some(near) = items.get(place + LOOK_AHEAD).filter(|near| near.still == NONE) {
                span.prefetch_lists(span.kept_look(near.source));
            }
            if item.still != NONE {
                (draw, has_stills) = (draw + usize::from(item.draws), true);
                continue;
            }
            let &Visible { ref world, actor, is_hooked, .. } = &context.visible[item.visible as usize];
            let subject = Subject {
                is_hooked: is_hooked & hook.0.is_some(),
                ..Subject::new(span, time, actor, world, item.source)
            };
            // A root is always shown, and is the first.
            draws[draw].world = if in_own_space { Transform::IDENTITY } else { *world };
            // Most plain actors are one skinned mesh, and need none of the bookkeeping for props.
            if let ([model], false) = (subject.models, tier.finished)
                && model.joints > 0
            {
                let pose = poser.add_pose(&subject, model, subject.layers);
                let line = poser.sheet.palette(&mut poser.posing.batches, pose, model);
                poser.sheet.describe(&mut draws[draw], actor, (0, model), line);
                draw += 1;
                continue;
            }
            grow(placed, subject.models.len(), Placed::default());
            let placed = &mut placed[..subject.models.len()];
            draw = poser.pose_models(&subject, draw as u32, placed) as usize;
            poser.record_models(&subject, placed, draws, links);
        }
        if has_stills {
            let Poser { mut sheet, posing: Posing { batches, .. }, .. } = poser;
            place(context.backend, Showing { context, items, sheet: &mut sheet, batches, draws });
        }
    }

    /// Once the kernels have run, gives the props their world transforms, parents first.
    pub fn attach_props(&self, backend: Backend, t: &Tables, draws: &mut [Draw]) {
        if !self.links.is_empty() {
            place(backend, Props { links: &self.links, joints: self.posing.batches.joints(), points: t.points, draws });
        }
    }
}

impl Poser<'_> {
    /// Asks for the palettes of an actor's models, and numbers those that are shown from `draw` on. Gives the next number.
    #[inline(never)]
    fn pose_models(&mut self, subject: &Subject, mut draw: u32, placed: &mut [Placed]) -> u32 {
        let (mut visibility, hides_models) = (Visibility::default(), subject.view.hides_models);
        self.layers = LayerFinder::default();
        for (place, model) in subject.models.iter().enumerate() {
            if hides_models && !visibility.shows(self.t, subject.layers, place, model, subject.own_time) {
                placed[place].draw = NONE;
                continue;
            }
            placed[place] = Placed { draw, line: 0, pose: NONE };
            if model.joints > 0 {
                placed[place].line = self.line_of(subject, (place, model), placed);
            }
            draw += 1;
        }
        draw
    }

    /// Writes the records of an actor's models, and links each prop to its parent.
    #[inline(never)]
    fn record_models(&mut self, subject: &Subject, placed: &mut [Placed], draws: &mut [Draw], links: &mut Vec<Link>) {
        let (actor, is_unusual) = (subject.actor, self.is_finished || subject.view.has_extras());
        for (place, model) in subject.models.iter().enumerate() {
            let Placed { draw, line, .. } = placed[place];
            let Some(record) = draws.get_mut(draw as usize) else { continue };
            prefetch_record(std::ptr::from_mut(record).wrapping_add(RECORDS_AHEAD));
            self.sheet.describe(record, actor, (place, model), line);
            let Some(&parent) = placed.get(usize::from(model.parent)) else { continue };
            if is_unusual || parent.pose == NONE && model.joint != NO_PARENT {
                self.link_unusual(subject, place, placed, links);
                continue;
            }
            let joint = if model.joint == NO_PARENT {
                NONE
            } else {
                self.posing.batches.add_joint(parent.pose, model.joint.into())
            };
            links.push(Link { draw, parent: parent.draw, joint, point: model.point });
        }
    }

    /// Links a prop that may have an offset or an aim, or whose parent may be hidden or have a finished palette.
    #[cold]
    fn link_unusual(&mut self, subject: &Subject, place: usize, placed: &mut [Placed], links: &mut Vec<Link>) {
        let prop = &subject.models[place];
        let parent = &subject.models[usize::from(prop.parent)];
        let joint = if prop.joint == NO_PARENT {
            NONE
        } else if self.is_finished
            && let Some(joint) = subject.finished_joint(parent, prop.joint)
        {
            self.posing.batches.add_known_joint(joint.0)
        } else {
            let pose = self.pose(subject, parent, placed);
            self.posing.batches.add_joint(pose, prop.joint.into())
        };
        let draw = placed[place].draw;
        links.push(Link { draw, parent: placed[usize::from(prop.parent)].draw, joint, point: prop.point });
        if subject.view.has_extras()
            && let Some(turn) = subject.span.exact_pose(subject.view, subject.time).on_seat(place)
        {
            links.push(Link { draw, parent: draw, joint: self.posing.batches.add_known_joint(turn.0), point: NONE });
        }
    }

    /// The first line of the palette of a model that has one.
    #[inline(always)]
    fn line_of(&mut self, subject: &Subject, (place, model): (usize, &Model), placed: &mut [Placed]) -> u32 {
        if usize::from(model.palette) != place {
            let twin = placed[usize::from(model.palette)];
            placed[place].pose = twin.pose;
            return twin.line;
        }
        if self.is_finished
            && let Some(finished) = subject.finished(model)
        {
            self.posing.batches.add_finished(finished, self.sheet.free_line);
            return self.sheet.take_lines(model);
        }
        let pose = self.pose(subject, model, placed);
        placed[place].pose = pose;
        self.sheet.palette(&mut self.posing.batches, pose, model)
    }

    /// A skinned model's pose, which is handed to the kernels the first time that it is needed.
    #[inline(always)]
    fn pose(&mut self, subject: &Subject, model: &Model, placed: &mut [Placed]) -> u32 {
        let owner = &mut placed[usize::from(model.pose)];
        if owner.pose == NONE {
            let layers = self.layers.find(subject.layers, model.pose);
            owner.pose = self.add_pose(subject, model, layers);
        }
        owner.pose
    }

    /// Unless the pose is a blend or is corrected, it may turn out to be an earlier actor's.
    #[inline(always)]
    fn add_pose(&mut self, subject: &Subject, model: &Model, layers: &[Layer]) -> u32 {
        let is_corrected = subject.is_corrected(model);
        if !is_corrected && let Some(clip_and_phase) = sole_clip(self.t, layers, subject.own_time) {
            return self.posing.batches.shared_pose(self.t, clip_and_phase);
        }
        subject.add_samples(model, layers, &mut self.posing.batches);
        let pose = self.posing.batches.end_pose(model.rig(self.t));
        if is_corrected {
            self.correct(subject, model);
        }
        pose
    }

    #[inline(never)]
    fn correct(&mut self, subject: &Subject, model: &Model) {
        let kernels = (self.context.backend, self.context.hook);
        let world = subject.world_of(model.pose.into(), self.host, kernels, self.spare);
        subject.add_corrections(model, &world, self.host, self.posing);
    }
}

struct Props<'a> {
    links: &'a [Link],
    joints: &'a [Matrix],
    points: &'a [Point],
    draws: &'a mut [Draw],
}

impl Placing for Props<'_> {
    #[inline(always)]
    fn place(self, product: impl Fn(Rows, &Matrix) -> Rows) {
        let Self { links, joints, points, draws } = self;
        for link in links {
            // A prop often follows its parent at once, and this way only one product has to wait for that.
            let seat = seat_of((joints, link.joint), (points, link.point), &product);
            let world = product(draws[link.parent as usize].world.rows(), &seat.0);
            draws[link.draw as usize].world = Transform::from_rows(world);
        }
    }
}

/// From a prop's space to its parent's, given the ticket of its joint and its point. Either may be `NONE`.
#[inline(always)]
pub(super) fn seat_of(
    (joints, ticket): (&[Matrix], u32),
    (points, point): (&[Point], u32),
    product: &impl Fn(Rows, &Matrix) -> Rows,
) -> Transform {
    // A needless product costs less than a branch that is often mistaken.
    let joint = joints.get(ticket as usize).unwrap_or(&IDENTITY);
    let offset = points.get(point as usize).map_or(&IDENTITY, |point| &point.offset);
    Transform::from_rows(product(Transform(*joint).rows(), offset))
}
