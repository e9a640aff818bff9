//! The one call from a list of actors and some cameras to batches that are ready to upload.

use super::batching::Batcher;
use super::camera::MAX_CAMERAS;
use super::cull::Culler;
use super::hook::PoseHook;
use super::{Batch, Camera, Draw, DrawInstance, Frame, LocalPose, Palettes, Visible};
use crate::core::state::memory;
use crate::{Error, Result, Span, Time};
use std::ops::Range;

/// What [`Span::draw_with`] can be given besides.
#[derive(Clone, Copy, Debug, Default)]
pub struct DrawOptions<'a> {
    user_data: &'a [[u32; 2]],
    budget: Option<f64>,
    hook: PoseHook<'a>,
}

impl<'a> DrawOptions<'a> {
    /// Nothing besides.
    pub fn new() -> Self {
        Self::default()
    }

    /// Two words of the game's own for each actor of the list, which go into its [instances](DrawInstance::user_data).
    #[must_use]
    pub fn user_data(self, words: &'a [[u32; 2]]) -> Self {
        Self { user_data: words, ..self }
    }

    /// Has [`Span::choose_tiers`] choose the tiers, with this budget. An actor's significance is then multiplied by its
    /// area on the screen.
    #[must_use]
    pub fn budget(self, budget: f64) -> Self {
        Self { budget: Some(budget), ..self }
    }

    /// The game's code on the poses of [hooked](Visible::hooked) actors, as for [`Span::plan_with`].
    #[must_use]
    pub fn hook(self, hook: &'a (dyn Fn(&mut LocalPose) + Sync)) -> Self {
        Self { hook: PoseHook(Some(hook)), ..self }
    }
}

/// What a frame holds for its draw list.
#[derive(Debug, Default)]
pub(super) struct Lists {
    culler: Culler,
    batcher: Batcher,
    palettes: Palettes,
}

memory!(Lists: culler, batcher, palettes);

impl Lists {
    /// Leaves nothing to draw.
    pub fn empty(&mut self) {
        self.culler.shown.clear();
        self.culler.skipped.clear();
        self.empty_batches();
    }

    fn empty_batches(&mut self) {
        self.batcher.batches.clear();
        (self.batcher.instance_count, self.batcher.ranges) = Default::default();
    }
}

/// A picture of a crowd, ready to upload and draw, from [`Span::draw`].
#[derive(Clone, Copy, Debug)]
pub struct DrawList<'a>(&'a Frame);

impl<'a> DrawList<'a> {
    /// The palettes of this frame and of the last. Keep a copy on the GPU, and upload what has been
    /// [written](Self::written); or all of it, if your copy has had to grow.
    pub fn palettes(&self) -> &'a Palettes {
        &self.0.list.palettes
    }

    /// The stretches of the palettes that are new in this frame, counted in their numbers.
    pub fn written(&self) -> impl Iterator<Item = Range<usize>> + use<'a> {
        self.0.written()
    }

    /// The instances of all batches, camera by camera. Upload all of them in each frame.
    pub fn instances(&self) -> &'a [DrawInstance] {
        &self.0.list.batcher.instances[..self.0.list.batcher.instance_count]
    }

    /// What the camera at a place in the game's list draws, in order of mesh and level.
    pub fn batches(&self, camera: usize) -> &'a [Batch] {
        let Batcher { batches, ranges, .. } = &self.0.list.batcher;
        ranges.get(camera).map_or(&[], |range| &batches[range.clone()])
    }

    /// The records of the actors that some camera sees. Decals and emitters are among them, and in no batch.
    pub fn draws(&self) -> &'a [Draw] {
        self.0.draws()
    }

    /// Those actors, each in the tier that was chosen for it.
    pub fn shown(&self) -> &'a [Visible] {
        &self.0.list.culler.shown
    }

    /// The places in the game's list that were passed over, since the id is stale or the world transform is not finite.
    pub fn skipped(&self) -> &'a [usize] {
        &self.0.list.culler.skipped
    }
}

impl Frame {
    /// What the last [`Span::draw`] gave. It has no batches if that failed, or if the frame has been planned since.
    pub fn draw_list(&self) -> DrawList<'_> {
        DrawList(self)
    }
}

impl Span {
    /// Draws a crowd at a time in the span, for up to 8 cameras. It culls the actors, chooses each one's
    /// [tier](crate::Tier::below_pixels) and its meshes' levels by their size on screen, poses each once for all cameras,
    /// and sorts the models into batches. An actor gets no finer tier than it was [put in](Visible::in_tier).
    ///
    /// An entry with a stale id, or with a world transform that is not finite, is [skipped](DrawList::skipped).
    ///
    /// # Errors
    /// If the time is outside the span, a camera has a number out of range, or the frame lacks an actor's tier; or if the
    /// frame is in half precision, and a palette would have a number too large for that.
    pub fn draw<'a>(
        &self,
        time: Time,
        actors: &[Visible],
        cameras: &[Camera],
        frame: &'a mut Frame,
    ) -> Result<DrawList<'a>> {
        self.draw_with(time, actors, cameras, DrawOptions::new(), frame)
    }

    /// As [`draw`](Self::draw), with the game's own words for each actor, a budget or a pose hook.
    ///
    /// # Errors
    /// As for that and for [`choose_tiers`](Self::choose_tiers); and if there are words, but not for each actor.
    pub fn draw_with<'a>(
        &self,
        time: Time,
        actors: &[Visible],
        cameras: &[Camera],
        options: DrawOptions,
        frame: &'a mut Frame,
    ) -> Result<DrawList<'a>> {
        let mut lists = std::mem::take(&mut frame.list);
        lists.empty();
        let drawn = self.fill_lists(time, (actors, cameras), options, &mut lists, frame);
        if drawn.is_err() {
            lists.empty_batches();
        }
        frame.list = lists;
        drawn.map(|()| DrawList(frame))
    }

    fn fill_lists(
        &self,
        time: Time,
        (actors, cameras): (&[Visible], &[Camera]),
        DrawOptions { user_data, budget, hook }: DrawOptions,
        Lists { culler, batcher, palettes }: &mut Lists,
        frame: &mut Frame,
    ) -> Result<()> {
        self.check_time(time)?;
        if cameras.len() > MAX_CAMERAS {
            let count = cameras.len();
            return Err(Error::argument(format_args!("there are {count} cameras, and one call takes {MAX_CAMERAS}")));
        }
        cameras.iter().enumerate().try_for_each(|(number, camera)| camera.check(number))?;
        if !user_data.is_empty() && user_data.len() != actors.len() {
            let (given, needed) = (user_data.len(), actors.len());
            return Err(Error::argument(format_args!(
                "there is user data for {given} actors, and the list has {needed}"
            )));
        }
        culler.cull((self, time), actors, cameras, &frame.tiers, &frame.threads);
        if let Some(budget) = budget {
            self.choose_tiers(&mut culler.shown, budget, frame)?;
        }
        std::mem::swap(&mut frame.draws, &mut batcher.previous_draws);
        let plan = self.plan_hooked(time, &culler.shown, frame, hook, true)?;
        if u32::try_from((plan.palette_len() / 4).max(plan.draw_count().saturating_mul(cameras.len()))).is_err() {
            return Err(Error::argument("these actors would not fit in one draw list"));
        }
        plan.evaluate(palettes)?;
        batcher.batch((&self.bank, frame), culler, cameras, user_data)
    }
}
