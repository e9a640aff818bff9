//! Curves, and numbers that follow others along them.

use super::step::Step;
use super::words::{Follower, fraction_until, later, picos, progress, record_mut};
use bytemuck::Zeroable;
use throng_formats::bank::graphs::{Code, Ease, Easing, Reads, Value};

#[inline]
pub(super) fn curve(easing: Easing, x: f32) -> f32 {
    match easing {
        Easing::IN => x * x,
        Easing::OUT => 1.0 - (1.0 - x) * (1.0 - x),
        Easing::IN_OUT => (x * x * (3.0 - 2.0 * x)).min(1.0),
        _ => x,
    }
}

/// Where a follower starts and is going, and how.
pub(super) struct Course {
    pub start: f32,
    pub target: f32,
    pub duration_us: u32,
    pub easing: Easing,
}

impl Step<'_, '_> {
    /// Takes the follower at a word through the step, at a rate in millionths. Gives its output before and after, and
    /// the fraction of the step for which it moves.
    pub fn follow(&mut self, at: usize, course: Course, rate: i32) -> ([f32; 2], f32) {
        let Course { start, target, duration_us, easing } = course;
        let (micros, follower) = (self.to - self.from, record_mut::<Follower>(self.words, at));
        if follower.is_started == 0 {
            *follower = Follower { output: start, is_started: 1, from: start, target: start, elapsed: i64::MAX };
        }
        if follower.target != target {
            (follower.from, follower.target, follower.elapsed) = (follower.output, target, 0);
        }
        let fraction = fraction_until(follower.elapsed, later(follower.elapsed, micros, rate), duration_us);
        follower.elapsed = later(follower.elapsed, micros, rate).min(picos(duration_us));
        let (before, share) = (follower.output, f64::from(curve(easing, progress(follower.elapsed, duration_us))));
        follower.output = (f64::from(follower.from) * (1.0 - share) + f64::from(target) * share) as f32;
        let outputs = [before, follower.output];
        if follower.elapsed < picos(duration_us) && rate != 0 {
            self.stay_awake();
        }
        (outputs, fraction)
    }

    /// Takes an eased value through the step, at the actor's speed.
    pub fn ease(&mut self, ease: &Ease) {
        let (start, target) = (self.read().value(ease.start), self.read().value(ease.input));
        let course = Course { start, target, duration_us: ease.duration_us, easing: ease.easing };
        let ([before, after], fraction) = self.follow(ease.word.into(), course, self.instance.head.speed.abs());
        if before != after {
            self.moving_eases.push((2 * u32::from(ease.word), fraction));
        }
    }

    /// The fraction of the step for which these values change. An eased value takes time, and any other has changed as the
    /// step begins.
    #[inline]
    pub fn eased_fraction(&self, values: impl IntoIterator<Item = Value>) -> f32 {
        if self.moving_eases.is_empty() {
            return 0.0;
        }
        let reads = |value: Value, half: u32| match value.reads() {
            Reads::Constant(_) => false,
            Reads::Half(own) => own == half,
            Reads::Ops(ops) => ops.of(self.p.g.ops).iter().any(|op| op.code == Code::HALF && op.link == half),
        };
        let read_by = |value| self.moving_eases.iter().filter(move |&&(half, _)| reads(value, half));
        values.into_iter().flat_map(read_by).fold(0.0, |longest, &(_, fraction)| longest.max(fraction))
    }

    /// Starts again the eased values that belong to these nodes.
    pub fn restart_eases(&mut self, nodes: std::ops::Range<u16>) {
        for ease in self.p.graph.eases.of(self.p.g.eases).iter().filter(|ease| nodes.contains(&ease.owner)) {
            *record_mut(self.words, ease.word.into()) = Follower::zeroed();
            self.ease(ease);
        }
    }
}
