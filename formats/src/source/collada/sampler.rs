//! A `<sampler>`: keys of one or more numbers, each of which is interpolated on its own.

use super::document::{Document, Table, input, required_input};
use super::{Dialect, Read};
use crate::source::{bezier, xml::Element};
use glam::DVec2;
use std::rc::Rc;

/// What lies between a key and the next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Step,
    Linear,
    Bezier,
    Hermite,
}

pub struct Sampler {
    /// Never falling. There may be none.
    pub times: Vec<f64>,
    /// How many numbers a key has.
    pub width: usize,
    outputs: Rc<Table>,
    /// One for each key.
    modes: Vec<Mode>,
    /// For each interval and number, the two inner points of a Bézier curve, as time and value. Empty if none is curved.
    handles: Vec<[DVec2; 2]>,
}

impl Sampler {
    pub fn read<'a>(document: &Document<'a>, element: Element<'a>, dialect: Dialect) -> Read<Self> {
        let mut times = document.table(required_input(element, "INPUT")?)?.numbers.clone();
        let outputs = document.table(required_input(element, "OUTPUT")?)?;
        document.spend(times.len() + outputs.numbers.len(), element)?;
        if outputs.numbers.is_empty() {
            times.clear();
        }
        let width = outputs.numbers.len() / times.len().max(1);
        if !times.is_empty() && (width * times.len() != outputs.numbers.len() || width % outputs.width != 0) {
            return Err(element.error(format!("the sampler has {} times but {} outputs", times.len(), outputs.len())));
        }
        if let Some(key) = (1..times.len()).find(|&key| times[key] < times[key - 1]) {
            let (time, earlier) = (times[key], times[key - 1]);
            return Err(
                element.error(format!("times must rise, but key {key} is at {time} s after one at {earlier} s"))
            );
        }
        if dialect == Dialect::ZeroAd {
            times.iter_mut().for_each(|time| *time = f64::from(*time as f32));
        }
        let modes = modes(document, element, times.len(), dialect)?;
        let mut sampler = Self { times, width, outputs, modes, handles: Vec::new() };
        if sampler.modes.iter().any(|mode| matches!(mode, Mode::Bezier | Mode::Hermite)) {
            sampler.shape_curves(document, element, dialect)?;
        }
        Ok(sampler)
    }

    fn shape_curves<'a>(&mut self, document: &Document<'a>, element: Element<'a>, dialect: Dialect) -> Read<()> {
        let (keys, width) = (self.times.len(), self.width);
        let tangents = |semantic| {
            let Some(input) = input(element, semantic) else { return Ok(None) };
            let table = document.table(input)?;
            match table.numbers.len() {
                0 => Ok(None),
                count if count == keys * width || count == 2 * keys * width => Ok(Some(table)),
                count => Err(input.error(format!("{semantic} has {count} numbers for {} outputs", keys * width))),
            }
        };
        let tangents = [tangents("OUT_TANGENT")?, tangents("IN_TANGENT")?];
        if dialect == Dialect::Standard && tangents.iter().all(Option::is_none) {
            self.modes.iter_mut().filter(|mode| **mode != Mode::Step).for_each(|mode| *mode = Mode::Linear);
            return Ok(());
        }
        // Before 1.4.1, a tangent of one number was an offset from its key.
        let offsets = dialect == Dialect::ZeroAd || document.root.attribute("version") == Some("1.4.0");
        document.spend(4 * keys * width, element)?;
        for key in 0..keys - 1 {
            let (mode, next) = (self.modes[key], self.modes[key + 1]);
            if dialect == Dialect::ZeroAd && mode == Mode::Bezier && matches!(next, Mode::Step | Mode::Linear) {
                self.modes[key] = next;
            }
            for number in 0..width {
                let ends = [key, key + 1].map(|key| DVec2::new(self.times[key], self.output(key, number)));
                let handle = |end: usize| {
                    let (at, sign, place) = (ends[end], [1.0, -1.0][end], (key + end) * width + number);
                    let third = ends[end].lerp(ends[1 - end], 1.0 / 3.0);
                    let Some(table) = &tangents[end] else { return third.with_y(at.y) };
                    if table.numbers.len() == keys * width {
                        let given = table.numbers[place];
                        return third.with_y(match mode {
                            Mode::Hermite => at.y + sign * given / 3.0,
                            _ if offsets => at.y + sign * given,
                            _ => given,
                        });
                    }
                    match DVec2::from_slice(&table.numbers[2 * place..]) {
                        given if mode == Mode::Hermite => at + given * sign / 3.0,
                        // Blender writes zeros for both tangents of a key that is not itself curved.
                        DVec2::ZERO if end == 1 && next != Mode::Bezier => third,
                        given => given,
                    }
                };
                // A handle outside its interval would give one time several values.
                let handles = [0, 1].map(handle).map(|handle| handle.with_x(handle.x.clamp(ends[0].x, ends[1].x)));
                self.handles.push(handles);
            }
        }
        Ok(())
    }

    pub fn output(&self, key: usize, number: usize) -> f64 {
        self.outputs.numbers[key * self.width + number]
    }

    /// Whether it is straight or still between its keys.
    pub fn is_straight(&self) -> bool {
        self.handles.is_empty()
    }

    /// Whether it may jump at a key.
    pub fn may_jump(&self) -> bool {
        self.modes.contains(&Mode::Step) || self.times.windows(2).any(|pair| pair[0] == pair[1])
    }

    /// The key that starts the interval which `time` is in. Beyond the ends, the nearest key as an error.
    fn interval(&self, time: f64) -> Result<usize, usize> {
        match self.times.partition_point(|&key| key <= time) {
            0 => Err(0),
            passed if passed == self.times.len() => Err(passed - 1),
            passed => Ok(passed - 1),
        }
    }

    /// The most that a number can change in a second, on average over the interval that `time` is in.
    pub fn pace(&self, number: usize, time: f64) -> f64 {
        let Some(key) = self.interval(time).ok().filter(|&key| self.modes[key] != Mode::Step) else { return 0.0 };
        let (from, to) = (self.output(key, number), self.output(key + 1, number));
        let [a, b] = match self.modes[key] {
            Mode::Linear => [from; 2],
            _ => self.handles[key * self.width + number].map(|handle| handle.y),
        };
        ((a - from).abs() + (b - a).abs() + (to - b).abs()) / (self.times[key + 1] - self.times[key])
    }

    /// One number at `time`. It holds the first and last keys beyond them, and there must be a key.
    pub fn value(&self, number: usize, time: f64) -> f64 {
        let key = match self.interval(time) {
            Ok(key) => key,
            Err(held) => return self.output(held, number),
        };
        let (from, to) = (self.output(key, number), self.output(key + 1, number));
        let fraction = |time: f64| (time - self.times[key]) / (self.times[key + 1] - self.times[key]);
        match self.modes[key] {
            Mode::Step => from,
            Mode::Linear => from + (to - from) * fraction(time),
            Mode::Bezier | Mode::Hermite => {
                let [leaving, arriving] = self.handles[key * self.width + number];
                bezier::value_at(
                    [leaving.x, arriving.x].map(fraction),
                    [from, leaving.y, arriving.y, to],
                    fraction(time),
                )
            }
        }
    }
}

