//! Goes through a job's models: hands their poses to the kernels, writes their draw records, and afterwards puts each
//! prop where its parent's pose has left it.

use super::job::Context;
use super::subject::{Host, Posing, Subject};
use super::{Draw, Item, Tier, Visible};
use crate::core::cache::{LOOK_AHEAD, prefetch};
use crate::core::model::{Model, NO_MODEL, Visibility};
use crate::core::state::memory;
use crate::core::transform::{is_identity, product};
use crate::{Precision, Transform};
use throng_formats::bank::{NO_PARENT, NONE, Tables};

/// A prop whose world transform waits for its parent's.
#[derive(Clone, Copy)]
struct Link {
    draw: u32,
    parent: u32,
    /// Into the bank's points, or `NONE`.
    point: u32,
    seat: Seat,
}

/// Where the joint that a prop sits on comes from.
#[derive(Clone, Copy)]
enum Seat {
    /// It sits on none.
    Fixed,
    /// The kernels, with their ticket.
    Posed(u32),
    /// A finished palette; the joint is in the prop's draw record for now.
    Finished,
    /// The link is from a prop to itself, and applies its offset or aim: this one of the turns.
    Turned(u32),
}

/// Where one model of the present actor went.
#[derive(Clone, Copy)]
struct Placed {
    draw: u32,
    /// The first line of its palette.
    line: u32,
    /// Its pose among the kernels', or `NONE` until something needs that.
    pose: u32,
    /// Where its layers end among the actor's, and how many they are.
    layers_end: u16,
    layer_count: u16,
}

#[derive(Default)]
pub(super) struct Gathered {
    pub posing: Posing,
    /// For a joint that is needed while `posing` is being filled.
    pub spare: Posing,
    /// What the links that are [`Seat::Turned`] apply.
    turns: Vec<Transform>,
    links: Vec<Link>,
    placed: Vec<Placed>,
}

memory!(Gathered: posing, spare, turns, links, placed);

