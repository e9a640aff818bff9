//! The first example of the page on graphs, as it is printed.

use crate::manual::blocks;
use crate::program::Workshop;

#[allow(dead_code, reason = "its `main` opens a file in the present folder")]
mod example {
    include!("patrol.rs");

    pub fn run(bytes: &[u8]) -> throng::Result<()> {
        patrol(Bank::from_bytes(bytes)?)
    }
}

#[test]
fn the_first_example_bakes_and_runs() {
    let (page, shop) = (include_str!("../../../docs/graphs.md"), Workshop(tempfile::tempdir().unwrap()));
    assert_eq!(blocks(page, "rust,no_run").next(), Some(include_str!("patrol.rs")));
    shop.write("patrol.animgraph.json", blocks(page, "json").next().unwrap());
    for command in blocks(page, "sh").flat_map(str::lines) {
        let (status, _, errors) = shop.run(command.strip_prefix("throng ").unwrap());
        assert!(status == Some(0) && !errors.contains("warning"), "{errors}");
    }
    example::run(&shop.read("patrol.throng")).unwrap();
}
