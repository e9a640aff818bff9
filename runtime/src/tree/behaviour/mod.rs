//! A soldier's behaviours, on top of the tree's public calls. Nothing else depends on this module.
//!
//! [`Soldiers`] is plain data: each soldier's [`Variables`], the way from one pose and movement to another, and what
//! notes mean. [`Scripts`] adds behaviours that are written as `async` code, which waits on notes and ends at a kill.

mod commands;
mod effects;
mod interruption;
mod label;
mod nodes;
mod route;
mod script;
mod scripts;
mod soldiers;
mod stored;
mod variables;
mod vocabulary;

pub use commands::SoldierCommands;
pub use effects::{Effect, EffectKind, Sound};
pub use interruption::Interruption;
pub use label::Label;
pub use script::{Note, Soldier, either};
pub use scripts::Scripts;
pub use soldiers::Soldiers;
pub use variables::{Alertness, Hand, MeleeState, Movement, Pose, ScriptState, Variables, Wound};
pub use vocabulary::Heard;
