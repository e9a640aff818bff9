//! Looks at how a clip moves: when its blow lands or its missile leaves, how fast it walks, and whether it falls down.

use super::gear::Item;
use super::skeleton::{Skeleton, Spot};
use super::takes::{State, THROWS, Take, UNARMED};
use crate::joint_name::Side;
use crate::steps::unpack;
use glam::{DAffine3, DVec3};
use throng_formats::bank::PHASE_ONE;

/// A clip is looked at in so many steps, since an event is written in hundredths.
const STEPS: usize = 100;
/// The seconds over which a blow gathers its pace.
const SWING: f64 = 0.15;
/// A blow has landed once its pace forwards is down to this share of its best.
const SPENT: f64 = 0.2;
/// The seconds over which a hand's pace is measured before a shot, and after.
const JOLT: f64 = 0.05;
/// A smaller movement in such a time, as a share of the rig's size, is no blow or shot.
const LEAST_MOVE: f64 = 0.004;
/// A slower foot, in sizes of the rig a second, is not walking.
const LEAST_PACE: f64 = 0.05;

/// The joints in model space at each step of a clip.
struct Film {
    poses: Vec<Vec<DAffine3>>,
    seconds: f64,
}

impl Film {
    fn of(skeleton: &Skeleton, take: &Take) -> Self {
        let clip = &skeleton.tables.clips[take.clip.index as usize];
        let phase = |step: usize| (u64::from(PHASE_ONE) * step as u64 / STEPS as u64) as u32;
        let poses = (0..=STEPS).map(|step| unpack::pose(skeleton.tables, clip, phase(step))).collect();
        Self { poses, seconds: take.seconds }
    }

    fn path(&self, spot: Spot) -> Vec<DVec3> {
        self.poses.iter().map(|pose| pose[spot.joint].transform_point3(spot.offset)).collect()
    }

    /// At least one.
    fn steps_in(&self, seconds: f64) -> usize {
        ((seconds / self.seconds * STEPS as f64).round() as usize).clamp(1, STEPS / 4)
    }
}

/// The fraction of an attack's clip at which its event should be, and how that was found.
pub fn event(skeleton: &Skeleton, take: &Take, state: State, weapon: Option<&Item>) -> (f64, String) {
    let film = Film::of(skeleton, take);
    let weapon = weapon.filter(|_| !take.words.has_any(UNARMED));
    let held = weapon.and_then(|weapon| weapon.held);
    let hand = |side: Side| skeleton.grip(side).map(|(_, spot)| spot);
    let name = |spot: Spot| format!("`{}`", skeleton.joint_name(spot.joint));

    let is_shot = state == State::Ranged && !take.words.has_any(THROWS);
    let is_bow = weapon.map_or(take.words.is_bow() || take.words.has_any("arrow"), |weapon| weapon.words.is_bow());
    let side = held.map_or(if is_bow { Side::Left } else { Side::Right }, |(side, _)| side);
    let other_side = if side == Side::Left { Side::Right } else { Side::Left };
    let found = match (hand(side), hand(other_side)) {
        (Some(bow), Some(string)) if is_shot && is_bow => jolt(skeleton, &film, bow, Some(string))
            .map(|step| (step, format!("{} lets go of the string", name(string)))),
        (Some(gun), _) if is_shot => {
            jolt(skeleton, &film, gun, None).map(|step| (step, format!("{} recoils", name(gun))))
        }
        _ => {
            let joints =
                || skeleton.body_joints().into_iter().map(|joint| Spot { joint, offset: DVec3::ZERO }).collect();
            let spots: Vec<Spot> = held.map_or_else(joints, |(_, tip)| vec![tip]);
            let blows = spots.into_iter().filter_map(|spot| Some((blow(skeleton, &film, spot)?, spot)));
            blows.max_by(|a, b| a.0.1.total_cmp(&b.0.1)).map(|((step, _), spot)| {
                let mesh = weapon.and_then(|weapon| weapon.meshes.first());
                let striker = mesh.map_or_else(|| name(spot), |mesh| format!("the tip of `{mesh}`"));
                (step, format!("{striker} gets furthest forward in its swing"))
            })
        }
    };
    let middle = || (0.5, "the middle, since no blow or shot was found".into());
    found.map_or_else(middle, |(step, how)| (step as f64 / STEPS as f64, format!("where {how}")))
}

