//! Levels of mesh detail: makes them, and measures how far each is from the whole mesh.
//!
//! A level that looks right at rest can still collapse an elbow. So [`shape`] puts the mesh into a few test poses, which
//! [`simplify`] keeps close to and in which [`distance`] measures.

mod distance;
mod shape;
mod simplify;

use crate::cache::{Cache, Key};
use distance::Surface;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use shape::Poses;
use simplify::Simplifier;
use throng_formats::bank::curves::record_run;
use throng_formats::bank::surfaces::{Level, Part};
use throng_formats::bank::{Run, Runs, Tables, TablesBuf};

/// The most levels that the baker can be asked to make for a mesh.
pub const MAX_LEVELS: u32 = 8;

/// What is worked out for one level below the first.
#[derive(Serialize, Deserialize)]
struct Outcome {
    error: f32,
    /// For a level that is made here, the triangles of each of the mesh's parts.
    parts: Option<Vec<Vec<[u32; 3]>>>,
}

/// Gives each mesh up to `count` lower levels, unless its source has some, and gives every level its error.
pub fn finish(tables: &mut TablesBuf, count: u32, cache: &Cache) {
    let t = tables.view();
    let meshes = 0..t.surfaces.level_runs.len() as u32;
    let outcomes: Vec<_> = meshes.into_par_iter().map(|mesh| work_out(&t, mesh, count, cache)).collect();
    let known = std::mem::take(&mut tables.surfaces.levels);
    let mut shared = Runs::default();
    for ((mesh, run), outcomes) in (0..).zip(std::mem::take(&mut tables.surfaces.level_runs)).zip(outcomes) {
        let mut levels = run.of(&known).to_vec();
        for (place, Outcome { error, parts }) in (1..).zip(outcomes) {
            if let Some(parts) = parts {
                levels.push(write(tables, &mut shared, levels[0], &parts));
            }
            levels[place].error = error.max(levels[place - 1].error);
        }
        record_run(&mut tables.surfaces.level_runs, mesh, Run::append(&mut tables.surfaces.levels, levels));
    }
}

fn work_out(t: &Tables, mesh: u32, count: u32, cache: &Cache) -> Vec<Outcome> {
    let Some((whole, own)) = t.levels_of(mesh).split_first() else { return Vec::new() };
    if own.is_empty() && (count == 0 || whole.triangles.len < 2 * simplify::FEWEST_TRIANGLES) {
        return Vec::new();
    }
    let poses = Poses::of(t, &t.meshes[mesh as usize]);
    let content = |level: &Level| {
        let parts = Vec::from_iter(level.parts.of(t.surfaces.parts).iter().map(|part| part.triangles.len));
        let lists: [&[u8]; 4] = [
            bytemuck::cast_slice(level.vertices.of(t.vertices)),
            bytemuck::cast_slice(level.extras.of(t.surfaces.extras)),
            bytemuck::cast_slice(level.triangles.of(t.triangles)),
            bytemuck::cast_slice(&parts),
        ];
        lists.map(Key::of_bytes)
    };
    let key = Key::of(&("levels", count, &poses, Vec::from_iter(t.levels_of(mesh).iter().map(content))));
    cache.get(key).unwrap_or_else(|| {
        let shapes = poses.apply(whole.vertices.of(t.vertices));
        let surfaces = Vec::from_iter(shapes.iter().map(|shape| Surface::new(shape, whole.triangles.of(t.triangles))));
        let error = |shapes: &[Vec<_>], triangles: &[[u32; 3]]| {
            let in_each_pose = surfaces.iter().zip(shapes);
            in_each_pose.fold(0.0, |most, (whole, shape)| whole.distance(&Surface::new(shape, triangles), most))
        };
        let outcomes = if own.is_empty() {
            let made = Simplifier::new(t, whole, &shapes).levels(count).into_iter();
            made.map(|parts| Outcome { error: error(&shapes, &parts.concat()), parts: Some(parts) }).collect()
        } else {
            let measure =
                |level: &Level| error(&poses.apply(level.vertices.of(t.vertices)), level.triangles.of(t.triangles));
            own.iter().map(|level| Outcome { error: measure(level), parts: None }).collect()
        };
        cache.keep(key, outcomes)
    })
}

/// Writes a level that has some of the vertices of `whole`. A part that has no triangles left is left out.
fn write(tables: &mut TablesBuf, shared: &mut Runs, whole: Level, triangles: &[Vec<[u32; 3]>]) -> Level {
    let mut all = Vec::new();
    let parts = whole.parts.of(&tables.surfaces.parts).iter().zip(triangles).filter(|(_, own)| !own.is_empty());
    let parts =
        Vec::from_iter(parts.map(|(part, own)| Part { triangles: Run::append(&mut all, own.clone()), ..*part }));
    Level {
        triangles: shared.share(&mut tables.triangles, &all),
        parts: shared.share(&mut tables.surfaces.parts, &parts),
        ..whole
    }
}
