//! Takes over the second bank's meshes, with their skins, prop points, geometry and finished palettes.

use super::names::Directory;
use super::{Joiner, Result, linked};
use crate::bank::runs::same_bytes;
use crate::bank::{Bounds, FinishedClip, Geometry, Mesh, NONE, Point, Run, Skin, SkinJoint, half_palette_lines};

/// A mesh of the second bank in the joined bank's terms, before its lists are written.
struct Draft {
    index: u32,
    skin: u32,
    mount: Option<Point>,
    points: Vec<Point>,
}

impl Joiner<'_> {
    pub(super) fn add_meshes(&mut self) -> Result<()> {
        let (first, second, budget) = (self.first.t, self.second.t, self.out.budget);
        for (start, skin) in (0..).zip(first.skins) {
            budget.read(skin.joints, first.skin_joints)?;
            self.out.runs.remember(first.skin_joints, skin.joints);
            self.out.runs.remember(first.skins, Run { start, len: 1 });
        }
        // A rigid mesh sits on a joint of the rig that draws it.
        let mut rigs = Vec::from_iter(second.meshes.iter().map(|mesh| second.rig_of(mesh)));
        self.second.links.meshes = vec![NONE; second.meshes.len()];
        for (index, rig) in (0..).zip(second.rigs) {
            let drawn = budget.read(rig.meshes, second.indices)?;
            drawn.iter().for_each(|&mesh| rigs[mesh as usize] = index);
            if self.is_merged(index) {
                // These only give a rig its palette, and the first bank's rig has its own.
                let is_stand_in = |mesh: &Mesh| mesh.skin != NONE && mesh.bounds == Bounds::default();
                let stand_ins = drawn.iter().filter(|&&mesh| is_stand_in(&second.meshes[mesh as usize]));
                let skeleton = first.rigs[self.second.links.rigs[index as usize].host as usize].skeleton;
                stand_ins.chain([&rig.skeleton]).for_each(|&mesh| self.second.links.meshes[mesh as usize] = skeleton);
            }
        }

        let mut names = Directory::of(&first, (0..).zip(first.meshes.iter().map(|mesh| mesh.name)));
        let mut skins = vec![NONE; second.skins.len()];
        for (index, mesh) in (0..).zip(second.meshes) {
            if self.second.links.meshes[index as usize] != NONE {
                continue;
            }
            if let Some(skin) = skins.get_mut(mesh.skin as usize).filter(|skin| **skin == NONE) {
                *skin = self.add_skin(&second.skins[mesh.skin as usize])?;
            }
            let draft = self.draft(index, linked(&skins, mesh.skin), rigs[index as usize])?;
            let joined = match self.find_mesh(&draft, names.namesakes(second.name(mesh.name)))? {
                Some(known) => known,
                None => {
                    let name = names.claim(&mut self.out, second.name(mesh.name))?;
                    self.add_mesh(&draft, name)?
                }
            };
            self.second.links.meshes[index as usize] = joined;
            if self.add_geometry(index, joined)? || joined as usize >= first.meshes.len() {
                self.add_morph_targets(index, joined)?;
                self.add_levels(index, joined)?;
            }
        }
        self.add_finished_palettes(&skins)?;

        // Only meshes have a use for the poses that have not been taken over by now.
        let links = &mut self.second.links;
        for (link, clip) in links.clips.iter_mut().zip(second.clips).filter(|(link, _)| **link == NONE) {
            *link = self.out.tables.rigs[links.rigs[clip.rig as usize].host as usize].rest;
        }
        let t = &mut self.out.tables;
        if !t.geometry.is_empty() {
            t.geometry.resize(t.meshes.len(), Geometry::default());
        }
        Ok(())
    }

    fn add_skin(&mut self, &Skin { rig, joints }: &Skin) -> Result<u32> {
        let (fit, out) = (&self.second.links.rigs[rig as usize], &mut self.out);
        let joints = out.budget.read(joints, self.second.t.skin_joints)?.iter();
        let joints = Vec::from_iter(joints.map(|entry| SkinJoint { joint: fit.joint(entry.joint), ..*entry }));
        let joints = out.runs.share(&mut out.tables.skin_joints, &joints);
        Ok(out.runs.share(&mut out.tables.skins, &[Skin { rig: fit.host, joints }]).start)
    }

    fn draft(&self, index: u32, skin: u32, rig: u32) -> Result<Draft> {
        let (t, links) = (&self.second.t, &self.second.links);
        let point = |&Point { name, joint, offset }: &Point| Point {
            name: links.names[name as usize],
            joint: links.rigs.get(rig as usize).map_or(joint, |fit| fit.joint(joint)),
            offset,
        };
        let mesh = &t.meshes[index as usize];
        let mut points = Vec::from_iter(self.out.budget.read(mesh.points, t.points)?.iter().map(point));
        points.sort_by_key(|point| point.name);
        Ok(Draft { index, skin, mount: t.points.get(mesh.mount as usize).map(point), points })
    }

    /// The one among some meshes of the first bank that is the same.
    fn find_mesh(&mut self, draft: &Draft, namesakes: &[u32]) -> Result<Option<u32>> {
        let (first, second) = (self.first.t, self.second.t);
        let own = &second.meshes[draft.index as usize];
        for &index in namesakes {
            let known = &first.meshes[index as usize];
            self.out.budget.spend(1 + draft.points.len())?;
            let is_same = (known.skin, known.bounds) == (draft.skin, own.bounds)
                && first.points.get(known.mount as usize) == draft.mount.as_ref()
                && known.points.of(first.points) == draft.points
                && self.has_same_geometry(index, draft.index)?
                && self.has_same_materials(index, draft.index)?
                && self.has_same_morph_targets(index, draft.index)?
                && (own.still == NONE || self.are_alike(known.still, own.still)?);
            if is_same {
                let still = self.second.links.clips.get_mut(own.still as usize);
                still.filter(|still| **still == NONE).into_iter().for_each(|still| *still = known.still);
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// A mesh that was baked without geometry may be any.
    fn has_same_geometry(&self, first_mesh: u32, second_mesh: u32) -> Result<bool> {
        let (first, second, budget) = (&self.first.t, &self.second.t, self.out.budget);
        let has_any = |geometry: &&Geometry| geometry.vertices.len > 0;
        let one = first.geometry.get(first_mesh as usize).filter(has_any);
        let Some((one, other)) = one.zip(second.geometry.get(second_mesh as usize).filter(has_any)) else {
            return Ok(true);
        };
        Ok(same_bytes(one.vertices.of(first.vertices), budget.read(other.vertices, second.vertices)?)
            && one.triangles.of(first.triangles) == budget.read(other.triangles, second.triangles)?)
    }

    fn add_mesh(&mut self, draft: &Draft, name: u32) -> Result<u32> {
        let own = &self.second.t.meshes[draft.index as usize];
        let still = self.still(own.still)?;
        if let Some(arrival) = self.arrivals.get_mut(self.second.t.rig_of(own) as usize) {
            arrival.has_meshes = true;
        }
        let (t, runs) = (&mut self.out.tables, &mut self.out.runs);
        let mount = draft.mount.map_or(NONE, |mount| runs.share(&mut t.points, &[mount]).start);
        let points = runs.share(&mut t.points, &draft.points);
        t.meshes.push(Mesh { name, skin: draft.skin, still, mount, points, bounds: own.bounds });
        Ok(t.meshes.len() as u32 - 1)
    }

    /// Gives a mesh of the joined bank that has no vertices those of the second bank's mesh, and tells whether it did.
    fn add_geometry(&mut self, second_mesh: u32, joined_mesh: u32) -> Result<bool> {
        let (second, t, budget) = (&self.second.t, &mut self.out.tables, self.out.budget);
        let Geometry { vertices, triangles } = second.geometry.get(second_mesh as usize).copied().unwrap_or_default();
        if vertices.len == 0 || t.geometry.get(joined_mesh as usize).is_some_and(|known| known.vertices.len > 0) {
            return Ok(false);
        }
        t.geometry.resize(t.meshes.len(), Geometry::default());
        t.geometry[joined_mesh as usize] = Geometry {
            vertices: Run::append(&mut t.vertices, budget.read(vertices, second.vertices)?.iter().copied()),
            triangles: Run::append(&mut t.triangles, budget.read(triangles, second.triangles)?.iter().copied()),
        };
        Ok(true)
    }

    /// A clip and a skin that were not baked together have none, so the runtime blends them.
    fn add_finished_palettes(&mut self, skins: &[u32]) -> Result<()> {
        let (second, t, budget) = (&self.second.t, &mut self.out.tables, self.out.budget);
        for (&run, &clip) in
            second.finished_runs.iter().zip(&self.second.links.clips).filter(|(_, clip)| **clip != NONE)
        {
            let known = t.finished_runs.get(clip as usize).copied().unwrap_or_default();
            let mut all = budget.read(known, &t.finished)?.to_vec();
            for own in budget.read(run, second.finished)? {
                let skin = skins[own.skin as usize];
                budget.spend(all.len())?;
                if skin != NONE && all.iter().all(|known| known.skin != skin) {
                    let len = own.frames * half_palette_lines(second.skins[own.skin as usize].joints.len);
                    let lines = budget.read(Run { start: own.lines, len }, second.finished_lines)?;
                    let lines = Run::append(&mut t.finished_lines, lines.iter().copied()).start;
                    all.push(FinishedClip { skin, lines, ..*own });
                }
            }
            if all.len() > known.len as usize {
                t.finished_runs.resize(t.clips.len(), Run::default());
                t.finished_runs[clip as usize] = Run::append(&mut t.finished, all);
            }
        }
        if !t.finished_runs.is_empty() {
            t.finished_runs.resize(t.clips.len(), Run::default());
        }
        Ok(())
    }
}
