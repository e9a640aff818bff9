//! Gives each model file its settings: its scale and axes, and the kind of rig that it has.

use super::convert_space;
use super::face_outwards::face_outwards;
use super::model_file::ModelFile;
use crate::anatomy::skeleton_nodes;
use crate::humanoid::bones::Bone;
use crate::humanoid::{Overrides, map_bones};
use crate::settings::{ModelFileRule, Origin};
use crate::{ModelFileSettings, RigType, Space};
use glam::{DAffine3, DVec3, Vec3};
use std::collections::BTreeMap;
use throng_formats::source::scene::{Binding, Mesh, Scene, Vertex};
use throng_formats::source::{Place, SourceError, suggest};

/// The caller's settings for models, and which of them have found a use.
pub struct Preparer<'a> {
    rules: &'a [ModelFileRule],
    space: Space,
    /// For each rule, whether it has picked a model, and for each of its bones whether some model has the joint.
    used: Vec<(bool, Vec<bool>)>,
    models: Vec<String>,
    joints: Vec<String>,
}

impl<'a> Preparer<'a> {
    pub fn new(rules: &'a [ModelFileRule], space: Space) -> Self {
        let used = rules.iter().map(|rule| (false, vec![false; rule.settings.bones.len()])).collect();
        Self { rules, space, used, models: Vec::new(), joints: Vec::new() }
    }

    pub fn prepare(&mut self, model: &mut ModelFile) -> Result<(), SourceError> {
        let scene = &mut model.scene;
        let own_files =
            || model.labels.iter().filter_map(|label| label.model.as_deref()).filter(|&own| own != model.name);
        self.models.extend(own_files().chain([model.name.as_str()]).map(String::from));
        let mut picked = Vec::new();
        for (at, rule) in self.rules.iter().enumerate() {
            if rule.model.picks(&model.name, &scene.file) || own_files().any(|own| rule.model.picks(own, own)) {
                self.used[at].0 = true;
                picked.push((at, rule));
            }
        }
        let rules = || picked.iter().map(|&(_, rule)| rule);
        let (up, forward) = (last(rules(), |given| given.up), last(rules(), |given| given.forward));
        let of_the_format = model.forward.filter(|_| self.space == Space::Gltf).map(|_| &Origin::Call);
        if let Some(origin) = forward.or(up).map(|(_, origin)| origin).or(of_the_format) {
            let declared = scene.space.up.direction();
            let up = up.map_or(declared, |(axis, _)| axis.direction());
            let usual = model.forward.filter(|usual| usual.dot(up) == 0.0);
            let usual = usual.unwrap_or(DVec3::new(0.0, -up.z, 1.0 - up.z.abs()));
            let forward = forward.map_or(usual, |(axis, _)| axis.direction());
            if up.dot(forward) != 0.0 {
                return Err(origin.error(format!("`forward` lies along the axis that is `up` in {}", model.name)));
            }
            convert_space::stand(scene, up, forward);
        }
        if let Some((scale, _)) = last(rules(), |given| given.scale) {
            convert_space::resize(scene, scale);
        }
        if self.space == Space::Gltf {
            convert_space::to_gltf(scene);
        }
        if let Some((choice, origin)) = last(rules(), |given| given.rig.clone()) {
            model.rig = (choice, origin.clone());
        }

        face_outwards(scene);
        let overrides = self.overrides(scene, &picked)?;
        match last(rules(), |given| given.rig_type).map(|(kind, _)| kind).unwrap_or_default() {
            RigType::None => {
                freeze(scene);
                model.labels.clear();
            }
            RigType::Humanoid if !scene.joints.is_empty() && !model.is_rigid_hierarchy => {
                let cure = "name the joints in `boneMap`, or give this file the `rigType` \"generic\"";
                let fault =
                    |why| SourceError::new(&scene.file, Place::File, format!("it is no humanoid, since {why}; {cure}"));
                let humanoid = map_bones(scene, &overrides).map_err(fault)?;
                // In a file with no skin, a bone that has no keys is not yet a joint.
                let unkeyed = humanoid.bones().map(|(_, node)| node).filter(|node| !scene.joints.contains(node));
                scene.joints.append(&mut unkeyed.collect());
                model.humanoid = Some(humanoid);
            }
            _ => {
                let idle = rules().find(|rule| !rule.settings.bones.is_empty() && !rule.model.is_wide());
                let message =
                    format!("`boneMap` does nothing, since the `rigType` of {} is not \"humanoid\"", model.name);
                scene.warnings.extend(idle.map(|rule| rule.origin.error(message)));
            }
        }
        Ok(())
    }

