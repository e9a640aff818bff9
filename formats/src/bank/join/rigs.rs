//! Decides which of the second bank's rigs become the first's, much as the baker decides it for the files of one bake.

use super::fit::{Fit, Skeleton};
use super::names::Directory;
use super::{Budget, Joiner, Result, bounds};
use crate::bank::{BLOCK, Bone, Bounds, CHANNELS, Clip, Joint, NONE, Rig, Run, Tables};
use std::cmp::Reverse;
use std::collections::HashMap;

/// Copies of one rig's clips for another rig that has the same skeleton.
pub(super) struct Loan {
    pub lender: Lender,
    pub clips: Vec<u32>,
    pub rig: u32,
    pub fit: Fit,
}

/// The bank that a [`Loan`]'s rig and clips are of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lender {
    First,
    Second,
}

/// What there is to know of a rig in order to share it.
struct Profile<'a> {
    skeleton: Skeleton<'a>,
    clips: Vec<u32>,
    /// The meshes that are skinned to it.
    meshes: Vec<u32>,
    /// The boxes of the meshes that an actor of the rig draws. They tell one body from another with no vertices at hand.
    body: Vec<Bounds>,
    has_own_clips: bool,
    /// Whether units show it. Then their variants say what is drawn, and not the rig.
    is_of_units: bool,
}

/// For each rig, its clips.
pub(super) fn clips_by_rig(t: &Tables, budget: &Budget) -> Result<Vec<Vec<u32>>> {
    let mut lists = vec![Vec::new(); t.rigs.len()];
    for (index, clip) in (0..).zip(t.clips) {
        budget.spend(t.rigs[clip.rig as usize].blocks as usize * BLOCK * CHANNELS)?;
        lists[clip.rig as usize].push(index);
    }
    Ok(lists)
}

fn profiles<'a>(t: &Tables<'a>, budget: &Budget) -> Result<Vec<Profile<'a>>> {
    let mut profiles = Vec::new();
    for ((index, rig), clips) in (0..).zip(t.rigs).zip(clips_by_rig(t, budget)?) {
        let drawn = budget.read(rig.meshes, t.indices)?.iter().map(|&mesh| t.meshes[mesh as usize].bounds);
        profiles.push(Profile {
            skeleton: Skeleton::of(t, index, &clips),
            has_own_clips: clips.iter().any(|&clip| t.clips[clip as usize].flags & Clip::HIDDEN == 0),
            clips,
            meshes: Vec::new(),
            body: drawn.filter(|&bounds| bounds != Bounds::default()).collect(),
            is_of_units: false,
        });
    }
    for (index, mesh) in (0..).zip(t.meshes).filter(|(_, mesh)| mesh.skin != NONE) {
        profiles[t.rig_of(mesh) as usize].meshes.push(index);
    }
    let of_meshes = t.variants.iter().filter_map(|variant| Some(t.rig_of(t.meshes.get(variant.mesh as usize)?)));
    let of_clips = t.animations.iter().filter_map(|animation| Some(t.clips.get(animation.clip as usize)?.rig));
    of_meshes.chain(of_clips).filter(|&rig| rig != NONE).for_each(|rig| profiles[rig as usize].is_of_units = true);
    Ok(profiles)
}

/// Finds the first bank's rigs that a rig of the second fits.
struct Matcher<'a, 'b> {
    first: &'b Tables<'a>,
    second: &'b Tables<'a>,
    budget: &'b Budget,
    hosts: &'b [Profile<'a>],
    rigs: Directory<'a>,
    clips: Directory<'a>,
    meshes: Directory<'a>,
}

