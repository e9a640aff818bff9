//! The steps from a scene to a bank, in the order that they run:
//!
//! 1. [`convert_space`] puts the scene into the bank's axes and units.
//! 2. [`build_rig`] picks and orders its joints.
//! 3. [`plan_clips`] names its clips and gives each its settings.
//! 4. [`motion`] evaluates a take on that rig, and [`key_times`] finds the times at which it has corners.
//!    [`extract_root_motion`] takes its travel out of the pose.
//! 5. [`survey`] finds what moves and how much that matters, from which [`choose_slots`] groups the joints.
//! 6. [`compress`] searches for the smallest keys within the bound, with [`resample`], [`quantise`] and [`measure`].
//! 7. [`bounds`] finds what the keys can reach.
//! 8. [`link_names`] sorts the names, and [`write`](mod@write) puts the bank on disk.

pub mod bounds;
pub mod build_rig;
pub mod choose_slots;
pub mod compress;
pub mod convert_space;
pub mod extract_root_motion;
pub mod key_times;
pub mod link_names;
pub mod measure;
pub mod motion;
pub mod plan_clips;
pub mod quantise;
pub mod resample;
pub mod survey;
pub mod write;
