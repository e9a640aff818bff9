//! Makes one bank of two. `docs/more-banks.md` has the rules.
//!
//! The joined bank starts as a copy of the first, so the first's indices keep their meaning. The second's things are then
//! taken over kind by kind, each after the kinds that it refers to. A thing that the first already has is only linked to.

mod bounds;
mod budget;
mod clips;
mod copier;
mod curves;
mod error;
mod fit;
mod graphs;
mod likeness;
mod meshes;
mod names;
mod objects;
mod pose;
mod rigs;
mod rows;
mod surfaces;
mod trees;
mod units;

pub use error::JoinError;

use super::{BankData, ROW_READ, Runs, Tables, TablesBuf};
use budget::Budget;
use fit::Fit;
use names::Names;

type Result<T> = std::result::Result<T, JoinError>;

/// The bank that has all of `first` at its own indices, and after that what `second` adds. None if that is nothing.
pub fn join(first: &BankData, second: &BankData) -> Result<Option<BankData>> {
    // The joined bank gets a checksum of its own, which would hide any damage.
    first.verify().map_err(JoinError::FirstDamaged)?;
    second.verify().map_err(JoinError::SecondDamaged)?;
    if first.content_hash() == second.content_hash() {
        return Ok(None);
    }
    let (first, second) = (first.tables(), second.tables());
    if first.space != second.space {
        return Err(JoinError::Spaces([first.space[0], second.space[0]]));
    }
    let budget = Budget::new(first.bytes() + second.bytes());
    let joined = Joiner::new(first, second, &budget)?.run()?;
    if bytes_of_things(&joined.view()) == bytes_of_things(first) {
        return Ok(None);
    }
    joined.check_counts().map_err(|_| JoinError::TooLarge)?;
    let bytes = joined.to_bytes();
    drop(joined);
    BankData::copy(&bytes).map(Some).map_err(JoinError::Invalid)
}

/// The size without the names. A name that nothing has, such as that of a rig which became another, is nothing new.
fn bytes_of_things(t: &Tables) -> u64 {
    Tables { text: &[], names: &[], name_order: &[], ..*t }.bytes()
}

/// Where each of one bank's things is in the joined bank.
#[derive(Default)]
struct Links {
    names: Vec<u32>,
    rigs: Vec<Fit>,
    clips: Vec<u32>,
    meshes: Vec<u32>,
    images: Vec<u32>,
    materials: Vec<u32>,
    models: Vec<u32>,
    trees: Vec<u32>,
    graphs: Vec<u32>,
    classes: Vec<u32>,
}

impl Links {
    /// Those of the first bank, whose things stay where they are.
    fn identity(t: &Tables) -> Self {
        let all = |count: usize| Vec::from_iter(0..count as u32);
        Self {
            names: all(t.names.len()),
            rigs: (0..).zip(t.rigs).map(|(index, rig)| Fit::identity(index, rig)).collect(),
            clips: all(t.clips.len()),
            meshes: all(t.meshes.len()),
            images: all(t.surfaces.images.len()),
            materials: all(t.surfaces.materials.len()),
            models: all(t.models.len()),
            trees: all(t.trees.trees.len()),
            graphs: all(t.graphs.graphs.len()),
            classes: all(t.objects.classes.len()),
        }
    }
}

/// A link's target, or `index` itself if it is a value such as `NONE`, which lies past every table.
fn linked(links: &[u32], index: u32) -> u32 {
    links.get(index as usize).copied().unwrap_or(index)
}

/// One of the two banks.
struct Side<'a> {
    t: Tables<'a>,
    links: Links,
}

/// The joined bank as it grows.
struct Output<'a> {
    tables: TablesBuf,
    names: Names<'a>,
    runs: Runs,
    budget: &'a Budget,
}

struct Joiner<'a> {
    first: Side<'a>,
    second: Side<'a>,
    out: Output<'a>,
    /// What has come to rigs that were not baked with it.
    arrivals: Vec<bounds::Arrival>,
}

impl<'a> Joiner<'a> {
    fn new(first: &Tables<'a>, second: &Tables<'a>, budget: &'a Budget) -> Result<Self> {
        let mut out =
            Output { tables: first.to_buf(), names: Names::of(first, budget)?, runs: Runs::default(), budget };
        // The runtime takes two animations to have the same markers only if they have the same run.
        for animation in first.animations {
            budget.spend(animation.markers.len as usize)?;
            out.runs.remember(first.markers, animation.markers);
        }
        Ok(Self {
            first: Side { t: *first, links: Links::identity(first) },
            second: Side { t: *second, links: Links::default() },
            out,
            arrivals: Vec::new(),
        })
    }

    fn run(mut self) -> Result<TablesBuf> {
        // Each table is named above the step that takes it over, so that a new one does not compile until it has a step.
        #[rustfmt::skip]
        let Tables {
            // `join` has compared it.
            space: _,
            // `add_names` and `sort_names`
            text: _, names: _, name_order: _,
            // `add_rigs` and `complete_rigs`
            rigs: _, joints: _, envelopes: _, bones: _,
            // `add_clips`
            clips: _, rows: _, ranges: _, keys: _, timelines: _, markers: _, root_tracks: _, root_keys: _,
            sweep_runs: _, sweeps: _,
            // `add_meshes`
            meshes: _, skins: _, skin_joints: _, points: _, geometry: _, vertices: _, triangles: _,
            finished_runs: _, finished: _, finished_lines: _,
            // `add_models` and `add_units`
            models: _, groups: _, variants: _, decals: _, props: _, animations: _, units: _, attacks: _, pairs: _,
            unit_drivers: _,
            // Whichever step copies a record that has a run of them.
            indices: _,
            // The files of these names list their own tables.
            trees: _, graphs: _, objects: _, curves: _, surfaces: _,
        } = self.second.t;

        self.add_names()?;
        let loans = self.add_rigs()?;
        self.add_clips(&loans)?;
        self.add_materials()?;
        self.add_meshes()?;
        self.complete_rigs()?;
        self.grow_bounds()?;
        self.add_models()?;
        self.add_trees()?;
        self.add_graphs()?;
        self.add_units()?;
        self.add_objects()?;
        self.sort_names();
        if self.out.tables.keys.len() > self.first.t.keys.len() {
            self.out.tables.keys.extend([0; ROW_READ]);
        }
        Ok(self.out.tables)
    }
}
