//! A crowd that is kept on the GPU, and the calls that keep it up to date.

use super::list::{List, Transfer};
use super::near::{Near, Sights};
use super::placing::Placings;
use super::record::Assets;
use super::records::{MOST_ACTORS, Records};
use super::table::{DEFAULT_ERROR_MM, Table, bound_of};
use crate::core::state::{Memory, memory};
use crate::core::workers::{Threads, Workers};
use crate::draw::frame::{PoseHook, check_cameras, check_user_data};
use crate::{ActorId, Camera, Error, Frame, LocalPose, Precision, Result, Span, Time, Transform, Visible};
use std::sync::Arc;

/// The rest of a binding is for the batches, and for clips that come when the budget is spent.
const LARGEST_TABLE_BUDGET: usize = 112 << 20;
/// The cure for a scene that is too large.
const SHARE: &str = "share the actors among several crowds, each with a scene";

/// How much detail a [`Scene`] has, and what it may spend on that.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// How far from the source the pose table may have a point near a joint, in millimetres on a rig of 2 m. At first 20.
    /// An actor is *near* if that would cover a pixel.
    pub error_mm: f32,
    /// The bytes that the pose table may take: at first 96 MiB, and at most 112. When it is full, clips that nobody plays are
    /// dropped. If that is not enough, further clips get fewer poses, and their actors count as ones with masks do.
    pub table_budget: usize,
    /// The most actors that the CPU poses in a frame. At first 2,000.
    pub posed_actors: usize,
    /// A prop that is fewer pixels across than this is not drawn. At first 1.
    pub smallest_prop_pixels: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { error_mm: DEFAULT_ERROR_MM, table_budget: 96 << 20, posed_actors: 2000, smallest_prop_pixels: 1.0 }
    }
}

/// The actors of one crowd, as the GPU keeps them. It costs the CPU what has changed in a turn, and the near actors in each frame.
#[derive(Default)]
pub struct Scene {
    settings: Settings,
    pub(super) records: Records,
    pub(super) placings: Placings,
    pub(super) near: Near,
    pub(super) transfer: Transfer,
    threads: Threads,
    /// The checksum of the bank that the records are of, if they are of any.
    bank: Option<u64>,
    /// Whether the actors have been placed since the last frame.
    has_moved: bool,
    last_time: Option<i64>,
}

memory!(Scene: records, placings, near, transfer);

impl Scene {
    /// A scene with no actors.
    pub fn new() -> Self {
        Self::default()
    }

