//! The files of a 0 A.D. mod: clips, meshes, skeletons, actors and entity templates. `docs/0ad.md` has the rules.

mod actor;
mod binary;
mod dae;
mod inheritance;
mod numbers;
mod pmd;
mod psa;
mod reference;
mod schema;
mod skeleton;
mod template;
mod variant;

pub use actor::{Actor, ActorError, Includes};
pub use binary::BonePose;
pub use dae::{Converted, Converter};
pub use inheritance::Parents;
pub use numbers::{MAX_INTEGER, is_marker_out_of_range};
pub use pmd::{Pmd, PmdPoint};
pub use psa::Psa;
pub use reference::{Origin, Reference};
pub use skeleton::{Skeleton, Skeletons};
pub use template::{Attack, MAX_SPEED, SHORTEST_REPEAT_US, Template};
pub use variant::{Animation, Marker, Offset, Prop, Variant};

/// The folder of actor files.
pub const ACTORS: &str = "art/actors";
/// The folder of the files that variants include.
pub const VARIANTS: &str = "art/variants";
/// The folder of clips.
pub const CLIPS: &str = "art/animation";
/// The folder of meshes.
pub const MESHES: &str = "art/meshes";
/// The folder of the textures that actors name.
pub const SKINS: &str = "art/textures/skins";
/// The folder of skeleton files.
pub const SKELETONS: &str = "art/skeletons";
/// The folder of entity templates.
pub const TEMPLATES: &str = "simulation/templates";

/// The largest XML file of a mod.
pub const MAX_XML_BYTES: u64 = 16 << 20;
/// The largest PSA or PMD.
pub const MAX_BINARY_BYTES: u64 = 256 << 20;
/// The longest chain of includes or of parent templates.
pub const MAX_CHAIN: usize = 100;

/// Whether the files are laid out as a mod.
pub fn is_mod(files: &super::Files) -> bool {
    files.has_folder(ACTORS) || files.has_folder(TEMPLATES)
}

/// Whether the files could be laid over a mod, though they may have no actors or templates of their own.
pub fn is_mod_layer(files: &super::Files) -> bool {
    is_mod(files) || [VARIANTS, CLIPS, MESHES, SKELETONS].iter().any(|folder| files.has_folder(folder))
}

/// The true path of a file, as a reference from `folder` would spell it. A path that is elsewhere stays whole.
pub fn name_under<'a>(folder: &str, path: &'a str) -> &'a str {
    let inside = path.split_at_checked(folder.len()).filter(|(start, _)| start.eq_ignore_ascii_case(folder));
    inside.and_then(|(_, rest)| rest.strip_prefix('/')).unwrap_or(path)
}
