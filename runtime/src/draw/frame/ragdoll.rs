//! The hand-over to the host's physics, and the poses that come back.

use super::hook::PoseHook;
use crate::core::pool::{PerActor, grow};
use crate::core::state::{Memory, memory};
use crate::draw::frame::Subject;
use crate::pose::correction::{Entry, JointId, Kind, MAX_PARTS, RagdollSettings, Shape};
use crate::pose::kernel::{from_parts, into_parts};
use crate::{ActorId, Error, Frame, Result, RigId, Span, Time, Transform, Visible};
use ultraviolet::Vec3;

/// The microseconds over which velocities are measured.
const GLANCE: i64 = 4000;

/// One body of a ragdoll, as it is animated. All is in the game's space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// The joint that it moves, which is also where it hangs from its parent.
    pub joint: JointId,
    /// The place of the part that it hangs from, which is an earlier one; none for the first.
    pub parent: Option<usize>,
    /// The joint's rotation and translation, without any scale.
    pub transform: Transform,
    /// Of the joint, in a second. The actor's own motion is not in it.
    pub velocity: Vec3,
    /// In radians a second, about the game's axes.
    pub angular_velocity: Vec3,
    /// How hard to hold it to `transform`; 0 for not at all.
    pub pin_strength: f32,
}

/// What an actor's ragdoll asks of the host's physics at one time, from [`Span::ragdoll`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Handover<'a> {
    /// Parents first.
    pub parts: &'a [Part],
    /// When the ragdoll began. A new time calls for new bodies.
    pub since: Time,
    /// How hard to turn each part towards its animated rotation from its parent; 0 for a limp body.
    pub muscle_strength: f32,
    /// Of all the parts.
    pub total_mass: f32,
    /// How much shows of the pose that comes back, from 0 to 1.
    pub blend: f32,
}

/// The poses that the host has returned.
#[derive(Default)]
pub(crate) struct Bodies {
    poses: PerActor<Transform>,
    /// For each actor, what its pose was for: its id's generation, and the ragdoll's shape and beginning.
    owners: Vec<(u32, u32, i64)>,
    /// Those of the last hand-over.
    parts: Vec<Part>,
}

memory!(Bodies: poses, owners, parts);

impl Bodies {
    /// Empty unless it was returned for this very ragdoll.
    pub fn pose(&self, actor: ActorId, entry: &Entry) -> &[Transform] {
        let is_own = self.owners.get(actor.index()) == Some(&(actor.generation(), entry.shape, entry.since));
        if is_own { self.poses.get(actor.index) } else { &[] }
    }
}

impl std::fmt::Debug for Bodies {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Bodies({} bytes)", self.memory())
    }
}

/// The rotation, and the transform without its scale.
fn rigid(transform: &Transform) -> ([f32; 4], Transform) {
    let [x, y, z, w, tx, ty, tz, ..] = into_parts(&transform.0);
    ([x, y, z, w], Transform(from_parts([x, y, z, w, tx, ty, tz, 1.0, 1.0, 1.0])))
}

impl Span {
    /// Of an actor's ragdolls the last, which covers any others; with its place among the corrections.
    fn ragdoll_of(&self, actor: ActorId) -> Option<(usize, &Entry, &Shape)> {
        let entries = self.corrections.of(actor.index).iter().enumerate();
        let mut entries = entries.map(|(place, entry)| (place, entry, &self.corrections.shapes[entry.shape]));
        entries.rfind(|(.., shape)| shape.kind == Kind::Ragdoll)
    }