fn modes<'a>(document: &Document<'a>, sampler: Element<'a>, keys: usize, dialect: Dialect) -> Read<Vec<Mode>> {
    let (mut modes, mut unknown) = (Vec::new(), None);
    if let Some(input) = input(sampler, "INTERPOLATION") {
        let (array, text) = document.names(input)?;
        let words: Vec<_> = text.split_whitespace().collect();
        // Some exporters name a mode for each number of each key.
        modes.extend(words.iter().step_by((words.len() / keys.max(1)).max(1)).map(|word| {
            let known =
                [("STEP", Mode::Step), ("LINEAR", Mode::Linear), ("BEZIER", Mode::Bezier), ("HERMITE", Mode::Hermite)];
            known.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map_or_else(
                || {
                    unknown.get_or_insert_with(|| format!("{word:.40} curves are not read"));
                    Mode::Linear
                },
                |(_, mode)| mode,
            )
        }));
        match unknown {
            Some(cause) if dialect == Dialect::ZeroAd => return Err(array.error(cause + "; export sampled keys")),
            Some(cause) => document.warn(array.error(cause + ", so these keys are joined by straight lines")),
            None => {}
        }
    }
    let default = if dialect == Dialect::ZeroAd { Mode::Bezier } else { Mode::Linear };
    modes.resize(keys, modes.last().copied().unwrap_or(default));
    Ok(modes)
}
