//! The steps from a scene to a bank, in the order that they run:
//!
//! 1. [`rigid_hierarchy`] gives joints to a model that is only nodes and meshes. [`prepare_model`] applies a file's
//!    settings, [`convert_space`] puts it into the bank's axes and units, and [`face_outwards`] mends its mirrored meshes.
//! 2. [`choose_rigs`] finds whose rig it goes to, by [`pair_joints`] and [`kinship`]. [`share_rigs`] moves its takes there,
//!    with [`retarget`] or with [`bind`], which uses [`joint_axes`] and [`proportions`]. [`follow`] and [`rekey`] make the
//!    new curves. [`build_rig`] then picks and orders each rig's joints.
//! 3. [`name_clips`] finds each clip's settings, and [`plan_clips`] applies them, with [`trim`], [`mirror`] and
//!    [`unplace`].
//! 4. [`motion`] evaluates a take on that rig, and [`key_times`] finds the times at which it has corners.
//!    [`extract_root_motion`] takes out of the pose the movement that [`travel`] judges to be the actor's, from the
//!    hips and feet that [`anatomy`](crate::anatomy) finds.
//! 5. [`survey`] finds what moves and how much that matters, from which [`choose_slots`] groups the joints.
//! 6. [`compress`] searches for the smallest keys within the bound, with [`resample`], [`quantise`] and [`measure`].
//!    [`reduce_curves`] does that for the clip's named curves.
//! 7. [`bounds`] finds what the keys can reach, with [`morph_bounds`], and [`finish_palettes`] adds whole palettes if
//!    they are wanted, from the keys as [`unpack`] reads them.
//! 8. [`sockets`] places props, [`link_names`] sorts the names, and [`write`](mod@write) puts the bank on disk.
//!
//! What the steps hand to each other is in [`model_file`], [`skeleton`], [`node_names`], [`shared_nodes`], [`time`] and
//! [`root_motion`].

pub mod bind;
pub mod bounds;
pub mod build_rig;
pub mod choose_rigs;
pub mod choose_slots;
pub mod compress;
pub mod convert_space;
mod coverage;
pub mod extract_root_motion;
pub mod face_outwards;
pub mod finish_palettes;
pub mod follow;
pub mod joint_axes;
pub mod key_times;
pub mod kinship;
pub mod link_names;
pub mod measure;
pub mod mirror;
pub mod model_file;
pub mod morph_bounds;
pub mod motion;
pub mod name_clips;
mod node_names;
pub mod pair_joints;
pub mod plan_clips;
pub mod prepare_model;
pub mod proportions;
pub mod quantise;
pub mod reduce_curves;
pub mod rekey;
pub mod resample;
pub mod retarget;
pub mod rigid_hierarchy;
pub mod root_motion;
pub mod share_rigs;
mod shared_nodes;
mod skeleton;
pub mod sockets;
pub mod survey;
pub mod time;
pub mod travel;
pub mod trim;
pub mod unpack;
pub mod unplace;
pub mod write;
