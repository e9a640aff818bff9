//! Bakes each clip once more, as finished palettes of each skin, for actors too far away to be worth blending.
//!
//! It works on the bank's own tables, so what it measures against is exactly what the blend path would show.

use super::unpack::{affine, pose};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use throng_formats::bank::*;

/// The rate that the search for enough frames starts from, and the one at which it gives up, in frames a second.
const RATES: [f64; 2] = [8.0, 240.0];
/// How many places in each gap between frames are measured.
const CHECKS: u32 = 4;

/// Adds finished palettes that are within so many millimetres of the source, by the measure of the keys' own bound.
/// Returns the clips that no rate was enough for, such as those that jump; the runtime blends those.
pub fn finish(tables: &mut TablesBuf, millimetres: f64) -> Vec<u32> {
    let bound = millimetres / 1000.0 / NOMINAL_SIZE;
    let t = tables.view();
    let is_drawn = |skin: u32| {
        let skeleton = t.rigs[t.skins[skin as usize].rig as usize].skeleton;
        (0..).zip(t.meshes).any(|(index, mesh)| mesh.skin == skin && index != skeleton)
    };
    let skins: Vec<u32> = (0..t.skins.len() as u32).filter(|&skin| is_drawn(skin)).collect();
    let of_clip = |clip: &Clip| -> Vec<_> {
        let own =
            skins.iter().filter(|&&skin| t.skins[skin as usize].rig == clip.rig && clip.flags & Clip::ADDITIVE == 0);
        own.map(|&skin| Subject::new(&t, clip, skin).fit(bound)).collect()
    };
    let results: Vec<_> = t.clips.par_iter().map(of_clip).collect();
    let mut missed = Vec::new();
    for (clip, results) in (0..).zip(results) {
        missed.extend(results.iter().any(Option::is_none).then_some(clip));
        let records = results.into_iter().flatten().map(|(record, numbers)| FinishedClip {
            lines: Run::append(&mut tables.finished_lines, numbers.as_chunks().0.iter().copied()).start,
            ..record
        });
        tables.finished_runs.push(Run::append(&mut tables.finished, records));
    }
    missed
}

/// One clip on one skin.
struct Subject<'a> {
    t: &'a Tables<'a>,
    clip: &'a Clip,
    rig: &'a Rig,
    skin: u32,
    /// For each matrix of the palette: its joint, its inverse bind matrix, and points near the joint in the mesh's space.
    entries: Vec<(usize, DAffine3, [DVec3; 6])>,
}

impl<'a> Subject<'a> {
    fn new(t: &'a Tables, clip: &'a Clip, skin: u32) -> Self {
        let rig = &t.rigs[clip.rig as usize];
        let rest = pose(t, &t.clips[rig.rest as usize], 0);
        let entry = |entry: &SkinJoint| {
            let inverse_bind = affine(entry.inverse_bind.map(f64::from));
            let bind = Some(inverse_bind.inverse()).filter(DAffine3::is_finite).unwrap_or(DAffine3::IDENTITY);
            let near = [DVec3::X, DVec3::Y, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Y, DVec3::NEG_Z];
            // The mesh's space may have another unit than the model's; the rest pose tells.
            let gain = (rest[entry.joint as usize] * inverse_bind).matrix3.x_axis.length().max(1e-12);
            (
                entry.joint as usize,
                inverse_bind,
                near.map(|axis| bind.translation + axis * (SHELL * f64::from(rig.size) / gain)),
            )
        };
        Self {
            t,
            clip,
            rig,
            skin,
            entries: t.skins[skin as usize].joints.of(t.skin_joints).iter().map(entry).collect(),
        }
    }

    fn palette(&self, phase: u32) -> Vec<DAffine3> {
        let pose = pose(self.t, self.clip, phase);
        self.entries.iter().map(|&(joint, inverse_bind, _)| pose[joint] * inverse_bind).collect()
    }

