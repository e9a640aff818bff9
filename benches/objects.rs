//! Verification grows in proportion to the level, and a query allocates nothing.
//!
//!     cargo bench --bench objects
//!
//! A level is the test village's objects over and over, each on a navmesh tile of its own with a crate beside it, and all
//! in a random order. Each round takes every size in turn, so that they meet the same load on the machine.

#[expect(dead_code, reason = "only the tests count in a pool")]
#[path = "../tests/throng/counting.rs"]
mod counting;

use serde_json::{Value, json};
use throng::smart_object::{Query, Validator};
use throng_formats::source::Files;
use throng_sandbox::bench::{Timings, time};
use throng_sandbox::level::{Extras, Failure, Level, Report, Sheet};

const SIZES: [usize; 3] = [1_000, 10_000, 100_000];
const ROUNDS: usize = 7;
const LEVEL: &str = "village.level.json";

fn town(count: usize) -> Result<Files, Failure> {
    let village = Files::folder(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/village").as_ref())?;
    let mut level: Value = serde_json::from_slice(&village.read(LEVEL)?)?;
    let (side, models) = (count.isqrt() + 1, level["objects"].take());
    let (mut objects, mut colliders, mut vertices) = (Vec::new(), Vec::new(), Vec::new());
    for index in 0..count {
        // The multiplier is prime to every size, so each tile is used once.
        let tile = index * 38_197 % count;
        let (x, y, yaw) = ((tile % side) as f64 * 4.0, (tile / side) as f64 * 4.0, index * 37 % 360);
        let (name, set) = (format!("object_{index}"), &models[index % 16]["helperSet"]);
        objects.push(json!({"name": name, "helperSet": set, "pos": [x + 2.0, y + 2.0, 0], "yaw": yaw}));
        colliders.push(
            json!({"name": format!("crate_{index}"), "center": [x + 2.5, y + 3.0, 0.5], "half": [0.3, 0.3, 0.5]}),
        );
        vertices.extend([[x, y, 0.0], [x + 4.0, y, 0.0], [x + 4.0, y + 4.0, 0.0], [x, y + 4.0, 0.0]]);
    }
    let polygons = Vec::from_iter((0..count).map(|tile| [0, 1, 2, 3].map(|corner| 4 * tile + corner)));
    (level["objects"], level["colliders"]) = (objects.into(), colliders.into());
    level["navmesh"] = json!({"vertices": vertices, "polygons": polygons});
    let files = village.list("")?.into_iter().map(|path| {
        let bytes = if path == LEVEL { level.to_string().into() } else { village.read(&path)? };
        Ok((path, bytes))
    });
    Ok(Files::memory("town", files.collect::<Result<Vec<_>, Failure>>()?))
}

/// Gives the count of invalid objects.
fn verify(level: &Level) -> Result<usize, Failure> {
    let (mut validator, mut world, mut sheet) =
        (Validator::new(level.bank.clone()), level.terrain.probe(), Sheet::new(Report::Results));
    for placed in &level.objects {
        sheet.add(level, placed, &validator.verify(&placed.object, &mut world)?)?;
    }
    Ok(sheet.finish()?.iter().filter(|&&byte| byte == b'\n').count() - 1)
}

/// Asks every object of the level twice, and counts the second time.
fn query(level: &Level) -> Result<(), Failure> {
    let (bank, mut world) = (&level.bank, level.terrain.probe());
    let (mut validator, tags) = (Validator::new(bank.clone()), [!bank.fragment_tag("fast")?]);
    let query = Query::new(bank.actor_class("Guard")?).fragment(bank.fragment("SitDown")?).tags(&tags);
    let mut ask_all = || -> throng::Result<usize> {
        level
            .objects
            .iter()
            .map(|placed| Ok(validator.query(&query, &placed.object, &mut world)?.passing().count()))
            .sum()
    };
    ask_all()?;
    let before = counting::so_far();
    let (passing, duration) = time(ask_all);
    let (allocations, count) = (counting::so_far() - before, level.objects.len());
    println!(
        "{count} queries gave {} variants, at {} ns each, with {allocations} allocations",
        passing?,
        duration.as_nanos() / count as u128
    );
    if allocations > 0 { Err("a query must allocate nothing".into()) } else { Ok(()) }
}

fn main() -> Result<(), Failure> {
    let towns: Vec<Files> = SIZES.into_iter().map(town).collect::<Result<_, _>>()?;
    let (mut timings, mut invalid) = (SIZES.map(|_| [Timings::default(), Timings::default()]), [0; SIZES.len()]);
    for round in 0..ROUNDS {
        for (size, files) in towns.iter().enumerate() {
            let (level, reading) = time(|| Level::read(files, LEVEL, &Extras::default()));
            let level = level?;
            let (found, verifying) = time(|| verify(&level));
            invalid[size] = found?;
            timings[size]
                .iter_mut()
                .zip([reading, verifying])
                .for_each(|(timings, took)| timings.add(took, SIZES[size]));
            if (round, size) == (0, SIZES.len() - 1) {
                query(&level)?;
            }
        }
    }
    // The fastest round is the one that other programs disturbed least.
    let fastest = timings.map(|parts| parts.map(|timings| timings.percentile(0)));
    println!("objects  invalid  ns each: reading  verifying  against the smallest: reading  verifying");
    for ((count, invalid), [reading, verifying]) in SIZES.into_iter().zip(invalid).zip(fastest) {
        let [slower, harder] = [reading / fastest[0][0], verifying / fastest[0][1]];
        println!("{count:7}  {invalid:7}  {reading:16.0}  {verifying:9.0}  {slower:28.2}x  {harder:8.2}x");
    }
    Ok(())
}
