//! A level: its actor classes, its navmesh, its colliders and its objects.

use super::{File, MAX_LENGTH, Reader, Rigid, point};
use crate::source::SourceError;
use serde::Deserialize;
use std::collections::HashSet;

/// A `.level.json` file. Lengths are in metres, and angles in degrees.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a level, which is an object")]
pub struct Level {
    version: f64,
    /// The path of the helper sets.
    pub helpers: String,
    /// The path of the clip summary.
    pub clips: Option<String>,
    /// The tolerances.
    #[serde(default)]
    pub settings: Settings,
    /// The kinds of actor.
    pub actor_classes: Vec<Class>,
    /// Where actors can stand.
    pub navmesh: Option<Navmesh>,
    /// What is in their way.
    #[serde(default)]
    pub colliders: Vec<Collider>,
    /// What they can use.
    #[serde(default)]
    pub objects: Vec<Object>,
}

/// The tolerances of the checks.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    /// How far beside the navmesh a clip that is not aligned may end.
    pub nav_tolerance_h: f64,
    /// How far above or below it.
    pub nav_tolerance_v: f64,
    /// The top of an actor's box.
    pub body_height: f64,
    /// Its bottom.
    pub step_height: f64,
    /// How far the align bone may end from the helper.
    pub align_distance: f64,
    /// By what angle.
    pub align_angle: f64,
    /// A clip that ends so near its start is IDENT.
    pub identity_distance: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            nav_tolerance_h: 0.1,
            nav_tolerance_v: 0.5,
            body_height: 1.8,
            step_height: 0.3,
            align_distance: 0.05,
            align_angle: 5.0,
            identity_distance: 0.05,
        }
    }
}

/// A whole number, which some writers of JSON give a decimal point.
fn whole<'de, D: serde::Deserializer<'de>, T: TryFrom<i64>>(deserializer: D) -> Result<T, D::Error> {
    let number = f64::deserialize(deserializer)?;
    let fitted = T::try_from(number as i64).ok().filter(|_| number.fract() == 0.0 && number.abs() < 1e15);
    fitted.ok_or_else(|| serde::de::Error::custom(format!("{number} is not a whole number in range")))
}

/// A kind of actor.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    /// The game's number for it.
    #[serde(deserialize_with = "whole")]
    pub id: i64,
    /// What helpers call it.
    pub name: String,
    /// The path of its animation database.
    pub database: String,
    /// Its navigation radius, and half the width of its box.
    pub radius: f64,
    /// Its standing global tags.
    #[serde(default)]
    pub tags: Vec<String>,
}

/// Convex, planar polygons.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Navmesh {
    /// Their corners.
    pub vertices: Vec<[f64; 3]>,
    /// Three or more places in `vertices` for each.
    #[serde(deserialize_with = "polygons")]
    pub polygons: Vec<Vec<usize>>,
}

fn polygons<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<Vec<usize>>, D::Error> {
    #[derive(Deserialize)]
    struct Index(#[serde(deserialize_with = "whole")] usize);
    let polygons = Vec::<Vec<Index>>::deserialize(deserializer)?.into_iter();
    Ok(polygons.map(|corners| corners.into_iter().map(|index| index.0).collect()).collect())
}

/// An upright box.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Collider {
    /// What reports call it.
    pub name: String,
    /// Its middle.
    pub center: [f64; 3],
    /// Half its size.
    pub half: [f64; 3],
    /// Anticlockwise, seen from above.
    #[serde(default)]
    pub yaw: f64,
    /// The object whose checks ignore it.
    pub owner: Option<String>,
}

/// A smart object.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "WrittenObject")]
pub struct Object {
    /// What reports call it.
    pub name: String,
    /// The name of its helper set.
    pub helper_set: String,
    /// Where it stands.
    pub place: Rigid,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an object with name, helperSet and pos")]
struct WrittenObject {
    name: String,
    helper_set: String,
    pos: [f64; 3],
    yaw: Option<f64>,
    rot: Option<[f64; 4]>,
}

impl TryFrom<WrittenObject> for Object {
    type Error = String;

