//! Writes units and their models into the bank's tables, and warns of what has to be left out of them.

use super::art::Role;
use super::pairing::{Pairing, Place};
use super::{cast::Cast, roster::Unit};
use crate::Space;
use crate::builder::{Builder, points::moved, shared::Runs};
use crate::problem::Rule;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use throng_formats::bank::{self, Decal, MISSING, Marker, NONE, Pair, Run};
use throng_formats::source::SourceError;
use throng_formats::source::zero_ad::{
    ACTORS, Actor, Animation, Offset, Prop, Reference, Template, Variant, name_under,
};

/// Every bank with units has these names, so that a game can ask for a state that no unit has and get `idle`.
const STATES: &str = "idle walk run death attack_melee attack_ranged attack_capture attack_slaughter heal build \
    promotion feeding gather_tree gather_grain gather_fruit gather_meat gather_fish gather_rock gather_ore gather_ruins \
    gather_praise gather_treasure";

type FindArt<'a> = dyn Fn(Role, &Reference) -> Result<u32, SourceError> + 'a;

/// What has been read and baked of a mod, or of unit files.
pub(super) struct Sources<'a> {
    pub cast: &'a Cast<'a>,
    /// Gives the place of a mesh or a clip in the bank.
    pub art: &'a FindArt<'a>,
    /// Gives a unit's file as messages name it, from the unit's name and template.
    pub file_of: &'a dyn Fn(&str, &Template) -> String,
    pub space: Space,
}

struct Writer<'a, 'b> {
    sources: Sources<'a>,
    builder: &'a mut Builder<'b>,
    /// Into the bank's models, by the actor's path.
    models: BTreeMap<&'a str, u32>,
    ranks: BTreeMap<&'a str, u32>,
    shared: Shared,
}

/// Hundreds of actors include the same variant files.
#[derive(Default)]
struct Shared {
    markers: Runs,
    animations: Runs,
    props: Runs,
    pairs: Runs,
    decals: Runs,
    variants: Runs,
}

impl<'a> Sources<'a> {
    pub(super) fn write(
        self,
        builder: &'a mut Builder,
        actors: &BTreeMap<&'a str, &'a Actor>,
        units: &[Unit],
    ) -> Result<(), SourceError> {
        for name in STATES.split(' ').chain([""]) {
            builder.name(name);
        }
        let props = actors.values().flat_map(|actor| actor.variants()).flat_map(|variant| &variant.props);
        let attachpoints: BTreeSet<_> = props.map(|prop| prop.attachpoint.as_str()).collect();
        let models = actors.keys().copied().zip(builder.tables.models.len() as u32..).collect();
        let ranks = attachpoints.into_iter().zip(0..).collect();
        let mut writer = Writer { sources: self, builder, models, ranks, shared: Shared::default() };
        actors.iter().try_for_each(|(path, actor)| writer.model(path, actor))?;
        units.iter().try_for_each(|(name, template)| writer.unit(name, template))
    }
}

impl Writer<'_, '_> {
    fn unit(&mut self, name: &str, template: &Template) -> Result<(), SourceError> {
        let models: Vec<_> = template.actors.iter().map(|root| self.model_index(Some(root), "model")).collect();
        let attacks = template.attacks.iter().map(|(state, attack)| bank::Attack {
            state: self.builder.name(state),
            repeat_us: attack.repeat_us,
            prepare_us: attack.prepare_us,
            projectile: self.model_index(attack.projectile.as_ref(), "missile"),
            launch_height: attack.launch_height,
        });
        let attacks: Vec<_> = attacks.collect();
        let unit = bank::Unit {
            name: self.builder.claim("unit", name, &(self.sources.file_of)(name, template))?,
            models: Run::append(&mut self.builder.tables.indices, models),
            walk_speed: template.walk_speed,
            run_speed: template.run_speed,
            attacks: Run::append(&mut self.builder.tables.attacks, attacks),
            sounds: self.pairs(&template.sounds),
        };
        self.builder.tables.units.push(unit);
        Ok(())
    }

    fn model(&mut self, path: &str, actor: &Actor) -> Result<(), SourceError> {
        self.builder.warn_all(self.sources.cast.warnings(path).iter().cloned());
        let meshes: Vec<Vec<u32>> = (actor.groups.iter())
            .map(|group| group.iter().map(|variant| self.mesh_index(variant.mesh.as_ref())).collect())
            .collect();
        let pairing = Pairing::new(actor, &meshes);
        self.add_offset_points(actor, meshes.iter().flatten().copied());

        let mut groups = Vec::new();
        for (place, (group, meshes)) in actor.groups.iter().zip(&meshes).enumerate() {
            let variants = group.iter().zip(meshes).enumerate();
            let variants = variants.map(|(at, (variant, &mesh))| self.variant(variant, mesh, &pairing, (place, at)));
            let variants: Vec<_> = variants.collect();
            groups.push(self.shared.variants.share(&mut self.builder.tables.variants, &variants));
        }
        let model = bank::Model {
            name: self.builder.claim("model", name_under(ACTORS, path), self.sources.cast.file(path))?,
            material: self.optional_name(actor.material.as_deref()),
            groups: Run::append(&mut self.builder.tables.groups, groups),
        };
        self.builder.tables.models.push(model);
        Ok(())
    }

