//! Takes a clip's travel, turn and height out of its pose, for the game to apply to the actor.
//!
//! The pose loses the track as the bank holds it, thinned and rounded. Whatever the track misses stays in the pose, so
//! the two together are the source, and only compression adds error.

use super::build_rig::Rig;
use super::motion::Motion;
use super::plan_clips::ClipPlan;
use super::resample::longest_strides;
use super::root_motion::{RootMotion, along};
use super::time::Moment;
use super::travel::{Conduct, LEAST_TURN_IN_PLACE, Travel, Verdict, headings, is_travel, net_turn, wrapped};
use crate::joint_name::is_align_bone;
use crate::settings::RootParts;
use glam::{DAffine3, DQuat, DVec3, DVec4};
use throng_formats::bank::PHASE_ONE;
use throng_formats::source::scene::{Track, Transform, UpAxis};

/// The share of the error bound by which the track may miss the body. Compression holds so little still, at no cost.
const THINNING_SHARE: f64 = 0.2;
/// Keys further apart than this many seconds may hide a curve, so the body is looked at between them.
const WIDEST_GAP: f64 = 0.05;

/// `None` if there is nothing to take and no part was asked for. `moments` are the take's keys, and `bound` is the clip's
/// error bound.
pub fn extract(
    motion: &Motion,
    moments: &[Moment],
    travel: &Travel,
    plan: &ClipPlan,
    bound: f64,
) -> Option<RootMotion> {
    let (up, parts) = (travel.up, plan.root);
    // In a tree, a clip whose root motion is zero slows the actor, and one that has none does not.
    let still = || {
        let duration = Some(motion.take.duration).filter(|&duration| duration > 0.0 && parts.is_asked_for())?;
        let keys = [(0, 0.0), (PHASE_ONE, duration)].map(|(phase, time)| (Moment { phase, time }, DVec4::ZERO)).into();
        let body = travel.hips().unwrap_or(0);
        Some(RootMotion { up, body, keys, joints: Vec::new(), start: start(motion, up), holds_start: false })
    };
    movement(motion, moments, travel, plan, bound).or_else(still)
}

fn start(motion: &Motion, up: UpAxis) -> DVec4 {
    let Some(track) = motion.take.root_motion.as_ref().filter(|_| motion.take.placed) else { return DVec4::ZERO };
    let Transform { translation, rotation, .. } = track.sample(&Transform::IDENTITY, 0.0);
    translation.extend(wrapped(2.0 * libm::atan2(rotation.xyz().dot(up.direction()), rotation.w))) + 0.0
}

fn movement(motion: &Motion, moments: &[Moment], travel: &Travel, plan: &ClipPlan, bound: f64) -> Option<RootMotion> {
    let (up, parts) = (travel.up, plan.root);
    let height = parts.height == Some(true);
    if parts.travel == Some(false) && parts.turn == Some(false) && !height {
        return None;
    }
    if let Some(track) = &motion.take.root_motion {
        return ready_made(motion, track, up, parts, bound);
    }
    let (moments, axis, size) = (fill_gaps(moments), up.direction(), motion.rig.size);
    let level = |offset: DVec3| offset - axis * offset.dot(axis);
    let first = motion.model_space(moments[0].time);
    let conduct = Conduct::watch(motion, &moments, &first, bound);
    let Verdict { body, travels, turns } = travel.judge(motion, plan, &conduct)?;

    let feet = if travel.ankles.is_empty() { &[body][..] } else { &travel.ankles };
    let lowest = |pose: &[DAffine3]| feet.iter().map(|&foot| pose[foot].translation.dot(axis)).fold(f64::MAX, f64::min);
    let path: Vec<(DAffine3, f64)> =
        moments.iter().map(|moment| motion.model_space(moment.time)).map(|pose| (pose[body], lowest(&pose))).collect();
    let turn = headings(path.iter().map(|(body, _)| Transform::from_matrix(body).rotation), axis).last()?;
    let turn = if parts.turn.unwrap_or(turns) { turn } else { 0.0 };
    let (travels, start) = (parts.travel.unwrap_or(travels), level(first[body].translation));

    let align = motion.rig.joints.iter().position(|joint| is_align_bone(&joint.name));
    let stand = align.map_or(DVec4::ZERO, |_| stand(motion.rig, body, &first[body], up, parts));
    let turned = |angle: f64, point: DVec3| DQuat::from_axis_angle(axis, angle) * point;

    let keys = moments.iter().zip(&path).map(|(&moment, (body, foot))| {
        // An even sweep leaves the sway of a stride in the pose.
        let turn = turn * f64::from(moment.phase) / f64::from(PHASE_ONE);
        // The turn is about the body, which so stays on its spot even if that is not the origin.
        let place = if travels { level(body.translation) } else { start };
        let rise = if height { foot - path[0].1 } else { 0.0 };
        let origin = place - turned(turn, start - stand.truncate()) + axis * rise;
        (moment, turned(-stand.w, origin - stand.truncate()).extend(turn))
    });
    let (keys, holds_start) = (keys.collect::<Vec<_>>(), stand != DVec4::ZERO);
    let still = || holds_start.then(|| [0, keys.len() - 1].map(|end| (keys[end].0, DVec4::ZERO)).into());
    let (keys, mut joints) =
        (thin(&keys, size, THINNING_SHARE * bound).or_else(still)?, topmost_movers(motion, &conduct));
    // The align bone marks the object, so it stays behind even if nothing above it moves.
    if let Some(align) = align.filter(|&align| holds_start && !motion.rig.line(align).any(|at| joints.contains(&at))) {
        joints.retain(|&joint| !motion.rig.line(joint).any(|at| at == align));
        joints.push(align);
    }
    Some(RootMotion { up, body, keys, joints, start: stand, holds_start })
}

