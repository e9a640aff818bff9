//! The way from one pose and movement to another, a step at a time.

use super::Movement::{Run, Stop, Walk};
use super::Pose::{Crouch, Prone, Stand};
use super::nodes::Role;
use super::{Alertness, Effect, EffectKind, Heard, Interruption, Movement, Pose, SoldierCommands, Soldiers};
use crate::drivers::tree::{NodeId, OrientMode, Set};
use crate::{Error, ErrorKind, Event, Result, Time, ms};
use std::hash::{Hash, Hasher};
use std::time::Duration;

pub(super) type State = (Pose, Movement);

/// The next state on the way, and the clip that leads there. With none, it is blended to.
fn step(from: State, target: State) -> (State, Option<Role>) {
    let (next, clip) = match (from, target) {
        ((Prone, Stop), (Prone, _)) => (target, Role::CrawlStart),
        ((Prone, _), (Prone, _)) => (target, Role::CrawlHalt),
        ((Prone, _), (Stand, Stop | Walk) | (Crouch, Stop)) => ((Crouch, Stop), Role::RiseToCrouch),
        ((Prone, _), _) => ((Crouch, Run), Role::RiseToRun),
        ((_, Run), (Prone, _)) | ((_, Walk), (Prone, Walk | Run)) => ((Prone, Stop), Role::Dive),
        ((Stand, _), (Prone, _)) => ((Prone, Stop), Role::DropFromStand),
        (_, (Prone, _)) => ((Prone, Stop), Role::DropFromCrouch),
        ((Stand, Stop), (_, Stop)) => (target, Role::KneelDown),
        ((Stand, Stop), (_, Walk)) => ((Stand, Walk), Role::StartWalk),
        ((Stand, Stop), _) => return ((Stand, Run), None),
        ((_, Stop), (_, Stop)) => (target, Role::KneelUp),
        ((_, Stop), (_, Walk)) => ((Crouch, Walk), Role::StartCrouchWalk),
        ((_, Stop), _) => ((Crouch, Run), Role::StartCrouchRun),
        ((Stand, _), (_, Stop)) => ((Stand, Stop), Role::HaltRightFoot),
        (_, (_, Stop)) => ((Crouch, Stop), Role::HaltCrouch),
        _ => return (target, None),
    };
    (next, Some(clip))
}

/// A moving state's loop, and the time in which it is blended to.
fn gait(state: State) -> Option<(Role, Duration)> {
    match state {
        (_, Stop) => None,
        (Stand, Walk) => Some((Role::WalkStand, ms(1600))),
        (Stand, Run) => Some((Role::RunStand, ms(1000))),
        (Crouch, Walk) => Some((Role::WalkCrouch, ms(800))),
        (Crouch, Run) => Some((Role::RunCrouch, ms(600))),
        _ => Some((Role::Crawl, Duration::ZERO)),
    }
}

/// Whether no step lies between them. There is one crawl for both speeds.
fn are_alike(a: State, b: State) -> bool {
    a == b || matches!((a, b), ((Prone, Walk | Run), (Prone, Walk | Run)))
}

/// The step that is under way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Route {
    pub target: State,
    pub next: State,
    pub alertness: Alertness,
    /// He holds his heading until he is up.
    pub is_rising: bool,
    /// None in a blend.
    pub clip: Option<NodeId>,
    pub since: Time,
    /// When the variables change, and when a blend ends, by his own time; or `Time::MAX`.
    pub halfway: Time,
    pub end: Time,
}

impl Route {
    pub const BLANK: Self = Self {
        target: (Stand, Stop),
        next: (Stand, Stop),
        alertness: Alertness::Casual,
        is_rising: false,
        clip: None,
        since: Time::ZERO,
        halfway: Time::MAX,
        end: Time::MAX,
    };
}

impl Hash for Route {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self { target, next, alertness, is_rising, clip, since, halfway, end } = *self;
        hasher.write(&[target.0 as u8, target.1 as u8, next.0 as u8, next.1 as u8, alertness as u8, is_rising.into()]);
        (clip.map_or(u64::MAX, NodeId::to_bits), since, halfway, end).hash(hasher);
    }
}

