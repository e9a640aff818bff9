//! Reads the rows of numbers, and turns their columns into curves.

use super::Words;
use super::hierarchy::{Channel, Part};
use crate::source::SourceError;
use crate::source::scene::{Curve, MAX_KEYS, Scene, Take, Track};
use glam::{DQuat, DVec3};
use std::sync::Arc;

/// Degrees between the keys that follow a whole turn.
const TURN_STEP: f64 = 5.0;
/// Rows that are at least this many seconds apart were set by hand, not captured.
const SLOW_FRAME_TIME: f64 = 0.1;

struct Rows {
    numbers: Vec<f64>,
    width: usize,
    times: Arc<[f64]>,
    frame_time: f64,
}

/// A file with no rows is a skeleton, and has no take.
pub fn read(words: &mut Words, channels: &[Channel], scene: &mut Scene) -> Result<(), SourceError> {
    if words.at_end() {
        return Ok(());
    }
    let rows = Rows::read(words, channels.len(), scene)?;
    let Some(&duration) = rows.times.last() else { return Ok(()) };
    let mut take = Take { name: "#0".into(), duration, ..Take::default() };
    let mut spare_keys = MAX_KEYS;
    let columns: Vec<(usize, Channel)> = channels.iter().copied().enumerate().collect();
    for columns in columns.chunk_by(|a, b| a.1.node == b.1.node) {
        let index = columns[0].1.node;
        let node = &scene.nodes[index];
        let of = |part: Part| -> Vec<(usize, usize)> {
            columns.iter().filter(|(_, it)| it.part == part).map(|(column, it)| (*column, it.axis)).collect()
        };
        let rotation = rows.rotations(&of(Part::Rotation), &mut spare_keys).ok_or_else(|| {
            words.fault(format!("the turns of `{}` need more keys than the limit of {MAX_KEYS}", node.name))
        })?;
        take.tracks.push(Track {
            node: index,
            translation: rows
                .vectors(&of(Part::Position), node.rest.translation)
                .without_repeats(node.rest.translation),
            rotation: rotation.without_repeats(node.rest.rotation),
            scale: rows.vectors(&of(Part::Scale), node.rest.scale).without_repeats(node.rest.scale),
        });
    }
    scene.takes.push(take);
    Ok(())
}

impl Rows {
    fn read(words: &mut Words, width: usize, scene: &mut Scene) -> Result<Self, SourceError> {
        words.expect("Frames")?;
        words.accept(":");
        let count = words.count()?;
        if count.saturating_mul(scene.joints.len()) > MAX_KEYS {
            let joints = scene.joints.len();
            return Err(words.fault(format!(
                "{count} frames times {joints} joints is more than the limit of {MAX_KEYS}; split the file"
            )));
        }
        if !words.accept("FrameTime") {
            words.expect("Frame")?;
            words.expect("Time")?;
        }
        words.accept(":");
        let frame_time = words.number()?;
        if frame_time <= 0.0 && count > 1 {
            return Err(words.fault(format!("the frame time is {frame_time}, and must be more than 0 seconds")));
        }
        let mut numbers = Vec::new();
        for row in 0..count {
            let mut first_line = None;
            let mut on_first_line = 0;
            for _ in 0..width {
                if words.at_end() {
                    return Err(words.fault(format!(
                        "the file ends after {row} whole rows, and `Frames` says {count}; it may have been cut short"
                    )));
                }
                numbers.push(words.number()?);
                on_first_line += usize::from(*first_line.get_or_insert(words.line) == words.line);
            }
            // A row may run over several lines, but one that ends inside a line would shift every later column.
            if let Some(line) = first_line.filter(|_| !words.at_end_of_line()) {
                let found = if line == words.line { "more".into() } else { on_first_line.to_string() };
                let message = format!("a row must have {width} numbers, one for each channel, and this has {found}");
                return Err(words.fault_at(line, message));
            }
        }
        // Some writers count one row too few, which is not worth a warning.
        let mut ahead = words.clone();
        if (0..=width).all(|_| ahead.take().is_some()) {
            scene.warnings.push(words.fault(format!("`Frames` says {count}, so the rows after this are left out")));
        }
        let times = (0..count).map(|row| row as f64 * frame_time.max(0.0)).collect();
        Ok(Self { numbers, width, times, frame_time })
    }

    fn at(&self, row: usize, column: usize) -> f64 {
        self.numbers[row * self.width + column]
    }

    /// Each of `columns`, with its axis, replaces that axis of `rest`.
    fn vectors(&self, columns: &[(usize, usize)], rest: DVec3) -> Curve<DVec3> {
        let vector = |row| {
            let mut vector = rest;
            columns.iter().for_each(|&(column, axis)| vector[axis] = self.at(row, column));
            vector
        };
        Curve::linear(self.times.clone(), (0..self.times.len()).map(vector).collect())
    }

    /// The first of `columns` is the outermost turn. `None` if whole turns need more keys than are spare.
    fn rotations(&self, columns: &[(usize, usize)], spare_keys: &mut usize) -> Option<Curve<DQuat>> {
        let rotation = |degrees: &dyn Fn(usize) -> f64| {
            let turn =
                |&(column, axis): &_| DQuat::from_axis_angle(DVec3::AXES[axis], f64::to_radians(degrees(column)));
            columns.iter().map(turn).fold(DQuat::IDENTITY, |outer, inner| outer * inner)
        };
        let (mut times, mut values) = (Vec::new(), Vec::new());
        for (row, &time) in self.times.iter().enumerate() {
            times.push(time);
            values.push(rotation(&|column| self.at(row, column)));
            if columns.iter().any(|&(column, _)| self.spins(row, column)) {
                let change = |column| {
                    let written = self.at(row + 1, column) - self.at(row, column);
                    if self.spins(row, column) { written } else { written - 360.0 * (written / 360.0).round() }
                };
                let degrees: f64 = columns.iter().map(|&(column, _)| change(column).abs()).sum();
                let steps = (degrees / TURN_STEP).ceil() as usize;
                *spare_keys = spare_keys.checked_sub(steps)?;
                for fraction in (1..steps).map(|step| step as f64 / steps as f64) {
                    times.push(time + fraction * self.frame_time);
                    values.push(rotation(&|column| self.at(row, column) + fraction * change(column)));
                }
            }
        }
        Some(Curve::linear(if times.len() == self.times.len() { self.times.clone() } else { times.into() }, values))
    }

    /// Whether an angle makes a whole turn or more on its way to the next row. In captured motion, a leap between calm
    /// rows is only the same pose written another way.
    fn spins(&self, row: usize, column: usize) -> bool {
        let change = |row: usize| (row + 1 < self.times.len()).then(|| self.at(row + 1, column) - self.at(row, column));
        let mut neighbours = [row.checked_sub(1), Some(row + 1)].into_iter().flatten().filter_map(change);
        change(row).is_some_and(|own| {
            own.abs() >= 360.0
                && (self.frame_time >= SLOW_FRAME_TIME || neighbours.all(|other| other * own.signum() > 180.0))
        })
    }
}