/// Where the actor stands at the start of a clip that was made around a smart object, in the form of a key. The object may
/// be what lies at the file's origin, with the body some way off and facing it.
fn stand(rig: &Rig, body: usize, first: &DAffine3, up: UpAxis, parts: RootParts) -> DVec4 {
    let (rest, axis) = (rig.rest_in_model_space()[body], up.direction());
    let turn = net_turn(&rest, first, axis);
    let turn = if parts.turn != Some(false) && turn.abs() > LEAST_TURN_IN_PLACE { turn } else { 0.0 };
    let home = if parts.travel != Some(false) && is_travel(&rest, first, up, rig) { &rest } else { first };
    let offset = first.translation - DQuat::from_axis_angle(axis, turn) * home.translation;
    offset.reject_from_normalized(axis).extend(turn).as_vec4().as_dvec4() + 0.0
}

/// A track that the source keeps apart from the pose. It is taken whole unless the settings drop a part. The pose stays
/// as it is, unless [`unplace`](super::unplace) has put the track into it.
fn ready_made(motion: &Motion, track: &Track, up: UpAxis, parts: RootParts, bound: f64) -> Option<RootMotion> {
    let (duration, axis) = (Some(motion.take.duration).filter(|&duration| duration > 0.0)?, up.direction());
    let curves =
        [track.translation.as_ref().map(|curve| &curve.times), track.rotation.as_ref().map(|curve| &curve.times)];
    let keys = curves.into_iter().flatten().flat_map(|times| times.iter().copied()).chain([0.0, duration]);
    // The instant before each key shows whether there is a jump.
    let mut times: Vec<f64> =
        keys.flat_map(|time| [time.next_down(), time]).map(|at| at.clamp(0.0, duration)).collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    let moment = |time: f64| Moment { phase: (time / duration * f64::from(PHASE_ONE)).round() as u32, time };
    let moments = fill_gaps(&times.into_iter().map(moment).collect::<Vec<_>>());
    let path: Vec<Transform> = moments.iter().map(|moment| track.sample(&Transform::IDENTITY, moment.time)).collect();
    let [travel, turn, height] = [parts.travel, parts.turn, parts.height].map(|part| f64::from(part != Some(false)));
    let kept = (DVec3::ONE - axis) * travel + axis * height;
    let turns = headings(path.iter().map(|place| place.rotation), axis);
    let start = start(motion, up);
    let undo = DQuat::from_axis_angle(axis, -start.w);
    let keys = moments.iter().zip(&path).zip(turns).map(|((&moment, place), heading)| {
        (moment, (undo * (place.translation - path[0].translation) * kept).extend(heading * turn))
    });
    let keys = thin(&keys.collect::<Vec<_>>(), motion.rig.size, THINNING_SHARE * bound)?;
    let (rig, own) = (motion.rig, &motion.rig.source_order);
    let roots =
        own.iter().copied().filter(|&joint| motion.take.placed && rig.line(joint).skip(1).all(|at| !own.contains(&at)));
    Some(RootMotion {
        up,
        body: rig.anchor(Some(track.node)).joint.unwrap_or(0),
        keys,
        joints: roots.collect(),
        start,
        holds_start: false,
    })
}

fn fill_gaps(moments: &[Moment]) -> Vec<Moment> {
    let inner = moments.windows(2).flat_map(|pair| {
        let parts = ((pair[1].time - pair[0].time) / WIDEST_GAP).ceil().max(1.0);
        (0..parts as u32).map(move |part| pair[0].towards(pair[1], f64::from(part) / parts))
    });
    inner.chain(moments.last().copied()).collect()
}

/// The top of each branch that moves, such as the hips and a foot's target beside them. What stands still above and
/// beside those goes along with the actor.
fn topmost_movers(motion: &Motion, conduct: &[Conduct]) -> Vec<usize> {
    let joints = &motion.rig.joints;
    let mut holds_a_mover: Vec<bool> = conduct.iter().map(|joint| joint.moves).collect();
    for (at, parent) in joints.iter().enumerate().rev().filter_map(|(at, joint)| Some((at, joint.parent?))) {
        holds_a_mover[parent] |= holds_a_mover[at];
    }
    let mut covered = vec![false; joints.len()];
    let is_top = |&at: &usize| {
        let above = joints[at].parent.is_some_and(|parent| covered[parent]);
        covered[at] = above || conduct[at].moves || (conduct[at].distorts && holds_a_mover[at]);
        covered[at] && !above
    };
    (0..joints.len()).filter(is_top).collect()
}

/// Few of the keys, rounded as the bank holds them, or `None` if they all stay within `tolerance` of nothing. A turn
/// counts as the arc that it makes at `radius`.
fn thin(keys: &[(Moment, DVec4)], radius: f64, tolerance: f64) -> Option<Vec<(Moment, DVec4)>> {
    let near = |miss: DVec4| miss.truncate().length() + miss.w.abs() * radius <= tolerance;
    if keys.iter().all(|&(_, key)| near(key)) {
        return None;
    }
    let follows = |from: usize, to: usize| {
        keys[from + 1..to].iter().all(|&(moment, key)| near(key - along(&keys[from], &keys[to], moment.time)))
    };
    let kept = longest_strides(keys.len(), follows).into_iter();
    // Adding zero makes a negative zero positive.
    Some(kept.map(|at| (keys[at].0, keys[at].1.as_vec4().as_dvec4() + 0.0)).collect())
}
