//! What an entity template says about animation.

use super::inheritance::{Node, Parents};
use super::numbers::{Decimal, Fixed};
use super::reference::{Origin, Reference, file_name, xml_stem};
use super::{TEMPLATES, name_under};
use crate::bank::MAX_DURATION_US;
use crate::source::{Files, SourceError};
use std::collections::BTreeMap;

const SECOND_US: u32 = 1_000_000;
/// The shortest time between hits that the runtime takes.
pub const SHORTEST_REPEAT_US: u32 = 1000;
/// The highest speed that the runtime lets a unit walk or run at.
pub const MAX_SPEED: f32 = 1000.0;
/// The longest actor's name and the longest list of phenotypes, whose lengths multiply.
const MAX_ACTOR_TEXT: usize = 4096;

/// A template, with all that it inherits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    /// The actor of each phenotype, or one if they share it; none if the entity has no model.
    pub actors: Vec<Reference>,
    /// Distance in a second.
    pub walk_speed: f32,
    /// Distance in a second.
    pub run_speed: f32,
    /// By state, such as `attack_melee` or `heal`.
    pub attacks: BTreeMap<String, Attack>,
    /// The sound group of each state.
    pub sounds: BTreeMap<String, String>,
    /// What is ignored in it, or in what it inherits.
    pub warnings: Vec<SourceError>,
}

/// An attack, or healing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attack {
    /// From one hit to the next; at least 1 ms.
    pub repeat_us: u32,
    /// From the start to the first hit.
    pub prepare_us: u32,
    /// The template's own missile.
    pub projectile: Option<Reference>,
    /// How far above the unit a missile starts.
    pub launch_height: f32,
}

impl Template {
    /// The names of all the templates of a mod, in byte order.
    pub fn names(files: &Files) -> Result<Vec<String>, SourceError> {
        let mut names: Vec<_> = files.list(TEMPLATES)?.iter().filter_map(|path| name_of(path)).collect();
        names.sort_unstable();
        Ok(names)
    }

    /// The true spelling of a template that a user named, with or without its folder and `.xml`, if there is one.
    pub fn find(files: &Files, name: &str) -> Result<Option<String>, SourceError> {
        let name = file_name(name).unwrap_or_default();
        let stem = xml_stem(&name).unwrap_or(&name);
        let stem = stem.strip_prefix(TEMPLATES).unwrap_or(stem);
        Ok(files.find(&format!("{TEMPLATES}/{stem}.xml"))?.and_then(|path| name_of(&path)))
    }

    /// A template's file, as its user would name it.
    pub fn file(files: &Files, name: &str) -> String {
        files.display(&format!("{TEMPLATES}/{name}.xml"))
    }

    /// Reads a template by a name such as `units/athen/infantry_spearman_b`.
    pub fn read(files: &Files, name: &str, parents: &Parents) -> Result<Self, SourceError> {
        let origin = Origin { file: Self::file(files, name).into(), line: 1 };
        let top = Node::load(files, parents, &Reference { name: name.into(), origin })?;
        let Some(entity) = top.at("Entity") else { return Ok(Self::default()) };

        let walk = speed(entity, "UnitMotion/WalkSpeed", Fixed::ONE)?.unwrap_or_default();
        let run = speed(entity, "UnitMotion/RunMultiplier", walk)?.unwrap_or(walk);
        let mut attacks = BTreeMap::new();
        for (kind, node) in entity.at("Attack").into_iter().flat_map(Node::elements) {
            attacks.insert(format!("attack_{}", kind.to_lowercase()), attack(node)?);
        }
        if let Some(repeat_us) = time(entity, "Heal/Interval", SHORTEST_REPEAT_US)? {
            attacks.insert("heal".into(), Attack { repeat_us, prepare_us: SECOND_US, ..Attack::default() });
        }
        let sounds = entity.at("Sound/SoundGroups").into_iter().flat_map(Node::elements);
        let sounds =
            sounds.filter_map(|(state, group)| Some((state.to_lowercase(), file_name(&group.text)?))).collect();
        let (walk_speed, run_speed) = (walk.to_f32(), run.to_f32());
        Ok(Self { actors: actors(entity)?, walk_speed, run_speed, attacks, sounds, warnings: top.warnings.clone() })
    }
}

fn name_of(path: &str) -> Option<String> {
    xml_stem(name_under(TEMPLATES, path)).map(Into::into)
}

fn actor(name: &str, origin: &Origin) -> Option<Reference> {
    let mut actor = Reference::new(name, origin.clone())?;
    if xml_stem(&actor.name).is_none() {
        actor.name += ".xml";
    }
    Some(actor)
}

fn actors(entity: &Node) -> Result<Vec<Reference>, SourceError> {
    const PLACEHOLDER: &str = "{phenotype}";
    let Some(node) = entity.at("VisualActor/Actor") else { return Ok(Vec::new()) };
    let listed = entity.at("Identity/Phenotype").map(|list| list.text.as_str());
    let phenotypes = listed.filter(|list| !list.is_empty() && node.text.contains(PLACEHOLDER)).unwrap_or("default");
    if node.text.len().max(phenotypes.len()) > MAX_ACTOR_TEXT {
        let message = format!("the actor's name or its list of phenotypes is over the limit of {MAX_ACTOR_TEXT} bytes");
        return Err(node.origin.error(message));
    }
    let names = phenotypes.split_whitespace().map(|phenotype| node.text.replace(PLACEHOLDER, phenotype));
    Ok(names.filter_map(|name| actor(&name, &node.origin)).collect())
}

fn attack(node: &Node) -> Result<Attack, SourceError> {
    let height = node.at("Projectile/LaunchPoint/@y").map(|y| y.number("y")).transpose()?;
    Ok(Attack {
        repeat_us: time(node, "RepeatTime", SHORTEST_REPEAT_US)?.unwrap_or(SECOND_US),
        prepare_us: time(node, "PrepareTime", 0)?.unwrap_or(0),
        projectile: node.at("Projectile/ActorName").and_then(|name| actor(&name.text, &name.origin)),
        launch_height: height.map_or(0.0, Decimal::to_f32),
    })
}

/// The number at `path` times `base`.
fn speed(entity: &Node, path: &str, base: Fixed) -> Result<Option<Fixed>, SourceError> {
    let Some(node) = entity.at(path) else { return Ok(None) };
    let written = node.number(path)?;
    let speed = base.times(Fixed::new(written));
    let fault = |cause: &str| Err(node.origin.error(format!("{path} is {}; {cause}", written.to_f32())));
    if written < Decimal::default() {
        return fault("it cannot be negative");
    } else if speed.to_f32() > MAX_SPEED {
        return fault(&format!(
            "that is a speed of {}, and a unit can go {MAX_SPEED} a second at most",
            speed.to_f32()
        ));
    }
    Ok(Some(speed))
}

/// Milliseconds, as microseconds.
fn time(parent: &Node, path: &str, least_us: u32) -> Result<Option<u32>, SourceError> {
    let Some(node) = parent.at(path) else { return Ok(None) };
    let ms = node.number(path)?;
    match u32::try_from(ms.scaled(1000)) {
        Ok(us) if (least_us..=MAX_DURATION_US).contains(&us) => Ok(Some(us)),
        _ => {
            let least = f64::from(least_us) / 1e3;
            Err(node.origin.error(format!("{path} is {} ms; it must be from {least} ms to one hour", ms.to_f32())))
        }
    }
}
