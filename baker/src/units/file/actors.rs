//! Turns a unit file into the actors that the same unit would have in XML.

use super::animations::{Finder, Played};
use super::body::{Body, Stock};
use super::description::{self, Description, Outfit};
use super::model_files::ModelFiles;
use crate::builder::Builder;
use std::collections::{BTreeMap, BTreeSet};
use throng_formats::bank::{Mesh, NONE};
use throng_formats::source::zero_ad::{Actor, Offset, Origin, Prop, Reference, Variant};
use throng_formats::source::{Files, Place, SourceError};

/// A unit file or a prop's model file, in the bank's terms.
pub struct Made {
    pub actor: Actor,
    /// The animations of all its outfits, its own first.
    pub played: Vec<Played>,
    /// That of its body, or `NONE`.
    pub rig: u32,
}

pub struct Maker<'a> {
    model_files: &'a ModelFiles,
    originals: Vec<Mesh>,
    /// Into the bank's meshes and clips, by the names that the actors give them.
    pub meshes: BTreeMap<String, u32>,
    pub clips: BTreeMap<String, u32>,
    /// The actors that are one further mesh of a body, by that mesh's name.
    pub leaves: BTreeMap<String, Actor>,
}

impl<'a> Maker<'a> {
    pub fn new(builder: &Builder, model_files: &'a ModelFiles) -> Self {
        let (meshes, clips, leaves) = Default::default();
        Self { model_files, originals: builder.tables.meshes.clone(), meshes, clips, leaves }
    }

    /// The error has every fault of the file, and at least one.
    pub fn make(
        &mut self,
        builder: &mut Builder,
        files: &Files,
        path: &str,
        unit: &Description,
        is_prop: bool,
    ) -> Result<Made, Vec<SourceError>> {
        let Some(Reference { name, origin }) = &unit.model else {
            let message =
                "it has no `model`, so there is nothing to show; name a model file, as in model = \"Knight.glb\"";
            return Err(vec![SourceError::new(files.display(path), Place::File, message)]);
        };
        let empty = || vec![origin.error(format!("{name} has given the bank no mesh and no rig"))];
        let (model, mut faults) = (self.model_files.get(&files.display(name)).ok_or_else(empty)?, Vec::new());
        let stock = Stock { path, unit, model, originals: &self.originals, is_prop };
        let Body { root, carried } = stock.assemble(builder, &mut faults).ok_or_else(empty)?;

        let finder = Finder { files, model_files: self.model_files, unit, model };
        let loaded = unit.outfits().filter_map(|outfit| outfit.ammunition.as_ref());
        let loaded_points = BTreeSet::from_iter(loaded.map(|prop| prop.seat.at.name.as_str()));
        let (mut variants, mut played) = (Vec::new(), Vec::new());
        for (outfit, meshes) in unit.outfits().zip(carried) {
            let mut props = props(outfit, &loaded_points);
            for (point, mesh) in meshes {
                let mesh = self.name_mesh(builder, mesh, origin);
                let only = Variant { mesh: Some(mesh.clone()), ..Variant::default() };
                self.leaves.insert(mesh.name.clone(), Actor { material: None, groups: vec![vec![only]] });
                props.push(prop(point, Some(mesh), Offset::default()));
            }
            let own = finder.play(builder, outfit, &mut faults);
            let animations = own.iter().map(|own| own.animation.clone()).collect();
            variants.push(Variant {
                frequency: outfit.frequency.unwrap_or(1),
                props,
                animations,
                ..Variant::default()
            });
            played.extend(own);
        }
        self.clips.extend(played.iter().filter_map(|own| Some((own.animation.clip.as_ref()?.name.clone(), own.clip))));
        variants[0].mesh = Some(self.name_mesh(builder, root, origin));

        let mut variants = variants.into_iter();
        let mut groups = vec![Vec::from_iter(variants.next())];
        for (_, group) in &unit.groups {
            let named = group.iter().zip(&mut variants).map(|((name, _), own)| Variant { name: name.clone(), ..own });
            groups.push(named.collect());
        }
        let rig = if builder.tables.meshes[root as usize].skin == NONE { NONE } else { model.rig };
        if faults.is_empty() { Ok(Made { actor: Actor { material: None, groups }, played, rig }) } else { Err(faults) }
    }

    fn name_mesh(&mut self, builder: &Builder, mesh: u32, origin: &Origin) -> Reference {
        let name = builder.tables.view().name(builder.tables.meshes[mesh as usize].name).to_owned();
        self.meshes.insert(name.clone(), mesh);
        Reference { name, origin: origin.clone() }
    }
}

/// `loaded_points` are those of all the unit's ammunition.
fn props(outfit: &Outfit, loaded_points: &BTreeSet<&str>) -> Vec<Prop> {
    let seated = |prefix: &str, description::Prop { model, seat }: &description::Prop| {
        prop(format!("{prefix}{}", seat.at.name), model.clone(), seat.offset)
    };
    let mut props = Vec::from_iter(outfit.props.iter().map(|own| seated("", own)));
    if let Some(ammunition) = &outfit.ammunition {
        // A model has one ammunition, so this displaces that on any other point too.
        let others = loaded_points.iter().filter(|&&point| point != ammunition.seat.at.name);
        props.extend(others.map(|point| prop(format!("loaded-{point}"), None, Offset::default())));
        props.push(seated("loaded-", ammunition));
    }
    props.extend(outfit.missile.clone().map(|missile| prop("projectile".into(), Some(missile), Offset::default())));
    props
}

fn prop(attachpoint: String, actor: Option<Reference>, offset: Offset) -> Prop {
    Prop { attachpoint, actor, height_limits: [0.0; 2], offset }
}
