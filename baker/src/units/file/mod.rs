//! Bakes unit files. They are read before any clip is baked, since they say which files and strides are needed. Once the
//! art is in the bank, each becomes the template and the actors that the same unit would have in XML.

mod actors;
mod animations;
mod body;
mod description;
mod driver;
mod model_files;
mod read;
mod read_states;
mod template;
mod values;

pub(crate) use animations::{NamedClip, named_clips};
pub(crate) use body::ORIGIN;
pub(crate) use model_files::{Contents, ModelFiles};
pub(crate) use read_states::STRIDES;

use super::art::Role;
use super::cast::{Cast, Checked};
use super::tables::Sources;
use crate::builder::Builder;
use crate::check::check_units;
use crate::definition::{Definition, UNIT_FILE, is_unit_file};
use crate::problem::Rule;
use crate::{Space, UnitFileReport};
use actors::{Made, Maker};
use description::{Description, is_gait};
use read::Drafts;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use throng_formats::bank::UnitDriver;
use throng_formats::source::zero_ad::{Actor, Origin, Reference, Template};
use throng_formats::source::{Files, Place, SourceError};

/// A unit file, or a model file that one names as a prop or a missile.
struct Sheet {
    files: Arc<Files>,
    description: Result<Description, SourceError>,
    /// Whether an input has it, and it is therefore a unit as well as a model.
    is_unit: bool,
}

/// The unit files of a bake.
#[derive(Default)]
pub(crate) struct UnitFiles {
    /// By their paths, which are the names of their models.
    sheets: BTreeMap<String, Sheet>,
    /// The model files, trees and graphs that they name.
    pub needs: Vec<Definition>,
}

impl UnitFiles {
    /// Reads the unit files among `definitions` and those that they name, and tells the builder which strides they want.
    pub fn read(builder: &mut Builder, definitions: &[Definition], drafts: &Drafts) -> Result<Self, SourceError> {
        let mut all = Self::default();
        for Definition { files, path } in definitions.iter().filter(|own| is_unit_file(&own.path)) {
            let added = all.include(files, path, None, drafts);
            builder.excuse(added)?;
        }
        let mut waiting = Vec::from_iter(all.sheets.keys().rev().cloned());
        while let Some(path) = waiting.pop() {
            let Sheet { files, description, .. } = &all.sheets[&path];
            let unit = match description {
                Ok(unit) => unit,
                Err(_) if builder.findings.is_some() => continue,
                Err(fault) => return Err(fault.clone()),
            };
            let gaits = unit.states().filter(|(name, _)| is_gait(name)).flat_map(|(_, state)| &state.clips);
            gaits
                .filter_map(|clip| clip.take.as_ref().or(clip.file.as_ref()))
                .for_each(|text| builder.strides.want(text));
            let clips = unit.states().flat_map(|(_, state)| &state.clips).filter_map(|clip| clip.file.as_ref());
            let needs = unit.model.iter().chain(&unit.driver).map(|file| &file.name).chain(clips);
            all.needs.extend(needs.map(|path| Definition { files: files.clone(), path: path.clone() }));
            let (files, parts) = (files.clone(), Vec::from_iter(unit.parts().cloned()));
            for part in parts {
                let is_new = all.include(&files, &part.name, Some(&part), drafts)?;
                waiting.extend(is_new.then_some(part.name));
            }
        }
        // A base with no model is only there to be inherited from.
        let read = all.sheets.values().filter_map(|sheet| sheet.description.as_ref().ok());
        let bases: HashSet<String> = read.flat_map(|unit| unit.bases.clone()).collect();
        for (_, sheet) in all.sheets.iter_mut().filter(|(path, _)| bases.contains(*path)) {
            sheet.is_unit &= !sheet.description.as_ref().is_ok_and(|unit| unit.model.is_none());
        }
        Ok(all)
    }

    /// Reads a file unless that has been done, and tells whether it did. `named_by` is `None` for a file of an input.
    fn include(
        &mut self,
        files: &Arc<Files>,
        path: &str,
        named_by: Option<&Reference>,
        drafts: &Drafts,
    ) -> Result<bool, SourceError> {
        let file = files.display(path);
        match self.sheets.get(path).map(|known| known.files.display(path)) {
            Some(first) if first == file => return Ok(false),
            Some(first) => {
                let cure = "rename one, or bake the folder that holds both";
                return Err(SourceError::new(
                    file,
                    Place::File,
                    format!("there is already a `{path}`, from {first}; {cure}"),
                ));
            }
            None => {}
        }
        let description = if is_unit_file(path) {
            read::read(files, path, drafts)
        } else {
            Ok(Description { model: named_by.cloned(), ..Description::default() })
        };
        self.sheets.insert(path.into(), Sheet { files: files.clone(), description, is_unit: named_by.is_none() });
        Ok(true)
    }

