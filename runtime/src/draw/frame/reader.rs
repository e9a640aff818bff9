//! Joints without palettes: the kernels pose only what is asked for and its ancestors.

use super::hook::PoseHook;
use super::subject::{Host, Subject};
use super::{Frame, Scratch, Visible};
use crate::core::cache::LOOK_AHEAD;
use crate::core::workers::Threads;
use crate::pose::correction::JointId;
use crate::span::{absent, place_with_rig};
use crate::{ActorId, Backend, Result, Span, Time, Transform};
use ultraviolet::Vec3;

/// The actors that go to the kernels together.
pub(super) const ACTORS_AT_ONCE: usize = 512;

/// Two joints of one model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    /// The model's.
    pub world: Transform,
    pub actor: ActorId,
    look: u32,
    model: u16,
    joints: [u16; 2],
}

/// A frame's working memory, lent for reading joints.
pub(crate) struct Reader<'a> {
    backend: Backend,
    threads: &'a Threads,
    /// Never empty.
    scratch: &'a mut Vec<Scratch>,
}

impl Frame {
    pub(crate) fn reader(&mut self) -> (Reader<'_>, &mut Host) {
        self.scratch.resize_with(self.scratch.len().max(1), Scratch::new);
        (Reader { backend: self.backend, threads: &self.threads, scratch: &mut self.scratch }, &mut self.host)
    }
}

impl Reader<'_> {
    #[inline]
    pub fn locate(&mut self, subject: &Subject, host: &Host, place: usize, joints: [u16; 2]) -> Reading {
        let world = subject.world_of(place, host, (self.backend, PoseHook(None)), &mut self.scratch[0].gathered.spare);
        Reading { world, actor: subject.actor, look: subject.look, model: place as u16, joints }
    }

    /// Makes something of where each reading's two joints are animated to be, in model space.
    pub fn read_pairs<T: Send>(
        &mut self,
        span: &Span,
        time: i64,
        readings: &[Reading],
        results: &mut [T],
        make: impl Fn(&Reading, Vec3) -> T + Sync,
    ) {
        let (jobs, backend) =
            (readings.chunks(ACTORS_AT_ONCE).zip(results.chunks_mut(2 * ACTORS_AT_ONCE)), self.backend);
        self.threads.spread(jobs, self.scratch, |(readings, results), scratch| {
            let posing = &mut scratch.gathered.posing;
            posing.clear();
            for (place, reading) in readings.iter().enumerate() {
                if let Some(coming) = readings.get(place + LOOK_AHEAD) {
                    span.prefetch_content(span.kept_look(coming.look));
                }
                let subject = Subject::new(span, time, reading.actor, &reading.world, reading.look);
                let pose = subject.add_pose(&subject.models[usize::from(reading.model)], &mut posing.batches);
                reading.joints.into_iter().for_each(|joint| _ = posing.batches.add_joint(pose, joint.into()));
            }
            posing.run_joints(backend, span, PoseHook(None));
            for (ticket, result) in results.iter_mut().enumerate() {
                *result = make(&readings[ticket / 2], Transform(*posing.batches.joint(ticket as u32)).translation());
            }
        });
    }

    /// Corrected joints of one model, in the game's space.
    pub fn read(&mut self, subject: &Subject, host: &Host, place: usize, joints: &[u16], results: &mut [Transform]) {
        let world = self.locate(subject, host, place, [0; 2]).world;
        let posing = &mut self.scratch[0].gathered.posing;
        posing.clear();
        subject.request(place, &world, joints.iter().copied(), host, posing);
        posing.run_joints(self.backend, subject.span, PoseHook(None));
        for (result, ticket) in results[..joints.len()].iter_mut().zip(0..) {
            *result = world * Transform(*posing.batches.joint(ticket));
        }
    }
}

impl Span {
    /// Where joints are drawn, in the game's space and with every correction but without the hook
    /// of [`plan_with`](Self::plan_with): all of `joints` for the first actor, then
    /// for the second, and so on. A unit's joint is that of its first model with that rig.
    ///
    /// This is for the eye, such as to attach a torch. Unlike [`socket`](Self::socket), it differs between CPUs.
    ///
    /// # Errors
    /// If the time is outside the span, an actor does not exist then or lacks a joint's rig, a handle is stale or
    /// another bank's, or a world transform is not finite.
    pub fn corrected_joints<'a>(
        &self,
        time: Time,
        visible: &[Visible],
        joints: &[JointId],
        frame: &'a mut Frame,
    ) -> Result<&'a [Transform]> {
        self.corrected_joints_on(time, visible, None, joints, frame)
    }

    /// As [`corrected_joints`](Self::corrected_joints), on each actor's model of one number, such as the second of two
    /// turrets with the same rig.
    ///
    /// # Errors
    /// As for that, and if an actor has no such model at that time, or the model has another rig.
    pub fn corrected_model_joints<'a>(
        &self,
        time: Time,
        visible: &[Visible],
        model: u16,
        joints: &[JointId],
        frame: &'a mut Frame,
    ) -> Result<&'a [Transform]> {
        self.corrected_joints_on(time, visible, Some(model), joints, frame)
    }

    fn corrected_joints_on<'a>(
        &self,
        time: Time,
        visible: &[Visible],
        model: Option<u16>,
        joints: &[JointId],
        frame: &'a mut Frame,
    ) -> Result<&'a [Transform]> {
        let list = (self.check_time(time)?, visible);
        self.with_attached(list, PoseHook(None), frame, |visible, frame| {
            self.read_corrected(time, visible, model, joints, frame)
        })?;
        Ok(&frame.joints)
    }

    fn read_corrected(
        &self,
        time: Time,
        visible: &[Visible],
        model: Option<u16>,
        joints: &[JointId],
        frame: &mut Frame,
    ) -> Result<()> {
        self.follow_given_ground(time.0, visible, frame)?;
        frame.reader();
        let Frame { backend, scratch, host, joints: results, .. } = frame;
        let gathered = &mut scratch[0].gathered;
        results.clear();
        for visible in visible.chunks(ACTORS_AT_ONCE) {
            let first = results.len();
            gathered.posing.clear();
            for seen in visible {
                let subject = Subject::find(self, time.0, seen)?.ok_or_else(|| absent(seen.actor, time))?;
                for joints in joints.chunk_by(|a, b| a.rig == b.rig) {
                    let rig = joints[0].rig.checked(&self.bank)?;
                    let place = place_with_rig(self.bank.tables(), subject.models, seen.actor, model, rig)?;
                    let world = subject.world_of(place, host, (*backend, PoseHook(None)), &mut gathered.spare);
                    subject.request(place, &world, joints.iter().map(|joint| joint.joint), host, &mut gathered.posing);
                    results.extend(std::iter::repeat_n(world, joints.len()));
                }
            }
            gathered.posing.run_joints(*backend, self, PoseHook(None));
            for (ticket, world) in (0..).zip(&mut results[first..]) {
                *world = *world * Transform(*gathered.posing.batches.joint(ticket));
            }
        }
        Ok(())
    }
}
