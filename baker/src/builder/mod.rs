//! A bank as it is being filled. Scenes go in through [`Builder::add_scene`]; other tables are written directly.

mod clips;
mod meshes;
pub mod shared;

use crate::baker::{Baker, Progress, Space};
use crate::problem::setting_fault;
use crate::steps::{build_rig::Rig, convert_space, link_names::Names, plan_clips::Planner};
use crate::{Baked, ClipReport, Warning};
use shared::Shared;
use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, PoisonError};
use throng_formats::bank::{self, BankData, Clip, NONE, ROW_READ, Run, TablesBuf};
use throng_formats::source::scene::Scene;
use throng_formats::source::{Place, SourceError};

/// How the things in a scene are named, and what an actor of its rig draws.
#[derive(Clone, Copy)]
pub(crate) enum Naming<'a> {
    /// A model file at this path. The rig is called that, its meshes and clips `PATH#NAME`, and it draws all its meshes.
    File(&'a str),
    /// A rig of this name, whose meshes and takes already have their full names. It draws only the first mesh.
    Family(&'a str),
}

impl<'a> Naming<'a> {
    fn rig(self) -> &'a str {
        let (Self::File(name) | Self::Family(name)) = self;
        name
    }

    pub fn full(self, own: &str) -> String {
        match self {
            Self::File(path) => format!("{path}#{own}"),
            Self::Family(_) => own.into(),
        }
    }
}

/// Where a scene went.
pub(crate) struct Added {
    /// Into `rigs`, or `NONE` if the scene has no joints.
    pub rig: u32,
    /// Into `meshes`, for each of the scene's meshes.
    pub meshes: Vec<u32>,
    /// Into `clips`, for each of the scene's takes. Empty if it has no joints.
    pub clips: Vec<u32>,
}

#[derive(Default)]
struct Counts {
    done: usize,
    expected: usize,
}

pub(crate) struct Builder<'a> {
    pub tables: TablesBuf,
    baker: &'a Baker,
    planner: Planner<'a>,
    names: Names,
    shared: Shared,
    space: Option<bank::Space>,
    /// For each kind of thing and each name of one, the file that it came from.
    owners: HashMap<(&'static str, u32), String>,
    warnings: Vec<SourceError>,
    counts: Mutex<Counts>,
}

impl<'a> Builder<'a> {
    pub fn new(baker: &'a Baker) -> Result<Self, SourceError> {
        Ok(Self {
            // A row's first lanes may lie before its clip's first key.
            tables: TablesBuf { keys: vec![0; ROW_READ], ..TablesBuf::default() },
            baker,
            planner: Planner::new(baker)?,
            names: Names::default(),
            shared: Shared::default(),
            space: None,
            owners: HashMap::new(),
            warnings: Vec::new(),
            counts: Mutex::default(),
        })
    }

    /// The index of a name. It never changes, so records can be sorted by it.
    pub fn name(&mut self, text: &str) -> u32 {
        self.names.intern(&mut self.tables, text)
    }

    /// The index of a name that no other thing of its `kind` may have, such as no other "clip".
    pub fn claim(&mut self, kind: &'static str, text: &str, file: &str) -> Result<u32, SourceError> {
        let name = self.name(text);
        self.owners.insert((kind, name), file.into()).map_or(Ok(name), |first| {
            let cure = "rename one, or bake the folder that holds both";
            Err(SourceError::new(
                file,
                Place::File,
                format!("there is already a {kind} `{text}`, from {first}; {cure}"),
            ))
        })
    }

    /// Repeats of a warning are reported once.
    pub fn warn(&mut self, warning: SourceError) {
        self.warnings.push(warning);
    }

    /// Adds to the total that progress is reported against.
    pub fn expect_clips(&mut self, count: usize) {
        self.counts.get_mut().unwrap_or_else(PoisonError::into_inner).expected += count;
    }

    fn report(&self, clip: &str) {
        let Some(callback) = &self.baker.progress else { return };
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        counts.done += 1;
        callback.0(Progress { done: counts.done, total: counts.expected.max(counts.done), clip });
    }

    /// Converts a scene into the bank's space, and adds its rig, clips, meshes and warnings. A scene without joints
    /// gives only rigid meshes, in model space.
    pub fn add_scene(&mut self, scene: Scene, naming: Naming) -> Result<Added, SourceError> {
        self.add(scene, naming, self.baker.root_motion)
    }

