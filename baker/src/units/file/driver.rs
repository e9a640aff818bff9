//! Finds the tree or the graph that a unit file names as its driver.

use crate::graphs;
use throng_formats::bank::{NONE, Tables, UnitDriver};
use throng_formats::source::SourceError;
use throng_formats::source::zero_ad::Reference;

/// `rig` is that of the unit's body. The record's `unit` is left as `NONE`.
pub fn find(t: &Tables, Reference { name: path, origin }: &Reference, rig: u32) -> Result<UnitDriver, SourceError> {
    let found = if graphs::takes(path) {
        let own = (0..).zip(t.graphs.graphs).find(|(_, own)| t.name(own.name) == graphs::name_of(path));
        own.map(|(graph, own)| (UnitDriver { unit: NONE, tree: NONE, graph }, own.rig))
    } else {
        let name = path.rsplit('/').next().and_then(|file| file.rsplit_once('.')).map_or("", |(stem, _)| stem);
        let own = (0..).zip(t.trees.trees).find(|(_, own)| t.name(own.name).eq_ignore_ascii_case(name));
        own.map(|(tree, own)| (UnitDriver { unit: NONE, tree, graph: NONE }, own.rig))
    };
    let (driver, needed) = found.ok_or_else(|| origin.error(format!("{path} could not be baked")))?;
    if ![NONE, rig].contains(&needed) {
        let [needed, own] = [needed, rig].map(|rig| t.rigs.get(rig as usize).map_or("none", |rig| t.name(rig.name)));
        return Err(
            origin.error(format!("the clips of {path} are on the rig `{needed}`, and the unit's rig is `{own}`"))
        );
    }
    Ok(driver)
}
