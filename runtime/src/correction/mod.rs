//! Pose corrections: two-bone IK, look-at, foot grounding, joint overrides and ragdolls, on any actor.
//!
//! They change palettes and props, and never an event, a lockstep query or the lockstep hash.

mod controller;
mod ground;
mod joint;
mod kinds;
mod list;
mod ragdoll;
mod requests;
mod settings;
mod shape;
mod shapes;
mod stored;

pub(crate) use ground::Footholds;
pub use ground::{Ground, Probe};
pub use joint::JointId;
pub use kinds::{Correction, Footing, LookAt, Ragdoll, Reach};
pub(crate) use list::{Corrections, Entry};
pub(crate) use ragdoll::Bodies;
pub use ragdoll::{Handover, Part};
pub(crate) use requests::Requests;
pub(crate) use settings::{FootSettings, LookSettings, RagdollSettings};
pub(crate) use shape::{Kind, MAX_PARTS, Shape};