    /// A prop with an offset sits on a prop point of its own, so that placing it costs the runtime nothing more.
    fn add_offset_points(&mut self, actor: &Actor, meshes: impl Iterator<Item = u32>) {
        let mut wanted = BTreeMap::new();
        for prop in actor.variants().flat_map(|variant| &variant.props) {
            if let Some(own) = offset_point(prop) {
                wanted.insert(self.builder.name(&own), (self.builder.name(prop.kind_and_point().1), prop.offset));
            }
        }
        for mesh in BTreeSet::from_iter(meshes.filter(|mesh| !wanted.is_empty() && ![NONE, MISSING].contains(mesh))) {
            let tables = self.builder.tables.view();
            let points = wanted.iter().filter_map(|(&name, (from, offset))| {
                let from = tables.find_point(&tables.meshes[mesh as usize], *from)?;
                Some(moved(&tables.points[from as usize], name, offset))
            });
            let points: Vec<_> = points.collect();
            self.builder.put_points(mesh, &points);
        }
    }

    fn variant(&mut self, variant: &Variant, mesh: u32, pairing: &Pairing, place: Place) -> bank::Variant {
        let props = variant.props.iter().map(|prop| self.prop(prop, &pairing.of_prop(place, &prop.attachpoint)));
        let mut props: Vec<_> = props.collect();
        props.sort_by_key(|prop| prop.rank);
        let mut animations: Vec<_> = variant.animations.iter().collect();
        animations.sort_by_key(|animation| &animation.name);
        let animations =
            animations.into_iter().map(|entry| self.animation(entry, &pairing.of_animation(place, &entry.name)));
        let animations: Vec<_> = animations.collect();
        bank::Variant {
            name: self.builder.name(&variant.name),
            frequency: variant.frequency,
            mesh,
            decal: variant.decal.map_or(NONE, |decal| self.decal(decal)),
            particles: self.optional_name(variant.particles.as_deref()),
            colour: variant.colour.unwrap_or(NONE),
            textures: self.pairs(&variant.textures),
            props: self.shared.props.share(&mut self.builder.tables.props, &props),
            animations: self.shared.animations.share(&mut self.builder.tables.animations, &animations),
        }
    }

    fn decal(&mut self, mut decal: Decal) -> u32 {
        if self.sources.space == Space::Gltf {
            (decal.offset[1], decal.angle) = (0.0 - decal.offset[1], 0.0 - decal.angle);
        }
        self.shared.decals.share(&mut self.builder.tables.decals, &[decal]).start
    }

    fn prop(&mut self, prop: &Prop, shown_with: &BTreeSet<u32>) -> bank::Prop {
        let (kind, point_name) = prop.kind_and_point();
        let point = self.builder.name(offset_point(prop).as_deref().unwrap_or(point_name));
        let model = self.model_index(prop.actor.as_ref(), "prop");
        let tables = self.builder.tables.view();
        let meshes = shown_with.iter().map(|&mesh| &tables.meshes[mesh as usize]);
        let lacking: Vec<_> = meshes.filter(|mesh| tables.find_point(mesh, point).is_none()).collect();
        if let Some(actor) = prop.actor.as_ref().filter(|_| kind != bank::Prop::PROJECTILE && !lacking.is_empty()) {
            let cause = format!("{} has no prop point {point_name}", listed(&tables, &lacking));
            self.leave_out("prop", actor, actor.origin.error(cause));
        }
        bank::Prop {
            rank: self.ranks[prop.attachpoint.as_str()],
            point,
            model,
            kind,
            height_limits: prop.height_limits,
        }
    }

    fn animation(&mut self, animation: &Animation, shown_with: &BTreeSet<u32>) -> bank::Animation {
        let clip = animation.clip.as_ref().map_or(NONE, |clip| self.clip_index(clip, shown_with));
        bank::Animation {
            state: self.builder.name(&animation.name.to_lowercase()),
            written: self.builder.name(&animation.name),
            id: self.optional_name(Some(animation.id.as_str()).filter(|id| !id.is_empty())),
            clip,
            frequency: animation.frequency,
            speed: animation.speed,
            markers: self.markers(animation, clip),
        }
    }