    /// What an actor's ragdoll asks of the physics: its pose with all earlier corrections, and the strengths. None if it
    /// has no ragdoll, and then the host can do away with its bodies. For an attached actor, give its
    /// [carrier's](Self::carrier) world transform.
    ///
    /// # Errors
    /// If the time is outside the span, the id is stale, or the world transform is not finite.
    pub fn ragdoll<'a>(&self, time: Time, visible: &Visible, frame: &'a mut Frame) -> Result<Option<Handover<'a>>> {
        let time = self.check_time(time)?;
        let visible =
            &self.with_attached((time, std::slice::from_ref(visible)), PoseHook(None), frame, |placed, frame| {
                self.follow_given_ground(time, placed, frame).map(|()| placed[0])
            })?;
        let (t, (mut reader, kept)) = (self.bank.tables(), frame.reader());
        let Some(mut subject) = Subject::find(self, time, visible)? else { return Ok(None) };
        let ragdoll = self.ragdoll_of(subject.actor).filter(|(_, entry, _)| entry.lasts(time));
        let Some((earlier, entry, shape)) = ragdoll else { return Ok(None) };
        let Some(model) = subject.place_of(entry) else { return Ok(None) };
        // Clocks are functions of time, so they can be read a little past the span's end.
        let (mut poses, joints) = ([[Transform::IDENTITY; MAX_PARTS]; 2], shape.joints());
        subject.corrections = &subject.corrections[..earlier];
        for (pose, time) in poses.iter_mut().zip([time, time.saturating_add(GLANCE)]) {
            reader.read(&Subject { time, own_time: subject.view.own_time(time), ..subject }, kept, model, joints, pose);
        }

        let (settings, per_second) = (RagdollSettings::of(&entry.values(time)), 1e6 / GLANCE as f32);
        let rig = RigId::new(self.bank.tag(), shape.rig);
        kept.bodies.parts.clear();
        kept.bodies.parts.extend(joints.iter().enumerate().map(|(place, &joint)| {
            let (([x, y, z, w], transform), ([lx, ly, lz, lw], later)) =
                (rigid(&poses[0][place]), rigid(&poses[1][place]));
            let (axis, later_axis) = (Vec3::new(x, y, z), Vec3::new(lx, ly, lz));
            let half_turn =
                (axis * -lw + later_axis * w - later_axis.cross(axis)) * (w * lw + axis.dot(later_axis)).signum();
            let mut ancestors = t.ancestors(shape.rig, joint.into());
            let is_pinned = place == 0 || !settings.pins_only_hips;
            Part {
                joint: JointId { rig, joint },
                parent: ancestors.find_map(|above| joints[..place].iter().position(|&part| u32::from(part) == above)),
                transform,
                velocity: (later.translation() - transform.translation()) * per_second,
                angular_velocity: half_turn * 2.0 * per_second,
                pin_strength: if is_pinned { settings.pin_strength * settings.active } else { 0.0 },
            }
        }));
        Ok(Some(Handover {
            parts: &kept.bodies.parts,
            since: Time(entry.since),
            muscle_strength: settings.muscle_strength * settings.active,
            total_mass: settings.total_mass,
            blend: entry.weight(time) * settings.blend,
        }))
    }

    /// Returns the physics' pose of an actor's ragdoll: each part's [`transform`](Part::transform), in the hand-over's
    /// order. The frame shows it until the next is given or the ragdoll ends, so a fade back to the animation needs no
    /// physics. Until the first, the actor is drawn as it is animated.
    ///
    /// # Errors
    /// If the actor has no ragdoll, there is not one transform for each part, or one is not finite.
    pub fn set_ragdoll_pose(&self, actor: ActorId, parts: &[Transform], frame: &mut Frame) -> Result<()> {
        let Some((_, entry, shape)) = self.ragdoll_of(actor).filter(|_| self.contains(actor)) else {
            return Err(Error::argument(format_args!(
                "{actor} has no ragdoll; one begins at the `advance` after `correct`"
            )));
        };
        if parts.len() != shape.joints().len() || !parts.iter().all(Transform::is_finite) {
            let count = shape.joints().len();
            return Err(Error::argument(format_args!("the ragdoll of {actor} needs {count} transforms, all finite")));
        }
        let bodies = &mut frame.reader().1.bodies;
        grow(&mut bodies.owners, actor.index() + 1, (0, 0, 0));
        bodies.owners[actor.index()] = (actor.generation(), entry.shape, entry.since);
        bodies.poses.set(actor.index, parts);
        Ok(())
    }
}
