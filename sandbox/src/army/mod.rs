//! The built-in army: a 0 A.D.-style mod that this code generates, so that the demo needs no download.
//!
//! | Template | States beside `idle`, `walk`, `run` and `death` | What it shows |
//! |---|---|---|
//! | `units/swordsman` | `attack_melee` | two swings, each with its own event |
//! | `units/spearman` | `attack_melee` | |
//! | `units/archer` | `attack_ranged` | an animated bow, ammunition and a projectile |
//! | `units/rider` | `attack_melee` | a skinned prop that has the event, and a cape that shares its pose |
//! | `units/woodcutter` | `attack_melee`, `gather_tree` | a sound, two notes and the selection `carry_wood` |
//!
//! `units/footman` is a unit file and one textured glTF file, with a choice of weapons and shields. The demo's battle leaves
//! him out, since its renderer draws no textures.
//!
//! `gaia/tree` is rigid, and the archer's missile is the actor `props/arrow.xml`, whose origin is its nock.
//!
//! Everything is in metres, with +Y up, and faces +Z. A vertex whose alpha is 0 is meant to be
//! multiplied by its team's colour.
//!
//! The maths is in f64, for which glam has no SIMD paths, so the bytes are the same on every processor.

mod atlas;
mod bow;
pub mod characters;
pub(crate) mod clip;
pub(crate) mod colours;
pub(crate) mod horse;
pub(crate) mod human;
pub(crate) mod marcher;
pub(crate) mod mod_files;
pub(crate) mod motion;
pub(crate) mod props;
pub(crate) mod rig;
mod roster;
pub(crate) mod shape;
#[cfg(test)]
mod tests;
pub mod village;

use throng_baker::{BakeError, Baked, Baker};

/// The templates of the units that fight.
pub const UNITS: [&str; 5] = ["units/swordsman", "units/spearman", "units/archer", "units/rider", "units/woodcutter"];

/// The unit that a unit file describes.
pub const FOOTMAN: &str = "units/footman";

/// The template of the tree.
pub const TREE: &str = "gaia/tree";

/// Every file of the mod, in order of its path from the mod's root.
pub fn files() -> Vec<(String, Vec<u8>)> {
    roster::muster().0.into_iter().collect()
}

/// Bakes the units and the tree, as any other mod is baked.
///
/// # Errors
/// If the baker refuses the files, which would be a bug.
pub fn bake() -> Result<Baked, BakeError> {
    UNITS
        .into_iter()
        .chain([TREE, FOOTMAN])
        .fold(Baker::new().input_files("built-in army", files()), Baker::unit)
        .bake()
}

/// Saves files in a folder, which must be new, so that nothing is overwritten.
///
/// # Errors
/// If the folder is there already, or cannot be written.
pub fn save(
    files: impl IntoIterator<Item = (impl AsRef<std::path::Path>, Vec<u8>)>,
    folder: &std::path::Path,
) -> std::io::Result<()> {
    std::fs::create_dir(folder)?;
    files.into_iter().try_for_each(|(name, bytes)| {
        let path = folder.join(name);
        path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(&path, bytes))
    })
}