    /// Runs once every rig, clip, tree and graph is in the builder.
    pub fn add(self, builder: &mut Builder, model_files: &ModelFiles, space: Space) -> Result<(), SourceError> {
        if self.sheets.is_empty() {
            return Ok(());
        }
        builder.unit_files = self.reports(model_files);
        let mut maker = Maker::new(builder, model_files);
        let made = self.make(builder, &mut maker)?;
        let own = made.iter().map(|(&path, made)| {
            let actor = made.as_ref().map(|made| made.actor.clone()).map_err(SourceError::clone);
            (path.to_owned(), self.sheets[path].files.display(path), actor)
        });
        let leaves = std::mem::take(&mut maker.leaves).into_iter().map(|(name, actor)| (name.clone(), name, Ok(actor)));
        let cast = Cast::of(own.chain(leaves));

        let part = |path: &str| self.sheets.get(path)?.description.as_ref().ok().zip(made.get(path)?.as_ref().ok());
        let (mut units, mut actors, mut checked) = (Vec::new(), BTreeMap::new(), Checked::new());
        for (path, sheet) in self.sheets.iter().filter(|(_, sheet)| sheet.is_unit) {
            let (Some((unit, made)), name) = (part(path), unit_name(path)) else { continue };
            let root =
                Reference { name: path.clone(), origin: Origin { file: sheet.files.display(path).into(), line: 1 } };
            let template = template::template(&builder.tables.view(), root, (unit, made), part);
            let missiles = template.attacks.values().filter_map(|attack| attack.projectile.as_ref());
            let reached = cast.reach(template.actors.iter().chain(missiles))?;
            let driver =
                (reached.keys().try_for_each(|path| cast.check(path, &mut Vec::new(), &mut checked).map(drop)))
                    .and_then(|()| {
                        unit.driver.as_ref().map(|own| driver::find(&builder.tables.view(), own, made.rig)).transpose()
                    });
            match driver {
                Ok(driver) => {
                    let driver = driver.map(|driver| UnitDriver { unit: builder.name(name), ..driver });
                    builder.tables.unit_drivers.extend(driver);
                    actors.extend(reached);
                    units.push((name.to_owned(), template));
                }
                Err(fault) => leave_out(builder, name, vec![fault])?,
            }
        }
        lint(builder, &units, &cast, &maker.clips);
        let art =
            |role: Role, to: &Reference| Ok(if role == Role::Mesh { &maker.meshes } else { &maker.clips }[&to.name]);
        let file_of = |_: &str, template: &Template| template.actors[0].origin.file.to_string();
        Sources { cast: &cast, art: &art, file_of: &file_of, space }.write(builder, &actors, &units)
    }

    fn reports(&self, model_files: &ModelFiles) -> Vec<UnitFileReport> {
        let reports = self.sheets.iter().filter(|(path, _)| is_unit_file(path)).filter_map(|(path, sheet)| {
            let unit = sheet.description.as_ref().ok()?;
            let model_file = model_files.get(&sheet.files.display(&unit.model.as_ref()?.name))?;
            Some(UnitFileReport {
                model: path.clone(),
                files: unit.texts.clone(),
                groups: unit.groups.iter().map(|(name, _)| name.clone()).collect(),
                meshes: model_file.meshes.iter().map(|(name, _)| name.clone()).collect(),
            })
        });
        reports.collect()
    }

    /// Makes the actor of each file that is a unit, or a part of one.
    fn make(
        &self,
        builder: &mut Builder,
        maker: &mut Maker,
    ) -> Result<BTreeMap<&str, Result<Made, SourceError>>, SourceError> {
        let read = self.sheets.values().filter_map(|sheet| sheet.description.as_ref().ok());
        let parts: HashSet<&str> = read.flat_map(Description::parts).map(|part| part.name.as_str()).collect();
        let mut all = BTreeMap::new();
        for (path, sheet) in self.sheets.iter().filter(|(path, sheet)| sheet.is_unit || parts.contains(path.as_str())) {
            let unit = sheet.description.as_ref().map_err(|fault| vec![fault.clone()]);
            let made =
                unit.and_then(|unit| maker.make(builder, &sheet.files, path, unit, parts.contains(path.as_str())));
            if let Err(faults) = &made {
                leave_out(builder, unit_name(path), faults.clone())?;
            }
            all.insert(path.as_str(), made.map_err(|mut faults| faults.swap_remove(0)));
        }
        Ok(all)
    }
}

/// The model file that a unit file or its base names, if they can be read.
pub(crate) fn model_of(files: &Files, path: &str) -> Option<String> {
    Some(read::read(files, path, &Drafts::new()).ok()?.model?.name)
}

/// A unit file's path without its ending.
fn unit_name(path: &str) -> &str {
    if is_unit_file(path) { &path[..path.len() - UNIT_FILE.len()] } else { path }
}

/// A bake fails with the first of a unit's faults. A check notes them all, and goes on.
fn leave_out(builder: &mut Builder, unit: &str, faults: Vec<SourceError>) -> Result<(), SourceError> {
    for fault in faults {
        let Some(findings) = &mut builder.findings else { return Err(fault) };
        findings.add_for_unit(unit, Rule::UnitLeftOut, fault.to_string(), fault);
    }
    Ok(())
}

/// In a check, lints the units. Their states say which of their `clips` loop, so those are judged here alone.
fn lint(builder: &mut Builder, units: &[(String, Template)], cast: &Cast, clips: &BTreeMap<String, u32>) {
    let Some(findings) = &mut builder.findings else { return };
    let metrics = clips.values().filter_map(|clip| findings.clip_metrics.remove_entry(clip)).collect();
    // The same goes for the copies of those takes on other rigs.
    let all = named_clips(&builder.tables.view());
    let played = HashSet::<&u32>::from_iter(clips.values());
    let takes = all.iter().filter(|clip| played.contains(&clip.index)).map(|clip| (clip.file, clip.take));
    let takes = HashSet::<_>::from_iter(takes);
    for copy in all.iter().filter(|clip| takes.contains(&(clip.file, clip.take))) {
        findings.clip_metrics.remove(&copy.index);
    }
    let actor = |to: &Reference| -> Option<&Actor> { Some(cast.find(to).ok()?.1) };
    // A body's further meshes are worn, and need no animations of their own.
    let is_skinned = |_: &Reference| false;
    check_units(findings, &builder.tables, &metrics, units, &actor, &is_skinned, &|to| clips.get(&to.name).copied());
}
