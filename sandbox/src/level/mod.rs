//! A level file as a game's world: its objects, with a navmesh and colliders to check them against, and reports.
//!
//! The bank and its objects have +Y up. The terrain and every report are in the level file's axes, with +Z up.

mod exported;
mod finding;
mod plan;
mod shapes;
mod sheets;
mod svg;
mod terrain;

pub use finding::Finding;
pub use plan::{Plan, PlanOptions};
pub use sheets::{Report, Sheet, decimals, entry_tags, heading};
pub use svg::{Primitive, Shape};
pub use terrain::{Probe, Terrain};

use glam::DVec3;
use shapes::{Block, Polygon};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use throng::Bank;
use throng::smart_object::{Location, Object};
use throng_baker::Baker;
use throng_formats::bank::{BankData, Space};
use throng_formats::source::objects::{self as source, File, Reader, Rigid};
use throng_formats::source::{Files, Place, SourceError};

/// Why a level cannot be used, in words for its user.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// What a level is read with, beside its own file.
#[derive(Default)]
pub struct Extras {
    /// The data root, if it is not the level's folder.
    pub root: Option<PathBuf>,
    /// A bank whose real clips are measured, in place of their summaries.
    pub art: Option<BankData>,
    /// A bank that was baked with the level, to be used as it is.
    pub bank: Option<Bank>,
    /// A glTF file whose triangles replace the level's navmesh.
    pub navmesh: Option<PathBuf>,
    /// glTF files whose meshes are further colliders.
    pub colliders: Vec<PathBuf>,
    /// Whether to read [`Level::helpers`].
    pub lists_helpers: bool,
}

/// One of a level's objects. Its id is its place among them.
#[derive(Clone, Debug)]
pub struct Placed {
    /// Unique in the level.
    pub name: String,
    /// The name of its helper set.
    pub set: String,
    /// In the level file's axes.
    pub place: Rigid,
    /// As the runtime takes it.
    pub object: Object,
}

/// A level that is ready to be checked.
pub struct Level {
    /// It has the level's classes and helper sets.
    pub bank: Bank,
    /// In the file's order.
    pub objects: Vec<Placed>,
    /// Its navmesh and colliders.
    pub terrain: Terrain,
    /// Its tolerances.
    pub settings: source::Settings,
    /// Every helper of each set, lead or not, with its place in the object's frame.
    pub helpers: HashMap<String, Vec<(String, Rigid)>>,
    /// What was skipped or mended.
    pub warnings: Vec<String>,
}

/// A position of the bank's, in the level file's axes.
pub fn in_file_axes(position: [f64; 3]) -> DVec3 {
    source::swap_axes(position.into())
}

/// A location of the bank's as a position and a yaw in radians, in the level file's axes.
pub fn stance(location: Location) -> (DVec3, f64) {
    let forward = glam::DQuat::from_array(location.rotation()) * DVec3::Z;
    (in_file_axes(location.position()), libm::atan2(forward.x, forward.z))
}

impl Level {
    /// Reads a level file of any name. Nothing that it refers to is passed on, so that may lie outside its folder.
    ///
    /// # Errors
    /// If it, or a file that it leads to, is missing or malformed.
    pub fn open(path: &Path, extras: &Extras) -> Result<Self, Failure> {
        let (files, path) = Files::around(path)?;
        Self::read(&files.allow_outside(true), &path, extras)
    }

