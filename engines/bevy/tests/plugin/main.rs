//! The plugin, tested in real apps. Those that draw need a Vulkan driver and are ignored; `.ci/bevy` runs them.

mod actors;
#[cfg(feature = "bake")]
mod assets;
#[cfg(all(feature = "render", feature = "bake"))]
mod bevy_knight;
#[cfg(all(feature = "render", feature = "bake"))]
mod drawing;
#[cfg(feature = "render")]
mod rts;
mod server;
#[cfg(all(feature = "render", feature = "bake"))]
mod studio;
mod turns;

#[test]
fn the_manual_starts_with_the_first_example_which_is_under_40_lines() {
    let (manual, example) = (include_str!("../../../../docs/bevy.md"), include_str!("../../examples/army.rs"));
    let first_block = manual.split("```").nth(1).and_then(|block| block.strip_prefix("rust,no_run\n"));
    assert_eq!(first_block, example.split_once("\n\n").map(|(_comment, code)| code));
    assert!(example.lines().count() < 40);
}
