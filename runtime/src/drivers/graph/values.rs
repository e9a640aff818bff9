//! Reads an actor's words: its values, and when those that depend on time can next change.

use super::program::{Program, Spot};
use super::words::{Machine, record};
use crate::core::clock::{Clock, Wrap};
use crate::core::time::NEVER;
use std::cell::Cell;
use throng_formats::bank::PHASE_ONE;
use throng_formats::bank::graphs::{Code, MAX_OPS, Node, Op, Reads, Value};

/// An actor at one instant.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a, 'b> {
    pub p: &'b Program<'a>,
    pub words: &'b [u64],
    pub now: i64,
    pub seed: u64,
    /// Lowered to an instant before which nothing that has been read can change by itself.
    pub due: &'b Cell<i64>,
}

/// The phase of a state whose lead this is. What has no length has finished.
pub(super) fn phase_of(lead: &Clock, time: i64) -> u32 {
    if lead.period() == 0 { PHASE_ONE } else { lead.phase(time) }
}

#[inline]
fn finite(number: f32) -> f32 {
    if number.is_nan() { 0.0 } else { number.clamp(f32::MIN, f32::MAX) }
}

impl<'a> Reader<'a, '_> {
    #[inline]
    pub fn value(&self, value: Value) -> f32 {
        match value.reads() {
            Reads::Constant(number) => number,
            Reads::Half(half) => self.half(half),
            Reads::Ops(ops) if ops.len <= 8 => self.compute::<8>(ops.of(self.p.g.ops)),
            Reads::Ops(ops) => self.compute::<MAX_OPS>(ops.of(self.p.g.ops)),
        }
    }

    #[inline]
    pub fn is_true(&self, value: Value) -> bool {
        self.value(value) != 0.0
    }

    #[inline]
    pub fn pin(&self, node: &Node, pin: usize) -> f32 {
        self.value(self.p.g.pins[node.pins.start as usize + pin])
    }

    #[inline]
    fn half(&self, half: u32) -> f32 {
        finite(bytemuck::cast_slice(self.words)[half as usize])
    }

    #[inline(never)]
    fn compute<const N: usize>(&self, ops: &[Op]) -> f32 {
        let (mut results, mut last) = ([0.0f32; N], 0.0);
        for (place, op) in ops.iter().enumerate() {
            let [a, b] = op.operands.map(|operand| results[usize::from(operand) % N]);
            last = match op.code {
                Code::CONSTANT => op.number,
                Code::HALF => self.half(op.link),
                Code::GREATER => (a > b).into(),
                Code::AT_LEAST => (a >= b).into(),
                Code::EQUAL => ((a - b).abs() <= 1e-4).into(),
                Code::AND => (a != 0.0 && b != 0.0).into(),
                Code::OR => (a != 0.0 || b != 0.0).into(),
                Code::NOT => (a == 0.0).into(),
                Code::ADD => finite(a + b),
                Code::SUBTRACT => finite(a - b),
                Code::MULTIPLY => finite(a * b),
                Code::DIVIDE if b.abs() < 1e-9 => 0.0,
                Code::DIVIDE => finite(a / b),
                // `f32::min` may give either zero.
                Code::MIN if a < b => a,
                Code::MAX if a > b => a,
                Code::MIN | Code::MAX => b,
                Code::ABSOLUTE => a.abs(),
                _ => self.ask_machine(op),
            };
            results[place % N] = last;
        }
        last
    }

    #[inline]
    pub fn locate(&self, index: u16) -> Option<Spot<'a>> {
        self.p.locate(self.words, index, true)
    }

    fn ask_machine(&self, op: &Op) -> f32 {
        let machine = self.locate(op.link as u16).map(|spot| record::<Machine>(self.words, spot.at));
        // One that has not had this step yet may still start or change its pace.
        if machine.is_none_or(|machine| machine.anchor != self.now || machine.is_busy != 0) {
            self.wake_in(0.0);
        }
        let Some((machine, current)) = machine.and_then(|machine| Some((machine, machine.live().last()?))) else {
            return 0.0;
        };
        let (phase, picos) = (|| phase_of(&machine.lead, self.now), || machine.at(current, self.now).elapsed);
        // The thresholds are decimals, so they are taken to the nearest millionth.
        let threshold = |scale: i64| ((f64::from(op.number) * 1e6 + 0.5) as i64).saturating_mul(scale);
        match op.code {
            Code::PHASE => {
                self.wake_in(0.0);
                (f64::from(phase()) / f64::from(PHASE_ONE)) as f32
            }
            Code::TIME => {
                self.wake_in(0.0);
                (picos() as f64 / 1e12) as f32
            }
            Code::REACHED_PHASE if machine.is_held != 0 => 0.0,
            Code::REACHED_PHASE => self.has_reached(&machine.lead, phase().into(), threshold(1000)).into(),
            _ => {
                let left = threshold(1_000_000).saturating_sub(picos());
                if left > 0 && machine.rate > 0 {
                    self.wake_in(left as f64 / f64::from(machine.rate));
                }
                (left <= 0).into()
            }
        }
    }

    /// The answer changes where the clock crosses the threshold or the seam.
    fn has_reached(&self, clock: &Clock, phase: i64, threshold: i64) -> bool {
        let (has_reached, forwards) = (phase >= threshold, clock.rate() > 0);
        let phases: i64 = match clock.wrap() {
            _ if clock.rate() == 0 => return has_reached,
            Wrap::Once if has_reached == forwards || !(0..=i64::from(PHASE_ONE)).contains(&threshold) => {
                return has_reached;
            }
            Wrap::Loop if has_reached == forwards && forwards => i64::from(PHASE_ONE) - phase,
            Wrap::Loop if has_reached == forwards => phase,
            _ => (threshold.clamp(0, PHASE_ONE.into()) - phase).abs(),
        };
        self.wake_in((phases - 1) as f64 * f64::from(clock.period()) / 1e3 / f64::from(clock.rate()).abs());
        has_reached
    }

    /// Has the actor looked at again within so many microseconds. Too soon does no harm.
    #[inline]
    pub fn wake_in(&self, micros: f64) {
        let wait = ((micros * 0.999_999) as i64).clamp(1, NEVER / 2);
        self.due.set(self.due.get().min(self.now + wait));
    }
}
