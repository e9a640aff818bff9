//! What corrections there are, and how each actor's are kept.

mod joint;
mod kinds;
pub mod list;
mod settings;
pub mod shape;
mod shapes;

pub use joint::JointId;
pub use kinds::{Correction, Footing, LookAt, Ragdoll, Reach};
pub(crate) use list::{Corrections, Entry};
pub use settings::Ground;
pub(crate) use settings::{FootSettings, LookSettings, RagdollSettings};
pub(crate) use shape::{Kind, MAX_PARTS, Shape};
