//! One job: a few hundred actors, from their layers to their palettes and draw records.

use super::{Draw, Item, Share, Visible};
use crate::kernel::Batches;
use crate::layer::sample;
use crate::model::{NO_MODEL, shown_models};
use crate::pool::memory_of;
use crate::{Backend, Span, Transform};
use throng_formats::bank::{BLOCK, NONE};

/// What all the jobs of a frame read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Context<'a> {
    pub span: &'a Span,
    pub visible: &'a [Visible],
    pub time: i64,
    pub backend: Backend,
    pub stream: bool,
}

/// A part of a frame's work that needs nothing from the others, from [`Plan::jobs`](crate::Plan::jobs).
#[derive(Debug)]
#[must_use = "a frame is incomplete until each of its jobs has run"]
pub struct Job<'a> {
    context: Context<'a>,
    items: &'a [Item],
    /// Where `palettes` starts in the whole buffer, in cache lines.
    first_line: u32,
    palettes: &'a mut [f32],
    draws: &'a mut [Draw],
}

/// A prop whose world transform waits for its parent's pose.
#[derive(Clone, Copy)]
struct Link {
    draw: u32,
    parent: u32,
    /// Into the bank's points, or `NONE`.
    point: u32,
    /// The kernels' ticket for the point's joint, or `NONE`.
    joint: u32,
}

/// Where one model of the present actor went.
#[derive(Clone, Copy, Default)]
struct Placed {
    draw: u32,
    pose: u32,
}

/// One thread's working memory for jobs. Keep it and use it again.
#[derive(Default)]
pub struct Scratch {
    batches: Batches,
    links: Vec<Link>,
    placed: Vec<Placed>,
}

impl Scratch {
    /// Empty; it grows to the largest job that it meets.
    pub fn new() -> Self {
        Self::default()
    }

    pub(super) fn memory(&self) -> usize {
        self.batches.memory() + memory_of(&self.links) + memory_of(&self.placed)
    }

    /// Gives each the room that any has. Which thread meets the largest job is chance, and without this one of them
    /// could have to grow many frames later.
    #[cfg(feature = "rayon")]
    pub(super) fn equalise(all: &mut [Self]) {
        let Some((first, others)) = all.split_first_mut() else { return };
        others.iter().for_each(|other| first.reserve_like(other));
        others.iter_mut().for_each(|other| other.reserve_like(first));
    }

    #[cfg(feature = "rayon")]
    fn reserve_like(&mut self, other: &Self) {
        crate::pool::reserve_total(&mut self.links, other.links.capacity());
        crate::pool::reserve_total(&mut self.placed, other.placed.capacity());
    }
}

impl std::fmt::Debug for Scratch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Scratch({} bytes)", self.memory())
    }
}

impl<'a> Context<'a> {
    /// Cuts the items and both outputs into the shares.
    pub fn jobs(
        self,
        shares: &'a [Share],
        mut items: &'a [Item],
        mut palettes: &'a mut [f32],
        mut draws: &'a mut [Draw],
    ) -> impl ExactSizeIterator<Item = Job<'a>> + Send {
        let mut next_line = 0;
        shares.iter().map(move |share| {
            let first_line = next_line;
            next_line += share.lines as u32;
            Job {
                context: self,
                first_line,
                items: items.split_off(..share.items).unwrap_or_default(),
                palettes: palettes.split_off_mut(..share.lines * BLOCK).unwrap_or_default(),
                draws: draws.split_off_mut(..share.draws).unwrap_or_default(),
            }
        })
    }
}

impl Job<'_> {
    /// Does the work, on this thread.
    pub fn run(mut self, scratch: &mut Scratch) {
        let Context { span, backend, stream, .. } = self.context;
        self.gather(scratch);
        scratch.batches.run(backend, span.bank.data(), &span.mask_rows, self.palettes, stream);
        let points = span.bank.tables().points;
        for link in &scratch.links {
            let mut world = self.draws[link.parent as usize].world;
            if link.joint != NONE {
                world = world * Transform(*scratch.batches.joint(link.joint));
            }
            self.draws[link.draw as usize].world =
                points.get(link.point as usize).map_or(world, |point| world * Transform(point.offset));
        }
    }

    /// Hands the poses to the kernels, and writes the draw records but for the props' world transforms.
    fn gather(&mut self, Scratch { batches, links, placed }: &mut Scratch) {
        let Context { span, visible, time, .. } = self.context;
        let (t, tag) = (span.bank.tables(), span.bank.tag());
        let (mut line, mut draw) = (0, 0);
        batches.clear();
        links.clear();
        for item in self.items {
            let (look, Visible { world, actor }) = (span.look(item.look), visible[item.visible as usize]);
            let (all_layers, models) = (span.layers.get(look.layers), span.models.get(look.models));
            let mut layers = all_layers;
            placed.resize(placed.len().max(models.len()), Placed::default());
            for (place, model) in shown_models(t, all_layers, models, time) {
                let (mut pose, mut joints) = (NONE, 0);
                if let Some(skin) = t.skins.get(model.skin as usize) {
                    pose = if usize::from(model.pose) == place {
                        layers = &layers[layers.iter().take_while(|layer| layer.model < model.pose).count()..];
                        let own = layers.iter().take_while(|layer| layer.model == model.pose).count();
                        sample(t, &span.masks, &layers[..own], time, |sample| batches.add_sample(sample));
                        batches.end_pose(skin.rig)
                    } else {
                        placed[usize::from(model.pose)].pose
                    };
                    joints = skin.joints.len as u16;
                    if model.writes_palette != 0 {
                        batches.add_palette(pose, model.skin, line + model.line);
                    }
                }
                if model.parent != NO_MODEL {
                    let parent = placed[usize::from(model.parent)];
                    let on_joint = t.points.get(model.point as usize).filter(|point| point.joint != NONE);
                    let joint = on_joint.map_or(NONE, |point| batches.add_joint(parent.pose, point.joint));
                    links.push(Link { draw, parent: parent.draw, point: model.point, joint });
                }
                self.draws[draw as usize] = Draw {
                    world,
                    choices: model.choices,
                    actor,
                    tag,
                    mesh: model.mesh,
                    definition: model.definition,
                    prop: model.prop,
                    palette: self.first_line + line + model.line,
                    joints,
                    model: place as u16,
                };
                placed[place] = Placed { draw, pose };
                draw += 1;
            }
            line += item.lines;
        }
    }
}
