//! Makes a file's lower levels of detail into levels of the meshes that they replace.

use super::{Binding, Mesh, Scene, Skin};
use crate::source::{Place, SourceError};
use glam::{DAffine3, DVec3, Vec3};
use std::collections::{HashMap, HashSet};

/// The most lower levels that a mesh takes from its file.
const MAX_LEVELS: usize = 16;
/// How far two joints may disagree on where a level's vertex is bound, as a share of the level's size.
const BIND_TOLERANCE: f64 = 0.01;

/// Nodes that stand for one another, each with all that is below it.
pub struct LevelGroup {
    pub finest: usize,
    /// From finer to coarser.
    pub lower: Vec<usize>,
}

/// The mesh of a node that the file shows only in the distance.
pub struct LowerMesh {
    pub mesh: Mesh,
    /// `None` if it is rigid.
    pub skin: Option<Skin>,
}

/// The nodes of a scene, as its groups divide them.
struct Branches {
    children: Vec<Vec<usize>>,
    /// The nodes that are in a group.
    tops: HashSet<usize>,
    rest: Vec<DAffine3>,
}

impl Branches {
    /// A node and those below it in depth-first order, less those of any other group.
    fn of(&self, top: usize) -> Vec<usize> {
        let (mut nodes, mut waiting) = (Vec::new(), vec![top]);
        while let Some(node) = waiting.pop() {
            nodes.push(node);
            waiting.extend(self.children[node].iter().rev().filter(|child| !self.tops.contains(child)));
        }
        nodes
    }
}

impl Scene {
    /// `mesh_nodes` has the node of each mesh, in rising order. `read` is given each node of a lower level and that
    /// level's top node. A level that cannot be used is left out with a note, since the meshes are whole without it.
    pub(in crate::source) fn add_levels(
        &mut self,
        groups: &[LevelGroup],
        mesh_nodes: &[usize],
        mut read: impl FnMut(&Self, usize, usize) -> Result<Option<LowerMesh>, SourceError>,
    ) {
        let tops = groups.iter().flat_map(|group| group.lower.iter().copied().chain([group.finest])).collect();
        let mut branches = Branches { children: vec![Vec::new(); self.nodes.len()], tops, rest: self.pose(None) };
        for (index, node) in self.nodes.iter().enumerate() {
            node.parent.into_iter().for_each(|parent| branches.children[parent].push(index));
        }
        for group in groups {
            let with_mesh = |node| Some((node, mesh_nodes.binary_search(&node).ok()?));
            let hosts = Vec::from_iter(branches.of(group.finest).into_iter().filter_map(with_mesh));
            for &top in group.lower.iter().take(if hosts.is_empty() { 0 } else { MAX_LEVELS }) {
                let read = |node| read(self, node, top).map(|lower| Some((node, lower?))).transpose();
                let lower = match branches.of(top).into_iter().filter_map(read).collect::<Result<Vec<_>, _>>() {
                    Ok(lower) => lower,
                    Err(mut error) => {
                        error.message += "; this level of detail and all later ones are left out";
                        return self.surface_notes.push(error);
                    }
                };
                // A level takes the finest one's place under its parent, wherever the file keeps it.
                let above = |node: usize| self.nodes[node].parent.map_or(DAffine3::IDENTITY, |up| branches.rest[up]);
                let into_place = above(group.finest) * above(top).inverse();
                match self.fit_level(&hosts, lower, into_place, &branches.rest) {
                    Ok(levels) => levels.into_iter().for_each(|(mesh, level)| self.meshes[mesh].levels.push(level)),
                    Err(cause) => {
                        let place = Place::Part(format!("node `{:.100}`", self.nodes[top].name));
                        let message = format!("this level of detail is left out, since {cause}");
                        self.surface_notes.push(SourceError::new(&self.file, place, message));
                    }
                }
            }
        }
    }

