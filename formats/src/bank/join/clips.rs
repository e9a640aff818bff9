//! Takes over the second bank's clips, and copies clips for the other characters that they fit.

use super::bounds::Arrival;
use super::fit::Fit;
use super::names::Directory;
use super::rigs::{Lender, Loan};
use super::rows::Layout;
use super::{Joiner, Output, Result, Side, linked};
use crate::bank::curves::record_run;
use crate::bank::{Clip, Marker, NONE, RootTrack, Run, Sweep, Tables};
use std::collections::HashSet;

fn listed<'a>(t: &Tables<'a>) -> impl Iterator<Item = (u32, &'a Clip)> + use<'a> {
    (0..).zip(t.clips).filter(|(_, clip)| clip.flags & Clip::HIDDEN == 0)
}

pub(super) fn directory<'a>(first: &Tables<'a>) -> Directory<'a> {
    Directory::of(first, listed(first).map(|(index, clip)| (index, clip.name)))
}

impl Output<'_> {
    /// Writes a clip of one of the banks for the host of `fit`, with a name and a take's name.
    fn add_clip(&mut self, from: &Side, index: u32, fit: &Fit, [name, take]: [u32; 2]) -> Result<u32> {
        let clip = &from.t.clips[index as usize];
        self.add_curves(from, index, self.tables.clips.len() as u32)?;
        let Layout { posed, rows, keys, frame_bytes } = self.lay_out(&from.t, clip, fit)?;
        let mut timeline = clip.timeline;
        if timeline != NONE {
            let entries = self.budget.read(Run { start: timeline, len: 2 * clip.frames }, from.t.timelines)?;
            timeline = self.runs.share(&mut self.tables.timelines, entries).start;
        }
        let markers = self.budget.read(clip.markers, from.t.markers)?.iter();
        let markers = markers.map(|marker| Marker { name: from.links.names[marker.name as usize], ..*marker });
        let markers = Run::append(&mut self.tables.markers, markers);
        let mut root_track = 0;
        if let Some(&RootTrack { keys, up, joint, start }) = from.t.root_track_of(clip) {
            let keys = self.runs.share(&mut self.tables.root_keys, self.budget.read(keys, from.t.root_keys)?);
            self.tables.root_tracks.push(RootTrack { keys, up, joint: fit.joint(joint), start });
            root_track = self.tables.root_tracks.len() as u32;
        }
        // A host with other joints may hold the clip's in other places, so there its props get looser boxes.
        if fit.is_exact() {
            let sweeps =
                self.budget.read(from.t.sweep_runs.get(index as usize).copied().unwrap_or_default(), from.t.sweeps)?;
            let mut sweeps =
                Vec::from_iter(sweeps.iter().map(|sweep| Sweep { joint: fit.joint(sweep.joint), ..*sweep }));
            sweeps.sort_by_key(|sweep| sweep.joint);
            let run = Run::append(&mut self.tables.sweeps, sweeps);
            record_run(&mut self.tables.sweep_runs, self.tables.clips.len() as u32, run);
        }
        self.tables.clips.push(Clip {
            posed,
            rig: fit.host,
            rows,
            keys,
            frame_bytes,
            frames: clip.frames,
            timeline,
            hold: clip.hold,
            duration_us: clip.duration_us,
            flags: clip.flags,
            markers,
            name,
            take,
            bounds: clip.bounds,
            added_reach: clip.added_reach,
            error: clip.error,
            error_bound: clip.error_bound,
            bytes: clip.bytes,
            root_track,
        });
        Ok(self.tables.clips.len() as u32 - 1)
    }
}

