//! Whether a clip's end leads smoothly back to its start.

use crate::steps::motion::Motion;

/// A smaller step, as a share of the rig's size, is not seen as a jump: 5 cm in 2 m.
const LEAST_JUMP: f64 = 0.025;
/// The seconds over which the steps beside the seam are measured, in a clip that has no closing interval.
const FRAME: f64 = 1.0 / 30.0;
/// How many times its neighbours a closing interval's step may be. About 2.2 is usual in 0 A.D.'s clips.
const CLOSING_STEPS: f64 = 5.0;

/// How far any joint leaps from the last frame to the first, as a share of the rig's size, if that shows.
pub(super) fn jump(motion: &Motion) -> Option<f64> {
    let take = motion.take;
    let (end, frame, allowed) = match take.hold.filter(|&hold| hold < take.duration) {
        Some(hold) => (hold, take.duration - hold, CLOSING_STEPS),
        None => (take.duration, FRAME, 1.5),
    };
    let step = |from: f64, to: f64| {
        let [from, to] = [from, to].map(|time| motion.model_space(time.clamp(0.0, end)));
        from.iter().zip(&to).map(|(from, to)| from.translation.distance(to.translation)).fold(0.0, f64::max)
    };
    let (leap, usual) = (step(end, 0.0), step(0.0, frame).max(step(end - frame, end)));
    Some(leap / motion.rig.size).filter(|&share| share > LEAST_JUMP && leap > allowed * usual)
}