    fn try_from(WrittenObject { name, helper_set, pos, yaw, rot }: WrittenObject) -> Result<Self, String> {
        let place = Rigid::written(pos, yaw, rot).map_err(|cause| format!("object `{name}`: {cause}"))?;
        Ok(Self { name, helper_set, place })
    }
}

fn size(key: &str, number: f64) -> Result<(), String> {
    let fits = (0.0..=MAX_LENGTH).contains(&number);
    if fits { Ok(()) } else { Err(format!("`{key}` is {number}; it must be from 0 to {MAX_LENGTH:e}")) }
}

impl Settings {
    fn check(&self) -> Result<(), String> {
        size("navToleranceH", self.nav_tolerance_h).and(size("navToleranceV", self.nav_tolerance_v))?;
        size("bodyHeight", self.body_height).and(size("stepHeight", self.step_height))?;
        size("alignDistance", self.align_distance).and(size("alignAngle", self.align_angle))?;
        size("identityDistance", self.identity_distance)?;
        if self.step_height > self.body_height {
            Err("`stepHeight` must not be above `bodyHeight`".into())
        } else {
            Ok(())
        }
    }
}

/// Checks each item of the list under `key`.
fn each<'a, T>(
    file: &File,
    key: &str,
    items: &'a [T],
    mut check: impl FnMut(&'a T) -> Result<(), String>,
) -> Result<(), SourceError> {
    (0..)
        .zip(items)
        .try_for_each(|(place, item)| check(item).map_err(|cause| file.fault(format!("{key}[{place}]"), cause)))
}

fn unique<'a>(names: &mut HashSet<&'a str>, name: &'a str) -> Result<(), String> {
    if names.insert(name) { Ok(()) } else { Err(format!("the name `{name}` is repeated; rename one")) }
}

impl<'a> Reader<'a> {
    /// Reads a level, and none of the files that it names.
    pub fn level(&mut self, file: &File<'a>) -> Result<Level, SourceError> {
        let level: Level = file.json()?;
        if level.version != 1.0 {
            return Err(file.fault("version", format!("it is {}, and this Throng reads version 1", level.version)));
        }
        level.settings.check().map_err(|cause| file.fault("settings", cause))?;
        let (mut names, mut ids) = (HashSet::new(), HashSet::new());
        each(file, "actorClasses", &level.actor_classes, |Class { id, name, radius, .. }| {
            unique(&mut names, name).and(size("radius", *radius))?;
            if ids.insert(id) { Ok(()) } else { Err(format!("the id {id} is repeated; give each class its own")) }
        })?;
        if level.actor_classes.is_empty() {
            self.warnings.push(file.fault("actorClasses", "there are none, so nothing is checked; add one"));
        }
        if let Some(Navmesh { vertices, polygons }) = &level.navmesh {
            each(file, "navmesh.vertices", vertices, |&vertex| point("vertices", vertex).map(drop))?;
            each(file, "navmesh.polygons", polygons, |corners| {
                match corners.iter().find(|&&at| at >= vertices.len()) {
                    Some(at) => Err(format!("it names vertex {at}, and there are {}, counted from 0", vertices.len())),
                    None if corners.len() < 3 => Err("a polygon needs three corners or more".into()),
                    None => Ok(()),
                }
            })?;
        }
        let mut objects = HashSet::with_capacity(level.objects.len());
        each(file, "objects", &level.objects, |object| unique(&mut objects, &object.name))?;
        let mut names = HashSet::with_capacity(level.colliders.len());
        each(file, "colliders", &level.colliders, |Collider { name, center, half, owner, .. }| {
            if let Some(owner) = owner.as_ref().filter(|owner| !objects.contains(owner.as_str())) {
                let cause = format!("the owner of `{name}` is `{owner}`, and there is no such object");
                self.warnings.push(file.fault("colliders", cause));
            }
            unique(&mut names, name).and(point("center", *center))?;
            half.iter().try_for_each(|&half| size("half", half))
        })?;
        Ok(level)
    }
}
