//! A soldier's behaviours. They are a game's code on top of the crowd, and nothing else in the runtime uses them.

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
