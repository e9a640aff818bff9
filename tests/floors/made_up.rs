//! Tries the checks on small crates, so that they are known to fail when they should.

use super::rules::{Floor, check_floors, check_no_cycle};
use std::fs;
use tempfile::TempDir;

const FLOORS: [Floor; 3] = [Floor::Open("core"), Floor::Independent("drivers"), Floor::Open("crowd")];

/// A crate that keeps both rules.
const SOUND: [(&str, &str); 10] = [
    ("lib.rs", "mod core; mod crowd; mod drivers; pub use crowd::{Crowd, Crowd as Army}; pub use crowd::ids::*;"),
    ("core/mod.rs", "mod time; pub use time::Time;"),
    ("core/time.rs", "pub struct Time;"),
    ("drivers/mod.rs", "mod contract; pub mod graph; pub mod tree; pub use {contract::Driver, graph::Graph};"),
    ("drivers/contract.rs", "use crate::core::Time; pub trait Driver {}"),
    ("drivers/graph/mod.rs", "use super::Driver; pub struct Graph;"),
    ("drivers/tree.rs", "mod node; pub struct Tree(node::Node);"),
    ("drivers/tree/node.rs", "use crate::drivers::contract::Driver; pub struct Node;"),
    ("crowd.rs", "pub mod ids; use crate::drivers::{Graph, tree::Tree}; pub struct Crowd; pub fn turn() {}"),
    ("crowd/ids.rs", "handles! { ActorId } #[macro_export] macro_rules! id { () => {} }"),
];

/// The sound crate, with a second line in some of its files.
fn sound_with(additions: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (file, text) in SOUND {
        let added = additions.iter().find(|(changed, _)| *changed == file).map_or("", |(_, line)| line);
        let path = folder.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("{text}\n{added}")).unwrap();
    }
    folder
}

fn floors_with(file: &str, line: &str) -> Result<(), String> {
    check_floors(sound_with(&[(file, line)]).path(), &FLOORS)
}

#[test]
fn a_crate_whose_dependencies_run_one_way_passes() {
    let source = sound_with(&[]);
    assert_eq!((check_floors(source.path(), &FLOORS), check_no_cycle(source.path())), (Ok(()), Ok(())));
}

#[test]
fn an_item_of_a_higher_floor_is_found_however_it_is_named() {
    for (line, path, file) in [
        ("use crate::crowd::Crowd;", "crate::crowd::Crowd", "crowd.rs"),
        ("use crate::{core::Time as T, crowd::{turn as go}};", "crate::crowd::turn", "crowd.rs"),
        ("use crate::crowd::*;", "crate::crowd", "crowd.rs"),
        ("use crate::crowd::{self};", "crate::crowd", "crowd.rs"),
        ("pub use crate::Crowd;", "crate::Crowd", "crowd.rs"),
        ("fn f() { use crate::Army; }", "crate::Army", "crowd.rs"),
        ("fn f() { crate::crowd::turn() }", "crate::crowd::turn", "crowd.rs"),
        ("fn f() { super::super::crowd::turn() }", "super::super::crowd::turn", "crowd.rs"),
        ("mod inner { type T = Vec<super::super::super::Crowd>; }", "super::super::super::Crowd", "crowd.rs"),
        ("impl crate::Crowd {}", "crate::Crowd", "crowd.rs"),
        ("use crate::*; fn f(_: Crowd) {}", "Crowd", "crowd.rs"),
        ("use crate as root; fn f(_: root::Crowd) {}", "root::Crowd", "crowd.rs"),
        ("fn f() { assert!(matches!(1, x if crate::Crowd::is(x))); }", "crate::Crowd::is", "crowd.rs"),
        ("fn f() { vec![0..crate::crowd::turn::<u8>()]; }", "crate::crowd::turn", "crowd.rs"),
        ("macro_rules! m { () => { $crate::Crowd } }", "crate::Crowd", "crowd.rs"),
        ("m! { use crate::{core::Time, crowd::turn}; }", "crate::crowd::turn", "crowd.rs"),
        ("fn f(_: crate::ActorId) {}", "crate::ActorId", "crowd/ids.rs"),
        ("fn f() { crate::id!(); }", "crate::id", "crowd/ids.rs"),
        ("#[cfg(not(test))] use crate::Crowd;", "crate::Crowd", "crowd.rs"),
        ("#[cfg(any(test, unix))] use crate::Crowd;", "crate::Crowd", "crowd.rs"),
        ("#[cfg(test)] fn f() {} use crate::Crowd;", "crate::Crowd", "crowd.rs"),
        ("struct S { #[cfg(test)] a: u8, b: crate::Crowd }", "crate::Crowd", "crowd.rs"),
    ] {
        let expected = format!("core/time.rs:2 names `{path}` of {file}, which is in the higher floor `crowd`");
        assert_eq!(floors_with("core/time.rs", line), Err(expected), "{line}");
    }
}

