//! From a 0 A.D. mod to units: templates lead to actors, and actors to further actors, meshes and clips.
//!
//! Unit files are turned into the same templates and actors, which are then checked and written in the same way.

mod art;
mod cast;
mod family;
mod file;
mod hierarchy;
mod images;
mod pairing;
mod roster;
mod scenes;
mod tables;
mod whole_file;

pub(crate) use file::{Contents, ModelFiles, NamedClip, ORIGIN, STRIDES, UnitFiles, model_of, named_clips};
pub(crate) use roster::Roster;

use crate::Space;
use crate::builder::Builder;
use crate::check::check_units;
use crate::problem::Rule;
use art::{Art, Role};
use cast::{Cast, Checked};
use roster::Unit;
use std::collections::BTreeSet;
use throng_formats::bank::NONE;
use throng_formats::source::zero_ad::{Reference, Template};
use throng_formats::source::{Files, Place, SourceError};

/// Bakes the units of `roster`, with all that they can show.
pub(crate) fn add_mod(builder: &mut Builder, files: &Files, roster: Roster, space: Space) -> Result<(), SourceError> {
    let fatal = matches!(roster, Roster::Named { .. }) && builder.findings.is_none();
    let mut failures = Failures { fatal, all: Vec::new() };
    // A plain actor is read and checked as a unit with nothing else is, and then gets no unit's record.
    let mut units = roster.plain_actors(files);
    let plain: BTreeSet<_> = units.iter().map(|(path, _)| path.clone()).collect();
    for (name, template) in roster.read(files)? {
        units.extend(failures.note(&name, template)?.map(|template| (name, template)));
    }

    // A mistyped attribute may be the very reason why a unit fails below.
    builder.warn_all(units.iter().flat_map(|(_, template)| template.warnings.iter().cloned()));

    let cast = Cast::read(files, all_actors(&units));
    let mut checked = Checked::new();
    let units = failures.sift(units, |(name, template)| {
        if template.actors.is_empty() {
            let message = "it has no actor, so there is nothing to show; name one in VisualActor/Actor";
            return Err(SourceError::new(Template::file(files, name), Place::File, message));
        }
        let roots = template.actors.iter().map(|root| Ok(cast.find(root)?.0)).collect::<Result<Vec<_>, _>>()?;
        let mut reached = roots.into_iter().chain(cast.reach(actors(template))?.into_keys());
        reached.try_for_each(|path| cast.check(path, &mut Vec::new(), &mut checked).map(drop))
    })?;

    let mut art = Art::read(files, cast.reach(all_actors(&units))?.into_values())?;
    let units = failures.sift(units, |(_, template)| {
        template.actors.iter().try_for_each(|root| {
            // One mesh that can be read is enough, since the variants with the others may never be chosen.
            let meshes = cast.find(root)?.1.variants().filter_map(|variant| variant.mesh.as_ref());
            let found = meshes.map(|mesh| art.find(Role::Mesh, mesh).map(drop));
            found.reduce(Result::or).unwrap_or(Ok(()))
        })
    })?;
    failures.report(builder, units.is_empty())?;

    let actors = cast.reach(all_actors(&units))?;
    let first_clip = builder.tables.clips.len() as u32;
    let placed = scenes::add(builder, files, &mut art, &actors)?;
    let clip = |to: &Reference| placed.index(Role::Clip, art.find(Role::Clip, to).ok()?);
    let mesh = |to: &Reference| placed.index(Role::Mesh, art.find(Role::Mesh, to).ok()?);
    let has_a_skin = |mesh: u32| builder.tables.meshes[mesh as usize].skin != NONE;
    let is_skinned =
        |to: &Reference| mesh(to).is_some_and(|at| has_a_skin(at) && !placed.rigid_hierarchies.contains(&at));
    if let Some(findings) = &mut builder.findings {
        let clip_metrics = findings.clip_metrics.split_off(&first_clip);
        check_units(
            findings,
            &builder.tables,
            &clip_metrics,
            &units,
            &|to| Some(cast.find(to).ok()?.1),
            &is_skinned,
            &clip,
        );
    }
    let units: Vec<_> = units.into_iter().filter(|(name, _)| !plain.contains(name)).collect();
    let index = |role: Role, to: &Reference| {
        let rigless = || to.origin.error(format!("the `rigType` of {} is \"none\"", to.name));
        placed.index(role, art.find(role, to)?).ok_or_else(rigless)
    };
    let file_of = |name: &str, _: &Template| Template::file(files, name);
    let first_model = builder.tables.models.len() as u32;
    tables::Sources { cast: &cast, art: &index, file_of: &file_of, space }.write(builder, &actors, &units)?;
    images::add(builder, files, (first_model..).zip(actors.into_values()))
}

/// The actors that a template names: its own, and its missiles.
fn actors(template: &Template) -> impl Iterator<Item = &Reference> {
    template.actors.iter().chain(template.attacks.values().filter_map(|attack| attack.projectile.as_ref()))
}

fn all_actors(units: &[Unit]) -> impl Iterator<Item = &Reference> {
    units.iter().flat_map(|(_, template)| actors(template))
}

/// The units that cannot be baked, and why.
struct Failures {
    /// The units were asked for by name, so the first failure ends the bake.
    fatal: bool,
    all: Vec<(String, SourceError)>,
}

impl Failures {
    fn note<T>(&mut self, unit: &str, outcome: Result<T, SourceError>) -> Result<Option<T>, SourceError> {
        match outcome {
            Err(cause) if !self.fatal => {
                self.all.push((unit.into(), cause));
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    /// The units that pass `check`.
    fn sift(
        &mut self,
        units: Vec<Unit>,
        mut check: impl FnMut(&Unit) -> Result<(), SourceError>,
    ) -> Result<Vec<Unit>, SourceError> {
        let mut passed = Vec::new();
        for unit in units {
            passed.extend(self.note(&unit.0, check(&unit))?.map(|()| unit));
        }
        Ok(passed)
    }

    fn report(self, builder: &mut Builder, nothing_left: bool) -> Result<(), SourceError> {
        for (unit, cause) in self.all {
            if let Some(findings) = &mut builder.findings {
                findings.add_for_unit(&unit, Rule::UnitLeftOut, cause.to_string(), cause);
                continue;
            }
            if nothing_left {
                return Err(cause);
            }
            let message = format!("{unit} is left out: {}", cause.message);
            builder.warn_as(Rule::UnitLeftOut, SourceError { message, ..cause });
        }
        Ok(())
    }
}