impl SoldierCommands<'_> {
    /// Starts him on the way to a pose and a movement, in place of any way that he was on. Either may be `None`, which
    /// keeps it, but a prone soldier who is only told to walk or run rises to a crouch.
    ///
    /// # Errors
    /// If he is wounded or on his back, or is asked to be.
    pub fn set_pose_movement(
        &mut self,
        pose: impl Into<Option<Pose>>,
        movement: impl Into<Option<Movement>>,
    ) -> Result<()> {
        let (from, movement) = (self.state()?, movement.into());
        let kept = if from.0 == Prone && matches!(movement, Some(Walk | Run)) { Crouch } else { from.0 };
        let target = (pose.into().unwrap_or(kept), movement.unwrap_or(from.1));
        if !matches!(target.0, Stand | Crouch | Prone) {
            let message = format!("no way leads to `{}`; ask for stand, crouch or prone", target.0.as_str());
            return Err(Error::new(ErrorKind::BadPose, message));
        }
        self.check_nodes(from, target)?;
        self.own.interruption = None;
        let Some(route) = self.own.route else { return self.head_for(target) };
        // A step that the new way would end or begin with goes on.
        if are_alike(route.next, if are_alike(from, target) { from } else { step(from, target).0 })
            && (route.halfway == Time::MAX) == are_alike(from, target)
        {
            self.own.route = Some(Route { target, ..route });
            return Ok(());
        }
        self.abandon(route, from, are_alike(from, target))?;
        self.head_for(target)
    }

    /// Brings the tree back in line with the variables. Unless he `stays`, the next step replaces what he plays.
    fn abandon(&mut self, route: Route, from: State, stays: bool) -> Result<()> {
        self.own.route = None;
        if route.is_rising {
            self.tree()?.set_orient_mode(OrientMode::Default)?;
        }
        match (from.0 == Prone, route.next.0 == Prone) {
            (true, false) => self.enter_prone(ms(1000))?,
            (false, true) => self.tree()?.exit_prone(ms(1000)).map(drop)?,
            _ => {}
        }
        if stays {
            let looped = gait(route.next).map(|(role, _)| self.nodes([role])).transpose()?.map(|[node]| node);
            route.clip.or(looped).map(|node| self.tree()?.clear(node, ms(200)).map(drop)).transpose()?;
            self.play_gait(from, Some(ms(200)))?;
        }
        Ok(())
    }

    /// The pose and movement that he is on his way to, if any.
    pub fn destination(&self) -> Option<(Pose, Movement)> {
        self.own.route.map(|route| route.target)
    }

    fn state(&self) -> Result<State> {
        let (actor, pose) = (self.own.actor, self.own.variables.pose);
        let kind = match pose {
            Stand | Crouch | Prone => return Ok((pose, self.own.variables.movement)),
            Pose::Wounded => ErrorKind::WoundedPose,
            Pose::Back => ErrorKind::BadPose,
        };
        let message = format_args!("{actor} has the pose `{}`, which no way leads from; set another", pose.as_str());
        Err(Error::new(kind, message))
    }

    /// So that a route which the tree cannot play is refused before its first step.
    fn check_nodes(&mut self, mut from: State, target: State) -> Result<()> {
        self.nodes([])?;
        while !are_alike(from, target) {
            let (next, clip) = step(from, target);
            let other_foot = (clip == Some(Role::HaltRightFoot)).then_some([Role::HaltLeftFoot, Role::WalkStand]);
            let roles =
                clip.into_iter().chain(gait(next).map(|(role, _)| role)).chain(other_foot.into_iter().flatten());
            roles.chain([Role::Body]).try_for_each(|role| self.nodes([role]).map(drop))?;
            if from.0 == Prone || next.0 == Prone {
                self.prone_nodes().and(self.nodes([Role::LegsRaisedPose, Role::LegsLoweredPose]))?;
            }
            from = next;
        }
        Ok(())
    }

    /// Starts the next step, if there is one.
    fn head_for(&mut self, target: State) -> Result<()> {
        self.own.route = None;
        let from = self.state()?;
        if are_alike(from, target) {
            self.own.variables.movement = target.1;
            return Ok(());
        }
        let ((next, role), since) = (step(from, target), self.crowd.now());
        let is_casual = match role {
            Some(role) => matches!(role, Role::StartCrouchWalk | Role::RiseToRun | Role::CrawlStart),
            None => next.1 == Run,
        };
        let alertness = if is_casual { Alertness::Casual } else { Alertness::Aiming };
        let is_rising = from.0 == Prone && next.0 != Prone;
        let (clip, duration) = match role {
            Some(role) => self.play_step(role, from.0, next.0).map(|(clip, duration)| (Some(clip), duration))?,
            None => (None, self.play_gait(next, None)?),
        };
        let start = self.crowd.own_time(self.own.actor, since);
        let (halfway, end) = (start + duration / 2, if clip.is_some() { Time::MAX } else { start + duration });
        self.own.route = Some(Route { target, next, alertness, is_rising, clip, since, halfway, end });
        Ok(())
    }

    /// Gives the leaf and its duration.
    fn play_step(&mut self, mut role: Role, from: Pose, to: Pose) -> Result<(NodeId, Duration)> {
        if role == Role::HaltRightFoot {
            let [gait] = self.nodes([Role::WalkStand])?;
            role = if self.crowd.tree_state(self.own.actor)?.phase(gait)? < 0.5 { role } else { Role::HaltLeftFoot };
        }
        let [clip, body] = self.nodes([role, Role::Body])?;
        let duration = self.crowd.bank().node_info(clip)?.duration()?;
        match (from == Prone, to == Prone) {
            (false, true) => self.enter_prone(ms(1000))?,
            (true, false) => self.tree()?.set_orient_mode(OrientMode::Current)?.exit_prone(ms(1000)).map(drop)?,
            _ => {}
        }
        if from == Prone || to == Prone {
            let [up, down] = self.nodes([Role::LegsRaisedPose, Role::LegsLoweredPose])?;
            self.tree()?.update_prone(up, down, 1.0, ms(100), 1.0)?;
        }
        self.tree()?.set(Set::new(clip).knob_all(body).blend(ms(50)).restart().flagged(Soldiers::POSE_FLAG))?;
        Ok((clip, duration))
    }

    /// Turns to a state's loop, if it has one, and gives the blend, which is the state's own unless one is given.
    fn play_gait(&mut self, state: State, blend: Option<Duration>) -> Result<Duration> {
        let Some((role, usual)) = gait(state) else { return Ok(Duration::ZERO) };
        let ([node, body], blend) = (self.nodes([role, Role::Body])?, blend.unwrap_or(usual));
        // A run is a group of directions, which the game weights.
        let (tree, info) = (self.crowd.tree_state(self.own.actor)?, self.crowd.bank().node_info(node)?);
        let is_weighted = info.children().any(|child| tree.node(child.id()).is_ok_and(|child| child.goal > 0.0));
        let first = info.children().next().filter(|_| !is_weighted).map(|first| first.id());
        let mut tree = self.tree()?;
        tree.set(Set::new(node).knob_all(body).blend(blend))?;
        first.map(|first| tree.set(Set::new(first).blend(blend)).map(drop)).transpose()?;
        Ok(blend)
    }

    /// Gives the variables the step's new state.
    fn arrive(&mut self, route: Route) -> Result<()> {
        let own = &mut self.own.variables;
        ((own.pose, own.movement), own.alertness) = (route.next, route.alertness);
        self.own.route = Some(Route { halfway: Time::MAX, is_rising: false, ..route });
        if route.is_rising {
            self.tree()?.set_orient_mode(OrientMode::Default)?;
        }
        Ok(())
    }

    pub(super) fn pass(&mut self, time: Time) -> Result<()> {
        let Some(route) = self.own.route else { return Ok(()) };
        let time = self.crowd.own_time(self.own.actor, time);
        if route.halfway <= time {
            self.arrive(route)?;
        }
        if route.end <= time { self.head_for(route.target) } else { Ok(()) }
    }

    /// Ends his way if the clip of its step has been interrupted, since the note that would take him on will never come.
    pub(super) fn check_step(&mut self) -> Result<()> {
        let Some((route, clip)) = self.own.route.and_then(|route| Some((route, route.clip?))) else { return Ok(()) };
        let Some(why) = Interruption::of(self.crowd, self.own.actor, clip, Soldiers::POSE_FLAG) else { return Ok(()) };
        (self.own.route, self.own.interruption) = (None, Some(why));
        self.effects.push(Effect { time: self.time, actor: self.own.actor, kind: EffectKind::Interrupted(why) });
        match self.state() {
            Ok(from) if why != Interruption::TreeGone => self.abandon(route, from, false),
            _ => Ok(()),
        }
    }

    pub(super) fn hear(&mut self, event: &Event) -> Result<()> {
        // A step that began at the end of this turn has not played yet.
        let is_own = |route: &Route| {
            route.since < self.crowd.now() && (Some(Soldiers::POSE_FLAG), route.clip) == (event.flag, event.node)
        };
        let Some(route) = self.own.route.filter(is_own) else { return Ok(()) };
        if self.handle_note(event)? == Heard::Ending {
            self.arrive(route)?;
            self.play_gait(route.next, Some(Duration::ZERO))?;
            self.head_for(route.target)?;
        }
        Ok(())
    }
}