    /// Its settings.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Changes its settings. Another error or table budget has the next frame make the table and all records again.
    ///
    /// # Errors
    /// If a number is out of range.
    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        let Settings { error_mm, table_budget, posed_actors: _, smallest_prop_pixels } = settings;
        let fault = if !(error_mm > 0.0 && error_mm.is_finite()) {
            "the table's error must be finite and above 0"
        } else if table_budget > LARGEST_TABLE_BUDGET {
            "the table's budget must be at most 112 MiB"
        } else if !(0.0..=f32::MAX).contains(&smallest_prop_pixels) {
            "the smallest prop must be 0 or more pixels, and finite"
        } else {
            let is_same_table = (error_mm, table_budget) == (self.settings.error_mm, self.settings.table_budget);
            (self.bank, self.settings) = (self.bank.filter(|_| is_same_table), settings);
            return Ok(());
        };
        Err(Error::argument(fault))
    }

    /// As [`Frame::set_workers`], for the scene's own work.
    pub fn set_workers(&mut self, workers: Option<Arc<dyn Workers>>) {
        self.threads = Threads::new(workers);
    }

    /// Says which actors are to be drawn, and where they are at `time`. Frames between the times of the last two calls are
    /// interpolated. So call it after each turn with the span's end, or before each frame with that frame's time.
    ///
    /// `user_data` is empty, or has two words of the game's own for each actor. It gives the places in the list of the entries that it
    /// has passed over, since the id is stale or the transform is not finite. Tiers are ignored, and an actor that is listed
    /// twice is drawn once.
    ///
    /// # Errors
    /// If there is user data, but not for each actor; or if the crowd has had over 1,048,576 actors at once.
    pub fn place(&mut self, span: &Span, time: Time, actors: &[Visible], user_data: &[[u32; 2]]) -> Result<&[usize]> {
        check_user_data(user_data, actors)?;
        u32::try_from(actors.len() + 1).map_err(|_| Error::argument("too many actors for one list"))?;
        self.fit(span)?;
        self.placings.set((span, time.0), (actors, user_data), &mut self.records, &self.threads);
        self.has_moved = true;
        Ok(&self.placings.skipped)
    }

    /// Has an actor appear at once where the next [`place`](Self::place) puts it, as it should when it is teleported.
    pub fn cut(&mut self, actor: ActorId) {
        self.placings.cuts.push(actor);
    }

    /// The world transform that an actor is drawn with at a time, such as for its health bar. None if the last list did not have it.
    /// An attached actor is drawn on its host instead, so ask for its [carrier](Span::carrier).
    pub fn world(&self, actor: ActorId, time: Time) -> Option<Transform> {
        self.placings.world(actor, time.0)
    }

    /// Prepares the frame at a time in the span, for up to 8 cameras. The first frame of each turn records the actors that have
    /// changed, also after a rollback or a rebake.
    ///
    /// The near actors are posed with `frame`, which has their ground, ragdolls and workers. That makes it forget its poses.
    ///
    /// Each list builds on the last. If one is not carried out, call [`resend`](Self::resend).
    ///
    /// # Errors
    /// If the time is outside the span, a camera has a number out of range, the frame is in half precision, or the scene does not fit in its buffers.
    pub fn draw(&mut self, span: &Span, time: Time, cameras: &[Camera], frame: &mut Frame) -> Result<List<'_>> {
        self.draw_hooked((span, time), cameras, frame, PoseHook(None))
    }

    /// As [`draw`](Self::draw), and runs the game's code on those [hooked](Visible::hooked) actors that the CPU poses, as
    /// [`Span::plan_with`] does.
    ///
    /// # Errors
    /// As for [`draw`](Self::draw).
    pub fn draw_with(
        &mut self,
        span: &Span,
        time: Time,
        cameras: &[Camera],
        frame: &mut Frame,
        hook: &(dyn Fn(&mut LocalPose) + Sync),
    ) -> Result<List<'_>> {
        self.draw_hooked((span, time), cameras, frame, PoseHook(Some(hook)))
    }

    /// What the last [`draw`](Self::draw) gave. It has no uploads, passes or batches if that failed, or if the actors have been
    /// placed since.
    pub fn list(&self) -> List<'_> {
        List(self)
    }

    /// Makes the next list upload everything, for when the buffers are lost or a list was not carried out.
    pub fn resend(&mut self) {
        self.transfer.forget();
        self.transfer.is_whole = false;
    }

    /// The bytes of its pose table.
    pub fn table_bytes(&self) -> usize {
        size_of_val(&self.records.assets.table.texels[..])
    }

    /// The bytes that it holds on the CPU.
    pub fn memory(&self) -> usize {
        Memory::memory(self)
    }

    fn fit(&mut self, span: &Span) -> Result<()> {
        self.transfer.is_whole = false;
        let count = span.looks.len();
        if count > MOST_ACTORS {
            return Err(Error::argument(format_args!(
                "a scene takes {MOST_ACTORS} actors, and there are {count}; {SHARE}"
            )));
        }
        self.records.fit(count);
        self.placings.fit(count);
        Ok(())
    }

    fn start_again(&mut self, span: &Span) -> Result<()> {
        let table = Table::new(&span.bank, bound_of(self.settings.error_mm), self.settings.table_budget)?;
        self.records.start_again(Assets { table, catalog: Default::default() });
        self.near = Near::default();
        self.resend();
        Ok(())
    }

    fn draw_hooked(
        &mut self,
        (span, time): (&Span, Time),
        cameras: &[Camera],
        frame: &mut Frame,
        hook: PoseHook,
    ) -> Result<List<'_>> {
        self.fit(span)?;
        let time = span.check_time(time)?;
        check_cameras(cameras)?;
        if frame.precision() != Precision::Single {
            return Err(Error::argument("a scene needs a frame in single precision"));
        }
        let checksum = span.bank.data().checksum();
        // Until the list is whole the records count as no bank's, so that the frame after a failed one starts again.
        if self.bank.take() != Some(checksum) {
            self.start_again(span)?;
        }
        let has_changed = self.records.cover(span, time)? | std::mem::take(&mut self.has_moved);
        if self.records.overflow() {
            // Starting again closes the gaps between records, and leaves each actor only the one for this frame.
            self.start_again(span)?;
            self.records.crowded_turn = Some(span.timeline.present());
            self.records.cover(span, time)?;
        }
        if self.records.overflow() {
            return Err(Error::argument(format_args!("the records of a scene would take over 384 MiB; {SHARE}")));
        }

        let Self { settings, records, placings, near, transfer, threads, last_time, .. } = self;
        let sights = Sights { span, time, cameras, placings, bound: records.assets.table.bound };
        near.choose(&sights, records, (settings.posed_actors, threads), has_changed);
        let near_rows = near.pose(&sights, records, frame, hook)?;

        let constants = &mut transfer.constants;
        (constants.time, constants.previous_time) = (time, last_time.replace(time).unwrap_or(time));
        // The last frame can be from before the older placings. It is then taken to have been on the same line.
        constants.share = placings.share_at(time).max(0.0);
        constants.previous_share = placings.share_at(constants.previous_time).max(-1.0);
        constants.camera_count = cameras.len() as u32;
        for (own, camera) in constants.cameras.iter_mut().zip(cameras) {
            *own = camera.for_gpu(settings.smallest_prop_pixels);
        }
        self.finish_list(near_rows)?;
        self.bank = Some(checksum);
        Ok(List(self))
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Scene({} actors)", self.records.headers.len())
    }
}