    /// The same for one of several files, which may be in memory.
    ///
    /// # Errors
    /// As for [`Level::open`].
    pub fn read(files: &Files, path: &str, extras: &Extras) -> Result<Self, Failure> {
        let root = extras.root.as_deref().map(Files::folder).transpose()?.map(|root| root.allow_outside(true));
        let file = File { files, path: path.into() };
        let root = root.as_ref().map_or(file.clone(), |files| File { files, path: String::new() });
        let mut reader = Reader::new(root.clone());
        let level = reader.level(&file)?;
        let (bank, mut warnings) = match &extras.bank {
            Some(bank) => (bank.clone(), Vec::from_iter(reader.warnings.iter().map(ToString::to_string))),
            None => {
                let art = extras.art.as_ref().map(BankData::tables).copied().unwrap_or_default();
                if art.space.iter().any(|&space| space != Space::GLTF) {
                    return Err(
                        "the clips' bank keeps its sources' axes or units; bake it into the default space".into()
                    );
                }
                let baked = Baker::bake_level(reader, &file, &level, &art)?;
                (Bank::from_bytes(baked.bytes())?, baked.warnings().iter().map(ToString::to_string).collect())
            }
        };
        let source::Level { navmesh, colliders, objects, settings, helpers: sets_file, .. } = level;
        let read_sets = || -> Result<_, Failure> {
            let mut reader = Reader::new(root.clone());
            Ok(reader.helper_sets(&reader.find(&file, &sets_file)?)?)
        };
        let mut helpers = HashMap::new();
        if extras.lists_helpers {
            for set in read_sets()? {
                helpers.insert(set.name, set.helpers.into_iter().map(|helper| (helper.name, helper.place)).collect());
            }
        }
        let objects = place_objects(&bank, objects, |name, set| {
            let sets = read_sets().unwrap_or_default();
            let hint = throng_formats::suggest(set, sets.iter().map(|own| own.name.as_str()));
            file.fault(format!("object `{name}`"), format!("the helpers' file has no helper set `{set}`{hint}"))
        })?;
        let ids: HashMap<&str, u64> = objects.iter().map(|placed| placed.name.as_str()).zip(0..).collect();
        let polygons = match (&extras.navmesh, navmesh) {
            (Some(path), _) => exported::navmesh(path)?,
            (None, Some(navmesh)) => polygons(&file, &navmesh, &mut warnings)?,
            (None, None) => {
                let cause = "it has no `navmesh`; build that first, or give one as glTF";
                return Err(SourceError::new(file.name(), Place::File, cause).into());
            }
        };
        let mut blocks =
            Vec::from_iter(colliders.into_iter().map(|source::Collider { name, center, half, yaw, owner }| {
                let owner = owner.and_then(|owner| ids.get(owner.as_str()).copied());
                (Block::new(center.into(), half.into(), (yaw % 360.0).to_radians()), owner, name)
            }));
        for path in &extras.colliders {
            blocks.extend(exported::colliders(path, &ids, &mut warnings)?);
        }
        Ok(Self { bank, terrain: Terrain::new(polygons, blocks), objects, settings, helpers, warnings })
    }
}

/// `unknown` makes the error for an object, and the helper set that it names in vain.
fn place_objects(
    bank: &Bank,
    objects: Vec<source::Object>,
    unknown: impl Fn(&str, &str) -> SourceError,
) -> Result<Vec<Placed>, SourceError> {
    let mut sets = HashMap::new();
    let placed = (0..).zip(objects).map(|(id, source::Object { name, helper_set, place })| {
        if !sets.contains_key(&helper_set) {
            let set = bank.helper_set(&helper_set).map_err(|_| unknown(&name, &helper_set))?;
            sets.insert(helper_set.clone(), set);
        }
        let Rigid { position, rotation } = place.with_axes_swapped();
        let object = Object::new(id, sets[&helper_set], Location::new(position.into(), rotation.into()));
        Ok(Placed { name, set: helper_set, place, object })
    });
    placed.collect()
}

fn polygons(file: &File, navmesh: &source::Navmesh, warnings: &mut Vec<String>) -> Result<Vec<Polygon>, SourceError> {
    let mut flaws = std::collections::BTreeMap::new();
    let polygons = navmesh.polygons.iter().enumerate().map(|(place, corners)| {
        let (polygon, flaw) = Polygon::new(corners.iter().map(|&corner| navmesh.vertices[corner].into()).collect());
        if !polygon.is_convex() {
            return Err(file.fault(format!("navmesh.polygons[{place}]"), "it is not convex; split it"));
        }
        flaw.into_iter().for_each(|flaw| flaws.entry(flaw).or_insert((place, 0)).1 += 1);
        Ok(polygon)
    });
    let polygons = polygons.collect();
    for (flaw, (first, count)) in flaws {
        let others = if count > 1 { format!(", like {} more", count - 1) } else { String::new() };
        warnings.push(file.fault(format!("navmesh.polygons[{first}]"), format!("{flaw}{others}")).to_string());
    }
    polygons
}