impl Gathered {
    /// Writes the draw records, but for the props' world transforms.
    #[inline]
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
        let (tag, mut free_line, mut draw) = (span.bank.tag(), 0, 0);
        let record =
            |actor, world, place: usize, &Model { choices, mesh, definition, prop, joints, .. }: &Model, line: u32| {
                let (palette, model) = (first_line + line, place as u16);
                Draw { world, choices, actor, tag, mesh, definition, prop, palette, joints, model, precision }
            };
        self.links.clear();
        self.turns.clear();
        self.posing.clear();
        self.posing.batches.drop_joints_below(tier.smallest_joint);
        for (place, item) in items.iter().enumerate() {
            // Sorted by kind, actors lie all over memory. A look is fetched first, and then what it points to.
            if let Some(far) = items.get(place + 2 * LOOK_AHEAD) {
                span.prefetch_look(far.source);
                prefetch(context.visible.as_ptr().wrapping_add(far.visible as usize));
            }
            if let Some(near) = items.get(place + LOOK_AHEAD) {
                span.prefetch_content(span.kept_look(near.source));
            }
            let Visible { world, actor, is_hooked, .. } = &context.visible[item.visible as usize];
            let subject = Subject {
                is_hooked: is_hooked & hook.0.is_some(),
                ..Subject::new(span, time, *actor, world, item.source)
            };
            let (actor, world) = (*actor, if in_own_space { &Transform::IDENTITY } else { world });
            // Most plain actors are one skinned mesh, and need none of the bookkeeping for props.
            if let ([model], false) = (subject.models, tier.finished)
                && model.joints > 0
            {
                subject.add_samples(model, subject.layers, &mut self.posing.batches);
                let pose = self.end_pose(&subject, model, (context, host));
                let line = self.palette(pose, model, precision, &mut free_line);
                draws[draw as usize] = record(actor, *world, 0, model, line);
                draw += 1;
                continue;
            }
            self.placed.clear();
            self.placed
                .resize(subject.models.len(), Placed { draw: 0, line: 0, pose: NONE, layers_end: 0, layer_count: 0 });
            // One pass with no branch finds every model's layers far sooner than a search for each does.
            for (end, layer) in (1..).zip(subject.layers) {
                if let Some(placed) = self.placed.get_mut(usize::from(layer.model)) {
                    (placed.layers_end, placed.layer_count) = (end, placed.layer_count + 1);
                }
            }
            let mut visibility = Visibility::default();
            for (place, model) in subject.models.iter().enumerate() {
                if !visibility.shows(t, subject.layers, place, model, subject.own_time) {
                    continue;
                }
                let (mut world, mut line) = (*world, free_line);
                (self.placed[place].draw, self.placed[place].line) = (draw, line);
                if model.joints > 0 && usize::from(model.palette) == place {
                    match Some(model).filter(|_| tier.finished).and_then(|model| subject.finished(model)) {
                        Some(finished) => {
                            self.posing.batches.add_finished(finished, line);
                            free_line += precision.lines(model.joints.into());
                        }
                        None => {
                            let pose = self.pose(&subject, model, (context, host));
                            line = self.palette(pose, model, precision, &mut free_line);
                            self.placed[place].line = line;
                        }
                    }
                } else if model.joints > 0 {
                    line = self.placed[usize::from(model.palette)].line;
                }
                if model.parent != NO_MODEL {
                    let parent = &subject.models[usize::from(model.parent)];
                    let seat = if model.joint == NO_PARENT {
                        Seat::Fixed
                    } else if let Some(joint) = Some(parent)
                        .filter(|_| tier.finished)
                        .and_then(|parent| subject.finished_joint(parent, model.joint))
                    {
                        world = joint;
                        Seat::Finished
                    } else {
                        let pose = self.pose(&subject, parent, (context, host));
                        Seat::Posed(self.posing.batches.add_joint(pose, model.joint.into()))
                    };
                    self.links.push(Link {
                        draw,
                        parent: self.placed[usize::from(model.parent)].draw,
                        point: model.point,
                        seat,
                    });
                    if subject.view.has_extras()
                        && let Some(turn) = span.exact_pose(subject.view, time).on_seat(place)
                    {
                        self.links.push(Link {
                            draw,
                            parent: draw,
                            point: NONE,
                            seat: Seat::Turned(self.turns.len() as u32),
                        });
                        self.turns.push(turn);
                    }
                }
                draws[draw as usize] = record(actor, world, place, model, line);
                if model.has(Model::HIDDEN) {
                    (draws[draw as usize].mesh, draws[draw as usize].definition) = (NONE, NONE);
                }
                draw += 1;
            }
        }
    }

    /// A skinned model's pose, which is handed to the kernels the first time that it is needed.
    #[inline(always)]
    fn pose(&mut self, subject: &Subject, model: &Model, (context, host): (&Context, &Host)) -> u32 {
        let place = usize::from(model.pose);
        if let Placed { pose: NONE, layers_end, layer_count, .. } = self.placed[place] {
            let layers = &subject.layers[usize::from(layers_end - layer_count)..layers_end.into()];
            subject.add_samples(model, layers, &mut self.posing.batches);
            self.placed[place].pose = self.end_pose(subject, model, (context, host));
        }
        self.placed[place].pose
    }

    /// Closes the pose whose samples have just been added. Unless it is corrected, it may turn out to be an earlier actor's.
    #[inline(always)]
    fn end_pose(&mut self, subject: &Subject, model: &Model, (context, host): (&Context, &Host)) -> u32 {
        let rig = model.rig(subject.span.bank.tables());
        if !subject.is_corrected(model) {
            return self.posing.batches.end_shared_pose(rig);
        }
        let pose = self.posing.batches.end_pose(rig);
        let world = subject.world_of(model.pose.into(), host, (context.backend, context.hook), &mut self.spare);
        subject.add_corrections(model, &world, host, &mut self.posing);
        pose
    }

    /// The first line of a model's palette. If no earlier model has that pose and skin, it is asked for at `free_line`.
    #[inline(always)]
    fn palette(&mut self, pose: u32, model: &Model, precision: Precision, free_line: &mut u32) -> u32 {
        self.posing.batches.line_of(pose, model.skin).unwrap_or_else(|| {
            self.posing.batches.add_palette(pose, model.skin, *free_line);
            std::mem::replace(free_line, *free_line + precision.lines(model.joints.into()))
        })
    }

    /// Once the kernels have run, gives the props their world transforms, parents first.
    #[inline(never)]
    pub fn attach_props(&self, t: &Tables, draws: &mut [Draw]) {
        for link in &self.links {
            let mut world = draws[link.parent as usize].world.rows();
            match link.seat {
                Seat::Fixed => {}
                Seat::Turned(turn) => world = product(world, self.turns[turn as usize].rows()),
                Seat::Posed(ticket) => world = product(world, bytemuck::cast(*self.posing.batches.joint(ticket))),
                Seat::Finished => world = product(world, draws[link.draw as usize].world.rows()),
            }
            if let Some(point) = t.points.get(link.point as usize).filter(|point| !is_identity(&point.offset)) {
                world = product(world, bytemuck::cast(point.offset));
            }
            draws[link.draw as usize].world = Transform::from_rows(world);
        }
    }
}