/// The step at which a spot ends its boldest move forwards, and how bold that is: how far ahead it gets, plus how far it
/// has just come. So a weapon that is only held out does not count, nor does a quick wind-up behind the body.
fn blow(skeleton: &Skeleton, film: &Film, spot: Spot) -> Option<(usize, f64)> {
    let reach = Vec::from_iter(film.path(spot).iter().map(|place| place.dot(skeleton.forward)));
    let swing = film.steps_in(SWING);
    let gain = |step: usize| reach[step] - reach[step.saturating_sub(swing)];
    let moving = (1..=STEPS).filter(|&step| gain(step) > LEAST_MOVE * f64::from(skeleton.rig.size));
    let boldness = |step: usize| reach[step] + 2.0 * gain(step);
    let boldest = moving.rev().max_by(|&a, &b| boldness(a).total_cmp(&boldness(b)))?;
    let pace = |step: usize| reach[step] - reach[step - 1];
    let best = (boldest.saturating_sub(swing) + 1..=boldest).map(pace).fold(0.0, f64::max);
    let still_fast = (1..=boldest).rfind(|&step| pace(step) >= SPENT * best)?;
    let landed = (still_fast..STEPS).find(|&step| pace(step + 1) < SPENT * best).unwrap_or(STEPS);
    Some((landed, boldness(boldest)))
}

/// The first step at which a hand jerks into motion while the weapon is held out. For a bow that is the hand on the
/// `string`, once it is drawn.
fn jolt(skeleton: &Skeleton, film: &Film, weapon: Spot, string: Option<Spot>) -> Option<usize> {
    let (held, hand, span) = (film.path(weapon), film.path(string.unwrap_or(weapon)), film.steps_in(JOLT));
    let least = LEAST_MOVE * f64::from(skeleton.rig.size);
    let mut steps = Vec::from_iter(0..=STEPS - span);
    let mut keep_upper_half = |measure: &dyn Fn(usize) -> f64| {
        let values = || steps.iter().map(|&step| measure(step));
        let middle = values().fold(f64::MAX, f64::min).midpoint(values().fold(f64::MIN, f64::max));
        steps.retain(|&step| measure(step) >= middle - 10.0 * least);
    };
    keep_upper_half(&|step| held[step].dot(skeleton.forward));
    keep_upper_half(&|step| held[step].distance(hand[step]));

    let jerk =
        |step: usize| hand[step].distance(hand[step + span]) - hand[step].distance(hand[step.saturating_sub(span)]);
    // A clip that starts by raising the weapon jerks on its first frame too.
    let sharpest = |from: usize| steps.iter().filter(|&&step| step >= from).map(|&step| jerk(step)).fold(0.0, f64::max);
    let from = if sharpest(span) > least { span } else { 0 };
    let sharp = (0.5 * sharpest(from)).max(least);
    let first = steps.iter().copied().find(|&step| step >= from && jerk(step) >= sharp)?;
    (first..STEPS - span).find(|&step| jerk(step + 1) <= jerk(step)).or(Some(first))
}

/// The middling speed at which the lowest joint goes backwards, for a gait whose feet are too unsteady for the baker to
/// measure. `None` if it mostly does not.
pub fn rough_stride(skeleton: &Skeleton, take: &Take) -> Option<f64> {
    let (film, joints) = (Film::of(skeleton, take), skeleton.body_joints());
    let speeds = film.poses.windows(2).filter_map(|pair| {
        let height = |&joint: &usize| pair[0][joint].translation.dot(skeleton.up);
        let lowest = joints.iter().copied().min_by(|a, b| height(a).total_cmp(&height(b)))?;
        let step = pair[0][lowest].translation - pair[1][lowest].translation;
        Some(step.dot(skeleton.forward) * STEPS as f64 / film.seconds)
    });
    let mut speeds = Vec::from_iter(speeds);
    speeds.sort_by(f64::total_cmp);
    let is_steady = *speeds.get(speeds.len() / 4)? > LEAST_PACE * f64::from(skeleton.rig.size);
    is_steady.then(|| speeds[speeds.len() / 2])
}

/// Whether a clip ends with the body much lower than it began, as a death does and a fall through the air does not.
pub fn ends_low(skeleton: &Skeleton, take: &Take) -> bool {
    let (clip, joints) = (&skeleton.tables.clips[take.clip.index as usize], skeleton.body_joints());
    let top = |clip, phase| {
        let pose = unpack::pose(skeleton.tables, clip, phase);
        joints.iter().map(|&joint| pose[joint].translation.dot(skeleton.up)).fold(0.0, f64::max)
    };
    top(clip, PHASE_ONE) < 0.7 * top(&skeleton.tables.clips[skeleton.rig.rest as usize], 0)
}
