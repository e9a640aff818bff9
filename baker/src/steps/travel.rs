//! Decides which joint is a clip's body, and whether the clip travels or turns.
//!
//! The body is the highest joint in the hierarchy, from the root to the trunk, that the clip slides or turns. Its move is
//! the actor's only if the feet go with it, so a bow, a crouch or a twist of the hips stays in the pose. On a rig without
//! feet, most of the skin must go with it.

use super::build_rig::{Anchor, Rig};
use super::motion::Motion;
use super::plan_clips::ClipPlan;
use super::time::Moment;
use crate::anatomy::Anatomy;
use crate::humanoid::Humanoid;
use crate::joint_name::is_align_bone;
use crate::settings::RootParts;
use glam::{DAffine3, DQuat, DVec3};
use std::collections::HashMap;
use std::f64::consts::{PI, TAU};
use throng_formats::source::scene::{Scene, Transform, UpAxis};

/// A body that ends nearer to its start than this share of the rig's size is in place: 5 cm in 2 m.
const LEAST_TRAVEL: f64 = 0.025;
/// A body that ends within this angle of its first heading has not turned.
const LEAST_TURN: f64 = 5.0 * PI / 180.0;
/// The same for a body that stays in place, where a smaller angle is a change of stance, as for taking aim.
pub const LEAST_TURN_IN_PLACE: f64 = 29.0 * PI / 180.0;
/// A joint goes with the body if it makes this share of the body's move. A walk may end with a foot a step behind.
const KEEPS_UP: f64 = 1.0 / 3.0;

/// What the clips of one rig are judged by.
pub struct Travel<'a> {
    pub up: UpAxis,
    /// A humanoid's feet, the lower of which gives its height. Any other rig has none here.
    pub ankles: Vec<usize>,
    /// The joints that could be the body, from the root to the trunk.
    bodies: Vec<usize>,
    /// How many of them are at or above the hips. The others count only if a clip slides them.
    down_to_hips: usize,
    witnesses: Witnesses,
    /// For each file with a take that travels, the first of `bodies` that is the body of such a take.
    roots: HashMap<&'a str, usize>,
}

/// The parts of the rig that must go with the body.
enum Witnesses {
    Feet(Vec<Anchor>),
    /// Each part with its share of the whole, and the share that they must pass together.
    Bulk(Vec<(Anchor, f64)>, f64),
    /// A clip that is made around a smart object moves the actor to where the body ends, as onto a seat.
    Nobody,
}

/// What a clip does, if no setting says otherwise.
pub struct Verdict {
    pub body: usize,
    pub travels: bool,
    pub turns: bool,
}