impl Matcher<'_, '_> {
    /// For each of the first bank's rigs, how many of the guest's clips and meshes have a namesake on it.
    fn shared_art(&self, guest: &Profile) -> Result<HashMap<u32, usize>> {
        let (first, second) = (self.first, self.second);
        let clips = guest.clips.iter().map(|&clip| &second.clips[clip as usize]);
        let clips = clips.flat_map(|clip| self.clips.namesakes(second.name(clip.name)));
        let meshes = guest.meshes.iter().map(|&mesh| &second.meshes[mesh as usize]);
        let meshes = meshes.flat_map(|mesh| self.meshes.namesakes(second.name(mesh.name)));
        let rigs_of_meshes = meshes.map(|&mesh| first.rig_of(&first.meshes[mesh as usize]));
        let mut counts = HashMap::new();
        for rig in clips.map(|&clip| first.clips[clip as usize].rig).chain(rigs_of_meshes) {
            self.budget.spend(1)?;
            *counts.entry(rig).or_default() += 1;
        }
        Ok(counts)
    }

    /// The best comes first.
    fn fits(&self, name: &str, guest: &Profile, joints: usize) -> Result<Vec<Fit>> {
        let shared_art = self.shared_art(guest)?;
        let mut fits = Vec::new();
        for (index, host) in (0..).zip(self.hosts) {
            self.budget.spend(joints + self.first.rigs[index as usize].joints.len as usize)?;
            let Some(fit) = guest.skeleton.fit(&host.skeleton, index) else { continue };
            self.budget.spend(size_of_val(&fit.sources[..]) + guest.body.len() * host.body.len())?;
            let is_namesake = self.rigs.namesakes(name).contains(&index);
            let shared_art = shared_art.get(&index).copied().unwrap_or(0);
            let has_every_joint = fit.shared() == joints;
            let has_build = || guest.skeleton.has_build_of(&host.skeleton, &fit);
            let is_same_skeleton = if guest.is_of_units {
                // A 0 A.D. rig rests as whichever of its meshes came first, so art in common says more than the build.
                has_every_joint && (is_namesake || shared_art > 0)
                    || fit.is_exact() && guest.skeleton.is_named() && has_build()
            } else {
                let can_lose_tips = guest.body.is_empty() && 2 * fit.shared() > joints;
                (has_every_joint || can_lose_tips) && (is_namesake || guest.skeleton.is_named()) && has_build()
            };
            if is_same_skeleton {
                let rank = (!is_another_character(guest, host), is_namesake, shared_art, !host.body.is_empty());
                fits.push((Reverse((rank, fit.shared(), fit.is_exact())), fit));
            }
        }
        fits.sort_by_key(|&(rank, _)| rank);
        Ok(fits.into_iter().map(|(_, fit)| fit).collect())
    }
}

/// A rig says what its actors look like, so a character with a body and clips of its own cannot give its rig up.
fn is_another_character(guest: &Profile, host: &Profile) -> bool {
    let has_another_body = !guest.body.is_empty() && !guest.body.iter().any(|mesh| host.body.contains(mesh));
    has_another_body && guest.has_own_clips && !guest.is_of_units
}

