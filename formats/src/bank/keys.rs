//! Where keys lie: the two frames around a phase, and each row's place in a frame.

use super::records::{BLOCK, Clip, NONE, PHASE_ONE, RowValues};

/// A place between two frames of a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct KeyPlace {
    /// The earlier frame. It is never the clip's last.
    pub frame: u32,
    /// How far it is to the next frame, from 0 to 1.
    pub alpha: f32,
}

const ONE: u64 = PHASE_ONE as u64;

impl KeyPlace {
    /// Finds a phase of at most [`PHASE_ONE`] among two or more evenly spaced frames.
    #[inline]
    pub fn among_even(frames: u32, phase: u32) -> Self {
        let scaled = u64::from(phase) * u64::from(frames - 1);
        let frame = ((scaled / ONE) as u32).min(frames - 2);
        Self { frame, alpha: (scaled - u64::from(frame) * ONE) as u32 as f32 * 1e-9 }
    }
}

impl Clip {
    /// Finds `phase`, which is clamped to [`PHASE_ONE`], among the frames. At a jump it gives the later side.
    #[inline(always)]
    pub fn locate(&self, timelines: &[u32], phase: u32) -> KeyPlace {
        match phase.min(PHASE_ONE) {
            phase if self.timeline == NONE => KeyPlace::among_even(self.frames, phase),
            phase => self.locate_uneven(timelines, phase),
        }
    }

    #[inline]
    fn locate_uneven(&self, timelines: &[u32], phase: u32) -> KeyPlace {
        let (frames, last) = (self.frames as usize, self.frames - 2);
        let (phases, shortcuts) = timelines[self.timeline as usize..][..2 * frames].split_at(frames);
        let mut frame = shortcuts[(u64::from(phase) * u64::from(self.frames - 1) / ONE) as usize].min(last) as usize;
        // Whether one more step is needed cannot be foreseen, so it is taken with no branch. A second is rare.
        frame += usize::from((frame < last as usize) & (phases[frame + 1] <= phase));
        while frame < last as usize && phases[frame + 1] <= phase {
            frame += 1;
        }
        let (gone, gap) = (phase.saturating_sub(phases[frame]), phases[frame + 1].saturating_sub(phases[frame]));
        KeyPlace { frame: frame as u32, alpha: if gone < gap { gone as f32 / gap as f32 } else { 1.0 } }
    }

    /// The second half of a timeline: for each of as many evenly spaced phases as there are frames, the last frame at
    /// or before it. `phases` rises from 0 to [`PHASE_ONE`].
    pub fn timeline_shortcuts(phases: &[u32]) -> impl Iterator<Item = u32> {
        let intervals = phases.len() as u64 - 1;
        (0..=intervals).map(move |step| {
            let phase = (step * u64::from(PHASE_ONE) / intervals) as u32;
            phases.partition_point(|&at| at <= phase).saturating_sub(1) as u32
        })
    }
}

/// Gives each moving row the first offset at which its moving lanes find free bytes, and returns the size of a frame.
/// Still lanes ignore their keys, so other rows can lie in the gaps. A row is given as its bits, its steps and its offset.
pub fn interleave<'a>(rows: impl Iterator<Item = (u16, &'a RowValues, &'a mut i16)>) -> usize {
    let moving_lanes = |steps: &'a RowValues| (0..BLOCK).filter(|&lane| steps.0[lane] != 0.0);
    let mut moving: Vec<_> = rows.filter(|&(bits, ..)| bits != 0).collect();
    moving.sort_by_cached_key(|&(bits, steps, _)| std::cmp::Reverse((bits, moving_lanes(steps).count())));
    let mut taken: Vec<bool> = Vec::new();
    let mut first_free = 0;
    for (bits, steps, offset) in moving {
        let (width, first) = (usize::from(bits / 8), moving_lanes(steps).next().unwrap_or(0));
        let bytes: Vec<usize> =
            moving_lanes(steps).flat_map(|lane| (0..width).map(move |byte| (lane - first) * width + byte)).collect();
        // Gaps far behind have turned away many rows already.
        let mut start = first_free.max(taken.len().saturating_sub(512)).next_multiple_of(width);
        while bytes.iter().any(|byte| taken.get(start + byte) == Some(&true)) {
            start += width;
        }
        for byte in bytes {
            taken.resize(taken.len().max(start + byte + 1), false);
            taken[start + byte] = true;
        }
        *offset = start as i16 - (first * width) as i16;
        first_free += taken[first_free..].iter().take_while(|&&taken| taken).count();
    }
    // An even size keeps 16-bit keys aligned in every frame.
    taken.len().next_multiple_of(2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use bytemuck::Zeroable;

    #[test]
    fn even_frames_include_both_ends() {
        let clip = Clip { frames: 5, timeline: NONE, ..Clip::zeroed() };
        assert_eq!(clip.locate(&[], 0), KeyPlace { frame: 0, alpha: 0.0 });
        assert_eq!(clip.locate(&[], 375_000_000), KeyPlace { frame: 1, alpha: 0.5 });
        assert_eq!(clip.locate(&[], u32::MAX), KeyPlace { frame: 3, alpha: 1.0 });
    }

    #[test]
    fn two_frames_at_one_phase_are_a_jump() {
        let mut timeline = vec![0, 100_000_000, 100_000_000, PHASE_ONE, PHASE_ONE];
        timeline.extend(Clip::timeline_shortcuts(&timeline.clone()));
        let clip = Clip { frames: 5, timeline: 0, ..Clip::zeroed() };
        assert_eq!(clip.locate(&timeline, 99_999_999).frame, 0);
        assert_eq!(clip.locate(&timeline, 100_000_000), KeyPlace { frame: 2, alpha: 0.0 });
        assert_eq!(clip.locate(&timeline, 550_000_000), KeyPlace { frame: 2, alpha: 0.5 });
        assert_eq!(clip.locate(&timeline, PHASE_ONE), KeyPlace { frame: 3, alpha: 1.0 });
    }
}
