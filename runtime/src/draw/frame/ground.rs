//! The exchange of probes for ground, and what a frame remembers of it.

use super::hook::PoseHook;
use crate::core::pool::grow;
use crate::core::root_motion::Up;
use crate::core::state::memory;
use crate::draw::frame::{Reading, Subject};
use crate::pose::correction::Ground;
use crate::pose::correction::{Entry, FootSettings, Kind};
use crate::{ActorId, Error, Frame, Result, Span, Time, Transform, Visible};
use ultraviolet::Vec3;
use wide::f32x4;

/// Where the host is asked for the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Probe {
    /// Whose foot it is.
    pub actor: ActorId,
    /// In the game's space: under the animated foot, where flat ground would be.
    pub position: Vec3,
}

/// The smoothed ground under one actor, in its model's space.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Foothold {
    /// For each foot, its offset and the normal.
    pub feet: [f32x4; 2],
    pub hips: f32,
    /// Its id's, or 0 for nothing.
    generation: u32,
    time: i64,
}

#[derive(Debug, Default)]
pub(crate) struct Footholds {
    /// By actor index.
    kept: Vec<Foothold>,
    /// The actors of the last probes, each with two of them.
    asked: Vec<Reading>,
    settings: Vec<FootSettings>,
    probes: Vec<Probe>,
    time: i64,
    up: usize,
    /// The last time step and half-lives, with the shares of a change that they leave undone. A crowd's are mostly alike.
    decay: (i64, [f32; 2], [f32; 2]),
}

memory!(Footholds: kept, asked, settings, probes);

impl Footholds {
    #[inline]
    pub fn of(&self, actor: ActorId) -> Option<&Foothold> {
        self.kept.get(actor.index()).filter(|kept| kept.generation == actor.generation())
    }

    /// Moves an actor's feet towards the ground, which is compared with the heights `flat`.
    #[inline(always)]
    fn step(
        &mut self,
        actor: ActorId,
        world: &Transform,
        settings: &FootSettings,
        flat: [f32; 2],
        ground: &[Ground; 2],
    ) {
        let (rows, up) = (world.rows(), self.up);
        let scale = [0, 4, 8].iter().map(|row| world.0[row + up] * world.0[row + up]).sum::<f32>().sqrt();
        let level = f32x4::from([0.0, 0.0, f32::from(up == 1), f32::from(up == 2)]);
        let foot = |side: usize| {
            let Ground { height, normal } = ground[side];
            // A normal goes back through a transform by its transpose.
            let [x, y, z, _] = (rows[0] * normal.x + rows[1] * normal.y + rows[2] * normal.z).to_array();
            let (length, offset) = ((x * x + y * y + z * z).sqrt(), (height - flat[side]) / scale);
            if !length.is_normal() || offset.is_nan() {
                return level;
            }
            let offset = offset.min(settings.max_step_up).max(-settings.max_step_down);
            f32x4::from([offset, x, y, z]) / f32x4::from([1.0, length, length, length])
        };
        let feet = [foot(0), foot(1)];
        let hips = if settings.adjust_hips { feet[0].to_array()[0].min(feet[1].to_array()[0]).min(0.0) } else { 0.0 };

        if self.kept.len() <= actor.index() {
            grow(&mut self.kept, actor.index() + 1, Foothold::default());
        }
        let (last, generation, time) = (&mut self.kept[actor.index()], actor.generation(), self.time);
        let (step, half_lives) = (time - last.time, [settings.foot_smoothing, settings.hips_smoothing]);
        if last.generation != generation || step < 0 {
            return *last = Foothold { feet, hips, generation, time };
        }
        if (step, half_lives) != (self.decay.0, self.decay.1) {
            let left = |half_life: f32| if half_life > 0.0 { (step as f32 * -1e-6 / half_life).exp2() } else { 0.0 };
            self.decay = (step, half_lives, half_lives.map(left));
        }
        // Adding and taking away a little ends each decay before it gets to denormals, which are slow.
        let ([of_feet, of_hips], dust) = (self.decay.2, 1e-12);
        let feet = [0, 1].map(|side| feet[side] + ((last.feet[side] - feet[side]) * of_feet + dust - dust));
        *last = Foothold { feet, hips: hips + ((last.hips - hips) * of_hips + dust - dust), generation, time };
    }
}

impl<'a> Subject<'a> {
    /// The footing that decides the ground under it, with its model's place: the first that has any weight.
    #[inline]
    fn footing(&self) -> Option<(&'a Entry, Kind, usize)> {
        self.corrections.iter().find_map(|entry| {
            let shape = &self.span.corrections.shapes[entry.shape];
            let place = self.place_of(entry).filter(|_| shape.is_footing() && entry.weight(self.time) > 0.0)?;
            Some((entry, shape.kind, place))
        })
    }
}