impl Joiner<'_> {
    /// Hidden clips other than the rest poses come with the meshes that need them.
    pub(super) fn add_clips(&mut self, loans: &[Loan]) -> Result<()> {
        let (first, second) = (self.first.t, self.second.t);
        self.second.links.clips = vec![NONE; second.clips.len()];
        self.arrivals =
            (0..).zip(&self.second.links.rigs).map(|(rig, fit)| Arrival::of(Lender::Second, rig, fit)).collect();
        for (index, rig) in (0..).zip(second.rigs) {
            let host = self.second.links.rigs[index as usize].host as usize;
            if !self.is_merged(index) {
                self.out.tables.rigs[host].rest = self.still(rig.rest)?;
            } else if self.are_alike(first.rigs[host].rest, rig.rest)? {
                self.second.links.clips[rig.rest as usize] = first.rigs[host].rest;
            }
        }

        // A name that finds a clip of the first bank must go on finding it, whether it is the clip's own or its take's.
        let in_first: HashSet<u32> = listed(&first).flat_map(|(_, clip)| [clip.name, clip.take]).collect();
        let mut names = directory(&first);
        listed(&first).for_each(|(_, clip)| _ = names.reserve(clip.take));
        let free = |take: u32| if in_first.contains(&take) { NONE } else { take };
        'clips: for (index, clip) in listed(&second) {
            for &namesake in names.namesakes(second.name(clip.name)) {
                if self.are_alike(namesake, index)? {
                    self.second.links.clips[index as usize] = namesake;
                    continue 'clips;
                }
            }
            let name = names.claim(&mut self.out, second.name(clip.name))?;
            self.add_own_clip(index, [name, free(linked(&self.second.links.names, clip.take))])?;
        }
        loans.iter().try_for_each(|loan| self.lend(loan, &mut names))
    }

    /// Where a pose of the second bank is in the joined one, to which it is added if need be.
    pub(super) fn still(&mut self, clip: u32) -> Result<u32> {
        if linked(&self.second.links.clips, clip) == NONE && clip != NONE {
            let host = self.second.links.rigs[self.second.t.clips[clip as usize].rig as usize].host;
            self.add_own_clip(clip, [self.out.tables.rigs[host as usize].name, NONE])?;
        }
        Ok(linked(&self.second.links.clips, clip))
    }

    fn add_own_clip(&mut self, index: u32, names: [u32; 2]) -> Result<()> {
        let clip = &self.second.t.clips[index as usize];
        let added = self.out.add_clip(&self.second, index, &self.second.links.rigs[clip.rig as usize], names)?;
        self.second.links.clips[index as usize] = added;
        self.arrivals[clip.rig as usize].clips.push(added);
        Ok(())
    }

    /// The copies have `@` and their rig's name after their own, as those that the baker makes do.
    fn lend(&mut self, loan: &Loan, names: &mut Directory) -> Result<()> {
        let from = if loan.lender == Lender::First { &self.first } else { &self.second };
        let own_ending = format!("@{}", from.t.name(from.t.rigs[loan.rig as usize].name));
        let ending = format!("@{}", self.out.tables.view().name(self.out.tables.rigs[loan.fit.host as usize].name));
        let mut arrival = Arrival::of(loan.lender, loan.rig, &loan.fit);
        for &index in &loan.clips {
            let (clip, joined) = (&from.t.clips[index as usize], from.links.clips[index as usize]);
            let is_old = loan.lender == Lender::Second && (joined as usize) < self.first.t.clips.len();
            if clip.flags & Clip::HIDDEN != 0 || is_old || from.t.name(clip.name).ends_with(&own_ending) {
                continue;
            }
            let t = self.out.tables.view();
            let Clip { name, take, .. } = t.clips[joined as usize];
            let name = format!("{}{ending}", t.name(name));
            let take = (take != NONE).then(|| format!("{}{ending}", t.name(take)));
            let name = self.out.name(name)?;
            if names.reserve(name) {
                let take = take.filter(|take| self.out.names.find(take).is_none_or(|take| !names.is_taken(take)));
                let take = take.map_or(Ok(NONE), |take| self.out.name(take))?;
                arrival.clips.push(self.out.add_clip(from, index, &loan.fit, [name, take])?);
            }
        }
        self.arrivals.push(arrival);
        Ok(())
    }
}
