//! The one call from a list of actors and some cameras to batches that are ready to upload.

use super::batching::Batcher;
use super::camera::check_cameras;
use super::cull::Culler;
use super::hook::PoseHook;
use super::{Batch, Camera, Draw, DrawInstance, Frame, LocalPose, Palettes, Visible};
use crate::core::cache::LINE_BYTES;
use crate::core::state::memory;
use crate::{Error, Result, Span, Time};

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
    /// With an empty slice they are 0.
    #[must_use]
    pub fn user_data(self, words: &'a [[u32; 2]]) -> Self {
        Self { user_data: words, ..self }
    }

    /// Has [`Span::choose_tiers`] choose the tiers, with this budget. An actor's significance is then multiplied by its
    /// area on the screen. It gets no finer tier than it would with no budget.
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

pub(crate) fn check_user_data(user_data: &[[u32; 2]], actors: &[Visible]) -> Result<()> {
    let (given, needed) = (user_data.len(), actors.len());
    if given != 0 && given != needed {
        return Err(Error::argument(format_args!("there is user data for {given} actors, and the list has {needed}")));
    }
    Ok(())
}

/// What a frame holds for its draw list.
#[derive(Debug, Default)]
pub(super) struct Lists {
    culler: Culler,
    batcher: Batcher,
    palettes: Palettes,
    /// Whether the frame's last call has made it, and with its present precision.
    is_whole: bool,
}

memory!(Lists: culler, batcher, palettes);

impl Lists {
    /// Leaves nothing to draw.
    pub fn empty(&mut self) {
        self.culler.shown.clear();
        self.culler.skipped.clear();
        self.is_whole = false;
        self.batcher.batches.clear();
        (self.batcher.instance_count, self.batcher.ranges) = Default::default();
    }
}

/// A picture of a crowd, ready to upload and draw, from [`Span::draw`].
#[derive(Clone, Copy, Debug)]
pub struct DrawList<'a>(&'a Frame);

impl<'a> DrawList<'a> {
    /// The palettes of this frame and of the last. They only grow.
    pub fn palettes(&self) -> &'a Palettes {
        &self.0.list.palettes
    }

    /// The same as bytes, in either precision. Keep a copy on the GPU, and bring it up to date with [`uploads`](Self::uploads).
    pub fn palette_bytes(&self) -> &'a [u8] {
        bytemuck::cast_slice(self.palettes())
    }

    /// The stretches of those bytes that are new in this list, each with its offset.
    pub fn uploads(&self) -> impl Iterator<Item = (usize, &'a [u8])> + use<'a> {
        let (bytes, width) = (self.palette_bytes(), LINE_BYTES / self.0.precision.per_line());
        let written = self.0.list.is_whole.then(|| self.0.written()).into_iter().flatten();
        written.map(move |numbers| (numbers.start * width, &bytes[numbers.start * width..numbers.end * width]))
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
        if self.0.list.is_whole { self.0.draws() } else { &[] }
    }

    /// Those actors, each in the tier that was chosen for it.
    pub fn shown(&self) -> &'a [Visible] {
        &self.0.list.culler.shown
    }

    /// The places in the game's list that were passed over, since the id is stale or the world transform is not finite.
    /// An actor that is still to appear is not among them.
    pub fn skipped(&self) -> &'a [usize] {
        &self.0.list.culler.skipped
    }
}

impl Frame {
    /// What the last [`Span::draw`] gave. It is empty if that failed, or if the frame has been planned or given
    /// another precision since.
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
        lists.is_whole = true;
        if drawn.is_err() {
            lists.empty();
        }
        frame.list = lists;
        drawn.map(|()| DrawList(frame))
    }

    fn fill_lists(
        &self,
        time: Time,
        (actors, cameras): (&[Visible], &[Camera]),
        DrawOptions { user_data, budget, hook }: DrawOptions,
        Lists { culler, batcher, palettes, .. }: &mut Lists,
        frame: &mut Frame,
    ) -> Result<()> {
        self.check_time(time)?;
        check_cameras(cameras)?;
        check_user_data(user_data, actors)?;
        culler.cull((self, time), actors, cameras, &frame.tiers, &frame.threads);
        if let Some(budget) = budget {
            self.choose_tiers(&mut culler.shown, budget, frame)?;
            culler.shown.iter_mut().zip(&culler.sightings).for_each(|(own, seen)| own.tier = own.tier.max(seen.tier));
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