impl Joiner<'_> {
    /// Links each of the second's rigs to one of the first's or to a new one, which [`Self::complete_rigs`] finishes.
    pub(super) fn add_rigs(&mut self) -> Result<Vec<Loan>> {
        let (first, second, budget) = (self.first.t, self.second.t, self.out.budget);
        let hosts = profiles(&first, budget)?;
        let mut matcher = Matcher {
            first: &first,
            second: &second,
            budget,
            hosts: &hosts,
            rigs: Directory::of(&first, (0..).zip(first.rigs.iter().map(|rig| rig.name))),
            clips: super::clips::directory(&first),
            meshes: Directory::of(&first, (0..).zip(first.meshes.iter().map(|mesh| mesh.name))),
        };
        let mut loans = Vec::new();
        for ((index, rig), guest) in (0..).zip(second.rigs).zip(profiles(&second, budget)?) {
            let mut fits = matcher.fits(second.name(rig.name), &guest, rig.joints.len as usize)?;
            let home = match fits.first().map(|best| (best.host, &hosts[best.host as usize])) {
                Some((_, host)) if !is_another_character(&guest, host) => fits.remove(0),
                best => {
                    let name = matcher.rigs.claim(&mut self.out, second.name(rig.name))?;
                    let home = self.add_rig(rig, name);
                    if let Some((rig, host)) = best
                        && let Some(fit) = host.skeleton.fit(&guest.skeleton, home.host)
                    {
                        loans.push(Loan { lender: Lender::First, clips: host.clips.clone(), rig, fit });
                    }
                    home
                }
            };
            self.add_bones(index, &home);
            self.second.links.rigs.push(home);
            // Only a character is worth a second copy of the clips.
            let is_character = |host: &Profile| !host.body.is_empty() && !host.is_of_units;
            for fit in fits.into_iter().filter(|fit| is_character(&hosts[fit.host as usize]) && !guest.is_of_units) {
                budget.spend(size_of_val(&guest.clips[..]))?;
                loans.push(Loan { lender: Lender::Second, clips: guest.clips.clone(), rig: index, fit });
            }
        }
        self.out.tables.bones.sort_by_key(|bone| bone.rig);
        Ok(loans)
    }

    fn add_rig(&mut self, rig: &Rig, name: u32) -> Fit {
        let (second, out) = (&self.second, &mut self.out.tables);
        let Rig { name: _, joints, blocks, rest: _, skeleton: _, meshes: _, size, reach, stretch } = *rig;
        out.envelopes.resize(out.joints.len(), bounds::UNKNOWN);
        let envelope = |joint: u32| second.t.envelopes.get(joint as usize).copied().unwrap_or(bounds::UNKNOWN);
        out.envelopes.extend(joints.indices().map(envelope));
        let joints = joints.of(second.t.joints).iter();
        let joints = joints.map(|joint| Joint { name: second.links.names[joint.name as usize], ..*joint });
        let joints = Run::append(&mut out.joints, joints);
        let (rest, skeleton, meshes) = (NONE, NONE, Run::default());
        out.rigs.push(Rig { name, joints, blocks, rest, skeleton, meshes, size, reach, stretch });
        Fit::identity(out.rigs.len() as u32 - 1, rig)
    }

    /// A rig that was not baked as a humanoid becomes one, since the second bank's graphs may need that.
    fn add_bones(&mut self, rig: u32, fit: &Fit) {
        let (second, bones) = (&self.second, &mut self.out.tables.bones);
        let own = second.t.bones_of(rig);
        if !own.is_empty() && bones.iter().all(|bone| bone.rig != fit.host) {
            let is_shared = |bone: &&Bone| fit.sources.iter().flatten().any(|it| it.joint == bone.joint as usize);
            bones.extend(own.iter().filter(is_shared).map(|bone| Bone {
                rig: fit.host,
                name: second.links.names[bone.name as usize],
                joint: fit.joint(bone.joint),
            }));
        }
    }

    /// Whether one of the second's rigs has become one of the first's.
    pub(super) fn is_merged(&self, rig: u32) -> bool {
        (self.second.links.rigs[rig as usize].host as usize) < self.first.t.rigs.len()
    }

    /// Gives the new rigs their meshes.
    pub(super) fn complete_rigs(&mut self) -> Result<()> {
        for (index, rig) in (0..).zip(self.second.t.rigs) {
            if self.is_merged(index) {
                continue;
            }
            let (links, out) = (&self.second.links, &mut self.out.tables);
            let drawn = self.out.budget.read(rig.meshes, self.second.t.indices)?;
            let joined = &mut out.rigs[links.rigs[index as usize].host as usize];
            joined.skeleton = links.meshes[rig.skeleton as usize];
            joined.meshes = Run::append(&mut out.indices, drawn.iter().map(|&mesh| links.meshes[mesh as usize]));
        }
        Ok(())
    }
}