    /// A bone map for many files holds for those that have the joint.
    fn overrides(&mut self, scene: &Scene, picked: &[(usize, &ModelFileRule)]) -> Result<Overrides, SourceError> {
        let nodes = skeleton_nodes(scene);
        let (mut overrides, names) = (Overrides::new(), || nodes.iter().map(|&node| &*scene.nodes[node].name));
        for &(at, rule) in picked {
            for ((bone, joint), used) in rule.settings.bones.iter().zip(&mut self.used[at].1) {
                let node = names().position(|name| name == joint).map(|place| nodes[place]);
                if node.is_some() || joint.is_empty() {
                    *used = true;
                    overrides.extend(Bone::named(bone).map(|known| (&*known.name, node)));
                } else if rule.model.is_wide() {
                    self.joints.extend(throng_formats::nearest_name(joint, names()).map(String::from));
                } else {
                    return Err(rule.origin.error(format!(
                        "{} has no joint `{joint}`{}",
                        scene.file,
                        suggest(joint, names())
                    )));
                }
            }
        }
        Ok(overrides)
    }

    /// Checks that each rule has found a model, and each bone a joint.
    pub fn finish(&self) -> Result<(), SourceError> {
        for (rule, (picked, bones)) in self.rules.iter().zip(&self.used) {
            if let Some(origin) = rule.name_origin.as_ref().filter(|_| !picked) {
                let (name, nearest) = (&rule.model.0, suggest(&rule.model.0, self.models.iter().map(String::as_str)));
                return Err(
                    origin.error(format!("there are settings for `{name}`, which is not a model file{nearest}"))
                );
            }
            if let Some(((_, joint), _)) = rule.settings.bones.iter().zip(bones).find(|(_, used)| !**used) {
                let nearest = suggest(joint, self.joints.iter().map(String::as_str));
                return Err(rule.origin.error(format!("no model has a joint `{joint}`{nearest}")));
            }
        }
        Ok(())
    }
}

/// The last value that `rules` give to one setting, and where.
fn last<'r, T>(
    rules: impl DoubleEndedIterator<Item = &'r ModelFileRule>,
    get: impl Fn(&ModelFileSettings) -> Option<T>,
) -> Option<(T, &'r Origin)> {
    rules.rev().find_map(|rule| Some((get(&rule.settings)?, &rule.origin)))
}

/// Leaves a scene with no joints or takes, and with each mesh as it stands at rest.
fn freeze(scene: &mut Scene) {
    let rest = scene.pose(None);
    for mesh in &mut scene.meshes {
        let Binding::Skinned { skin, .. } = mesh.binding else { continue };
        let entries = scene.skins[skin].joints.iter();
        let palette: Vec<DAffine3> = entries
            .map(|entry| entry.node.map_or(DAffine3::IDENTITY, |node| rest[node]) * entry.inverse_bind)
            .collect();
        mesh.change_every_level(|level| freeze_mesh(level, &palette));
    }
    (scene.joints, scene.skins, scene.takes) = Default::default();
}

/// Moves a skinned mesh's vertices to where `palette` puts them, and makes it rigid.
fn freeze_mesh(mesh: &mut Mesh, palette: &[DAffine3]) {
    let pulls = |vertex: &Vertex| vertex.joints.map(usize::from).into_iter().zip(vertex.weights.map(f64::from));
    let blended = |vertex: &Vertex| pulls(vertex).map(|(entry, weight)| palette[entry].matrix3 * weight).sum();
    mesh.transform_deltas(|vertex| [blended(vertex); 2]);
    mesh.transform_tangents(blended);
    // A skin that rests in its bind pose has the same matrix for every joint. In any other pose no one matrix is right,
    // so a part gets that of the joint which carries the most of it.
    let heaviest = |triangles: &[[u32; 3]]| {
        let mut loads = BTreeMap::<usize, f64>::new();
        let corners = triangles.as_flattened().iter().map(|&corner| &mesh.vertices[corner as usize]);
        corners.flat_map(pulls).for_each(|(entry, weight)| *loads.entry(entry).or_default() += weight);
        loads.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(DAffine3::IDENTITY, |(entry, _)| palette[entry])
    };
    let moves = Vec::from_iter(mesh.part_ranges().map(|(_, range)| heaviest(&mesh.triangles[range])));
    mesh.parts.iter_mut().zip(moves).for_each(|(part, moved)| part.transform = moved * part.transform);
    for vertex in &mut mesh.vertices {
        let (mut position, mut normal) = (DVec3::ZERO, DVec3::ZERO);
        for (entry, weight) in pulls(vertex) {
            position += palette[entry].transform_point3(Vec3::from(vertex.position).as_dvec3()) * weight;
            normal += palette[entry].transform_vector3(Vec3::from(vertex.normal).as_dvec3()) * weight;
        }
        (vertex.position, vertex.normal) = (position.as_vec3().into(), normal.normalize_or_zero().as_vec3().into());
        (vertex.joints, vertex.weights) = Default::default();
    }
    mesh.binding = Binding::Rigid { node: None };
}
