//! Takes scenes through the steps, and writes each rig with its clips and meshes.

use super::{Builder, Deferred, finite};
use crate::Space;
use crate::cache::Key;
use crate::steps::build_rig::Rig;
use crate::steps::convert_space;
use crate::steps::model_file::{Looks, ModelFile};
use crate::steps::name_clips::give_nicknames;
use crate::steps::plan_clips::Draft;
use crate::steps::share_rigs::share;
use crate::steps::sockets::Sockets;
use crate::steps::travel::Travel;
use rayon::prelude::*;
use throng_formats::bank::{self, NONE, Run};
use throng_formats::source::scene::Scene;
use throng_formats::source::{Place, SourceError};

/// Where a scene went.
pub(crate) struct Added {
    /// Into `meshes`, for each of the scene's meshes.
    pub meshes: Vec<u32>,
    /// Into `clips`, for each of the scene's takes. Empty if it has no joints.
    pub clips: Vec<u32>,
    /// Into `rigs`: the one that its meshes are on, or `NONE`.
    pub rig: u32,
}

impl Builder<'_> {
    /// Adds model files, which share rigs where they can. The game moves a unit, so art that actor XML names keeps all
    /// movement in the pose.
    pub fn add_models(&mut self, mut models: Vec<ModelFile>, looks: Looks) -> Result<Vec<Added>, SourceError> {
        for model in &mut models {
            self.preparer.prepare(model)?;
            let scene = &mut model.scene;
            self.warn_all(scene.warnings.drain(..));
            // Actor XML names its own textures, so those of a mod's model files are seldom there.
            if self.wants_images() && looks == Looks::FromRig {
                self.warn_all(scene.surface_notes.drain(..));
            }
            if !scene.joints.is_empty() {
                self.claim("rig", &model.name, &scene.file)?;
            }
            if (scene.joints.is_empty() || model.is_rigid_hierarchy) && !scene.takes.is_empty() {
                self.warn(SourceError::new(&scene.file, Place::File, "its takes move no node, so it gives no clips"));
                (scene.takes, model.labels) = Default::default();
            }
            scene.meshes.iter().try_for_each(|mesh| self.claim("mesh", &mesh.name, &scene.file).map(drop))?;
        }
        give_nicknames(models.iter_mut().flat_map(|model| &mut model.labels));
        let mut warnings = Vec::new();
        let shared = share(models, looks, &mut warnings);
        self.warn_all(warnings);
        let (hosts, places) = shared?;
        self.expect_clips(hosts.iter().map(|host| host.labels.len()).sum());
        let added = self.try_each(hosts, |builder, host| builder.add_rig(host, &[], looks))?;
        let places = places.into_iter().map(|places| Added {
            meshes: places.meshes.1.iter().map(|&mesh| added[places.meshes.0].meshes[mesh]).collect(),
            clips: places.takes.1.iter().map(|&take| added[places.takes.0].clips[take]).collect(),
            rig: added[places.meshes.0].rig,
        });
        Ok(places.collect())
    }

    /// Adds a rig of a mod, whose meshes and takes already have their full names. `takes` has their curves.
    pub fn add_family(&mut self, mut scene: Scene, mut takes: Vec<Deferred>, name: &str) -> Result<Added, SourceError> {
        self.warn_all(scene.warnings.drain(..));
        if self.options.space == Space::Gltf {
            let space = scene.space;
            let convert = |Deferred { key, make }| Deferred {
                key: Key::of(&(key, "in glTF's space")),
                make: Box::new(move || convert_space::take_to_gltf(make(), space)),
            };
            takes = takes.into_iter().map(convert).collect();
            convert_space::to_gltf(&mut scene);
        }
        // Settings may trim a take, copy it or refer to it.
        if self.namer.has_rules() {
            scene.takes = std::mem::take(&mut takes).into_par_iter().map(|take| (take.make)()).collect();
        }
        self.add_rig(ModelFile::assembled(name, scene), &takes, Looks::FromActors)
    }

    /// A scene without joints gives only rigid meshes, in model space.
    fn add_rig(&mut self, model: ModelFile, deferred: &[Deferred], looks: Looks) -> Result<Added, SourceError> {
        let scene = &model.scene;
        self.space = Some(convert_space::record(self.space, scene.space, model.forward));
        let rig = Rig::build(scene)?;
        let sockets = Sockets::new(&model, &rig, looks, self.options.space);
        if rig.joints.is_empty() {
            return Ok(Added { meshes: self.add_meshes(&sockets, None)?, clips: Vec::new(), rig: NONE });
        }
        let name = self.name(&model.name);
        let drafts: Vec<_> =
            self.namer.name(&model.labels).into_par_iter().map(|clip| Draft::new(scene, clip)).collect();
        let mut drafts = drafts.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.warn_all(drafts.iter_mut().filter_map(|draft| draft.warning.take()));
        let twins = self.leaf_clips.twins(&drafts);
        self.expect_clips(twins.len());
        let moves =
            |draft: &Draft| self.options.root_motion && (looks == Looks::FromRig || draft.asks_for_root_motion());
        let plans = drafts.iter().chain(&twins).map(|draft| draft.plan(&drafts, self.options.error_mm, moves(draft)));
        let mut plans = plans.collect::<Result<Vec<_>, _>>()?;
        for (_, plan) in drafts.iter().zip(&mut plans).filter(|(draft, _)| self.leaf_clips.loops(draft)) {
            plan.loops.get_or_insert(true);
        }
        let travel = Travel::new(scene, &rig, model.humanoid.as_ref(), &plans);
        let keyed = self.add_clips(scene, &rig, name, &plans, deferred, &travel)?;
        for ((draft, plan), &clip) in drafts.iter().chain(&twins).zip(&plans).zip(&keyed.clips) {
            self.leaf_clips.add(draft, plan, &rig, [keyed.rig, clip])?;
        }
        let mut joints = Vec::new();
        for (joint, &extent) in rig.joints.iter().zip(&keyed.extents) {
            let parent = joint.parent.map_or(bank::NO_PARENT, |parent| parent as u16);
            joints.push(bank::Joint { name: self.name(&joint.name), parent, slot: 0, extent: extent as f32 });
        }
        self.tables.envelopes.extend(rig.joints.iter().map(|joint| joint.envelope.record()));
        keyed.slots.joints().for_each(|(joint, slot)| joints[joint].slot = slot as u16);

        let meshes = self.add_meshes(&sockets, Some(&keyed))?;
        let skeleton = self.add_skeleton(&sockets, &keyed, &model.name)?;
        let mut drawn = Vec::from_iter(model.drawn.iter().map(|&mesh| meshes[mesh]));
        if drawn.iter().all(|&mesh| self.tables.meshes[mesh as usize].skin == NONE) {
            drawn.insert(0, self.add_stand_in(&sockets, &keyed, &model.name)?);
        }
        let record = bank::Rig {
            name,
            joints: Run::append(&mut self.tables.joints, joints),
            blocks: keyed.slots.0.len() as u32,
            rest: keyed.rest,
            skeleton,
            meshes: Run::append(&mut self.tables.indices, drawn),
            size: rig.size as f32,
            reach: keyed.reach as f32,
            stretch: keyed.stretch as f32,
        };
        finite(scene, &[record.size, record.reach, record.stretch])?;
        for (bone, node) in model.humanoid.iter().flat_map(|humanoid| humanoid.bones()) {
            let (index, name, joint) = (self.tables.rigs.len() as u32, self.name(bone), rig.anchor(Some(node)).joint);
            self.tables.bones.extend(joint.map(|joint| bank::Bone { rig: index, name, joint: joint as u32 }));
        }
        self.tables.rigs.push(record);
        Ok(Added { meshes, clips: keyed.clips[..scene.takes.len()].to_vec(), rig: keyed.rig })
    }
}