    /// The fewest frames that this search finds to be within the bound.
    fn fit(&self, bound: f64) -> Option<(FinishedClip, Vec<i16>)> {
        let allowed = bound * f64::from(self.rig.size) - f64::from(self.clip.error);
        let [mut gaps, most] = RATES.map(|rate| (f64::from(self.clip.duration_us) / 1e6 * rate).ceil().max(1.0));
        if self.clip.frame_bytes == 0 {
            gaps = 1.0;
        }
        while gaps <= most && allowed > 0.0 {
            let (record, numbers) = self.quantise(gaps as u32);
            let error = self.measure(&record, &numbers);
            if error <= allowed {
                return Some((FinishedClip { error: error as f32 + self.clip.error, ..record }, numbers));
            }
            // The error of a straight line falls with the square of its length.
            gaps = (gaps * (error / allowed).sqrt().max(1.1)).ceil().min(if gaps < most { most } else { f64::MAX });
        }
        None
    }

    fn frame_len(&self) -> usize {
        half_palette_lines(self.entries.len() as u32) as usize * size_of::<FinishedLine>() / size_of::<i16>()
    }

    fn quantise(&self, gaps: u32) -> (FinishedClip, Vec<i16>) {
        let frames: Vec<Vec<f64>> =
            (0..=gaps).map(|frame| self.palette(phase_of(frame, gaps)).iter().flat_map(rows).collect()).collect();
        let mut steps = [f32::MIN_POSITIVE; 2];
        for (at, number) in frames.iter().flat_map(|frame| frame.iter().enumerate()) {
            steps[column_class(at)] = steps[column_class(at)].max((number.abs() / f64::from(i16::MAX)) as f32);
        }
        let integer = |frame: &[f64], at: usize| {
            frame.get(at).map_or(0, |number| (number / f64::from(steps[column_class(at)])).round() as i16)
        };
        let numbers = frames.iter().flat_map(|frame| (0..self.frame_len()).map(|at| integer(frame, at))).collect();
        (FinishedClip { skin: self.skin, frames: gaps + 1, lines: 0, steps, error: 0.0 }, numbers)
    }

    /// The largest error, between the finished frames and on the clip's own, where its corners are.
    fn measure(&self, record: &FinishedClip, numbers: &[i16]) -> f64 {
        let (checks, own) = ((record.frames - 1) * CHECKS, self.clip.frames);
        let corner = |frame: u32| match self.clip.timeline {
            NONE => phase_of(frame, own - 1),
            start => self.t.timelines[(start + frame) as usize],
        };
        let phases = (0..=checks).map(|check| phase_of(check, checks)).chain((0..own).map(corner));
        let error_at = |phase: u32| {
            let KeyPlace { frame, alpha } = KeyPlace::among_even(record.frames, phase);
            let (early, late) = numbers[frame as usize * self.frame_len()..].split_at(self.frame_len());
            let number =
                |at: usize| lerp(early[at].into(), late[at].into(), alpha) * f64::from(record.steps[column_class(at)]);
            let errors = self.palette(phase).into_iter().zip(&self.entries).enumerate().flat_map(
                |(place, (exact, (.., near)))| {
                    let finished = affine(std::array::from_fn(|entry| number(place * 12 + entry)));
                    near.map(|point| finished.transform_point3(point).distance(exact.transform_point3(point)))
                },
            );
            errors.fold(0.0, f64::max)
        };
        phases.map(error_at).fold(0.0, f64::max)
    }
}

/// 1 for a number of a matrix's last column, and 0 for the others.
fn column_class(at: usize) -> usize {
    usize::from(at % 4 == 3)
}

fn phase_of(step: u32, steps: u32) -> u32 {
    (u64::from(step) * u64::from(PHASE_ONE) / u64::from(steps)) as u32
}

fn lerp(from: f64, to: f64, alpha: f32) -> f64 {
    from + (to - from) * f64::from(alpha)
}

fn rows(matrix: &DAffine3) -> [f64; 12] {
    let columns = matrix.to_cols_array_2d();
    std::array::from_fn(|at| columns[at % 4][at / 4])
}