    /// The same for art that actor XML names. The game moves a unit, so its clips keep all movement in the pose.
    pub fn add_unit_scene(&mut self, scene: Scene, naming: Naming) -> Result<Added, SourceError> {
        self.add(scene, naming, false)
    }

    fn add(&mut self, mut scene: Scene, naming: Naming, root_motion: bool) -> Result<Added, SourceError> {
        for warning in std::mem::take(&mut scene.warnings) {
            self.warn(warning);
        }
        if self.baker.space == Space::Gltf {
            convert_space::to_gltf(&mut scene);
        }
        self.space = Some(convert_space::record(self.space, scene.space));
        let rig = Rig::build(&scene)?;
        if rig.joints.is_empty() {
            if !scene.takes.is_empty() {
                self.warn(SourceError::new(&scene.file, Place::File, "its takes move no node, so it gives no clips"));
            }
            return Ok(Added { rig: NONE, meshes: self.add_meshes(&scene, &rig, None, naming)?, clips: Vec::new() });
        }
        let name = match naming {
            Naming::File(path) => self.claim("rig", path, &scene.file)?,
            Naming::Family(name) => self.name(name),
        };
        let plans = self.planner.plan(&scene, naming, root_motion)?;
        let index = self.tables.rigs.len() as u32;
        let keyed = self.add_clips(&scene, &rig, name, &plans)?;
        let mut joints = Vec::new();
        for joint in &rig.joints {
            let parent = joint.parent.map_or(bank::NO_PARENT, |parent| parent as u16);
            joints.push(bank::Joint { name: self.name(&joint.name), parent, slot: 0 });
        }
        keyed.slots.joints().for_each(|(joint, slot)| joints[joint].slot = slot as u16);

        let meshes = self.add_meshes(&scene, &rig, Some(&keyed), naming)?;
        let skeleton = self.add_skeleton(&scene, &rig, &keyed, naming)?;
        let mut drawn = meshes.clone();
        if let Naming::Family(_) = naming {
            drawn.truncate(1);
        }
        if drawn.iter().all(|&mesh| self.tables.meshes[mesh as usize].skin == NONE) {
            drawn.insert(0, self.add_stand_in(&scene, &rig, &keyed, naming)?);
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
        finite(&scene, &[record.size, record.reach, record.stretch])?;
        self.tables.rigs.push(record);
        Ok(Added { rig: index, meshes, clips: keyed.clips[..scene.takes.len()].to_vec() })
    }

    pub fn finish(mut self) -> Result<Baked, SourceError> {
        self.tables.space = vec![self.space.unwrap_or(bank::Space::GLTF)];
        self.tables.name_order = self.names.order();
        self.tables.keys.extend([0; ROW_READ]);
        let tables = self.tables.view();
        let listed = || tables.clips.iter().filter(|clip| clip.flags & Clip::HIDDEN == 0);
        let names = listed().flat_map(|clip| [clip.take, clip.name]).filter(|&name| name != NONE);
        self.planner.finish(names.map(|name| tables.name(name)))?;
        let clips = listed().map(|clip| ClipReport {
            name: tables.name(clip.name).into(),
            error: clip.error,
            error_bound: clip.error_bound,
            bytes: clip.bytes as usize,
        });
        let (clips, unit_count, bytes) = (clips.collect(), tables.units.len(), self.tables.to_bytes());
        drop(self.tables);
        // Offsets are 32 bits wide, so this is also what refuses a bank that has outgrown them.
        BankData::copy(&bytes).map_err(|error| setting_fault(format!("the inputs give a bank that {error}")))?;
        let mut seen = HashSet::new();
        let warnings = self.warnings.into_iter().filter(|warning| seen.insert(warning.to_string()));
        Ok(Baked { bytes, warnings: warnings.map(Warning::new).collect(), clips, unit_count })
    }
}

fn too_large(scene: &Scene) -> SourceError {
    SourceError::new(&scene.file, Place::File, "its positions or scales are beyond what a 32-bit float can hold")
}

fn finite(scene: &Scene, numbers: &[f32]) -> Result<(), SourceError> {
    if numbers.iter().all(|number| number.is_finite()) { Ok(()) } else { Err(too_large(scene)) }
}
