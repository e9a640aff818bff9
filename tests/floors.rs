//! Holds the crates' sources to their design: dependencies between files run one way.
//!
//! The checks read source text, and see every path that a file spells out. They do not see a method call, or a macro
//! that is in scope with no `use`.

mod floors {
    pub mod made_up;
    pub mod modules;
    pub mod references;
    pub mod rules;
}

use floors::rules::{Floor, check_floors, check_no_cycle};
use std::path::{Path, PathBuf};

fn source_of(package: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(package).join("src")
}

#[test]
fn the_bakers_files_have_no_cycle() {
    check_no_cycle(&source_of("baker")).unwrap_or_else(|faults| panic!("{faults}"));
}

#[test]
fn each_module_of_the_baker_uses_only_those_below_it() {
    let data = ["problem", "joint_name", "anatomy", "humanoid", "settings", "options", "definition"];
    let clips_and_meshes = ["steps", "cache", "levels", "baked", "check", "builder"];
    let kinds_of_input = ["trees", "graphs", "objects", "units"];
    let floors = [&data[..], &clips_and_meshes, &kinds_of_input, &["inputs", "baker", "propose"]].concat();
    let floors = Vec::from_iter(floors.into_iter().map(Floor::Open));
    check_floors(&source_of("baker"), &floors).unwrap_or_else(|faults| panic!("{faults}"));
}

#[test]
fn each_floor_of_the_runtime_uses_only_those_below_it_and_no_driver_uses_another() {
    let below = ["core", "pose", "span", "draw", "body"].map(Floor::Open);
    let above = [Floor::Independent("drivers"), Floor::Open("crowd"), Floor::Open("behaviour")];
    check_floors(&source_of("runtime"), &[&below[..], &above].concat()).unwrap_or_else(|faults| panic!("{faults}"));
}