impl<'a> Travel<'a> {
    pub fn new(scene: &Scene, rig: &Rig, humanoid: Option<&Humanoid>, plans: &[ClipPlan<'a>]) -> Self {
        let anatomy = Anatomy::of(scene, humanoid.map(Humanoid::hips_and_feet));
        let anchor = |node: usize| rig.anchor(Some(node));
        let line = |node: Option<usize>| rig.anchor(node).joint.into_iter().flat_map(|joint| rig.line(joint));
        let mut bodies = Vec::from_iter(line(anatomy.trunk));
        bodies.reverse();
        let witnesses = if rig.joints.iter().any(|joint| is_align_bone(&joint.name)) {
            Witnesses::Nobody
        } else if anatomy.feet.is_empty() {
            let loaded = anatomy.loads.iter().enumerate().filter(|(_, load)| **load > 0.0);
            Witnesses::Bulk(loaded.map(|(node, &load)| (anchor(node), load)).collect(), anatomy.majority)
        } else {
            Witnesses::Feet(anatomy.feet.iter().copied().map(anchor).collect())
        };
        let ankles = humanoid.iter().flat_map(|bones| ["LeftFoot", "RightFoot"].map(|foot| bones.node(foot)));
        let mut travel = Self {
            up: scene.space.up,
            ankles: ankles.filter_map(|node| anchor(node).joint).collect(),
            bodies,
            down_to_hips: line(anatomy.hips).count(),
            witnesses,
            roots: HashMap::new(),
        };
        for plan in plans.iter().filter(|plan| plan.root != RootParts::NONE) {
            let ends = Ends::of(&Motion::new(scene, rig, plan.take, None), travel.up);
            if let Some(body) = travel.slider(&ends).filter(|&body| travel.verdict(&ends, body, plan).travels) {
                travel.roots.entry(plan.file).and_modify(|root| *root = body.min(*root)).or_insert(body);
            }
        }
        travel
    }

    /// The joint that a track with no movement in it belongs to.
    pub fn hips(&self) -> Option<usize> {
        self.bodies[..self.down_to_hips].last().copied()
    }

    /// `None` if nothing moves that could be the body.
    pub fn judge(&self, motion: &Motion, plan: &ClipPlan, conduct: &[Conduct]) -> Option<Verdict> {
        let (ends, is_asked_for) = (Ends::of(motion, self.up), plan.root.is_asked_for());
        let slider = self.slider(&ends);
        // Where artists move a root for a dodge, a fall that leaves it alone is meant to play in place. A gait is not.
        let root = self.roots.get(plan.file).copied();
        let root = root.filter(|_| !is_asked_for && !slider.is_some_and(|body| self.is_gait(&ends, body)));
        let first =
            |holds: &dyn Fn(usize) -> bool| self.bodies[..self.down_to_hips].iter().copied().find(|&at| holds(at));
        // A setting can make anything the body of a rig that has no feet, such as one of several boxes.
        let any_mover = || {
            let movers = (0..conduct.len()).filter(|&joint| conduct[joint].moves);
            movers.min_by_key(|&joint| (!conduct[joint].shifts, motion.rig.line(joint).count()))
        };
        let body = root
            .or(slider)
            .or_else(|| first(&|joint| ends.turn(joint).abs() > LEAST_TURN_IN_PLACE))
            .or_else(|| first(&|joint| conduct[joint].shifts))
            .or_else(|| first(&|joint| conduct[joint].moves))
            .or_else(|| any_mover().filter(|_| is_asked_for && !matches!(self.witnesses, Witnesses::Feet(_))))?;
        Some(self.verdict(&ends, body, plan))
    }

    /// The first of the bodies that travels by keys of its own. One that only swings on its parent, as in a bow, does not.
    fn slider(&self, ends: &Ends) -> Option<usize> {
        self.bodies.iter().copied().find(|&joint| ends.travels(joint) && ends.slides(joint))
    }

    fn verdict(&self, ends: &Ends, body: usize, plan: &ClipPlan) -> Verdict {
        let (axis, turn) = (self.up.direction(), ends.turn(body));
        let faces_the_same_way = |[first, last]: [DAffine3; 2]| {
            wrapped(net_turn(&first, &last, axis) - turn).abs() <= (1.0 - KEEPS_UP) * turn.abs()
        };
        // A wheel that rolls has no heading to go by, but the turn swings it to another place. A planted foot stays.
        let is_swung_round = |[first, last]: [DAffine3; 2]| {
            let [straight, swung] = [0.0, turn].map(|turn| ends.carry(body, turn, first.translation));
            let miss = (last.translation - swung).reject_from_normalized(axis).length();
            let swing = straight.distance(swung);
            swing > ends.least_travel() && miss <= KEEPS_UP * swing && is_travel(&first, &last, self.up, ends.rig)
        };
        let turns_too = |part: [DAffine3; 2]| faces_the_same_way(part) || is_swung_round(part);
        let curves = turn.abs() > LEAST_TURN && self.agree(ends, Quorum::HalfTheFeet, turns_too);
        // Where a part goes, and where it would if it were fixed to the body.
        let ways = |[first, last]: [DAffine3; 2]| {
            let fixed = ends.carry(body, if curves { turn } else { 0.0 }, first.translation);
            [last.translation, fixed].map(|end| (end - first.translation).reject_from_normalized(axis))
        };
        let is_pivot = |fixed: DVec3| fixed.length() < KEEPS_UP * ends.least_travel();
        let keeps_up = |[own, fixed]: [DVec3; 2]| is_pivot(fixed) || own.dot(fixed) >= KEEPS_UP * fixed.dot(fixed);
        let leaves = |[own, fixed]: [DVec3; 2]| is_pivot(fixed) || own.length() >= KEEPS_UP * fixed.length();
        let travels = ends.travels(body)
            && self.agree(ends, Quorum::HalfTheFeet, |part| keeps_up(ways(part)))
            // A trim may leave one step of a walk, through which a foot stays planted.
            && (plan.is_excerpt || self.agree(ends, Quorum::AllFeet, |part| leaves(ways(part))));
        let turns_in_place = || turn.abs() > LEAST_TURN_IN_PLACE && self.agree(ends, Quorum::AllFeet, turns_too);
        Verdict { body, travels, turns: if travels { curves } else { turns_in_place() } }
    }

    /// Whether enough of the witnesses pass a test of their first and last poses.
    fn agree(&self, ends: &Ends, quorum: Quorum, passes: impl Fn([DAffine3; 2]) -> bool) -> bool {
        match &self.witnesses {
            Witnesses::Feet(feet) => {
                let passing = feet.iter().filter(|foot| passes(ends.of_anchor(foot))).count();
                passing == feet.len() || quorum == Quorum::HalfTheFeet && 2 * passing >= feet.len()
            }
            Witnesses::Bulk(parts, majority) => {
                let passing = parts.iter().filter(|(part, _)| passes(ends.of_anchor(part)));
                passing.map(|(_, load)| load).sum::<f64>() > *majority
            }
            Witnesses::Nobody => true,
        }
    }

    /// Whether the body and the feet end as they began, but in another place.
    fn is_gait(&self, ends: &Ends, body: usize) -> bool {
        let Witnesses::Feet(feet) = &self.witnesses else { return false };
        let places = feet.iter().map(|foot| ends.of_anchor(foot)).chain([[ends.first[body], ends.last[body]]]);
        let misses = |[first, last]: [DAffine3; 2]| {
            ends.carry(body, ends.turn(body), first.translation).distance(last.translation)
        };
        places.map(misses).all(|miss| miss <= ends.least_travel())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Quorum {
    AllFeet,
    HalfTheFeet,
}

/// A clip's first and last poses.
struct Ends<'a> {
    rig: &'a Rig,
    up: UpAxis,
    /// In model space.
    first: Vec<DAffine3>,
    last: Vec<DAffine3>,
    /// The first pose again, with each joint relative to its parent.
    first_local: Vec<Transform>,
}

impl<'a> Ends<'a> {
    fn of(motion: &Motion<'a>, up: UpAxis) -> Self {
        let [first, last] = [0.0, motion.take.duration].map(|time| motion.model_space(time));
        Self { rig: motion.rig, up, first, last, first_local: motion.sample(0.0) }
    }

    fn of_anchor(&self, anchor: &Anchor) -> [DAffine3; 2] {
        [&self.first, &self.last].map(|pose| anchor.joint.map_or(anchor.offset, |joint| pose[joint] * anchor.offset))
    }

    fn least_travel(&self) -> f64 {
        LEAST_TRAVEL * self.rig.size
    }

    fn travels(&self, joint: usize) -> bool {
        is_travel(&self.first[joint], &self.last[joint], self.up, self.rig)
    }

    /// Whether the joint ends away from where its parent alone would have taken it.
    fn slides(&self, joint: usize) -> bool {
        let parent = self.rig.joints[joint].parent.map_or(DAffine3::IDENTITY, |parent| self.last[parent]);
        let carried = parent.transform_point3(self.first_local[joint].translation);
        carried.distance(self.last[joint].translation) > KEEPS_UP * self.least_travel()
    }

    fn turn(&self, joint: usize) -> f64 {
        net_turn(&self.first[joint], &self.last[joint], self.up.direction())
    }

    /// Where a point of the first pose would end if it made the body's level move, and turned about the body by `turn`.
    fn carry(&self, body: usize, turn: f64, point: DVec3) -> DVec3 {
        let (axis, start) = (self.up.direction(), self.first[body].translation);
        let way = (self.last[body].translation - start).reject_from_normalized(axis);
        start + way + DQuat::from_axis_angle(axis, turn) * (point - start)
    }
}

/// What a joint does in model space, over a whole clip.
#[derive(Clone, Copy, Default)]
pub struct Conduct {
    shifts: bool,
    /// It shifts, turns or grows.
    pub moves: bool,
    /// Its scale is uneven or zero, so that a turn below it is no turn in model space.
    pub distorts: bool,
}

impl Conduct {
    pub fn watch(motion: &Motion, moments: &[Moment], first: &[DAffine3], bound: f64) -> Vec<Self> {
        let (mut joints, mut pose) = (vec![Self::default(); first.len()], Vec::new());
        for moment in moments {
            let local = motion.sample(moment.time);
            motion.rig.model_space(local.iter().copied(), &mut pose);
            for (at, joint) in joints.iter_mut().enumerate() {
                let (scale, axes) = (local[at].scale, first[at].matrix3);
                let slack = axes.x_axis.length() * bound / motion.rig.size;
                joint.shifts |= pose[at].translation.distance(first[at].translation) > bound;
                joint.moves |= joint.shifts || !pose[at].matrix3.abs_diff_eq(axes, slack);
                joint.distorts |= scale.max_element() - scale.min_element() >= 1e-5 * scale.x.abs();
            }
        }
        joints
    }
}

/// Whether two places are far enough apart, leaving height aside, for a move between them to count.
pub fn is_travel(first: &DAffine3, last: &DAffine3, up: UpAxis, rig: &Rig) -> bool {
    (last.translation - first.translation).reject_from_normalized(up.direction()).length() > LEAST_TRAVEL * rig.size
}

/// The change of heading from one pose of a joint to another, from −180° to 180°.
pub fn net_turn(first: &DAffine3, last: &DAffine3, axis: DVec3) -> f64 {
    headings([first, last].into_iter().map(|pose| Transform::from_matrix(pose).rotation), axis).last().unwrap_or(0.0)
}

/// The same angle, from −180° to 180°.
pub fn wrapped(angle: f64) -> f64 {
    angle - TAU * (angle / TAU).round()
}

/// For each rotation, the sum of the changes of heading so far. Heading is the twist about `axis` since the start, which a
/// lean or a fall leaves alone. A body that is upside down has none, so a somersault is no turn.
pub fn headings(mut rotations: impl Iterator<Item = DQuat>, axis: DVec3) -> impl Iterator<Item = f64> {
    let undo = rotations.next().unwrap_or_default().conjugate();
    let later = rotations.map(move |rotation| rotation * undo).scan(0.0, move |turn, change| {
        let (sine, cosine) = (change.xyz().dot(axis), change.w);
        if sine * sine + cosine * cosine > 0.25 {
            *turn += wrapped(2.0 * libm::atan2(sine, cosine) - *turn);
        }
        Some(*turn)
    });
    std::iter::once(0.0).chain(later)
}