impl Span {
    /// Asks where the ground is, for those of the actors that have a [`Footing`](crate::correction::Footing) at that time: two probes
    /// each, left and right, in the actors' order. Answer with [`Frame::set_ground`], and then plan the frame.
    ///
    /// With the `rayon` feature the work is spread over the current pool.
    ///
    /// # Errors
    /// If the time is outside the span, an id is stale, or a world transform is not finite.
    pub fn ground_probes<'a>(&self, time: Time, visible: &[Visible], frame: &'a mut Frame) -> Result<&'a [Probe]> {
        let time = self.check_time(time)?;
        self.with_attached((time, visible), PoseHook(None), frame, |visible, frame| self.probe(time, visible, frame))?;
        Ok(&frame.host.footholds.probes)
    }

    fn probe(&self, time: i64, visible: &[Visible], frame: &mut Frame) -> Result<()> {
        let (up, (mut reader, kept)) = (Up::of(self.bank.tables()).axis(), frame.reader());
        let (mut asked, mut probes) =
            (std::mem::take(&mut kept.footholds.asked), std::mem::take(&mut kept.footholds.probes));
        asked.clear();
        kept.footholds.settings.clear();
        let listed = visible.iter().try_for_each(|seen| {
            if let Some(subject) = Subject::find(self, time, seen)?
                && let Some((entry, Kind::Footing, place)) = subject.footing()
            {
                let joints = self.corrections.shapes[entry.shape].joints();
                asked.push(reader.locate(&subject, kept, place, [joints[3], joints[6]]));
                kept.footholds.settings.push(FootSettings::of(&entry.values(time)));
            }
            Ok(())
        });
        asked.truncate(if listed.is_ok() { asked.len() } else { 0 });
        probes.truncate(2 * asked.len());
        if let Some(first) = asked.first() {
            probes.resize(2 * asked.len(), Probe { actor: first.actor, position: Vec3::zero() });
        }
        reader.read_pairs(self, time, &asked, &mut probes, |reading, mut foot| {
            foot[up] = 0.0;
            Probe { actor: reading.actor, position: reading.world.transform_vector(foot) + reading.world.translation() }
        });
        let footholds = &mut kept.footholds;
        (footholds.asked, footholds.probes, footholds.time, footholds.up) = (asked, probes, time, up);
        listed
    }

    /// Moves the feet whose drivers give the ground themselves.
    pub(crate) fn follow_given_ground(&self, time: i64, visible: &[Visible], frame: &mut Frame) -> Result<()> {
        if !self.corrections.has_given_ground {
            return Ok(());
        }
        let (up, (mut reader, kept)) = (Up::of(self.bank.tables()).axis(), frame.reader());
        let asked_at = std::mem::replace(&mut kept.footholds.time, time);
        kept.footholds.up = up;
        let done = visible.iter().try_for_each(|seen| {
            if let Some(subject) = Subject::find(self, time, seen)?
                && let Some((entry, Kind::FootingOnGivenGround, place)) = subject.footing()
            {
                let (world, values) = (reader.locate(&subject, kept, place, [0; 2]).world, entry.values(time));
                let (flat, ground) = ([world.translation()[up]; 2], FootSettings::ground(&values));
                kept.footholds.step(subject.actor, &world, &FootSettings::of(&values), flat, &ground);
            }
            Ok(())
        });
        kept.footholds.time = asked_at;
        done
    }
}

impl Frame {
    /// Answers the last [`Span::ground_probes`], with the ground for each probe. Feet move towards it by as much as their
    /// smoothing allows since the actor's last answer, and wholly on its first. They stay there until the next.
    ///
    /// # Errors
    /// If there are not as many answers as probes, or one is not finite.
    pub fn set_ground(&mut self, ground: &[Ground]) -> Result<()> {
        let footholds = &mut self.reader().1.footholds;
        if ground.len() != footholds.probes.len() {
            let (answers, probes) = (ground.len(), footholds.probes.len());
            return Err(Error::argument(format_args!(
                "there are {answers} answers to {probes} probes; give one for each"
            )));
        }
        if let Some(place) = ground.iter().position(|ground| !ground.numbers().is_finite().all()) {
            let actor = footholds.probes[place].actor;
            return Err(Error::argument(format_args!(
                "answer {place}, under {actor}, is not finite; give `Ground::NONE` for no ground"
            )));
        }
        let asked = std::mem::take(&mut footholds.asked);
        for (place, (reading, ground)) in asked.iter().zip(ground.as_chunks().0).enumerate() {
            let flat = [0, 1].map(|side| footholds.probes[2 * place + side].position.as_slice()[footholds.up]);
            let settings = footholds.settings[place];
            footholds.step(reading.actor, &reading.world, &settings, flat, ground);
        }
        footholds.asked = asked;
        Ok(())
    }
}