    /// One level for each mesh that has a counterpart among `lower`. `hosts` are nodes, each with its mesh.
    fn fit_level(
        &self,
        hosts: &[(usize, usize)],
        mut lower: Vec<(usize, LowerMesh)>,
        into_place: DAffine3,
        rest: &[DAffine3],
    ) -> Result<Vec<(usize, Mesh)>, &'static str> {
        lower.retain(|(_, lower)| !lower.mesh.triangles.is_empty());
        let places =
            self.pair(hosts, &lower).ok_or("its meshes match the finest level's neither in name nor in number")?;
        let mut levels = Vec::from_iter(
            hosts.iter().map(|&(_, mesh)| (mesh, Mesh::new(self.meshes[mesh].name.clone(), self.meshes[mesh].binding))),
        );
        for ((node, LowerMesh { mut mesh, skin }), place) in lower.into_iter().zip(places) {
            let level = &mut levels[place].1;
            let matrix = match (level.binding, skin) {
                (Binding::Skinned { skin: host, .. }, Some(own)) => self.reskin(&mut mesh, &own, &self.skins[host])?,
                (Binding::Rigid { .. }, None) => rest[hosts[place].0].inverse() * into_place * rest[node],
                _ => return Err("only one of it and the finest level has a skin"),
            };
            mesh.targets.clear();
            if !matrix.abs_diff_eq(DAffine3::IDENTITY, 1e-9) {
                mesh.transform(matrix);
            }
            if !mesh.vertices.iter().all(|vertex| Vec3::from(vertex.position).is_finite()) {
                return Err("a scale of 0 keeps it from being placed on the finest level");
            }
            level.join(mesh);
        }
        levels.retain(|(_, level)| !level.triangles.is_empty());
        Ok(levels)
    }

    /// For each lower mesh, the place among `hosts` of the one that it replaces: by name, or else by order.
    fn pair(&self, hosts: &[(usize, usize)], lower: &[(usize, LowerMesh)]) -> Option<Vec<usize>> {
        if hosts.len() == 1 {
            return Some(vec![0; lower.len()]);
        }
        let name = |node: usize| without_level(&self.nodes[node].name);
        let named: HashMap<String, usize> = hosts.iter().map(|&(node, _)| name(node)).zip(0..).collect();
        let by_name: Option<Vec<usize>> = lower.iter().map(|&(node, _)| named.get(&name(node)).copied()).collect();
        let by_order = || (lower.len() == hosts.len()).then(|| (0..hosts.len()).collect());
        by_name.filter(|_| named.len() == hosts.len()).or_else(by_order)
    }

    /// Makes a mesh's vertices index the `host` skin in place of its `own`. A joint that the host lacks hands its weight
    /// to the nearest above it. Gives the matrix from the mesh's space to that of the host's meshes.
    fn reskin(&self, mesh: &mut Mesh, own: &Skin, host: &Skin) -> Result<DAffine3, &'static str> {
        if own == host {
            return Ok(DAffine3::IDENTITY);
        }
        let places: HashMap<_, _> = host.joints.iter().enumerate().rev().map(|(at, entry)| (entry.node, at)).collect();
        // For each entry, its place in the host and, if that is the same joint, the matrix that it asks for.
        let entries = Vec::from_iter(own.joints.iter().map(|entry| {
            let place = self.line(entry.node?).find_map(|node| places.get(&Some(node)).copied())?;
            let its = host.joints[place];
            Some((place as u16, (its.node == entry.node).then(|| its.inverse_bind.inverse() * entry.inverse_bind)))
        }));
        let mut asked = Vec::new();
        for vertex in &mut mesh.vertices {
            for (joint, weight) in vertex.joints.iter_mut().zip(vertex.weights) {
                let entry = if weight > 0.0 { entries[usize::from(*joint)] } else { Some((0, None)) };
                let (place, matrix) = entry.ok_or("it follows joints that the finest level's skin lacks")?;
                let position = Vec3::from(vertex.position).as_dvec3();
                asked.extend(matrix.map(|matrix| (*joint, position, matrix.transform_point3(position))));
                *joint = place;
            }
        }
        let matrix = asked.first().and_then(|&(joint, ..)| entries[usize::from(joint)]?.1);
        let matrix = matrix.ok_or("it follows no joint of the finest level's skin")?;
        let goals = || asked.iter().map(|&(.., goal)| goal);
        let size = goals().fold(DVec3::MIN, DVec3::max).distance(goals().fold(DVec3::MAX, DVec3::min));
        let agrees =
            asked.iter().all(|&(_, from, goal)| matrix.transform_point3(from).distance(goal) <= BIND_TOLERANCE * size);
        if agrees { Ok(matrix) } else { Err("it is bound in another pose than the finest level") }
    }
}

/// A name in lower case, less an ending such as `_LOD1`.
fn without_level(name: &str) -> String {
    let (name, gaps) = (name.to_lowercase(), ['_', '-', '.', ' ']);
    let bare = name.trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end_matches(gaps).strip_suffix("lod");
    bare.map_or(&*name, |bare| bare.trim_end_matches(gaps)).into()
}