#[test]
fn comments_tests_and_words_that_only_look_like_paths_do_not_count() {
    for line in [
        "/// See [`crate::Crowd`].\nfn f() {} // crate::Crowd",
        "const S: &str = \"crate::Crowd\";",
        "#[cfg(test)] mod tests { use crate::Crowd; }",
        "#[cfg(test)] mod in_a_file_of_its_own;",
        "#[cfg(all(unix, test))] use crate::Crowd;",
        "impl Time { #[cfg(test)] fn f(_: crate::Crowd) {} }",
        "fn f() { #[cfg(test)] crate::crowd::turn(); }",
        "use crate::*; fn f(crowd: u8) { g(crowd); m!(crowd.Crowd); }",
        "use other::crowd::Crowd; fn f(_: Crowd) {}",
    ] {
        assert_eq!(floors_with("core/time.rs", line), Ok(()), "{line}");
    }
}

#[test]
fn independent_sub_folders_may_not_name_each_other() {
    for (file, path) in [("drivers/tree/node.rs", "crate::drivers::graph::Graph"), ("drivers/tree.rs", "super::Graph")]
    {
        let expected =
            format!("{file}:2 names `{path}` of drivers/graph/mod.rs, but `tree` must not depend on `graph`");
        let source = sound_with(&[(file, &format!("use {path};"))]);
        assert_eq!(check_floors(source.path(), &FLOORS), Err(expected));
        assert_eq!(check_floors(source.path(), &["core", "drivers", "crowd"].map(Floor::Open)), Ok(()));
    }
}

#[test]
fn nothing_escapes_by_being_in_no_floor() {
    let source = sound_with(&[("lib.rs", "struct Loose;"), ("core/time.rs", "use crate::Loose;")]);
    let expected = "core/time.rs:2 names `crate::Loose` of lib.rs, which is in no floor";
    assert_eq!(check_floors(source.path(), &FLOORS), Err(expected.into()));
    let misspelt = [FLOORS[0], FLOORS[1], Floor::Open("crow")];
    assert_eq!(check_floors(sound_with(&[]).path(), &misspelt), Err("the floor `crow` has no file".into()));
}

#[test]
fn a_cycle_is_reported_with_just_its_own_files_and_paths() {
    let source = sound_with(&[("core/time.rs", "fn f(_: crate::drivers::Graph) {}")]);
    let expected = "these files are a cycle: core/time.rs, drivers/contract.rs, drivers/graph/mod.rs
  core/time.rs:2 names `crate::drivers::Graph` of drivers/graph/mod.rs
  drivers/contract.rs:1 names `crate::core::Time` of core/time.rs
  drivers/graph/mod.rs:1 names `super::Driver` of drivers/contract.rs";
    assert_eq!(check_no_cycle(source.path()), Err(expected.into()));
}

#[test]
fn a_parent_is_in_a_cycle_with_its_child_only_if_it_uses_the_child() {
    let child = ("core/time.rs", "use super::Shared;");
    assert_eq!(check_no_cycle(sound_with(&[child, ("core/mod.rs", "struct Shared;")]).path()), Ok(()));
    let fault = check_no_cycle(sound_with(&[child, ("core/mod.rs", "struct Shared(Time);")]).path()).unwrap_err();
    assert!(fault.starts_with("these files are a cycle: core/mod.rs, core/time.rs\n"), "{fault}");
}