    fn markers(&mut self, animation: &Animation, clip: u32) -> Run {
        let own = animation.markers.iter().map(|marker| Marker {
            phase: marker.phase,
            kind: marker.kind,
            name: self.builder.name(&marker.name),
        });
        let mut markers: Vec<_> = own.collect();
        let tables = &self.builder.tables;
        markers.extend(tables.clips.get(clip as usize).map_or(&[][..], |clip| clip.markers.of(&tables.markers)));
        if markers.iter().all(|marker| marker.kind != Marker::SOUND) {
            for event in markers.clone().into_iter().filter(|marker| marker.kind == Marker::EVENT) {
                markers.push(Marker { kind: Marker::SOUND, name: self.builder.name("sound"), ..event });
            }
        }
        let mut seen = HashSet::new();
        markers.retain(|&marker| seen.insert(marker));
        markers.sort_by_key(|marker| (marker.phase, marker.kind));
        self.shared.markers.share(&mut self.builder.tables.markers, &markers)
    }

    fn clip_index(&mut self, reference: &Reference, shown_with: &BTreeSet<u32>) -> u32 {
        let Some(clip) = self.art_index(Role::Clip, reference, "animation") else { return NONE };
        let tables = self.builder.tables.view();
        let rig = tables.clips[clip as usize].rig;
        let meshes = shown_with.iter().map(|&mesh| &tables.meshes[mesh as usize]);
        let misfits: Vec<_> = meshes.filter(|mesh| tables.rig_of(mesh) != rig).collect();
        if let Some(mesh) = misfits.first() {
            let bones = |rig: u32| {
                let skeleton = tables.rigs.get(rig as usize).map(|rig| &tables.meshes[rig.skeleton as usize]);
                skeleton.map_or(0, |skeleton| tables.skins[skeleton.skin as usize].joints.len)
            };
            let cause = match (bones(rig), bones(tables.rig_of(mesh))) {
                (own, its) if own != its => format!("it has {own} bones and the mesh has {its}"),
                _ => "their joints differ in name, place or length; the `rig` setting can bind them even so".into(),
            };
            let message = format!(
                "{} does not fit {}, which will stand still: {cause}",
                reference.name,
                listed(&tables, &misfits)
            );
            self.builder.warn_as(Rule::ClipDoesNotFit, reference.origin.error(message));
        }
        clip
    }

    fn mesh_index(&mut self, reference: Option<&Reference>) -> u32 {
        reference.map_or(NONE, |mesh| self.art_index(Role::Mesh, mesh, "model").unwrap_or(MISSING))
    }

    fn art_index(&mut self, role: Role, reference: &Reference, what: &str) -> Option<u32> {
        (self.sources.art)(role, reference).map_err(|cause| self.leave_out(what, reference, cause)).ok()
    }

    fn model_index(&mut self, reference: Option<&Reference>, what: &str) -> u32 {
        let Some(reference) = reference else { return NONE };
        let found = self.sources.cast.find(reference).map_err(|cause| self.leave_out(what, reference, cause));
        found.map_or(NONE, |(path, _)| self.models[path])
    }

    /// Warns at the line of the reference, whichever file the cause lies in.
    fn leave_out(&mut self, what: &str, reference: &Reference, cause: SourceError) {
        let is_here = cause == reference.origin.error(&cause.message);
        let cause = if is_here { cause.message } else { cause.to_string() };
        let loss = reference.origin.error(format!("the {what} is left out: {cause}"));

        self.builder.warn_as(Rule::BrokenReference, loss);
    }

    fn pairs(&mut self, pairs: &BTreeMap<String, String>) -> Run {
        let pair =
            |(key, value): (&String, &String)| Pair { key: self.builder.name(key), value: self.builder.name(value) };
        let pairs: Vec<_> = pairs.iter().map(pair).collect();
        self.shared.pairs.share(&mut self.builder.tables.pairs, &pairs)
    }

    fn optional_name(&mut self, text: Option<&str>) -> u32 {
        text.map_or(NONE, |text| self.builder.name(text))
    }
}

/// The name of the prop point that a prop's offset puts it on, if it has one.
fn offset_point(prop: &Prop) -> Option<String> {
    let (kind, point) = prop.kind_and_point();
    let is_moved = prop.offset != Offset::default() && kind != bank::Prop::PROJECTILE && prop.actor.is_some();
    is_moved.then(|| format!("{point}+{:?}+{:?}", prop.offset.translation, prop.offset.degrees))
}

/// The first of some meshes by name, with a few more in brackets.
fn listed(tables: &bank::Tables, meshes: &[&bank::Mesh]) -> String {
    let names: Vec<_> = meshes.iter().map(|mesh| tables.name(mesh.name)).collect();
    match &names[..] {
        [first, second] => format!("{first} (like {second})"),
        [first, second, more @ ..] => format!("{first} (like {second} and {} more)", more.len()),
        _ => names.concat(),
    }
}
